//! The messages between a leader and its members. All of them run the same program, so the encoding
//! has no version.

use std::ffi::OsString;
use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::assignment::Assignment;
use crate::engine::measure::Reading;
use crate::engine::steppers::Report;
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::store::{Entry, FieldReader, FieldWriter, Grid, Lease};

/// The operating system's reason for an error travels as its position here. These are the
/// reasons that opening, reading or writing a board can give.
const IO_KINDS: [io::ErrorKind; 9] = [
    io::ErrorKind::Other,
    io::ErrorKind::StorageFull,
    io::ErrorKind::QuotaExceeded,
    io::ErrorKind::FileTooLarge,
    io::ErrorKind::NotFound,
    io::ErrorKind::PermissionDenied,
    io::ErrorKind::ReadOnlyFilesystem,
    io::ErrorKind::StaleNetworkFileHandle,
    io::ErrorKind::OutOfMemory,
];

/// A message from the leader to a member.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// Asks the member to open the board, and to check that the file holds `claim`, the random
    /// number that the leader has stored in it.
    Open { path: OsString, claim: u64 },
    /// Asks the member to carry out an assignment, and lends it room in the file.
    Step(Assignment, Lease),
    /// Asks the member to make all that it has written durable.
    Sync,
    /// Ends the member's work.
    Dismiss,
}

/// A member's reply. Every message but [`Message::Dismiss`] gets one.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    /// Whether the member has been asked to stop, for example by a signal.
    pub stop_requested: bool,
    pub answer: Answer,
}

/// The result of what a member was asked to do.
#[derive(Serialize, Deserialize)]
pub enum Answer {
    /// A sync is done, or an assignment was stopped before it was finished.
    Nothing,
    /// The board is open, and the member has a budget of `memory` bytes.
    Ready { memory: u64 },
    /// The assigned blocks have been advanced. `entries` are encoded as in the index, and `unused`
    /// are the lent pages that the member did not need.
    Stepped { entries: Vec<u8>, readings: Vec<Reading>, unused: Lease },
    /// The member met an error. `io_kind` is a position in [`IO_KINDS`].
    Failed { kind: ErrorKind, cause: Cause, io_kind: Option<usize>, message: String },
}

impl Answer {
    /// Returns the answer that carries a finished assignment's report.
    pub fn stepped(Report { entries, readings, .. }: Report, unused: Lease) -> Self {
        let mut fields = FieldWriter::default();
        for entry in &entries {
            entry.encode(&mut fields);
        }
        Self::Stepped { entries: fields.0, readings, unused }
    }

    /// Returns the answer that carries `error` to the leader.
    pub fn failed(error: Error) -> Self {
        let position_of = |reason| IO_KINDS.iter().position(|&known| known == reason);
        let io_kind = error.io_kind().map(|reason| position_of(reason).unwrap_or_default());
        Self::Failed {
            kind: error.kind(),
            cause: error.cause(),
            io_kind,
            message: error.to_string(),
        }
    }

    /// Turns a failure back into the error that the member of this `rank` met.
    pub fn into_result(self, rank: usize) -> Result<Self> {
        let Self::Failed { kind, cause, io_kind, message } = self else { return Ok(self) };
        let io_kind = io_kind.and_then(|position| IO_KINDS.get(position).copied());
        let error = Error::new(kind, format_args!("rank {rank}: {message}"));
        Err(error.because(cause).with_io_kind(io_kind))
    }
}

/// Decodes the entries of an [`Answer::Stepped`].
pub fn decode_entries(bytes: &[u8], grid: &Grid) -> Result<Vec<Entry>> {
    let mut fields = FieldReader::new(bytes);
    let entries =
        std::iter::from_fn(|| (!fields.is_at_end()).then(|| Entry::decode(&mut fields, grid)));
    entries.collect::<Option<_>>().ok_or_else(garbled)
}

/// Returns the bytes that carry a message or a reply.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    // Encoding these types cannot fail. If it did, the receiver would refuse the empty message.
    postcard::to_allocvec(message).unwrap_or_default()
}

/// Reads a message or a reply from the bytes that [`encode`] made.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| garbled())
}

/// Returns the error for a message that cannot be decoded.
fn garbled() -> Error {
    Error::new(ErrorKind::Io, "a message makes no sense; every rank must run the same lifeband")
}
