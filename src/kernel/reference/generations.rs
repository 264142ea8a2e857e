//! The plain stepper for Generations rules.

use super::{neighbourhood, next_state};
use crate::cells::Edge;
use crate::rule::RuleTable;

/// Advances a matrix by one generation, under a rule with the births and survivals of `table` and
/// this many `states`.
pub fn step(board: &mut [impl AsMut<[u8]>], table: RuleTable, states: u16, edge: Edge) {
    let live_cells = |row: &mut [u8]| row.iter().map(|&state| u8::from(state == 1)).collect();
    let live: Vec<Vec<u8>> = board.iter_mut().map(AsMut::as_mut).map(live_cells).collect();
    for (y, row) in board.iter_mut().enumerate() {
        for (x, state) in row.as_mut().iter_mut().enumerate() {
            let is_born_or_survives = table.at(neighbourhood(&live, x, y, edge));
            *state = next_state(*state, is_born_or_survives, states);
        }
    }
}
