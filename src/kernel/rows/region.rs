//! Rectangles of cells within a row tile, and the routines that use them to clear cells, count
//! cells, and find their bounds.

use std::array::from_fn;
use std::ops::Range;

use super::half::{ColumnHalves, HalfLine, LINE_BYTES};
use super::layout::{Panel, PanelLayout};
use crate::cells::Rect;
use crate::cells::bits::{range_mask, word_at};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::tile::counter::Counter;

const WORDS: usize = LINE_BYTES / 8;

/// A set of a tile's columns, as one bit mask for the even columns and one for the odd columns.
pub type Mask = [HalfLine; 2];

/// A rectangle of cells to count, search or keep, converted to masks on the rows of a tile.
pub struct RowRegion {
    /// The parts of this rectangle that lie in each of the pieces into which the tile's cells are
    /// cut.
    panels: Vec<Panel>,
    /// All rows of the tile, divided into ranges in which every row has the same mask.
    runs: Vec<(Range<usize>, Mask)>,
}

impl RowRegion {
    /// Converts `area` into masks that select its cells in a row tile, so that they can be counted
    /// or searched, or the cells around them cleared.
    pub(super) fn new(layout: &PanelLayout, area: Rect) -> Self {
        let panels: Vec<Panel> = layout.panels().filter_map(|panel| panel.within(area)).collect();
        let mut cuts = vec![0, layout.rows()];
        cuts.extend(panels.iter().flat_map(|panel| [panel.rows().start, panel.rows().end]));
        cuts.sort_unstable();
        cuts.dedup();
        let run = |cut: &[usize]| {
            let in_these_rows = panels.iter().filter(|panel| panel.rows().contains(&cut[0]));
            (cut[0]..cut[1], mask_of(in_these_rows))
        };
        let runs = cuts.windows(2).map(run).collect();
        Self { panels, runs }
    }

    /// Returns the mask of this rectangle's columns in one `row` of the tile, and the end of the
    /// range of rows that have the same mask.
    pub(super) fn run_at(&self, row: usize) -> (&Mask, usize) {
        let (rows, mask) = &self.runs[self.runs.partition_point(|(rows, _)| rows.end <= row)];
        (mask, rows.end)
    }

    /// Divides `rows` of the tile into ranges in which this rectangle covers the same columns, and
    /// returns each range with the mask of those columns.
    #[inline(always)]
    pub fn runs_in(&self, rows: Range<usize>) -> impl Iterator<Item = (Range<usize>, &Mask)> {
        let cut = move |run: &Range<usize>| run.start.max(rows.start)..run.end.min(rows.end);
        self.runs.iter().map(move |(run, mask)| (cut(run), mask)).filter(|(run, _)| !run.is_empty())
    }
}

/// Returns the mask of the tile's columns that some pieces of its area ([`Panel`]s) occupy.
fn mask_of<'a>(panels: impl Iterator<Item = &'a Panel>) -> Mask {
    let mut mask = [[0; LINE_BYTES]; 2];
    for panel in panels {
        let left = panel.in_tile.x as usize;
        let right = left + panel.source.width as usize;
        let in_halves = [left.div_ceil(2)..right.div_ceil(2), left / 2..right / 2];
        for (line, bits) in mask.iter_mut().zip(in_halves) {
            for (index, word) in line.as_chunks_mut().0.iter_mut().enumerate() {
                let added = range_mask(bits.clone(), 64 * index);
                *word = (u64::from_le_bytes(*word) | added).to_le_bytes();
            }
        }
    }
    mask
}

/// The cells whose number or bounds are wanted: a tile's live cells, or the cells that differ from
/// another tile's.
#[derive(Clone, Copy)]
pub struct SelectedCells<'a> {
    pub halves: &'a ColumnHalves,
    /// The other tile's column halves, if differences are wanted.
    pub compared_with: Option<&'a ColumnHalves>,
}

/// A routine that kills the cells of `rows` that lie outside one rectangle of a tile.
pub struct ClearOutside<'a> {
    pub region: &'a RowRegion,
    pub halves: &'a mut ColumnHalves,
    pub rows: Range<usize>,
}

impl Routine for ClearOutside<'_> {
    /// Kills the cells of some rows of a tile that lie outside the board's walls, which keeps the
    /// walls dead.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for (rows, mask) in self.region.runs_in(self.rows) {
            for (half, mask) in self.halves.iter_mut().zip(mask) {
                for column in (0..LINE_BYTES).step_by(V::BYTES) {
                    let mask = V::load(&mask[column..]);
                    for line in &mut half.lines_mut()[rows.clone()] {
                        V::load(&line[column..]).and(mask).store(&mut line[column..]);
                    }
                }
            }
        }
    }
}

/// A routine that adds to `total` the number of `cells` that lie both in `rows` and in one
/// rectangle of a tile.
pub struct CountRows<'a> {
    pub region: &'a RowRegion,
    pub cells: SelectedCells<'a>,
    pub rows: Range<usize>,
    pub total: &'a mut i64,
}

impl Routine for CountRows<'_> {
    /// Adds to `total` the number of live cells, or of changed cells, that lie in the routine's
    /// rectangle and in the given rows of a tile.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut lanes = V::splat(0);
        for (rows, mask) in self.region.runs_in(self.rows) {
            for (half, mask) in mask.iter().enumerate() {
                let lines = &self.cells.halves[half].lines()[rows.clone()];
                let others =
                    self.cells.compared_with.map(|halves| &halves[half].lines()[rows.clone()]);
                for column in (0..LINE_BYTES).step_by(V::BYTES) {
                    let mut counter = Counter::new(V::load(&mask[column..]));
                    match others {
                        Some(others) => add_differences(&mut counter, lines, others, column),
                        None => add_lines(&mut counter, lines, column),
                    }
                    lanes = lanes.add(counter.total());
                }
            }
        }
        *self.total += lanes.sum_lanes() as i64;
    }
}

/// Counts the live cells in one vector's width of some rows of a tile. The vector at byte `column`
/// of each row is added to `counter`.
#[inline(always)]
fn add_lines<V: Lanes>(counter: &mut Counter<V>, lines: &[HalfLine], column: usize) {
    let (eights, rest) = lines.as_chunks();
    for eight in eights {
        counter.add_eight(&load_eight(eight, column));
    }
    for line in rest {
        counter.add_one(V::load(&line[column..]));
    }
}

/// Counts the cells that differ between two tiles, in one vector's width of their rows `lines` and
/// `others`. The vectors start at byte `column`, and the count is added to `counter`.
#[inline(always)]
fn add_differences<V: Lanes>(
    counter: &mut Counter<V>,
    lines: &[HalfLine],
    others: &[HalfLine],
    column: usize,
) {
    let (eights, rest) = lines.as_chunks();
    let (other_eights, other_rest) = others.as_chunks();
    for (eight, others) in eights.iter().zip(other_eights) {
        let mut differences = load_eight::<V>(eight, column);
        for (difference, other) in differences.iter_mut().zip(load_eight(others, column)) {
            *difference = difference.xor(other);
        }
        counter.add_eight(&differences);
    }
    for (line, other) in rest.iter().zip(other_rest) {
        counter.add_one(V::load(&line[column..]).xor(V::load(&other[column..])));
    }
}

/// Loads the vector at byte `column` of each of eight rows of a tile, to be counted together.
#[inline(always)]
fn load_eight<V: Lanes>(lines: &[HalfLine; 8], column: usize) -> [V; 8] {
    let mut vectors = [V::splat(0); 8];
    for (vector, line) in vectors.iter_mut().zip(lines) {
        *vector = V::load(&line[column..]);
    }
    vectors
}

/// A routine that extends `found`, a rectangle of the sheet or packed rows that a tile was loaded
/// from, over the `cells` in one part of that tile.
pub struct FindRowBounds<'a> {
    pub region: &'a RowRegion,
    pub cells: SelectedCells<'a>,
    pub found: &'a mut Rect,
}

impl Routine for FindRowBounds<'_> {
    /// Extends `found` over the live or changed cells in one rectangle of a tile. For each piece of
    /// the tile ([`Panel`]), it finds the rows and columns that have such a cell, and converts
    /// their bounds from the tile's coordinates to those of the sheet or packed rows that it was
    /// loaded from.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for panel in &self.region.panels {
            let mask = mask_of([panel].into_iter());
            let mut columns = [[0; WORDS]; 2];
            let mut live_rows: Option<Range<usize>> = None;
            for row in panel.rows() {
                let mut any = 0;
                for (half, columns) in columns.iter_mut().enumerate() {
                    let words = self.cells.words(half, row, &mask[half]);
                    for (column, word) in columns.iter_mut().zip(words) {
                        *column |= word;
                        any |= word;
                    }
                }
                if any != 0 {
                    live_rows.get_or_insert(row..row).end = row + 1;
                }
            }
            let Some(rows) = live_rows else { continue };
            let columns = span_of(columns);
            let in_tile =
                Rect::from_sides(columns.start, rows.start as i64, columns.end, rows.end as i64);
            let in_source =
                in_tile.shifted(panel.source.x - panel.in_tile.x, panel.source.y - panel.in_tile.y);
            *self.found = self.found.union(in_source);
        }
    }
}

impl SelectedCells<'_> {
    /// Returns the live or changed cells of one row of a tile that lie within `mask`. `half` is 0
    /// for the even columns and 1 for the odd ones.
    #[inline(always)]
    fn words(&self, half: usize, row: usize, mask: &HalfLine) -> [u64; WORDS] {
        let line = &self.halves[half].lines()[row];
        let other =
            self.compared_with.map_or(&[0; LINE_BYTES], |halves| &halves[half].lines()[row]);
        from_fn(|word| {
            (word_at(line, 8 * word) ^ word_at(other, 8 * word)) & word_at(mask, 8 * word)
        })
    }
}

/// Returns the range of a tile's columns from the first to the last that is set, given one bit mask
/// of the even columns and one of the odd columns.
fn span_of(halves: [[u64; WORDS]; 2]) -> Range<i64> {
    let (mut left, mut right) = (i64::MAX, i64::MIN);
    for (parity, words) in (0..).zip(halves) {
        for (first_bit, word) in (0..).step_by(64).zip(words).filter(|&(_, word)| word != 0) {
            let column_of = |bit: u32| 2 * (first_bit + i64::from(bit)) + parity;
            left = left.min(column_of(word.trailing_zeros()));
            right = right.max(column_of(word.ilog2()) + 1);
        }
    }
    left..right
}
