//! Putting one board onto another.

use super::OpenBoard;
use crate::cells::{Orientation, Point, Turn};
use crate::edit::PlaceMode;
use crate::error::Result;
use crate::rule::Rule;

/// Turns `pattern` and puts its top-left at `at`. Warns if the pattern is meant for another rule.
pub fn place_turned(
    board: &mut OpenBoard,
    pattern: &OpenBoard,
    turns: &[Turn],
    at: Point,
    mode: PlaceMode,
) -> Result<()> {
    let orientation =
        turns.iter().fold(Orientation::default(), |so_far, &turn| so_far.then(turn.into()));
    board.place(pattern.snapshot(), at, orientation, mode)?;
    let meant_for = pattern.info().rule;
    let rule = board.last_commit().header().rule;
    // Most formats state no rule, and then read as Life.
    if meant_for != rule && meant_for != Rule::LIFE {
        let name = pattern.name().display();
        board
            .context
            .monitor()
            .warn(&format!("{name}: its rule is {meant_for}; the board keeps {rule}"));
    }
    Ok(())
}
