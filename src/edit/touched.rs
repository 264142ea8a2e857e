//! The blocks that a stream of rectangles touches, listed in bounded memory.

use std::collections::BTreeSet;

use crate::cells::Rect;
use crate::error::Result;
use crate::store::{BlockId, Grid};

/// Lists the blocks under `areas`. To bound memory, only the last blocks in reading order are
/// remembered. So a block may be listed twice, though seldom if the areas come in about that order.
pub fn blocks_touched(
    areas: impl Iterator<Item = Result<Rect>>,
    grid: Grid,
) -> impl Iterator<Item = Result<BlockId>> {
    const REMEMBERED: usize = 1 << 15;
    let mut recent = BTreeSet::new();
    let blocks = areas.flat_map(move |area| {
        let (blocks, error) = match area {
            Ok(area) => (grid.blocks_over(area), None),
            Err(error) => (grid.blocks_over(Rect::default()), Some(Err(error))),
        };
        blocks.iter().map(Ok).chain(error)
    });
    blocks.filter(move |id| {
        if recent.len() == REMEMBERED {
            recent.pop_first();
        }
        match id {
            Ok(id) => recent.insert(*id),
            Err(_) => true,
        }
    })
}
