//! Follows a file of statistics for the page's plot. Each request reads only the rows that have
//! been added since the last.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::error::{Error, IoContext, Result};
use crate::jobs::stats::reader::StatsReader;
use crate::jobs::stats::thinned::{Stretch, ThinnedRows};
use crate::render::AxisScale;

/// The most bytes that one request reads. The page asks again while there is more.
const MOST_READ: u64 = 8 << 20;
/// The most bytes in a line, which is far more than the nine numbers of a row need.
const LONGEST_LINE: u64 = 1000;
/// The most stretches of rows that the page is sent.
const MOST_STRETCHES: usize = 512;

/// Follows a file of statistics as a job writes it. It holds the thinned rows that have been read
/// so far, and the place in the file to go on from.
pub struct LivePlot {
    path: PathBuf,
    /// The inode of the file that was read, which shows whether another file has taken its name.
    inode: u64,
    /// The offset in the file at which the next line starts.
    offset: u64,
    /// The last line that was read. A retried job may cut the file and write other rows, which
    /// shows in that this line is no longer at its place.
    last_line: Vec<u8>,
    reader: StatsReader,
    rows: ThinnedRows,
}

impl LivePlot {
    /// Starts to follow the file at `path`, which need not exist yet.
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            inode: 0,
            offset: 0,
            last_line: Vec::new(),
            reader: StatsReader::new(path, &[]),
            rows: ThinnedRows::new(AxisScale::Linear, MOST_STRETCHES),
        }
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
        if inode != self.inode || !self.is_still_in(&file) {
            *self = Self { inode, ..Self::new(&self.path) };
        }
        let start = file.seek(SeekFrom::Start(self.offset)).or_cannot("read", &self.path)?;
        let mut fault = self.read(BufReader::new(file.take(MOST_READ))).err();
        let mut headings = Vec::new();
        match self.reader.headings() {
            Ok(of_values) => headings = [&["generation".into()], of_values].concat(),
            Err(missing) if self.offset > 0 => fault = fault.or(Some(missing)),
            Err(_) => {}
        }
        Ok(json!({
            "headings": headings,
            "stretches": self.rows.stretches().iter().map(ranges_of).collect::<Vec<_>>(),
            "has_more": self.offset - start > MOST_READ - LONGEST_LINE,
            "remark": fault.map(|fault| fault.to_string()),
        }))
    }

    /// Returns the JSON for a file that does not exist yet.
    fn waiting(&self) -> Value {
        let remark = format!("Waiting for {}.", self.path.display());
        json!({ "headings": [], "stretches": [], "has_more": false, "remark": remark })
    }

    /// Adds every whole line of `input`. A last line that is only half written is left for later.
    fn read(&mut self, mut input: impl BufRead) -> Result<()> {
        let mut line = Vec::new();
        loop {
            line.clear();
            let read = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            let length = read.or_cannot("read", &self.path)? as u64;
            if !line.ends_with(b"\n") {
                let too_long = || self.reader.error("it is too long for a row of statistics");
                return if length < LONGEST_LINE { Ok(()) } else { Err(too_long()) };
            }
            if let Some(row) = self.reader.read_line(&line)? {
                self.rows.add(row);
            }
            self.offset += length;
            std::mem::swap(&mut self.last_line, &mut line);
        }
    }

    /// Returns whether `file` still has the last line that was read, at the same place.
    fn is_still_in(&self, file: &File) -> bool {
        let mut found = vec![0; self.last_line.len()];
        file.read_exact_at(&mut found, self.offset - self.last_line.len() as u64).is_ok()
            && found == self.last_line
    }
}

/// Returns the least and the greatest generation in `stretch`, and then those of each column's
/// values.
fn ranges_of(stretch: &Stretch) -> Vec<[f64; 2]> {
    let generations = [stretch.first_generation, stretch.columns[0].last.generation];
    let values = stretch.columns.iter().map(|column| [column.least.value, column.greatest.value]);
    [generations.map(|generation| generation as f64)].into_iter().chain(values).collect()
}
