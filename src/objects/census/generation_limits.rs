//! Decides when the lookahead drops a cluster that has not repeated.
//!
//! Stepping every cluster for as long as the longest period needs would make a census of a soup or
//! of chaos thousands of times slower. Both are recognized by what lies around a cluster, so that
//! an object is not lost because of something far away from it.
//!
//! A *sign* that a cluster will repeat is a generation in which half of its first cells are alive
//! again. *Debris* is a cluster that has come to rest as something that is not on the board now.

use super::cluster::GroupCluster;
use super::effort::{MAX_PERIOD, SMALL_SIDE};
use super::groups::GroupFinder;
use super::squares::{SQUARE, Squares};
use crate::cells::{Rect, Size};

/// The generations between two calls of [`GenerationLimits::review`].
pub const REVIEW_EVERY: usize = 8;
/// A cluster is dropped after this many generations without a sign that it will repeat. A large
/// Cordership needs nearly as many, for the exhaust of its front engines to reach its rear ones.
const GENERATION_LIMIT: usize = 1024;
/// The generations without a sign that are allowed in a soup. They are enough for a queen bee
/// shuttle.
const SOUP_LIMIT: usize = 32;
/// The generations without a sign that are allowed in a soup, for a cluster that is wide or lies
/// far outside the region. Such a cluster could matter only as part of a wide object.
const SOUP_WIDE_LIMIT: usize = 8;
/// This many clusters of debris at once show a soup that is still active, and is unlikely to
/// repeat.
const SOUP_DEBRIS: usize = 24;
/// The side, in squares, of the area around a cluster in which debris is counted.
const DEBRIS_SIDE: u64 = 3;
/// The side, in squares, of the area around a cluster that is checked for ash. An old soup is
/// active only here and there, so for a cluster in ash the debris of the whole window counts.
const ASH_SIDE: u64 = 5;
/// That area is taken for ash if its quiet groups have this many cells. Life's ash has over twice
/// as many.
const ASH_CELLS: usize = (ASH_SIDE * SQUARE).pow(2) as usize / 80;
/// The generations that the clusters in and beside one square may be stepped for, all together,
/// before they repeat. One cluster can run to the end of the lookahead, but a crowd of them, such
/// as chaos between lasting still lifes, is soon stopped.
const SQUARE_BUDGET: usize = 3 * MAX_PERIOD;
/// After this many generations without a sign, a cluster is probably flying apart and getting
/// large.
const DOUBTFUL_AFTER: usize = 64;
/// Each further generation of such a cluster counts as this many against [`SQUARE_BUDGET`]. With
/// twice the cost, the largest Corderships would be dropped.
const DOUBTFUL_COST: usize = 4;

/// What is known of each square of a window, from which each cluster's generation limit follows.
pub struct GenerationLimits {
    squares: Squares,
    /// The region, with [`SMALL_SIDE`] more cells on every side.
    vicinity: Rect,
    /// For each square, the generations that have been used of its [`SQUARE_BUDGET`].
    spent: Vec<usize>,
    /// For each square, its clusters of debris. The list is empty while the whole window has too
    /// few for a soup.
    debris: Vec<usize>,
    /// For each square, the cells of its quiet groups when the window first looked like a soup.
    quiet_cells: Vec<usize>,
}

impl GenerationLimits {
    /// Starts with nothing spent, for a `window` of this size in which the region is at `region`.
    pub fn new(window: Size, region: Rect) -> Self {
        let squares = Squares::of(window);
        let vicinity = region.inflated(SMALL_SIDE);
        let spent = vec![0; squares.count()];
        Self { squares, vicinity, spent, debris: Vec::new(), quiet_cells: Vec::new() }
    }

    /// Charges the clusters that have not repeated to their squares, and counts the debris afresh.
    /// The caller does this every [`REVIEW_EVERY`] generations.
    pub fn review<'a>(
        &mut self,
        clusters: impl Iterator<Item = &'a GroupCluster>,
        quiet: &GroupFinder,
    ) {
        let squares = self.squares;
        let mut debris = Vec::new();
        for cluster in clusters {
            let bounds = cluster.now().bounds();
            if cluster.is_debris() {
                debris.extend(squares.indexes(squares.around(bounds, 1)));
            } else if let Some(waited) = cluster.time_without_sign() {
                let cost = REVIEW_EVERY * if waited > DOUBTFUL_AFTER { DOUBTFUL_COST } else { 1 };
                let beside = squares.under(bounds.inflated(SQUARE));
                for square in squares.indexes(beside) {
                    self.spent[square] += cost;
                }
            }
        }
        self.debris.clear();
        if debris.len() >= SOUP_DEBRIS {
            self.debris.resize(squares.count(), 0);
            for square in debris {
                self.debris[square] += 1;
            }
            if self.quiet_cells.is_empty() {
                self.quiet_cells =
                    squares.areas().map(|area| quiet.cells_in(area) as usize).collect();
            }
        }
    }

    /// Returns whether `cluster` has passed its limit and should be dropped, going by the last
    /// review.
    pub fn is_exceeded_by(&self, cluster: &GroupCluster) -> bool {
        let Some(waited) = cluster.time_without_sign() else { return false };
        let bounds = cluster.now().bounds();
        let is_small_and_near = cluster.fits(Size::new(SMALL_SIDE, SMALL_SIDE))
            && self.vicinity.intersection(bounds).is_some();
        let soup_limit = if is_small_and_near { SOUP_LIMIT } else { SOUP_WIDE_LIMIT };
        waited >= GENERATION_LIMIT
            || self.sum_around(bounds, 1, &self.spent) > SQUARE_BUDGET
            || waited >= soup_limit && self.is_soup_around(bounds)
    }

    /// Returns whether `area` seems to lie in a soup that is still active.
    fn is_soup_around(&self, area: Rect) -> bool {
        !self.debris.is_empty()
            && (self.sum_around(area, DEBRIS_SIDE, &self.debris) >= SOUP_DEBRIS
                || self.sum_around(area, ASH_SIDE, &self.quiet_cells) >= ASH_CELLS)
    }

    /// Adds up the `counts` of the `side` by `side` squares around `area`.
    fn sum_around(&self, area: Rect, side: u64, counts: &[usize]) -> usize {
        self.squares.indexes(self.squares.around(area, side)).map(|at| counts[at]).sum()
    }
}
