//! The part of the board that is read for a plot.

use super::laws::Laws;
use super::reaction::Setting;
use crate::cells::{Axis, Rect, Size};
use crate::error::Result;
use crate::store::{Snapshot, live_parts};

/// What the margin has beyond the largest object: its sparks, and the cells that cutting spoils.
const FRINGE: u64 = 16;
/// The size limit is never lower than this, even on a small torus.
pub const LEAST_LIMIT: u64 = 64;

/// A rectangle with a margin that holds the whole of any object with a cell in it.
#[derive(Clone, Copy)]
pub struct Window {
    pub area: Rect,
    /// The largest such object.
    limit: Size,
    walls: Option<Rect>,
}

impl Window {
    /// For objects with sides of up to `limit`.
    pub fn around(frame: Rect, limit: u64, board: &Snapshot) -> Result<Self> {
        let (topology, extent) = (board.grid().topology(), board.grid().extent());
        // What is longer than a torus goes round it, and has no end.
        let [width, height] = [Axis::X, Axis::Y].map(|axis| match topology.wraps(axis) {
            true => axis.of(extent.size()).clamp(LEAST_LIMIT, limit),
            false => limit,
        });
        let (dx, dy) = ((width + FRINGE) as i64, (height + FRINGE) as i64);
        let reach =
            Rect::from_sides(frame.x - dx, frame.y - dy, frame.right() + dx, frame.bottom() + dy);
        let live = live_bounds(board, reach)?;
        let area = live.inflated(FRINGE).intersection(reach).filter(|_| !live.is_empty());
        let (limit, walls) = (Size::new(width, height), topology.has_walls().then_some(extent));
        Ok(Self { area: area.unwrap_or(Rect::of_cell(frame.corner())), limit, walls })
    }

    /// A rectangle of the board, counted from the window's top-left.
    pub fn local(self, rect: Rect) -> Rect {
        rect.shifted(-self.area.x, -self.area.y)
    }

    pub fn setting(self, laws: &Laws) -> Setting<'_> {
        Setting { laws, walls: self.walls.map(|walls| self.local(walls)), limit: self.limit }
    }
}

/// A rectangle around the live cells of `area`.
pub fn live_bounds(board: &Snapshot, area: Rect) -> Result<Rect> {
    live_parts(board, area).try_fold(Rect::default(), |all, part| Ok(all.union(part?.rect)))
}
