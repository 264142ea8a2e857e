//! One generation of a few short rows, such as a lone object's. They lie end to end, so a glider takes
//! one vector where the smallest tile takes 64.

use super::Stepper;
use super::circuit::Buffers;
use super::lanes::{Lanes, Routine};
use super::life::{self, Trio};

/// What [`step_small`] reads beyond both ends of its rows.
pub const SLACK_BYTES: usize = 72;

/// Fills `next` with the next generation of the rows of `stride` bytes that `cells` holds after
/// [`SLACK_BYTES`], but for the first and the last. A row's outermost cells come out spoilt.
pub fn step_small(stepper: &Stepper, cells: &[u8], stride: usize, next: &mut [u8]) {
    let vectors = next.len() / stepper.kernel.bytes();
    let Some(programs) = stepper.programs(vectors) else {
        return stepper.kernel.run(StepSmall { cells, stride, next });
    };
    let row = |number: usize| &cells[SLACK_BYTES - 8 + number * stride..];
    let buffers = Buffers { written: [next, &mut []], read: [row(0), row(1), row(2), &[]] };
    programs.small().run(buffers, vectors * stepper.kernel.bytes());
}

struct StepSmall<'a> {
    cells: &'a [u8],
    stride: usize,
    next: &'a mut [u8],
}

impl Routine for StepSmall<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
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
