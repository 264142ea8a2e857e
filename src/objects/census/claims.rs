//! What the latest forecasts found across the sides of their plots, for other plots to ask about.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::plot::Plot;
use crate::cells::Point;
use crate::objects::figure::Figure;

/// The most plots that are remembered. One that has been forgotten is forecast again.
const MOST_PLOTS: usize = 512;
/// The most claims that they may have together.
const MOST_CLAIMS: usize = 1 << 15;

/// A compound, in few bytes.
#[derive(PartialEq, Eq)]
pub struct Claim {
    corner: Point,
    fingerprint: u64,
}

impl Claim {
    pub fn to(compound: &Figure) -> Self {
        Self { corner: compound.corner, fingerprint: compound.fingerprint() }
    }
}

/// What one plot claims, or `None` if it is crowded and leaves that to its quarters.
pub type Claims = Option<Arc<[Claim]>>;

/// Shared by all threads. The oldest comes first.
#[derive(Default)]
pub struct Register(Mutex<VecDeque<(Plot, Claims)>>);

impl Register {
    pub fn note(&self, plot: Plot, claims: Claims) {
        let mut entries = self.entries();
        entries.push_back((plot, claims));
        let total = |entries: &VecDeque<(Plot, Claims)>| -> usize {
            entries.iter().filter_map(|(_, claims)| claims.as_deref()).map(<[_]>::len).sum()
        };
        while entries.len() > MOST_PLOTS || total(&entries) > MOST_CLAIMS {
            entries.pop_front();
        }
    }

    pub fn recall(&self, plot: Plot) -> Option<Claims> {
        self.entries().iter().rfind(|(it, _)| *it == plot).map(|(_, claims)| claims.clone())
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<(Plot, Claims)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
