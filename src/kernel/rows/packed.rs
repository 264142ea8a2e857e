//! Copies cells between a tile and packed rows, as the file has them.
//!
//! The cells pass through a staging buffer of a few packed rows, which stays in the first-level
//! cache.

use super::half::{ColumnHalves, HalfLine, LINE_BYTES, PARTS, WIDTH};
use super::layout::{Panel, PanelLayout, ROW_MULTIPLE};
use crate::cells::{Excerpt, Point, Rect, bits};
use crate::kernel::lanes::{Lanes, PART_BYTES, Routine, prefetch};
use crate::kernel::sparse::strip::swap_bits;

const EVEN_BITS: u64 = 0x5555_5555_5555_5555;
const LOW_PAIRS: u64 = 0x3333_3333_3333_3333;
const LOW_NIBBLES: u64 = 0x0F0F_0F0F_0F0F_0F0F;

type PackedRow = [u8; WIDTH / 8];

/// A staging buffer, which holds 32 rows of the tile in packed form.
#[repr(align(64))]
struct StagingRows([PackedRow; ROW_MULTIPLE]);

/// A rectangle of packed cells, with the position of its top-left cell in the coordinates of the
/// tile's area.
pub struct Placed<'a> {
    pub cells: Excerpt<'a>,
    pub at: Point,
}

/// A routine that fills a tile from `pieces`. Every cell that no piece covers is dead.
pub struct LoadPacked<'a> {
    pub layout: &'a PanelLayout,
    pub halves: &'a mut ColumnHalves,
    pub pieces: &'a [Placed<'a>],
}

impl Routine for LoadPacked<'_> {
    /// Loads a tile from pieces of packed rows. It assembles 32 rows at a time in a small buffer,
    /// and then splits each row into its even and odd columns, which the tile keeps apart.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let [evens, odds] = self.halves;
        for tier in self.layout.tiers() {
            for top in tier.rows.step_by(ROW_MULTIPLE) {
                let mut staging = StagingRows([[0; _]; _]);
                for panel in &tier.panels {
                    for piece in self.pieces {
                        staging.add(part_in_staging(panel, top), piece);
                    }
                }
                let lines = evens.lines_mut()[top..].iter_mut().zip(&mut odds.lines_mut()[top..]);
                for (row, (evens, odds)) in staging.0.iter().zip(lines) {
                    split::<V>(row, evens, odds);
                }
            }
        }
    }
}

/// A routine that copies `area`, which starts at a whole byte, to packed `rows`. The last byte of
/// each row is copied whole.
pub struct UnloadPacked<'a> {
    pub layout: &'a PanelLayout,
    pub halves: &'a ColumnHalves,
    pub area: Rect,
    pub rows: &'a mut [u8],
    pub stride: usize,
}

impl Routine for UnloadPacked<'_> {
    /// Copies an area of a tile to packed rows. It merges the even and odd columns of 32 rows at a
    /// time into a small buffer, and copies the wanted cells from there.
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        let [evens, odds] = self.halves;
        let mut staging = StagingRows([[0; _]; _]);
        for tier in self.layout.tiers() {
            for top in tier.rows.step_by(ROW_MULTIPLE) {
                let lines = evens.lines()[top..].iter().zip(&odds.lines()[top..]);
                for (row, (evens, odds)) in staging.0.iter_mut().zip(lines) {
                    merge::<V>(row, evens, odds);
                }
                for panel in &tier.panels {
                    self.copy_from(&staging, part_in_staging(panel, top));
                }
            }
        }
    }
}

impl UnloadPacked<'_> {
    /// Copies the wanted cells from a buffer of 32 rows of the tile to the caller's packed rows.
    /// `held` says where in the packed rows one piece of that buffer comes from.
    #[inline(always)]
    fn copy_from(&mut self, staging: &StagingRows, held: Panel) {
        let Some(Panel { source, in_tile }) = held.within(self.area) else { return };
        let bytes = source.width.div_ceil(8) as usize;
        let from = in_tile.x as usize / 8;
        let to = (source.x - self.area.x) as usize / 8;
        let first_row = (source.y - self.area.y) as usize;
        let targets = self.rows[first_row * self.stride..].chunks_mut(self.stride);
        let rows = &staging.0[in_tile.y as usize..][..source.height as usize];
        for (target, row) in targets.zip(rows) {
            bits::copy_row(&mut target[to..][..bytes], &row[from..][..bytes]);
        }
    }
}

/// Crops one piece of a tile's area (`panel`) to the 32 rows from row `top` of the tile, which are
/// copied through a small buffer together. The `in_tile` that is returned is a position in that
/// buffer.
#[inline(always)]
fn part_in_staging(panel: &Panel, top: usize) -> Panel {
    let y = panel.source.y + (top - panel.rows().start) as i64;
    let source = Rect { y, height: ROW_MULTIPLE as u64, ..panel.source };
    Panel { source, in_tile: Point::new(panel.in_tile.x, 0) }
}

impl StagingRows {
    /// Copies packed cells into this buffer of 32 rows, on their way into a tile. Only the cells in
    /// `held` are copied, which is one piece of the tile's area. The buffer must be dead there.
    #[inline(always)]
    fn add(&mut self, held: Panel, Placed { cells, at }: &Placed) {
        let place = Rect::at(*at, cells.area.size());
        let Some(Panel { source, in_tile }) = held.within(place) else { return };
        let from = (cells.area.x + source.x - at.x) as usize;
        let to = in_tile.x as usize;
        let width = source.width as usize;
        let first_row = (cells.area.y + source.y - at.y) as usize;
        let rows = cells.cells[first_row * cells.stride..].chunks_exact(cells.stride);
        let targets = &mut self.0[in_tile.y as usize..][..source.height as usize];
        if (from | to | width).is_multiple_of(8) {
            for (target, row) in targets.iter_mut().zip(rows) {
                bits::copy_row(&mut target[to / 8..][..width / 8], &row[from / 8..][..width / 8]);
                // The processor's own prefetching stops at the end of each page.
                let in_next_batch = row.as_ptr().addr() + ROW_MULTIPLE * cells.stride + from / 8;
                prefetch(in_next_batch);
                prefetch(in_next_batch + width / 16);
            }
        } else {
            for (target, row) in targets.iter_mut().zip(rows) {
                bits::or_cells(target, to, row, from, width);
            }
        }
    }
}

/// Splits a packed row into its even and its odd columns.
///
/// A column's number among 16 has four bits. After the unzip, the highest of them selects the
/// vector, and the others give the place in a byte. Each swap makes the next lower bit select the
/// vector, until the lowest bit, which tells even from odd, does so.
#[inline(always)]
fn split<V: Lanes>(row: &PackedRow, evens: &mut HalfLine, odds: &mut HalfLine) {
    let pairs = row.as_chunks::<PART_BYTES>().0.as_chunks::<2>().0;
    for at in (0..LINE_BYTES).step_by(V::BYTES) {
        let mut left = [[0; PART_BYTES]; PARTS];
        let mut right = [[0; PART_BYTES]; PARTS];
        for part in 0..V::BYTES / PART_BYTES {
            [left[part], right[part]] = pairs[at / PART_BYTES + part];
        }
        let [first, second] = V::from_parts(left).unzip_bytes(V::from_parts(right));
        let (first, second) = swap_bits(first, second, 4, LOW_NIBBLES);
        let (first, second) = swap_bits(first, second, 2, LOW_PAIRS);
        let (even, odd) = swap_bits(first, second, 1, EVEN_BITS);
        even.store(&mut evens[at..]);
        odd.store(&mut odds[at..]);
    }
}

/// Joins the even and the odd columns into a packed row, reversing [`split`].
#[inline(always)]
fn merge<V: Lanes>(row: &mut PackedRow, evens: &HalfLine, odds: &HalfLine) {
    let pairs = row.as_chunks_mut::<PART_BYTES>().0.as_chunks_mut::<2>().0;
    for at in (0..LINE_BYTES).step_by(V::BYTES) {
        let (first, second) = swap_bits(V::load(&evens[at..]), V::load(&odds[at..]), 1, EVEN_BITS);
        let (first, second) = swap_bits(first, second, 2, LOW_PAIRS);
        let (first, second) = swap_bits(first, second, 4, LOW_NIBBLES);
        let [left, right] = first.zip_bytes(second);
        let (left, right) = (left.parts(), right.parts());
        for part in 0..V::BYTES / PART_BYTES {
            pairs[at / PART_BYTES + part] = [left[part], right[part]];
        }
    }
}
