//! Naming the well-known kinds of rule that lifeband does not run.

use super::map;

/// What a kind is called, and why it is refused or what to do about it.
type Family = (&'static str, &'static str);

const GENERATIONS: Family = ("multi-state Generations", TWO_STATES);
const TWO_STATES: &str = "lifeband's cells have two states";
const NEAREST: &str = "lifeband's rules reach only the eight nearest neighbours";
const AS_MAP: &str = "write it as a MAP rule";

/// The kind of a rule, given in lower case.
pub fn family(spelling: &str) -> Option<Family> {
    let is_digit = |c: char| c.is_ascii_digit();
    let numbered = |letter| spelling.strip_prefix(letter).is_some_and(|s| s.starts_with(is_digit));
    let made_of = |others: &str| {
        spelling.contains(is_digit) && spelling.chars().all(|c| is_digit(c) || others.contains(c))
    };
    let word = spelling.replace(['\'', '-', '_'], "");
    Some(if numbered('w') {
        ("one-dimensional", AS_MAP)
    } else if numbered('r') || made_of(",") && spelling.matches(',').count() == 4 {
        ("Larger than Life", NEAREST)
    } else if spelling.matches('/').count() == 2
        || made_of("bsc_") && spelling.matches('_').count() == 2
        || numbered('g')
        || matches!(word.as_str(), "briansbrain" | "starwars")
    {
        GENERATIONS
    } else if spelling.ends_with("history") || spelling.ends_with("super") {
        ("multi-state", TWO_STATES)
    } else if made_of("bs/_-omph") && spelling.ends_with('h') && spelling.contains(['o', 'm', 'p'])
    {
        ("non-totalistic hexagonal", AS_MAP)
    } else {
        return None;
    })
}

/// The kind of a rule that is `MAP` and then `digits`, if they end in a number of states.
pub fn family_of_map(digits: &str) -> Option<Family> {
    let (table, states) = digits.rsplit_once('/')?;
    (states.parse::<u16>().is_ok() && map::parse(table, map::HexagonalRows::BottomUp).is_ok())
        .then_some(GENERATIONS)
}
