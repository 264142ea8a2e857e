//! Fuzzes the reader of Life 1.05 and Life 1.06 files.

#![no_main]

use lifeband::Format;

// The reader of Life 1.06 hands over to that of Life 1.05 if the file's header names that version.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifeband_fuzz::read_as(Format::Life106, bytes));
