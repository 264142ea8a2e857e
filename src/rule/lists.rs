//! The notations that list a rule's births and survivals on the nearest neighbours, such as
//! `B3/S23` and `B2-a/S12`. This file splits and joins the lists, which `totalistic` and `hensel`
//! read and print.

use super::{Neighbourhood, RuleTable, hensel, totalistic};

/// Reads a rule that lists its births and survivals, in lower case, or says what is wrong with it.
pub fn parse(spelling: &str) -> Result<RuleTable, String> {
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
        "expected neighbour counts such as B3/S23, B2-a/S12 or 345/2/4, a MAP rule, a Larger than \
         Life rule, or a well-known name such as HighLife; rule tables (Golly's .rule files) \
         are not supported",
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

/// Returns the birth list, the survival list and the neighbourhood's suffix, with counts alone if
/// they can express `table`, or else with Hensel's letters. Returns `None` if neither can.
pub fn print(table: RuleTable) -> Option<([String; 2], &'static str)> {
    let neighbourhood = Neighbourhood::of(table);
    match totalistic::print(table, neighbourhood) {
        Some(lists) => Some((lists, neighbourhood.suffix())),
        None => Some((hensel::print(table)?, "")),
    }
}
