//! Counting the live cells in each bin of a picture. A *bin* is the group of cells that gets one
//! colour: the cells under a pixel when zoomed out, and one cell when zoomed in.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::ages::{AgeScale, LIVE_WEIGHT};
use super::frame::{Frame, FrameAxis};
use crate::cells::{Bitmap, Excerpt, Point, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::{LEAF_LEVEL, Quadtree};
use crate::kernel;
use crate::store::{Part, Snapshot, live_bytes, live_parts, visit_in_parallel, word_masks};

/// Returns the bytes that a picture of `area` reads, for showing progress. A quadtree may have too
/// many blocks to list, so it gives 0, which means that the total is unknown.
pub fn bytes_to_draw(board: &Snapshot, area: Rect) -> Result<u64> {
    if board.is_drawn_on_demand() { Ok(0) } else { live_bytes(board, area) }
}

/// A rectangle of a frame's bins. A bin is the group of cells that gets one colour or one count:
/// the cells under a pixel when zoomed out, and a single cell when zoomed in.
#[derive(Clone, Debug)]
pub struct Bins {
    pub frame: Frame,
    pub columns: Range<u64>,
    pub rows: Range<u64>,
}

/// The cells of one word of a block's rows that fall in one column of the picture.
pub(super) struct WordSlice {
    /// The index of the 64-bit word within a row.
    pub word: usize,
    /// The bits of that word that lie in the column.
    pub mask: u64,
    /// The column of bins.
    pub column: u64,
}

impl Bins {
    /// Returns the groups of cells (bins) that the given columns and rows of pixels show, and up to
    /// `margin` more bins on every side.
    pub fn under(frame: Frame, columns: &Range<u64>, rows: &Range<u64>, margin: u64) -> Self {
        Self {
            frame,
            columns: frame.columns.bins_of(columns, margin),
            rows: frame.rows.bins_of(rows, margin),
        }
    }

    /// Returns all the bins of the picture that these are part of.
    fn whole(&self) -> Self {
        Self {
            frame: self.frame,
            columns: 0..self.frame.columns.bins(),
            rows: 0..self.frame.rows.bins(),
        }
    }

    /// Returns the width of this part of the picture, in bins (groups of cells with one colour).
    pub fn across(&self) -> usize {
        (self.columns.end - self.columns.start) as usize
    }

    /// Returns the number of bins (groups of cells with one colour) in this part of the picture.
    pub fn len(&self) -> usize {
        self.index(self.columns.start, self.rows.end)
    }

    /// Returns where the count or colour for a `column` and `row` of the picture's bins is kept, in
    /// a list that covers this part of the picture in reading order.
    pub fn index(&self, column: u64, row: u64) -> usize {
        (row - self.rows.start) as usize * self.across() + (column - self.columns.start) as usize
    }

    /// Returns the rectangle of cells that this part of the picture shows.
    pub fn cells(&self) -> Rect {
        let Frame { columns, rows } = self.frame;
        Rect::from_sides(
            columns.bin_start(self.columns.start),
            rows.bin_start(self.rows.start),
            columns.bin_start(self.columns.end),
            rows.bin_start(self.rows.end),
        )
    }

    /// Returns the cells of the bin that has this `index` in reading order.
    pub fn cells_of(&self, index: usize) -> Rect {
        let column = self.columns.start + (index % self.across()) as u64;
        let row = self.rows.start + (index / self.across()) as u64;
        Self { frame: self.frame, columns: column..column + 1, rows: row..row + 1 }.cells()
    }

    /// Returns the number of cells, dead or alive, in each bin, in reading order.
    pub fn areas(&self) -> impl Iterator<Item = f32> {
        let length = |axis: FrameAxis, bin| (axis.bin_start(bin + 1) - axis.bin_start(bin)) as f32;
        let widths: std::rc::Rc<[f32]> =
            self.columns.clone().map(|bin| length(self.frame.columns, bin)).collect();
        self.rows.clone().flat_map(move |row| {
            let widths = widths.clone();
            let height = length(self.frame.rows, row);
            (0..widths.len()).map(move |column| widths[column] * height)
        })
    }

    /// Returns the share of live cells in each bin of this part of the picture, in reading order.
    /// The picture is coloured from those shares. They are approximate if the board is a quadtree
    /// with too much life to count. A dying cell counts as [part of a live one](super::ages).
    pub fn densities(
        &self,
        board: &Snapshot,
        context: &Context,
    ) -> Result<impl Iterator<Item = f32>> {
        /// The largest number of a quadtree's 64 by 64 squares that are counted cell by cell. That
        /// many takes a second or two.
        const MOST_COUNTED: u64 = 1 << 18;
        let (sums, live_weight) = match (AgeScale::of(board), quadtree::tree_of(board)) {
            (Some(ages), _) => (ages.weigh(self, board, context)?, LIVE_WEIGHT as f32),
            (None, Some(tree)) if tree.tiles_in(self.whole().cells())? > MOST_COUNTED => {
                (self.count_roughly(tree, context)?, 1.0)
            }
            (None, _) => (self.count(board, context)?, 1.0),
        };
        let density = move |(sum, area): (u64, f32)| (sum as f32 / (area * live_weight)).min(1.0);
        Ok(sums.into_iter().zip(self.areas()).map(density))
    }

    /// Estimates the live cells under each pixel (bin) of a picture of a vast quadtree. A node that
    /// is much smaller than a bin is not divided: all its cells count for the bin that holds its
    /// middle.
    fn count_roughly(&self, tree: &Quadtree, context: &Context) -> Result<Vec<u64>> {
        /// A bin counts as oblong if one side is more than this many times the other.
        const OBLONG: u64 = 8;
        let cells = self.cells();
        let all = self.clone();
        let width = cells.width / self.across() as u64;
        let height = cells.height / (self.rows.end - self.rows.start);
        // An oblong bin would hold too many nodes as small as its short side. So each row or column
        // of such bins is cropped out of the tree, and counted with larger nodes.
        let (lines, side): (Vec<_>, _) = if width / OBLONG > height {
            (all.rows.map(|row| Self { rows: row..row + 1, ..self.clone() }).collect(), width)
        } else if height / OBLONG > width {
            (all.columns.map(|at| Self { columns: at..at + 1, ..self.clone() }).collect(), height)
        } else {
            (vec![all], width.min(height))
        };
        let mut counts = vec![0; self.len()];
        for area in lines.iter().map(Self::cells) {
            if area.contains(tree.bounds()) {
                self.add_squares(tree, side / 4, &mut counts)?;
            } else {
                self.add_squares(&tree.cropped(area, context)?, side / 4, &mut counts)?;
            }
        }
        Ok(counts)
    }

    /// Adds the live cells of `tree` to `counts`, which has a number for each pixel (bin) of this
    /// part of the picture. The tree must lie within that part. A node whose side is `finest` or
    /// less is not divided.
    fn add_squares(&self, tree: &Quadtree, finest: u64, counts: &mut [u64]) -> Result<()> {
        let Frame { columns, rows } = self.frame;
        let bin_at = |x, y| self.index(columns.bin_of_cell(x), rows.bin_of_cell(y));
        tree.walk(tree.bounds(), |node, _, part| {
            let is_in_one_bin =
                bin_at(part.x, part.y) == bin_at(part.right() - 1, part.bottom() - 1);
            let is_counted = is_in_one_bin || 1 << node.level <= finest || node.level == LEAF_LEVEL;
            if is_counted {
                let middle_x = part.x + (part.width / 2) as i64;
                let middle_y = part.y + (part.height / 2) as i64;
                counts[bin_at(middle_x, middle_y)] += node.population as u64;
            }
            Ok(!is_counted)
        })
    }

    /// Counts exactly the live cells in each bin (a pixel, or a cell when zoomed in) of this part
    /// of the picture, on all threads. The counts are in reading order, and include dying cells.
    pub fn count(&self, board: &Snapshot, context: &Context) -> Result<Vec<u64>> {
        let counts: Vec<AtomicU64> = (0..self.len()).map(|_| AtomicU64::new(0)).collect();
        let add =
            |column, row, cells| _ = counts[self.index(column, row)].fetch_add(cells, Relaxed);
        let fetch = |part: &Part| {
            if self.only_bin_of(part).is_none() {
                board.prefetch(&part.block);
            }
        };
        visit_in_parallel(live_parts(board, self.cells()), context, fetch, |part| {
            match self.only_bin_of(part) {
                Some((column, row)) => add(column, row, part.block.population()),
                None => self.count_part(part, &board.read_block(&part.block)?, add),
            }
            context.monitor().advance(part.bytes());
            Ok(())
        })?;
        Ok(counts.into_iter().map(AtomicU64::into_inner).collect())
    }

    /// Returns the column and row of the one pixel (bin) under which all of a block's live cells
    /// lie, if there is one. Such a block need not be read, because the index has its population.
    fn only_bin_of(&self, part: &Part) -> Option<(u64, u64)> {
        let Frame { columns, rows } = self.frame;
        let rect = part.rect;
        let bin_at = |x, y| (columns.bin_of_cell(x), rows.bin_of_cell(y));
        let bin = bin_at(rect.x, rect.y);
        (part.is_whole() && bin == bin_at(rect.right() - 1, rect.bottom() - 1)).then_some(bin)
    }

    /// Counts the live cells that one block adds to each pixel (bin) of the picture, and passes the
    /// column, row and number to `add`. The block's packed `cells` are first turned as they are
    /// seen, since a seam may mirror them.
    fn count_part(&self, part: &Part, cells: &[u8], add: impl Fn(u64, u64, u64)) {
        let shape = part.block.shape;
        let whole = Rect::new(0, 0, shape.rect.width, shape.rect.height);
        let turned = Excerpt::new(cells, shape.stride, whole).turned(part.orientation);
        self.count_rows(&turned.cells, turned.stride, part.corner, part.rect, add);
    }

    /// Counts the live cells that a bitmap adds to each pixel (bin) of the picture. The bitmap's
    /// top-left is at `corner`, and it must lie within this part of the picture. `add` gets the
    /// column and row of each bin that has live cells, and their number.
    pub fn count_bitmap(&self, cells: &Bitmap, corner: Point, add: impl Fn(u64, u64, u64)) {
        self.count_rows(cells.bytes(), cells.stride(), corner, Rect::at(corner, cells.size()), add);
    }

    /// Counts the live cells of `area` under each pixel (bin) of the picture, and passes the
    /// column, row and number to `add`. `cells` holds packed rows of `stride` bytes whose top-left
    /// is at `corner`.
    fn count_rows(
        &self,
        cells: &[u8],
        stride: usize,
        corner: Point,
        area: Rect,
        add: impl Fn(u64, u64, u64),
    ) {
        let slices = self.slices_of(area, corner);
        let offset_of = |y: i64| (y - corner.y) as usize * stride;
        kernel::accelerated(
            #[inline(always)]
            || {
                for (row, band) in self.frame.rows.divide(area.y..area.bottom()) {
                    let words = cells[offset_of(band.start)..offset_of(band.end)].as_chunks().0;
                    for &WordSlice { word, mask, column } in &slices {
                        let (mut alive, mut at) = (0, word);
                        while let Some(&word) = words.get(at) {
                            alive += u64::from((u64::from_le_bytes(word) & mask).count_ones());
                            at += stride / 8;
                        }
                        if alive > 0 {
                            add(column, row, alive);
                        }
                    }
                }
            },
        );
    }

    /// Works out which bits of a packed row fall in each column of the picture, for the width of
    /// `area`. The rows' first cell is at `corner`.
    pub(super) fn slices_of(&self, area: Rect, corner: Point) -> Vec<WordSlice> {
        let mut slices = Vec::new();
        for (column, cells) in self.frame.columns.divide(area.x..area.right()) {
            let [start, end] = [cells.start, cells.end].map(|x| (x - corner.x) as usize);
            slices.extend(word_masks(start..end).map(|(word, mask)| WordSlice {
                word,
                mask,
                column,
            }));
        }
        slices
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::Size;
    use crate::rule::Rule;
    use crate::testing::samples;

    #[test]
    fn each_bin_counts_exactly_its_own_cells_at_any_scale() {
        let mut random = fastrand::Rng::with_seed(3);
        let context = Context::for_tests();
        for round in 0..200 {
            let (grid, cells) = samples::random_board(&mut random);
            let board = samples::board(grid, Rule::LIFE, &cells, &context);
            let view = samples::random_rect(board.view().inflated(20), &mut random);
            let longest = random.choice([3, 30, 400]).unwrap();
            let size = Size::new(random.u64(1..longest), random.u64(1..longest));
            let frame = Frame::new(view, size);
            let piece = (random.u64(..size.width)..size.width, 0..random.u64(1..=size.height));
            let bins = Bins::under(frame, &piece.0, &piece.1, 0);

            let mut expected = vec![(0, 0.0); bins.areas().count()];
            for cell in samples::every_cell(bins.cells()) {
                let bin =
                    bins.index(frame.columns.bin_of_cell(cell.x), frame.rows.bin_of_cell(cell.y));
                expected[bin].0 += u64::from(cells.contains(&samples::wrapped(&grid, cell)));
                expected[bin].1 += 1.0;
            }
            let counts = bins.count(&board, &context).unwrap().into_iter().zip(bins.areas());
            assert_eq!(counts.collect::<Vec<_>>(), expected, "round {round}");
        }
    }
}
