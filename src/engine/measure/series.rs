//! Turns the readings of steps into samples of generations.

use super::{Measures, Reading};
use crate::cells::Rect;
use crate::store::Info;

/// What is known of one generation. Whatever was not asked for is 0 or `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The number of the generation.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The cells that come alive in the step to the next generation.
    pub births: u64,
    /// The cells that die in that step.
    pub deaths: u64,
    /// The cells that differ from what they will be six generations on.
    pub active: u64,
    /// The smallest rectangle around the live cells, if there are any.
    pub bbox: Option<Rect>,
    /// The smallest rectangle around the active cells, if there are any.
    pub(crate) active_bbox: Option<Rect>,
}

/// Makes the samples of one run from the readings of its steps, which must arrive in order.
pub struct Series {
    measures: Measures,
    /// The population of the last generation that was counted.
    population: u64,
}

impl Series {
    /// Starts making a sample for each wanted generation, from that of `board` on. Also returns the
    /// sample of `board` itself, if one is wanted and can be made without a step.
    pub fn begin(measures: Measures, board: &Info) -> (Self, Option<Sample>) {
        let series = Self { measures, population: board.population };
        let first = series.sample_without_step(board);
        (series, first)
    }

    /// Notes that the run ends with `board`. Returns its sample if that is wanted only for this
    /// reason, and can be made without a step.
    pub fn reach_end(&mut self, board: &Info) -> Option<Sample> {
        if self.measures.times.contains(board.generation) {
            return None;
        }
        self.measures.times.add_end(board.generation);
        self.population = board.population;
        self.sample_without_step(board)
    }

    /// Returns the sample of `board`, if one is wanted and needs no later generation.
    fn sample_without_step(&self, board: &Info) -> Option<Sample> {
        let Info { generation, population, .. } = *board;
        let is_due = !self.measures.need_next_step() && self.measures.times.contains(generation);
        is_due.then(|| Sample { generation, population, ..Sample::default() })
    }

    /// Takes the reading of the step from generation `from`, and returns the sample that it
    /// completes, if one is wanted. A reading need be right only if the measures ask for it.
    pub fn push(&mut self, from: u64, reading: &Reading) -> Option<Sample> {
        let after = reading.counts.population as u64;
        let before = std::mem::replace(&mut self.population, after);
        let (generation, population) =
            if self.measures.need_next_step() { (from, before) } else { (from + 1, after) };
        if !self.measures.times.contains(generation) {
            return None;
        }
        // The changed cells (flips) are births plus deaths, and the gain in population is births
        // minus deaths.
        let (flips, gain) = if self.measures.flips {
            (reading.counts.flips as u64, after.wrapping_sub(before))
        } else {
            (0, 0)
        };
        let unless_empty = |rect: Rect| (!rect.is_empty()).then_some(rect);
        Some(Sample {
            generation,
            population: if self.measures.population { population } else { 0 },
            births: flips.wrapping_add(gain) / 2,
            deaths: flips.wrapping_sub(gain) / 2,
            active: reading.active as u64,
            bbox: unless_empty(reading.bounds),
            active_bbox: unless_empty(reading.active_bounds),
        })
    }

    /// Returns whether the sample of `generation` is wanted and needs the step from there.
    pub fn awaits_step_from(&self, generation: u64) -> bool {
        self.measures.need_next_step() && self.measures.times.contains(generation)
    }
}
