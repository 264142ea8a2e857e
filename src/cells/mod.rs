//! Cells and their places: points, rectangles, turns, how a board's edges join, and packed bits.
//!
//! This folder never knows a rule or a file.

mod bitmap;
pub mod bits;
mod count;
mod geometry;
mod orientation;
mod random;
mod topology;
mod turning;

pub use bitmap::{Bitmap, WordBuffer};
pub use count::parse_count;
pub use geometry::{Edge, MAX_COORDINATE, Point, Rect, Size};
pub use orientation::{Motion, Orientation, Turn};
pub use random::split_mix;
pub use topology::{Axis, BoardCopy, Joining, Surface, Topology, WHOLE_PLANE};
pub use turning::Excerpt;
