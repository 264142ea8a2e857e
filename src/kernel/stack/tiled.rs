//! Steps the boards of a stack one at a time, each as one tile of the row kernel.

use crate::cells::{Bitmap, Edge, Excerpt, Point, Rect, Topology, bits};
use crate::kernel::{CellStepper, Placed, RowTile, Tile, TileArea, Wraps};

/// The widest margin around a board, which is the most generations between two loads of the tile.
const MOST_MARGIN: u64 = 32;

/// One board as packed rows, with the tile that steps it.
pub struct TiledBoard {
    topology: Topology,
    /// The board's rows, each of whole bytes. The bits beyond the width mean nothing.
    rows: Vec<u8>,
    tile: RowTile,
}

impl TiledBoard {
    /// Prepares for boards of `topology`. The memory is allocated by the first load.
    pub fn new(topology: Topology) -> Self {
        Self { topology, rows: Vec::new(), tile: RowTile::default() }
    }

    /// Returns the most cells that one generation computes, with margins and padding.
    pub fn computed_cells(&self, stepper: &CellStepper) -> usize {
        let margin = if self.fills_tile(stepper) { 0 } else { MOST_MARGIN };
        RowTile::cells_for(Rect::at(Point::default(), self.area().inflated(margin).size()))
    }

    /// Returns the most bytes that the rows and the tile take.
    pub fn bytes(&self, stepper: &CellStepper) -> usize {
        /// A tile has two generations and the words beside its seams, and the rows are one more.
        const COPIES: usize = 4;
        COPIES * self.computed_cells(stepper) / 8
    }

    /// Returns the rectangle of the board's cells.
    fn area(&self) -> Rect {
        Rect::at(Point::default(), self.topology.size())
    }

    /// Returns the bytes in one of `rows`.
    fn stride(&self) -> usize {
        self.area().width.div_ceil(8) as usize
    }

    /// Returns whether the board is a torus that the tile can wrap, and so needs no margin.
    fn fills_tile(&self, stepper: &CellStepper) -> bool {
        let wraps = RowTile::can_wrap(stepper, self.area());
        self.topology.edge() == Edge::Torus && wraps.across && wraps.down
    }

    /// Takes the board of `line` that has this `number`.
    pub fn load(&mut self, line: &Bitmap, number: usize) {
        let width = self.area().width as usize;
        let height = self.area().height as usize;
        let stride = self.stride();
        self.rows.clear();
        self.rows.resize(height * stride, 0);
        for (y, row) in self.rows.chunks_exact_mut(stride).enumerate() {
            bits::or_cells(row, 0, line.bytes(), (number * height + y) * width, width);
        }
    }

    /// Gives the board back as the one of `line` that has this `number`, which must be dead.
    pub fn unload(&self, line: &mut Bitmap, number: usize) {
        let width = self.area().width as usize;
        let height = self.area().height as usize;
        for (y, row) in self.rows.chunks_exact(self.stride()).enumerate() {
            bits::or_cells(line.bytes_mut(), (number * height + y) * width, row, 0, width);
        }
    }

    /// Advances the board by `generations`.
    pub fn step(&mut self, stepper: &CellStepper, generations: u64) {
        if self.fills_tile(stepper) {
            let wraps = Wraps { across: true, down: true };
            return self.step_in_one_load(stepper, generations, 0, wraps);
        }
        let mut left = generations;
        while left > 0 {
            let depth = left.min(MOST_MARGIN);
            // A tile unloads only an area that starts at a whole byte.
            self.step_in_one_load(stepper, depth, depth.next_multiple_of(8), Wraps::default());
            left -= depth;
        }
    }

    /// Loads the tile with the board and a `margin` of what lies around it, advances it by
    /// `generations`, and takes the board back.
    fn step_in_one_load(
        &mut self,
        stepper: &CellStepper,
        generations: u64,
        margin: u64,
        wraps: Wraps,
    ) {
        let stride = self.stride();
        // A tile has no negative coordinates, so everything moves by the margin.
        let in_tile = |area: Rect| area.shifted(margin as i64, margin as i64);
        let window = self.area().inflated(margin);
        let copies = self.topology.copies_in(window).map(|copy| Placed {
            cells: Excerpt::new(&self.rows, stride, copy.area),
            at: in_tile(copy.motion.apply(copy.area)).corner(),
        });
        let pieces: Vec<_> = copies.collect();
        let walls = self.topology.walls(window).map(in_tile);
        self.tile.load_packed(stepper, &pieces, TileArea { area: in_tile(window), walls, wraps });
        for _ in 0..generations {
            self.tile.step(stepper, None);
        }
        self.tile.unload_packed(stepper, in_tile(self.area()), &mut self.rows, stride);
    }
}
