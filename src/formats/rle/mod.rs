//! RLE, the run-length format of Golly and LifeWiki.
//!
//! ```text
//! #CXRLE Pos=-1,-1 Gen=4
//! x = 3, y = 3, rule = B3/S23
//! bo$2bo$3o!
//! ```
//!
//! `preamble.rs` reads the lines above the runs, with `header_line.rs` for the `x = ...` line.
//! `read.rs` reads the runs, and `write.rs` writes a whole file.

mod header_line;
mod preamble;
mod read;
mod write;

pub use write::fits_golly;
#[cfg(feature = "viewer")]
pub use write::write;

use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, WriteFunction,
};

/// Describes RLE for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["rle"],
    title: "RLE",
    layout: CellLayout::LiveCells,
    states_rule: true,
    is_binary: false,
    clues: &[FormatClue::ManyLines(preamble::has_header), FormatClue::LooseRow(preamble::is_data)],
    confirm: Some(preamble::starts_like_rle),
    read: Some(|scanner, sink, _| read::read(scanner, sink)),
    writer: Some(FormatWriter::new(WriteFunction::Golly(write::write), write::most_bytes)),
};
