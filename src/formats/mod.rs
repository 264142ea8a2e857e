//! Reads and writes the file formats of other programs. Any input can become a board, and any
//! output can be written from one, so the rest of lifeband need know only boards. A binary matrix
//! can also be read and written as a stream of rows, and a stack of boards in a `.npy` always is.
//! This folder never knows how cells are stepped.
//!
//! Each format has one file or folder, which holds its descriptor, its reader and its writer.
//! `docs/formats.md` says what each format accepts. The other files are shared:
//!
//! - `format.rs` lists the formats, and `descriptor.rs` defines what each must say of itself.
//! - `import/` turns bytes into a board, and `export/` turns a board into bytes.
//! - `compression.rs` knows gzip and zstd, either of which can wrap any format.
//! - `notes.rs` reads and writes a pattern's name and comments.
//! - `b0.rs` keeps the meaning of cells under a B0 rule, which Golly stores in its own way.
//!
//! To add a format, write its file with a `FormatDescriptor`, declare the module here, and give it
//! a variant and a match arm in `format.rs`. The command's flags, its help and the messages that
//! list formats all follow from that.

pub mod apgcode;
mod b0;
mod board;
mod compression;
mod delimited;
mod descriptor;
mod export;
mod format;
mod headerless;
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

pub use compression::{Compression, WORST_GROWTH, beside_compression, without_compression};
pub use export::{BoardPart, Exporter, Stream, for_each_state_piece};
pub use format::Format;
pub use import::{Importer, LiveColour, ReadOptions, Reshape, recognize};
pub use import::{InputBytes, LINE_LIMIT, Scanner, parse, quote};
pub use npy::write_header as write_npy_header;
pub use npy::{ReorderedStack, StackItems, StackReader, stack_shape};
pub use png::{ApngEncoder, PngEncoder, PngPixels};

/// Returns the cells of `area` as RLE on the infinite plane. An area that crosses a seam goes
/// through a scratch board. It fails once the text is much longer than
/// `most_bytes`. Error messages call the output `name`.
#[cfg(feature = "viewer")]
pub fn rle_bytes(
    board: &crate::store::Snapshot,
    area: crate::cells::Rect,
    name: &std::path::Path,
    most_bytes: usize,
    context: &crate::context::Context,
) -> crate::error::Result<Vec<u8>> {
    if !board.grid().extent().contains(area) {
        let cropped = import::crop(board, name, area, context)?;
        return rle_bytes(&cropped, cropped.view(), name, most_bytes, context);
    }
    let part = export::BoardPart { board, next: None, area, context };
    let exporter = Exporter::new(name, Format::Rle).cropped_if(true);
    Stream::gather(name, most_bytes, |stream| exporter.encode(Format::Rle, part, stream))
}
