//! The board file: two bit planes cut into blocks, a table that says which plane holds each
//! block's current cells, and a commit that switches tables. `docs/file-format.md` has the bytes.
//!
//! Committed bytes are never written, so the file is a whole generation at every moment.

mod block_set;
mod canvas;
mod changes;
mod claim;
mod commit;
mod create;
mod fields;
mod grid;
mod header;
mod layout;
mod place;
mod protect;
mod read;
mod rows;
mod slot;
mod soup;
mod span;
mod table;
#[cfg(test)]
mod tests;
mod verify;

use std::path::Path;
use std::sync::Arc;

pub use block_set::BlockSet;
pub use canvas::Canvas;
pub use changes::Change;
pub use create::Destination;
pub use fields::{FieldReader, FieldWriter};
pub use grid::{BlockId, BlockRange, BlockShape, Grid};
pub use header::{Header, MAGIC};
pub use place::PlaceMode;
pub use protect::protect_from;
pub use read::{LiveBlock, Window};
pub use rows::Rows;
pub use slot::{Cursor, MAX_DEPTH, UnfinishedPass};
pub use soup::Soup;
pub use span::Span;

use self::changes::ChangeList;
use self::layout::{Layout, Side};
use self::slot::Slot;
use self::table::Table;
use crate::context::Monitor;
use crate::error::{Error, IoContext, Result};
use crate::files::{self, Access, Staged, Storage};
use crate::geometry::{Edge, Rect, Size};
use crate::rule::Rule;

/// What a board is, as of its last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The width and height. For [`Edge::Grow`], which has no sides, those of `bbox`.
    pub size: Size,
    /// The rule that steps it.
    pub rule: Rule,
    /// What lies beyond its sides.
    pub edge: Edge,
    /// The number of its generation.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The smallest rectangle that holds every live cell, if there are any.
    pub bbox: Option<Rect>,
}

impl Info {
    fn new(header: &Header, slot: &Slot) -> Self {
        let edge = header.grid.edge();
        Self {
            size: if edge == Edge::Grow { slot.bbox.size() } else { header.grid.extent().size() },
            rule: header.rule,
            edge,
            generation: slot.generation,
            population: slot.population,
            bbox: (!slot.bbox.is_empty()).then_some(slot.bbox),
        }
    }
}

/// An open, locked board file.
pub struct BoardFile {
    /// Set until a new board gets its name. It comes first so that it is dropped under the lock.
    staged: Option<Staged>,
    storage: Arc<Storage>,
    header: Header,
    layout: Layout,
    /// The last commit.
    slot: Slot,
    table: Table,
    /// What the next commit will change.
    changes: ChangeList,
    /// Whether the slot holds a claim of this job's.
    has_claim: bool,
}

impl BoardFile {
    /// Opens a board and takes its lock. Nothing is written unless all of its records are sound.
    pub fn open(path: &Path, access: Access, monitor: &dyn Monitor) -> Result<Self> {
        let (board, stale_copy) = Self::read(files::open_locked(path, access)?, monitor)?;
        if access == Access::Write {
            board.settle(stale_copy)?;
            files::remove_leftover(path);
        }
        Ok(board)
    }

    /// Opens, for reading only, a board that has no name to lock: one from a pipe, or gzipped.
    pub fn open_nameless(storage: Storage, monitor: &dyn Monitor) -> Result<Self> {
        Ok(Self::read(storage, monitor)?.0)
    }

    /// Also returns the slot that is older or damaged, if the two differ.
    fn read(storage: Storage, monitor: &dyn Monitor) -> Result<(Self, Option<Side>)> {
        let storage = Arc::new(storage);
        let (header, layout) = read_header(&storage)?;
        let choice = slot::choose(&storage, &header, &layout)?;
        choice.warn_of_damage(storage.path(), monitor);
        let table = Table::open(storage.clone(), layout, choice.slot.directory)?;
        let changes = ChangeList::new(storage.clone(), layout);
        let board = Self {
            staged: None,
            storage,
            header,
            layout,
            slot: choice.slot,
            table,
            changes,
            has_claim: false,
        };
        Ok((board, choice.stale_copy))
    }

    /// Moves on to the latest commit of the team's leader.
    pub fn catch_up(&mut self) -> Result<()> {
        self.storage.refresh();
        self.check_claim()?;
        self.slot = slot::choose(&self.storage, &self.header, &self.layout)?.slot;
        self.table = Table::open(self.storage.clone(), self.layout, self.slot.directory)?;
        Ok(())
    }

    /// Describes a board without its lock, so it works while a job runs.
    pub fn peek(path: &Path, monitor: &dyn Monitor) -> Result<Info> {
        let storage = Storage::new(std::fs::File::open(path).or_cannot("open", path)?, path);
        let (header, layout) = read_header(&storage)?;
        let choose = || slot::choose(&storage, &header, &layout);
        // A slot that a job is writing at this moment only looks damaged.
        let choice = match choose() {
            Ok(choice) if !choice.passed_over_damage => choice,
            _ => {
                std::thread::sleep(std::time::Duration::from_millis(20));
                choose()?
            }
        };
        choice.warn_of_damage(path, monitor);
        Ok(Info::new(&header, &choice.slot))
    }

    /// The board as of its last commit.
    pub fn info(&self) -> Info {
        Info::new(&self.header, &self.slot)
    }

    /// The name for messages.
    pub fn path(&self) -> &Path {
        self.storage.path()
    }

    /// The file, for questions about where it lives.
    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// How the board is cut into blocks.
    pub fn grid(&self) -> &Grid {
        &self.header.grid
    }

    /// What "the whole board" means to a user: all of a bounded board, and the live cells of an
    /// infinite one, which may be an empty rectangle.
    pub fn view(&self) -> Rect {
        if self.grid().edge() == Edge::Grow { self.slot.bbox } else { self.grid().extent() }
    }

    /// The number of blocks that hold a live cell.
    pub fn live_block_count(&self) -> u64 {
        self.slot.live_blocks
    }
}

fn read_header(storage: &Storage) -> Result<(Header, Layout)> {
    let header = Header::read(storage)?;
    let layout = Layout::new(&header.grid);
    let (found, expected) = (storage.length()?, layout.file_length);
    if found < expected {
        let message = format!("truncated: it is {found} bytes long, and should be {expected}");
        return Err(Error::data(storage.path(), message));
    }
    Ok((header, layout))
}
