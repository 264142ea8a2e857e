//! Other programs' files, in and out. Every input becomes a board, and every output is written
//! from one, so the rest of lifeband knows only boards.
//!
//! Each format has one file, with its `read` and its `write`. What they share is in [`import`],
//! from bytes to a board, and in [`export`], from a board to bytes. `docs/formats.md` says what
//! each format accepts.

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
pub use png::mark_as_picture;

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
        // On the plane there is room for it anywhere.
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
    let size = rect.filter(|_| !output.lists_live_cells()).map_or(info.size, |rect| rect.size());
    Ok(Info { size, ..info })
}

/// The cells of `area` as RLE on the plane, unless that is much more than `most_bytes`.
/// Messages call the output `name`.
#[cfg(feature = "viewer")]
pub fn rle_bytes(
    board: &crate::store::Snapshot,
    area: crate::cells::Rect,
    name: &std::path::Path,
    most_bytes: usize,
    context: &Context,
) -> Result<Vec<u8>> {
    let picture = export::Picture { board, next: None, area, context };
    let pattern = export::GollyPattern::new(picture, export::Coverage::Crop, name)?;
    Stream::gather(name, most_bytes, |stream| rle::write(&pattern, stream))
}
