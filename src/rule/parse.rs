//! Reading a rule as people write it, and naming the kinds that are not Life-like.

use std::fmt::{self, Display};
use std::str::FromStr;

use super::Rule;
use crate::error::{Error, Result};
use crate::geometry::{Edge, MAX_COORDINATE, Size};

/// A rule with the bounded grid that its `:P` or `:T` suffix names, if it has one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleSpec {
    /// The rule itself.
    pub rule: Rule,
    /// The edge, dead or torus, and the size of the grid.
    pub grid: Option<(Edge, Size)>,
    /// Whether the suffix names the infinite plane, as `:P0,0` does.
    pub is_unbounded: bool,
}

impl RuleSpec {
    /// The edge that the suffix names, if there is a suffix.
    pub fn edge(&self) -> Option<Edge> {
        self.grid.map(|(edge, _)| edge).or(self.is_unbounded.then_some(Edge::Grow))
    }

    /// Fails with the cause if `--size` or `--edge` contradicts the suffix.
    pub(crate) fn check_agrees(
        &self,
        size: Option<Size>,
        edge: Option<Edge>,
    ) -> Result<(), String> {
        if let Some((size, (_, named))) = size.zip(self.grid)
            && size != named
        {
            return Err(format!("--size is {size}, but the rule's suffix says {named}"));
        }
        match edge.zip(self.edge()) {
            Some((edge, named)) if edge != named => {
                Err(format!("--edge is {edge}, but the rule's suffix says {named}"))
            }
            _ => Ok(()),
        }
    }

    /// The bounded grid that `text` ends in, whatever the rule before it.
    pub(crate) fn grid_of(text: &str) -> Option<(Edge, Size)> {
        parse_grid(&without_spaces(text.split_once(':')?.1)).ok()?
    }
}

/// Reads any spelling that [`Rule`] reads, with an optional suffix such as `:T64,48` or `:P100`.
impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
        let (rule, suffix) = (rule.parse()?, without_spaces(suffix));
        let grid = parse_grid(&suffix)?;
        Ok(Self { rule, grid, is_unbounded: grid.is_none() && !suffix.is_empty() })
    }
}

impl Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        match self.grid {
            Some((Edge::Dead, Size { width, height })) => write!(f, ":P{width},{height}"),
            Some((Edge::Torus, Size { width, height })) => write!(f, ":T{width},{height}"),
            Some((Edge::Grow, _)) | None => Ok(()),
        }
    }
}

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

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Text from a file, made fit for a message.
fn shortened(text: &str) -> String {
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

/// Reads what follows the colon. `None` is the infinite plane.
fn parse_grid(suffix: &str) -> Result<Option<(Edge, Size)>> {
    let shown = shortened(suffix);
    let unsupported = |kind: &str| {
        Error::usage(format_args!(
            "the {kind} grid (:{shown}) is not supported; lifeband has the dead edge (:Pw,h), the \
             torus (:Tw,h) and the infinite plane"
        ))
    };
    let malformed = || {
        Error::usage(format_args!(
            "unknown grid \":{shown}\": expected one such as :T64,48 or :P100"
        ))
    };
    let edge = match suffix.bytes().next().map(|letter| letter.to_ascii_uppercase()) {
        None => return Ok(None),
        Some(b'P') => Edge::Dead,
        Some(b'T') if suffix.contains(['+', '-']) => return Err(unsupported("shifted torus")),
        Some(b'T') => Edge::Torus,
        Some(b'K') => return Err(unsupported("Klein bottle")),
        Some(b'C') => return Err(unsupported("cross-surface")),
        Some(b'S') => return Err(unsupported("sphere")),
        Some(_) => return Err(malformed()),
    };
    let side = |text: &str| {
        text.parse().ok().filter(|&side| side <= MAX_COORDINATE as u64).ok_or_else(malformed)
    };
    let (width, height) = suffix[1..].split_once(',').unwrap_or((&suffix[1..], ""));
    let width = side(width)?;
    match (width, if height.is_empty() { width } else { side(height)? }) {
        (0, 0) => Ok(None),
        (0, _) | (_, 0) if edge == Edge::Torus => Err(unsupported("infinite tube")),
        (0, _) | (_, 0) => Err(unsupported("infinite strip")),
        (width, height) => Ok(Some((edge, Size::new(width, height)))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
