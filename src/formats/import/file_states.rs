//! What the numbers that a file gives its cells mean, and the errors for those that mean nothing.

use super::{LiveValue, Marks};
use crate::cells::Point;
use crate::edit::excess_state_reason;
use crate::error::{Cause, Error, Result};
use crate::rule::Rule;

/// The states that the cells of a file may have.
#[derive(Clone, Copy)]
pub struct FileStates {
    /// The rule that the new board gets, which is the file's own unless the user gave another.
    pub rule: Rule,
    /// The marks that the file's own rule adds to its dead and live cells.
    pub marks: Marks,
}

impl FileStates {
    /// Returns whether cells can be other than dead or alive.
    pub fn is_multi_state(&self) -> bool {
        self.rule.states() > 2 && self.marks == Marks::None
    }

    /// Returns `number` as a state, if the rule has such a state.
    #[inline]
    pub fn get(&self, number: u64) -> Option<u8> {
        (number < self.rule.states().into()).then_some(number as u8)
    }

    /// Returns `number` as a state, if it is whole and the rule has such a state.
    #[inline]
    pub fn get_float(&self, number: f64) -> Option<u8> {
        let state = number as u8;
        if f64::from(state) == number { self.get(state.into()) } else { None }
    }

    /// Returns the state on the board of a cell that has the state `number` in a pattern file.
    /// `blame` turns the reason for a refusal into an error that names the place.
    pub fn read(&self, number: u32, blame: impl FnOnce(String) -> Error) -> Result<u8> {
        if self.marks != Marks::None {
            return self.marks.is_alive(number).map(u8::from).map_err(blame);
        }
        self.get(number.into()).ok_or_else(|| {
            let finding = format_args!("a cell has state {number}");
            let error = blame(excess_state_reason(finding, self.rule));
            if number <= u8::MAX.into() { error.because(Cause::StateBeyondRule) } else { error }
        })
    }

    /// Returns the error for a `value` of an array or a table that is not a cell. `live` is what
    /// has stood for a live cell so far, which matters only under a two-state rule. `blame` turns
    /// the reason into an error that names the file.
    pub fn refuse_value(
        &self,
        value: &str,
        place: Point,
        live: LiveValue,
        blame: impl FnOnce(String) -> Error,
    ) -> Error {
        let error = blame(if self.is_multi_state() {
            let (row, column) = (place.y + 1, place.x + 1);
            let finding = format_args!("found value {value} in row {row}, column {column}");
            excess_state_reason(finding, self.rule)
        } else {
            live.complaint(value, place) + more_states_hint(value)
        });
        if is_later_state(value) { error.because(Cause::StateBeyondRule) } else { error }
    }
}

/// Returns the words to add when a two-state rule refuses `value`. There are none unless another
/// rule has such a state.
pub fn more_states_hint(value: &str) -> &'static str {
    if is_later_state(value) { ", though a rule with more states would read it" } else { "" }
}

/// Returns whether `value` is a state that only rules of more than two states have.
fn is_later_state(value: &str) -> bool {
    value.parse::<u8>().is_ok_and(|state| state > 1)
}
