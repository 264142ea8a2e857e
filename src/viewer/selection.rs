//! What can be done with a selected rectangle, within the work that one request may take.

use serde_json::{Value, json};

use super::layer::Layer;
use super::{overview, picture};
use crate::api::Board;
use crate::cells::Rect;
use crate::error::Result;
use crate::formats;
use crate::jobs::Picture;

/// The most cells that a request about a selection may read: a little over 32768 by 32768.
const MOST_CELLS: u64 = 5 << 28;
/// The most kinds that a census lists, and the most places that a search lists.
const MOST_LISTED: usize = 1000;

/// Returns, as JSON, the parts of the board that `rect` covers. There are several if it crosses a
/// seam.
pub fn parts(board: &Board, rect: Rect) -> Result<Value> {
    check_place(board, rect)?;
    Ok(parts_on_board(board, rect))
}

/// Returns the census of `rect` as JSON.
pub fn census(board: &Board, rect: Rect) -> Result<Value> {
    check(board, rect, "census")?;
    let census = board.census(Some(rect))?;
    let listed = census.objects.iter().take(MOST_LISTED).map(|object| {
        json!({ "code": object.code, "name": object.name, "count": object.count.to_string() })
    });
    Ok(json!({
        "generation": board.info().generation.to_string(),
        "objects": listed.collect::<Value>(),
        "total": census.total().to_string(),
        "kinds": census.objects.len(),
        "population": census.cells.population().to_string(),
        "in_objects": census.cells.in_objects.to_string(),
    }))
}

/// Returns, as JSON, the rectangles around the first objects in `rect` that have the apgcode
/// `code`. Each is given as its parts on the board.
pub fn find(board: &Board, rect: Rect, code: &str) -> Result<Value> {
    check(board, rect, "census")?;
    let found = board.find(code, Some(rect), MOST_LISTED)?;
    Ok(json!({
        "generation": board.info().generation.to_string(),
        "count": found.count.to_string(),
        "places": found.places.iter().map(|&place| parts_on_board(board, place)).collect::<Value>(),
    }))
}

/// Returns the cells of `rect` as an RLE file.
pub fn rle(board: &Board, rect: Rect) -> Result<Vec<u8>> {
    check(board, rect, "convert")?;
    // While a B0 rule's background is alive, the file holds the complement of the cells. Empty
    // space then costs as much as life, so the limit is on the whole area.
    let info = board.info();
    let cells = rect.width.saturating_mul(rect.height);
    if info.rule.has_live_background(info.generation) && cells > MOST_CELLS {
        return Err(too_large(board, "convert"));
    }
    // The rest of the budget is for the rows in hand, and for the answer to grow into.
    let most_bytes = (board.open.context.memory() / 4).min(256 << 20) as usize;
    formats::rle_bytes(board.snapshot(), rect, board.name(), most_bytes, &board.open.context)
}

/// Returns a PNG of `rect` as `lifeband render` draws it. That command has no awake layer, so the
/// density is drawn in its place.
pub fn png(board: &Board, rect: Rect, layer: Layer) -> Result<Vec<u8>> {
    check(board, rect, "render")?;
    let two_bit = layer == Layer::Changes;
    if two_bit && !picture::can_step(board, rect, u64::MAX)? {
        return Err(too_large(board, "render"));
    }
    board.picture(&Picture::default().rect(rect).two_bit(two_bit))
}

/// Lists the rectangles of the board that `rect` covers, once it is wrapped across any seams.
fn parts_on_board(board: &Board, rect: Rect) -> Value {
    board.snapshot().grid().topology().areas(rect).map(|part| part.to_string()).collect()
}

/// Refuses a selection that reaches past a dead edge, or that covers some cell twice.
fn check_place(board: &Board, rect: Rect) -> Result<()> {
    if board.snapshot().grid().topology().walls(rect).is_some() {
        let size = board.info().size;
        return Err(board.open.refuse(format_args!(
            "the rectangle {rect} reaches beyond the board, which is {size}"
        )));
    }
    board.open.chosen_area(Some(rect)).map(drop)
}

/// Refuses a selection that is off the board or is too much work. The message suggests the lifeband
/// `command` that has no such limit.
fn check(board: &Board, rect: Rect, command: &str) -> Result<()> {
    check_place(board, rect)?;
    if !overview::is_within(board.snapshot(), rect, MOST_CELLS)? {
        return Err(too_large(board, command));
    }
    Ok(())
}

/// Returns the error for a selection that only the lifeband `command` can handle.
fn too_large(board: &Board, command: &str) -> crate::Error {
    board.open.refuse(format_args!(
        "the selection holds too much for the viewer; select less, or use the command \
         `lifeband {command}`, which has no such limit"
    ))
}
