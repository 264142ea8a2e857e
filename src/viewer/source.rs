//! Which commit a request is about: the last one, or one that is held for a page that has paused.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hyper::StatusCode;
use parking_lot::Mutex;

use super::request::{HoldId, Refusal};
use super::watch::WatchLease;
use crate::api::{Board, Input};
use crate::error::Result;
use crate::jobs::Options;

/// The most commits that are held at once. Each may cost a running job a copy of the board on disk.
const MOST_HELD: usize = 2;
/// A held commit is released after this long without a request. A browser lets a hidden page ask
/// about once a minute.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(150);

/// Gives each request the board that it is about.
pub struct Source {
    origin: Origin,
    /// The commits that are held for paused pages, the oldest first.
    holds: Mutex<VecDeque<Hold>>,
    last_id: AtomicU64,
    watch: WatchLease,
}

/// Where the board's last commit comes from.
enum Origin {
    /// A board file. It is opened by name for each request, since a job may put another file there.
    BoardFile(PathBuf),
    /// An input in another format, which was imported once and never changes.
    Imported(Box<Board>),
}

/// A commit that is kept open for a page that has paused.
struct Hold {
    id: HoldId,
    board: Board,
    last_used: Instant,
}

impl Source {
    /// Reads the input once, so that one that cannot be read fails before the server starts.
    pub fn new(input: &Input) -> Result<Self> {
        let board = input.load()?;
        let origin = match input.source.file.board_path() {
            Some(path) => Origin::BoardFile(path.into()),
            None => Origin::Imported(Box::new(board)),
        };
        Ok(Self {
            origin,
            holds: Mutex::default(),
            last_id: AtomicU64::new(0),
            watch: WatchLease::default(),
        })
    }

    /// Returns whether later commits can appear, which is true only of a board file.
    pub fn can_change(&self) -> bool {
        matches!(self.origin, Origin::BoardFile(_))
    }

    /// Opens the `held` commit, or else the last one, with the options of one request.
    pub fn board(&self, held: Option<HoldId>, options: &Options) -> Result<Board, Refusal> {
        let Some(id) = held else { return Ok(self.last_commit(options)?) };
        let mut holds = self.holds.lock();
        let gone = || Refusal::new(StatusCode::GONE, "the paused commit is no longer kept");
        let hold = holds.iter_mut().find(|hold| hold.id == id).ok_or_else(gone)?;
        hold.last_used = Instant::now();
        Ok(hold.board.open.reopened(options).map(Board::new)?)
    }

    /// Keeps the last commit, until it is released, forgotten or the oldest of too many.
    pub fn hold(&self, options: &Options) -> Result<HoldId> {
        let board = self.last_commit(options)?;
        let id = HoldId(self.last_id.fetch_add(1, Relaxed) + 1);
        let mut holds = self.holds.lock();
        if holds.len() == MOST_HELD {
            holds.pop_front();
        }
        holds.push_back(Hold { id, board, last_used: Instant::now() });
        Ok(id)
    }

    /// Tells any job on the board, for the next few seconds, that a page is following it.
    pub fn note_follower(&self) {
        if let Origin::BoardFile(path) = &self.origin {
            self.watch.renew(path);
        }
    }

    /// Drops a held commit, if it is still held.
    pub fn release(&self, id: HoldId) {
        self.holds.lock().retain(|hold| hold.id != id);
    }

    /// Drops the commits that no request has used for a while, since their pages have probably
    /// closed. So too the lock that says that a page is following.
    pub fn release_forgotten(&self) {
        self.watch.expire(Instant::now());
        self.holds.lock().retain(|hold| hold.last_used.elapsed() < FORGOTTEN_AFTER);
    }

    /// Opens the board as of its last commit, without locking it.
    fn last_commit(&self, options: &Options) -> Result<Board> {
        match &self.origin {
            Origin::BoardFile(path) => Board::watch(path, options),
            Origin::Imported(board) => board.open.reopened(options).map(Board::new),
        }
    }
}
