//! The cells of a small board while they are out of its store.
//!
//! The cells are those of a *window* on the board. On a bounded board that is all of it. On the
//! infinite plane it is the live cells with a dead margin, and it is replaced before life can
//! reach its sides.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::choice::{is_small, is_stepped_by_engine};
use super::frozen::FrozenCells;
use crate::cells::planes::{OCCUPIED, pack_plane};
use crate::cells::{Bitmap, Edge, Point, Rect};
use crate::context::{Context, Monitor, Unit};
use crate::edit::{CellRows, Landing, PlaceMode};
use crate::engine::UNITS_PER_GENERATION;
use crate::error::{Error, Result};
use crate::kernel::{CellStepper, Kernel, SmallBoard};
use crate::objects::settle::Settling;
use crate::objects::small::{Pace, settle_in_place};
use crate::store::{BlockShape, Facts, Info, KnownActivity, PERIOD, Snapshot, Store};

/// The generations between two decisions on whether to go on with a step. It takes more than six to
/// learn which rows of newly loaded cells have settled.
const GENERATIONS_PER_DECISION: u64 = 12;
/// The least dead margin of a new window on the infinite plane.
const LEAST_MARGIN: u64 = 32;

/// The cells of a small board, with all that a commit of them would record.
pub struct ResidentCells {
    cells: SmallBoard,
    /// The place on the board of the window's top-left cell.
    corner: Point,
    /// Whether the board is the infinite plane.
    is_endless: bool,
    facts: Facts,
    /// The population and the bounding box, if they have been asked for since the last change.
    survey: OnceLock<(u64, Option<Rect>)>,
    /// A snapshot of the cells, if one has been asked for since the last change.
    snapshot: OnceLock<Box<Snapshot>>,
}

impl ResidentCells {
    /// Copies the cells of `board`, for a step of `generations` or for other work if that is 0.
    /// Returns `None` if the board is not small, or if the engine would be quicker.
    pub fn load(board: &Snapshot, generations: u64, context: &Context) -> Result<Option<Self>> {
        let Some(rule) = board.header().rule.two_state_table() else { return Ok(None) };
        let topology = board.grid().topology();
        let (window, edge) = match topology.edge() {
            Edge::Grow => (window_around(board.view()), Edge::Dead),
            edge @ (Edge::Dead | Edge::Torus) if topology.is_straight() => (board.view(), edge),
            _ => return Ok(None),
        };
        if !is_small(window, context) {
            return Ok(None);
        }
        let words = SmallBoard::words_for(window.size());
        if is_stepped_by_engine(generations, words, words) {
            return Ok(None);
        }
        // A wrong `LIFEBAND_KERNEL` must fail only a step, so its error is left to the engine.
        let Ok(kernel) = Kernel::chosen() else { return Ok(None) };
        let stored = board.read_rect(window)?;
        let stepper = CellStepper::new(kernel, rule);
        let mut cells = SmallBoard::new(window.size(), edge, stepper);
        cells.write(stored.area(), stored.bytes(), stored.stride());
        Ok(Some(Self {
            cells,
            corner: window.corner(),
            is_endless: topology.is_endless(),
            facts: Facts { settled: KnownActivity::Unknown, ..board.facts() },
            survey: OnceLock::new(),
            snapshot: OnceLock::new(),
        }))
    }

    /// Makes these cells the last commit of `store`, which they were loaded from.
    pub fn commit_to(&self, store: &mut Store) -> Result<()> {
        let frozen = self.snapshot(store).drawn_cells().expect("the snapshot is drawn").clone();
        store.commit_drawn(frozen, self.facts)?;
        // The engine takes drawn cells for a quadtree. Beginning a change writes them as blocks.
        store.begin().map(drop)
    }

    /// Returns a snapshot of these cells. `stored` is the board that they were loaded from.
    pub fn snapshot(&self, stored: &Snapshot) -> &Snapshot {
        self.snapshot.get_or_init(|| {
            let cells = self.cells.read(self.cells.area());
            let frozen = FrozenCells::new(cells, self.corner, stored.grid());
            Box::new(stored.with_drawn_cells(Arc::new(frozen), self.facts))
        })
    }

    /// Describes the board. `stored` is the board that these cells were loaded from.
    pub fn info(&self, stored: &Snapshot) -> Info {
        let &(population, bbox) =
            self.survey.get_or_init(|| (self.cells.population(), self.live_bounds()));
        let size = stored.grid().topology().around(bbox.unwrap_or_default()).size();
        Info { size, generation: self.generation(), population, bbox, ..stored.info() }
    }

    /// Returns the board's generation.
    pub fn generation(&self) -> u64 {
        self.facts.generation
    }

    /// Returns the cells of `rect`, which must lie on the board.
    pub fn read(&self, rect: Rect) -> Bitmap {
        let mut cells = Bitmap::new(rect.size());
        if let Some(part) = rect.intersection(self.window()) {
            let to = Point::new(part.x - rect.x, part.y - rect.y);
            self.cells.excerpt(self.within_window(part)).add_to(&mut cells, to);
        }
        cells
    }

    /// Returns whether all of `rect` lies in the window, and so can be changed.
    pub fn covers(&self, rect: Rect) -> bool {
        self.window().contains(rect)
    }

    /// Replaces `rect`, which must lie in the window, with `cells` in states 0 and 1.
    pub fn overwrite(&mut self, rect: Rect, cells: CellRows) {
        match cells {
            CellRows::Packed(packed) => self.write(rect, packed, rect.width.div_ceil(8) as usize),
            CellRows::States(states) => {
                let mut packed = Bitmap::new(rect.size());
                for (y, row) in states.chunks_exact(rect.width as usize).enumerate() {
                    pack_plane(row, OCCUPIED, packed.row_mut(y));
                }
                self.write(rect, packed.bytes(), packed.stride());
            }
        }
    }

    /// Replaces `rect`, which must lie in the window, with `packed` rows of `stride` bytes.
    fn write(&mut self, rect: Rect, packed: &[u8], stride: usize) {
        self.cells.write(self.within_window(rect), packed, stride);
        self.facts = self.facts.after_edit();
        self.clear_caches();
    }

    /// Copies `pattern` to `landings`, which must lie in the window.
    pub fn place(
        &mut self,
        pattern: &Snapshot,
        landings: &[Landing],
        mode: PlaceMode,
    ) -> Result<()> {
        // Reading the pattern can fail, so nothing is written until all of it has been read.
        let mut pieces = Vec::new();
        for landing in landings {
            let rect = landing.target;
            let mut cells = self.read(rect);
            let shape = BlockShape::of_bitmap(rect, &cells);
            landing.apply(shape, cells.bytes_mut(), pattern, mode)?;
            pieces.push((rect, cells));
        }
        for (rect, cells) in pieces {
            self.write(rect, cells.bytes(), cells.stride());
        }
        Ok(())
    }

    /// Steps towards generation `target`, for as long as the engine would not be quicker.
    pub fn step_towards(&mut self, target: u64, context: &Context) {
        while self.generation() < target {
            let generations = GENERATIONS_PER_DECISION.min(target - self.generation());
            if self.is_endless && !self.make_room(generations, context) {
                return;
            }
            for _ in 0..generations {
                self.cells.step();
            }
            self.note_step(generations);

            let left = target - self.generation();
            if left < PERIOD {
                continue;
            }
            let words = SmallBoard::words_for(self.window().size());
            let awake_words = self.cells.awake_words();
            if awake_words == 0 {
                // The cells repeat in every sweep, so whole sweeps need no computing.
                self.note_step(left - left % PERIOD);
            } else if is_stepped_by_engine(left, awake_words, words) {
                return;
            }
        }
    }

    /// Settles a bounded board, as [`settle_in_place`] does. Messages call the board `name`.
    pub fn settle(
        &mut self,
        max: u64,
        name: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Option<Settling>> {
        monitor.begin("stepping", 0, Unit::MilliGenerations);
        let mut report = |generations: u64| {
            monitor.advance(generations * UNITS_PER_GENERATION);
            if !monitor.stop_requested() {
                return Ok(());
            }
            let name = name.display();
            Err(Error::cancelled(format_args!(
                "{name}: cancelled before it had settled, and left as it was"
            )))
        };
        let settling = settle_in_place(&mut self.cells, max, &mut Pace::new(&mut report))?;
        let generations = match settling {
            Some(settling) => settling.lifespan.next_multiple_of(PERIOD),
            None => max,
        };
        self.note_step(generations);
        Ok(settling)
    }

    /// Makes sure that life cannot reach a side of the window on the infinite plane within
    /// `generations`. Returns `false` if that takes a window which is not small.
    fn make_room(&mut self, generations: u64, context: &Context) -> bool {
        let Some(live) = self.live_bounds() else { return true };
        if self.covers(live.inflated(generations)) {
            return true;
        }
        let window = window_around(live);
        if !is_small(window, context) {
            return false;
        }
        let life = self.read(live);
        self.cells = SmallBoard::new(window.size(), Edge::Dead, self.cells.stepper().clone());
        self.corner = window.corner();
        self.cells.write(self.within_window(live), life.bytes(), life.stride());
        true
    }

    /// Records that the cells have advanced by `generations`.
    fn note_step(&mut self, generations: u64) {
        if generations > 0 {
            let records = &mut self.facts.records;
            records.stats = records.stats.after_step_without_file(self.facts.generation);
            self.facts.generation += generations;
            self.clear_caches();
        }
    }

    /// Drops what has been worked out from the cells, because they have changed.
    fn clear_caches(&mut self) {
        self.survey.take();
        self.snapshot.take();
    }

    /// Returns the rectangle of the board that the cells cover.
    fn window(&self) -> Rect {
        Rect::at(self.corner, self.cells.area().size())
    }

    /// Returns `rect` of the board as it lies when counted from the window's top-left.
    fn within_window(&self, rect: Rect) -> Rect {
        rect.shifted(-self.corner.x, -self.corner.y)
    }

    /// Returns the smallest rectangle of the board around the live cells, if there are any.
    fn live_bounds(&self) -> Option<Rect> {
        Some(self.cells.live_bounds()?.shifted(self.corner.x, self.corner.y))
    }
}

/// Returns a window on the infinite plane in which the `live` cells have room to grow. The margin
/// grows with them, so a pattern that spreads needs ever fewer new windows.
fn window_around(live: Rect) -> Rect {
    live.with_margins(LEAST_MARGIN + live.width / 8, LEAST_MARGIN + live.height / 8)
}
