//! How much memory the machine, this process's cgroups and its `ulimit` allow.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::sys;

/// The number of bytes of address space of a thread's stack.
const STACK_BYTES: u64 = 2 << 20;
/// The number of bytes of address space that glibc reserves for each thread's own heap, however
/// little is used.
const HEAP_BYTES: u64 = 64 << 20;

static HEAPS_ARE_SHARED: AtomicBool = AtomicBool::new(false);

/// Returns the tightest limit on memory in bytes, or `None` where the system does not say.
pub fn memory() -> Option<u64> {
    memory_under(Path::new("/")).into_iter().chain(address_space()).min()
}

/// Returns the most bytes that `ulimit -f` allows in a file, if there is such a limit.
pub fn file_size() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::Fsize).current
}

/// Returns how many threads fit in a quarter of the address space, if that is limited.
pub fn threads() -> Option<u64> {
    let each = STACK_BYTES + if HEAPS_ARE_SHARED.load(Relaxed) { 0 } else { HEAP_BYTES };
    Some((address_space()? / 4 / each).max(1))
}

/// Limits the number of malloc heaps, so that they reserve at most a quarter of the address space
/// that `ulimit` allows. This affects the whole process and must be called before any thread
/// starts, so only the command calls it, and the library does not.
pub fn share_heaps_if_limited() {
    if let Some(bytes) = address_space() {
        sys::limit_heaps((bytes / 4 / HEAP_BYTES).clamp(1, 1024) as i32);
        HEAPS_ARE_SHARED.store(true, Relaxed);
    }
}

/// Returns the bytes that are left under `ulimit -v` and `ulimit -d`. Those limits count mappings
/// whether they are touched or not.
fn address_space() -> Option<u64> {
    let [limits, status] = ["/proc/self/limits", "/proc/self/status"]
        .map(|path| fs::read_to_string(path).unwrap_or_default());
    let left = |(limit, used)| {
        let used = number_after(used, &status).unwrap_or(0) << 10;
        Some(number_after(limit, &limits)?.saturating_sub(used))
    };
    [("Max address space", "VmSize:"), ("Max data size", "VmData:")]
        .into_iter()
        .filter_map(left)
        .min()
}

/// Finds the line of `text` that starts with `label`, and returns the number that follows. Returns
/// `None` for a word such as "unlimited".
fn number_after(label: &str, text: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

/// Returns the least of the machine's memory and its cgroups' limits. `root` is the folder that
/// holds `proc` and `sys`, which tests replace.
fn memory_under(root: &Path) -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let kibibytes = number_after("MemTotal:", &read(&root.join("proc/meminfo")));
    let machine = kibibytes.map(|kibibytes| kibibytes << 10);
    let groups = read(&root.join("proc/self/cgroup"));
    let files = groups.lines().flat_map(|line| limit_files(&root.join("sys/fs/cgroup"), line));
    // An unlimited group says "max", which is no number and so no limit.
    files.filter_map(|file| read(&file).trim().parse().ok()).chain(machine).min()
}

/// Lists the files that may limit the group on one `line` of `/proc/self/cgroup`. The group's
/// ancestors count too: Slurm limits the job, and runs the process in a group several levels below
/// it.
fn limit_files(mount: &Path, line: &str) -> Vec<PathBuf> {
    let mut fields = line.splitn(3, ':').skip(1);
    let (Some(controllers), Some(group)) = (fields.next(), fields.next()) else {
        return Vec::new();
    };
    let (hierarchy, names): (_, &[&str]) = if controllers.is_empty() {
        (mount.to_owned(), &["memory.max", "memory.high"])
    } else if controllers.split(',').any(|name| name == "memory") {
        (mount.join("memory"), &["memory.limit_in_bytes"])
    } else {
        return Vec::new();
    };
    let groups = Path::new(group.trim_start_matches('/')).ancestors().map(|up| hierarchy.join(up));
    groups.flat_map(|group| names.iter().map(move |name| group.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limit_with(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in [("proc/meminfo", "MemTotal:   8000 kB\n")].iter().chain(files) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        memory_under(root.path())
    }

    #[test]
    fn the_tightest_limit_of_any_ancestor_counts() {
        assert_eq!(limit_with(&[]), Some(8000 << 10));
        let v2 = [
            ("proc/self/cgroup", "0::/job/step\n"),
            ("sys/fs/cgroup/job/step/memory.max", "max\n"),
            ("sys/fs/cgroup/job/memory.max", "5000\n"),
        ];
        assert_eq!(limit_with(&v2), Some(5000));
        let v1 = [
            ("proc/self/cgroup", "5:cpu:/other\n4:memory:/job\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "7000\n"),
        ];
        assert_eq!(limit_with(&v1), Some(7000));
    }
}
