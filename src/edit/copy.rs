//! Copying a whole board, with what is known to have settled.

use crate::context::{Context, Unit};
use crate::error::Result;
use crate::store::{Destination, Facts, Only, Snapshot, Store};

impl Snapshot {
    /// An unpublished copy, which descends from `lineage`.
    pub fn copy_to(
        &self,
        destination: Destination,
        lineage: u64,
        context: &Context,
    ) -> Result<Store> {
        let mut copy = Store::create(destination, self.header(), context)?;
        copy.storage.require_space(self.stored_bytes(self.grid().extent())?)?;
        context.monitor().begin("copying", self.live_bytes()?, Unit::Bytes);
        let mut transaction = copy.begin()?;
        transaction.set_notes(&self.notes(context.monitor()))?;
        let entries = self.entries(self.grid().blocks(), Only::All);
        let entries = entries.inspect(|entry| entry.iter().for_each(|entry| self.prefetch(entry)));
        transaction.write_each(entries, context, |writer, entry, _| {
            context.monitor().advance(entry.shape.bytes as u64);
            writer.write(entry.id, &self.read_block(entry)?, entry.activity)
        })?;
        transaction.commit(Facts { lineage, ..self.facts() })?;
        Ok(copy)
    }

    /// A scratch board with the same cells. A tree is shared, for it may be far too large to expand.
    pub fn scratch_copy(&self, context: &Context) -> Result<Store> {
        let Some(tree) = self.tree() else { return self.copy_to(Destination::Scratch, 0, context) };
        let mut copy = Store::create(Destination::Scratch, self.header(), context)?;
        copy.commit_tree(tree.clone(), self.info().generation)?;
        Ok(copy)
    }
}
