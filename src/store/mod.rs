//! The board file. It holds blocks of cells, an index that says where each block is, and two commit
//! slots that say which index is current. `docs/file-format.md` describes the bytes.
//!
//! | Type | Is |
//! |---|---|
//! | [`Snapshot`] | One commit, to read |
//! | [`Store`] | The file, held by its one writer |
//! | [`Transaction`] | The next commit, being written |
//!
//! Committed bytes are never overwritten, so the file is a whole generation at every moment.
//!
//! | Module | Holds |
//! |---|---|
//! | `format` | The records of the file, and their encoding |
//! | `index` | The copy-on-write tree of blocks |
//! | `read` | Opening a commit, reading its cells and verifying them |
//! | `write` | Transactions, the commit protocol, and giving space back |
//! | `v1` | Reading and upgrading files of format version 1 |
//! | `info` | The summary of a board that users see |
//!
//! The store never knows how cells are stepped or edited, nor what a quadtree is. Other folders use
//! only the names that are exported here.

mod format;
mod index;
mod info;
mod read;
#[cfg(test)]
pub mod tests;
mod v1;
mod write;

pub use format::activity::{Activity, KnownActivity, PERIOD, Zones};
pub use format::entry::Entry;
pub use format::fields::{FieldReader, FieldWriter};
pub use format::grid::{BlockId, BlockRange, BlockShape, Grid, WindowPiece};
pub use format::header::Header;
pub use format::notes::{MAX_NOTES_BYTES, Notes};
pub use format::pages::PAGE;
pub use format::records::{ChosenView, Experiment, FilePrefix, OwnStats, PicturePlan, Records};
pub use format::search::{
    ActivityHistory, FinishedSearch, GREATEST_AGE, KeptCommit, Milestone, SearchRecord,
    SearchStage, Settling, UnfinishedSearch,
};
pub use format::slot::{Cursor, Facts, MAX_DEPTH, Pass, SIGNATURE_BYTES, has_signature};
pub use index::Only;
pub use info::Info;
pub use read::area::{check_area, check_rect, chosen_area};
pub use read::drawn::DrawnCells;
pub use read::fingerprint::fingerprint;
pub use read::mapping::SharedMapping;
pub use read::parts::{Part, live_bytes, live_parts, visit_in_parallel, word_masks};
pub use read::rows::RowReader;
pub use read::snapshot::{BlockCells, Snapshot};
pub use read::span::{Span, row_buffer_bytes};
pub use read::unfinished::UnfinishedBlocks;
pub use read::verify::verify;
pub use read::window::WindowReader;
pub use write::savepoint::Savepoint;
pub use write::stop::StopDeadline;
pub use write::store::{Destination, Store};
pub use write::tidy::{put_index_first_or_warn, tidy, tidy_after_edit};
pub use write::transaction::Transaction;
pub use write::trial::Trial;
pub use write::writer::{DENSEST_PACKED, Lease, MemberBoard, Writer};
