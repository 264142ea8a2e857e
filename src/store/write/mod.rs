//! Writing the next commit of a board.
//!
//! | File | Holds |
//! |---|---|
//! | `store` | `Store`, which opens or creates a board and has the commit protocol |
//! | `transaction` | The changes that will make the next commit |
//! | `writer` | Putting blocks into free pages |
//! | `claim` | Noticing a second writer where locks do not work |
//! | `savepoint` | An earlier commit that the writer can still read and go back to |
//! | `trial` | Commits that can be undone |
//! | `tidy` | Giving disk space back |
//! | `stop` | The time limit on a commit after a request to stop |

pub mod claim;
pub mod savepoint;
pub mod stop;
pub mod store;
pub mod tidy;
pub mod transaction;
pub mod trial;
pub mod writer;
