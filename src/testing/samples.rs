//! Small boards with small blocks, so that tests cross block boundaries everywhere.

use std::collections::HashSet;

use crate::cells::{Edge, Point, Rect, Size};
use crate::context::Context;
use crate::rule::Rule;
use crate::store::{Destination, Grid, Header, Snapshot, Store};
use crate::testing::Matrix;

pub type Cells = HashSet<Point>;

/// Makes a grid of the size of `area`, or an infinite one if `edge` calls for that.
pub fn grid(area: Rect, block: Size, edge: Edge) -> Grid {
    crate::testing::grid(area.size(), block, edge)
}

/// Makes a scratch board with these live cells, which wrap round a torus.
pub fn board(grid: Grid, rule: Rule, cells: &Cells, context: &Context) -> Snapshot {
    let cells: Vec<Point> = cells.iter().map(|&cell| wrapped(&grid, cell)).collect();
    let mut board = Store::create(Destination::Scratch, Header { grid, rule }, context).unwrap();
    let blocks: HashSet<_> = cells.iter().map(|&cell| grid.block_at(cell)).collect();
    super::commit_cells(&mut board, blocks.into_iter(), cells.iter().copied(), 0, context).unwrap();
    assert_eq!(board.info().population, cells.len() as u64);
    board.into_snapshot()
}

/// Returns the place on the board at which a cell is stored, which differs only on a torus.
pub fn wrapped(grid: &Grid, Point { x, y }: Point) -> Point {
    let extent = grid.extent();
    match grid.edge() {
        Edge::Torus => Point::new(x.rem_euclid(extent.right()), y.rem_euclid(extent.bottom())),
        _ => Point::new(x, y),
    }
}

/// Returns whether `cell` lies in `area`.
pub fn holds(area: Rect, cell: Point) -> bool {
    area.contains(Rect::of_cell(cell))
}

pub fn every_cell(area: Rect) -> impl Iterator<Item = Point> {
    (area.y..area.bottom()).flat_map(move |y| (area.x..area.right()).map(move |x| Point::new(x, y)))
}

/// Returns a grid of any edge and block shape, and a few clumps of cells with empty space between
/// them.
pub fn random_board(random: &mut fastrand::Rng) -> (Grid, Cells) {
    let edge = random.choice([Edge::Dead, Edge::Torus, Edge::Grow]).unwrap();
    let mut area = Rect::new(0, 0, random.u64(1..300), random.u64(1..60));
    if edge == Edge::Grow {
        area = area.shifted(random.i64(-150..50), random.i64(-30..10));
    }
    let block = Size::new(64 * random.u64(1..3), random.choice([7, 16]).unwrap());
    let mut cells = Cells::new();
    for _ in 0..random.u8(..5) {
        let clump = random_rect(area, random);
        cells.extend(every_cell(clump).filter(|_| random.u8(..3) == 0));
    }
    (grid(area, block, edge), cells)
}

pub fn random_rect(within: Rect, random: &mut fastrand::Rng) -> Rect {
    let (x, y) = (random.i64(within.x..within.right()), random.i64(within.y..within.bottom()));
    Rect::from_sides(x, y, random.i64(x..within.right()) + 1, random.i64(y..within.bottom()) + 1)
}

/// Returns the live cells of a whole board.
pub fn cells_of(board: &Snapshot) -> Cells {
    let view = board.view();
    let matrix = Matrix::read(board, view);
    matrix.live_cells().map(|at| Point::new(at.x + view.x, at.y + view.y)).collect()
}
