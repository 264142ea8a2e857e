//! Reads format version 1, in which a block's place follows from arithmetic on a rectangle.
//! `docs/file-format-1.md` has the bytes. Nothing writes this version: the first change to such a
//! file upgrades it.
//!
//! This file reads the header and the commit slots. `layout` says where each part of the file is,
//! `table` lists the blocks, and `upgrade` converts the file to the current version.

mod layout;
mod table;
mod upgrade;

use std::path::Path;
use std::sync::Arc;

pub use table::BlockTable;
pub use upgrade::upgrade;

use self::layout::{FileLayout, SLOT_BYTES};
use self::table::Pointer;
use super::format::fields::FieldReader;
use super::format::pages;
use super::format::slot::{MAGIC, MAX_DEPTH, SLOT_PAGES, VERSION};
use super::{Facts, Grid, Header, Records};
use crate::cells::{Edge, Point, Rect, Size, Topology};
use crate::error::{Cause, Error, Result};
use crate::files::Storage;
use crate::rule::{Rule, RuleTable};

const HEADER_BYTES: usize = 64;
/// The edges of version 1, each at the index that the header stores for it.
const EDGES: [Edge; 3] = [Edge::Dead, Edge::Torus, Edge::Grow];
const MAX_BLOCKS: u64 = 1 << 26;

/// The last commit of a version 1 file.
pub struct Commit {
    pub header: Header,
    pub sequence: u64,
    pub facts: Facts,
    pub population: u64,
    pub bbox: Rect,
    pub live_blocks: u64,
    pub has_unfinished_pass: bool,
    /// The length of the file, in pages.
    pub pages: u64,
    /// The page of the slot that this commit was not read from.
    pub other_slot_page: u64,
    pub is_other_slot_damaged: bool,
    layout: FileLayout,
    directory: Pointer,
}

impl Commit {
    /// Reads the last commit of a file that has no sound slot of a later version. If the file is
    /// not a version 1 board either, the error says what it most likely is.
    pub fn read(storage: &Storage) -> Result<Self> {
        let mut bytes = vec![0; storage.length()?.min(HEADER_BYTES as u64) as usize];
        storage.read_at(0, &mut bytes)?;
        let (header, layout) = decode_header(&bytes, storage.path())?;
        let [first, second] = SLOT_PAGES.map(|page| {
            let mut bytes = vec![0; SLOT_BYTES];
            storage.read_at(pages::offset(page), &mut bytes).ok()?;
            Self::decode_slot(&bytes, header, &layout)
        });
        let sequence = |slot: &Option<Self>| slot.as_ref().map(|slot| slot.sequence);
        let (newest, other, other_slot_page) = if sequence(&first) >= sequence(&second) {
            (first, second, SLOT_PAGES[1])
        } else {
            (second, first, SLOT_PAGES[0])
        };
        let newest = newest
            .ok_or_else(|| Error::data(storage.path(), NO_SLOT).because(Cause::UnreadableBoard))?;
        Ok(Self { other_slot_page, is_other_slot_damaged: other.is_none(), ..newest })
    }

    /// Opens the commit's table of blocks.
    pub fn table(&self, storage: Arc<Storage>) -> Result<BlockTable> {
        BlockTable::open(storage, self.header.grid, self.layout.clone(), self.directory)
    }

    /// Reads a commit slot. Returns `None` if the slot is damaged.
    fn decode_slot(bytes: &[u8], header: Header, layout: &FileLayout) -> Option<Self> {
        let mut fields = FieldReader::new(bytes);
        let sequence = fields.u64();
        let generation = fields.u64();
        let population = fields.u64();
        let bbox = fields.rect();
        let live_blocks = fields.u64();
        let lineage = fields.u64();
        let _claim = fields.u64();
        let directory = Pointer::decode(&mut fields)??;
        let depth = u64::from(fields.u32());
        if depth > MAX_DEPTH {
            return None;
        }
        if depth > 0 {
            let _list_and_cursor = fields.bytes(36);
            let count_every = fields.u64();
            fields.bytes(if count_every == 0 { 0 } else { 8 * depth as usize });
        }
        let is_possible =
            bbox.is_in_range() && header.grid.extent().contains(bbox) && sequence < 1 << 63;
        (fields.seal_is_intact() && is_possible).then(|| Self {
            header,
            sequence,
            facts: Facts { generation, lineage, records: Records::NOT_STORED, ..Facts::default() },
            population,
            bbox,
            live_blocks,
            has_unfinished_pass: depth > 0,
            pages: layout.pages,
            other_slot_page: 0,
            is_other_slot_damaged: false,
            layout: layout.clone(),
            directory,
        })
    }
}

const NO_SLOT: &str = "both commit slots are damaged, or the file is truncated before them";

/// Reads the first `bytes` of the file at `path` as a version 1 header.
fn decode_header(bytes: &[u8], path: &Path) -> Result<(Header, FileLayout)> {
    // Refuse a file that is no board at all, or is cut short.
    let error = |cause, fault: &str| Error::data(path, fault).because(cause);
    if bytes.is_empty() {
        return Err(error(Cause::NotABoard, "not a lifeband board: the file is empty"));
    }
    if bytes.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
        return Err(error(
            Cause::NotABoard,
            "not a lifeband board: its first bytes are wrong or damaged",
        ));
    }
    if bytes.len() < HEADER_BYTES {
        return Err(error(
            Cause::UnreadableBoard,
            &format!("truncated: it ends at byte {}, inside the header", bytes.len()),
        ));
    }
    // A later format version gets here only if it has no sound slot, or is too new to read.
    let mut fields = FieldReader::new(bytes);
    match (fields.u64(), fields.u32()) {
        (_, VERSION) => return Err(error(Cause::UnreadableBoard, NO_SLOT)),
        (_, version) if version > VERSION => {
            let fault = format!(
                "its format version is {version}, and this lifeband reads up to {VERSION}: it \
                 needs a newer lifeband, or its header is damaged"
            );
            return Err(error(Cause::NewerFormat, &fault));
        }
        _ => {}
    }
    // Read the fields of version 1, and check their checksum.
    let edge = fields.u32();
    let extent = fields.rect();
    let block = Size::new(fields.u32().into(), fields.u32().into());
    let rule = RuleTable::from_masks(fields.u16(), fields.u16()).map(Rule::from);
    if !fields.seal_is_intact() {
        return Err(error(
            Cause::UnreadableBoard,
            "the header is damaged: its checksum does not match",
        ));
    }
    // Check that the fields describe a possible board.
    let describe = || {
        let (&edge, rule) = EDGES.get(edge as usize).zip(rule).ok_or("unknown edge or rule")?;
        let grid = Grid::new(Topology::new(edge, extent.size())?, block)?;
        let is_anchored = edge == Edge::Grow || extent.corner() == Point::default();
        let blocks = extent.is_in_range().then(|| grid.blocks_over(extent));
        let blocks =
            blocks.filter(|blocks| is_anchored && (1..=MAX_BLOCKS).contains(&blocks.count()));
        let layout =
            FileLayout::new(blocks.ok_or("it covers no possible area")?, grid.block_bytes());
        Ok((Header::new(grid, rule)?, layout))
    };
    describe().map_err(|fault: String| {
        error(Cause::UnreadableBoard, &format!("the header is impossible: {fault}"))
    })
}
