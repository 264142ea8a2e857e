//! Finding which file a name leads to. Anyone may move or remove a file at any time, so a name is
//! checked before it is acted on.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind};

/// The identity of a file, which is the same under all its names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    /// Returns the identity of the file that `metadata` describes.
    pub(super) fn of(metadata: &Metadata) -> Self {
        Self { device: metadata.dev(), inode: metadata.ino() }
    }

    /// Returns the identity of the file that `path` leads to, if there is one.
    pub(super) fn at(path: &Path) -> io::Result<Option<Self>> {
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            found => found.map(|metadata| Some(Self::of(&metadata))),
        }
    }
}

/// Returns the error for a file that has lost its name. `fate` completes the words "the file was
/// ...".
pub(super) fn lost_name(path: &Path, fate: &str) -> Error {
    Error::new(ErrorKind::Io, format!("{}: the file was {fate} while in use", path.display()))
}

/// Returns whether two names lead to one regular file, or would once the file is made.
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

/// Returns a name for an input that the file system knows. This turns `-` into `/dev/stdin`, since
/// standard input may come from a file.
pub fn resolve_stdin(input: &Path) -> &Path {
    if input == "-" { Path::new("/dev/stdin") } else { input }
}

/// Returns the name at which a chain of symbolic links ends, even if nothing is there yet.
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
