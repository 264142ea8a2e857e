//! Steps a [`Bitmap`], with no store, sheet or threads.
//!
//! [`step_bitmap`] steps a window of a board in a tile, and [`BitmapRun`] does so one generation at
//! a time. Loading a tile costs far more than stepping a glider, so [`step_growing`] steps a lone
//! object where it lies.

use crate::cells::{Bitmap, Point, Rect, WordBuffer};
use crate::kernel::{CellStepper, Placed, RowTile, SLACK_BYTES, Tile, TileArea, step_small};

/// The number of words in the widest vector.
pub const VECTOR_WORDS: usize = 8;

/// Advances `cells` by `generations`. If there are `walls`, cells outside that rectangle stay dead.
///
/// What lies beyond the bitmap is unknown, so each generation makes one more ring of its outermost
/// cells invalid. The caller includes a halo that wide, and keeps only the inside.
pub fn step_bitmap(
    stepper: &CellStepper,
    cells: &mut Bitmap,
    generations: u64,
    walls: Option<Rect>,
) {
    let area = cells.area();
    if generations == 0 || area.is_empty() {
        return;
    }
    let mut tile = load_tile(stepper, cells, walls);
    for _ in 0..generations {
        tile.step(stepper, None);
    }
    let stride = cells.stride();
    tile.unload_packed(stepper, area, cells.bytes_mut(), stride);
}

/// Advances cells that are alone on the infinite plane by one generation. The bitmap grows by one
/// cell on every side, and all of it is valid. The rule may not be a B0 one.
#[inline(always)]
pub fn step_growing(stepper: &CellStepper, cells: &mut Bitmap) {
    debug_assert!(!stepper.has_b0());
    let size = cells.area().inflated(1).size();
    let words_per_row = size.width.div_ceil(64) as usize;
    let mut buffer = WordBuffer::new();
    let framed = cells.framed(1, SLACK_BYTES / 8 + words_per_row, VECTOR_WORDS, &mut buffer);
    cells.overwrite(
        size,
        VECTOR_WORDS,
        #[inline(always)]
        |next| step_small(stepper, framed.as_flattened(), words_per_row * 8, next),
    );
}

/// A copy of a bitmap that is stepped as [`step_bitmap`] does, and compared with how it started.
/// The cells stay in a tile, so nothing is converted between generations.
pub struct BitmapRun<'a> {
    stepper: &'a CellStepper,
    start: RowTile,
    now: RowTile,
}

impl<'a> BitmapRun<'a> {
    /// Starts from `cells`, which may not be empty. Cells outside any `walls` stay dead.
    pub fn new(stepper: &'a CellStepper, cells: &Bitmap, walls: Option<Rect>) -> Self {
        let now = load_tile(stepper, cells, walls);
        let mut start = RowTile::default();
        start.copy_from(&now);
        Self { stepper, start, now }
    }

    /// Compares with `cells` from now on, as if the run had started from them. They must have the
    /// size and the `walls` that the run has.
    pub fn compare_with(&mut self, cells: &Bitmap, walls: Option<Rect>) {
        self.start = load_tile(self.stepper, cells, walls);
    }

    /// Advances by one generation.
    pub fn step(&mut self) {
        self.now.step(self.stepper, None);
    }

    /// Counts the cells of `area` that differ from how they started. They must still be valid.
    pub fn changed_cells(&self, area: Rect) -> u64 {
        self.now.count_differences(self.stepper, &self.start, &self.start.region(area)) as u64
    }
}

/// Copies a whole bitmap into a new tile, ready to be stepped. Cells outside any `walls` will stay
/// dead.
fn load_tile(stepper: &CellStepper, cells: &Bitmap, walls: Option<Rect>) -> RowTile {
    let mut tile = RowTile::default();
    let whole = Placed { cells: cells.excerpt(cells.area()), at: Point::default() };
    tile.load_packed(stepper, &[whole], TileArea::flat(cells.area(), walls));
    tile
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::{Edge, Motion, Orientation, Size};
    use crate::kernel::{Kernel, reference};
    use crate::rule::RuleTable;

    /// Returns random bitmaps, dense and sparse, of the awkward sizes and of random ones.
    fn samples() -> Vec<Bitmap> {
        let mut random = fastrand::Rng::with_seed(5);
        let mut sizes = Vec::new();
        for width in [0, 1, 62, 63, 64, 65] {
            sizes.extend([0, 1, 7].map(|height| Size::new(width, height)));
        }
        sizes.extend((0..10).map(|_| Size::new(random.u64(1..200), random.u64(1..70))));
        let mut bitmaps = Vec::new();
        for size in sizes {
            for rarity in [2, 90] {
                let mut bitmap = Bitmap::new(size);
                for cell in every_cell(bitmap.area()) {
                    bitmap.add_word(cell, u64::from(random.u8(..rarity) == 0));
                }
                bitmaps.push(bitmap);
            }
        }
        bitmaps
    }

    fn every_cell(area: Rect) -> impl Iterator<Item = Point> {
        area.pieces(Size::new(1, 1)).map(Rect::corner)
    }

    fn with_margin(cells: &Bitmap, margin: u64) -> Bitmap {
        let mut larger = Bitmap::new(cells.area().inflated(margin).size());
        cells.excerpt(cells.area()).add_to(&mut larger, Point::new(margin as i64, margin as i64));
        larger
    }

    /// Steps `cells` between walls with the reference stepper.
    fn by_reference(cells: &Bitmap, rule: RuleTable, generations: u64) -> Bitmap {
        let (width, height) = (cells.size().width as usize, cells.size().height as usize);
        let row = |y| Vec::from_iter((0..width).map(|x| u8::from(cells.get(x, y))));
        let mut matrix: Vec<_> = (0..height).map(row).collect();
        for _ in 0..generations {
            reference::step(&mut matrix, rule.into(), Edge::Dead).unwrap();
        }
        let mut later = Bitmap::new(cells.size());
        for cell in every_cell(cells.area()) {
            later.add_word(cell, matrix[cell.y as usize][cell.x as usize].into());
        }
        later
    }

    #[test]
    fn stepping_agrees_with_the_reference() {
        for rule in ["B3/S23", "B36/S125", "B013/S23"].map(|text| text.parse().unwrap()) {
            let stepper = CellStepper::new(Kernel::usual(), rule);
            for cells in samples() {
                let mut open = cells.clone();
                step_bitmap(&stepper, &mut open, 2, None);
                let expected = by_reference(&cells, rule, 2);
                let size = cells.size();
                if size.width > 4 && size.height > 4 {
                    let valid = Rect::new(2, 2, size.width - 4, size.height - 4);
                    assert_eq!(open.cut(valid), expected.cut(valid), "{rule} {size}");
                }
                if !cells.area().is_empty() {
                    let walls = cells.area().shifted(2, 2);
                    let mut walled = with_margin(&cells, 2);
                    let mut run = BitmapRun::new(&stepper, &walled, Some(walls));
                    step_bitmap(&stepper, &mut walled, 2, Some(walls));
                    assert_eq!(walled.cut(walls), expected, "{rule} {size}");

                    run.step();
                    run.step();
                    let mut changed = expected;
                    changed.combine(&cells, |later, now| later ^ now);
                    assert_eq!(run.changed_cells(walls), changed.population());
                }
                if !rule.has_b0() {
                    let mut grown = cells.clone();
                    step_growing(&stepper, &mut grown);
                    assert_eq!(grown, by_reference(&with_margin(&cells, 1), rule, 1));
                }
            }
        }
    }

    #[test]
    fn bitmap_operations_agree_with_lists_of_cells() {
        let origin = Point::default();
        for bitmap in samples() {
            let is_alive = |cell: &Point| bitmap.get(cell.x as usize, cell.y as usize);
            let cells: Vec<_> = every_cell(bitmap.area()).filter(is_alive).collect();
            assert_eq!(Vec::from_iter(bitmap.live_cells(origin)), cells);
            assert_eq!(bitmap.population(), cells.len() as u64);
            assert_eq!(Bitmap::from_words(bitmap.size(), |at| bitmap.word_at(at)), bitmap);

            let bounds = cells.iter().copied().map(Rect::of_cell).reduce(Rect::union);
            assert_eq!(bitmap.live_bounds(), bounds);
            let mut trimmed = bitmap.clone();
            assert_eq!(trimmed.trim(), bounds.map(Rect::corner));
            assert_eq!(trimmed, bitmap.cut(bounds.unwrap_or_default()));

            let mut erased = bitmap.clone();
            erased.erase(bounds.unwrap_or_default());
            assert_eq!(erased, Bitmap::new(bitmap.size()));
            assert_eq!(bitmap.first_difference(&erased), cells.first().copied());

            let mut widened = Bitmap::new(bitmap.area().inflated(2).size());
            for cell in &cells {
                for y in cell.y..cell.y + 5 {
                    widened.add_word(Point::new(cell.x, y), 0b11111);
                }
            }
            assert_eq!(bitmap.widened::<2>(), widened);

            for orientation in Orientation::all() {
                let motion = Motion::taking(bitmap.area(), orientation, origin);
                let mut turned = Bitmap::new(orientation.size_of(bitmap.size()));
                for &cell in &cells {
                    turned.add_word(motion.apply(Rect::of_cell(cell)).corner(), 1);
                }
                assert_eq!(bitmap.turned(orientation), turned);
            }
        }
    }
}
