//! Tools for tests: matrices of cells to compare with, boards made from them, and counters of work.
//!
//! - `samples` makes boards from sets of points.
//! - `rules` makes random rules of each family.
//! - `chance` is the reference for steps with noise or partial synchrony.

pub mod chance;
pub mod rules;
pub mod samples;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use fastrand::Rng;
use parking_lot::Mutex;

use crate::cells::planes::is_set_in_plane;
use crate::cells::{Edge, Joining, Point, Rect, Size, Topology, bits};
use crate::context::{Context, Monitor};
use crate::kernel::reference;
use crate::rule::{Rule, RuleTable};
use crate::store::{BlockId, Destination, Facts, Grid, Header, Snapshot, Store};

/// Cells as the reference stepper takes them.
#[derive(Clone, PartialEq)]
pub struct Matrix(pub Vec<Vec<u8>>);

impl Matrix {
    pub fn empty(size: Size) -> Self {
        Self(vec![vec![0; size.width as usize]; size.height as usize])
    }

    pub fn random(size: Size, density: f32, random: &mut Rng) -> Self {
        let mut matrix = Self::empty(size);
        for cell in matrix.0.iter_mut().flatten() {
            *cell = u8::from(random.f32() < density);
        }
        matrix
    }

    /// Gives about half of the live cells a random one of the higher `states`.
    pub fn aged(mut self, states: u16, random: &mut Rng) -> Self {
        for cell in self.0.iter_mut().flatten().filter(|cell| **cell != 0) {
            *cell = if random.bool() { 1 } else { random.u16(1..states) as u8 };
        }
        self
    }

    /// Makes a matrix from rows of `.` and `O` with spaces between the rows.
    pub fn picture(rows: &str) -> Self {
        Self(
            rows.split(' ')
                .map(|row| row.bytes().map(|cell| u8::from(cell == b'O')).collect())
                .collect(),
        )
    }

    /// Makes a matrix from rows of packed cells.
    pub fn unpack<'a>(rows: impl Iterator<Item = &'a [u8]>, size: Size) -> Self {
        let unpack =
            |row: &[u8]| (0..size.width as usize).map(|x| row[x / 8] >> (x % 8) & 1).collect();
        Self(rows.take(size.height as usize).map(unpack).collect())
    }

    /// Reads `area` of a board.
    pub fn read(board: &Snapshot, area: Rect) -> Self {
        let planes = board.read_planes(area).unwrap();
        let mut matrix = Self::empty(area.size());
        for (y, row) in matrix.0.iter_mut().enumerate() {
            planes.read_row(y, row);
        }
        matrix
    }

    pub fn size(&self) -> Size {
        Size::new(self.0[0].len() as u64, self.0.len() as u64)
    }

    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size())
    }

    pub fn population(&self) -> u64 {
        self.live_cells().count() as u64
    }

    pub fn live_cells(&self) -> impl Iterator<Item = Point> {
        (0..).zip(&self.0).flat_map(|(y, row)| {
            (0..).zip(row).filter(|&(_, &cell)| cell != 0).map(move |(x, _)| Point::new(x, y))
        })
    }

    /// Returns the matrix turned or mirrored in one of the eight ways. Bit 0 of `way` reverses the
    /// rows, bit 1 reverses the columns, and bit 2 transposes.
    pub fn oriented(&self, way: u8) -> Self {
        let mut rows = self.0.clone();
        if way & 1 != 0 {
            rows.reverse();
        }
        if way & 2 != 0 {
            for row in &mut rows {
                row.reverse();
            }
        }
        if way & 4 != 0 {
            rows = (0..rows[0].len()).map(|x| rows.iter().map(|row| row[x]).collect()).collect();
        }
        Self(rows)
    }

    /// Adds the live cells of `pattern`, wrapping round the sides.
    pub fn stamp(&mut self, pattern: &Self, at: Point) {
        let Size { width, height } = self.size();
        for Point { x, y } in pattern.live_cells() {
            self.0[(at.y + y).rem_euclid(height as i64) as usize]
                [(at.x + x).rem_euclid(width as i64) as usize] = pattern.0[y as usize][x as usize];
        }
    }

    /// Returns the same cells with dead ones around them, to fill `area`.
    pub fn within(&self, area: Rect) -> Self {
        let mut larger = Self::empty(area.size());
        larger.stamp(self, Point::new(-area.x, -area.y));
        larger
    }

    /// Advances with the reference stepper, and returns the population after each generation.
    pub fn step(&mut self, rule: impl Into<Rule>, edge: Edge, generations: u64) -> Vec<u64> {
        self.step_from(rule.into(), edge, 0, generations)
    }

    /// Does the work of [`Self::step`] for cells that are at generation `start`, which matters to a
    /// relative B0 rule.
    pub fn step_from(&mut self, rule: Rule, edge: Edge, start: u64, generations: u64) -> Vec<u64> {
        let step = |generation| {
            reference::step_from(&mut self.0, rule, edge, generation).unwrap();
            self.0.iter().flatten().filter(|&&state| state != 0).count() as u64
        };
        (start..start + generations).map(step).collect()
    }

    /// Packs the part of the matrix that `area` covers into zeroed rows of `stride` bytes.
    pub fn pack(&self, area: Rect, cells: &mut [u8], stride: usize) {
        let Some(part) = area.intersection(self.area()) else { return };
        for (y, x) in
            (part.y..part.bottom()).flat_map(|y| (part.x..part.right()).map(move |x| (y, x)))
        {
            if self.0[y as usize][x as usize] == 1 {
                bits::set_cells(
                    &mut cells[(y - area.y) as usize * stride..],
                    (x - area.x) as usize,
                    1,
                    true,
                );
            }
        }
    }

    /// Makes a published board of these cells, with blocks of size `block`. Small blocks put many
    /// block boundaries in a small board.
    pub fn to_board(
        &self,
        destination: Destination,
        rule: Rule,
        joining: impl Into<Joining>,
        block: Size,
    ) -> crate::Result<Store> {
        let grid = grid(self.size(), block, joining);
        let context = Context::for_tests();
        let mut board = Store::create(destination, Header::new(grid, rule).unwrap(), &context)?;
        self.commit_to(&mut board, 0, &context)?;
        board.publish()?;
        Ok(board)
    }

    /// Commits these cells as `generation` of `board`.
    pub fn commit_to(
        &self,
        board: &mut Store,
        generation: u64,
        context: &Context,
    ) -> crate::Result<()> {
        let blocks = board.grid().blocks_over(self.area()).iter();
        let cells = self.live_cells().map(|cell| (cell, self.0[cell.y as usize][cell.x as usize]));
        commit_states(board, blocks, cells, generation, context)
    }
}

/// Commits `generation` of a test board, in which `blocks` hold the live `cells` and no others.
pub fn commit_cells(
    board: &mut Store,
    blocks: impl Iterator<Item = BlockId>,
    cells: impl Iterator<Item = Point>,
    generation: u64,
    context: &Context,
) -> crate::Result<()> {
    commit_states(board, blocks, cells.map(|cell| (cell, 1)), generation, context)
}

/// Does the work of [`commit_cells`] for cells that each come with their state.
fn commit_states(
    board: &mut Store,
    blocks: impl Iterator<Item = BlockId>,
    cells: impl Iterator<Item = (Point, u8)>,
    generation: u64,
    context: &Context,
) -> crate::Result<()> {
    let grid = *board.grid();
    let mut cells_by_block: BTreeMap<BlockId, Vec<(Point, u8)>> = BTreeMap::new();
    for (cell, state) in cells {
        cells_by_block.entry(grid.block_at(cell)).or_default().push((cell, state));
    }
    let mut transaction = board.begin()?;
    transaction.rewrite(blocks.map(Ok), context, |_, id, bytes| {
        let shape = grid.shape(id);
        for &(cell, state) in cells_by_block.get(&id).into_iter().flatten() {
            for plane in (0..shape.planes).filter(|&plane| is_set_in_plane(state, plane)) {
                let row = &mut bytes[shape.plane(plane)]
                    [(cell.y - shape.rect.y) as usize * shape.stride..];
                bits::set_cells(row, (cell.x - shape.rect.x) as usize, 1, true);
            }
        }
        Ok(())
    })?;
    transaction.commit(Facts { generation, ..Facts::default() })
}

/// A failed comparison prints something short: the size and the first live cells.
impl std::fmt::Debug for Matrix {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let first: Vec<_> = self.live_cells().take(12).map(|cell| cell.to_string()).collect();
        write!(f, "{} with {} live: {}", self.size(), self.population(), first.join(" "))
    }
}

/// Makes a grid with blocks of any size.
pub fn grid(size: Size, block: Size, joining: impl Into<Joining>) -> Grid {
    Grid::new(Topology::new(joining, size).unwrap(), block).unwrap()
}

/// Returns Life half of the time, and otherwise a random rule.
pub fn random_rule(random: &mut Rng) -> Rule {
    match random.u8(..4) {
        0 => RuleTable::from_masks(random.u16(..512), random.u16(..512)).unwrap().into(),
        1 => random_table(random),
        _ => Rule::LIFE,
    }
}

/// Returns a random rule with no symmetry.
pub fn random_table(random: &mut Rng) -> Rule {
    RuleTable::from_fn(|_| random.bool()).into()
}

/// Returns the table of a two-state rule.
pub fn table_of(rule: Rule) -> RuleTable {
    rule.two_state_table().unwrap()
}

/// Lets a test spell a table as it spells a rule.
impl std::str::FromStr for RuleTable {
    type Err = crate::Error;

    fn from_str(text: &str) -> crate::Result<Self> {
        text.parse().map(table_of)
    }
}

/// Makes a temporary directory where syncs cost nothing, if the system has such a place.
pub fn memory_directory() -> tempfile::TempDir {
    tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap()
}

/// Counts of the work that has been done on the blocks of an open file.
#[derive(Default)]
pub struct Effort {
    /// How often each block has been read.
    pub reads: CountsByBlock,
    /// How many rounds of a working set have visited each block.
    pub visits: CountsByBlock,
}

/// A count for each block, to which any thread may add.
#[derive(Default)]
pub struct CountsByBlock(Mutex<BTreeMap<BlockId, u64>>);

impl CountsByBlock {
    pub fn add(&self, ids: &[BlockId]) {
        let mut counts = self.0.lock();
        for &id in ids {
            *counts.entry(id).or_default() += 1;
        }
    }

    /// Returns the counts since the last call, and resets them.
    pub fn take(&self) -> BTreeMap<BlockId, u64> {
        std::mem::take(&mut self.0.lock())
    }
}

/// A monitor that says stop once it has been asked often enough.
pub struct StopAfter(AtomicI64);

impl StopAfter {
    /// Makes a monitor that lets the work go on for the first `count` times that it is asked.
    pub fn questions(count: i64) -> Arc<Self> {
        Arc::new(Self(count.into()))
    }
}

impl Monitor for StopAfter {
    fn stop_requested(&self) -> bool {
        self.0.fetch_sub(1, Relaxed) <= 0
    }
}
