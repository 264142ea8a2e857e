//! Reading one commit of a board.

pub mod area;
pub mod drawn;
pub mod fingerprint;
pub mod mapping;
pub mod open;
pub mod parts;
pub mod rows;
pub mod snapshot;
pub mod span;
pub mod unfinished;
pub mod usage;
pub mod verify;
