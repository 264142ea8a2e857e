//! How far the job has got, and so what is safe to do if it ends now. Commands note it here as they
//! go, because a signal may end the process from another thread at any moment.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use lifeband::{Board, Options};
use parking_lot::{Mutex, MutexGuard};

/// What the user can do about a job that ended early.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Advice {
    /// Nothing has happened that the same command would do twice.
    #[default]
    Repeat,
    /// This command line goes on from where the job is.
    Continue(String),
    /// A change that must not be made twice was under way.
    CheckFirst,
    /// Only the report is missing.
    Finished,
}

struct Standing {
    advice: Advice,
    board: Option<PathBuf>,
    target: Option<u64>,
    /// An input that the output will replace, and the file that has its name until then.
    doomed_input: Option<(PathBuf, Option<u64>)>,
    /// The generation of `board` that the job's result is counted from.
    counted_from: Option<u64>,
}

fn standing() -> MutexGuard<'static, Standing> {
    static STANDING: Mutex<Standing> = Mutex::new(Standing {
        advice: Advice::Repeat,
        board: None,
        target: None,
        doomed_input: None,
        counted_from: None,
    });
    STANDING.lock()
}

/// Sets what is true from now on.
pub fn advise(advice: Advice) {
    standing().advice = advice;
}

/// Notes the board file that keeps the job's work, if any, and the generation that it is to reach.
pub fn stepping(board: Option<&Path>, target: Option<u64>) {
    let mut standing = standing();
    (standing.board, standing.target) = (board.map(Path::to_owned), target);
}

/// Notes that the result will take an input's name. After that, a repeat would start from it.
pub fn replacing_input(path: &Path) {
    standing().doomed_input = Some((path.to_owned(), inode(path)));
}

/// Notes that a repeat gives the same result only while the board file stays at its generation.
pub fn counting_from_this_generation() {
    let start = generation();
    standing().counted_from = start;
}

/// What is safe to do now.
pub fn advice() -> Advice {
    let advice = standing().advice.clone();
    if advice == Advice::Repeat && (is_input_replaced() || has_board_moved_on()) {
        return Advice::CheckFirst;
    }
    advice
}

fn is_input_replaced() -> bool {
    standing().doomed_input.as_ref().is_some_and(|(path, original)| inode(path) != *original)
}

/// The file is asked, because a commit that failed may still have reached it.
fn has_board_moved_on() -> bool {
    let Some(start) = standing().counted_from else { return false };
    generation() != Some(start)
}

/// The generation of the last commit, if the job keeps its work in a board file.
pub fn generation() -> Option<u64> {
    let board = standing().board.clone()?;
    Board::watch(&board, &Options::default().threads(1)).ok().map(|board| board.info().generation)
}

/// The generation to reach, once it is known.
pub fn target() -> Option<u64> {
    standing().target
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| file.ino())
}
