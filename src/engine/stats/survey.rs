//! What an existing statistics file holds, as seen from the run that is about to write it.

use std::io::{self, BufRead, BufReader, Read};

use super::StatsOptions;

/// Nine numbers of 20 characters, each with a comma or a line end.
pub const LONGEST_ROW: u64 = 9 * 21;
/// Fewer bytes of a torn write than this can look like text by chance.
const SHORTEST_NOTE: usize = 8;

#[derive(Clone, Copy)]
pub struct Row {
    pub generation: u64,
    pub population: u64,
}

impl Row {
    pub fn parse(line: &[u8]) -> Option<Self> {
        let mut numbers = str::from_utf8(line).ok()?.strip_suffix('\n')?.split(',');
        let (generation, population) =
            (numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
        numbers
            .all(|number| number.parse::<i128>().is_ok())
            .then_some(Self { generation, population })
    }
}

/// A row, and the offset at which it ends.
#[derive(Clone, Copy)]
pub struct Mark {
    pub row: Row,
    pub end: u64,
}

#[derive(Default)]
pub struct Survey {
    pub has_header: bool,
    /// The last of the sound rows that run from the header to the start of the run.
    pub behind: Option<Mark>,
    /// The last of the later rows that the run will come to, and so can check.
    pub ahead: Option<Mark>,
    /// Whether there is anything else, apart from what a crash leaves.
    pub has_more: bool,
}

impl Survey {
    /// Reads `file` for a run from generation `start`.
    pub fn of(file: impl Read, start: u64, options: &StatsOptions) -> io::Result<Self> {
        let (header, StatsOptions { target, every, .. }) = (options.header(), options);
        let commas = |line: &[u8]| line.iter().filter(|&&byte| byte == b',').count();
        let (mut reader, mut line) = (BufReader::new(file), Vec::new());
        read_line(&mut reader, &mut line)?;
        if line != header.as_bytes() {
            return Ok(Self {
                has_more: !is_torn_header(&line, &header, reader)?,
                ..Self::default()
            });
        }
        let mut survey = Self { has_header: true, ..Self::default() };
        let (mut end, mut has_text, mut has_noise) = (line.len() as u64, false, false);
        let mut is_unbroken = true;
        while read_line(&mut reader, &mut line)? {
            end += line.len() as u64;
            let Some(row) =
                Row::parse(&line).filter(|_| commas(&line) == commas(header.as_bytes()))
            else {
                is_unbroken = false;
                has_text |= is_note(&line);
                has_noise |= is_noise(&line);
                continue;
            };
            let last = survey.ahead.or(survey.behind);
            let ascends = last.is_none_or(|last| last.row.generation < row.generation);
            let is_to_come = start < row.generation && row.generation <= *target;
            if ascends && is_unbroken && row.generation <= start {
                survey.behind = Some(Mark { row, end });
            } else if ascends && is_to_come && row.generation % *every == 0 {
                survey.ahead = Some(Mark { row, end });
            } else {
                return Ok(Self { has_more: true, ..survey });
            }
        }
        Ok(Self { has_more: has_text && !has_noise, ..survey })
    }
}

/// Reads a line, or a piece of a long one. Returns whether there was any.
fn read_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    Ok(reader.take(LONGEST_ROW).read_until(b'\n', line)? > 0)
}

/// Whether a file is the beginning of the header, and then only zeros that were never written.
fn is_torn_header(first_line: &[u8], header: &str, rest: impl BufRead) -> io::Result<bool> {
    let sound = first_line.iter().zip(header.as_bytes()).take_while(|(a, b)| a == b).count();
    for byte in first_line[sound..].chain(rest).bytes() {
        if byte? != 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether a line that is no row is more than the beginning of one.
fn is_note(line: &[u8]) -> bool {
    let is_torn_row = line.iter().all(|byte| byte.is_ascii_digit() || b",-".contains(byte));
    !is_torn_row && (line.len() >= SHORTEST_NOTE || line.len() > 1 && line.ends_with(b"\n"))
}

/// Whether a line has bytes that nobody types, as a sector does that a power loss has torn.
fn is_noise(line: &[u8]) -> bool {
    line.iter().any(|&byte| byte >= 0xf8 || byte.is_ascii_control() && !byte.is_ascii_whitespace())
}
