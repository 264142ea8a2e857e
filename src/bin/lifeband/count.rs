//! Arguments that are counts, which may be typed as `10_000`, `1e6` or `2^20`.

use std::num::NonZeroU64;

use super::usage;
use lifeband::{Result, parse_count};

/// Parses a count that must be at least 1.
pub fn positive(text: &str) -> Result<NonZeroU64> {
    NonZeroU64::new(parse_count(text)?).ok_or_else(|| usage("it must be at least 1"))
}

/// Parses a picture's width, which must be at least 1 and fit in 32 bits.
pub fn pixels(text: &str) -> Result<u32> {
    positive(text)?.get().try_into().map_err(|_| usage("it must be below 2^32"))
}

/// Parses a limit on the length of a list. A count beyond `usize` becomes the largest one, since no
/// list can be longer.
pub fn of_items(text: &str) -> Result<usize> {
    Ok(parse_count(text)?.try_into().unwrap_or(usize::MAX))
}
