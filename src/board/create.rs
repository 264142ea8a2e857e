//! Making board files: empty ones, copies, and enlarged ones.

use std::path::Path;
use std::sync::Arc;

use super::changes::ChangeList;
use super::layout::Layout;
use super::slot::Slot;
use super::table::Table;
use super::{BoardFile, Grid, Header};
use crate::context::{Context, Unit};
use crate::error::{Error, ErrorKind, Result};
use crate::files::{Replace, Staged, Storage};
use crate::geometry::{Edge, Rect};

/// Where a new board goes.
#[derive(Clone, Copy, Debug)]
pub enum Destination<'a> {
    /// To this name, once it is published.
    Named(&'a Path, Replace),
    /// To a nameless file in the job's scratch directory.
    Scratch,
}

impl BoardFile {
    /// An empty board at generation 0. Nobody else sees it until it is [published](Self::publish).
    pub fn create(destination: Destination, header: Header, context: &Context) -> Result<Self> {
        let (staged, storage) = match destination {
            Destination::Named(path, replace) => {
                Staged::create(path, replace).map(|(staged, storage)| (Some(staged), storage))?
            }
            Destination::Scratch => (None, Storage::scratch(context.scratch_dir())?),
        };
        let (storage, layout) = (Arc::new(storage), Layout::new(&header.grid));
        storage.set_length(layout.file_length)?;
        storage.write_at(0, &header.encode())?;
        let table = Table::empty(storage.clone(), layout);
        let changes = ChangeList::new(storage.clone(), layout);
        let mut board = Self {
            staged,
            storage,
            header,
            layout,
            slot: Slot::default(),
            table,
            changes,
            has_claim: true,
        };
        board.commit(0)?;
        Ok(board)
    }

    /// Gives a new board its name, as of its last commit. It stays open and locked.
    pub fn publish(&mut self) -> Result<()> {
        self.staged.take().map_or(Ok(()), |staged| staged.publish(&self.storage))
    }

    /// An unpublished copy, which descends from `lineage`.
    pub fn copy_to(
        &self,
        destination: Destination,
        lineage: u64,
        context: &Context,
    ) -> Result<Self> {
        context.monitor().begin("copying", self.live_bytes()?, Unit::Bytes);
        self.copy_onto(self.header.grid, destination, lineage, context)
    }

    /// Makes sure that the file of an infinite board has room for `area`. If it has not, the live
    /// blocks move to a larger file, which then takes this one's name.
    pub fn make_room(&mut self, area: Rect, context: &Context) -> Result<()> {
        if self.grid().edge() != Edge::Grow || self.grid().extent().contains(area) {
            return Ok(());
        }
        self.claim()?;
        let needed = area.union(self.slot.bbox);
        let path = self.path().to_owned();
        let destination = match self.storage.is_scratch() {
            true => Destination::Scratch,
            false => Destination::Named(&path, Replace::Own(self.storage.id()?)),
        };
        let silent = context.silenced();
        let grow_by = |(dx, dy): (u64, u64)| {
            let area = Rect::new(
                needed.x - dx as i64,
                needed.y - dy as i64,
                needed.width + 2 * dx,
                needed.height + 2 * dy,
            );
            let grid = Grid::growing(area, self.grid().block_size()).map_err(|cause| {
                Error::new(ErrorKind::Io, format_args!("{}: {cause}", path.display()))
            })?;
            self.copy_onto(grid, destination, self.slot.lineage, &silent)
        };
        // Doubling keeps the total cost of growth in proportion to the final size. Near a limit,
        // what is needed may still fit.
        let grown =
            grow_by((needed.width / 2, needed.height / 2)).or_else(|error| match error.io_kind() {
                None | Some(std::io::ErrorKind::FileTooLarge) if error.kind() == ErrorKind::Io => {
                    grow_by((0, 0))
                }
                _ => Err(error),
            });
        let mut grown = grown.map_err(|error| error.noting("the board cannot grow"))?;
        self.check_claim()?;
        let published = grown.publish();
        // Even a failed publish may have renamed the file, so the old one is never written again.
        *self = grown;
        published
    }

    /// The bytes that the live blocks take in one plane.
    pub fn live_bytes(&self) -> Result<u64> {
        self.live_blocks(self.grid().extent()).map(|block| Ok(block?.shape.bytes as u64)).sum()
    }

    fn copy_onto(
        &self,
        grid: Grid,
        destination: Destination,
        lineage: u64,
        context: &Context,
    ) -> Result<Self> {
        let mut copy = Self::create(destination, Header { grid, ..self.header }, context)?;
        copy.storage.require_space(self.live_bytes()?)?;
        let live = self.live_blocks(self.grid().extent()).map(|block| Ok(block?.id));
        copy.rewrite_blocks(live, context, |_, id, cells| {
            if let Some(block) = self.live_block(id)? {
                cells.copy_from_slice(&self.read_block(&block)?);
            }
            Ok(())
        })?;
        copy.set_lineage(lineage);
        copy.commit(self.slot.generation)?;
        Ok(copy)
    }
}
