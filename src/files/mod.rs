//! The operating system: durable writes, atomic replacement, locks and limits.

mod aside;
pub mod limits;
mod lock;
mod output;
#[cfg(test)]
pub mod recorder;
mod staged;
mod storage;
mod sys;
mod writeback;

use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub use aside::set_aside;
pub use lock::{Access, open_locked, open_or_create};
pub use output::OutputFile;
pub use staged::{Replace, Staged, remove_leftover, remove_unfinished_files};
pub use storage::Storage;
pub use sys::{exit_on_bus_error, prefer_huge_pages, return_free_memory, signal_is_ignored};

/// A number of bytes as people read it, such as `1.5 GiB`.
pub fn human_bytes(bytes: u64) -> impl std::fmt::Display {
    indicatif::BinaryBytes(bytes)
}

/// Whether two names lead to one regular file, or would once it is made.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| match path.metadata() {
        Ok(found) => found.is_file().then(|| (found.dev(), found.ino(), None)),
        Err(_) if path == "-" => None,
        Err(_) => {
            let directory = Path::new(".").join(path.parent()?).metadata().ok()?;
            Some((directory.dev(), directory.ino(), Some(path.file_name()?.to_owned())))
        }
    };
    identity(a).is_some_and(|a| Some(a) == identity(b))
}
