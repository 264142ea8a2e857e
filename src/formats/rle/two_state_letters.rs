//! Turns the letters of runs into cells that are only dead or alive.
//!
//! In a soup, the processor cannot predict whether a digit, `b` or `o` comes next, so the inner
//! loop has no branch on that. Each byte looks up an [`Effect`], and all effects are applied by the
//! same arithmetic. Whatever is rare, such as the end of a row or a long run, leaves that loop.

use super::letters::{LetterReader, state_of, state_of_pair};
use crate::cells::Point;
use crate::error::Result;
use crate::formats::import::{CellPacker, CellSink, FileStates, Heading, Marks, Scanner};
use crate::kernel;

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
            // A zero is left to the caller, which refuses it at the start of a count.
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

/// Reads `b` and `o`, the other letters that two-state files use for them, and marks.
pub struct TwoStateLetters<'s, 'a> {
    packer: CellPacker<'s, 'a>,
    /// The effect of each byte, indexed by its value.
    effects: [Effect; 256],
    states: FileStates,
    /// Whether `B` and `O` may be capitals of `b` and `o`, as they cannot if the file's own rule
    /// has more states than the rule that replaces it.
    allows_capitals: bool,
}

impl<'s, 'a> TwoStateLetters<'s, 'a> {
    /// Starts to give cells to `sink`, with the first at `origin`, for a file with this `heading`.
    pub fn new(sink: &'s mut CellSink<'a>, origin: Point, heading: &Heading) -> Self {
        Self {
            effects: Effect::table(heading.marks),
            states: sink.states(heading),
            allows_capitals: heading.rule.states() == 2,
            packer: CellPacker::new(sink, origin),
        }
    }

    /// Decodes short counts and the letters of cells, without a branch on their kind. It stops at
    /// the first byte of another kind, and returns how many it decoded and the pending count.
    #[inline(always)]
    fn take_short_runs(&mut self, bytes: &[u8], mut count: u64) -> Result<(usize, u64)> {
        let mut taken = 0;
        // Runs are joined into a word here, in registers. The packer keeps its own word in memory,
        // so a write for each byte would wait for the one before.
        let mut word = 0_u64;
        let mut filled = 0;
        for &byte in bytes {
            let Effect { scale, digit, run, alive } = self.effects[usize::from(byte)];
            let next_count = count * u64::from(scale) + u64::from(digit);
            if next_count >= SHORT_COUNT {
                break;
            }
            let length = count.max(1) & i64::from(run) as u64;
            let cells = ((1 << length) - 1) & i64::from(alive) as u64;
            word |= cells << filled;
            filled += length;
            if filled >= 64 {
                self.packer.write(word, 64)?;
                filled -= 64;
                word = cells >> (length - filled);
            }
            count = next_count;
            taken += 1;
        }
        self.packer.write(word, filled as u32)?;
        Ok((taken, count))
    }

    /// Returns whether `letter` stands for live cells. If it starts a state of two letters, such as
    /// `pA`, this consumes the first, and the caller consumes the second.
    fn is_alive(&mut self, letter: u8, scanner: &mut Scanner) -> Result<bool> {
        let Effect { run, alive, .. } = self.effects[usize::from(letter)];
        let second = scanner.fill(2)?.get(1).copied().filter(|next| (b'A'..=b'X').contains(next));
        let number = match (letter, second) {
            _ if run != 0 => return Ok(alive != 0),
            (b'p'..=b'y', Some(second)) => state_of_pair(letter, second),
            // Old collections use these letters to highlight some of the live cells.
            (b'p'..=b'z', _) => return Ok(true),
            (b'B' | b'O', _) if !self.allows_capitals => state_of(letter),
            (b'.' | b'A' | b'B' | b'O', _) if self.states.marks == Marks::None => {
                return self.settle_ambiguous_letter(letter, scanner);
            }
            (b'A'..=b'X', _) => state_of(letter),
            _ => {
                let expected =
                    "RLE data is counts, b (dead), o (alive), $ (next row) and a closing !";
                return Err(scanner.unexpected(expected));
            }
        };
        let state = self.states.read(number, |reason| scanner.unexpected(reason))?;
        scanner.consume(usize::from(letter.is_ascii_lowercase()));
        Ok(state != 0)
    }

    /// Decides what `.`, `A`, `B` or `O` means when it first appears, and returns whether it is
    /// alive. `B` and `O` are capitals of `b` and `o`, unless the file also uses the multi-state
    /// letters. Then they are states 2 and 15, which a two-state rule lacks.
    fn settle_ambiguous_letter(&mut self, letter: u8, scanner: &mut Scanner) -> Result<bool> {
        let (effect, conflicting): (_, &[u8]) = match letter {
            b'.' => (Effect::DEAD, b"B"),
            b'A' => (Effect::ALIVE, b"BO"),
            b'B' => (Effect::DEAD, b".A"),
            _ => (Effect::ALIVE, b"A"),
        };
        let has_appeared = |other: &&u8| self.effects[usize::from(**other)].run != 0;
        if let Some(&other) = conflicting.iter().find(has_appeared) {
            // The later of the two in the alphabet is the `B` or the `O`.
            self.states.read(state_of(letter.max(other)), |reason| scanner.unexpected(reason))?;
        }
        self.effects[usize::from(letter)] = effect;
        Ok(effect.alive != 0)
    }
}

impl LetterReader for TwoStateLetters<'_, '_> {
    fn take_common(&mut self, bytes: &[u8], count: &mut u64) -> Result<usize> {
        let pending = *count;
        if pending >= SHORT_COUNT {
            return Ok(0);
        }
        let taken;
        (taken, *count) = kernel::accelerated(
            #[inline(always)]
            || self.take_short_runs(bytes, pending),
        )?;
        Ok(taken)
    }

    fn take_run(&mut self, letter: u8, length: u64, scanner: &mut Scanner) -> Result<()> {
        let alive = self.is_alive(letter, scanner)?;
        self.packer.run(length, alive)
    }

    fn position(&self) -> Point {
        self.packer.position()
    }

    fn move_to(&mut self, place: Point) -> Result<()> {
        self.packer.move_to(place)
    }
}
