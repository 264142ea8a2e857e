//! The letters of RLE's states, and what the reader needs of whatever turns them into cells.
//!
//! `.` is state 0, and `A` to `X` are the states 1 to 24. A prefix from `p` to `y` adds 24 for each
//! step, so `pA` is 25 and `yO` is 255.

use crate::cells::Point;
use crate::error::Result;
use crate::formats::import::Scanner;

/// The number of states that have a capital letter to themselves.
pub const CAPITALS: u8 = 24;

/// Turns the letters of runs into cells. The rest of the syntax, such as comments and the ends of
/// rows, is left to the caller.
pub trait LetterReader {
    /// Decodes the usual bytes at the start of `bytes`, and returns how many there were. `count` is
    /// the number that the digits since the last letter spell, or 0 if there are none.
    fn take_common(&mut self, bytes: &[u8], count: &mut u64) -> Result<usize>;

    /// Writes `length` cells in the state of `letter`, which is the input's next byte. If the state
    /// has two letters, this consumes the first. The caller consumes the last.
    fn take_run(&mut self, letter: u8, length: u64, scanner: &mut Scanner) -> Result<()>;

    /// Returns the position that the next cell will have.
    fn position(&self) -> Point;

    /// Sends the pending cells on, and makes `place` the position of the next cell.
    fn move_to(&mut self, place: Point) -> Result<()>;
}

/// Returns the state that a capital letter stands for, counting from 1 for `A`.
#[inline]
pub fn state_of(capital: u8) -> u32 {
    u32::from(capital - b'A') + 1
}

/// Returns the state that a `prefix` from `p` to `y` and a capital letter stand for.
#[inline]
pub fn state_of_pair(prefix: u8, capital: u8) -> u32 {
    u32::from(CAPITALS) * u32::from(prefix - b'o') + state_of(capital)
}

/// Returns the prefix of `state`, if it needs one, and its last letter.
#[inline]
pub fn letters_of(state: u8) -> (Option<u8>, u8) {
    let Some(index) = state.checked_sub(1) else { return (None, b'.') };
    let steps = index / CAPITALS;
    ((steps > 0).then_some(b'o' + steps), b'A' + index % CAPITALS)
}
