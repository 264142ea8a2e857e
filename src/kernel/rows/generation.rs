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
    pub counted: Option<CountInLoop<'a>>,
}

/// What the inner loop counts as it computes the next generation.
pub struct CountInLoop<'a> {
    /// The columns to count in all the rows.
    pub mask: &'a Mask,
    /// The even and the odd columns of the same rows in another generation. If they are given, the
    /// cells that differ from them are counted in place of the live cells.
    pub compared_with: Option<[&'a [u8]; 2]>,
    /// The total to which the count is added.
    pub total: &'a mut i64,
}

impl Routine for StepRows<'_> {
    /// Advances some rows of a tile by one generation of Life, and counts their cells if
    /// asked. It goes down the rows once for each vector's width of the tile.
    #[inline(always)]
    fn run<V: Lanes>(mut self) {
        let buffers = &mut self.buffers;
        for column in (0..LINE_BYTES).step_by(V::BYTES) {
            if let Some(CountInLoop { mask: [even_mask, odd_mask], compared_with, total }) =
                &mut self.counted
            {
                let mut counters = [
                    PairCounter::new(V::load(&even_mask[column..])),
                    PairCounter::new(V::load(&odd_mask[column..])),
                ];
                // The loop is compiled for each case, so that it has no branch inside.
                match *compared_with {
                    Some(others) => step_column::<V, true, true>(
                        buffers,
                        column,
                        Some(&mut counters),
                        Some(others),
                    ),
                    None => {
                        step_column::<V, true, true>(buffers, column, Some(&mut counters), None)
                    }
                }
                **total += counters[0].total().add(counters[1].total()).sum_lanes() as i64;
            } else if V::HAS_TERNARY {
                step_column::<V, true, true>(buffers, column, None, None);
            } else {
                // With only sixteen registers, the sums of both column halves do not fit at once.
                step_column::<V, true, false>(buffers, column, None, None);
                step_column::<V, false, true>(buffers, column, None, None);
            }
        }
    }
}

/// Advances one vector's width of a tile by a generation of Life, from the top row down, two rows
/// at a time. The vectors start at byte `column` of each row. The even columns are computed if
/// `EVENS`, and the odd ones if `ODDS`. Any `counters` receive the new live cells, or
/// else the cells that differ from `compared_with`.
#[inline(always)]
fn step_column<V: Lanes, const EVENS: bool, const ODDS: bool>(
    buffers: &mut Buffers,
    column: usize,
    mut counters: Option<&mut [PairCounter<V>; 2]>,
    compared_with: Option<[&[u8]; 2]>,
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
    let [other_evens, other_odds] = match compared_with {
        Some([evens, odds]) => {
            [Some(&evens.as_chunks().0[..pairs]), Some(&odds.as_chunks().0[..pairs])]
        }
        None => [None; 2],
    };

    let mut above = trios::<V>(old, 0, column);
    let mut first = trios::<V>(old, 0, LINE_BYTES + column);
    for pair in 0..pairs {
        let second = trios::<V>(old, pair + 1, column);
        let below = trios::<V>(old, pair + 1, LINE_BYTES + column);
        if EVENS {
            let next = life::next_pair([above[0], first[0], second[0], below[0]]);
            store_pair(next, &mut next_evens[pair], column);
            if let Some([counter, _]) = &mut counters {
                counter.add(differing(next, other_evens, pair, column));
            }
        }
        if ODDS {
            let next = life::next_pair([above[1], first[1], second[1], below[1]]);
            store_pair(next, &mut next_odds[pair], column);
            if let Some([_, counter]) = &mut counters {
                counter.add(differing(next, other_odds, pair, column));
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

/// Returns the cells in which two vectors differ from those at byte `column` of the pair of rows
/// numbered `pair` in `others`. Without `others`, it returns the vectors as they are.
#[inline(always)]
fn differing<V: Lanes>(
    [first, second]: [V; 2],
    others: Option<&[TwoRows]>,
    pair: usize,
    column: usize,
) -> [V; 2] {
    let Some(others) = others else { return [first, second] };
    let rows = &others[pair];
    [first.xor(V::load(&rows[column..])), second.xor(V::load(&rows[LINE_BYTES + column..]))]
}

/// Stores newly computed cells in two adjacent rows of a tile: one vector in each, at byte
/// `column`.
#[inline(always)]
fn store_pair<V: Lanes>([first, second]: [V; 2], rows: &mut TwoRows, column: usize) {
    first.store(&mut rows[column..]);
    second.store(&mut rows[LINE_BYTES + column..]);
}
