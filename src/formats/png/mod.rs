//! PNG with a pixel for each cell and two colours, of which the brighter is alive by default.
//! Shaded pictures to look at are drawn by `render/`.
//!
//! `read.rs` and `write.rs` handle the pixels, `palette.rs` looks up indexed colours, and `mark.rs`
//! handles the chunk by which lifeband knows its own images. `encoder.rs` compresses and frames the
//! pixels, for `render/` too.

mod encoder;
mod mark;
mod palette;
mod read;
mod write;

pub use encoder::{ApngEncoder, PngEncoder, PngPixels};

use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction,
};

/// Describes PNG for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["png"],
    title: "PNG",
    layout: CellLayout::Matrix,
    states_rule: false,
    is_binary: true,
    clues: &[FormatClue::Magic(MAGIC)],
    confirm: None,
    read: Some(|scanner, sink, options| read::read(scanner, sink, options.alive)),
    read_size: None,
    writer: Some(FormatWriter::new(WriteFunction::HeldCells(write::write), write::most_bytes)),
};

/// The first bytes of every PNG file.
const MAGIC: &[u8] = b"\x89PNG";
