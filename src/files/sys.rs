//! The system calls that the standard library lacks. Most of the Linux-only ones are hints, which
//! do nothing on other systems. But some promises hold only on Linux. Elsewhere:
//!
//! - No range of bytes is locked. So a reader beside a job has no pin and may be told to try again,
//!   and a team's hold on a board ends with its leader.
//! - A file that is replaced keeps its mode, but not its access control list.
//! - A mapped page that cannot be read is a SIGBUS, and not an error.

use std::fs::File;
use std::io;
use std::path::Path;

pub use platform::*;

/// What a lock on a range of bytes leaves to others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LockKind {
    /// Asking for this kind ends a lock.
    None,
    Shared,
    Exclusive,
}

/// Renames a file, unless the new name is taken. Not every file system can do that in one step.
pub fn rename_to_free_name(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            renamed => return Ok(renamed?),
        }
    }
    match to.symlink_metadata() {
        Ok(_) => Err(io::ErrorKind::AlreadyExists.into()),
        Err(_) => std::fs::rename(from, to),
    }
}

/// Calls [`File::sync_data`], in a way that works on any file system that can sync at all.
pub fn sync_data(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| fall_back_to_fsync(file, error))
}

/// Calls [`File::sync_all`], in a way that works on any file system that can sync at all.
pub fn sync_all(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| fall_back_to_fsync(file, error))
}

/// Retries with a plain `fsync` a sync that failed with `error`, if the file system merely lacks
/// the kind of sync that was asked for. On macOS the standard library syncs with `F_FULLFSYNC`,
/// which SMB shares refuse without trying. Any other failure is final: Linux reports lost
/// writes once, so a second sync would succeed.
fn fall_back_to_fsync(file: &File, error: io::Error) -> io::Result<()> {
    let uses_full_fsync = cfg!(any(target_vendor = "apple", test));
    if uses_full_fsync && error.raw_os_error() == Some(libc::ENOTSUP) {
        return Ok(rustix::fs::fsync(file)?);
    }
    Err(error)
}

/// Returns the bytes that an ordinary user may still write to the file system that holds `file`.
pub fn free_space(file: &File) -> Option<u64> {
    let stats = rustix::fs::fstatvfs(file).ok().filter(|stats| stats.f_blocks > 0)?;
    Some(stats.f_bavail.saturating_mul(stats.f_frsize))
}

/// Returns the CPU time that all the threads of this process have used.
#[cfg(feature = "viewer")]
pub fn cpu_time() -> std::time::Duration {
    // SAFETY: `timespec` is a struct of integers, for which zero is valid.
    let mut time: libc::timespec = unsafe { std::mem::zeroed() };
    // SAFETY: the call writes only to `time`, which outlives it.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut time) };
    std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Gives freed heap back to the system, so that it does not count against the next stage's budget.
pub fn return_free_memory() {
    // SAFETY: the call takes no pointer, and touches only memory that is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Makes every large buffer a mapping of its own. Once such a buffer has been freed, the allocator
/// would otherwise let the heap of each thread keep as much, and together they would pass the
/// budget.
pub fn unmap_freed_buffers() {
    // SAFETY: the calls take no pointer, and change only where later allocations go.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
        // This is the default, which buffers that the program freed earlier may have raised.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 10);
    }
}

/// Makes threads share `count` heaps, where the allocator would give each one of its own.
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), expect(unused_variables))]
pub fn limit_heaps(count: libc::c_int) {
    // SAFETY: the call takes no pointer, and changes only where later allocations go.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, count);
    }
}

#[cfg(target_os = "linux")]
mod platform {
    use std::fs::File;
    use std::io;
    use std::num::NonZeroU64;
    use std::ops::Range;
    use std::os::fd::AsRawFd;
    use std::path::Path;

    use memmap2::{Advice, Mmap, MmapMut};
    use rustix::fs::{FallocateFlags, fadvise, fallocate};
    use rustix::io::{ReadWriteFlags, preadv2};

    use super::LockKind;

    /// Starts reading a range into the page cache, without waiting for it.
    pub fn prefetch(file: &File, offset: u64, length: u64) {
        let _ = fadvise(file, offset, NonZeroU64::new(length), rustix::fs::Advice::WillNeed);
    }

    /// Frees the disk space of some bytes. A file system that cannot do so just keeps them.
    pub fn punch_hole(file: &File, bytes: Range<u64>) {
        let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
        let _ = fallocate(file, flags, bytes.start, bytes.end - bytes.start);
    }

    /// Turns off read-ahead for a mapping. A fault would otherwise read megabytes around it, which
    /// are mostly other blocks.
    pub fn forbid_read_ahead(mapping: &Mmap) {
        let _ = mapping.advise(Advice::Random);
    }

    /// Faults part of a mapping in, so that a page that cannot be read is an error and not a
    /// signal.
    pub fn populate(mapping: &Mmap, part: Range<usize>) -> io::Result<()> {
        match mapping.advise_range(Advice::PopulateRead, part.start, part.len()) {
            Err(error) if error.raw_os_error() == Some(libc::EFAULT) => Err(error),
            // Kernels before 5.14 lack the advice, and fault pages in as they are touched.
            _ => Ok(()),
        }
    }

    /// Asks for huge pages, which take far fewer faults to fill.
    pub fn prefer_huge_pages(memory: &MmapMut) {
        let _ = memory.advise(Advice::HugePage);
    }

    /// Creates an empty file that has no name and lives in memory.
    pub fn memory_file() -> Option<File> {
        rustix::fs::memfd_create("lifeband", rustix::fs::MemfdFlags::CLOEXEC).ok().map(File::from)
    }

    /// Returns whether the file lives in memory, where reading and writing cost little.
    pub fn is_in_memory(file: &File) -> bool {
        rustix::fs::fstatfs(file).is_ok_and(|stats| stats.f_type as u32 == libc::TMPFS_MAGIC as u32)
    }

    /// Gives `new` the access control list of the file at `old`, in place of any that it inherited
    /// from its folder.
    pub fn copy_acl(old: &Path, new: &File) -> io::Result<()> {
        use rustix::fs::{XattrFlags, fremovexattr, fsetxattr, getxattr};
        use rustix::io::Errno;
        const LONGEST_ATTRIBUTE: usize = 64 << 10;

        let mut acl = vec![0; LONGEST_ATTRIBUTE];
        for name in ["system.posix_acl_access", "system.nfs4_acl"] {
            let copied = match getxattr(old, name, &mut acl[..]) {
                Ok(length) => fsetxattr(new, name, &acl[..length], XattrFlags::empty()),
                Err(Errno::NODATA) => fremovexattr(new, name),
                Err(error) => Err(error),
            };
            match copied {
                // There was no list to remove, or the file system has no lists of this kind.
                Ok(()) | Err(Errno::NODATA | Errno::NOTSUP) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Ok(())
    }

    /// Returns whether the file is on a mount of NFS, of any version.
    pub fn is_on_nfs(file: &File) -> bool {
        rustix::fs::fstatfs(file).is_ok_and(|stats| stats.f_type == rustix::fs::NFS_SUPER_MAGIC)
    }

    /// Returns whether the byte at `offset` is known to be in the page cache.
    pub fn is_cached(file: &File, offset: u64) -> bool {
        let mut byte = [0];
        preadv2(file, &mut [io::IoSliceMut::new(&mut byte)], offset, ReadWriteFlags::NOWAIT).is_ok()
    }

    /// Empties the page cache of the file's clean pages.
    pub fn drop_cached_pages(file: &File) {
        let _ = fadvise(file, 0, None, rustix::fs::Advice::DontNeed);
    }

    /// Locks some bytes until this descriptor and its duplicates close. It does not wait.
    pub fn lock_range(file: &File, kind: LockKind, bytes: Range<u64>) -> io::Result<()> {
        match control_lock(file, libc::F_OFD_SETLK, kind, bytes) {
            Err(error) if error.raw_os_error() == Some(libc::EACCES) => {
                Err(io::ErrorKind::WouldBlock.into())
            }
            locked => locked.map(drop),
        }
    }

    /// Returns the range of some lock that overlaps `bytes`. The lock may be this descriptor's own.
    pub fn find_lock(file: &File, bytes: Range<u64>) -> Option<Range<u64>> {
        let found = control_lock(file, libc::F_GETLK, LockKind::Exclusive, bytes).ok()?;
        let start = found.l_start as u64;
        let length = found.l_len as u64;
        let end = if length == 0 { u64::MAX } else { start + length };
        (found.l_type != libc::F_UNLCK as libc::c_short).then_some(start..end)
    }

    /// Calls `fcntl` with a lock `command`, and returns the lock structure as the call left it.
    fn control_lock(
        file: &File,
        command: libc::c_int,
        kind: LockKind,
        bytes: Range<u64>,
    ) -> io::Result<libc::flock> {
        // SAFETY: `flock` is a struct of integers, for which zero is valid.
        let mut lock: libc::flock = unsafe { std::mem::zeroed() };
        lock.l_type = match kind {
            LockKind::None => libc::F_UNLCK,
            LockKind::Shared => libc::F_RDLCK,
            LockKind::Exclusive => libc::F_WRLCK,
        } as libc::c_short;
        lock.l_start = bytes.start as _;
        lock.l_len = (bytes.end - bytes.start) as _;
        // SAFETY: the lock commands take a pointer to a `flock`, and this one outlives the call.
        match unsafe { libc::fcntl(file.as_raw_fd(), command, &raw mut lock) } {
            0 => Ok(lock),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

/// Stand-ins for the Linux-only calls. Each does nothing, or answers that the feature is missing.
#[cfg(not(target_os = "linux"))]
mod platform {
    use std::fs::File;
    use std::io;
    use std::ops::Range;

    use super::LockKind;

    /// Does nothing. Linux starts reading the range into the page cache, so without it a pass waits
    /// longer for the disk.
    pub fn prefetch(_file: &File, _offset: u64, _length: u64) {}

    /// Does nothing. Linux frees the disk space of these bytes, so without it free pages inside a
    /// file still take space.
    pub fn punch_hole(_file: &File, _bytes: Range<u64>) {}

    /// Does nothing. Linux turns off read-ahead for the mapping, so without it a fault may also
    /// read blocks that are not needed.
    pub fn forbid_read_ahead(_window: &memmap2::Mmap) {}

    /// Does nothing. Linux reads this part of the mapping at once, and returns an error for a page
    /// that cannot be read. Without it, touching such a page is a SIGBUS.
    pub fn populate(_window: &memmap2::Mmap, _part: Range<usize>) -> io::Result<()> {
        Ok(())
    }

    /// Does nothing. Linux asks for huge pages, so without it the memory takes more page faults to
    /// fill.
    pub fn prefer_huge_pages(_memory: &memmap2::MmapMut) {}

    /// Returns `None`. Linux creates a nameless file in memory, so without it even a small
    /// temporary file must be made in a folder.
    pub fn memory_file() -> Option<File> {
        None
    }

    /// Returns false. Linux finds out whether the file is on tmpfs, so without it a file in memory
    /// is treated as one on a disk.
    pub fn is_in_memory(_file: &File) -> bool {
        false
    }

    /// Does nothing. Linux gives the new file the old one's access control list, so without it a
    /// file that is replaced loses that list.
    pub fn copy_acl(_old: &std::path::Path, _new: &File) -> io::Result<()> {
        Ok(())
    }

    /// Returns false. Linux finds out whether the file is on NFS, so without it a file on NFS is
    /// treated as a local one.
    pub fn is_on_nfs(_file: &File) -> bool {
        false
    }

    /// Returns false. Linux finds out whether the byte is in the page cache, so without it every
    /// byte is assumed to need a read from the disk.
    pub fn is_cached(_file: &File, _offset: u64) -> bool {
        false
    }

    /// Does nothing. Linux drops the file's clean pages from the page cache, so without it a later
    /// read may be answered from the cache and not from the disk.
    pub fn drop_cached_pages(_file: &File) {}

    /// Always fails, as unsupported. Linux locks the range of bytes, so without it a reader cannot
    /// pin its commit, and a team's hold on a board ends with its leader.
    pub fn lock_range(_file: &File, _kind: LockKind, _bytes: Range<u64>) -> io::Result<()> {
        Err(io::Error::from_raw_os_error(libc::ENOSYS))
    }

    /// Returns `None`. Linux finds a lock that overlaps these bytes, so without it a job sees no
    /// reader's pin and no lock of a team's member.
    pub fn find_lock(_file: &File, _bytes: Range<u64>) -> Option<Range<u64>> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sync_that_is_not_supported_falls_back_to_fsync() {
        let failure = io::Error::from_raw_os_error;
        let file = tempfile::tempfile().unwrap();
        assert!(fall_back_to_fsync(&file, failure(libc::ENOTSUP)).is_ok());
        let lost_write = fall_back_to_fsync(&file, failure(libc::EIO)).unwrap_err();
        assert_eq!(lost_write.raw_os_error(), Some(libc::EIO));
        // A pipe cannot be synced, which shows that the second call is really made.
        let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        assert!(fall_back_to_fsync(&pipe, failure(libc::ENOTSUP)).is_err());
    }
}
