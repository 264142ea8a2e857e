//! Fuzzes the parsers of rules, grids and the other values that people type. Any value that is
//! accepted must be the same after it is printed and parsed again.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use lifeband::{Error, Point, Rect, RuleSpec, Size, SnapshotFiles, parse_count};
use lifeband_fuzz::unless_refused;

/// Checks that `text` is either refused as a `T`, or survives being printed and parsed again.
/// `key` picks the parts of the value that must survive.
fn round_trip<T: FromStr<Err = Error> + Display, Key: PartialEq + Debug>(
    text: &str,
    key: fn(&T) -> Key,
) {
    if let Some(value) = unless_refused(text.parse::<T>()) {
        let parsed_again: T = value.to_string().parse().unwrap();
        assert_eq!(key(&parsed_again), key(&value));
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Specs are compared as text, because a suffix that names the infinite plane is not printed.
    round_trip(text, |spec: &RuleSpec| (spec.rule, spec.to_string()));
    round_trip(text, Point::clone);
    round_trip(text, Size::clone);
    round_trip(text, Rect::clone);
    unless_refused(SnapshotFiles::new(text));
    let count = unless_refused(parse_count(text));
    if let Ok(plain_number) = text.parse::<u64>() {
        assert_eq!(count, Some(plain_number));
    }
});
