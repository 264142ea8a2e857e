//! Makes chosen system calls of a command do nothing, by means of a seccomp filter.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, SeccompRule};

/// Makes each of `calls` do nothing in `command`, and return `errno`. A call is given by its number
/// and the rules of which its arguments must meet one. With no rules, any arguments do.
pub fn skip_calls(command: &mut Command, calls: BTreeMap<i64, Vec<SeccompRule>>, errno: i32) {
    let filter = SeccompFilter::new(
        calls,
        SeccompAction::Allow,
        SeccompAction::Errno(errno as u32),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let program: BpfProgram = filter.unwrap().try_into().unwrap();
    // SAFETY: applying a filter is two system calls, and allocates nothing unless they fail.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&program).map_err(std::io::Error::other))
    };
}
