//! What a leader and its members say to each other. All run the same program.

use std::ffi::OsString;
use std::io;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::engine::measure::Reading;
use crate::engine::order::Order;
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

/// From the leader.
#[derive(Serialize, Deserialize)]
pub enum Message {
    Open { path: OsString, claim: u64 },
    Step(Order, Lease),
    Sync,
    Dismiss,
}

/// From a member, for every message but the last.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub stop_requested: bool,
    pub answer: Answer,
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Nothing,
    Ready { memory: u64 },
    Stepped { entries: Vec<u8>, readings: Vec<Reading>, unused: Lease },
    Failed { kind: ErrorKind, cause: Cause, io_kind: Option<usize>, message: String },
}

impl Answer {
    pub fn stepped(Report { entries, readings, .. }: Report, unused: Lease) -> Self {
        let mut fields = FieldWriter::default();
        entries.iter().for_each(|entry| entry.encode(&mut fields));
        Self::Stepped { entries: fields.0, readings, unused }
    }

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

pub fn decode_entries(bytes: &[u8], grid: &Grid) -> Result<Vec<Entry>> {
    let mut fields = FieldReader::new(bytes);
    let entries =
        std::iter::from_fn(|| (!fields.is_at_end()).then(|| Entry::decode(&mut fields, grid)));
    entries.collect::<Option<_>>().ok_or_else(garbled)
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    // These types always can be, and a receiver would refuse the empty message.
    postcard::to_allocvec(message).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| garbled())
}

fn garbled() -> Error {
    Error::new(ErrorKind::Io, "a message makes no sense; every rank must run the same lifeband")
}
