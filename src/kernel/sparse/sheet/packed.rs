//! Converts between packed rows and strips.
//!
//! Packed rows store a whole row before the next, and strips store a whole column of halfwords
//! before the next, so the conversion is a transposition of halfwords. It is done on a small batch
//! of rows at a time, which stays in cache.

use std::ops::Range;

use super::PackedArea;
use crate::cells::{Point, Rect, bits};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::sparse::strip::*;
use crate::kernel::strips_over;

/// Rows are turned into strips this many at a time.
const BATCH_ROWS: usize = 16;
/// The masks with which [`transpose_four`] moves whole 16-bit halfwords.
const HALFWORD_MASKS: [u64; 2] = [0x0000_FFFF_0000_FFFF, 0x0000_0000_FFFF_FFFF];

/// A buffer for [`BATCH_ROWS`] packed rows of an area. Each of its rows, called a line, starts at a
/// strip boundary, so every halfword of a line belongs to one strip.
struct RowBatch {
    bytes: Vec<u8>,
    stride: usize,
    /// The strips of the sheet that overlap the rectangle which is being copied.
    strips: Range<usize>,
    /// The column of a line at which the rectangle that is being copied starts.
    left: usize,
}

impl RowBatch {
    /// Makes a zeroed buffer for a batch of packed rows, wide enough for all strips that `area`
    /// overlaps.
    #[inline(always)]
    fn for_area(area: Rect) -> Self {
        let strips = strips_over(area);
        let left = area.x as usize % STRIP_WIDTH;
        let stride = (strips.len() * ROW_BYTES).next_multiple_of(GROUP_BYTES);
        Self { bytes: vec![0; BATCH_ROWS * stride], stride, strips, left }
    }

    /// Returns the strips whose rows of 16 cells are in the vector that starts at byte `at` of a
    /// line.
    #[inline(always)]
    fn strips_at<V: Lanes>(&self, at: usize) -> Range<usize> {
        let first = self.strips.start + at / ROW_BYTES;
        first..self.strips.end.min(first + V::BYTES / ROW_BYTES)
    }
}

/// One vector's width of a batch, after its 16-bit halfwords have been transposed. A *quarter* is
/// four of the batch's 16 rows, so a quarter of one strip is a 64-bit word. Word `l` of `[q][k]` is
/// quarter `q` of strip `4l + k`.
type BatchQuarters = [[[[u8; 8]; GROUP_BYTES / 8]; 4]; BATCH_ROWS / 4];

/// Returns whether a copy of `from` to `to` involves only whole strips, and so needs no bit shifts.
fn is_aligned(from: Rect, to: Point) -> bool {
    (from.x as u64 | from.width | to.x as u64).is_multiple_of(STRIP_WIDTH as u64)
}

/// The routine behind [`Sheet::paste`](super::Sheet::paste).
pub(super) struct PasteRows<'a, 'm> {
    pub strips: &'a mut Strips<'m>,
    pub source: PackedArea<'a>,
}

impl Routine for PasteRows<'_, '_> {
    /// Adds the live cells of packed rows to a sheet. It copies 16 rows at a time into a buffer,
    /// transposes them into strips, and ORs them into the sheet.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let PackedArea { cells, stride, from, to } = self.source;
        let mut lines = RowBatch::for_area(Rect::at(to, from.size()));
        let mut quarters: BatchQuarters = [[[[0; _]; _]; _]; _];
        for top in (0..from.height as usize).step_by(BATCH_ROWS) {
            // First the rows are copied into the batch. Nearly all pastes are aligned, and copy
            // bytes.
            let whole_bytes = (is_aligned(from, to)).then_some(from.width as usize / 8);
            if whole_bytes.is_none() || top + BATCH_ROWS > from.height as usize {
                lines.bytes.fill(0);
            }
            let rows = cells[(from.y as usize + top) * stride..].chunks(stride);
            for (line, row) in lines
                .bytes
                .chunks_exact_mut(lines.stride)
                .zip(rows.take(from.height as usize - top))
            {
                match whole_bytes {
                    Some(bytes) => {
                        line[..bytes].copy_from_slice(&row[from.x as usize / 8..][..bytes])
                    }
                    None => {
                        bits::or_cells(line, lines.left, row, from.x as usize, from.width as usize)
                    }
                }
            }
            // Then the batch is transposed, a vector's width at a time, and added to the strips.
            for at in (0..lines.strips.len() * ROW_BYTES).step_by(V::BYTES) {
                for (quarter, words) in quarters.iter_mut().enumerate() {
                    let rows = &lines.bytes[4 * quarter * lines.stride + at..];
                    let stride = lines.stride;
                    let rows = [
                        V::load(rows),
                        V::load(&rows[stride..]),
                        V::load(&rows[2 * stride..]),
                        V::load(&rows[3 * stride..]),
                    ];
                    for (words, halfwords) in
                        words.iter_mut().zip(transpose_four(rows, 16, HALFWORD_MASKS))
                    {
                        separate_columns(halfwords).store(words.as_flattened_mut());
                    }
                }
                for (index, strip) in lines.strips_at::<V>(at).enumerate() {
                    let word = |quarter: usize| {
                        u64::from_le_bytes(quarters[quarter][index % 4][index / 4 % 8])
                    };
                    let words = [word(0), word(1), word(2), word(3)];
                    if self.strips.has_buffer(strip) || words != [0; 4] {
                        let rows =
                            &mut self.strips.get_mut(strip)[(to.y as usize + top) * ROW_BYTES..];
                        for (old, new) in rows[..32].as_chunks_mut().0.iter_mut().zip(words) {
                            *old = (u64::from_le_bytes(*old) | new).to_le_bytes();
                        }
                    }
                }
            }
        }
    }
}

/// The routine behind [`Sheet::read`](super::Sheet::read).
pub(super) struct ReadRows<'a, 'm> {
    pub strips: &'a Strips<'m>,
    pub area: Rect,
    pub cells: &'a mut [u8],
    pub stride: usize,
    pub to: Point,
}

impl Routine for ReadRows<'_, '_> {
    /// Copies an area of a sheet to packed rows. It transposes 16 rows of the strips at a time into
    /// a buffer, and copies the wanted cells from there.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { strips, area: asked, cells, stride, to } = self;
        // The area is narrowed to leave out strips on its sides that have no buffer, and so are
        // dead.
        let mut buffered = strips_over(asked).filter(|&strip| strips.has_buffer(strip));
        let Some(first) = buffered.next() else { return };
        let left = first * STRIP_WIDTH;
        let last = buffered.next_back().unwrap_or(first);
        let right = (last + 1) * STRIP_WIDTH;
        let area = Rect::from_sides(
            asked.x.max(left as i64),
            asked.y,
            asked.right().min(right as i64),
            asked.bottom(),
        );

        let to = Point::new(to.x + area.x - asked.x, to.y);
        let bytes = area.width as usize / 8;
        let mut lines = RowBatch::for_area(area);
        let mut quarters: BatchQuarters = [[[[0; _]; _]; _]; _];
        for top in (0..area.height as usize).step_by(BATCH_ROWS) {
            // The strips are transposed into the batch, whose lines are then copied to the caller's
            // rows.
            for at in (0..lines.strips.len() * ROW_BYTES).step_by(V::BYTES) {
                for (index, strip) in lines.strips_at::<V>(at).enumerate() {
                    let rows = &strips.get(strip)[(area.y as usize + top) * ROW_BYTES..][..32];
                    for (quarter, &word) in quarters.iter_mut().zip(rows.as_chunks().0) {
                        quarter[index % 4][index / 4 % 8] = word;
                    }
                }
                for (quarter, [a, b, c, d]) in quarters.iter().enumerate() {
                    let halfwords = [
                        V::load(a.as_flattened()),
                        V::load(b.as_flattened()),
                        V::load(c.as_flattened()),
                        V::load(d.as_flattened()),
                    ];
                    for (row, halfwords) in
                        transpose_four(halfwords, 16, HALFWORD_MASKS).into_iter().enumerate()
                    {
                        merge_columns(halfwords)
                            .store(&mut lines.bytes[(4 * quarter + row) * lines.stride + at..]);
                    }
                }
            }
            let rows = cells[(to.y as usize + top) * stride..].chunks_mut(stride);
            for (line, row) in
                lines.bytes.chunks_exact(lines.stride).zip(rows.take(area.height as usize - top))
            {
                if is_aligned(area, to) {
                    row[to.x as usize / 8..][..bytes].copy_from_slice(&line[..bytes]);
                } else {
                    bits::or_cells(row, to.x as usize, line, lines.left, area.width as usize);
                }
            }
        }
    }
}
