//! What a job can need at most, which is when life spreads as fast as it can and never settles.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

use super::field::{Awake, Footprint};
use super::{Measures, Request, Sample, Sink};
use crate::board::{Destination, Header, PERIOD, Snapshot, Soup};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::Rule;

/// What the process takes beyond its budget.
const OVERHEAD_BYTES: u64 = 16 << 20;
/// How much slower than the probe a job may be, with halos, a colder cache and a busier machine.
const CAUTION: f64 = 3.0;
/// A slow disk, and the fewest generations in which a long job reads and writes its blocks once.
const DISK_BYTES_PER_SECOND: f64 = 50e6;
const SHALLOWEST_PASS: f64 = 240.0;
/// A small block takes as long as this many cells, with its margins and the work of each round.
const LEAST_BLOCK_CELLS: u64 = 1 << 18;
/// The syncs of a commit on a slow disk, and the making of a row of statistics.
const COMMIT_SECONDS: f64 = 0.03;
const ROW_SECONDS: f64 = 2e-6;

/// Upper bounds on what a job takes. Most take far less, since a pattern rarely grows at the speed
/// of light, and what has settled costs nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The length that the board file can reach.
    pub disk_bytes: u64,
    /// The peak resident size of the process.
    pub memory_bytes: u64,
    /// From a probe of a few hundredths of a second, on a soup under the same rule.
    pub seconds_at_most: f64,
}

/// For advancing the cells of `board` by `generations`, with the rule and grid of `header`. It
/// changes nothing.
pub fn estimate(
    board: &Snapshot,
    header: Header,
    generations: u64,
    measures: Option<Measures>,
    depth: Option<NonZeroU64>,
    commit_every: Duration,
    context: &Context,
) -> Result<Estimate> {
    const SLICES: u64 = 64;
    let (grid, spread) = (&header.grid, Spread::of(board, header));
    let (block, footprint) = (grid.block_size(), Footprint::new(grid, measures).whole() as f64);
    let (most, block_bytes) = (spread.blocks_after(generations), grid.block_bytes() as f64);
    // Two versions of each block, with room for them in the index and between commits.
    let file_bytes = (2.5 * most * block_bytes) as u64;
    let budget = context.memory() + context.threads() as u64 * crate::context::THREAD_MEMORY;

    let awake = Awake::for_pass(board, PERIOD, measures);
    let is_asleep = header == board.header()
        && awake == Awake::Restless
        && depth.is_none_or(|depth| depth.get().is_multiple_of(PERIOD))
        && awake.blocks(board, grid.blocks()).next().transpose()?.is_none();
    let stepped = if is_asleep { generations % PERIOD } else { generations };
    let slice = stepped.div_ceil(SLICES);
    let block_generations: f64 = (1..=SLICES)
        .map(|index| spread.blocks_after(stepped.min(slice.saturating_mul(index))) * slice as f64)
        .sum();
    let cells = block_generations * (block.width * block.height).max(LEAST_BLOCK_CELLS) as f64;
    let computing = CAUTION * cells * probe(board, header.rule, measures, context)?;

    let fits = most * footprint < context.memory() as f64;
    // Each pass that the user asks for is a trip over the board too.
    let commits = depth.map_or(0.0, |depth| (generations / depth) as f64)
        + (computing / commit_every.as_secs_f64()).min((stepped / PERIOD) as f64);
    let trips = 1.0 + CAUTION * commits + if fits { 0.0 } else { stepped as f64 / SHALLOWEST_PASS };
    let speedup = if board.storage().is_in_memory() { 10.0 } else { 1.0 };
    let rows = measures.map_or(0, |measures| generations / measures.every);
    let bytes = 2.0 * trips * most * block_bytes + 100.0 * rows as f64;
    let on_disk = bytes / DISK_BYTES_PER_SECOND + commits * COMMIT_SECONDS;
    let seconds = computing + rows as f64 * ROW_SECONDS + on_disk / speedup;
    Ok(Estimate {
        disk_bytes: board.storage().length()?.max(file_bytes.saturating_add(1 << 20)),
        memory_bytes: budget.min((2.0 * most * footprint) as u64).saturating_add(OVERHEAD_BYTES),
        // Starting and committing take a moment too.
        seconds_at_most: seconds + 0.5,
    })
}

/// How many blocks life can reach.
struct Spread {
    stored: f64,
    stored_block: Size,
    /// Around the live cells, or all of a board whose seams may lead anywhere.
    hull: Size,
    extent: Size,
    block: Size,
    /// Under B0, empty space comes alive.
    is_everywhere: bool,
}

impl Spread {
    fn of(board: &Snapshot, Header { grid, rule }: Header) -> Self {
        let info = board.info();
        let is_plain = matches!(grid.edge(), Edge::Dead | Edge::Grow | Edge::Tube | Edge::Strip);
        let hull = if is_plain { info.bbox.unwrap_or_default() } else { grid.extent() }.size();
        let (extent, block) = (grid.extent().size(), grid.block_size());
        Self {
            stored: board.entry_count() as f64,
            stored_block: board.grid().block_size(),
            hull,
            extent,
            block,
            is_everywhere: rule.has_b0(),
        }
    }

    fn blocks_after(&self, generations: u64) -> f64 {
        let under = |size: Size| {
            let along = |cells: u64, extent: u64, block: u64| {
                let spread = (cells as f64 + 2.0 * generations as f64) / block as f64;
                (spread.ceil() + 1.0).min(extent.div_ceil(block) as f64)
            };
            along(size.width, self.extent.width, self.block.width)
                * along(size.height, self.extent.height, self.block.height)
        };
        if self.is_everywhere {
            under(self.extent)
        } else {
            under(self.hull).min(self.stored * under(self.stored_block))
        }
    }
}

/// The seconds for a generation of one cell of a dense soup.
fn probe(
    board: &Snapshot,
    rule: Rule,
    measures: Option<Measures>,
    context: &Context,
) -> Result<f64> {
    const GENERATIONS: u64 = 60;

    struct Discard(Measures);

    impl Sink for Discard {
        fn measures(&self) -> Measures {
            self.0
        }

        fn push(&mut self, _: &Sample) -> Result<()> {
            Ok(())
        }
    }

    // A board of few blocks cannot use many threads.
    let blocks = board.entry_count().clamp(1, 8 * context.threads() as u64);
    let (size, context) = (Size::new(960, 1024 * blocks), &context.silenced());
    let header = Header::standard(size, rule, Edge::Torus).map_err(Error::usage)?;
    let area = Rect::at(Point::default(), size);
    let mut soup = Soup::new(0.5, 0)?.create_board(Destination::Scratch, header, area, context)?;
    let (mut sink, started) = (measures.map(Discard), Instant::now());
    let stats = sink.as_mut().map(|sink| sink as _);
    super::run(&mut soup, Request { stats, ..Request::to(GENERATIONS)? }, context)?;
    Ok(started.elapsed().as_secs_f64() / (size.width * size.height * GENERATIONS) as f64)
}
