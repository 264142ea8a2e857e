//! Reads a rule as people write it. This file finds the notation, and that notation's file reads
//! the rest.

use std::str::FromStr;

use super::map::{self, HexagonalRows};
use super::unsupported::{self, UnsupportedFamily};
use super::{Rule, generations, lists, names, range};
use crate::error::{Error, Result};

/// Reads `B3/S23`, `b3s23`, `S23/B3`, `B3/23` and the survival-first `23/3`; Hensel's letters, as
/// in `B2-a/S12`; the hexagonal `B2/S34H` and von Neumann's `B2/S013V`; `MAP` and a table in
/// base64; Generations rules such as `345/2/4` and `B2/S/C3`; Larger than Life and HROT rules such
/// as `R5,C0,M1,S34..58,B34..45,NM` and `R2,C2,S4-7,9,B4,NB`; and well-known names such as `Life`,
/// `Star Wars` and `Bosco`.
impl FromStr for Rule {
    type Err = Error;

    /// Reads a rule in any supported notation, or by its name.
    fn from_str(text: &str) -> Result<Self> {
        parse_rule(text, HexagonalRows::BottomUp)
    }
}

/// Reads a rule in any notation. `rows` is the order of a hexagonal `MAP` table.
pub(super) fn parse_rule(text: &str, rows: HexagonalRows) -> Result<Rule> {
    let spelling = without_spaces(text);
    let shown = shortened(text.trim());
    let spelling = names::rule_named(&spelling).unwrap_or(&spelling);
    // Case matters in base64, and nowhere else.
    let lower_case = spelling.to_ascii_lowercase();
    let (failure, rule) = if range::is_range_spelling(&lower_case) {
        ("invalid Larger than Life rule", range::parse(&lower_case))
    } else if let Some(rule) = generations::parse(spelling) {
        ("invalid Generations rule", rule)
    } else if let Some(digits) = map::digits_of(spelling) {
        ("unknown rule", map::parse(digits, rows).map(Rule::from))
    } else {
        ("unknown rule", lists::parse(&lower_case).map(Rule::from))
    };
    rule.map_err(|reason| {
        Error::usage(match unsupported::family(&lower_case) {
            Some(UnsupportedFamily { name, advice }) => {
                format!("the {name} rule {shown} is not supported; {advice}")
            }
            None => format!("{failure} \"{shown}\": {reason}"),
        })
    })
}

/// Removes all white space from the text of a rule, where it has no meaning.
pub(super) fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Makes text safe to quote in a message, by cutting it short and escaping control characters.
pub(super) fn shortened(text: &str) -> String {
    const MOST: usize = 40;
    let ellipsis = if text.chars().count() > MOST { "..." } else { "" };
    text.chars().take(MOST).flat_map(char::escape_debug).chain(ellipsis.chars()).collect()
}

/// Reads decimal digits. A number that is too large for the result is beyond every limit, and is
/// read as the largest.
pub fn number(digits: &str) -> Option<u32> {
    let is_number = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::RuleSpec;

    #[test]
    fn every_spelling_reads_as_its_rule() {
        let spellings = [
            (
                "B3/S23",
                "B3/S23 b3/s23 b3s23 S23/B3 s23b3 B3/23 23/3 3/S23 23/B3 B33/S32 Life B3_S23",
            ),
            ("B2/S", "B2/S /2 B2 b2s B2/"),
            ("B/S23", "S23 23/"),
            ("B3/S23:T30,30", "B3/S23:T30 life:t30, 23/3:T30,30"),
            ("B3/S23:P7,9", "B3/S23:p7,9"),
            ("B3/S23", "B3/S23:P0,0 B3/S23:T0"),
        ];
        for (rule, list) in spellings {
            for text in list.split(' ') {
                assert_eq!(text.parse::<RuleSpec>().unwrap().to_string(), rule, "{text}");
            }
        }
        assert_eq!(" B3 / S23 ".parse::<Rule>().unwrap(), Rule::LIFE);
    }

    #[test]
    fn what_is_not_supported_is_refused_by_name() {
        for (text, words) in [
            ("W22", "one-dimensional"),
            ("B456/S34L", "triangular"),
            ("B36/S12LV", "triangular"),
            ("B34/S34/10L", "triangular"),
            ("R1/T3/C3/NM", "cyclic"),
            ("LifeSuper", "multi-state"),
            ("WireWorld", "unknown rule"),
            ("23", "unknown rule"),
            ("B9/S23", "unknown rule"),
            ("B3/B3", "unknown rule"),
            ("", "unknown rule"),
            ("é:é", "unknown rule"),
            ("B3/S23:T", "unknown grid"),
            ("B3/S23:é", "unknown grid"),
            ("B3/S23:P99999999999999999999", "unknown grid"),
        ] {
            let message = text.parse::<RuleSpec>().unwrap_err().to_string();
            assert!(message.contains(words), "{text}: {message}");
        }
    }
}
