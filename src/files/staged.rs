//! A file that is written beside its name, and renamed once it is whole.

use parking_lot::{Mutex, MutexGuard};
use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::lock::{Access, Descriptor, in_use, open_and_lock};
use super::name::{follow_links, lost_name};
use super::permissions::{OWNER_ONLY, copy_permissions};
#[cfg(test)]
use super::recorder::{self, FileOperation};
use super::{FileId, Storage, open_locked, sys};
use crate::error::{Cause, Error, ErrorKind, IoContext, Result};

/// What to do about a file that already has the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replace {
    /// Refuse to replace the file, unless it is empty, as one from `mktemp` is.
    Never,
    /// Replace the file, unless a job is using it.
    IfIdle,
    /// Replace this very file, whose lock the caller holds.
    Own(FileId),
}

/// The mode of a file that replaces none, before the umask narrows it.
const DEFAULT_MODE: u32 = 0o666;

/// The temporary files of this process that have not been published or removed yet.
static UNFINISHED: Mutex<Vec<(PathBuf, FileId)>> = Mutex::new(Vec::new());

/// Locks and returns the list of this process's temporary files that have no final name yet.
fn unfinished() -> MutexGuard<'static, Vec<(PathBuf, FileId)>> {
    UNFINISHED.lock()
}

/// A temporary file that has yet to get its name. Dropping it unpublished removes the file.
pub struct Staged {
    temporary: PathBuf,
    id: FileId,
    target: PathBuf,
    /// The only file that the rename may replace.
    replaced: Option<FileId>,
    /// Keeps other jobs off the file that is to be replaced.
    _replaced_lock: Option<Storage>,
    /// Keeps the temporary file locked until its name is gone, so that nobody adopts it meanwhile.
    _own_lock: Arc<Descriptor>,
}

impl Staged {
    /// Starts an empty file that will become `path`, and locks it for writing.
    pub fn create(path: &Path, replace: Replace) -> Result<(Self, Storage)> {
        let target = follow_links(path).or_cannot("create", path)?;
        // The old file is checked before anything is created, since a command that is refused must
        // disturb nothing.
        let replaced_lock = lock_replaced_file(path, replace)?;
        let replaced = match replace {
            Replace::Own(id) => Some(id),
            _ => replaced_lock.as_ref().map(Storage::id).transpose()?,
        };
        // Create the temporary file, and list it for removal in case the process exits early.
        let temporary = temporary_name(&target);
        let mode = if replaced.is_some() { OWNER_ONLY } else { DEFAULT_MODE };
        let storage = create_temporary(&temporary, mode, path)?;
        let id = storage.id()?;
        let _own_lock = storage.descriptor().clone();
        unfinished().push((temporary.clone(), id));
        let staged =
            Self { temporary, id, target, replaced, _replaced_lock: replaced_lock, _own_lock };
        #[cfg(test)]
        recorder::note(&storage, || FileOperation::Open(staged.temporary.clone()))
            .or_cannot("create", path)?;

        if replaced.is_some() {
            copy_permissions(&staged.target, storage.file())
                .or_cannot("keep the permissions of", path)?;
        }
        Ok((staged, storage))
    }

    /// Makes the temporary file durable, and then renames it to its final name. Fails if some other
    /// file has taken that name meanwhile.
    pub fn publish(self, storage: &Storage) -> Result<()> {
        let path = storage.path();
        storage.sync()?;
        #[cfg(test)]
        recorder::note(storage, || FileOperation::Rename {
            from: self.temporary.clone(),
            to: self.target.clone(),
        })
        .or_cannot("rename into place", path)?;

        // Check that both names still lead to the expected files, and rename.
        let mut unfinished = unfinished();
        let id_at = |name| FileId::at(name).or_cannot("examine", path);
        if id_at(&self.temporary)? != Some(self.id) {
            return Err(lost_name(&self.temporary, "removed or replaced"));
        }
        let renamed = match id_at(&self.target)? {
            None => sys::rename_to_free_name(&self.temporary, &self.target),
            found if found == self.replaced => fs::rename(&self.temporary, &self.target),
            Some(_) => Err(io::ErrorKind::AlreadyExists.into()),
        };
        renamed.map_err(|refusal| match refusal.kind() {
            io::ErrorKind::AlreadyExists => Error::new(
                ErrorKind::Io,
                format!("{}: another file took this name meanwhile, and is kept", path.display()),
            ),
            _ => Error::io(path, "rename into place", refusal),
        })?;
        unfinished.retain(|&(_, id)| id != self.id);
        drop(unfinished);
        storage.sync_name()
    }
}

impl Drop for Staged {
    /// Removes the temporary file, unless it has been given its final name.
    fn drop(&mut self) {
        for file in unfinished().extract_if(.., |(_, id)| *id == self.id) {
            remove_if_same(&file);
        }
    }
}

/// Checks that any file named `path` may be replaced, and locks it. Returns `None` if there is no
/// such file, or if the caller holds its lock already.
fn lock_replaced_file(path: &Path, replace: Replace) -> Result<Option<Storage>> {
    let refuse_unless_empty = |length: u64| match replace {
        Replace::Never if length > 0 => {
            Err(Error::usage(format!("{}: already exists", path.display()))
                .because(Cause::WouldReplace))
        }
        _ => Ok(()),
    };
    match (replace, fs::metadata(path)) {
        (Replace::Own(id), _) if FileId::at(path).or_cannot("examine", path)? != Some(id) => {
            Err(lost_name(path, "moved, removed or replaced"))
        }
        (Replace::Own(_), _) | (_, Err(_)) => Ok(None),
        (_, Ok(old)) if !old.is_file() => {
            Err(Error::io(path, "replace", io::Error::other("not a regular file")))
        }
        (_, Ok(old)) => {
            refuse_unless_empty(old.len())?;
            let held = open_locked(path, Access::Write)?;
            refuse_unless_empty(held.length()?).map(|()| Some(held))
        }
    }
}

/// Creates and locks the temporary file. Its name is always the same, so that a retry finds what a
/// killed job left. The file itself is always a new one, so that two jobs never write to the same
/// file, even where there are no locks.
fn create_temporary(temporary: &Path, mode: u32, shown: &Path) -> Result<Storage> {
    remove_if_idle(temporary, shown)?;
    let mut options = OpenOptions::new();
    options.read(true).write(true).create_new(true).mode(mode);
    open_and_lock(temporary, &options, Access::Write, shown, "create").map_err(|error| {
        if error.io_kind() == Some(io::ErrorKind::AlreadyExists) { in_use(shown) } else { error }
    })
}

/// Removes a temporary file if it exists. Fails if a job has it locked.
fn remove_if_idle(temporary: &Path, shown: &Path) -> Result<()> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).custom_flags(libc::O_NOFOLLOW);
    let _held = match open_and_lock(temporary, &options, Access::Write, shown, "create") {
        Err(error) if error.io_kind() == Some(io::ErrorKind::NotFound) => return Ok(()),
        held => held?,
    };
    #[cfg(test)]
    recorder::note(&_held, || FileOperation::Remove(temporary.into()))
        .or_cannot("create", shown)?;
    fs::remove_file(temporary).or_cannot("remove", temporary)
}

/// Removes the file at a path, unless another file has taken that name.
fn remove_if_same((path, id): &(PathBuf, FileId)) {
    if FileId::at(path).is_ok_and(|found| found == Some(*id)) {
        let _ = fs::remove_file(path);
    }
}

/// Removes the temporary file that a killed job left beside `path`, if no job is writing it.
pub fn remove_leftover(path: &Path) {
    if let Ok(target) = follow_links(path) {
        let _ = remove_if_idle(&temporary_name(&target), path);
    }
}

/// Removes every unpublished file, for a process that is about to exit without unwinding.
/// From then on, any thread that would stage or publish a file waits for that exit.
pub fn remove_unfinished_files() {
    let unfinished = unfinished();
    for file in unfinished.iter() {
        remove_if_same(file);
    }
    std::mem::forget(unfinished);
}

/// Returns the hidden name under which `target` is written until it is whole.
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
