//! Reading one commit of a board. `open` finds the commit and `snapshot` reads its blocks. `rows`,
//! `parts` and `mapping` read many blocks in the ways that exports, measures and passes need.
//! `area` checks a user's rectangle, `usage` finds the free pages, and `verify` checks everything.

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
pub mod window;
