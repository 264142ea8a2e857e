//! Notices that the board is being watched, and decides when a commit for the watcher is cheap.
//!
//! A *watcher* is a reader that wants to see new generations soon, such as the viewer's page. It
//! says so with a lock on the file. Watching changes only when a run commits, and never what it
//! computes.

use std::time::{Duration, Instant};

use super::Clock;
use crate::files::{self, Storage};
use crate::store::Store;

/// The share of a run's time that commits for watchers may take.
pub const WATCHED_SHARE: f64 = 0.03;
/// The least time between two commits for watchers, however cheap they are.
pub const LEAST_WATCHED_INTERVAL: Duration = Duration::from_secs(1);
/// The least time between two looks for a watcher. A look is a system call, which would take longer
/// than a round of a small board.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// Returns the time that a run must work between two commits for watchers, if each takes `cost`.
pub fn watched_interval(cost: Duration) -> Duration {
    let seconds = cost.as_secs_f64() / WATCHED_SHARE;
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX).max(LEAST_WATCHED_INTERVAL)
}

/// What one run knows of its board's watchers, and of what a commit for them would cost.
pub struct Watchers {
    clock: Clock,
    /// Whether other processes see the run's commits. If they do not, it never looks for a watcher.
    is_visible: bool,
    last_look: Instant,
    /// When the last commit ended, or else when the run began. A checkpoint does not count, since
    /// it shows nothing new.
    last_commit: Instant,
    /// When the run stopped stepping for the commit that is under way.
    commit_began: Option<Instant>,
    /// The time to store and sync the cells, once a commit has shown it.
    storing: Option<Duration>,
    /// The time to load the cells again after a commit.
    loading: Duration,
}

impl Watchers {
    /// Begins a run of `board`.
    pub fn begin(board: &Store, clock: &Clock) -> Self {
        let now = clock.now();
        Self {
            clock: clock.clone(),
            is_visible: board.has_visible_commits(),
            last_look: now,
            last_commit: now,
            commit_began: None,
            storing: None,
            loading: Duration::ZERO,
        }
    }

    /// Returns whether the board's `file` is being watched. This takes a system call.
    pub fn are_present(&self, file: &Storage) -> bool {
        self.is_visible && files::is_watched(file)
    }

    /// Looks for a watcher if it is time for another look, and returns whether that found one. This
    /// is cheap enough for every round.
    pub fn poll(&mut self, file: &Storage) -> bool {
        if !self.is_visible || self.clock.since(self.last_look) < TIME_BETWEEN_LOOKS {
            return false;
        }
        self.last_look = self.clock.now();
        self.are_present(file)
    }

    /// Returns whether the run has worked long enough to pay for a commit like its last.
    pub fn is_commit_cheap(&self) -> bool {
        // Until the first commit, storing the cells is taken to be as slow as loading them.
        let cost = self.loading.saturating_add(self.storing.unwrap_or(self.loading));
        self.has_earned(cost)
    }

    /// Returns whether the run has worked long enough to pay for a commit that is estimated to take
    /// `cost`. If not, no commit counts as cheap until the run has worked at least twice as long,
    /// since making the estimate takes time too.
    pub fn accept_estimate(&mut self, cost: Duration) -> bool {
        let is_cheap = self.has_earned(cost);
        if !is_cheap {
            self.commit_began = None;
            self.storing = Some(cost.saturating_mul(2));
        }
        is_cheap
    }

    /// Returns whether `cost` is a small enough share of the time since the last commit.
    fn has_earned(&self, cost: Duration) -> bool {
        self.clock.since(self.last_commit) >= watched_interval(cost)
    }

    /// Notes that a pass took `time` to get ready for its first step.
    pub fn note_loading(&mut self, time: Duration) {
        self.loading = time;
    }

    /// Notes that the run has stopped stepping in order to commit.
    pub fn begin_commit(&mut self) {
        self.commit_began = Some(self.clock.now());
    }

    /// Notes that a commit has ended. A pass in bands stores its cells as it goes, so its commit
    /// has no beginning, and says nothing of the cost.
    pub fn end_commit(&mut self) {
        self.last_commit = self.clock.now();
        if let Some(began) = self.commit_began.take() {
            self.storing = Some(self.last_commit - began);
        }
    }
}
