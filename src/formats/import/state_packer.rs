//! Gathers cells of more than two states, which come one at a time or in runs, into pieces of rows.

use super::CellSink;
use crate::cells::Point;
use crate::error::Result;

/// The number of pending cells at which they are sent on to the board that is being imported.
const PIECE_CELLS: usize = 1 << 14;
/// The length of the longest run that is stored cell by cell. A longer run goes to the [`CellSink`]
/// as a start and a length.
const SHORT_RUN: u64 = 512;

/// Collects the states of cells from left to right, as [`CellPacker`](super::CellPacker) collects
/// two-state cells. They reach the [`CellSink`] at the next [`move_to`](Self::move_to), or when the
/// buffer is full.
pub struct StatePacker<'s, 'a> {
    sink: &'s mut CellSink<'a>,
    /// The position of the first pending cell.
    start: Point,
    /// The state of each pending cell.
    states: Vec<u8>,
}

impl<'s, 'a> StatePacker<'s, 'a> {
    /// Starts collecting cells for `sink`, with the first at `start`.
    pub fn new(sink: &'s mut CellSink<'a>, start: Point) -> Self {
        Self { sink, start, states: Vec::new() }
    }

    /// Returns the position that the next cell will have.
    #[inline]
    pub fn position(&self) -> Point {
        Point::new(self.start.x + self.states.len() as i64, self.start.y)
    }

    /// Writes `length` cells in `state`, at a cost that does not grow with the length of a dead
    /// run.
    #[inline]
    pub fn run(&mut self, length: u64, state: u8) -> Result<()> {
        match length {
            1 => self.states.push(state),
            ..=SHORT_RUN => self.states.resize(self.states.len() + length as usize, state),
            _ => return self.long_run(length, state),
        }
        if self.states.len() >= PIECE_CELLS {
            return self.move_to(self.position());
        }
        Ok(())
    }

    /// Sends on the pending cells, and then a run that is too long to store.
    fn long_run(&mut self, length: u64, state: u8) -> Result<()> {
        let start = self.position();
        self.move_to(Point::new(start.x + length as i64, start.y))?;
        if state == 0 { Ok(()) } else { self.sink.add_run(start, length, state) }
    }

    /// Sends the pending cells on to the board that is being imported, and makes `place` the
    /// position of the next cell.
    pub fn move_to(&mut self, place: Point) -> Result<()> {
        self.sink.add_states(self.start, &self.states)?;
        self.states.clear();
        self.start = place;
        Ok(())
    }
}
