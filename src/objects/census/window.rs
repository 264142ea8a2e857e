//! The part of the board that is read for a region.

use super::cluster::Setting;
use super::rule_facts::RuleFacts;
use super::source::CensusSource;
use crate::cells::{Axis, Rect, Size};
use crate::error::Result;

/// The number of cells that a window has beyond the largest object. They hold the object's sparks,
/// and the cells at the window's edge that become invalid as it is stepped.
const FRINGE: u64 = 16;
/// The limit on an object's side is never lower than this, even on a small torus.
pub const LEAST_LIMIT: u64 = 64;

/// A region together with enough around it to hold the whole of any object that has a cell in it.
#[derive(Clone, Copy)]
pub struct RegionWindow {
    /// The cells of the board that are read. The rectangle may cross seams.
    pub area: Rect,
    /// The size of the largest object that this window of the board is sure to hold.
    limit: Size,
    /// The rectangle that the whole board covers, if it has walls.
    walls: Option<Rect>,
}

impl RegionWindow {
    /// Returns the window around the region `frame`, for objects with sides of up to `limit`. Empty
    /// space at its edges is left out.
    pub fn around(frame: Rect, limit: u64, source: &CensusSource) -> Result<Self> {
        let topology = source.topology();
        let extent = topology.extent();
        // A group that is longer than a torus goes all the way round it, and so is no object.
        let [width, height] = [Axis::X, Axis::Y].map(|axis| {
            if topology.wraps(axis) {
                axis.of(extent.size()).clamp(LEAST_LIMIT, limit)
            } else {
                limit
            }
        });
        let (dx, dy) = ((width + FRINGE) as i64, (height + FRINGE) as i64);
        let reach =
            Rect::from_sides(frame.x - dx, frame.y - dy, frame.right() + dx, frame.bottom() + dy);
        let live = source.live_bounds(reach)?;
        // A window with no life in reach is a single dead cell.
        let area = match live.inflated(FRINGE).intersection(reach) {
            Some(area) if !live.is_empty() => area,
            _ => Rect::of_cell(frame.corner()),
        };
        let limit = Size::new(width, height);
        let walls = topology.has_walls().then_some(extent);
        Ok(Self { area, limit, walls })
    }

    /// Converts a rectangle of the board to coordinates that count from the window's top-left.
    pub fn local(self, rect: Rect) -> Rect {
        rect.shifted(-self.area.x, -self.area.y)
    }

    /// Returns the conditions for stepping figures in this window's coordinates.
    pub fn setting(self, rule_facts: &RuleFacts) -> Setting<'_> {
        Setting { rule_facts, walls: self.walls.map(|walls| self.local(walls)), limit: self.limit }
    }
}
