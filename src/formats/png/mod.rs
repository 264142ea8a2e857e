//! PNG with a pixel for each cell and two colours, of which the brighter is alive by default. Shaded
//! pictures are another thing, and are in `analysis/picture`.

mod mark;
mod palette;
mod read;
mod write;

pub use mark::mark_as_picture;
pub use read::read;
pub use write::write;

/// The first bytes of every such file.
pub const MAGIC: &[u8] = b"\x89PNG";
