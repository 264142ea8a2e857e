//! Reads the runs of an RLE file.
//!
//! In a soup, the processor cannot predict whether a digit, `b` or `o` comes next, so the inner
//! loop has no branch on that. Each byte looks up an [`Effect`], and all effects are applied by the
//! same arithmetic. Whatever is rare, such as the end of a row or a long run, leaves that loop for
//! [`Decoder::take_rare`].

use super::preamble::{Preamble, has_second_pattern, stated_rule};
use crate::cells::{MAX_COORDINATE, Point, Rect};
use crate::error::{Cause, Result};
use crate::formats::import::{
    CellPacker, CellSink, ExpectedCells, Heading, Marks, Scanner, is_line_end, parse, quote,
};
use crate::formats::notes::NoteReader;
use crate::kernel;
use crate::rule::Rule;

/// The inner loop handles counts below this, whose runs fit in a word.
const SHORT_COUNT: u64 = 64;

/// What one byte does to the decoder. A letter first writes a run of `count` cells. Every byte then
/// sets `count = count * scale + digit`.
#[derive(Clone, Copy)]
struct Effect {
    scale: u8,
    digit: u8,
    /// A mask that is all ones for a letter, and otherwise 0.
    run: i8,
    /// A mask that is all ones for the letter of a live cell, and otherwise 0.
    alive: i8,
}

impl Effect {
    /// The effect of a byte that the inner loop cannot handle. It makes the count too large for
    /// that loop.
    const RARE: Self = Self { scale: 0, digit: u8::MAX, run: 0, alive: 0 };
    /// The effect of white space. It does nothing between runs, and leaves the inner loop after a
    /// count.
    const SPACE: Self = Self { scale: SHORT_COUNT as u8, digit: 0, run: 0, alive: 0 };
    const DEAD: Self = Self { scale: 0, digit: 0, run: -1, alive: 0 };
    const ALIVE: Self = Self { alive: -1, ..Self::DEAD };

    /// Returns the effect of every byte, in a file whose cells may have `marks`.
    fn table(marks: Marks) -> [Self; 256] {
        std::array::from_fn(|byte| match byte as u8 {
            // A zero is left to `take_rare`, which refuses it at the start of a count.
            digit @ b'1'..=b'9' => Self { scale: 10, digit: digit - b'0', ..Self::SPACE },
            b'b' => Self::DEAD,
            b'o' => Self::ALIVE,
            b'.' if marks != Marks::None => Self::DEAD,
            letter @ b'A'..=b'X' if marks != Marks::None => {
                match marks.is_alive(state_of(letter)) {
                    Ok(true) => Self::ALIVE,
                    Ok(false) => Self::DEAD,
                    Err(_) => Self::RARE,
                }
            }
            byte if byte.is_ascii_whitespace() => Self::SPACE,
            _ => Self::RARE,
        })
    }
}

/// Turns the runs of an RLE file into cells.
struct Decoder<'s, 'a> {
    packer: CellPacker<'s, 'a>,
    /// The column at which rows start.
    left: i64,
    /// The effect of each byte, indexed by its value.
    effects: [Effect; 256],
    marks: Marks,
    /// The number that the digits since the last letter spell, or 0 if there are none.
    count: u64,
    /// The rule that the lines above the runs state. This is `None` if the user has replaced it.
    rule: Option<Rule>,
}

/// Reads an RLE file, and gives its live cells to `sink`.
pub fn read(scanner: &mut Scanner, sink: &mut CellSink) -> Result<Heading> {
    let Preamble { mut heading, origin } = Preamble::read(scanner, sink)?;
    // If the header's size can be trusted, the cells can be written to the board as they are read.
    if is_plausible(heading.frame, scanner.stored_bytes()) {
        sink.expect(&heading, ExpectedCells { area: heading.frame, bytes: 0 })?;
    }
    let rule = if sink.replaces_rule() { None } else { Some(heading.rule) };
    let packer = CellPacker::new(sink, origin);
    let marks = heading.marks;
    let mut decoder =
        Decoder { packer, left: origin.x, effects: Effect::table(marks), marks, count: 0, rule };
    // Decode the runs up to the closing `!` or the end of the file.
    let last = loop {
        let bytes = scanner.fill(1)?;
        let taken = kernel::accelerated(
            #[inline(always)]
            || decoder.take_common(bytes),
        )?;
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
    if last.is_none() {
        // A row counts once it has a run, so a final `$` does not start one.
        let end = decoder.packer.position();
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
    decoder.packer.flush()?;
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

impl Decoder<'_, '_> {
    /// Decodes the usual bytes of RLE, which are short counts and the letters of cells, without a
    /// branch on their kind. It stops at the first byte that needs [`take_rare`](Self::take_rare),
    /// and returns how many it decoded.
    #[inline(always)]
    fn take_common(&mut self, bytes: &[u8]) -> Result<usize> {
        let mut count = self.count;
        let mut taken = 0;
        if count >= SHORT_COUNT {
            return Ok(0);
        }
        for &byte in bytes {
            let Effect { scale, digit, run, alive } = self.effects[usize::from(byte)];
            let next_count = count * u64::from(scale) + u64::from(digit);
            if next_count >= SHORT_COUNT {
                break;
            }
            let length = count.max(1) & i64::from(run) as u64;
            self.packer.write(((1 << length) - 1) & i64::from(alive) as u64, length as u32)?;
            count = next_count;
            taken += 1;
        }
        self.count = count;
        Ok(taken)
    }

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
                self.packer.move_to(Point::new(self.left, self.packer.position().y + rows))?;
            }
            _ if byte.is_ascii_whitespace() => return self.skip_gap(scanner),
            _ => {
                let alive = self.is_alive(byte, scanner)?;
                self.packer.run(std::mem::take(&mut self.count).max(1), alive)?;
            }
        }
        let Point { x, y } = self.packer.position();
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

    /// Returns whether `letter` stands for live cells. If it starts a state of two letters, such as
    /// `pA`, this consumes the first, and the caller consumes the second.
    fn is_alive(&mut self, letter: u8, scanner: &mut Scanner) -> Result<bool> {
        let Effect { run, alive, .. } = self.effects[usize::from(letter)];
        let second = scanner.fill(2)?.get(1).copied().filter(|next| (b'A'..=b'X').contains(next));
        let state = match (letter, second) {
            _ if run != 0 => return Ok(alive != 0),
            (b'p'..=b'y', Some(second)) => 24 * u32::from(letter - b'o') + state_of(second),
            // Old collections use these letters to highlight some of the live cells.
            (b'p'..=b'z', _) => return Ok(true),
            (b'.' | b'A' | b'B' | b'O', _) if self.marks == Marks::None => {
                return self.settle_ambiguous_letter(letter, scanner);
            }
            (b'A'..=b'X', _) => state_of(letter),
            _ => {
                let expected =
                    "RLE data is counts, b (dead), o (alive), $ (next row) and a closing !";
                return Err(scanner.unexpected(expected));
            }
        };
        let alive = self.marks.is_alive(state).map_err(|reason| scanner.unexpected(reason))?;
        scanner.consume(usize::from(letter.is_ascii_lowercase()));
        Ok(alive)
    }

    /// Decides what `.`, `A`, `B` or `O` means when it first appears, and returns whether it is
    /// alive. `B` and `O` are capitals of `b` and `o`, unless the file also uses the multi-state
    /// letters. Then they are states 2 and 15, and the file is refused.
    fn settle_ambiguous_letter(&mut self, letter: u8, scanner: &mut Scanner) -> Result<bool> {
        let (effect, conflicting): (_, &[u8]) = match letter {
            b'.' => (Effect::DEAD, b"B"),
            b'A' => (Effect::ALIVE, b"BO"),
            b'B' => (Effect::DEAD, b".A"),
            _ => (Effect::ALIVE, b"A"),
        };
        if conflicting.iter().any(|&other| self.effects[usize::from(other)].run != 0) {
            return Err(scanner.unexpected("multi-state patterns are not supported"));
        }
        self.effects[usize::from(letter)] = effect;
        Ok(effect.alive != 0)
    }
}

/// Returns the state that a capital letter stands for, counting from 1 for `A`.
fn state_of(letter: u8) -> u32 {
    u32::from(letter - b'A') + 1
}
