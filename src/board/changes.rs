//! The list of blocks that the next commit will change.
//!
//! It only grows, so a slot can vouch for its beginning while a pass goes on adding to its end.
//! A long list spills into the file, which keeps memory independent of the board's size.

use std::sync::Arc;

use super::fields::{FieldReader, FieldWriter};
use super::layout::Layout;
use super::table::{ENTRY_BYTES, Entry};
use crate::error::{Error, Result};
use crate::files::Storage;

pub const RECORD_BYTES: usize = 8 + ENTRY_BYTES;
const BUFFER_BYTES: usize = 4096 * RECORD_BYTES;

/// A block whose new cells are in its spare plane, or which is now empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Change {
    pub(super) index: u64,
    pub(super) entry: Option<Entry>,
}

impl Change {
    /// Changes as bytes, for the file or for another process.
    pub fn encode_all(changes: &[Self]) -> Vec<u8> {
        let mut fields = FieldWriter::default();
        for change in changes {
            Entry::encode(change.entry, fields.u64(change.index));
        }
        fields.0
    }

    /// The reverse of [`encode_all`](Self::encode_all).
    pub fn decode_all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        bytes.chunks_exact(RECORD_BYTES).map(|record| {
            let mut fields = FieldReader::new(record);
            Self { index: fields.u64(), entry: Entry::decode(&mut fields) }
        })
    }
}

/// The part of the list that is in the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListMark {
    pub records: u64,
    pub checksum: u32,
}

pub struct ChangeList {
    storage: Arc<Storage>,
    layout: Layout,
    stored: ListMark,
    buffer: Vec<u8>,
}

impl ChangeList {
    pub fn new(storage: Arc<Storage>, layout: Layout) -> Self {
        Self { storage, layout, stored: ListMark::default(), buffer: Vec::new() }
    }

    /// Forgets everything after `mark`.
    pub fn rewind_to(&mut self, mark: ListMark) {
        self.stored = mark;
        self.buffer.clear();
    }

    /// Each block may be added once.
    pub fn extend(&mut self, changes: &[Change]) -> Result<()> {
        self.buffer.extend(Change::encode_all(changes));
        if self.buffer.len() >= BUFFER_BYTES {
            self.spill()?;
        }
        Ok(())
    }

    /// Writes the whole list to the file, and says how to find it again.
    pub fn spill(&mut self) -> Result<ListMark> {
        let records = self.stored.records + (self.buffer.len() / RECORD_BYTES) as u64;
        if records > self.layout.block_count {
            return Err(self.damaged());
        }
        let end = self.layout.change_list + self.stored.records * RECORD_BYTES as u64;
        self.storage.write_at(end, &self.buffer)?;
        let mut checksum = crc32fast::Hasher::new_with_initial(self.stored.checksum);
        checksum.update(&self.buffer);
        self.rewind_to(ListMark { records, checksum: checksum.finalize() });
        Ok(self.stored)
    }

    /// Visits every change in order. Damage may only show at the end, so nothing that `visit`
    /// does may be committed until this returns.
    pub fn for_each(&self, mut visit: impl FnMut(Change) -> Result<()>) -> Result<()> {
        let mut visit_all = |bytes: &[u8]| {
            Change::decode_all(bytes).try_for_each(|change| {
                if change.index < self.layout.block_count {
                    visit(change)
                } else {
                    Err(self.damaged())
                }
            })
        };
        let mut checksum = crc32fast::Hasher::new();
        let length = self.stored.records * RECORD_BYTES as u64;
        for start in (0..length).step_by(BUFFER_BYTES) {
            let mut bytes = vec![0; BUFFER_BYTES.min((length - start) as usize)];
            self.storage.read_at(self.layout.change_list + start, &mut bytes)?;
            checksum.update(&bytes);
            visit_all(&bytes)?;
        }
        if checksum.finalize() != self.stored.checksum {
            return Err(self.damaged());
        }
        visit_all(&self.buffer)
    }

    fn damaged(&self) -> Error {
        Error::data(self.storage.path(), "the list of blocks that a pass has finished is damaged")
    }
}
