//! Applies chance to the boards of a stack's line, one generation at a time.

use super::scatter::{FlipList, Parcel};
use super::{Draws, Flips};
use crate::cells::{Bitmap, Point, Rect, Size, bits};
use crate::kernel::{Kernel, SoupCells, StackKernel};
use crate::rule::Chance;

/// The draws for the boards of a stack, with the buffers of one thread.
#[derive(Clone)]
pub struct LineDraws {
    kernel: Kernel,
    chance: Chance,
    draws: Draws,
    /// The cells of one board.
    board: Rect,
    /// The line as it was before the generation.
    old: Bitmap,
    /// The cells of the line that have been drawn.
    drawn: Bitmap,
    words: Vec<u64>,
}

impl LineDraws {
    /// The number of lines that the buffers take, at most.
    pub const LINES: u64 = 2;

    /// Prepares to draw for boards of `size`, with the instruction set `kernel`.
    pub fn new(kernel: Kernel, chance: Chance, size: Size) -> Self {
        Self {
            kernel,
            chance,
            draws: Draws::new(chance),
            board: Rect::at(Point::default(), size),
            old: Bitmap::default(),
            drawn: Bitmap::default(),
            words: Vec::new(),
        }
    }

    /// Returns the bytes that drawing one board takes, besides the lines.
    pub fn buffer_bytes(&self) -> u64 {
        self.board.width.div_ceil(64) * 8 * self.board.height
    }

    /// Advances the boards of `line` from `generation` to the next. `stack_kernel` steps them, and
    /// the first has the number `first_board` in its stack.
    pub fn step(
        &mut self,
        line: &mut Bitmap,
        stack_kernel: &mut StackKernel,
        first_board: u64,
        generation: u64,
    ) {
        let boards = line.size().width / (self.board.width * self.board.height);
        let chance = self.chance;
        let seeds = || (0..boards).map(|index| (index, chance.for_board(first_board + index).seed));
        self.old.copy_from(line);
        stack_kernel.step(line, 1);

        if chance.synchrony < 1.0 {
            self.drawn.clear_to_exactly(line.size());
            for (index, seed) in seeds() {
                if let Some(updated) = self.draws.updated(seed, generation) {
                    self.add_soup(updated, index);
                }
            }
            // Only the changes of the updated cells are kept.
            line.combine(&self.old, |new, old| new ^ old);
            line.combine(&self.drawn, |changes, updated| changes & updated);
            line.combine(&self.old, |changes, old| changes ^ old);
        }
        if chance.has_noise() {
            self.drawn.clear_to_exactly(line.size());
            let mut flips = FlipList::new();
            for (index, seed) in seeds() {
                self.add_flips(seed, generation, index, &mut flips);
            }
            line.combine(&self.drawn, |cells, flipped| cells ^ flipped);
        }
    }

    /// Adds the flips after the step from `generation` to the drawn cells of the board at `index`
    /// in the line. `flips` is a buffer.
    fn add_flips(&mut self, seed: u64, generation: u64, index: u64, flips: &mut FlipList) {
        let (scatter, state) = match self.draws.flips(seed, generation) {
            Flips::None => return,
            Flips::Common(flipped) => return self.add_soup(flipped, index),
            Flips::Rare(scatter, state) => (scatter, state),
        };
        let Rect { width, height, .. } = self.board;
        for parcel in Parcel::over(self.board) {
            scatter.draw(state, parcel, 0, flips);
            let corner = parcel.rect().corner();
            for (column, row) in flips.take().iter().map(|flip| flip.place()) {
                let x = corner.x as u64 + u64::from(column);
                let y = corner.y as u64 + u64::from(row);
                if x < width && y < height {
                    let in_line = (index * height + y) * width + x;
                    self.drawn.add_word(Point::new(in_line as i64, 0), 1);
                }
            }
        }
    }

    /// Adds `soup` to the drawn cells of the board at `index` in the line.
    fn add_soup(&mut self, soup: SoupCells, index: u64) {
        let width = self.board.width as usize;
        let first_row = (index * self.board.height) as usize;
        let cells = soup.draw(self.kernel, self.board, &mut self.words);
        for (row_in_line, row) in (first_row..).zip(cells.rows()) {
            bits::or_cells(self.drawn.bytes_mut(), row_in_line * width, row, 0, width);
        }
    }
}
