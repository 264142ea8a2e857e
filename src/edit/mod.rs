//! Making and changing boards by other means than stepping: soups, placing, copying and salvage.

mod copy;
mod difference;
mod fill;
mod landing;
mod painter;
mod place;
mod salvage;
mod soup;
pub mod space;
mod touched;

pub use copy::{copy, scratch_copy};
pub use difference::Overlay;
pub use fill::{Filling, excerpt, fill_from};
pub use painter::BoardPainter;
pub use place::{PlaceMode, place};
pub use salvage::salvage;
pub use soup::Soup;
pub use touched::blocks_touched;
