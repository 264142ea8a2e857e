//! One block in memory, with a margin of its neighbours' cells.

use super::{Scope, Setup};
use crate::cells::{Point, Rect, Size};
use crate::engine::window::walls_of;
use crate::kernel::{
    Counts, Cuttings, Pool, Run, SWEEP, Sheet, Stepper, Tally, Tile, TileArea, Wraps, strips_over,
};
use crate::store::{Activity, BlockId, BlockShape, Entry, Grid, WindowPiece, Zones};

/// The cells of margin on each side. They last for one visit.
pub const MARGIN: u64 = 32;

/// The counts after each generation of a sweep.
pub type CountCycle = [Counts; SWEEP];

/// Rectangles are counted from the top-left of the margin, unless they say otherwise.
pub struct Block<'m> {
    pub id: BlockId,
    pub shape: BlockShape,
    pub sheet: Sheet<'m>,
    /// Where its margin comes from.
    pub margins: Vec<WindowPiece>,
    /// The only cells that may live, if there are others.
    pub walls: Option<Rect>,
    /// The board's width and height where it simply wraps round, and otherwise 0.
    pub circumference: Size,

    /// What the next sweep must compute, with all that is within its reach.
    pub stirred: Vec<Run>,
    /// Set while `stirred` is only a safe guess: the visits until it is worth measuring.
    pub guess_lasts: Option<u8>,
    /// What the last visit stirred near the block's sides, which concerns its neighbours.
    pub rim: Vec<Rect>,

    /// Its entry in the file, if it has one.
    pub stored: Option<Entry>,
    /// Whether its margin has yet to be filled from the other blocks in memory.
    pub is_new: bool,
    pub was_visited: bool,
    /// Whether the cells may differ from the file's.
    pub is_dirty: bool,
    /// `None` if the block is not being counted.
    pub ledger: Option<Ledger<'m>>,
    /// If bounds are measured: those of its cells on the board in each generation of a sweep asleep.
    pub bounds: [Rect; SWEEP],
}

/// The counts of a block, and how far they are behind its cells.
pub struct Ledger<'m> {
    pub cycle: CountCycle,
    /// `None` if only a count of all its cells can bring `cycle` up to date after a change.
    pub tally: Option<Tally<'m>>,
    /// What has been computed since it was last counted.
    pub uncounted: Vec<Run>,
    /// Whether `cycle` is out of date.
    pub is_stale: bool,
}

/// What the file says that a block's counts will be while it sleeps.
pub fn cycle_of(entry: &Entry) -> CountCycle {
    let swing = |generation: usize| entry.activity.swing.get(generation).copied().unwrap_or(0);
    std::array::from_fn(|generation| Counts {
        population: entry.population() as i64 + i64::from(swing(generation)),
        flips: entry.activity.flips[generation].into(),
    })
}

/// The rectangle around some runs.
pub fn hull_of(runs: &[Run]) -> Rect {
    let (mut left, mut top, mut right, mut bottom) = (u16::MAX, u16::MAX, 0, 0);
    for run in runs {
        (left, right) = (left.min(run.strip), right.max(run.strip));
        (top, bottom) = (top.min(run.top), bottom.max(run.bottom));
    }
    let side = |strip| Run { strip, top, bottom }.rect();
    if top < bottom { side(left).union(side(right)) } else { Rect::default() }
}

/// What a change in `area` stirs. The rows above and below it are added when they are computed.
pub fn within_a_sweep_sideways(area: Rect) -> Rect {
    area.with_margins(SWEEP as u64, 0)
}

impl<'m> Block<'m> {
    /// An empty block. If it is being counted, `cycle` is what the totals so far take it for.
    pub fn new(
        id: BlockId,
        grid: &Grid,
        cycle: Option<CountCycle>,
        setup: &Setup,
        pool: &'m Pool<'m>,
    ) -> Self {
        let (shape, core) = (grid.shape(id), Point::new(MARGIN as i64, MARGIN as i64));
        let window = shape.rect.inflated(MARGIN);
        Self {
            id,
            shape,
            sheet: Sheet::new(window.size(), setup.stepper.kernel(), pool),
            margins: grid.pieces(window).filter(|piece| piece.within_window != core).collect(),
            walls: walls_of(grid, window),
            circumference: grid.topology().circumference(),
            stirred: Vec::new(),
            guess_lasts: Some(0),
            rim: Vec::new(),
            stored: None,
            is_new: true,
            was_visited: false,
            is_dirty: false,
            bounds: Default::default(),
            ledger: cycle.map(|cycle| Ledger {
                cycle,
                tally: None,
                uncounted: Vec::new(),
                is_stale: false,
            }),
        }
    }

    /// Its own cells.
    pub fn core(&self) -> Rect {
        Rect::at(Point::new(MARGIN as i64, MARGIN as i64), self.shape.rect.size())
    }

    /// A rectangle around those of its cells that are in `scope`.
    pub fn part_in(&self, scope: &Scope) -> Option<Rect> {
        let (dx, dy) = (MARGIN as i64 - self.shape.rect.x, MARGIN as i64 - self.shape.rect.y);
        scope.part_of(self.shape.rect).map(|part| part.shifted(dx, dy))
    }

    /// What a tile must hold to advance `area` by some generations.
    pub fn tile_area_for<T: Tile>(
        &self,
        area: Rect,
        generations: u64,
        stepper: &Stepper,
    ) -> TileArea {
        let can_wrap = T::can_wrap(stepper, area);
        let wraps = Wraps {
            across: can_wrap.across && area.width == self.circumference.width,
            down: can_wrap.down && area.height == self.circumference.height,
        };
        let widened = |wraps: Wraps| {
            let across = if wraps.across { 0 } else { generations };
            let down = if wraps.down { 0 } else { generations };
            TileArea { area: area.with_margins(across, down), walls: self.walls, wraps }
        };
        // Margins at the sides may change the tile's shape, so that its rows no longer fill it.
        let down = wraps.down && T::can_wrap(stepper, widened(wraps).area).down;
        widened(Wraps { down, ..wraps })
    }

    /// Stirs `area` and the strips within a sweep's reach of it, and tells its neighbours.
    pub fn stir(&mut self, area: Rect) {
        let reach = within_a_sweep_sideways(area);
        self.stirred.extend(reach.intersection(self.sheet.area()).into_iter().flat_map(Run::over));
        self.rim.extend(self.is_on_rim(reach).then_some(reach));
    }

    /// Whether an area is close enough to a side to matter to a neighbour.
    #[inline(always)]
    pub fn is_on_rim(&self, area: Rect) -> bool {
        let inner = 2 * MARGIN as i64;
        let (right, bottom) = (self.shape.rect.width as i64, self.shape.rect.height as i64);
        (area.x < inner) | (area.y < inner) | (area.right() > right) | (area.bottom() > bottom)
    }

    /// The blocks that its next visit concerns: itself, and those that its rim can reach.
    pub fn calls(&self) -> impl Iterator<Item = BlockId> {
        let is_reached = |piece: &&WindowPiece| {
            let near = piece.place().inflated(MARGIN);
            self.rim.iter().any(|area| area.intersection(near).is_some())
        };
        let is_awake = !self.stirred.is_empty() || !self.rim.is_empty();
        self.margins
            .iter()
            .filter(is_reached)
            .map(|piece| piece.block)
            .chain(is_awake.then_some(self.id))
    }

    /// Cuts out what another block's margin lacks of this one, and lists what that must stir.
    /// `spoilt` is what the other has changed or never had, where it is in the other.
    pub fn supply(&self, piece: &WindowPiece, spoilt: &[Rect], wanted: Rect, news: &mut News) {
        let from = piece.within_block.shifted(MARGIN as i64, MARGIN as i64);
        let (dx, dy) = (piece.within_window.x - from.x, piece.within_window.y - from.y);
        let Some(place) = piece.place().intersection(wanted) else { return };
        // What this block stirred in its own margin has reached the other's cells.
        let reach = within_a_sweep_sideways(place);
        let first = news.stirred.len();
        news.stirred
            .extend(self.rim.iter().filter_map(|area| area.shifted(dx, dy).intersection(reach)));

        let changed =
            news.stirred[first..].iter().chain(spoilt).filter_map(|area| area.intersection(place));
        let (hull, cells) = changed.clone().fold((Rect::default(), 0), |(hull, cells), area| {
            (hull.union(area), cells + area.width * area.height.next_multiple_of(32))
        });
        let mut cut =
            |area: Rect| self.sheet.cut(area.shifted(-dx, -dy), area.corner(), &mut news.cells);
        match cells {
            0 => {}
            _ if 2 * cells >= hull.width * hull.height => cut(hull),
            _ => changed.for_each(cut),
        }
    }

    /// Takes in what its neighbours have supplied.
    pub fn hear(&mut self, news: &mut News) {
        self.sheet.insert(&mut news.cells);
        let sheet = self.sheet.area();
        let areas = news.stirred.drain(..).filter_map(|area| area.intersection(sheet));
        areas.for_each(|area| self.stirred.extend(Run::over(area)));
        self.is_new = false;
    }

    /// How many more buffers its next visit may need.
    pub fn growth(&self, tallies: usize) -> usize {
        /// Life crosses two strips in a visit, and a tally has a buffer for the one beyond.
        const REACH: usize = 3;
        let (strips, ledger) = (self.sheet.strips(), self.ledger.as_ref());
        let (left, right) = self.stirred.iter().fold((usize::MAX, 0), |(left, right), run| {
            (left.min(run.strip.into()), right.max(usize::from(run.strip) + 1))
        });
        let near = left.saturating_sub(REACH)..strips.count().min(right + REACH);
        let cells = near.clone().filter(|&strip| !strips.has_buffer(strip)).count();
        cells
            + ledger.map_or(0, |ledger| match &ledger.tally {
                Some(tally) => near.map(|strip| tally.buffers_needed(strip)).sum(),
                None => {
                    let is_near_life = |strip: &usize| {
                        (0..3).any(|side| strips.has_buffer((strip + side).wrapping_sub(1)))
                    };
                    tallies * (strips_over(self.core()).filter(is_near_life).count() + cells)
                }
            })
    }

    pub fn release_dead(&mut self) {
        self.sheet.release_dead();
        self.ledger.iter_mut().flat_map(|ledger| &mut ledger.tally).for_each(Tally::release_dead);
    }

    pub fn is_stale(&self) -> bool {
        self.ledger.as_ref().is_some_and(|ledger| ledger.is_stale)
    }

    /// Whether a block that sleeps is any different from one that is not in memory. Even with no
    /// cells it may be: a neighbour's oscillator can reach into it in the middle of a sweep.
    pub fn matters(&self) -> bool {
        self.stored.is_some()
            || self.sheet.may_live_in(self.core())
            || self
                .ledger
                .as_ref()
                .is_some_and(|ledger| ledger.is_stale || ledger.cycle != CountCycle::default())
    }

    /// What the file should remember of it.
    pub fn activity(&self) -> Activity {
        let mut activity = Activity::default();
        let uncounted = self.ledger.iter().flat_map(|ledger| &ledger.uncounted);
        for run in self.stirred.iter().chain(uncounted) {
            activity.active.add(
                run.rect().shifted(-(MARGIN as i64), -(MARGIN as i64)),
                self.shape.rect.size(),
            );
        }
        match &self.ledger {
            // Whoever wakes it will count it. It must wake even if only its margin was stirred.
            Some(Ledger { is_stale: true, tally, .. })
                if tally.is_none() || activity.active == Zones::default() =>
            {
                activity.active = Zones::ALL;
            }
            Some(Ledger { is_stale: false, cycle, .. }) => {
                activity.swing =
                    std::array::from_fn(|step| (cycle[step] - cycle[SWEEP - 1]).population as i32);
                activity.flips = cycle.map(|counts| counts.flips as i32);
            }
            _ => {}
        }
        activity
    }
}

/// What a block learns from its neighbours between visits.
#[derive(Default)]
pub struct News {
    pub cells: Cuttings,
    pub stirred: Vec<Rect>,
}

impl News {
    /// Whether it has outgrown what the whole margin of a standard block takes.
    pub fn is_large(&self) -> bool {
        self.cells.bytes() + size_of_val(&self.stirred[..]) > 32 << 10
    }
}
