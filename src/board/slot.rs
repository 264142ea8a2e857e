//! The commit slot: the one small record that says what the board currently is.

use std::ops::Range;
use std::path::Path;

use super::changes::ListMark;
use super::fields::{FieldReader, FieldWriter};
use super::header::Header;
use super::layout::{Layout, PAGE, Side};
use super::table::Pointer;
use crate::context::Monitor;
use crate::error::{Error, Result};
use crate::files::Storage;
use crate::geometry::Rect;

/// The most generations in one pass over the file: a slot has room for a population for each.
pub const MAX_DEPTH: u64 = 4096;
pub const CLAIM_OFFSET: u64 = 72;
pub const SLOT_BYTES: usize = PAGE + MAX_DEPTH as usize * 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slot {
    pub sequence: u64,
    pub generation: u64,
    pub population: u64,
    /// Empty if nothing lives.
    pub bbox: Rect,
    pub live_blocks: u64,
    /// The fingerprint of the input that this board descends from, or 0.
    pub lineage: u64,
    /// The random number of the job that last wrote to the board.
    pub claim: u64,
    pub directory: Pointer,
    /// A pass that has finished some blocks, and the list of what it changed in them.
    pub unfinished: Option<(UnfinishedPass, ListMark)>,
}

/// How far a pass has come, in terms that do not depend on its memory or threads.
#[derive(Clone, Debug, PartialEq)]
pub struct UnfinishedPass {
    /// The generations that the pass advances.
    pub depth: u64,
    /// Which blocks are done.
    pub cursor: Cursor,
    /// The pass counts the generations that are multiples of this; 0 means none.
    pub count_every: u64,
    /// The live cells in the finished blocks after 1, 2, ... generations; empty if not counting.
    pub populations: Vec<u64>,
}

/// Every block above `band` is done, and those of `band` that lie left of `column`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    /// The rows of blocks that are partly done.
    pub band: Range<i64>,
    /// Their first column that is not.
    pub column: i64,
}

impl Slot {
    pub fn encode(&self) -> Vec<u8> {
        let mut fields = FieldWriter::default();
        fields.u64(self.sequence).u64(self.generation).u64(self.population).rect(self.bbox);
        fields.u64(self.live_blocks).u64(self.lineage).u64(self.claim);
        self.directory.encode(&mut fields);
        match &self.unfinished {
            None => fields.u32(0),
            Some((pass, mark)) => {
                let Cursor { band, column } = &pass.cursor;
                fields.u32(pass.depth as u32).u32(mark.checksum).u64(mark.records);
                fields.i64(band.start).i64(band.end).i64(*column).u64(pass.count_every);
                pass.populations.iter().fold(&mut fields, |fields, &count| fields.u64(count))
            }
        };
        fields.seal()
    }

    /// `None` if the bytes are damaged, or describe something that this board cannot be.
    fn decode(bytes: &[u8], header: &Header) -> Option<Self> {
        let mut fields = FieldReader::new(bytes);
        let slot = Self {
            sequence: fields.u64(),
            generation: fields.u64(),
            population: fields.u64(),
            bbox: fields.rect(),
            live_blocks: fields.u64(),
            lineage: fields.u64(),
            claim: fields.u64(),
            directory: Pointer::decode(&mut fields)??,
            unfinished: match u64::from(fields.u32()) {
                0 => None,
                depth @ 1..=MAX_DEPTH => Some(decode_unfinished(&mut fields, depth)),
                _ => return None,
            },
        };
        (fields.seal_is_intact() && slot.is_possible(header)).then_some(slot)
    }

    fn is_possible(&self, header: &Header) -> bool {
        let blocks = header.grid.blocks();
        let pass_fits = self.unfinished.as_ref().is_none_or(|(pass, mark)| {
            let Cursor { band, column } = &pass.cursor;
            [blocks.rows.start, band.start, band.end, blocks.rows.end].is_sorted()
                && [blocks.columns.start, *column, blocks.columns.end].is_sorted()
                && mark.records <= blocks.count()
        });
        let cells_fit = self.bbox.is_in_range() && header.grid.extent().contains(self.bbox);
        pass_fits && cells_fit && self.live_blocks <= blocks.count() && self.sequence < 1 << 63
    }
}

fn decode_unfinished(fields: &mut FieldReader, depth: u64) -> (UnfinishedPass, ListMark) {
    let mark = ListMark { checksum: fields.u32(), records: fields.u64() };
    let cursor = Cursor { band: fields.i64()..fields.i64(), column: fields.i64() };
    let count_every = fields.u64();
    let counted = if count_every == 0 { 0 } else { depth };
    let populations = (0..counted).map(|_| fields.u64()).collect();
    (UnfinishedPass { depth, cursor, count_every, populations }, mark)
}

/// The slot to believe, and the state of its twin.
pub struct Choice {
    pub slot: Slot,
    /// The copy that is older or damaged, if the two differ.
    pub stale_copy: Option<Side>,
    pub passed_over_damage: bool,
}

impl Choice {
    pub fn warn_of_damage(&self, path: &Path, monitor: &dyn Monitor) {
        if self.passed_over_damage {
            monitor.warn(&format!(
                "{}: one commit slot is damaged; using the other, at generation {}",
                path.display(),
                self.slot.generation
            ));
        }
    }
}

/// Picks the valid slot with the higher sequence number.
pub fn choose(storage: &Storage, header: &Header, layout: &Layout) -> Result<Choice> {
    let read = |side| {
        let mut bytes = vec![0; SLOT_BYTES];
        storage.read_at(layout.slots.offset(side, 0), &mut bytes)?;
        Ok::<_, Error>(Slot::decode(&bytes, header))
    };
    let (first, second) = (read(Side::First)?, read(Side::Second)?);
    let sequence = |slot: &Option<Slot>| slot.as_ref().map(|slot| slot.sequence);
    let (newest, other, other_side) = if sequence(&first) >= sequence(&second) {
        (first, second, Side::Second)
    } else {
        (second, first, Side::First)
    };
    Ok(Choice {
        stale_copy: (other != newest).then_some(other_side),
        passed_over_damage: other.is_none(),
        slot: newest.ok_or_else(|| Error::data(storage.path(), "both commit slots are damaged"))?,
    })
}
