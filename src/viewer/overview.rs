//! What the index alone tells of the cells in view. Nothing here reads a block.

use crate::cells::Rect;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::hashlife::quadtree;
use crate::render::counts::Bins;
use crate::render::palette;
use crate::store::{Only, Snapshot};

/// Returns whether reading `area` is no more work than reading `most` cells. The area may cross
/// seams. The search of the index stops as soon as the limit is passed.
pub fn is_within(board: &Snapshot, area: Rect, most: u64) -> Result<bool> {
    /// Fetching and unpacking a block is as much work as this many cells, however few it holds.
    const LEAST_FOR_A_BLOCK: u64 = 1 << 17;
    if let Some(tree) = quadtree::tree_of(board) {
        return Ok(tree.tiles_in(area)?.saturating_mul(64 * 64) <= most);
    }
    let mut work = 0;
    for block in board.grid().topology().areas(area).flat_map(|part| board.live_blocks(part)) {
        let bounds = block?.bounds();
        work +=
            (bounds.width * bounds.height * board.grid().planes() as u64).max(LEAST_FOR_A_BLOCK);
        if work > most {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Estimates the colour index for the density of each bin (the cells under a pixel), by spreading
/// each block's live cells evenly over the rectangle around them. The index knows no ages, so
/// dying cells count as live ones.
pub fn shades(board: &Snapshot, bins: &Bins, context: &Context) -> Result<Vec<u8>> {
    let mut cells = vec![0.0_f32; bins.len()];
    for block in board.live_blocks(bins.cells()) {
        check_stop(context)?;
        let block = block?;
        let bounds = block.bounds();
        let density = block.population() as f32 / (bounds.width * bounds.height) as f32;
        for_each_bin(bins, bounds, |bin, covered| cells[bin] += density * covered);
    }
    let densities =
        cells.into_iter().zip(bins.areas()).map(|(cells, area)| (cells / area).min(1.0));
    Ok(densities.map(palette::density_index).collect())
}

/// Returns, for each bin, whether it meets a part of a block that the index records as active.
pub fn active_bins(board: &Snapshot, bins: &Bins, context: &Context) -> Result<Vec<bool>> {
    let mut is_active = vec![false; bins.len()];
    for block in board.entries(board.grid().blocks_over(bins.cells()), Only::Active) {
        check_stop(context)?;
        let block = block?;
        let rect = block.shape.rect;
        for zone in block.activity.active.rects(rect.size()) {
            for_each_bin(bins, zone.shifted(rect.x, rect.y), |bin, _| is_active[bin] = true);
        }
    }
    Ok(is_active)
}

/// Goes through the index of each bin (the cells under a pixel) that meets `area`, with the number
/// of cells that the two share.
fn for_each_bin(bins: &Bins, area: Rect, mut visit: impl FnMut(usize, f32)) {
    let Some(area) = area.intersection(bins.cells()) else { return };
    for (row, down) in bins.frame.rows.divide(area.y..area.bottom()) {
        for (column, across) in bins.frame.columns.divide(area.x..area.right()) {
            let covered = (down.end - down.start) * (across.end - across.start);
            visit(bins.index(column, row), covered as f32);
        }
    }
}

/// Fails if the request has been abandoned or has run out of time.
fn check_stop(context: &Context) -> Result<()> {
    if context.monitor().stop_requested() {
        return Err(Error::cancelled("cancelled while reading the index"));
    }
    Ok(())
}
