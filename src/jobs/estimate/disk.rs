//! The speed of a disk, from a nameless file that is written, synced and read back.

use std::path::Path;
use std::time::Instant;

use crate::context::Context;
use crate::error::Result;
use crate::files::{ScratchDir, Storage};

const PIECE_BYTES: usize = 1 << 20;
const MOST_PIECES: u64 = 32;
/// The probe stops writing after this long, so that a slow disk does not hold up the answer.
const TIME_LIMIT_SECONDS: f64 = 0.25;

/// The measured speeds of a disk.
#[derive(Clone, Copy, Debug)]
pub struct Disk {
    write_seconds_per_byte: f64,
    read_seconds_per_byte: f64,
    /// The time for the syncs and the bookkeeping of one commit.
    pub commit_seconds: f64,
}

impl Disk {
    /// The speeds that are assumed for a folder that cannot be probed, because it is full or may
    /// not be written to.
    const SLOW: Self = Self {
        write_seconds_per_byte: 1.0 / 50e6,
        read_seconds_per_byte: 1.0 / 50e6,
        commit_seconds: 0.03,
    };

    /// Measures the disk that holds `file`, or else the disk of the scratch files.
    pub fn probe(file: Option<&Path>, context: &Context) -> Self {
        let folder = file.and_then(ScratchDir::holding);
        let folder = folder.as_ref().unwrap_or(context.scratch_dir());
        Self::measure(folder).unwrap_or(Self::SLOW)
    }

    /// Estimates the time that this disk takes to write and sync so many `bytes`.
    pub fn seconds_to_write(&self, bytes: f64) -> f64 {
        bytes * self.write_seconds_per_byte
    }

    /// Estimates the time that this disk takes to read so many `bytes` that are not in the cache.
    pub fn seconds_to_read(&self, bytes: f64) -> f64 {
        bytes * self.read_seconds_per_byte
    }

    /// Times writing, syncing and reading a nameless file in `folder`.
    fn measure(folder: &ScratchDir) -> Result<Self> {
        /// The time that a commit takes besides its two syncs.
        const BOOKKEEPING_SECONDS: f64 = 200e-6;
        let (file, folder) = folder.create_file()?;
        let storage = Storage::new(file, &folder);
        // A file system may compress what is not random.
        let mut piece = vec![0; PIECE_BYTES];
        fastrand::fill(&mut piece);

        // Time a long write with its sync.
        let started = Instant::now();
        let mut pieces = 0;
        while pieces < MOST_PIECES && started.elapsed().as_secs_f64() < TIME_LIMIT_SECONDS {
            storage.write_at(pieces * PIECE_BYTES as u64, &piece)?;
            pieces += 1;
        }
        storage.sync()?;
        let bytes = (pieces * PIECE_BYTES as u64) as f64;
        let write_seconds_per_byte = started.elapsed().as_secs_f64() / bytes;

        // Time the sync of a tiny write. A commit takes two of those.
        let started = Instant::now();
        storage.write_at(0, &piece[..1])?;
        storage.sync()?;
        let commit_seconds = 2.0 * started.elapsed().as_secs_f64() + BOOKKEEPING_SECONDS;

        // Time reading the file back from the disk.
        storage.drop_cached_pages();
        let started = Instant::now();
        for index in 0..pieces {
            storage.read_at(index * PIECE_BYTES as u64, &mut piece)?;
        }
        let read_seconds_per_byte = started.elapsed().as_secs_f64() / bytes;
        Ok(Self { write_seconds_per_byte, read_seconds_per_byte, commit_seconds })
    }
}
