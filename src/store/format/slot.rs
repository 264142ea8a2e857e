//! The file's signature, and its two commit slots. A slot is one small record that leads to the
//! whole current state of a board.

use std::ops::Range;

use super::entry::Extent;
use super::fields::{FieldReader, FieldWriter};
use super::notes::MAX_NOTES_BYTES;
use super::pages;
use crate::error::{Cause, Error, Result};
use crate::files::Storage;
use crate::store::index::NodeLink;
use crate::store::{Header, KnownActivity, PAGE, PERIOD, Records};

/// The first bytes of a board file, and of each of its slots.
pub const MAGIC: [u8; 8] = *b"\x89LIFEBND";
/// The format version that this release writes.
pub const VERSION: u32 = 2;
/// The pages of the two slots. Version 1 has its slots there too, so that an upgrade is a commit
/// like any other.
pub const SLOT_PAGES: [u64; 2] = [1, 10];
/// The number of bytes of a file that [`has_signature`] looks at.
pub const SIGNATURE_BYTES: usize = (SLOT_PAGES[1] as usize + 1) * PAGE;
/// The byte of a slot at which its sequence number starts.
pub const SEQUENCE_OFFSET: u64 = 24;
/// The most generations in one pass over the file.
pub const MAX_DEPTH: u64 = 4096;
/// The bit that says that the blocks' activity counts populations.
const POPULATION: u32 = 1;
/// The flag bits that say that the blocks' activity counts both populations and changed cells.
const WITH_FLIPS: u32 = POPULATION | 2;
/// The feature bit which tells a writer that an unfinished search keeps pages of other commits.
const KEEPS_COMMITS: u32 = 1;
/// The feature bit which tells a writer that a job by chance is unfinished. An earlier release
/// would go on with it, and with any unfinished pass, as an ordinary job.
const IN_EXPERIMENT: u32 = 2;
/// The most bytes of counts that a pass can have for each of its generations.
const MOST_COUNT_BYTES: u64 = 256;

/// Returns whether a file that starts with these bytes is a board, even if its first page is
/// damaged. One sound slot is enough, since a power loss during an upgrade can leave no more.
pub fn has_signature(start: &[u8]) -> bool {
    let has_slot = |page: u64| start.get(page as usize * PAGE..).and_then(unseal).is_some();
    start.starts_with(&MAGIC) || SLOT_PAGES.into_iter().any(has_slot)
}

/// Returns the version and the body of the slot that `page` starts with, if its checksum matches.
fn unseal(page: &[u8]) -> Option<(u32, FieldReader<'_>)> {
    let mut fields = FieldReader::new(page);
    let magic = fields.bytes(MAGIC.len());
    let version = fields.u32();
    let length = fields.u32();
    let body = FieldReader::new(fields.bytes(PAGE.min(length as usize)));
    (magic == MAGIC && fields.seal_is_intact()).then_some((version, body))
}

/// Returns the bytes that a file of format `version` starts with.
pub fn signature(version: u32) -> Vec<u8> {
    let mut fields = FieldWriter(MAGIC.to_vec());
    fields.u32(version).bytes(&[0; 48]);
    fields.seal()
}

/// What a commit records besides its cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub generation: u64,
    /// The fingerprint of the input that this board descends from. An edit sets it to 0.
    pub lineage: u64,
    /// How much the index knows about where the board has settled.
    pub settled: KnownActivity,
    pub records: Records,
}

impl Facts {
    /// Returns the facts that still hold once an edit has changed the cells.
    pub fn after_edit(self) -> Self {
        Self { lineage: 0, records: self.records.after_edit(), ..self }
    }
}

/// The contents of a commit slot.
#[derive(Clone, Debug, PartialEq)]
pub struct CommitSlot {
    /// A number that each commit increases by one. The sound slot with the higher number is
    /// current.
    pub sequence: u64,
    pub header: Header,
    pub facts: Facts,
    /// The least length of the file, in pages.
    pub pages: u64,
    /// Where the pattern's name and comments are, if it has any.
    pub notes: Option<Extent>,
    /// The root of the index, or `None` if every block is blank.
    pub root: Option<NodeLink>,
    pub unfinished: Option<Unfinished>,
}

/// A pass that has finished some blocks.
#[derive(Clone, Debug, PartialEq)]
pub struct Unfinished {
    pub pass: Pass,
    /// The root of an index that includes the finished blocks.
    pub root: Option<NodeLink>,
    /// Where the statistics of the finished blocks are.
    pub counts: Option<Extent>,
}

/// How far a pass has come, in terms that do not depend on its memory or threads.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    /// The generations that the pass advances.
    pub depth: u64,
    /// The boundary between the blocks that are done and those that are not.
    pub cursor: Cursor,
    /// The pass counts the generations that are multiples of this; 0 means none. With its top bit
    /// set, it is a checksum of the steps that the pass counts.
    pub count_every: u64,
    /// A bit for each measure that the pass takes at those generations.
    pub measures: u32,
}

/// Every block above `band` is done, and those of `band` that lie left of `column`.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    /// The rows of blocks that are partly done.
    pub band: Range<i64>,
    /// The first column of blocks in `band` that is not done.
    pub column: i64,
}

/// Why a slot is not used.
enum Fault {
    Damaged,
    /// The slot is sound, but says something that this release cannot act on.
    Unsupported(String),
}

impl CommitSlot {
    /// Makes a slot that leads to no index, notes or unfinished pass. It describes a new empty
    /// board, or a version 1 file, whose blocks are listed in a table of their own.
    pub fn without_index(sequence: u64, header: Header, facts: Facts, pages: u64) -> Self {
        Self { sequence, header, facts, pages, notes: None, root: None, unfinished: None }
    }

    /// Lists the root of this commit's index, and those of the commits that its search keeps.
    pub fn roots(&self) -> impl Iterator<Item = Option<NodeLink>> {
        let kept = self.facts.records.search.kept_commits().map(|kept| kept.root);
        std::iter::once(self.root).chain(kept)
    }

    /// Returns the bytes of this commit slot as the file stores them, ending with their checksum.
    pub fn encode(&self) -> Vec<u8> {
        let Facts { generation, lineage, settled, records } = self.facts;
        let mut body = FieldWriter::default();
        let for_readers = 0;
        let mut for_writers = 0;
        if records.search.unfinished().is_some() {
            for_writers |= KEEPS_COMMITS;
        }
        if records.unfinished_experiment(generation).is_some() {
            for_writers |= IN_EXPERIMENT;
        }
        body.u32(for_readers).u32(for_writers).u64(self.sequence).u64(self.pages);
        self.header.encode(&mut body);
        body.u64(generation).u64(lineage);
        body.u32(if settled == KnownActivity::Unknown { 0 } else { PERIOD as u32 });
        body.u32(match settled {
            KnownActivity::Unknown | KnownActivity::Known => 0,
            KnownActivity::Counted => POPULATION,
            KnownActivity::CountedWithFlips => WITH_FLIPS,
        });
        body.optional(&self.notes, Extent::encode);
        body.optional(&self.root, NodeLink::encode);
        body.optional(&self.unfinished, Unfinished::encode);
        records.encode(&mut body);
        let mut fields = FieldWriter(MAGIC.to_vec());
        fields.u32(VERSION).u32(body.0.len() as u32).bytes(&body.0);
        fields.seal()
    }

    /// Returns the slot's bytes. Fails if the slot has passed a limit of the format, and so could
    /// never be read again.
    pub fn encode_checked(&self, storage: &Storage) -> Result<Vec<u8>> {
        let bytes = self.encode();
        let reason = "one more commit would pass a limit of the format";
        match Self::decode(&bytes, true) {
            Ok(_) => Ok(bytes),
            Err(_) => Err(Error::data(storage.path(), reason).because(Cause::FormatLimit)),
        }
    }

    /// Reads the commit slot at the start of `page`, or says why it cannot be used. If
    /// `is_for_writing` is set, features that this release can read but not write are refused too.
    fn decode(page: &[u8], is_for_writing: bool) -> Result<Self, Fault> {
        let (version, mut body) = unseal(page).ok_or(Fault::Damaged)?;
        let for_readers = body.u32();
        let for_writers = body.u32();
        let can_write = for_writers & !(KEEPS_COMMITS | IN_EXPERIMENT) == 0;
        if version != VERSION || for_readers != 0 || is_for_writing && !can_write {
            return Err(Fault::Unsupported("it has features that need a newer lifeband".into()));
        }
        // Read the fields in the order in which `encode` writes them.
        let sequence = body.u64();
        let pages = body.u64();
        let header = Header::decode(&mut body).map_err(Fault::Unsupported)?;
        let generation = body.u64();
        let lineage = body.u64();
        let settled = match (u64::from(body.u32()), body.u32() & WITH_FLIPS) {
            (PERIOD, WITH_FLIPS) => KnownActivity::CountedWithFlips,
            (PERIOD, POPULATION) => KnownActivity::Counted,
            (PERIOD, _) => KnownActivity::Known,
            _ => KnownActivity::Unknown,
        };
        let is_short = |notes: &Extent| notes.length as usize <= MAX_NOTES_BYTES;
        let notes = body
            .optional(|fields| Extent::decode(fields).filter(is_short))
            .ok_or(Fault::Damaged)?;
        let root =
            body.optional(|fields| NodeLink::decode(fields, &header.grid)).ok_or(Fault::Damaged)?;
        let unfinished =
            body.optional(|fields| Unfinished::decode(fields, &header)).ok_or(Fault::Damaged)?;
        let records = Records::decode(&mut body, &header.grid, generation);
        let facts = Facts { generation, lineage, settled, records };
        let slot = Self { sequence, header, facts, pages, notes, root, unfinished };
        let is_possible = sequence < 1 << 63 && pages::ALLOCATABLE.contains(&pages);
        if is_possible && !body.is_overrun() { Ok(slot) } else { Err(Fault::Damaged) }
    }
}

impl Unfinished {
    /// Appends the progress of an interrupted pass to the bytes of a commit slot.
    fn encode(&self, fields: &mut FieldWriter) {
        let Pass { depth, cursor: Cursor { band, column }, count_every, measures } = &self.pass;
        fields.u32(*depth as u32).i64(band.start).i64(band.end).i64(*column).u64(*count_every);
        fields.u32(*measures);
        fields.optional(&self.root, NodeLink::encode);
        fields.optional(&self.counts, Extent::encode);
    }

    /// Reads the progress of an interrupted pass from a commit slot. Returns `None` if it is
    /// impossible for a board with this `header`. Counts that claim too many bytes are dropped.
    fn decode(fields: &mut FieldReader, header: &Header) -> Option<Self> {
        let depth = u64::from(fields.u32());
        let cursor = Cursor { band: fields.i64()..fields.i64(), column: fields.i64() };
        let count_every = fields.u64();
        let measures = fields.u32();
        let root = fields.optional(|fields| NodeLink::decode(fields, &header.grid))?;
        let counts = fields.optional(Extent::decode)?;

        let blocks = header.grid.blocks();
        let Cursor { band, column } = &cursor;
        let is_possible = (1..=MAX_DEPTH).contains(&depth)
            && [blocks.rows.start, band.start, band.end, blocks.rows.end].is_sorted()
            && [blocks.columns.start, *column, blocks.columns.end].is_sorted();
        let counts = counts.filter(|extent| u64::from(extent.length) <= MOST_COUNT_BYTES * depth);
        let (count_every, measures) =
            if counts.is_some() { (count_every, measures) } else { (0, 0) };
        is_possible.then_some(Self {
            pass: Pass { depth, cursor, count_every, measures },
            root,
            counts,
        })
    }
}

/// The slot that holds the last commit, and the state of the other slot and of the signature.
pub struct ChosenSlot {
    pub slot: CommitSlot,
    /// The page of the slot that is older or damaged, if the two differ.
    pub stale_page: Option<u64>,
    pub has_damaged_slot: bool,
    pub has_damaged_signature: bool,
}

/// Finds the file's last commit, by picking the sound slot with the higher sequence number. Returns
/// `None` if there is no sound slot of this format version, as in a version 1 file.
pub fn choose(storage: &Storage, is_for_writing: bool) -> Result<Option<ChosenSlot>> {
    let length = storage.length()?;
    let read = |page: u64| {
        let offset = pages::offset(page);
        let mut bytes = vec![0; length.saturating_sub(offset).min(PAGE as u64) as usize];
        storage.read_at(offset, &mut bytes).map(|()| bytes)
    };
    let mut slots = Vec::new();
    for page in SLOT_PAGES {
        // A page that the disk cannot read counts as damaged, so that the other slot is used.
        let decoded = match read(page) {
            Ok(bytes) => CommitSlot::decode(&bytes, is_for_writing),
            Err(_) => Err(Fault::Damaged),
        };
        match decoded {
            Ok(slot) => slots.push(Some(slot)),
            Err(Fault::Damaged) => slots.push(None),
            Err(Fault::Unsupported(reason)) => {
                return Err(Error::data(storage.path(), reason).because(Cause::NewerFormat));
            }
        }
    }
    let sequence = |index: usize| slots[index].as_ref().map(|slot| slot.sequence);
    let (newest, other) = if sequence(0) >= sequence(1) { (0, 1) } else { (1, 0) };
    let Some(slot) = slots[newest].clone() else { return Ok(None) };
    Ok(Some(ChosenSlot {
        slot,
        stale_page: (slots[other] != slots[newest]).then_some(SLOT_PAGES[other]),
        has_damaged_slot: slots[other].is_none(),
        has_damaged_signature: !read(0).is_ok_and(|page| page.starts_with(&signature(VERSION))),
    }))
}
