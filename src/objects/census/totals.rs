//! The running totals of a census, which all threads add to, and its result.

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::effort::MAX_SIDE;
use super::kind_list::KindList;
use crate::rule::RuleTable;

/// What [a census](crate::Board::census) found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The kinds of object that were found, with the most frequent first.
    pub objects: Vec<ObjectCount>,
    /// The objects of kinds that did not fit in that list, which holds the shortest codes: up to
    /// 20,000 of them, in up to 2 MiB.
    pub unlisted: u64,
    /// What became of each live cell.
    pub cells: CellCounts,
}

impl Census {
    /// A census cannot identify an object, or a group of close neighbours, that is wider or higher
    /// than this.
    pub const MAX_GROUP_SIDE: u64 = MAX_SIDE;

    /// The number of objects, listed or not.
    pub fn total(&self) -> u64 {
        self.objects.iter().map(|object| object.count).sum::<u64>() + self.unlisted
    }
}

/// How often one kind of object occurs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ObjectCount {
    /// The object's apgcode, such as `xs4_33`, which is the same in every phase and orientation.
    pub code: String,
    /// The object's common name, such as `block`. Only the commoner objects of Life have names.
    pub name: Option<&'static str>,
    /// The number of such objects, which is at least one.
    pub count: u64,
}

/// Live cells, by what they are part of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CellCounts {
    /// The cells of still lifes, oscillators and spaceships.
    pub in_objects: u64,
    /// The cells of groups that do not repeat.
    pub unsettled: u64,
    /// The cells of groups that repeat only because a dead edge stops births.
    pub held_by_edge: u64,
    /// The cells of groups that are too large to be judged.
    pub too_large: u64,
}

impl CellCounts {
    /// Returns the number of all live cells.
    pub fn population(&self) -> u64 {
        self.in_objects + self.unsettled + self.held_by_edge + self.too_large
    }

    /// Adds the counts of the live cells of another part of the board to these.
    pub(crate) fn add(&mut self, more: Self) {
        self.in_objects += more.in_objects;
        self.unsettled += more.unsettled;
        self.held_by_edge += more.held_by_edge;
        self.too_large += more.too_large;
    }
}

/// The running totals of a census, behind a lock that all threads share.
#[derive(Default)]
pub struct Totals(Mutex<RunningSums>);

/// The objects of each kind, and the live cells, that a census has counted so far.
#[derive(Default)]
struct RunningSums {
    kinds: KindList<()>,
    cells: CellCounts,
}

impl Totals {
    /// Adds `count` objects with this apgcode. If the list overflows, the longest codes are dropped
    /// from it.
    pub fn add_objects(&self, code: String, count: u64) {
        self.0.lock().kinds.add(code, count, |()| {});
    }

    /// Adds one region's counts of live cells to the totals of the census.
    pub fn add_cells(&self, more: CellCounts) {
        self.0.lock().cells.add(more);
    }

    /// Takes the totals out as a finished census, with the common names that objects have under
    /// `rule`.
    pub fn census(&self, rule: RuleTable) -> Census {
        let RunningSums { kinds, cells } = std::mem::take(&mut *self.0.lock());
        let unlisted = kinds.unlisted;
        let objects = kinds.into_sorted(rule).into_iter().map(|(kind, ())| kind).collect();
        Census { objects, unlisted, cells }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::objects::census::kind_list::{MOST_CODE_BYTES, MOST_KINDS};

    #[test]
    fn a_full_list_keeps_the_same_kinds_in_any_order() {
        let census = |seed| {
            let mut arrivals: Vec<_> = (0..2 * (MOST_KINDS + 500)).map(|n| n / 2).collect();
            fastrand::Rng::with_seed(seed).shuffle(&mut arrivals);
            let totals = Totals::default();
            arrivals.iter().for_each(|kind| totals.add_objects(format!("xs{kind}"), 1));
            totals.census(RuleTable::LIFE)
        };
        let first = census(1);
        assert_eq!((first.objects.len(), first.unlisted), (MOST_KINDS, 1000));
        assert_eq!(first, census(2));
    }

    #[test]
    fn long_codes_fill_the_list_sooner_in_any_order() {
        for seed in 0..8 {
            let mut eighths = [1, 2, 3, 4, 5, 6];
            fastrand::Rng::with_seed(seed).shuffle(&mut eighths);
            let totals = Totals::default();
            eighths
                .iter()
                .for_each(|n| totals.add_objects("x".repeat(n * MOST_CODE_BYTES / 8), *n as u64));
            assert_eq!(totals.census(RuleTable::LIFE).unlisted, 4 + 5 + 6);
        }
    }
}
