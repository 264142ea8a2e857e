//! Settles small boards in memory, with no store, planner or commit.
//!
//! The results are exactly those of `settle`, the search that works on a board of any size.
//!
//! | File | Does |
//! |---|---|
//! | `bounded` | Settles a board with dead edges, or a torus |
//! | `landmarks` | Suggests long periods, from the hashes of a few earlier generations |
//! | `pace` | Steps a board, and reports now and then so that the work can be stopped |

mod bounded;
mod landmarks;
mod pace;
#[cfg(test)]
mod tests;

pub use bounded::{bytes_to_settle, settle_bounded, settle_in_place};
pub use pace::Pace;
