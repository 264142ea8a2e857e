//! What a board remembers of where it has settled, so that a job need not look there.
//!
//! Each block is cut into 8 by 8 rectangles, called zones, and the index marks some of them as
//! active. The promise is that a cell with no active zone within [`PERIOD`] cells of it will be
//! unchanged after [`PERIOD`] generations. A job keeps the promise by marking as active what its
//! last [`PERIOD`] generations changed, and an edit keeps it by marking what it touched.

use crate::cells::{Rect, Size};

/// The number of generations over which cells are compared to see whether they have settled. It is
/// a multiple of the periods of still lifes, blinkers and pulsars.
pub const PERIOD: u64 = crate::kernel::SWEEP as u64;

/// Which fields of the blocks' [`Activity`] are valid in a commit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum KnownActivity {
    /// No field is valid.
    #[default]
    Unknown,
    /// Only [`Activity::active`] is valid.
    Known,
    /// The active parts of each block ([`Activity::active`]) are valid, and so is the way that its
    /// population oscillates while it sleeps ([`Activity::swing`]).
    Counted,
    /// Every field is valid.
    CountedWithFlips,
}

/// Where a block is still changing, and how its counts oscillate while it sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    /// The parts of the block that may not repeat after [`PERIOD`] generations.
    pub active: Zones,
    /// How much the block's population differs from the stored one after 1, 2, ... generations, for
    /// as long as the block sleeps.
    pub swing: [i32; PERIOD as usize - 1],
    /// The number of cells that each generation of a sweep changes, for as long as the block
    /// sleeps.
    pub flips: [i32; PERIOD as usize],
}

impl Activity {
    /// The activity of a block that was stepped without measuring what changed. The default value
    /// would wrongly say that the block is asleep.
    pub const UNMEASURED: Self = Self { active: Zones::ALL, swing: [0; _], flips: [0; _] };
}

/// A set of zones. A block is cut into eight by eight *zones*, which have one bit each, in reading
/// order from bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Zones(pub u64);

impl Zones {
    /// The set that covers the whole block.
    pub const ALL: Self = Self(u64::MAX);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Marks `area` of a block, by adding each zone that holds any cell of the area. `block` is the
    /// size of the block, and `area` counts from its top-left.
    pub fn add(&mut self, area: Rect, block: Size) {
        let whole = Rect::new(0, 0, block.width, block.height);
        let Some(area) = area.intersection(whole) else { return };
        let zone = zone_size(block);
        let span = |start: i64, end: i64, side: u64| start as u64 / side..=(end as u64 - 1) / side;
        let columns: u64 = span(area.x, area.right(), zone.width).map(|column| 1 << column).sum();
        for row in span(area.y, area.bottom(), zone.height) {
            self.0 |= columns << (8 * row);
        }
    }

    /// Lists the marked parts of a block as rectangles, one for each zone in the set. They count
    /// from the top-left of a block of size `block`.
    pub fn rects(self, block: Size) -> impl Iterator<Item = Rect> {
        let whole = Rect::new(0, 0, block.width, block.height);
        let zone = zone_size(block);
        (0..64).filter(move |bit| self.0 >> bit & 1 == 1).filter_map(move |bit| {
            let (x, y) = (bit % 8 * zone.width, bit / 8 * zone.height);
            Rect::new(x as i64, y as i64, zone.width, zone.height).intersection(whole)
        })
    }
}

/// Returns the size of a zone, which is an eighth of the width and height of a `block`, rounded up.
fn zone_size(block: Size) -> Size {
    Size::new(block.width.div_ceil(8), block.height.div_ceil(8))
}
