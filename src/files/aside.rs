//! Keeping a copy of a file that is about to lose its contents.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, Seek};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::permissions::copy_permissions;
use super::{Storage, sys};
use crate::error::{IoContext, Result};

/// Durably copies a file that the caller has locked to the first free one of `NAME.old1`,
/// `NAME.old2` and so on, and returns that name. The file is copied because a rename would take its
/// lock and any links along.
pub fn set_aside(storage: &Storage) -> Result<PathBuf> {
    let (file, name) = copy_to_free_name(storage).or_cannot("set aside", storage.path())?;
    Storage::new(file, &name).sync_name()?;
    Ok(name)
}

/// Copies the file under a temporary name, syncs the copy, and renames it to the first free name.
fn copy_to_free_name(storage: &Storage) -> io::Result<(fs::File, PathBuf)> {
    // The temporary name is always the same, so a retry clears away what a killed job left.
    let temporary = sibling(storage.path(), ".", ".old.lifeband-tmp");
    let _ = fs::remove_file(&temporary);
    let mut copy = tempfile::Builder::new()
        .prefix(temporary.file_name().unwrap_or_default())
        .rand_bytes(0)
        .tempfile_in(temporary.parent().unwrap_or(Path::new("")))?;
    let mut original = storage.file();
    // Some file systems have no modes.
    let _ = copy_permissions(storage.path(), copy.as_file());
    original.rewind()?;
    io::copy(&mut original, copy.as_file_mut())?;
    sys::sync_all(copy.as_file())?;
    let mut number = 0_u64;
    loop {
        number += 1;
        let name = sibling(storage.path(), "", &format!(".old{number}"));
        match copy.persist_noclobber(&name) {
            Ok(file) => return Ok((file, name)),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => copy = taken.file,
            Err(failed) => return Err(failed.error),
        }
    }
}

/// Returns a path in the folder of `path`, whose name is that of `path` between `prefix` and
/// `suffix`.
fn sibling(path: &Path, prefix: &str, suffix: &str) -> PathBuf {
    // The most bytes that are kept of the original name. This leaves room for a prefix and a suffix
    // within the 255 bytes that most file systems allow.
    const LONGEST_STEM: usize = 230;
    let stem = path.file_name().unwrap_or_default().as_bytes();
    let mut name = OsString::from(prefix);
    name.push(OsStr::from_bytes(&stem[..stem.len().min(LONGEST_STEM)]));
    name.push(suffix);
    path.with_file_name(name)
}
