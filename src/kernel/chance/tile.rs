//! The tile that holds a window under noise or partial synchrony.
//!
//! The row kernel steps every cell by the rule. The cells that were not to follow it then get their
//! old states back, and the noise is added.

use std::ops::Range;

use super::scatter::{Flip, FlipList, Parcel, Scatter};
use super::{Draws, Flips};
use crate::cells::planes::OCCUPIED;
use crate::cells::{BoardCopy, Motion, Point, Rect, Size};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::rows::{ColumnHalves, LINE_BYTES};
use crate::kernel::{
    CellStepper, Counted, CountedArea, Counts, Placed, RowTile, SoupCells, StateTile, StateWindow,
    Tile, TileArea,
};

/// The cells in a row of a tile.
const CELLS_PER_ROW: i64 = 2 * 8 * LINE_BYTES as i64;

/// A window of cells under a two-state rule with chance.
pub struct ChanceTile {
    stepper: CellStepper,
    draws: Draws,
    seed: u64,
    cells: RowTile,
    /// The parcels that the window shows, if flips are drawn one by one.
    parcels: Vec<ShownParcel>,
    soup: WindowSoup,
}

/// One appearance of a parcel in the rows of a tile.
struct ShownParcel {
    parcel: Parcel,
    /// The first of the parcel's columns that appear, and their number.
    columns: (u32, u32),
    /// The first of the parcel's rows that appear, and their number.
    rows: (u32, u32),
    /// The position of the parcel's top-left cell, among the tile's cells in reading order. It may
    /// lie outside the tile.
    corner: i64,
    /// What one column to the right in the parcel adds to that position. A seam may have turned it.
    per_column: i64,
    /// What one row down in the parcel adds to that position.
    per_row: i64,
}

impl ShownParcel {
    /// Describes the part `area` of `parcel`, whose cells `to_tile` takes to their columns and rows
    /// in a tile.
    fn new(parcel: Parcel, area: Rect, to_tile: Motion) -> Self {
        let Point { x: left, y: top } = parcel.rect().corner();
        let position = |x, y| {
            let in_tile = to_tile.apply(Rect::of_cell(Point::new(left + x, top + y)));
            in_tile.y * CELLS_PER_ROW + in_tile.x
        };
        let corner = position(0, 0);
        Self {
            parcel,
            columns: ((area.x - left) as u32, area.width as u32),
            rows: ((area.y - top) as u32, area.height as u32),
            corner,
            per_column: position(1, 0) - corner,
            per_row: position(0, 1) - corner,
        }
    }

    /// Flips a cell of the parcel in the two column `halves` of the tile, if it appears there.
    #[inline(always)]
    fn flip(&self, flip: Flip, halves: &mut [&mut [u8]; 2]) {
        let (x, y) = flip.place();
        let appears = (x.wrapping_sub(self.columns.0) < self.columns.1)
            & (y.wrapping_sub(self.rows.0) < self.rows.1);
        let position = self.corner + i64::from(x) * self.per_column + i64::from(y) * self.per_row;
        // A branch would often be mispredicted, so a cell that does not appear XORs 0 into the
        // first byte.
        let position = std::hint::select_unpredictable(appears, position as usize, 0);
        let bit = position / 2;
        halves[position % 2][bit / 8] ^= u8::from(appears) << (bit % 8);
    }
}

/// The cells of a soup that a window shows, in the layout of the window's tile.
#[derive(Default)]
struct WindowSoup {
    size: Size,
    /// The appearances of the board in the window, each with the words that are drawn for it.
    copies: Vec<(BoardCopy, Vec<u64>)>,
    cells: RowTile,
}

impl ChanceTile {
    /// Returns an empty tile that steps as `stepper` does, with what `draws` draws from `seed`.
    pub fn new(stepper: CellStepper, draws: Draws, seed: u64) -> Self {
        let cells = RowTile::default();
        Self { stepper, draws, seed, cells, parcels: Vec::new(), soup: WindowSoup::default() }
    }

    /// Returns the most bytes that a tile takes for a window of `size`.
    pub fn bytes_for(size: Size) -> usize {
        /// A board that is one cell wide appears 65 times across a window, and takes a word of each
        /// row every time.
        const MOST_WORDS_PER_ROW: usize = 65;
        let tiles = 2 * RowTile::bytes_for(Rect::at(Point::default(), size));
        tiles + MOST_WORDS_PER_ROW * size.height as usize * size_of::<u64>()
    }

    /// Lists where the parcels of `copies` lie in the rows of the loaded tile.
    fn place_parcels(&mut self, copies: &[BoardCopy]) {
        self.parcels.clear();
        for copy in copies {
            let in_window = copy.motion.apply(copy.area);
            for panel in self.cells.layout().panels().filter_map(|panel| panel.within(in_window)) {
                let to_tile = copy
                    .motion
                    .shifted(panel.in_tile.x - panel.source.x, panel.in_tile.y - panel.source.y);
                let on_board = copy.motion.inverse().apply(panel.source);
                for parcel in Parcel::over(on_board) {
                    let area = on_board.intersection(parcel.rect()).unwrap_or_default();
                    self.parcels.push(ShownParcel::new(parcel, area, to_tile));
                }
            }
        }
    }
}

impl StateTile for ChanceTile {
    /// Copies `window` into the tile, and notes where on the board its cells lie.
    fn load(&mut self, window: &StateWindow) {
        let tile_area = TileArea::flat(Rect::at(Point::default(), window.size), window.walls);
        self.cells.load_packed(&self.stepper, &window.planes[OCCUPIED], tile_area);
        self.soup.show(window);
        if self.draws.scatter.is_some() {
            self.place_parcels(&window.copies);
        }
    }

    /// Fetches the memory at `addresses` into cache a little at a time, as the rows are stepped.
    fn prefetch(&mut self, addresses: &[Range<usize>]) {
        self.cells.prefetch_queue().set(addresses.iter().cloned());
    }

    /// Advances the tile from `generation` to the next, and returns the counts that `counted` asks
    /// for.
    fn step(&mut self, generation: u64, counted: Option<CountedArea>) -> Counts {
        let kernel = self.stepper.kernel();
        self.cells.step(&self.stepper, None);
        let (new, old) = self.cells.cells_and_previous();
        if let Some(updated) = self.draws.updated(self.seed, generation) {
            let updated = self.soup.draw(updated, &self.stepper);
            kernel.run(KeepUpdated { new, old, updated });
        }
        match self.draws.flips(self.seed, generation) {
            Flips::None => {}
            Flips::Rare(scatter, state) => {
                kernel.run(FlipScattered { cells: new, scatter, state, parcels: &self.parcels });
            }
            Flips::Common(flipped) => {
                kernel.run(FlipAll { cells: new, flipped: self.soup.draw(flipped, &self.stepper) });
            }
        }
        let Some(CountedArea { area, flips }) = counted else { return Counts::default() };
        self.cells
            .count_last_step(&self.stepper, Counted { region: &self.cells.region(area), flips })
    }

    /// Copies `area` of the only plane to packed `rows`.
    fn unload(&mut self, _: usize, area: Rect, rows: &mut [u8], stride: usize) {
        self.cells.unload_packed(&self.stepper, area, rows, stride);
    }
}

impl WindowSoup {
    /// Makes ready to draw the cells that `window` shows.
    fn show(&mut self, window: &StateWindow) {
        self.size = window.size;
        // Only the first buffer is reused, so that no other can stay large. Most windows need just
        // one.
        let mut spare = self.copies.drain(..).next().map(|(_, words)| words);
        let with_buffer = |&copy| (copy, spare.take().unwrap_or_default());
        self.copies.extend(window.copies.iter().map(with_buffer));
    }

    /// Returns the cells of `soup` as the window shows them. Beyond any walls they are dead.
    fn draw(&mut self, soup: SoupCells, stepper: &CellStepper) -> &ColumnHalves {
        let pieces = self.copies.iter_mut().map(|(copy, words)| Placed {
            cells: soup.draw(stepper.kernel(), copy.area, words).turned(copy.motion.orientation),
            at: copy.motion.apply(copy.area).corner(),
        });
        let whole = TileArea::flat(Rect::at(Point::default(), self.size), None);
        self.cells.load_packed(stepper, &Vec::from_iter(pieces), whole);
        self.cells.cells()
    }
}

/// A routine that gives every cell but the `updated` ones its `old` state back.
struct KeepUpdated<'a> {
    new: &'a mut ColumnHalves,
    old: &'a ColumnHalves,
    updated: &'a ColumnHalves,
}

impl Routine for KeepUpdated<'_> {
    /// Undoes the changes of the cells that are not updated.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for half in 0..2 {
            let new = self.new[half].lines_mut().as_flattened_mut().chunks_exact_mut(V::BYTES);
            let old = self.old[half].lines().as_flattened().chunks_exact(V::BYTES);
            let updated = self.updated[half].lines().as_flattened().chunks_exact(V::BYTES);
            for (new, (old, updated)) in new.zip(old.zip(updated)) {
                let changes = V::load(new).xor(V::load(old)).and(V::load(updated));
                V::load(old).xor(changes).store(new);
            }
        }
    }
}

/// A routine that flips the `cells` that are alive in `flipped`.
struct FlipAll<'a> {
    cells: &'a mut ColumnHalves,
    flipped: &'a ColumnHalves,
}

impl Routine for FlipAll<'_> {
    /// Flips the cells, a vector at a time.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for (cells, flipped) in self.cells.iter_mut().zip(self.flipped) {
            let cells = cells.lines_mut().as_flattened_mut().chunks_exact_mut(V::BYTES);
            for (cells, flipped) in cells.zip(flipped.lines().as_flattened().chunks_exact(V::BYTES))
            {
                V::load(cells).xor(V::load(flipped)).store(cells);
            }
        }
    }
}

/// A routine that draws the flips of `parcels` from the random `state` of one generation, and flips
/// those that the tile shows.
struct FlipScattered<'a> {
    cells: &'a mut ColumnHalves,
    scatter: &'a Scatter,
    state: u64,
    parcels: &'a [ShownParcel],
}

impl Routine for FlipScattered<'_> {
    /// Lists the flips of as many parcels as it can, and then makes them. Two short loops are
    /// quicker than one within another, whose length is random.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut halves = self.cells.each_mut().map(|half| half.lines_mut().as_flattened_mut());
        let mut list = FlipList::new();
        let mut rest = self.parcels;
        while !rest.is_empty() {
            let mut drawn = 0;
            while drawn < rest.len().min(u16::MAX.into()) && list.has_room() {
                self.scatter.draw(self.state, rest[drawn].parcel, drawn as u16, &mut list);
                drawn += 1;
            }
            for &flip in list.take() {
                rest[usize::from(flip.owner)].flip(flip, &mut halves);
            }
            rest = &rest[drawn..];
        }
    }
}
