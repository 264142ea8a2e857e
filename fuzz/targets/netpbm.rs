//! Fuzzes the reader of PBM and PGM images.

#![no_main]

use lifeband::Format;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lifeband_fuzz::read_as(Format::Pgm, bytes));
