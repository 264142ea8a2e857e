//! The layout in which a tile needs no shifts: every cell's neighbours are the same bit of other
//! vectors.
//!
//! A window of `16 * h` rows is cut into 16 layers of `h` rows, which are stacked. A [`FoldedRow`]
//! holds the same row of all 16 layers, as 16 planes of 16-bit elements:
//!
//! ```text
//! cell (x, y)  is  bit y / h  of element x / 16  of plane x % 16  of folded row y % h
//! ```
//!
//! So the cells above and below are in the neighbouring folded rows, and the cells left and right
//! are in the neighbouring planes. Past plane 0 or 15 lies the other one, loaded an element along.
//! Only the first and last folded rows need a shift, to reach into the next layer.

use super::lanes::Lanes;
use crate::geometry::{Rect, Size};

pub const LAYERS: usize = 16;
/// The widest window, in bytes. Each of a folded row's planes takes this much.
pub const PLANE_BYTES: usize = 128;
pub const ELEMENT_BYTES: usize = 2;
/// Room for the loads that reach an element beyond the first and last planes. It also keeps rows
/// from being a power of two apart, where they would compete for the same cache sets.
const PADDING: usize = 64;

#[derive(Clone)]
#[repr(align(64))]
pub struct FoldedRow(pub [u8; PADDING + LAYERS * PLANE_BYTES + PADDING]);

/// Where a plane starts in a [`FoldedRow`]. Before folding, the same bytes hold one layer's row.
#[inline(always)]
pub const fn plane(index: usize) -> usize {
    PADDING + index * PLANE_BYTES
}

/// The offsets within a plane of the vectors that cover `width` cells.
#[inline(always)]
pub fn vectors<V: Lanes>(width: usize) -> impl Iterator<Item = usize> {
    // Saying the bound lets the compiler drop every check on the loads.
    (0..PLANE_BYTES / V::BYTES).map(|index| index * V::BYTES).take_while(move |at| at * 8 < width)
}

/// A word with `element` in each of its four places.
#[inline(always)]
pub const fn repeated(element: u16) -> u64 {
    element as u64 * 0x0001_0001_0001_0001
}

impl FoldedRow {
    pub const EMPTY: Self = Self([0; _]);

    #[inline(always)]
    pub fn load<V: Lanes>(&self, at: usize) -> V {
        V::load(&self.0[at..])
    }

    #[inline(always)]
    pub fn store<V: Lanes>(&mut self, at: usize, vector: V) {
        vector.store(&mut self.0[at..]);
    }

    /// All of the planes, four elements at a time.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = u64> {
        self.0[plane(0)..plane(LAYERS)].as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
    }

    #[inline(always)]
    pub fn planes_mut(&mut self) -> &mut [u8] {
        &mut self.0[plane(0)..plane(LAYERS)]
    }

    /// Sets column `x` of every layer.
    #[inline(always)]
    pub fn set_column(&mut self, x: usize, alive: bool) {
        let at = plane(x % LAYERS) + x / LAYERS * ELEMENT_BYTES;
        self.0[at..at + ELEMENT_BYTES].fill(if alive { u8::MAX } else { 0 });
    }

    /// Kills every cell of one layer.
    pub fn clear_layer(&mut self, layer: usize) {
        for word in self.planes_mut().as_chunks_mut().0 {
            *word = (u64::from_le_bytes(*word) & !repeated(1 << layer)).to_le_bytes();
        }
    }

    /// Folds plain rows, or unfolds folded ones: a 16x16 bit transpose in every element.
    #[inline(always)]
    pub fn transpose<V: Lanes>(&mut self, width: usize) {
        for at in vectors::<V>(width) {
            // Four vectors at a time stay in registers, for two of the four rounds.
            for first in 0..4 {
                self.transpose_four::<V>(at + plane(first), 4, 0x0F0F, 0x00FF);
            }
            for first in 0..4 {
                self.transpose_four::<V>(at + plane(first * 4), 1, 0x5555, 0x3333);
            }
        }
    }

    /// Swaps blocks of `size` bits, then of twice that, among four planes that are `size` apart.
    #[inline(always)]
    fn transpose_four<V: Lanes>(&mut self, at: usize, size: usize, small: u16, large: u16) {
        #[inline(always)]
        fn swap<V: Lanes>(low: V, high: V, size: usize, mask: u16) -> (V, V) {
            let moved = low.shift_right(size as u32).xor(high).and(V::splat(repeated(mask)));
            (low.xor(moved.shift_left(size as u32)), high.xor(moved))
        }

        let step = size * PLANE_BYTES;
        let (a, b) = swap::<V>(self.load(at), self.load(at + step), size, small);
        let (c, d) = swap::<V>(self.load(at + 2 * step), self.load(at + 3 * step), size, small);
        let ((a, c), (b, d)) = (swap(a, c, 2 * size, large), swap(b, d, 2 * size, large));
        for (index, vector) in [a, b, c, d].into_iter().enumerate() {
            self.store(at + index * step, vector);
        }
    }
}

/// The folded rows of a window. They are boxed so that a generation can swap them.
#[derive(Clone)]
#[expect(clippy::vec_box)]
pub struct FoldedWindow {
    /// At least one more than `height`: the next is the row below the last.
    pub rows: Vec<Box<FoldedRow>>,
    pub spare: [Box<FoldedRow>; 2],
    /// The number of folded rows, which is the height of a layer.
    pub height: usize,
    /// In cells.
    pub width: usize,
}

impl Default for FoldedWindow {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            spare: std::array::from_fn(|_| Box::new(FoldedRow::EMPTY)),
            height: 0,
            width: 0,
        }
    }
}

impl FoldedWindow {
    /// Makes room for `size`. The rows hold whatever they last held.
    pub fn resize(&mut self, size: Size) {
        (self.width, self.height) = (size.width as usize, (size.height as usize).div_ceil(LAYERS));
        self.rows.resize_with(self.rows.len().max(self.height + 1), || Box::new(FoldedRow::EMPTY));
    }

    #[inline(always)]
    pub fn rows(&self) -> &[Box<FoldedRow>] {
        &self.rows[..self.height]
    }

    #[inline(always)]
    pub fn rows_mut(&mut self) -> &mut [Box<FoldedRow>] {
        &mut self.rows[..self.height]
    }
}

/// A rectangle of a window, as masks over its folded rows.
pub struct FoldedRect {
    /// Its columns, in all layers.
    pub columns: FoldedRow,
    /// The layer and the folded row of its first row, and of the first row beyond it.
    ends: [(usize, usize); 2],
}

impl FoldedRect {
    pub fn new(rect: Rect, window: &FoldedWindow) -> Self {
        let mut columns = FoldedRow::EMPTY;
        (rect.x..rect.right()).for_each(|x| columns.set_column(x as usize, true));
        let ends = [rect.y, rect.bottom()]
            .map(|y| (y as usize / window.height, y as usize % window.height));
        Self { columns, ends }
    }

    /// The layers in which folded row `row` lies inside the rectangle, repeated across a word.
    #[inline(always)]
    pub fn layers(&self, row: usize) -> u64 {
        let above =
            |(layer, first): (usize, usize)| (1u32 << (layer + usize::from(row < first))) - 1;
        repeated((above(self.ends[1]) & !above(self.ends[0])) as u16)
    }
}
