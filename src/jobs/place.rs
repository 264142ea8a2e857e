//! Putting one board onto another.

use super::OpenBoard;
use crate::cells::{Orientation, Point, Turn};
use crate::edit::{self, PlaceMode};
use crate::error::Result;
use crate::rule::Rule;

/// Turns `pattern` and puts its top-left at `at`. Warns if the pattern is meant for another rule,
/// and refuses it if it has a cell in a state that the board's rule lacks, or if a live cell means
/// the opposite on the two.
pub fn place_turned(
    board: &mut OpenBoard,
    pattern: &OpenBoard,
    turns: &[Turn],
    at: Point,
    mode: PlaceMode,
) -> Result<()> {
    let orientation =
        turns.iter().fold(Orientation::default(), |so_far, &turn| so_far.then(turn.into()));
    let rule = board.last_commit().header().rule;
    if rule.literal().fills_empty_space() {
        board.check_same_meaning(pattern)?;
    }
    let cells = pattern.snapshot();
    edit::check_states_fit(cells, pattern.name(), cells.view(), rule, &board.context)?;
    board.place(cells, at, orientation, mode)?;
    let meant_for = pattern.info().rule.literal();
    // Most formats state no rule, and then read as Life.
    if meant_for != rule.literal() && meant_for != Rule::LIFE {
        let name = pattern.name().display();
        let warning = format!("{name}: its rule is {meant_for}; the board keeps {rule}");
        board.context.monitor().warn(&warning);
    }
    Ok(())
}
