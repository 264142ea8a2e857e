//! Checking a whole board.

use rayon::prelude::*;

use super::snapshot::Blocks;
use super::unfinished::UnfinishedBlocks;
use super::usage::visit_extents;
use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::store::format::twin;
use crate::store::index::PageUse;
use crate::store::write::claim::check_unchanged;
use crate::store::{Entry, Only, Snapshot};

/// The number of blocks that are fetched ahead, and shared out among the threads, at a time.
const BATCH_BLOCKS: usize = 128;

/// Checks every record and every live block. Each damaged rectangle is both warned of and passed to
/// `report`. Any loss of cells makes the result an error.
pub fn verify(board: &Snapshot, context: &Context, mut report: impl FnMut(Rect)) -> Result<()> {
    let estimated_bytes = board.entry_count().saturating_mul(board.grid().block_bytes() as u64);
    context.monitor().begin(
        "verifying",
        board.live_bytes().unwrap_or(estimated_bytes),
        Unit::Bytes,
    );
    let warn = |text: &str| context.monitor().warn(&format!("{}: {text}", board.path().display()));
    let mut damaged = 0;
    let mut report = |rect| {
        damaged += 1;
        warn(&format!("rectangle {rect} is damaged"));
        report(rect);
    };
    // Check the blocks in batches, and add up the totals that the index gives for them.
    let mut population = 0;
    let mut bbox = Rect::default();
    let mut batch = Vec::new();
    for found in board.entries_or_losses(board.grid().blocks(), Only::All) {
        match found {
            Ok(entry) if entry.population == 0 => {}
            Ok(entry) => {
                population += entry.population();
                bbox = bbox.union(entry.bounds());
                board.prefetch(&entry);
                batch.push(entry);
            }
            Err(loss) => match board.explain(loss.error) {
                error if error.kind() == ErrorKind::Data => report(loss.area),
                error => return Err(error),
            },
        }
        if batch.len() == BATCH_BLOCKS {
            check_blocks(board, &std::mem::take(&mut batch), context, &mut report)?;
        }
    }
    check_blocks(board, &batch, context, &mut report)?;
    warn_of_harmless_damage(board, &warn);
    // Reading the notes warns if they are damaged.
    board.notes(context.monitor());

    // The board is sound if nothing was lost and those totals match the commit's own.
    let info = board.info();
    let reason = match damaged {
        0 if (population, bbox) == (info.population, info.bbox.unwrap_or_default()) => {
            return Ok(());
        }
        0 => "its commit slot disagrees with its blocks".to_owned(),
        1 => "1 rectangle is damaged".to_owned(),
        _ => format!("{damaged} rectangles are damaged"),
    };
    Err(Error::data(board.path(), reason).because(Cause::DamagedBoard))
}

/// Checks `blocks` on the job's threads, and reports the rectangle of each damaged one.
fn check_blocks(
    board: &Snapshot,
    blocks: &[Entry],
    context: &Context,
    report: &mut impl FnMut(Rect),
) -> Result<()> {
    let check = |block: &Entry| {
        context.monitor().advance(block.shape.all_bytes() as u64);
        match board.read_and_compare(block) {
            Err(error) if error.kind() == ErrorKind::Data => Ok(Some(block.shape.rect)),
            read => read.map(|_| None),
        }
    };
    let damaged: Result<Vec<_>> = context.in_pool(|| blocks.par_iter().map(check).collect());
    for rect in damaged?.into_iter().flatten() {
        report(rect);
    }
    Ok(())
}

/// Warns of damage that loses no committed cell: to one copy of a record, or to an unfinished pass.
fn warn_of_harmless_damage(board: &Snapshot, warn: &dyn Fn(&str)) {
    if let Blocks::Indexed(index) = &board.blocks {
        // A record that has lost both copies has been reported already, so errors are ignored.
        let _ = visit_extents(board, index, &mut |kind, extent| {
            if kind == PageUse::Record
                && let Some((page, _)) = twin::find_damage(&board.storage, extent)
            {
                warn(&format!(
                    "page {page} is damaged, but has a sound copy; the next job mends it"
                ));
            }
            Ok(())
        });
    }
    let is_damaged = |entry: Result<Entry>| {
        entry.and_then(|entry| UnfinishedBlocks::is_damaged(board, &entry)).unwrap_or(true)
    };
    // A pin does not protect an unfinished pass, so a job may have gone on and reused its pages.
    if UnfinishedBlocks::of(board).is_some_and(|work| work.entries(board).any(is_damaged))
        && check_unchanged(board).is_ok()
    {
        warn("some work of an unfinished pass is damaged, and will be done again");
    }
}
