//! What can be done with a selected rectangle, within the work that one request may take.

use serde_json::{Value, json};

use super::layer::Layer;
use super::{overview, picture};
use crate::api::Board;
use crate::cells::Rect;
use crate::error::Result;
use crate::formats;
use crate::jobs::Picture;

/// A little over 32768 by 32768.
const MOST_CELLS: u64 = 5 << 28;
/// The kinds that a census lists, and the places that a search does.
const MOST_LISTED: usize = 1000;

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

/// The rectangles around the first objects of one kind.
pub fn find(board: &Board, rect: Rect, code: &str) -> Result<Value> {
    check(board, rect, "census --find")?;
    let found = board.find(code, Some(rect), MOST_LISTED)?;
    Ok(json!({
        "generation": board.info().generation.to_string(),
        "count": found.count.to_string(),
        "places": found.places.iter().map(Rect::to_string).collect::<Value>(),
    }))
}

pub fn rle(board: &Board, rect: Rect) -> Result<Vec<u8>> {
    check(board, rect, "convert")?;
    // The file then holds the complement, in which empty space is not free.
    let info = board.info();
    let cells = rect.width.saturating_mul(rect.height);
    if info.rule.has_live_background(info.generation) && cells > MOST_CELLS {
        return Err(too_large(board, rect, "convert"));
    }
    // The rest of the budget is for the rows in hand, and for the answer to grow into.
    let most_bytes = (board.open.context.memory() / 4).min(256 << 20) as usize;
    formats::rle_bytes(board.snapshot(), rect, board.name(), most_bytes, &board.open.context)
}

/// As `render` draws it, which has no awake layer.
pub fn png(board: &Board, rect: Rect, layer: Layer) -> Result<Vec<u8>> {
    check(board, rect, "render")?;
    let two_bit = layer == Layer::Changes;
    if two_bit && !picture::can_step(board.snapshot(), rect, u64::MAX)? {
        return Err(too_large(board, rect, "render --two-bit"));
    }
    board.picture(&Picture::default().rect(rect).two_bit(two_bit))
}

fn check(board: &Board, rect: Rect, command: &str) -> Result<()> {
    if !board.snapshot().grid().extent().contains(rect) {
        return Err(board.open.refuse(format_args!("rectangle {rect} reaches beyond the board")));
    }
    match overview::is_within(board.snapshot(), rect, MOST_CELLS)? {
        true => Ok(()),
        false => Err(too_large(board, rect, command)),
    }
}

fn too_large(board: &Board, rect: Rect, command: &str) -> crate::Error {
    board.open.refuse(format_args!(
        "the selection holds too much for the viewer; select less, or run `lifeband {command}` with \
         `--rect {rect}`"
    ))
}
