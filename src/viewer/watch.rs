//! Tells a job that a page is following it, so that it commits more often.

use std::path::Path;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::files::WatchLock;

/// The lock is given up this long after a page last waited for a commit. That covers the gap
/// between two of its requests, over a slow tunnel too.
const UNWATCHED_AFTER: Duration = Duration::from_secs(3);

/// Holds a board's [`WatchLock`] for as long as it is renewed.
#[derive(Default)]
pub struct WatchLease {
    /// The lock, and the time at which it was last renewed.
    held: Mutex<Option<(WatchLock, Instant)>>,
}

impl WatchLease {
    /// Takes or keeps the lock of the board at `path`, which may be another file than last time.
    pub fn renew(&self, path: &Path) {
        // The mutex is not held during the system calls, so that a slow disk cannot stall the
        // server.
        let previous = self.held.lock().take();
        let kept = previous.map(|(lock, _)| lock).filter(|lock| lock.is_on(path));
        let lock = kept.or_else(|| WatchLock::take(path));
        *self.held.lock() = lock.map(|lock| (lock, Instant::now()));
    }

    /// Gives up the lock, if by `now` it has not been renewed for a while.
    pub fn expire(&self, now: Instant) {
        self.held.lock().take_if(|(_, renewed)| now - *renewed >= UNWATCHED_AFTER);
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::files::{Access, is_watched, open_locked};

    #[test]
    fn the_lock_moves_to_a_new_file_and_ends_unless_it_is_renewed() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("a.board");
        let new_job = || {
            let _ = std::fs::remove_file(&path);
            std::fs::write(&path, "").unwrap();
            open_locked(&path, Access::Write).unwrap()
        };
        let lease = WatchLease::default();
        let first = new_job();
        let before = Instant::now();
        lease.renew(&path);
        lease.expire(before + UNWATCHED_AFTER / 2);
        assert!(is_watched(&first));

        let second = new_job();
        lease.renew(&path);
        assert!(is_watched(&second) && !is_watched(&first));
        lease.expire(Instant::now() + UNWATCHED_AFTER);
        assert!(!is_watched(&second));
    }
}
