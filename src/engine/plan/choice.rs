//! Chooses between bands and HashLife: by what the request allows, and then by letting HashLife try.
//!
//! A trial has *credit*: the seconds by which it may fall behind what bands would have done. Bands
//! earn it that credit as they work, slowly on a soup and quickly on anything else, and each trial
//! must have twice that of the last. So neither engine can waste more than a share of the job.

use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, Instant};

use strum::{Display, VariantArray};

use crate::cells::Edge;
use crate::engine::{Clock, Measures, Observer, Request};
use crate::error::{Error, Result};
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::Quadtree;
use crate::kernel::Stepper;
use crate::store::{KnownActivity, Only, Snapshot};

/// The credit of a first trial, which is hardly more than a process takes to start.
const FIRST_CREDIT: f64 = 0.025;
/// The shares of their time that bands grant, and the least that they work between two trials.
const SHARE_ON_SOUP: f64 = 0.01;
const SHARE_OTHERWISE: f64 = 0.5;
const FIRST_STINT: f64 = 0.002;
/// Each stop costs a copy of the whole tree, so `auto` leaves closer ones to bands.
const CLOSEST_STOPS: u64 = 4096;
/// But with this many tiles to each node, the copy costs far less than one generation in bands.
const REPETITIVE: u64 = 64;

/// What computes the generations. The cells never depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// Whichever is faster, by trials as the pattern changes.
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

/// Returns the engine that may step `board`. That is [`Engine::Auto`] only if the request leaves the
/// choice open and nothing in it speaks against HashLife.
pub fn engine_for(
    request: &Request,
    board: &Snapshot,
    measures: Option<Measures>,
) -> Result<Engine> {
    let edge = board.grid().edge();
    check_engine(request, board.path(), edge, measures)?;
    if obstacle_to_hashlife(request, edge, measures).is_some() {
        return Ok(Engine::Bands);
    }
    let generation = board.info().generation;
    let board_intervals =
        request.observers.iter().filter_map(|observer| board_interval(&**observer, generation));
    let sample_interval = measures.map(|measures| measures.every.get());
    let has_close_stops = board_intervals.chain(sample_interval).any(|gap| gap < CLOSEST_STOPS);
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

/// Refuses a request that asks for HashLife but that HashLife cannot carry out on the board called
/// `name`.
pub fn check_engine(
    request: &Request,
    name: &Path,
    edge: Edge,
    measures: Option<Measures>,
) -> Result<()> {
    match obstacle_to_hashlife(request, edge, measures) {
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
    measures: Option<Measures>,
) -> Option<&'static str> {
    if edge != Edge::Grow {
        Some("steps only the infinite plane (edge grow)")
    } else if request.team.is_some() {
        Some("cannot be shared among ranks")
    } else if request.depth.is_some() || request.band_rows.is_some() {
        Some("has no depth and no bands")
    } else if measures.is_some_and(|measures| measures.look_ahead()) {
        Some("measures only the population")
    } else {
        None
    }
}

/// How far HashLife is ahead of what bands would have done.
#[derive(Clone)]
pub struct Race {
    clock: Clock,
    started: Instant,
    credit: f64,
    seconds_per_generation: f64,
}

impl Race {
    /// One that HashLife cannot lose.
    pub fn unopposed(clock: &Clock) -> Self {
        Self {
            clock: clock.clone(),
            started: clock.now(),
            credit: f64::INFINITY,
            seconds_per_generation: 0.0,
        }
    }

    /// Adds the time that bands would have taken for the `generations` that HashLife has done.
    pub fn gain(&mut self, generations: u64) {
        self.credit += generations as f64 * self.seconds_per_generation;
    }

    pub fn is_lost(&self) -> bool {
        self.clock.since(self.started).as_secs_f64() > self.credit
    }

    /// Bands could take over only by expanding `tree`. If that takes longer than HashLife has had
    /// so far, it gets as long again.
    pub fn reprieve(&mut self, tree: &Quadtree) -> bool {
        let elapsed = self.clock.since(self.started).as_secs_f64();
        let is_too_costly = seconds_to_expand(tree) > elapsed;
        self.credit += if is_too_costly { elapsed } else { 0.0 };
        is_too_costly
    }
}

#[derive(Default)]
pub struct Chooser {
    /// The pace of bands in their last stint.
    seconds_per_generation: Option<f64>,
    /// The seconds that bands have earned for the next trial.
    credit: f64,
    /// The credit that the last trial had, or 0 before the first.
    last_trial: f64,
    /// The share of their time that bands now add to the credit.
    share: f64,
    /// The seconds that bands work before the choice is made again.
    stint: f64,
    /// When and where the stint under way began.
    began: Option<(Instant, u64)>,
}

impl Chooser {
    /// A trial for the next `generations`, if one is due. Otherwise bands are to take a pass.
    pub fn trial(
        &mut self,
        board: &Snapshot,
        generations: u64,
        stepper: &Stepper,
        clock: &Clock,
    ) -> Result<Option<Race>> {
        let generation = board.info().generation;
        if let Some((began, from)) = self.began {
            let elapsed = clock.since(began).as_secs_f64();
            if elapsed < self.stint || generation == from {
                return Ok(None);
            }
            self.seconds_per_generation = Some(elapsed / (generation - from) as f64);
            self.credit += self.share * elapsed;
        }
        let (needed, seconds_per_generation);
        // A small tree is like any other pattern: timing bands on it costs next to nothing.
        let large_tree =
            quadtree::tree_of(board).filter(|tree| seconds_to_expand(tree) > FIRST_STINT);
        if let Some(tree) = large_tree.filter(|_| self.last_trial == 0.0) {
            // Bands have not been timed. Much of a pattern that comes as a tree is likely to sleep.
            seconds_per_generation = tree.root.tiles as f64 * 1024.0 / stepper.nominal_rate();
            (self.credit, needed) = (FIRST_CREDIT + 3.0 * seconds_to_expand(tree), 0.0);
        } else {
            let look = Look::at(board)?;
            self.share = if look.is_soup { SHARE_ON_SOUP } else { SHARE_OTHERWISE };
            self.stint =
                (2.0 * self.stint).max(FIRST_STINT).max(look.seconds_to_commit / self.share);
            seconds_per_generation = self.seconds_per_generation.unwrap_or(0.0);
            needed = 2.0 * self.last_trial.max(look.seconds_to_convert);
            if self.last_trial == 0.0 && !look.is_soup {
                self.credit = self.credit.max(FIRST_CREDIT);
            }
        }
        let left = seconds_per_generation * generations as f64
            + quadtree::tree_of(board).map_or(0.0, |tree| 3.0 * seconds_to_expand(tree));
        // A pattern may grow, so bands may take far longer than they now seem to.
        let credit = self.credit.min(4.0 * left);
        if credit <= needed {
            self.began = Some((clock.now(), generation));
            return Ok(None);
        }
        (self.last_trial, self.credit, self.began) = (credit, 0.0, None);
        Ok(Some(Race {
            clock: clock.clone(),
            started: clock.now(),
            credit,
            seconds_per_generation,
        }))
    }

    /// Whether bands should commit, so that the choice can be made again.
    pub fn is_due(&self, clock: &Clock) -> bool {
        self.began.is_some_and(|(began, _)| {
            clock.since(began) > Duration::from_secs_f64(self.stint.min(1e9))
        })
    }
}

fn seconds_to_expand(tree: &Quadtree) -> f64 {
    let (Quadtree { root, .. }, area) = (tree, tree.bounds());
    let blocks =
        (root.tiles as f64).min((area.width as f64 / 1e3 + 1.0) * (area.height as f64 / 1e3 + 1.0));
    root.tiles as f64 * 2e-6 + blocks * 40e-6
}

/// What the index says of a board. Times are rough figures for one core.
struct Look {
    /// Whether most of its cells are in blocks that are crowded and restless.
    is_soup: bool,
    seconds_to_commit: f64,
    seconds_to_convert: f64,
}

impl Look {
    fn at(board: &Snapshot) -> Result<Self> {
        const SAMPLE: usize = 4096;
        /// Ash has a cell in 35, and engineered patterns have fewer.
        const CROWDED: u64 = 50;
        const FEWEST_IN_SOUP: u64 = 4096;
        let (blocks, population) = (board.entry_count() as f64, board.info().population as f64);
        let (mut all, mut in_soup) = (0, 0);
        for entry in board
            .entries(board.grid().blocks(), Only::Live)
            .take(if board.is_drawn_on_demand() { 0 } else { SAMPLE })
        {
            let entry = entry?;
            let (cells, area) = (entry.population(), entry.bounds());
            let is_restless = board.facts().settled == KnownActivity::Unknown
                || entry.activity.active.0.count_ones() > 8;
            let is_crowded = cells >= FEWEST_IN_SOUP && cells * CROWDED > area.width * area.height;
            (all, in_soup) =
                (all + cells, in_soup + if is_restless && is_crowded { cells } else { 0 });
        }
        let syncs =
            if board.storage().is_scratch() || board.storage().is_in_memory() { 0.0 } else { 0.02 };
        Ok(Self {
            is_soup: 2 * in_soup > all,
            seconds_to_commit: syncs + blocks * 300e-6,
            seconds_to_convert: blocks * 100e-6 + (population * 40e-9).min(blocks * 2e-3),
        })
    }
}
