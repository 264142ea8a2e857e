//! From a board to bytes.
//!
//! ```text
//! Picture --> a format's `write` --> Stream --> OutputFile
//! spans, or                          buffers,   whole, or
//! every cell                         gzips      not at all
//! ```

mod output;
mod pattern;
mod picture;

mod stream;

pub use output::Output;
pub use pattern::{Coverage, GollyPattern};
pub use picture::{Alphabet, Picture};
pub use stream::{DEFLATE_FACTOR, Stream};
