//! Which commit a request is about: the last one, or one that is held for a page that has paused.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hyper::StatusCode;
use parking_lot::{Mutex, MutexGuard};

use super::request::{HoldId, Refusal};
use crate::api::{Board, Input};
use crate::error::Result;
use crate::jobs::Options;

/// Each may cost a running job a copy of the board on disk.
const MOST_HELD: usize = 2;
/// A browser lets a hidden page ask about once a minute.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(150);

pub struct Source {
    origin: Origin,
    /// The oldest first.
    holds: Mutex<VecDeque<Hold>>,
    last_id: AtomicU64,
}

enum Origin {
    /// It is opened by name each time, since a job may put another file there.
    BoardFile(PathBuf),
    Imported(Box<Board>),
}

struct Hold {
    id: HoldId,
    board: Board,
    last_used: Instant,
}

impl Source {
    /// Fails unless the input can be read now.
    pub fn new(input: &Input) -> Result<Self> {
        let board = input.load()?;
        let origin = match input.source.file.board_path() {
            Some(path) => Origin::BoardFile(path.into()),
            None => Origin::Imported(Box::new(board)),
        };
        Ok(Self { origin, holds: Mutex::default(), last_id: AtomicU64::new(0) })
    }

    pub fn can_change(&self) -> bool {
        matches!(self.origin, Origin::BoardFile(_))
    }

    pub fn board(&self, held: Option<HoldId>, options: &Options) -> Result<Board, Refusal> {
        let Some(id) = held else { return Ok(self.last_commit(options)?) };
        let mut holds = self.holds();
        let gone = || Refusal::new(StatusCode::GONE, "the paused commit is no longer kept");
        let hold = holds.iter_mut().find(|hold| hold.id == id).ok_or_else(gone)?;
        hold.last_used = Instant::now();
        Ok(hold.board.open.reopened(options).map(Board::new)?)
    }

    /// Keeps the last commit, until it is released, forgotten or the oldest of too many.
    pub fn hold(&self, options: &Options) -> Result<HoldId> {
        let board = self.last_commit(options)?;
        let (id, mut holds) = (HoldId(self.last_id.fetch_add(1, Relaxed) + 1), self.holds());
        if holds.len() == MOST_HELD {
            holds.pop_front();
        }
        holds.push_back(Hold { id, board, last_used: Instant::now() });
        Ok(id)
    }

    pub fn release(&self, id: HoldId) {
        self.holds().retain(|hold| hold.id != id);
    }

    /// Lets go of what was held for pages that have closed.
    pub fn release_forgotten(&self) {
        self.holds().retain(|hold| hold.last_used.elapsed() < FORGOTTEN_AFTER);
    }

    fn last_commit(&self, options: &Options) -> Result<Board> {
        match &self.origin {
            Origin::BoardFile(path) => Board::watch(path, options),
            Origin::Imported(board) => board.open.reopened(options).map(Board::new),
        }
    }

    fn holds(&self) -> MutexGuard<'_, VecDeque<Hold>> {
        self.holds.lock()
    }
}
