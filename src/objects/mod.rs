//! What repeats on a board: the census of its objects, and when it settles.

pub mod census;
pub mod settle;
