//! One visit of a state set, which makes the next version of one block.
//!
//! The cells to compute are cut into *cores*, though those of a standard block make only one. Each
//! core is loaded into a tile with a margin, stepped, and copied to the new block.

use std::ops::Range;

use super::block::StateBlock;
use super::readings::CoreReader;
use super::{StateSet, StateStepper, cell_count};
use crate::cells::{BoardCopy, Point, Rect, Size, bits};
use crate::engine::measure::{Measures, Reading};
use crate::engine::visit_shape::VisitShape;
use crate::engine::window::walls_of;
use crate::kernel::{Placed, StateTile, StateWindow};
use crate::store::{BlockId, BlockShape, Grid, WindowPiece};

/// The largest core. The long blocks of a thin board are cut, so that their margins stay small.
const LARGEST_CORE: Size = Size::new(960, 1024);
/// The margins beside a core are a multiple of this wide. No row then needs shifting, and a
/// standard block with the least margins is 1024 cells wide.
const SIDE_MARGIN_STEP: u64 = 32;

/// Returns the share of a whole block's window that is the block itself, in a visit of `shape`.
pub fn share_that_is_kept(shape: VisitShape) -> f64 {
    let core = Rect::at(Point::default(), LARGEST_CORE);
    let window = window_around(core, shape.halo(shape.generations));
    cell_count(core) as f64 / cell_count(window) as f64
}

/// Returns `core` with margins that are at least `reach` cells wide.
fn window_around(core: Rect, reach: u64) -> Rect {
    core.with_margins(reach.next_multiple_of(SIDE_MARGIN_STEP), reach)
}

/// The memory that a thread reuses from one visit to the next.
pub struct VisitBuffers {
    tile: Box<dyn StateTile>,
    reader: CoreReader,
}

impl VisitBuffers {
    /// Makes empty buffers for the visits of `stepper`.
    pub fn new(stepper: &StateStepper) -> Self {
        Self { tile: stepper.kernel.tile(), reader: CoreReader::default() }
    }

    /// Returns the most bytes that a thread takes to visit and to store the blocks of `grid`.
    pub fn most_bytes(stepper: &StateStepper, grid: &Grid, measures: Option<&Measures>) -> usize {
        let shape = stepper.visit_shape(measures);
        let block = grid.block_size();
        let core = Rect::new(
            0,
            0,
            block.width.min(LARGEST_CORE.width),
            block.height.min(LARGEST_CORE.height),
        );
        let window = window_around(core, shape.halo(shape.generations)).size();
        // A board that is thinner than the margin appears in it again and again.
        let extent = grid.extent();
        let along = |length: u64, side: u64, block: u64| {
            let is_repeated = !grid.topology().has_walls() && side < block;
            (length / if is_repeated { side } else { block } + 3) as usize
        };
        let pieces = along(window.width, extent.width, block.width)
            * along(window.height, extent.height, LARGEST_CORE.height / 4);
        let piece_bytes = size_of::<WindowPiece>() + grid.planes() * size_of::<Placed>();
        let block_copies = 2 + CoreReader::most_copies(measures);
        stepper.kernel.tile_bytes(window) + pieces * piece_bytes + block_copies * grid.block_bytes()
    }
}

/// The making of the next version of one block.
pub struct StateVisit<'a> {
    pub set: &'a StateSet<'a>,
    pub id: BlockId,
    pub generations: u64,
    /// What to measure in this block. Nothing is measured in a chunk's halo.
    pub measures: Option<&'a Measures>,
}

impl StateVisit<'_> {
    /// Computes `area` of the block, which must hold all the cells that can be occupied during the
    /// visit. Returns the new block, whose cells are in `cells`, and its reading of each step.
    pub fn compute(
        &self,
        area: Rect,
        mut cells: Vec<u8>,
        buffers: &mut VisitBuffers,
    ) -> (StateBlock<'static>, Vec<Reading>) {
        let shape = self.set.board.grid().shape(self.id);
        let held = whole_words_around(area, shape);
        cells.reserve_exact(held.all_bytes().saturating_sub(cells.len()));
        cells.resize(held.all_bytes(), 0);
        let steps = if self.measures.is_some() { self.generations as usize } else { 0 };
        let mut readings = vec![Reading::default(); steps];
        for core in held.rect.pieces(LARGEST_CORE) {
            self.step_core(core, held, &mut cells, &mut readings, buffers);
        }
        for plane in cells.chunks_exact_mut(held.bytes) {
            bits::clear_padding(plane, held.stride, held.rect.size());
        }
        (StateBlock::computed(shape, held, cells), readings)
    }

    /// Advances `core`, copies it to its place in `cells`, whose layout is `held`, and adds to
    /// `readings`.
    fn step_core(
        &self,
        core: Rect,
        held: BlockShape,
        cells: &mut [u8],
        readings: &mut [Reading],
        VisitBuffers { tile, reader }: &mut VisitBuffers,
    ) {
        let start = self.set.generation;
        let window = window_around(core, self.set.visit_shape.halo(self.generations));
        let in_tile = core.shifted(-window.x, -window.y);
        tile.load(&self.cells_of(window));
        // The next visit is most likely to the block on the right. Only two parts of its memory
        // have not been touched lately: the block beyond it, which supplies a margin, and the free
        // buffer that it will write to. The tile fetches both into the cache while it steps.
        let after_next = self.set.blocks.get(&BlockId { column: self.id.column + 2, ..self.id });
        let source = after_next.map_or(0..0, |block| addresses_of(block.all_planes()));
        let target =
            self.set.spare.for_blocks.lock().last().map_or(0..0, |buffer| addresses_of(buffer));
        tile.prefetch(&[target, source]);

        let mut steps = reader.begin(&mut **tile, core, in_tile, held.planes, self.measures);
        for (generation, step) in (start..start + self.generations).zip(0..) {
            steps.advance(generation, step, readings);
        }
        let offset =
            (core.y - held.rect.y) as usize * held.stride + (core.x - held.rect.x) as usize / 8;
        for plane in 0..held.planes {
            steps.tile().unload(
                plane,
                in_tile,
                &mut cells[held.plane(plane)][offset..],
                held.stride,
            );
        }
        steps.look_ahead(start + self.generations, self.generations as usize, readings);
    }

    /// Gathers the cells that `window` shows of the set's blocks.
    fn cells_of(&self, window: Rect) -> StateWindow<'_> {
        let grid = self.set.board.grid();
        let mut planes: Vec<Vec<Placed>> = (0..grid.planes()).map(|_| Vec::new()).collect();
        for piece in grid.pieces(window) {
            let Some(block) = self.set.blocks.get(&piece.block) else { continue };
            let Some(piece) = block.live_part_of(piece) else { continue };
            for (plane, pieces) in planes.iter_mut().enumerate() {
                pieces.push(Placed { cells: block.cut(piece, plane), at: piece.within_window });
            }
        }
        let in_window = |copy: BoardCopy| BoardCopy {
            motion: copy.motion.shifted(-window.x, -window.y),
            ..copy
        };
        let copies = grid.topology().copies_in(window).map(in_window).collect();
        StateWindow { size: window.size(), walls: walls_of(grid, window), planes, copies }
    }
}

/// Returns the range of memory that holds `bytes`.
fn addresses_of(bytes: &[u8]) -> Range<usize> {
    let start = bytes.as_ptr().addr();
    start..start + bytes.len()
}

/// Returns the layout of the smallest part of a block that holds `area`, and whose rows are whole
/// words of the block's rows.
fn whole_words_around(area: Rect, block: BlockShape) -> BlockShape {
    let block_left = block.rect.x;
    let left = (area.x - block_left) as u64 / 64 * 64;
    let right = ((area.right() - block_left) as u64).next_multiple_of(64).min(block.rect.width);
    let rect = Rect::new(block_left + left as i64, area.y, right - left, area.height);
    if rect == block.rect {
        return block;
    }
    let stride = rect.width.div_ceil(64) as usize * 8;
    BlockShape { rect, stride, bytes: stride * rect.height as usize, planes: block.planes }
}
