//! Settles a small board with dead edges, or a small torus.
//!
//! Usually the board comes to repeat after six generations, which each step tells at no cost. Any
//! other period is suggested by [`Landmarks`] and proven by comparing cells. Two boards are then
//! stepped from the start again, one period apart, and they meet at the lifespan.

use super::Pace;
use super::landmarks::Landmarks;
use crate::cells::{Bitmap, Edge, Size};
use crate::context::Monitor;
use crate::error::{Error, Result};
use crate::kernel::{CellStepper, SavedCells, SmallBoard};
use crate::objects::settle::Settling;
use crate::store::PERIOD;

/// Steps `cells` until they repeat, and leaves them at the first multiple of six generations that
/// is not before their lifespan. If the lifespan and the period together are more than `max`, the
/// cells are advanced by `max` generations and the result is `None`.
///
/// The cells may not be empty, and `edge` must be [`Edge::Dead`] or [`Edge::Torus`]. `monitor` is
/// only asked whether to stop, which is an error that leaves the cells as they were.
pub fn settle_bounded(
    cells: &mut Bitmap,
    stepper: &CellStepper,
    edge: Edge,
    max: u64,
    monitor: &dyn Monitor,
) -> Result<Option<Settling>> {
    let mut board = SmallBoard::new(cells.size(), edge, stepper.clone());
    board.write(cells.area(), cells.bytes(), cells.stride());
    let mut check_for_stop = |_| {
        if monitor.stop_requested() {
            return Err(Error::cancelled("cancelled before the board had settled"));
        }
        Ok(())
    };
    let settling = settle_in_place(&mut board, max, &mut Pace::new(&mut check_for_stop))?;
    *cells = board.read(board.area());
    Ok(settling)
}

/// Returns an upper bound on the bytes that settling a board of `size` takes, with the
/// [`SmallBoard`] itself.
pub fn bytes_to_settle(size: Size) -> u64 {
    // A long period needs a second board, and three saved generations, which are half of a board.
    SmallBoard::bytes_for(size).saturating_mul(5) / 2
}

/// Does what [`settle_bounded`] does, to a board that remembers which of its rows have settled. If
/// `pace` stops the work, the board is left as it was.
pub fn settle_in_place(
    board: &mut SmallBoard,
    max: u64,
    pace: &mut Pace,
) -> Result<Option<Settling>> {
    let start = board.save();
    search(board, &start, max, pace).inspect_err(|_| board.restore(&start))
}

/// Carries out [`settle_in_place`] from the cells `start`, but leaves the board at any generation
/// after an error.
fn search(
    board: &mut SmallBoard,
    start: &SavedCells,
    max: u64,
    pace: &mut Pace,
) -> Result<Option<Settling>> {
    let mut landmarks = Landmarks::new(max);
    // The search goes a little beyond `max`, and may have to come back.
    let mut cells_at_max = None;
    let mut activity = 0;
    let mut age = 0;
    let found = loop {
        if age == max {
            cells_at_max = Some(board.save());
        }
        let suggested = landmarks.suggest(board, age);
        if let Some(period) = prove_period(board, &suggested, pace)? {
            let earliest = landmarks.ruled_out.saturating_sub(period);
            break Some(find_beginning(board, start, period, earliest, pace)?);
        }
        landmarks.pass(board, age);
        if landmarks.are_exhausted(age) {
            break None;
        }

        let differing = pace.step(board)?;
        age += 1;
        // The cells that differ now are those that were active six generations ago.
        let Some(earlier_age) = age.checked_sub(PERIOD) else { continue };
        if differing == 0 {
            break Some(come_to_rest(board, earlier_age, activity, pace)?);
        }
        activity += differing;
    };

    let found = found.filter(|found| found.lifespan + found.period <= max);
    if found.is_none() {
        board.restore(&cells_at_max.expect("a search that fails has gone past `max`"));
    }
    Ok(found)
}

/// Finishes the search for a board that is six generations past its `lifespan`, and has just come
/// back to the cells that it had then.
fn come_to_rest(
    board: &mut SmallBoard,
    lifespan: u64,
    activity: u64,
    pace: &mut Pace,
) -> Result<Settling> {
    let shorter_period = [1, 2, 3].into_iter().find(|&period| board.is_as_it_was(period));
    let period = shorter_period.map_or(PERIOD, |period| period as u64);
    pace.advance(board, lifespan.next_multiple_of(PERIOD) - lifespan)?;
    Ok(Settling { lifespan, period, activity, escaped: 0 })
}

/// Returns the least period of `board`, if it repeats after one of the `suggested` numbers of
/// generations.
fn prove_period(board: &SmallBoard, suggested: &[u64], pace: &mut Pace) -> Result<Option<u64>> {
    for &length in suggested {
        let cells = board.save();
        let mut later = board.clone();
        for period in 1..=length {
            pace.step(&mut later)?;
            // The least period divides any other.
            if length.is_multiple_of(period) && later.is_as_saved(&cells) {
                return Ok(Some(period));
            }
        }
    }
    Ok(None)
}

/// Finishes the search for a board that began with the cells `start`, and has entered a cycle of
/// `period` generations. The lifespan is known to be at least `earliest`.
fn find_beginning(
    board: &mut SmallBoard,
    start: &SavedCells,
    period: u64,
    earliest: u64,
    pace: &mut Pace,
) -> Result<Settling> {
    board.restore(start);
    let mut behind = board.clone();
    pace.advance(board, period)?;

    // The step from each age tells how many cells were active five generations before that age.
    let mut activity = 0;
    let mut step_behind = |behind: &mut SmallBoard, age: u64, pace: &mut Pace| {
        let differing = pace.step(behind)?;
        if age + 1 >= PERIOD {
            activity += differing;
        }
        Ok::<(), Error>(())
    };
    let mut lifespan = 0;
    while lifespan < earliest || behind.hash() != board.hash() || !behind.has_cells_of(board) {
        step_behind(&mut behind, lifespan, pace)?;
        pace.step(board)?;
        lifespan += 1;
    }
    for age in lifespan..lifespan + PERIOD - 1 {
        step_behind(&mut behind, age, pace)?;
    }
    pace.advance(board, lifespan.next_multiple_of(PERIOD) - lifespan)?;
    Ok(Settling { lifespan, period, activity, escaped: 0 })
}
