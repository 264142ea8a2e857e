//! The plain stepper: one cell at a time, in place, with two bits per cell.
//!
//! This stepper shows in a few lines the idea behind the board file. Every fast kernel is tested
//! against it, and it is all that a caller with a small matrix in memory needs. Rules with more
//! states or a wider range have steppers that are just as plain, but work from a copy.

mod generations;
mod range;

use crate::cells::Edge;
use crate::error::{Cause, Error, Result};
use crate::rule::{Family, Rule, RuleTable};

/// The bit of a cell that holds its state before the generation.
const BEFORE: u8 = 0b01;
/// The bit of a cell that holds its state after the generation.
const AFTER: u8 = 0b10;

/// Advances a matrix of states, `board[y][x]`, by one generation. State 0 is dead, 1 is alive, and
/// any higher state is dying.
///
/// ```
/// use lifeband::{Edge, Rule, reference};
///
/// let mut glider = [[0, 1, 0], [0, 0, 1], [1, 1, 1], [0, 0, 0]];
/// reference::step(&mut glider, Rule::LIFE, Edge::Dead)?;
/// assert_eq!(glider, [[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]);
///
/// let mut cells = [[1, 0, 1], [2, 0, 0]];
/// reference::step(&mut cells, "Brian's Brain".parse()?, Edge::Dead)?;
/// assert_eq!(cells, [[2, 1, 2], [0, 1, 0]]);
/// # Ok::<(), lifeband::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the rows differ in length, a value is not a state of the rule, or the edge is neither
/// [`Edge::Dead`] nor [`Edge::Torus`]. It also fails for a rule that comes from a board which holds
/// only the cells that differ from a flashing background. The matrix is then unchanged.
pub fn step<Row: AsRef<[u8]> + AsMut<[u8]>>(
    board: &mut [Row],
    rule: Rule,
    edge: Edge,
) -> Result<()> {
    if rule.family_at(0) != rule.family_at(1) {
        return Err(Error::usage(format_args!(
            "this board's cells under the B0 rule {rule} step differently at odd and even \
             generations, and a matrix has no generation"
        ))
        .because(Cause::UnsupportedRule));
    }
    step_from(board, rule, edge, 0)
}

/// Does the work of [`step`] for a matrix that is at `generation`, which matters only to a relative
/// B0 rule.
pub(crate) fn step_from<Row: AsRef<[u8]> + AsMut<[u8]>>(
    board: &mut [Row],
    rule: Rule,
    edge: Edge,
    generation: u64,
) -> Result<()> {
    check(board, rule, edge)?;
    match rule.family_at(generation) {
        Family::Nearest(table) if rule.states() == 2 => step_two_states(board, table, edge),
        Family::Nearest(table) => generations::step(board, table, rule.states(), edge),
        Family::Range(range_rule) => range::step(board, range_rule, rule.states(), edge),
    }
    Ok(())
}

/// Advances a matrix of 0s and 1s by one generation, in place.
fn step_two_states<Row: AsRef<[u8]> + AsMut<[u8]>>(board: &mut [Row], rule: RuleTable, edge: Edge) {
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
}

/// Returns what becomes of a cell in `state`, under a rule with this many `states`. Only a dead
/// cell can be born, and only a live one can survive. Any other ages, and after the last state is
/// dead.
fn next_state(state: u8, is_born_or_survives: bool, states: u16) -> u8 {
    match state {
        0 | 1 if is_born_or_survives => 1,
        0 => 0,
        _ => ((u16::from(state) + 1) % states) as u8,
    }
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
fn check(board: &[impl AsRef<[u8]>], rule: Rule, edge: Edge) -> Result<()> {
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
        let is_unknown = |&(_, &value): &(i32, &u8)| u16::from(value) >= rule.states();
        if let Some((x, value)) = (1..).zip(row).find(is_unknown) {
            let fault = match rule.states() {
                2 => "is neither 0 nor 1".into(),
                states => format!("is not a state of {rule}, which has 0 to {}", states - 1),
            };
            return Err(Error::usage(format_args!("value {value} in row {y}, column {x} {fault}")));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::Size;
    use crate::testing::Matrix;

    #[test]
    fn a_lone_cell_on_the_smallest_torus_is_its_own_eight_neighbours() {
        for (rule, expected) in [("B3/S8", 1), ("B3/S01234567", 0)] {
            let mut board = [[1]];
            step(&mut board, rule.parse().unwrap(), Edge::Torus).unwrap();
            assert_eq!(board, [[expected]]);
        }
    }

    #[test]
    fn a_cell_that_fails_to_survive_ages_through_every_state() {
        for text in ["/1/256", "R2,C256,S,B1"] {
            // The second cell is born once, since a dying cell is no neighbour.
            let mut board = [[1, 0]];
            for generation in 1..=256_u16 {
                step(&mut board, text.parse().unwrap(), Edge::Dead).unwrap();
                let first = if generation < 255 { generation + 1 } else { 0 };
                assert_eq!(board, [[first as u8, (generation % 256) as u8]], "{text}");
            }
        }
    }

    #[test]
    fn a_lone_cell_gives_birth_wherever_it_is_a_neighbour() {
        let tripod: Rule = "R2,C2,S,B1,N3".parse().unwrap();
        for (edge, expected) in [
            (Edge::Dead, "O.... ..OO. .O... .O... ....."),
            (Edge::Torus, "O.... ..OO. .O... .O... ....O"),
        ] {
            let mut matrix = Matrix::picture("..... .O... ..... ..... .....");
            matrix.step(tripod, edge, 1);
            assert_eq!(matrix, Matrix::picture(expected));
        }
    }

    #[test]
    fn the_families_agree_at_range_1() {
        let mut random = fastrand::Rng::with_seed(1);
        for symbol in "MNBD#HA3".chars() {
            let rule: Rule = format!("R1,C4,S1,3,B2,N{symbol}").parse().unwrap();
            for edge in [Edge::Dead, Edge::Torus] {
                let mut by_counts = Matrix::random(Size::new(9, 7), 0.4, &mut random);
                let mut by_table = by_counts.clone();
                by_counts.step(rule, edge, 5);
                by_table.step(rule.simplified(), edge, 5);
                assert_eq!(by_counts, by_table, "{rule}");
            }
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
        assert!(step(&mut [[3]], "/2/3".parse().unwrap(), Edge::Dead).is_err());
        let flashing = "B03/S23".parse::<Rule>().unwrap().relative();
        assert!(step(&mut [[1]], flashing, Edge::Dead).is_err());
    }
}
