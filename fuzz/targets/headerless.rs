//! Fuzzes the readers of files with no header, and the decompressors in front of them.
//!
//! The first three bytes of the input choose the format, the width and the height.

#![no_main]

use lifeband::{Format, Size};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [format_choice, width, height, bytes @ ..] = input else { return };
    let format = if format_choice % 2 == 0 { Format::Bits } else { Format::Bytes };
    let size = Size::new(u64::from(*width), u64::from(*height));
    lifeband_fuzz::read_with_size(format, Some(size), bytes);
});
