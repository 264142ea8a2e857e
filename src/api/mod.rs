//! The part of the public API that hands out or takes a [`Board`]. Its methods only translate their
//! arguments and call `jobs`, where the other public builders are defined.
//!
//! | File | Holds |
//! |---|---|
//! | `board` | `Board`, with all of its methods |
//! | `cells` | `Cells`, a rectangle in memory with a bit for each cell |
//! | `state_matrix` | `StateMatrix`, a rectangle in memory with a byte for each cell |
//! | `input` | `Input`, a file whose cells are yet to be read |
//! | `step`, `settle`, `job`, `diff` | The builders `Step`, `Settle`, `Job` and `Comparison` |
//! | `stack` | `Stack`, which is many boards in one array, and the builder `StackStep` |
//! | `process` | What a program that owns its process may also do |
//!
//! No inner type shows in a public signature, and this folder never knows how a job is done.

mod board;
mod cells;
mod diff;
mod input;
mod job;
pub mod process;
mod settle;
mod stack;
mod state_matrix;
mod step;

pub use board::Board;
pub use cells::Cells;
pub use diff::{Comparison, Difference};
pub use input::Input;
pub use job::Job;
pub use settle::Settle;
pub use stack::{Stack, StackStep};
pub use state_matrix::StateMatrix;
pub use step::Step;
