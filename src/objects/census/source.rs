//! [`CensusSource`], the cells that a census reads.

use crate::cells::{Bitmap, BoardCopy, Point, Rect, Topology};
use crate::error::Result;
use crate::objects::figure::Figure;
use crate::store::{WindowReader, live_parts};

/// A board whose objects are counted. Any rectangle of it goes on across the seams.
pub enum CensusSource<'a> {
    /// A commit of a board file.
    Stored(WindowReader<'a>),
    /// A board in memory, with all of its live cells in one figure.
    InMemory { cells: Figure, topology: Topology },
}

impl CensusSource<'_> {
    /// Returns the board's size, and how its sides join.
    pub fn topology(&self) -> Topology {
        match self {
            Self::Stored(reader) => *reader.board().grid().topology(),
            Self::InMemory { topology, .. } => *topology,
        }
    }

    /// Returns a rectangle around the live cells of `area`. No cell is read for it, so it may not
    /// be the smallest.
    pub fn live_bounds(&self, area: Rect) -> Result<Rect> {
        match self {
            Self::Stored(reader) => live_parts(reader.board(), area)
                .try_fold(Rect::default(), |all, part| Ok(all.union(part?.rect))),
            Self::InMemory { cells, topology } => {
                let shown = live_copies(cells, topology, area).map(|at| at.motion.apply(at.area));
                Ok(shown.fold(Rect::default(), Rect::union))
            }
        }
    }

    /// Adds the live cells of `window` to `bitmap`, with the window's top-left at `corner`.
    pub fn read(&mut self, window: Rect, bitmap: &mut Bitmap, corner: Point) -> Result<()> {
        match self {
            Self::Stored(reader) => {
                // Going from left to right leaves the reader with the blocks that the next window
                // shares.
                let mut pieces: Vec<_> = reader.board().grid().pieces(window).collect();
                pieces.sort_by_key(|piece| piece.within_window.x);
                reader.read(pieces, bitmap, corner)
            }
            Self::InMemory { cells, topology } => {
                for BoardCopy { area, motion } in live_copies(cells, topology, window) {
                    let to = motion.apply(area).shifted(corner.x - window.x, corner.y - window.y);
                    let part = cells.shape.excerpt(area.shifted(-cells.corner.x, -cells.corner.y));
                    part.turned(motion.orientation).add_to(bitmap, to.corner());
                }
                Ok(())
            }
        }
    }
}

/// Lists the copies of the board that `window` shows, each cut to the rectangle around `cells`.
fn live_copies(
    cells: &Figure,
    topology: &Topology,
    window: Rect,
) -> impl Iterator<Item = BoardCopy> {
    topology.copies_in(window).filter_map(|BoardCopy { area, motion }| {
        Some(BoardCopy { area: area.intersection(cells.bounds())?, motion })
    })
}
