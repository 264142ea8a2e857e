//! The records of a board file, and their bytes. `docs/file-format.md` describes them.
//!
//! | File | Holds |
//! |---|---|
//! | `slot` | The signature and the commit slots, which lead to everything else |
//! | `header` | The grid and the rule, as a slot stores them |
//! | `records` | What a slot remembers of statistics files and pictures |
//! | `search` | What a slot remembers of a search for when the board settles |
//! | `notes` | A pattern's name and comments |
//! | `grid` | How a board is cut into blocks |
//! | `entry` | What the index says of one block |
//! | `activity` | Which parts of a block are still changing |
//! | `codec` | The compression of sparse blocks |
//! | `pages` | Which pages of the file are free |
//! | `twin` | Storing a record twice, to survive a damaged page |
//! | `fields` | Writing and reading little-endian fields |
//! | `checksum` | The test of whether stored bytes are sound |

pub mod activity;
pub mod checksum;
pub mod codec;
pub mod entry;
pub mod fields;
pub mod grid;
pub mod header;
pub mod notes;
pub mod pages;
pub mod records;
pub mod search;
pub mod slot;
pub mod twin;
