//! The stages that a job reports as it goes.

use std::path::Path;

/// The point that a [`Job`](crate::Job) has reached. The stage tells a program what a signal or a
/// crash would cost, and how to go on afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage<'a> {
    /// A step has its board, and has not yet changed it.
    #[non_exhaustive]
    Ready {
        /// The file that keeps the work, unless that is done on a nameless board.
        board: Option<&'a Path>,
        /// The generation to reach. A retry that passes this to [`Step::to`](crate::Step::to)
        /// finishes the job.
        target: u64,
    },
    /// A board file is being advanced, or an animation is being made. To stop,
    /// [cancel](crate::Options::cancel_when) the job. An exit would lose the work since the last
    /// commit, or hide whether there was a commit.
    Advancing,
    /// A snapshot is being taken. The board is committed, so an exit loses nothing.
    Snapshot,
    /// The stepping for an animation is over, so an exit no longer loses its frames.
    Animated,
}
