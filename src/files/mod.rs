//! The operating system: durable writes, atomic replacement, locks and limits.

pub mod limits;
mod lock;
mod output;
#[cfg(test)]
pub mod recorder;
mod staged;
mod storage;
mod sys;

pub use lock::{Access, open_locked};
pub use output::OutputFile;
pub use staged::{Replace, Staged, remove_leftover, remove_unfinished_files};
pub use storage::Storage;
pub use sys::exit_on_bus_error;

/// A number of bytes as people read it, such as `1.5 GiB`.
pub fn human_bytes(bytes: u64) -> impl std::fmt::Display {
    indicatif::BinaryBytes(bytes)
}
