//! Small boards whose cells have states, for the tests of pictures.

use fastrand::Rng;

use crate::cells::{Edge, Point, Rect, Size};
use crate::context::Context;
use crate::rule::Rule;
use crate::store::{Destination, Header, Snapshot, Store};
use crate::testing::samples::random_rect;
use crate::testing::{Matrix, grid};

/// A scratch board with small blocks, and a plain record of its cells.
pub struct StateBoard {
    pub board: Snapshot,
    cells: Matrix,
}

impl StateBoard {
    /// Makes a board with dead edges that has exactly these `rows` of states.
    pub fn of_rows(rule: &str, rows: &[&[u8]]) -> Self {
        let cells = Matrix(rows.iter().map(|row| row.to_vec()).collect());
        Self::new(rule.parse().unwrap(), Edge::Dead, cells, 0)
    }

    /// Makes a board with one of the `edges`, and a few clumps of cells in all the rule's states,
    /// at an odd or an even generation.
    pub fn random(rule: Rule, edges: &[Edge], random: &mut Rng) -> Self {
        let edge = *random.choice(edges).unwrap();
        let width = random.u64(12..100);
        let height = if edge == Edge::Sphere { width } else { random.u64(12..40) };
        let mut cells = Matrix::empty(Size::new(width, height));
        for _ in 0..3 {
            let clump = random_rect(cells.area(), random);
            cells.stamp(&Matrix::random(clump.size(), 0.5, random), clump.corner());
        }
        Self::new(rule, edge, cells.aged(rule.states(), random), random.u64(..2))
    }

    /// Returns the state that is seen at `cell`, which may lie across a seam or beyond a wall.
    pub fn state(&self, cell: Point) -> u8 {
        let stored = self.board.grid().topology().areas(Rect::of_cell(cell)).next();
        let stored = stored.filter(|&stored| self.cells.area().contains(stored));
        stored.map_or(0, |Rect { x, y, .. }| self.cells.0[y as usize][x as usize])
    }

    /// Commits `cells` to a new board as this `generation`.
    fn new(rule: Rule, edge: Edge, cells: Matrix, generation: u64) -> Self {
        let context = Context::for_tests();
        let block = Size::new(64, if edge == Edge::Sphere { 33 } else { 16 });
        let header = Header::new(grid(cells.size(), block, edge), rule).unwrap();
        let mut board = Store::create(Destination::Scratch, header, &context).unwrap();
        cells.commit_to(&mut board, generation, &context).unwrap();
        Self { board: board.into_snapshot(), cells }
    }
}
