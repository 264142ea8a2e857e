//! Density maps: the live cells in each square of a board.

use std::path::Path;

use crate::cells::{Rect, Size};
use crate::error::{Cause, Error, Result};
use crate::jobs::target::{Content, Target};
use crate::jobs::{Layout, OpenBoard};
use crate::render::{Frame, count_squares, write_map};

/// The number of live cells in each square of a rectangle, from
/// [`Board::density`](crate::Board::density). Every state but 0 counts as one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DensityMap {
    layout: Layout,
    counts: Vec<u64>,
}

impl DensityMap {
    /// Returns the rectangle of cells that the map covers.
    pub fn rect(&self) -> Rect {
        self.layout.rect
    }

    /// Returns the number of squares across and down. Neither number is 0.
    pub fn size(&self) -> Size {
        self.layout.size
    }

    /// Returns the counts in reading order. The count of square `x`, `y` is at the index
    /// `y * size().width + x`.
    pub fn counts(&self) -> &[u64] {
        &self.counts
    }
}

/// Counts the live cells in each square of `cell` by `cell`, into a map in memory.
pub fn density(board: &OpenBoard, rect: Option<Rect>, cell: u64) -> Result<DensityMap> {
    let frame =
        Frame::for_map(board.chosen_area(rect)?, cell).map_err(|reason| board.refuse(reason))?;
    let layout = Layout::of(&frame);
    let squares = layout.size.width * layout.size.height;
    if squares * size_of::<u64>() as u64 > board.context.memory() / 2 {
        let reason = format!(
            "a density map of {} squares does not fit in the memory budget; use larger squares, \
             or save it to a file",
            layout.size
        );
        return Err(board.refuse(reason).because(Cause::MemoryBudget));
    }
    let mut counts = Vec::with_capacity(squares as usize);
    count_squares(board.snapshot(), &frame, &board.context, |piece| {
        counts.extend_from_slice(piece);
        Ok(())
    })?;
    Ok(DensityMap { layout, counts })
}

/// Writes the density map to a file, in the format that its name or the options give.
pub fn save_density(
    board: &OpenBoard,
    path: &Path,
    rect: Option<Rect>,
    cell: u64,
) -> Result<Layout> {
    let mut target = Target::new(path, Content::DensityMap, &board.options)?;
    target.reserve(&[board])?;
    let frame = Frame::for_map(board.chosen_area(rect)?, cell)
        .map_err(|reason| Error::refusal(path, reason))?;
    write_map(
        board.snapshot(),
        &frame,
        target.map_format(),
        target.open_stream()?,
        &board.context,
    )?;
    Ok(Layout::of(&frame))
}
