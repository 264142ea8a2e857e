//! Groups that lie across a twisted seam. Each side sees such a group turned another way, and so
//! would take another cell for its first.

use crate::cells::{Point, Rect, Size, Topology};
use crate::objects::figure::Figure;

/// The twisted seams in a plot's window.
pub struct Seams {
    topology: Topology,
    /// Where the window starts on the board.
    corner: Point,
}

impl Seams {
    /// `None` if all of `window` is upright.
    pub fn in_window(topology: Topology, window: Rect) -> Option<Self> {
        let is_twisted = topology
            .copies_in(window)
            .any(|board_copy| !board_copy.motion.orientation.is_upright());
        is_twisted.then_some(Self { topology, corner: window.corner() })
    }

    /// Where an object of `group` must start to be counted by the plot of `core`. A group across a
    /// twisted seam goes whole to the plot that has the first of its cells as they are stored.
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
                is_alive.then_some((stored.y, stored.x, !core.contains(shown)))
            })
        });
        match live_cells.min() {
            Some((_, _, false)) => group.bounds(),
            _ => Rect::default(),
        }
    }
}
