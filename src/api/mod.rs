//! The library's public face, with one file per job. It is a promise, so no inner type shows in it.

mod board;
mod cells;
mod cluster;
mod convert;
mod edit;
mod input;
mod new_board;
mod options;
mod progress;
mod stats;
mod step;

pub use board::Board;
pub use cells::Cells;
pub use cluster::Cluster;
pub use convert::{Conversion, convert};
pub use input::Input;
pub use new_board::NewBoard;
pub use options::Options;
pub use progress::Progress;
pub use stats::StatsFile;
pub use step::{Step, Stepped};
