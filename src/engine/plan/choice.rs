//! Chooses between bands and HashLife: first by what the request allows, and then by letting
//! HashLife try.
//!
//! HashLife's speed cannot be predicted, so it gets *trials* with a [`TimeLimit`]. Each generation
//! that it finishes extends the limit by the time that bands would have taken, so a trial lasts for
//! as long as HashLife keeps up. Between trials, bands set aside a share of their own time for the
//! next one: a small share on a soup, and a large one on anything else. A trial starts only when it
//! can have twice the time of the last. So neither engine can waste more than a share of the job.

use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, Instant};

use strum::{Display, VariantArray};

use crate::cells::Edge;
use crate::engine::{Clock, Measures, Observer, Request};
use crate::error::{Error, Result};
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::Quadtree;
use crate::kernel::CellStepper;
use crate::store::{Info, KnownActivity, Only, Snapshot};

/// The time limit of a first trial, which is hardly more than a process takes to start.
const FIRST_TRIAL_SECONDS: f64 = 0.025;
/// The fraction of the time spent in bands that is set aside for a trial of HashLife on a soup,
/// where it rarely wins.
const SHARE_ON_SOUP: f64 = 0.01;
/// The fraction of the time spent in bands that is set aside for a trial of HashLife on any pattern
/// but a soup.
const SHARE_OTHERWISE: f64 = 0.5;
/// The least time that bands work before the choice is made again.
const LEAST_BANDS_SECONDS: f64 = 0.002;
/// A trial may last this many times as long as bands seem to need for the rest of the job. The
/// pattern may grow, and then bands need far longer than they seem to.
const GROWTH_FACTOR: f64 = 4.0;
/// Handing a tree over to bands is taken to cost this many times as much as expanding it.
const HANDOVER_FACTOR: f64 = 3.0;
/// The number of cells that bands are assumed to compute, in a generation, for each 64 by 64
/// square of a quadtree that has live cells.
const CELLS_PER_TILE: f64 = 1024.0;
/// If observers want boards fewer generations apart than this, `auto` keeps to bands.
/// Each such stop would cost HashLife a copy of the whole tree.
const CLOSEST_STOPS: u64 = 4096;
/// A quadtree counts as very repetitive if it has more than this many live 64 by 64 squares
/// for each node. Such a tree is exempt from [`CLOSEST_STOPS`], because copying it costs
/// far less than one generation in bands.
const REPETITIVE: u64 = 64;

/// The method that computes the generations. The resulting cells never depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Uses whichever engine is faster, which it finds by trials as the pattern changes.
    #[default]
    Auto,
    /// Computes each cell that may change, in memory or in bands of rows.
    Bands,
    /// Computes each distinct square once. It needs the infinite plane.
    HashLife,
}

/// Reads `auto`, `bands` or `hashlife`.
impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut all = Self::VARIANTS.iter().copied();
        all.find(|engine| engine.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| Error::usage("expected auto, bands or hashlife"))
    }
}

/// Returns the engine that may step `board`. That is [`Engine::Auto`] only if the request leaves
/// the choice open and nothing in it speaks against HashLife.
pub fn engine_for(
    request: &Request,
    board: &Snapshot,
    measures: Option<&Measures>,
) -> Result<Engine> {
    let info = board.info();
    check_engine(request, board.name(), &info, measures)?;
    if info.rule.two_state_table().is_none()
        || obstacle_to_hashlife(request, info.edge, measures).is_some()
    {
        return Ok(Engine::Bands);
    }
    let generation = info.generation;
    let mut board_intervals =
        request.observers.iter().filter_map(|observer| board_interval(&**observer, generation));
    let has_close_stops = board_intervals.any(|gap| gap < CLOSEST_STOPS);
    let is_cheap_to_copy = quadtree::tree_of(board)
        .is_some_and(|tree| tree.root.tiles > REPETITIVE * u64::from(tree.nodes().count()));
    let stops_often = request.until_stable || has_close_stops && !is_cheap_to_copy;
    Ok(if request.engine == Engine::Auto && stops_often { Engine::Bands } else { request.engine })
}

/// Returns the generations between the next two boards that `observer` wants, if it wants two.
fn board_interval(observer: &dyn Observer, generation: u64) -> Option<u64> {
    let first = observer.next_board(generation)?;
    let second = observer.next_board(first.checked_add(1)?)?;
    Some(second - first)
}

/// Refuses a request for HashLife, for chance or to stop once the board repeats, if it cannot be
/// carried out on `board`. Messages call the board `name`.
pub fn check_engine(
    request: &Request,
    name: &Path,
    board: &Info,
    measures: Option<&Measures>,
) -> Result<()> {
    if request.engine == Engine::HashLife {
        board.rule.require_two_state_table(name, "the engine hashlife")?;
    }
    if request.until_stable {
        board.rule.require_two_state_table(name, "stepping until the board is stable")?;
    }
    if let Some(chance) = request.chance {
        chance.check_suits(name, board.rule, board.topology())?;
        if request.until_stable {
            return Err(Error::refusal(
                name,
                "with noise or synchrony, a board that repeats once need not do so again, so it \
                 cannot be stepped until it is stable",
            ));
        }
    }
    match obstacle_to_hashlife(request, board.edge, measures) {
        Some(obstacle) if request.engine == Engine::HashLife => {
            Err(Error::refusal(name, format_args!("the engine hashlife {obstacle}")))
        }
        _ => Ok(()),
    }
}

/// Returns the reason why HashLife cannot carry out `request`, if there is one.
fn obstacle_to_hashlife(
    request: &Request,
    edge: Edge,
    measures: Option<&Measures>,
) -> Option<&'static str> {
    if request.chance.is_some() {
        Some("reuses its results, so it cannot step with noise or synchrony")
    } else if edge != Edge::Grow {
        Some("steps only the infinite plane (edge grow)")
    } else if request.team.is_some() {
        Some("cannot be shared among ranks")
    } else if request.depth.is_some() || request.band_rows.is_some() {
        Some("has no depth and no bands")
    } else if measures.is_some_and(|measures| measures.active_bounds) {
        Some("cannot find where the active cells are")
    } else {
        None
    }
}

/// The time that HashLife may take before bands get the job back.
#[derive(Clone)]
pub struct TimeLimit {
    clock: Clock,
    started: Instant,
    /// The seconds that HashLife may take, counted from `started`.
    seconds: f64,
    /// The time that bands are thought to take for one generation.
    bands_seconds_per_generation: f64,
}

impl TimeLimit {
    /// Returns a limit that never runs out, for a request that asks for HashLife.
    pub fn unlimited(clock: &Clock) -> Self {
        Self {
            clock: clock.clone(),
            started: clock.now(),
            seconds: f64::INFINITY,
            bands_seconds_per_generation: 0.0,
        }
    }

    /// Extends the limit by the time that bands would have taken for `generations`, which HashLife
    /// has just finished.
    pub fn extend_for(&mut self, generations: u64) {
        self.extend(generations as f64 * self.bands_seconds_per_generation);
    }

    /// Gives HashLife `seconds` more.
    pub fn extend(&mut self, seconds: f64) {
        self.seconds += seconds;
    }

    /// Returns the time that HashLife has had so far.
    pub fn elapsed_seconds(&self) -> f64 {
        self.clock.since(self.started).as_secs_f64()
    }

    /// Returns whether HashLife has had more time than the limit allows.
    pub fn has_run_out(&self) -> bool {
        self.elapsed_seconds() > self.seconds
    }
}

/// Returns whether it is worth handing a job from HashLife back to bands. That means writing `tree`
/// out as blocks, which is not worth doing if it would take longer than HashLife has run so far.
pub fn is_worth_switching(tree: &Quadtree, hashlife_seconds: f64) -> bool {
    seconds_to_expand(tree) <= hashlife_seconds
}

/// Decides when to try whether HashLife is faster than bands, in a run whose engine is
/// [`Engine::Auto`]. Each such attempt is a *trial*. Between two decisions, bands work for one
/// *interval*.
#[derive(Default)]
pub struct Chooser {
    /// The time that bands took for a generation in their last interval of work, once they have had
    /// one.
    seconds_per_generation: Option<f64>,
    /// The seconds that have been set aside for the next trial.
    next_trial_seconds: f64,
    /// The time limit that the last trial started with, or 0 before the first trial.
    last_trial_seconds: f64,
    /// The fraction of the time spent in bands that is set aside for the next trial of HashLife.
    share_for_trials: f64,
    /// The time that bands work before the choice of engine is made again.
    interval_seconds: f64,
    /// When the current interval of work by bands began, if one is under way.
    interval_start: Option<IntervalStart>,
}

/// The time and the generation at which bands began an interval of work.
#[derive(Clone, Copy)]
struct IntervalStart {
    time: Instant,
    generation: u64,
}

impl Chooser {
    /// Decides whether HashLife should be tried for the next pass, and if so returns how long it
    /// may take. `None` means that bands are to take the pass. `generations` is what is left of the
    /// job.
    pub fn trial(
        &mut self,
        board: &Snapshot,
        generations: u64,
        stepper: &CellStepper,
        clock: &Clock,
    ) -> Result<Option<TimeLimit>> {
        let generation = board.info().generation;
        // If bands are at work, let them finish their interval. Then note their pace, and set aside
        // a share of their time for HashLife.
        if let Some(start) = self.interval_start {
            let elapsed = clock.since(start.time).as_secs_f64();
            if elapsed < self.interval_seconds || generation == start.generation {
                return Ok(None);
            }
            self.seconds_per_generation = Some(elapsed / (generation - start.generation) as f64);
            self.next_trial_seconds += self.share_for_trials * elapsed;
        }

        let is_first_trial = self.last_trial_seconds == 0.0;
        let tree = quadtree::tree_of(board);
        let expansion_seconds = tree.map_or(0.0, seconds_to_expand);
        let handover_seconds = HANDOVER_FACTOR * expansion_seconds;
        // A trial starts only if it can have more time than this.
        let least_seconds;
        let bands_seconds_per_generation;
        if let Some(tree) = tree
            && is_first_trial
            && expansion_seconds > LEAST_BANDS_SECONDS
        {
            // Timing bands would mean expanding a large tree, so HashLife goes first. A small tree
            // needs no such care, since timing bands on it costs next to nothing. The pace of bands
            // is guessed from only the tree's number of live 64 by 64 squares, because much of such
            // a pattern is likely to sleep.
            bands_seconds_per_generation =
                tree.root.tiles as f64 * CELLS_PER_TILE / stepper.nominal_rate();
            self.next_trial_seconds = FIRST_TRIAL_SECONDS + handover_seconds;
            least_seconds = 0.0;
        } else {
            let summary = BoardSummary::of(board)?;
            self.share_for_trials = if summary.is_soup { SHARE_ON_SOUP } else { SHARE_OTHERWISE };
            // Each interval of work by bands ends in a commit, which must take no more than that
            // share of the interval.
            let seconds_worth_a_commit = summary.seconds_to_commit / self.share_for_trials;
            self.interval_seconds =
                (2.0 * self.interval_seconds).max(LEAST_BANDS_SECONDS).max(seconds_worth_a_commit);
            bands_seconds_per_generation = self.seconds_per_generation.unwrap_or(0.0);
            least_seconds = if summary.is_asleep {
                f64::INFINITY
            } else {
                2.0 * self.last_trial_seconds.max(summary.seconds_to_convert)
            };
            if is_first_trial && !summary.is_soup {
                self.next_trial_seconds = self.next_trial_seconds.max(FIRST_TRIAL_SECONDS);
            }
        }

        // Try HashLife if enough time has been set aside. Otherwise bands start another interval.
        let seconds_in_bands = bands_seconds_per_generation * generations as f64 + handover_seconds;
        let seconds = self.next_trial_seconds.min(GROWTH_FACTOR * seconds_in_bands);
        if seconds <= least_seconds {
            self.interval_start = Some(IntervalStart { time: clock.now(), generation });
            return Ok(None);
        }
        self.last_trial_seconds = seconds;
        self.next_trial_seconds = 0.0;
        self.interval_start = None;
        Ok(Some(TimeLimit {
            clock: clock.clone(),
            started: clock.now(),
            seconds,
            bands_seconds_per_generation,
        }))
    }

    /// Notes that bands take the pass from `generation`. If that is because a trial has finished no
    /// step, they start an interval, without which there would never be another trial.
    pub fn hand_back(&mut self, generation: u64, clock: &Clock) {
        let has_had_trial = self.last_trial_seconds > 0.0;
        if has_had_trial && self.interval_start.is_none() {
            self.interval_start = Some(IntervalStart { time: clock.now(), generation });
        }
    }

    /// Returns whether bands have worked long enough for the choice of engine to be made again.
    /// They should then commit.
    pub fn is_due(&self, clock: &Clock) -> bool {
        /// The time for bands is cut to this length, so that a `Duration` can hold it.
        const LONGEST_INTERVAL_SECONDS: f64 = 1e9;
        self.interval_start.is_some_and(|start| {
            clock.since(start.time)
                > Duration::from_secs_f64(self.interval_seconds.min(LONGEST_INTERVAL_SECONDS))
        })
    }
}

/// Estimates the time to draw `tree` as blocks and write them.
pub fn seconds_to_expand(tree: &Quadtree) -> f64 {
    const SECONDS_PER_TILE: f64 = 2e-6;
    const SECONDS_PER_BLOCK: f64 = 40e-6;
    /// The side of a block is roughly this many cells.
    const BLOCK_SIDE: f64 = 1e3;
    let tiles = tree.root.tiles as f64;
    let area = tree.bounds();
    let blocks_along = |cells: u64| cells as f64 / BLOCK_SIDE + 1.0;
    let blocks = tiles.min(blocks_along(area.width) * blocks_along(area.height));
    tiles * SECONDS_PER_TILE + blocks * SECONDS_PER_BLOCK
}

/// What the choice between bands and HashLife needs to know of a board, taken from its index. Times
/// are rough figures for one core.
struct BoardSummary {
    /// Whether most of the live cells are in blocks that are both crowded and active.
    is_soup: bool,
    /// Whether every block is known to have settled. Bands then compute nothing at all.
    is_asleep: bool,
    /// The time that bands take to commit the board.
    seconds_to_commit: f64,
    /// The time to turn the board's blocks into a quadtree.
    seconds_to_convert: f64,
}

impl BoardSummary {
    /// Summarizes `board` without reading any of its cells.
    fn of(board: &Snapshot) -> Result<Self> {
        const SECONDS_TO_SYNC: f64 = 0.02;
        const COMMIT_SECONDS_PER_BLOCK: f64 = 300e-6;
        const CONVERT_SECONDS_PER_BLOCK: f64 = 100e-6;
        const CONVERT_SECONDS_PER_CELL: f64 = 40e-9;
        /// Converting the cells of one block takes no longer than this, however many are alive.
        const CONVERT_SECONDS_PER_FULL_BLOCK: f64 = 2e-3;
        let blocks = board.entry_count() as f64;
        let population = board.info().population as f64;
        let needs_no_sync = board.storage().is_scratch() || board.storage().is_in_memory();
        let sync_seconds = if needs_no_sync { 0.0 } else { SECONDS_TO_SYNC };
        let cell_seconds =
            (population * CONVERT_SECONDS_PER_CELL).min(blocks * CONVERT_SECONDS_PER_FULL_BLOCK);
        Ok(Self {
            is_soup: is_soup(board)?,
            is_asleep: board.facts().settled != KnownActivity::Unknown
                && board.entries(board.grid().blocks(), Only::Active).next().is_none(),
            seconds_to_commit: sync_seconds + blocks * COMMIT_SECONDS_PER_BLOCK,
            seconds_to_convert: blocks * CONVERT_SECONDS_PER_BLOCK + cell_seconds,
        })
    }
}

/// Returns whether most of the live cells are in blocks that are both crowded and active, judged
/// from the first entries of the index. A board that is held as a tree is never taken for a soup.
fn is_soup(board: &Snapshot) -> Result<bool> {
    const SAMPLED_BLOCKS: usize = 4096;
    /// A crowded block has more than one live cell in this many. Ash has one in 35, and engineered
    /// patterns have fewer.
    const CROWDED_ONE_IN: u64 = 50;
    /// A crowded block also has at least this many live cells.
    const LEAST_POPULATION: u64 = 4096;
    /// A block counts as active if more than this many of its 64 zones are active.
    const FEW_ZONES: u32 = 8;
    if board.is_drawn_on_demand() {
        return Ok(false);
    }
    let mut all_cells = 0;
    let mut cells_in_soup = 0;
    for entry in board.entries(board.grid().blocks(), Only::Live).take(SAMPLED_BLOCKS) {
        let entry = entry?;
        let cells = entry.population();
        let area = entry.bounds();
        let is_active = board.facts().settled == KnownActivity::Unknown
            || entry.activity.active.0.count_ones() > FEW_ZONES;
        let is_crowded =
            cells >= LEAST_POPULATION && cells * CROWDED_ONE_IN > area.width * area.height;
        all_cells += cells;
        if is_active && is_crowded {
            cells_in_soup += cells;
        }
    }
    Ok(2 * cells_in_soup > all_cells)
}
