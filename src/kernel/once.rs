//! One generation of packed rows, as they are. Any other layout would cost more to make than it saves.

use super::Stepper;
use super::circuit::Buffers;
use super::lanes::{Lanes, Routine};
use super::life::{self, Trio};

/// What [`step_once`] reads beyond both ends of its rows.
pub const SLACK_BYTES: usize = 72;

/// Fills `next` with the next generation of the rows of `stride` bytes that `cells` holds after
/// [`SLACK_BYTES`], but for the first and the last. A row's outermost cells come out spoilt.
pub fn step_once(stepper: &Stepper, cells: &[u8], stride: usize, next: &mut [u8]) {
    let vectors = next.len() / stepper.kernel.bytes();
    let Some(programs) = stepper.programs(vectors) else {
        return stepper.kernel.run(Once { cells, stride, next });
    };
    let read = [0, 1, 2].map(|row| &cells[SLACK_BYTES - 8 + row * stride..]);
    programs.packed.run(Buffers { written: [next, &mut []], read }, vectors);
}

struct Once<'a> {
    cells: &'a [u8],
    stride: usize,
    next: &'a mut [u8],
}

impl Routine for Once<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        #[inline(always)]
        fn three_across<V: Lanes>(words: &[u8]) -> [V; 3] {
            let (before, own, after) =
                (V::load(words), V::load(&words[8..]), V::load(&words[16..]));
            [
                own.shift_left(1).or(before.shift_right(63)),
                own,
                own.shift_right(1).or(after.shift_left(63)),
            ]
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
