//! Rules that count the live cells within some range: Larger than Life, and HROT (higher-range
//! outer totalistic) rules, which allow any set of counts.
//!
//! - `shape` says which cells within the range are neighbours.
//! - `counts` holds the counts for birth or for survival.
//! - `notation` reads and prints the spellings, and `catagolue` translates two more.

mod catagolue;
mod counts;
mod notation;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use parking_lot::Mutex;

use counts::CountSet;
pub use notation::{is_range_spelling, parse};
use shape::{RangeShape, offsets_within};

use super::{CENTRE, RuleTable};

/// The births and survivals of a rule that counts the neighbours within a range. Two such rules are
/// equal if they have the same range, neighbours and counts, however they are spelled.
#[derive(Clone, Debug)]
pub struct RangeRule {
    range: u16,
    shape: RangeShape,
    /// The number of cells in the shape.
    neighbours: u32,
    birth: CountSet,
    survival: CountSet,
    /// The whole rule, as it is printed.
    spelling: String,
}

impl RangeRule {
    /// Returns the one lasting copy of this rule in its spelling, which lets a `Rule` be copied
    /// freely.
    fn interned(self) -> &'static Self {
        static BY_SPELLING: LazyLock<Mutex<HashMap<String, &'static RangeRule>>> =
            LazyLock::new(Mutex::default);
        let mut known = BY_SPELLING.lock();
        known.entry(self.spelling.clone()).or_insert_with(|| Box::leak(Box::new(self)))
    }

    /// Returns how far away a neighbour can be, along either axis.
    pub fn range(&self) -> u16 {
        self.range
    }

    /// Returns whether the cell `dx` to the right and `dy` down is a neighbour. A cell is never its
    /// own neighbour.
    pub fn has_neighbour(&self, dx: i32, dy: i32) -> bool {
        self.shape.contains(self.range, dx, dy)
    }

    /// Lists how far to the right and how far down each neighbour is, in reading order.
    pub fn offsets(&self) -> impl Iterator<Item = (i32, i32)> {
        offsets_within(self.range).filter(|&(dx, dy)| self.has_neighbour(dx, dy))
    }

    /// Returns the number of neighbours that a cell has.
    pub fn neighbours(&self) -> u32 {
        self.neighbours
    }

    /// Returns the counts of live neighbours that give birth, as sorted and disjoint ranges. None
    /// is above the number of neighbours.
    pub fn birth(&self) -> &[RangeInclusive<u32>] {
        self.birth.ranges()
    }

    /// Returns the counts of live neighbours with which a cell survives, in the same form as
    /// [`Self::birth`]. The cell itself is not counted.
    pub fn survival(&self) -> &[RangeInclusive<u32>] {
        self.survival.ranges()
    }

    /// Returns whether a cell with `count` live neighbours is alive in the next generation.
    pub fn next(&self, is_alive: bool, count: u32) -> bool {
        let counts = if is_alive { self.survival() } else { self.birth() };
        counts.iter().any(|counts| counts.contains(&count))
    }

    /// Returns whether the centre of a 3 by 3 neighbourhood, which is given by its number, is alive
    /// in the next generation if all cells further away are dead.
    pub fn next_among_nearest(&self, neighbourhood: usize) -> bool {
        let is_live_neighbour = |&(dx, dy): &(i32, i32)| {
            self.has_neighbour(dx, dy) && neighbourhood >> (4 - 3 * dy - dx) & 1 == 1
        };
        let count = offsets_within(1).filter(is_live_neighbour).count();
        self.next(neighbourhood & CENTRE != 0, count as u32)
    }

    /// Returns the table with the same births and survivals, if the range is 1.
    pub fn to_table(&self) -> Option<RuleTable> {
        (self.range == 1).then(|| RuleTable::from_fn(|cells| self.next_among_nearest(cells)))
    }

    /// Returns the two-state rule that steps the complement of the cells if
    /// `is_input_complemented`, and gives the complement of the result if `is_output_complemented`.
    pub fn complemented(
        &self,
        is_input_complemented: bool,
        is_output_complemented: bool,
    ) -> &'static Self {
        let mut birth = self.birth.clone();
        let mut survival = self.survival.clone();
        if is_input_complemented {
            // A cell that looks dead is alive, and so are the neighbours that look dead.
            birth = self.survival.subtracted_from(self.neighbours);
            survival = self.birth.subtracted_from(self.neighbours);
        }
        if is_output_complemented {
            birth = birth.others_up_to(self.neighbours);
            survival = survival.others_up_to(self.neighbours);
        }
        let spelling = format!("R{},C2,S{survival},B{birth},N{}", self.range, self.shape);
        Self { birth, survival, spelling, ..self.clone() }.interned()
    }

    /// Returns the whole rule as it is printed, with its number of states.
    pub fn spelling(&self) -> &str {
        &self.spelling
    }

    /// Returns the fields that decide what the rule does.
    fn behaviour(&self) -> (u16, &RangeShape, &CountSet, &CountSet) {
        (self.range, &self.shape, &self.birth, &self.survival)
    }
}

impl PartialEq for RangeRule {
    /// Compares what the rules do, and not their spellings.
    fn eq(&self, other: &Self) -> bool {
        self.behaviour() == other.behaviour()
    }
}

impl Eq for RangeRule {}

impl Hash for RangeRule {
    /// Hashes what the rule does, and not its spelling.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.behaviour().hash(hasher);
    }
}
