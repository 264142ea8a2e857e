//! Finds whether a board repeats, and with what period. Both `settle` and a run that is to end
//! once its board is stable ask the one [`Detector`].
//!
//! | File | Does |
//! |---|---|
//! | `detector` | Steps a copy of a board ahead until it is the same again |
//! | `lookahead` | Rules out up to 120 periods at once, by stepping one small window |
//! | `compare` | Compares all the cells of two commits, which is the only proof of a period |
//! | `hints` | Remembers what makes the next comparison on the same board quicker |
//! | `checks` | Decides when a run that is to end once it is stable calls the detector |

mod checks;
mod compare;
mod detector;
mod hints;
mod lookahead;

pub(super) use checks::{StabilityChecker, next_check};
pub use compare::{LaterCommit, find_any_difference};
pub use detector::{Detector, Finding};
pub use hints::Hints;
