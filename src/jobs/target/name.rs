//! Decides which format an output's name stands for, and refuses a name that promises something
//! other than what would be in the file.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::replacing::FileKind;
use crate::error::{Cause, Error, Result};
use crate::files::OutputFile;
use crate::formats::{Compression, Exporter, Format, without_compression};
use crate::render::FilmFormat;

/// What the caller writes. This decides the meaning of a name: `x.png` may hold cells that can be
/// read back, a picture or an animation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Cells in any format. Standard output has no extension, so by default it gets the format
    /// `like`, which is the input's, or RLE if that format does not suit it.
    Cells { like: Format },
    /// The cells of a new board, which are a board file unless another format is named.
    NewCells,
    /// A board file, whatever format the options name.
    Board,
    /// The board file that holds what was rescued from a damaged one.
    Salvage,
    /// One of a step's snapshots, which is a picture for `.png` and otherwise cells. Only its name
    /// tells its format.
    Snapshot,
    /// A PNG that is meant to be looked at.
    Picture,
    /// The counts of live cells in squares, as `.npy` or CSV.
    DensityMap,
    /// A GIF or an animated PNG.
    Animation,
    /// A CSV file with a row for each measured generation.
    Statistics,
    /// An SVG that shows statistics.
    Plot,
    /// A CSV file with a row for each soup of a haul.
    SoupTable,
}

impl Content {
    /// Returns whether the job makes the missing folders of such an output.
    pub(super) fn makes_folders(self) -> bool {
        matches!(self, Self::Snapshot | Self::Animation)
    }
}

/// The extensions of the kinds of compression and archive that are not written.
const UNSUPPORTED_COMPRESSIONS: &[&str] =
    &["7z", "br", "bz2", "lz", "lz4", "lzma", "lzo", "rar", "tar", "tgz", "xz", "z", "zip"];

/// The extensions of other programs' formats, in which somebody might hope to get cells.
const FOREIGN_FORMATS: &[&str] = &[
    "apng", "avif", "bmp", "fits", "gif", "h5", "hdf5", "html", "jpeg", "jpg", "jsonl", "mat",
    "mp4", "nc", "pam", "parquet", "pdf", "pkl", "ppm", "svg", "tif", "tiff", "tsv", "webm",
    "webp", "xls", "xlsx", "xml", "yaml", "zarr",
];

/// Returns the kind of file that `content` becomes under the name `path`, and its exporter if it
/// holds cells. `chosen` is the format that the options name.
pub(super) fn resolve(
    path: &Path,
    content: Content,
    chosen: Option<Format>,
) -> Result<(FileKind, Option<Exporter>)> {
    let asked = chosen.or_else(|| Format::of_name(path));
    let of_cells = |exporter: Exporter| (FileKind::Format(exporter.format()), Some(exporter));
    let has_extension =
        |wanted: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(wanted));
    Ok(match content {
        Content::Cells { like } => of_cells(exporter_for(path, asked, like)?),
        Content::NewCells => {
            if OutputFile::is_stdout(path) && chosen.is_none() {
                return Err(Error::refusal(path, "a board needs a file name"));
            }
            of_cells(exporter_for(path, asked.or(Some(Format::Board)), Format::Board)?)
        }
        Content::Board => {
            check_uncompressed_name(path, Format::Board)?;
            of_cells(Exporter::new(path, Format::Board))
        }
        Content::Salvage => {
            let format = asked.unwrap_or(Format::Board);
            let exporter = exporter_for(path, Some(format), Format::Board)?;
            if format != Format::Board {
                let reason =
                    format!("salvage writes a board, which can then be converted to {format}");
                return Err(Error::refusal(path, reason));
            }
            of_cells(exporter)
        }
        Content::Snapshot if has_extension("png") => (FileKind::Format(Format::Png), None),
        Content::Snapshot => {
            let Some(format) = Format::of_name(path) else {
                let reason = format!(
                    "a snapshot's name must end in one of {}; only an animation can be a .gif",
                    Format::writable_extensions()
                );
                return Err(Error::refusal(path, reason));
            };
            of_cells(exporter_for(path, Some(format), Format::Board)?)
        }
        Content::Picture => {
            check_uncompressed_name(path, Format::Png)?;
            (FileKind::Format(Format::Png), None)
        }
        Content::DensityMap => {
            let format = match asked {
                Some(format @ (Format::Npy | Format::Delimited)) => format,
                None if OutputFile::is_stdout(path) => Format::Delimited,
                _ => {
                    return Err(Error::refusal(
                        path,
                        "a density map is written only as .npy or .csv",
                    ));
                }
            };
            check_name(path, format)?;
            (FileKind::Format(format), None)
        }
        Content::Animation => match animation_format(path)? {
            FilmFormat::Gif => (FileKind::Gif, None),
            FilmFormat::Png => (FileKind::Format(Format::Png), None),
        },
        Content::Statistics => {
            if Compression::of_name(path).is_some() {
                let reason =
                    "statistics are plain text, which a retry can continue; compress it afterwards";
                return Err(Error::refusal(path, reason));
            }
            check_uncompressed_name(path, Format::Delimited)?;
            (FileKind::Statistics, None)
        }
        Content::Plot if has_extension("svg") || OutputFile::is_stream(path) => {
            (FileKind::Plot, None)
        }
        Content::Plot => return Err(Error::refusal(path, "a plot's name must end in .svg")),
        Content::SoupTable => {
            if let Some(format) = chosen.filter(|&format| format != Format::Delimited) {
                let reason = format_args!("a table of soups is written as CSV, not as {format}");
                return Err(Error::refusal(path, reason));
            }
            check_uncompressed_name(path, Format::Delimited)?;
            (FileKind::SoupTable, None)
        }
    })
}

/// Returns the kind of animation that the extension of `path` stands for.
pub fn animation_format(path: &Path) -> Result<FilmFormat> {
    FilmFormat::of_name(path)
        .ok_or_else(|| Error::refusal(path, "an animation's name must end in .gif, .png or .apng"))
}

/// Returns the exporter for cells in the format that was `asked` for, and refuses a format that
/// cannot be written to `path`. [`Content::Cells`] explains `like`.
fn exporter_for(path: &Path, asked: Option<Format>, like: Format) -> Result<Exporter> {
    let is_stdout = OutputFile::is_stdout(path);
    let name = if is_stdout { Path::new("standard output") } else { path };
    check_packing(path)?;
    let suits_stdout = !matches!(like, Format::Board | Format::Macrocell) && !like.is_read_only();
    let format = match asked {
        Some(format) => format,
        None if is_stdout && suits_stdout => like,
        None if is_stdout => Format::Rle,
        None => {
            let reason = format!(
                "its name does not tell the format; end it in one of {}",
                Format::writable_extensions()
            );
            return Err(Error::refusal(name, reason).because(Cause::UnknownOutputFormat));
        }
    };
    if format.is_read_only() {
        let reason = format!("{format} is read but not written; use RLE (.rle)");
        return Err(Error::refusal(name, reason));
    }
    if format == Format::Board && (is_stdout || Compression::of_name(path).is_some()) {
        let reason = "a board must be a plain file; use a name that ends in .board";
        return Err(Error::refusal(name, reason));
    }
    check_name(path, format)?;
    if format.is_binary() && is_stdout && io::stdout().is_terminal() {
        let reason = format!("{format} is binary, and is not sent to a terminal");
        return Err(Error::refusal(name, reason).because(Cause::BinaryToTerminal));
    }
    let exporter = Exporter::new(path, format);
    Ok(if asked.is_some() { exporter } else { exporter.by_default() })
}

/// Refuses to write `format` to `path` if the extension stands for something else. A final `.gz` or
/// `.zst` is allowed, and the caller must then compress. An extension that means nothing suits any
/// format.
fn check_name(path: &Path, format: Format) -> Result<()> {
    check_packing(path)?;
    let extension = extension_of(path);
    let is_misleading = match Format::of_name(path) {
        Some(named) => named != format,
        None if extension == "txt" => format.is_binary(),
        None => FOREIGN_FORMATS.contains(&extension.as_str()),
    };
    if is_misleading {
        let usual = format.names()[0];
        let reason =
            format_args!("{format} is not written under a .{extension} name; use .{usual}");
        return Err(Error::refusal(path, reason));
    }
    Ok(())
}

/// Works like [`check_name`] for a file that is never compressed, and so refuses such a name.
fn check_uncompressed_name(path: &Path, format: Format) -> Result<()> {
    if Compression::of_name(path).is_some() {
        let usual = format.names()[0];
        let reason = format_args!("{format} must be a plain file here; end the name in .{usual}");
        return Err(Error::refusal(path, reason));
    }
    check_name(path, format)
}

/// Refuses a name that asks for a kind of compression or archive that is not written.
fn check_packing(path: &Path) -> Result<()> {
    let extension = extension_of(path);
    let is_compressed_twice = Compression::of_name(without_compression(path)).is_some();
    if UNSUPPORTED_COMPRESSIONS.contains(&extension.as_str()) || is_compressed_twice {
        let reason = format_args!(
            ".{extension} is not written; the only compression is a single final .gz or .zst, on \
             any format but a board"
        );
        return Err(Error::refusal(path, reason));
    }
    Ok(())
}

/// Returns the extension before any compression, in lower case. It is empty if there is none.
fn extension_of(path: &Path) -> String {
    without_compression(path).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
