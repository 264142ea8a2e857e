//! Making and changing boards by other means than stepping: soups, placing, copying and salvage.
//!
//! | File | Does |
//! |---|---|
//! | `soup` | Fills a new board with random cells |
//! | `painter` | Fills a new board with cells that arrive in any order, as from a pattern file |
//! | `fill`, `place` | Put one board's cells on a new or an existing board, through `landing` |
//! | `overwrite` | Replaces a rectangle with cells from memory |
//! | `copy`, `salvage` | Copy a whole board, or what is sound of a damaged one |
//! | `difference` | Compares two boards |
//! | `states` | Refuses cells in states that another board's rule lacks |
//! | `space`, `touched` | Work out the disk space and the blocks that a change needs |
//!
//! This folder never knows how cells are stepped. It uses `kernel/` only to draw random cells, and
//! to count and combine bits.

mod copy;
mod difference;
mod fill;
mod landing;
mod overwrite;
mod painter;
mod place;
mod salvage;
mod soup;
pub mod space;
mod states;
#[cfg(test)]
mod tests;
mod touched;

pub use copy::{copy, scratch_copy};
pub use difference::Overlay;
pub use fill::{Filling, excerpt, fill_from};
pub use landing::Landing;
pub use overwrite::{CellRows, overwrite};
pub use painter::BoardPainter;
pub use place::{PlaceMode, landings_of, place};
pub use salvage::salvage;
pub use soup::Soup;
pub use states::{check_states_fit, excess_state_error, excess_state_reason};
pub use touched::blocks_touched;
