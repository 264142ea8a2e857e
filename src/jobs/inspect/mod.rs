//! The jobs that look at an open board.
//!
//! | File | Holds |
//! |---|---|
//! | `census` | Counting and finding objects |
//! | `diff` | Comparing two boards |
//! | `density`, `drawing`, `picture` | Density maps, drawings in characters, and PNGs |
//! | `layout` | The description of what a saved map or picture covers |
//!
//! This folder never changes the board that it looks at.

pub mod census;
pub mod density;
pub mod diff;
pub mod drawing;
pub mod layout;
pub mod picture;
