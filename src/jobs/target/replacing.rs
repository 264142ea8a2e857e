//! Decides which files an output may replace. One rule serves every output: unless it is forced, it
//! replaces only a file of the kind that is being written, and never a board or an input.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::error::{Cause, Error, ErrorKind, IoContext, Result};
use crate::files::{OutputFile, Storage, is_same_file, resolve_stdin};
use crate::formats::{self, Format};
use crate::jobs::Options;
use crate::jobs::soups::SOUP_TABLE_HEADER;
use crate::render::CHART_SIGNATURE;

/// The kind of a file, as far as its bytes tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// A file in one of the formats for cells. Pictures and animated PNGs count as PNG, and density
    /// maps as CSV or `.npy`.
    Format(Format),
    Gif,
    Statistics,
    /// An SVG that lifeband has drawn. Any other SVG may be somebody's handiwork.
    Plot,
    SoupTable,
}

/// The bytes with which every file of statistics starts.
const STATISTICS_HEADER: &[u8] = b"generation,population";

impl FileKind {
    pub const BOARD: Self = Self::Format(Format::Board);

    /// Returns the kind of the regular file at `path`, by its content alone, or `None` if it is of
    /// no known kind.
    pub fn of_file(path: &Path, options: &Options) -> Result<Option<Self>> {
        let file = File::open(path).or_cannot("open", path)?;
        let mut start = Vec::new();
        let longest =
            STATISTICS_HEADER.len().max(CHART_SIGNATURE.len()).max(SOUP_TABLE_HEADER.len());
        file.take(longest as u64).read_to_end(&mut start).or_cannot("read", path)?;
        if start.starts_with(b"GIF87a") || start.starts_with(b"GIF89a") {
            return Ok(Some(Self::Gif));
        }
        if start.starts_with(CHART_SIGNATURE.as_bytes()) {
            return Ok(Some(Self::Plot));
        }
        if start.starts_with(SOUP_TABLE_HEADER.as_bytes()) {
            return Ok(Some(Self::SoupTable));
        }
        if start.starts_with(STATISTICS_HEADER) {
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
            Self::Plot => f.write_str("a plot that lifeband drew"),
            Self::Statistics => f.write_str("a file of statistics"),
            Self::SoupTable => f.write_str("a table of soups"),
        }
    }
}

/// Refuses an output of `kind` that may not replace the file at `path`. This changes nothing.
pub fn check_may_replace(
    path: &Path,
    kind: FileKind,
    inputs: &[&Path],
    options: &Options,
) -> Result<()> {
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
    let headerless = match kind {
        FileKind::Format(format) if format.is_headerless() => Some(format),
        _ => None,
    };
    match FileKind::of_file(path, options)? {
        Some(FileKind::BOARD) => refuse("is a board"),
        // Any bytes may be cells with no header, so only the name can show such a file.
        _ if headerless.is_some() && Format::of_name(path) == headerless => Ok(()),
        Some(found) if found == kind => Ok(()),
        // A name such as /dev/stderr may lead to the job's log, which is only added to.
        _ if OutputFile::is_stream(path) && kind != FileKind::BOARD => Ok(()),
        Some(found) => refuse(&format!("is {found}, not {kind}")),
        None if headerless.is_some() => refuse(&format!("its name does not say that it is {kind}")),
        None => refuse(&format!("is not {kind}")),
    }
}

/// Works like [`check_may_replace`] for a caller that knows the output's format already.
pub fn check_may_replace_with(
    path: &Path,
    format: Format,
    inputs: &[&Path],
    options: &Options,
) -> Result<()> {
    check_may_replace(path, FileKind::Format(format), inputs, options)
}

/// Something that an output is made from, and that the output replaces only if it is forced.
pub trait TargetInput {
    /// Returns the names of the files that the input comes from.
    fn paths(&self) -> Vec<&Path>;

    /// Fails if `locked`, the file that is about to be replaced, holds work that another job has
    /// done since this input was opened. That work would be lost.
    fn check_is_current(&self, locked: &Storage) -> Result<()>;
}

/// A bare name stands for a file that has not been opened yet, so it cannot be out of date.
impl TargetInput for &Path {
    fn paths(&self) -> Vec<&Path> {
        vec![self]
    }

    fn check_is_current(&self, _locked: &Storage) -> Result<()> {
        Ok(())
    }
}

/// Returns the error for an input that another job changed before it could be locked.
pub fn changed_meanwhile(path: &Path) -> Error {
    let path = path.display();
    Error::new(
        ErrorKind::TryAgain,
        format!("{path}: changed since it was opened, so it is not replaced; try again"),
    )
}

/// Returns whether replacing `path` would lose anything. An empty file, such as one from `mktemp`,
/// has nothing to lose, and nor has a pipe or a device.
pub fn has_content(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// Returns whether the file holds only the start of a statistics header, followed by zeros.
/// Statistics are written in place, so a crash can leave such a file, and a retry must be able to
/// go on from it.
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

/// Returns whether `path` leads to the same file as one of `inputs`.
pub fn is_among(inputs: &[&Path], path: &Path) -> bool {
    inputs.iter().any(|input| is_same_file(resolve_stdin(input), path))
}
