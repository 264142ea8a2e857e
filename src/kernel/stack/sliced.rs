//! Bit slicing: a vector holds the same cell of hundreds of boards, one board in each bit. A cell's
//! neighbours are then whole vectors, so no shift is needed and a torus of any size wraps by
//! copying vectors.
//!
//! Each row has a vector of padding at both ends, and the rows lie in a ring with three more:
//!
//! ```text
//! place in the ring   0       1               2 .. height + 1   height + 2
//! holds               spare   the row above   the board         the row below
//! ```
//!
//! A generation writes each row two places earlier, over a row that is no longer needed and is
//! still in cache. The ring then turns by two places.

use std::ops::Range;

use crate::cells::bits::low_bits;
use crate::cells::{Bitmap, Edge, Point, Topology};
use crate::kernel::circuit::Buffers;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::{self, Trio};
use crate::kernel::sparse::strip::swap_bits;
use crate::kernel::{CellStepper, Kernel, STRIP_WIDTH, VECTOR_WORDS};

/// The place in the ring of a board's first row.
const FIRST_ROW: usize = 2;
/// The number of rows in the ring besides those of the board.
const EXTRA_ROWS: usize = 3;
/// The size of a cache line. The ring starts on one, so that no vector straddles two.
const ALIGNMENT: usize = 64;
/// The number of generations after which a rule's circuit is asked for again, since it may have
/// become smaller.
const GENERATIONS_PER_CIRCUIT: u64 = 64;

/// One square of 64 by 64 cells for each lane of the widest vector.
#[repr(align(64))]
struct SquaresOfBits([[u8; 8]; 64 * VECTOR_WORDS]);

/// As many boards as a vector has bits.
pub struct SlicedBoards {
    kernel: Kernel,
    width: usize,
    height: usize,
    is_torus: bool,
    /// The vectors that are computed in each row, which is the width rounded up to suit the loop.
    computed_width: usize,
    /// The ring of rows, with room to align it.
    memory: Vec<u8>,
    /// The row of `memory` that is at place 0 of the ring.
    ring_start: usize,
}

impl SlicedBoards {
    /// Lays out boards of `topology`. The memory is allocated by the first load.
    pub fn new(stepper: &CellStepper, topology: Topology) -> Self {
        let width = topology.size().width as usize;
        let vectors_at_once = if stepper.circuit.is_some() { STRIP_WIDTH } else { 2 };
        Self {
            kernel: stepper.kernel,
            width,
            height: topology.size().height as usize,
            is_torus: topology.edge() == Edge::Torus,
            computed_width: width.next_multiple_of(vectors_at_once),
            memory: Vec::new(),
            ring_start: 0,
        }
    }

    /// Returns the number of boards that are held.
    pub fn capacity(&self) -> usize {
        self.kernel.bytes() * 8
    }

    /// Returns the size of the ring in bytes.
    pub fn bytes(&self) -> usize {
        (self.height + EXTRA_ROWS) * self.stride()
    }

    /// Returns the bytes in one row, with its padding.
    #[inline(always)]
    fn stride(&self) -> usize {
        (self.computed_width + 2) * self.kernel.bytes()
    }

    /// Returns where in `memory` the row at `place` in the ring lies.
    #[inline(always)]
    fn row_at(&self, place: usize) -> Range<usize> {
        let rows = self.height + EXTRA_ROWS;
        let row = self.ring_start + place;
        let row = if row < rows { row } else { row - rows };
        let start = self.memory.as_ptr().addr().wrapping_neg() % ALIGNMENT + row * self.stride();
        start..start + self.stride()
    }

    /// Takes the boards of `line` whose numbers are in `group`.
    pub fn load(&mut self, line: &Bitmap, group: Range<usize>) {
        self.memory.resize(self.bytes() + ALIGNMENT, 0);
        let board_cells = self.width * self.height;
        // The bits that belong to no board keep whatever they hold, since nothing reads them.
        let mut squares = SquaresOfBits([[0; _]; _]);
        for first_cell in (0..board_cells).step_by(64) {
            for (word, board) in squares.0.iter_mut().zip(group.clone()) {
                let at = Point::new((board * board_cells + first_cell) as i64, 0);
                *word = line.word_at(at).to_le_bytes();
            }
            self.kernel.run(TransposeSquares(&mut squares));
            self.for_each_stretch(first_cell, &mut squares, |in_ring, in_squares| {
                in_ring.copy_from_slice(in_squares);
            });
        }
        for y in 0..self.height {
            let row = self.row_at(FIRST_ROW + y);
            pad_row(&mut self.memory[row], self.width, self.kernel.bytes(), self.is_torus);
        }
    }

    /// Gives the boards back as those of `line` whose numbers are in `group`, which must be dead.
    pub fn unload(&mut self, line: &mut Bitmap, group: Range<usize>) {
        let board_cells = self.width * self.height;
        let mut squares = SquaresOfBits([[0; _]; _]);
        for first_cell in (0..board_cells).step_by(64) {
            self.for_each_stretch(first_cell, &mut squares, |in_ring, in_squares| {
                in_squares.copy_from_slice(in_ring);
            });
            self.kernel.run(TransposeSquares(&mut squares));
            let on_board = low_bits(board_cells - first_cell);
            for (&word, board) in squares.0.iter().zip(group.clone()) {
                let at = Point::new((board * board_cells + first_cell) as i64, 0);
                line.add_word(at, u64::from_le_bytes(word) & on_board);
            }
        }
    }

    /// Cuts the 64 cells from `first_cell` on, in reading order, at the ends of rows and of the
    /// board. Calls `copy` with each stretch's vectors in the ring and in `squares`.
    fn for_each_stretch(
        &mut self,
        first_cell: usize,
        squares: &mut SquaresOfBits,
        copy: impl Fn(&mut [u8], &mut [u8]),
    ) {
        let vector_bytes = self.kernel.bytes();
        let mut x = first_cell % self.width;
        let mut done = 0;
        for y in first_cell / self.width..self.height {
            let count = (self.width - x).min(64 - done);
            let start = self.row_at(FIRST_ROW + y).start + (x + 1) * vector_bytes;
            let in_ring = &mut self.memory[start..][..count * vector_bytes];
            let in_squares = &mut squares.0.as_flattened_mut()[done * vector_bytes..];
            copy(in_ring, &mut in_squares[..count * vector_bytes]);
            done += count;
            if done == 64 {
                return;
            }
            x = 0;
        }
    }

    /// Advances all of the boards by `generations`.
    pub fn step(&mut self, stepper: &CellStepper, generations: u64) {
        let vector_bytes = self.kernel.bytes();
        let computed_bytes = self.computed_width * vector_bytes;
        let mut left = generations;
        while left > 0 {
            let generations = left.min(GENERATIONS_PER_CIRCUIT);
            left -= generations;
            let vectors = generations as usize * self.height * self.computed_width;
            let Some(programs) = stepper.programs(vectors) else {
                stepper.kernel.run(StepSliced { boards: self, generations });
                continue;
            };
            // The folded kernel also finds a cell's neighbours in the vectors beside it.
            let program = programs.folded();
            for _ in 0..generations {
                self.step_once(vector_bytes, |next, [above, own, below]| {
                    let buffers =
                        Buffers { written: [next, &mut []], read: [above, own, below, &[]] };
                    program.run(buffers, computed_bytes);
                });
            }
        }
    }

    /// Advances by one generation. `step_row` gets the place for a row's next cells, and the padded
    /// rows above, at and below that row. `vector_bytes` is passed so that it can be a constant.
    #[inline(always)]
    fn step_once(&mut self, vector_bytes: usize, step_row: impl Fn(&mut [u8], [&[u8]; 3])) {
        let last_row = FIRST_ROW + self.height - 1;
        for (padding, opposite) in [(FIRST_ROW - 1, last_row), (last_row + 1, FIRST_ROW)] {
            let padding = self.row_at(padding);
            if self.is_torus {
                let opposite = self.row_at(opposite);
                self.memory.copy_within(opposite, padding.start);
            } else {
                self.memory[padding].fill(0);
            }
        }
        let mut rows = [0..0, self.row_at(0), self.row_at(1), self.row_at(2)];
        for y in 0..self.height {
            let [_, next, above, own] = rows;
            rows = [next, above, own, self.row_at(FIRST_ROW + y + 1)];
            let [next, above, own, below] =
                self.memory.get_disjoint_mut(rows.clone()).expect("the ring has four rows or more");
            step_row(&mut next[vector_bytes..], [above, own, below]);
            pad_row(next, self.width, vector_bytes, self.is_torus);
        }
        let ring_rows = self.height + EXTRA_ROWS;
        self.ring_start = (self.ring_start + ring_rows - FIRST_ROW) % ring_rows;
    }
}

/// Fills the vector on each side of a row's `width` vectors with what lies beyond that side.
#[inline(always)]
fn pad_row(row: &mut [u8], width: usize, vector_bytes: usize, is_torus: bool) {
    let (left, rest) = row.split_at_mut(vector_bytes);
    let (cells, rest) = rest.split_at_mut(width * vector_bytes);
    let right = &mut rest[..vector_bytes];
    if is_torus {
        left.copy_from_slice(&cells[(width - 1) * vector_bytes..][..vector_bytes]);
        right.copy_from_slice(&cells[..vector_bytes]);
    } else {
        left.fill(0);
        right.fill(0);
    }
}

/// A routine that advances sliced boards under Life.
struct StepSliced<'a> {
    boards: &'a mut SlicedBoards,
    generations: u64,
}

impl Routine for StepSliced<'_> {
    /// Advances the boards by all of the generations.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for _ in 0..self.generations {
            self.boards.step_once(
                V::BYTES,
                #[inline(always)]
                |next, rows| step_life_row::<V>(next, rows),
            );
        }
    }
}

/// Writes one row's next generation under Life to `next`, two vectors at a time. It sums the cells
/// in vertical lines of three ([`Trio`]s), and combines three adjacent sums into a cell's state.
#[inline(always)]
fn step_life_row<V: Lanes>(next: &mut [u8], rows: [&[u8]; 3]) {
    /// Sums the first two columns of three rows.
    #[inline(always)]
    fn two_trios<V: Lanes>([above, own, below]: [&[u8]; 3]) -> [Trio<V>; 2] {
        let first = [V::load(above), V::load(own), V::load(below)];
        let at = V::BYTES;
        let second = [V::load(&above[at..]), V::load(&own[at..]), V::load(&below[at..])];
        [Trio::new(first), Trio::new(second)]
    }

    let pair_bytes = 2 * V::BYTES;
    let [mut left, mut first] = two_trios::<V>(rows);
    let [above, own, below] = rows;
    let above = above[pair_bytes..].chunks_exact(pair_bytes);
    let own = own[pair_bytes..].chunks_exact(pair_bytes);
    let below = below[pair_bytes..].chunks_exact(pair_bytes);
    for (next, ((above, own), below)) in
        next.chunks_exact_mut(pair_bytes).zip(above.zip(own).zip(below))
    {
        let [second, right] = two_trios([above, own, below]);
        let [next_first, next_second] = life::next_pair([left, first, second, right]);
        next_first.store(next);
        next_second.store(&mut next[V::BYTES..]);
        left = second;
        first = right;
    }
}

/// A routine that turns 64 cells of each board into a vector for each of those cells, or back. The
/// words of the first 64 vectors make one square in each lane, and each square is transposed.
struct TransposeSquares<'a>(&'a mut SquaresOfBits);

impl Routine for TransposeSquares<'_> {
    /// Swaps the two quarters of each square that lie off its diagonal, then does so within each
    /// quarter, and so on down to single cells.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let vectors = &mut self.0.0.as_flattened_mut()[..64 * V::BYTES];
        let mut low_halves = u64::MAX;
        for half in [32, 16, 8, 4, 2, 1] {
            low_halves ^= low_halves << half;
            for pair in 0..32 {
                // The pair's number, with a 0 put in as the bit whose value is `half`.
                let upper_row = pair + (pair & !(half - 1));
                let upper_at = upper_row * V::BYTES;
                let lower_at = (upper_row + half) * V::BYTES;
                let upper = V::load(&vectors[upper_at..]);
                let lower = V::load(&vectors[lower_at..]);
                let (upper, lower) = swap_bits(upper, lower, half as u32, low_halves);
                upper.store(&mut vectors[upper_at..]);
                lower.store(&mut vectors[lower_at..]);
            }
        }
    }
}
