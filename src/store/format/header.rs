//! What never changes about a board, and the fields that hold it in a commit slot.

use super::fields::{FieldReader, FieldWriter};
use crate::cells::planes::plane_count;
use crate::cells::{Axis, Edge, Joining, Size, Topology};
use crate::rule::{Family, MOST_STATES, Rule, RuleTable};
use crate::store::Grid;

/// The code for a rule on the eight nearest neighbours, which is stored as its table.
const NEAREST: u8 = 0;
/// The code for a rule that counts the neighbours within a range, which is stored as its spelling.
const IN_RANGE: u8 = 1;
/// This bit is added to the code of a B0 rule whose board holds the cells that differ from the
/// background.
const RELATIVE: u8 = 0x80;
/// The bytes of a rule's table.
const TABLE_BYTES: usize = 64;

/// The code for a board whose sides do not join.
const UNJOINED: u8 = 0;
/// The code for a board whose opposite sides join.
const OPPOSITE: u8 = 1;
/// The code for a board whose adjacent sides join, which is a sphere.
const ADJACENT: u8 = 2;

/// The fields of a header that say how the board's edges join.
#[derive(Clone, Copy, PartialEq)]
struct SeamFields {
    /// One of `UNJOINED`, `OPPOSITE` and `ADJACENT`.
    joined: u8,
    /// Bit 0 is set for a twist along x, and bit 1 for a twist along y.
    twists: u32,
    shift_x: i64,
    shift_y: i64,
}

/// What never changes about a board: its grid, the size of its blocks, and its rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The board's surface and the size of its blocks.
    pub grid: Grid,
    /// The rule that steps the board.
    pub rule: Rule,
}

impl Header {
    /// Returns the header for a new board, as [`Grid::for_planes`] lays it out. The error is a
    /// reason in words, which the caller blames on a setting or on a file.
    pub fn standard(size: Size, rule: Rule, joining: impl Into<Joining>) -> Result<Self, String> {
        let topology = Topology::new(joining, size)?;
        Self::new(Grid::for_planes(topology, plane_count(rule.states()))?, rule)
    }

    /// Makes a header whose blocks have the planes that `rule` needs, or says why the rule and the
    /// grid cannot go together. On an endless grid, a B0 rule becomes [relative](Rule::relative).
    pub fn new(grid: Grid, rule: Rule) -> Result<Self, String> {
        rule.check_family_runs_on(*grid.topology())?;
        let topology = *grid.topology();
        // A B0 rule would fill an endless grid with true cells.
        let rule = if topology.is_endless() { rule.relative() } else { rule };
        // A seam that turns or mirrors the cells needs a rule that is the same when turned so.
        if let Some(turn) = grid.topology().turns().find(|&turn| !rule.has_symmetry(turn)) {
            let name = match topology.edge() {
                Edge::Klein => "Klein bottle",
                Edge::Cross => "cross-surface",
                _ => "sphere",
            };
            let change = match turn {
                _ if turn.swaps_axes => "given a quarter turn",
                _ if turn.reverses_x => "mirrored left to right",
                _ => "mirrored top to bottom",
            };
            return Err(format!(
                "the {name} {topology} needs a rule that stays the same when it is {change}, and \
                 {rule} lacks that symmetry"
            ));
        }
        Ok(Self { grid: grid.with_planes(plane_count(rule.states())), rule })
    }

    /// Appends the board's rule, seams, size and block size to the bytes of a commit slot.
    pub fn encode(&self, fields: &mut FieldWriter) {
        let topology = *self.grid.topology();
        let block = self.grid.block_size();
        let size = topology.size();
        let SeamFields { joined, twists, shift_x, shift_y } = seams_of(topology);
        let (code, table) = match self.rule.family() {
            Family::Nearest(table) => (NEAREST, table.bits()),
            Family::Range(_) => (IN_RANGE, [0; TABLE_BYTES]),
        };
        let code = if self.rule.is_relative() { code | RELATIVE } else { code };
        fields.u16(self.rule.states()).u8(code).bytes(&table);
        fields.u8(joined).u32(twists).i64(shift_x).i64(shift_y);
        fields.u64(size.width).u64(size.height).u32(block.width as u32).u32(block.height as u32);
        if let Family::Range(_) = self.rule.family() {
            let spelling = self.rule.to_string();
            fields.u16(spelling.len() as u16).bytes(spelling.as_bytes());
        }
    }

    /// Reads the board's rule, seams, size and block size from the bytes of a commit slot. Every
    /// field is consumed, even if one has a value that a later release has added.
    pub fn decode(fields: &mut FieldReader) -> Result<Self, String> {
        let states = fields.u16();
        let code = fields.u8();
        let table = fields.bytes(TABLE_BYTES).try_into().ok().map(RuleTable::from_bits);
        let seams = SeamFields {
            joined: fields.u8(),
            twists: fields.u32(),
            shift_x: fields.i64(),
            shift_y: fields.i64(),
        };
        let size = Size::new(fields.u64(), fields.u64());
        let block = Size::new(fields.u32().into(), fields.u32().into());
        let rule = match code & !RELATIVE {
            NEAREST => table.map(|table| Rule::new(Family::Nearest(table), states)),
            IN_RANGE => decode_spelling(fields),
            _ => None,
        };
        let rule = rule.and_then(|rule| checked_rule(rule, states, code & RELATIVE != 0));

        let newer = |what| format!("its {what} needs a newer lifeband");
        let rule = rule.ok_or_else(|| newer("rule"))?;
        let topology = topology_with(seams, size).ok_or_else(|| newer("grid"))?;
        Self::new(Grid::new(topology, block)?, rule)
    }
}

/// Reads a rule that is stored as its spelling. Returns `None` if this release does not know it.
fn decode_spelling(fields: &mut FieldReader) -> Option<Rule> {
    let length = fields.u16();
    str::from_utf8(fields.bytes(length.into())).ok()?.parse().ok()
}

/// Returns `rule` as a board holds it, or `None` if no board of this release has that rule with
/// these fields.
fn checked_rule(rule: Rule, states: u16, is_relative: bool) -> Option<Rule> {
    let most_states = if rule.fills_empty_space() { 2 } else { MOST_STATES };
    let has_right_states = rule.states() == states && (2..=most_states).contains(&states);
    let rule = if is_relative { rule.relative() } else { rule };
    (has_right_states && rule.is_relative() == is_relative).then_some(rule)
}

/// Returns the fields that describe how the edges of `topology` join.
fn seams_of(topology: Topology) -> SeamFields {
    let Joining { edge, axis, shift } = topology.joining();
    let (twist, shift_x, shift_y) = if axis == Axis::X { (1, shift, 0) } else { (2, 0, shift) };
    let (joined, twists) = match edge {
        Edge::Dead | Edge::Grow | Edge::Strip => (UNJOINED, 0),
        Edge::Torus | Edge::Tube => (OPPOSITE, 0),
        Edge::Klein => (OPPOSITE, twist),
        Edge::Cross => (OPPOSITE, 3),
        Edge::Sphere => (ADJACENT, 0),
    };
    SeamFields { joined, twists, shift_x, shift_y }
}

/// Returns the topology whose header would have exactly these fields, if there is one.
fn topology_with(seams: SeamFields, size: Size) -> Option<Topology> {
    let SeamFields { shift_x, shift_y, .. } = seams;
    let joinings = Edge::ALL.into_iter().flat_map(|edge| {
        [(Axis::X, shift_x), (Axis::Y, shift_y)].map(|(axis, shift)| Joining { edge, axis, shift })
    });
    let mut topologies = joinings.filter_map(|joining| joining.sized(size).ok());
    topologies.find(|&topology| (seams_of(topology), topology.size()) == (seams, size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_b0_table_needs_two_states() {
        let family = "B03/S23".parse::<Rule>().unwrap().family();
        for is_relative in [false, true] {
            assert!(checked_rule(Rule::new(family, 2), 2, is_relative).is_some());
            assert!(checked_rule(Rule::new(family, 3), 3, is_relative).is_none());
        }
    }
}
