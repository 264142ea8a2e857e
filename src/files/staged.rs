//! A file that is written beside its name, and renamed once it is whole.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::lock::{Access, open_and_lock};
#[cfg(test)]
use super::recorder::{self, Operation};
use super::{Storage, open_locked};
use crate::error::{Error, IoContext, Result};

/// What to do about a file that already has the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replace {
    /// Refuse, unless it is empty, as one from `mktemp` is.
    Never,
    /// Replace it, unless a job is using it.
    IfIdle,
    /// Replace it: the caller holds its lock.
    Own,
}

/// The temporary names in use by this process.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The promise of a rename. Dropping it unkept removes the temporary file.
pub struct Staged {
    temporary: PathBuf,
    target: PathBuf,
    /// Keeps other jobs off the file that is about to be replaced.
    _replaced: Option<Storage>,
}

impl Staged {
    /// Starts an empty file that will become `path`, and locks it for writing.
    pub fn create(path: &Path, replace: Replace) -> Result<(Self, Storage)> {
        let target = follow_links(path).or_cannot("create", path)?;
        let temporary = temporary_name(&target);
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(true).custom_flags(libc::O_NOFOLLOW);
        // The name is fixed, so a retry reuses what a kill left, and its lock admits one creator.
        let file = open_and_lock(&temporary, &options, Access::Write, path, "create")?;
        unfinished().push(temporary.clone());
        let mut staged = Self { temporary, target, _replaced: None };
        let storage = Storage::new(file, path);
        #[cfg(test)]
        recorder::note(&storage, || Operation::Open(staged.temporary.clone()))
            .or_cannot("create", path)?;
        storage.set_length(0)?;

        if let Ok(old) = fs::metadata(&staged.target) {
            if !old.is_file() {
                return Err(Error::io(path, "replace", io::Error::other("not a regular file")));
            }
            staged._replaced = match replace {
                Replace::Never if old.len() > 0 => {
                    let path = path.display();
                    return Err(Error::usage(format!(
                        "{path}: already exists; --force replaces it"
                    )));
                }
                Replace::Never | Replace::IfIdle => Some(open_locked(path, Access::Write)?),
                Replace::Own => None,
            };
            // Only root may give a file away, but anyone may keep a group that they belong to.
            let _ = std::os::unix::fs::fchown(storage.file(), None, Some(old.gid()));
            let _ = std::os::unix::fs::fchown(storage.file(), Some(old.uid()), None);
            storage
                .file()
                .set_permissions(old.permissions())
                .or_cannot("keep the mode of", path)?;
        }
        Ok((staged, storage))
    }

    /// Makes the file durable, then gives it its name.
    pub fn publish(self, storage: &Storage) -> Result<()> {
        storage.sync()?;
        let rename = || {
            #[cfg(test)]
            recorder::note(storage, || Operation::Rename {
                from: self.temporary.clone(),
                to: self.target.clone(),
            })?;
            let mut unfinished = unfinished();
            fs::rename(&self.temporary, &self.target)?;
            unfinished.retain(|path| *path != self.temporary);
            Ok(())
        };
        rename().or_cannot("rename into place", storage.path())?;
        storage.sync_name()
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        for path in unfinished().extract_if(.., |path| *path == self.temporary) {
            let _ = fs::remove_file(path);
        }
    }
}

impl Storage {
    /// Makes the file's directory entry durable, which syncing the file does not.
    pub fn sync_name(&self) -> Result<()> {
        let sync = || {
            #[cfg(test)]
            recorder::note(self, || Operation::SyncDirectory)?;
            let target = follow_links(self.path())?;
            let parent = target.parent().filter(|parent| !parent.as_os_str().is_empty());
            match File::open(parent.unwrap_or(Path::new("."))).and_then(|dir| dir.sync_all()) {
                // Some file systems cannot sync a directory, and some directories cannot be read.
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::EACCES)) => {
                    Ok(())
                }
                result => result,
            }
        };
        sync().or_cannot("sync its directory", self.path())
    }
}

/// Removes the temporary file that a killed job left beside `path`, if no job is writing it.
pub fn remove_leftover(path: &Path) {
    let Ok(temporary) = follow_links(path).map(|target| temporary_name(&target)) else { return };
    if let Ok(_held) = open_locked(&temporary, Access::Write) {
        let _ = fs::remove_file(temporary);
    }
}

/// Removes every unpublished file, for a process that is about to exit without unwinding.
/// From then on, any thread that would stage or publish a file waits for that exit.
pub fn remove_unfinished_files() {
    let unfinished = unfinished();
    for path in unfinished.iter() {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(unfinished);
}

fn temporary_name(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default();
    let mut temporary = OsString::from(".");
    // Most file systems allow 255 bytes, which a long name with our suffix would pass.
    match name.len() {
        ..200 => temporary.push(name),
        _ => temporary.push(format!("{:08x}", crc32fast::hash(name.as_encoded_bytes()))),
    }
    temporary.push(".lifeband-tmp");
    target.with_file_name(temporary)
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(next) => path = path.parent().unwrap_or(Path::new("")).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::from_raw_os_error(libc::ELOOP))
}
