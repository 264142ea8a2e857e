//! Reads a rule as people write it. This file finds the notation, and that notation's file reads
//! the rest.

use std::str::FromStr;

use super::map::{self, HexagonalRows};
use super::neighbourhood::Neighbourhood;
use super::unsupported::{self, UnsupportedFamily};
use super::{Rule, RuleTable, hensel, names, totalistic};
use crate::error::{Error, Result};

/// Reads `B3/S23`, `b3s23`, `S23/B3`, `B3/23` and the survival-first `23/3`; Hensel's letters, as in
/// `B2-a/S12`; the hexagonal `B2/S34H` and von Neumann's `B2/S013V`; `MAP` and a table in base64;
/// and well-known names such as `Life` and `Day & Night`.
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
    let (rule, family) = match map::digits_of(spelling) {
        Some(digits) => (map::parse(digits, rows), unsupported::family_of_map(digits)),
        None => (parse_lists(&lower_case), unsupported::family(&lower_case)),
    };
    rule.map(Rule::from).map_err(|reason| {
        Error::usage(match family {
            Some(UnsupportedFamily { name, advice }) => {
                format!("the {name} rule {shown} is not supported; {advice}")
            }
            None => format!("unknown rule \"{shown}\": {reason}"),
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

/// Reads a rule that lists its births and survivals, or says what is wrong with it.
fn parse_lists(spelling: &str) -> Result<RuleTable, String> {
    let (spelling, neighbourhood) = match (spelling.strip_suffix('h'), spelling.strip_suffix('v')) {
        (Some(rest), _) => (rest, Neighbourhood::Hexagonal),
        (_, Some(rest)) => (rest, Neighbourhood::VonNeumann),
        _ => (spelling, Neighbourhood::Moore),
    };
    let is_letter = |symbol: char| symbol == '-' || hensel::LETTERS.contains(symbol);
    let is_list = |list: &&str| {
        !list.starts_with(is_letter)
            && list.chars().all(|symbol| symbol.is_ascii_digit() || is_letter(symbol))
    };
    let lists = birth_and_survival(spelling).filter(|lists| lists.iter().all(is_list)).ok_or(
        "expected neighbour counts such as B3/S23 or B2-a/S12, a MAP rule, or a well-known name \
         such as HighLife; rule tables (Golly's .rule files) are not supported",
    )?;
    let has_letters = lists.iter().any(|list| list.contains(is_letter));
    if !has_letters {
        totalistic::parse(lists, neighbourhood)
    } else if neighbourhood == Neighbourhood::Moore {
        hensel::parse(lists)
    } else {
        Err(format!(
            "Hensel's letters do not apply to the {neighbourhood} neighbourhood; \
             write it as a MAP rule"
        ))
    }
}

/// Splits a rule into its birth list and its survival list, without their `b` and `s`.
fn birth_and_survival(spelling: &str) -> Option<[&str; 2]> {
    let (first, second) = match spelling.split_once(['/', '_']) {
        Some(lists) => lists,
        None if spelling.starts_with(['b', 's']) => {
            spelling.split_at(spelling[1..].find(['b', 's']).map_or(spelling.len(), |at| at + 1))
        }
        None => return None,
    };
    // If neither list has its `b` or `s`, survival comes first.
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    Some([birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)])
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
            ("345/2/4", "Generations"),
            ("B2/S/C3", "Generations"),
            ("W22", "one-dimensional"),
            ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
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
