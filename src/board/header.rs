//! The first page of a board file, which is written once and never changed.

use super::fields::{FieldReader, FieldWriter};
use super::grid::Grid;
use crate::error::{Error, Result};
use crate::files::Storage;
use crate::geometry::{Edge, Rect, Size};
use crate::rule::Rule;

/// The first bytes of every board file.
pub const MAGIC: [u8; 8] = *b"\x89LIFEBND";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 64;
/// An edge is stored as its position here.
const EDGES: [Edge; 3] = [Edge::Dead, Edge::Torus, Edge::Grow];

/// What never changes about a board file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// Its area, blocks and edge.
    pub grid: Grid,
    /// Its rule.
    pub rule: Rule,
}

impl Header {
    /// The header for a board over `area`, as [`Grid::covering`] lays it out. The error is a cause,
    /// which the caller blames on a flag or on a file.
    pub fn covering(area: Rect, rule: Rule, edge: Edge) -> Result<Self, String> {
        Self::new(Grid::covering(area, edge)?, rule)
    }

    /// Refuses the one rule and edge that cannot go together.
    pub fn new(grid: Grid, rule: Rule) -> Result<Self, String> {
        if rule.has_b0() && grid.edge() == Edge::Grow {
            return Err(format!(
                "the B0 rule {rule} would fill the infinite plane (edge grow) in one generation; \
                 use a bounded board, with edge dead or torus"
            ));
        }
        Ok(Self { grid, rule })
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let (block, (birth, survival)) = (self.grid.block_size(), self.rule.masks());
        let edge = EDGES.iter().take_while(|&&edge| edge != self.grid.edge()).count();
        let mut fields = FieldWriter(MAGIC.to_vec());
        fields.u32(VERSION).u32(edge as u32).rect(self.grid.extent());
        fields.u32(block.width as u32).u32(block.height as u32).u16(birth).u16(survival);
        fields.seal()
    }

    pub(super) fn read(storage: &Storage) -> Result<Self> {
        let mut bytes = vec![0; storage.length()?.min(HEADER_BYTES as u64) as usize];
        storage.read_at(0, &mut bytes)?;
        Self::decode(&bytes).map_err(|cause| Error::data(storage.path(), cause))
    }

    fn decode(bytes: &[u8]) -> Result<Self, String> {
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
        let (_magic, version) = (fields.u64(), fields.u32());
        if version > VERSION {
            return Err(format!(
                "its format version is {version}, and this lifeband reads up to {VERSION}: it needs \
                 a newer lifeband, or its header is damaged"
            ));
        }
        let (edge, extent) = (fields.u32(), fields.rect());
        let block = Size::new(fields.u32().into(), fields.u32().into());
        let rule = Rule::from_masks(fields.u16(), fields.u16());
        if !fields.seal_is_intact() {
            return Err("the header is damaged: its checksum does not match".into());
        }
        let header = match (version, EDGES.get(edge as usize), rule) {
            (VERSION, Some(&edge), Some(rule)) => {
                Grid::new(extent, block, edge).and_then(|grid| Self::new(grid, rule))
            }
            _ => Err("unknown version, edge or rule".into()),
        };
        header.map_err(|cause| format!("the header is impossible: {cause}"))
    }
}
