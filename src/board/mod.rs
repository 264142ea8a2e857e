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

mod activity;
mod canvas;
mod checksum;
mod claim;
mod codec;
mod copy;
mod entry;
mod fields;
mod fill;
mod fingerprint;
mod grid;
mod header;
mod index;
mod landing;
#[cfg(test)]
mod mutations;
mod notes;
mod open;
mod pages;
mod place;
mod records;
mod rows;
mod salvage;
mod slot;
mod snapshot;
mod soup;
mod span;
mod store;
#[cfg(test)]
pub mod tests;
mod tidy;
mod topology;
mod touched;
mod transaction;
mod tree;
mod trial;
mod twin;
mod unfinished;
mod upgrade;
mod usage;
mod v1;
mod verify;
mod window;
mod writer;

pub use activity::{Activity, PERIOD, Settled, Zones};
pub use canvas::Canvas;
pub use entry::Entry;
pub use fields::{FieldReader, FieldWriter};
pub use fill::Filling;
pub use grid::{BlockId, BlockRange, BlockShape, Grid, Piece};
pub use header::Header;
pub use index::Only;
pub use notes::{MAX_NOTES_BYTES, Notes};
pub use place::PlaceMode;
pub use records::{ChosenView, FilePrefix, OwnStats, PicturePlan, Records};
pub use rows::Rows;
pub use slot::{Cursor, Facts, MAX_DEPTH, Pass, SIGNATURE_BYTES, has_signature};
pub use snapshot::{BlockCells, Snapshot};
pub use soup::Soup;
pub use span::Span;
pub use store::{Destination, Store};
pub use topology::{Lap, Topology, WHOLE_PLANE};
pub use touched::blocks_touched;
pub use transaction::Transaction;
pub use tree::Grace;
pub use trial::{Mark, Trial};
pub use unfinished::UnfinishedBlocks;
pub use window::FileWindow;
pub use writer::{Lease, Member, Writer};

use self::pages::PAGE;
use crate::geometry::{Edge, Rect, Size};
use crate::rule::Rule;
use crate::surface::{Joining, Surface};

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
