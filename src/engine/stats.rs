//! The `--stats` file: one row of generation and population, continued exactly by a retry.

use std::io::{BufRead, BufReader, Read, Write};
use std::num::NonZeroU64;
use std::path::Path;

use crate::board::Info;
use crate::context::Monitor;
use crate::error::{IoContext, Result};
use crate::files::{self, OutputFile, Storage};

const HEADER: &str = "generation,population\n";
const BUFFER_BYTES: usize = 1 << 16;
/// Two 20-digit numbers, a comma and a line end.
const LONGEST_ROW: u64 = 42;

pub struct StatsFile {
    every: NonZeroU64,
    rows: Vec<u8>,
    target: Target,
}

enum Target {
    File {
        storage: Storage,
        length: u64,
        is_durable: bool,
    },
    /// A pipe or a terminal, which cannot be continued.
    Stream(Box<OutputFile>),
}

impl StatsFile {
    /// Opens the file for a run that starts from `board`. If its rows lead up to that generation
    /// they are kept, and those beyond it dropped. Any other file is replaced.
    pub fn open(
        path: &Path,
        every: NonZeroU64,
        board: &Info,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        let (target, kept) = if OutputFile::is_stream(path) {
            (Target::Stream(Box::new(OutputFile::create(path)?)), Kept::default())
        } else {
            let storage = files::open_or_create(path)?;
            let mut kept = rows_up_to(&storage, board.generation)?;
            if !kept.leads_to(board, every) {
                kept = Kept::default();
                if board.generation > 0 {
                    let (path, generation) = (path.display(), board.generation);
                    monitor.warn(&format!("{path}: its rows do not lead to this board at generation {generation}; starting it afresh"));
                }
            }
            storage.set_length(kept.bytes)?;
            (Target::File { storage, length: kept.bytes, is_durable: false }, kept)
        };
        let mut stats = Self { every, rows: Vec::new(), target };
        if kept.bytes == 0 {
            stats.rows.extend(HEADER.bytes());
        }
        if kept.last_row.is_none_or(|(generation, _)| generation < board.generation) {
            stats.push(board.generation, board.population)?;
        }
        Ok(stats)
    }

    /// Only generations that are multiples of this have rows.
    pub fn every(&self) -> NonZeroU64 {
        self.every
    }

    /// Adds a row, if this generation has one.
    pub fn push(&mut self, generation: u64, population: u64) -> Result<()> {
        if generation % self.every == 0 {
            // Writing to a vector cannot fail.
            let _ = writeln!(self.rows, "{generation},{population}");
        }
        if self.rows.len() >= BUFFER_BYTES { self.write_rows() } else { Ok(()) }
    }

    /// Returns once every row so far would survive a power loss.
    pub fn make_durable(&mut self) -> Result<()> {
        self.write_rows()?;
        if let Target::File { storage, is_durable: is_durable @ false, .. } = &mut self.target {
            storage.sync()?;
            *is_durable = true;
        }
        Ok(())
    }

    fn write_rows(&mut self) -> Result<()> {
        match &mut self.target {
            _ if self.rows.is_empty() => {}
            Target::File { storage, length, is_durable } => {
                storage.write_at(*length, &self.rows)?;
                (*length, *is_durable) = (*length + self.rows.len() as u64, false);
            }
            Target::Stream(stream) => {
                match stream.write_all(&self.rows).or_cannot("write", stream.name()) {
                    // The reader has seen enough, but the board must still reach its generation.
                    Err(error) if error.io_kind() == Some(std::io::ErrorKind::BrokenPipe) => {}
                    written => written?,
                }
            }
        }
        self.rows.clear();
        Ok(())
    }
}

/// The sound beginning of an existing file.
#[derive(Default)]
struct Kept {
    bytes: u64,
    last_row: Option<(u64, u64)>,
}

impl Kept {
    /// Whether the next row for `board` follows these with no gap and no contradiction.
    fn leads_to(&self, board: &Info, every: NonZeroU64) -> bool {
        match self.last_row {
            None => true,
            Some((generation, population)) if generation == board.generation => {
                population == board.population
            }
            Some((generation, _)) => board.generation - generation <= every.get(),
        }
    }
}

/// Reads as far as the last whole row at or before `limit`. A crash can leave anything after that.
fn rows_up_to(storage: &Storage, limit: u64) -> Result<Kept> {
    let (mut reader, mut line, mut kept) =
        (BufReader::new(storage.file()), Vec::new(), Kept::default());
    loop {
        line.clear();
        reader
            .by_ref()
            .take(LONGEST_ROW)
            .read_until(b'\n', &mut line)
            .or_cannot("read", storage.path())?;
        let follows = |&(generation, _): &(u64, u64)| {
            generation <= limit && kept.last_row.is_none_or(|(last, _)| last < generation)
        };
        match parse_row(&line).filter(follows) {
            None if kept.bytes == 0 && line == HEADER.as_bytes() => {}
            Some(row) if kept.bytes > 0 => kept.last_row = Some(row),
            _ => return Ok(kept),
        }
        kept.bytes += line.len() as u64;
    }
}

fn parse_row(line: &[u8]) -> Option<(u64, u64)> {
    let (generation, population) =
        str::from_utf8(line).ok()?.strip_suffix('\n')?.split_once(',')?;
    Some((generation.parse().ok()?, population.parse().ok()?))
}
