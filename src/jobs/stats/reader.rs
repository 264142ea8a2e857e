//! Reads the numbers in a statistics file, line by line, for a plot or for the viewer.
//!
//! The file may have been through a spreadsheet or another program. So this reader is lenient,
//! where the one in `earlier.rs` accepts only the very bytes that a job wrote.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::Column;
use crate::cells::parse_count;
use crate::error::{Error, Result};
use crate::formats::{parse, quote};

/// The heading of the column that every statistics file has.
const GENERATION: &str = "generation";
/// The bytes that may stand between fields. A file uses only one of them.
const SEPARATORS: [u8; 5] = *b",;\t| ";
/// The start of a line among the rows that is a comment. Without its space, it could be the start
/// of a spreadsheet's error, such as `#N/A`.
const COMMENT_MARK: &[u8] = b"# ";
/// The most lines, such as a title, that may come before the headings.
const MOST_TITLE_LINES: u64 = 20;
/// The most columns that are read at once. More could not be told apart in a plot.
const MOST_COLUMNS: usize = 10;
/// No number may be larger than this, which is far beyond any count of cells.
const LARGEST_NUMBER: f64 = 1e30;
/// A number that is smaller than this counts as 0, which keeps an axis within the range of floats.
const SMALLEST_NUMBER: f64 = 1e-30;

/// Turns the lines of a statistics file into rows of numbers.
#[derive(Clone)]
pub struct StatsReader {
    /// What messages call the file.
    name: PathBuf,
    /// The headings of the columns to read. If there are none, the reader chooses.
    wanted: Vec<String>,
    /// The number of lines that have been accepted.
    lines: u64,
    /// The places of the columns, once the line of headings has been read.
    layout: Option<RowLayout>,
    last_generation: u64,
    /// The values of the last row.
    values: Vec<f64>,
}

/// One row of a statistics file.
pub struct StatsRow<'a> {
    pub generation: u64,
    /// A value for each of the reader's [headings](StatsReader::headings).
    pub values: &'a [f64],
}

/// What the line of headings says about the rows.
#[derive(Clone)]
struct RowLayout {
    separator: u8,
    /// What each field of a row is for.
    fields: Vec<FieldUse>,
    /// The headings of the columns that are read, besides the generation.
    headings: Vec<String>,
}

/// What the reader does with one field of each row.
#[derive(Clone, Copy, PartialEq)]
enum FieldUse {
    Ignored,
    Generation,
    /// The field is the row's value at `index`. It `is_whole` in the columns that lifeband writes.
    Value {
        index: usize,
        is_whole: bool,
    },
}

impl StatsReader {
    /// Returns a reader of the `wanted` columns. The name of a [`Column`] stands for all its
    /// headings. If none is wanted, it reads those that a job has written, and not those that
    /// somebody has added, which may hold anything.
    pub fn new(name: &Path, wanted: &[String]) -> Self {
        let mut headings = Vec::new();
        for name in wanted {
            let own = match name.parse::<Column>() {
                Ok(column) => column.headings().iter().map(|&heading| heading.into()).collect(),
                Err(_) => vec![heading_in(name.as_bytes())],
            };
            for heading in own {
                if !headings.contains(&heading) {
                    headings.push(heading);
                }
            }
        }
        Self {
            name: name.into(),
            wanted: headings,
            lines: 0,
            layout: None,
            last_generation: 0,
            values: Vec::new(),
        }
    }

    /// Returns a reader for going over some of the rows again that this one has read.
    #[cfg(feature = "viewer")]
    pub fn for_earlier_rows(&self) -> Self {
        Self { last_generation: 0, ..self.clone() }
    }

    /// Returns the headings of the values in a row. It fails if the lines so far had no headings.
    pub fn headings(&self) -> Result<&[String]> {
        let layout = self.layout.as_ref().ok_or_else(|| self.missing_headings())?;
        Ok(&layout.headings)
    }

    /// Returns the number of the line that is to be read next, counted from 1.
    pub fn next_line_number(&self) -> u64 {
        self.lines + 1
    }

    /// Reads the next line, and returns its row if it is one. A line that fails does not count as
    /// read.
    pub fn read_line(&mut self, line: &[u8]) -> Result<Option<StatsRow<'_>>> {
        let is_filler = |byte: &u8| SEPARATORS.contains(byte) || b"\"\r\n".contains(byte);
        let generation = if self.layout.is_none() {
            self.layout = self.layout_in(line)?;
            None
        } else if line.iter().all(is_filler) || line.starts_with(COMMENT_MARK) {
            None
        } else {
            Some(self.read_row(line).map_err(|fault| self.error(fault))?)
        };
        self.lines += 1;
        Ok(generation.map(|generation| StatsRow { generation, values: &self.values }))
    }

    /// Returns an error about the line that is to be read next.
    pub fn error(&self, fault: impl Display) -> Error {
        Error::data(&self.name, format_args!("line {}: {fault}", self.next_line_number()))
    }

    /// Returns the error for a file that does not start with headings.
    fn missing_headings(&self) -> Error {
        let fault = "it is not a file of statistics, which has headings such as \
                     generation,population above its rows";
        Error::data(&self.name, fault)
    }

    /// Returns the layout that `line` gives the rows, or `None` if it is not the line of headings.
    fn layout_in(&self, line: &[u8]) -> Result<Option<RowLayout>> {
        // NumPy writes the headings as a comment.
        let line = line.strip_prefix(b"#").unwrap_or(line).trim_ascii_end();
        let found = SEPARATORS.into_iter().find_map(|separator| {
            let all: Vec<String> = fields(line, separator).map(heading_in).collect();
            // A title may speak of a generation too, but does not start with that word.
            let searched = if separator == b' ' { 1 } else { all.len() };
            let has_generation = all.iter().take(searched).any(|heading| heading == GENERATION);
            (has_generation && all.len() > 1).then_some((separator, all))
        });
        let Some((separator, all)) = found else {
            let may_be_title = self.lines < MOST_TITLE_LINES;
            return if may_be_title { Ok(None) } else { Err(self.missing_headings()) };
        };

        let headings = self.choose_among(&all)?;
        let is_read = |heading: &String| heading == GENERATION || headings.contains(heading);
        if let Some(at) =
            (0..all.len()).find(|&at| is_read(&all[at]) && all[..at].contains(&all[at]))
        {
            return Err(self.error(format_args!("two columns are called {:?}", all[at])));
        }
        let use_of = |heading: &String| match headings.iter().position(|read| read == heading) {
            Some(index) => FieldUse::Value { index, is_whole: is_written_by_jobs(heading) },
            None if heading == GENERATION => FieldUse::Generation,
            None => FieldUse::Ignored,
        };
        Ok(Some(RowLayout { separator, fields: all.iter().map(use_of).collect(), headings }))
    }

    /// Returns the headings of the columns to read, in a file that has `all`.
    fn choose_among(&self, all: &[String]) -> Result<Vec<String>> {
        let is_offered = |heading: &&String| !heading.is_empty() && *heading != GENERATION;
        let offered: Vec<String> = all.iter().filter(is_offered).cloned().collect();
        if offered.is_empty() {
            return Err(self.error("there is no column besides the generation"));
        }
        if let Some(missing) = self.wanted.iter().find(|wanted| !offered.contains(wanted)) {
            let reason =
                format!("there is no column {missing:?} to plot; it has {}", offered.join(", "));
            return Err(Error::refusal(&self.name, reason));
        }
        let of_job: Vec<String> =
            offered.iter().filter(|heading| is_written_by_jobs(heading)).cloned().collect();
        let chosen = if !self.wanted.is_empty() {
            self.wanted.clone()
        } else if !of_job.is_empty() {
            of_job
        } else {
            offered
        };
        if chosen.len() > MOST_COLUMNS {
            let reason = format!(
                "a plot has room for {MOST_COLUMNS} columns, not {}; choose some",
                chosen.len()
            );
            return Err(Error::refusal(&self.name, reason));
        }
        Ok(chosen)
    }

    /// Reads a row into `self.values`, and returns its generation or what is wrong with it.
    fn read_row(&mut self, line: &[u8]) -> Result<u64, String> {
        let layout = self.layout.as_ref().expect("the headings come first");
        self.values.resize(layout.headings.len(), 0.0);
        let mut generation = 0;
        let mut row = fields(line, layout.separator);
        for (at, &field_use) in layout.fields.iter().enumerate() {
            match (field_use, row.next()) {
                (FieldUse::Ignored, _) => {}
                (_, None) => return Err(format!("the row ends after {at} of its columns")),
                (FieldUse::Generation, Some(text)) => {
                    generation = parse_generation(text)
                        .ok_or_else(|| format!("{} is not a generation", quote(text)))?;
                }
                (FieldUse::Value { index, is_whole }, Some(text)) => {
                    self.values[index] = parse_value(text, is_whole).ok_or_else(|| {
                        let kind = if is_whole { "plain whole number" } else { "number" };
                        let heading = &layout.headings[index];
                        format!("{} in the column {heading} is not a {kind}", quote(text))
                    })?;
                }
            }
        }
        if row.any(|field| !field.is_empty()) {
            return Err("the row has more fields than there are headings".into());
        }
        if generation < self.last_generation {
            return Err(format!(
                "generation {generation} comes after {}; the rows must be those of one run, in \
                 order",
                self.last_generation
            ));
        }
        self.last_generation = generation;
        Ok(generation)
    }
}

/// Lists the fields of `line`, without the white space and the quotes around them.
fn fields(line: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut is_in_quotes = false;
    let ends_field = move |&byte: &u8| {
        is_in_quotes ^= byte == b'"';
        byte == separator && !is_in_quotes
    };
    // Columns that are lined up with spaces have several between them.
    let is_field = move |field: &&[u8]| separator != b' ' || !field.is_empty();
    line.split(ends_field).map(<[u8]>::trim_ascii).filter(is_field).map(|field| match field {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        bare => bare,
    })
}

/// Returns a heading in the form in which it is compared and shown: in lower case, and without
/// control codes or a byte order mark.
fn heading_in(field: &[u8]) -> String {
    let is_invisible = |letter: char| letter.is_control() || letter == '\u{feff}';
    String::from_utf8_lossy(field).replace(is_invisible, "").trim().to_lowercase()
}

/// Returns whether `heading` is one that a job writes above its counts.
fn is_written_by_jobs(heading: &str) -> bool {
    heading == "population" || Column::all().any(|column| column.headings().contains(&heading))
}

/// Parses a generation exactly, even if it is written as `1E+06` or `30.0`.
fn parse_generation(text: &[u8]) -> Option<u64> {
    let as_count = || parse_count(str::from_utf8(text).ok()?).ok();
    let as_float = || u64::try_from(parse_value(text, true)? as i128).ok();
    parse(text).or_else(as_count).or_else(as_float)
}

/// Parses a number. One that `is_whole` may have neither a fraction nor three digits after a point,
/// because some countries write a thousand as `1.000`.
fn parse_value(text: &[u8], is_whole: bool) -> Option<f64> {
    let value = parse::<f64>(text).filter(|value| value.abs() <= LARGEST_NUMBER)?;
    let may_have_thousands = matches!(text, [.., b'.', _, b'0'..=b'9', b'0'..=b'9']);
    if is_whole && (value.fract() != 0.0 || may_have_thousands) {
        return None;
    }
    Some(if value.abs() < SMALLEST_NUMBER { 0.0 } else { value })
}
