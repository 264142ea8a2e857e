//! Making and changing boards by other means than stepping: soups, placing, copying and salvage.

mod canvas;
mod copy;
mod difference;
mod fill;
mod landing;
mod place;
mod salvage;
mod soup;
pub mod space;
mod touched;

pub use canvas::Canvas;
pub use difference::Overlay;
pub use fill::Filling;
pub use place::PlaceMode;
pub use soup::Soup;
pub use touched::blocks_touched;
