//! Cells and their places: points, rectangles, turns, how a board's edges join, and packed bits.
//!
//! This folder never knows a rule or a file.

pub mod bits;
mod count;
mod geometry;
mod orientation;
mod random;
mod surface;
mod topology;
mod turning;

pub use bits::Bitmap;
pub use count::parse_count;
pub use geometry::{Edge, MAX_COORDINATE, Point, Rect, Size};
pub use orientation::{Motion, Orientation, Turn};
pub use random::split_mix;
pub use surface::{Axis, Joining, Surface};
pub use topology::{BoardCopy, Topology, WHOLE_PLANE};
pub use turning::Excerpt;
