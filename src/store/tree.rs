//! Boards and quadtrees. A scratch board may hold a tree in place of blocks. It is then read like any
//! other, a block at a time as they are asked for, and is expanded only if it is to be changed.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::index::Index;
use super::read::snapshot::Blocks;
use super::{BlockId, BlockRange, Entry, Facts, Grid, Only, Settled, Snapshot, Store};
use crate::cells::bits::word_at;
use crate::cells::{Axis, Bitmap, Point, Rect, Size};
use crate::context::{Context, Monitor};
use crate::error::{Error, Result};
use crate::quadtree::{Builder, LEAF_LEVEL, MAX_LEVEL, Quadtree};

/// The least level of a root.
const SMALLEST_ROOT: u32 = 6;
/// The level of the squares whose cells are read at once.
const READ_LEVEL: u32 = 10;

impl Snapshot {
    /// The tree that it holds in place of blocks.
    pub fn tree(&self) -> Option<&Arc<Quadtree>> {
        if let Blocks::Tree(tree) = &self.blocks { Some(tree) } else { None }
    }

    /// What messages call its cells.
    pub fn name(&self) -> &Path {
        self.tree().map_or(self.path(), |tree| &tree.name)
    }

    /// The cells of `area` as a tree that lies as Golly's do, if Golly's 0,0 is the cell `origin`.
    /// `None` means that `give_up` said so.
    pub fn to_tree(
        &self,
        area: Rect,
        origin: Point,
        context: &Context,
        give_up: &dyn Fn() -> bool,
    ) -> Result<Option<Arc<Quadtree>>> {
        let square = |level| {
            Rect::at(Quadtree::corner_in_golly(level), Size::new(1 << level, 1 << level))
                .shifted(origin.x, origin.y)
        };
        if let Some(tree) = self.tree()
            && tree.root.level >= SMALLEST_ROOT
            && tree.corner == square(tree.root.level).corner()
            && area.contains(tree.bounds())
        {
            return Ok(Some(tree.clone()));
        }
        let area = self.info().bbox.and_then(|live| live.intersection(area)).unwrap_or_default();
        let level = (SMALLEST_ROOT..=MAX_LEVEL).find(|&level| square(level).contains(area));
        let level = level.ok_or_else(|| {
            Error::data(
                self.name(),
                "a quadtree, as in a macrocell file, cannot hold the row -2^60",
            )
        })?;
        if let Some(tree) = self.tree() {
            return Ok(Some(Arc::new(tree.excerpt(
                area,
                level,
                square(level).corner(),
                context,
            )?)));
        }
        let mut reader = TreeReader { board: self, area, builder: Builder::new(context), give_up };
        match reader.read(level, square(level).corner())? {
            Some(_) => {
                Ok(Some(Arc::new(reader.builder.finish(square(level).corner(), self.name())?)))
            }
            None => Ok(None),
        }
    }
}

/// The entries of the blocks in `range` that have live cells, in reading order.
pub fn entries(
    tree: &Quadtree,
    grid: Grid,
    range: BlockRange,
) -> impl Iterator<Item = Result<Entry>> {
    let (all, mut next) =
        (grid.cells_of(&range), BlockId { row: range.rows.start, column: range.columns.start });
    let mut find = move || {
        while range.contains(next) {
            let block = grid.shape(next).rect;
            let rest = Rect::from_sides(block.x, block.y, all.right(), block.bottom());
            if let Some(x) = tree.first_along(Axis::X, rest)? {
                let id = grid.block_at(Point::new(x, block.y));
                let (rect, blank) = (grid.shape(id).rect, Entry::blank(id, &grid));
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
            let below = Rect::from_sides(all.x, block.bottom(), all.right(), all.bottom());
            let Some(y) = tree.first_along(Axis::Y, below)? else { break };
            next = grid.block_at(Point::new(all.x, y));
        }
        Ok(None)
    };
    std::iter::from_fn(move || find().transpose())
}

impl Store {
    /// Makes `tree` the cells of `generation`, in one commit. Only a board with a name expands it, and
    /// gives that up if it is asked to stop and cannot finish soon.
    pub fn commit_tree(&mut self, tree: Arc<Quadtree>, generation: u64) -> Result<()> {
        self.commit_tree_with(tree, Facts { generation, ..self.facts() })
    }

    /// As [`commit_tree`](Self::commit_tree), for a commit that changes other facts too.
    pub fn commit_tree_with(&mut self, tree: Arc<Quadtree>, facts: Facts) -> Result<()> {
        let generation = facts.generation;
        let refuse = |cause| {
            Err(Error::data(&tree.name, format_args!("at generation {generation}, {cause}")))
        };
        if !tree.bounds().is_empty() && !tree.bounds().is_in_range() {
            return refuse("its cells would lie more than 2^60 from the origin");
        }
        if tree.root.population > u64::MAX.into() {
            return refuse("its population would be past 2^64");
        }
        let facts = Facts { settled: Settled::Unknown, ..facts };
        if !self.storage.is_scratch() || self.is_on_trial() {
            return self.expand(&tree, facts);
        }
        let slot = &mut self.snapshot.slot;
        (slot.facts, slot.root, slot.unfinished) = (facts, None, None);
        self.snapshot.blocks = Blocks::Tree(tree);
        Ok(())
    }

    /// Turns the tree that it holds into blocks.
    pub fn expand_own(&mut self, tree: Arc<Quadtree>) -> Result<Index> {
        self.snapshot.blocks =
            Blocks::Indexed(Index::new(self.storage.clone(), *self.grid(), None));
        self.expand(&tree, self.facts())
            .inspect_err(|_| self.snapshot.blocks = Blocks::Tree(tree.clone()))?;
        self.index()
    }

    fn expand(&mut self, tree: &Quadtree, facts: Facts) -> Result<()> {
        let (grid, monitor, mut grace) = (*self.grid(), self.monitor.clone(), Grace::default());
        let name = if self.storage.is_scratch() { &tree.name } else { self.path() };
        tree.check_expandable(tree.bounds(), name)?;
        let mut transaction = self.begin()?;
        transaction.require_space(tree.disk_bytes_in(tree.bounds())?)?;
        let (old, mut cells) = (transaction.base_of_pass(), Vec::new());
        for entry in old.entries(grid.blocks(), Only::All) {
            transaction.record([Entry::blank(entry?.id, &grid)])?;
        }
        for entry in entries(tree, grid, grid.blocks_over(tree.bounds())) {
            grace.check(&*monitor, &old)?;
            let Entry { id, shape, activity, .. } = entry?;
            cells.clear();
            cells.resize(shape.bytes, 0);
            tree.draw(shape.rect, &mut cells, shape.stride)?;
            let written = transaction.writer().write(id, &cells, activity)?;
            transaction.record([written])?;
        }
        transaction.commit(facts)
    }
}

/// Lets a phase of a commit go on for a moment after it was asked to stop, in case it can finish.
#[derive(Default)]
pub struct Grace {
    asked: Option<Instant>,
}

impl Grace {
    /// Fails once that moment is over. The last commit, `board`, then stands.
    pub fn check(&mut self, monitor: &dyn Monitor, board: &Snapshot) -> Result<()> {
        const MOMENT: Duration = Duration::from_secs(1);
        if monitor.stop_requested()
            && self.asked.get_or_insert_with(Instant::now).elapsed() > MOMENT
        {
            let (path, generation) = (board.name().display(), board.info().generation);
            return Err(Error::cancelled(format_args!(
                "{path}: cancelled at generation {generation}"
            )));
        }
        Ok(())
    }
}

struct TreeReader<'a> {
    board: &'a Snapshot,
    area: Rect,
    builder: Builder,
    give_up: &'a dyn Fn() -> bool,
}

impl TreeReader<'_> {
    /// The number of the square at `corner`, unless it has given up.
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
        let hull = blocks
            .try_fold(Rect::default(), |hull, block| block.map(|it| hull.union(it.bounds())))?;
        let Some(live) = hull.intersection(part) else { return Ok(Some(0)) };
        if (self.give_up)() {
            return Ok(None);
        }
        let cells = self.board.read_rect(live)?;
        self.cut(&cells, live, level, corner).map(Some)
    }

    /// The number of a square, whose live cells are among the `cells` of `live`.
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

/// The top-left of each quarter of a square, in reading order.
fn corners(level: u32, Point { x, y }: Point) -> [Point; 4] {
    let half = 1 << (level - 1);
    [0, 1, 2, 3].map(|index| Point::new(x + index % 2 * half, y + index / 2 * half))
}
