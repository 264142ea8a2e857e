//! Recognises well-known families of rule that lifeband does not run, so that an error can name
//! them.

use super::map;

/// A family of rules that lifeband does not run.
pub struct UnsupportedFamily {
    pub name: &'static str,
    /// Why the family is refused, or what the user can do instead.
    pub advice: &'static str,
}

const GENERATIONS: UnsupportedFamily =
    UnsupportedFamily { name: "multi-state Generations", advice: TWO_STATES };
const TWO_STATES: &str = "lifeband's cells have two states";
const NEAREST: &str = "lifeband's rules reach only the eight nearest neighbours";
const AS_MAP: &str = "write it as a MAP rule";

/// Returns the unsupported family that `spelling`, in lower case, appears to belong to.
pub fn family(spelling: &str) -> Option<UnsupportedFamily> {
    let is_digit = |c: char| c.is_ascii_digit();
    let numbered = |letter| spelling.strip_prefix(letter).is_some_and(|s| s.starts_with(is_digit));
    let made_of = |others: &str| {
        spelling.contains(is_digit) && spelling.chars().all(|c| is_digit(c) || others.contains(c))
    };
    let word = spelling.replace(['\'', '-', '_'], "");
    Some(if numbered('w') {
        UnsupportedFamily { name: "one-dimensional", advice: AS_MAP }
    } else if numbered('r') || made_of(",") && spelling.matches(',').count() == 4 {
        UnsupportedFamily { name: "Larger than Life", advice: NEAREST }
    } else if spelling.matches('/').count() == 2
        || made_of("bsc_") && spelling.matches('_').count() == 2
        || numbered('g')
        || matches!(word.as_str(), "briansbrain" | "starwars")
    {
        GENERATIONS
    } else if spelling.ends_with("history") || spelling.ends_with("super") {
        UnsupportedFamily { name: "multi-state", advice: TWO_STATES }
    } else if made_of("bs/_-omph") && spelling.ends_with('h') && spelling.contains(['o', 'm', 'p'])
    {
        UnsupportedFamily { name: "non-totalistic hexagonal", advice: AS_MAP }
    } else {
        return None;
    })
}

/// Recognises a Generations rule that is written as `MAP` and then `digits`: a valid table, a slash
/// and a number of states.
pub fn family_of_map(digits: &str) -> Option<UnsupportedFamily> {
    let (table, states) = digits.rsplit_once('/')?;
    let has_states = states.parse::<u16>().is_ok();
    let has_table = map::parse(table, map::HexagonalRows::BottomUp).is_ok();
    if has_states && has_table { Some(GENERATIONS) } else { None }
}
