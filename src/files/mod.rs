//! The operating system: durable writes, atomic replacement, locks and limits.
//!
//! | File | Holds |
//! |---|---|
//! | `storage` | An open file, through which every read, write and sync goes |
//! | `write_queue`, `writeback` | Writing from many threads, and syncing in the background |
//! | `lock` | Advisory locks, readers' pins and watchers' locks |
//! | `name` | Which file a name leads to |
//! | `staged`, `output` | Files that get their name only once they are whole |
//! | `aside`, `folder`, `permissions` | Keeping a replaced file, making folders, copying modes |
//! | `scratch`, `limits` | Where temporary files go; how much memory the process may use |
//! | `sys` | System calls |
//! | `recorder` | The record of changes from which tests simulate a power loss |
//!
//! This folder never knows what the bytes of a file mean.

mod aside;
mod folder;
pub mod limits;
mod lock;
mod name;
mod output;
mod permissions;
#[cfg(test)]
pub mod recorder;
mod scratch;
mod staged;
mod storage;
mod sys;
mod write_queue;
mod writeback;

pub use aside::set_aside;
pub use folder::{make_folders, missing_folders};
#[cfg(any(test, feature = "viewer"))]
pub use lock::WatchLock;
pub use lock::{Access, is_watched, open_locked, open_or_create, pin, pins};
pub use name::{FileId, is_same_file, resolve_stdin};
pub use output::OutputFile;
pub use scratch::ScratchDir;
pub use staged::{Replace, Staged, remove_leftover, remove_unfinished_files};
pub use storage::{IN_MEMORY, Storage};
pub use sys::{prefer_huge_pages, return_free_memory, unmap_freed_buffers};
#[cfg(feature = "viewer")]
pub use {lock::has_writer, sys::cpu_time};

/// Formats a number of bytes for people, such as `1.50 GiB`.
pub fn human_bytes(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0) {
        0 => format!("{bytes} B"),
        power => {
            let prefix = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][power as usize - 1];
            format!("{:.2} {prefix}B", bytes as f64 / 1024u64.pow(power) as f64)
        }
    }
}
