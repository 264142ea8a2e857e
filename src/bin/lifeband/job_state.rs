//! Records how far the job has got, and so what is safe to do if it ends now. Commands keep this up
//! to date as they go, because a signal may end the process from another thread at any moment.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use lifeband::{Board, Options};
use parking_lot::{Mutex, MutexGuard};

/// What the user can do about a job that ended early.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Advice {
    /// The same command can be run again, because it would do nothing twice.
    #[default]
    Repeat,
    /// This command line continues the job from where it is.
    Continue(String),
    /// A change that must not be made twice was under way, so the user must look before repeating
    /// it.
    CheckFirst,
    /// The work is done, and only its report is missing.
    Finished,
}

/// What the commands have recorded about the one job of this process.
struct JobState {
    advice: Advice,
    /// The board file that keeps the job's work, if there is one.
    board: Option<PathBuf>,
    /// The generation that the job is to reach, once that is known.
    target: Option<u64>,
    /// An input that the output will replace.
    replaced_input: Option<ReplacedInput>,
}

/// An input whose name the job's output will take.
struct ReplacedInput {
    path: PathBuf,
    /// The inode at `path` when the job started. Another inode there means that the output has
    /// replaced the input.
    original_inode: Option<u64>,
}

/// Locks the process's record of its job.
fn state() -> MutexGuard<'static, JobState> {
    static STATE: Mutex<JobState> = Mutex::new(JobState {
        advice: Advice::Repeat,
        board: None,
        target: None,
        replaced_input: None,
    });
    STATE.lock()
}

/// Records the advice that holds from now on.
pub fn set_advice(advice: Advice) {
    state().advice = advice;
}

/// Notes the board file that keeps the job's work, if any, and the generation that it is to reach.
pub fn set_board_and_target(board: Option<&Path>, target: Option<u64>) {
    let mut state = state();
    state.board = board.map(Path::to_owned);
    state.target = target;
}

/// Records that the result will replace the input at `path`. Once it has, a repeat would start from
/// the result.
pub fn note_replaced_input(path: &Path) {
    let input = ReplacedInput { path: path.to_owned(), original_inode: inode(path) };
    state().replaced_input = Some(input);
}

/// Returns what is safe to do now. A repeat is advised only if the job's input is still as it was.
pub fn advice() -> Advice {
    let advice = state().advice.clone();
    if advice == Advice::Repeat && is_input_replaced() {
        return Advice::CheckFirst;
    }
    advice
}

/// Returns whether the output has already taken an input's name.
fn is_input_replaced() -> bool {
    state().replaced_input.as_ref().is_some_and(|input| inode(&input.path) != input.original_inode)
}

/// Returns the generation of the last commit, if the job keeps its work in a board file.
pub fn generation() -> Option<u64> {
    let board = state().board.clone()?;
    let board = Board::watch(&board, &Options::default().threads(1)).ok()?;
    Some(board.generation())
}

/// Returns the generation to reach, once it is known.
pub fn target() -> Option<u64> {
    state().target
}

/// Returns the inode of the file at `path`, if there is one.
fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| file.ino())
}
