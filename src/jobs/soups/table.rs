//! [`SoupTable`], the CSV file of a haul, which a retry continues.
//!
//! A commit appends the new rows, syncs them, and then replaces the checkpoint. So the table always
//! starts with the rows that the checkpoint counts. Whatever follows those is compared with the
//! rows that take its place, and the file is set aside before anything else in it would be lost.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::checkpoint::HaulCheckpoint;
use super::row::{SOUP_TABLE_HEADER, SoupRow};
use super::settings::SoupSettings;
use super::tally::HaulTally;
use crate::context::Context;
use crate::error::{Cause, Error, IoContext, Result};
use crate::files::{self, Access, OutputFile, Storage};
use crate::jobs::Options;
use crate::jobs::stats::History;
use crate::jobs::target::{Content, Target};
use crate::store::FilePrefix;

/// The time until the first commit. It is short, so that even a brief run keeps some of its work.
const FIRST_COMMIT_GAP: Duration = Duration::from_millis(100);
/// The time between commits doubles until it is this long.
const USUAL_COMMIT_GAP: Duration = Duration::from_secs(1);
/// On a slow disk, the time between commits is this many times what a commit takes.
const GAP_PER_COMMIT_TIME: u32 = 20;
/// Rows are written ahead of their commit once they come to this many bytes.
const MOST_WAITING_BYTES: usize = 1 << 20;
/// The number of bytes of an old table that are read at a time.
const PIECE_BYTES: u64 = 1 << 16;

/// A table that is open for one haul.
pub struct SoupTable {
    path: PathBuf,
    /// The haul's settings, in words.
    settings: Vec<String>,
    output: TableOutput,
    /// The text of the rows that have not been written yet.
    waiting: Vec<u8>,
    /// The number of soups at the last commit.
    committed: u64,
    next_commit: Instant,
    commit_gap: Duration,
}

/// The place to which a haul's rows are written.
enum TableOutput {
    File(Box<History>),
    /// A pipe or a terminal, which cannot be continued.
    Stream(Box<OutputFile>),
}

impl SoupTable {
    /// Opens and locks the table for a haul of `count` soups. It also returns the totals of the
    /// soups that an earlier haul has left in it.
    pub fn open(
        path: &Path,
        settings: &SoupSettings,
        count: u64,
        options: &Options,
        context: &Context,
    ) -> Result<(Self, HaulTally)> {
        let mut target = Target::new(path, Content::SoupTable, options)?;
        target.reserve(&[])?;
        let settings = settings.in_words();
        let mut waiting = Vec::new();
        let (output, tally) = if OutputFile::is_stream(path) {
            waiting.extend(SOUP_TABLE_HEADER.as_bytes());
            (TableOutput::Stream(Box::new(target.open_file()?)), HaulTally::default())
        } else {
            let (history, tally) = take_up_file(&target, &settings, count, context)?;
            (TableOutput::File(Box::new(history)), tally)
        };
        let table = Self {
            path: path.into(),
            settings,
            output,
            waiting,
            committed: tally.soups,
            next_commit: Instant::now() + FIRST_COMMIT_GAP,
            commit_gap: FIRST_COMMIT_GAP,
        };
        Ok((table, tally))
    }

    /// Gives the first `count` rows of the file to `on_row`.
    pub fn read_rows(
        &self,
        count: u64,
        mut on_row: impl FnMut(&SoupRow) -> Result<()>,
    ) -> Result<()> {
        let TableOutput::File(history) = &self.output else { return Ok(()) };
        // Nothing else reads or writes at the file's own position, so that is still at the start.
        let mut lines = BufReader::new(history.storage().file()).lines().skip(1);
        for number in 1..=count {
            let line = lines.next().transpose().or_cannot("read", &self.path)?;
            let row = line.as_deref().and_then(SoupRow::from_line);
            let damaged = || Error::data(&self.path, format_args!("row {number} has changed"));
            on_row(&row.ok_or_else(damaged)?)?;
        }
        Ok(())
    }

    /// Adds the rows of the next soups.
    pub fn add_rows(&mut self, rows: &[SoupRow]) {
        for row in rows {
            row.write_line(&mut self.waiting);
        }
    }

    /// Commits if it is time to. `tally` must hold exactly the soups whose rows have been added.
    pub fn commit_if_due(&mut self, tally: &HaulTally) -> Result<()> {
        let started = Instant::now();
        if started >= self.next_commit && tally.soups > self.committed {
            self.commit(tally)?;
            self.commit_gap = (2 * self.commit_gap).min(USUAL_COMMIT_GAP);
            let gap = self.commit_gap.max(GAP_PER_COMMIT_TIME * started.elapsed());
            self.next_commit = started + gap;
        } else if self.waiting.len() >= MOST_WAITING_BYTES {
            self.write_waiting()?;
        }
        Ok(())
    }

    /// Makes the rows so far durable, and then `tally`, which must hold exactly their soups.
    pub fn commit(&mut self, tally: &HaulTally) -> Result<()> {
        self.write_waiting()?;
        if let TableOutput::File(history) = &mut self.output
            && tally.soups > self.committed
        {
            let rows = history.make_durable()?;
            let path = HaulCheckpoint::path_for(&self.path);
            HaulCheckpoint::write(&path, &self.settings, rows, tally)?;
        }
        self.committed = tally.soups;
        Ok(())
    }

    /// Ends the file after its last row, once that is committed.
    pub fn finish(self) -> Result<()> {
        match self.output {
            TableOutput::File(mut history) => history.end(),
            TableOutput::Stream(_) => Ok(()),
        }
    }

    /// Writes the rows that are waiting. After an error they are still waiting, so that no later
    /// commit can count soups whose rows are missing.
    fn write_waiting(&mut self) -> Result<()> {
        match &mut self.output {
            _ if self.waiting.is_empty() => {}
            TableOutput::File(history) => history.append(&self.waiting)?,
            TableOutput::Stream(stream) => {
                stream.write_all(&self.waiting).or_cannot("write", stream.name())?;
            }
        }
        self.waiting.clear();
        Ok(())
    }
}

/// Opens the file of `target` for a haul of `count` soups, after the rows that the haul can keep.
/// It also returns the totals of those rows' soups.
fn take_up_file(
    target: &Target,
    settings: &[String],
    count: u64,
    context: &Context,
) -> Result<(History, HaulTally)> {
    let path = target.path();
    let checkpoint_path = HaulCheckpoint::path_for(path);
    // A checkpoint that another job has just replaced is still true of the start of the table, so
    // this needs no lock.
    let checkpoint = HaulCheckpoint::read(&checkpoint_path, target.is_forced())?;
    if !starts_with_header(path) {
        let mut file = target.open_file()?;
        file.write_all(SOUP_TABLE_HEADER.as_bytes()).or_cannot("write", path)?;
        file.finish()?;
    }
    let storage = files::open_locked(path, Access::Write)?;
    let mut header = FilePrefix::default();
    header.extend(SOUP_TABLE_HEADER.as_bytes());

    if let Some(checkpoint) = checkpoint
        && checkpoint.tally.soups > 0
        && starts_with(&storage, checkpoint.rows, context)?
    {
        match conflict_with(&checkpoint, settings, count) {
            None => {
                let monitor = context.shared_monitor();
                let history = History::after(storage, header.length, checkpoint.rows, monitor)?;
                return Ok((history, checkpoint.tally));
            }
            Some(reason) if !target.is_forced() => {
                return Err(Error::refusal(path, reason).because(Cause::WouldReplace));
            }
            Some(_) => {}
        }
    }
    // An empty checkpoint is written now, so that a failure to write one comes before any work.
    let tally = HaulTally::default();
    HaulCheckpoint::write(&checkpoint_path, settings, header, &tally)?;
    if target.is_forced() {
        storage.set_length(header.length)?;
        storage.sync()?;
    }
    Ok((History::after(storage, header.length, header, context.shared_monitor())?, tally))
}

/// Says why a haul of `count` soups with these `settings` cannot go on from `checkpoint`, if it
/// cannot.
fn conflict_with(checkpoint: &HaulCheckpoint, settings: &[String], count: u64) -> Option<String> {
    let soups = checkpoint.tally.soups;
    let mut pairs = checkpoint.settings.iter().zip(settings);
    if let Some((old, new)) = pairs.find(|(old, new)| old != new) {
        return Some(format!("already holds soups with {old}, not {new}"));
    }
    (soups > count).then(|| format!("already holds {soups} soups, which is more than {count}"))
}

/// Returns whether there is a file at `path` that starts as a table of soups does.
fn starts_with_header(path: &Path) -> bool {
    let mut start = [0; SOUP_TABLE_HEADER.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == SOUP_TABLE_HEADER.as_bytes()
}

/// Returns whether a file starts with the bytes that `prefix` describes.
fn starts_with(storage: &Storage, prefix: FilePrefix, context: &Context) -> Result<bool> {
    if storage.length()? < prefix.length {
        return Ok(false);
    }
    let mut found = FilePrefix::default();
    let mut buffer = vec![0; PIECE_BYTES as usize];
    while found.length < prefix.length {
        if context.monitor().stop_requested() {
            let path = storage.path().display();
            return Err(Error::cancelled(format_args!(
                "{path}: cancelled while it was being read"
            )));
        }
        let piece = &mut buffer[..PIECE_BYTES.min(prefix.length - found.length) as usize];
        storage.read_at(found.length, piece)?;
        found.extend(piece);
    }
    Ok(found == prefix)
}
