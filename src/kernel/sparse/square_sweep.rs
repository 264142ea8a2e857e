//! Takes a sweep of scattered squares of 16 by 16 cells, for a plane that is kept as such squares.
//!
//! Each square becomes a patch, with margins from its eight neighbours. The patches lie end to end,
//! as those of a sheet do, so the same loop and the same generated code step them.

use super::patch::{middle, step_vector};
use super::square::Square;
use super::strip::{GROUP_BYTES, ROW_BYTES, in_every_row, merge_columns, separate_columns};
use crate::kernel::circuit::Buffers;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::{CellStepper, SWEEP};

/// The bytes of the rows above a square in its patch, and of those below it.
const MARGIN_BYTES: usize = SWEEP * ROW_BYTES;
/// The bytes that one patch takes in each buffer.
const PATCH_BYTES: usize = size_of::<Square>() + 2 * MARGIN_BYTES;
/// The most patches that are stepped together, which keeps the buffers in the nearest cache.
const BATCH_PATCHES: usize = 64;
/// The bytes of a buffer. It has room to spare, because the loops read beyond the last patch.
const BUFFER_BYTES: usize = BATCH_PATCHES * PATCH_BYTES + 4 * GROUP_BYTES;

/// The numbers of a square and of its eight neighbours, in reading order.
pub type SquareNeighbours = [u32; 9];

/// The buffers in which squares are stepped. They are reused from sweep to sweep.
#[repr(align(64))]
pub struct SquareSweep {
    /// The rows of the patches that come from the squares on the left, in the middle and on the
    /// right.
    columns: [[u8; BUFFER_BYTES]; 3],
    evens: [u8; BUFFER_BYTES],
    odds: [u8; BUFFER_BYTES],
}

impl SquareSweep {
    /// Allocates the buffers.
    pub fn new() -> Box<Self> {
        Box::new(Self { columns: [[0; _]; _], evens: [0; _], odds: [0; _] })
    }

    /// Replaces `results` by what the `chosen` squares become after `generations`, which must be at
    /// most [`SWEEP`]. A square's number is its position in both `squares` and `neighbours`.
    pub fn step(
        &mut self,
        stepper: &CellStepper,
        squares: &[Square],
        neighbours: &[SquareNeighbours],
        chosen: &[u32],
        generations: usize,
        results: &mut Vec<Square>,
    ) {
        results.clear();
        for chosen in chosen.chunks(BATCH_PATCHES) {
            stepper.kernel.run(StepSquareBatch {
                buffers: self,
                stepper,
                squares,
                neighbours,
                chosen,
                generations,
                results,
            });
        }
    }
}

/// The routine behind [`SquareSweep::step`], for at most [`BATCH_PATCHES`] squares.
struct StepSquareBatch<'a> {
    buffers: &'a mut SquareSweep,
    stepper: &'a CellStepper,
    squares: &'a [Square],
    neighbours: &'a [SquareNeighbours],
    chosen: &'a [u32],
    generations: usize,
    results: &'a mut Vec<Square>,
}

impl Routine for StepSquareBatch<'_> {
    /// Copies the chosen squares and their margins into patches, steps those, and appends their
    /// middles to the results.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { buffers, stepper, squares, neighbours, chosen, generations, results } = self;
        let SquareSweep { columns, evens, odds } = buffers;
        for (index, &number) in chosen.iter().enumerate() {
            let around = &neighbours[number as usize];
            for (side, column) in columns.iter_mut().enumerate() {
                let above = &squares[around[side] as usize];
                let level = &squares[around[3 + side] as usize];
                let below = &squares[around[6 + side] as usize];
                let rows = &mut column[index * PATCH_BYTES..][..PATCH_BYTES];
                rows[..MARGIN_BYTES].copy_from_slice(&above[above.len() - MARGIN_BYTES..]);
                rows[MARGIN_BYTES..][..level.len()].copy_from_slice(level);
                rows[MARGIN_BYTES + level.len()..].copy_from_slice(&below[..MARGIN_BYTES]);
            }
        }

        // A row of a patch has 8 cells from each side, and keeps its even and odd columns apart.
        let length = (chosen.len() * PATCH_BYTES).next_multiple_of(V::BYTES).min(BUFFER_BYTES);
        let vectors = length / V::BYTES;
        let low = in_every_row::<V>(0x00FF);
        let [lefts, middles, rights] = columns;
        for at in (0..vectors).map(|vector| vector * V::BYTES) {
            let own = V::load(&middles[at..]);
            let left = low.choose(V::load(&lefts[at..]).shift_right(8), own.shift_left(8));
            let right = low.choose(own.shift_right(8), V::load(&rights[at..]).shift_left(8));
            let (left, right) = (separate_columns(left), separate_columns(right));
            low.choose(left, right.shift_left(8)).store(&mut evens[at..]);
            low.choose(left.shift_right(8), right).store(&mut odds[at..]);
        }

        let programs = stepper.programs(2 * vectors * generations);
        for _ in 0..generations {
            if let Some(programs) = &programs {
                programs.patch().run(Buffers { written: [evens, odds], read: [&[]; _] }, length);
            } else {
                for at in (0..vectors).map(|vector| vector * V::BYTES) {
                    step_vector::<V>(&mut evens[at..], &mut odds[at..]);
                }
            }
        }

        for at in (0..vectors).map(|vector| vector * V::BYTES) {
            merge_columns(middle::<V>(&evens[at..], &odds[at..])).store(&mut middles[at..]);
        }
        // Each generation has moved the rows up by one.
        let start = (SWEEP - generations) * ROW_BYTES;
        let patches = &middles[start..].as_chunks::<PATCH_BYTES>().0[..chosen.len()];
        results.extend(patches.iter().map(|patch| -> Square { patch.as_chunks().0[0] }));
    }
}
