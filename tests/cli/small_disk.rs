//! Makes a folder look like a small disk to `lifeband`, without mounting anything.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Output};

use crate::intercept::{Answer, PausedCall, run_intercepting};

const BLOCK_BYTES: u64 = 4096;

/// Runs `command`, telling it that `folder` is a file system of `capacity` bytes.
///
/// Only the answer to `fstatfs` is forged, and no write fails. So this tests the checks that
/// `lifeband` makes before it writes.
pub fn run_with_small_disk(command: Command, folder: &Path, capacity: u64) -> Output {
    let folder = folder.canonicalize().unwrap();
    run_intercepting(command, libc::SYS_fstatfs, |call| {
        let [descriptor, result_address, ..] = call.arguments;
        let file = fs::read_link(format!("/proc/{}/fd/{descriptor}", call.thread_id)).unwrap();
        if !file.starts_with(&folder) {
            return Answer::Proceed;
        }
        let free_bytes = capacity.saturating_sub(used_bytes(&folder));
        write_result(call, result_address, &describe_disk(capacity, free_bytes));
        Answer::PretendSuccess
    })
}

/// Returns the total length of the files that have a name in `folder`.
fn used_bytes(folder: &Path) -> u64 {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len()).sum()
}

/// Returns the bytes of a `statfs` record for a disk of the given size, and of no known type.
fn describe_disk(capacity: u64, free_bytes: u64) -> Vec<u8> {
    use libc::statfs;
    use std::mem::offset_of;
    let mut record = vec![0; size_of::<statfs>()];
    // Each of these fields has 64 bits on x86-64 and on aarch64.
    for (offset, value) in [
        (offset_of!(statfs, f_bsize), BLOCK_BYTES),
        (offset_of!(statfs, f_frsize), BLOCK_BYTES),
        (offset_of!(statfs, f_blocks), capacity / BLOCK_BYTES),
        (offset_of!(statfs, f_bfree), free_bytes / BLOCK_BYTES),
        (offset_of!(statfs, f_bavail), free_bytes / BLOCK_BYTES),
    ] {
        record[offset..][..size_of::<u64>()].copy_from_slice(&value.to_ne_bytes());
    }
    record
}

/// Writes `bytes` at `address` in the memory of the process that made `call`.
fn write_result(call: &PausedCall, address: u64, bytes: &[u8]) {
    let memory = fs::File::options().write(true).open(format!("/proc/{}/mem", call.thread_id));
    let written = memory.and_then(|memory| memory.write_all_at(bytes, address));
    written.expect("this test needs to write to its own child's memory, as a debugger does");
}
