//! Writes RLE, with the rule, grid, position and generation that Golly needs to continue the run.

use super::letters::{CAPITALS, letters_of};
use crate::cells::bits::low_bits;
use crate::cells::{Edge, Point, Rect, Size};
use crate::error::{Error, Result};
use crate::formats::descriptor::most_coordinate_bytes;
use crate::formats::export::{GollyPattern, Stream, for_each_state_span};
use crate::formats::{macrocell, notes};
use crate::kernel;
use crate::store::Span;

/// The longest line that the format allows.
const LINE_LENGTH: usize = 70;
/// The digits of a count below this number come from a table.
const SHORT_COUNT: usize = 1000;
/// The size of the line buffer, which has room for a line and one more run of twenty digits and
/// two letters.
const LINE_ROOM: usize = 128;
/// The allowance for line ends in the size of a file. A line is ended early so that no run is
/// split.
const LINE_END_FACTOR: f64 = 1.03;

/// Writes a whole RLE file of two-state cells.
pub fn write(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    write_preamble(pattern, stream)?;
    let part = pattern.part();
    let mut encoder = Encoder::new(stream, part.area.corner());
    part.for_each_span(|span| {
        kernel::accelerated(
            #[inline(always)]
            || encoder.take(span),
        )
    })?;
    encoder.finish()
}

/// Writes a whole RLE file of more than two states.
pub fn write_states(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    write_preamble(pattern, stream)?;
    let part = pattern.part();
    let mut encoder = StateEncoder::new(stream, part.area.corner());
    for_each_state_span(&part, |start, states| encoder.take(start, states))?;
    encoder.finish()
}

/// Writes the lines above the runs. It refuses a pattern that lies too far out for Golly.
fn write_preamble(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    let part = pattern.part();
    let Size { width, height } = part.area.size();
    if !fits_golly(Rect::at(pattern.position, part.area.size())) {
        let other = if macrocell::suits(pattern.rule) { "macrocell (.mc)" } else { "a .board" };
        let reason = format_args!(
            "the pattern covers {}, and Golly would misplace it, since it reads RLE with 32-bit \
             coordinates; use {other}, which has no such limit",
            part.area
        );
        return Err(Error::refusal(stream.name(), reason));
    }
    // Golly looks for the extension only on the first line.
    stream.write(extension_line(pattern))?;
    notes::write_tagged(&part.notes(), stream)?;
    // For a bounded board, the header states the size of the whole grid, so that every reader puts
    // the cells in the same place. The line is never wrapped, however long its rule is.
    stream.write(format!("x = {width}, y = {height}, rule = {}\n", pattern.spec()))
}

/// Returns an upper limit on the size of the RLE text for `live_cells` that may lie anywhere in
/// `area`. The header and comments are not included.
pub fn most_bytes(area: Rect, live_cells: f64) -> f64 {
    // At worst, each live cell follows a run of rows and a run of dead cells.
    let as_lone_cells = live_cells * (2.0 * (most_coordinate_bytes(area) + 1.0) + 1.0);
    let as_one_letter_per_cell = (area.width as f64 + 1.0) * area.height as f64;
    as_lone_cells.min(as_one_letter_per_cell) * LINE_END_FACTOR
}

/// Works like [`most_bytes`], under a rule that has so many `states`.
pub fn most_state_bytes(area: Rect, live_cells: f64, states: u16) -> f64 {
    let has_prefixes = states > u16::from(CAPITALS) + 1;
    let prefix_bytes = if has_prefixes { live_cells * LINE_END_FACTOR } else { 0.0 };
    most_bytes(area, live_cells) + prefix_bytes
}

/// Returns whether every coordinate and length of `area` fits in the 32 bits that Golly has for it.
pub fn fits_golly(area: Rect) -> bool {
    let numbers =
        [area.x, area.y, area.right(), area.bottom(), area.width as i64, area.height as i64];
    numbers.into_iter().all(|number| i32::try_from(number).is_ok())
}

/// Returns the `#CXRLE` line, or an empty string if a reader would assume what that line says.
fn extension_line(pattern: &GollyPattern) -> String {
    let &GollyPattern { grid, generation, position, .. } = pattern;
    let is_centred = !grid.joining().is_endless();
    let is_at_origin = grid.edge() == Edge::Grow && position == Point::default();
    match generation {
        0 if is_centred || is_at_origin => String::new(),
        0 => format!("#CXRLE Pos={position}\n"),
        _ => format!("#CXRLE Pos={position} Gen={generation}\n"),
    }
}

/// Turns stretches of rows (spans) into RLE's runs of equal cells. A run is written only once its
/// end is seen, so the dead cells at the end of a row are never written.
struct Encoder<'a> {
    lines: RunPrinter<'a>,
    /// The column at which rows start.
    left: i64,
    /// Where the unwritten run starts.
    start: Point,
    /// Whether the unwritten run is of live cells.
    alive: bool,
    /// The first column beyond the last stretch of a row that was encoded.
    seen: i64,
}

impl<'a> Encoder<'a> {
    /// Starts encoding a pattern whose top-left cell is at `start`, into `stream`.
    fn new(stream: &'a mut Stream, start: Point) -> Self {
        Self { lines: RunPrinter::new(stream), left: start.x, start, alive: false, seen: start.x }
    }

    /// Encodes `span`, the next stretch of a row, and writes the runs that end within it. Spans
    /// must come in reading order.
    #[inline(always)]
    fn take(&mut self, span: Span) -> Result<()> {
        if span.is_dead() {
            return Ok(());
        }
        if span.start != Point::new(self.seen, self.start.y) {
            self.end_live_run()?;
        }
        if span.start.y > self.start.y {
            self.lines.add((span.start.y - self.start.y) as u64, b'$')?;
            self.start = Point::new(self.left, span.start.y);
        }
        self.seen = span.rect().right();
        let mut start = self.start.x;
        let mut alive = self.alive;
        for (x, word) in span.words() {
            let inside = low_bits((self.seen - x) as usize);
            // A bit is set here for each cell that differs from the cell to its left.
            let mut changes = (word ^ (word << 1 | u64::from(alive))) & inside;
            while changes != 0 {
                let end = x + i64::from(changes.trailing_zeros());
                // Only a row that starts alive has an empty run.
                if end > start {
                    self.lines.add((end - start) as u64, if alive { b'o' } else { b'b' })?;
                }
                start = end;
                alive = !alive;
                changes &= changes - 1;
            }
        }
        self.start.x = start;
        self.alive = alive;
        Ok(())
    }

    /// Writes out the run that is under way if it is a run of live cells. The run ends at the last
    /// cell that the encoder has received.
    fn end_live_run(&mut self) -> Result<()> {
        if std::mem::take(&mut self.alive) {
            self.lines.add((self.seen - self.start.x) as u64, b'o')?;
            self.start.x = self.seen;
        }
        Ok(())
    }

    /// Writes the last run and the closing `!`.
    fn finish(mut self) -> Result<()> {
        self.end_live_run()?;
        self.lines.add(1, b'!')?;
        self.lines.end_line()
    }
}

/// Turns stretches of rows, at a byte for each cell, into RLE's runs of equal states. A run is
/// written only once the next is seen, because it may go on in the next stretch.
struct StateEncoder<'a> {
    lines: RunPrinter<'a>,
    /// The column at which rows start.
    left: i64,
    /// Where the unwritten run starts. It is never a run of dead cells, and may be empty.
    start: Point,
    /// The number of cells in the unwritten run.
    length: u64,
    /// The state of the unwritten run.
    state: u8,
}

impl<'a> StateEncoder<'a> {
    /// Starts encoding a pattern whose top-left cell is at `start`, into `stream`.
    fn new(stream: &'a mut Stream, start: Point) -> Self {
        Self { lines: RunPrinter::new(stream), left: start.x, start, length: 0, state: 0 }
    }

    /// Encodes the `states` of the cells from `place` on. Stretches must come in reading order.
    fn take(&mut self, mut place: Point, states: &[u8]) -> Result<()> {
        for run in states.chunk_by(|left, right| left == right) {
            if run[0] != 0 {
                self.add_run(place, run.len() as u64, run[0])?;
            }
            place.x += run.len() as i64;
        }
        Ok(())
    }

    /// Adds a run that is not dead. Unless it continues the unwritten run, that one is written, and
    /// then the gap between the two.
    #[inline]
    fn add_run(&mut self, start: Point, length: u64, state: u8) -> Result<()> {
        let mut end = Point::new(self.start.x + self.length as i64, self.start.y);
        if start == end && state == self.state {
            self.length += length;
            return Ok(());
        }
        self.write_run()?;
        if start.y > end.y {
            self.lines.add((start.y - end.y) as u64, b'$')?;
            end.x = self.left;
        }
        if start.x > end.x {
            self.lines.add_state((start.x - end.x) as u64, 0)?;
        }
        self.start = start;
        self.length = length;
        self.state = state;
        Ok(())
    }

    /// Writes the unwritten run, unless it is empty.
    #[inline]
    fn write_run(&mut self) -> Result<()> {
        if self.length == 0 { Ok(()) } else { self.lines.add_state(self.length, self.state) }
    }

    /// Writes the last run and the closing `!`.
    fn finish(mut self) -> Result<()> {
        self.write_run()?;
        self.lines.add(1, b'!')?;
        self.lines.end_line()
    }
}

/// Writes runs as text, and starts a new line between two runs when a line is full.
struct RunPrinter<'a> {
    stream: &'a mut Stream,
    /// The padded digits of each short count, and the number of those digits. A count of 1 is
    /// written with none.
    counts: [([u8; 4], u8); SHORT_COUNT],
    /// The line that is being filled.
    line: [u8; LINE_ROOM],
    /// The number of bytes of `line` that are in use.
    length: usize,
}

impl<'a> RunPrinter<'a> {
    /// Starts an empty line of RLE text, and builds the table of digits for short counts.
    fn new(stream: &'a mut Stream) -> Self {
        let mut printer = itoa::Buffer::new();
        let counts = std::array::from_fn(|count| {
            let digits = printer.format(count);
            let mut padded = [0; 4];
            padded[..digits.len()].copy_from_slice(digits.as_bytes());
            (padded, if count == 1 { 0 } else { digits.len() as u8 })
        });
        Self { stream, counts, line: [0; LINE_ROOM], length: 0 }
    }

    /// Adds a run of `count` cells or rows, whose kind is `letter`.
    #[inline(always)]
    fn add(&mut self, count: u64, letter: u8) -> Result<()> {
        match self.counts.get(count as usize) {
            Some(&(padded, digits)) => self.add_digits(&padded, digits.into(), letter),
            None => self.add_long(count, letter),
        }
    }

    /// Adds a run of `count` cells in `state`, with the letters of multi-state files.
    #[inline]
    fn add_state(&mut self, count: u64, state: u8) -> Result<()> {
        let (prefix, letter) = letters_of(state);
        let Some(prefix) = prefix else { return self.add(count, letter) };
        // The prefix goes with the digits, so that no line ends between the two letters.
        let mut padded = [0; 24];
        let mut printer = itoa::Buffer::new();
        let digits = if count == 1 { "" } else { printer.format(count) };
        padded[..digits.len()].copy_from_slice(digits.as_bytes());
        padded[digits.len()] = prefix;
        self.add_digits(&padded, digits.len() + 1, letter)
    }

    /// Adds a run whose count is too large for the table.
    fn add_long(&mut self, count: u64, letter: u8) -> Result<()> {
        let mut printer = itoa::Buffer::new();
        let digits = printer.format(count);
        self.add_digits(digits.as_bytes(), digits.len(), letter)
    }

    /// Appends one run to the line of RLE text: its count, which is the first `digits` bytes of
    /// `padded`, and then its `letter`. All of `padded` is copied, because a copy whose length the
    /// compiler knows is faster.
    #[inline(always)]
    fn add_digits(&mut self, padded: &[u8], digits: usize, letter: u8) -> Result<()> {
        if self.length + digits >= LINE_LENGTH {
            self.end_line()?;
        }
        let length = self.length;
        self.line[length..][..padded.len()].copy_from_slice(padded);
        self.line[length + digits] = letter;
        self.length = length + digits + 1;
        Ok(())
    }

    /// Writes the current line with its line end, and starts an empty one.
    fn end_line(&mut self) -> Result<()> {
        self.line[self.length] = b'\n';
        self.stream.write(&self.line[..=std::mem::take(&mut self.length)])
    }
}
