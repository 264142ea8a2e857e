//! Reading a rule as people write it, and naming the kinds that are not Life-like.

use std::str::FromStr;

use super::Rule;
use crate::error::{Error, Result};

/// Reads `B3/S23`, `b3s23`, `S23/B3`, `B3/23`, the survival-first `23/3`, and the name `Life`.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let spelling = without_spaces(text).to_ascii_lowercase();
        if matches!(spelling.as_str(), "life" | "conway" | "conway'slife") {
            return Ok(Self::LIFE);
        }
        parse_counts(&spelling).ok_or_else(|| {
            let text = shortened(text.trim());
            Error::usage(match family(&spelling) {
                Some(family) => format!(
                    "the {family} rule {text} is not supported; lifeband runs two-state B/S rules \
                     on the eight nearest neighbours, such as B3/S23"
                ),
                None => format!(
                    "unknown rule \"{text}\": expected the neighbour counts, from 0 to 8, for birth \
                     and survival, such as B3/S23"
                ),
            })
        })
    }
}

pub(super) fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Text from a file, made fit for a message.
pub(super) fn shortened(text: &str) -> String {
    const MOST: usize = 40;
    let ellipsis = if text.chars().count() > MOST { "..." } else { "" };
    text.chars().take(MOST).flat_map(char::escape_debug).chain(ellipsis.chars()).collect()
}

fn parse_counts(spelling: &str) -> Option<Rule> {
    let (first, second) = match spelling.split_once('/') {
        Some(fields) => fields,
        None if spelling.starts_with(['b', 's']) => {
            let second = spelling[1..].find(['b', 's']).map_or(spelling.len(), |at| at + 1);
            let (first, second) = spelling.split_at(second);
            (first.strip_suffix('_').unwrap_or(first), second)
        }
        None => return None,
    };
    // Without letters, survival comes first.
    let birth_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if birth_first { (first, second) } else { (second, first) };
    let mask = |field: &str, letter: char| {
        let digits = field.strip_prefix(letter).unwrap_or(field);
        digits.chars().try_fold(0, |mask, digit| Some(mask | 1 << digit.to_digit(9)?))
    };
    Rule::from_masks(mask(birth, 'b')?, mask(survival, 's')?)
}

/// The kind of a rule that is well known, but not Life-like.
fn family(spelling: &str) -> Option<&'static str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let numbered = |letter| spelling.strip_prefix(letter).is_some_and(|s| s.starts_with(is_digit));
    let counts_before = |letter| spelling.strip_suffix(letter).and_then(parse_counts).is_some();
    let made_of = |others: &str| {
        spelling.contains(is_digit) && spelling.chars().all(|c| is_digit(c) || others.contains(c))
    };
    Some(if spelling.starts_with("map") {
        "non-totalistic MAP"
    } else if numbered('w') {
        "one-dimensional"
    } else if numbered('r') || made_of(",") && spelling.matches(',').count() == 4 {
        "Larger than Life"
    } else if counts_before('v') {
        "von Neumann neighbourhood"
    } else if counts_before('h') {
        "hexagonal neighbourhood"
    } else if spelling.matches('/').count() == 2 || numbered('g') {
        "multi-state Generations"
    } else if spelling.ends_with("history") || spelling.ends_with("super") {
        "multi-state"
    } else if made_of("bs/-aceijknqrtwyzhvomp")
        && spelling.contains(|c| "-aceijknqrtwyz".contains(c))
    {
        "non-totalistic"
    } else {
        return None;
    })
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
    fn what_is_not_life_like_is_refused_by_name() {
        for (text, words) in [
            ("B2/S013V", "von Neumann"),
            ("B2/S34H", "hexagonal"),
            ("B2-a/S12", "non-totalistic"),
            ("b2cei3s23", "non-totalistic"),
            ("MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7o", "MAP"),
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
            ("B3/S23:K8*,6", "Klein bottle"),
            ("B3/S23:C8,6", "cross-surface"),
            ("B3/S23:S8", "sphere"),
            ("B3/S23:T30+7,20", "shifted torus"),
            ("B3/S23:T0,68", "tube"),
            ("B3/S23:P10,0", "strip"),
            ("B3/S23:T", "unknown grid"),
            ("B3/S23:é", "unknown grid"),
            ("B3/S23:P99999999999999999999", "unknown grid"),
        ] {
            let message = text.parse::<RuleSpec>().unwrap_err().to_string();
            assert!(message.contains(words), "{text}: {message}");
        }
    }
}
