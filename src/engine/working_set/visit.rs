//! One visit: a block takes several sweeps by itself while it is in cache, and uses up its margin.
//!
//! The [parent module](super) explains sweeps and active rows. `tile_choice` decides whether the
//! block is stepped as a tile or as patches, and `active_cells` explains how a visit measures the
//! cells that are active.

use std::cell::RefCell;
use std::ops::Range;

use super::Setup;
use super::active_cells::{STEPS_BEYOND_VISIT, TileHistory, compare_in_tile};
use super::block::{Block, BlockCounts, rect_around};
use super::tile_choice::TileChoice;
use crate::cells::Rect;
use crate::kernel::{
    self, CellStepper, Counted, Counts, Differences, FoldedTile, Patches, Pool, PrefetchQueue,
    RowSet, RowTile, Run, SHARE_ROWS, SWEEP, Sweep, SweepComparison, Tally, Tile, strips_over,
};

/// The most generations in a visit. That is as many whole sweeps as the margin allows.
pub const VISIT: usize = 30;
/// The number of rows at the top and bottom of a sheet that no sweep can compute.
const UNCOMPUTABLE_ROWS: u64 = 8;

/// A set of the generations of one visit. Bit 0 stands for the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Generations(pub u32);

impl Generations {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the set holds `generation`, which is counted from 0.
    pub fn contains(self, generation: usize) -> bool {
        self.0 >> generation & 1 == 1
    }

    /// Returns whether the set holds any of `generations`.
    pub(super) fn meets(self, generations: Range<usize>) -> bool {
        generations.into_iter().any(|generation| self.contains(generation))
    }
}

/// The description of one visit to a block.
#[derive(Clone, Copy)]
pub struct Visit<'a, 'm> {
    pub setup: &'a Setup<'a>,
    pub pool: &'m Pool<'m>,
    /// The generations to advance. If they are not whole sweeps, every live cell must be active.
    pub generations: usize,
    /// The generations after which the block's cells must be counted.
    pub counted: Generations,
    /// The steps before which the block's active cells must be measured. If there are any, `wanted`
    /// must be the block's whole core, and its margin must last for a sweep beyond the visit.
    pub compared: Generations,
    /// The cells that must be right at the end of the visit.
    pub wanted: Rect,
}

/// The buffers that a thread reuses from one visit to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// The tile for kernels that step rows. A run uses either this or `folded_tile`.
    row_tile: RowTile,
    folded_tile: FoldedTile,
    /// The last generations of each tile. They take no memory unless active cells are measured.
    row_history: TileHistory<RowTile>,
    folded_history: TileHistory<FoldedTile>,
    pub patches: Patches,
    comparison: SweepComparison,
    /// The rows that the next sweep will find active.
    pub active: RowSet,
    /// The rows near the block's sides that any sweep of this visit has activated.
    border_changes: RowSet,
    /// The rows that have been computed since their cells were last counted.
    uncounted: RowSet,
    /// The runs that the current sweep computes.
    pub computed: Vec<Run>,
}

impl Scratch {
    /// Returns the prefetch queue of the tile that `stepper` uses.
    fn prefetch_queue_of_tile(&mut self, stepper: &CellStepper) -> &mut PrefetchQueue {
        if stepper.kernel().uses_folded_tiles() {
            self.folded_tile.prefetch_queue()
        } else {
            self.row_tile.prefetch_queue()
        }
    }
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl<'m> Visit<'_, 'm> {
    /// Advances `block`, and returns its counts after each generation. Only those of the counted
    /// generations are right.
    ///
    /// If any steps are compared, the empty list `active_cells` receives the block's active cells
    /// before each step, in the board's coordinates. Only those of the compared steps are right.
    pub fn carry_out(
        self,
        block: &mut Block<'m>,
        active_cells: &mut Vec<Differences>,
    ) -> [Counts; VISIT] {
        SCRATCH.with_borrow_mut(|scratch| {
            let size = block.sheet.area().size();
            scratch.active.fit(size);
            scratch.border_changes.fit(size);
            scratch.uncounted.fit(size);
            let counts = Default::default();
            let mut visitor =
                Visitor { visit: self, block, scratch, done: 0, counts, active_cells };
            if !self.compared.is_empty() {
                visitor.begin_comparing();
            }
            kernel::accelerated(
                #[inline(always)]
                || visitor.run(),
            );
            for differences in visitor.active_cells.iter_mut() {
                differences.bounds = visitor.block.on_board(differences.bounds);
            }
            visitor.block.was_visited = true;
            visitor.counts
        })
    }

    /// Advances `area` as one tile through the rest of the visit, of which `done` generations have
    /// been computed. The counts of the counted generations go to `counts`.
    fn advance<T: Tile>(
        &self,
        tile: &mut T,
        block: &mut Block,
        area: Rect,
        done: usize,
        counts: &mut [Counts; VISIT],
    ) {
        let stepper = self.setup.stepper;
        let steps = done..self.generations;
        tile.load(
            stepper,
            &block.sheet,
            block.tile_area_for::<T>(area, steps.len() as u64, stepper),
        );
        let is_counted = block.counts.is_some() && self.counted.meets(steps.clone());
        let region = is_counted.then(|| tile.region(area));
        let flips = self.setup.counts_flips();
        for step in steps {
            let region = region.as_ref().filter(|_| self.counted.contains(step));
            counts[step] = tile.step(stepper, region.map(|region| Counted { region, flips }));
        }
        tile.unload(stepper, &mut block.sheet, area);
    }
}

/// Activates every row of `block` that could change, for when it is not known what has settled.
pub fn activate_all_life(block: &mut Block, setup: &Setup) {
    SCRATCH.with_borrow_mut(|Scratch { active, .. }| {
        active.fit(block.sheet.area().size());
        add_all_life(block, setup, active);
        active.drain(&mut block.active);
    });
    block.border_changes = block
        .active
        .iter()
        .map(|run| run.rect())
        .filter(|&area| block.is_near_border(area))
        .collect();
}

/// Merges a block's active runs where they overlap, so that their list stays short.
pub fn merge_active_runs(block: &mut Block) {
    SCRATCH.with_borrow_mut(|Scratch { active, .. }| {
        active.fit(block.sheet.area().size());
        for &run in &block.active {
            active.add(run);
        }
        active.drain(&mut block.active);
    });
}

/// Returns a rectangle around the live cells of `block`, or its whole sheet under a rule in which
/// empty space comes alive.
pub fn rect_around_life(block: &Block, setup: &Setup) -> Rect {
    SCRATCH.with_borrow_mut(|Scratch { active, computed, .. }| {
        active.fit(block.sheet.area().size());
        add_all_life(block, setup, active);
        active.drain(computed);
        rect_around(computed)
    })
}

/// Queues the memory that the visit to `next` will read first. This thread's kernels fetch it into
/// the cache while they step the block before it.
pub fn prefetch_for(next: &Block, counted: Generations, stepper: &CellStepper) {
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.patches.prefetch_queue.clear();
        if next.tile_visits_left.is_some() {
            return scratch.prefetch_queue_of_tile(stepper).set(next.sheet.strips().addresses());
        }
        scratch.prefetch_queue_of_tile(stepper).set([]);
        let patches = &mut scratch.patches;
        next.sheet.list_cache_lines(&next.active, &mut patches.prefetch_queue);
        if let Some(BlockCounts { tally: Some(tally), .. }) = &next.counts
            && !counted.is_empty()
        {
            tally.list_cache_lines(&next.active, &mut patches.prefetch_queue);
        }
    })
}

/// Adds to `set` the rows of `block` that are near a live cell, or all rows under a rule in which
/// empty space comes alive.
fn add_all_life(block: &Block, setup: &Setup, set: &mut RowSet) {
    if setup.stepper.has_b0() {
        for run in Run::over(block.sheet.area()) {
            set.add(run);
        }
    } else {
        block.sheet.activate_live(set);
    }
}

/// The state of a visit that is under way.
struct Visitor<'a, 'm> {
    visit: Visit<'a, 'm>,
    block: &'a mut Block<'m>,
    scratch: &'a mut Scratch,
    /// The generations that have been computed.
    done: usize,
    /// The block's counts after each counted generation.
    counts: [Counts; VISIT],
    /// The block's active cells before each compared step, in the sheet's coordinates.
    active_cells: &'a mut Vec<Differences>,
}

impl<'m> Visitor<'_, 'm> {
    /// Prepares to measure the active cells.
    fn begin_comparing(&mut self) {
        let Visit { setup, generations, wanted, .. } = self.visit;
        self.active_cells.resize(generations, Differences::default());
        if generations.is_multiple_of(SWEEP) {
            let size = self.block.sheet.area().size();
            return self.scratch.comparison.fit(size, wanted, setup.finds_active_bounds());
        }
        // Patches can compare only whole sweeps. A visit with a short sweep comes at most once in a
        // pass, so it is simply measured in a tile that is thrown away, and then taken as usual.
        let reach = (generations + STEPS_BEYOND_VISIT) as u64;
        if let Some(area) = rect_around(&self.block.active).inflated(reach).intersection(wanted) {
            self.compare_in_tile(area, false);
        }
        self.visit.compared = Generations::default();
    }

    /// Takes the whole visit in a tile that measures the active cells around `area`. If
    /// `is_unloaded`, that area of the sheet then receives the cells at the end of the visit.
    fn compare_in_tile(&mut self, area: Rect, is_unloaded: bool) {
        let Self { visit, block, scratch, counts, active_cells, .. } = self;
        let stepper = visit.setup.stepper;
        if stepper.kernel().uses_folded_tiles() {
            let Scratch { folded_tile: tile, folded_history: history, .. } = scratch;
            let end = compare_in_tile(visit, tile, history, block, area, counts, active_cells);
            if is_unloaded {
                end.unload(stepper, &mut block.sheet, area);
            }
        } else {
            let Scratch { row_tile: tile, row_history: history, .. } = scratch;
            let end = compare_in_tile(visit, tile, history, block, area, counts, active_cells);
            if is_unloaded {
                end.unload(stepper, &mut block.sheet, area);
            }
        }
    }

    /// Takes the whole visit, sweep by sweep, until it is over or a tile takes the rest.
    #[inline(always)]
    fn run(&mut self) {
        if let Some(area) = self.tile_choice().repeat_earlier_choice() {
            return self.step_as_tile(area);
        }
        let Self { block, scratch, .. } = self;
        // Passing the active runs through a set sorts them, and merges those that overlap.
        for &run in &block.active {
            scratch.active.add(run);
        }
        scratch.active.drain(&mut block.active);
        if let Some(block_counts) = &block.counts {
            for &run in &block_counts.uncounted {
                scratch.uncounted.add(run);
            }
        }

        // A sweep beyond the end of the visit needs the cells around those that are wanted.
        let beyond = if self.visit.compared.is_empty() { 0 } else { SWEEP };
        while self.done < self.visit.generations {
            let left = self.visit.generations - self.done;
            // The generations that are left over from whole sweeps come first, as a short sweep.
            let generations = (left - 1) % SWEEP + 1;
            let reach = self.visit.wanted.inflated((left - generations + beyond) as u64);
            widen(&self.block.active, &self.computable(reach), false, &mut self.scratch.computed);
            match self.tile_choice().choose(reach) {
                Some(area) => self.step_as_tile(area),
                None => self.sweep(generations, reach),
            }
        }
        if self.scratch.comparison.has_changes() {
            self.compare_last_sweep();
        }

        let Self { block, scratch, .. } = self;
        scratch.border_changes.drain(&mut scratch.computed);
        block.border_changes.extend(scratch.computed.iter().map(|run| run.rect()));
        if let Some(block_counts) = &mut block.counts {
            scratch.uncounted.drain(&mut block_counts.uncounted);
        }
    }

    /// Returns the choice between a tile and patches for the rest of the visit.
    #[inline(always)]
    fn tile_choice(&mut self) -> TileChoice<'_, 'm> {
        TileChoice { visit: self.visit, block: self.block, scratch: self.scratch, done: self.done }
    }

    /// Returns the strips and rows of `area` that a sweep can compute.
    #[inline(always)]
    fn computable(&self, area: Rect) -> Bounds {
        let Rect { width, height, .. } = self.block.sheet.area();
        let sheet = Rect::new(0, UNCOMPUTABLE_ROWS as i64, width, height - 2 * UNCOMPUTABLE_ROWS);
        Bounds::of(area.intersection(sheet).unwrap_or_default())
    }

    /// Steps `area` of the block as one tile to the end of the visit. A tile does not tell what
    /// changed, so all of the area stays active, and the block's stored counts of each group of
    /// rows (its tally) are dropped.
    fn step_as_tile(&mut self, area: Rect) {
        let Self { visit, block, scratch, done, counts, .. } = self;
        if !visit.compared.is_empty() {
            debug_assert_eq!(*done, 0, "only a short sweep can be followed by a tile");
            self.compare_in_tile(area, true);
        } else if visit.setup.stepper.kernel().uses_folded_tiles() {
            visit.advance(&mut scratch.folded_tile, block, area, *done, counts);
        } else {
            visit.advance(&mut scratch.row_tile, block, area, *done, counts);
        }
        let Self { visit, block, done, .. } = self;
        block.active.clear();
        block.activate(area);
        if let Some(block_counts) = &mut block.counts {
            block_counts.tally = None;
            block_counts.is_outdated = true;
            block_counts.uncounted.clear();
        }
        block.is_dirty = true;
        *done = visit.generations;
    }

    /// Takes one sweep of `generations` as patches, and finds the active rows of the next. `reach`
    /// is the area whose cells must be right afterwards.
    #[inline(always)]
    fn sweep(&mut self, generations: usize, reach: Rect) {
        let Visit { setup, pool, counted, compared, .. } = self.visit;
        let done = self.done;
        let core = self.block.core();
        let bounds = self.computable(reach);
        let block = &mut *self.block;
        let scratch = &mut *self.scratch;
        let is_counted = block.counts.is_some() && counted.meets(done..done + generations);
        // A sweep that is counted must also compute the rows whose counts are out of date.
        if is_counted {
            if block.has_outdated_counts()
                || block.counts.as_ref().is_some_and(|block_counts| block_counts.tally.is_none())
            {
                add_uncounted(block, scratch, setup);
            }
            widen(&block.active, &bounds, true, &mut scratch.computed);
        }

        if !compared.is_empty() {
            join_overlapping(&mut scratch.computed);
        }

        // Step the patches, and compare them with the sweep before if that has left its changes.
        let Scratch { patches, comparison, active, border_changes, uncounted, computed, .. } =
            scratch;
        let is_compared = comparison.has_changes();
        patches.step(
            setup.stepper,
            &block.sheet,
            computed,
            Sweep {
                generations,
                walls: block.walls,
                valid: reach,
                counted: is_counted.then_some(core),
                counts_flips: setup.counts_flips(),
            },
            is_compared.then_some(comparison),
        );
        if is_compared {
            self.active_cells[done - SWEEP..done].copy_from_slice(comparison.differences());
        }
        // Bring the block's counts up to date, or note which rows they now lack.
        match &mut block.counts {
            Some(BlockCounts { cycle, tally, is_outdated, .. }) if is_counted => {
                let tally = tally
                    .get_or_insert_with(|| Tally::new(&block.sheet, pool, setup.counts_flips()));
                tally.recount(setup.stepper, patches, computed, core);
                *cycle = tally.totals();
                *is_outdated = false;
                self.counts[done..done + generations].copy_from_slice(&cycle[..generations]);
            }
            Some(block_counts) if !computed.is_empty() => {
                block_counts.is_outdated = true;
                if block_counts.tally.is_some() {
                    for &run in &block.active {
                        uncounted.add(run);
                    }
                }
            }
            _ => {}
        }
        // Copy the new cells into the block, and activate the rows near those that changed.
        let comparison = compared.meets(done..done + generations).then_some(comparison);
        block.is_dirty |=
            patches.write_back(setup.stepper, &mut block.sheet, computed, active, comparison);
        if generations < SWEEP {
            // What a short sweep changed says nothing of what a whole one will change.
            add_all_life(block, setup, active);
            if let Some(block_counts) = &mut block.counts {
                block_counts.tally = None;
                block_counts.is_outdated = true;
            }
        }
        active.drain(&mut block.active);
        for &run in &block.active {
            if block.is_near_border(run.rect()) {
                border_changes.add(run);
            }
        }
        block.tile_visits_left = (generations < SWEEP).then_some(0);
        self.done += generations;
    }

    /// Measures the active cells in the visit's last sweep, by stepping patches beyond the end of
    /// the visit. Their cells are thrown away.
    #[inline(always)]
    fn compare_last_sweep(&mut self) {
        let Visit { setup, wanted, .. } = self.visit;
        widen(&self.block.active, &self.computable(wanted), false, &mut self.scratch.computed);
        let Scratch { patches, comparison, computed, .. } = &mut *self.scratch;
        join_overlapping(computed);
        let sweep = Sweep {
            generations: STEPS_BEYOND_VISIT,
            walls: self.block.walls,
            valid: wanted,
            counted: None,
            counts_flips: false,
        };
        patches.step(setup.stepper, &self.block.sheet, computed, sweep, Some(comparison));
        self.active_cells[self.done - SWEEP..].copy_from_slice(comparison.differences());
    }
}

/// Activates every row of `block` whose cells have not been counted since they were computed, so
/// that the next sweep computes and counts it. If the block has no stored counts of its rows (no
/// tally), those are all the rows with life.
fn add_uncounted(block: &mut Block, scratch: &mut Scratch, setup: &Setup) {
    for &run in &block.active {
        scratch.uncounted.add(run);
    }
    if block.counts.as_ref().is_some_and(|block_counts| block_counts.tally.is_none()) {
        add_all_life(block, setup, &mut scratch.uncounted);
    }
    scratch.uncounted.drain(&mut block.active);
}

/// Fills `computed` with the stretches of rows that a sweep must compute: each active stretch and
/// the rows within a sweep's reach above and below it, cut to `bounds`. If the sweep is counted,
/// the stretches are rounded out to the groups of rows that are counted together.
#[inline(always)]
fn widen(active: &[Run], bounds: &Bounds, is_counted: bool, computed: &mut Vec<Run>) {
    let slack = if is_counted { SHARE_ROWS as u16 - 1 } else { 0 };
    computed.clear();
    computed.extend(active.iter().map(|run| Run {
        strip: run.strip,
        top: run.top.saturating_sub(SWEEP as u16).max(bounds.rows.start) & !slack,
        bottom: ((run.bottom + SWEEP as u16).min(bounds.rows.end) + slack) & !slack,
    }));
    computed.retain(|run| (run.top < run.bottom) & bounds.strips.contains(&run.strip));
}

/// Joins the sorted `runs` where they overlap, which a few do once they are widened. Computing a
/// row twice does no harm, but comparing it twice would count its active cells twice.
#[inline(always)]
fn join_overlapping(runs: &mut Vec<Run>) {
    runs.dedup_by(|run, above| {
        let overlaps = (run.strip == above.strip) & (run.top < above.bottom);
        if overlaps {
            above.bottom = above.bottom.max(run.bottom);
        }
        overlaps
    });
}

/// The strips and the rows that cover a rectangle of a sheet.
struct Bounds {
    strips: Range<u16>,
    rows: Range<u16>,
}

impl Bounds {
    /// Returns the strips and the rows that cover `area` of a sheet.
    #[inline(always)]
    fn of(area: Rect) -> Self {
        let strips = strips_over(area);
        Self {
            strips: strips.start as u16..strips.end as u16,
            rows: area.y as u16..area.bottom() as u16,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_overlap_once_widened_are_joined() {
        let run = |strip, top, bottom| Run { strip, top, bottom };
        let active = [run(2, 60, 64), run(2, 66, 92), run(2, 103, 110), run(3, 60, 64)];
        let mut computed = Vec::new();
        widen(&active, &Bounds::of(Rect::new(0, 0, 128, 128)), false, &mut computed);
        join_overlapping(&mut computed);
        assert_eq!(computed, [run(2, 54, 116), run(3, 54, 70)]);
    }
}
