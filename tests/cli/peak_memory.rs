//! Reads the peak resident size of a process from the kernel's high-water mark, `VmHWM`.
//!
//! The `ru_maxrss` that `wait4` gives would not do, because a child's figure starts from its
//! parent's, and the test process is large. `VmHWM` starts again from nothing at `exec`.

use std::process::{Command, Output};

/// Returns the peak resident size so far of a running process, in KiB.
pub fn kibibytes_so_far(process_id: u32) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{process_id}/status")).unwrap();
    let (_, after_label) = status.split_once("VmHWM:").unwrap();
    after_label.split_whitespace().next().unwrap().parse().unwrap()
}

/// Runs `command`, and returns its output and its peak resident size in KiB.
///
/// The mark vanishes with the process, so it is read while the process is paused in the call that
/// ends it. A process that dies of a signal makes no such call, and has no figure.
#[cfg(target_os = "linux")]
pub fn run_and_measure(command: Command) -> (Output, Option<u64>) {
    use crate::intercept::{Answer, run_intercepting};
    let mut peak = None;
    let output = run_intercepting(command, libc::SYS_exit_group, |call| {
        peak = Some(kibibytes_so_far(call.thread_id));
        Answer::Proceed
    });
    (output, peak)
}

#[cfg(not(target_os = "linux"))]
pub fn run_and_measure(_command: Command) -> (Output, Option<u64>) {
    panic!("this test needs Linux, to measure peak memory");
}

#[cfg(target_os = "linux")]
#[test]
fn the_peak_counts_the_memory_of_the_child_and_none_of_the_parent() {
    let _memory_of_parent = std::hint::black_box(vec![1_u8; 64 << 20]);
    let mut copy = Command::new("dd");
    copy.args(["if=/dev/zero", "of=/dev/null", "bs=20M", "count=1"]);
    let (_, kibibytes) = run_and_measure(copy);
    let mebibytes = kibibytes.unwrap() >> 10;
    assert!((20..64).contains(&mebibytes), "{mebibytes} MiB");
}
