//! Limits a job's memory with a cgroup. The limit counts the page cache too, so a modest board
//! behaves as if it were larger than RAM.

use std::fs;
use std::path::PathBuf;

/// The folder of a child of this process's own memory cgroup. It is removed when dropped.
pub struct Cgroup(PathBuf);

impl Cgroup {
    /// Makes a cgroup that is limited to `bytes`. Returns `None` if this process may not make one.
    pub fn with_limit(bytes: u64) -> Option<Self> {
        let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
        let path_after =
            |marker| memberships.lines().find_map(|line| Some(line.split_once(marker)?.1));
        // Version 1 of cgroups has a line for the memory controller, and version 2 one line for
        // all.
        let (parent, limit_file) = match path_after(":memory:") {
            Some(group) => (format!("/sys/fs/cgroup/memory{group}"), "memory.limit_in_bytes"),
            None => (format!("/sys/fs/cgroup{}", path_after("0::")?), "memory.max"),
        };
        let folder = PathBuf::from(parent).join(format!("lifeband-bench-{}", std::process::id()));
        fs::create_dir(&folder).ok()?;
        let group = Self(folder);
        fs::write(group.0.join(limit_file), bytes.to_string()).ok()?;
        Some(group)
    }

    /// Returns a shell line that moves the shell into the group, with all that it starts later.
    pub fn join_line(&self) -> String {
        format!("echo $$ > '{}/cgroup.procs'", self.0.display())
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}
