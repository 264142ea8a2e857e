//! Writing the next commit of a board.

pub mod claim;
pub mod store;
pub mod tidy;
pub mod transaction;
pub mod trial;
pub mod writer;

pub mod stop;
