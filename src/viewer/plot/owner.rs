//! Tells whether a statistics file is that of the board on the page.

use std::fs::File;

use super::index::RowIndex;
use crate::api::Board;
use crate::error::Result;
use crate::store::OwnStats;

/// What a board knows that can tie it to a statistics file.
#[derive(Clone, Copy)]
pub struct BoardClues {
    pub own: OwnStats,
    pub generation: u64,
    pub population: u64,
    /// Whether it is a board file. A pattern file has nowhere to record its rows.
    pub is_board_file: bool,
}

/// Whose rows a statistics file holds.
#[derive(Clone, Copy, PartialEq)]
pub enum RowsOwner {
    ThisBoard,
    /// They are another board's, or have been changed since this one's job wrote them.
    Another,
    /// They are not in the board's record, and none can be compared with the board.
    Unproven,
}

impl BoardClues {
    /// Collects the clues of `board`.
    pub fn of(board: &Board, is_board_file: bool) -> Self {
        let info = board.info();
        let own = board.snapshot().facts().records.stats;
        Self { own, generation: info.generation, population: info.population, is_board_file }
    }

    /// Returns whose rows `index` has found in `file`.
    pub fn owner_of(&self, index: &RowIndex, file: &File) -> Result<RowsOwner> {
        let column = index.headings().iter().position(|heading| heading == "population");
        let population = match column {
            Some(column) => index.value_at(file, self.generation, column)?,
            None => None,
        };
        let agrees = population.map(|population| population == self.population as f64);
        // Every file starts with an empty prefix, so only a longer one proves anything.
        if let OwnStats::Known { prefix, .. } = self.own
            && prefix.length > 0
        {
            // A job that has begun a new file records it only at its first commit.
            let starts_here =
                index.generations().is_some_and(|all| *all.start() == self.generation);
            let is_own = index.starts_with(file, prefix)? || starts_here && agrees == Some(true);
            return Ok(if is_own { RowsOwner::ThisBoard } else { RowsOwner::Another });
        }
        // With no record to go by, the row of the board's own generation decides, if there is one.
        let would_have_record = self.is_board_file && self.own != OwnStats::NotStored;
        Ok(match agrees {
            Some(false) => RowsOwner::Another,
            None if would_have_record => RowsOwner::Unproven,
            Some(true) | None => RowsOwner::ThisBoard,
        })
    }
}
