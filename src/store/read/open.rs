//! Finding a file's last commit, in either version, with or without a job at work on it.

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

/// What the first pages of a file say.
pub enum LastCommit {
    Current(Box<ChosenSlot>),
    Old(Box<v1::Commit>),
}

/// What a reader asks writers to leave alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pin {
    /// All that the index with its root at this page leads to.
    Root(u64),
    /// A version 1 file of this many pages.
    OldFile(u64),
}

impl Pin {
    pub fn number(self) -> u64 {
        match self {
            Self::Root(page) => 2 * page,
            Self::OldFile(pages) => 2 * pages + 1,
        }
    }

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
    pub fn read(storage: &Storage, is_for_writing: bool) -> Result<Self> {
        Ok(match slot::choose(storage, is_for_writing)? {
            Some(choice) => Self::Current(Box::new(choice)),
            None => Self::Old(Box::new(v1::Commit::read(storage)?)),
        })
    }

    /// The same beside a job, where a page that is being written at this moment only looks damaged.
    pub fn read_with_retries(storage: &Storage) -> Result<Self> {
        let mut found = Self::read(storage, false);
        let mut pause = Duration::from_millis(1);
        while !found.as_ref().is_ok_and(|commit| commit.damage().is_empty())
            && pause.as_millis() < 20
        {
            std::thread::sleep(pause);
            found = Self::read(storage, false);
            pause = pause * 4;
        }
        found
    }

    pub fn sequence(&self) -> u64 {
        match self {
            Self::Current(choice) => choice.slot.sequence,
            Self::Old(commit) => commit.sequence,
        }
    }

    pub fn pin(&self) -> Option<Pin> {
        match self {
            Self::Current(choice) => {
                choice.slot.root.as_ref().map(|root| Pin::Root(root.extent.page))
            }
            Self::Old(commit) => Some(Pin::OldFile(commit.pages)),
        }
    }

    /// What is damaged, though nothing is lost by it.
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

    /// The commit, even if the file is too short for it.
    pub fn snapshot(&self, storage: Arc<Storage>, monitor: &dyn Monitor) -> Result<Snapshot> {
        for damage in self.damage() {
            monitor.warn(&format!("{}: {damage}", storage.path().display()));
        }
        let (slot, blocks) = match self {
            Self::Current(choice) => {
                let CommitSlot { header, root, .. } = &choice.slot;
                (
                    choice.slot.clone(),
                    Blocks::Indexed(Index::new(storage.clone(), header.grid, root.clone())),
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
                let slot = CommitSlot {
                    sequence,
                    header,
                    facts,
                    pages,
                    notes: None,
                    root: None,
                    unfinished: None,
                };
                (slot, Blocks::Tabled { table, population, bbox, live_blocks })
            }
        };
        Ok(Snapshot { storage, slot, blocks, is_pinned: false })
    }
}
