//! A statistics file on disk: where a run takes it up, and what is set aside before it is lost.
//!
//! Rows ahead of the board are either a killed try's, or a history that the board has left. Only
//! stepping tells which, so they stay until a new row differs from them.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use super::StatsOptions;
use super::survey::{LONGEST_ROW, Mark, Row, Survey};
use crate::board::Info;
use crate::context::Monitor;
use crate::error::{IoContext, Result};
use crate::files::{self, OutputFile, Storage};

pub struct History {
    storage: Storage,
    /// Where the next row goes.
    length: u64,
    /// The last old row beyond `length`, while they all may yet be written again.
    unconfirmed: Option<Mark>,
    is_durable: bool,
    sets_aside: bool,
    monitor: Arc<dyn Monitor>,
}

impl History {
    /// Returns the file, ready for the rows from `board` on, and the last row that it keeps.
    pub fn open(
        path: &Path,
        options: &StatsOptions,
        board: &Info,
        monitor: Arc<dyn Monitor>,
    ) -> Result<(Self, Option<Row>)> {
        let header = options.header();
        if !path.exists() {
            // A header that a power loss had garbled would look like somebody else's file.
            let mut file = OutputFile::create(path)?;
            file.write_all(header.as_bytes()).or_cannot("write", path)?;
            file.finish()?;
        }
        let storage = files::open_or_create(path)?;
        let survey =
            Survey::of(storage.file(), board.generation, options).or_cannot("read", path)?;
        let leads_to_board =
            options.carry_on || survey.behind.is_none_or(|last| leads_to(last.row, board, options));
        let kept = survey.behind.filter(|_| leads_to_board);
        let header_bytes = if survey.has_header { header.len() as u64 } else { 0 };
        let mut history = Self {
            storage,
            length: kept.map_or(header_bytes, |last| last.end),
            unconfirmed: survey.ahead.filter(|_| !options.discard_old),
            is_durable: false,
            sets_aside: !options.discard_old,
            monitor,
        };

        if !leads_to_board {
            history.drop_rest(&format!(
                "its rows do not lead to this board at generation {}; starting it afresh \
                 (--stats-carry-on would go on from them)",
                board.generation
            ))?;
        } else if survey.has_more && !survey.has_header {
            history.drop_rest(
                "it is not a file of statistics with these columns; starting it afresh",
            )?;
        } else if survey.has_more {
            history.drop_rest("it ends in lines that are not part of this run; dropping them")?;
        } else {
            history.cut(history.unconfirmed.map_or(history.length, |last| last.end))?;
        }
        if !survey.has_header {
            history.append(header.as_bytes())?;
        }
        Ok((history, kept.map(|last| last.row)))
    }

    /// Adds whole lines.
    pub fn append(&mut self, lines: &[u8]) -> Result<()> {
        if let Some(last) = self.unconfirmed
            && self.contradicts(lines, last)?
        {
            self.drop_rest("its later rows are those of another run; replacing them")?;
        }
        self.storage.write_at(self.length, lines)?;
        self.length += lines.len() as u64;
        self.unconfirmed.take_if(|last| last.end <= self.length);
        self.is_durable = false;
        Ok(())
    }

    pub fn make_durable(&mut self) -> Result<()> {
        if !self.is_durable {
            self.storage.sync()?;
            self.is_durable = true;
        }
        self.storage.check_name()
    }

    /// Whether `lines` would overwrite an old row with other bytes, or pass the `last` one by.
    fn contradicts(&self, lines: &[u8], last: Mark) -> Result<bool> {
        let (new_bytes, old_bytes) = (lines.len() as u64, last.end - self.length);
        let newest = lines.split_inclusive(|&byte| byte == b'\n').next_back().and_then(Row::parse);
        if new_bytes < old_bytes && newest.is_some_and(|row| row.generation >= last.row.generation)
        {
            return Ok(true);
        }
        let mut old = vec![0; old_bytes.min(new_bytes + LONGEST_ROW) as usize];
        self.storage.read_at(self.length, &mut old)?;
        let mut new = lines;
        for line in old.split_inclusive(|&byte| byte == b'\n') {
            if !new.is_empty() && !new.starts_with(line) && Row::parse(line).is_some() {
                return Ok(true);
            }
            new = new.get(line.len()..).unwrap_or_default();
        }
        Ok(false)
    }

    /// Drops all that lies beyond `length`, once a copy of the file is safe.
    fn drop_rest(&mut self, reason: &str) -> Result<()> {
        let mut message = format!("{}: {reason}", self.storage.path().display());
        if self.sets_aside {
            let copy = files::set_aside(&self.storage)
                .map_err(|error| error.noting("--force goes on without a copy"))?;
            message += &format!("; the old file is kept as {}", copy.display());
        }
        self.monitor.warn(&message);
        self.unconfirmed = None;
        self.cut(self.length)
    }

    fn cut(&self, length: u64) -> Result<()> {
        if self.storage.length()? > length {
            self.storage.set_length(length)?;
            // Or a power loss could leave new rows followed by old ones.
            self.storage.sync()?;
        }
        Ok(())
    }
}

/// Whether the next row for `board` follows `last` with no gap and no contradiction.
fn leads_to(last: Row, board: &Info, options: &StatsOptions) -> bool {
    match board.generation - last.generation {
        0 => last.population == board.population,
        distance => distance <= options.every.get(),
    }
}
