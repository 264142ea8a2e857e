//! Opening a file under an advisory lock: one writer, or any number of readers.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::{Storage, sys};
use crate::error::{Error, ErrorKind, IoContext, Result};

/// What the opener of a file means to do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Read, alongside other readers.
    Read,
    /// Write, alone.
    Write,
    /// Write as one process of a team, whose leader first had the file to itself.
    Team,
}

/// Opens an existing file, or says at once that it is in use.
pub fn open_locked(path: &Path, access: Access) -> Result<Storage> {
    let mut options = OpenOptions::new();
    options.read(true).write(access != Access::Read);
    let action = if access == Access::Read { "open" } else { "open for writing" };
    let file = open_and_lock(path, &options, access, path, action)?;
    Ok(Storage::new(file, path))
}

/// Opens a file for writing where it is, creating it if need be.
pub fn open_or_create(path: &Path) -> Result<Storage> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create(true);
    let storage = Storage::new(open_and_lock(path, &options, Access::Write, path, "create")?, path);
    #[cfg(test)]
    super::recorder::note(&storage, || super::recorder::Operation::Open(path.into()))
        .or_cannot("create", path)?;
    storage.sync_name()?;
    Ok(storage)
}

/// Errors speak of `shown`, which is not `path` while a file is being staged.
pub(super) fn open_and_lock(
    path: &Path,
    options: &OpenOptions,
    access: Access,
    shown: &Path,
    action: &str,
) -> Result<File> {
    loop {
        let file = options.open(path).or_cannot(action, shown)?;
        lock(&file, access, shown)?;
        // The holder may have renamed another file into place before it let go of this one.
        if names(path, &file).or_cannot("examine", shown)? {
            return Ok(file);
        }
    }
}

/// Takes a lock, or changes the kind of the one that `file` holds.
pub(super) fn lock(file: &File, access: Access, shown: &Path) -> Result<()> {
    if access == Access::Team {
        // A team shares its lock, so that it lasts while any member lives. That alone would let
        // readers in.
        sys::raise_team_flag(file);
    }
    let attempt = if access == Access::Write { file.try_lock() } else { file.try_lock_shared() };
    match attempt {
        Ok(()) if access != Access::Read || !sys::team_flag_is_raised(file) => Ok(()),
        Err(TryLockError::Error(cause)) => Err(Error::io(shown, "lock", cause)),
        _ => Err(Error::new(
            ErrorKind::TryAgain,
            format_args!("{}: in use by another job; try again when it ends", shown.display()),
        )),
    }
}

fn names(path: &Path, file: &File) -> io::Result<bool> {
    let held = file.metadata()?;
    match fs::metadata(path) {
        Ok(named) => Ok((named.dev(), named.ino()) == (held.dev(), held.ino())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

impl Storage {
    /// Turns a writer's lock into one that its team can share.
    pub fn share_with_team(&self) -> Result<()> {
        lock(self.file(), Access::Team, self.path())
    }
}
