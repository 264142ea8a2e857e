//! Turns a board into the bytes of an output.
//!
//! The cells go through these steps, which `Exporter` in `exporter.rs` drives:
//!
//! 1. `BoardPart` reads a rectangle of the board row by row, and `state_rows.rs` does so for more
//!    than two states. For RLE and macrocell, `GollyPattern` adds the rule, grid and position as
//!    Golly expects them.
//! 2. The format's writer turns the cells into bytes. `RowWriter` feeds it rows that have no board.
//! 3. `Stream` buffers the bytes, and writes them through a `Compressor` to the file. The file
//!    appears whole or not at all.

mod board_part;
mod compressor;
mod exporter;
mod pattern;
mod row_writer;
mod state_rows;
mod stream;

pub use board_part::{Alphabet, BoardPart, RowPiece};
pub use exporter::Exporter;
pub use pattern::{ExportScope, GollyPattern};
pub use row_writer::{PieceSpeller, RowWriter, StartMatrix};
pub use state_rows::{StateDigits, for_each_state_piece, for_each_state_span};
pub use stream::Stream;
