//! Writes a macrocell file of more than two states.
//!
//! Such a file has no leaves of 8 by 8 cells. Its nodes go down to level 1, whose four quarters are
//! the states of cells. Each node is written as soon as it is made, so no tree is kept.

use std::collections::HashMap;

use super::write::{NODE_LINE_BYTES, most_nodes, write_branch, write_heading};
use crate::cells::{Point, Rect, Size};
use crate::context::Unit;
use crate::error::{Cause, Error, Result};
use crate::formats::export::{BoardPart, GollyPattern, Stream};
use crate::hashlife::quadtree::{self, MAX_LEVEL};

/// The board is read in squares whose side is 2 to this power.
const READ_LEVEL: u32 = 9;
/// The side of those squares.
const READ_SIDE: usize = 1 << READ_LEVEL;

/// Writes a whole file, with a line for each different node.
pub fn write(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    /// The most memory that a known node takes, which is while the table grows and its old copy
    /// still exists.
    const KNOWN_NODE_BYTES: u64 = 100;
    write_heading(pattern, stream)?;
    let mut part = pattern.part();
    part.context.monitor().begin("writing", 0, Unit::Bytes);
    let origin = pattern.origin();
    let live = part.board.info().bbox.and_then(|live| live.intersection(part.area));
    part.area = live.unwrap_or_default();
    let (level, corner) = quadtree::root_in_golly(part.board, part.area, origin)?;
    let mut writer = NodeWriter {
        part,
        stream,
        count: 0,
        known: HashMap::new(),
        most_known: (part.context.memory() / 4 / KNOWN_NODE_BYTES) as usize,
    };
    writer.write_square(level, corner, &mut vec![0; READ_SIDE * READ_SIDE]).map(drop)
}

/// Returns the most bytes that the nodes for `live_cells` anywhere in `area` can take in a file.
pub fn most_bytes(area: Rect, live_cells: f64, _states: u16) -> f64 {
    /// The most bytes in the line of a node of level 1, which holds four states.
    const STATES_LINE_BYTES: f64 = 18.0;
    let nodes_at = |level| most_nodes(level, area, live_cells);
    let branches: f64 = (2..=MAX_LEVEL).map(nodes_at).sum();
    STATES_LINE_BYTES * nodes_at(1) + NODE_LINE_BYTES * branches
}

/// Writes the nodes of a board's squares from the smallest up. Nodes are named by their numbers,
/// and 0 stands for an empty square.
struct NodeWriter<'a> {
    part: BoardPart<'a>,
    stream: &'a mut Stream,
    /// The number of the last node that was written.
    count: u32,
    /// Node numbers by level and quarters. Forgetting them only makes the file larger.
    known: HashMap<(u32, [u32; 4]), u32>,
    /// The number of entries at which `known` is emptied, to keep within the memory budget.
    most_known: usize,
}

impl NodeWriter<'_> {
    /// Writes the square of the board that has a side of 2^`level` cells and its top-left at
    /// `corner`, and returns its node's number. `buffer` has room for the states of one square of
    /// [`READ_LEVEL`].
    fn write_square(&mut self, level: u32, corner: Point, buffer: &mut [u8]) -> Result<u32> {
        let board = self.part.board;
        let square = Rect::at(corner, Size::new(1 << level, 1 << level));
        let Some(part) = square.intersection(self.part.area) else { return Ok(0) };
        let mut blocks = board.blocks_alive_in(part);
        if level > READ_LEVEL {
            if blocks.next().transpose()?.is_none() {
                return Ok(0);
            }
            let mut quarters = [0; 4];
            for (number, corner) in quarters.iter_mut().zip(quadtree::corners(level, corner)) {
                *number = self.write_square(level - 1, corner, buffer)?;
            }
            return self.write_node(level, quarters);
        }
        let hull = blocks.try_fold(Rect::default(), |hull, block| {
            block.map(|block| hull.union(block.bounds()))
        })?;
        let Some(live) = hull.intersection(part) else { return Ok(0) };
        let planes = board.read_planes(live)?;
        let live = live.shifted(-corner.x, -corner.y);
        buffer.fill(0);
        let rows = buffer.chunks_exact_mut(READ_SIDE).skip(live.y as usize);
        for (y, row) in rows.take(live.height as usize).enumerate() {
            planes.read_row(y, &mut row[live.x as usize..live.right() as usize]);
        }
        self.write_states(buffer, live, level, Point::default())
    }

    /// Writes a square of `states`, which has rows of [`READ_SIDE`] cells, and returns its node's
    /// number. Only the rectangle `live` has cells that are not dead.
    fn write_states(
        &mut self,
        states: &[u8],
        live: Rect,
        level: u32,
        corner: Point,
    ) -> Result<u32> {
        if Rect::at(corner, Size::new(1 << level, 1 << level)).intersection(live).is_none() {
            return Ok(0);
        }
        let mut quarters = [0; 4];
        for (number, corner) in quarters.iter_mut().zip(quadtree::corners(level, corner)) {
            *number = match level {
                1 => states[corner.y as usize * READ_SIDE + corner.x as usize].into(),
                _ => self.write_states(states, live, level - 1, corner)?,
            };
        }
        self.write_node(level, quarters)
    }

    /// Returns the number of the node with these `quarters`, after writing it if it is not known.
    fn write_node(&mut self, level: u32, quarters: [u32; 4]) -> Result<u32> {
        if quarters == [0; 4] {
            return Ok(0);
        }
        if let Some(&number) = self.known.get(&(level, quarters)) {
            return Ok(number);
        }
        self.count = self.count.checked_add(1).ok_or_else(|| {
            Error::data(self.stream.name(), "a macrocell file cannot have more than 2^32 nodes")
                .because(Cause::TooLarge)
        })?;
        write_branch(level, quarters, self.stream.buffer()?);
        if self.known.len() >= self.most_known {
            self.known.clear();
        }
        self.known.insert((level, quarters), self.count);
        Ok(self.count)
    }
}
