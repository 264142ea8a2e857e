//! What a rectangle that a user asks for means on a given board.

use std::path::Path;

use crate::board::Snapshot;
use crate::context::Monitor;
use crate::error::{Error, Result};
use crate::geometry::{Edge, Rect};

/// The cells to look at: `rect`, or else the whole of the board that messages call `name`. A
/// rectangle may cross a torus's seam, but may not show any cell twice.
pub fn chosen_area(
    board: &Snapshot,
    name: &Path,
    rect: Option<Rect>,
    monitor: &dyn Monitor,
) -> Result<Rect> {
    let Some(rect) = rect else { return Ok(board.view()) };
    let (extent, edge) = (board.grid().extent(), board.grid().edge());
    let complaint = |relation: &str| {
        format!(
            "{}: --rect {rect} {relation} the board, which is {}",
            name.display(),
            extent.size()
        )
    };
    match edge {
        Edge::Torus if rect.width > extent.width || rect.height > extent.height => {
            return Err(Error::usage(complaint("is larger than")));
        }
        Edge::Dead if rect.intersection(extent).is_none() => {
            return Err(Error::usage(complaint("lies outside")));
        }
        Edge::Dead if !extent.contains(rect) => {
            monitor.warn(&(complaint("reaches beyond") + "; the cells out there are dead"));
        }
        Edge::Dead | Edge::Torus | Edge::Grow => {}
    }
    Ok(rect)
}
