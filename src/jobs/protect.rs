//! Which files an output may replace. One rule serves every output: unless it is forced, it replaces
//! only a file of the kind that is being written, and never a board or an input.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::Options;
use crate::error::{Cause, Error, ErrorKind, IoContext, Result};
use crate::files::{
    Access, OutputFile, Replace, Storage, is_same_file, open_locked, resolve_stdin,
};
use crate::formats::{self, Format};
use crate::store::Destination;

/// What an output holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// Pictures and animations count as PNG, and density maps as CSV or `.npy`.
    Format(Format),
    Gif,
    Statistics,
}

const BOARD: FileKind = FileKind::Format(Format::Board);
const STATISTICS_HEADER: &[u8] = b"generation,population";

impl FileKind {
    /// What the regular file at `path` holds, by its content alone. `None` is anything else.
    fn of_file(path: &Path, options: &Options) -> Result<Option<Self>> {
        let file = File::open(path).or_cannot("open", path)?;
        let mut start = Vec::new();
        file.take(STATISTICS_HEADER.len() as u64)
            .read_to_end(&mut start)
            .or_cannot("read", path)?;
        if start.starts_with(b"GIF87a") || start.starts_with(b"GIF89a") {
            return Ok(Some(Self::Gif));
        }
        if start == STATISTICS_HEADER {
            return Ok(Some(Self::Statistics));
        }
        Ok(formats::recognize(path, &options.context()?)?.map(Self::Format))
    }
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(Format::Delimited) => f.write_str("CSV of whole numbers"),
            Self::Format(Format::Json) => f.write_str("a JSON array of cells"),
            Self::Format(format) => format.fmt(f),
            Self::Gif => f.write_str("a GIF"),
            Self::Statistics => f.write_str("a file of statistics"),
        }
    }
}

/// Refuses an output of `kind` that may not replace the file at `path`. It changes nothing.
pub fn protect(path: &Path, kind: FileKind, inputs: &[&Path], options: &Options) -> Result<()> {
    if options.force || OutputFile::is_stdout(path) || !has_content(path) {
        return Ok(());
    }
    let refuse = |reason: &str| {
        Err(Error::refusal(path, format_args!("already exists, and {reason}"))
            .because(Cause::WouldReplace))
    };
    if is_among(inputs, path) {
        return refuse("is also an input");
    }
    if kind == FileKind::Statistics && is_torn_header(path).or_cannot("read", path)? {
        return Ok(());
    }
    match FileKind::of_file(path, options)? {
        Some(BOARD) => refuse("is a board"),
        Some(found) if found == kind => Ok(()),
        // A name such as /dev/stderr may lead to the job's log, which is only added to.
        _ if OutputFile::is_stream(path) && kind != BOARD => Ok(()),
        Some(found) => refuse(&format!("is {found}, not {kind}")),
        None => refuse(&format!("is not {kind}")),
    }
}

/// Permission to write an output. Keep it until the output has its name.
pub struct Reservation {
    path: PathBuf,
    replace: Replace,
    locked_input: Option<Storage>,
}

impl Reservation {
    /// Refuses what [`protect`] does. If the output is forced to replace one of `inputs`, it locks
    /// that file, so that no job can change it between its reading and its replacement.
    pub fn new(path: &Path, kind: FileKind, inputs: &[&Path], options: &Options) -> Result<Self> {
        let was_taken = has_content(path);
        protect(path, kind, inputs, options)?;
        if was_taken && is_among(inputs, path) && !OutputFile::is_stream(path) {
            let input = open_locked(path, Access::Write)?;
            let replace = Replace::Own(input.id()?);
            return Ok(Self { path: path.into(), replace, locked_input: Some(input) });
        }
        // A file that takes a free name later on has not been looked at, so it must be kept.
        let replace = if options.force || was_taken { Replace::IfIdle } else { Replace::Never };
        Ok(Self { path: path.into(), replace, locked_input: None })
    }

    /// What the output is to do about a file that has its name.
    pub fn replace(&self) -> Replace {
        self.replace
    }

    /// Where the output goes, if it is a board.
    pub fn destination(&self) -> Destination<'_> {
        Destination::Named(&self.path, self.replace)
    }

    /// The input that the output will replace, if it replaces one.
    pub fn locked_input(&self) -> Option<&Storage> {
        self.locked_input.as_ref()
    }
}

/// Whether the file at `path` is a board, sound or not.
pub fn is_board(path: &Path, options: &Options) -> bool {
    has_content(path) && matches!(FileKind::of_file(path, options), Ok(Some(BOARD)))
}

/// The error for an input that another job changed before it could be locked.
pub fn changed_meanwhile(path: &Path) -> Error {
    let path = path.display();
    Error::new(
        ErrorKind::TryAgain,
        format!("{path}: changed since it was opened, so it is not replaced; try again"),
    )
}

/// An empty file, such as one from `mktemp`, has nothing to lose. Nor has a pipe or a device.
fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Statistics are written in place, so a crash can leave a part of their header, and then only
/// zeros that were never written. A retry must be able to go on from that.
fn is_torn_header(path: &Path) -> io::Result<bool> {
    let mut is_in_header = true;
    for (offset, byte) in BufReader::new(File::open(path)?).bytes().enumerate() {
        let byte = byte?;
        is_in_header &= STATISTICS_HEADER.get(offset) == Some(&byte);
        if !is_in_header && byte != 0 {
            return Ok(false);
        }
    }
    Ok(true)
}

fn is_among(inputs: &[&Path], path: &Path) -> bool {
    inputs.iter().any(|input| is_same_file(resolve_stdin(input), path))
}
