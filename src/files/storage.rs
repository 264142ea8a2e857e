//! An open file. Every change that must survive a crash goes through here, so this is where tests
//! record writes, cut the power and fail syncs.

use parking_lot::{Mutex, MutexGuard};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use memmap2::{Mmap, MmapOptions};

use super::lock::{Descriptor, Locks};
use super::name::{FileId, follow_links, lost_name};
#[cfg(test)]
use super::recorder::{self, FileOperation};
use super::write_queue::WriteQueue;
use super::writeback::{STEP_BYTES, Writeback};
use super::{ScratchDir, human_bytes, sys};
use crate::error::{Cause, Error, IoContext, Result};

/// What messages call a board that has no file.
pub const IN_MEMORY: &str = "(board in memory)";

/// A file that is read through memory mappings and written by position.
pub struct Storage {
    file: Arc<Descriptor>,
    /// The name for messages: the one that the user gave, even while the file has another.
    path: PathBuf,
    /// The name of the input that a scratch file was made from.
    origin: OnceLock<PathBuf>,
    /// Whether syncs reach the disk. A scratch file cannot be found after a crash, so it is never
    /// synced.
    durable: bool,
    is_in_memory: bool,
    locks: Locks,
    /// The bytes that have been written since the file was opened.
    written: AtomicU64,
    /// The directory that counts the growth of a scratch file on a disk, and the end of the
    /// furthest write so far.
    scratch: Option<(ScratchDir, AtomicU64)>,
    queue: WriteQueue,
    writeback: Mutex<Writeback>,
    /// The first change that failed. Every later change fails with the same error, because the
    /// kernel may by then call the lost pages clean, so a sync that succeeded could not be
    /// believed.
    failure: OnceLock<(io::ErrorKind, String)>,
    #[cfg(test)]
    pub effort: Box<crate::testing::Effort>,
}

impl Storage {
    /// Wraps a file that messages will call `path`.
    pub fn new(file: File, path: &Path) -> Self {
        Self {
            is_in_memory: sys::is_in_memory(&file),
            locks: Locks::default(),
            file: Arc::new(Descriptor::new(file)),
            path: path.into(),
            origin: OnceLock::new(),
            durable: true,
            written: 0.into(),
            scratch: None,
            queue: WriteQueue::default(),
            writeback: Mutex::default(),
            failure: OnceLock::new(),
            #[cfg(test)]
            effort: Default::default(),
        }
    }

    /// Creates a nameless file in `directory`, which vanishes however the process ends.
    pub fn scratch(directory: &ScratchDir) -> Result<Self> {
        let (file, folder) = directory.create_file()?;
        let scratch = Some((directory.clone(), 0.into()));
        Ok(Self { durable: false, scratch, ..Self::new(file, &folder.join("(scratch file)")) })
    }

    /// Creates a scratch file in memory, or in `directory` where the system has no such files.
    pub fn in_memory(directory: &ScratchDir) -> Result<Self> {
        let Some(file) = sys::memory_file() else { return Self::scratch(directory) };
        Ok(Self { durable: false, ..Self::new(file, Path::new(IN_MEMORY)) })
    }

    /// Returns the file's name, for messages.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Records that a scratch file holds the contents of the input `name`. Any other file keeps its
    /// own name.
    pub fn stand_in_for(&self, name: &Path) {
        if self.is_scratch() {
            self.origin.get_or_init(|| name.into());
        }
    }

    /// Returns the name for messages about the file's contents. A full disk is the fault of a
    /// scratch file itself, but its contents are those of the input that it stands in for.
    pub fn name_of_contents(&self) -> &Path {
        self.origin.get().unwrap_or(&self.path)
    }

    /// Returns the file itself, for reading. Changes must go through the other methods.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Returns whether this is a nameless scratch file.
    pub fn is_scratch(&self) -> bool {
        !self.durable
    }

    /// Returns whether the file is in memory, as on tmpfs, where reading and writing cost little.
    pub fn is_in_memory(&self) -> bool {
        self.is_in_memory
    }

    /// Returns the open descriptor. The file keeps its locks for as long as a clone of it exists.
    pub(super) fn descriptor(&self) -> &Arc<Descriptor> {
        &self.file
    }

    /// Records that this process has taken `locks` on the file.
    pub(super) fn held_by(self, locks: Locks) -> Self {
        self.file.note_lock();
        Self { locks, ..self }
    }

    /// Returns the locks that this process holds on the file.
    pub(super) fn locks(&self) -> Locks {
        self.locks
    }

    /// Returns the length of the file in bytes.
    pub fn length(&self) -> Result<u64> {
        Ok(self.file.metadata().or_cannot("examine", &self.path)?.len())
    }

    /// Returns the bytes of disk space that the file takes. Holes make this less than its length.
    pub fn allocated(&self) -> u64 {
        self.file.metadata().map_or(0, |metadata| metadata.blocks() * 512)
    }

    /// Fills `buffer` from `offset`.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.file.read_exact_at(buffer, offset).map_err(|refusal| match refusal.kind() {
            io::ErrorKind::UnexpectedEof => self.truncated(),
            _ => Error::io(&self.path, "read", refusal),
        })
    }

    /// Maps a range of the file for reading. Dropping the mapping gives its pages and page tables
    /// back.
    pub fn map(&self, offset: u64, length: usize) -> Result<Mmap> {
        let mapping = self.map_lazily(offset, length)?;
        self.fault_in(&mapping, offset, 0..length)?;
        Ok(mapping)
    }

    /// Maps a range of the file without reading it. No part may be touched until it has been
    /// [faulted in](Self::fault_in).
    pub fn map_lazily(&self, offset: u64, length: usize) -> Result<Mmap> {
        // SAFETY: a mapping is sound while nobody changes the bytes under it. lifeband reads only
        // blocks that it has finished writing, under a lock or a pin that keeps its jobs off them.
        // A program that ignores the lock can still cause a checksum error or, by truncating the
        // file, SIGBUS; no length or index is ever taken from mapped bytes.
        let mapping = unsafe { MmapOptions::new().offset(offset).len(length).map(self.file()) }
            .or_cannot("map", &self.path)?;
        if !self.is_in_memory {
            sys::forbid_read_ahead(&mapping);
        }
        Ok(mapping)
    }

    /// Brings `part` of a mapping into memory, or says why it cannot be read. `offset` is where the
    /// mapping starts in the file.
    pub fn fault_in(&self, mapping: &Mmap, offset: u64, part: Range<usize>) -> Result<()> {
        let start = offset + part.start as u64;
        self.fetch(start, part.len())?;
        if sys::populate(mapping, part.clone()).is_err() {
            // A plain read of the same range can say why.
            self.read_at(start, &mut vec![0; part.len()])?;
            return Err(Error::io(&self.path, "map", io::Error::other("its pages cannot be had")));
        }
        Ok(())
    }

    /// Brings a range of the file into the page cache with large reads, unless it seems to be there
    /// already. Page faults would read it a page at a time wherever [`prefetch`](Self::prefetch)
    /// does nothing, as on Lustre.
    fn fetch(&self, offset: u64, length: usize) -> Result<()> {
        const READ_BYTES: usize = 256 << 10;
        let end = offset + length as u64;
        if self.is_in_memory || length == 0 || sys::is_cached(&self.file, end - 1) {
            return Ok(());
        }
        let mut buffer = vec![0; length.min(READ_BYTES)];
        (offset..end).step_by(READ_BYTES).try_for_each(|start| {
            self.read_at(start, &mut buffer[..READ_BYTES.min((end - start) as usize)])
        })
    }

    /// Starts reading a range that will soon be mapped.
    pub fn prefetch(&self, offset: u64, length: usize) {
        sys::prefetch(&self.file, offset, length as u64);
    }

    /// Empties the page cache of what has been synced, so that the next read comes from the disk.
    pub fn drop_cached_pages(&self) {
        sys::drop_cached_pages(&self.file);
    }

    /// Writes `bytes` at `offset` of the file, and starts a background sync when one is due. The
    /// write does not go through a mapping, which would read the old page first and turn a full
    /// disk into a signal.
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.change("write", || {
            #[cfg(test)]
            recorder::note(self, || FileOperation::Write { offset, bytes: bytes.to_vec() })?;
            self.file.write_all_at(bytes, offset)?;
            if let Some((directory, reached)) = &self.scratch {
                let end = offset + bytes.len() as u64;
                directory.note_growth(end.saturating_sub(reached.fetch_max(end, Relaxed)));
            }
            let before = self.written.fetch_add(bytes.len() as u64, Relaxed);
            let due = before % STEP_BYTES + bytes.len() as u64 >= STEP_BYTES;
            if due && self.durable { self.writeback().request(&self.file) } else { Ok(()) }
        })
    }

    /// Writes as [`write_at`](Self::write_at) does, for threads that work side by side. The call
    /// may leave its bytes to another thread's call, so they are in the file only once all such
    /// calls have returned.
    pub fn queue_write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.queue.submit(offset, bytes, |offset, bytes| self.write_at(offset, bytes))
    }

    /// Sets about how many written bytes may be waiting for the disk before a writer must wait too.
    /// A larger number lets more computing go on while the disk is busy.
    pub fn set_write_lead(&self, bytes: u64) {
        self.writeback().set_lead(bytes);
    }

    /// Returns how many bytes have been written since the file was opened.
    pub fn bytes_written(&self) -> u64 {
        self.written.load(Relaxed)
    }

    /// Gives the disk space of some bytes back, if the file system can. They may then read as
    /// zeros.
    pub fn punch_hole(&self, bytes: Range<u64>) -> Result<()> {
        self.change("give back space", || {
            #[cfg(test)]
            recorder::note(self, || FileOperation::Write {
                offset: bytes.start,
                bytes: vec![0; (bytes.end - bytes.start) as usize],
            })?;
            sys::punch_hole(&self.file, bytes);
            Ok(())
        })
    }

    /// Cuts the file, or extends it with a hole.
    pub fn set_length(&self, length: u64) -> Result<()> {
        self.change(&format!("make the file {} long", human_bytes(length)), || {
            #[cfg(test)]
            recorder::note(self, || FileOperation::SetLength(length))?;
            self.file.set_len(length)
        })
    }

    /// Returns once everything written so far would survive a power loss.
    pub fn sync(&self) -> Result<()> {
        self.change("sync", || {
            #[cfg(test)]
            recorder::note(self, || FileOperation::Sync)?;
            self.writeback().finish()?;
            if self.durable { sys::sync_data(&self.file) } else { Ok(()) }
        })
    }

    /// Fails now if `bytes` more will not fit on the file system.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        // Nameless memory has no size of its own.
        let memory = || (self.is_in_memory && bytes > 0).then(super::limits::memory).flatten();
        match sys::free_space(&self.file).or_else(memory) {
            Some(free) if free < bytes => {
                let bytes = human_bytes(bytes);
                let free = human_bytes(free);
                let reason = format!("no space: it needs {bytes} and {free} is free");
                Err(Error::io(
                    &self.path,
                    "write",
                    io::Error::new(io::ErrorKind::StorageFull, reason),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Returns the error for a file that became shorter while it was open.
    pub fn truncated(&self) -> Error {
        Error::data(&self.path, "the file was truncated while in use")
            .because(Cause::TruncatedInUse)
    }

    /// Locks and returns the handle of the thread that syncs this file in the background.
    fn writeback(&self) -> MutexGuard<'_, Writeback> {
        self.writeback.lock()
    }

    /// Runs an `operation` that changes the file, unless an earlier one has failed. `action`
    /// completes the words "cannot ...".
    fn change(&self, action: &str, operation: impl FnOnce() -> io::Result<()>) -> Result<()> {
        let outcome = match self.failure.get() {
            Some((kind, words)) => Err(io::Error::new(*kind, words.as_str())),
            None => operation(),
        };
        outcome.map_err(|refusal| {
            self.failure.get_or_init(|| (refusal.kind(), refusal.to_string()));
            Error::io(&self.path, action, refusal)
        })
    }

    /// Returns whether any lock keeps other jobs away from the file.
    pub fn is_locked(&self) -> bool {
        self.locks().whole_file || self.locks().byte.is_some()
    }

    /// Makes what other machines have written and synced visible here. An NFS client trusts its
    /// cache for as long as it has the file open for writing, until it takes a lock.
    pub fn refresh(&self) {
        #[cfg(test)]
        let _ = recorder::note(self, || FileOperation::Refresh);
        let take_again = |(kind, byte)| sys::lock_range(self.file(), kind, byte..byte + 1).is_ok();
        if !self.locks().byte.is_some_and(take_again) {
            self.drop_cached_pages();
        }
    }

    /// Returns the identity of the file.
    pub fn id(&self) -> Result<FileId> {
        Ok(FileId::of(&self.file().metadata().or_cannot("examine", self.path())?))
    }

    /// Fails if the file is no longer where its user will look for it.
    pub fn check_name(&self) -> Result<()> {
        if self.is_scratch()
            || FileId::at(self.path()).or_cannot("examine", self.path())? == Some(self.id()?)
        {
            return Ok(());
        }
        let is_gone = self.file().metadata().is_ok_and(|metadata| metadata.nlink() == 0);
        let fate = if is_gone { "removed or replaced" } else { "moved" };
        Err(lost_name(self.path(), fate))
    }

    /// Makes the file's directory entry durable, which syncing the file does not.
    pub fn sync_name(&self) -> Result<()> {
        let sync = || {
            #[cfg(test)]
            recorder::note(self, || FileOperation::SyncDirectory)?;
            let target = follow_links(self.path())?;
            let parent = target.parent().filter(|parent| !parent.as_os_str().is_empty());
            match File::open(parent.unwrap_or(Path::new("."))).and_then(|dir| sys::sync_all(&dir)) {
                // Some file systems cannot sync a directory, and some directories cannot be read.
                Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::EACCES)) => {
                    Ok(())
                }
                result => result,
            }
        };
        sync().or_cannot("sync its directory", self.path())
    }
}
