//! The estimate for advancing a board.

use std::num::NonZeroU64;
use std::time::Duration;

use super::rehearsal::{seconds_to_settle, seconds_to_step};
use super::spread::cells_in;
use super::{CAUTION, Estimate, Estimator};
use crate::cells::{Edge, Point, Rect, Size};
use crate::edit::{self, Soup};
use crate::engine::{DEFAULT_COMMIT_INTERVAL, Engine, Measures, Outlook};
use crate::error::{Error, Result};
use crate::rule::Chance;
use crate::store::{Destination, Header, PERIOD, Snapshot};

/// The total time for *rehearsals*, which are the short test runs on copies of the cells from which
/// a job's time is estimated.
const REHEARSAL: Duration = Duration::from_secs(1);
/// The number of a large board's blocks that are timed in test runs.
const SAMPLES: u64 = 4;
/// The fewest generations in the test run of one block. With fewer, the time to start and end would
/// outweigh the stepping.
const SHORTEST_REHEARSAL: u64 = 240;

/// The settings of a step that its cost depends on.
#[derive(Clone, Copy, Debug)]
pub struct Stepping<'a> {
    pub generations: u64,
    pub chance: Option<Chance>,
    pub measures: Option<&'a Measures>,
    pub engine: Engine,
    pub until_stable: bool,
    pub commit_every: Duration,
    pub depth: Option<NonZeroU64>,
    /// The number of times that the step stops for a snapshot or a frame.
    pub stops: u64,
}

impl Stepping<'_> {
    /// Describes a step of `generations` with every setting at its default.
    pub fn by(generations: u64) -> Self {
        Self {
            generations,
            chance: None,
            measures: None,
            engine: Engine::Auto,
            until_stable: false,
            commit_every: DEFAULT_COMMIT_INTERVAL,
            depth: None,
            stops: 0,
        }
    }

    /// Returns the number of commits in a step that computes for `seconds`. Each takes a pass, even
    /// if the board fits in memory.
    fn commits(&self, seconds: f64) -> f64 {
        let by_depth = self.depth.map_or(0, |depth| self.generations / depth);
        let by_clock = seconds / self.commit_every.as_secs_f64();
        let most_by_clock = (self.generations / PERIOD) as f64;
        1.0 + self.stops as f64 + by_depth as f64 + by_clock.min(most_by_clock)
    }
}

/// Estimates a step. The disk space is that of the board file, which holds two generations.
pub fn step(estimator: &Estimator, stepping: &Stepping) -> Result<Estimate> {
    let grid = &estimator.spread.header.grid;
    let most_blocks = estimator.spread.blocks_after(stepping.generations);
    // The file holds two versions of each block, with room for them in the index and between
    // commits.
    let file_bytes = (2.5 * most_blocks * grid.block_bytes() as f64) as u64;
    let working_set_bytes = most_blocks
        * Outlook::block_memory(estimator.spread.header, stepping.chance, stepping.measures)?
            as f64;
    let is_two_state =
        estimator.spread.header.rule.two_state_table().is_some() && stepping.chance.is_none();
    let may_use_hashlife =
        is_two_state && grid.edge() == Edge::Grow && stepping.engine != Engine::Bands;
    let memory_bytes = if may_use_hashlife {
        // HashLife's table takes all that it is given.
        u64::MAX
    } else {
        ((2.0 * working_set_bytes) as u64).saturating_add(estimator.least_memory())
    };

    let dense_seconds = dense_seconds_per_cell(estimator, stepping)?;
    let fits = working_set_bytes < estimator.context.memory() as f64;
    let at_worst = seconds_at_worst(estimator, stepping, dense_seconds, fits);
    let expected = seconds_expected(estimator, stepping, dense_seconds)?.unwrap_or(at_worst);
    Ok(Estimate {
        disk_bytes: estimator.cells.storage().length()?.max(file_bytes.saturating_add(1 << 20)),
        memory_bytes: memory_bytes.min(estimator.all_memory()),
        seconds_expected: expected,
        seconds_at_most: CAUTION * at_worst.max(expected),
    })
}

/// Estimates the search for when a board settles, over at most `generations`.
pub fn settle(estimator: &Estimator, generations: u64) -> Result<Estimate> {
    /// The search keeps several versions of the board, where a step keeps two.
    const FILE_FACTOR: u64 = 4;
    /// Proving a long period takes this many times as long as finding it.
    const WORST_TIME_FACTOR: f64 = 8.0;
    let every_generation = Measures::population(NonZeroU64::MIN);
    let search = step(
        estimator,
        &Stepping {
            measures: Some(&Measures { population: false, active: true, ..every_generation }),
            engine: Engine::Bands,
            until_stable: true,
            ..Stepping::by(generations)
        },
    )?;
    let rehearsed = if is_rehearsed_whole(estimator) {
        seconds_to_settle(estimator.cells, generations, REHEARSAL, &estimator.context)?
    } else {
        None
    };
    Ok(Estimate {
        disk_bytes: search.disk_bytes.saturating_mul(FILE_FACTOR),
        memory_bytes: estimator.all_memory(),
        seconds_expected: rehearsed.unwrap_or(search.seconds_expected),
        seconds_at_most: WORST_TIME_FACTOR * search.seconds_at_most,
    })
}

/// Returns the time that the step takes if every block that life can reach is as busy as a soup.
/// `dense_seconds` is the time for one generation of one such cell, and `fits` says whether all the
/// blocks fit in memory.
fn seconds_at_worst(
    estimator: &Estimator,
    stepping: &Stepping,
    dense_seconds: f64,
    fits: bool,
) -> f64 {
    /// The step is divided into this many parts, each with its own bound on the live blocks.
    const SLICES: u64 = 64;
    /// The fewest generations in which a long job reads and writes its blocks once.
    const SHALLOWEST_PASS: u64 = 240;
    /// A small block takes as long as this many cells, with its margins and the work of each round.
    const LEAST_BLOCK_CELLS: f64 = 262_144.0;
    let Stepping { generations, .. } = *stepping;
    let grid = &estimator.spread.header.grid;
    let block_cells = cells_in(grid.block_size()).max(LEAST_BLOCK_CELLS);
    let slice = generations.div_ceil(SLICES);
    let mut computing = 0.0;
    for end in (1..=SLICES).map(|index| generations.min(slice.saturating_mul(index))) {
        let blocks = estimator.spread.blocks_after(end);
        let cells = blocks * block_cells * generations as f64 / SLICES as f64;
        computing += cells * dense_seconds / estimator.threads_for(blocks);
    }

    // A state set commits after each pass even if it fits, and a wide range keeps passes shallow.
    let rule = estimator.spread.header.rule;
    let stays_in_memory = fits && rule.two_state_table().is_some() && stepping.chance.is_none();
    let in_bands = if stays_in_memory {
        0
    } else {
        generations / SHALLOWEST_PASS.div_ceil(rule.range().into())
    };
    let passes = stepping.commits(computing) + in_bands as f64;
    let bytes = estimator.spread.blocks_after(generations) * grid.block_bytes() as f64;
    computing + passes * seconds_per_pass(estimator, bytes)
}

/// Returns the likely time of the step, from a short test run on a copy of the board or of a few
/// blocks. Returns `None` if there is nothing suitable to run.
fn seconds_expected(
    estimator: &Estimator,
    stepping: &Stepping,
    dense_seconds: f64,
) -> Result<Option<f64>> {
    if !is_rehearsed_whole(estimator) {
        return seconds_by_samples(estimator, stepping, dense_seconds);
    }
    let computing = seconds_to_step(estimator.cells, stepping, REHEARSAL, &estimator.context)?;
    let per_pass = seconds_per_pass(estimator, estimator.spread.stored_bytes);
    Ok(Some(computing + stepping.commits(computing) * per_pass))
}

/// Returns whether the test run that times a job should step the whole board, and not a few of its
/// blocks. A small pattern may grow, or suit HashLife, and no part of it would show that.
fn is_rehearsed_whole(estimator: &Estimator) -> bool {
    const MOST_BYTES: f64 = 1e6;
    const MOST_BLOCKS: f64 = 4096.0;
    let is_small =
        estimator.spread.stored_bytes <= MOST_BYTES && estimator.spread.blocks <= MOST_BLOCKS;
    let header = estimator.spread.header;
    header == estimator.cells.header()
        && !estimator.spread.fills_empty_space
        && (is_small || estimator.cells.is_drawn_on_demand())
}

/// Returns the likely time of the step, assuming that every awake block costs what a few samples do
/// when each is stepped by itself. It returns `None` if there are no samples to go by.
fn seconds_by_samples(
    estimator: &Estimator,
    stepping: &Stepping,
    dense_seconds: f64,
) -> Result<Option<f64>> {
    let board = estimator.cells;
    if board.is_drawn_on_demand() {
        return Ok(None);
    }
    let grid = &estimator.spread.header.grid;
    let Stepping { generations, measures, commit_every, .. } = *stepping;
    let block_seconds = estimator.disk.seconds_to_write(grid.block_bytes() as f64);
    let outlook = Outlook::of(
        board,
        generations,
        stepping.chance,
        measures,
        commit_every,
        block_seconds,
        &estimator.context,
    )?;
    let samples = outlook.samples(board, SAMPLES)?;
    // A block that is asleep under one rule or edge may be awake under another.
    let awake_blocks = if estimator.spread.header == board.header() {
        outlook.awake_blocks as f64
    } else if samples.is_empty() {
        return Ok(None);
    } else {
        estimator.spread.blocks_after(1)
    };

    let seconds_per_block = mean_seconds_of_samples(estimator, &samples, stepping)?;
    let threads = match stepping.engine {
        Engine::HashLife => 1.0,
        _ => estimator.threads_for(awake_blocks),
    };
    let computing = awake_blocks * seconds_per_block * outlook.cells_per_cell / threads;

    // A board that settles soon fits in memory, so only its busy generations need many passes.
    let busy_generations = seconds_per_block / (cells_in(grid.block_size()) * dense_seconds);
    let busy_generations = busy_generations.min(generations as f64);
    let in_bands = outlook.depth.map_or(0.0, |depth| (busy_generations / depth as f64).floor());
    let passes = stepping.commits(computing).max(in_bands);
    Ok(Some(computing + seconds_of_passes(estimator, passes, awake_blocks, generations)))
}

/// Returns the time that the disk takes for so many `passes` over `awake_blocks`.
fn seconds_of_passes(
    estimator: &Estimator,
    passes: f64,
    awake_blocks: f64,
    generations: u64,
) -> f64 {
    let bytes_per_block = estimator.spread.stored_bytes / estimator.spread.blocks.max(1.0);
    let each = seconds_per_pass(estimator, awake_blocks * bytes_per_block);
    // Generations beyond whole sweeps are taken by every block, in the first pass.
    let first = match generations % PERIOD {
        0 => each,
        _ => each.max(seconds_per_pass(estimator, estimator.spread.stored_bytes)),
    };
    first + (passes - 1.0) * each
}

/// Returns the mean time that one thread takes for `stepping` on each of the blocks in `samples`.
fn mean_seconds_of_samples(
    estimator: &Estimator,
    samples: &[Rect],
    stepping: &Stepping,
) -> Result<f64> {
    // HashLife works only on the infinite plane. The other engines are timed between walls, so that
    // life escaping from the block adds nothing to the time.
    let edge = if stepping.engine == Engine::HashLife { Edge::Grow } else { Edge::Dead };
    let mut mean = 0.0;
    for &area in samples {
        let sample = edit::excerpt(
            estimator.cells,
            area,
            estimator.spread.header.rule,
            edge,
            &estimator.context,
        )?;
        mean += rehearse_block(estimator, &sample, stepping)? / samples.len() as f64;
    }
    Ok(mean)
}

/// Returns the seconds that one thread takes for `stepping` on a board of one block.
fn rehearse_block(estimator: &Estimator, block: &Snapshot, stepping: &Stepping) -> Result<f64> {
    let generations = stepping.generations.max(SHORTEST_REHEARSAL);
    let longer = Stepping { generations, ..*stepping };
    let seconds = seconds_to_step(block, &longer, REHEARSAL / SAMPLES as u32, &estimator.context)?;
    Ok(seconds * stepping.generations as f64 / generations as f64)
}

/// Returns the seconds that one thread takes for one generation of one cell, in a fresh soup under
/// the board's rule.
fn dense_seconds_per_cell(estimator: &Estimator, stepping: &Stepping) -> Result<f64> {
    const TRIES: usize = 3;
    // A torus must be at least twice as wide as the widest range.
    let size = if estimator.spread.header.rule.range() > 480 {
        Size::new(1920, 1024)
    } else {
        Size::new(960, 1024)
    };
    let header =
        Header::standard(size, estimator.spread.header.rule, Edge::Torus).map_err(Error::usage)?;
    let area = Rect::at(Point::default(), size);
    let soup =
        Soup::new(0.5, 0)?.create_board(Destination::Memory, header, area, &estimator.context)?;
    let Stepping { chance, measures, .. } = *stepping;
    let stepping = Stepping { chance, measures, ..Stepping::by(SHORTEST_REHEARSAL) };
    // Other work on the machine only ever adds time, so the fastest try is the truest.
    let mut fastest = f64::INFINITY;
    for _ in 0..TRIES {
        fastest = fastest.min(rehearse_block(estimator, &soup, &stepping)?);
    }
    Ok(fastest / (cells_in(size) * SHORTEST_REHEARSAL as f64))
}

/// Returns the time to read and write this many bytes, and to commit them.
fn seconds_per_pass(estimator: &Estimator, bytes: f64) -> f64 {
    let disk = &estimator.disk;
    disk.seconds_to_read(bytes) + disk.seconds_to_write(bytes) + disk.commit_seconds
}
