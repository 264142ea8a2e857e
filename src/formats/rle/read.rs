//! Reads the runs of an RLE file. A [`LetterReader`] takes the usual bytes in bulk. Whatever is
//! rare, such as the end of a row, a comment or a long run, is left to [`Decoder::take_rare`].

use super::letters::LetterReader;
use super::preamble::{Preamble, has_second_pattern, stated_rule};
use super::state_letters::StateLetters;
use super::two_state_letters::TwoStateLetters;
use crate::cells::{MAX_COORDINATE, Point, Rect};
use crate::error::{Cause, Result};
use crate::formats::import::{
    CellSink, ExpectedCells, Heading, Scanner, is_line_end, parse, quote,
};
use crate::formats::notes::NoteReader;
use crate::rule::Rule;

/// Turns the runs of an RLE file into cells.
struct Decoder<L> {
    letters: L,
    /// The column at which rows start.
    left: i64,
    /// The number that the digits since the last letter spell, or 0 if there are none.
    count: u64,
    /// The rule that the lines above the runs state. This is `None` if the user has replaced it.
    rule: Option<Rule>,
}

/// Reads an RLE file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let Preamble { heading, origin } = Preamble::read(scanner, sink)?;
    // If the header's size can be trusted, the cells can be written to the board as they are read.
    if is_plausible(heading.frame, scanner.stored_bytes()) {
        sink.expect(&heading, ExpectedCells { area: heading.frame, bytes: 0 })?;
    }
    let rule = if sink.replaces_rule() { None } else { Some(heading.rule) };
    let states = sink.states(&heading);
    if states.is_multi_state() {
        read_runs(StateLetters::new(sink, origin, states), rule, heading, scanner)
    } else {
        read_runs(TwoStateLetters::new(sink, origin, &heading), rule, heading, scanner)
    }
}

/// Reads the rest of the file with `letters`, and returns `heading` with the comments and warnings
/// that this adds. `rule` is the file's own, or `None` if the user has replaced it.
fn read_runs(
    letters: impl LetterReader,
    rule: Option<Rule>,
    mut heading: Heading,
    scanner: &mut Scanner,
) -> Result<Heading> {
    let origin = letters.position();
    let mut decoder = Decoder { letters, left: origin.x, count: 0, rule };
    // Decode the runs up to the closing `!` or the end of the file.
    let last = loop {
        let taken = decoder.letters.take_common(scanner.fill(1)?, &mut decoder.count)?;
        scanner.consume(taken);
        match scanner.peek()? {
            end @ (None | Some(b'!')) => break end,
            Some(byte) => decoder.take_rare(byte, scanner, &mut heading.notes)?,
        }
    };
    // Check how the runs ended, to catch a file that is cut off.
    if decoder.count > 0 && last.is_none() {
        return Err(scanner.error("truncated: the file ends in a count, with no letter after it"));
    }
    if decoder.count > 0 {
        let count = decoder.count;
        heading
            .warnings
            .push(format!("the count {count} before the ! has no letter, and is ignored"));
    }
    let end = decoder.letters.position();
    if last.is_none() {
        // A row counts once it has a run, so a final `$` does not start one.
        let rows = (end.y - origin.y) as u64 + u64::from(end.x > origin.x);
        let stated_rows = heading.frame.height;
        if rows == 0 {
            return Err(scanner.file_error("the file is cut off: it has no runs, and no closing !"));
        }
        if rows < stated_rows {
            return Err(scanner.file_error(format_args!(
                "the file is cut off: it has no closing !, and ends after {rows} of the \
                 {stated_rows} rows that its header states"
            )));
        }
        heading.warnings.push("there is no closing !, so the file may be cut off".into());
    } else if has_second_pattern(scanner)? {
        // The format makes a comment of all that follows the `!`, so Golly too reads only the
        // first.
        heading.warn("a second pattern follows the first, and is not read");
    }
    decoder.letters.move_to(end)?;
    Ok(heading)
}

/// Returns whether to trust the size in the RLE header, which `frame` gives, and write cells to the
/// board during the first reading. If the file is small for that size, it is first read only to
/// find the true size. That costs little, and catches a wrong header or runs that would fill the
/// disk.
fn is_plausible(frame: Rect, file_bytes: u64) -> bool {
    /// The most cells of the stated size, with a border added, that one byte of the file may
    /// account for.
    const CELLS_PER_BYTE: u64 = 1024;
    let cells = (frame.width + 1024).saturating_mul(frame.height + 1024);
    !frame.is_empty() && cells / CELLS_PER_BYTE <= file_bytes
}

impl<L: LetterReader> Decoder<L> {
    /// Decodes and consumes `byte`, which is the input's next byte and may be of any kind. A
    /// comment or a stretch of white space is consumed whole.
    fn take_rare(&mut self, byte: u8, scanner: &mut Scanner, notes: &mut NoteReader) -> Result<()> {
        match byte {
            b'0' if self.count == 0 => return Err(scanner.unexpected("a count starts with 1 to 9")),
            b'0'..=b'9' => {
                self.count = self.count * 10 + u64::from(byte - b'0');
                if self.count > MAX_COORDINATE as u64 {
                    return Err(scanner.error("run count too large: the limit is 2^60"));
                }
            }
            b'#' => {
                match stated_rule(scanner.peek_line()?).map(<[u8]>::to_vec) {
                    Some(stated) => self.check_late_rule(&stated, scanner)?,
                    None => notes.read_tagged(scanner)?,
                }
                return scanner.skip_line();
            }
            b'$' => {
                let rows = std::mem::take(&mut self.count).max(1) as i64;
                self.letters.move_to(Point::new(self.left, self.letters.position().y + rows))?;
            }
            _ if byte.is_ascii_whitespace() => return self.skip_gap(scanner),
            _ => self.letters.take_run(byte, std::mem::take(&mut self.count).max(1), scanner)?,
        }
        let Point { x, y } = self.letters.position();
        if x.max(y) > MAX_COORDINATE {
            return Err(scanner.error("the runs reach more than 2^60 from the origin"));
        }
        scanner.consume(1);
        Ok(())
    }

    /// Refuses a different rule that is stated among the runs, because it could change what the
    /// runs above it mean.
    fn check_late_rule(&self, stated: &[u8], scanner: &Scanner) -> Result<()> {
        if self.rule.is_none() || parse::<Rule>(stated) == self.rule {
            return Ok(());
        }
        Err(scanner
            .error(format_args!(
                "the rule {} comes too late; move it above the runs",
                quote(stated)
            ))
            .because(Cause::UnclearRule))
    }

    /// Moves past white space. A count may continue after the gap only if the gap holds a line
    /// break.
    fn skip_gap(&self, scanner: &mut Scanner) -> Result<()> {
        let next = scanner.skip_while(|byte| byte.is_ascii_whitespace() && !is_line_end(byte))?;
        if self.count > 0 && next.is_some_and(|byte| byte.is_ascii_digit()) {
            return Err(scanner.unexpected("two counts in a row; a letter is missing between them"));
        }
        scanner.skip_while(|byte| byte.is_ascii_whitespace()).map(drop)
    }
}

/// Returns the rule that the file states before its cells, and reads no further.
pub fn read_rule(scanner: &mut Scanner, sink: &CellSink) -> Result<Rule> {
    Ok(Preamble::read(scanner, sink)?.heading.rule)
}
