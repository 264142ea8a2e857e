//! One page of the index, and the link that leads to it.

use crate::cells::Rect;
use crate::store::format::entry::Extent;
use crate::store::format::fields::{FieldReader, FieldWriter};
use crate::store::{BlockId, BlockRange, Entry, Grid, PAGE};

/// The number of bytes at the start of a node that give its kind and its number of items.
const HEADING_BYTES: usize = 4;
/// The number of bytes that a node has for its items.
pub const ITEM_BYTES: usize = PAGE - HEADING_BYTES;
/// The greatest height of an index that is accepted. It is far more than any file can need.
const HIGHEST_LEVEL: u16 = 16;

// The values of the field that says which kind a node is.
const LEAF: u16 = 0;
const BRANCH: u16 = 1;

/// One page of the index.
#[derive(Clone, Debug, PartialEq)]
pub enum IndexNode {
    Leaf(Vec<Entry>),
    /// A branch is one level above all of its children.
    Branch(Vec<NodeLink>),
}

/// Where a node is, and all that can be said of the blocks under it without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeLink {
    pub extent: Extent,
    pub summary: Summary,
}

/// Totals over all the entries under a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The height of the node above the leaves, which are at level 0.
    pub level: u16,
    pub first: BlockId,
    pub last: BlockId,
    /// The leftmost and rightmost columns of blocks.
    pub columns: [i64; 2],
    pub entries: u64,
    /// The number of entries whose blocks have a part marked as active.
    pub active: u64,
    pub population: u64,
    pub bbox: Rect,
}

impl Summary {
    /// Returns the summary of a single entry.
    pub fn of(entry: &Entry) -> Self {
        Self {
            level: 0,
            first: entry.id,
            last: entry.id,
            columns: [entry.id.column; 2],
            entries: 1,
            active: u64::from(!entry.activity.active.is_empty()),
            population: entry.population(),
            bbox: if entry.population() == 0 { Rect::default() } else { entry.bounds() },
        }
    }

    /// Adds up the totals of two neighbouring parts of the index. Returns `None` if their levels
    /// differ, if any block of `later` does not come after all the blocks of `self`, or if a total
    /// overflows.
    pub fn followed_by(self, later: Self) -> Option<Self> {
        if self.last >= later.first || self.level != later.level {
            return None;
        }
        Some(Self {
            last: later.last,
            columns: [self.columns[0].min(later.columns[0]), self.columns[1].max(later.columns[1])],
            entries: self.entries.checked_add(later.entries)?,
            active: self.active.checked_add(later.active)?,
            population: self.population.checked_add(later.population)?,
            bbox: self.bbox.union(later.bbox),
            ..self
        })
    }

    /// Returns a range that holds all the blocks that are summarized.
    pub fn blocks(&self) -> BlockRange {
        let [left, right] = self.columns;
        BlockRange { rows: self.first.row..self.last.row + 1, columns: left..right + 1 }
    }
}

impl NodeLink {
    /// Appends the place of an index node, and the totals of the blocks under it, to a record.
    pub fn encode(&self, fields: &mut FieldWriter) {
        let Summary { level, first, last, columns, entries, active, population, bbox } =
            self.summary;
        self.extent.encode(fields);
        fields.u16(level).i64(first.row).i64(first.column).i64(last.row).i64(last.column);
        fields.i64(columns[0]).i64(columns[1]).u64(entries).u64(active).u64(population).rect(bbox);
    }

    /// Reads the place of an index node, and the totals of the blocks under it. Returns `None` if
    /// no board on `grid` can have such a link.
    pub fn decode(fields: &mut FieldReader, grid: &Grid) -> Option<Self> {
        let extent = Extent::decode(fields);
        let level = fields.u16();
        let [first, last] = [(); 2].map(|()| BlockId { row: fields.i64(), column: fields.i64() });
        let columns = [fields.i64(), fields.i64()];
        let entries = fields.u64();
        let active = fields.u64();
        let population = fields.u64();
        let bbox = fields.rect();
        let extent = extent?;
        let blocks = grid.blocks();
        let is_possible = extent.length as usize == PAGE
            && level <= HIGHEST_LEVEL
            && [first, last].into_iter().all(|id| blocks.contains(id))
            && columns.iter().all(|column| blocks.columns.contains(column))
            && bbox.is_in_range()
            && grid.extent().contains(bbox)
            && bbox.is_empty() == (population == 0);
        let summary = Summary { level, first, last, columns, entries, active, population, bbox };
        (is_possible && !fields.is_overrun()).then_some(Self { extent, summary })
    }
}

impl IndexNode {
    /// Returns the totals of the node, or `None` if it is empty or its items are out of order.
    pub fn summary(&self) -> Option<Summary> {
        fn total(mut parts: impl Iterator<Item = Summary>) -> Option<Summary> {
            let first = parts.next()?;
            parts.try_fold(first, Summary::followed_by)
        }
        match self {
            Self::Leaf(entries) => total(entries.iter().map(Summary::of)),
            Self::Branch(links) => total(links.iter().map(|link| link.summary))
                .map(|summary| Summary { level: summary.level + 1, ..summary }),
        }
    }

    /// Returns the node's bytes, padded to a whole page.
    pub fn encode(&self) -> Vec<u8> {
        let mut fields = FieldWriter::default();
        match self {
            Self::Leaf(entries) => {
                fields.u16(LEAF).u16(entries.len() as u16);
                for entry in entries {
                    entry.encode(&mut fields);
                }
            }
            Self::Branch(links) => {
                fields.u16(BRANCH).u16(links.len() as u16);
                for link in links {
                    link.encode(&mut fields);
                }
            }
        }
        fields.0.resize(PAGE, 0);
        fields.0
    }

    /// Reads an index node from its page. Returns `None` if the node's kind is unknown, or if any
    /// of its items is impossible on `grid`.
    pub fn decode(page: &[u8], grid: &Grid) -> Option<Self> {
        let mut fields = FieldReader::new(page);
        let kind = fields.u16();
        let items = 0..fields.u16();
        match kind {
            LEAF => items
                .map(|_| Entry::decode(&mut fields, grid))
                .collect::<Option<_>>()
                .map(Self::Leaf),
            BRANCH => items
                .map(|_| NodeLink::decode(&mut fields, grid))
                .collect::<Option<_>>()
                .map(Self::Branch),
            _ => None,
        }
    }
}
