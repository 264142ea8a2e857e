//! Counting the objects on a board.

use super::Board;
use crate::cells::Rect;
use crate::error::{Error, Result};
use crate::objects::census::{Census, Found, find_objects, take_census};

impl Board {
    /// Counts the still lifes, oscillators and spaceships in a [rectangle](Self#rectangles), or on
    /// the whole board.
    ///
    /// An object counts if its first cell in reading order lies in the rectangle, so the counts of
    /// adjoining rectangles add up. Close neighbours that do not need each other count separately,
    /// and parts that ever interact are one object in every phase.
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
        take_census(self.snapshot(), self.census_area(rect)?, &self.context)
    }

    /// Takes a [census](Self::census), and gives the first `limit` places of one kind of object.
    ///
    /// `object` is a name that a census gives, or the apgcode of any phase in any orientation. It
    /// is an error if that is not one object under the rule. A place takes 32 bytes, and it is an
    /// error if those to be returned need more than about a third of the memory budget. Up to
    /// 131,072 always fit.
    ///
    /// ```
    /// use lifeband::{Board, Options};
    ///
    /// let mut board = Board::import("data/acorn.rle", &Options::default())?;
    /// board.step(5206)?;
    /// let gliders = board.find("glider", None, 5)?;
    /// assert_eq!((gliders.code.as_str(), gliders.count), ("xq4_153", 13));
    /// assert_eq!(gliders.places.len(), 5);
    /// assert!(gliders.places.iter().all(|place| (place.width, place.height) == (3, 3)));
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn find(&self, object: &str, rect: Option<Rect>, limit: usize) -> Result<Found> {
        find_objects(self.snapshot(), self.census_area(rect)?, object, limit, &self.context)
    }

    fn census_area(&self, rect: Option<Rect>) -> Result<Rect> {
        let rule = self.info().rule;
        if rule.has_b0() {
            let cause = format!(
                "under the B0 rule {rule} empty space comes alive, so no object stands alone and \
                 there is no census to take"
            );
            return Err(Error::data(self.name(), cause));
        }
        self.chosen_area(rect)
    }
}
