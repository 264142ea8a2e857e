//! The board file: blocks of cells, an index that says where each one is, and a commit that switches
//! indexes. `docs/file-format.md` has the bytes.
//!
//! | Type | Is |
//! |---|---|
//! | [`Snapshot`] | One commit, to read |
//! | [`Store`] | The file, held by its one writer |
//! | [`Transaction`] | The next commit, being written |
//!
//! Committed bytes are never written, so the file is a whole generation at every moment.

pub(crate) mod format;
pub(crate) mod index;
#[cfg(test)]
mod mutations;
pub(crate) mod read;
#[cfg(test)]
pub mod tests;
mod tree;
mod v1;
pub(crate) mod write;

pub use format::activity::{Activity, PERIOD, Settled, Zones};
pub use format::entry::Entry;
pub use format::fields::{FieldReader, FieldWriter};
pub use format::grid::{BlockId, BlockRange, BlockShape, Grid, Piece};
pub use format::header::Header;
pub use format::notes::{MAX_NOTES_BYTES, Notes};
pub use format::records::{ChosenView, FilePrefix, OwnStats, PicturePlan, Records};
pub use format::slot::{Cursor, Facts, MAX_DEPTH, Pass, SIGNATURE_BYTES, has_signature};
pub use index::Only;
pub use read::area::{check_rect, chosen_area};
pub use read::parts::{Part, live_bytes, live_parts, visit_in_parallel, word_masks};
pub use read::rows::Rows;
pub use read::snapshot::{BlockCells, Snapshot};
pub use read::span::Span;
pub use read::unfinished::UnfinishedBlocks;
pub use read::window::FileWindow;
pub use tree::Grace;
pub use write::store::{Destination, Store};
pub use write::transaction::Transaction;
pub use write::trial::{Mark, Trial};
pub use write::writer::{Lease, Member, Writer};

use self::format::pages::PAGE;
use crate::cells::{Edge, Joining, Rect, Size, Surface};
use crate::rule::Rule;

/// What a board is, as of its last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// The width and height. Where the board has no end, as for [`Edge::Grow`], those of `bbox`.
    pub size: Size,
    /// The rule that steps it.
    pub rule: Rule,
    /// What lies beyond its sides.
    pub edge: Edge,
    /// The number of its generation.
    pub generation: u64,
    /// The number of live cells.
    pub population: u64,
    /// The smallest rectangle that holds every live cell, if there are any.
    pub bbox: Option<Rect>,
    /// The edge, with any twist and shift.
    pub(crate) joining: Joining,
}

impl Info {
    /// The suffix by which Golly names its grid, such as `:T30+5,20`. It is empty for the infinite
    /// plane.
    pub fn grid(&self) -> String {
        self.surface().to_string()
    }

    /// The edge, with the grid's suffix where the edge and the size do not say it all.
    pub fn edge_in_full(&self) -> String {
        match self.edge {
            Edge::Klein | Edge::Tube | Edge::Strip => format!("{} {}", self.edge, self.grid()),
            edge if self.joining != edge.into() => format!("{edge} {}", self.grid()),
            edge => edge.to_string(),
        }
    }

    pub(crate) fn surface(&self) -> Surface {
        self.joining.sized(self.size).unwrap_or_default()
    }
}
