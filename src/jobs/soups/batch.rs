//! [`SoupBatch`], the results that one thread hands in at a time.

use std::collections::HashMap;

use super::row::SoupRow;
use super::tally::Haul;
use crate::objects::census::{CellCounts, Census, ObjectCount};

/// About how much memory a kind of object takes in a batch, beyond its code.
const KIND_BYTES: usize = 192;

/// The results of some soups with consecutive seeds.
#[derive(Default)]
pub struct SoupBatch {
    pub rows: Vec<SoupRow>,
    /// For each apgcode, the number of such objects and the first seeds that made one.
    pub kinds: HashMap<String, (u64, Vec<u64>)>,
    /// The objects of kinds that a soup's own census had no room for.
    pub unlisted: u64,
    pub cells: CellCounts,
    /// About how much memory the batch takes.
    pub bytes: usize,
}

impl SoupBatch {
    /// Adds the results of the next soup.
    pub fn add(&mut self, row: SoupRow, census: Census) {
        self.rows.push(row);
        self.bytes += 2 * size_of::<SoupRow>();
        self.unlisted += census.unlisted;
        self.cells.add(census.cells);
        for ObjectCount { code, count, .. } in census.objects {
            let (total, seeds) = self.kinds.entry(code).or_insert_with_key(|code| {
                self.bytes += KIND_BYTES + code.len();
                Default::default()
            });
            *total += count;
            if seeds.len() < Haul::SEEDS_PER_KIND {
                seeds.push(row.seed);
            }
        }
    }
}
