//! What a board remembers of where it has settled, so that a job need not look there.
//!
//! The promise is: a cell with no restless zone within [`PERIOD`] cells of it will be as it is now
//! after [`PERIOD`] generations. A job keeps it by marking what its last such stretch changed, and
//! an edit by marking what it touched.

use crate::cells::{Rect, Size};

/// A multiple of the common periods: of still lifes, blinkers and pulsars.
pub const PERIOD: u64 = crate::kernel::SWEEP as u64;

/// How far the blocks' [`Activity`] can be believed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum KnownActivity {
    /// Not at all.
    #[default]
    Unknown,
    /// [`Activity::restless`] is right.
    Known,
    /// [`Activity::swing`] is right too.
    Counted,
    /// [`Activity::flips`] is right too.
    CountedWithFlips,
}

/// What is going on in a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity {
    pub active: Zones,
    /// What it adds to its population after 1, 2, ... generations, for as long as it sleeps.
    pub swing: [i32; PERIOD as usize - 1],
    /// The cells that each of those generations changes, and then the last of the period.
    pub flips: [i32; PERIOD as usize],
}

impl Activity {
    /// That of a block which was stepped without a look at what changed. The default would say
    /// that it is asleep.
    pub const UNMEASURED: Self = Self { active: Zones::ALL, swing: [0; _], flips: [0; _] };
}

/// A set of the eight by eight parts of a block, in reading order from bit 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Zones(pub u64);

impl Zones {
    pub const ALL: Self = Self(u64::MAX);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Adds those that hold any of `area`, which is counted from the top-left of a `block`.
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

    /// Their cells, counted from the top-left of a `block`.
    pub fn rects(self, block: Size) -> impl Iterator<Item = Rect> {
        let whole = Rect::new(0, 0, block.width, block.height);
        let zone = zone_size(block);
        (0..64).filter(move |bit| self.0 >> bit & 1 == 1).filter_map(move |bit| {
            let (x, y) = (bit % 8 * zone.width, bit / 8 * zone.height);
            Rect::new(x as i64, y as i64, zone.width, zone.height).intersection(whole)
        })
    }
}

fn zone_size(block: Size) -> Size {
    Size::new(block.width.div_ceil(8), block.height.div_ceil(8))
}
