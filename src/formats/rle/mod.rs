//! RLE, the run-length format of Golly and LifeWiki.
//!
//! ```text
//! #CXRLE Pos=-1,-1 Gen=4
//! x = 3, y = 3, rule = B3/S23
//! bo$2bo$3o!
//! ```

mod header_line;
mod preamble;
mod read;
mod write;

pub use preamble::{has_header, is_data};
pub use read::read;
pub use write::{fits_golly, write};
