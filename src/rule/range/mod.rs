//! Rules that count the live cells within some range: Larger than Life, and HROT.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use parking_lot::Mutex;

/// The births and survivals of a rule that counts the neighbours within a range.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RangeRule {
    range: u16,
    shape: RangeShape,
    birth: Vec<RangeInclusive<u32>>,
    survival: Vec<RangeInclusive<u32>>,
    /// The whole rule, as it is printed.
    spelling: String,
}

/// Which of the cells within the range are neighbours.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RangeShape {
    /// All of them.
    Square,
}

impl RangeRule {
    /// Returns the one lasting copy of this rule, which lets a `Rule` be copied freely.
    pub fn interned(self) -> &'static Self {
        static KNOWN: LazyLock<Mutex<HashSet<&'static RangeRule>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock();
        if let Some(rule) = known.get(&self) {
            return rule;
        }
        let rule = Box::leak(Box::new(self));
        known.insert(rule);
        rule
    }

    /// Returns how far away a neighbour can be, along either axis.
    pub fn range(&self) -> u16 {
        self.range
    }

    /// Returns which of the cells within the range are neighbours.
    pub fn shape(&self) -> &RangeShape {
        &self.shape
    }

    /// Returns whether the cell `dx` to the right and `dy` down is a neighbour. A cell is never its
    /// own neighbour.
    pub fn has_neighbour(&self, dx: i32, dy: i32) -> bool {
        (1..=i32::from(self.range)).contains(&dx.abs().max(dy.abs()))
    }

    /// Returns the number of neighbours that a cell has.
    pub fn neighbours(&self) -> u32 {
        (2 * u32::from(self.range) + 1).pow(2) - 1
    }

    /// Returns the counts of live neighbours that give birth, as sorted and disjoint ranges.
    pub fn birth(&self) -> &[RangeInclusive<u32>] {
        &self.birth
    }

    /// Returns the counts of live neighbours with which a cell survives, as sorted and disjoint
    /// ranges. The cell itself is not counted.
    pub fn survival(&self) -> &[RangeInclusive<u32>] {
        &self.survival
    }

    /// Returns whether a cell with `count` live neighbours is alive in the next generation.
    pub fn next(&self, is_alive: bool, count: u32) -> bool {
        let counts = if is_alive { &self.survival } else { &self.birth };
        counts.iter().any(|counts| counts.contains(&count))
    }

    /// Returns the rule that steps the complement of the cells if `is_input_complemented`, and gives
    /// the complement of the result if `is_output_complemented`.
    pub fn complemented(
        &self,
        is_input_complemented: bool,
        is_output_complemented: bool,
    ) -> &'static Self {
        let neighbours = self.neighbours();
        let counts_for = |is_alive: bool| {
            let mut ranges: Vec<RangeInclusive<u32>> = Vec::new();
            for count in 0..=neighbours {
                let true_count = if is_input_complemented { neighbours - count } else { count };
                if self.next(is_alive != is_input_complemented, true_count)
                    == is_output_complemented
                {
                    continue;
                }
                match ranges.last_mut() {
                    Some(last) if last.end() + 1 == count => *last = *last.start()..=count,
                    _ => ranges.push(count..=count),
                }
            }
            ranges
        };
        Self { birth: counts_for(false), survival: counts_for(true), ..self.clone() }.interned()
    }

    /// Returns the whole rule as it is printed, with its number of states.
    pub fn spelling(&self) -> &str {
        &self.spelling
    }
}
