//! The block table of version 1. For each block it says whether the block is empty, which of its
//! two places in the file holds it, and what its checksum is. The table is cut into pages, and a
//! directory points to each page that is not empty.

use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::layout::{ENTRIES_PER_PAGE, ENTRY_BYTES, FileLayout, POINTER_BYTES};
use crate::cells::Rect;
use crate::error::{Cause, Error, Result};
use crate::files::Storage;
use crate::store::format::entry::{Extent, StoredCells};
use crate::store::format::fields::FieldReader;
use crate::store::format::{checksum, pages};
use crate::store::index::Loss;
use crate::store::{BlockId, BlockRange, Entry, Grid, PAGE};

const CACHED_PAGES: usize = 128;
/// The top bit of an entry's population, which says which of the block's two places holds its
/// cells.
const SECOND_PLACE_BIT: u32 = 1 << 31;

/// Says which of its two places holds a directory or a table page, and what its checksum is.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    is_second: bool,
    checksum: u32,
}

impl Pointer {
    /// Reads a pointer. Returns `Some(None)` for the null pointer, and `None` if the bytes are
    /// invalid.
    pub fn decode(fields: &mut FieldReader) -> Option<Option<Self>> {
        match (fields.u32(), fields.u32()) {
            (0, 0) => Some(None),
            (side @ (1 | 2), checksum) => Some(Some(Self { is_second: side == 2, checksum })),
            _ => None,
        }
    }
}

/// The table of blocks of one commit of a version 1 file.
pub struct BlockTable {
    storage: Arc<Storage>,
    grid: Grid,
    layout: FileLayout,
    directory: Vec<Option<Pointer>>,
    cache: Mutex<BTreeMap<u64, Arc<[u8]>>>,
}

impl BlockTable {
    /// Reads and checks the directory that `root` points to.
    pub fn open(
        storage: Arc<Storage>,
        grid: Grid,
        layout: FileLayout,
        root: Pointer,
    ) -> Result<Self> {
        let mut bytes = vec![0; layout.table_pages as usize * POINTER_BYTES];
        storage.read_at(pages::offset(layout.directories.page(root.is_second, 0)), &mut bytes)?;
        let mut fields = FieldReader::new(&bytes);
        let directory = (0..layout.table_pages)
            .map(|_| Pointer::decode(&mut fields))
            .collect::<Option<_>>()
            .filter(|_| checksum::matches(&bytes, root.checksum))
            .ok_or_else(|| {
                Error::data(storage.path(), "the block table's directory is damaged")
                    .because(Cause::UnreadableBoard)
            })?;
        Ok(Self { storage, grid, layout, directory, cache: Mutex::default() })
    }

    /// Lists the live blocks in `range`, in reading order.
    pub fn entries(&self, range: BlockRange) -> impl Iterator<Item = Result<Entry, Loss>> {
        let all = &self.layout.blocks;
        let clip = |a: &Range<i64>, b: &Range<i64>| a.start.max(b.start)..a.end.min(b.end);
        let rows = clip(&range.rows, &all.rows);
        let columns = clip(&range.columns, &all.columns);
        // Whole rows follow one another in the table, so they make one run of entries.
        let rows_per_run = if columns == all.columns { (rows.end - rows.start).max(1) } else { 1 };
        let runs = rows.step_by(rows_per_run as usize).take_while(move |_| range.meets(all));
        runs.flat_map(move |row| {
            let first = self.layout.position(BlockId { row, column: columns.start });
            self.run(first..first + (rows_per_run * (columns.end - columns.start)) as u64)
        })
    }

    /// Lists the live blocks at consecutive `positions` of the table.
    fn run(&self, positions: Range<u64>) -> impl Iterator<Item = Result<Entry, Loss>> {
        let numbers = positions.start / ENTRIES_PER_PAGE..positions.end.div_ceil(ENTRIES_PER_PAGE);
        let pointers =
            numbers.filter_map(|number| Some((number, self.directory[number as usize]?)));
        pointers.flat_map(move |(number, pointer)| {
            let first = number * ENTRIES_PER_PAGE;
            let share = first.max(positions.start)..(first + ENTRIES_PER_PAGE).min(positions.end);
            let page = self.page(number, pointer);
            share.filter_map(move |position| {
                let blank = Entry::blank(self.layout.blocks.nth(position), &self.grid);
                let entry = page.as_ref().map(|page| self.decode(page, position, blank));
                match entry.filter(Entry::is_possible) {
                    Some(entry) => (!entry.is_blank()).then_some(Ok(entry)),
                    None => {
                        let reason = format!("page {number} of the block table is damaged");
                        let error =
                            Error::data(self.storage.path(), reason).because(Cause::DamagedBoard);
                        Some(Err(Loss { area: blank.shape.rect, error }))
                    }
                }
            })
        })
    }

    /// Reads the entry at `position` from its table `page`. `blank` is that block's entry if it is
    /// empty.
    fn decode(&self, page: &[u8], position: u64, blank: Entry) -> Entry {
        let mut fields =
            FieldReader::new(&page[(position % ENTRIES_PER_PAGE) as usize * ENTRY_BYTES..]);
        let state = fields.u32();
        let checksum = fields.u32();
        let [x, y, width, height] = std::array::from_fn(|_| fields.u16());
        let page = self.layout.cells.page(state >= SECOND_PLACE_BIT, position);
        match state % SECOND_PLACE_BIT {
            0 => blank,
            population => Entry {
                population,
                bounds: Rect::new(x.into(), y.into(), width.into(), height.into()),
                stored: StoredCells::Raw(Extent {
                    page,
                    length: blank.shape.bytes as u32,
                    checksum,
                }),
                ..blank
            },
        }
    }

    /// Returns a page of the table, from the cache if it is there, or `None` if the page is
    /// damaged.
    fn page(&self, number: u64, pointer: Pointer) -> Option<Arc<[u8]>> {
        let mut cache = self.cache.lock();
        if !cache.contains_key(&number) {
            let mut page = [0; PAGE];
            let place = self.layout.tables.page(pointer.is_second, number);
            self.storage.read_at(pages::offset(place), &mut page).ok()?;
            if !checksum::matches(&page, pointer.checksum) {
                return None;
            }
            if cache.len() == CACHED_PAGES {
                cache.clear();
            }
            cache.insert(number, page.into());
        }
        cache.get(&number).cloned()
    }
}
