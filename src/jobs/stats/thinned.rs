//! Thins any number of rows of statistics to as many as a plot can show, and loses no peak.
//!
//! The axis of generations is cut into equal parts, and the rows in one part form a *stretch*. When
//! there are too many stretches, the parts become twice as long.

use super::reader::StatsRow;
use crate::render::{AxisScale, DataPoint};

/// The rows that have been added so far, in a bounded number of stretches.
pub struct ThinnedRows {
    /// The scale of the axis of generations, along which the stretches are equally long.
    scale: AxisScale,
    most_stretches: usize,
    /// The number of times that the stretches have doubled in length.
    doublings: u32,
    stretches: Vec<Stretch>,
}

/// Some consecutive rows, as an outline of each column.
#[derive(Clone)]
pub struct Stretch {
    pub first_generation: u64,
    pub columns: Vec<Outline>,
}

/// The four points of one column in a stretch that decide how its line looks.
#[derive(Clone, Copy)]
pub struct Outline {
    pub first: DataPoint,
    pub least: DataPoint,
    pub greatest: DataPoint,
    pub last: DataPoint,
}

impl ThinnedRows {
    /// Starts with no rows. `most_stretches` must be at least 2.
    pub fn new(scale: AxisScale, most_stretches: usize) -> Self {
        Self { scale, most_stretches, doublings: 0, stretches: Vec::new() }
    }

    /// Adds a row, whose generation must not be before that of the last.
    pub fn add(&mut self, row: StatsRow) {
        match self.last_stretch_for(row.generation) {
            Some(last) => last.add(&row),
            None => self.push(Stretch::of(&row)),
        }
    }

    /// Returns whether `stretch` can stand for its rows in a plot of `generations`, because it lies
    /// within them and is too short for its detail to show.
    #[cfg(feature = "viewer")]
    pub fn can_take_whole(
        &self,
        stretch: &Stretch,
        generations: &std::ops::RangeInclusive<u64>,
    ) -> bool {
        let position = |generation| part_of_axis(generation, self.scale, 0);
        // The position of 0 lies far before all others on a logarithmic axis.
        let whole =
            position(*generations.end()).saturating_sub(position(1.max(*generations.start())));
        let ends = [stretch.first_generation, stretch.last_generation()];
        ends.iter().all(|end| generations.contains(end))
            && position(ends[1]) - position(ends[0]) <= whole / self.most_stretches as u64
    }

    /// Adds the rows that `stretch` stands for, which must not be before the last.
    #[cfg(feature = "viewer")]
    pub fn add_stretch(&mut self, stretch: &Stretch) {
        match self.last_stretch_for(stretch.first_generation) {
            Some(last) => last.join(stretch),
            None => self.push(stretch.clone()),
        }
    }

    /// Returns the last stretch, if `generation` lies in its part of the axis.
    fn last_stretch_for(&mut self, generation: u64) -> Option<&mut Stretch> {
        let part_of = |generation| part_of_axis(generation, self.scale, self.doublings);
        let last = self.stretches.last_mut()?;
        (part_of(last.first_generation) == part_of(generation)).then_some(last)
    }

    /// Adds a stretch after the others, and keeps their number bounded.
    fn push(&mut self, stretch: Stretch) {
        self.stretches.push(stretch);
        while self.stretches.len() > self.most_stretches {
            self.double_stretches();
        }
    }

    /// Makes the parts of the axis twice as long, and joins the stretches that then share one.
    fn double_stretches(&mut self) {
        self.doublings += 1;
        let part_of = |generation| part_of_axis(generation, self.scale, self.doublings);
        self.stretches.dedup_by(|later, earlier| {
            let is_same_part = part_of(later.first_generation) == part_of(earlier.first_generation);
            if is_same_part {
                earlier.join(later);
            }
            is_same_part
        });
    }

    /// Returns the points of the line that stands for the column at `index`.
    pub fn line(&self, index: usize) -> Vec<DataPoint> {
        let mut points = Vec::new();
        for stretch in &self.stretches {
            let Outline { first, least, greatest, last } = stretch.columns[index];
            let mut corners = [first, least, greatest, last];
            corners.sort_by_key(|point| point.generation);
            points.extend(corners);
        }
        points.dedup();
        points
    }
}

/// Returns the number of the part of the axis that `generation` lies in.
fn part_of_axis(generation: u64, scale: AxisScale, doublings: u32) -> u64 {
    let position = match scale {
        AxisScale::Linear => generation,
        // The bits of a float are its exponent and then its fraction, so they grow as its logarithm
        // does, near enough.
        AxisScale::Logarithmic => (generation as f64).to_bits(),
    };
    position >> doublings
}

impl Stretch {
    /// Returns the stretch of a single row.
    pub fn of(row: &StatsRow) -> Self {
        Self { first_generation: row.generation, columns: outlines_of(row).collect() }
    }

    /// Returns the generation of the last row.
    #[cfg(feature = "viewer")]
    pub fn last_generation(&self) -> u64 {
        self.columns[0].last.generation
    }

    /// Widens this stretch to cover the next row.
    pub fn add(&mut self, row: &StatsRow) {
        self.absorb(outlines_of(row));
    }

    /// Widens this stretch to cover the next one.
    pub fn join(&mut self, later: &Self) {
        self.absorb(later.columns.iter().copied());
    }

    /// Widens this stretch to cover the rows that the `later` outlines stand for.
    fn absorb(&mut self, later: impl Iterator<Item = Outline>) {
        for (own, later) in self.columns.iter_mut().zip(later) {
            if later.least.value < own.least.value {
                own.least = later.least;
            }
            if later.greatest.value > own.greatest.value {
                own.greatest = later.greatest;
            }
            own.last = later.last;
        }
    }
}

/// Lists the outline of each value in `row`.
fn outlines_of(row: &StatsRow) -> impl Iterator<Item = Outline> {
    row.values.iter().map(|&value| Outline::of(DataPoint { generation: row.generation, value }))
}

impl Outline {
    /// Returns the outline of a single point.
    fn of(point: DataPoint) -> Self {
        Self { first: point, least: point, greatest: point, last: point }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn peaks_keep_their_generations_and_a_logarithmic_axis_keeps_the_early_rows() {
        for scale in [AxisScale::Linear, AxisScale::Logarithmic] {
            let peaks = [(4321, 99.0), (70_001, -7.0), (70_002, 50.0)];
            let mut rows = ThinnedRows::new(scale, 200);
            for generation in 0..100_000 {
                let peak = peaks.iter().find(|(at, _)| *at == generation);
                rows.add(StatsRow { generation, values: &[peak.map_or(5.0, |peak| peak.1)] });
            }
            assert!((100..=200).contains(&rows.stretches.len()));
            let line = rows.line(0);
            let unusual = line.iter().filter(|point| point.value != 5.0);
            let found: Vec<_> = unusual.map(|point| (point.generation, point.value)).collect();
            assert_eq!(found, peaks);
            assert!(line.is_sorted_by_key(|point| point.generation));
            assert_eq!(line.last().unwrap().generation, 99_999);
            assert_eq!(line[10].generation == 10, scale == AxisScale::Logarithmic);
        }
    }
}
