//! [`HaulCheckpoint`], the file beside a table that lets a haul go on from it.
//!
//! ```text
//! | signature, with the version | CRC-32 of the fields, little-endian | fields, as postcard |
//! ```
//!
//! The file is replaced whole at each commit, after the table has been synced. It only saves work:
//! a haul that cannot use it starts again, and comes to the same result.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::tally::HaulTally;
use crate::error::{Cause, Error, IoContext, Result};
use crate::files::OutputFile;
use crate::store::FilePrefix;

/// The bytes with which the file starts in every version.
const SIGNATURE: &[u8] = b"lifeband soups checkpoint ";
/// The bytes that follow the signature in this version.
const VERSION: &[u8] = b"1\n";
/// No checkpoint is this long, since its lists are bounded.
const MOST_BYTES: u64 = 8 << 20;

/// The state of a haul after its first soups.
pub struct HaulCheckpoint {
    /// The haul's settings, in words.
    pub settings: Vec<String>,
    /// The start of the table, up to the last row of those soups.
    pub rows: FilePrefix,
    pub tally: HaulTally,
}

impl HaulCheckpoint {
    /// Returns the name of the checkpoint that goes with `table`.
    pub fn path_for(table: &Path) -> PathBuf {
        table.with_added_extension("resume")
    }

    /// Reads the checkpoint at `path`. Returns `None` if it is missing, damaged or of another
    /// version. A file of any other kind is an error, unless it `may_be_replaced`.
    pub fn read(path: &Path, may_be_replaced: bool) -> Result<Option<Self>> {
        if path.exists() && !path.is_file() {
            return Err(Error::io(path, "read", io::Error::other("not a regular file")));
        }
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            opened => opened.or_cannot("open", path)?,
        };
        let mut bytes = Vec::new();
        file.take(MOST_BYTES).read_to_end(&mut bytes).or_cannot("read", path)?;
        match bytes.strip_prefix(SIGNATURE) {
            Some(rest) => Ok(Self::decode(rest)),
            None if may_be_replaced || SIGNATURE.starts_with(&bytes) => Ok(None),
            None => Err(Error::refusal(path, "already exists, and is not a checkpoint of soups")
                .because(Cause::WouldReplace)),
        }
    }

    /// Durably replaces the checkpoint at `path` by one with these fields.
    pub fn write(
        path: &Path,
        settings: &[String],
        rows: FilePrefix,
        tally: &HaulTally,
    ) -> Result<()> {
        let fields = postcard::to_allocvec(&(settings, rows.length, rows.checksum, tally))
            .expect("numbers, strings and lists can always be encoded");
        let start = [SIGNATURE, VERSION, &crc32fast::hash(&fields).to_le_bytes()].concat();
        let mut file = OutputFile::create(path)?;
        file.write_all(&start).and_then(|()| file.write_all(&fields)).or_cannot("write", path)?;
        file.finish()
    }

    /// Reads a checkpoint from the `bytes` that follow its signature, if they are sound.
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (expected, fields) = bytes.strip_prefix(VERSION)?.split_first_chunk()?;
        if crc32fast::hash(fields) != u32::from_le_bytes(*expected) {
            return None;
        }
        let (settings, length, checksum, tally) = postcard::from_bytes(fields).ok()?;
        Some(Self { settings, rows: FilePrefix { length, checksum }, tally })
    }
}
