//! The dense kernel: a window of about a million cells, advanced in cache for many generations.
//!
//! The window's outermost cells lack neighbours, so each generation spoils one more ring of them.
//! Callers load a margin as wide as the generations that they will step, and keep only the core.

use std::ops::Range;

use super::Stepper;
use super::fold::{FoldedRect, FoldedWindow, LAYERS, PLANE_BYTES, plane};
use super::generation::Generation;
use super::lanes::{Lanes, Routine};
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

/// A window on a board, which is loaded, stepped and unloaded.
#[derive(Clone, Default)]
pub struct Tile {
    window: FoldedWindow,
    /// The columns and rows just beyond a dead edge. Keeping them dead walls off all that is outside.
    dead_columns: Vec<usize>,
    dead_rows: Vec<usize>,
}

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
        let within = |lines: [i64; 2], side: u64| {
            lines
                .into_iter()
                .filter(move |&line| (0..side as i64).contains(&line))
                .map(|line| line as usize)
        };
        self.dead_columns = within([inside.x - 1, inside.right()], size.width).collect();
        self.dead_rows = within([inside.y - 1, inside.bottom()], size.height).collect();

        let sources: Vec<_> = sources.collect();
        let covered: u64 = sources
            .iter()
            .filter(|source| is_whole_bytes(source))
            .map(|source| source.from.width * source.from.height)
            .sum();
        self.window.resize(size);
        if covered < size.width * size.height {
            self.window.rows_mut().iter_mut().for_each(|row| row.planes_mut().fill(0));
        }
        sources.into_iter().for_each(|source| self.paste(source));
        stepper.kernel.run(Transpose(&mut self.window));
    }

    fn paste(&mut self, source: Source) {
        let (from, to, width) =
            (source.from.x as usize, source.to.x as usize, source.from.width as usize);
        let lines = source.to.y as usize..source.to.y as usize + source.from.height as usize;
        let cells = &source.cells[source.from.y as usize * source.stride + from / 8..];
        let row = |y: usize| &cells[y * source.stride..];
        // Nearly every source is a margin or a core, and a copy of known length needs no call.
        match is_whole_bytes(&source).then_some(width / 8) {
            Some(MARGIN_BYTES) => {
                self.for_each_line(lines, to / 8, |y, line| copy(line, row(y), MARGIN_BYTES))
            }
            Some(CORE_BYTES) => {
                self.for_each_line(lines, to / 8, |y, line| copy(line, row(y), CORE_BYTES))
            }
            Some(bytes) => self.for_each_line(lines, to / 8, |y, line| copy(line, row(y), bytes)),
            None => self.for_each_line(lines, 0, |y, line| {
                bits::or_cells(line, to, row(y), from % 8, width)
            }),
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
        stepper.kernel.run(Transpose(&mut self.window));
        let (lines, from) = (core.y as usize..core.bottom() as usize, core.x as usize / 8);
        let cells = &mut cells[to.y as usize * stride + to.x as usize / 8..];
        if core.width == TILE_CORE.width {
            return self.for_each_line(lines, from, |y, line| {
                copy(&mut cells[y * stride..], line, CORE_BYTES)
            });
        }
        let bytes = core.width.div_ceil(8) as usize;
        self.for_each_line(lines, from, |y, line| {
            copy(&mut cells[y * stride..], line, bytes);
            cells[y * stride + bytes - 1] &=
                bits::low_bits(core.width as usize - (bytes - 1) * 8) as u8;
        });
    }

    /// Visits `lines` of the window while it is not folded: each one's number from the first, and
    /// its bytes from `start` on.
    #[inline(always)]
    fn for_each_line(
        &mut self,
        lines: Range<usize>,
        start: usize,
        mut visit: impl FnMut(usize, &mut [u8]),
    ) {
        let rows = self.window.rows_mut();
        let height = rows.len();
        for layer in (lines.start / height..lines.end.div_ceil(height)).take(LAYERS) {
            let (top, bottom) =
                (lines.start.max(layer * height), lines.end.min((layer + 1) * height));
            for (y, row) in
                (top - lines.start..).zip(&mut rows[top - layer * height..bottom - layer * height])
            {
                visit(y, &mut row.0[plane(layer) + start..plane(layer + 1)]);
            }
        }
    }

    /// Advances the window. Meanwhile `upcoming`, which will be wanted next, is fetched into cache.
    pub fn step(&mut self, stepper: &Stepper, generations: u64, upcoming: &[&[u8]]) {
        for generation in 0..generations as usize {
            self.step_once(stepper, None, share(upcoming, generation, generations as usize));
        }
    }

    /// The same, once for each of `populations`, adding the live cells of `core` to it.
    pub fn step_counting(
        &mut self,
        stepper: &Stepper,
        core: Rect,
        populations: &mut [u64],
        upcoming: &[&[u8]],
    ) {
        let (core, generations) = (FoldedRect::new(core, &self.window), populations.len());
        for (generation, population) in populations.iter_mut().enumerate() {
            self.step_once(
                stepper,
                Some((&core, population)),
                share(upcoming, generation, generations),
            );
        }
    }

    fn step_once(
        &mut self,
        stepper: &Stepper,
        counter: Option<(&FoldedRect, &mut u64)>,
        upcoming: &[u8],
    ) {
        stepper.run(Generation { window: &mut self.window, counter, upcoming });
        let rows = self.window.rows_mut();
        for &x in &self.dead_columns {
            rows.iter_mut().for_each(|row| row.set_column(x, false));
        }
        for &y in &self.dead_rows {
            rows[y % rows.len()].clear_layer(y / rows.len());
        }
    }

    /// Whether `area` is the same here and in an earlier copy of this window.
    pub fn repeats(&self, earlier: &Self, area: Rect) -> bool {
        let area = FoldedRect::new(area, &self.window);
        self.window.rows().iter().zip(earlier.window.rows()).enumerate().all(
            |(row, (now, then))| {
                let words = now.words().zip(then.words()).zip(area.columns.words());
                words.fold(0, |all, ((now, then), columns)| all | (now ^ then) & columns)
                    & area.layers(row)
                    == 0
            },
        )
    }
}

const MARGIN_BYTES: usize = TILE_MARGIN as usize / 8;
const CORE_BYTES: usize = TILE_CORE.width as usize / 8;

fn is_whole_bytes(source: &Source) -> bool {
    (source.from.x as u64 | source.to.x as u64 | source.from.width).is_multiple_of(8)
}

#[inline(always)]
fn copy(target: &mut [u8], source: &[u8], length: usize) {
    target[..length].copy_from_slice(&source[..length]);
}

/// One generation's share of the bytes to fetch.
fn share<'a>(upcoming: &[&'a [u8]], generation: usize, generations: usize) -> &'a [u8] {
    let each = generations.div_ceil(upcoming.len().max(1));
    let bytes = upcoming.get(generation / each);
    bytes.map_or(&[], |bytes| {
        &bytes
            [bytes.len() * (generation % each) / each..bytes.len() * (generation % each + 1) / each]
    })
}

struct Transpose<'a>(&'a mut FoldedWindow);

impl Routine for Transpose<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let width = self.0.width;
        for row in self.0.rows_mut() {
            row.transpose::<V>(width);
        }
    }
}
