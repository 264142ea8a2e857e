//! The records of a board file, and their bytes. `docs/file-format.md` describes them.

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
pub mod slot;
pub mod twin;
