//! A hard memory limit that counts the page cache too, which makes a modest board larger than RAM.

use std::fs;
use std::path::PathBuf;

/// A child of this process's own memory cgroup. It is removed when dropped.
pub struct Cgroup(PathBuf);

impl Cgroup {
    /// `None` if this process may not make one.
    pub fn with_limit(bytes: u64) -> Option<Self> {
        let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
        let own = |prefix| groups.lines().find_map(|line| Some(line.split_once(prefix)?.1));
        let (parent, limit_file) = match own(":memory:") {
            Some(group) => (format!("/sys/fs/cgroup/memory{group}"), "memory.limit_in_bytes"),
            None => (format!("/sys/fs/cgroup{}", own("0::")?), "memory.max"),
        };
        let path = PathBuf::from(parent).join(format!("lifeband-bench-{}", std::process::id()));
        let group = fs::create_dir(&path).ok().map(|()| Self(path))?;
        fs::write(group.0.join(limit_file), bytes.to_string()).ok().map(|()| group)
    }

    /// A shell line that runs `line` inside the group.
    pub fn around(&self, line: &str) -> String {
        format!("echo $$ > '{}/cgroup.procs'; {line}", self.0.display())
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}
