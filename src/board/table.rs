//! The block table: for each block, whether it is empty, which plane holds it, and its checksum.
//!
//! The table is cut into pages, and a small directory points to each page that is not empty. Pages
//! have two places, like blocks, so a commit writes only those that changed, and a huge board with
//! a few live cells costs a few pages.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::fields::{FieldReader, FieldWriter};
use super::layout::{Layout, PAGE, Side};
use crate::error::{Error, Result};
use crate::files::Storage;
use crate::geometry::Rect;

pub const ENTRY_BYTES: usize = 16;
pub const ENTRIES_PER_PAGE: usize = PAGE / ENTRY_BYTES;
pub const POINTER_BYTES: usize = 8;
/// How many pages are held in memory, for reading or for changing.
const CACHED_PAGES: usize = 128;

/// A block that holds live cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub plane: Side,
    pub checksum: u32,
    pub population: u32,
    /// Around the live cells, counted from the block's top-left.
    pub bounds: Rect,
}

impl Entry {
    const PLANE_BIT: u32 = 1 << 31;

    /// An empty block is all zeros.
    pub fn encode(entry: Option<Self>, fields: &mut FieldWriter) {
        let Some(Self { plane, checksum, population, bounds }) = entry else {
            fields.u64(0).u64(0);
            return;
        };
        fields.u32(population | (plane as u32 * Self::PLANE_BIT)).u32(checksum);
        fields.u16(bounds.x as u16).u16(bounds.y as u16);
        fields.u16(bounds.width as u16).u16(bounds.height as u16);
    }

    pub fn decode(fields: &mut FieldReader) -> Option<Self> {
        let (state, checksum) = (fields.u32(), fields.u32());
        let [x, y, width, height] = std::array::from_fn(|_| fields.u16());
        let bounds = Rect::new(x.into(), y.into(), width.into(), height.into());
        let (plane, population) =
            (Side::from_bit(state >= Self::PLANE_BIT), state % Self::PLANE_BIT);
        (population > 0).then_some(Self { plane, checksum, population, bounds })
    }
}

/// Which of its two places holds a directory or a page, and its checksum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pointer {
    side: Side,
    checksum: u32,
}

impl Pointer {
    pub fn encode(&self, fields: &mut FieldWriter) {
        fields.u32(self.side as u32 + 1).u32(self.checksum);
    }

    /// `Some(None)` is the null pointer, and `None` is no pointer at all.
    pub fn decode(fields: &mut FieldReader) -> Option<Option<Self>> {
        match (fields.u32(), fields.u32()) {
            (0, 0) => Some(None),
            (side @ (1 | 2), checksum) => {
                Some(Some(Self { side: Side::from_bit(side == 2), checksum }))
            }
            _ => None,
        }
    }
}

/// A page as it is on disk.
#[derive(Clone)]
struct Page([u8; PAGE]);

impl Page {
    const EMPTY: Self = Self([0; PAGE]);

    fn place(index: u64) -> Range<usize> {
        let start = index as usize % ENTRIES_PER_PAGE * ENTRY_BYTES;
        start..start + ENTRY_BYTES
    }

    fn get(&self, index: u64) -> Option<Entry> {
        Entry::decode(&mut FieldReader::new(&self.0[Self::place(index)]))
    }

    fn set(&mut self, index: u64, entry: Option<Entry>) {
        let mut fields = FieldWriter::default();
        Entry::encode(entry, &mut fields);
        self.0[Self::place(index)].copy_from_slice(&fields.0);
    }
}

fn page_of(index: u64) -> usize {
    index as usize / ENTRIES_PER_PAGE
}

/// One version of the table.
pub struct Table {
    storage: Arc<Storage>,
    layout: Layout,
    directory: Vec<Option<Pointer>>,
    cache: Mutex<BTreeMap<usize, Arc<Page>>>,
}

impl Table {
    pub fn empty(storage: Arc<Storage>, layout: Layout) -> Self {
        Self { storage, layout, directory: vec![None; layout.table_pages], cache: Mutex::default() }
    }

    pub fn open(storage: Arc<Storage>, layout: Layout, root: Pointer) -> Result<Self> {
        let mut bytes = vec![0; layout.table_pages * POINTER_BYTES];
        storage.read_at(layout.directories.offset(root.side, 0), &mut bytes)?;
        let mut fields = FieldReader::new(&bytes);
        let directory = (0..layout.table_pages)
            .map(|_| Pointer::decode(&mut fields))
            .collect::<Option<_>>()
            .filter(|_| crc32fast::hash(&bytes) == root.checksum)
            .ok_or_else(|| Error::data(storage.path(), "the block table's directory is damaged"))?;
        Ok(Self { storage, layout, directory, cache: Mutex::default() })
    }

    /// The live blocks among `indexes`, in order. A page that cannot be read gives one item: its
    /// share of `indexes`, with the error.
    pub fn entries(
        &self,
        indexes: Range<u64>,
    ) -> impl Iterator<Item = Result<(u64, Entry), (Range<u64>, Error)>> {
        let pages = page_of(indexes.start)..(indexes.end as usize).div_ceil(ENTRIES_PER_PAGE);
        pages.filter(|&number| self.directory[number].is_some()).flat_map(move |number| {
            let first = (number * ENTRIES_PER_PAGE) as u64;
            let share =
                first.max(indexes.start)..(first + ENTRIES_PER_PAGE as u64).min(indexes.end);
            match self.cached_page(number) {
                Ok(page) => share.filter_map(|index| Some(Ok((index, page.get(index)?)))).collect(),
                Err(error) => vec![Err((share, error))],
            }
        })
    }

    fn cached_page(&self, number: usize) -> Result<Arc<Page>> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(page) = cache.get(&number) {
            return Ok(page.clone());
        }
        if cache.len() == CACHED_PAGES {
            cache.clear();
        }
        let page = Arc::new(self.read_page(number)?);
        cache.insert(number, page.clone());
        Ok(page)
    }

    fn read_page(&self, number: usize) -> Result<Page> {
        let mut page = Page::EMPTY;
        if let Some(Pointer { side, checksum }) = self.directory[number] {
            self.storage.read_at(self.layout.tables.offset(side, number as u64), &mut page.0)?;
            if crc32fast::hash(&page.0) != checksum {
                let cause = format!("page {number} of the block table is damaged");
                return Err(Error::data(self.storage.path(), cause));
            }
        }
        Ok(page)
    }

    /// Starts the next version, which is written only to places that this one does not use.
    pub fn draft(&self) -> Draft<'_> {
        let next = Self {
            directory: self.directory.clone(),
            ..Self::empty(self.storage.clone(), self.layout)
        };
        Draft { committed: self, next, changed: BTreeMap::new() }
    }
}

/// The next version of a table, being written.
pub struct Draft<'a> {
    committed: &'a Table,
    next: Table,
    changed: BTreeMap<usize, Box<Page>>,
}

impl Draft<'_> {
    pub fn set(&mut self, index: u64, entry: Option<Entry>) -> Result<()> {
        let number = page_of(index);
        let mut page = match self.changed.remove(&number) {
            Some(page) => page,
            None => Box::new(self.next.read_page(number)?),
        };
        page.set(index, entry);
        self.changed.insert(number, page);
        if self.changed.len() == CACHED_PAGES { self.write_pages() } else { Ok(()) }
    }

    /// Writes the directory to the place that `committed_root` does not use.
    pub fn finish(mut self, committed_root: Pointer) -> Result<(Table, Pointer)> {
        self.write_pages()?;
        let mut fields = FieldWriter::default();
        for pointer in &self.next.directory {
            match pointer {
                Some(pointer) => pointer.encode(&mut fields),
                None => _ = fields.u64(0),
            }
        }
        let root =
            Pointer { side: committed_root.side.other(), checksum: crc32fast::hash(&fields.0) };
        self.next.storage.write_at(self.next.layout.directories.offset(root.side, 0), &fields.0)?;
        Ok((self.next, root))
    }

    fn write_pages(&mut self) -> Result<()> {
        for (number, page) in std::mem::take(&mut self.changed) {
            let side =
                self.committed.directory[number].map_or(Side::First, |used| used.side.other());
            self.next.directory[number] = None;
            if page.0 != Page::EMPTY.0 {
                self.next
                    .storage
                    .write_at(self.next.layout.tables.offset(side, number as u64), &page.0)?;
                self.next.directory[number] =
                    Some(Pointer { side, checksum: crc32fast::hash(&page.0) });
            }
        }
        Ok(())
    }
}
