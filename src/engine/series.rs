//! Turns the readings of steps into samples of generations, and hands them to whoever asked.

use super::measures::{Measures, Reading};
use crate::cells::Rect;
use crate::error::Result;
use crate::store::{FilePrefix, Info};

/// What is known of one generation. Whatever was not asked for is 0 or `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The number of the generation.
    pub generation: u64,
    /// Its live cells.
    pub population: u64,
    /// The cells that come alive in the step to the next generation.
    pub births: u64,
    /// The cells that die in that step.
    pub deaths: u64,
    /// The cells that differ from what they will be six generations on.
    pub active: u64,
    /// The smallest rectangle around the live cells, if there are any.
    pub bbox: Option<Rect>,
    pub(crate) active_bbox: Option<Rect>,
}

/// Takes a run's samples in order, from the generation that it starts at to the one that it ends at.
/// A run that is stopped may leave out the last, which the next run then starts with.
pub trait Sink {
    fn measures(&self) -> Measures;

    fn push(&mut self, sample: &Sample) -> Result<()>;

    /// Makes every sample so far survive a power loss. It comes before each commit, and last of
    /// all. A file that can be continued returns what it now holds, for the commit to remember.
    fn make_durable(&mut self) -> Result<Option<FilePrefix>> {
        Ok(None)
    }

    /// Follows the last sample of a run that was not stopped.
    fn end(&mut self) -> Result<()> {
        Ok(())
    }

    /// Ends the run at its next chance, with no sample of the generation that it ends at. That is
    /// within a round in memory, and at the end of the pass in bands.
    fn has_enough(&self) -> bool {
        false
    }
}

pub struct Series<'a> {
    pub sink: &'a mut dyn Sink,
    pub measures: Measures,
    /// That of the last generation that was counted.
    population: u64,
}

impl<'a> Series<'a> {
    pub fn begin(sink: &'a mut dyn Sink, board: &Info) -> Result<Self> {
        let (measures, Info { generation, population, .. }) = (sink.measures(), *board);
        if !measures.look_ahead() && generation % measures.every == 0 {
            sink.push(&Sample { generation, population, ..Sample::default() })?;
        }
        Ok(Self { sink, measures, population })
    }

    /// Takes the reading of the step from generation `from`, which need be right only if it was asked for.
    pub fn push(&mut self, from: u64, reading: &Reading) -> Result<()> {
        let Measures { every, population: is_counted, flips: has_flips, .. } = self.measures;
        let after = reading.counts.population as u64;
        let before = std::mem::replace(&mut self.population, after);
        let (generation, population) =
            if self.measures.look_ahead() { (from, before) } else { (from + 1, after) };
        if generation % every != 0 {
            return Ok(());
        }
        let (flips, gain) = if has_flips {
            (reading.counts.flips as u64, after.wrapping_sub(before))
        } else {
            (0, 0)
        };
        self.sink.push(&Sample {
            generation,
            population: if is_counted { population } else { 0 },
            births: flips.wrapping_add(gain) / 2,
            deaths: flips.wrapping_sub(gain) / 2,
            active: reading.active as u64,
            bbox: Some(reading.bounds).filter(|it| !it.is_empty()),
            active_bbox: Some(reading.active_bounds).filter(|it| !it.is_empty()),
        })
    }

    /// Whether a run that ends at `generation` has yet to look beyond it.
    pub fn awaits_step_from(&self, generation: u64) -> bool {
        self.measures.look_ahead()
            && generation % self.measures.every == 0
            && !self.sink.has_enough()
    }
}
