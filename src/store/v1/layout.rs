//! Where each part of a version 1 file starts. All the places follow from the number and size of
//! its blocks.

use crate::store::format::pages;
use crate::store::{BlockId, BlockRange, PAGE};

pub const SLOT_BYTES: usize = 9 * PAGE;
pub const POINTER_BYTES: usize = 8;
pub const ENTRY_BYTES: usize = 16;
pub const ENTRIES_PER_PAGE: u64 = (PAGE / ENTRY_BYTES) as u64;
/// The number of bytes for each block in a part of the file that this reader only skips.
const CHANGE_BYTES: usize = 24;

/// Two arrays of the same items, one after the other in the file. A version 1 commit wrote each
/// item to the array that did not hold its last value.
#[derive(Clone, Copy, Debug)]
pub struct DoubleArray {
    start: u64,
    item_pages: u64,
    items: u64,
}

impl DoubleArray {
    /// Returns the first page of an item, in the second array or in the first.
    pub fn page(&self, is_second: bool, item: u64) -> u64 {
        self.start + (u64::from(is_second) * self.items + item) * self.item_pages
    }

    /// Returns the first page after both arrays.
    fn end(&self) -> u64 {
        self.page(true, self.items)
    }
}

/// The places of the directories, table pages and blocks of a version 1 file.
#[derive(Clone, Debug)]
pub struct FileLayout {
    pub blocks: BlockRange,
    pub table_pages: u64,
    pub directories: DoubleArray,
    pub tables: DoubleArray,
    /// The two places of each block's cells, which version 1 calls its planes.
    pub cells: DoubleArray,
    /// The length of the file, in pages.
    pub pages: u64,
}

impl FileLayout {
    /// Works out where each part of a version 1 file lies, from its `blocks` and their size.
    pub fn new(blocks: BlockRange, block_bytes: usize) -> Self {
        let count = blocks.count();
        let table_pages = count.div_ceil(ENTRIES_PER_PAGE);
        let directories = DoubleArray {
            start: 1 + pages::needed_for(2 * SLOT_BYTES),
            item_pages: pages::needed_for(table_pages as usize * POINTER_BYTES),
            items: 1,
        };
        let tables = DoubleArray { start: directories.end(), item_pages: 1, items: table_pages };
        let start = tables.end() + pages::needed_for(count as usize * CHANGE_BYTES);
        let cells = DoubleArray { start, item_pages: pages::needed_for(block_bytes), items: count };
        Self { blocks, table_pages, directories, tables, cells, pages: cells.end() + 1 }
    }

    /// Returns the position of a block in reading order.
    pub fn position(&self, id: BlockId) -> u64 {
        let BlockRange { rows, columns } = &self.blocks;
        ((id.row - rows.start) * (columns.end - columns.start) + id.column - columns.start) as u64
    }
}
