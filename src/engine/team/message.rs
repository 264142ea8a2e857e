//! What a leader and its members say to each other, as bytes. All run the same program.

use std::ffi::OsStr;
use std::num::NonZeroU64;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::board::{BlockRange, Change, FieldReader, FieldWriter};
use crate::engine::chunk::{Order, Report};
use crate::error::{Error, ErrorKind, Result};

/// An error's kind travels as its position here.
const KINDS: [ErrorKind; 4] =
    [ErrorKind::Usage, ErrorKind::Data, ErrorKind::Io, ErrorKind::TryAgain];

/// From the leader.
pub enum Message {
    Open { path: PathBuf, roll_call: u64 },
    Step(Order),
    Sync,
    Dismiss,
}

/// From a member, for every message but the last.
pub struct Reply {
    pub stop_requested: bool,
    pub answer: Result<Answer>,
}

pub enum Answer {
    Nothing,
    Ready { memory: u64 },
    Stepped(Report),
}

impl Message {
    pub fn encode(&self) -> Vec<u8> {
        let mut fields = FieldWriter::default();
        match self {
            Self::Open { path, roll_call } => {
                fields.u16(0).u64(*roll_call).bytes(path.as_os_str().as_bytes())
            }
            Self::Step(order) => {
                fields
                    .u16(1)
                    .u64(order.generation)
                    .u64(order.depth)
                    .u64(order.count_every.map_or(0, u64::from));
                fields.i64(order.chunk_rows).u64(order.buffered as u64);
                [&order.blocks].into_iter().chain(&order.upcoming).fold(
                    &mut fields,
                    |fields, BlockRange { rows, columns }| {
                        fields.i64(rows.start).i64(rows.end).i64(columns.start).i64(columns.end)
                    },
                )
            }
            Self::Sync => fields.u16(2),
            Self::Dismiss => fields.u16(3),
        };
        fields.0
    }

    pub fn decode(bytes: &[u8]) -> Self {
        let mut fields = FieldReader::new(bytes);
        let range = |fields: &mut FieldReader| BlockRange {
            rows: fields.i64()..fields.i64(),
            columns: fields.i64()..fields.i64(),
        };
        match fields.u16() {
            0 => Self::Open {
                roll_call: fields.u64(),
                path: OsStr::from_bytes(fields.rest()).into(),
            },
            1 => Self::Step(Order {
                generation: fields.u64(),
                depth: fields.u64(),
                count_every: NonZeroU64::new(fields.u64()),
                chunk_rows: fields.i64(),
                buffered: fields.u64() as usize,
                blocks: range(&mut fields),
                upcoming: (!fields.rest().is_empty()).then(|| range(&mut fields)),
            }),
            2 => Self::Sync,
            _ => Self::Dismiss,
        }
    }
}

impl Reply {
    pub fn encode(&self) -> Vec<u8> {
        let mut fields = FieldWriter::default();
        fields.u16(self.stop_requested.into());
        match &self.answer {
            Ok(Answer::Nothing) => fields.u16(0),
            Ok(Answer::Ready { memory }) => fields.u16(1).u64(*memory),
            Ok(Answer::Stepped(Report { changes, populations, .. })) => {
                fields.u16(2).u64(populations.len() as u64);
                populations
                    .iter()
                    .fold(&mut fields, |fields, &count| fields.u64(count))
                    .bytes(&Change::encode_all(changes))
            }
            Err(error) => {
                let kind = KINDS.iter().take_while(|&&kind| kind != error.kind()).count();
                fields.u16(3).u16(kind as u16).bytes(error.to_string().as_bytes())
            }
        };
        fields.0
    }

    pub fn decode(bytes: &[u8]) -> Self {
        let mut fields = FieldReader::new(bytes);
        let stop_requested = fields.u16() != 0;
        let answer = match fields.u16() {
            0 => Ok(Answer::Nothing),
            1 => Ok(Answer::Ready { memory: fields.u64() }),
            2 => Ok(Answer::Stepped(Report {
                populations: (0..fields.u64()).map(|_| fields.u64()).collect(),
                changes: Change::decode_all(fields.rest()).collect(),
                ..Report::default()
            })),
            _ => Err(Error::new(
                KINDS[usize::from(fields.u16())],
                String::from_utf8_lossy(fields.rest()),
            )),
        };
        Self { stop_requested, answer }
    }
}
