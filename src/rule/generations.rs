//! The notation of Generations rules, which add a number of states to a two-state rule on the
//! nearest neighbours: `345/2/4`, `B2/S345/C4`, `g4b2s345`, `12/2/5H` or `MAP.../3`.

use super::map::{self, HexagonalRows};
use super::parse::number;
use super::{Family, Neighbourhood, Rule, RuleTable, lists};

/// The order in which Golly's Generations algorithm takes the rows of a hexagonal `MAP` table.
const MAP_ROWS: HexagonalRows = HexagonalRows::TopDown;

/// Reads a Generations rule, or says what is wrong with it. Returns `None` if `spelling` has no
/// number of states.
pub fn parse(spelling: &str) -> Option<Result<Rule, String>> {
    let lower_case = spelling.to_ascii_lowercase();
    let (table, states) = match map::digits_of(spelling) {
        Some(digits) => {
            let (digits, states) = split_map(digits)?;
            (map::parse(digits, MAP_ROWS), states)
        }
        None => {
            let (two_state_rule, states) =
                split_leading_states(&lower_case).or_else(|| split_final_states(&lower_case))?;
            (lists::parse(&two_state_rule), states)
        }
    };
    Some(table.and_then(|table| Rule::checked(Family::Nearest(table), states)))
}

/// Spells a rule as Golly does, with survival first and no `B` or `S`.
pub fn print(table: RuleTable, states: u16) -> String {
    match lists::print(table) {
        Some(([birth, survival], suffix)) => format!("{survival}/{birth}/{states}{suffix}"),
        None => format!("{}/{states}", map::print(table, Neighbourhood::of(table), MAP_ROWS)),
    }
}

/// Splits what follows `MAP` into a table and the number of states. A slash is also a digit of
/// base64, so only the length of a table tells whether states follow it.
fn split_map(digits: &str) -> Option<(&str, u16)> {
    let (table, states) = digits.rsplit_once('/')?;
    let is_table = |digits| map::parse(digits, MAP_ROWS).is_ok();
    if is_table(digits) || !is_table(table) {
        return None;
    }
    Some((table, parse_states(states)?))
}

/// Splits `g4b2s345` or `g4/b2/s345` into a two-state rule and the number of states.
fn split_leading_states(spelling: &str) -> Option<(String, u16)> {
    let rest = spelling.strip_prefix('g')?;
    let (states, rest) = rest.split_at(rest.find(['b', 's', '/'])?);
    Some((rest.strip_prefix('/').unwrap_or(rest).into(), parse_states(states)?))
}

/// Splits `345/2/4`, `b2/s345/c4` or `12/2/5h` into a two-state rule and the number of states.
fn split_final_states(spelling: &str) -> Option<(String, u16)> {
    let (rest, last) = spelling.rsplit_once(['/', '_'])?;
    let has_both_lists = rest.contains(['/', '_']) || (rest.contains('b') && rest.contains('s'));
    if !has_both_lists {
        return None;
    }
    let states = last.strip_suffix(['h', 'v']).unwrap_or(last);
    let neighbourhood = &last[states.len()..];
    Some((format!("{rest}{neighbourhood}"), parse_states(states)?))
}

/// Reads a number of states, perhaps after a `C` or a `G`. A number that is too large for the
/// result is too large for a rule, and is read as the largest.
fn parse_states(text: &str) -> Option<u16> {
    let digits = text.strip_prefix(['c', 'g', 'C', 'G']).unwrap_or(text);
    number(digits).map(|states| states.try_into().unwrap_or(u16::MAX))
}
