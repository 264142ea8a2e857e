//! Reading one commit of a board.

pub mod area;
pub mod fingerprint;
pub mod open;
pub mod parts;
pub mod rows;
pub mod snapshot;
pub mod span;
pub mod unfinished;
pub mod usage;
pub mod verify;
pub mod window;
