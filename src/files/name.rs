//! Which file a name leads to. Anyone may move or remove a file at any time, so a name is checked
//! before it is acted on.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::{Storage, sys};
use crate::error::{Error, ErrorKind, IoContext, Result};

/// Tells a file from every other, whatever its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    fn of(metadata: &Metadata) -> Self {
        Self { device: metadata.dev(), inode: metadata.ino() }
    }

    /// The file that `path` leads to, if any.
    pub(super) fn at(path: &Path) -> io::Result<Option<Self>> {
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            found => found.map(|metadata| Some(Self::of(&metadata))),
        }
    }
}

impl Storage {
    /// Which file this is.
    pub fn id(&self) -> Result<FileId> {
        Ok(FileId::of(&self.file().metadata().or_cannot("examine", self.path())?))
    }

    /// Fails if the file is no longer where its user will look for it.
    pub fn check_name(&self) -> Result<()> {
        if self.is_scratch()
            || FileId::at(self.path()).or_cannot("examine", self.path())? == Some(self.id()?)
        {
            return Ok(());
        }
        let is_gone = self.file().metadata().is_ok_and(|metadata| metadata.nlink() == 0);
        let fate = if is_gone { "removed or replaced" } else { "moved" };
        Err(lost_name(self.path(), fate))
    }

    /// Makes the file's directory entry durable, which syncing the file does not.
    pub fn sync_name(&self) -> Result<()> {
        let sync = || {
            #[cfg(test)]
            super::recorder::note(self, || super::recorder::Operation::SyncDirectory)?;
            let target = follow_links(self.path())?;
            let parent = target.parent().filter(|parent| !parent.as_os_str().is_empty());
            match File::open(parent.unwrap_or(Path::new("."))).and_then(|dir| sys::sync_all(&dir)) {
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

pub(super) fn lost_name(path: &Path, fate: &str) -> Error {
    Error::new(ErrorKind::Io, format!("{}: the file was {fate} while in use", path.display()))
}

/// Whether two names lead to one regular file, or would once it is made.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| match path.metadata() {
        Ok(found) => found.is_file().then(|| (FileId::of(&found), None)),
        Err(_) if path == "-" => None,
        Err(_) => {
            let directory = Path::new(".").join(path.parent()?).metadata().ok()?;
            Some((FileId::of(&directory), Some(path.file_name()?.to_owned())))
        }
    };
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

/// A name for an input that the file system knows. Standard input, `-`, may come from a file.
pub fn resolve_stdin(input: &Path) -> &Path {
    if input == "-" { Path::new("/dev/stdin") } else { input }
}

/// Where a chain of symbolic links ends, even if nothing is there yet.
pub(super) fn follow_links(path: &Path) -> io::Result<PathBuf> {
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
