//! Finds whether a board repeats, by stepping small windows of it ahead and comparing their bits.
//!
//! Checks happen at fixed generations and change nothing, so where a run stops does not depend on
//! its memory, threads or retries. One restless window settles the matter, so most checks are short.

use std::num::NonZeroU64;

use rayon::prelude::*;

use super::field::{Field, Setup, inside};
use super::next_multiple;
use crate::board::{BlockId, BoardFile, Grid};
use crate::error::Result;
use crate::geometry::{Point, Rect, Size};
use crate::kernel::{Source, TILE_WINDOW, Tile};

/// The longest period that is found.
const LONGEST_PERIOD: u64 = 120;
/// A window's margin covers the longest period in whole bytes.
const MARGIN: u64 = LONGEST_PERIOD.next_multiple_of(8);
const CORE: Size = Size::new(TILE_WINDOW.width - 2 * MARGIN, TILE_WINDOW.height - 2 * MARGIN);

/// A set of periods: bit `p` stands for period `p`.
type Periods = u128;
const ALL_PERIODS: Periods = (1 << (LONGEST_PERIOD + 1)) - 2;

/// The generations between checks: 60 at first, and later at most an eighth of those so far.
fn spacing(generation: u64) -> NonZeroU64 {
    let doublings = (generation / 480).max(1).ilog2();
    NonZeroU64::MIN.saturating_add((60 << doublings) - 1)
}

/// The first generation after this one that is checked.
pub fn next_check(generation: u64) -> u64 {
    next_multiple(generation, spacing(generation))
}

/// Remembers where the board was last found restless, which is the best place to look next.
#[derive(Default)]
pub struct Probe {
    suspect: Option<BlockId>,
    last_checked: Option<u64>,
}

impl Probe {
    /// The period of a whole board in memory, if this is a generation to check and it has one.
    pub fn in_field(&mut self, field: &Field, grid: &Grid, setup: &Setup) -> Result<Option<u64>> {
        let load = |tile: &mut Tile, window| {
            field.load_tile(tile, window);
            Ok(())
        };
        self.check(field.generation(), grid, setup, || field.live_ids().map(Ok), load)
    }

    /// The same for a board's committed cells.
    pub fn on_board(&mut self, board: &BoardFile, setup: &Setup) -> Result<Option<u64>> {
        let grid = board.grid();
        let load = |tile: &mut Tile, window: Rect| {
            let bitmap = board.read_rect(window)?;
            let from = Rect::at(Point::default(), window.size());
            let source = Source {
                cells: bitmap.bytes(),
                stride: bitmap.row(0).len(),
                from,
                to: from.corner(),
            };
            tile.load(&setup.stepper, window.size(), inside(grid, window), [source].into_iter());
            Ok(())
        };
        let live = || board.live_blocks(grid.extent()).map(|block| Ok(block?.id));
        self.check(board.info().generation, grid, setup, live, load)
    }

    /// A request to stop cuts the check short, with no period. The retry makes it again.
    fn check<Ids: Iterator<Item = Result<BlockId>>>(
        &mut self,
        generation: u64,
        grid: &Grid,
        setup: &Setup,
        live: impl Fn() -> Ids,
        load: impl Fn(&mut Tile, Rect) -> Result<()> + Sync,
    ) -> Result<Option<u64>> {
        if generation % spacing(generation) != 0
            || self.last_checked.replace(generation) == Some(generation)
        {
            return Ok(None);
        }
        let (has_b0, suspect) = (setup.stepper.has_b0(), self.suspect);
        let ids = |from_suspect: bool| {
            let (all, live) = (has_b0.then(|| grid.blocks().iter().map(Ok)), (!has_b0).then(&live));
            let ids = all.into_iter().flatten().chain(live.into_iter().flatten());
            ids.filter(move |id| {
                id.as_ref().map_or(true, |&id| (Some(id) >= suspect) == from_suspect)
            })
        };
        let mut ids = ids(true).chain(ids(false));

        let mut periods = ALL_PERIODS;
        loop {
            let batch: Vec<BlockId> =
                ids.by_ref().take(setup.context.threads()).collect::<Result<_>>()?;
            if batch.is_empty() {
                return Ok(Some(periods.trailing_zeros().into()));
            }
            let narrow = |&id: &BlockId| {
                let reach = grid.unwrap_window(grid.shape(id).rect.inflated(LONGEST_PERIOD));
                reach.flat_map(|area| area.pieces(CORE)).try_fold(periods, |periods, area| {
                    periods_of(area, periods, grid, setup, &load)
                })
            };
            let found: Vec<_> =
                setup.context.in_pool(|| batch.par_iter().map(narrow).collect::<Result<_>>())?;
            for (id, found) in batch.into_iter().zip(found) {
                periods &= found;
                if periods == 0 || setup.context.monitor().stop_requested() {
                    self.suspect = Some(id);
                    return Ok(None);
                }
            }
        }
    }
}

/// Those of `candidates` after which `area` is as it is now.
fn periods_of(
    area: Rect,
    candidates: Periods,
    grid: &Grid,
    setup: &Setup,
    load: &impl Fn(&mut Tile, Rect) -> Result<()>,
) -> Result<Periods> {
    let Some(longest) = candidates.checked_ilog2().map(u64::from) else { return Ok(0) };
    let (window, mut tile) = (area.inflated(MARGIN), Tile::default());
    load(&mut tile, window)?;
    // Beyond a dead edge a tile holds noise, which is no part of the board.
    let (now, core, inside) =
        (tile.clone(), area.shifted(-window.x, -window.y), inside(grid, window));

    let mut periods: Periods = 0;
    for period in 1..=longest {
        tile.step(&setup.stepper, 1, &[]);
        if !tile.repeats(&now, core) {
            continue;
        }
        periods |= 1 << period;
        // If all that can still reach the core has repeated too, the rest follows without stepping.
        if core
            .inflated(longest - period)
            .intersection(inside)
            .is_some_and(|all| tile.repeats(&now, all))
        {
            (period + 1..=longest)
                .for_each(|later| periods |= (periods >> (later - period) & 1) << later);
            break;
        }
    }
    Ok(periods & candidates)
}
