//! Decides when it is worth trying to prove that a plane has settled.
//!
//! On a settled plane, the number of cells that a sweep flips is periodic, wherever the ships are.
//! This only saves time. No answer depends on it.

use super::journal::Journal;

/// The period, in sweeps, that is looked for after every sweep. It suits ships and oscillators
/// whose periods divide 12 generations, as nearly all do.
const USUAL_PERIOD: usize = 2;
/// A proof is first tried once this many sweeps in a row have kept to [`USUAL_PERIOD`].
const USUAL_MATCHES: usize = 3;
/// Any other period is tried only if this many sweeps in a row have kept to it.
const OTHER_MATCHES: usize = 8;
/// The fewest sweeps between two searches for any other period.
const LEAST_SEARCH_GAP: u64 = 32;

/// The schedule of the attempts at a proof. They become rarer as they fail, since a glider may be
/// on its way to a distant collision.
pub struct Attempts {
    /// How many sweeps in a row have kept to the usual period.
    usual_matches: usize,
    /// The number of such sweeps at which the next attempt is due.
    wanted_matches: usize,
    /// The sweep after which any other period is next looked for.
    next_search: u64,
}

impl Default for Attempts {
    fn default() -> Self {
        Self { usual_matches: 0, wanted_matches: USUAL_MATCHES, next_search: LEAST_SEARCH_GAP }
    }
}

impl Attempts {
    /// Takes note of the journal's latest sweep. If a proof should be tried now, it returns the
    /// most sweeps that the cycle can have.
    pub fn after_sweep(&mut self, journal: &Journal) -> Option<usize> {
        let counts = journal.flip_counts();
        if counts.last() == Some(&0) {
            return Some(1);
        }
        if matches_at_end(counts, USUAL_PERIOD).next().is_some() {
            self.usual_matches += 1;
        } else {
            self.usual_matches = 0;
            self.wanted_matches = USUAL_MATCHES;
        }
        if self.usual_matches == self.wanted_matches {
            self.wanted_matches += self.wanted_matches.div_ceil(2);
            return Some(self.usual_matches + USUAL_PERIOD);
        }
        if journal.sweeps() < self.next_search {
            return None;
        }
        self.next_search += (journal.sweeps() / 4).max(LEAST_SEARCH_GAP);
        (USUAL_PERIOD + 1..counts.len()).find_map(|period| {
            let matches = matches_at_end(counts, period).count();
            (matches >= OTHER_MATCHES).then_some(matches + period)
        })
    }
}

/// Lists the last of `counts`, going backwards, for as long as each equals the one `period` before.
fn matches_at_end(counts: &[u32], period: usize) -> impl Iterator<Item = (&u32, &u32)> {
    let earlier = &counts[..counts.len().saturating_sub(period)];
    counts.iter().rev().zip(earlier.iter().rev()).take_while(|(later, earlier)| later == earlier)
}
