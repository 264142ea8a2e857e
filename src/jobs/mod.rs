//! Whole jobs: what is checked before the work, what is recorded during it, and what is written after.
//!
//! | Part | Holds |
//! |---|---|
//! | `options`, `progress` | What a job may use, and the callbacks that it reports to |
//! | `board`, `input` | An open board, and a file whose cells are yet to be read |
//! | `target/` | The format of an output, and which file it may replace |
//! | `step`, `cluster` | One step of an open board, alone or among the ranks of an MPI job |
//! | `stats/`, `recording/` | The observers of a step: statistics, snapshots and an animation |
//! | `job/` | A step or a settle from file to file, which a retry resumes |
//! | `estimate/` | What a job will take |
//! | `new_board`, `convert`, `salvage` | The other jobs that make a file |
//! | `cells`, `place` | Reading and changing cells |
//! | `census`, `density`, `diff`, `drawing`, `picture`, `layout` | Looking at a board |
//!
//! This folder never knows the command's flags, and never imports `api`.

mod board;
pub mod cells;
pub mod census;
mod cluster;
mod convert;
#[cfg(test)]
mod crash_tests;
pub mod density;
pub mod diff;
pub mod drawing;
pub mod estimate;
mod input;
pub mod job;
mod layout;
mod new_board;
mod options;
pub mod picture;
pub mod place;
mod progress;
pub mod recording;
mod salvage;
pub mod stats;
pub mod step;
mod target;

pub use board::OpenBoard;
pub use cluster::Cluster;
pub use convert::{Conversion, convert};
pub use density::DensityMap;
pub use input::InputFile;
pub use job::Stage;
pub use layout::Layout;
pub use new_board::NewBoard;
pub use options::Options;
pub use picture::Picture;
pub use progress::Progress;
pub use salvage::salvage;
