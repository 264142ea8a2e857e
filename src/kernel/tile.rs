//! The dense kernel: a window of about a million cells, advanced in cache for many generations.
//!
//! The window's outermost cells lack neighbours, so each generation spoils one more ring of them.
//! Callers load a margin as wide as the generations that they will step, and keep only the core.

use super::circuit::{Circuit, Trio, full_adder};
use super::fold::{
    ELEMENT_BYTES, FoldedRect, FoldedRow, LAYERS, PLANE_BYTES, plane, repeated, vectors,
};
use super::lanes::{Lanes, Routine};
use super::{Stepper, Stepping};
use crate::bits;
use crate::geometry::{Point, Rect, Size};

/// The largest window: 136 KiB, which stays in the second-level cache.
pub const TILE_WINDOW: Size = Size::new(PLANE_BYTES as u64 * 8, 1088);
/// The usual margin left and right. It is whole bytes, so that loading needs no shifts.
pub const TILE_MARGIN: u64 = 32;
/// The cells that one tile advances: with its margins, a whole number of the widest vectors.
pub const TILE_CORE: Size =
    Size::new(TILE_WINDOW.width - 2 * TILE_MARGIN, TILE_WINDOW.height - 2 * TILE_MARGIN);
/// The generations per visit. Besides fitting the margin, it is a multiple of the common periods.
pub const TILE_GENERATIONS: u64 = 30;

/// Rows of packed cells, part of which appears in a window.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub cells: &'a [u8],
    pub stride: usize,
    /// The part, counted from the start of `cells`.
    pub from: Rect,
    /// Its place in the window.
    pub to: Point,
}

impl<'a> Source<'a> {
    /// The rows that the part lies in, each running on to the end of `cells`.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let Self { cells, stride, from, .. } = *self;
        (from.y as usize..from.bottom() as usize).map(move |y| &cells[y * stride..])
    }
}

/// A window, in the layout that `fold` describes.
#[derive(Clone, Default)]
pub struct Tile {
    /// A ring: each generation is written two rows behind the one that it is made from, over rows
    /// that are still in the first-level cache and no longer needed.
    ring: Vec<FoldedRow>,
    /// The position in the ring of folded row 0.
    first: usize,
    width: usize,
    layer_height: usize,
    /// The columns and rows just beyond a dead edge. Keeping them dead walls off all that is outside.
    dead_columns: Vec<usize>,
    dead_rows: Vec<usize>,
}

/// Besides the folded rows, the ring holds one above, one below and one to write to.
const SPARE_ROWS: usize = 3;

impl Tile {
    /// Fills a window of `size` from `sources`. Only cells in `inside` may ever live.
    pub fn load<'a>(
        &mut self,
        stepper: &Stepper,
        size: Size,
        inside: Rect,
        sources: impl Iterator<Item = Source<'a>>,
    ) {
        assert!(size.width <= TILE_WINDOW.width && size.height <= TILE_WINDOW.height);
        (self.first, self.width) = (0, size.width as usize);
        self.layer_height = (size.height as usize).div_ceil(LAYERS);
        self.ring.clear();
        self.ring.resize(self.layer_height + SPARE_ROWS, FoldedRow::EMPTY);

        let within = |lines: [i64; 2], side: u64| {
            lines
                .into_iter()
                .filter(move |&line| (0..side as i64).contains(&line))
                .map(|line| line as usize)
        };
        self.dead_columns = within([inside.x - 1, inside.right()], size.width).collect();
        self.dead_rows = within([inside.y - 1, inside.bottom()], size.height).collect();

        sources.for_each(|source| self.paste(source));
        stepper.kernel.run(Transpose(self));
    }

    fn paste(&mut self, source: Source) {
        let (from, to, width) =
            (source.from.x as usize, source.to.x as usize, source.from.width as usize);
        let mut rows = source.rows();
        let lines = source.to.y as usize..source.to.y as usize + source.from.height as usize;
        if (from | to | width).is_multiple_of(8) {
            self.for_each_line(
                lines,
                #[inline(always)]
                |line| {
                    if let Some(row) = rows.next() {
                        copy_bytes(&mut line[to / 8..], &row[from / 8..], width / 8);
                    }
                },
            );
        } else {
            self.for_each_line(lines, |line| {
                if let Some(row) = rows.next() {
                    bits::or_cells(line, to, row, from, width);
                }
            });
        }
    }

    /// Visits rows of the window in order, while it is not folded.
    #[inline(always)]
    fn for_each_line(&mut self, lines: std::ops::Range<usize>, mut visit: impl FnMut(&mut [u8])) {
        let (mut layer, mut row) =
            (lines.start / self.layer_height, lines.start % self.layer_height);
        for _ in lines {
            let position = self.position(row as isize);
            visit(&mut self.ring[position].0[plane(layer)..][..PLANE_BYTES]);
            (layer, row) =
                if row + 1 == self.layer_height { (layer + 1, 0) } else { (layer, row + 1) };
        }
    }

    /// Copies `core`, which starts on a whole byte, to `to` in rows of `stride` bytes. The rest of
    /// its last byte becomes dead. This ends the window.
    pub fn unload(
        &mut self,
        stepper: &Stepper,
        core: Rect,
        cells: &mut [u8],
        stride: usize,
        to: Point,
    ) {
        stepper.kernel.run(Transpose(self));
        let (from, bytes) = (core.x as usize / 8, core.width.div_ceil(8) as usize);
        let last_cells = bits::low_bits(core.width as usize - (bytes - 1) * 8) as u8;
        let mut at = to.y as usize * stride + to.x as usize / 8;
        self.for_each_line(
            core.y as usize..core.bottom() as usize,
            #[inline(always)]
            |line| {
                copy_bytes(&mut cells[at..], &line[from..], bytes);
                if last_cells != u8::MAX {
                    cells[at + bytes - 1] &= last_cells;
                }
                at += stride;
            },
        );
    }

    /// Advances the window.
    pub fn step(&mut self, stepper: &Stepper, generations: u64) {
        for _ in 0..generations {
            stepper.run(Generation { tile: self, counter: None });
        }
    }

    /// Advances the window once for each of `populations`, adding the live cells of `core` to it.
    pub fn step_counting(&mut self, stepper: &Stepper, core: Rect, populations: &mut [u64]) {
        let core = FoldedRect::new(core, self.layer_height);
        for population in populations {
            stepper.run(Generation { tile: self, counter: Some((&core, population)) });
        }
    }

    /// Whether `area` is the same here and in an earlier copy of this window.
    pub fn repeats(&self, earlier: &Self, area: Rect) -> bool {
        let area = FoldedRect::new(area, self.layer_height);
        (0..self.layer_height).all(|row| {
            let [now, then] = [self, earlier].map(|tile| &tile.ring[tile.position(row as isize)]);
            let [now, then, columns] = [now, then, &area.columns]
                .map(|row| row.planes().as_chunks().0.iter().copied().map(u64::from_le_bytes));
            let differing = now
                .zip(then)
                .zip(columns)
                .fold(0, |all, ((now, then), columns)| all | (now ^ then) & columns);
            differing & area.layers(row) == 0
        })
    }

    /// Where a folded row is in the ring, for rows from -2 to one past the last.
    #[inline(always)]
    fn position(&self, row: isize) -> usize {
        let (position, length) = (self.first as isize + row, self.ring.len() as isize);
        (if position < 0 {
            position + length
        } else if position >= length {
            position - length
        } else {
            position
        }) as usize
    }

    /// Folded rows that are all different, as [`position`](Self::position) numbers them.
    #[inline(always)]
    fn rows<const N: usize>(&mut self, rows: [isize; N]) -> [&mut FoldedRow; N] {
        let positions = rows.map(|row| self.position(row));
        self.ring.get_disjoint_mut(positions).expect("the ring is longer than any span of rows")
    }
}

/// Nearly every copy is a margin or a core, and a length that is known needs no call.
#[inline(always)]
fn copy_bytes(target: &mut [u8], source: &[u8], length: usize) {
    const MARGIN: usize = TILE_MARGIN as usize / 8;
    const CORE: usize = TILE_CORE.width as usize / 8;
    match length {
        MARGIN => target[..MARGIN].copy_from_slice(&source[..MARGIN]),
        CORE => target[..CORE].copy_from_slice(&source[..CORE]),
        _ => target[..length].copy_from_slice(&source[..length]),
    }
}

struct Transpose<'a>(&'a mut Tile);

impl Routine for Transpose<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Self(tile) = self;
        for row in 0..tile.layer_height as isize {
            let position = tile.position(row);
            tile.ring[position].transpose::<V>(tile.width);
        }
    }
}

/// One generation of a tile.
struct Generation<'a> {
    tile: &'a mut Tile,
    counter: Option<(&'a FoldedRect, &'a mut u64)>,
}

impl Stepping for Generation<'_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        let Self { tile, counter } = self;
        let (width, height) = (tile.width, tile.layer_height as isize);

        // Above a layer's first row is the last row of the layer before, and so on below.
        let [above, last] = tile.rows([-1, height - 1]);
        for at in (plane(0)..plane(LAYERS)).step_by(V::BYTES) {
            above.store(at, last.load::<V>(at).shift_left(1));
        }
        let [below, first] = tile.rows([height, 0]);
        for at in (plane(0)..plane(LAYERS)).step_by(V::BYTES) {
            below.store(at, first.load::<V>(at).shift_right(1));
        }

        let mut tally = Tally::<V>::new();
        for row in 0..height {
            let [next, above, middle, below] = tile.rows([row - 2, row - 1, row, row + 1]);
            step_row::<V, C>(circuit, [above, middle, below], next, width);
            if let Some((core, _)) = &counter {
                tally.add_row(next, &core.columns, core.layers(row as usize), width);
            }
        }
        if let Some((_, population)) = counter {
            *population += tally.total();
        }
        tile.first = tile.position(-2);

        for &x in &tile.dead_columns {
            tile.ring.iter_mut().for_each(|row| row.set_column(x, false));
        }
        for &y in &tile.dead_rows {
            let position = tile.position((y % tile.layer_height) as isize);
            let (row, layer) =
                (&mut tile.ring[position], V::splat(repeated(1 << (y / tile.layer_height))));
            for at in (plane(0)..plane(LAYERS)).step_by(V::BYTES) {
                row.store(at, row.load::<V>(at).and_not(layer));
            }
        }
    }
}

/// The inner loop: slides across the planes, summing each column of three cells once.
#[inline(always)]
fn step_row<V: Lanes, C: Circuit>(
    circuit: &C,
    rows: [&FoldedRow; 3],
    next: &mut FoldedRow,
    width: usize,
) {
    #[inline(always)]
    fn column<V: Lanes>(rows: [&FoldedRow; 3], at: usize) -> [V; 3] {
        [rows[0].load(at), rows[1].load(at), rows[2].load(at)]
    }

    for at in vectors::<V>(width) {
        let mut left = Trio::new(column::<V>(rows, plane(LAYERS - 1) + at - ELEMENT_BYTES));
        let mut first = Trio::new(column(rows, plane(0) + at));
        for pair in 0..LAYERS / 2 {
            let here = plane(2 * pair) + at;
            let beyond = if 2 * pair + 2 < LAYERS {
                here + 2 * PLANE_BYTES
            } else {
                plane(0) + at + ELEMENT_BYTES
            };
            let (second, right) =
                (Trio::new(column(rows, here + PLANE_BYTES)), Trio::new(column(rows, beyond)));
            let [new_first, new_second] = circuit.next_pair([left, first, second, right]);
            next.store(here, new_first);
            next.store(here + PLANE_BYTES, new_second);
            (left, first) = (second, right);
        }
    }
}

/// Counts cells by Harley and Seal's method: a binary counter in every bit of a vector, so that
/// only one vector in sixteen needs its bits counted.
struct Tally<V> {
    /// The ones, twos, fours and eights.
    digits: [V; 4],
    /// The layers that count, of all that is in `digits`.
    layers: u64,
    counted: u64,
}

impl<V: Lanes> Tally<V> {
    #[inline(always)]
    fn new() -> Self {
        Self { digits: [V::splat(0); 4], layers: 0, counted: 0 }
    }

    #[inline(always)]
    fn add_row(&mut self, row: &FoldedRow, columns: &FoldedRow, layers: u64, width: usize) {
        if layers != self.layers {
            *self = Self { counted: self.total(), layers, ..Self::new() };
        }
        for at in vectors::<V>(width) {
            let mut carries = [V::splat(0); LAYERS];
            for (index, cells) in carries.iter_mut().enumerate() {
                *cells = row.load::<V>(plane(index) + at).and(columns.load(plane(index) + at));
            }
            self.add_pairs::<8>(0, &mut carries);
            self.add_pairs::<4>(1, &mut carries);
            self.add_pairs::<2>(2, &mut carries);
            self.add_pairs::<1>(3, &mut carries);
            self.counted += 16 * carries[0].and(V::splat(layers)).count_ones();
        }
    }

    /// Adds the first `PAIRS` pairs of `vectors` to a digit, leaving a carry for each at the front.
    #[inline(always)]
    fn add_pairs<const PAIRS: usize>(&mut self, digit: usize, vectors: &mut [V; LAYERS]) {
        for pair in 0..PAIRS {
            (self.digits[digit], vectors[pair]) =
                full_adder(vectors[2 * pair], vectors[2 * pair + 1], self.digits[digit]);
        }
    }

    #[inline(always)]
    fn total(&self) -> u64 {
        let mut total = self.counted;
        for (place, digit) in self.digits.iter().enumerate() {
            total += digit.and(V::splat(self.layers)).count_ones() << place;
        }
        total
    }
}
