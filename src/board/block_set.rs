//! A set of a grid's blocks, at one bit each.

use super::{BlockId, Grid};

/// Memory is only touched where there are members, and is 8 MiB at the very most.
pub struct BlockSet {
    grid: Grid,
    words: Vec<u64>,
}

impl BlockSet {
    /// The empty set.
    pub fn new(grid: Grid) -> Self {
        Self { grid, words: vec![0; grid.blocks().count().div_ceil(64) as usize] }
    }

    /// Adds a stored block, and says whether it is new to the set.
    pub fn insert(&mut self, id: BlockId) -> bool {
        let index = self.grid.index(id);
        let (word, bit) = (&mut self.words[index as usize / 64], 1 << (index % 64));
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// The members in reading order.
    pub fn iter(&self) -> impl Iterator<Item = BlockId> {
        let occupied = (0..).zip(&self.words).filter(|&(_, &word)| word != 0);
        occupied.flat_map(move |(number, &word): (u64, _)| {
            let members = (0..64).filter(move |bit| word >> bit & 1 == 1);
            members.map(move |bit| self.grid.id(number * 64 + bit))
        })
    }
}
