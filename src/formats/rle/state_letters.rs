//! Turns the letters of runs into cells, under a rule of more than two states.

use super::letters::{CAPITALS, LetterReader, state_of, state_of_pair};
use crate::cells::Point;
use crate::error::Result;
use crate::formats::import::{CellSink, FileStates, Scanner, StatePacker, is_line_end};

/// The inner loop handles counts below this, which cannot take a row far out of range.
const SHORT_COUNT: u64 = 1000;

/// Reads the letters of all states. `b` and `o` are read too, as the states 0 and 1.
pub struct StateLetters<'s, 'a> {
    packer: StatePacker<'s, 'a>,
    states: FileStates,
}

impl<'s, 'a> StateLetters<'s, 'a> {
    /// Starts to give cells to `sink`, with the first at `origin`.
    pub fn new(sink: &'s mut CellSink<'a>, origin: Point, states: FileStates) -> Self {
        Self { packer: StatePacker::new(sink, origin), states }
    }
}

impl LetterReader for StateLetters<'_, '_> {
    /// Decodes short counts, the letters of the rule's states, and line ends between runs.
    fn take_common(&mut self, bytes: &[u8], count: &mut u64) -> Result<usize> {
        let mut rest = bytes;
        loop {
            let (number, letters) = match *rest {
                // A zero at the start of a count is left to the caller, which refuses it.
                [b'0', ..] if *count == 0 => break,
                _ if *count >= SHORT_COUNT => break,
                [digit @ b'0'..=b'9', ..] => {
                    *count = *count * 10 + u64::from(digit - b'0');
                    rest = &rest[1..];
                    continue;
                }
                [b'\n' | b'\r', ..] if *count == 0 => {
                    rest = &rest[1..];
                    continue;
                }
                [b'.' | b'b', ..] => (0, 1),
                [b'o', ..] => (1, 1),
                [capital @ b'A'..=b'X', ..] => (state_of(capital), 1),
                [prefix @ b'p'..=b'y', capital @ b'A'..=b'X', ..] => {
                    (state_of_pair(prefix, capital), 2)
                }
                _ => break,
            };
            let Some(state) = self.states.get(number.into()) else { break };
            self.packer.run(std::mem::take(count).max(1), state)?;
            rest = &rest[letters..];
        }
        Ok(bytes.len() - rest.len())
    }

    fn take_run(&mut self, letter: u8, length: u64, scanner: &mut Scanner) -> Result<()> {
        let has_prefixes = self.states.get(u64::from(CAPITALS) + 1).is_some();
        let (number, has_prefix) = match (letter, scanner.fill(2)?.get(1).copied()) {
            (b'.' | b'b', _) => (0, false),
            (b'A'..=b'X', _) => (state_of(letter), false),
            (b'p'..=b'y', Some(capital @ b'A'..=b'X')) => (state_of_pair(letter, capital), true),
            // Golly would read a lone live cell here, and shift the rest of the row.
            (b'p'..=b'y', next) if has_prefixes && next.is_none_or(is_line_end) => {
                return Err(scanner.unexpected("the two letters of a state must be on one line"));
            }
            // Old collections use the later letters to highlight some of the live cells.
            (b'o'..=b'z', _) => (1, false),
            _ => {
                return Err(scanner.unexpected(
                    "multi-state RLE data is counts, . (dead), A to X and pA to yO (the states 1 \
                     to 255), $ (next row) and a closing !",
                ));
            }
        };
        let state = self.states.read(number, |reason| scanner.unexpected(reason))?;
        scanner.consume(has_prefix.into());
        self.packer.run(length, state)
    }

    fn position(&self) -> Point {
        self.packer.position()
    }

    fn move_to(&mut self, place: Point) -> Result<()> {
        self.packer.move_to(place)
    }
}
