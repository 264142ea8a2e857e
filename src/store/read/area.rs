//! Checking a rectangle that a user asks for against the board that it is meant for.

use std::path::Path;

use crate::cells::Rect;
use crate::context::Monitor;
use crate::error::{Cause, Error, Result};
use crate::store::{Info, Snapshot};

/// Returns the cells to look at: `rect` if it is given, and otherwise the whole board. A rectangle
/// may cross a seam, but may not show any cell twice. Messages call the board `name`.
pub fn chosen_area(
    board: &Snapshot,
    name: &Path,
    rect: Option<Rect>,
    monitor: &dyn Monitor,
) -> Result<Rect> {
    let Some(rect) = rect else { return Ok(board.view()) };
    check_area(&board.info(), name, rect, monitor)?;
    Ok(rect)
}

/// Refuses a rectangle that misses `board` or shows any of its cells twice, and warns of one that
/// reaches past a dead edge. Messages call the board `name`.
pub fn check_area(board: &Info, name: &Path, rect: Rect, monitor: &dyn Monitor) -> Result<()> {
    check_rect(name, rect)?;
    let topology = board.topology();
    let size = board.size;
    let complaint = |relation: &str| {
        format!("{}: the rectangle {rect} {relation} the board, which is {size}", name.display())
    };
    if topology.is_outgrown_by(rect.size()) {
        return Err(Error::usage(complaint("is larger than")).because(Cause::OffBoard));
    }
    if topology.overlaps_itself(rect) {
        return Err(
            Error::usage(complaint("meets itself across a seam of")).because(Cause::OffBoard)
        );
    }
    match topology.walls(rect) {
        Some(inside) if inside.is_empty() => {
            return Err(Error::usage(complaint("lies outside")).because(Cause::OffBoard));
        }
        Some(_) => monitor.warn(&(complaint("reaches beyond") + "; the cells out there are dead")),
        None => {}
    }
    Ok(())
}

/// Refuses a rectangle that makes no sense on any board.
pub fn check_rect(name: &Path, rect: Rect) -> Result<()> {
    let fault = if rect.is_empty() {
        "holds no cell"
    } else if !rect.is_in_range() {
        "reaches more than 2^60 from the origin"
    } else {
        return Ok(());
    };
    Err(Error::usage(format_args!("{}: rectangle {rect} {fault}", name.display())))
}
