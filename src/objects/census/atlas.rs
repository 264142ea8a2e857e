//! Which reactions may be near a place.

use super::squares::Squares;
use crate::cells::{Rect, Size};

/// Lists, for each square of a window, the numbers that were entered there.
pub struct Atlas {
    squares: Squares,
    lists: Vec<Vec<u32>>,
    /// The squares in which each number was last entered.
    entered: Vec<Rect>,
}

impl Atlas {
    pub fn new(window: Size) -> Self {
        let squares = Squares::of(window);
        Self { squares, lists: vec![Vec::new(); squares.count()], entered: Vec::new() }
    }

    /// Notes that `number` is now in `area` and nowhere else. An empty area removes it.
    #[inline(always)]
    pub fn enter(&mut self, number: usize, area: Rect) {
        if number >= self.entered.len() {
            self.entered.resize(number + 1, Rect::default());
        }
        let new = if area.is_empty() { Rect::default() } else { self.squares.under(area) };
        let old = std::mem::replace(&mut self.entered[number], new);
        if old != new {
            let Self { squares, lists, .. } = self;
            squares.indexes(old).for_each(|at| lists[at].retain(|&it| it != number as u32));
            squares.indexes(new).for_each(|at| lists[at].push(number as u32));
        }
    }

    /// The numbers that may be in `area`. Each comes once, since large figures are slow to compare.
    #[inline(always)]
    pub fn near(&self, area: Rect) -> impl Iterator<Item = usize> {
        let under = self.squares.under(area);
        self.squares.indexes(under).flat_map(move |at| {
            let numbers = self.lists[at].iter().map(|&number| number as usize);
            numbers.filter(move |&it| self.squares.first_shared(under, self.entered[it]) == at)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_shares_many_squares_with_an_area_is_named_once() {
        let mut atlas = Atlas::new(Size::new(640, 640));
        atlas.enter(0, Rect::new(-9, 200, 500, 300));
        atlas.enter(1, Rect::new(300, 0, 400, 400));
        atlas.enter(2, Rect::new(0, 0, 60, 60));
        assert_eq!(Vec::from_iter(atlas.near(Rect::new(100, 100, 500, 500))), [1, 0]);
    }
}
