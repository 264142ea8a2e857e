//! Copying as much of a damaged board as can be trusted.

use parking_lot::Mutex;

use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::{Error, ErrorKind, Result};
use crate::store::{Activity, Destination, Entry, Facts, KnownActivity, Only, Snapshot, Store};

/// The number of blocks that are salvaged at a time, so that their losses can be put in order.
const BATCH_BLOCKS: usize = 4096;

/// Makes an unpublished copy of every sound block of `board`. Damaged blocks are empty in the copy,
/// and `report` is called with a rectangle around each loss, in reading order.
pub fn salvage(
    board: &Snapshot,
    destination: Destination,
    context: &Context,
    mut report: impl FnMut(Rect) -> Result<()>,
) -> Result<Store> {
    let mut copy = Store::create(destination, board.header(), context)?;
    let estimated_bytes = board.entry_count().saturating_mul(board.grid().block_bytes() as u64);
    context.monitor().begin("salvaging", estimated_bytes, Unit::Bytes);
    // Damage is collected as a list of lost rectangles. Any other error ends the salvage.
    let lost = Mutex::new(Vec::new());
    let lose = |area: Rect, error: Error| match error.kind() {
        // A disk that cannot read a page has lost it too.
        ErrorKind::Data | ErrorKind::Io => {
            lost.lock().push(area);
            Ok(())
        }
        _ => Err(error),
    };
    let mut transaction = copy.begin()?;
    transaction.set_notes(&board.notes(context.monitor()))?;
    // Copy the blocks a batch at a time, and report each batch's losses in reading order.
    let mut found = board.entries_or_losses(board.grid().blocks(), Only::Live).peekable();
    while found.peek().is_some() {
        let batch = found.by_ref().take(BATCH_BLOCKS).filter_map(|found| match found {
            Ok(entry) => Some(Ok(entry)),
            Err(loss) => match lose(loss.area, board.explain(loss.error)) {
                Ok(()) => None,
                Err(error) => Some(Err(error)),
            },
        });
        transaction.write_each(batch, context, |writer, entry: &Entry, _| {
            context.monitor().advance(entry.shape.bytes as u64);
            match board.read_and_compare(entry) {
                Ok(cells) => writer.write(entry.id, cells.all_planes(), Activity::default()),
                Err(error) => {
                    lose(entry.shape.rect, error)?;
                    writer.blank(entry.id, Activity::default())
                }
            }
        })?;
        let mut areas = std::mem::take(&mut *lost.lock());
        areas.sort_unstable_by_key(|area| (area.y, area.x));
        areas.into_iter().try_for_each(&mut report)?;
    }
    transaction.commit(Facts { settled: KnownActivity::Unknown, ..board.facts().after_edit() })?;
    Ok(copy)
}
