//! A second line of defence, for file systems whose locks do not reach every machine.
//!
//! A writer stores a random number in the commit slot before it changes anything, and looks at it
//! before every write. So of two jobs on one board, the earlier stops.

use std::hash::{BuildHasher, RandomState};

use super::layout::Side;
use super::slot::{self, CLAIM_OFFSET, Slot};
use super::{BoardFile, FieldReader};
use crate::error::{Error, ErrorKind, Result};

impl BoardFile {
    /// Claims the board, unless another job has changed it since it was opened.
    pub fn claim(&mut self) -> Result<()> {
        if !self.has_claim {
            if slot::choose(&self.storage, &self.header, &self.layout)?.slot.sequence
                != self.slot.sequence
            {
                return Err(self.taken_over());
            }
            self.call_roll()?;
        }
        Ok(())
    }

    /// Stores a new claim, which only those who see this very file can know.
    pub fn call_roll(&mut self) -> Result<u64> {
        let claim = RandomState::new().hash_one(std::process::id());
        self.write_slot(Slot { claim, ..self.slot.clone() })?;
        self.has_claim = true;
        Ok(claim)
    }

    /// The claim of the job that last wrote to the board.
    pub fn last_claim(&self) -> u64 {
        self.slot.claim
    }

    /// Fails if another job has claimed the board.
    pub(super) fn check_claim(&self) -> Result<()> {
        let mut bytes = [0; 8];
        self.storage
            .read_at(self.layout.slots.offset(Side::First, 0) + CLAIM_OFFSET, &mut bytes)?;
        if FieldReader::new(&bytes).u64() == self.slot.claim {
            Ok(())
        } else {
            Err(self.taken_over())
        }
    }

    fn taken_over(&self) -> Error {
        let path = self.path().display();
        Error::new(
            ErrorKind::TryAgain,
            format!(
                "{path}: in use by another job, which this file system's locks did not keep out"
            ),
        )
    }
}
