//! A second line of defence, for file systems whose locks do not reach every machine.
//!
//! A writer stores a random number in the file before it changes anything, and looks at it before
//! every write. So of two jobs on one board, the earlier stops.

use parking_lot::Mutex;
use std::hash::{BuildHasher, RandomState};

use crate::error::{Error, ErrorKind, Result};
use crate::files::Storage;
use crate::store::Snapshot;
use crate::store::format::pages;
use crate::store::read::open::LastCommit;
use byteorder::{ByteOrder, LittleEndian};

const CLAIM_PAGE: u64 = 2;

pub struct WriterClaim {
    number: u64,
    is_stored: Mutex<bool>,
}

impl WriterClaim {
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
    pub fn check(&self, board: &Snapshot) -> Result<()> {
        let storage = board.storage();
        let offset = pages::offset(CLAIM_PAGE);
        if storage.is_scratch() {
            return Ok(());
        }
        let mut is_stored = self.is_stored.lock();
        if !*is_stored {
            check_unchanged(board)?;
            let mut bytes = [0; 8];
            LittleEndian::write_u64(&mut bytes, self.number);
            storage.write_at(offset, &bytes)?;
            // Other machines see only what is synced.
            storage.sync()?;
            *is_stored = true;
        }
        drop(is_stored);
        let mut bytes = [0; 8];
        storage.read_at(offset, &mut bytes)?;
        if LittleEndian::read_u64(&bytes) == self.number {
            Ok(())
        } else {
            Err(taken_over(storage))
        }
    }
}

/// Fails if another job has committed since `board`.
pub fn check_unchanged(board: &Snapshot) -> Result<()> {
    if LastCommit::read(board.storage(), true)?.sequence() == board.slot.sequence {
        Ok(())
    } else {
        Err(taken_over(board.storage()))
    }
}

fn taken_over(storage: &Storage) -> Error {
    let path = storage.path().display();
    let message =
        format!("{path}: in use by another job, which this file system's locks did not keep out");
    Error::new(ErrorKind::TryAgain, message)
}
