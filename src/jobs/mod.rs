//! Whole jobs: the checks before the work, the records during it, and the outputs after it.
//!
//! | Part | Holds |
//! |---|---|
//! | `options`, `progress` | What a job may use, and the callbacks that it reports to |
//! | `board`, `input` | An open board, and a file whose cells are yet to be read |
//! | `memory_board/` | A board in memory, which does without its store while it is small |
//! | `target/` | The format of an output, and which file it may replace |
//! | `step`, `cluster` | One step of an open board, alone or among the ranks of an MPI job |
//! | `experiment` | The checks that keep a retry from changing the noise, synchrony or seed |
//! | `stats/`, `recording/` | The observers of a step: statistics, snapshots and an animation |
//! | `job/` | A step or a settle from file to file, which a retry resumes |
//! | `streamed` | A short step or a conversion from one matrix file to another, with no board |
//! | `stack/` | A step of many boards that are in one array |
//! | `soups/` | Many soups, each settled by itself, with a table and one census |
//! | `estimate/` | What a job will take |
//! | `new_board`, `convert`, `salvage` | The other jobs that make a file |
//! | `cells`, `place` | Reading and changing cells |
//! | `inspect/` | Looking at a board: censuses, comparisons, density maps and pictures |
//! | `crash_tests/` | Tests that cut the power at every write and sync of a job |
//!
//! This folder never knows the command's flags, and never imports `api`.

mod board;
pub mod cells;
mod cluster;
mod convert;
#[cfg(test)]
mod crash_tests;
pub mod estimate;
mod experiment;
mod input;
pub mod inspect;
pub mod job;
mod memory_board;
mod new_board;
mod options;
pub mod place;
mod progress;
pub mod recording;
mod salvage;
pub mod soups;
pub mod stack;
pub mod stats;
pub mod step;
mod streamed;
mod target;

pub use board::OpenBoard;
pub use cluster::Cluster;
pub use convert::{Conversion, convert};
pub use input::InputFile;
pub use inspect::density::DensityMap;
pub use inspect::layout::Layout;
pub use inspect::picture::Picture;
pub use job::Stage;
pub use new_board::NewBoard;
pub use options::Options;
pub use progress::Progress;
pub use salvage::salvage;
