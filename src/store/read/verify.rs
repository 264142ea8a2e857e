//! Checking a whole board.

use rayon::prelude::*;

use super::snapshot::Blocks;
use super::unfinished::UnfinishedBlocks;
use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::kernel;
use crate::store::format::twin;
use crate::store::index::Use;
use crate::store::{BlockCells, Entry, Only, Snapshot};

/// How many blocks are fetched ahead, and shared out among the threads, at a time.
const BATCH_BLOCKS: usize = 128;

impl Snapshot {
    /// Checks every record and every live block, and warns of each damaged rectangle and hands it
    /// to `report`. Any loss of cells is an error.
    pub fn verify(&self, context: &Context, mut report: impl FnMut(Rect)) -> Result<()> {
        let about = self.entry_count().saturating_mul(self.grid().block_bytes() as u64);
        context.monitor().begin("verifying", self.live_bytes().unwrap_or(about), Unit::Bytes);
        let warn =
            |text: &str| context.monitor().warn(&format!("{}: {text}", self.path().display()));
        let mut damaged = 0;
        let mut report = |rect| {
            damaged += 1;
            warn(&format!("rectangle {rect} is damaged"));
            report(rect);
        };
        let (mut population, mut bbox, mut batch) = (0, Rect::default(), Vec::new());
        for found in self.entries_or_losses(self.grid().blocks(), Only::All) {
            match found {
                Ok(entry) if entry.population == 0 => {}
                Ok(entry) => {
                    (population, bbox) =
                        (population + entry.population(), bbox.union(entry.bounds()));
                    self.prefetch(&entry);
                    batch.push(entry);
                }
                Err(loss) => match self.explain(loss.error) {
                    error if error.kind() == ErrorKind::Data => report(loss.area),
                    error => return Err(error),
                },
            }
            if batch.len() == BATCH_BLOCKS {
                self.check_blocks(&std::mem::take(&mut batch), context, &mut report)?;
            }
        }
        self.check_blocks(&batch, context, &mut report)?;
        self.check_spare_parts(&warn);
        self.notes(context.monitor());

        let info = self.info();
        let cause = match damaged {
            0 if (population, bbox) == (info.population, info.bbox.unwrap_or_default()) => {
                return Ok(());
            }
            0 => "its commit slot disagrees with its blocks".to_owned(),
            1 => "1 rectangle is damaged".to_owned(),
            _ => format!("{damaged} rectangles are damaged"),
        };
        Err(Error::data(self.path(), cause).because(Cause::DamagedBoard))
    }

    /// Reads a block, and checks that it is all that its entry says.
    pub fn read_and_compare(&self, block: &Entry) -> Result<BlockCells<'_>> {
        let cells = self.read_block(block)?;
        match kernel::survey(&cells, block.shape.stride) == Some((block.population, block.bounds)) {
            true => Ok(cells),
            false => Err(self.damaged(block)),
        }
    }

    fn check_blocks(
        &self,
        blocks: &[Entry],
        context: &Context,
        report: &mut impl FnMut(Rect),
    ) -> Result<()> {
        let check = |block: &Entry| {
            context.monitor().advance(block.shape.bytes as u64);
            match self.read_and_compare(block) {
                Err(error) if error.kind() == ErrorKind::Data => Ok(Some(block.shape.rect)),
                read => read.map(|_| None),
            }
        };
        let damaged: Result<Vec<_>> = context.in_pool(|| blocks.par_iter().map(check).collect());
        damaged?.into_iter().flatten().for_each(report);
        Ok(())
    }

    /// Damage that loses no committed cell is only a warning.
    fn check_spare_parts(&self, warn: &dyn Fn(&str)) {
        if let Blocks::Indexed(index) = &self.blocks {
            // What is lost outright has been reported already.
            let _ = self.visit_extents(index, &mut |kind, extent| {
                let damage =
                    (kind == Use::Record).then(|| twin::find_damage(&self.storage, extent));
                if let Some((page, _)) = damage.flatten() {
                    warn(&format!(
                        "page {page} is damaged, but has a sound copy; the next job mends it"
                    ));
                }
                Ok(())
            });
        }
        let is_damaged = |entry: Result<Entry>| {
            entry.and_then(|entry| UnfinishedBlocks::is_damaged(self, &entry)).unwrap_or(true)
        };
        // No pin holds that work, so a job may have gone on and reused its pages.
        if self.unfinished_blocks().is_some_and(|work| work.entries(self).any(is_damaged))
            && crate::store::write::claim::check_unchanged(self).is_ok()
        {
            warn("some work of an unfinished pass is damaged, and will be done again");
        }
    }
}
