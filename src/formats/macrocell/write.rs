//! Writes a macrocell file, and estimates how much space that takes.

use crate::cells::Rect;
use crate::context::Unit;
use crate::error::Result;
use crate::formats::export::{BoardPart, GollyPattern, Stream};
use crate::formats::notes;
use crate::hashlife::quadtree::{self, LEAF_LEVEL, MAX_LEVEL, NODE_BYTES};

/// The most bytes in the line of a branch, which holds a level and the numbers of four nodes.
pub const NODE_LINE_BYTES: f64 = 48.0;

/// Builds a quadtree of the cells, and writes it with one line for each different node.
pub fn write(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    write_heading(pattern, stream)?;
    let BoardPart { board, area, context, .. } = pattern.part();
    context.monitor().begin("writing", 0, Unit::Bytes);
    let Some(tree) = quadtree::to_tree(board, area, pattern.origin(), context, &|| false)? else {
        return Ok(());
    };
    let mut nodes = tree.nodes();
    for number in 1..=nodes.count() {
        let node = nodes.get(number)?.unwrap_or_default();
        let line = stream.buffer()?;
        if node.level == LEAF_LEVEL {
            // At least one row is written, because readers do not count a blank line as a node.
            for row in &node.leaf_rows()[..node.bounds.bottom().clamp(1, 8) as usize] {
                line.extend((0..8 - row.leading_zeros()).map(|x| b".*"[usize::from(row >> x & 1)]));
                line.push(b'$');
            }
            line.push(b'\n');
        } else {
            write_branch(node.level, node.numbers(), line);
        }
    }
    Ok(())
}

/// Writes the lines above the nodes.
pub fn write_heading(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    stream.write(format!("[M2] (lifeband)\n#R {}\n", pattern.spec()))?;
    if pattern.generation > 0 {
        stream.write(format!("#G {}\n", pattern.generation))?;
    }
    notes::write_tagged(&pattern.part().notes(), stream)
}

/// Appends the line of a node that is not a leaf to `text`.
pub fn write_branch(level: u32, quarters: [u32; 4], text: &mut Vec<u8>) {
    let mut digits = itoa::Buffer::new();
    text.extend_from_slice(digits.format(level).as_bytes());
    for quarter in quarters {
        text.push(b' ');
        text.extend_from_slice(digits.format(quarter).as_bytes());
    }
    text.push(b'\n');
}

/// Returns the most bytes that the nodes for `live_cells` anywhere in `area` can take in a file.
pub fn most_bytes(area: Rect, live_cells: f64) -> f64 {
    /// The most bytes in a leaf's line: eight rows, each of eight cells and a `$`, and a line end.
    const LEAF_LINE_BYTES: f64 = 73.0;
    let nodes_at = |level| most_nodes(level, area, live_cells);
    let branches: f64 = (LEAF_LEVEL + 1..=MAX_LEVEL).map(nodes_at).sum();
    LEAF_LINE_BYTES * nodes_at(LEAF_LEVEL) + NODE_LINE_BYTES * branches
}

/// Returns the most scratch space that the tree for `live_cells` anywhere in `area` can take.
pub fn most_scratch_bytes(area: Rect, live_cells: f64) -> f64 {
    let nodes = (LEAF_LEVEL..=MAX_LEVEL).map(|level| most_nodes(level, area, live_cells));
    NODE_BYTES as f64 * nodes.sum::<f64>()
}

/// Returns how many nodes one `level` of the tree can have, if no two of them are alike.
pub fn most_nodes(level: u32, area: Rect, live_cells: f64) -> f64 {
    let along = |cells: u64| (cells.div_ceil(1 << level) + 1) as f64;
    (along(area.width) * along(area.height)).min(live_cells)
}
