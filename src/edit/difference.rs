//! Comparing two boards cell by cell, whatever their sizes, origins and block shapes.

use parking_lot::Mutex;

use crate::cells::{Edge, Point, Rect, Size, bits};
use crate::context::{Context, Unit};
use crate::edit::blocks_touched;
use crate::error::{Error, Result};
use crate::kernel;
use crate::rule::Rule;
use crate::store::{
    Destination, Entry, Facts, Header, Part, Snapshot, Store, live_bytes, live_parts,
    visit_in_parallel,
};

/// Two boards, laid over each other. Each is dead beyond its sides, even a torus.
#[derive(Clone, Copy)]
pub struct Overlay<'a> {
    /// The board whose coordinates count.
    pub first: &'a Snapshot,
    /// The board that is laid over the first.
    pub second: &'a Snapshot,
    /// What is added to the coordinates of the second board.
    pub offset: Point,
    /// The rectangle to compare, or `None` to compare everything.
    pub rect: Option<Rect>,
}

/// The cells that are in different states on two boards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The number of cells that differ, which is at least one.
    pub cells: u64,
    /// The smallest rectangle around the cells that differ.
    pub bbox: Rect,
    /// The first cell that differs, in reading order.
    pub first: Point,
}

impl Mismatch {
    /// Summarizes the live cells in rows of `stride` bytes whose top-left is at `corner`. Returns
    /// `None` if there are none.
    fn among(cells: &[u8], stride: usize, corner: Point) -> Option<Self> {
        let (count, bounds) = kernel::survey(cells, stride)?;
        let top_row = &cells[bounds.y as usize * stride..][..stride];
        let (index, byte) = top_row.iter().enumerate().find(|&(_, &byte)| byte != 0)?;
        let x = index as i64 * 8 + i64::from(byte.trailing_zeros());
        let bbox = bounds.shifted(corner.x, corner.y);
        Some(Self { cells: count.into(), bbox, first: Point::new(corner.x + x, bbox.y) })
    }

    /// Joins the summaries of two sets of cells that do not overlap.
    fn merged(self, other: Self) -> Self {
        Self {
            cells: self.cells + other.cells,
            bbox: self.bbox.union(other.bbox),
            first: std::cmp::min_by_key(self.first, other.first, |cell| (cell.y, cell.x)),
        }
    }
}

/// One of the two boards, with the offset at which it lies in the comparison.
#[derive(Clone, Copy)]
struct PlacedBoard<'a> {
    board: &'a Snapshot,
    offset: Point,
}

impl<'a> PlacedBoard<'a> {
    /// Returns the rectangle of the board that lies under `area`. It is cut to the board, which
    /// stops a torus from wrapping.
    fn stored(self, area: Rect) -> Rect {
        let area = area.shifted(-self.offset.x, -self.offset.y);
        area.intersection(self.board.grid().extent()).unwrap_or_default()
    }

    /// Converts a rectangle from the board's coordinates to those of the comparison.
    fn placed(self, stored: Rect) -> Rect {
        stored.shifted(self.offset.x, self.offset.y)
    }

    /// Lists the parts of `area` in which this board's blocks may have live cells, in the
    /// coordinates of the comparison.
    fn parts(self, area: Rect) -> impl Iterator<Item = Result<Part>> + use<'a> {
        live_parts(self.board, self.stored(area)).map(move |part| {
            let part @ Part { block, rect, .. } = part?;
            let corner = self.placed(block.shape.rect).corner();
            Ok(Part { corner, rect: self.placed(rect), ..part })
        })
    }

    /// Flips each bit of `planes` that lies in `area` and is set on this board. Each of `planes`
    /// holds the rows of `window`. Any further planes of the board are left out.
    fn flip(self, planes: &mut [&mut [u8]], window: Rect, area: Rect) -> Result<()> {
        for part in self.parts(window.intersection(area).unwrap_or_default()) {
            let part = part?;
            let block = self.board.read_block(&part.block)?;
            let sources = block.all_planes().chunks_exact(part.block.shape.bytes);
            for (cells, source) in planes.iter_mut().zip(sources) {
                flip_part(cells, window, &part, source);
            }
        }
        Ok(())
    }
}

impl<'a> Overlay<'a> {
    /// Lays two boards over each other so that cells with the same coordinates are compared.
    #[cfg(test)]
    pub fn new(first: &'a Snapshot, second: &'a Snapshot) -> Self {
        Self { first, second, offset: Point::default(), rect: None }
    }

    /// Returns how the boards differ, or `None` if they do not.
    pub fn measure(&self, context: &Context) -> Result<Option<Mismatch>> {
        let [first, second] = self.placed_boards();
        let area = self.area();
        context.monitor().begin("comparing", self.live_bytes(first)?, Unit::Bytes);
        let total = Mutex::new(None);
        let add = |cells: &[u8], window: Rect| {
            if let Some(found) = Mismatch::among(cells, stride_of(window), window.corner()) {
                let mut total = total.lock();
                *total = Some(total.map_or(found, |total| found.merged(total)));
            }
        };

        // The first stage compares everything that lies under a live block of the first board.
        let fetch = |part: &Part| {
            self.first.prefetch(&part.block);
            for under in second.parts(window_of(part)).flatten() {
                self.second.prefetch(&under.block);
            }
        };
        visit_in_parallel(self.blocks_of_first(), context, fetch, |part| {
            let window = window_of(part);
            let mut cells = vec![0; part.block.shape.bytes];
            self.mark_differences(&mut cells, window, area)?;
            add(&cells, window);
            context.monitor().advance(part.bytes());
            Ok(())
        })?;

        // The second stage adds the cells of the second board that lie under no such block.
        let is_covered = |part: &Part| {
            let mut blocks = self.first.live_blocks(part.rect).flatten();
            blocks.any(|block| block.shape.rect.contains(part.rect))
        };
        let uncovered = second.parts(area).filter(|part| !part.as_ref().is_ok_and(is_covered));
        let fetch = |part: &Part| self.second.prefetch(&part.block);
        visit_in_parallel(uncovered, context, fetch, |part| {
            let window = window_of(part);
            let mut cells = vec![0; part.block.shape.bytes];
            second.flip(&mut [&mut cells], window, area)?;
            for block in self.first.live_blocks(part.rect) {
                clear(&mut cells, window, block?.shape.rect);
            }
            add(&cells, window);
            Ok(())
        })?;
        Ok(total.into_inner())
    }

    /// Makes an unpublished two-state board whose live cells are the ones that differ.
    pub fn to_board(self, destination: Destination, context: &Context) -> Result<Store> {
        let placed_boards = self.placed_boards();
        let area = self.area();
        let header = self.header().map_err(|reason| {
            Error::data(self.second.path(), format_args!("no board holds the difference: {reason}"))
        })?;
        let mut board = Store::create(destination, header, context)?;
        let touched = || {
            let parts = placed_boards.into_iter().flat_map(|placed| placed.parts(area));
            blocks_touched(parts.map(|part| Ok(part?.rect)), header.grid)
        };
        let bytes =
            touched().map(|id| Ok(header.grid.shape(id?).bytes as u64)).sum::<Result<_>>()?;
        context.monitor().begin("writing the difference", bytes, Unit::Bytes);
        let mut transaction = board.begin()?;
        transaction.rewrite(touched(), context, |_, id, cells| {
            self.mark_differences(cells, header.grid.shape(id).rect, area)
        })?;
        transaction
            .commit(Facts { generation: self.first.info().generation, ..Facts::default() })?;
        Ok(board)
    }

    /// Sets each of `cells` that lies in `area` and has different states on the two boards. `cells`
    /// holds the rows of `window`, and must start as zeros.
    fn mark_differences(&self, cells: &mut [u8], window: Rect, area: Rect) -> Result<()> {
        let plane_bytes = cells.len();
        let age_planes = self.first.grid().planes().max(self.second.grid().planes()) - 1;
        let mut ages = vec![0; age_planes * plane_bytes];
        let mut planes = vec![&mut *cells];
        planes.extend(ages.chunks_exact_mut(plane_bytes));
        for board in self.placed_boards() {
            board.flip(&mut planes, window, area)?;
        }
        for plane in ages.chunks_exact(plane_bytes) {
            for (differing, flips) in cells.iter_mut().zip(plane) {
                *differing |= flips;
            }
        }
        Ok(())
    }

    /// Returns the first and the second board, each with its offset in the comparison.
    fn placed_boards(&self) -> [PlacedBoard<'a>; 2] {
        [
            PlacedBoard { board: self.first, offset: Point::default() },
            PlacedBoard { board: self.second, offset: self.offset },
        ]
    }

    /// Returns the rectangle that is compared, in the first board's coordinates.
    fn area(&self) -> Rect {
        let [first, second] = self.placed_boards().map(|one| one.placed(one.board.view()));
        self.rect.unwrap_or(first.union(second))
    }

    /// Lists every live block of the first board that the compared rectangle touches, even if only
    /// at dead cells.
    fn blocks_of_first(&self) -> impl Iterator<Item = Result<Part>> + use<'a> {
        let grid = self.first.grid();
        self.placed_boards()[0].parts(grid.cells_of(&grid.blocks_over(self.area())))
    }

    /// Returns the bytes of one board's live blocks in the compared area, for progress reports.
    fn live_bytes(&self, placed: PlacedBoard) -> Result<u64> {
        live_bytes(placed.board, placed.stored(self.area()))
    }

    /// Returns the header for a board of the differences. It has the grid of a bounded input that
    /// holds both boards if there is one, and otherwise is the infinite plane.
    fn header(&self) -> Result<Header, String> {
        let own_rule = self.first.info().rule;
        // The result only marks cells, and two states let every format hold it.
        let rule = if own_rule.states() == 2 { own_rule } else { Rule::LIFE };
        let everything = Self { rect: None, ..*self }.area();
        for PlacedBoard { board, .. } in self.placed_boards() {
            let grid = *board.grid();
            let holds_both = grid.edge() != Edge::Grow && grid.extent().contains(everything);
            if holds_both && let Ok(header) = Header::new(grid, rule.on_edge(grid.edge())) {
                return Ok(header);
            }
        }
        if !self.area().intersection(everything).unwrap_or_default().is_in_range() {
            return Err("its cells would lie more than 2^60 from the origin".into());
        }
        let rule = if rule.fills_empty_space() { Rule::LIFE } else { rule };
        Header::standard(Size::default(), rule, Edge::Grow)
    }
}

/// Returns the rectangle in which the whole block of `part` appears.
fn window_of(part: &Part) -> Rect {
    Rect::at(part.corner, part.block.shape.rect.size())
}

/// Returns the bytes in a row of `window`, which is padded to whole 64-bit words.
fn stride_of(window: Rect) -> usize {
    window.width.div_ceil(64) as usize * 8
}

/// Flips each bit of `cells` that is set in one plane of `part`. `cells` holds the rows of
/// `window`, and `source` is that plane of the part's whole block.
fn flip_part(cells: &mut [u8], window: Rect, part: &Part, source: &[u8]) {
    let stride = stride_of(window);
    let Part { corner, rect, block: Entry { shape, .. }, .. } = *part;
    if part.is_whole() && corner == window.corner() && shape.stride == stride {
        xor_into(cells, source);
        return;
    }
    let to = (rect.x - window.x) as usize;
    let from = (rect.x - corner.x) as usize;
    let mut moved = vec![0; stride];
    for y in rect.y..rect.bottom() {
        let row = &source[(y - corner.y) as usize * shape.stride..][..shape.stride];
        moved.fill(0);
        bits::or_cells(&mut moved, to, row, from, rect.width as usize);
        xor_into(&mut cells[(y - window.y) as usize * stride..], &moved);
    }
}

/// Flips each bit of `target` that is set in `source`.
fn xor_into(target: &mut [u8], source: &[u8]) {
    kernel::accelerated(
        #[inline(always)]
        || target.iter_mut().zip(source).for_each(|(byte, other)| *byte ^= other),
    );
}

/// Kills the cells that lie in `area`. `cells` holds the rows of `window`.
fn clear(cells: &mut [u8], window: Rect, area: Rect) {
    let area = area.intersection(window).unwrap_or(Rect::new(window.x, window.y, 0, 0));
    let rows = cells.chunks_exact_mut(stride_of(window)).skip((area.y - window.y) as usize);
    for row in rows.take(area.height as usize) {
        bits::set_cells(row, (area.x - window.x) as usize, area.width as usize, false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::samples::{self, Cells};

    #[test]
    fn any_two_layouts_differ_exactly_where_their_cells_do() {
        let mut random = fastrand::Rng::with_seed(6);
        let context = Context::for_tests();
        for round in 0..300 {
            let (grids, cells): (Vec<_>, Vec<_>) =
                (0..2).map(|_| samples::random_board(&mut random)).unzip();
            let [first, second] =
                [0, 1].map(|side| samples::board(grids[side], Rule::LIFE, &cells[side], &context));
            let mut overlay = Overlay::new(&first, &second);
            if random.bool() {
                overlay.offset = Point::new(random.i64(-70..70), random.i64(-9..9));
            }
            let area = Rect::new(-300, -50, 800, 200);
            overlay.rect = random.bool().then(|| samples::random_rect(area, &mut random));

            let Point { x, y } = overlay.offset;
            let moved: Cells = cells[1].iter().map(|at| Point::new(at.x + x, at.y + y)).collect();
            let mut differing = &cells[0] ^ &moved;
            differing.retain(|&cell| samples::holds(overlay.rect.unwrap_or(area), cell));
            let alone = |&cell: &Point| Mismatch {
                cells: 1,
                bbox: Rect::new(cell.x, cell.y, 1, 1),
                first: cell,
            };
            let expected = differing.iter().map(alone).reduce(Mismatch::merged);

            assert_eq!(overlay.measure(&context).unwrap(), expected, "round {round}");
            let written = overlay.to_board(Destination::Scratch, &context).unwrap();
            assert_eq!(samples::cells_of(&written), differing, "round {round}");
            assert_eq!(Overlay::new(&first, &first).measure(&context).unwrap(), None);
        }
    }
}
