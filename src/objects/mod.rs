//! What repeats on a board.
//!
//! - `census` counts the still lifes, oscillators and spaceships on a board.
//! - `settle` finds when a board stops doing anything new. `small` does so in memory, for a
//!   small board.
//! - `figure` is a few cells by themselves on the plane, and `repeat` finds a figure's period and
//!   movement. Both of the above build on them.
//!
//! This folder never knows a file format's bytes, a flag or a picture.

pub mod census;
mod figure;
mod repeat;
pub mod settle;
#[allow(dead_code, unused_imports, reason = "its callers are on their way")]
pub mod small;
