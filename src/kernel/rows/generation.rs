//! The row kernel's inner loop, which computes one generation of some rows of a tile.
//!
//! The loop goes down a column of vectors. The sums of each row's trios are made once, and stay in
//! registers for the three rows that need them.

use super::half::LINE_BYTES;
use super::region::Mask;
use crate::kernel::circuit::Buffers;
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::life::{self, Trio};
use crate::kernel::tile::counter::PairCounter;

/// The loop takes two rows at a time, because Life's circuit shares work between two cells.
type TwoRows = [u8; 2 * LINE_BYTES];

/// A routine that advances an even number of rows of a tile by one generation of Life. The tile
/// keeps its even and its odd columns apart, and the two written buffers receive them. The four
/// read buffers cover the same rows, plus one row above and one below. They are the even columns,
/// the odd columns, the word before each word of the odd columns, and the word after each word of
/// the even columns.
pub struct StepRows<'a> {
    pub buffers: Buffers<'a>,
    /// If the cells are to be counted, the mask of the columns to count in all these rows, and the
    /// total to which the live cells of the next generation are added.
    pub counted: Option<(&'a Mask, &'a mut i64)>,
}

impl Routine for StepRows<'_> {
    /// Advances some rows of a tile by one generation of Life, and counts their live cells if
    /// asked. It goes down the rows once for each vector's width of the tile.
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        let buffers = &mut self.buffers;
        for column in (0..LINE_BYTES).step_by(V::BYTES) {
            if let Some(([even_mask, odd_mask], total)) = &mut self.counted {
                let mut counters = [
                    PairCounter::new(V::load(&even_mask[column..])),
                    PairCounter::new(V::load(&odd_mask[column..])),
                ];
                step_column::<V, true, true>(buffers, column, Some(&mut counters));
                **total += counters[0].total().add(counters[1].total()).sum_lanes() as i64;
            } else if V::HAS_TERNARY {
                step_column::<V, true, true>(buffers, column, None);
            } else {
                // With only sixteen registers, the sums of both column halves do not fit at once.
                step_column::<V, true, false>(buffers, column, None);
                step_column::<V, false, true>(buffers, column, None);
            }
        }
    }
}

/// Advances one vector's width of a tile by a generation of Life, from the top row down, two rows
/// at a time. The vectors start at byte `column` of each row. The even columns are computed if
/// `EVENS`, and the odd ones if `ODDS`. Any `counters` receive the new live cells.
#[inline(always)]
fn step_column<V: Lanes, const EVENS: bool, const ODDS: bool>(
    buffers: &mut Buffers,
    column: usize,
    mut counters: Option<&mut [PairCounter<V>; 2]>,
) {
    let [next_evens, next_odds] = &mut buffers.written;
    let next_evens: &mut [TwoRows] = next_evens.as_chunks_mut().0;
    let pairs = next_evens.len();
    let next_odds: &mut [TwoRows] = &mut next_odds.as_chunks_mut().0[..pairs];
    let [evens, odds, before, after] = buffers.read;
    let old = [
        &evens.as_chunks().0[..pairs + 1],
        &odds.as_chunks().0[..pairs + 1],
        &before.as_chunks().0[..pairs + 1],
        &after.as_chunks().0[..pairs + 1],
    ];

    let mut above = trios::<V>(old, 0, column);
    let mut first = trios::<V>(old, 0, LINE_BYTES + column);
    for pair in 0..pairs {
        let second = trios::<V>(old, pair + 1, column);
        let below = trios::<V>(old, pair + 1, LINE_BYTES + column);
        if EVENS {
            let next = life::next_pair([above[0], first[0], second[0], below[0]]);
            store_pair(next, &mut next_evens[pair], column);
            if let Some([counter, _]) = &mut counters {
                counter.add(next);
            }
        }
        if ODDS {
            let next = life::next_pair([above[1], first[1], second[1], below[1]]);
            store_pair(next, &mut next_odds[pair], column);
            if let Some([_, counter]) = &mut counters {
                counter.add(next);
            }
        }
        above = second;
        first = below;
    }
}

/// Sums each cell with its left and right neighbours, for Life's circuit. Returns the sums for a
/// vector of even columns, and for the odd columns to their right. The vector starts at byte `at`
/// of the pair of rows numbered `pair`.
#[inline(always)]
fn trios<V: Lanes>(old: [&[TwoRows]; 4], pair: usize, at: usize) -> [Trio<V>; 2] {
    let [evens, odds, before, after] = old;
    let evens = V::load(&evens[pair][at..]);
    let odds = V::load(&odds[pair][at..]);
    let left = odds.funnel_left(V::load(&before[pair][at..]));
    let right = evens.funnel_right(V::load(&after[pair][at..]));
    [Trio::new([left, evens, odds]), Trio::new([right, odds, evens])]
}

/// Stores newly computed cells in two adjacent rows of a tile: one vector in each, at byte
/// `column`.
#[inline(always)]
fn store_pair<V: Lanes>([first, second]: [V; 2], rows: &mut TwoRows, column: usize) {
    first.store(&mut rows[column..]);
    second.store(&mut rows[LINE_BYTES + column..]);
}
