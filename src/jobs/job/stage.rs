//! What a job says about itself as it goes.

use std::path::Path;

/// Where a [`Job`](crate::Job) has come to. It tells a program what a signal or a crash would
/// cost, and how to go on afterwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage<'a> {
    /// A step has its board, and has not yet changed it.
    #[non_exhaustive]
    Ready {
        /// The file that keeps the work, unless that is done on a nameless board.
        board: Option<&'a Path>,
        /// The generation to reach. With [`Step::to`](crate::Step::to) this, a retry goes on.
        target: u64,
    },
    /// A board file is being advanced, or an animation made. To stop,
    /// [cancel](crate::Options::cancel_when): an exit
    /// would lose the work since the last commit, or hide whether there was one.
    Advancing,
    /// A snapshot is being taken. The board is committed, so an exit loses nothing.
    Snapshot,
    /// The stepping for an animation is over, so an exit no longer loses its frames.
    Animated,
}
