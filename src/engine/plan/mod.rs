//! Decides how a job is stepped. No decision here changes a cell of the result.
//!
//! | File | Decides |
//! |---|---|
//! | `choice` | Whether bands or HashLife take the next pass |
//! | `planner` | The depth of a pass in bands, and the shape of its chunks |
//! | `pace` | The units in which a rule advances, and the depths that are worth trying |
//! | `speeds` | The costs of stepping and of the disk that the planner assumes |
//! | `sequence` | The order of the chunks, and which of them can be left out |
//! | `outlook` | What the planner would do, for the estimate of a job |
//!
//! This folder never reads the system's clock. It is given times, or a [`Clock`](super::Clock).

pub mod choice;
mod outlook;
mod pace;
mod planner;
mod sequence;
mod speeds;

pub use outlook::{Outlook, check_memory};
pub use pace::RulePace;
pub use planner::{Plan, Planner, Workload};
pub use sequence::ChunkSequence;
pub use speeds::Speeds;
