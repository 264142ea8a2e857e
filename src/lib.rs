//! Steps Conway's Game of Life on board files larger than RAM.
#![allow(dead_code, unused_imports)]

mod analysis;
mod bits;
mod board;
mod cli;
mod context;
mod engine;
mod error;
mod files;
mod formats;
mod geometry;
mod kernel;
pub mod reference;
mod rule;
#[cfg(test)]
mod testing;

pub use board::Info;
pub use error::{Error, ErrorKind, Result};
pub use geometry::{Edge, Point, Rect, Size};
pub use rule::Rule;

/// The whole of the `lifeband` binary, and no part of the library's API. It lives in this crate
/// so that the modules that it uses can stay private.
#[doc(hidden)]
pub use cli::main as run_command_line;
