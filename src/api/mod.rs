//! The library's public face, with one file per job. It is a promise, so no inner type shows in it.

mod board;
mod cells;
mod census;
mod cluster;
mod convert;
mod density;
mod diff;
mod drawing;
mod edit;
mod input;
mod layout;
mod new_board;
mod options;
mod picture;
mod place;
mod progress;
mod stats;
mod step;

pub use board::Board;
pub use cells::Cells;
pub use cluster::Cluster;
pub use convert::{Conversion, convert};
pub use density::DensityMap;
pub use diff::{Comparison, Difference};
pub use input::Input;
pub use layout::Layout;
pub use new_board::NewBoard;
pub use options::Options;
pub use picture::Picture;
pub use progress::Progress;
pub use stats::StatsFile;
pub use step::{Step, Stepped};
