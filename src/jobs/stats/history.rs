//! A statistics file on disk: where a run takes it up, and what is set aside before it is lost.
//!
//! The bytes after the board's own rows may be those of a killed run, which this run is about to
//! write again. Only stepping can tell, so they stay until a new row differs from them.

use std::io::Write;
use std::sync::Arc;

use super::StatsFile;
use super::earlier::EarlierRows;
use crate::context::Monitor;
use crate::error::{IoContext, Result};
use crate::files::{self, OutputFile, Storage};
use crate::store::{FilePrefix, Snapshot};

/// The bytes with which a power loss can fill the place of an unfinished write. No text contains
/// either of them.
const BLANK_BYTES: [u8; 2] = [0x00, 0xff];
/// The number of bytes of an old statistics file that are read at a time.
const PIECE_BYTES: u64 = 1 << 16;

/// An open statistics file, whose old contents are compared with the new rows before they are
/// overwritten.
pub struct History {
    storage: Storage,
    header_length: u64,
    /// The header and the board's rows so far. The next row goes after them.
    written: FilePrefix,
    /// The length of the old contents. The old bytes beyond `written` have yet to be written again
    /// or dropped.
    old_length: u64,
    /// Whether all of `written` has been synced.
    is_durable: bool,
    monitor: Arc<dyn Monitor>,
}

impl History {
    /// Returns the file, ready for the rows from `board` on, and the generation of the last row
    /// that it keeps.
    pub fn open(
        settings: &StatsFile,
        board: &Snapshot,
        monitor: Arc<dyn Monitor>,
    ) -> Result<(Self, Option<u64>)> {
        let path = settings.path.as_path();
        let header = settings.header();
        if !path.exists() {
            // A header that a power loss had garbled would look like somebody else's file.
            let mut file = OutputFile::create(path)?;
            file.write_all(header.as_bytes()).or_cannot("write", path)?;
            file.finish()?;
        }
        let storage = files::open_or_create(path)?;
        let info = board.info();
        let own = board.facts().records.stats;
        let times = settings.schedule.times()?;
        let earlier_rows = EarlierRows::find(storage.file(), &info, own, settings, &times)
            .or_cannot("read", path)?;
        let mut history =
            Self::after(storage, header.len() as u64, FilePrefix::default(), monitor)?;

        if let EarlierRows::Continued { prefix, last_generation } = earlier_rows {
            history.written = prefix;
            return Ok((history, Some(last_generation)));
        }
        history.write(
            header.as_bytes(),
            "it is not a file of statistics with these columns; starting it afresh",
        )?;
        match earlier_rows {
            EarlierRows::Interrupted => history.set_aside_and_cut(&format!(
                "its rows do not lead to this board at generation {}, and the job was not \
                 asked to carry on from them; starting it afresh",
                info.generation
            ))?,
            EarlierRows::Foreign => history.set_aside_and_cut(
                "its rows are not known to be this board's; starting it afresh",
            )?,
            EarlierRows::None | EarlierRows::Continued { .. } => {}
        }
        Ok((history, None))
    }

    /// Continues a locked file after `kept`, which is its header and the rows that stay. The rows
    /// may be of any kind, so a table of soups uses this too.
    pub fn after(
        storage: Storage,
        header_length: u64,
        kept: FilePrefix,
        monitor: Arc<dyn Monitor>,
    ) -> Result<Self> {
        let old_length = storage.length()?;
        Ok(Self { storage, header_length, written: kept, old_length, is_durable: false, monitor })
    }

    /// Returns the file, for reading.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Adds whole rows.
    pub fn append(&mut self, rows: &[u8]) -> Result<()> {
        let warning = if self.written.length == self.header_length {
            "its rows are not those of this run; starting it afresh"
        } else {
            "its later rows are not those of this run; replacing them"
        };
        self.write(rows, warning)
    }

    /// Syncs the file, and returns the prefix that now survives a power loss.
    pub fn make_durable(&mut self) -> Result<FilePrefix> {
        if !self.is_durable {
            self.storage.sync()?;
            self.is_durable = true;
        }
        self.storage.check_name()?;
        Ok(self.written)
    }

    /// Drops the old contents beyond the run's last row. Unless they are blank, the file is first
    /// set aside.
    pub fn end(&mut self) -> Result<()> {
        let mut offset = self.written.length;
        while offset < self.old_length {
            let old = self.read_old(offset, PIECE_BYTES)?;
            if !old.iter().all(|byte| BLANK_BYTES.contains(byte)) {
                return self.set_aside_and_cut(
                    "it ends in lines that are not part of this run; dropping them",
                );
            }
            offset += PIECE_BYTES;
        }
        self.cut()
    }

    /// Writes `bytes` next. If that would change the old contents, they are first set aside, with
    /// `warning`.
    fn write(&mut self, bytes: &[u8], warning: &str) -> Result<()> {
        let old = self.read_old(self.written.length, bytes.len() as u64)?;
        let is_lost = |(old, new): (&u8, &u8)| old != new && !BLANK_BYTES.contains(old);
        if old.iter().zip(bytes).any(is_lost) {
            self.set_aside_and_cut(warning)?;
            self.storage.write_at(self.written.length, bytes)?;
        } else if old != bytes {
            self.storage.write_at(self.written.length, bytes)?;
        }
        self.written.extend(bytes);
        // Even bytes that were there already may come from a killed run that never synced them.
        self.is_durable = false;
        Ok(())
    }

    /// Reads up to `length` bytes of the old contents, from `offset`.
    fn read_old(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let mut old = vec![0; self.old_length.saturating_sub(offset).min(length) as usize];
        self.storage.read_at(offset, &mut old)?;
        Ok(old)
    }

    /// Copies the file to a name such as `FILE.old1`, gives `warning`, and drops the old contents.
    fn set_aside_and_cut(&mut self, warning: &str) -> Result<()> {
        let copy = files::set_aside(&self.storage)?;
        self.monitor.warn(&format!(
            "{}: {warning}; the old file is kept as {}",
            self.storage.path().display(),
            copy.display()
        ));
        self.cut()
    }

    /// Ends the file after what has been written.
    fn cut(&mut self) -> Result<()> {
        if self.old_length > self.written.length {
            self.storage.set_length(self.written.length)?;
            // Without this sync, a power loss could leave new rows followed by old ones.
            self.storage.sync()?;
            self.old_length = self.written.length;
        }
        Ok(())
    }
}
