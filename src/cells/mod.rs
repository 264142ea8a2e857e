//! Cells and their places. This folder never knows a rule or a file.
//!
//! - `geometry` has points, sizes, rectangles and the kinds of edge.
//! - `orientation` has the eight ways to turn or mirror. `turning` applies them to packed cells.
//! - `topology` says how a board's edges join, and so what a window across a seam shows.
//! - `bits` has the operations on packed rows, and `bitmap` is an owned rectangle of such rows.
//! - `planes` holds cells of more than two states as several such rectangles.
//! - `stack` has the shape of many boards in one array.
//! - `count` reads numbers as people type them, and `random` makes repeatable random bits.

mod bitmap;
pub mod bits;
mod count;
mod geometry;
mod orientation;
pub mod planes;
mod random;
mod stack;
mod topology;
mod turning;

pub use bitmap::{Bitmap, WordBuffer};
pub use count::parse_count;
pub use geometry::{Edge, MAX_COORDINATE, Point, Rect, Size};
pub use orientation::{Motion, Orientation, Turn};
pub use planes::Planes;
pub use random::split_mix;
pub use stack::StackShape;
pub use topology::{Axis, BoardCopy, Joining, Topology, WHOLE_PLANE};
pub use turning::Excerpt;
