//! Keeps track of what is under a board's name: which board it is, whether its file has been
//! touched, and what its job is doing.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::job::JobTracker;
use crate::api::Board;
use crate::cells::Rect;
use crate::error::Result;
use crate::files::{self, FileId};
use crate::jobs::Options;
use crate::store::Snapshot;

/// The facts about a commit by which the viewer tells whether a job has moved the board on, or
/// another board has taken its name.
#[derive(Clone, Copy)]
struct CommitIdentity {
    file: FileId,
    sequence: u64,
    stamp: u64,
    extent: Rect,
}

impl CommitIdentity {
    /// Collects those facts from `board`, which is a snapshot of the commit.
    fn of(board: &Snapshot) -> Result<Self> {
        Ok(Self {
            file: board.storage().id()?,
            sequence: board.sequence(),
            stamp: board.stamp(),
            extent: board.grid().extent(),
        })
    }

    /// Returns whether this commit is of the same board as the `earlier` one. It is if it has the
    /// same contents, even in another file, or is a later commit of the same file and size. The
    /// file alone cannot tell, because copying another board over it keeps its inode.
    fn continues(self, earlier: Self) -> bool {
        let is_later = self.file == earlier.file && self.sequence > earlier.sequence;
        self.stamp == earlier.stamp || (is_later && self.extent == earlier.extent)
    }
}

/// What one look at a board's name has found.
pub struct Sighting {
    /// The last commit.
    pub board: Board,
    /// How many times another board has taken the name.
    pub board_number: u64,
    /// The description of the board's job.
    pub job: Value,
    /// A string that changes when anything but a job writes to the file, as damage and repairs do.
    pub touched: String,
}

/// What the server remembers of its looks at a board's name.
pub struct BoardTracker {
    path: PathBuf,
    last: Option<CommitIdentity>,
    board_number: u64,
    job: JobTracker,
}

impl BoardTracker {
    /// Prepares to track the board file at `path`.
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), last: None, board_number: 0, job: JobTracker::new() }
    }

    /// Opens the board's last commit, and compares it with what was there before.
    pub fn look(&mut self, options: &Options) -> Result<Sighting> {
        // The lock is tested on both sides of the read. A job that starts or finishes in between
        // would otherwise show as an unfinished commit with no lock, which is how a killed job
        // looks.
        let was_locked = files::has_writer(&self.path);
        let board = Board::watch(&self.path, options)?;
        let is_locked = was_locked || files::has_writer(&self.path);

        let snapshot = board.snapshot();
        let identity = CommitIdentity::of(snapshot)?;
        if self.last.replace(identity).is_some_and(|last| !identity.continues(last)) {
            self.board_number += 1;
            self.job = JobTracker::new();
        }
        self.job.observe(snapshot, is_locked);
        // The time of the last change of status is used, since a copy can set the other times.
        let touched = match snapshot.storage().file().metadata() {
            Ok(file) if !is_locked => format!("{}.{}", file.ctime(), file.ctime_nsec()),
            _ => String::new(),
        };
        let job = self.job.describe(snapshot);
        Ok(Sighting { board, board_number: self.board_number, job, touched })
    }
}
