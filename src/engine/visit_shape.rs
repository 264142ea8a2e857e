//! A visit advances one block by several generations while it is in cache. The number of those
//! generations decides how wide a halo must be.

/// How far a visit goes, in generations and in cells.
#[derive(Clone, Copy, Debug)]
pub struct VisitShape {
    /// The most generations by which a visit advances its block.
    pub generations: u64,
    /// The generations that must be known beyond those, only to take the measures.
    pub lookahead: u64,
    /// The cells that a change can travel in one generation.
    pub range: u64,
}

impl VisitShape {
    /// Returns the width of the halo that cells need to advance by `generations` and be measured.
    pub fn halo(&self, generations: u64) -> u64 {
        (generations + self.lookahead) * self.range
    }
}
