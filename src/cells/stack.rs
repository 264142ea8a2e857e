//! The shape of a stack, which is many boards of one size in one array.

use std::fmt::{self, Display};

use crate::cells::Size;

/// The number and the size of the boards in a stack. NumPy's shape (N, H, W) is N boards, each W
/// cells wide and H high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackShape {
    /// The number of boards, which may be 0.
    pub boards: u64,
    /// The size of each board.
    pub size: Size,
}

impl StackShape {
    /// Returns the shape of so many `boards` of one `size`.
    pub fn new(boards: u64, size: Size) -> Self {
        Self { boards, size }
    }

    /// Returns the number of cells in one board, or `u64::MAX` if there are more.
    pub(crate) fn board_cells(self) -> u64 {
        self.size.width.saturating_mul(self.size.height)
    }

    /// Returns the number of cells in all of the boards, or `u64::MAX` if there are more.
    pub(crate) fn cells(self) -> u64 {
        self.boards.saturating_mul(self.board_cells())
    }
}

impl Display for StackShape {
    /// Writes the shape in words, such as `100 boards of 32x16`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.boards == 1 { "board" } else { "boards" };
        write!(f, "{} {noun} of {}", self.boards, self.size)
    }
}
