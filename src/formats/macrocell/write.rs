//! Writing a macrocell file.

use std::io::Write;

use crate::cells::Point;
use crate::context::Unit;
use crate::error::Result;
use crate::formats::export::{GollyPattern, Picture, Stream};
use crate::formats::notes;
use crate::hashlife::quadtree;
use crate::hashlife::quadtree::LEAF_LEVEL;

pub fn write(pattern: &GollyPattern, stream: &mut Stream) -> Result<()> {
    let picture @ Picture { board, area, context, .. } = pattern.picture();
    let &GollyPattern { generation, position, .. } = pattern;
    stream.write(format!("[M2] (lifeband)\n#R {}\n", pattern.spec()))?;
    if generation > 0 {
        stream.write(format!("#G {generation}\n"))?;
    }
    notes::write_tagged(&picture.notes(), stream)?;

    // This is the cell of the board that Golly calls 0,0.
    let origin = Point::new(area.x - position.x, area.y - position.y);
    context.monitor().begin("writing", 0, Unit::Bytes);
    let Some(tree) = quadtree::to_tree(board, area, origin, context, &|| false)? else {
        return Ok(());
    };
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
