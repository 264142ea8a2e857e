//! Copying a whole board, with what is known to have settled.

use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::{Destination, Facts, Only, Snapshot, Store};

/// Makes an unpublished copy of `board`. The copy records `lineage` as the fingerprint of the input
/// that it descends from.
pub fn copy(
    board: &Snapshot,
    destination: Destination,
    lineage: u64,
    context: &Context,
) -> Result<Store> {
    let mut copy = Store::create(destination, board.header(), context)?;
    copy.storage().require_space(board.stored_bytes(board.grid().extent())?)?;
    context.monitor().begin("copying", board.live_bytes()?, Unit::Bytes);
    let mut transaction = copy.begin()?;
    transaction.set_notes(&board.notes(context.monitor()))?;
    let entries = board.entries(board.grid().blocks(), Only::All);
    let entries = entries.inspect(|entry| {
        if let Ok(entry) = entry {
            board.prefetch(entry);
        }
    });
    transaction.write_each(entries, context, |writer, entry, _| {
        context.monitor().advance(entry.shape.bytes as u64);
        writer.write(entry.id, board.read_block(entry)?.all_planes(), entry.activity)
    })?;
    let records = board.facts().records.for_copy();
    transaction.commit(Facts { lineage, records, ..board.facts() })?;
    Ok(copy)
}

/// Makes a scratch board with the cells of `board`. If `board` holds its cells in a compact form
/// such as a quadtree, the copy shares that form, since the blocks may be far too many to write.
pub fn scratch_copy(board: &Snapshot, context: &Context) -> Result<Store> {
    let Some(cells) = board.drawn_cells() else {
        return copy(board, Destination::Scratch, 0, context);
    };
    let mut copy = Store::create(Destination::Scratch, board.header(), context)?;
    copy.commit_drawn(
        cells.clone(),
        Facts { generation: board.info().generation, ..Facts::default() },
    )?;
    Ok(copy)
}
