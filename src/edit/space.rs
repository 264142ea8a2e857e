//! The disk space that work will take, so that it can be refused before it starts.

use crate::cells::{Rect, Size};
use crate::context::Context;
use crate::error::{Cause, Result};
use crate::files::Storage;
use crate::rule::Rule;
use crate::store::Snapshot;

/// Returns the bytes that a copy of `area` takes. Empty blocks take none.
pub fn to_copy(board: &Snapshot, area: Rect) -> Result<u64> {
    let parts = board.grid().topology().areas(area);
    let bytes: Result<u64> = parts.map(|part| board.stored_bytes(part)).sum();
    Ok(bytes?.min(unpacked_bytes(area.size())))
}

/// Estimates the bytes that the next generation of a board of `size` takes, if this generation
/// takes `live_bytes`.
pub fn to_step(live_bytes: u64, size: Size, rule: Rule) -> u64 {
    // Under B0, empty space comes alive.
    if rule.has_b0() { unpacked_bytes(size) } else { live_bytes }
}

/// Fails now if the scratch directory has no room for `bytes`.
pub fn require_scratch(bytes: u64, context: &Context) -> Result<()> {
    let room = Storage::scratch(context.scratch_dir())?.require_space(bytes);
    room.map_err(|error| error.because(Cause::ScratchDirectory))
}

/// Returns the bytes that a rectangle of `size` takes at one bit for every cell.
fn unpacked_bytes(size: Size) -> u64 {
    size.width.div_ceil(8).saturating_mul(size.height)
}
