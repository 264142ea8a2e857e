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

/// The number of generations between two calls of [`GenerationLimits::review`].
pub const REVIEW_EVERY: usize = 8;
/// The census stops following some cells after this many generations without a sign that they will
/// repeat. The sign is that half of the starting cells are alive again. A large Cordership needs
/// nearly as many, for the exhaust of its front engines to reach its rear ones.
const GENERATION_LIMIT: usize = 1024;
/// In an active soup, the census follows cells for only this many generations without a sign that
/// they will repeat. That is enough for a queen bee shuttle.
const SOUP_LIMIT: usize = 32;
/// In an active soup, the census follows cells for only this many generations without a sign of
/// repeating, if they are widely spread or lie far outside the region being counted. Such cells
/// could matter only as part of a wide object.
const SOUP_WIDE_LIMIT: usize = 8;
/// An area is taken for an active soup, which is unlikely to repeat, if this many things in it have
/// come to rest as something that is not on the board now (debris).
const SOUP_DEBRIS: usize = 24;
/// The side, in squares of 64 cells, of the area that is tested against [`SOUP_DEBRIS`].
const DEBRIS_SIDE: u64 = 3;
/// The side, in squares, of the area around a cluster that is checked for ash. An old soup is
/// active only here and there, so for a cluster in ash the debris of the whole window counts.
const ASH_SIDE: u64 = 5;
/// An area of [`ASH_SIDE`] is taken for ash if its still lifes and period-2 oscillators have this
/// many cells. Life's ash has over twice as many.
const ASH_CELLS: usize = (ASH_SIDE * SQUARE).pow(2) as usize / 80;
/// The number of generations that the clusters in and beside one square may be stepped for, all
/// together, before they repeat. One cluster can run to the end of the lookahead, but a crowd of
/// them, such as chaos between lasting still lifes, is soon stopped.
const SQUARE_BUDGET: usize = 3 * MAX_PERIOD;
/// Cells that show no sign of repeating for this many generations are probably flying apart and
/// getting large.
const DOUBTFUL_AFTER: usize = 64;
/// After [`DOUBTFUL_AFTER`], each further generation counts as this many against [`SQUARE_BUDGET`].
/// With twice the cost, the largest Corderships would be dropped.
const DOUBTFUL_COST: usize = 4;

/// Decides how long a census goes on stepping cells that have not repeated yet. It keeps a few
/// counts for each square of 64 by 64 cells, so that the limit depends only on what is nearby.
pub struct GenerationLimits {
    squares: Squares,
    /// The region, with [`SMALL_SIDE`] more cells on every side.
    vicinity: Rect,
    /// For each square, the generations that have been used of its [`SQUARE_BUDGET`].
    spent: Vec<usize>,
    /// For each square, how many things have come to rest as something that is not on the board
    /// now. The list is empty while the whole window has too few for an active soup.
    debris: Vec<usize>,
    /// For each square, the cells of its settled groups when this part of the board first looked
    /// like a soup.
    settled_cells: Vec<usize>,
}

impl GenerationLimits {
    /// Starts the limits on how long a census steps cells that have not repeated, with no
    /// generations used yet. `region` is the area being counted, within a window of size `window`.
    pub fn new(window: Size, region: Rect) -> Self {
        let squares = Squares::of(window);
        let vicinity = region.inflated(SMALL_SIDE);
        let spent = vec![0; squares.count()];
        Self { squares, vicinity, spent, debris: Vec::new(), settled_cells: Vec::new() }
    }

    /// Updates the counts that decide when a census stops following cells. Each cluster (cells that
    /// are stepped together) that has not repeated uses up some of the budget of the squares around
    /// it. Those that have come to rest as something new are counted afresh, as evidence of an
    /// active soup. The caller does this every [`REVIEW_EVERY`] generations.
    pub fn review<'a>(
        &mut self,
        clusters: impl Iterator<Item = &'a GroupCluster>,
        settled_groups: &GroupFinder,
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
            if self.settled_cells.is_empty() {
                self.settled_cells =
                    squares.areas().map(|area| settled_groups.cells_in(area) as usize).collect();
            }
        }
    }

    /// Returns whether the census should stop following the cells of `cluster`, because they have
    /// gone too long without repeating. The limit is lower in an active soup or in a crowded place,
    /// as of the last [review](Self::review).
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
                || self.sum_around(area, ASH_SIDE, &self.settled_cells) >= ASH_CELLS)
    }

    /// Adds up the `counts` of the `side` by `side` squares around `area`.
    fn sum_around(&self, area: Rect, side: u64, counts: &[usize]) -> usize {
        self.squares.indexes(self.squares.around(area, side)).map(|at| counts[at]).sum()
    }
}
