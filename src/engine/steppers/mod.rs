//! The ways to advance one chunk of a pass in bands.
//!
//! A chunk stepper reads committed blocks, writes their next cells to free pages, and reports their
//! entries and readings. It never knows the order of the chunks, the commit or other processes.
//!
//! | File | Holds |
//! |---|---|
//! | `direct` | The stepper for short passes, which takes each block straight through a tile |
//! | `sources` | The cache of committed blocks that the direct stepper reads |
//! | `in_working_set` | The stepper for deep passes, which skips what has settled |
//! | `in_state_set` | The stepper for every rule that the others cannot take, and for chance |
//!
//! # Adding a stepper
//!
//! Write a file in this folder that implements [`ChunkStepper`]. In this file, declare its module,
//! add a variant to [`Method`], and give the variant an arm in each of the two methods of `Method`.
//! Then have `Planner::with_depth`, in `plan/planner.rs`, return a plan with that method for the
//! passes that it suits. Checkpoints, resuming and clusters need no change.

mod direct;
mod in_state_set;
mod in_working_set;
mod sources;

use std::thread;
use std::time::{Duration, Instant};

pub use direct::{DEEPEST_DIRECT, SIDE_MARGIN, deepest_direct};
use serde::{Deserialize, Serialize};

use self::direct::Direct;
use self::in_state_set::InStateSet;
use self::in_working_set::InWorkingSet;
use super::measure::Reading;
use super::working_set::{Awake, Footprint};
use crate::context::Context;
use crate::engine::{RuleStepper, Setup};
use crate::error::Result;
use crate::kernel::CellStepper;
use crate::store::{BlockId, BlockRange, Entry, Snapshot, Writer};

/// Advances chunks by the depth of a pass. One stepper serves all the chunks that a process takes
/// in a pass. `Stepper` is the kind of rule that it can step.
pub trait ChunkStepper<Stepper = CellStepper> {
    /// Advances `chunk`, and calls `progress` with the fraction that is done. Returns `None` if the
    /// monitor asked to stop and finishing would take too long.
    fn advance(
        &mut self,
        chunk: &Chunk<Stepper>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Report>>;
}

/// Which [`ChunkStepper`] a pass uses. Unlike the stepper itself, it can be sent to another rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Each block goes from its mapping through a tile to its write. It takes only short passes.
    Direct,
    /// The chunk and its halo are loaded as a working set, which skips what has settled.
    InWorkingSet,
    /// The chunk and its halo are loaded as a state set. It takes the rules that the others cannot.
    InStateSet,
}

/// The chunk stepper of a pass, for either kind of rule.
pub enum PassStepper {
    TwoState(Box<dyn ChunkStepper>),
    States(InStateSet),
}

impl PassStepper {
    /// Advances `chunk` as [`ChunkStepper::advance`] does.
    pub fn advance(
        &mut self,
        chunk: Chunk<RuleStepper>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Option<Report>> {
        match (self, chunk.setup.stepper) {
            (Self::TwoState(stepper), RuleStepper::TwoState(rule)) => {
                stepper.advance(&chunk.with(rule), progress)
            }
            (Self::States(stepper), RuleStepper::States(rule)) => {
                stepper.advance(&chunk.with(rule), progress)
            }
            _ => unreachable!("the planner chooses a method that suits the rule"),
        }
    }
}

impl Method {
    /// Returns a stepper that keeps within `memory` bytes.
    pub fn stepper(self, memory: usize, footprint: Footprint) -> Result<PassStepper> {
        Ok(match self {
            Self::Direct => PassStepper::TwoState(Box::new(Direct::new(memory))),
            Self::InWorkingSet => {
                PassStepper::TwoState(Box::new(InWorkingSet::new(memory, footprint)?))
            }
            Self::InStateSet => PassStepper::States(InStateSet::new(memory)),
        })
    }

    /// Returns the blocks that the stepper starts from in a pass whose `awake` blocks are given. It
    /// writes only these and the blocks within their reach.
    pub fn blocks_stepped(self, board: &Snapshot, awake: Awake) -> Awake {
        match self {
            Self::Direct => Awake::ignoring_activity(board),
            Self::InWorkingSet | Self::InStateSet => awake,
        }
    }
}

/// Some blocks to advance, with all that a stepper needs to advance them.
pub struct Chunk<'a, Stepper = CellStepper> {
    /// The commit that the pass starts from.
    pub board: &'a Snapshot,
    pub blocks: BlockRange,
    /// The generations to advance.
    pub depth: u64,
    /// The blocks that the pass starts from.
    pub awake: Awake,
    pub setup: Setup<'a, Stepper>,
    /// The writer that takes the blocks' next cells.
    pub writer: &'a Writer<'a>,
    /// The blocks that will be advanced next, which may be worth fetching meanwhile.
    pub next_blocks: Option<BlockRange>,
}

impl<'a, Stepper> Chunk<'a, Stepper> {
    /// Returns the same chunk with another stepper in its setup.
    fn with<Other>(self, stepper: &'a Other) -> Chunk<'a, Other> {
        let Self { board, blocks, depth, awake, setup, writer, next_blocks } = self;
        Chunk { board, blocks, depth, awake, setup: setup.with(stepper), writer, next_blocks }
    }
}

/// The result of advancing one chunk, or several.
#[derive(Debug, Default, PartialEq)]
pub struct Report {
    /// The index entries of the blocks after the pass. Those that have not changed may be left out.
    pub entries: Vec<Entry>,
    /// What the chunk's blocks add to the reading of each step. The list is empty if nothing is
    /// measured. If the pass starts from [`Awake::Active`], the counts that the index gives these
    /// blocks are subtracted.
    pub readings: Vec<Reading>,
    /// The time spent in all rounds but the first. The planner learns the cost of a generation from
    /// it.
    pub computing: Duration,
}

impl Report {
    /// Returns a report with no entries. If anything is measured, it has a blank reading for each
    /// of `depth` steps.
    pub fn blank<Stepper>(depth: u64, setup: &Setup<Stepper>) -> Self {
        let steps = if setup.measures.is_some() { depth as usize } else { 0 };
        Self { readings: vec![Reading::default(); steps], ..Self::default() }
    }

    /// Adds the report of other blocks in the same pass.
    pub fn merge(&mut self, other: Self) {
        self.entries.extend(other.entries);
        for (reading, others) in self.readings.iter_mut().zip(&other.readings) {
            reading.merge(others);
        }
        self.computing += other.computing;
    }
}

/// Lists the awake blocks within `reach` cells of `blocks`. Where the board wraps, a block may be
/// listed twice.
pub fn awake_near(
    board: &Snapshot,
    awake: Awake,
    blocks: &BlockRange,
    reach: u64,
) -> impl Iterator<Item = Result<BlockId>> {
    let grid = board.grid();
    let areas = grid.topology().areas(grid.cells_of(blocks).inflated(reach));
    areas.flat_map(move |area| awake.blocks(board, grid.blocks_over(area)))
}

/// Tells a stepper when to give up after a request to stop. A chunk that is cut short is lost, so
/// it gets a little time to finish. This holds the moment at which the request was first seen.
#[derive(Default)]
pub struct StopTimeout(std::sync::OnceLock<Instant>);

impl StopTimeout {
    /// The time that work may go on after a request to stop.
    const LENGTH: Duration = Duration::from_secs(3);

    /// Returns whether a stop has been requested and the time to finish has run out.
    pub fn is_over(&self, context: &Context) -> bool {
        context.monitor().stop_requested()
            && self.0.get_or_init(Instant::now).elapsed() > Self::LENGTH
    }
}

/// Does `work` on `chunk`, while the disk fetches the chunk after it.
fn while_prefetching<Stepper: Sync, T>(chunk: &Chunk<Stepper>, work: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        // Asking the disk for a whole chunk blocks the caller, so a thread of its own does it.
        if chunk.next_blocks.is_some() && !chunk.board.storage().is_in_memory() {
            // Fetching ahead only saves time, so a failure to start the thread is ignored.
            let _ = thread::Builder::new().spawn_scoped(scope, || prefetch_upcoming(chunk));
        }
        work()
    })
}

/// Asks the disk for the next chunk and its halo. Errors are ignored, since the real read will meet
/// and report them.
fn prefetch_upcoming<Stepper>(chunk: &Chunk<Stepper>) {
    let Some(next_blocks) = &chunk.next_blocks else { return };
    let reach = chunk.board.info().rule.reach(chunk.depth);
    for id in awake_near(chunk.board, chunk.awake, next_blocks, reach).map_while(Result::ok) {
        if let Ok(Some(entry)) = chunk.board.entry(id) {
            chunk.board.prefetch(&entry);
        }
    }
}
