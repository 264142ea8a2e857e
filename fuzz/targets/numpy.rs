//! Fuzzes the reader of NumPy's `.npy` and `.npz` files.

#![no_main]

use lifeband::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // An `.npz` file is a zip archive, and those start with "PK".
    let format = if bytes.starts_with(b"PK") { Format::Npz } else { Format::Npy };
    lifeband_fuzz::read_as(format, bytes);
});
