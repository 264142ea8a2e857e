//! The running totals of a haul, and its result.

use serde::{Deserialize, Serialize};

use super::batch::SoupBatch;
use crate::objects::census::{CellCounts, KindList, ObjectCount};
use crate::rule::RuleTable;

/// What [some soups](crate::Soups) came to, all together. The census is of those that settled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Haul {
    /// The number of soups, settled or not.
    pub soups: u64,
    /// How many of those were in the table already, from an earlier haul.
    pub resumed: u64,
    /// The number of soups that did not settle within [the limit](crate::Soups::max).
    pub unsettled: u64,
    /// The first [`MOST_UNSETTLED_SEEDS`](Self::MOST_UNSETTLED_SEEDS) seeds of those, in order.
    pub unsettled_seeds: Vec<u64>,
    /// The kinds of object that were found, with the most frequent first.
    pub objects: Vec<HaulObject>,
    /// The objects of kinds that did not fit in that list, which has the limits of a
    /// [`Census`](crate::Census).
    pub unlisted: u64,
    /// What became of each live cell.
    pub cells: CellCounts,
}

impl Haul {
    /// The most seeds that are listed for one kind of object.
    pub const SEEDS_PER_KIND: usize = 5;
    /// The most seeds that are listed of the soups that did not settle. The rows have them all.
    pub const MOST_UNSETTLED_SEEDS: usize = 10_000;

    /// Returns the number of objects, listed or not.
    pub fn total(&self) -> u64 {
        self.objects.iter().map(|object| object.count).sum::<u64>() + self.unlisted
    }
}

/// How often one kind of object occurs in a [`Haul`], and which soups make it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HaulObject {
    /// The object's apgcode, such as `xs4_33`.
    pub code: String,
    /// The object's common name, such as `block`. Only the commoner objects of Life have names.
    pub name: Option<&'static str>,
    /// The number of such objects in all the soups, which is at least one.
    pub count: u64,
    /// The first [few](Haul::SEEDS_PER_KIND) seeds whose soups made one, in order.
    pub seeds: Vec<u64>,
}

/// The totals of the first soups of a haul. A checkpoint stores this, so a change to its fields
/// needs a new version of that file.
#[derive(Default, Serialize, Deserialize)]
pub struct HaulTally {
    /// The number of soups that have been added.
    pub soups: u64,
    unsettled: u64,
    unsettled_seeds: Vec<u64>,
    /// The kinds of object, each with the first seeds that made it.
    kinds: KindList<Vec<u64>>,
    cells: CellCounts,
}

impl HaulTally {
    /// Adds the soups that come next.
    pub fn add(&mut self, batch: SoupBatch) {
        self.soups += batch.rows.len() as u64;
        for row in batch.rows.iter().filter(|row| row.lifespan.is_none()) {
            self.unsettled += 1;
            if self.unsettled_seeds.len() < Haul::MOST_UNSETTLED_SEEDS {
                self.unsettled_seeds.push(row.seed);
            }
        }
        for (code, (count, new_seeds)) in batch.kinds {
            self.kinds.add(code, count, |seeds| {
                let room = Haul::SEEDS_PER_KIND.saturating_sub(seeds.len());
                seeds.extend(new_seeds.into_iter().take(room));
            });
        }
        self.kinds.unlisted += batch.unlisted;
        self.cells.add(batch.cells);
    }

    /// Returns the totals as the result of a haul under `rule`, of whose soups an earlier haul did
    /// `resumed`.
    pub fn into_haul(self, rule: RuleTable, resumed: u64) -> Haul {
        let Self { soups, unsettled, unsettled_seeds, kinds, cells } = self;
        let unlisted = kinds.unlisted;
        let object =
            |(ObjectCount { code, name, count }, seeds)| HaulObject { code, name, count, seeds };
        let objects = kinds.into_sorted(rule).into_iter().map(object).collect();
        Haul { soups, resumed, unsettled, unsettled_seeds, objects, unlisted, cells }
    }
}
