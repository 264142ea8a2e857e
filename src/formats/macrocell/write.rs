//! Writing a macrocell file.

use std::io::Write;

use crate::board::Info;
use crate::context::Unit;
use crate::error::Result;
use crate::formats::export::{Picture, Stream};
use crate::formats::notes;
use crate::geometry::Point;
use crate::quadtree::LEAF_LEVEL;
use crate::rule::RuleSpec;

pub fn write(picture: &Picture, stream: &mut Stream) -> Result<()> {
    let (Picture { board, area, context, .. }, info) = (picture, picture.board.info());
    let (Info { rule, joining, generation, .. }, size) = (info, area.size());
    let grid = joining.for_cutting(size).sized(size).unwrap_or(info.surface());
    stream.write(format!("[M2] (lifeband)\n#R {}\n", RuleSpec { rule, grid: Some(grid) }))?;
    if generation > 0 {
        stream.write(format!("#G {generation}\n"))?;
    }
    notes::write_tagged(&picture.notes(), stream)?;

    // Golly counts from the middle of a bounded grid.
    let middle = |side: u64, start: i64| if side == 0 { 0 } else { start + (side / 2) as i64 };
    let origin = Point::new(middle(grid.size().width, area.x), middle(grid.size().height, area.y));
    context.monitor().begin("writing", 0, Unit::Bytes);
    let Some(tree) = board.to_tree(*area, origin, context, &|| false)? else { return Ok(()) };
    let mut nodes = tree.nodes();
    for number in 1..=nodes.count() {
        let (node, line) = (nodes.get(number)?.unwrap_or_default(), stream.buffer()?);
        if node.level == LEAF_LEVEL {
            // A leaf with no row at all would be a blank line, which has no number.
            for row in &node.leaf_rows()[..node.bounds.bottom().clamp(1, 8) as usize] {
                line.extend((0..8 - row.leading_zeros()).map(|x| b".*"[usize::from(row >> x & 1)]));
                line.push(b'$');
            }
            line.push(b'\n');
        } else {
            let [a, b, c, d] = node.numbers();
            // Writing to a vector cannot fail.
            let _ = writeln!(line, "{} {a} {b} {c} {d}", node.level);
        }
    }
    Ok(())
}
