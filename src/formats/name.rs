//! Refuses an output whose name promises something other than what would be in it.

use std::path::Path;

use super::Format;
use super::format::has_gzip_name;
use crate::error::{Error, Result};

/// The extensions of the kinds of compression and archive that are not written.
const UNSUPPORTED_COMPRESSIONS: &[&str] = &[
    "7z", "br", "bz2", "lz", "lz4", "lzma", "lzo", "rar", "tar", "tgz", "xz", "z", "zip", "zst",
    "zstd",
];

/// The extensions of other programs' formats, in which somebody might hope to get cells.
const FOREIGN_FORMATS: &[&str] = &[
    "apng", "avif", "bmp", "fits", "gif", "h5", "hdf5", "html", "jpeg", "jpg", "jsonl", "mat",
    "mp4", "nc", "pam", "parquet", "pdf", "pkl", "ppm", "svg", "tif", "tiff", "tsv", "webm",
    "webp", "xls", "xlsx", "xml", "yaml", "zarr",
];

/// Refuses to write `format` to `path` if the extension stands for something else. A final `.gz` is
/// allowed, and the caller must then compress. An extension that means nothing suits any format.
pub fn check_name(path: &Path, format: Format) -> Result<()> {
    check_packing(path)?;
    let extension = extension_of(path);
    let is_misleading = match Format::of_name(path) {
        Some(named) => named != format,
        None if extension == "txt" => format.descriptor().is_binary,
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

/// Works like [`check_name`] for a file that is never compressed, and so also refuses `.gz`.
pub fn check_uncompressed_name(path: &Path, format: Format) -> Result<()> {
    if has_gzip_name(path) {
        let usual = format.names()[0];
        let reason = format_args!("{format} must be a plain file here; end the name in .{usual}");
        return Err(Error::refusal(path, reason));
    }
    check_name(path, format)
}

/// Refuses a name that asks for a kind of compression or archive that is not written.
pub(super) fn check_packing(path: &Path) -> Result<()> {
    let extension = extension_of(path);
    if UNSUPPORTED_COMPRESSIONS.contains(&extension.as_str()) || extension == "gz" {
        let reason = format_args!(
            ".{extension} is not written; the only compression is a single final .gz, on any format \
             but a board"
        );
        return Err(Error::refusal(path, reason));
    }
    Ok(())
}

/// Returns the extension before any final `.gz`, in lower case. It is empty if there is none.
fn extension_of(path: &Path) -> String {
    let name = if has_gzip_name(path) { path.with_extension("") } else { path.to_owned() };
    name.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
