//! The one way in which anything outside the engine follows a run.

use super::measure::{Measures, Reading, Sample, SampleTimes, Series};
use crate::error::Result;
use crate::store::{Info, Records, Snapshot};

/// Follows a run. An observer may ask for samples, for committed boards, or for both, and every
/// method does nothing by default. An error from any method ends the run at its last commit.
pub trait Observer {
    /// Returns what the observer wants measured. The answer at the start holds for the whole run.
    fn measures(&self) -> Option<Measures> {
        None
    }

    /// Takes the next sample. Samples come in order, from the generation that the run starts at to
    /// the one that it ends at. A run that is stopped may leave out the last, which the next run
    /// then starts with. A sample also holds whatever other observers have asked for.
    fn on_sample(&mut self, _sample: &Sample) -> Result<()> {
        Ok(())
    }

    /// Returns the first generation, not before `from`, at which the observer wants the board.
    /// Each such generation costs a commit.
    fn next_board(&self, _from: u64) -> Option<u64> {
        None
    }

    /// Receives the board at a generation that [`next_board`](Self::next_board) asked for, for
    /// example to save a picture of it.
    ///
    /// The board is committed before this call, and is not stepped further until the call returns.
    /// So if the job is killed during the call and then run again, the observer gets the same board
    /// again.
    fn on_board(&mut self, _board: &Snapshot) -> Result<()> {
        Ok(())
    }

    /// Lets other processes see the observer's output so far, which need not be durable. This is
    /// called a few times a second while the board is being watched.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Makes the observer's output so far survive a power loss. The observer may also update
    /// `records`, in which the commit remembers the job's statistics file and pictures. This is
    /// called before each pass is committed, and once more when the run has come to its end.
    fn before_commit(&mut self, _records: &mut Records) -> Result<()> {
        Ok(())
    }

    /// Lets the observer finish its output. This is called after the last sample and the last
    /// board, unless the run was stopped.
    fn on_end(&mut self) -> Result<()> {
        Ok(())
    }

    /// Returns whether the observer wants the run to end early. The run then ends within one round
    /// if the board is in memory, or else at the end of the pass. No sample is taken of the
    /// generation at which it ends.
    fn has_enough(&self) -> bool {
        false
    }
}

/// Returns what must be measured to satisfy all of `observers`.
pub fn measures_for(observers: &[&mut dyn Observer]) -> Option<Measures> {
    observers.iter().filter_map(|observer| observer.measures()).reduce(Measures::union)
}

/// The observers of a run that is under way. They are called in the order of the request.
pub struct Observers<'a> {
    observers: Vec<&'a mut dyn Observer>,
    /// The generations that each observer wants samples of, if it takes any.
    sample_times: Vec<Option<SampleTimes>>,
    /// The maker of samples, if any observer takes them.
    series: Option<Series>,
    /// The generation of the last board that was shown, which must not be shown again.
    last_shown: Option<u64>,
}

impl<'a> Observers<'a> {
    /// Starts a run from `board`, and hands out the first sample if that needs no step.
    pub fn begin(observers: Vec<&'a mut dyn Observer>, board: &Info) -> Result<Self> {
        let measures = measures_for(&observers);
        let (series, first) = measures.map(|measures| Series::begin(measures, board)).unzip();
        let sample_times =
            observers.iter().map(|observer| Some(observer.measures()?.times)).collect();
        let mut all = Self { observers, sample_times, series, last_shown: None };
        if let Some(sample) = first.flatten() {
            all.hand_out(&sample)?;
        }
        Ok(all)
    }

    /// Takes the reading of the step from generation `from`, and hands out any sample that it
    /// completes.
    pub fn record_step(&mut self, from: u64, reading: &Reading) -> Result<()> {
        match self.series.as_mut().and_then(|series| series.push(from, reading)) {
            Some(sample) => self.hand_out(&sample),
            None => Ok(()),
        }
    }

    /// Notes that the run ends with `board`, for the observers that want a sample of its end
    /// wherever that is. The sample is handed out now if it needs no step.
    pub fn reach_end(&mut self, board: &Info) -> Result<()> {
        if self.have_enough() {
            return Ok(());
        }
        for times in self.sample_times.iter_mut().flatten() {
            times.add_end(board.generation);
        }
        match self.series.as_mut().and_then(|series| series.reach_end(board)) {
            Some(sample) => self.hand_out(&sample),
            None => Ok(()),
        }
    }

    /// Gives `sample` to each observer that wants its generation.
    fn hand_out(&mut self, sample: &Sample) -> Result<()> {
        for (observer, times) in self.observers.iter_mut().zip(&self.sample_times) {
            if times.as_ref().is_some_and(|times| times.contains(sample.generation)) {
                observer.on_sample(sample)?;
            }
        }
        Ok(())
    }

    /// Returns whether the sample of `generation` still needs a reading of the step that follows
    /// it. A run that ends at `generation` must then look one step ahead.
    pub fn await_step_from(&self, generation: u64) -> bool {
        let is_awaited = |series: &Series| series.awaits_step_from(generation);
        self.series.as_ref().is_some_and(is_awaited) && !self.have_enough()
    }

    /// Returns the first generation, not before `from`, at which any observer wants the board.
    pub fn next_board(&self, from: u64) -> Option<u64> {
        self.observers.iter().filter_map(|observer| observer.next_board(from)).min()
    }

    /// Returns whether the board of `generation` is wanted and has not been shown yet.
    pub fn await_board(&self, generation: u64) -> bool {
        self.last_shown != Some(generation) && self.next_board(generation) == Some(generation)
    }

    /// Shows a committed board to the observers that want its generation.
    pub fn show(&mut self, board: &Snapshot) -> Result<()> {
        let generation = board.info().generation;
        for observer in &mut self.observers {
            if observer.next_board(generation) == Some(generation) {
                observer.on_board(board)?;
            }
        }
        self.last_shown = Some(generation);
        Ok(())
    }

    /// Has every observer pass on the output that it has collected.
    pub fn flush(&mut self) -> Result<()> {
        self.observers.iter_mut().try_for_each(|observer| observer.flush())
    }

    /// Has every observer make its output durable. Returns `records` with their changes.
    pub fn before_commit(&mut self, mut records: Records) -> Result<Records> {
        for observer in &mut self.observers {
            observer.before_commit(&mut records)?;
        }
        Ok(records)
    }

    /// Tells every observer that the run has come to its end.
    pub fn end(&mut self) -> Result<()> {
        self.observers.iter_mut().try_for_each(|observer| observer.on_end())
    }

    /// Returns whether any observer asks for the run to end.
    pub fn have_enough(&self) -> bool {
        self.observers.iter().any(|observer| observer.has_enough())
    }
}
