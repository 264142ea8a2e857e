//! Vector routines on packed bytes, as the board file stores them. Nothing here steps cells.
//!
//! - `survey` counts the live cells of a block and finds their bounding rectangle.
//! - `zeros` removes zero bytes and restores them, for compression.

pub mod survey;
pub mod zeros;
