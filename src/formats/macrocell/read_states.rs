//! Measures and expands the nodes of a macrocell file of more than two states.
//!
//! Such a tree has no leaves. Each of its nodes is kept as a branch, and the four numbers of a node
//! of level 1 are the states of its cells.

use crate::cells::{Point, Rect};
use crate::error::Result;
use crate::formats::import::CellSink;
use crate::hashlife::quadtree::{Node, NodeStore, TILE_LEVEL};

/// The side of the squares in which a tree is expanded.
const TILE_SIDE: usize = 1 << TILE_LEVEL;

/// Returns the measurements of one cell that is not dead, as if it were a node.
pub fn occupied_cell() -> Node {
    let mut cell = Node::default();
    cell.population = 1;
    cell.bounds = Rect::new(0, 0, 1, 1);
    cell.tiles = 1;
    cell
}

/// Gives `sink` the cells of a node of at most [`TILE_LEVEL`], whose top-left is at `corner`.
pub fn expand_tile(
    node: &Node,
    corner: Point,
    nodes: &mut NodeStore,
    sink: &mut CellSink,
) -> Result<()> {
    let mut square = [[0; TILE_SIDE]; TILE_SIDE];
    draw(node, Point::default(), nodes, &mut square)?;
    let live = node.bounds;
    for y in live.y..live.bottom() {
        let states = &square[y as usize][live.x as usize..live.right() as usize];
        sink.add_states(Point::new(corner.x + live.x, corner.y + y), states)?;
    }
    Ok(())
}

/// Sets the states of the cells of `node` in `square`. The node's top-left goes at `corner`.
fn draw(
    node: &Node,
    corner: Point,
    nodes: &mut NodeStore,
    square: &mut [[u8; TILE_SIDE]; TILE_SIDE],
) -> Result<()> {
    if node.level > 1 {
        return nodes.for_each_quarter(node, corner, |quarter, corner, nodes| {
            draw(quarter, corner, nodes, square)
        });
    }
    for (state, offset) in node.quarters() {
        square[(corner.y + offset.y) as usize][(corner.x + offset.x) as usize] = state as u8;
    }
    Ok(())
}
