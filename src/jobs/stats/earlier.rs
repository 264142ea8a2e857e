//! Which rows of an existing statistics file belong to the board that a run starts from.

use std::io::{self, BufRead, BufReader, Read};

use super::StatsFile;
use crate::engine::SampleTimes;
use crate::store::{FilePrefix, Info, OwnStats};

/// The most bytes in a row: nine numbers of 20 characters, each with a comma or a line end.
const LONGEST_LINE: u64 = 9 * 21;

/// The rows that a run finds at the start of its statistics file, and whether they are the board's
/// own.
pub enum EarlierRows {
    /// The file has no row to go on from, and none from before the run's first generation.
    None,
    /// The run goes on from the row of `last_generation`, which ends `prefix`.
    Continued { prefix: FilePrefix, last_generation: u64 },
    /// The rows are the board's own, but an edit or a gap lies between them and the board's present
    /// state.
    Interrupted,
    /// The rows are not known to be the board's own.
    Foreign,
}

impl EarlierRows {
    /// Reads `file` for a run that starts from `board`. `own` is what the board's last commit has
    /// recorded of its statistics, and `times` are the generations that the run takes rows at.
    pub fn find(
        file: impl Read,
        board: &Info,
        own: OwnStats,
        settings: &StatsFile,
        times: &SampleTimes,
    ) -> io::Result<Self> {
        let mut rows = Rows::after_header(file, &settings.header())?;
        let mut has_older_row = false;
        let mut last_own = None;
        while let Some(row) = rows.next()?
            && row.generation <= board.generation
        {
            has_older_row |= row.generation < board.generation;
            let is_own = match own {
                OwnStats::Known { prefix, .. } => row.prefix == prefix,
                // An earlier release kept no record of its file in the board. A file with a row
                // from before the board's generation is taken to be the one that its job was
                // writing.
                OwnStats::NotStored => has_older_row,
                // The board has no record of any rows, so the user's request to carry on decides.
                OwnStats::Unknown => has_older_row && settings.carry_on,
            };
            if is_own {
                last_own = Some(row);
            }
        }

        let is_edited = matches!(own, OwnStats::Known { is_edited: true, .. });
        Ok(match last_own {
            Some(row) if settings.carry_on || (!is_edited && row.leads_to(board, times)) => {
                Self::Continued { prefix: row.prefix, last_generation: row.generation }
            }
            Some(_) if has_older_row => Self::Interrupted,
            None if has_older_row => Self::Foreign,
            _ => Self::None,
        })
    }
}

/// The parts of an existing row that tell whether it belongs to a board.
struct Row {
    generation: u64,
    population: u64,
    /// The file up to the end of this row.
    prefix: FilePrefix,
}

impl Row {
    /// Returns whether the next row for `board` follows this one with no gap and no contradiction.
    fn leads_to(&self, board: &Info, times: &SampleTimes) -> bool {
        let distance = board.generation - self.generation;
        match times {
            _ if distance == 0 => self.population == board.population,
            SampleTimes::Every(every) => distance <= every.get(),
            SampleTimes::Listed { .. } => {
                times.next_after(self.generation).is_none_or(|next| next >= board.generation)
            }
        }
    }
}

/// The rows of a file, as far as the first line that is not one.
struct Rows<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    /// The part of the file that has been read so far.
    prefix: FilePrefix,
    has_header: bool,
}

impl<R: Read> Rows<R> {
    /// Reads the first line of `file`. A file that does not start with `header` counts as having no
    /// rows.
    fn after_header(file: R, header: &str) -> io::Result<Self> {
        let mut rows = Self {
            reader: BufReader::new(file),
            line: Vec::new(),
            prefix: FilePrefix::default(),
            has_header: false,
        };
        rows.read_line()?;
        rows.has_header = rows.line == header.as_bytes();
        Ok(rows)
    }

    /// Reads the next line, and returns it if it is a row.
    fn next(&mut self) -> io::Result<Option<Row>> {
        if !self.has_header {
            return Ok(None);
        }
        self.read_line()?;
        Ok(self.parse_line())
    }

    /// Reads the next line into `line`, or as much of it as the longest row has.
    fn read_line(&mut self) -> io::Result<()> {
        self.line.clear();
        (&mut self.reader).take(LONGEST_LINE).read_until(b'\n', &mut self.line)?;
        self.prefix.extend(&self.line);
        Ok(())
    }

    /// Returns the line that was read last as a row, if it is complete and holds only numbers.
    fn parse_line(&self) -> Option<Row> {
        let mut numbers = str::from_utf8(&self.line).ok()?.strip_suffix('\n')?.split(',');
        let generation = numbers.next()?.parse().ok()?;
        let population = numbers.next()?.parse().ok()?;
        let is_all_numbers = numbers.all(|number| number.parse::<i128>().is_ok());
        is_all_numbers.then_some(Row { generation, population, prefix: self.prefix })
    }
}
