//! The operating system: durable writes, atomic replacement, locks and limits.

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
pub use lock::{Access, open_locked, open_or_create, pin, pins};
pub use name::{FileId, is_same_file, resolve_stdin};
pub use output::OutputFile;
pub use scratch::ScratchDir;
pub use staged::{Replace, Staged, remove_leftover, remove_unfinished_files};
pub use storage::{IN_MEMORY, Storage};
pub use sys::{prefer_huge_pages, return_free_memory, unmap_freed_buffers};

/// A number of bytes as people read it, such as `1.50 GiB`.
pub fn human_bytes(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0) {
        0 => format!("{bytes} B"),
        power => {
            let prefix = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"][power as usize - 1];
            format!("{:.2} {prefix}B", bytes as f64 / 1024u64.pow(power) as f64)
        }
    }
}
