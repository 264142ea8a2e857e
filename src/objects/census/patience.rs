//! When to give up a reaction that has not come round.
//!
//! Running every reaction to the horizon would make a census of a soup or of chaos thousands of
//! times slower. Both are told by what lies around a reaction, so that an object is not lost to
//! something far away from it.

use super::fate::{MAX_PERIOD, SMALL_SIDE};
use super::groups::GroupFinder;
use super::reaction::Reaction;
use super::squares::{SQUARE, Squares};
use crate::cells::{Rect, Size};

/// How many generations lie between two reviews.
pub const REVIEW_EVERY: usize = 8;
/// A reaction is given up after this many generations without a sign that it will repeat. A large
/// Cordership needs nearly as many, for debris to get from its front engines to its rear ones.
const PATIENCE: usize = 1024;
/// The patience in a soup, which is enough for a queen bee shuttle.
const SOUP_PATIENCE: usize = 32;
/// The same for a reaction that is wide, or far out in the margin. Only a wide object could be in it.
const SOUP_WIDE_PATIENCE: usize = 8;
/// This much debris at once shows a soup that is still active, whose reactions lead nowhere.
const SOUP_DEBRIS: usize = 24;
/// The squares each way in which debris is near a reaction.
const DEBRIS_SIDE: u64 = 3;
/// The squares each way that are looked at for ash. An old soup is active only here and there, so in
/// ash the debris of the whole window counts.
const ASH_SIDE: u64 = 5;
/// The quiet cells in those squares that make ash. That of Life has over twice as many.
const ASH_CELLS: usize = (ASH_SIDE * SQUARE).pow(2) as usize / 80;
/// The generations that the open reactions in and beside a square get between them. It lets one
/// reach the horizon, but soon stops a crowd, such as chaos between lasting walls.
const SQUARE_BUDGET: usize = 3 * MAX_PERIOD;
/// After this many generations without a sign, a reaction is probably flying apart, and getting large.
const DOUBTFUL_AFTER: usize = 64;
/// What a generation of such a one counts as. The largest Corderships cannot afford twice that.
const DOUBTFUL_COST: usize = 4;

/// What is known of the squares of a window.
pub struct Patience {
    squares: Squares,
    /// The plot, and what is close to it.
    vicinity: Rect,
    /// The generations that each square has given.
    spent: Vec<usize>,
    /// The debris in each. It is empty while all of them together have too little for a soup.
    debris: Vec<usize>,
    /// The quiet cells in each, from the first time that there was enough.
    quiet_cells: Vec<usize>,
}

impl Patience {
    pub fn new(window: Size, plot: Rect) -> Self {
        let (squares, vicinity) = (Squares::of(window), plot.inflated(SMALL_SIDE));
        let spent = vec![0; squares.count()];
        Self { squares, vicinity, spent, debris: Vec::new(), quiet_cells: Vec::new() }
    }

    /// Takes stock, once every [`REVIEW_EVERY`] generations.
    pub fn review<'a>(
        &mut self,
        reactions: impl Iterator<Item = &'a Reaction>,
        quiet: &GroupFinder,
    ) {
        let (squares, mut debris) = (self.squares, Vec::new());
        for reaction in reactions {
            let bounds = reaction.now().bounds();
            if reaction.is_debris() {
                debris.extend(squares.indexes(squares.around(bounds, 1)));
            } else if let Some(waited) = reaction.time_without_sign() {
                let cost = REVIEW_EVERY * if waited > DOUBTFUL_AFTER { DOUBTFUL_COST } else { 1 };
                let beside = squares.under(bounds.inflated(SQUARE));
                squares.indexes(beside).for_each(|at| self.spent[at] += cost);
            }
        }
        self.debris.clear();
        if debris.len() >= SOUP_DEBRIS {
            self.debris.resize(squares.count(), 0);
            debris.into_iter().for_each(|at| self.debris[at] += 1);
            if self.quiet_cells.is_empty() {
                self.quiet_cells = squares.areas().map(|it| quiet.cells_in(it) as usize).collect();
            }
        }
    }

    /// Whether `reaction` is to be given up, by the last review.
    pub fn has_run_out_for(&self, reaction: &Reaction) -> bool {
        let Some(waited) = reaction.time_without_sign() else { return false };
        let bounds = reaction.now().bounds();
        let is_favoured = reaction.fits(Size::new(SMALL_SIDE, SMALL_SIDE))
            && self.vicinity.intersection(bounds).is_some();
        let soup_patience = if is_favoured { SOUP_PATIENCE } else { SOUP_WIDE_PATIENCE };
        waited >= PATIENCE
            || self.sum_around(bounds, 1, &self.spent) > SQUARE_BUDGET
            || waited >= soup_patience && self.is_soup_around(bounds)
    }

    fn is_soup_around(&self, area: Rect) -> bool {
        !self.debris.is_empty()
            && (self.sum_around(area, DEBRIS_SIDE, &self.debris) >= SOUP_DEBRIS
                || self.sum_around(area, ASH_SIDE, &self.quiet_cells) >= ASH_CELLS)
    }

    fn sum_around(&self, area: Rect, side: u64, counts: &[usize]) -> usize {
        self.squares.indexes(self.squares.around(area, side)).map(|at| counts[at]).sum()
    }
}
