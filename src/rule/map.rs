//! Any rule at all, as `MAP` and its table in base64. The length tells the neighbourhood.

use super::neighbourhood::Neighbourhood;
use super::{NEIGHBOURHOODS, Rule, turned};
use crate::cells::Orientation;

const PREFIX: &str = "MAP";
const ALPHABET: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const DIGIT_BITS: usize = 6;

/// What follows `MAP`, in any case, if `spelling` starts so.
pub fn digits_of(spelling: &str) -> Option<&str> {
    let (start, digits) = spelling.split_at_checked(PREFIX.len())?;
    start.eq_ignore_ascii_case(PREFIX).then_some(digits)
}

/// The order in which a hexagonal table takes the rows of a neighbourhood. Golly's algorithms differ
/// in this, though its help does not say so.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HexagonalRows {
    /// As for a plain two-state rule.
    BottomUp,
    /// As for a `History`, `Super` or `Investigator` rule.
    TopDown,
}

/// Reads the base64, or says what is wrong with it.
pub fn parse(digits: &str, rows: HexagonalRows) -> Result<Rule, String> {
    let value = |digit| ALPHABET.find(digit).ok_or_else(|| format!("{digit:?} is not base64"));
    let digits = digits.strip_suffix("==").unwrap_or(digits);
    let values: Vec<usize> = digits.chars().map(value).collect::<Result<_, _>>()?;
    let fits = |&it: &Neighbourhood| entries(it, rows).len().div_ceil(DIGIT_BITS) == values.len();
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
    Ok(Rule::from_fn(|cells| lives[cells & neighbourhood.cells()]))
}

/// Without padding, as Golly writes it. The rule must ignore the cells outside `neighbourhood`.
pub fn print(rule: Rule, neighbourhood: Neighbourhood) -> String {
    let digit = |six: &[usize]| {
        let value = six.iter().fold(0, |value, &cells| value << 1 | usize::from(rule.at(cells)));
        char::from(ALPHABET.as_bytes()[value << (DIGIT_BITS - six.len())])
    };
    let entries = entries(neighbourhood, HexagonalRows::BottomUp);
    PREFIX.chars().chain(entries.chunks(DIGIT_BITS).map(digit)).collect()
}

/// The cells that each bit of the base64 stands for.
fn entries(neighbourhood: Neighbourhood, rows: HexagonalRows) -> Vec<usize> {
    let in_order = |cells: usize| match neighbourhood {
        Neighbourhood::Hexagonal if rows == HexagonalRows::BottomUp => {
            turned(cells, Orientation { reverses_y: true, ..Default::default() })
        }
        _ => cells,
    };
    (0..NEIGHBOURHOODS).map(in_order).filter(|cells| cells & !neighbourhood.cells() == 0).collect()
}
