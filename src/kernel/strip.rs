//! How cells lie in memory while they are stepped.
//!
//! A *strip* is 16 columns wide. Each of its rows is a 16-bit *field*, and the rows follow one
//! another, so a vector holds many rows of a narrow area and a small object is a few cache lines.
//!
//! ```text
//! bit      0 1 2 3 4  5  6  7    8 9 10 11 12 13 14 15
//! column   0 2 4 6 8 10 12 14    1 3  5  7  9 11 13 15
//! ```
//!
//! The even columns are apart from the odd ones because the circuits compute two columns at once.

use std::ops::Range;

use super::lanes::Lanes;
use super::pool::Pool;

pub const STRIP_WIDTH: usize = 16;
pub const ROW_BYTES: usize = 2;
/// The rows in the widest vector. Loops take this many at a time, whatever the vector.
pub const GROUP_ROWS: usize = 32;
pub const GROUP_BYTES: usize = GROUP_ROWS * ROW_BYTES;

/// A strip that has no buffer. It is as long as the tallest.
static DEAD: [u8; 1 << 17] = [0; _];

/// The bytes for a strip of `rows`, with room for a group that starts at the last. An odd number of
/// cache lines keeps neighbouring strips out of each other's cache sets.
pub fn strip_bytes(rows: usize) -> usize {
    ((rows.div_ceil(GROUP_ROWS) + 1) | 1) * GROUP_BYTES
}

/// A vector with `field` in every row.
#[inline(always)]
pub fn in_every_row<V: Lanes>(field: u16) -> V {
    V::splat(u64::from(field) * 0x0001_0001_0001_0001)
}

/// A mask of the first `rows` rows of a group.
#[inline(always)]
pub fn first_rows_of_group(rows: usize) -> &'static [u8] {
    static RAMP: [[u8; GROUP_BYTES]; 2] = [[u8::MAX; _], [0; _]];
    &RAMP.as_flattened()[GROUP_BYTES - rows.min(GROUP_ROWS) * ROW_BYTES..][..GROUP_BYTES]
}

/// The same for a vector.
#[inline(always)]
pub fn first_rows<V: Lanes>(rows: usize) -> V {
    V::load(first_rows_of_group(rows))
}

/// A mask of those rows of a vector that lie in `rows`, if its first is row `top`.
#[inline(always)]
pub fn rows_within<V: Lanes>(rows: &Range<usize>, top: usize) -> V {
    first_rows::<V>(rows.end.saturating_sub(top))
        .and_not(first_rows(rows.start.saturating_sub(top)))
}

/// The field of those cells of a strip that lie in `columns`, counted from the left of strip 0.
#[inline]
pub fn field_of(columns: Range<i64>, strip: usize) -> u16 {
    let before = |x: i64| {
        let count = (x - (strip * STRIP_WIDTH) as i64).clamp(0, STRIP_WIDTH as i64) as u32;
        ((1 << count.div_ceil(2)) - 1) | ((1 << (count / 2)) - 1) << 8
    };
    before(columns.end) & !before(columns.start)
}

/// Turns fields whose bits are in the order of their columns into those of a strip.
#[inline(always)]
pub fn separate_columns<V: Lanes>(fields: V) -> V {
    exchange(exchange(exchange(fields, 1, 0x2222), 2, 0x0C0C), 4, 0x00F0)
}

/// The reverse of [`separate_columns`].
#[inline(always)]
pub fn merge_columns<V: Lanes>(fields: V) -> V {
    exchange(exchange(exchange(fields, 4, 0x00F0), 2, 0x0C0C), 1, 0x2222)
}

/// Swaps the bits of `mask` with those `distance` above them.
#[inline(always)]
fn exchange<V: Lanes>(fields: V, distance: u32, mask: u16) -> V {
    let moved = fields.shift_right(distance).xor(fields).and(in_every_row(mask));
    fields.xor(moved).xor(moved.shift_left(distance))
}

/// Transposes squares of 4 by 4 units among four vectors. A unit is `size` bits, and `masks` pick
/// every other unit and every other pair of them.
#[inline(always)]
pub fn transpose_four<V: Lanes>([a, b, c, d]: [V; 4], size: u32, masks: [u64; 2]) -> [V; 4] {
    let ((a, b), (c, d)) = (swap_bits(a, b, size, masks[0]), swap_bits(c, d, size, masks[0]));
    let ((a, c), (b, d)) =
        (swap_bits(a, c, 2 * size, masks[1]), swap_bits(b, d, 2 * size, masks[1]));
    [a, b, c, d]
}

/// Copies `columns` of the first `count` rows.
#[inline(always)]
pub fn overwrite<V: Lanes>(rows: &mut [u8], new: &[u8], columns: u16, count: usize) {
    let whole = if columns == u16::MAX { count * ROW_BYTES / V::BYTES * V::BYTES } else { 0 };
    for (rows, new) in rows[..whole].chunks_exact_mut(V::BYTES).zip(new.chunks_exact(V::BYTES)) {
        V::load(new).store(rows);
    }
    for at in (whole..count * ROW_BYTES).step_by(V::BYTES) {
        let (old, mask) = (
            V::load(&rows[at..]),
            in_every_row::<V>(columns).and(first_rows(count - at / ROW_BYTES)),
        );
        old.xor(old.xor(V::load(&new[at..])).and(mask)).store(&mut rows[at..]);
    }
}

/// Strips side by side. One that is all zeros need not have a buffer.
pub struct Strips<'m> {
    buffers: Vec<Option<&'m mut [u8]>>,
    pool: &'m Pool<'m>,
}

impl<'m> Strips<'m> {
    pub fn new(count: usize, pool: &'m Pool<'m>) -> Self {
        Self { buffers: (0..count).map(|_| None).collect(), pool }
    }

    pub fn count(&self) -> usize {
        self.buffers.len()
    }

    #[inline(always)]
    pub fn has_buffer(&self, strip: usize) -> bool {
        matches!(self.buffers.get(strip), Some(Some(_)))
    }

    /// Beyond either side, strips are dead.
    #[inline(always)]
    pub fn get(&self, strip: usize) -> &[u8] {
        self.buffers.get(strip).and_then(Option::as_deref).unwrap_or(&DEAD)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, strip: usize) -> &mut [u8] {
        match &mut self.buffers[strip] {
            Some(buffer) => buffer,
            none => none.insert(self.pool.take()),
        }
    }

    /// The addresses of its buffers, to fetch them into cache.
    pub fn addresses(&self) -> impl Iterator<Item = Range<usize>> {
        self.buffers
            .iter()
            .flatten()
            .map(|buffer| buffer.as_ptr().addr()..buffer.as_ptr().addr() + buffer.len())
    }

    /// Lists the addresses of the cache lines that hold `rows` of a strip.
    #[inline(always)]
    pub fn list_lines(&self, strip: usize, rows: Range<usize>, lines: &mut Vec<usize>) {
        let start = self.get(strip).as_ptr().addr();
        let groups = rows.start / GROUP_ROWS..rows.end.div_ceil(GROUP_ROWS);
        lines.extend(groups.map(|group| start + group * GROUP_BYTES));
    }

    /// Gives back the buffers of those strips that are all zeros.
    pub fn release_dead(&mut self) {
        let is_dead =
            |rows: &mut &mut [u8]| rows.as_chunks::<32>().0.iter().all(|rows| *rows == [0; _]);
        let dead: Vec<_> =
            self.buffers.iter_mut().filter_map(|buffer| buffer.take_if(is_dead)).collect();
        self.pool.give_back(dead.into_iter());
    }
}

impl Drop for Strips<'_> {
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
        return (V::ternary::<0xE4>(low, raised, mask), V::ternary::<0xE4>(lowered, high, mask));
    }
    let moved = low.shift_right(size).xor(high).and(V::splat(mask));
    (low.xor(moved.shift_left(size)), high.xor(moved))
}
