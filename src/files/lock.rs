//! Opening a file under advisory locks: one writer at a time, with readers beside it.
//!
//! No one kind of lock works everywhere. `flock` is local to a node on GPFS and BeeGFS, and some
//! systems have nothing else. So a file gets both that and a lock on a byte far beyond its end.
//! Where an `flock` is itself a lock on every byte, as on NFS, the one byte does alone.

use std::fs::{File, OpenOptions, TryLockError};
use std::io;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::OnceLock;

use super::sys::{self, LockKind};
use super::{FileId, Storage};
use crate::error::{Error, ErrorKind, IoContext, Result};

/// A byte that nobody locks by itself. If it is locked, an `flock` on this file system covers every
/// byte.
const PROBE: u64 = 1 << 61;
/// The byte that a writer locks exclusively.
const OWNER: u64 = PROBE + 2;
/// The byte that readers share while they want a job to commit often.
const WATCHED: Range<u64> = OWNER + 1..OWNER + 2;
/// Each member of a team locks the byte of its rank among these, so the team keeps other jobs out
/// even after its leader has ended.
const MEMBERS: Range<u64> = OWNER + 2..OWNER + (1 << 32);
/// A reader beside a job locks one of these bytes, whose position says what it is reading.
const PINS: Range<u64> = 1 << 62..(1 << 62) + (1 << 60);

/// What the opener of a file means to do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// The opener writes, and keeps everyone else out.
    Write,
    /// The opener writes for a team's leader, who has the file open for writing.
    Member { rank: u32 },
}

/// The locks that this process holds on a file.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Locks {
    /// Whether an `flock` is held.
    pub whole_file: bool,
    /// The kind and the position of the lock on one byte, if one is held.
    pub byte: Option<(LockKind, u64)>,
}

#[cfg(test)]
impl Locks {
    /// Returns the rank of a team's member, and 0 for any other holder.
    pub(super) fn rank(self) -> u64 {
        self.byte.map_or(0, |(_, byte)| byte.saturating_sub(MEMBERS.start))
    }
}

/// An open file that gives up its locks when it is dropped.
///
/// Closing the file would not be enough: a forked child shares the locks, and would keep them until
/// it exits.
pub(super) struct Descriptor {
    file: File,
    /// The id of the process that has locked the file, if any has.
    locker: OnceLock<u32>,
}

impl Descriptor {
    /// Wraps an open file on which no lock has been taken yet.
    pub(super) fn new(file: File) -> Self {
        Self { file, locker: OnceLock::new() }
    }

    /// Notes that this process has locked the file, so that dropping the descriptor unlocks it.
    pub(super) fn note_lock(&self) {
        self.locker.get_or_init(std::process::id);
    }
}

impl Deref for Descriptor {
    type Target = File;

    fn deref(&self) -> &File {
        &self.file
    }
}

impl Drop for Descriptor {
    /// Gives up the file's locks and pin, if this is the process that took them.
    fn drop(&mut self) {
        // A child that drops its copy must leave the locks to its parent.
        if self.locker.get() == Some(&std::process::id()) {
            let _ = sys::lock_range(&self.file, LockKind::None, OWNER..PINS.end);
            let _ = unlock(&self.file);
        }
    }
}

/// Opens and locks an existing file. If the file is in use, this fails at once and does not wait.
pub fn open_locked(path: &Path, access: Access) -> Result<Storage> {
    let mut options = OpenOptions::new();
    options.read(true).write(true);
    open_and_lock(path, &options, access, path, "open for writing")
}

/// Opens and locks a file for writing in place, and creates it if need be.
pub fn open_or_create(path: &Path) -> Result<Storage> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true);
    let storage = open_and_lock(path, &options, Access::Write, path, "create")?;
    #[cfg(test)]
    super::recorder::note(&storage, || super::recorder::FileOperation::Open(path.into()))
        .or_cannot("create", path)?;
    storage.sync_name()?;
    Ok(storage)
}

/// Opens `path` and locks it. Errors call the file `shown`, which differs from `path` while a new
/// file still has its temporary name. `action` completes the words "cannot ...".
pub(super) fn open_and_lock(
    path: &Path,
    options: &OpenOptions,
    access: Access,
    shown: &Path,
    action: &str,
) -> Result<Storage> {
    loop {
        let file = options.open(path).or_cannot(action, shown)?;
        let locks =
            lock(&file, access, sys::is_on_nfs(&file)).map_err(|refusal| match refusal.kind() {
                io::ErrorKind::WouldBlock => in_use(shown),
                _ => Error::io(shown, "lock", refusal),
            })?;
        let storage = Storage::new(file, shown).held_by(locks);
        // The holder may have renamed another file into place before it let go of this one.
        if FileId::at(path).or_cannot("examine", shown)? == Some(storage.id()?) {
            return Ok(storage);
        }
    }
}

/// Returns whether a writer is seen to hold the file at `path`. This only tests the lock and takes
/// none, so it cannot make a job fail that is just starting.
#[cfg(feature = "viewer")]
pub fn has_writer(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| sys::find_lock(&file, OWNER..OWNER + 1).is_some())
}

/// Returns the error for a file that another job has locked.
pub(super) fn in_use(path: &Path) -> Error {
    let path = path.display();
    Error::new(
        ErrorKind::TryAgain,
        format!("{path}: in use by another job; try again when it ends"),
    )
}

/// Takes the locks that `access` needs. Fails with `WouldBlock` if another job's lock is in the
/// way.
fn lock(file: &File, access: Access, is_on_nfs: bool) -> io::Result<Locks> {
    let kind = LockKind::Exclusive;
    let byte = match access {
        Access::Member { rank } => MEMBERS.start + u64::from(rank),
        Access::Write => OWNER,
    };
    let lock_byte = || if_supported(sys::lock_range(file, kind, byte..byte + 1));
    // An NFS client that holds a delegation answers locks itself, so no probe would show that its
    // `flock` covers every byte for the other clients. Every job locks the byte, so that is enough.
    let is_byte_enough = byte != OWNER || (is_on_nfs && lock_byte()?);
    let whole_file = !is_byte_enough && lock_whole_file(file)?;
    // The byte is locked last, because giving up an `flock` that covers every byte would unlock it
    // too.
    let has_byte = lock_byte()?;
    if byte == OWNER && sys::find_lock(file, MEMBERS).is_some() {
        return Err(io::ErrorKind::WouldBlock.into());
    }
    Ok(Locks { whole_file, byte: has_byte.then_some((kind, byte)) })
}

/// Takes an `flock`, and returns whether it is kept. On Lustre an `flock` is really a lock on every
/// byte. It is given up there, because it adds nothing to the lock on one byte and would hide the
/// locks on all the others.
fn lock_whole_file(file: &File) -> io::Result<bool> {
    let covers_every_byte = || sys::find_lock(file, PROBE..PROBE + 1).is_some();
    match if_supported(flock(file, LockKind::Exclusive)) {
        Ok(true) if covers_every_byte() => unlock(file).map(|()| false),
        // Where an `flock` is a lock on every byte, a reader's pin blocks an exclusive `flock`,
        // though not a shared one. A pin must not keep a writer out, so that case is told apart
        // here.
        Err(busy) if flock(file, LockKind::Shared).is_ok() => {
            let is_harmless = covers_every_byte();
            unlock(file).and(if is_harmless { Ok(false) } else { Err(busy) })
        }
        taken => taken,
    }
}

/// Takes an `flock` without waiting.
fn flock(file: &File, kind: LockKind) -> io::Result<()> {
    #[cfg(test)]
    if tests::FLOCK_IS_A_RANGE_LOCK.get() {
        return sys::lock_range(file, kind, 0..i64::MAX as u64);
    }
    let attempt = if kind == LockKind::Shared { file.try_lock_shared() } else { file.try_lock() };
    attempt.map_err(TryLockError::into)
}

/// Gives up the `flock` on a file.
fn unlock(file: &File) -> io::Result<()> {
    #[cfg(test)]
    if tests::FLOCK_IS_A_RANGE_LOCK.get() {
        return sys::lock_range(file, LockKind::None, 0..i64::MAX as u64);
    }
    file.unlock()
}

/// Converts the result of taking a lock. `Ok(false)` means that the file system has no such locks.
fn if_supported(attempt: io::Result<()>) -> io::Result<bool> {
    const MISSING: [i32; 4] = [libc::ENOSYS, libc::ENOLCK, libc::EOPNOTSUPP, libc::EINVAL];
    match attempt {
        Err(refusal) if refusal.raw_os_error().is_some_and(|code| MISSING.contains(&code)) => {
            Ok(false)
        }
        attempt => attempt.map(|()| true),
    }
}

/// Tells writers that this process is reading the commit that `number` identifies, so that they
/// leave its pages alone. The pin lasts until the file is closed, and replaces any earlier one.
/// Returns whether the file system supports pins.
pub fn pin(storage: &Storage, number: u64) -> bool {
    storage.descriptor().note_lock();
    let _ = sys::lock_range(storage.file(), LockKind::None, PINS);
    let byte = PINS.start.saturating_add(number);
    byte < PINS.end && sys::lock_range(storage.file(), LockKind::Shared, byte..byte + 1).is_ok()
}

/// Returns the numbers of the commits that readers have pinned, by searching for their locks.
pub fn pins(storage: &Storage) -> Vec<u64> {
    /// The system joins neighbouring locked bytes of one owner into one lock. A lock of more bytes
    /// than this belongs to some other program.
    const LONGEST: u64 = 64;
    let mut pins = Vec::new();
    let mut unsearched = vec![PINS];
    while let Some(bytes) = unsearched.pop() {
        if bytes.is_empty() {
            continue;
        }
        let Some(Range { start, end }) = sys::find_lock(storage.file(), bytes.clone()) else {
            continue;
        };
        if start >= bytes.start && end - start <= LONGEST {
            pins.extend((start..end).map(|byte| byte - PINS.start));
        }
        unsearched.extend([bytes.start..start, end..bytes.end]);
    }
    pins
}

/// Tells any job on a file that someone is waiting to see its commits, until this is dropped. It
/// keeps no job out, and pins nothing.
#[cfg(any(test, feature = "viewer"))]
pub struct WatchLock(Storage);

#[cfg(any(test, feature = "viewer"))]
impl WatchLock {
    /// Takes the lock of the file at `path`. Returns `None` if the file cannot be opened or has no
    /// such locks, which only leaves the job to its own pace.
    pub fn take(path: &Path) -> Option<Self> {
        let storage = Storage::new(File::open(path).ok()?, path);
        storage.descriptor().note_lock();
        sys::lock_range(storage.file(), LockKind::Shared, WATCHED).ok()?;
        Some(Self(storage))
    }

    /// Returns whether `path` still leads to the locked file.
    pub fn is_on(&self, path: &Path) -> bool {
        matches!((FileId::at(path), self.0.id()), (Ok(Some(named)), Ok(own)) if named == own)
    }
}

/// Returns whether anyone holds the file's `WatchLock`. A lock that covers more bytes belongs to
/// some other program.
pub fn is_watched(storage: &Storage) -> bool {
    sys::find_lock(storage.file(), WATCHED) == Some(WATCHED)
}

#[cfg(test)]
pub(super) mod tests {
    use std::cell::Cell;

    use super::*;

    thread_local! {
        /// Makes this thread's `flock` what it is on NFS and Lustre.
        pub static FLOCK_IS_A_RANGE_LOCK: Cell<bool> = const { Cell::new(false) };
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn on_nfs_the_byte_alone_excludes_jobs_that_take_an_flock_too() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let open = |access, is_on_nfs| {
            let opened = file.reopen().unwrap();
            let locks = lock(&opened, access, is_on_nfs).map_err(|error| error.kind())?;
            Ok(Storage::new(opened, file.path()).held_by(locks))
        };
        // With a delegation, the client keeps an `flock` apart from locks on bytes, as a local
        // file system does. Without one, the server takes it for a lock on every byte.
        for is_range_lock in [false, true] {
            FLOCK_IS_A_RANGE_LOCK.set(is_range_lock);
            for (first_knows_nfs, second_knows_nfs) in [(true, true), (true, false), (false, true)]
            {
                let writer: Storage = open(Access::Write, first_knows_nfs).unwrap();
                assert!(writer.is_locked());
                assert!(!(first_knows_nfs && writer.locks().whole_file));
                let refusal = open(Access::Write, second_knows_nfs).err();
                assert_eq!(refusal, Some(io::ErrorKind::WouldBlock));
            }
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn watchers_keep_no_job_out_and_show_until_the_last_has_gone_whatever_flock_is() {
        for is_range_lock in [false, true] {
            FLOCK_IS_A_RANGE_LOCK.set(is_range_lock);
            let file = tempfile::NamedTempFile::new().unwrap();
            let early = WatchLock::take(file.path()).unwrap();
            let job = open_locked(file.path(), Access::Write).unwrap();
            let late = WatchLock::take(file.path()).unwrap();
            assert!(late.is_on(file.path()));
            for watcher in [early, late] {
                assert!(is_watched(&job) && pins(&job).is_empty());
                drop(watcher);
            }
            assert!(!is_watched(&job));
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_descriptor_that_a_child_inherited_keeps_no_lock_and_no_pin() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let writer = open_locked(file.path(), Access::Write).unwrap();
        let reader = Storage::new(file.reopen().unwrap(), file.path());
        assert!(pin(&reader, 7));
        // A duplicate shares its locks just as the copy in a forked child does.
        let _inherited = [writer, reader].map(|storage| storage.file().try_clone().unwrap());
        assert_eq!(pins(&open_locked(file.path(), Access::Write).unwrap()), [0; 0]);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_team_keeps_others_out_until_its_last_member_ends_whatever_flock_is() {
        for is_range_lock in [false, true] {
            FLOCK_IS_A_RANGE_LOCK.set(is_range_lock);
            let file = tempfile::NamedTempFile::new().unwrap();
            let open = |access| open_locked(file.path(), access);
            let refusal = || open(Access::Write).err().map(|error| error.kind());
            let leader = open(Access::Write).unwrap();
            let members = [1, 2].map(|rank| open(Access::Member { rank }).unwrap());
            for holder in [leader].into_iter().chain(members) {
                holder.refresh();
                assert_eq!(refusal(), Some(ErrorKind::TryAgain));
            }
            assert_eq!(refusal(), None);

            let pinned = [7, 3].map(|number| {
                let reader = Storage::new(File::open(file.path()).unwrap(), file.path());
                assert!(pin(&reader, 99) && pin(&reader, number));
                reader
            });
            let mut pins = pins(&open(Access::Write).unwrap());
            pins.sort_unstable();
            assert_eq!((pins, pinned.len()), (vec![3, 7], 2));
        }
    }
}
