//! The plain stepper for Larger than Life and HROT rules.

use super::next_state;
use crate::cells::Edge;
use crate::rule::RangeRule;

/// Advances a matrix by one generation, under `rule` with this many `states`.
pub fn step<Row>(board: &mut [Row], rule: &RangeRule, states: u16, edge: Edge)
where
    Row: AsRef<[u8]> + AsMut<[u8]>,
{
    let counts = live_neighbours(board, rule, edge);
    for (row, counts) in board.iter_mut().zip(counts) {
        for (state, count) in row.as_mut().iter_mut().zip(counts) {
            *state = next_state(*state, rule.next(*state == 1, count), states);
        }
    }
}

/// Returns the number of live neighbours of each cell. On a small torus one cell can be a neighbour
/// several times over, and counts each time.
fn live_neighbours(board: &[impl AsRef<[u8]>], rule: &RangeRule, edge: Edge) -> Vec<Vec<u32>> {
    let width = board.first().map_or(0, |row| row.as_ref().len());
    let on_board = |place: i64, side: usize| match edge {
        Edge::Torus => Some(place.rem_euclid(side as i64) as usize),
        _ => usize::try_from(place).ok().filter(|&place| place < side),
    };
    let offsets: Vec<_> = rule.offsets().collect();
    let mut counts = vec![vec![0; width]; board.len()];
    // Each live cell adds one to every cell whose neighbour it is.
    for (y, row) in (0_i64..).zip(board) {
        for (x, _) in (0_i64..).zip(row.as_ref()).filter(|&(_, &state)| state == 1) {
            for &(dx, dy) in &offsets {
                let centre_x = on_board(x - i64::from(dx), width);
                let centre_y = on_board(y - i64::from(dy), board.len());
                if let (Some(centre_x), Some(centre_y)) = (centre_x, centre_y) {
                    counts[centre_y][centre_x] += 1;
                }
            }
        }
    }
    counts
}
