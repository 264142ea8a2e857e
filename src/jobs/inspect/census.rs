//! Counting the objects on a board.

use crate::cells::Rect;
use crate::error::{Error, Result};
use crate::jobs::OpenBoard;
use crate::objects::census::{Census, Found, find_objects, take_census};

/// Counts the objects in `rect`, or on the whole board.
pub fn census(board: &OpenBoard, rect: Option<Rect>) -> Result<Census> {
    take_census(board.snapshot(), census_area(board, rect)?, &board.context)
}

/// Takes a census, and returns the first `limit` places of one kind of object.
pub fn find(board: &OpenBoard, object: &str, rect: Option<Rect>, limit: usize) -> Result<Found> {
    find_objects(board.snapshot(), census_area(board, rect)?, object, limit, &board.context)
}

/// Returns the rectangle to take a census of, and refuses a rule under which there are no objects.
fn census_area(board: &OpenBoard, rect: Option<Rect>) -> Result<Rect> {
    let rule = board.info().rule;
    if rule.fills_empty_space() {
        let reason = format!(
            "under the B0 rule {rule} empty space comes alive, so no object stands alone and \
             there is no census to take"
        );
        return Err(Error::data(board.name(), reason));
    }
    rule.require_two_state_table(board.name(), "a census")?;
    board.chosen_area(rect)
}
