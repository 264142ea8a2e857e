//! From bytes to a board.
//!
//! ```text
//! Source --> Scanner --> a format's `read` --> Pen --> Sink --> Canvas
//! a file     its bytes,  cells, and in the     packs   crops,   the new
//! or spool   unwrapped   end a Heading         rows    moves    board
//! ```
//!
//! A board's geometry must be fixed before its first cell is painted. A file that states its size
//! is read once. Any other, and one whose statement proves wrong, is read twice: once to measure it
//! and once to paint it.

mod detect;
mod heading;
mod input;
mod live_colour;
mod marks;
mod matrix;
mod pen;
mod plan;
mod recognize;
mod scanner;
mod sink;
mod source;
mod unpack;

pub use detect::TITLE_LINES;
pub use heading::Heading;
pub use input::{Input, Reading};
pub use live_colour::{LiveColour, check_white_is_not_background, is_background};
pub use marks::Marks;
pub use matrix::{LiveValue, Matrix, Value, check_compressed_size};
pub use pen::{Pen, pack_bytes};
pub use plan::Reshape;
pub use recognize::{has_only_digits_and, recognize};
pub use scanner::{LINE_LIMIT, Scanner, is_blank, is_line_end, parse, quote, strip_prefix};
pub use sink::{Forecast, Outcome, Sink};
pub use unpack::BEST_RATIO;
