//! Finding a file's last commit, in either version, with or without a job at work on it.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::snapshot::Blocks;
use crate::context::Monitor;
use crate::error::{Cause, Error, IoContext, Result};
use crate::files::{self, Access, Storage};
use crate::store::format::pages;
use crate::store::format::slot::{self, Choice, Slot};
use crate::store::index::Index;
use crate::store::{Snapshot, v1};

/// What the first pages of a file say.
pub enum LastCommit {
    Current(Box<Choice>),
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
    fn number(self) -> u64 {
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
        storage.pins().into_iter().filter(|it| it / 2 < pages::ALLOCATABLE.end).map(named_by)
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
    fn read_patiently(storage: &Storage) -> Result<Self> {
        let (mut found, mut pause) = (Self::read(storage, false), Duration::from_millis(1));
        while !found.as_ref().is_ok_and(|it| it.damage().is_empty()) && pause.as_millis() < 20 {
            std::thread::sleep(pause);
            (found, pause) = (Self::read(storage, false), pause * 4);
        }
        found
    }

    pub fn sequence(&self) -> u64 {
        match self {
            Self::Current(choice) => choice.slot.sequence,
            Self::Old(commit) => commit.sequence,
        }
    }

    fn pin(&self) -> Option<Pin> {
        match self {
            Self::Current(choice) => {
                choice.slot.root.as_ref().map(|root| Pin::Root(root.extent.page))
            }
            Self::Old(commit) => Some(Pin::OldFile(commit.pages)),
        }
    }

    /// What is damaged, though nothing is lost by it.
    fn damage(&self) -> Vec<String> {
        let (signature, slot, facts) = match self {
            Self::Current(it) => (it.has_damaged_signature, it.has_damaged_slot, it.slot.facts),
            Self::Old(commit) => (false, commit.other_slot.1, commit.facts),
        };
        let slot = slot.then(|| {
            format!(
                "one commit slot is damaged; using the other, at generation {}",
                facts.generation
            )
        });
        let signature = signature.then(|| "the header is damaged; using the commit slots".into());
        signature.into_iter().chain(slot).collect()
    }

    /// The commit, even if the file is too short for it.
    pub fn snapshot(&self, storage: Arc<Storage>, monitor: &dyn Monitor) -> Result<Snapshot> {
        for damage in self.damage() {
            monitor.warn(&format!("{}: {damage}", storage.path().display()));
        }
        let (slot, blocks) = match self {
            Self::Current(choice) => {
                let Slot { header, root, .. } = &choice.slot;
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
                let slot = Slot {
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

impl Snapshot {
    /// Opens a board's last commit, whether or not a job is at work on it. That job goes on, or
    /// another may start, and neither touches what this commit holds.
    pub fn open(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        Self::open_however_short(path, monitor)?.if_whole()
    }

    /// Opens a board under a lock that keeps writers out.
    pub fn open_locked(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        Self::open_nameless(files::open_locked(path, Access::Read)?, monitor)
    }

    /// Opens a file that nobody else can change, such as a copy of what came down a pipe.
    pub fn open_nameless(storage: Storage, monitor: &dyn Monitor) -> Result<Self> {
        LastCommit::read(&storage, false)?.snapshot(Arc::new(storage), monitor)?.if_whole()
    }

    /// Like [`open`](Self::open), but a truncated file is accepted.
    pub fn open_however_short(path: &Path, monitor: &dyn Monitor) -> Result<Self> {
        let storage = Storage::new(File::open(path).or_cannot("open", path)?, path);
        let mut found = LastCommit::read_patiently(&storage)?;
        // A commit that is still the last one once it is pinned has lost no page, and now never will.
        let is_pinned = loop {
            let is_pinned = found.pin().is_none_or(|pin| storage.pin(pin.number()));
            let pinned = std::mem::replace(&mut found, LastCommit::read_patiently(&storage)?);
            if !is_pinned || found.pin() == pinned.pin() {
                break is_pinned;
            }
        };
        Ok(Self { is_pinned, ..found.snapshot(Arc::new(storage), monitor)? })
    }

    pub fn if_whole(self) -> Result<Self> {
        let (found, expected) = (self.storage.length()?, pages::offset(self.slot.pages));
        // A job may have made the file shorter since, but only by what this commit does not need.
        if found >= expected
            || LastCommit::read(&self.storage, false)?.sequence() != self.slot.sequence
        {
            return Ok(self);
        }
        Err(Error::data(
            self.path(),
            format_args!("truncated: it is {found} bytes long, and should be {expected}"),
        )
        .because(Cause::DamagedBoard))
    }
}
