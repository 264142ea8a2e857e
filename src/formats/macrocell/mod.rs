//! Golly's macrocell format: a quadtree whose equal squares are written once.
//!
//! ```text
//! [M2]
//! #R B3/S23
//! .*$..*$***$     node 1: a leaf of 8 by 8 cells
//! 4 1 0 0 1       node 2: a square of side 2^4, from its four quarters; 0 is empty
//! ```
//!
//! A tiny file can describe a vast area, so each node is measured as it is read, and a scratch
//! board on the infinite plane keeps the tree as it is.

mod read;
mod write;

pub use read::read;
pub use write::write;
