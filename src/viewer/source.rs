//! Which commit a request is about: the last one, or one that is held for a page that has paused.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use hyper::StatusCode;
use parking_lot::Mutex;
use serde_json::Value;

use super::request::{HoldId, Refusal};
use super::tracker::{BoardTracker, Sighting};
use super::watch::WatchLease;
use crate::api::{Board, Input};
use crate::error::Result;
use crate::jobs::Options;

/// The most commits that are held at once. Each may cost a running job a copy of the board on disk.
const MOST_HELD: usize = 2;
/// A held commit is released after this long without a request. A browser lets a hidden page ask
/// about once a minute.
const FORGOTTEN_AFTER: Duration = Duration::from_secs(150);
/// The commit of a page that has closed is kept this long, so that a reload finds it.
const TIME_TO_RELOAD: Duration = Duration::from_secs(20);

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
    BoardFile(PathBuf, Box<Mutex<BoardTracker>>),
    /// An input in another format, which was imported once and never changes.
    Imported(Box<Board>),
}

/// A commit that is kept open for a page that has paused.
struct Hold {
    id: HoldId,
    board: Board,
    /// The [`Sighting::board_number`] of the board.
    board_number: u64,
    /// The time at which the commit is released, unless a request uses it before.
    expires: Instant,
}

impl Source {
    /// Reads the input once, so that one that cannot be read fails before the server starts.
    pub fn new(input: &Input) -> Result<Self> {
        let board = input.load()?;
        let origin = match input.source.file.board_path() {
            Some(path) => {
                Origin::BoardFile(path.into(), Box::new(Mutex::new(BoardTracker::new(path))))
            }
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
        matches!(self.origin, Origin::BoardFile(..))
    }

    /// Opens the `held` commit, or else the last one, with the options of one request.
    pub fn board(&self, held: Option<HoldId>, options: &Options) -> Result<Board, Refusal> {
        let Some(id) = held else { return Ok(self.last_commit(options)?) };
        let mut holds = self.holds.lock();
        let gone = || Refusal::new(StatusCode::GONE, "the paused commit is no longer kept");
        let hold = holds.iter_mut().find(|hold| hold.id == id).ok_or_else(gone)?;
        hold.expires = Instant::now() + FORGOTTEN_AFTER;
        Ok(hold.board.open.reopened(options).map(Board::new)?)
    }

    /// Opens the last commit, and finds out what has happened to the board.
    pub fn look(&self, options: &Options) -> Result<Sighting> {
        if let Origin::BoardFile(_, tracker) = &self.origin {
            return tracker.lock().look(options);
        }
        let board = self.last_commit(options)?;
        Ok(Sighting { board, board_number: 0, job: Value::Null, touched: String::new() })
    }

    /// Returns the [`Sighting::board_number`] of a held commit, if it is still held.
    pub fn board_number_of(&self, id: HoldId) -> Option<u64> {
        self.holds.lock().iter().find(|hold| hold.id == id).map(|hold| hold.board_number)
    }

    /// Keeps the last commit, until it is released, forgotten or the oldest of too many.
    pub fn hold(&self, options: &Options) -> Result<HoldId> {
        let Sighting { board, board_number, .. } = self.look(options)?;
        let id = HoldId(self.last_id.fetch_add(1, Relaxed) + 1);
        let mut holds = self.holds.lock();
        if holds.len() == MOST_HELD {
            // The commit of a page that has closed goes before that of one which is still open.
            let soon = Instant::now() + TIME_TO_RELOAD;
            let closed = holds.iter().position(|hold| hold.expires <= soon);
            holds.remove(closed.unwrap_or(0));
        }
        let expires = Instant::now() + FORGOTTEN_AFTER;
        holds.push_back(Hold { id, board, board_number, expires });
        Ok(id)
    }

    /// Tells any job on the board, for the next few seconds, that a page is following it.
    pub fn note_follower(&self) {
        if let Origin::BoardFile(path, _) = &self.origin {
            self.watch.renew(path);
        }
    }

    /// Drops a held commit, if it is still held.
    pub fn release(&self, id: HoldId) {
        self.holds.lock().retain(|hold| hold.id != id);
    }

    /// Lets a held commit go soon, unless its page comes back from a reload and uses it.
    pub fn release_soon(&self, id: HoldId) {
        if let Some(hold) = self.holds.lock().iter_mut().find(|hold| hold.id == id) {
            hold.expires = Instant::now() + TIME_TO_RELOAD;
        }
    }

    /// Drops the commits that no request has used for a while, since their pages have probably
    /// closed. It also gives up the watcher's lock, if no page has followed the job for a while.
    pub fn release_forgotten(&self) {
        self.watch.expire(Instant::now());
        self.holds.lock().retain(|hold| Instant::now() < hold.expires);
    }

    /// Opens the board as of its last commit, without locking it.
    fn last_commit(&self, options: &Options) -> Result<Board> {
        match &self.origin {
            Origin::BoardFile(path, _) => Board::watch(path, options),
            Origin::Imported(board) => board.open.reopened(options).map(Board::new),
        }
    }
}
