//! Steps a few short packed rows, such as those of a lone object, by one generation. The rows lie
//! end to end, so a glider takes one vector where the smallest tile would take 64.

use crate::kernel::CellStepper;
use crate::kernel::circuit::Buffers;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::{self, Trio};

/// The number of bytes of padding that [`step_small`] needs before and after its rows, because it
/// reads there. That is the widest vector and one word more.
pub const SLACK_BYTES: usize = 72;

/// Writes to `next` the next generation of every row of `cells` except the first and the last. The
/// rows are `stride` bytes each, and start after [`SLACK_BYTES`] of padding. The leftmost and
/// rightmost cell of each result row are invalid.
pub fn step_small(stepper: &CellStepper, cells: &[u8], stride: usize, next: &mut [u8]) {
    let vectors = next.len() / stepper.kernel.bytes();
    let Some(programs) = stepper.programs(vectors) else {
        return stepper.kernel.run(StepSmall { cells, stride, next });
    };
    let row = |number: usize| &cells[SLACK_BYTES - 8 + number * stride..];
    let buffers = Buffers { written: [next, &mut []], read: [row(0), row(1), row(2), &[]] };
    programs.small().run(buffers, vectors * stepper.kernel.bytes());
}

/// The routine behind [`step_small`] for Life.
struct StepSmall<'a> {
    cells: &'a [u8],
    stride: usize,
    next: &'a mut [u8],
}

impl Routine for StepSmall<'_> {
    /// Advances the packed rows of a small object by one generation of Life, a vector at a time. It
    /// gets each cell's eight neighbours by loading and shifting the rows above, beside and below.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        /// Returns the left neighbours, the cells and the right neighbours of the vector that
        /// starts one word into `words`.
        #[inline(always)]
        fn three_across<V: Lanes>(words: &[u8]) -> [V; 3] {
            let (before, own, after) =
                (V::load(words), V::load(&words[8..]), V::load(&words[16..]));
            [own.funnel_left(before), own, own.funnel_right(after)]
        }

        let row = |number: usize| {
            self.cells[SLACK_BYTES - 8 + number * self.stride..]
                .windows(V::BYTES + 16)
                .step_by(V::BYTES)
        };
        for (next, (above, (own, below))) in
            self.next.chunks_exact_mut(V::BYTES).zip(row(0).zip(row(1).zip(row(2))))
        {
            let [above, own, below] =
                [three_across::<V>(above), three_across(own), three_across(below)];
            let (left, middle) =
                (Trio::new([above[0], own[0], below[0]]), Trio::new([above[1], own[1], below[1]]));
            let right = Trio::new([above[2], own[2], below[2]]);
            // Only the first of the pair is wanted, and the other is compiled away.
            life::next_pair([left, middle, right, right])[0].store(next);
        }
    }
}
