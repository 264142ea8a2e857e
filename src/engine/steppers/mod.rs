//! The ways to advance one chunk of a pass in bands.
//!
//! A chunk stepper reads committed blocks, writes their next cells to free pages, and reports their
//! entries and readings. It knows nothing of the route, the commit or other processes. To add one,
//! implement [`ChunkStepper`] and give it a [`Method`].

mod direct;
mod in_field;
mod sources;

use std::time::{Duration, Instant};

pub use direct::{DEEPEST_DIRECT, deepest_direct};
use serde::{Deserialize, Serialize};

use self::direct::Direct;
use self::in_field::InField;
use super::field::{Awake, Footprint, Setup};
use super::measure::Reading;
use crate::error::Result;
use crate::store::{BlockId, BlockRange, Entry, Snapshot, Writer};

pub trait ChunkStepper {
    /// Returns `None` if the monitor asked to stop, and finishing would take too long. `progress`
    /// hears what fraction of the chunk is done.
    fn advance(&mut self, chunk: &Chunk, progress: &mut dyn FnMut(f64)) -> Result<Option<Report>>;
}

/// Which [`ChunkStepper`] a pass uses. Unlike the stepper itself, it can be sent to another rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Each block goes from its mapping through a tile to its write. It takes only short passes.
    Direct,
    /// The chunk and its halo are loaded as a field, which skips what has settled.
    InField,
}

impl Method {
    /// A stepper that keeps within `memory`, for all the chunks of a pass.
    pub fn stepper(self, memory: usize, footprint: Footprint) -> Result<Box<dyn ChunkStepper>> {
        Ok(match self {
            Self::Direct => Box::new(Direct::new(memory)),
            Self::InField => Box::new(InField::new(memory, footprint)?),
        })
    }
}

/// Some blocks to advance, and all that it takes.
pub struct Chunk<'a> {
    pub board: &'a Snapshot,
    pub blocks: BlockRange,
    pub depth: u64,
    pub awake: Awake,
    pub setup: Setup<'a>,
    pub writer: &'a Writer<'a>,
    /// The blocks that will be advanced next, which may be worth fetching meanwhile.
    pub prefetch_queue: Option<BlockRange>,
}

/// What came of a chunk, or of several.
#[derive(Debug, Default, PartialEq)]
pub struct Report {
    /// It may leave out those that have not changed.
    pub entries: Vec<Entry>,
    /// What its blocks add to the reading of each step; empty if nothing is measured. If the pass
    /// starts from [`Awake::Restless`], the counts are beyond those that the index gives the blocks.
    pub readings: Vec<Reading>,
    /// The time spent in rounds other than the first, which a deeper pass would have more of.
    pub computing: Duration,
}

impl Report {
    /// One with no entry, and a blank reading for each of `depth` steps if anything is measured.
    pub fn blank(depth: u64, setup: &Setup) -> Self {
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

/// The blocks that are awake within `reach` cells of `blocks`. Some may come twice.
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

/// Tells work that is lost if it is cut short when to give up.
#[derive(Default)]
pub struct Overtime(std::sync::OnceLock<Instant>);

impl Overtime {
    /// After a request to stop, such work has this long to finish.
    const LENGTH: Duration = Duration::from_secs(3);

    pub fn is_over(&self, setup: &Setup) -> bool {
        setup.context.monitor().stop_requested()
            && self.0.get_or_init(Instant::now).elapsed() > Self::LENGTH
    }
}
