//! Decides when a run that is to end once its board is stable calls the [`Detector`].
//!
//! Checks happen at fixed generations and change nothing, so where a run with a short period stops
//! does not depend on its memory, threads or retries. One window of an awake block usually rules
//! out every short period, and the check then needs no commit. Longer periods are looked for each
//! time the generation has doubled.

use rayon::prelude::*;

use super::lookahead::{ALL_DELAYS, Delays, LOOKAHEAD, periods_of, place_around};
use super::{Detector, Finding, Hints};
use crate::cells::{Bitmap, Rect, Size};
use crate::engine::Setup;
use crate::engine::window::{count_changes, first_active_cell};
use crate::engine::working_set::{Awake, WorkingSet};
use crate::error::Result;
use crate::kernel::CellStepper;
use crate::store::{BlockId, Grid, PERIOD, Store};

/// The generations between the first checks.
const FIRST_SPACING: u64 = 60;
/// The first generation at which long periods are looked for.
const FIRST_LONG_LOOK: u64 = 16 * FIRST_SPACING;
/// The largest area that is checked at once. With its halo, it stays in the second-level cache.
const CORE: Size = Size::new(1024 - 2 * LOOKAHEAD, 1088 - 2 * LOOKAHEAD);
/// A board is *calm* if at most this many of its cells differ after [`LOOKAHEAD`] generations. That
/// is enough for some ships or a large oscillator, and stepping so few cells ahead is cheap.
const MOST_CHANGES_WHEN_CALM: u64 = 200;
/// The longest period that is looked for on a calm board that is bounded. A glider goes round a
/// torus of 1024 by 1024 in that time.
const LONGEST_WHEN_CALM: u64 = 4096;
/// The longest period that is looked for on a calm board that is endless. It is short, because the
/// ships that usually keep such a board calm never come back.
const LONGEST_WHEN_CALM_AND_ENDLESS: u64 = 480;
/// Any board is stepped ahead by one part in this many of the run so far. A look can cost thirty
/// times as much as the run does for each generation, so that share is all that can be spared.
const SHARE_OF_RUN: u64 = 1024;

/// Returns the generations between two checks of whether the board repeats. That is 60 at first,
/// and later at most an eighth of the generations so far.
fn spacing(generation: u64) -> u64 {
    let doublings = (generation / (8 * FIRST_SPACING)).max(1).ilog2();
    FIRST_SPACING << doublings
}

/// Returns the first generation after `generation` at which the board is checked.
pub fn next_check(generation: u64) -> u64 {
    let spacing = spacing(generation);
    (generation - generation % spacing).saturating_add(spacing)
}

/// Checks from time to time whether a run's board repeats, and remembers what speeds up the next
/// check.
pub struct StabilityChecker {
    /// Whether periods beyond [`LOOKAHEAD`] are looked for.
    wants_long_periods: bool,
    /// The generation at which the run began.
    start: u64,
    /// The longest period that has been looked for since the board became calm.
    tried_while_calm: u64,
    /// The block that last failed to repeat. The next check starts there, since it will probably
    /// fail again.
    last_failed: Option<BlockId>,
    /// The generation of the last check that was finished, so that none is made twice.
    last_checked: Option<u64>,
    hints: Hints,
}

/// The awake blocks of a board at one generation, whether they are in memory or in the file.
struct AwakeCells<'a, List, Read> {
    grid: &'a Grid,
    generation: u64,
    /// Lists the awake blocks in reading order.
    list: List,
    /// Reads a window of the board.
    read: Read,
}

impl StabilityChecker {
    /// Returns a checker for a run that begins at the generation `start`.
    pub fn new(start: u64, wants_long_periods: bool) -> Self {
        Self {
            wants_long_periods,
            start,
            tried_while_calm: 0,
            last_failed: None,
            last_checked: None,
            hints: Hints::default(),
        }
    }

    /// Returns whether the awake blocks of the working set show that the detector need not be
    /// called.
    pub fn rules_out(
        &mut self,
        working_set: &WorkingSet,
        grid: &Grid,
        setup: &Setup,
    ) -> Result<bool> {
        let cells = AwakeCells {
            grid,
            generation: working_set.generation(),
            list: || working_set.scheduled().iter().copied().map(Ok),
            read: |window| working_set.read_rect(window),
        };
        let is_ruled_out = self.longest_period_to_try(&cells, setup)?.is_none();
        self.last_checked = is_ruled_out.then_some(cells.generation);
        Ok(is_ruled_out)
    }

    /// Returns the period of `board`, if its generation is one to check and a period is found. A
    /// request to stop cuts the check short with no period, and it is made again when the run
    /// resumes.
    pub fn find_period(&mut self, board: &mut Store, setup: &Setup) -> Result<Option<u64>> {
        let generation = board.info().generation;
        if !generation.is_multiple_of(spacing(generation)) || self.last_checked == Some(generation)
        {
            return Ok(None);
        }
        self.last_checked = Some(generation);
        let grid = board.grid();
        let awake = Awake::for_pass(board, PERIOD, None);
        let cells = AwakeCells {
            grid,
            generation,
            list: || awake.blocks(board, grid.blocks()),
            read: |window| board.read_rect(window),
        };
        let Some(longest) = self.longest_period_to_try(&cells, setup)? else { return Ok(None) };

        self.tried_while_calm = self.tried_while_calm.max(longest);
        let mut detector = Detector::new(board.savepoint()?, setup.stepper);
        while !setup.context.monitor().stop_requested() {
            match detector.try_next(board, longest, &mut self.hints, setup.context) {
                Ok(None) => {}
                Ok(Some(Finding::Period(period))) => return Ok(Some(period)),
                Ok(Some(Finding::NoPeriod)) => break,
                Err(error) if error.is_cancelled() => break,
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    /// Returns the longest period that the detector is to try at this check, or `None` if it need
    /// not be called.
    fn longest_period_to_try<Ids: Iterator<Item = Result<BlockId>>>(
        &mut self,
        cells: &AwakeCells<impl Fn() -> Ids, impl Fn(Rect) -> Result<Bitmap> + Sync>,
        setup: &Setup,
    ) -> Result<Option<u64>> {
        let AwakeCells { grid, generation, .. } = *cells;
        let has_doubled = generation.is_multiple_of(FIRST_LONG_LOOK)
            && (generation / FIRST_LONG_LOOK).is_power_of_two();
        if self.wants_long_periods && has_doubled {
            let share_of_run = (generation - self.start) / SHARE_OF_RUN;
            let when_calm = if grid.topology().is_endless() {
                LONGEST_WHEN_CALM_AND_ENDLESS
            } else {
                LONGEST_WHEN_CALM.min(generation / 2)
            };
            if !self.is_calm(cells, setup)? {
                self.tried_while_calm = 0;
            } else if when_calm > self.tried_while_calm.max(share_of_run) {
                return Ok(Some(when_calm));
            }
            if share_of_run > LOOKAHEAD {
                return Ok(Some(share_of_run));
            }
        }
        Ok(self.may_have_short_period(cells, setup)?.then_some(LOOKAHEAD))
    }

    /// Returns whether few cells of the awake blocks differ after [`LOOKAHEAD`] generations.
    fn is_calm<Ids: Iterator<Item = Result<BlockId>>>(
        &self,
        cells: &AwakeCells<impl Fn() -> Ids, impl Fn(Rect) -> Result<Bitmap> + Sync>,
        setup: &Setup,
    ) -> Result<bool> {
        let mut changes = 0;
        for id in self.likely_failures_first(&cells.list) {
            if let Some(area) = life_in(cells.grid.shape(id?).rect, &cells.read)? {
                changes += count_changes(area, LOOKAHEAD, cells.grid, setup.stepper, &cells.read)?;
            }
            if changes > MOST_CHANGES_WHEN_CALM || setup.context.monitor().stop_requested() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns whether the awake blocks leave some period of up to [`LOOKAHEAD`] possible. The
    /// result is `false` if the job is asked to stop.
    fn may_have_short_period<Ids: Iterator<Item = Result<BlockId>>>(
        &mut self,
        cells: &AwakeCells<impl Fn() -> Ids, impl Fn(Rect) -> Result<Bitmap> + Sync>,
        setup: &Setup,
    ) -> Result<bool> {
        let AwakeCells { grid, read, .. } = cells;
        let mut ids = self.likely_failures_first(&cells.list);
        let mut periods = ALL_DELAYS;
        // Check one block on each thread, until none is left or no period remains possible.
        loop {
            let batch: Vec<BlockId> =
                ids.by_ref().take(setup.context.threads()).collect::<Result<_>>()?;
            if batch.is_empty() {
                return Ok(true);
            }
            let narrow = |&id: &BlockId| {
                narrow_periods(grid.shape(id).rect, periods, grid, setup.stepper, read)
            };
            let found: Vec<_> =
                setup.context.in_pool(|| batch.par_iter().map(narrow).collect::<Result<_>>())?;
            for (id, found) in batch.into_iter().zip(found) {
                periods &= found;
                if periods == 0 || setup.context.monitor().stop_requested() {
                    self.last_failed = Some(id);
                    return Ok(false);
                }
            }
        }
    }

    /// Lists the blocks that `list` gives, starting from the one that failed last. Those before it
    /// come at the end.
    fn likely_failures_first<Ids, List>(
        &self,
        list: &List,
    ) -> impl Iterator<Item = Result<BlockId>> + use<Ids, List>
    where
        Ids: Iterator<Item = Result<BlockId>>,
        List: Fn() -> Ids,
    {
        let last_failed = self.last_failed;
        let is_before =
            move |id: &Result<BlockId>| id.as_ref().is_ok_and(|&id| Some(id) < last_failed);
        list().skip_while(is_before).chain(list().take_while(is_before))
    }
}

/// Returns the `candidates` without periods that the cells of `block` are seen not to have. `read`
/// reads a window of the board.
fn narrow_periods(
    block: Rect,
    candidates: Delays,
    grid: &Grid,
    stepper: &CellStepper,
    read: &impl Fn(Rect) -> Result<Bitmap>,
) -> Result<Delays> {
    let Some(active) = first_active_cell(block, grid, stepper, read)? else {
        return Ok(candidates);
    };
    // The place around one active cell seldom repeats, and costs far less than the whole block.
    let place = place_around(active, grid);
    let mut periods = periods_of(place, candidates, grid, stepper, read)?;
    if periods != 0 {
        for area in life_in(block, read)?.into_iter().flat_map(|life| life.pieces(CORE)) {
            periods = periods_of(area, periods, grid, stepper, read)?;
        }
    }
    Ok(periods)
}

/// Returns the rectangle around the live cells of `area`, if it has any. `read` reads a window of
/// the board.
fn life_in(area: Rect, read: &impl Fn(Rect) -> Result<Bitmap>) -> Result<Option<Rect>> {
    Ok(read(area)?.live_bounds().map(|life| life.shifted(area.x, area.y)))
}
