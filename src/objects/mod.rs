//! What repeats on a board.
//!
//! - `census` counts the still lifes, oscillators and spaceships on a board.
//! - `settle` finds when a board stops doing anything new. `small` does so in memory for a small
//!   bounded board, and `plane` for a small pattern on the infinite plane.
//! - `figure` is a few cells by themselves on the plane, and `repeat` finds a figure's period and
//!   movement. All of the above build on them.
//!
//! This folder never knows a file format's bytes, a flag or a picture.

pub mod census;
pub mod figure;
pub mod plane;
mod repeat;
pub mod settle;
pub mod small;
