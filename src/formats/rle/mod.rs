//! RLE, the run-length format of Golly and LifeWiki.
//!
//! ```text
//! #CXRLE Pos=-1,-1 Gen=4
//! x = 3, y = 3, rule = B3/S23
//! bo$2bo$3o!
//! ```
//!
//! `preamble.rs` reads the lines above the runs, with `header_line.rs` for the `x = ...` line.
//! `read.rs` reads the runs, and leaves their letters to `two_state_letters.rs` or
//! `state_letters.rs`. `letters.rs` has what those share. `write.rs` writes a whole file.

mod header_line;
mod letters;
mod preamble;
mod read;
mod state_letters;
mod two_state_letters;
mod write;

pub use read::read_rule;
pub use write::fits_golly;

use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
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
    read_size: None,
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::Golly(write::write_states),
            most_bytes: write::most_state_bytes,
        }),
        ..FormatWriter::new(WriteFunction::Golly(write::write), write::most_bytes)
    }),
};
