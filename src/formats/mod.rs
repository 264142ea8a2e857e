//! Reads and writes the file formats of other programs. Every input becomes a board, and every
//! output is written from a board, so the rest of lifeband knows only boards. This folder never
//! knows how cells are stepped.
//!
//! Each format has one file or folder, which holds its descriptor, its reader and its writer.
//! `docs/formats.md` says what each format accepts. The other files are shared:
//!
//! - `format.rs` lists the formats, and `descriptor.rs` defines what each must say of itself.
//! - `import/` turns bytes into a board, and `export/` turns a board into bytes.
//! - `name.rs` refuses an output's name if it promises another format.
//! - `notes.rs` reads and writes a pattern's name and comments.
//! - `b0.rs` follows Golly's way of storing a pattern under a B0 rule.
//!
//! To add a format, write its file with a `FormatDescriptor`, declare the module here, and give it
//! a variant and a match arm in `format.rs`. Two messages list the formats in prose, and should
//! name it too: `Output::ENDINGS`, and the one for an unknown format in `import/detect.rs`.

pub mod apgcode;
mod b0;
mod board;
mod delimited;
mod descriptor;
mod export;
mod format;
mod import;
mod json;
mod life;
mod macrocell;
mod mcell;
#[cfg(test)]
mod mutations;
mod name;
mod netpbm;
mod notes;
mod npy;
mod plaintext;
mod png;
mod rle;

pub use export::{Output, Stream};
pub use format::Format;
pub use import::{Input, LiveColour, Reading, Reshape, recognize};
pub use name::{check_name, check_uncompressed_name};
pub use npy::write_header as write_npy_header;
pub use png::{ApngEncoder, PngEncoder, PngPixels};

use crate::cells::Edge;
use crate::context::Context;
use crate::error::Result;
use crate::files::{OutputFile, Replace};
use crate::store::{Destination, Info};

/// Writes `input` to `output`, reshaped, and describes what it wrote. `replace` says what to do if
/// the output's name is taken.
pub fn convert(
    input: &Input,
    output: &Output,
    reshape: &Reshape,
    replace: Replace,
    context: &Context,
) -> Result<Info> {
    if output.format() == Format::Board {
        let mut board =
            input.import(reshape, Destination::Named(output.path(), replace), context)?;
        board.publish()?;
        return Ok(board.info());
    }
    // An output that cannot be created should fail before a long import, and not after it.
    if !OutputFile::is_stream(output.path()) {
        drop(OutputFile::replacing(output.path(), replace)?);
    }
    let output = output.replacing(replace);
    let is_crop = reshape.is_only_a_crop();
    let is_on_plane = is_crop && output.lists_live_cells();
    let mut reshape = *reshape;
    if is_on_plane && reshape.at.is_some() {
        // The infinite plane has room for the crop wherever the user puts it.
        reshape.edge = Some(Edge::Grow);
    }
    let (board, rect) = if reshape == Reshape::default() {
        (input.load(context)?, None)
    } else {
        input.cut_out(&reshape, context)?
    };
    output.cropped_if(is_crop).export(&board, rect, context)?;
    let info = board.info();
    if is_on_plane {
        let size = info.bbox.unwrap_or_default().size();
        return Ok(Info { size, edge: Edge::Grow, joining: Edge::Grow.into(), ..info });
    }
    let size = match rect {
        Some(rect) if !output.lists_live_cells() => rect.size(),
        _ => info.size,
    };
    Ok(Info { size, ..info })
}

/// Returns the cells of `area` as RLE on the infinite plane. It fails once the text is much longer
/// than `most_bytes`. Error messages call the output `name`.
#[cfg(feature = "viewer")]
pub fn rle_bytes(
    board: &crate::store::Snapshot,
    area: crate::cells::Rect,
    name: &std::path::Path,
    most_bytes: usize,
    context: &Context,
) -> Result<Vec<u8>> {
    let part = export::BoardPart { board, next: None, area, context };
    let pattern = export::GollyPattern::new(part, export::ExportScope::Crop, name)?;
    Stream::gather(name, most_bytes, |stream| rle::write(&pattern, stream))
}
