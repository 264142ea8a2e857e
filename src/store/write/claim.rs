//! A second line of defence, for file systems whose locks do not reach every machine.
//!
//! A writer stores a random number, its *claim*, in the file before it changes anything, and checks
//! the number before every write. So if two jobs write one board, the earlier one stops.

use std::hash::{BuildHasher, RandomState};

use byteorder::{ByteOrder, LittleEndian};
use parking_lot::Mutex;

use crate::error::{Error, ErrorKind, Result};
use crate::files::Storage;
use crate::store::Snapshot;
use crate::store::format::pages;
use crate::store::read::open::LastCommit;

/// The page that starts with the number of the last writer.
const CLAIM_PAGE: u64 = 2;

/// The random number by which a writer notices that another writer has started on its file.
pub struct WriterClaim {
    number: u64,
    /// Whether the number has been written to the file.
    is_stored: Mutex<bool>,
}

impl WriterClaim {
    /// Chooses a number. It is stored in the file by the first [`check`](Self::check).
    pub fn new() -> Self {
        Self { number: RandomState::new().hash_one(std::process::id()), is_stored: false.into() }
    }

    /// Makes the check against a second writer for a member of a team. All members use the random
    /// `number` that their leader has stored in the file.
    pub fn shared(number: u64) -> Self {
        Self { number, is_stored: true.into() }
    }

    /// Returns this writer's random number. A process that finds the same number in a board file
    /// knows that it sees the very file that this writer has open.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// Makes sure that no other job has started writing the file. The first call stores this
    /// writer's random number in the file, and fails if another job has committed after `board`.
    /// Every call fails if another job has since stored its own number.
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

/// Fails if another job has made a commit after the commit `board`.
pub fn check_unchanged(board: &Snapshot) -> Result<()> {
    if LastCommit::read(board.storage(), true)?.sequence() == board.slot.sequence {
        Ok(())
    } else {
        Err(taken_over(board.storage()))
    }
}

/// Returns the error for a file that another job is writing.
fn taken_over(storage: &Storage) -> Error {
    let path = storage.path().display();
    let message =
        format!("{path}: in use by another job, which this file system's locks did not keep out");
    Error::new(ErrorKind::TryAgain, message)
}
