//! An index of a statistics file, which gives the rows of any range of generations without reading
//! the whole file again.
//!
//! The rows are cut into a bounded number of *segments* with equally many rows. The index has the
//! outline of each segment and its place in the file. A plot takes the outline of a segment that is
//! narrower than a pixel, and reads the rows of the others.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use crate::error::{IoContext, Result};
use crate::jobs::stats::gaps::Gaps;
use crate::jobs::stats::reader::{StatsReader, StatsRow};
use crate::jobs::stats::thinned::{Stretch, ThinnedRows};
use crate::render::DataPoint;
use crate::store::FilePrefix;

/// The most new bytes that are indexed at a time.
const MOST_READ: u64 = 16 << 20;
/// The most bytes in a line, which is far more than the nine numbers of a row need.
const LONGEST_LINE: u64 = 1000;
/// The most segments, which is an even number. They take from 1 to 6 MB, by the number of columns.
const MOST_SEGMENTS: usize = 8192;
/// The number of bytes that are asked of the system at a time.
const BUFFER_BYTES: usize = 1 << 16;

/// The index of the lines that have been read from the start of a statistics file.
pub struct RowIndex {
    path: PathBuf,
    reader: StatsReader,
    /// The lines that have been read.
    indexed: FilePrefix,
    segments: Vec<RowSegment>,
    /// The number of rows in each segment but the last.
    rows_per_segment: u64,
    rows: u64,
    gaps: Gaps,
}

/// Some consecutive rows of the file.
struct RowSegment {
    /// The part of the file before the first of these rows.
    before: FilePrefix,
    stretch: Stretch,
}

/// The nearest row on each side of a range of generations, as a point of one column.
#[derive(Default)]
pub struct RowsBeside {
    pub before: Option<DataPoint>,
    pub after: Option<DataPoint>,
}

impl RowIndex {
    /// Returns the index of no lines of the file at `path`.
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            reader: StatsReader::new(path, &[]),
            indexed: FilePrefix::default(),
            segments: Vec::new(),
            rows_per_segment: 1,
            rows: 0,
            gaps: Gaps::new(),
        }
    }

    /// Returns the length and the checksum of the lines that have been read.
    pub fn indexed(&self) -> FilePrefix {
        self.indexed
    }

    /// Returns the headings of the columns besides the generation, if they have been read.
    pub fn headings(&self) -> &[String] {
        self.reader.headings().unwrap_or_default()
    }

    /// Returns the gaps among the rows.
    pub fn gaps(&self) -> &Gaps {
        &self.gaps
    }

    /// Returns the generations from the first row to the last, if there are rows.
    pub fn generations(&self) -> Option<RangeInclusive<u64>> {
        let first = self.segments.first()?.stretch.first_generation;
        Some(first..=self.segments.last()?.stretch.last_generation())
    }

    /// Indexes more whole lines of `file`, and returns whether it stopped short of the end. A last
    /// line that is only half written is left for later.
    pub fn read_on(&mut self, file: &File) -> Result<bool> {
        let start = self.indexed.length;
        let mut input = self.bytes_of(file, start..start + MOST_READ)?;
        let mut line = Vec::new();
        loop {
            line.clear();
            let read = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            if read.or_cannot("read", &self.path)? as u64 == LONGEST_LINE {
                return Err(self.reader.error("it is too long for a row of statistics"));
            }
            if !line.ends_with(b"\n") {
                break;
            }
            self.add_line(&line)?;
        }
        if self.indexed.length > 0 {
            self.reader.headings()?;
        }
        Ok(self.indexed.length - start > MOST_READ - LONGEST_LINE)
    }

    /// Adds the next line of the file.
    fn add_line(&mut self, line: &[u8]) -> Result<()> {
        if let Some(row) = self.reader.read_line(line)? {
            self.gaps.add(row.generation);
            match self.segments.last_mut() {
                Some(last) if !self.rows.is_multiple_of(self.rows_per_segment) => {
                    last.stretch.add(&row);
                }
                _ => self
                    .segments
                    .push(RowSegment { before: self.indexed, stretch: Stretch::of(&row) }),
            }
            self.rows += 1;
            if self.rows == self.rows_per_segment * MOST_SEGMENTS as u64 {
                self.join_pairs_of_segments();
            }
        }
        self.indexed.extend(line);
        Ok(())
    }

    /// Halves the number of segments.
    fn join_pairs_of_segments(&mut self) {
        self.rows_per_segment *= 2;
        let mut is_second = false;
        self.segments.dedup_by(|later, earlier| {
            is_second = !is_second;
            if is_second {
                earlier.stretch.join(&later.stretch);
            }
            is_second
        });
    }

    /// Returns whether `file` still starts with the very bytes that were indexed. It reads them
    /// all, because two runs may differ in any one row.
    pub fn is_start_of(&self, file: &File) -> Result<bool> {
        Ok(self.extended(file, FilePrefix::default(), self.indexed.length)? == self.indexed)
    }

    /// Returns whether the indexed lines of `file` start with `prefix`.
    pub fn starts_with(&self, file: &File, prefix: FilePrefix) -> Result<bool> {
        if prefix.length > self.indexed.length {
            return Ok(false);
        }
        let count = self.segments.partition_point(|segment| segment.before.length <= prefix.length);
        let known = self.segments[..count].last().map(|segment| segment.before);
        Ok(self.extended(file, known.unwrap_or_default(), prefix.length)? == prefix)
    }

    /// Lengthens a `prefix` of `file` to `length`, or to the file's end if that comes first.
    fn extended(&self, file: &File, mut prefix: FilePrefix, length: u64) -> Result<FilePrefix> {
        let mut input = self.bytes_of(file, prefix.length..length)?;
        loop {
            let bytes = input.fill_buf().or_cannot("read", &self.path)?;
            if bytes.is_empty() {
                return Ok(prefix);
            }
            prefix.extend(bytes);
            let count = bytes.len();
            input.consume(count);
        }
    }

    /// Adds the rows within `generations` to `thinned`, and returns the values of `column` in the
    /// rows beside them. It reads no more segments than `thinned` has room for stretches, and those
    /// at the two ends.
    pub fn thin(
        &self,
        file: &File,
        generations: &RangeInclusive<u64>,
        column: usize,
        thinned: &mut ThinnedRows,
    ) -> Result<RowsBeside> {
        let mut beside = RowsBeside::default();
        for (at, RowSegment { stretch, .. }) in self.segments.iter().enumerate() {
            if stretch.last_generation() < *generations.start() {
                beside.before = Some(stretch.columns[column].last);
            } else if stretch.first_generation > *generations.end() {
                beside.after.get_or_insert(stretch.columns[column].first);
                break;
            } else if thinned.can_take_whole(stretch, generations) {
                thinned.add_stretch(stretch);
            } else {
                self.read_segment(file, at, |row| {
                    let point = DataPoint { generation: row.generation, value: row.values[column] };
                    if row.generation < *generations.start() {
                        beside.before = Some(point);
                    } else if row.generation > *generations.end() {
                        beside.after.get_or_insert(point);
                    } else {
                        thinned.add(row);
                    }
                })?;
            }
        }
        Ok(beside)
    }

    /// Returns the value of `column` in the row of `generation`, if there is such a row.
    pub fn value_at(&self, file: &File, generation: u64, column: usize) -> Result<Option<f64>> {
        let at = self.segments.partition_point(|own| own.stretch.last_generation() < generation);
        let mut value = None;
        if at < self.segments.len() {
            self.read_segment(file, at, |row| {
                if row.generation == generation {
                    value = Some(row.values[column]);
                }
            })?;
        }
        Ok(value)
    }

    /// Reads the segment with the number `at` from `file`, and gives each row to `take`.
    fn read_segment(&self, file: &File, at: usize, mut take: impl FnMut(StatsRow)) -> Result<()> {
        let end = self.segments.get(at + 1).map_or(self.indexed, |next| next.before);
        let mut input = self.bytes_of(file, self.segments[at].before.length..end.length)?;
        let mut reader = self.reader.for_earlier_rows();
        let mut line = Vec::new();
        loop {
            line.clear();
            let read = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line);
            if read.or_cannot("read", &self.path)? == 0 {
                return Ok(());
            }
            if let Some(row) = reader.read_line(&line)? {
                take(row);
            }
        }
    }

    /// Returns a reader of the bytes of `file` at `offsets`.
    fn bytes_of<'a>(
        &self,
        mut file: &'a File,
        offsets: Range<u64>,
    ) -> Result<impl BufRead + use<'a>> {
        file.seek(SeekFrom::Start(offsets.start)).or_cannot("read", &self.path)?;
        Ok(BufReader::with_capacity(BUFFER_BYTES, file.take(offsets.end - offsets.start)))
    }
}
