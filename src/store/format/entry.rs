//! What the index says of one block.

use std::ops::Range;

use super::fields::{FieldReader, FieldWriter};
use super::pages;
use crate::cells::{Point, Rect};
use crate::store::{Activity, BlockId, BlockShape, Grid, Zones};

/// A block that packs to at most this many bytes is stored in the index, and takes no page of its
/// own.
pub const INLINE_BYTES: usize = 64;

// The values of the byte that says how a block's cells are stored.
const NOTHING: u8 = 0;
const INLINE: u8 = 1;
const RAW: u8 = 2;
const PACKED: u8 = 3;

/// The index's record of a block that holds live cells, or is active, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The place of the block in the grid.
    pub id: BlockId,
    /// Where the block lies, and how its bytes are laid out.
    pub shape: BlockShape,
    /// Where the block is still changing.
    pub activity: Activity,
    pub population: u32,
    /// The smallest rectangle around the live cells, counted from the block's top-left.
    pub bounds: Rect,
    pub stored: StoredCells,
}

/// Where and in what form a block's cells are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoredCells {
    /// No cells are stored, because the block is empty or is drawn on demand.
    Nothing,
    /// The packed cells are the first `length` bytes of `packed`, in the index itself.
    Inline { length: u8, packed: [u8; INLINE_BYTES] },
    /// The cells are stored unpacked, in pages of their own.
    Raw(Extent),
    /// The cells are stored packed, in pages of their own. The number is the checksum of the
    /// unpacked cells.
    Packed(Extent, u32),
}

/// A run of `length` bytes in the file that begins at the start of a page, with their checksum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub page: u64,
    pub length: u32,
    pub checksum: u32,
}

impl Extent {
    /// Returns the pages that the bytes occupy.
    pub fn pages(&self) -> Range<u64> {
        self.page..self.page + pages::needed_for(self.length as usize)
    }

    /// Appends the page, length and checksum of these stored bytes to a record of the file.
    pub fn encode(&self, fields: &mut FieldWriter) {
        fields.u64(self.page).u32(self.length).u32(self.checksum);
    }

    /// Reads the page, length and checksum of some stored bytes. Returns `None` if the length is
    /// zero, or the page is one that is never given out.
    pub fn decode(fields: &mut FieldReader) -> Option<Self> {
        let extent = Self { page: fields.u64(), length: fields.u32(), checksum: fields.u32() };
        (pages::ALLOCATABLE.contains(&extent.page) && extent.length > 0).then_some(extent)
    }
}

impl StoredCells {
    /// Stores packed `bytes` in the entry itself. Returns `None` if they are too many.
    pub fn inline(bytes: &[u8]) -> Option<Self> {
        let mut packed = [0; INLINE_BYTES];
        packed.get_mut(..bytes.len())?.copy_from_slice(bytes);
        Some(Self::Inline { length: bytes.len() as u8, packed })
    }

    /// Returns where the cells are in the file, if they have pages of their own.
    pub fn extent(&self) -> Option<Extent> {
        match *self {
            Self::Raw(extent) | Self::Packed(extent, _) => Some(extent),
            Self::Nothing | Self::Inline { .. } => None,
        }
    }

    /// Returns where a block's cells are stored once they have been copied to `page`.
    pub fn moved_to(mut self, page: u64) -> Self {
        if let Self::Raw(extent) | Self::Packed(extent, _) = &mut self {
            extent.page = page;
        }
        self
    }
}

impl Entry {
    /// Returns the entry of a block that is empty and not active. The index leaves such entries
    /// out.
    pub fn blank(id: BlockId, grid: &Grid) -> Self {
        let activity = Activity::default();
        let bounds = Rect::default();
        let stored = StoredCells::Nothing;
        Self { id, shape: grid.shape(id), activity, population: 0, bounds, stored }
    }

    /// Returns whether the block has no live cell and no recorded activity, so that the index can
    /// leave it out.
    pub fn is_blank(&self) -> bool {
        self.population == 0 && self.activity == Activity::default()
    }

    /// Returns this entry with its activity replaced.
    pub fn with_activity(self, activity: Activity) -> Self {
        Self { activity, ..self }
    }

    /// Returns whether both entries lead to the same bytes of the file, whatever their activity.
    /// Entries that do not may still have equal cells.
    pub fn has_same_bytes_as(&self, other: &Self) -> bool {
        self.with_activity(other.activity) == *other
    }

    /// Returns the number of live cells in the block.
    pub fn population(&self) -> u64 {
        self.population.into()
    }

    /// Returns the smallest rectangle around the live cells, in board coordinates.
    pub fn bounds(&self) -> Rect {
        self.bounds.shifted(self.shape.rect.x, self.shape.rect.y)
    }

    /// Returns the smallest rectangle around the live cells, counted from the block's top-left.
    pub fn bounds_in_block(&self) -> Rect {
        self.bounds
    }

    /// Returns the bytes that the block's cells take in the file.
    pub fn stored_bytes(&self) -> u64 {
        match self.stored {
            StoredCells::Nothing => 0,
            StoredCells::Inline { length, .. } => length.into(),
            StoredCells::Raw(extent) | StoredCells::Packed(extent, _) => extent.length.into(),
        }
    }

    /// Writes the entry in the form that it has in the index and in messages between processes.
    pub fn encode(&self, fields: &mut FieldWriter) {
        let Rect { x, y, width, height } = self.bounds;
        let Activity { active, swing, flips } = self.activity;
        fields.i64(self.id.row).i64(self.id.column).u32(self.population);
        fields.u16(x as u16).u16(y as u16).u16(width as u16).u16(height as u16).u64(active.0);
        // The counts that a sleeping block repeats are its changes of population (`swing`) and its
        // numbers of changed cells (`flips`). A list of zeros at the end is not stored.
        let (swing, flips) = match (swing == [0; _], flips == [0; _]) {
            (true, true) => (&[][..], &[][..]),
            (false, true) => (&swing[..], &[][..]),
            _ => (&swing[..], &flips[..]),
        };
        fields.u8((swing.len() + flips.len()) as u8);
        for number in swing.iter().chain(flips) {
            fields.u32(number.cast_unsigned());
        }
        // A tag says how the cells are stored. The cells themselves, or their place, follow it.
        match &self.stored {
            StoredCells::Nothing => _ = fields.u8(NOTHING),
            StoredCells::Inline { length, packed } => {
                fields.u8(INLINE).u8(*length).bytes(&packed[..usize::from(*length)]);
            }
            StoredCells::Raw(extent) => extent.encode(fields.u8(RAW)),
            StoredCells::Packed(extent, raw_checksum) => {
                extent.encode(fields.u8(PACKED).u32(*raw_checksum))
            }
        }
    }

    /// Reads the index's record of one block. Returns `None` if no board on `grid` can have such an
    /// entry.
    pub fn decode(fields: &mut FieldReader, grid: &Grid) -> Option<Self> {
        let id = BlockId { row: fields.i64(), column: fields.i64() };
        let population = fields.u32();
        let [x, y, width, height] = std::array::from_fn(|_| fields.u16());
        let bounds = Rect::new(x.into(), y.into(), width.into(), height.into());
        let mut activity = Activity { active: Zones(fields.u64()), ..Activity::default() };
        // A later release may store more numbers, which are read and ignored.
        let mut known = activity.swing.iter_mut().chain(&mut activity.flips);
        for _ in 0..fields.u8() {
            let number = fields.u32().cast_signed();
            if let Some(known) = known.next() {
                *known = number;
            }
        }
        // A tag says how the cells are stored. The cells themselves, or their place, follow it.
        let stored = match fields.u8() {
            NOTHING => StoredCells::Nothing,
            INLINE => {
                let length = fields.u8();
                StoredCells::inline(fields.bytes(length.into()))?
            }
            RAW => StoredCells::Raw(Extent::decode(fields)?),
            PACKED => {
                let raw_checksum = fields.u32();
                StoredCells::Packed(Extent::decode(fields)?, raw_checksum)
            }
            _ => return None,
        };
        // Refuse an entry that lies off the board or contradicts itself.
        let shape = grid.blocks().contains(id).then(|| grid.shape(id))?;
        let entry = Self { id, shape, activity, population, bounds, stored };
        (!fields.is_overrun() && entry.is_possible()).then_some(entry)
    }

    /// Returns whether the entry's fields agree with one another and with the block's shape.
    pub fn is_possible(&self) -> bool {
        let has_right_length = match self.stored {
            StoredCells::Raw(extent) => extent.length as usize == self.shape.all_bytes(),
            StoredCells::Packed(extent, _) => extent.length as usize <= self.shape.all_bytes(),
            StoredCells::Nothing | StoredCells::Inline { .. } => true,
        };
        let is_empty = self.population == 0;
        has_right_length
            && (self.stored == StoredCells::Nothing) == is_empty
            && self.bounds.is_empty() == is_empty
            && self.population() <= self.bounds.width * self.bounds.height
            && Rect::at(Point::default(), self.shape.rect.size()).contains(self.bounds)
            && (is_empty || self.bounds().is_in_range())
    }
}
