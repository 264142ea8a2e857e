//! The rows that a streamed pass holds at one time.

use crate::cells::bits::{self, low_bits};
use crate::cells::{Bitmap, Edge, Point, Rect, Size, Topology};
use crate::engine::steppers::SIDE_MARGIN;
use crate::kernel::{CellStepper, Placed, RowTile, Tile, TileArea};
use crate::store::Span;

/// The columns that one tile steps, which leave room for a margin on each side of it.
pub const TILE_CORE_WIDTH: u64 = 1024 - 2 * SIDE_MARGIN;

/// Some whole rows of a board before a pass, with a halo above and below, and a margin on each
/// side.
pub struct Band {
    topology: Topology,
    /// The rows in each halo, which is also the generations in the pass.
    halo_rows: u64,
    /// The band's own rows on the board. The last band may reach below the board.
    own: Rect,
    /// The cells of [`window`](Self::window).
    cells: Bitmap,
}

impl Band {
    /// Returns the bytes that a band takes for each of its rows, on a board of this `width`.
    pub fn row_bytes(width: u64) -> u64 {
        (width + 2 * SIDE_MARGIN).div_ceil(64) * 8
    }

    /// Makes a dead band of so many `rows` at the top of a board, for a pass of `generations`.
    pub fn new(topology: Topology, rows: u64, generations: u64) -> Self {
        let own = Rect::new(0, 0, topology.size().width, rows);
        let cells = Bitmap::new(own.with_margins(SIDE_MARGIN, generations).size());
        Self { topology, halo_rows: generations, own, cells }
    }

    /// Returns the band's own cells that lie on the board, or `None` once it has moved past them
    /// all.
    pub fn own_area(&self) -> Option<Rect> {
        self.topology.clip(self.own)
    }

    /// Returns the rectangle of the board that the band covers, with its halos and margins.
    pub fn window(&self) -> Rect {
        self.own.with_margins(SIDE_MARGIN, self.halo_rows)
    }

    /// Adds the live cells of `span`, which must lie in the window.
    pub fn add(&mut self, span: Span) {
        let in_band = self.locate(span.rect());
        span.or_into(self.cells.row_mut(in_band.y as usize), in_band.x as usize);
    }

    /// Fills each side margin of a torus with the cells from the other side.
    pub fn wrap_sides(&mut self) {
        if self.topology.edge() != Edge::Torus {
            return;
        }
        let margin = SIDE_MARGIN as i64;
        let width = self.own.width as i64;
        for y in 0..self.cells.size().height as i64 {
            for (from, to) in [(width, 0), (margin, margin + width)] {
                let cells = self.cells.word_at(Point::new(from, y)) & low_bits(margin as usize);
                self.cells.add_word(Point::new(to, y), cells);
            }
        }
    }

    /// Moves the band down by its own height. The rows that stay in its window are kept, and the
    /// new ones are dead.
    pub fn move_down(&mut self) {
        let leaving_bytes = self.own.height as usize * self.cells.stride();
        let bytes = self.cells.bytes_mut();
        let kept_bytes = bytes.len() - leaving_bytes;
        bytes.copy_within(leaving_bytes.., 0);
        bytes[kept_bytes..].fill(0);
        self.own = self.own.shifted(0, self.own.height as i64);
    }

    /// Makes `piece` the cells that `area` has after the pass. The area is part of the band's own,
    /// starts at a whole byte, and has few enough rows for one tile.
    pub fn step_piece(
        &self,
        area: Rect,
        stepper: &CellStepper,
        tile: &mut RowTile,
        piece: &mut Bitmap,
    ) {
        piece.clear_to_exactly(area.size());
        if self.halo_rows == 0 {
            self.cells.excerpt(self.locate(area)).add_to(piece, Point::default());
            return;
        }
        let stride = piece.stride();
        for core in area.pieces(Size::new(TILE_CORE_WIDTH, area.height)) {
            let window = core.with_margins(SIDE_MARGIN, self.halo_rows);
            if !stepper.has_b0() && self.is_dead(window) {
                continue;
            }
            let in_tile = |rect: Rect| rect.shifted(-window.x, -window.y);
            let cells = self.cells.excerpt(self.locate(window));
            let walls = self.topology.walls(window).map(in_tile);
            let placed = Placed { cells, at: Point::default() };
            tile.load_packed(stepper, &[placed], TileArea::flat(in_tile(window), walls));
            for _ in 0..self.halo_rows {
                tile.step(stepper, None);
            }
            let first_byte = (core.x - area.x) as usize / 8;
            tile.unload_packed(
                stepper,
                in_tile(core),
                &mut piece.bytes_mut()[first_byte..],
                stride,
            );
        }
        bits::clear_padding(piece.bytes_mut(), stride, area.size());
    }

    /// Returns whether the bytes that hold `area` of the board have no live cell.
    fn is_dead(&self, area: Rect) -> bool {
        let in_band = self.locate(area);
        let bytes = in_band.x as usize / 8..(in_band.right() as usize).div_ceil(8);
        (in_band.y..in_band.bottom()).all(|y| {
            let row = &self.cells.row(y as usize)[bytes.clone()];
            // Unlike a search that can end early, this compiles to vector instructions.
            row.iter().fold(0, |bits, byte| bits | byte) == 0
        })
    }

    /// Returns where `area` of the board lies in the band's bitmap.
    fn locate(&self, area: Rect) -> Rect {
        let window = self.window();
        area.shifted(-window.x, -window.y)
    }
}
