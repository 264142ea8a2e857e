//! Other programs' files, in and out. Every input becomes a board, and every output is written
//! from one, so the rest of lifeband knows only boards.
//!
//! Each format has one file, with its `read` and its `write`. What they share is in [`import`],
//! from bytes to a board, and in [`export`], from a board to bytes. `docs/formats.md` says what
//! each format accepts.

pub mod apgcode;
mod delimited;
mod export;
mod format;
mod import;
mod json;
mod life;
mod macrocell;
mod mcell;
#[cfg(test)]
mod mutations;
mod netpbm;
mod notes;
mod npy;
mod plaintext;
mod png;
mod rle;

pub use export::{Output, Stream};
pub use format::Format;
pub use import::{Input, Reading, Reshape, recognize};
pub use npy::write_header as write_npy_header;

use crate::board::{Destination, Info};
use crate::context::Context;
use crate::error::Result;
use crate::files::{OutputFile, Replace};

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
    let (board, rect) = if *reshape == Reshape::default() {
        (input.load(context)?, None)
    } else {
        input.cut_out(reshape, context)?
    };
    output.cropped_if(reshape.is_only_a_crop()).export(&board, rect, context)?;
    let info = board.info();
    let size = rect.filter(|_| !output.lists_live_cells()).map_or(info.size, |rect| rect.size());
    Ok(Info { size, ..info })
}

/// The cells of `area` as RLE, unless that is much more than `most_bytes`. Messages say `name`.
#[cfg(feature = "viewer")]
pub fn rle_bytes(
    board: &crate::board::Snapshot,
    area: crate::geometry::Rect,
    name: &std::path::Path,
    most_bytes: usize,
    context: &Context,
) -> Result<Vec<u8>> {
    let picture = export::Picture { board, next: None, area, context };
    Stream::gather(name, most_bytes, |stream| rle::write(&picture, stream))
}
