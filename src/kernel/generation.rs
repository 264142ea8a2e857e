//! The inner loop: one generation of a folded window, in place.

use std::mem::swap;

use super::Stepping;
use super::circuit::{Circuit, Trio};
use super::counter::Counter;
use super::fold::{ELEMENT_BYTES, FoldedRect, FoldedRow, FoldedWindow, LAYERS, plane, vectors};
use super::lanes::{Lanes, prefetch};

const CACHE_LINE: usize = 64;

pub struct Generation<'a> {
    pub window: &'a mut FoldedWindow,
    /// A part of the window, and a sum to add its live cells to.
    pub counter: Option<(&'a FoldedRect, &'a mut u64)>,
    /// Bytes to fetch into cache, a few with each row, so that the wait hides behind the work.
    pub upcoming: &'a [u8],
}

impl Stepping for Generation<'_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        let FoldedWindow { rows, spare: [above, next], height, width } = self.window;
        let (height, width) = (*height, *width);

        // Above a layer's first row is the last row of the layer before, and so on below.
        let (layers, [below, ..]) = rows.split_at_mut(height) else { return };
        for at in (plane(0)..plane(LAYERS)).step_by(V::BYTES) {
            let (first, last) = (layers[0].load::<V>(at), layers[height - 1].load::<V>(at));
            above.store(at, last.shift_left(1));
            below.store(at, first.shift_right(1));
        }

        let mut counter = Counter::<V>::new();
        let mut upcoming = self.upcoming.chunks(self.upcoming.len() / height + CACHE_LINE);
        for row in 0..height {
            for at in vectors::<V>(width) {
                step_vector::<V, C>(circuit, [above, &rows[row], &rows[row + 1]], next, at);
            }
            if let Some((core, _)) = &self.counter {
                counter.add_row(next, &core.columns, core.layers(row), width);
            }
            // Only pointers move, and each row is written over one that is still in cache.
            swap(next, &mut rows[row]);
            swap(next, above);
            upcoming.next().unwrap_or_default().iter().step_by(CACHE_LINE).for_each(prefetch);
        }
        if let Some((_, population)) = self.counter {
            *population += counter.total();
        }
    }
}

/// Slides one vector across the planes of a row, summing each column of three cells once.
#[inline(always)]
fn step_vector<V: Lanes, C: Circuit>(
    circuit: &C,
    rows: [&FoldedRow; 3],
    next: &mut FoldedRow,
    at: usize,
) {
    let behind =
        [column::<V>(rows, plane(LAYERS - 1) + at - ELEMENT_BYTES), column(rows, plane(0) + at)];
    let mut slider = Slider { circuit, rows, next, at, behind };
    // Written out, because the compiler will not unroll this much, and a loop costs a tenth.
    slider.pair::<0>();
    slider.pair::<2>();
    slider.pair::<4>();
    slider.pair::<6>();
    slider.pair::<8>();
    slider.pair::<10>();
    slider.pair::<12>();
    slider.pair::<14>();
}

#[inline(always)]
fn column<V: Lanes>(rows: [&FoldedRow; 3], at: usize) -> Trio<V> {
    Trio::new([rows[0].load(at), rows[1].load(at), rows[2].load(at)])
}

struct Slider<'a, V, C> {
    circuit: &'a C,
    rows: [&'a FoldedRow; 3],
    next: &'a mut FoldedRow,
    at: usize,
    /// The column left of the next pair, and the pair's first.
    behind: [Trio<V>; 2],
}

impl<V: Lanes, C: Circuit> Slider<'_, V, C> {
    /// Computes plane `FIRST` and the one after it.
    #[inline(always)]
    fn pair<const FIRST: usize>(&mut self) {
        let beyond = if FIRST + 2 < LAYERS { plane(FIRST + 2) } else { plane(0) + ELEMENT_BYTES };
        let [left, first] = self.behind;
        let [second, right] =
            [column(self.rows, plane(FIRST + 1) + self.at), column(self.rows, beyond + self.at)];
        let [new_first, new_second] = self.circuit.next_pair([left, first, second, right]);
        self.next.store(plane(FIRST) + self.at, new_first);
        self.next.store(plane(FIRST + 1) + self.at, new_second);
        self.behind = [second, right];
    }
}
