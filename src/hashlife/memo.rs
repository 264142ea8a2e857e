//! A value that is remembered for some of HashLife's branches, and is often forgotten for all.

use super::table::Id;

/// The memo lists the branches that have a value, for as long as they are fewer than one in this
/// many.
const LISTED_ONE_IN: usize = 16;

/// A value for each branch, which is unknown until it is set.
pub struct Memo<T> {
    /// The value of each branch, by its id. Those beyond the end are unknown.
    values: Vec<T>,
    /// The value that stands for an unknown one.
    unknown: T,
    /// The branches that have had a value, or `None` if they have become too many to list. With
    /// this list, forgetting a small pattern's values takes little time even in a large table.
    known: Option<Vec<Id>>,
}

impl<T: Copy + PartialEq> Memo<T> {
    /// Returns a memo that knows nothing. No branch may be given the value `unknown`.
    pub fn new(unknown: T) -> Self {
        Self { values: Vec::new(), unknown, known: Some(Vec::new()) }
    }

    /// Returns the value of `branch`, if that is known.
    #[inline]
    pub fn get(&self, branch: Id) -> Option<T> {
        self.values.get(branch as usize).copied().filter(|&value| value != self.unknown)
    }

    /// Remembers the `value` of `branch`.
    #[inline]
    pub fn set(&mut self, branch: Id, value: T) {
        let index = branch as usize;
        if index >= self.values.len() {
            self.values.resize(index + 1, self.unknown);
        }
        self.values[index] = value;
        match &mut self.known {
            Some(known) if known.len() < self.values.len() / LISTED_ONE_IN => known.push(branch),
            _ => self.known = None,
        }
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        match self.known.replace(Vec::new()) {
            Some(known) => known.into_iter().for_each(|id| self.values[id as usize] = self.unknown),
            None => self.values.fill(self.unknown),
        }
    }

    /// Forgets the values for which `should_keep`, given the branch and its value, returns `false`.
    pub fn retain(&mut self, should_keep: impl Fn(Id, T) -> bool) {
        for (branch, value) in (0..).zip(&mut self.values) {
            if *value != self.unknown && !should_keep(branch, *value) {
                *value = self.unknown;
            }
        }
    }
}
