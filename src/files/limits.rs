//! How much memory the machine and this process's cgroups allow.

use std::fs;
use std::path::{Path, PathBuf};

/// The tightest limit in bytes, or `None` where the system does not say.
pub fn memory() -> Option<u64> {
    memory_under(Path::new("/"))
}

fn memory_under(root: &Path) -> Option<u64> {
    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
    let machine = read(&root.join("proc/meminfo")).lines().find_map(|line| {
        let kibibytes = line.strip_prefix("MemTotal:")?.trim().strip_suffix("kB")?;
        Some(kibibytes.trim().parse::<u64>().ok()? << 10)
    });
    let groups = read(&root.join("proc/self/cgroup"));
    let files = groups.lines().flat_map(|line| limit_files(&root.join("sys/fs/cgroup"), line));
    // An unlimited group says "max", which is no number and so no limit.
    files.filter_map(|file| read(&file).trim().parse().ok()).chain(machine).min()
}

/// The files that may limit the group on one line of `/proc/self/cgroup`. Its ancestors count
/// too: Slurm limits the job, and runs the process in a group several levels below it.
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
