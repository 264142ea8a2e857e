//! [`Figure`], a bitmap with a place on the board, which follows its cells as they move and grow.

use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use crate::cells::{Bitmap, Motion, Point, Rect, Size};
use crate::kernel::{CellStepper, step_growing};

/// Some live cells by themselves on an empty plane.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figure {
    /// Where the top-left cell of `shape` lies.
    pub corner: Point,
    /// The cells, trimmed to the rectangle around the live ones. Two figures that differ only in
    /// their place therefore have equal shapes.
    pub shape: Bitmap,
}

impl Figure {
    /// Makes a figure of the cells in `frame`. `word_at` gives the 64 cells that start at a place.
    pub fn from_words(frame: Rect, word_at: impl Fn(Point) -> u64) -> Self {
        let word_in_frame = |at: Point| word_at(Point::new(frame.x + at.x, frame.y + at.y));
        let shape = Bitmap::from_words(frame.size(), word_in_frame);
        let mut figure = Self { corner: frame.corner(), shape };
        figure.trim();
        figure
    }

    /// Makes a figure in which exactly these `cells` are alive.
    pub fn from_cells(cells: impl Iterator<Item = Point> + Clone) -> Self {
        let mut figure = Self::default();
        figure.clear_to(cells.clone().map(Rect::of_cell).fold(Rect::default(), Rect::union));
        for cell in cells {
            figure.add_word(cell, 1);
        }
        figure
    }

    /// Makes the figure an empty `frame`. The caller then adds cells that reach all four sides.
    #[inline(always)]
    pub fn clear_to(&mut self, frame: Rect) {
        self.corner = frame.corner();
        self.shape.clear_to(frame.size());
    }

    /// Adds the 64 cells from `at` rightwards. The live ones must lie within the bounds.
    #[inline(always)]
    pub fn add_word(&mut self, at: Point, cells: u64) {
        self.shape.add_word(self.place_in_shape(at), cells);
    }

    /// Returns the 64 cells from `at` rightwards.
    #[inline(always)]
    pub fn word_at(&self, at: Point) -> u64 {
        self.shape.word_at(self.place_in_shape(at))
    }

    /// Returns the rectangle around the live cells.
    #[inline(always)]
    pub fn bounds(&self) -> Rect {
        Rect::at(self.corner, self.shape.size())
    }

    /// Returns whether the figure has no live cell.
    pub fn is_empty(&self) -> bool {
        self.shape.bytes().is_empty()
    }

    /// Returns whether the figure is no wider and no higher than `limit`.
    #[inline(always)]
    pub fn fits(&self, limit: Size) -> bool {
        self.shape.size().width <= limit.width && self.shape.size().height <= limit.height
    }

    /// Returns the number of live cells in the figure.
    #[inline(always)]
    pub fn population(&self) -> u64 {
        self.shape.population()
    }

    /// Returns the bytes that the figure takes on the heap.
    pub fn bytes(&self) -> usize {
        self.shape.heap_bytes()
    }

    /// Returns a hash of the shape, which other shapes very seldom have.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        ShapeHashing::default().hash_one(&self.shape)
    }

    /// Lists the words that have a live cell, each with the place of its first cell.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = (Point, u64)> {
        self.shape.live_words(self.corner)
    }

    /// Lists the live cells in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.shape.live_cells(self.corner)
    }

    /// Returns the part of the figure that lies in `area`.
    pub fn within(&self, area: Rect) -> Self {
        let frame = self.bounds().intersection(area).unwrap_or_default();
        Self::from_words(frame, |at| self.word_at(at))
    }

    /// Returns the figure turned and shifted by `motion`.
    pub fn moved(mut self, motion: Motion) -> Self {
        self.corner = motion.apply(self.bounds()).corner();
        if !motion.orientation.is_upright() {
            self.shape = self.shape.turned(motion.orientation);
        }
        self
    }

    /// Adds the cells of `other`, growing to hold them if need be.
    pub fn add(&mut self, other: &Self) {
        if !self.bounds().contains(other.bounds()) {
            let own = std::mem::take(self);
            self.clear_to(own.bounds().union(other.bounds()));
            for (at, word) in own.words() {
                self.add_word(at, word);
            }
        }
        for (at, word) in other.words() {
            self.add_word(at, word);
        }
    }

    /// Counts the cells that are alive in both figures.
    #[inline(always)]
    pub fn shared_with(&self, other: &Self) -> u64 {
        let mut shared = 0;
        for (at, word) in self.words() {
            shared += u64::from((word & other.word_at(at)).count_ones());
        }
        shared
    }

    /// Returns whether any cell is alive in both figures.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_smaller = self.shape.bytes().len() < other.shape.bytes().len();
        let (small, large) = if is_smaller { (self, other) } else { (other, self) };
        self.bounds().intersection(other.bounds()).is_some()
            && small.words().any(|(at, word)| word & large.word_at(at) != 0)
    }

    /// Returns the figure together with every cell that is up to `REACH` cells from it.
    #[inline(always)]
    pub fn widened<const REACH: usize>(&self) -> Self {
        let corner = self.bounds().inflated(REACH as u64).corner();
        Self { corner, shape: self.shape.widened::<REACH>() }
    }

    /// Advances the figure by one generation. If there are `walls`, no cell is born outside them.
    #[inline(always)]
    pub fn step(&mut self, stepper: &CellStepper, walls: Option<Rect>) {
        step_growing(stepper, &mut self.shape);
        self.corner = Point::new(self.corner.x - 1, self.corner.y - 1);
        self.trim();
        if let Some(walls) = walls
            && !walls.contains(self.bounds())
        {
            *self = self.within(walls);
        }
    }

    /// Returns a copy that is advanced by `generations`.
    pub fn after(&self, generations: usize, stepper: &CellStepper, walls: Option<Rect>) -> Self {
        let mut later = self.clone();
        for _ in 0..generations {
            later.step(stepper, walls);
        }
        later
    }

    /// Converts a place on the board to one that counts from the top-left of the shape.
    #[inline(always)]
    fn place_in_shape(&self, cell: Point) -> Point {
        Point::new(cell.x - self.corner.x, cell.y - self.corner.y)
    }

    /// Trims the shape to its live cells, which keep their places. An empty figure lies at 0,0.
    #[inline(always)]
    pub fn trim(&mut self) {
        self.corner = match self.shape.trim() {
            Some(offset) => Point::new(self.corner.x + offset.x, self.corner.y + offset.y),
            None => Point::default(),
        };
    }
}

/// The hashing for tables whose keys are shapes.
pub type ShapeHashing = BuildHasherDefault<WordHasher>;

/// A hasher with one multiplication for each word. The standard hash would take a large part of a
/// census's time. Fingerprints decide what a census finds, so this one is the same on every
/// machine.
#[derive(Default)]
pub struct WordHasher(u64);

impl Hasher for WordHasher {
    /// Mixes `bytes` into the hash of a shape, one at a time.
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    /// Mixes one word into the hash of a shape, with a multiplication and a rotation.
    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    /// Returns the hash of all that has been written.
    fn finish(&self) -> u64 {
        self.0
    }
}
