//! [`CellSet`], some cells anywhere on the plane, and the squares in which they are kept.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::cells::bits::{range_mask, set_bits};
use crate::cells::{Point, Rect};
use crate::kernel::Square;
use crate::objects::figure::{Figure, ShapeHashing};

/// The width and height of a square, in cells.
pub const SIDE: i64 = 16;
/// A square with no live cell.
pub const BLANK: Square = [0; _];

/// Some cells of the plane, however far apart. They are kept as squares, each under its *place*,
/// which is its column and row among the squares. No square is blank, so equal sets compare equal.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct CellSet(HashMap<Point, Square, ShapeHashing>);

impl CellSet {
    /// Returns whether the set has no cell.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the number of cells in the set.
    pub fn population(&self) -> u64 {
        let words = self.0.values().flat_map(words_of);
        words.map(|word| u64::from(word.count_ones())).sum()
    }

    /// Lists the squares that have a cell, each with its place.
    pub fn squares(&self) -> impl Iterator<Item = (Point, &Square)> {
        self.0.iter().map(|(&place, square)| (place, square))
    }

    /// Returns whether `cell` is in the set.
    pub fn contains(&self, cell: Point) -> bool {
        let (place, only_cell) = square_of_cell(cell);
        self.0.get(&place).is_some_and(|square| {
            square.iter().zip(only_cell).any(|(cells, wanted)| cells & wanted != 0)
        })
    }

    /// Flips the cells of each square in `flips`, which comes with its place.
    pub fn flip_squares<'a>(&mut self, flips: impl IntoIterator<Item = (Point, &'a Square)>) {
        for (place, flips) in flips {
            match self.0.entry(place) {
                Entry::Occupied(mut entry) => {
                    *entry.get_mut() = difference(entry.get(), flips);
                    if *entry.get() == BLANK {
                        entry.remove();
                    }
                }
                Entry::Vacant(entry) => {
                    if *flips != BLANK {
                        entry.insert(*flips);
                    }
                }
            }
        }
    }

    /// Flips the cells of `figure`.
    pub fn flip_figure(&mut self, figure: &Figure) {
        for place in places_over(figure.bounds()) {
            self.flip_squares([(place, &square_from(place, |at| figure.word_at(at)))]);
        }
    }

    /// Adds the cells of `figure`, whether or not the set has some of them already.
    pub fn add_figure(&mut self, figure: &Figure) {
        for place in places_over(figure.bounds()) {
            let added = square_from(place, |at| figure.word_at(at));
            if added != BLANK {
                for (cells, added) in self.0.entry(place).or_insert(BLANK).iter_mut().zip(added) {
                    *cells |= added;
                }
            }
        }
    }

    /// Copies out the cells that lie in `area`.
    pub fn figure(&self, area: Rect) -> Figure {
        let squares = places_over(area).filter_map(|place| Some((place, self.0.get(&place)?)));
        draw(squares, area)
    }

    /// Copies out all of the cells, unless the rectangle around them has more than `most_area`.
    pub fn whole_figure(&self, most_area: u64) -> Option<Figure> {
        let area = self.0.keys().map(|&place| area_of(place)).fold(Rect::default(), Rect::union);
        (area.width.saturating_mul(area.height) <= most_area).then(|| draw(self.squares(), area))
    }
}

/// Returns the cells of the square at `place`, alive or not.
pub fn area_of(place: Point) -> Rect {
    Rect::new(place.x * SIDE, place.y * SIDE, SIDE as u64, SIDE as u64)
}

/// Lists the places of the squares that overlap `area`.
pub fn places_over(area: Rect) -> impl Iterator<Item = Point> {
    let columns = area.x.div_euclid(SIDE)..(area.right() + SIDE - 1).div_euclid(SIDE);
    let rows = area.y.div_euclid(SIDE)..(area.bottom() + SIDE - 1).div_euclid(SIDE);
    rows.flat_map(move |y| columns.clone().map(move |x| Point::new(x, y)))
}

/// Makes the square at `place`. `word_at` gives the 64 cells that start at any cell.
pub fn square_from(place: Point, word_at: impl Fn(Point) -> u64) -> Square {
    let Rect { x, y: top, .. } = area_of(place);
    let mut square = BLANK;
    for (y, row) in (top..).zip(square.as_chunks_mut().0) {
        *row = (word_at(Point::new(x, y)) as u16).to_le_bytes();
    }
    square
}

/// Lists the live cells of the square at `place`.
pub fn cells_of(place: Point, square: &Square) -> impl Iterator<Item = Point> {
    rows_of(place, square).flat_map(|(at, cells)| {
        set_bits(cells).map(move |bit| Point::new(at.x + i64::from(bit), at.y))
    })
}

/// Returns a square as words, each of which holds four rows.
#[inline(always)]
pub fn words_of(square: &Square) -> [u64; 4] {
    std::array::from_fn(|word| u64::from_le_bytes(square.as_chunks().0[word]))
}

/// Returns the cells that are alive in just one of two squares.
#[inline(always)]
pub fn difference(first: &Square, second: &Square) -> Square {
    std::array::from_fn(|byte| first[byte] ^ second[byte])
}

/// Lists the rows of the square at `place`, each with the place of its first cell on the plane.
fn rows_of(place: Point, square: &Square) -> impl Iterator<Item = (Point, u64)> {
    let Rect { x, y: top, .. } = area_of(place);
    let rows = (top..).zip(square.as_chunks().0);
    rows.map(move |(y, &row)| (Point::new(x, y), u16::from_le_bytes(row).into()))
}

/// Returns the place of the square that holds `cell`, and a square in which only that cell lives.
fn square_of_cell(cell: Point) -> (Point, Square) {
    let mut square = BLANK;
    let bit = (cell.y.rem_euclid(SIDE) * SIDE + cell.x.rem_euclid(SIDE)) as usize;
    square[bit / 8] = 1 << (bit % 8);
    (Point::new(cell.x.div_euclid(SIDE), cell.y.div_euclid(SIDE)), square)
}

/// Makes a figure of those cells of `squares` that lie in `area`. Each square must overlap it.
fn draw<'a>(squares: impl Iterator<Item = (Point, &'a Square)>, area: Rect) -> Figure {
    let mut figure = Figure::default();
    figure.clear_to(area);
    for (place, square) in squares {
        let left = area_of(place).x;
        let columns = (area.x - left).max(0) as usize..(area.right() - left).min(SIDE) as usize;
        let mask = range_mask(columns, 0);
        for (at, cells) in rows_of(place, square) {
            if cells != 0 && (area.y..area.bottom()).contains(&at.y) {
                figure.add_word(at, cells & mask);
            }
        }
    }
    figure.trim();
    figure
}
