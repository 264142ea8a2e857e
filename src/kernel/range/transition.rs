//! Finishes the counts of a batch of rows, and makes the next generation from them.

use std::ops::Range;

use super::bundle::{BUNDLE, Bundle};
use super::ring::TermRows;
use super::thresholds::Thresholds;
use crate::cells::{Rect, bits};
use crate::kernel::Counts;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::full_adder;

/// A rectangle of the next generation, as its rows and a packed row of its columns. Both count from
/// the start of a plane.
#[derive(Default)]
pub struct AreaMask {
    rows: Range<usize>,
    columns: Vec<u8>,
}

impl AreaMask {
    /// Makes this the mask of `area`, for rows of `stride` bytes.
    pub fn set(&mut self, area: Rect, stride: usize) {
        let column = |x: i64| x.clamp(0, 8 * stride as i64) as usize;
        self.rows = area.y.max(0) as usize..area.bottom().max(0) as usize;
        self.columns.clear();
        self.columns.reserve_exact(stride);
        self.columns.resize(stride, 0);
        let width = column(area.right()) - column(area.x);
        bits::set_cells(&mut self.columns, column(area.x), width, true);
    }

    /// Returns the cells of the area in a bundle of rows from row `y` down, and from byte `at` on.
    #[inline(always)]
    fn load<V: Lanes>(&self, y: usize, at: usize) -> Bundle<V> {
        let mut mask = Bundle([V::load(&self.columns[at..]); _]);
        if y < self.rows.start || y + BUNDLE > self.rows.end {
            for (row, vector) in (y..).zip(&mut mask.0) {
                *vector = vector.and(V::splat(u64::from(self.rows.contains(&row)).wrapping_neg()));
            }
        }
        mask
    }
}

/// A routine that takes the changes of a batch into the running counts, and steps each row whose
/// counts are then complete. Its bundles are vectors one below another.
///
/// A new cell is stored `range` columns to the left of the old one, and `range` rows above it. That
/// is where the valid cells of the old generation started, and nothing reads those again.
pub struct StepBatch<'a> {
    /// The rows of the old generation that are in this batch, counted from the top of its valid
    /// cells. A row completes the counts of the cells that lie `range` rows above it.
    pub rows: Range<usize>,
    /// The bytes in a row of the new generation, in whole vectors.
    pub row_bytes: usize,
    pub stride: usize,
    pub range: usize,
    /// The live cells that enter each neighbourhood, and those that leave it.
    pub changes: [TermRows<'a>; 2],
    /// The numbers of live neighbours in the latest [`BUNDLE`] rows. Each vector of a row has a
    /// bundle for each binary digit.
    pub counts: &'a mut [u8],
    pub count_digits: usize,
    /// How many rows above a cell the count is that its changes apply to.
    pub rows_apart: usize,
    /// The counts for birth, and those for survival.
    pub thresholds: &'a [Thresholds; 2],
    /// The planes, each of which starts with [`BUNDLE`] spare rows.
    pub cells: &'a mut [u8],
    pub planes: usize,
    /// The bytes from one plane of `cells` to the next.
    pub plane_pitch: usize,
    /// The age of the last state.
    pub last_age: u16,
    pub walls: Option<&'a AreaMask>,
    /// The area whose cells are counted, and the totals to which they are added.
    pub counted: Option<(&'a AreaMask, &'a mut Counts)>,
    pub counts_flips: bool,
}

impl Routine for StepBatch<'_> {
    /// Takes the batch a bundle at a time.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self { stride, range, count_digits, cells, .. } = self;
        let planes = CellPlanes {
            planes: self.planes,
            pitch: self.plane_pitch,
            stride,
            last_age: self.last_age,
            old_offset: range * stride + range / 64 * size_of::<u64>(),
            old_shift: range as u32 % 64,
        };
        // Knowing this lets the compiler drop most checks from the loads and stores of bundles.
        assert!(V::BYTES <= stride && stride <= u32::MAX as usize);
        let mut population = V::splat(0);
        let mut flips = V::splat(0);
        for row in self.rows.clone().step_by(BUNDLE) {
            for at in (0..self.row_bytes).step_by(V::BYTES) {
                let counts = &mut self.counts[at * BUNDLE * count_digits..];
                let counts = &mut counts[..Bundle::<V>::BYTES * count_digits];
                let in_batch = (row - self.rows.start) * stride + at;
                match self.rows_apart {
                    1 => apply_changes::<V, 1>(counts, &self.changes, in_batch, stride),
                    _ => apply_changes::<V, 2>(counts, &self.changes, in_batch, stride),
                }

                // The counts of the first rows belong to cells of the invalid ring, or to none.
                let Some(y) = (BUNDLE + row).checked_sub(2 * range) else { continue };
                let births = self.thresholds[0].test::<V>(counts);
                let survivals = self.thresholds[1].test(counts);
                let place = y * stride + at;
                let old = planes.load::<V>(cells, place);
                let mut live = births.and_not(old.occupied).or(survivals.and(old.live));
                if let Some(walls) = self.walls {
                    live = live.and(walls.load(y, at));
                }
                let occupied = planes.store_next(cells, place, old, live);
                if let Some((area, _)) = &self.counted {
                    let mask = area.load(y, at);
                    population = population.add(occupied.and(mask).count_lanes());
                    if self.counts_flips {
                        flips = flips.add(occupied.xor(old.occupied).and(mask).count_lanes());
                    }
                }
            }
        }
        if let Some((_, totals)) = self.counted {
            totals.population += population.sum_lanes() as i64;
            totals.flips += flips.sum_lanes() as i64;
        }
    }
}

/// Replaces `counts` with those of the next bundle of rows, which starts at byte `at` of the batch.
/// Each row has the counts from `ROWS_APART` rows above, plus the cells that enter, less those that
/// leave.
#[inline(always)]
fn apply_changes<V: Lanes, const ROWS_APART: usize>(
    counts: &mut [u8],
    [entering, leaving]: &[TermRows; 2],
    at: usize,
    stride: usize,
) {
    // The rows are replaced from the top down, so the last ones are still those of the bundle
    // above.
    let above = |row: usize| (row + BUNDLE - ROWS_APART) % BUNDLE;
    let (low_digits, high_digits) = counts.split_at_mut(entering.digits() * Bundle::<V>::BYTES);
    let mut carries = Bundle::<V>::zero().0;
    let mut borrows = carries;
    for (digit, bytes) in low_digits.chunks_exact_mut(Bundle::<V>::BYTES).enumerate() {
        let added = entering.unshifted::<V>(digit, at, stride).0;
        let taken = leaving.unshifted::<V>(digit, at, stride).0;
        let mut rows = Bundle::<V>::load(bytes, V::BYTES);
        for row in 0..BUNDLE {
            let sum;
            (sum, carries[row]) = full_adder(carries[row], added[row], rows.0[above(row)]);
            (rows.0[row], borrows[row]) = full_subtractor(sum, taken[row], borrows[row]);
        }
        rows.store(bytes, V::BYTES);
    }
    // The higher digits change only where there is a carry or a borrow, but not both. A carry flips
    // the digits up to the first 0, and a borrow flips those up to the first 1.
    let mut flips = Bundle(carries).xor(Bundle(borrows)).0;
    for bytes in high_digits.chunks_exact_mut(Bundle::<V>::BYTES) {
        let mut rows = Bundle::<V>::load(bytes, V::BYTES);
        for row in 0..BUNDLE {
            let before = rows.0[above(row)];
            rows.0[row] = before.xor(flips[row]);
            flips[row] = flips[row].and(before.xor(borrows[row]));
        }
        rows.store(bytes, V::BYTES);
    }
}

/// Returns the low bit and the borrow of `a - b - c`, in every bit position.
#[inline(always)]
fn full_subtractor<V: Lanes>(a: V, b: V, c: V) -> (V, V) {
    if V::HAS_TERNARY {
        let ones = V::ternary::<0x96>(a, b, c);
        (ones, V::ternary::<0xE8>(c, b, ones))
    } else {
        let either = b.xor(c);
        (either.xor(a), b.and(c).or(either.and_not(a)))
    }
}

/// What the transition needs to know of some cells of the old generation.
#[derive(Clone, Copy)]
struct OldCells<V> {
    occupied: Bundle<V>,
    /// The cells in state 1.
    live: Bundle<V>,
    /// The cells that are in the last state.
    oldest: Bundle<V>,
}

/// Where the planes of the old and the new generation are in a tile's cells.
#[derive(Clone, Copy)]
struct CellPlanes {
    planes: usize,
    pitch: usize,
    stride: usize,
    /// The age of the last state.
    last_age: u16,
    /// An old cell is this many bytes after its new place, and `old_shift` bits more.
    old_offset: usize,
    old_shift: u32,
}

impl CellPlanes {
    /// Loads one plane of the old cells whose new place is byte `place`.
    #[inline(always)]
    fn load_plane<V: Lanes>(self, cells: &[u8], plane: usize, place: usize) -> Bundle<V> {
        let start = plane * self.pitch + place + self.old_offset;
        Bundle::load_shifted(&cells[start..], self.stride, self.old_shift)
    }

    /// Loads the old cells whose new place is byte `place`.
    #[inline(always)]
    fn load<V: Lanes>(self, cells: &[u8], place: usize) -> OldCells<V> {
        let occupied = self.load_plane(cells, 0, place);
        let mut old = OldCells { occupied, live: occupied, oldest: occupied };
        for plane in 1..self.planes {
            let age_digit = self.load_plane(cells, plane, place);
            old.live = old.live.and_not(age_digit);
            // No age is above the last, so only the last has a 1 wherever the last has one.
            if self.last_age >> (plane - 1) & 1 == 1 {
                old.oldest = old.oldest.and(age_digit);
            }
        }
        old
    }

    /// Stores the next generation of `old` at byte `place`, and returns its occupied cells. `live`
    /// are the cells that are born or survive.
    #[inline(always)]
    fn store_next<V: Lanes>(
        self,
        cells: &mut [u8],
        place: usize,
        old: OldCells<V>,
        live: Bundle<V>,
    ) -> Bundle<V> {
        let ageing = old.occupied.and_not(old.oldest).and_not(live);
        let mut carry = ageing;
        for plane in 1..self.planes {
            let age_digit = self.load_plane(cells, plane, place);
            let next_digit = age_digit.xor(carry).and(ageing);
            next_digit.store(&mut cells[plane * self.pitch + place..], self.stride);
            carry = carry.and(age_digit);
        }
        let occupied = live.or(ageing);
        occupied.store(&mut cells[place..], self.stride);
        occupied
    }
}
