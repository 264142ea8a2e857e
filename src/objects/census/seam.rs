//! Decides which region counts a group that lies across a twisted seam.
//!
//! An object is usually counted by the region that holds its first cell in reading order. But each
//! side of a twisted seam sees the group turned another way, and would take another cell for its
//! first.

use crate::cells::{Point, Rect, Size, Topology};
use crate::objects::figure::Figure;

/// The twisted seams in a region's window.
pub struct TwistedSeams {
    topology: Topology,
    /// The top-left of the window that the census has read, in the board's coordinates.
    corner: Point,
}

impl TwistedSeams {
    /// Returns the twisted seams in `window`, or `None` if all that it shows is upright.
    pub fn in_window(topology: Topology, window: Rect) -> Option<Self> {
        let is_twisted = topology
            .copies_in(window)
            .any(|board_copy| !board_copy.motion.orientation.is_upright());
        is_twisted.then_some(Self { topology, corner: window.corner() })
    }

    /// Returns the rectangle in which an object of `group` must start, to be counted by the region
    /// of `core`. A group across a twisted seam goes whole to the region that has the first of its
    /// cells as they are stored, so the rectangle then holds all of the group or is empty.
    pub fn counted_area(&self, group: &Figure, core: Rect) -> Rect {
        let Point { x: dx, y: dy } = self.corner;
        let copies: Vec<_> = self.topology.copies_in(group.bounds().shifted(dx, dy)).collect();
        if copies
            .iter()
            .all(|board_copy| board_copy.motion.orientation == copies[0].motion.orientation)
        {
            return core;
        }
        let live_cells = copies.iter().flat_map(|board_copy| {
            board_copy.area.pieces(Size::new(1, 1)).filter_map(|stored| {
                let shown = board_copy.motion.apply(stored).shifted(-dx, -dy);
                let is_alive = group.word_at(shown.corner()) & 1 == 1;
                let is_outside_core = !core.contains(shown);
                is_alive.then_some((stored.y, stored.x, is_outside_core))
            })
        });
        match live_cells.min() {
            Some((_, _, is_outside_core)) if !is_outside_core => group.bounds(),
            _ => Rect::default(),
        }
    }
}
