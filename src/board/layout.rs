//! Where each part of a board file starts. Everything follows from the grid in the header.

use super::changes::RECORD_BYTES;
use super::grid::Grid;
use super::slot::SLOT_BYTES;
use super::table::{ENTRIES_PER_PAGE, POINTER_BYTES};

/// The unit of alignment in the file, whatever the page size of the machine.
pub const PAGE: usize = 4096;

/// One of the two places that the file has for each slot, directory, table page and block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    First,
    Second,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub fn other(self) -> Self {
        Self::from_bit(self == Self::First)
    }

    pub fn from_bit(bit: bool) -> Self {
        Self::BOTH[usize::from(bit)]
    }
}

/// Two regions of the same size, one after the other, each an array of equal items.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    start: u64,
    item_bytes: u64,
    items: u64,
}

impl Pair {
    pub fn offset(&self, side: Side, item: u64) -> u64 {
        self.start + (side as u64 * self.items + item) * self.item_bytes
    }

    fn end(&self) -> u64 {
        self.start + 2 * self.items * self.item_bytes
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub block_count: u64,
    pub table_pages: usize,
    pub slots: Pair,
    pub directories: Pair,
    pub tables: Pair,
    pub change_list: u64,
    pub planes: Pair,
    pub file_length: u64,
}

impl Layout {
    pub fn new(grid: &Grid) -> Self {
        let page = PAGE as u64;
        let block_count = grid.blocks().count();
        let table_pages = block_count.div_ceil(ENTRIES_PER_PAGE as u64);
        let directory_bytes = (table_pages * POINTER_BYTES as u64).next_multiple_of(page);

        let slots = Pair { start: page, item_bytes: SLOT_BYTES as u64, items: 1 };
        let directories = Pair { start: slots.end(), item_bytes: directory_bytes, items: 1 };
        let tables = Pair { start: directories.end(), item_bytes: page, items: table_pages };
        let change_list = tables.end();
        let start = change_list + (block_count * RECORD_BYTES as u64).next_multiple_of(page);
        let planes = Pair { start, item_bytes: grid.block_bytes() as u64, items: block_count };
        // The last page is never written, so no write can hide that the file was truncated.
        let file_length = planes.end() + page;
        let table_pages = table_pages as usize;
        Self {
            block_count,
            table_pages,
            slots,
            directories,
            tables,
            change_list,
            planes,
            file_length,
        }
    }
}
