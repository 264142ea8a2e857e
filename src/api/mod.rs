//! The part of the public face that hands out or takes a [`Board`]. Its methods only translate their
//! arguments and call `jobs`, where the other public builders are defined.
//!
//! | File | Holds |
//! |---|---|
//! | `board` | `Board`, with all of its methods |
//! | `cells`, `state_matrix` | `Cells` and `StateMatrix`, which are rectangles in memory at a bit and at a byte for each cell |
//! | `input`, `step`, `settle`, `job`, `diff` | `Input`, and the builders `Step`, `Settle`, `Job` and `Comparison` |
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
