//! Strips: the layout in which a sheet stores its cells.
//!
//! A *strip* is 16 columns wide. Each of its rows is a *halfword* of 16 bits, and the rows follow
//! one another in memory. So a vector holds many rows of a narrow area, and a small object takes
//! only a few cache lines.
//!
//! ```text
//! bit      0 1 2 3 4  5  6  7    8 9 10 11 12 13 14 15
//! column   0 2 4 6 8 10 12 14    1 3  5  7  9 11 13 15
//! ```
//!
//! The low byte has the even columns and the high byte the odd ones, because the circuits compute
//! an even and an odd column together.

use std::ops::Range;

use super::pool::Pool;
use crate::kernel::lanes::Lanes;

/// The number of columns in a strip.
pub const STRIP_WIDTH: usize = 16;
/// The number of bytes in one row of a strip, which is one halfword.
pub const ROW_BYTES: usize = 2;
/// The number of rows in a *group*, which fills the widest vector and one cache line. Loops take a
/// group at a time, whatever the size of their vectors.
pub const GROUP_ROWS: usize = 32;
pub const GROUP_BYTES: usize = GROUP_ROWS * ROW_BYTES;

/// The zeros that are read in place of a strip without a buffer. They cover the tallest strip.
static DEAD: [u8; 1 << 17] = [0; _];

/// Returns the size of the buffer for a strip of `rows` rows. It has room for a group of 32 rows
/// that starts at the last row. It is an odd number of cache lines, which keeps neighbouring strips
/// out of each other's cache sets.
pub fn strip_bytes(rows: usize) -> usize {
    ((rows.div_ceil(GROUP_ROWS) + 1) | 1) * GROUP_BYTES
}

/// Returns a vector of strip rows, each of which has the 16 cells of `halfword`.
#[inline(always)]
pub fn in_every_row<V: Lanes>(halfword: u16) -> V {
    V::splat(u64::from(halfword) * 0x0001_0001_0001_0001)
}

/// Returns a mask for 32 rows of a strip, in which the first `rows` rows are all ones and the
/// others are zeros.
#[inline(always)]
pub fn first_rows_of_group(rows: usize) -> &'static [u8] {
    static RAMP: [[u8; GROUP_BYTES]; 2] = [[u8::MAX; _], [0; _]];
    &RAMP.as_flattened()[GROUP_BYTES - rows.min(GROUP_ROWS) * ROW_BYTES..][..GROUP_BYTES]
}

/// Returns a vector in which the first `rows` rows are all ones, and the others are zeros.
#[inline(always)]
pub fn first_rows<V: Lanes>(rows: usize) -> V {
    V::load(first_rows_of_group(rows))
}

/// Returns a mask of the rows that lie in `rows`, for a vector whose first row is row `top`.
#[inline(always)]
pub fn rows_within<V: Lanes>(rows: &Range<usize>, top: usize) -> V {
    first_rows::<V>(rows.end.saturating_sub(top))
        .and_not(first_rows(rows.start.saturating_sub(top)))
}

/// Returns a 16-bit mask for one row of `strip`, which selects the cells that lie in `columns` of
/// the sheet.
#[inline]
pub fn halfword_of(columns: Range<i64>, strip: usize) -> u16 {
    let before = |x: i64| {
        let count = (x - (strip * STRIP_WIDTH) as i64).clamp(0, STRIP_WIDTH as i64) as u32;
        ((1 << count.div_ceil(2)) - 1) | ((1 << (count / 2)) - 1) << 8
    };
    before(columns.end) & !before(columns.start)
}

/// Returns the columns of a strip from the first to the last that is set in `halfword`, which must
/// not be 0.
#[inline(always)]
pub fn span_of_halfword(halfword: u16) -> Range<i64> {
    let [evens, odds] = halfword.to_le_bytes();
    // Bit `n` of the two bytes holds columns `2n` and `2n + 1`.
    let first = (evens | odds).trailing_zeros();
    let last = (evens | odds).ilog2();
    let left = 2 * first + u32::from(evens >> first & 1 == 0);
    let right = 2 * last + u32::from(odds >> last & 1 == 1);
    left.into()..i64::from(right) + 1
}

/// Converts rows of 16 cells from left-to-right order into a strip's order, which has the even
/// columns in the low byte and the odd ones in the high byte.
#[inline(always)]
pub fn separate_columns<V: Lanes>(halfwords: V) -> V {
    exchange(exchange(exchange(halfwords, 1, 0x2222), 2, 0x0C0C), 4, 0x00F0)
}

/// Converts rows of 16 cells from a strip's order, which has the even columns first, into
/// left-to-right order.
#[inline(always)]
pub fn merge_columns<V: Lanes>(halfwords: V) -> V {
    exchange(exchange(exchange(halfwords, 4, 0x00F0), 2, 0x0C0C), 1, 0x2222)
}

/// In each row of 16 cells, swaps the bits of `mask` with the bits `distance` places above them.
/// Three such swaps separate the even columns from the odd ones.
#[inline(always)]
fn exchange<V: Lanes>(halfwords: V, distance: u32, mask: u16) -> V {
    let moved = halfwords.shift_right(distance).xor(halfwords).and(in_every_row(mask));
    halfwords.xor(moved).xor(moved.shift_left(distance))
}

/// Treats four vectors as the rows of 4 by 4 matrices, and transposes each matrix. An element is
/// `size` bits. `masks` select every other element, and every other pair of elements.
#[inline(always)]
pub fn transpose_four<V: Lanes>([a, b, c, d]: [V; 4], size: u32, masks: [u64; 2]) -> [V; 4] {
    let ((a, b), (c, d)) = (swap_bits(a, b, size, masks[0]), swap_bits(c, d, size, masks[0]));
    let ((a, c), (b, d)) =
        (swap_bits(a, c, 2 * size, masks[1]), swap_bits(b, d, 2 * size, masks[1]));
    [a, b, c, d]
}

/// Copies the first `count` strip rows of `new` over `rows`, in the columns of the mask `columns`.
#[inline(always)]
pub fn overwrite<V: Lanes>(rows: &mut [u8], new: &[u8], columns: u16, count: usize) {
    let whole = if columns == u16::MAX { count * ROW_BYTES / V::BYTES * V::BYTES } else { 0 };
    for (rows, new) in rows[..whole].chunks_exact_mut(V::BYTES).zip(new.chunks_exact(V::BYTES)) {
        V::load(new).store(rows);
    }
    for at in (whole..count * ROW_BYTES).step_by(V::BYTES) {
        let old = V::load(&rows[at..]);
        let mask = in_every_row::<V>(columns).and(first_rows(count - at / ROW_BYTES));
        old.xor(old.xor(V::load(&new[at..])).and(mask)).store(&mut rows[at..]);
    }
}

/// Strips that lie side by side. A strip takes a buffer from the pool when it is first written, and
/// reads as zeros until then.
pub struct Strips<'m> {
    buffers: Vec<Option<&'m mut [u8]>>,
    pool: &'m Pool<'m>,
}

impl<'m> Strips<'m> {
    /// Makes `count` strips of dead cells, which take no memory from `pool` until they are written.
    pub fn new(count: usize, pool: &'m Pool<'m>) -> Self {
        Self { buffers: (0..count).map(|_| None).collect(), pool }
    }

    /// Returns the number of strips, including those that have no memory.
    pub fn count(&self) -> usize {
        self.buffers.len()
    }

    /// Returns whether a strip has been given memory. A strip without any is all dead.
    #[inline(always)]
    pub fn has_buffer(&self, strip: usize) -> bool {
        matches!(self.buffers.get(strip), Some(Some(_)))
    }

    /// Returns the rows of a strip. A strip without a buffer, or beyond either side, reads as
    /// zeros.
    #[inline(always)]
    pub fn get(&self, strip: usize) -> &[u8] {
        self.buffers.get(strip).and_then(Option::as_deref).unwrap_or(&DEAD)
    }

    /// Returns the rows of a strip for writing, and takes a buffer for the strip if it has none.
    #[inline(always)]
    pub fn get_mut(&mut self, strip: usize) -> &mut [u8] {
        match &mut self.buffers[strip] {
            Some(buffer) => buffer,
            none => none.insert(self.pool.take()),
        }
    }

    /// Returns the address range of each buffer, for prefetching.
    pub fn addresses(&self) -> impl Iterator<Item = Range<usize>> {
        self.buffers
            .iter()
            .flatten()
            .map(|buffer| buffer.as_ptr().addr()..buffer.as_ptr().addr() + buffer.len())
    }

    /// Appends to `lines` the addresses of the cache lines that hold `rows` of a strip.
    #[inline(always)]
    pub fn list_lines(&self, strip: usize, rows: Range<usize>, lines: &mut Vec<usize>) {
        let start = self.get(strip).as_ptr().addr();
        let groups = rows.start / GROUP_ROWS..rows.end.div_ceil(GROUP_ROWS);
        lines.extend(groups.map(|group| start + group * GROUP_BYTES));
    }

    /// Returns to the pool the buffers of strips that are all zeros.
    pub fn release_dead(&mut self) {
        let is_dead =
            |rows: &mut &mut [u8]| rows.as_chunks::<32>().0.iter().all(|rows| *rows == [0; _]);
        let dead: Vec<_> =
            self.buffers.iter_mut().filter_map(|buffer| buffer.take_if(is_dead)).collect();
        self.pool.give_back(dead.into_iter());
    }
}

impl Drop for Strips<'_> {
    /// Returns the memory of all the strips to the pool.
    fn drop(&mut self) {
        self.pool.give_back(self.buffers.iter_mut().filter_map(Option::take));
    }
}

/// Swaps the bits of `mask` in `high` with those that lie `size` above them in `low`.
#[inline(always)]
pub fn swap_bits<V: Lanes>(low: V, high: V, size: u32, mask: u64) -> (V, V) {
    if V::HAS_TERNARY {
        let (raised, lowered, mask) =
            (high.shift_left(size), low.shift_right(size), V::splat(mask));
        // This gate takes its first input where the mask is set, and its second elsewhere.
        return (V::ternary::<0xE4>(low, raised, mask), V::ternary::<0xE4>(lowered, high, mask));
    }
    let moved = low.shift_right(size).xor(high).and(V::splat(mask));
    (low.xor(moved.shift_left(size)), high.xor(moved))
}
