//! The plain stepper: one cell at a time, in place, with two bits per cell.
//!
//! This stepper shows in a few lines the idea behind the board file. Every fast kernel is tested
//! against it, and it is all that a caller with a small matrix in memory needs.

use crate::cells::Edge;
use crate::error::{Error, Result};
use crate::rule::Rule;

/// The bit of a cell that holds its state before the generation.
const BEFORE: u8 = 0b01;
/// The bit of a cell that holds its state after the generation.
const AFTER: u8 = 0b10;

/// Advances a matrix of 0s and 1s, `board[y][x]`, by one generation.
///
/// ```
/// use lifeband::{Edge, Rule, reference};
///
/// let mut glider = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]];
/// reference::step(&mut glider, Rule::LIFE, Edge::Dead)?;
/// assert_eq!(glider, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
/// # Ok::<(), lifeband::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the rows differ in length, a value is neither 0 nor 1, or the edge is neither
/// [`Edge::Dead`] nor [`Edge::Torus`]. The matrix is then unchanged.
pub fn step<Row: AsRef<[u8]> + AsMut<[u8]>>(
    board: &mut [Row],
    rule: Rule,
    edge: Edge,
) -> Result<()> {
    check(board, edge)?;
    let rule = rule.require_two_state_table("matrix".as_ref(), "the reference stepper")?;

    // Neighbours are read from the low bit, and results go into the high bit. No cell's old
    // state is lost while another still needs it, so there is no second board.
    for y in 0..board.len() {
        for x in 0..board[y].as_ref().len() {
            if rule.at(neighbourhood(board, x, y, edge)) {
                board[y].as_mut()[x] |= AFTER;
            }
        }
    }
    // Each cell's result moves into the low bit, and replaces its old state.
    for cell in board.iter_mut().flat_map(AsMut::as_mut) {
        *cell >>= 1;
    }
    Ok(())
}

/// Returns the nine cells around (`x`, `y`) as the bits of a number, in reading order from the
/// highest bit down.
fn neighbourhood(board: &[impl AsRef<[u8]>], x: usize, y: usize, edge: Edge) -> usize {
    let beside = |place: usize, offset: isize, side: usize| match place.checked_add_signed(offset) {
        Some(inside) if inside < side => Some(inside),
        _ if edge != Edge::Torus => None,
        Some(_) => Some(0),
        None => Some(side - 1),
    };
    let neighbour = |dx, dy| {
        let row = board[beside(y, dy, board.len())?].as_ref();
        Some(row[beside(x, dx, row.len())?] & BEFORE)
    };
    (0..9).fold(0, |cells, at| {
        cells << 1 | usize::from(neighbour(at % 3 - 1, at / 3 - 1).unwrap_or(0))
    })
}

/// Refuses a matrix or an edge that [`step`] cannot handle.
fn check(board: &[impl AsRef<[u8]>], edge: Edge) -> Result<()> {
    if edge == Edge::Grow {
        return Err(Error::usage("a matrix cannot grow: its edge must be dead or torus"));
    }
    if !matches!(edge, Edge::Dead | Edge::Torus) {
        return Err(Error::usage(format_args!(
            "a matrix's edge must be dead or torus, not {edge}"
        )));
    }
    let width = board.first().map_or(0, |row| row.as_ref().len());
    for (y, row) in (1..).zip(board.iter().map(AsRef::as_ref)) {
        if row.len() != width {
            return Err(Error::usage(format_args!(
                "row {y} has {} values, expected {width}",
                row.len()
            )));
        }
        if let Some((x, value)) = (1..).zip(row).find(|&(_, &value)| value > 1) {
            return Err(Error::usage(format_args!(
                "value {value} in row {y}, column {x} is neither 0 nor 1"
            )));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_cell_on_the_smallest_torus_is_its_own_eight_neighbours() {
        for (rule, expected) in [("B3/S8", 1), ("B3/S01234567", 0)] {
            let mut board = [[1]];
            step(&mut board, rule.parse().unwrap(), Edge::Torus).unwrap();
            assert_eq!(board, [[expected]]);
        }
    }

    #[test]
    fn a_bad_matrix_is_refused_and_left_alone() {
        for (matrix, reason) in
            [(vec![vec![1, 1], vec![1]], "row 2 has 1"), (vec![vec![1, 2]], "column 2")]
        {
            let mut board = matrix.clone();
            assert!(
                step(&mut board, Rule::LIFE, Edge::Dead).unwrap_err().to_string().contains(reason)
            );
            assert_eq!(board, matrix);
        }
        assert!(step::<Vec<u8>>(&mut [], Rule::LIFE, Edge::Torus).is_ok());
        assert!(step(&mut [[]], Rule::LIFE, Edge::Torus).is_ok());
        assert!(step(&mut [[1]], Rule::LIFE, Edge::Grow).is_err());
    }
}
