//! The disk space that work will take, so that it can be refused before it starts.

use crate::cells::planes::plane_count;
use crate::cells::{Rect, Size};
use crate::context::Context;
use crate::error::{Cause, Result};
use crate::files::Storage;
use crate::rule::Rule;
use crate::store::{DENSEST_PACKED, Entry, Snapshot};

/// Returns the bytes that a copy of `area` takes. Empty blocks take none.
pub fn to_copy(board: &Snapshot, area: Rect) -> Result<u64> {
    to_copy_under(board.header().rule, board, area)
}

/// Estimates the bytes that a copy of `area` takes on a board with this `rule`.
pub fn to_copy_under(rule: Rule, board: &Snapshot, area: Rect) -> Result<u64> {
    let parts = board.grid().topology().areas(area);
    let bytes: Result<u64> = parts.map(|part| stored_under(rule, board, part)).sum();
    Ok(bytes?.min(unpacked_bytes(area.size(), rule)))
}

/// Estimates the bytes that the blocks over `area` would take with the planes that `rule` needs.
pub fn stored_under(rule: Rule, board: &Snapshot, area: Rect) -> Result<u64> {
    let old_planes = board.grid().planes() as u64;
    let new_planes = plane_count(rule.states()) as u64;
    if old_planes == new_planes || board.is_drawn_on_demand() {
        return board.stored_bytes(area);
    }
    let bytes_of = |block: Entry| {
        // In a packed block, the planes that are added are empty and take next to nothing.
        let is_dense = block.population() * DENSEST_PACKED as u64 >= block.shape.bytes as u64 * 8;
        let planes = if is_dense { new_planes } else { new_planes.min(old_planes) };
        block.stored_bytes() / old_planes * planes
    };
    board.live_blocks(area).map(|block| block.map(bytes_of)).sum()
}

/// Returns the least bytes that a soup of `size` and `density` takes under `rule`.
pub fn for_soup(size: Size, density: f64, rule: Rule) -> u64 {
    // Even in a packed block, each byte that holds a live cell takes a byte.
    let share_of_bytes = 1.0 - (1.0 - density).powi(8);
    // A block that is too dense to be packed stores its empty planes too.
    let is_dense = density * DENSEST_PACKED as f64 > 1.0;
    let unpacked = unpacked_bytes(size, if is_dense { rule } else { Rule::LIFE });
    (unpacked as f64 * share_of_bytes) as u64
}

/// Estimates the bytes that the next generation of a board of `size` takes, if this generation
/// takes `live_bytes`.
pub fn to_step(live_bytes: u64, size: Size, rule: Rule) -> u64 {
    // Under B0, empty space comes alive.
    if rule.fills_empty_space() { unpacked_bytes(size, rule) } else { live_bytes }
}

/// Fails now if the scratch directory has no room for `bytes`.
pub fn require_scratch(bytes: u64, context: &Context) -> Result<()> {
    let room = Storage::scratch(context.scratch_dir())?.require_space(bytes);
    room.map_err(|error| error.because(Cause::ScratchDirectory))
}

/// Returns the bytes that a rectangle of `size` takes under `rule`, at one bit for every cell in
/// each plane.
pub fn unpacked_bytes(size: Size, rule: Rule) -> u64 {
    let planes = plane_count(rule.states()) as u64;
    size.width.div_ceil(8).saturating_mul(size.height).saturating_mul(planes)
}
