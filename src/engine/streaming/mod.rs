//! A short pass over rows that arrive in order, and leave in order, with no board file.
//!
//! The rows gather in a band, with a halo as deep as the pass above and below it. A full band is
//! stepped on all threads and handed on, and its last rows become the next band's halo.
//!
//! - `band` holds the rows that have arrived, and steps any piece of them.
//! - This file cuts the board into bands, and joins the top of a torus to its bottom.

mod band;
#[cfg(test)]
mod tests;

use std::path::Path;

use rayon::prelude::*;

use self::band::{Band, TILE_CORE_WIDTH};
use super::steppers::{DEEPEST_DIRECT, SIDE_MARGIN};
use crate::cells::{Bitmap, Edge, Point, Rect, Size, Topology};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::kernel::{CellStepper, Kernel, ROW_MULTIPLE, RowTile, accelerated};
use crate::rule::Rule;
use crate::store::Span;

/// The rows of a tile, with its halo. More would not stay in the second-level cache on every CPU.
const TILE_ROWS: u64 = 384;
/// The width of the piece of a band that one thread steps at a time. Each of its rows is handed on
/// by itself, so a piece of a single tile would cost too many calls.
const PIECE_WIDTH: u64 = 8 * TILE_CORE_WIDTH;
/// The bytes of a band for each thread. Less would not be worth waking the thread for.
const BAND_BYTES_PER_THREAD: u64 = 1 << 20;
/// The rows of a band for each generation of the pass, where memory allows. The halos are then a
/// sixth of what is loaded.
const ROWS_PER_GENERATION: u64 = 10;

/// Receives a stretch of one row and its packed cells. The stretches come in reading order and
/// cover the board, and each fills whole bytes unless it ends its row.
pub type RowReceiver<'a> = &'a mut dyn FnMut(Rect, &[u8]) -> Result<()>;

/// How a board is to be stepped as its rows arrive.
#[derive(Clone)]
pub struct StreamPlan {
    topology: Topology,
    stepper: CellStepper,
    generations: u64,
    /// The rows of a band, without its halo.
    band_rows: u64,
}

impl StreamPlan {
    /// Returns the plan for a pass of `generations`. There is none if the pass is too deep, if the
    /// rule or the grid needs a board file, or if a band would not fit in a third of the budget.
    pub fn new(
        topology: Topology,
        rule: Rule,
        generations: u64,
        context: &Context,
    ) -> Result<Option<Self>> {
        let Size { width, height } = topology.size();
        let is_simple_grid = match topology.edge() {
            Edge::Dead => true,
            // On a torus narrower or lower than a margin, a halo could wrap round more than once.
            Edge::Torus => topology.is_straight() && width.min(height) >= SIDE_MARGIN,
            _ => false,
        };
        let Some(table) = rule.two_state_table() else { return Ok(None) };
        if !is_simple_grid || generations > DEEPEST_DIRECT {
            return Ok(None);
        }

        // A band's own rows are held before and after the pass. Beside them are the two halos, and
        // the first rows of a torus.
        let row_bytes = Band::row_bytes(width);
        let rows_in_memory = context.memory() / 3 / row_bytes;
        let most_rows = rows_in_memory.saturating_sub(3 * generations) / 2;
        // With fewer rows, more work would go to the halos than to the band itself.
        let least_rows = (2 * generations).clamp(1, height);
        if most_rows < least_rows {
            return Ok(None);
        }
        let rows_for_threads = context.threads() as u64 * BAND_BYTES_PER_THREAD / row_bytes;
        let worthwhile_rows = rows_for_threads.max(ROWS_PER_GENERATION * generations).max(1);
        // A tile rounds its rows up to `ROW_MULTIPLE`, so the band grows to fill the rows that
        // would otherwise be stepped for nothing.
        let rows_of_both_halos = 2 * generations;
        let wanted_rows = (worthwhile_rows + rows_of_both_halos)
            .next_multiple_of(ROW_MULTIPLE as u64)
            - rows_of_both_halos;
        let band_rows = wanted_rows.min(most_rows).min(height);
        let stepper = CellStepper::new(Kernel::chosen()?, table);
        Ok(Some(Self { topology, stepper, generations, band_rows }))
    }

    /// Returns this plan for a pass that hands on the cells as they are.
    pub fn without_stepping(&self) -> Self {
        Self { generations: 0, ..self.clone() }
    }

    /// Returns the last rows of a torus, which lie above its first row, and so must be
    /// [given first](StreamedPass::add_last_rows). Any other pass needs no such rows.
    pub fn last_rows(&self) -> Option<Rect> {
        let Size { width, height } = self.topology.size();
        let is_needed = self.topology.edge() == Edge::Torus && self.generations > 0;
        is_needed.then(|| Rect::new(0, (height - self.generations) as i64, width, self.generations))
    }

    /// Estimates how long one core takes to step the cells.
    pub fn core_seconds(&self) -> f64 {
        let Size { width, height } = self.topology.size();
        width as f64 * height as f64 * self.generations as f64 / self.stepper.nominal_rate()
    }
}

/// Returns the rows in a piece of a band, which leave room in a tile for the halos.
fn piece_rows(generations: u64) -> u64 {
    TILE_ROWS - 2 * generations
}

/// The live cells that a pass has handed on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LiveCells {
    pub population: u64,
    /// The rectangle around the live cells, which is empty if there are none.
    pub bounds: Rect,
}

impl LiveCells {
    /// Describes `cells`, whose top-left lies at `corner` on the board.
    fn of(cells: &Bitmap, corner: Point) -> Self {
        let population = accelerated(
            #[inline(always)]
            || cells.population(),
        );
        let bounds = cells.live_bounds().unwrap_or_default().shifted(corner.x, corner.y);
        Self { population, bounds }
    }

    /// Describes these cells together with the `others`, which lie elsewhere.
    fn and(self, others: Self) -> Self {
        let population = self.population + others.population;
        Self { population, bounds: self.bounds.union(others.bounds) }
    }
}

/// A pass that is under way. It takes the board's rows from the top down.
pub struct StreamedPass<'a> {
    plan: &'a StreamPlan,
    /// What messages call the board.
    name: &'a Path,
    band: Band,
    /// The stepped pieces of the latest band, whose memory the next band reuses.
    pieces: Vec<Bitmap>,
    /// The first rows of a torus, which are needed again below its last row.
    first_rows: Bitmap,
    receiver: RowReceiver<'a>,
    live: LiveCells,
    context: &'a Context,
}

impl<'a> StreamedPass<'a> {
    /// Starts a pass that hands the stepped cells to `receiver`. Messages call the board `name`.
    pub fn new(
        plan: &'a StreamPlan,
        name: &'a Path,
        receiver: RowReceiver<'a>,
        context: &'a Context,
    ) -> Self {
        Self {
            plan,
            name,
            band: Band::new(plan.topology, plan.band_rows, plan.generations),
            pieces: Vec::new(),
            first_rows: Bitmap::new(plan.last_rows().unwrap_or_default().size()),
            receiver,
            live: LiveCells::default(),
            context,
        }
    }

    /// Takes some cells of the [last rows](StreamPlan::last_rows) of a torus, before any others.
    pub fn add_last_rows(&mut self, span: Span) {
        self.band.add(span.shifted(Point::new(0, -self.height())));
    }

    /// Takes the next cells of the board. Dead cells may be left out, but no span may lie above an
    /// earlier one.
    pub fn add(&mut self, span: Span) -> Result<()> {
        let Point { x, y } = span.start;
        if y < self.first_rows.area().bottom() {
            span.or_into(self.first_rows.row_mut(y as usize), x as usize);
        }
        while y >= self.band.window().bottom() {
            self.step_band()?;
        }
        self.band.add(span);
        Ok(())
    }

    /// Steps and hands on the rest of the board, and describes all that the pass has handed on.
    pub fn finish(mut self) -> Result<LiveCells> {
        let first_rows = std::mem::take(&mut self.first_rows);
        let Size { width, height } = first_rows.size();
        for y in 0..height as usize {
            let below_the_board = Point::new(0, self.height() + y as i64);
            self.add(Span::new(below_the_board, first_rows.row(y), width as usize))?;
        }
        while self.band.own_area().is_some() {
            self.step_band()?;
        }
        Ok(self.live)
    }

    /// Returns the number of rows of the board.
    fn height(&self) -> i64 {
        self.plan.topology.size().height as i64
    }

    /// Steps the band on the job's threads, hands on its rows, and moves it down.
    fn step_band(&mut self) -> Result<()> {
        if self.context.monitor().stop_requested() {
            return Err(Error::cancelled(format_args!("{}: cancelled", self.name.display())));
        }
        let own_area = self.band.own_area().expect("no span lies below the board's halo");
        let piece_size = Size::new(PIECE_WIDTH, piece_rows(self.plan.generations));
        let areas: Vec<Rect> = own_area.pieces(piece_size).collect();
        self.pieces.resize_with(areas.len(), Bitmap::default);
        self.band.wrap_sides();

        let step_piece = |tile: &mut RowTile, (piece, area): (&mut Bitmap, &Rect)| {
            self.band.step_piece(*area, &self.plan.stepper, tile, piece);
            LiveCells::of(piece, area.corner())
        };
        let work = self.pieces.par_iter_mut().zip(&areas).map_init(RowTile::default, step_piece);
        let live = self.context.in_pool(|| work.reduce(LiveCells::default, LiveCells::and));
        self.live = self.live.and(live);

        self.hand_on(&areas, own_area.width.div_ceil(PIECE_WIDTH) as usize)?;
        self.band.move_down();
        Ok(())
    }

    /// Gives the receiver the rows of the stepped pieces. The pieces lie in `areas`, in reading
    /// order, with `side_by_side` of them across the board.
    fn hand_on(&mut self, areas: &[Rect], side_by_side: usize) -> Result<()> {
        for (pieces, areas) in self.pieces.chunks(side_by_side).zip(areas.chunks(side_by_side)) {
            for y in 0..areas[0].height as usize {
                for (piece, area) in pieces.iter().zip(areas) {
                    let stretch = Rect { y: area.y + y as i64, height: 1, ..*area };
                    (self.receiver)(stretch, &piece.row(y)[..area.width.div_ceil(8) as usize])?;
                }
            }
        }
        Ok(())
    }
}
