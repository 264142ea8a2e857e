//! The `MAP` notation, which can spell any rule: `MAP` and then the rule's table in base64. The
//! length of the table shows which neighbourhood it is for.

use super::neighbourhood::Neighbourhood;
use super::{NEIGHBOURHOODS, RuleTable, turned};
use crate::cells::Orientation;

const PREFIX: &str = "MAP";
const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_BITS: usize = 6;

/// Returns the text after `MAP`, if `spelling` starts with that prefix in upper or lower case.
pub fn digits_of(spelling: &str) -> Option<&str> {
    let (start, digits) = spelling.split_at_checked(PREFIX.len())?;
    start.eq_ignore_ascii_case(PREFIX).then_some(digits)
}

/// The order in which a hexagonal `MAP` table takes the rows of a neighbourhood. Golly's algorithms
/// differ in this, though its help does not say so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HexagonalRows {
    /// The order that Golly uses for a plain two-state rule.
    BottomUp,
    /// The order that Golly uses for a Generations, `History`, `Super` or `Investigator` rule.
    TopDown,
}

/// Reads the base64 table of a `MAP` rule. The error is the reason why it is invalid.
pub fn parse(digits: &str, rows: HexagonalRows) -> Result<RuleTable, String> {
    let value = |digit| ALPHABET.find(digit).ok_or_else(|| format!("{digit:?} is not base64"));
    let digits = digits.strip_suffix("==").unwrap_or(digits);
    let values: Vec<usize> = digits.chars().map(value).collect::<Result<_, _>>()?;
    let fits = |&candidate: &Neighbourhood| {
        entries(candidate, rows).len().div_ceil(DIGIT_BITS) == values.len()
    };
    let neighbourhood = Neighbourhood::SMALLEST_FIRST.into_iter().find(fits).ok_or_else(|| {
        format!(
            "MAP takes 86 characters of base64, or 22 for the hexagonal neighbourhood or 6 for von \
             Neumann's, but this has {}",
            values.len()
        )
    })?;
    let mut lives = [false; NEIGHBOURHOODS];
    for (at, cells) in entries(neighbourhood, rows).into_iter().enumerate() {
        lives[cells] = values[at / DIGIT_BITS] >> (DIGIT_BITS - 1 - at % DIGIT_BITS) & 1 == 1;
    }
    Ok(RuleTable::from_fn(|cells| lives[cells & neighbourhood.cells()]))
}

/// Spells `rule` as a `MAP` without padding, as Golly does. The rule must ignore the cells outside
/// `neighbourhood`.
pub fn print(rule: RuleTable, neighbourhood: Neighbourhood, rows: HexagonalRows) -> String {
    let digit = |six: &[usize]| {
        let value = six.iter().fold(0, |value, &cells| value << 1 | usize::from(rule.at(cells)));
        char::from(ALPHABET.as_bytes()[value << (DIGIT_BITS - six.len())])
    };
    let entries = entries(neighbourhood, rows);
    PREFIX.chars().chain(entries.chunks(DIGIT_BITS).map(digit)).collect()
}

/// Returns, for each bit of a `MAP` table in order, the nine cells whose next state the bit gives.
fn entries(neighbourhood: Neighbourhood, rows: HexagonalRows) -> Vec<usize> {
    let in_order = |cells: usize| match neighbourhood {
        Neighbourhood::Hexagonal if rows == HexagonalRows::BottomUp => {
            turned(cells, Orientation { reverses_y: true, ..Default::default() })
        }
        _ => cells,
    };
    (0..NEIGHBOURHOODS).map(in_order).filter(|cells| cells & !neighbourhood.cells() == 0).collect()
}
