//! Writing rectangles of one board into the blocks of another. Placing and filling both do that.

use super::{PlaceMode, blocks_touched};
use crate::cells::planes::OCCUPIED;
use crate::cells::{Excerpt, Motion, Planes, Rect, bits};
use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::{BlockShape, Entry, Snapshot, Transaction};

/// One rectangle of a board that a pattern is copied to, with the shift and turn that take the
/// pattern there. A pattern that crosses a seam needs several of these.
#[derive(Clone, Copy)]
pub struct Landing {
    pub target: Rect,
    pub motion: Motion,
}

impl Landing {
    /// Returns the rectangle of the pattern that is copied to `target` on the board.
    fn source_of(&self, target: Rect) -> Rect {
        self.motion.inverse().apply(target)
    }

    /// Copies the part of `pattern` that falls on one block into all planes of that block's
    /// `cells`, combining old and new cells as `mode` says. `shape` gives the block's place and
    /// layout.
    pub fn apply(
        &self,
        shape: BlockShape,
        cells: &mut [u8],
        pattern: &Snapshot,
        mode: PlaceMode,
    ) -> Result<()> {
        let Some(part) = self.target.intersection(shape.rect) else { return Ok(()) };
        let from = self.source_of(part);
        let source = match shape.planes {
            1 => Planes(vec![pattern.read_rect(from)?]),
            _ => pattern.read_planes(from)?,
        };
        let turned_plane = |plane: usize| {
            let cells = source.0.get(plane)?;
            Some(cells.excerpt(cells.area()).turned(self.motion.orientation))
        };
        let brought = turned_plane(OCCUPIED).expect("every board has its occupied cells");
        let area = part.shifted(-shape.rect.x, -shape.rect.y);
        let (occupied, ages) = cells.split_at_mut(shape.bytes);

        let mut plane = PlanePart { cells: occupied, stride: shape.stride, area };
        match mode {
            PlaceMode::Or => plane.add(&brought),
            PlaceMode::Xor => plane.combine(&brought, |old, new| old ^ new),
            PlaceMode::Copy => {
                plane.clear();
                plane.add(&brought);
            }
        }
        // Each cell that the pattern replaces or flips loses its age, and takes the pattern's.
        for (number, cells) in (1..).zip(ages.chunks_exact_mut(shape.bytes)) {
            let mut plane = PlanePart { cells, stride: shape.stride, area };
            match mode {
                PlaceMode::Or | PlaceMode::Xor => plane.combine(&brought, |old, new| old & !new),
                PlaceMode::Copy => plane.clear(),
            }
            if let Some(ages) = turned_plane(number) {
                plane.add(&ages);
            }
            if mode == PlaceMode::Xor {
                // A cell that the pattern has killed has no age.
                for (age, occupied) in cells.iter_mut().zip(&*occupied) {
                    *age &= occupied;
                }
            }
        }
        Ok(())
    }
}

/// The rectangle that a pattern covers in one plane of a block.
struct PlanePart<'a> {
    /// All of the plane's rows.
    cells: &'a mut [u8],
    stride: usize,
    /// The rectangle, counted from the block's top-left.
    area: Rect,
}

impl PlanePart<'_> {
    /// Lists the whole rows of the plane that the rectangle lies in.
    fn rows(&mut self) -> impl Iterator<Item = &mut [u8]> {
        let rows = self.cells.chunks_exact_mut(self.stride);
        rows.skip(self.area.y as usize).take(self.area.height as usize)
    }

    /// Clears every bit of the rectangle.
    fn clear(&mut self) {
        let area = self.area;
        for row in self.rows() {
            bits::set_cells(row, area.x as usize, area.width as usize, false);
        }
    }

    /// Sets the bits that are set in `source`, which has the rectangle's size.
    fn add(&mut self, source: &Excerpt) {
        let area = self.area;
        for (row, source) in self.rows().zip(source.rows()) {
            bits::or_cells(row, area.x as usize, source, 0, area.width as usize);
        }
    }

    /// Replaces each byte by `combine` of it and the bits of `source` that fall on it. `combine`
    /// must leave an old bit as it is where the new bit is 0, since the rows reach beyond the
    /// rectangle.
    fn combine(&mut self, source: &Excerpt, combine: impl Fn(u8, u8) -> u8) {
        let area = self.area;
        let mut moved = vec![0; self.stride];
        for (row, source) in self.rows().zip(source.rows()) {
            moved.fill(0);
            bits::or_cells(&mut moved, area.x as usize, source, 0, area.width as usize);
            for (old, &new) in row.iter_mut().zip(&moved) {
                *old = combine(*old, new);
            }
        }
    }
}

/// Copies `pattern` onto the board that `transaction` is changing. Each of `landings` gives a
/// rectangle of the board, and the shift and turn that take the pattern there. Only the blocks that
/// this can change are rewritten. The board's rule must [have the states](super::check_states_fit)
/// of the cells that are copied.
pub fn land(
    transaction: &mut Transaction,
    pattern: &Snapshot,
    landings: &[Landing],
    mode: PlaceMode,
    context: &Context,
) -> Result<()> {
    let board = transaction.detached_base();
    let grid = *transaction.base().grid();
    // A block can change if it receives live cells or, in copy mode, has live cells to lose.
    let blocks = || {
        let areas = landings.iter().flat_map(|&landing| {
            let Landing { target, motion } = landing;
            let brought = pattern.blocks_alive_in(landing.source_of(target));
            let brought = brought.map(move |block| Ok(motion.apply(block?.bounds())));
            let covered = (mode == PlaceMode::Copy).then(|| board.blocks_alive_in(target));
            let covered = covered.into_iter().flatten().map(|block| Ok(block?.bounds()));
            let clip = move |area: Rect| area.intersection(target).unwrap_or_default();
            brought.chain(covered).map(move |area: Result<Rect>| area.map(clip))
        });
        blocks_touched(areas, grid)
    };
    let bytes = blocks().map(|id| Ok(grid.shape(id?).all_bytes() as u64)).sum::<Result<u64>>()?;
    context.monitor().begin("copying", bytes, Unit::Bytes);
    transaction.rewrite(blocks(), context, |board, id, cells| {
        // A block whose live cells are all replaced is not read, so a damaged block can be mended
        // that way.
        let is_replaced = |old: &Entry| mode == PlaceMode::Copy && covers(landings, old.bounds());
        if let Some(old) = board.live_block(id)?.filter(|old| !is_replaced(old)) {
            cells.copy_from_slice(board.read_block(&old)?.all_planes());
        }
        landings.iter().try_for_each(|landing| landing.apply(grid.shape(id), cells, pattern, mode))
    })
}

/// Returns whether a pattern is copied over every cell of `area`. `landings` are the rectangles
/// that the pattern is copied to, and they never overlap.
fn covers(landings: &[Landing], area: Rect) -> bool {
    let parts = landings.iter().filter_map(|landing| landing.target.intersection(area));
    parts.map(|part| part.width * part.height).sum::<u64>() == area.width * area.height
}
