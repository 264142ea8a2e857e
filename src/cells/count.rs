//! Whole numbers as people type them.

use crate::error::{Error, Result};

/// Reads a whole number such as `10000`, `10_000`, `1e4`, `2.5e6` or `2^20`, exactly.
///
/// ```
/// assert_eq!(lifeband::parse_count("2^20")?, 1 << 20);
/// assert!(lifeband::parse_count("1.25e1").is_err());
/// # Ok::<(), lifeband::Error>(())
/// ```
pub fn parse_count(text: &str) -> Result<u64> {
    count(text.strip_prefix('+').unwrap_or(text)).ok_or_else(|| {
        Error::usage("expected a whole number below 2^64, such as 10000, 10_000, 1e4 or 2^20")
    })
}

/// Reads a number as [`parse_count`] does, but allows a minus sign. `-2^3` is -8.
pub fn signed(text: &str) -> Option<i64> {
    match text.strip_prefix('-') {
        Some(magnitude) => 0_i64.checked_sub_unsigned(count(magnitude)?),
        None => parse_count(text).ok()?.try_into().ok(),
    }
}

/// Reads a number that has no sign: a power, a number with an exponent, or plain digits.
fn count(text: &str) -> Option<u64> {
    if let Some((base, exponent)) = text.split_once('^').or_else(|| text.split_once("**")) {
        return digits(base)?.checked_pow(digits(exponent)?.try_into().ok()?);
    }
    let Some((mantissa, exponent)) = text.split_once(['e', 'E']) else { return digits(text) };
    // C and Python print a million as 1e+06.
    let exponent: u32 = digits(exponent.strip_prefix('+').unwrap_or(exponent))?.try_into().ok()?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let zeros = exponent.checked_sub(fraction.len().try_into().ok()?)?;
    let has_only_digits =
        digits(whole).is_some() && fraction.bytes().all(|byte| byte.is_ascii_digit());
    if !has_only_digits {
        return None;
    }
    digits(&format!("{whole}{fraction}"))?.checked_mul(10_u64.checked_pow(zeros)?)
}

/// Reads decimal digits. An underscore may stand between two digits.
fn digits(text: &str) -> Option<u64> {
    let is_group =
        |group: &str| !group.is_empty() && group.bytes().all(|byte| byte.is_ascii_digit());
    if !text.split('_').all(is_group) {
        return None;
    }
    text.replace('_', "").parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_exact_or_refused() {
        for (text, value) in [
            ("+7", 7),
            ("10_000", 10_000),
            ("1e6", 1_000_000),
            ("1E+06", 1_000_000),
            ("2.50e1", 25),
            ("2^20", 1 << 20),
            ("10**3", 1000),
            ("1.8446744073709551615e19", u64::MAX),
        ] {
            assert_eq!(parse_count(text).ok(), Some(value), "{text}");
        }
        for text in [
            "", "-1", "1.5", "1.25e1", "1e-1", ".5e1", "1._5e3", "2^64", "1e20", "_1", "1__0",
            "1,000", "2^", "2^2^2",
        ] {
            assert!(parse_count(text).is_err(), "{text}");
        }
        assert_eq!(
            ["-2^3", "-2^63", "2^63", "--1"].map(signed),
            [Some(-8), Some(i64::MIN), None, None]
        );
    }
}
