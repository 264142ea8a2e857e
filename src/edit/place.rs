//! Putting a pattern onto a board, as an edit.

use std::str::FromStr;

use super::landing::{Landing, land};
use crate::cells::{BoardCopy, Motion, Orientation, Point, Rect};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::store::put_index_first_or_warn;
use crate::store::{Snapshot, Store};

/// How a pattern combines with the cells under it. A cell in any state but 0 counts as live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum PlaceMode {
    /// Adds the pattern's live cells. Each replaces the state of the cell under it.
    #[default]
    Or,
    /// Flips the cells under the pattern's live cells. A dead one takes the state of the pattern's
    /// cell, and any other becomes dead.
    Xor,
    /// Replaces the pattern's whole rectangle, dead cells too.
    Copy,
}

/// Reads `or`, `xor` or `copy`, in any case.
impl FromStr for PlaceMode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |mode: &Self| mode.to_string().eq_ignore_ascii_case(text);
        [Self::Or, Self::Xor, Self::Copy].into_iter().find(is_named).ok_or_else(|| {
            Error::usage(format_args!("unknown mode {text:?}: expected or, xor or copy"))
        })
    }
}

/// Puts `pattern` on `board`, where [`landings_of`] says. This is one commit, which rewrites only
/// the blocks under the pattern. The board's rule must [have the pattern's
/// states](super::check_states_fit).
pub fn place(
    board: &mut Store,
    pattern: &Snapshot,
    at: Point,
    orientation: Orientation,
    mode: PlaceMode,
    context: &Context,
) -> Result<()> {
    let landings = landings_of(board, pattern, at, orientation, mode)?;
    let facts = board.facts();
    let mut transaction = board.begin()?;
    land(&mut transaction, pattern, &landings, mode, context)?;
    transaction.commit(facts.after_edit())?;
    put_index_first_or_warn(board, "the pattern is placed");
    Ok(())
}

/// Returns the rectangles of `board` that `pattern` covers, with the top-left of its
/// [view](Snapshot::view) at `at`. The pattern is turned first, and continues across a seam. The
/// cells of `board` are not read.
pub fn landings_of(
    board: &Snapshot,
    pattern: &Snapshot,
    at: Point,
    orientation: Orientation,
    mode: PlaceMode,
) -> Result<Vec<Landing>> {
    let refuse = |reason: String| Error::refusal(board.path(), reason);
    // Work out where the pattern goes, and refuse a place where it does not fit.
    let view = pattern.view();
    let topology = *board.grid().topology();
    let whole = Rect::at(at, orientation.size_of(view.size()));
    if !whole.is_in_range() {
        return Err(refuse(format!("a pattern at {at} lies more than 2^60 from the origin")));
    }
    let placing = Motion::taking(view, orientation, at);
    let live = placing.apply(pattern.info().bbox.unwrap_or_default());
    let target = if mode == PlaceMode::Copy { whole } else { live };
    let edge = topology.edge();
    let size =
        if topology.is_endless() { topology.to_string() } else { topology.size().to_string() };
    if topology.walls(live).is_some() {
        return Err(refuse(format!(
            "the pattern does not fit: its live cells would cover {live}, past the dead edge \
             of this {size} board; choose another place"
        )));
    }
    if topology.overlaps_itself(target) {
        return Err(refuse(format!(
            "the pattern does not fit: at {} it would overlap itself on this {size} {edge}",
            target.size()
        )));
    }
    // Seams cut that place into rectangles of the board.
    let landing = |BoardCopy { area, motion }| Landing {
        target: area,
        motion: placing.then(motion.inverse()),
    };
    Ok(topology.copies_in(target).map(landing).collect())
}
