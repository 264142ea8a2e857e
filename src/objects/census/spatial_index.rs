//! An index that finds which of many numbered things may be near a place.

use super::squares::Squares;
use crate::cells::{Rect, Size};

/// Lists, for each square of a window, the numbers of the things that reach into it.
pub struct SpatialIndex {
    squares: Squares,
    /// The numbers in each square, by the square's index.
    lists: Vec<Vec<u32>>,
    /// For each number, the columns and rows of the squares that list it.
    entered: Vec<Rect>,
}

impl SpatialIndex {
    /// Makes an empty index for finding what is near a place, in a window of this size.
    pub fn new(window: Size) -> Self {
        let squares = Squares::of(window);
        Self { squares, lists: vec![Vec::new(); squares.count()], entered: Vec::new() }
    }

    /// Records that thing `number` is in `area` and nowhere else. An empty area removes it.
    #[inline(always)]
    pub fn enter(&mut self, number: usize, area: Rect) {
        if number >= self.entered.len() {
            self.entered.resize(number + 1, Rect::default());
        }
        let new = if area.is_empty() { Rect::default() } else { self.squares.under(area) };
        let old = std::mem::replace(&mut self.entered[number], new);
        if old != new {
            let Self { squares, lists, .. } = self;
            for square in squares.indexes(old) {
                lists[square].retain(|&listed| listed != number as u32);
            }
            for square in squares.indexes(new) {
                lists[square].push(number as u32);
            }
        }
    }

    /// Lists the numbers of the things that may be in `area`. Each is listed once, since large
    /// figures are slow to compare.
    #[inline(always)]
    pub fn near(&self, area: Rect) -> impl Iterator<Item = usize> {
        let under = self.squares.under(area);
        self.squares.indexes(under).flat_map(move |at| {
            let numbers = self.lists[at].iter().map(|&number| number as usize);
            numbers
                .filter(move |&number| self.squares.first_shared(under, self.entered[number]) == at)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_shares_many_squares_with_an_area_is_named_once() {
        let mut spatial_index = SpatialIndex::new(Size::new(640, 640));
        spatial_index.enter(0, Rect::new(-9, 200, 500, 300));
        spatial_index.enter(1, Rect::new(300, 0, 400, 400));
        spatial_index.enter(2, Rect::new(0, 0, 60, 60));
        assert_eq!(Vec::from_iter(spatial_index.near(Rect::new(100, 100, 500, 500))), [1, 0]);
    }
}
