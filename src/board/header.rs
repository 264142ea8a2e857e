//! What never changes about a board, and the fields that hold it in a commit slot.

use super::fields::{FieldReader, FieldWriter};
use super::{Grid, Topology};
use crate::geometry::{Edge, Size};
use crate::rule::Rule;

/// The eight nearest neighbours, two states, and the two ways to join sides that exist so far.
const MOORE: u8 = 0;
const STATES: u16 = 2;
const UNJOINED: u8 = 0;
const TORUS: u8 = 1;

/// A board's surface, blocks and rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// Its surface and blocks.
    pub grid: Grid,
    /// Its rule.
    pub rule: Rule,
}

impl Header {
    /// The header for a new board, as [`Grid::standard`] lays it out. The error is a cause, which
    /// the caller blames on a flag or on a file.
    pub fn standard(size: Size, rule: Rule, edge: Edge) -> Result<Self, String> {
        Self::new(Grid::standard(edge, size)?, rule)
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

    pub(super) fn encode(&self, fields: &mut FieldWriter) {
        let (edge, block) = (self.grid.edge(), self.grid.block_size());
        let size = if edge == Edge::Grow { Size::default() } else { self.grid.extent().size() };
        fields.u16(STATES).u8(MOORE).bytes(&self.rule.table());
        // No side is twisted or shifted.
        fields.u8(if edge == Edge::Torus { TORUS } else { UNJOINED }).u32(0).i64(0).i64(0);
        fields.u64(size.width).u64(size.height).u32(block.width as u32).u32(block.height as u32);
    }

    /// Reads every field, even if one is of a kind that a later release has added.
    pub(super) fn decode(fields: &mut FieldReader) -> Result<Self, String> {
        let (states, neighbourhood) = (fields.u16(), fields.u8());
        let rule = fields.bytes(64).try_into().ok().map(Rule::from_table);
        let (joining, distortion) = (fields.u8(), (fields.u32(), fields.i64(), fields.i64()));
        let size = Size::new(fields.u64(), fields.u64());
        let block = Size::new(fields.u32().into(), fields.u32().into());

        let newer = |what| format!("its {what} needs a newer lifeband");
        let rule = rule.filter(|_| (states, neighbourhood) == (STATES, MOORE));
        let edge = match (joining, distortion, size.width, size.height) {
            (UNJOINED, (0, 0, 0), 0, 0) => Edge::Grow,
            (UNJOINED, (0, 0, 0), 1.., 1..) => Edge::Dead,
            (TORUS, (0, 0, 0), 1.., 1..) => Edge::Torus,
            _ => return Err(newer("grid")),
        };
        Self::new(Grid::new(Topology::new(edge, size)?, block)?, rule.ok_or_else(|| newer("rule"))?)
    }
}
