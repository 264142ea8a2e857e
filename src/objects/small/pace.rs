//! Steps small boards, and reports often enough for a stop to be prompt, but seldom enough for the
//! reports to cost nothing.

use crate::error::Result;
use crate::kernel::SmallBoard;

/// The work between two reports, in words of cells. It takes about a fifth of a millisecond.
const WORDS_PER_REPORT: u64 = 1 << 18;

/// Counts the work that has been done on some boards since it was last reported.
pub struct Pace<'a> {
    report: &'a mut dyn FnMut(u64) -> Result<()>,
    generations: u64,
    words: u64,
}

impl<'a> Pace<'a> {
    /// Prepares to call `report` before the first step, and now and then afterwards. It gets the
    /// number of generations since its last call, and stops the work by returning an error.
    pub fn new(report: &'a mut dyn FnMut(u64) -> Result<()>) -> Self {
        Self { report, generations: 0, words: WORDS_PER_REPORT }
    }

    /// Advances `board` by one generation, and returns the number of cells that differ from those
    /// of six generations earlier. After an error the board has not moved.
    pub fn step(&mut self, board: &mut SmallBoard) -> Result<u64> {
        if self.words >= WORDS_PER_REPORT {
            self.words = 0;
            (self.report)(std::mem::take(&mut self.generations))?;
        }
        let step = board.step();
        self.generations += 1;
        self.words += step.words + SmallBoard::WORDS_PER_STEP;
        Ok(step.differing)
    }

    /// Advances `board` by `generations`.
    pub fn advance(&mut self, board: &mut SmallBoard, generations: u64) -> Result<()> {
        for _ in 0..generations {
            self.step(board)?;
        }
        Ok(())
    }
}
