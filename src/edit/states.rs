//! Checking that cells can go onto a board whose rule has fewer states than their own.

use std::fmt::Display;
use std::path::Path;

use parking_lot::Mutex;

use crate::cells::planes::{beyond_states, state_of};
use crate::cells::{Point, Rect, bits};
use crate::context::{Context, Unit};
use crate::error::{Cause, Error, Result};
use crate::rule::Rule;
use crate::store::{
    BlockId, Part, Snapshot, live_bytes, live_parts, visit_in_parallel, word_masks,
};

/// A cell whose state some rule lacks. Such cells sort by their blocks, and then in reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ExcessCell {
    block: BlockId,
    y: i64,
    x: i64,
    state: u8,
}

/// Refuses `window` of `board` if any of its cells is in a state that `rule` lacks. The window may
/// cross a seam. The cells are read only if the board's own rule has more states. Messages call the
/// board `name`.
pub fn check_states_fit(
    board: &Snapshot,
    name: &Path,
    window: Rect,
    rule: Rule,
    context: &Context,
) -> Result<()> {
    if board.header().rule.states() <= rule.states() {
        return Ok(());
    }
    context.monitor().begin("checking states", live_bytes(board, window)?, Unit::Bytes);
    for area in board.grid().topology().areas(window) {
        if let Some(ExcessCell { x, y, state, .. }) = first_in_area(board, area, rule, context)? {
            return Err(excess_state_error(name, Point::new(x, y), state, rule));
        }
    }
    Ok(())
}

/// Returns the error for a `cell` of the board called `name`, whose `state` is one that `rule`
/// lacks.
pub fn excess_state_error(name: &Path, cell: Point, state: u8, rule: Rule) -> Error {
    let reason = excess_state_reason(format_args!("cell {cell} has state {state}"), rule);
    Error::refusal(name, reason).because(Cause::StateBeyondRule)
}

/// Returns the reason for refusing a value that is not a state of `rule`. `finding` is a clause
/// that names the value.
pub fn excess_state_reason(finding: impl Display, rule: Rule) -> String {
    let last = rule.states() - 1;
    format!("{finding}, but the rule {} has only states 0 to {last}", rule.shortened())
}

/// Returns the first cell whose state `rule` lacks in `area`, which must lie on the board.
fn first_in_area(
    board: &Snapshot,
    area: Rect,
    rule: Rule,
    context: &Context,
) -> Result<Option<ExcessCell>> {
    let first: Mutex<Option<ExcessCell>> = Mutex::new(None);
    // No more blocks are started once a cell is found, but all the earlier ones are finished. So
    // the result does not depend on the threads.
    let parts = live_parts(board, area).take_while(|_| first.lock().is_none());
    let fetch = |part: &Part| board.prefetch(&part.block);
    visit_in_parallel(parts, context, fetch, |part| {
        if let Some(found) = first_in_part(board, part, rule.states())? {
            let mut first = first.lock();
            *first = Some(first.map_or(found, |earlier| earlier.min(found)));
        }
        context.monitor().advance(part.bytes());
        Ok(())
    })?;
    Ok(first.into_inner())
}

/// Returns the first cell of `part` whose state is not below `states`. The part must not lie beyond
/// a seam.
fn first_in_part(board: &Snapshot, part: &Part, states: u16) -> Result<Option<ExcessCell>> {
    let shape = part.block.shape;
    let block = board.read_block(&part.block)?;
    let cells = block.all_planes();
    let area = part.rect.shifted(-shape.rect.x, -shape.rect.y);
    for y in area.y..area.bottom() {
        for (index, mask) in word_masks(area.x as usize..area.right() as usize) {
            let offset = y as usize * shape.stride + index * 8;
            let word = |plane: usize| bits::word_at(cells, shape.plane(plane).start + offset);
            let excess = beyond_states(shape.planes, word, states) & mask;
            if excess != 0 {
                let bit = excess.trailing_zeros();
                return Ok(Some(ExcessCell {
                    block: part.block.id,
                    y: shape.rect.y + y,
                    x: shape.rect.x + index as i64 * 64 + i64::from(bit),
                    state: state_of(shape.planes, |plane| word(plane) >> bit & 1 == 1),
                }));
            }
        }
    }
    Ok(None)
}
