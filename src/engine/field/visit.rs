//! One visit: a block takes several sweeps by itself while it is in cache, and uses up its margin.
//!
//! Life moves at most one cell per generation. So if the last sweep changed nothing within a sweep's
//! reach of a cell, the next will leave that cell as it is. That skips empty space, still lifes and
//! every oscillator whose period divides a sweep, and it is exact.

use std::cell::RefCell;
use std::ops::Range;

use super::Setup;
use super::block::{Block, Ledger, hull_of};
use crate::cells::Rect;
use crate::kernel::{
    self, Counted, Counts, FoldedTile, Patches, Pool, PrefetchQueue, RowSet, RowTile, Run,
    SHARE_ROWS, SWEEP, Stepper, Sweep, Tally, Tile, strips_over,
};

/// The most generations in a visit: whole sweeps that fit the margin.
pub const VISIT: usize = 30;
/// The rows at the top and bottom of a sheet that no sweep can compute.
const BLIND_ROWS: u64 = 8;

/// A set of the generations of a visit: bit 0 is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Generations(pub u32);

impl Generations {
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, generation: usize) -> bool {
        self.0 >> generation & 1 == 1
    }

    fn meets(self, generations: Range<usize>) -> bool {
        generations.into_iter().any(|generation| self.contains(generation))
    }
}

/// What a block is to do.
#[derive(Clone, Copy)]
pub struct Visit<'a, 'm> {
    pub setup: &'a Setup<'a>,
    pub pool: &'m Pool<'m>,
    /// If they are no multiple of a sweep, every live cell must have been stirred.
    pub generations: usize,
    /// Those after which counts are wanted.
    pub counted: Generations,
    /// The cells that are wanted in the end.
    pub wanted: Rect,
}

#[derive(Default)]
struct Scratch {
    /// Only the one that suits the kernel is used.
    row_tile: RowTile,
    folded_tile: FoldedTile,
    patches: Patches,
    stirred: RowSet,
    rim: RowSet,
    uncounted: RowSet,
    computed: Vec<Run>,
}

impl Scratch {
    fn prefetch_queue_of_tile(&mut self, stepper: &Stepper) -> &mut PrefetchQueue {
        match stepper.kernel().uses_folded_tiles() {
            true => self.folded_tile.prefetch_queue(),
            false => self.row_tile.prefetch_queue(),
        }
    }
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl<'m> Visit<'_, 'm> {
    /// Returns the counts after the counted generations.
    pub fn carry_out(self, block: &mut Block<'m>) -> [Counts; VISIT] {
        SCRATCH.with_borrow_mut(|scratch| {
            let size = block.sheet.area().size();
            [&mut scratch.stirred, &mut scratch.rim, &mut scratch.uncounted]
                .into_iter()
                .for_each(|set| set.fit(size));
            let mut visitor =
                Visitor { visit: self, block, scratch, done: 0, counts: Default::default() };
            kernel::accelerated(
                #[inline(always)]
                || visitor.run(),
            );
            visitor.block.was_visited = true;
            visitor.counts
        })
    }

    /// Advances `area` as a tile, from the generations that are `done` to the last.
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
        let is_counted = block.ledger.is_some() && self.counted.meets(steps.clone());
        let region = is_counted.then(|| tile.region(area));
        let flips = self.setup.counts_flips();
        for step in steps {
            let region = region.as_ref().filter(|_| self.counted.contains(step));
            counts[step] = tile.step(stepper, region.map(|region| Counted { region, flips }));
        }
        tile.unload(stepper, &mut block.sheet, area);
    }
}

/// Stirs all that could change if nothing is known of a block's past.
pub fn stir_all_life(block: &mut Block, setup: &Setup) {
    SCRATCH.with_borrow_mut(|Scratch { stirred, .. }| {
        stirred.fit(block.sheet.area().size());
        add_all_life(block, setup, stirred);
        stirred.drain(&mut block.stirred);
    });
    block.rim =
        block.stirred.iter().map(|run| run.rect()).filter(|&area| block.is_on_rim(area)).collect();
}

/// Merges a block's stirred runs where they overlap, so that their list stays short.
pub fn merge_stirred(block: &mut Block) {
    SCRATCH.with_borrow_mut(|Scratch { stirred, .. }| {
        stirred.fit(block.sheet.area().size());
        block.stirred.iter().for_each(|&run| stirred.add(run));
        stirred.drain(&mut block.stirred);
    });
}

/// A rectangle around its live cells, or all of it if empty space comes alive.
pub fn hull_of_life(block: &Block, setup: &Setup) -> Rect {
    SCRATCH.with_borrow_mut(|Scratch { stirred, computed, .. }| {
        stirred.fit(block.sheet.area().size());
        add_all_life(block, setup, stirred);
        stirred.drain(computed);
        hull_of(computed)
    })
}

/// Readies this thread to fetch, during its next visit, what the one after will start with.
pub fn prefetch_for(next: &Block, counted: Generations, stepper: &Stepper) {
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.patches.prefetch_queue.clear();
        if next.guess_lasts.is_some() {
            return scratch.prefetch_queue_of_tile(stepper).set(next.sheet.strips().addresses());
        }
        scratch.prefetch_queue_of_tile(stepper).set([]);
        let patches = &mut scratch.patches;
        next.sheet.list_cache_lines(&next.stirred, &mut patches.prefetch_queue);
        if let Some(Ledger { tally: Some(tally), .. }) = &next.ledger
            && !counted.is_empty()
        {
            tally.list_cache_lines(&next.stirred, &mut patches.prefetch_queue);
        }
    })
}

fn add_all_life(block: &Block, setup: &Setup, set: &mut RowSet) {
    match setup.stepper.has_b0() {
        true => Run::over(block.sheet.area()).for_each(|run| set.add(run)),
        false => block.sheet.activate_live(set),
    }
}

struct Visitor<'a, 'm> {
    visit: Visit<'a, 'm>,
    block: &'a mut Block<'m>,
    scratch: &'a mut Scratch,
    /// The generations so far.
    done: usize,
    counts: [Counts; VISIT],
}

impl Visitor<'_, '_> {
    #[inline(always)]
    fn run(&mut self) {
        if let Some(area) = self.busy_area() {
            return self.step_as_tile(area);
        }
        let (block, scratch) = (&mut *self.block, &mut *self.scratch);
        block.stirred.iter().for_each(|&run| scratch.stirred.add(run));
        scratch.stirred.drain(&mut block.stirred);
        block
            .ledger
            .iter()
            .flat_map(|it| &it.uncounted)
            .for_each(|&run| scratch.uncounted.add(run));

        while self.done < self.visit.generations {
            let left = self.visit.generations - self.done;
            let generations = (left - 1) % SWEEP + 1;
            let reach = self.visit.wanted.inflated((left - generations) as u64);
            widen(&self.block.stirred, &self.computable(reach), false, &mut self.scratch.computed);
            match self.choose_tile(reach) {
                Some(area) => self.step_as_tile(area),
                None => self.sweep(generations, reach),
            }
        }

        let (block, scratch) = (&mut *self.block, &mut *self.scratch);
        scratch.rim.drain(&mut scratch.computed);
        block.rim.extend(scratch.computed.iter().map(|run| run.rect()));
        block.ledger.iter_mut().for_each(|ledger| scratch.uncounted.drain(&mut ledger.uncounted));
    }

    /// The area to step as a tile without a closer look, if the block has lately been found busy.
    fn busy_area(&mut self) -> Option<Rect> {
        let visits = self.block.guess_lasts?.checked_sub(1)?;
        self.block.guess_lasts = Some(visits);
        self.tile_around(&self.block.stirred, self.visit.generations)
    }

    /// The area that a tile must advance, if what happens can spread this far from `runs`.
    fn tile_around(&self, runs: &[Run], reach: usize) -> Option<Rect> {
        if self.block.ledger.is_some() && self.visit.counted.meets(self.done..VISIT) {
            // A tile cannot tell its count apart by run, so it must count the whole block.
            return Some(self.visit.wanted);
        }
        let hull = Some(hull_of(runs)).filter(|hull| !hull.is_empty())?;
        hull.inflated(reach as u64).intersection(self.visit.wanted)
    }

    #[inline(always)]
    fn computable(&self, area: Rect) -> Bounds {
        let Rect { width, height, .. } = self.block.sheet.area();
        let sheet = Rect::new(0, BLIND_ROWS as i64, width, height - 2 * BLIND_ROWS);
        Bounds::of(area.intersection(sheet).unwrap_or_default())
    }

    /// The area to step as a tile for the rest of the visit, if that is cheaper than patches.
    #[inline(always)]
    fn choose_tile(&mut self, valid: Rect) -> Option<Rect> {
        /// Sampling is not worth its time for less work than this.
        const LEAST_COST: usize = 20_000;
        if self.done > 0 && self.block.guess_lasts.is_none() {
            return None;
        }
        let (stepper, left) = (self.visit.setup.stepper, self.visit.generations - self.done);
        let (runs, sweeps) = (&self.scratch.computed, left.div_ceil(SWEEP));
        let as_patches = stepper.patch_cost(runs) * sweeps;
        let may_grow_little = self.block.guess_lasts.is_none() && runs.len() < 16;
        if as_patches < LEAST_COST || may_grow_little && as_patches < 8 * LEAST_COST {
            return None;
        }
        let area = self.tile_around(runs, left.saturating_sub(SWEEP))?;
        let as_tile = match stepper.kernel().uses_folded_tiles() {
            true => self.tile_cost::<FoldedTile>(area),
            false => self.tile_cost::<RowTile>(area),
        };
        if as_patches <= as_tile {
            return None;
        }
        match &mut self.block.guess_lasts {
            Some(_) if left > SWEEP => {
                // The share of a tile's time that patches would take, in eighths.
                let eighths = 8 * sweeps * self.sample_patch_cost(valid) / as_tile;
                self.block.guess_lasts = Some(eighths.saturating_sub(7).min(16) as u8);
                (eighths >= 8).then_some(area)
            }
            Some(_) => Some(area),
            // Changing over forgets what has settled, so it must promise a clear gain.
            None if 8 * as_patches < 10 * as_tile => None,
            guess => Some(area).inspect(|_| *guess = Some(2)),
        }
    }

    /// The work of advancing `area` as a tile to the end of the visit.
    fn tile_cost<T: Tile>(&self, area: Rect) -> usize {
        let stepper = self.visit.setup.stepper;
        let left = self.visit.generations - self.done;
        T::cost(stepper, self.block.tile_area_for::<T>(area, left as u64, stepper).area, left)
    }

    /// What a sweep would cost once it is known what really changes, judged from a few strips.
    fn sample_patch_cost(&mut self, valid: Rect) -> usize {
        const SPACING: u16 = 8;
        let (Scratch { patches, stirred, computed, .. }, stepper) =
            (&mut *self.scratch, self.visit.setup.stepper);
        let sample: Vec<Run> =
            computed.iter().copied().filter(|run| run.strip % SPACING == SPACING / 2).collect();
        let mut found = Vec::new();
        patches.step(
            stepper,
            &self.block.sheet,
            &sample,
            Sweep {
                generations: SWEEP,
                walls: self.block.walls,
                valid,
                counted: None,
                counts_flips: false,
            },
        );
        patches.activate_changes(stepper, &self.block.sheet, &sample, stirred);
        stirred.drain(&mut found);
        found.retain(|run| run.strip % SPACING == SPACING / 2);
        found.iter_mut().for_each(|run| run.bottom += 2 * SWEEP as u16);
        // A strip is also stirred by its neighbours.
        stepper.patch_cost(&found) * 3 / 2 * stepper.patch_cost(computed)
            / stepper.patch_cost(&sample).max(1)
    }

    fn step_as_tile(&mut self, area: Rect) {
        let Self { visit, block, scratch, done, counts } = self;
        match visit.setup.stepper.kernel().uses_folded_tiles() {
            true => visit.advance(&mut scratch.folded_tile, block, area, *done, counts),
            false => visit.advance(&mut scratch.row_tile, block, area, *done, counts),
        }
        block.stirred.clear();
        block.stir(area);
        if let Some(ledger) = &mut block.ledger {
            (ledger.tally, ledger.is_stale) = (None, true);
            ledger.uncounted.clear();
        }
        block.is_dirty = true;
        *done = visit.generations;
    }

    #[inline(always)]
    fn sweep(&mut self, generations: usize, reach: Rect) {
        let (Visit { setup, pool, counted, .. }, done) = (self.visit, self.done);
        let (core, bounds) = (self.block.core(), self.computable(reach));
        let (block, scratch) = (&mut *self.block, &mut *self.scratch);
        let is_counted = block.ledger.is_some() && counted.meets(done..done + generations);
        if is_counted {
            if block.is_stale()
                || block.ledger.as_ref().is_some_and(|ledger| ledger.tally.is_none())
            {
                add_uncounted(block, scratch, setup);
            }
            widen(&block.stirred, &bounds, true, &mut scratch.computed);
        }

        let Scratch { patches, stirred, rim, uncounted, computed, .. } = scratch;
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
        );
        match &mut block.ledger {
            Some(Ledger { cycle, tally, is_stale, .. }) if is_counted => {
                let tally = tally
                    .get_or_insert_with(|| Tally::new(&block.sheet, pool, setup.counts_flips()));
                tally.recount(setup.stepper, patches, computed, core);
                (*cycle, *is_stale) = (tally.totals(), false);
                self.counts[done..done + generations].copy_from_slice(&cycle[..generations]);
            }
            Some(ledger) if !computed.is_empty() => {
                ledger.is_stale = true;
                block
                    .stirred
                    .iter()
                    .filter(|_| ledger.tally.is_some())
                    .for_each(|&run| uncounted.add(run));
            }
            _ => {}
        }
        block.is_dirty |= patches.write_back(setup.stepper, &mut block.sheet, computed, stirred);
        if generations < SWEEP {
            // What a short sweep changed says nothing of what a whole one will.
            add_all_life(block, setup, stirred);
            block
                .ledger
                .iter_mut()
                .for_each(|ledger| (ledger.tally, ledger.is_stale) = (None, true));
        }
        stirred.drain(&mut block.stirred);
        for &run in &block.stirred {
            if block.is_on_rim(run.rect()) {
                rim.add(run);
            }
        }
        block.guess_lasts = (generations < SWEEP).then_some(0);
        self.done += generations;
    }
}

/// Stirs all that a tally lacks.
fn add_uncounted(block: &mut Block, scratch: &mut Scratch, setup: &Setup) {
    block.stirred.iter().for_each(|&run| scratch.uncounted.add(run));
    if block.ledger.as_ref().is_some_and(|ledger| ledger.tally.is_none()) {
        add_all_life(block, setup, &mut scratch.uncounted);
    }
    scratch.uncounted.drain(&mut block.stirred);
}

/// The runs to compute for `stirred`. Those to be counted are whole shares of a tally.
#[inline(always)]
fn widen(stirred: &[Run], bounds: &Bounds, is_counted: bool, computed: &mut Vec<Run>) {
    let slack = if is_counted { SHARE_ROWS as u16 - 1 } else { 0 };
    computed.clear();
    computed.extend(stirred.iter().map(|run| Run {
        strip: run.strip,
        top: run.top.saturating_sub(SWEEP as u16).max(bounds.rows.0) & !slack,
        bottom: ((run.bottom + SWEEP as u16).min(bounds.rows.1) + slack) & !slack,
    }));
    computed.retain(|run| (run.top < run.bottom) & bounds.strips.contains(&run.strip));
}

/// A rectangle, as the strips and rows that hold it.
struct Bounds {
    strips: Range<u16>,
    rows: (u16, u16),
}

impl Bounds {
    #[inline(always)]
    fn of(area: Rect) -> Self {
        let strips = strips_over(area);
        Self {
            strips: strips.start as u16..strips.end as u16,
            rows: (area.y as u16, area.bottom() as u16),
        }
    }
}
