//! Takes the measures of one core while a visit steps it.
//!
//! The tile counts the population and the flips itself. For the other measures, the core is copied
//! out of the tile at each generation that is asked for. The copy gives the bounds, and is kept
//! until it can be compared with the cells of a [`PERIOD`] later.

use std::collections::VecDeque;

use crate::cells::bits::clear_padding;
use crate::cells::planes::OCCUPIED;
use crate::cells::{Bitmap, Rect};
use crate::engine::measure::{Measures, Reading};
use crate::kernel::{self, CountedArea, StateTile};
use crate::store::PERIOD;

/// The copies of a core, whose memory is reused from core to core.
#[derive(Default)]
pub struct CoreReader {
    /// The copies that wait to be compared, oldest first. Each has the step that it was made
    /// before, and a bitmap for each plane.
    waiting: VecDeque<(usize, Vec<Bitmap>)>,
    spare: Vec<Bitmap>,
}

/// A loaded tile that is being stepped and measured.
pub struct MeasuredSteps<'a> {
    reader: &'a mut CoreReader,
    tile: &'a mut dyn StateTile,
    /// The core's place on the board.
    core: Rect,
    /// The core's place in the tile.
    in_tile: Rect,
    planes: usize,
    measures: Option<&'a Measures>,
}

impl CoreReader {
    /// Returns the most copies of a core that are held at once to take `measures`.
    pub fn most_copies(measures: Option<&Measures>) -> usize {
        match measures {
            Some(measures) if measures.need_comparing() => PERIOD as usize + 1,
            Some(measures) if measures.bounds => 1,
            _ => 0,
        }
    }

    /// Begins to step `tile`, which has `core` of the board at `in_tile`.
    pub fn begin<'a>(
        &'a mut self,
        tile: &'a mut dyn StateTile,
        core: Rect,
        in_tile: Rect,
        planes: usize,
        measures: Option<&'a Measures>,
    ) -> MeasuredSteps<'a> {
        MeasuredSteps { reader: self, tile, core, in_tile, planes, measures }
    }
}

impl MeasuredSteps<'_> {
    /// Returns the tile, at the generation that it has reached.
    pub fn tile(&mut self) -> &mut dyn StateTile {
        self.tile
    }

    /// Takes the visit's `step`, which is from `generation`. It adds to the reading of that step if
    /// that is asked for, and to any earlier reading that has waited for this generation.
    pub fn advance(&mut self, generation: u64, step: usize, readings: &mut [Reading]) {
        self.compare_if_due(step, readings);
        let Some(measures) = self.measures.filter(|measures| measures.ask_for(generation + 1))
        else {
            self.tile.step(generation, None);
            return;
        };
        let mut reading = Reading::default();
        let is_sampled = measures.times.contains(generation);
        if is_sampled && measures.bounds {
            let occupied = self.copy_of(OCCUPIED);
            (_, reading.bounds) = self.survey(&occupied);
            self.reader.spare.push(occupied);
        }
        if is_sampled && measures.need_comparing() {
            let copy = (0..self.planes).map(|plane| self.copy_of(plane)).collect();
            self.reader.waiting.push_back((step, copy));
        }
        let counted = CountedArea { area: self.in_tile, flips: measures.flips };
        reading.counts = self.tile.step(generation, measures.population.then_some(counted));
        readings[step].merge(&reading);
    }

    /// Steps on beyond the end of the visit, which is `step` and `generation`, until no reading
    /// waits any more.
    pub fn look_ahead(mut self, mut generation: u64, mut step: usize, readings: &mut [Reading]) {
        self.compare_if_due(step, readings);
        while !self.reader.waiting.is_empty() {
            self.tile.step(generation, None);
            generation = generation.wrapping_add(1);
            step += 1;
            self.compare_if_due(step, readings);
        }
    }

    /// Finds the active cells of the step that lies a [`PERIOD`] before `step`, if its reading
    /// waits for them. They are the cells whose state then differs from their state now.
    fn compare_if_due(&mut self, step: usize, readings: &mut [Reading]) {
        let is_due = |(earlier, _): &mut (usize, Vec<Bitmap>)| *earlier + PERIOD as usize == step;
        let Some((earlier, mut planes)) = self.reader.waiting.pop_front_if(is_due) else { return };
        for (plane, cells) in planes.iter_mut().enumerate() {
            let now = self.copy_of(plane);
            cells.combine(&now, |then, now| then ^ now);
            self.reader.spare.push(now);
        }
        if let Some((differing, others)) = planes.split_first_mut() {
            for other in others {
                differing.combine(other, |some, more| some | more);
            }
            let (active, active_bounds) = self.survey(differing);
            readings[earlier].merge(&Reading { active, active_bounds, ..Reading::default() });
        }
        self.reader.spare.extend(planes);
    }

    /// Copies one plane of the core out of the tile.
    fn copy_of(&mut self, plane: usize) -> Bitmap {
        let mut copy = self.reader.spare.pop().unwrap_or_default();
        copy.clear_to_exactly(self.core.size());
        let stride = copy.stride();
        self.tile.unload(plane, self.in_tile, copy.bytes_mut(), stride);
        clear_padding(copy.bytes_mut(), stride, self.core.size());
        copy
    }

    /// Returns the number of set cells in a copy of the core, and their bounds on the board.
    fn survey(&self, cells: &Bitmap) -> (i64, Rect) {
        let Some((count, bounds)) = kernel::survey(cells.bytes(), cells.stride()) else {
            return (0, Rect::default());
        };
        (count.into(), bounds.shifted(self.core.x, self.core.y))
    }
}
