//! Counting the objects on a board.

use super::Board;
use crate::analysis::census::{Census, take_census};
use crate::error::{Error, Result};
use crate::geometry::Rect;

impl Board {
    /// Counts the still lifes, oscillators and spaceships in a [rectangle](Self#rectangles), or on
    /// the whole board.
    ///
    /// An object counts if its first cell in reading order lies in the rectangle, so the counts of
    /// adjoining rectangles add up. Close neighbours that do not need each other count separately.
    /// A B0 rule is an error, since nothing stands alone where empty space comes alive.
    ///
    /// ```
    /// use lifeband::{Board, Options};
    ///
    /// let mut board = Board::import("data/acorn.rle", &Options::default())?;
    /// board.step(5206)?;
    /// let census = board.census(None)?;
    /// let gliders = census.objects.iter().find(|object| object.name == Some("glider"));
    /// assert_eq!(gliders.map(|object| object.count), Some(13));
    /// assert_eq!(census.cells.in_objects, 633);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn census(&self, rect: Option<Rect>) -> Result<Census> {
        let rule = self.info().rule;
        if rule.has_b0() {
            let cause = format!(
                "under the B0 rule {rule} empty space comes alive, so no object stands alone and \
                 there is no census to take"
            );
            return Err(Error::data(self.name(), cause));
        }
        take_census(self.snapshot(), self.chosen_area(rect)?, &self.context)
    }
}
