//! Some cells by themselves on an empty plane, and what a generation does to them.

use std::hash::{BuildHasher, BuildHasherDefault, Hash, Hasher};

use super::laws::{Laws, SLACK_WORDS, VECTOR_WORDS};
use crate::cells::bits::low_bits;
use crate::cells::{Motion, Point, Rect, Size};

/// Cells, cut to the rectangle around the live ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figure {
    /// The top-left of that rectangle.
    pub corner: Point,
    pub shape: Shape,
}

/// A figure without its place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub size: Size,
    /// Rows from the top down, each of the fewest words, with its leftmost cell in bit 0.
    pub words: Vec<u64>,
}

impl Figure {
    /// The cells of `frame`, given the 64 that start at any place.
    pub fn from_words(frame: Rect, word_at: impl Fn(Point) -> u64) -> Self {
        let stride = stride_of(frame.width);
        let mut words = Vec::with_capacity(stride * frame.height as usize);
        for y in frame.y..frame.bottom() {
            words.extend((frame.x..frame.right()).step_by(64).map(|x| {
                word_at(Point::new(x, y)) & low_bits((frame.right() - x).min(64) as usize)
            }));
        }
        Self::trimmed(frame.corner(), stride, words)
    }

    pub fn from_cells(cells: impl Iterator<Item = Point> + Clone) -> Self {
        let frame = cells.clone().fold(Rect::default(), |all, it| all.union(Rect::of_cell(it)));
        let mut figure = Self::default();
        figure.clear_to(frame);
        cells.for_each(|cell| figure.add_word(cell, 1));
        figure
    }

    /// Makes it an empty `frame`. The caller then adds cells that reach all four sides.
    #[inline(always)]
    pub fn clear_to(&mut self, frame: Rect) {
        (self.corner, self.shape.size) = (frame.corner(), frame.size());
        self.shape.words.clear();
        self.shape.words.resize(stride_of(frame.width) * frame.height as usize, 0);
    }

    /// Adds the 64 cells from `at` on. The live ones must lie within the bounds.
    #[inline(always)]
    pub fn add_word(&mut self, at: Point, cells: u64) {
        if cells != 0 {
            let skipped = cells.trailing_zeros();
            let x = (at.x + i64::from(skipped) - self.corner.x) as usize;
            let index = (at.y - self.corner.y) as usize * self.stride() + x / 64;
            let moved = u128::from(cells >> skipped) << (x % 64);
            self.shape.words[index] |= moved as u64;
            if moved >> 64 != 0 {
                self.shape.words[index + 1] |= (moved >> 64) as u64;
            }
        }
    }

    #[inline(always)]
    pub fn bounds(&self) -> Rect {
        Rect::at(self.corner, self.shape.size)
    }

    pub fn is_empty(&self) -> bool {
        self.shape.words.is_empty()
    }

    #[inline(always)]
    pub fn fits(&self, limit: Size) -> bool {
        self.shape.size.width <= limit.width && self.shape.size.height <= limit.height
    }

    #[inline(always)]
    pub fn population(&self) -> u64 {
        self.shape.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// What it takes on the heap.
    pub fn bytes(&self) -> usize {
        self.shape.words.capacity() * size_of::<u64>()
    }

    /// The words that have a live cell, in reading order, each with the place of its first cell.
    #[inline(always)]
    pub fn words(&self) -> impl Iterator<Item = (Point, u64)> {
        let (bounds, mut next) = (self.bounds(), self.corner);
        self.shape.words.iter().filter_map(move |&word| {
            let at = next;
            next.x += 64;
            if next.x >= bounds.right() {
                next = Point::new(bounds.x, at.y + 1);
            }
            (word != 0).then_some((at, word))
        })
    }

    /// The live cells, in reading order.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.words().flat_map(|(at, word)| {
            set_bits(word).map(move |bit| Point::new(at.x + i64::from(bit), at.y))
        })
    }

    /// The 64 cells from `at` on.
    #[inline(always)]
    pub fn word_at(&self, at: Point) -> u64 {
        let (y, stride) = (at.y - self.corner.y, self.stride());
        match (y as u64) < self.shape.size.height {
            true => {
                word_in(&self.shape.words[y as usize * stride..][..stride], at.x - self.corner.x)
            }
            false => 0,
        }
    }

    /// The cells that lie in `area`.
    pub fn within(&self, area: Rect) -> Self {
        let frame = self.bounds().intersection(area).unwrap_or_default();
        Self::from_words(frame, |at| self.word_at(at))
    }

    /// The same cells, where `motion` takes them.
    pub fn moved(self, motion: Motion) -> Self {
        if motion.orientation.is_upright() {
            return Self { corner: motion.apply(self.bounds()).corner(), ..self };
        }
        let mut turned = Self::default();
        turned.clear_to(motion.apply(self.bounds()));
        self.cells().for_each(|at| turned.add_word(motion.apply(Rect::of_cell(at)).corner(), 1));
        turned
    }

    /// Adds the cells of `other`.
    pub fn add(&mut self, other: &Self) {
        if !self.bounds().contains(other.bounds()) {
            let own = std::mem::take(self);
            self.clear_to(own.bounds().union(other.bounds()));
            own.words().for_each(|(at, word)| self.add_word(at, word));
        }
        other.words().for_each(|(at, word)| self.add_word(at, word));
    }

    /// The number of cells that both have.
    #[inline(always)]
    pub fn shared_with(&self, other: &Self) -> u64 {
        let mut shared = 0;
        for (at, word) in self.words() {
            shared += u64::from((word & other.word_at(at)).count_ones());
        }
        shared
    }

    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_smaller = self.shape.words.len() < other.shape.words.len();
        let (small, large) = if is_smaller { (self, other) } else { (other, self) };
        self.bounds().intersection(other.bounds()).is_some()
            && small.words().any(|(at, word)| word & large.word_at(at) != 0)
    }

    /// These cells, and all up to `REACH` cells from them.
    #[inline(always)]
    pub fn widened<const REACH: usize>(&self) -> Self {
        let frame = self.bounds().inflated(REACH as u64);
        let stride = stride_of(frame.width);
        let mut room = Room::new();
        let cells = self.framed(REACH, REACH * stride, &mut room);
        let mut words = cells[..stride * frame.height as usize].to_vec();
        for row in 1..=2 * REACH {
            words.iter_mut().zip(&cells[row * stride..]).for_each(|(word, it)| *word |= it);
        }
        // The frame's dead sides keep each row from spreading into the next.
        let mut west = 0;
        for index in 0..words.len() {
            let (here, east) = (words[index], words.get(index + 1).copied().unwrap_or(0));
            let beside = |by| here << by | here >> by | west >> (64 - by) | east << (64 - by);
            words[index] = (1..=REACH).fold(here, |near, by| near | beside(by));
            west = here;
        }
        Self { corner: frame.corner(), shape: Shape { size: frame.size(), words } }
    }

    /// Takes it to its next generation. Outside `walls`, no cell is ever born.
    #[inline(always)]
    pub fn step(&mut self, laws: &Laws, walls: Option<Rect>) {
        let frame = self.bounds().inflated(1);
        let stride = stride_of(frame.width);
        let mut room = Room::new();
        let cells = self.framed(1, SLACK_WORDS + stride, &mut room);
        let (mut words, length) =
            (std::mem::take(&mut self.shape.words), stride * frame.height as usize);
        words.resize(length.next_multiple_of(VECTOR_WORDS), 0);
        laws.step(cells, stride, &mut words);
        words.truncate(length);
        *self = Self::trimmed(frame.corner(), stride, words);
        if let Some(walls) = walls.filter(|walls| !walls.contains(self.bounds())) {
            *self = self.within(walls);
        }
    }

    /// A copy, that many generations on.
    pub fn after(&self, generations: usize, laws: &Laws, walls: Option<Rect>) -> Self {
        let mut later = self.clone();
        (0..generations).for_each(|_| later.step(laws, walls));
        later
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        stride_of(self.shape.size.width)
    }

    /// Its rows with `margin` dead cells on every side, after `slack` dead words, and before as
    /// many and a vector more.
    #[inline(always)]
    fn framed<'a>(&self, margin: usize, slack: usize, room: &'a mut Room) -> &'a [u64] {
        let frame = self.bounds().inflated(margin as u64);
        let stride = stride_of(frame.width);
        let words = room.take(stride * frame.height as usize + 2 * slack + VECTOR_WORDS);
        let rows = &mut words[slack + margin * stride..];
        if stride == 1 {
            rows.iter_mut().zip(&self.shape.words).for_each(|(to, from)| *to = from << margin);
            return words;
        }
        for (to, from) in
            rows.chunks_exact_mut(stride).zip(self.shape.words.chunks_exact(self.stride()))
        {
            let mut carry = 0;
            for (index, to) in to.iter_mut().enumerate() {
                let word = from.get(index).copied().unwrap_or(0);
                (*to, carry) = (word << margin | carry, word >> (64 - margin));
            }
        }
        words
    }

    /// Cuts rows of `stride` words, whose top-left is at `corner`, to their live cells.
    #[inline(always)]
    fn trimmed(corner: Point, stride: usize, mut words: Vec<u64>) -> Self {
        let is_alive = |word: &u64| *word != 0;
        let (Some(first), Some(last)) =
            (words.iter().position(is_alive), words.iter().rposition(is_alive))
        else {
            return Self::default();
        };
        let (top, bottom) = (first / stride, last / stride + 1);
        let (left, right);
        if stride == 1 {
            let columns = words.iter().fold(0, |columns, word| columns | word);
            (left, right) = (columns.trailing_zeros() as usize, columns.ilog2() as usize + 1);
            words.truncate(bottom);
            words.drain(..top);
            words.iter_mut().for_each(|word| *word >>= left);
        } else {
            let columns =
                |x: usize| (x * 64, words.chunks_exact(stride).fold(0, |all, row| all | row[x]));
            let mut in_use = (0..stride).map(columns).filter(|&(_, columns)| columns != 0);
            let west = in_use.next().unwrap_or_default();
            let east = in_use.next_back().unwrap_or(west);
            (left, right) =
                (west.0 + west.1.trailing_zeros() as usize, east.0 + east.1.ilog2() as usize + 1);
            // Each word moves to a place that has already been read.
            let (mut to, kept) = (0, (right - left).div_ceil(64));
            for y in top..bottom {
                for x in 0..kept {
                    words[to] = word_in(&words[y * stride..][..stride], (left + x * 64) as i64);
                    to += 1;
                }
            }
            words.truncate(to);
        }
        let size = Size::new((right - left) as u64, (bottom - top) as u64);
        Self {
            corner: Point::new(corner.x + left as i64, corner.y + top as i64),
            shape: Shape { size, words },
        }
    }
}

impl Shape {
    /// A number that other shapes very seldom have.
    #[inline(always)]
    pub fn fingerprint(&self) -> u64 {
        ShapeHashing::default().hash_one(self)
    }
}

impl Hash for Shape {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.size.height);
        self.words.iter().for_each(|&word| state.write_u64(word));
    }
}

/// Dead words for one operation. Most figures are so small that the heap would cost more than a step.
struct Room {
    few: [u64; 80],
    many: Vec<u64>,
}

impl Room {
    #[inline(always)]
    fn new() -> Self {
        Self { few: [0; _], many: Vec::new() }
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> &mut [u64] {
        self.few.get_mut(..length).unwrap_or_else(|| {
            self.many = vec![0; length];
            &mut self.many
        })
    }
}

pub type ShapeHashing = BuildHasherDefault<WordHasher>;

/// One multiplication for each word. The standard hash would be a large part of a census.
#[derive(Default)]
pub struct WordHasher(u64);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The 64 cells of `row` from column `x` on. Those beyond its ends are dead.
#[inline(always)]
pub fn word_in(row: &[u64], x: i64) -> u64 {
    let word = |index: i64| u128::from(row.get(index as usize).copied().unwrap_or(0));
    ((word(x >> 6) | word((x >> 6) + 1) << 64) >> (x & 63)) as u64
}

/// The places of the bits that are set, from the lowest up.
pub fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

#[inline(always)]
fn stride_of(width: u64) -> usize {
    width.div_ceil(64) as usize
}
