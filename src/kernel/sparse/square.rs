//! Steps a square of 32 by 32 cells as a single patch, for HashLife. The middle 16 by 16 cells stay
//! correct for up to eight generations.

use super::patch::{middle, step_vector};
use super::strip::{GROUP_BYTES, ROW_BYTES, in_every_row, merge_columns, separate_columns};
use crate::kernel::CellStepper;
use crate::kernel::circuit::Buffers;
use crate::kernel::lanes::{Lanes, Routine};

/// The most generations that HashLife's leaves are stepped at once. A change from outside the cells
/// that are stepped cannot reach their middle in this time.
pub const SQUARE_GENERATIONS: usize = 8;

/// A square of 16 by 16 cells. Each row is two bytes, with its leftmost cell in bit 0.
pub type Square = [u8; 32];

/// Joins four squares, given in reading order, and returns their middle after `generations`, which
/// must be at most [`SQUARE_GENERATIONS`].
pub fn step_squares(
    stepper: &CellStepper,
    [a, b, c, d]: [&Square; 4],
    generations: usize,
) -> Square {
    let mut next = [0; GROUP_BYTES];
    stepper.kernel.run(StepSquare {
        stepper,
        sides: &[[*a, *c], [*b, *d]],
        generations,
        next: &mut next,
    });
    next.as_chunks().0[0]
}

/// The routine behind [`step_squares`].
struct StepSquare<'a> {
    stepper: &'a CellStepper,
    /// The two left squares and the two right squares, each pair with the upper square first.
    sides: &'a [[Square; 2]; 2],
    generations: usize,
    next: &'a mut [u8; GROUP_BYTES],
}

impl Routine for StepSquare<'_> {
    /// Advances a square of 32 by 32 cells by up to eight generations, for HashLife, and writes its
    /// middle 16 by 16 cells to `next`. The square is split into even and odd columns, and stepped
    /// as one patch.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { stepper, sides: [left, right], generations, next } = self;
        let low = in_every_row::<V>(0x00FF);
        // Join the left and right squares, and separate the even columns from the odd ones.
        let [mut evens, mut odds] = [[0; 2 * GROUP_BYTES]; 2];
        for at in (0..GROUP_BYTES).step_by(V::BYTES) {
            let left = separate_columns(V::load(&left.as_flattened()[at..]));
            let right = separate_columns(V::load(&right.as_flattened()[at..]));
            low.choose(left, right.shift_left(8)).store(&mut evens[at..]);
            low.choose(left.shift_right(8), right).store(&mut odds[at..]);
        }
        // Step the cells in place, with the rule's generated code or with Life's circuit.
        let vectors = GROUP_BYTES / V::BYTES;
        let programs = stepper.programs(2 * vectors * generations);
        for _ in 0..generations {
            if let Some(programs) = &programs {
                programs
                    .patch()
                    .run(Buffers { written: [&mut evens, &mut odds], read: [&[]; _] }, GROUP_BYTES);
            } else {
                for at in (0..GROUP_BYTES).step_by(V::BYTES) {
                    step_vector::<V>(&mut evens[at..], &mut odds[at..]);
                }
            }
        }
        // Each generation has moved the rows up by one.
        let start = (SQUARE_GENERATIONS - generations) * ROW_BYTES;
        for at in (0..size_of::<Square>()).step_by(V::BYTES) {
            merge_columns(middle::<V>(&evens[start + at..], &odds[start + at..]))
                .store(&mut next[at..]);
        }
    }
}
