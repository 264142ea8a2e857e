//! Putting one board onto another.

use super::OpenBoard;
use crate::cells::{Orientation, Point, Turn};
use crate::edit;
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
    let (store, context) = board.store()?;
    let orientation =
        turns.iter().fold(Orientation::default(), |so_far, &turn| so_far.then(turn.into()));
    edit::place(store, pattern.snapshot(), at, orientation, mode, context)?;
    let meant_for = pattern.info().rule;
    let rule = store.info().rule;
    // Most formats state no rule, and then read as Life.
    if meant_for != rule && meant_for != Rule::LIFE {
        let name = pattern.name().display();
        context.monitor().warn(&format!("{name}: its rule is {meant_for}; the board keeps {rule}"));
    }
    Ok(())
}
