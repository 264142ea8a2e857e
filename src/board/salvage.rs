//! Copying a board, whole or as far as it can be trusted.

use std::sync::{Mutex, PoisonError};

use super::{Activity, Destination, Entry, Facts, Only, Settled, Snapshot, Store};
use crate::context::{Context, Unit};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;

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

    /// An unpublished copy of every block that is sound. The others are empty in it, and `report`
    /// hears a rectangle around each loss.
    pub fn salvage(
        &self,
        destination: Destination,
        context: &Context,
        report: impl FnMut(Rect) + Send,
    ) -> Result<Store> {
        let mut copy = Store::create(destination, self.header(), context)?;
        let about = self.entry_count().saturating_mul(self.grid().block_bytes() as u64);
        context.monitor().begin("salvaging", about, Unit::Bytes);
        let report = Mutex::new(report);
        let lose = |area: Rect, error: Error| match error.kind() {
            // A disk that cannot read a page has lost it too.
            ErrorKind::Data | ErrorKind::Io => {
                report.lock().unwrap_or_else(PoisonError::into_inner)(area);
                Ok(())
            }
            _ => Err(error),
        };
        let entries = self.entries_or_losses(self.grid().blocks(), Only::Live);
        let entries = entries.filter_map(|found| match found {
            Ok(entry) => Some(Ok(entry)),
            Err(loss) => lose(loss.area, loss.error).err().map(Err),
        });
        let mut transaction = copy.begin()?;
        transaction.set_notes(&self.notes(context.monitor()))?;
        transaction.write_each(entries, context, |writer, entry: &Entry, _| {
            context.monitor().advance(entry.shape.bytes as u64);
            match self.read_and_compare(entry) {
                Ok(cells) => writer.write(entry.id, &cells, Activity::default()),
                Err(error) => {
                    lose(entry.shape.rect, error).and(writer.blank(entry.id, Activity::default()))
                }
            }
        })?;
        transaction.commit(Facts { lineage: 0, settled: Settled::Unknown, ..self.facts() })?;
        Ok(copy)
    }
}
