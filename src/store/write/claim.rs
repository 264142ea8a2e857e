//! A second line of defence, for file systems whose locks do not reach every machine.
//!
//! A writer stores a random number in the file before it changes anything, and looks at it before
//! every write. So of two jobs on one board, the earlier stops.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, PoisonError};

use crate::error::{Error, ErrorKind, Result};
use crate::files::Storage;
use crate::store::Snapshot;
use crate::store::format::pages;
use crate::store::read::open::LastCommit;

const CLAIM_PAGE: u64 = 2;

pub struct Claim {
    number: u64,
    is_stored: Mutex<bool>,
}

impl Claim {
    pub fn new() -> Self {
        Self { number: RandomState::new().hash_one(std::process::id()), is_stored: false.into() }
    }

    /// The claim that a team's leader has stored.
    pub fn shared(number: u64) -> Self {
        Self { number, is_stored: true.into() }
    }

    /// Only those who see this very file can know it.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Fails if another job has changed the file since `board`, or has claimed it since we did.
    pub fn assert(&self, board: &Snapshot) -> Result<()> {
        let (storage, offset) = (board.storage(), pages::offset(CLAIM_PAGE));
        if storage.is_scratch() {
            return Ok(());
        }
        let mut is_stored = self.is_stored.lock().unwrap_or_else(PoisonError::into_inner);
        if !*is_stored {
            check_unchanged(board)?;
            storage.write_at(offset, &self.number.to_le_bytes())?;
            // Other machines see only what is synced.
            storage.sync()?;
            *is_stored = true;
        }
        drop(is_stored);
        let mut bytes = [0; 8];
        storage.read_at(offset, &mut bytes)?;
        if u64::from_le_bytes(bytes) == self.number { Ok(()) } else { Err(taken_over(storage)) }
    }
}

/// Fails if another job has committed since `board`.
pub fn check_unchanged(board: &Snapshot) -> Result<()> {
    match LastCommit::read(board.storage(), true)?.sequence() == board.slot.sequence {
        true => Ok(()),
        false => Err(taken_over(board.storage())),
    }
}

fn taken_over(storage: &Storage) -> Error {
    let path = storage.path().display();
    let message =
        format!("{path}: in use by another job, which this file system's locks did not keep out");
    Error::new(ErrorKind::TryAgain, message)
}
