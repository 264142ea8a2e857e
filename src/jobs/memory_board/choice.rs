//! Which boards are small, and which work on them the engine does more quickly.
//!
//! Work is counted in the words of cells that a [`SmallBoard`] computes, so no choice depends on a
//! clock.

use crate::cells::Rect;
use crate::context::Context;
use crate::kernel::SmallBoard;
use crate::objects::small::bytes_to_settle;
use crate::store::{KnownActivity, Snapshot};

/// The most bytes that the six generations of a small board take. That is about 2850 by 2850 cells.
const MOST_BYTES: u64 = 6_500_000;
/// The most rows of a small board. A row costs more than its words do.
const MOST_ROWS: u64 = 1 << 14;
/// Starting and committing a run of the engine takes as long as computing this many words.
const ENGINE_WORDS: u64 = 1 << 15;
/// Moving the cells to the store and through the engine takes as long as this many generations of
/// all of them.
const ENGINE_GENERATIONS: u64 = 24;
/// The most words of a fresh soup that settles more quickly without the engine. That is about 700
/// by 700 cells.
const MOST_WORDS_OF_SOUP: u64 = 1 << 13;

/// Returns whether the cells of `window` are few enough to be resident, and to be settled within
/// the memory budget.
pub fn is_small(window: Rect, context: &Context) -> bool {
    window.is_in_range()
        && window.height <= MOST_ROWS
        && SmallBoard::bytes_for(window.size()) <= MOST_BYTES
        && bytes_to_settle(window.size()) <= context.memory()
}

/// Returns whether the engine would be quicker at `generations` of a board of `words`, of which
/// `awake_words` are computed in each. Its kernels are faster, and it has threads and HashLife.
pub fn is_stepped_by_engine(generations: u64, awake_words: u64, words: u64) -> bool {
    let work = generations.saturating_mul(awake_words + SmallBoard::WORDS_PER_STEP);
    work > ENGINE_WORDS + ENGINE_GENERATIONS * words
}

/// Returns whether the engine would be quicker at settling `board`, as it is for any soup that is
/// not tiny. A board with no record of which parts have settled is taken to be a soup.
pub fn is_settled_by_engine(board: &Snapshot) -> bool {
    board.facts().settled == KnownActivity::Unknown
        && SmallBoard::words_for(board.view().size()) > MOST_WORDS_OF_SOUP
}
