//! Reads a file of statistics, and thins it to what a plot can show. Each request reads only the
//! rows that have been added since the last.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::error::{Error, IoContext, Result};

/// The most bytes that one request reads. The page asks again while there is more.
const MOST_READ: u64 = 8 << 20;
/// The most bytes in a line, which is far more than the nine numbers of a row need.
const LONGEST_LINE: u64 = 1000;
/// The most stretches that are kept. Beyond that, neighbours are merged in pairs.
const MOST_STRETCHES: usize = 512;

/// Follows a file of statistics as a job writes it.
pub struct Plot {
    path: PathBuf,
    rows: ThinnedRows,
}

/// The thinned rows that have been read so far, and the place in the file to go on from.
#[derive(Default)]
pub struct ThinnedRows {
    /// The inode of the file that was read, which shows whether another file has taken its name.
    inode: u64,
    /// The offset in the file at which the next line starts.
    offset: u64,
    /// The number of lines read, including the heading.
    lines: u64,
    /// The last line that was read. A retried job may cut the file and write other rows, which
    /// shows in that this line is no longer at its place.
    last_line: Vec<u8>,
    /// The names of the columns, of which the first is `generation`.
    headings: Vec<String>,
    stretches: Vec<Stretch>,
    /// The base-2 logarithm of the number of rows in every stretch but the last.
    rows_log2: u32,
}

/// Some consecutive rows, as each column's least and greatest value, so that no peak is lost.
#[derive(Clone)]
struct Stretch {
    rows: u64,
    ranges: Vec<[f64; 2]>,
}

impl Plot {
    pub fn new(path: PathBuf) -> Self {
        Self { path, rows: ThinnedRows::default() }
    }

    /// Reads the rows that have been added, and returns all the stretches as JSON for the page. It
    /// starts again from the top if the file has been replaced or rewritten.
    pub fn refreshed(&mut self) -> Result<Value> {
        if !self.path.exists() {
            return Ok(self.waiting());
        }
        // Opening a pipe would wait for a writer.
        if !self.path.metadata().or_cannot("open", &self.path)?.is_file() {
            return Err(Error::data(&self.path, "it is not a plain file"));
        }
        let mut file = File::open(&self.path).or_cannot("open", &self.path)?;
        let inode = file.metadata().or_cannot("read", &self.path)?.ino();
        if inode != self.rows.inode || !self.rows.is_still_in(&file) {
            self.rows = ThinnedRows { inode, ..ThinnedRows::default() };
        }
        let start = file.seek(SeekFrom::Start(self.rows.offset)).or_cannot("read", &self.path)?;
        let fault =
            self.rows.read(BufReader::new(file.take(MOST_READ))).err().map(|error| {
                format!("{}: line {}: {error}", self.path.display(), self.rows.lines + 1)
            });
        let ThinnedRows { headings, stretches, offset, .. } = &self.rows;
        Ok(json!({
            "headings": headings,
            "stretches": stretches.iter().map(|stretch| &stretch.ranges).collect::<Vec<_>>(),
            "has_more": offset - start > MOST_READ - LONGEST_LINE,
            "remark": fault,
        }))
    }

    /// Returns the JSON for a file that does not exist yet.
    fn waiting(&self) -> Value {
        let remark = format!("Waiting for {}.", self.path.display());
        json!({ "headings": [], "stretches": [], "has_more": false, "remark": remark })
    }
}

impl ThinnedRows {
    /// Adds every whole line of `input`. A last line that is only half written is left for later.
    pub fn read(&mut self, mut input: impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        loop {
            line.clear();
            let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64;
            if length < LONGEST_LINE && !line.ends_with(b"\n") {
                return Ok(());
            }
            let text = str::from_utf8(&line).ok().filter(|text| text.ends_with('\n'));
            text.and_then(|text| self.add_line(text.trim())).ok_or_else(|| {
                let expected = if self.lines == 0 { "heading" } else { "row" };
                io::Error::other(format!("it is no {expected} that `step --stats` writes"))
            })?;
            self.offset += length;
            self.lines += 1;
            std::mem::swap(&mut self.last_line, &mut line);
        }
    }

    /// Adds the heading or a row. It returns `None` if the line is malformed.
    fn add_line(&mut self, line: &str) -> Option<()> {
        if self.lines == 0 {
            if !line.starts_with("generation,") {
                return None;
            }
            self.headings = line.split(',').map(String::from).collect();
            return Some(());
        }
        if line.is_empty() {
            return Some(());
        }
        let number = |text: &str| text.parse::<i128>().ok().map(|number| [number as f64; 2]);
        let ranges: Vec<_> = line.split(',').map(number).collect::<Option<_>>()?;
        if ranges.len() != self.headings.len() {
            return None;
        }
        self.add(Stretch { rows: 1, ranges });
        Some(())
    }

    /// Adds one row to the last stretch, or starts another. If there are then too many stretches,
    /// their number is halved.
    fn add(&mut self, row: Stretch) {
        match self.stretches.last_mut() {
            Some(last) if last.rows < 1 << self.rows_log2 => last.absorb(&row),
            _ => self.stretches.push(row),
        }
        if self.stretches.len() > MOST_STRETCHES {
            let merged = self.stretches.chunks(2).map(|pair| {
                let mut first = pair[0].clone();
                if let Some(second) = pair.get(1) {
                    first.absorb(second);
                }
                first
            });
            self.stretches = merged.collect();
            self.rows_log2 += 1;
        }
    }

    /// Returns whether `file` still has the last line that was read, at the same place.
    fn is_still_in(&self, file: &File) -> bool {
        let mut found = vec![0; self.last_line.len()];
        file.read_exact_at(&mut found, self.offset - self.last_line.len() as u64).is_ok()
            && found == self.last_line
    }
}

impl Stretch {
    /// Widens this stretch to cover the rows of `later` too.
    fn absorb(&mut self, later: &Self) {
        self.rows += later.rows;
        for ([least, most], [low, high]) in self.ranges.iter_mut().zip(&later.ranges) {
            (*least, *most) = (least.min(*low), most.max(*high));
        }
    }
}
