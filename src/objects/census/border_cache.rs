//! Remembers which candidates each recent region found across its borders.
//!
//! A region must ask its neighbours whether they find the same candidates. With this cache, the
//! lookahead of a neighbour seldom has to be run a second time.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::region::CensusRegion;
use crate::cells::Point;
use crate::objects::figure::Figure;

/// The most regions that are remembered. For a region that has been forgotten, the lookahead is run
/// again.
const MOST_REGIONS: usize = 512;
/// The most suspected objects (candidates) that the remembered regions may have together.
const MOST_CANDIDATES: usize = 1 << 15;

/// Identifies a candidate, which is a suspected object, by its place and a hash of its shape.
#[derive(PartialEq, Eq)]
pub struct CandidateId {
    corner: Point,
    fingerprint: u64,
}

impl CandidateId {
    /// Identifies a suspected object by its place and the hash of its shape, so that neighbouring
    /// regions of a census can check that they found the same one.
    pub fn of(candidate: &Figure) -> Self {
        Self { corner: candidate.corner, fingerprint: candidate.fingerprint() }
    }
}

/// The suspected objects (candidates) that cross the borders of one region of a census. It is
/// `None` if the region had too much going on to be stepped within its memory. Its four quarters
/// must then be asked instead.
pub type BorderCandidates = Option<Arc<[CandidateId]>>;

/// The cache, which all threads share. The oldest region comes first.
#[derive(Default)]
pub struct BorderCache(Mutex<VecDeque<(CensusRegion, BorderCandidates)>>);

impl BorderCache {
    /// Remembers the suspected objects that cross the borders of a region of the census. The oldest
    /// regions are forgotten if there is no room.
    pub fn note(&self, region: CensusRegion, border_candidates: BorderCandidates) {
        let mut entries = self.0.lock();
        entries.push_back((region, border_candidates));
        let total = |entries: &VecDeque<(CensusRegion, BorderCandidates)>| -> usize {
            let lists = entries.iter().filter_map(|(_, candidates)| candidates.as_deref());
            lists.map(|candidates| candidates.len()).sum()
        };
        while entries.len() > MOST_REGIONS || total(&entries) > MOST_CANDIDATES {
            entries.pop_front();
        }
    }

    /// Forgets every region, so that the cache can serve another board.
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// Returns the suspected objects that cross the borders of a region of the census, if they are
    /// still remembered.
    pub fn recall(&self, region: CensusRegion) -> Option<BorderCandidates> {
        self.0
            .lock()
            .iter()
            .rfind(|(known, _)| *known == region)
            .map(|(_, border_candidates)| border_candidates.clone())
    }
}
