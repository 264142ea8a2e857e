//! These functions are for a program that owns its process, as the `lifeband` command does.
//!
//! The rest of the library never prints, exits or catches a signal. The library changes one setting
//! of the process: snapshot files, animations and the viewer have glibc give large buffers back to
//! the system once they are freed, in order to keep to the memory budget.

use std::path::Path;

use crate::files::{self, OutputFile, limits};

/// Returns whether an output of this name goes to standard output, as `-` and `/dev/stdout` do.
/// Nothing else should then be printed there.
pub fn is_stdout(path: impl AsRef<Path>) -> bool {
    OutputFile::is_stdout(path.as_ref())
}

/// Removes the temporary files of outputs that are not yet whole, just before the process exits
/// without unwinding. From then on, any thread that would begin or finish a file waits for ever.
pub fn remove_unfinished_files() {
    files::remove_unfinished_files();
}

/// Under `ulimit -v`, makes the allocator's heaps share a quarter of the address space, which
/// leaves room for more threads. Call this before any thread starts.
pub fn share_heaps_if_limited() {
    limits::share_heaps_if_limited();
}
