//! Finding a file's last commit, in either format version, whether or not a job is writing the
//! file.

use std::sync::Arc;
use std::time::Duration;

use super::snapshot::Blocks;
use crate::context::Monitor;
use crate::error::Result;
use crate::files::{self, Storage};
use crate::store::format::pages;
use crate::store::format::slot::{self, ChosenSlot, CommitSlot};
use crate::store::index::Index;
use crate::store::{Snapshot, v1};

/// The last commit of a file, as its first pages describe it.
pub enum LastCommit {
    /// The file has the current format version.
    Current(Box<ChosenSlot>),
    /// The file has format version 1.
    Old(Box<v1::Commit>),
}

/// The pages that a reader asks writers not to reuse. The reader announces a pin with
/// [`files::pin`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pin {
    /// Every page that is reached from the index whose root is at this page.
    Root(u64),
    /// The whole of a version 1 file, which is this many pages long.
    OldFile(u64),
}

impl Pin {
    /// Returns the number by which the pin is announced. Its lowest bit gives the kind of pin.
    pub fn number(self) -> u64 {
        match self {
            Self::Root(page) => 2 * page,
            Self::OldFile(pages) => 2 * pages + 1,
        }
    }

    /// Lists the pins that readers hold on the file.
    pub fn all_of(storage: &Storage) -> impl Iterator<Item = Self> + use<> {
        let named_by = |number: u64| match number % 2 {
            0 => Self::Root(number / 2),
            _ => Self::OldFile(number / 2),
        };
        files::pins(storage)
            .into_iter()
            .filter(|number| number / 2 < pages::ALLOCATABLE.end)
            .map(named_by)
    }
}

impl LastCommit {
    /// Reads the last commit. If `is_for_writing` is set, a file is refused whose features this
    /// release can read but not write.
    pub fn read(storage: &Storage, is_for_writing: bool) -> Result<Self> {
        Ok(match slot::choose(storage, is_for_writing)? {
            Some(chosen) => Self::Current(Box::new(chosen)),
            None => Self::Old(Box::new(v1::Commit::read(storage)?)),
        })
    }

    /// Reads the last commit, and tries a few more times if anything looks damaged. A page that
    /// another job is writing at this moment looks damaged although it is not.
    pub fn read_with_retries(storage: &Storage) -> Result<Self> {
        let mut found = Self::read(storage, false);
        let mut pause = Duration::from_millis(1);
        while !found.as_ref().is_ok_and(|commit| commit.damage().is_empty())
            && pause.as_millis() < 20
        {
            // A fuzzer has no other job to wait for, and most of its boards are damaged.
            if !cfg!(fuzzing) {
                std::thread::sleep(pause);
            }
            found = Self::read(storage, false);
            pause *= 4;
        }
        found
    }

    /// Returns the commit's sequence number, which each commit increases by one.
    pub fn sequence(&self) -> u64 {
        match self {
            Self::Current(chosen) => chosen.slot.sequence,
            Self::Old(commit) => commit.sequence,
        }
    }

    /// Returns the pin that protects this commit's pages. A board with an empty index needs none.
    pub fn pin(&self) -> Option<Pin> {
        match self {
            Self::Current(chosen) => {
                chosen.slot.root.as_ref().map(|root| Pin::Root(root.extent.page))
            }
            Self::Old(commit) => Some(Pin::OldFile(commit.pages)),
        }
    }

    /// Describes any damage to the signature or to the other slot. Such damage loses no cells.
    fn damage(&self) -> Vec<String> {
        let (is_signature_damaged, is_slot_damaged, facts) = match self {
            Self::Current(chosen) => {
                (chosen.has_damaged_signature, chosen.has_damaged_slot, chosen.slot.facts)
            }
            Self::Old(commit) => (false, commit.is_other_slot_damaged, commit.facts),
        };
        let mut damage = Vec::new();
        if is_signature_damaged {
            damage.push("the header is damaged; using the commit slots".into());
        }
        if is_slot_damaged {
            let generation = facts.generation;
            damage.push(format!(
                "one commit slot is damaged; using the other, at generation {generation}"
            ));
        }
        damage
    }

    /// Makes a snapshot of the commit, and warns of harmless damage. This does not check that the
    /// file is long enough for the commit.
    pub fn snapshot(&self, storage: Arc<Storage>, monitor: &dyn Monitor) -> Result<Snapshot> {
        for damage in self.damage() {
            monitor.warn(&format!("{}: {damage}", storage.path().display()));
        }
        let (slot, blocks) = match self {
            Self::Current(chosen) => {
                let CommitSlot { header, root, .. } = &chosen.slot;
                (
                    chosen.slot.clone(),
                    Blocks::Indexed(Index::new(storage.clone(), header.grid, *root)),
                )
            }
            Self::Old(commit) => {
                let v1::Commit {
                    sequence,
                    header,
                    facts,
                    pages,
                    population,
                    bbox,
                    live_blocks,
                    ..
                } = **commit;
                let table = Arc::new(commit.table(storage.clone())?);
                let slot = CommitSlot::without_index(sequence, header, facts, pages);
                (slot, Blocks::Tabled { table, population, bbox, live_blocks })
            }
        };
        Ok(Snapshot { storage, slot, blocks, is_pinned: false })
    }
}
