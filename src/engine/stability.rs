//! Finds whether a board repeats, by stepping copies of small windows of it and comparing their
//! cells.
//!
//! Checks happen at fixed generations and change nothing, so where a run stops does not depend on
//! its memory, threads or retries. One window that does not repeat rules out the whole board, so
//! most checks are short.

use std::num::NonZeroU64;

use rayon::prelude::*;

use super::next_multiple;
use super::window::walls_of;
use super::working_set::{Awake, Setup, WorkingSet};
use crate::cells::{Bitmap, Rect, Size};
use crate::error::Result;
use crate::kernel::BitmapRun;
use crate::store::{BlockId, Grid, Snapshot};

/// The longest period that is found.
const LONGEST_PERIOD: u64 = 120;
/// The largest area that is checked at once. With its halo for the longest period, it stays in the
/// second-level cache.
const CORE: Size = Size::new(1024 - 2 * LONGEST_PERIOD, 1088 - 2 * LONGEST_PERIOD);

/// A set of periods: bit `p` stands for period `p`.
type Periods = u128;
/// The set of every period from 1 to [`LONGEST_PERIOD`].
const ALL_PERIODS: Periods = (1 << (LONGEST_PERIOD + 1)) - 2;

/// Returns the generations between two checks of whether the board repeats. That is 60 at first,
/// and later at most an eighth of the generations so far.
fn spacing(generation: u64) -> NonZeroU64 {
    const FIRST_SPACING: u64 = 60;
    let doublings = (generation / (8 * FIRST_SPACING)).max(1).ilog2();
    NonZeroU64::MIN.saturating_add((FIRST_SPACING << doublings) - 1)
}

/// Returns the first generation after `generation` at which the board is checked.
pub fn next_check(generation: u64) -> u64 {
    next_multiple(generation, spacing(generation))
}

/// Checks from time to time whether a run's board repeats, and remembers what speeds up the next
/// check.
#[derive(Default)]
pub struct StabilityChecker {
    /// The block that last failed to repeat. The next check starts there, since it will probably
    /// fail again.
    last_failed: Option<BlockId>,
    /// The generation of the last check that was finished, so that none is made twice.
    last_checked: Option<u64>,
}

impl StabilityChecker {
    /// Returns whether the awake blocks of the working set show that the board does not repeat.
    pub fn rules_out(
        &mut self,
        working_set: &WorkingSet,
        grid: &Grid,
        setup: &Setup,
    ) -> Result<bool> {
        let awake = || working_set.scheduled().iter().copied().map(Ok);
        let is_ruled_out =
            self.check(grid, setup, awake, |window| working_set.read_rect(window))?.is_none();
        self.last_checked = is_ruled_out.then_some(working_set.generation());
        Ok(is_ruled_out)
    }

    /// Returns the period of `board`, if its generation is one to check and it has a period.
    pub fn on_board(&mut self, board: &Snapshot, setup: &Setup) -> Result<Option<u64>> {
        let grid = board.grid();
        let generation = board.info().generation;
        if generation % spacing(generation) != 0
            || self.last_checked.replace(generation) == Some(generation)
        {
            return Ok(None);
        }
        let awake = Awake::ignoring_activity(board);
        self.check(
            grid,
            setup,
            || awake.blocks(board, grid.blocks()),
            |window| board.read_rect(window),
        )
    }

    /// Returns the least period that `blocks` and their surroundings all have. `read` reads a
    /// window of the board. A request to stop cuts the check short with no period, and the check is
    /// made again when the run resumes.
    fn check<Ids: Iterator<Item = Result<BlockId>>>(
        &mut self,
        grid: &Grid,
        setup: &Setup,
        blocks: impl Fn() -> Ids,
        read: impl Fn(Rect) -> Result<Bitmap> + Sync,
    ) -> Result<Option<u64>> {
        // The block that failed last comes first, with those after it. Those before it follow.
        let last_failed = self.last_failed;
        let ids = |from_last_failed: bool| {
            blocks().filter(move |id| {
                id.as_ref().map_or(true, |&id| (Some(id) >= last_failed) == from_last_failed)
            })
        };
        let mut ids = ids(true).chain(ids(false));

        let mut periods = ALL_PERIODS;
        // Check one block on each thread, until none is left or no period remains possible.
        loop {
            let batch: Vec<BlockId> =
                ids.by_ref().take(setup.context.threads()).collect::<Result<_>>()?;
            if batch.is_empty() {
                return Ok(Some(periods.trailing_zeros().into()));
            }
            // This returns the remaining periods that a block and its surroundings have.
            let narrow = |&id: &BlockId| {
                let reach = grid.topology().areas(grid.shape(id).rect.inflated(LONGEST_PERIOD));
                reach.flat_map(|area| area.pieces(CORE)).try_fold(periods, |periods, area| {
                    periods_of(area, periods, grid, setup, &read)
                })
            };
            let found: Vec<_> =
                setup.context.in_pool(|| batch.par_iter().map(narrow).collect::<Result<_>>())?;
            for (id, found) in batch.into_iter().zip(found) {
                periods &= found;
                if periods == 0 || setup.context.monitor().stop_requested() {
                    self.last_failed = Some(id);
                    return Ok(None);
                }
            }
        }
    }
}

/// Finds the periods with which the cells of `area` repeat, by stepping a copy of them. Only the
/// periods in `candidates` are considered.
fn periods_of(
    area: Rect,
    candidates: Periods,
    grid: &Grid,
    setup: &Setup,
    read: &impl Fn(Rect) -> Result<Bitmap>,
) -> Result<Periods> {
    let Some(longest) = candidates.checked_ilog2().map(u64::from) else { return Ok(0) };
    let window = area.inflated(longest);
    let core = area.shifted(-window.x, -window.y);
    let walls = walls_of(grid, window);
    let inside = walls.unwrap_or(Rect::new(0, 0, window.width, window.height));
    let mut run = BitmapRun::new(setup.stepper, &read(window)?, walls);

    let mut periods: Periods = 0;
    for period in 1..=longest {
        run.step();
        if run.changed_cells(core) != 0 {
            continue;
        }
        periods |= 1 << period;
        // If every cell that can still affect `area` has repeated too, the remaining periods follow
        // without stepping.
        let within_reach = core.inflated(longest - period).intersection(inside);
        if within_reach.is_some_and(|all| run.changed_cells(all) == 0) {
            for later in period + 1..=longest {
                periods |= (periods >> (later - period) & 1) << later;
            }
            break;
        }
    }
    Ok(periods & candidates)
}
