//! Converting between boards and quadtrees. A scratch board may hold a tree in place of blocks, as
//! the store's [`DrawnCells`]. Such a board is read like any other, and is expanded only if it is
//! to be changed.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use super::excerpt::excerpt;
use super::{LEAF_LEVEL, MAX_LEVEL, Quadtree, TreeBuilder};
use crate::cells::bits::word_at;
use crate::cells::{Axis, Bitmap, Point, Rect, Size};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::store::{BlockId, BlockRange, DrawnCells, Entry, Facts, Grid, Snapshot, Store};

/// The root of a tree that is made from a board is at least 2 to this power cells square.
const SMALLEST_ROOT: u32 = 6;
/// A board is read into a tree in squares whose side is 2 to this power.
const READ_LEVEL: u32 = 10;

/// Returns the tree that `board` holds in place of blocks, if it holds one.
pub fn tree_of(board: &Snapshot) -> Option<&Quadtree> {
    let cells: &dyn Any = &**board.drawn_cells()?;
    cells.downcast_ref()
}

/// Returns the tree of [`tree_of`], as a handle that can outlast the board.
fn shared_tree_of(board: &Snapshot) -> Option<Arc<Quadtree>> {
    let cells: Arc<dyn Any + Send + Sync> = board.drawn_cells()?.clone();
    cells.downcast().ok()
}

impl DrawnCells for Quadtree {
    /// Returns the file that the tree comes from, for messages.
    fn name(&self) -> &Path {
        &self.name
    }

    /// Returns the number of live cells in the tree.
    fn population(&self) -> u64 {
        self.root.population as u64
    }

    /// Returns the smallest rectangle around the tree's live cells.
    fn bounds(&self) -> Rect {
        Quadtree::bounds(self)
    }

    /// Returns the smallest rectangle around the live cells of `area`, by cropping the tree to it.
    fn bounds_within(&self, area: Rect, context: &Context) -> Result<Rect> {
        if area.contains(self.bounds()) {
            return Ok(self.bounds());
        }
        Ok(self.cropped(area, context)?.bounds())
    }

    /// Estimates, erring upwards, how many blocks of `grid` the tree has live cells in.
    fn most_entries(&self, grid: &Grid) -> u64 {
        self.root.tiles.min(grid.blocks_over(self.bounds()).count())
    }

    /// Lists the blocks in `range` in which the tree has live cells, as a board's index would.
    fn entries(
        &self,
        grid: Grid,
        range: BlockRange,
    ) -> Box<dyn Iterator<Item = Result<Entry>> + '_> {
        Box::new(entries(self, grid, range))
    }

    /// Adds the tree's live cells in `area` to packed rows of `stride` bytes.
    fn draw(&self, area: Rect, cells: &mut [u8], stride: usize) -> Result<()> {
        Quadtree::draw(self, area, cells, stride)
    }

    /// Estimates the least disk space that `area` of the tree would take as stored blocks.
    fn disk_bytes_in(&self, area: Rect) -> Result<u64> {
        Quadtree::disk_bytes_in(self, area)
    }

    /// Fails, in the name of `file`, if `area` has too much life to be expanded into blocks.
    fn check_expandable(&self, area: Rect, file: &Path) -> Result<()> {
        Quadtree::check_expandable(self, area, file)
    }
}

/// Returns the cells of `area` as a tree whose root lies where Golly would put it, if Golly's 0,0
/// is the cell `origin`. `give_up` is asked now and then, and the result is `None` if it returns
/// `true`.
pub fn to_tree(
    board: &Snapshot,
    area: Rect,
    origin: Point,
    context: &Context,
    give_up: &dyn Fn() -> bool,
) -> Result<Option<Arc<Quadtree>>> {
    // A tree that the board already holds will do if it lies in the right place and needs no
    // cropping.
    if let Some(tree) = shared_tree_of(board)
        && tree.root.level >= SMALLEST_ROOT
        && tree.corner == root_square(tree.root.level, origin).corner()
        && area.contains(tree.bounds())
    {
        return Ok(Some(tree));
    }
    // Otherwise find the smallest root that holds the live cells, and fill it from the board's tree
    // or from its blocks.
    let area = board.info().bbox.and_then(|live| live.intersection(area)).unwrap_or_default();
    let (level, corner) = root_in_golly(board, area, origin)?;
    if let Some(tree) = tree_of(board) {
        return Ok(Some(Arc::new(excerpt(tree, area, level, corner, context)?)));
    }
    let mut reader = TreeReader { board, area, builder: TreeBuilder::new(context), give_up };
    match reader.read(level, corner)? {
        Some(_) => Ok(Some(Arc::new(reader.builder.finish(corner, board.name())?))),
        None => Ok(None),
    }
}

/// Returns the level and the top-left of the smallest root that holds `area` of `board`, and lies
/// where Golly would put it if Golly's 0,0 is the cell `origin`.
pub fn root_in_golly(board: &Snapshot, area: Rect, origin: Point) -> Result<(u32, Point)> {
    let level =
        (SMALLEST_ROOT..=MAX_LEVEL).find(|&level| root_square(level, origin).contains(area));
    let level = level.ok_or_else(|| {
        Error::data(board.name(), "a quadtree, as in a macrocell file, cannot hold the row -2^60")
    })?;
    Ok((level, root_square(level, origin).corner()))
}

/// Returns the square that Golly gives a root of `level`, if Golly's 0,0 is the cell `origin`.
fn root_square(level: u32, origin: Point) -> Rect {
    Rect::at(Quadtree::corner_in_golly(level), Size::new(1 << level, 1 << level))
        .shifted(origin.x, origin.y)
}

/// Lists the entries of the blocks in `range` in which `tree` has live cells, in reading order.
fn entries(tree: &Quadtree, grid: Grid, range: BlockRange) -> impl Iterator<Item = Result<Entry>> {
    let all = grid.cells_of(&range);
    let mut next = BlockId { row: range.rows.start, column: range.columns.start };
    let mut find = move || {
        while range.contains(next) {
            let block = grid.shape(next).rect;
            let rest = Rect::from_sides(block.x, block.y, all.right(), block.bottom());
            // Skip along this row of blocks to the next block that may have live cells.
            if let Some(x) = tree.first_along(Axis::X, rest)? {
                let id = grid.block_at(Point::new(x, block.y));
                let rect = grid.shape(id).rect;
                let blank = Entry::blank(id, &grid);
                let (population, bounds) = tree.measure(rect)?;
                let is_last = id.column + 1 == range.columns.end;
                next = if is_last {
                    BlockId { row: id.row + 1, column: range.columns.start }
                } else {
                    BlockId { column: id.column + 1, ..id }
                };
                if population > 0 {
                    return Ok(Some(Entry {
                        population: population as u32,
                        bounds: bounds.shifted(-rect.x, -rect.y),
                        ..blank
                    }));
                }
                continue;
            }
            // The rest of the row is empty, so skip down to the next row that may have live cells.
            let below = Rect::from_sides(all.x, block.bottom(), all.right(), all.bottom());
            let Some(y) = tree.first_along(Axis::Y, below)? else { break };
            next = grid.block_at(Point::new(all.x, y));
        }
        Ok(None)
    };
    std::iter::from_fn(move || find().transpose())
}

/// Makes `tree` the cells of `store`, in one commit with these `facts`. Fails if a board cannot
/// hold the tree's coordinates or population. [`Store::commit_drawn`] says when the tree is
/// expanded.
pub fn commit_tree(store: &mut Store, tree: Arc<Quadtree>, facts: Facts) -> Result<()> {
    let generation = facts.generation;
    let refuse =
        |reason| Err(Error::data(&tree.name, format_args!("at generation {generation}, {reason}")));
    if !tree.bounds().is_empty() && !tree.bounds().is_in_range() {
        return refuse("its cells would lie more than 2^60 from the origin");
    }
    if tree.root.population > u64::MAX.into() {
        return refuse("its population would be past 2^64");
    }
    store.commit_drawn(tree, facts)
}

/// Builds a tree from the blocks of a board.
struct TreeReader<'a> {
    board: &'a Snapshot,
    area: Rect,
    builder: TreeBuilder,
    give_up: &'a dyn Fn() -> bool,
}

impl TreeReader<'_> {
    /// Reads a square of the board into the tree, and returns its node's number. The square has a
    /// side of 2^`level` cells and its top-left at `corner`. Returns `None` if `give_up` ended the
    /// work.
    fn read(&mut self, level: u32, corner: Point) -> Result<Option<u32>> {
        let square = Rect::at(corner, Size::new(1 << level, 1 << level));
        let Some(part) = square.intersection(self.area) else { return Ok(Some(0)) };
        let mut blocks = self.board.blocks_alive_in(part);
        if level > READ_LEVEL {
            if blocks.next().transpose()?.is_none() {
                return Ok(Some(0));
            }
            let mut quarters = [0; 4];
            for (number, corner) in quarters.iter_mut().zip(corners(level, corner)) {
                let Some(read) = self.read(level - 1, corner)? else { return Ok(None) };
                *number = read;
            }
            return self.builder.branch(level, quarters).map(Some);
        }
        let around_life = blocks.try_fold(Rect::default(), |around_life, block| {
            block.map(|block| around_life.union(block.bounds()))
        })?;
        let Some(live) = around_life.intersection(part) else { return Ok(Some(0)) };
        if (self.give_up)() {
            return Ok(None);
        }
        let cells = self.board.read_rect(live)?;
        self.cut(&cells, live, level, corner).map(Some)
    }

    /// Builds the tree's node for a square of cells that are in memory, and returns its number. The
    /// square has a side of 2^`level` cells and its top-left at `corner`. `cells` holds the
    /// rectangle `live`, which has all the square's live cells.
    fn cut(&mut self, cells: &Bitmap, live: Rect, level: u32, corner: Point) -> Result<u32> {
        let Some(part) = Rect::at(corner, Size::new(1 << level, 1 << level)).intersection(live)
        else {
            return Ok(0);
        };
        let at = (part.x - live.x) as usize;
        let row = |y: i64| word_at(cells.row((y - live.y) as usize), at / 8) >> (at % 8);
        if level == LEAF_LEVEL {
            let placed = |y| (row(y) << (part.x - corner.x) & 0xFF) << (8 * (y - corner.y));
            return self.builder.leaf((part.y..part.bottom()).map(placed).sum());
        }
        // Most of a sparse pattern's rectangle is empty.
        if level == LEAF_LEVEL + 2 && (part.y..part.bottom()).all(|y| row(y) as u32 == 0) {
            return Ok(0);
        }
        let mut quarters = [0; 4];
        for (number, corner) in quarters.iter_mut().zip(corners(level, corner)) {
            *number = self.cut(cells, live, level - 1, corner)?;
        }
        self.builder.branch(level, quarters)
    }
}

/// Returns the top-left of each quarter of a square whose side is 2^`level`, in reading order.
pub fn corners(level: u32, Point { x, y }: Point) -> [Point; 4] {
    let half = 1 << (level - 1);
    [0, 1, 2, 3].map(|index| Point::new(x + index % 2 * half, y + index / 2 * half))
}
