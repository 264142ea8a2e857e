//! How the dying cells of a rule with more than two states are shaded.
//!
//! A dying cell takes a colour from the scale of densities, lower down as it ages. Its *weight* is
//! the density that has this colour, and a bin's density is the mean weight of its cells. So a
//! patch of one state has the same colour at every zoom, and all pictures share one palette.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::counts::{Bins, WordSlice};
use super::palette;
use crate::cells::planes::OCCUPIED;
use crate::cells::{Excerpt, Rect, bits};
use crate::context::Context;
use crate::error::Result;
use crate::kernel;
use crate::store::{Part, Snapshot, live_parts, visit_in_parallel};

/// The weight of a cell in state 1. Weights are whole numbers, so that their sum does not depend on
/// the order in which threads add them.
pub const LIVE_WEIGHT: u64 = 1 << 16;
/// The brightness from which dying cells fade. The gap above it keeps live cells distinct, however
/// many states there are.
const BRIGHTNESS_OF_DEATH: f32 = 0.75;
/// The most planes that a block can have.
const MOST_PLANES: usize = 9;

/// The weight of each state of a rule.
pub struct AgeScale {
    /// The weights, indexed by state.
    weights: Vec<u64>,
}

impl AgeScale {
    /// Returns the scale for a rule with this many `states`, or `None` if it has no dying cells.
    pub fn new(states: u16) -> Option<Self> {
        if states <= 2 {
            return None;
        }
        let dying = (2..states).map(|state| {
            let time_left = f32::from(states - state) / f32::from(states - 1);
            let density = palette::density_of_brightness(BRIGHTNESS_OF_DEATH * time_left);
            ((density * LIVE_WEIGHT as f32).round() as u64).max(1)
        });
        Some(Self { weights: [0, LIVE_WEIGHT].into_iter().chain(dying).collect() })
    }

    /// Returns the scale for the rule of `board`, or `None` if it has no dying cells.
    pub fn of(board: &Snapshot) -> Option<Self> {
        Self::new(board.header().rule.states())
    }

    /// Returns the state that a cell is in just before it is dead.
    pub fn last_state(&self) -> u8 {
        (self.weights.len() - 1) as u8
    }

    /// Returns the density whose colour a cell in `state` has.
    pub fn density(&self, state: u8) -> f32 {
        self.weight(state.into()) as f32 / LIVE_WEIGHT as f32
    }

    /// Returns the dying states that a legend shows: all if they are few, and otherwise some that
    /// are evenly spaced from the first to the last.
    pub fn legend_states(&self) -> Vec<u8> {
        const MOST_GAPS: usize = 3;
        let span = usize::from(self.last_state() - 2);
        let mut states: Vec<u8> =
            (0..=MOST_GAPS).map(|gap| 2 + (gap * span / MOST_GAPS) as u8).collect();
        states.dedup();
        states
    }

    /// Returns the weight of `state`. A state that the rule lacks, which only a forged board can
    /// hold, weighs as the last one does.
    #[inline(always)]
    fn weight(&self, state: usize) -> u64 {
        self.weights[state.min(self.weights.len() - 1)]
    }

    /// Adds up the weights of the cells in each of `bins`, on all threads. The sums are in reading
    /// order. The index knows no ages, so every live block is read.
    pub fn weigh(&self, bins: &Bins, board: &Snapshot, context: &Context) -> Result<Vec<u64>> {
        let sums: Vec<AtomicU64> = (0..bins.len()).map(|_| AtomicU64::new(0)).collect();
        let fetch = |part: &Part| board.prefetch(&part.block);
        visit_in_parallel(live_parts(board, bins.cells()), context, fetch, |part| {
            self.weigh_part(bins, part, board.read_block(&part.block)?.all_planes(), &sums);
            context.monitor().advance(part.bytes());
            Ok(())
        })?;
        Ok(sums.into_iter().map(AtomicU64::into_inner).collect())
    }

    /// Adds the weights of the cells of one block to `sums`, which has an entry for each of `bins`.
    fn weigh_part(&self, bins: &Bins, part: &Part, all_planes: &[u8], sums: &[AtomicU64]) {
        let shape = part.block.shape;
        let whole = Rect::new(0, 0, shape.rect.width, shape.rect.height);
        let as_seen = |plane| Excerpt::new(plane, shape.stride, whole).turned(part.orientation);
        let planes: Vec<_> = all_planes.chunks(shape.bytes).map(as_seen).collect();
        let stride = planes[OCCUPIED].stride;
        let slices = bins.slices_of(part.rect, part.corner);
        kernel::accelerated(
            #[inline(always)]
            || {
                let mut words = [0; MOST_PLANES];
                let words = &mut words[..planes.len()];
                for (row, band) in bins.frame.rows.divide(part.rect.y..part.rect.bottom()) {
                    for &WordSlice { word, mask, column } in &slices {
                        let mut sum = 0;
                        for y in band.clone() {
                            let offset = (y - part.corner.y) as usize * stride + word * 8;
                            for (cells, plane) in words.iter_mut().zip(&planes) {
                                *cells = bits::word_at(&plane.cells, offset);
                            }
                            sum += self.weigh_word(words[OCCUPIED] & mask, &words[1..]);
                        }
                        if sum > 0 {
                            sums[bins.index(column, row)].fetch_add(sum, Relaxed);
                        }
                    }
                }
            },
        );
    }

    /// Returns the total weight of the `occupied` cells of a word, given the same word of each
    /// plane of ages. All cells of one age are taken at once, so few states take few rounds.
    #[inline(always)]
    fn weigh_word(&self, mut occupied: u64, age_planes: &[u64]) -> u64 {
        let mut sum = 0;
        while occupied != 0 {
            let first = occupied.trailing_zeros();
            let mut age = 0;
            let mut same_age = occupied;
            for (digit, plane) in age_planes.iter().enumerate() {
                let bit = plane >> first & 1;
                age |= (bit as usize) << digit;
                same_age &= !(plane ^ bit.wrapping_neg());
            }
            sum += u64::from(same_age.count_ones()) * self.weight(age + 1);
            occupied &= !same_age;
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::{Edge, Size};
    use crate::render::Frame;
    use crate::render::palette::{EMPTY, density_index};
    use crate::render::samples::StateBoard;
    use crate::testing::samples;

    #[test]
    fn cells_fade_with_age_and_are_never_taken_for_live_or_dead_ones() {
        for states in 3..=256 {
            let scale = AgeScale::new(states).unwrap();
            let shade = |state| density_index(scale.density(state));
            assert_eq!([shade(0), shade(1)], [EMPTY, density_index(1.0)]);
            assert!(shade(2) <= shade(1) - 60 && shade(scale.last_state()) > EMPTY, "{states}");
            let least_step = if states <= 10 { 20 } else { u8::from(states <= 128) };
            for state in 2..scale.last_state() {
                assert!(shade(state) >= shade(state + 1) + least_step, "{state} of {states}");
            }
        }
    }

    #[test]
    fn each_bin_weighs_exactly_its_own_cells_at_any_scale() {
        let mut random = fastrand::Rng::with_seed(5);
        let context = Context::for_tests();
        let edges = [Edge::Dead, Edge::Torus, Edge::Grow, Edge::Klein, Edge::Sphere];
        for states in [3, 4, 5, 18, 256].repeat(8) {
            let rule = format!("/2/{states}").parse().unwrap();
            let sample = StateBoard::random(rule, &edges, &mut random);
            let scale = AgeScale::of(&sample.board).unwrap();
            let view =
                sample.board.view().inflated(5).shifted(random.i64(-20..20), random.i64(-9..9));
            let longest = random.choice([3, 30, 200]).unwrap();
            let size = Size::new(random.u64(1..longest), random.u64(1..longest));
            let frame = Frame::new(view, size);
            let bins =
                Bins::under(frame, &(random.u64(..size.width)..size.width), &(0..size.height), 0);

            let mut expected = vec![0; bins.len()];
            for cell in samples::every_cell(bins.cells()) {
                let column = frame.columns.bin_of_cell(cell.x);
                let row = frame.rows.bin_of_cell(cell.y);
                expected[bins.index(column, row)] += scale.weights[usize::from(sample.state(cell))];
            }
            assert_eq!(scale.weigh(&bins, &sample.board, &context).unwrap(), expected, "{states}");
        }
    }
}
