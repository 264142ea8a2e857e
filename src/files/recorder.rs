//! A tool for tests, which records every change to the files of one directory and can make one
//! change fail.

use parking_lot::Mutex;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Storage;

/// One change to a file or to its directory.
#[derive(Clone, Debug, PartialEq)]
pub enum FileOperation {
    Write {
        offset: u64,
        bytes: Vec<u8>,
    },
    SetLength(u64),
    Sync,
    /// The file has this name, and is made if it did not exist.
    Open(PathBuf),
    Rename {
        from: PathBuf,
        to: PathBuf,
    },
    Remove(PathBuf),
    SyncDirectory,
    /// Cached pages are given up, in favour of what other machines have written.
    Refresh,
}

/// An operation, and the inode that it was done to.
#[derive(Clone, Debug)]
pub struct Event {
    pub inode: u64,
    /// The rank of the team member that did the operation, or 0. Each member may be on a machine
    /// with a cache of its own.
    pub rank: u64,
    pub operation: FileOperation,
}

/// The operations that have been recorded in one directory.
struct EventLog {
    directory: PathBuf,
    events: Vec<Event>,
    fail_at: Option<usize>,
}

static LOGS: Mutex<Vec<EventLog>> = Mutex::new(Vec::new());

/// Runs `work` and returns what it did in `directory`. Operation number `fail_at` is not carried
/// out, and fails with an I/O error.
pub fn record<T>(
    directory: &Path,
    fail_at: Option<usize>,
    work: impl FnOnce() -> T,
) -> (T, Vec<Event>) {
    let log = EventLog { directory: directory.into(), events: Vec::new(), fail_at };
    LOGS.lock().push(log);
    let result = work();
    let mut logs = LOGS.lock();
    let index = logs.iter().position(|log| log.directory == directory).unwrap();
    (result, logs.swap_remove(index).events)
}

/// Records an operation that is about to be done to `storage`, if its directory is being watched.
/// Fails if this is the operation that the test chose to fail.
pub(super) fn note(storage: &Storage, operation: impl FnOnce() -> FileOperation) -> io::Result<()> {
    let mut logs = LOGS.lock();
    let watches = |log: &&mut EventLog| storage.path().starts_with(&log.directory);
    let Some(log) = logs.iter_mut().find(watches) else { return Ok(()) };
    let operation = operation();
    // A refresh is only a hint, and cannot fail.
    let is_fallible = |operation: &FileOperation| *operation != FileOperation::Refresh;
    let done = || log.events.iter().filter(|event| is_fallible(&event.operation)).count();
    if log.fail_at.is_some_and(|index| is_fallible(&operation) && index == done()) {
        log.fail_at = None;
        return Err(io::Error::from_raw_os_error(libc::EIO));
    }
    let inode = storage.file().metadata()?.ino();
    let rank = storage.locks().rank();
    log.events.push(Event { inode, rank, operation });
    Ok(())
}
