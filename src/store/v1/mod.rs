//! Reads format version 1, in which a block's place follows from arithmetic on a rectangle.
//! `docs/file-format-1.md` has the bytes. Nothing writes it: the first change is an upgrade.

mod layout;
mod table;
mod upgrade;

use std::sync::Arc;

pub use table::Table;

use self::layout::{Layout, SLOT_BYTES};
use self::table::Pointer;
use super::format::fields::FieldReader;
use super::format::pages;
use super::format::slot::{MAGIC, MAX_DEPTH, SLOT_PAGES, VERSION};
use super::{Facts, Grid, Header, Records};
use crate::cells::{Edge, Point, Rect, Size, Topology};
use crate::error::{Error, Result};
use crate::files::Storage;
use crate::rule::Rule;

const HEADER_BYTES: usize = 64;
/// An edge is stored as its position here.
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
    /// The length of the file.
    pub pages: u64,
    /// The page of the slot that this is not from, and whether that one is damaged.
    pub other_slot: (u64, bool),
    layout: Layout,
    directory: Pointer,
}

impl Commit {
    /// Reads a file that has no slot of a later version. The error is the best account of why not.
    pub fn read(storage: &Storage) -> Result<Self> {
        let mut bytes = vec![0; storage.length()?.min(HEADER_BYTES as u64) as usize];
        storage.read_at(0, &mut bytes)?;
        let (header, layout) =
            decode_header(&bytes).map_err(|cause| Error::data(storage.path(), cause))?;
        let [first, second] = SLOT_PAGES.map(|page| {
            let mut bytes = vec![0; SLOT_BYTES];
            storage.read_at(pages::offset(page), &mut bytes).ok()?;
            Self::decode_slot(&bytes, header, &layout)
        });
        let sequence = |slot: &Option<Self>| slot.as_ref().map(|slot| slot.sequence);
        let (newest, other_slot) = match sequence(&first) >= sequence(&second) {
            true => (first, (SLOT_PAGES[1], second.is_none())),
            false => (second, (SLOT_PAGES[0], first.is_none())),
        };
        let newest = newest.ok_or_else(|| Error::data(storage.path(), NO_SLOT))?;
        Ok(Self { other_slot, ..newest })
    }

    pub fn table(&self, storage: Arc<Storage>) -> Result<Table> {
        Table::open(storage, self.header.grid, self.layout.clone(), self.directory)
    }

    fn decode_slot(bytes: &[u8], header: Header, layout: &Layout) -> Option<Self> {
        let mut fields = FieldReader::new(bytes);
        let (sequence, generation, population) = (fields.u64(), fields.u64(), fields.u64());
        let (bbox, live_blocks, lineage) = (fields.rect(), fields.u64(), fields.u64());
        let (_roll_call, directory) = (fields.u64(), Pointer::decode(&mut fields)??);
        let depth = Some(u64::from(fields.u32())).filter(|&depth| depth <= MAX_DEPTH)?;
        if depth > 0 {
            let (_list_and_cursor, count_every) = (fields.bytes(36), fields.u64());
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
            other_slot: (0, false),
            layout: layout.clone(),
            directory,
        })
    }
}

const NO_SLOT: &str = "both commit slots are damaged, or the file is truncated before them";

fn decode_header(bytes: &[u8]) -> Result<(Header, Layout), String> {
    if bytes.is_empty() {
        return Err("not a lifeband board: the file is empty".into());
    }
    if bytes.iter().zip(MAGIC).any(|(&found, expected)| found != expected) {
        return Err("not a lifeband board: its first bytes are wrong or damaged".into());
    }
    if bytes.len() < HEADER_BYTES {
        return Err(format!("truncated: it ends at byte {}, inside the header", bytes.len()));
    }
    let mut fields = FieldReader::new(bytes);
    match (fields.u64(), fields.u32()) {
        (_, VERSION) => return Err(NO_SLOT.into()),
        (_, version) if version > VERSION => {
            return Err(format!(
                "its format version is {version}, and this lifeband reads up to {VERSION}: it needs \
                 a newer lifeband, or its header is damaged"
            ));
        }
        _ => {}
    }
    let (edge, extent) = (fields.u32(), fields.rect());
    let block = Size::new(fields.u32().into(), fields.u32().into());
    let rule = Rule::from_masks(fields.u16(), fields.u16());
    if !fields.seal_is_intact() {
        return Err("the header is damaged: its checksum does not match".into());
    }
    let describe = || {
        let (&edge, rule) = EDGES.get(edge as usize).zip(rule).ok_or("unknown edge or rule")?;
        let grid = Grid::new(Topology::new(edge, extent.size())?, block)?;
        let is_anchored = edge == Edge::Grow || extent.corner() == Point::default();
        let blocks = extent.is_in_range().then(|| grid.blocks_over(extent));
        let blocks =
            blocks.filter(|blocks| is_anchored && (1..=MAX_BLOCKS).contains(&blocks.count()));
        let layout = Layout::new(blocks.ok_or("it covers no possible area")?, grid.block_bytes());
        Ok((Header::new(grid, rule)?, layout))
    };
    describe().map_err(|cause: String| format!("the header is impossible: {cause}"))
}
