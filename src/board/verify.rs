//! Checking a whole board, and telling it from others.

use rayon::prelude::*;

use super::soup::split_mix;
use super::{BlockId, BlockRange, BoardFile, ChangeList, Info, LiveBlock};
use crate::context::{Context, Unit};
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Rect;
use crate::kernel;

/// How many blocks are fetched ahead, and shared out among the threads, at a time.
const BATCH_BLOCKS: usize = 128;

impl BoardFile {
    /// Checks every record and every live block, and warns of each damaged rectangle and hands it
    /// to `report`. Any damage is an error.
    pub fn verify(&self, context: &Context, mut report: impl FnMut(Rect)) -> Result<()> {
        let about = self.slot.live_blocks * self.grid().block_bytes() as u64;
        context.monitor().begin("verifying", self.live_bytes().unwrap_or(about), Unit::Bytes);
        let mut damaged = 0;
        let mut report = |rect| {
            damaged += 1;
            context
                .monitor()
                .warn(&format!("{}: rectangle {rect} is damaged", self.path().display()));
            report(rect);
        };
        let (mut population, mut bbox, mut live_blocks) = (0, Rect::default(), 0);
        let mut batch = Vec::new();
        for found in self.table.entries(0..self.layout.block_count) {
            match found {
                Ok((index, entry)) => {
                    let block = self.describe(index, entry);
                    (population, bbox) =
                        (population + block.population(), bbox.union(block.bounds()));
                    live_blocks += 1;
                    self.prefetch(&block);
                    batch.push(block);
                }
                Err((_, error)) if error.kind() != ErrorKind::Data => return Err(error),
                Err((indexes, _)) => self.rows_of(indexes).for_each(&mut report),
            }
            if batch.len() == BATCH_BLOCKS {
                self.check_blocks(&std::mem::take(&mut batch), context, &mut report)?;
            }
        }
        self.check_blocks(&batch, context, &mut report)?;
        self.check_unfinished_pass(context)?;

        let totals_agree = (population, bbox, live_blocks)
            == (self.slot.population, self.slot.bbox, self.slot.live_blocks);
        let cause = match damaged {
            0 if totals_agree => return Ok(()),
            0 => "its commit slot disagrees with its block table".to_owned(),
            1 => "1 rectangle is damaged; `lifeband convert --rect` copies the other parts"
                .to_owned(),
            _ => format!(
                "{damaged} rectangles are damaged; `lifeband convert --rect` copies the other parts"
            ),
        };
        Err(Error::data(self.path(), cause))
    }

    fn check_blocks(
        &self,
        blocks: &[LiveBlock],
        context: &Context,
        report: &mut impl FnMut(Rect),
    ) -> Result<()> {
        let check = |block: &LiveBlock| {
            context.monitor().advance(block.shape.bytes as u64);
            match self.read_block(block) {
                Ok(cells) => Ok(matches_entry(block, &cells)),
                Err(error) if error.kind() == ErrorKind::Data => {
                    self.check_length().map(|()| false)
                }
                Err(error) => Err(error),
            }
        };
        let sound: Vec<bool> =
            context.in_pool(|| blocks.par_iter().map(check).collect::<Result<_>>())?;
        blocks
            .iter()
            .zip(sound)
            .filter(|&(_, sound)| !sound)
            .for_each(|(block, _)| report(block.shape.rect));
        Ok(())
    }

    /// Whether the work of an unfinished pass is sound. If not, no committed cell is harmed, so
    /// that is only a warning.
    pub(super) fn check_unfinished_pass(&self, context: &Context) -> Result<bool> {
        let Some((_, mark)) = self.slot.unfinished else { return Ok(true) };
        let mut list = ChangeList::new(self.storage.clone(), self.layout);
        list.rewind_to(mark);
        let checked = list.for_each(|_| Ok(())).and_then(|()| {
            list.for_each(|change| {
                let block = change.entry.map(|entry| self.describe(change.index, entry));
                block.map_or(Ok(()), |block| self.read_block(&block).map(drop))
            })
        });
        match checked {
            Err(error) if error.kind() == ErrorKind::Data => {
                let path = self.path().display();
                context.monitor().warn(&format!(
                    "{path}: the work of an unfinished pass is damaged, and will be done again"
                ));
                Ok(false)
            }
            checked => checked.map(|()| true),
        }
    }

    /// A run of blocks in reading order, as one rectangle for each row that it touches.
    fn rows_of(&self, indexes: std::ops::Range<u64>) -> impl Iterator<Item = Rect> {
        let grid = self.grid();
        let (first, last) = (grid.id(indexes.start), grid.id(indexes.end - 1));
        (first.row..=last.row).map(move |row| {
            let all = grid.blocks().columns;
            let start = if row == first.row { first.column } else { all.start };
            let end = if row == last.row { last.column + 1 } else { all.end };
            grid.cells_of(&BlockRange { rows: row..row + 1, columns: start..end })
        })
    }

    /// A number, never 0, that tells these cells, once given the size, rule and edge of `reshaped`,
    /// from other starting points. It guards against mistakes, not against forgery.
    pub fn fingerprint(&self, reshaped: &Info) -> Result<u64> {
        let (info, Info { size, rule, edge, .. }) = (self.info(), *reshaped);
        let (birth, survival) = rule.masks();
        let mix = |hash: u64, values: &[u64]| {
            values.iter().fold(hash, |hash, &value| split_mix(hash, value))
        };
        let facts = [info.generation, info.size.width, info.size.height, size.width, size.height];
        let mut hash = mix(mix(0, &facts), &[birth.into(), survival.into(), edge as u64]);
        for block in self.live_blocks(self.grid().extent()) {
            let LiveBlock { id: BlockId { row, column }, entry, .. } = block?;
            hash = mix(
                hash,
                &[row as u64, column as u64, entry.checksum.into(), entry.population.into()],
            );
        }
        Ok(hash.max(1))
    }
}

/// Whether the table's population and bounds are those of the cells, with none in the padding.
fn matches_entry(block: &LiveBlock, cells: &[u8]) -> bool {
    let inside = Rect::at(Default::default(), block.shape.rect.size());
    kernel::survey(cells, block.shape.stride) == Some((block.entry.population, block.entry.bounds))
        && inside.contains(block.entry.bounds)
}
