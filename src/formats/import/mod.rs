//! Turns the bytes of an input into a board.
//!
//! The cells go through these steps, which `Importer` in `importer.rs` drives:
//!
//! 1. `InputBytes` holds the file or a `Pipe`, and undoes any compression through `unpack.rs`.
//! 2. `Scanner` buffers the bytes and decodes text. `detect.rs` tells the format from them.
//! 3. The format's reader parses the cells, and returns all other facts as a `Heading`.
//! 4. `CellPacker` packs single cells and runs into spans, which are pieces of a row at a bit per
//!    cell. Under a rule of more than two states, `StatePacker` gathers a byte for each cell.
//! 5. `CellSink` crops and moves the spans as `plan.rs` decides, and writes them to the new board.
//!    For a job that needs no board, it hands them on instead.
//!
//! `matrix.rs`, `raster.rs`, `file_states.rs`, `marks.rs` and `live_colour.rs` hold what several
//! readers share.
//! Text may have more around its cells: `fence.rs` removes Markdown, `size_line.rs` reads a stated
//! size, and `gaps.rs` finds where the first board ends. `foreign.rs` and `coordinates.rs` name
//! what is not read.
//! `recognize.rs` is a stricter form of detection, for files that are about to be replaced.
//!
//! `InputBytes` is in `source.rs`, and the other types are in `scanner.rs`, `heading.rs`,
//! `packer.rs`, `state_packer.rs` and `sink.rs`.
//!
//! A board's geometry must be fixed before its first cell is written. A file that states its size
//! correctly is read once. Any other file is read twice: once to find its size, and once to write
//! its cells.

mod archive;
mod coordinates;
mod detect;
mod fence;
mod file_states;
mod foreign;
mod gaps;
mod heading;
mod importer;
mod live_colour;
mod marks;
mod matrix;
mod packer;
mod pipe;
mod plan;
mod raster;
mod recognize;
mod scanner;
mod sink;
mod size_line;
mod source;
mod state_packer;
mod unpack;

pub use coordinates::explain_if_coordinates;
pub use detect::TITLE_LINES;
pub use fence::is_fence;
pub use file_states::{FileStates, more_states_hint};
pub use gaps::{
    AboveRows, AfterRow, EmptyLine, GapReader, LineKind, RowSyntax, end_line, is_code_comment,
    lines_ahead, warn_of_cleared_row, warn_of_second_board, warn_of_text_below,
};
pub use heading::Heading;
#[cfg(feature = "viewer")]
pub use importer::crop;
pub use importer::{Importer, ReadOptions};
pub use live_colour::{LiveColour, check_white_is_not_background, is_background};
pub use marks::Marks;
pub use matrix::{FieldValue, LiveValue, Matrix, check_compressed_size};
pub use packer::{CellPacker, pack_bytes};
pub use plan::Reshape;
pub use raster::Raster;
pub use recognize::{has_only_digits_and, recognize};
pub use scanner::{LINE_LIMIT, Scanner, is_blank, is_line_end, parse, quote, strip_prefix};
pub use sink::{CellSink, ExpectedCells, ReadOutcome};
pub use size_line::SizeLine;
pub use source::InputBytes;
pub use state_packer::StatePacker;
