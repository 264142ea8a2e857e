//! [`Bitmap`], the crate's owned rectangle of packed cells.
//!
//! A census handles millions of bitmaps that are a few cells across. So the operations that it uses
//! are always inlined, reuse their memory, and have a short path for rows of a single word.

use std::hash::{Hash, Hasher};

use crate::cells::bits::{self, low_bits, set_bits};
use crate::cells::{Excerpt, Orientation, Point, Rect, Size};

/// 64 cells of a row. They are kept as little-endian bytes, so that the same memory can be seen as
/// words or as the packed rows of a file, on any CPU.
type Word = [u8; 8];

const DEAD_WORD: Word = [0; 8];

/// A rectangle of packed cells in memory, whose top-left cell is 0,0.
///
/// Each row takes the fewest whole 64-bit words, and the padding after its last cell is dead. Two
/// bitmaps are therefore equal exactly if they have the same size and the same cells.
/// `Snapshot::read_rect` reads a bitmap from a board, and `kernel::step_bitmap` steps one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bitmap {
    size: Size,
    words: Vec<Word>,
}

impl Bitmap {
    /// Makes a bitmap of dead cells.
    pub fn new(size: Size) -> Self {
        Self { size, words: vec![DEAD_WORD; word_count(size)] }
    }

    /// Makes a bitmap by asking `word_at` for the 64 cells that start at each place.
    pub fn from_words(size: Size, word_at: impl Fn(Point) -> u64) -> Self {
        let mut words = Vec::with_capacity(word_count(size));
        for y in 0..size.height as i64 {
            words.extend((0..size.width).step_by(64).map(|x| {
                let inside = low_bits((size.width - x) as usize);
                (word_at(Point::new(x as i64, y)) & inside).to_le_bytes()
            }));
        }
        Self { size, words }
    }

    #[inline(always)]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Returns the rectangle of all the bitmap's cells, which starts at 0,0.
    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }

    /// Returns the number of bytes in a row.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.words_per_row() * 8
    }

    /// Returns the number of 64-bit words in a row, with its padding.
    #[inline(always)]
    fn words_per_row(&self) -> usize {
        self.size.width.div_ceil(64) as usize
    }

    /// Returns the bytes that the bitmap has allocated on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.words.capacity() * size_of::<Word>()
    }

    /// Returns all of the rows, one after another.
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        self.words.as_flattened()
    }

    /// Returns all of the rows for changing. Their padding must stay dead.
    #[inline(always)]
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.words.as_flattened_mut()
    }

    /// Gives up all of the rows, without copying them.
    pub fn into_bytes(self) -> Vec<u8> {
        self.words.into_flattened()
    }

    /// Returns row `y`, with its padding.
    pub fn row(&self, y: usize) -> &[u8] {
        &self.bytes()[y * self.stride()..][..self.stride()]
    }

    /// Returns row `y` for changing. Its padding must stay dead.
    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        let stride = self.stride();
        &mut self.bytes_mut()[y * stride..][..stride]
    }

    /// Returns whether the cell in column `x` of row `y` is alive.
    pub fn get(&self, x: usize, y: usize) -> bool {
        self.row(y)[x / 8] >> (x % 8) & 1 == 1
    }

    /// Returns a word, by its position among all of the words in reading order.
    #[inline(always)]
    pub fn word(&self, index: usize) -> u64 {
        u64::from_le_bytes(self.words[index])
    }

    /// Replaces the word that [`word`](Self::word) returns. The padding must stay dead.
    #[inline(always)]
    pub fn set_word(&mut self, index: usize, cells: u64) {
        self.words[index] = cells.to_le_bytes();
    }

    /// Lists all of the words in reading order.
    #[inline(always)]
    fn all_words(&self) -> impl Iterator<Item = u64> {
        self.words.iter().map(|&word| u64::from_le_bytes(word))
    }

    /// Returns the 64 cells from `at` rightwards. Cells outside the bitmap read as dead.
    #[inline(always)]
    pub fn word_at(&self, at: Point) -> u64 {
        if at.y as u64 >= self.size.height {
            return 0;
        }
        let per_row = self.words_per_row();
        word_in(&self.words[at.y as usize * per_row..][..per_row], at.x)
    }

    /// Brings to life the live ones of 64 `cells` that start at `at`. They must lie in the bitmap.
    #[inline(always)]
    pub fn add_word(&mut self, at: Point, cells: u64) {
        if cells == 0 {
            return;
        }
        let skipped = cells.trailing_zeros();
        let x = (at.x + i64::from(skipped)) as usize;
        let index = at.y as usize * self.words_per_row() + x / 64;
        let moved = u128::from(cells >> skipped) << (x % 64);
        self.set_word(index, self.word(index) | moved as u64);
        if moved >> 64 != 0 {
            self.set_word(index + 1, self.word(index + 1) | (moved >> 64) as u64);
        }
    }

    /// Lists the words that have a live cell, in reading order, each with the place of its first
    /// cell. The places are those on a board where the bitmap's top-left is at `corner`.
    #[inline(always)]
    pub fn live_words(&self, corner: Point) -> impl Iterator<Item = (Point, u64)> {
        let right = corner.x + self.size.width as i64;
        let mut next = corner;
        self.words.iter().filter_map(move |&word| {
            let at = next;
            next.x += 64;
            if next.x >= right {
                next = Point::new(corner.x, at.y + 1);
            }
            let word = u64::from_le_bytes(word);
            (word != 0).then_some((at, word))
        })
    }

    /// Lists the live cells in reading order, as they lie if the bitmap's top-left is at `corner`.
    pub fn live_cells(&self, corner: Point) -> impl Iterator<Item = Point> {
        self.live_words(corner).flat_map(|(at, word)| {
            set_bits(word).map(move |bit| Point::new(at.x + i64::from(bit), at.y))
        })
    }

    /// Returns the number of live cells.
    #[inline(always)]
    pub fn population(&self) -> u64 {
        self.all_words().map(|word| u64::from(word.count_ones())).sum()
    }

    /// Returns the smallest rectangle around the live cells, or `None` if there are none.
    #[inline(always)]
    pub fn live_bounds(&self) -> Option<Rect> {
        let first = self.words.iter().position(|&word| word != DEAD_WORD)?;
        let last = self.words.iter().rposition(|&word| word != DEAD_WORD)?;
        let per_row = self.words_per_row();
        if per_row == 1 {
            let columns = self.all_words().fold(0, |columns, word| columns | word);
            let (left, right) = (columns.trailing_zeros(), columns.ilog2() + 1);
            return Some(Rect::from_sides(
                left.into(),
                first as i64,
                right.into(),
                last as i64 + 1,
            ));
        }
        // Each item is the x of a column of words, and which of its 64 columns have a live cell.
        let columns_in = |index: usize| {
            let rows = self.words.chunks_exact(per_row);
            (index as i64 * 64, rows.fold(0, |all, row| all | u64::from_le_bytes(row[index])))
        };
        let mut in_use = (0..per_row).map(columns_in).filter(|&(_, columns)| columns != 0);
        let (west_x, west) = in_use.next()?;
        let (east_x, east) = in_use.next_back().unwrap_or((west_x, west));
        let left = west_x + i64::from(west.trailing_zeros());
        let right = east_x + i64::from(east.ilog2()) + 1;
        Some(Rect::from_sides(left, (first / per_row) as i64, right, (last / per_row) as i64 + 1))
    }

    /// Shrinks the bitmap in place to its [live bounds](Self::live_bounds), and returns where they
    /// started. A bitmap with no live cell shrinks to nothing, and the result is `None`.
    #[inline(always)]
    pub fn trim(&mut self) -> Option<Point> {
        let Some(live) = self.live_bounds() else {
            *self = Self::default();
            return None;
        };
        let (top, bottom) = (live.y as usize, live.y as usize + live.height as usize);
        let per_row = self.words_per_row();
        if per_row == 1 {
            self.words.truncate(bottom);
            self.words.drain(..top);
            for word in &mut self.words {
                *word = (u64::from_le_bytes(*word) >> live.x).to_le_bytes();
            }
        } else {
            // Each word moves to a place that has already been read.
            let mut written = 0;
            for y in top..bottom {
                for x in 0..live.width.div_ceil(64) as i64 {
                    let cells = word_in(&self.words[y * per_row..][..per_row], live.x + x * 64);
                    self.set_word(written, cells);
                    written += 1;
                }
            }
            self.words.truncate(written);
        }
        self.size = live.size();
        Some(live.corner())
    }

    /// Makes the bitmap all dead and of `size`, reusing its memory.
    #[inline(always)]
    pub fn clear_to(&mut self, size: Size) {
        self.size = size;
        self.words.clear();
        self.words.resize(word_count(size), DEAD_WORD);
    }

    /// Makes the bitmap all dead and of `size`, as [`clear_to`](Self::clear_to) does, but allocates
    /// no room to grow. This is for bitmaps that are large enough to count against the memory
    /// budget.
    pub fn clear_to_exactly(&mut self, size: Size) {
        self.words.clear();
        self.words.reserve_exact(word_count(size));
        self.clear_to(size);
    }

    /// Makes this bitmap a copy of `other`, reusing its memory.
    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.size = other.size;
        self.words.clone_from(&other.words);
    }

    /// Replaces the cells by the first `size.height` of `rows`, for a width from 1 to 64. Copying a
    /// fixed number of rows and dropping the rest is quicker than copying a varying number.
    #[inline(always)]
    pub fn set_narrow_rows<const ROWS: usize>(&mut self, size: Size, rows: [u64; ROWS]) {
        self.size = size;
        self.words.clear();
        self.words.extend(rows.map(u64::to_le_bytes));
        self.words.truncate(size.height as usize);
    }

    /// Changes the size, and has `write` fill in all of the rows. The bytes that `write` gets are
    /// rounded up to a multiple of `vector_words` words, so that it can store whole vectors.
    #[inline(always)]
    pub fn overwrite(&mut self, size: Size, vector_words: usize, write: impl FnOnce(&mut [u8])) {
        self.size = size;
        self.words.resize(word_count(size).next_multiple_of(vector_words), DEAD_WORD);
        write(self.bytes_mut());
        self.words.truncate(word_count(size));
    }

    /// Borrows the cells of `area`, which must lie in the bitmap.
    pub fn excerpt(&self, area: Rect) -> Excerpt<'_> {
        Excerpt::new(self.bytes(), self.stride(), area)
    }

    /// Copies out the cells of `area`, which must lie in the bitmap.
    pub fn cut(&self, area: Rect) -> Self {
        let mut part = Self::new(area.size());
        self.excerpt(area).add_to(&mut part, Point::default());
        part
    }

    /// Returns a copy that is turned or mirrored.
    pub fn turned(&self, orientation: Orientation) -> Self {
        self.excerpt(self.area()).turned_copy(orientation)
    }

    /// Kills every cell of `area`, as far as it lies in the bitmap.
    pub fn erase(&mut self, area: Rect) {
        let Some(area) = area.intersection(self.area()) else { return };
        for y in area.y..area.bottom() {
            bits::set_cells(self.row_mut(y as usize), area.x as usize, area.width as usize, false);
        }
    }

    /// Replaces each word by `combine` of it and the same word of `other`, which has the same size.
    /// Two dead cells must combine to a dead cell, so that the padding stays dead.
    #[inline(always)]
    pub fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        debug_assert_eq!(self.size, other.size);
        for (own, theirs) in self.words.iter_mut().zip(&other.words) {
            *own = combine(u64::from_le_bytes(*own), u64::from_le_bytes(*theirs)).to_le_bytes();
        }
    }

    /// Returns the first cell in reading order that differs in `other`, which has the same size.
    pub fn first_difference(&self, other: &Self) -> Option<Point> {
        if self == other {
            return None;
        }
        let index = self.words.iter().zip(&other.words).position(|(own, theirs)| own != theirs)?;
        let bit = (self.word(index) ^ other.word(index)).trailing_zeros() as usize;
        let per_row = self.words_per_row();
        Some(Point::new((index % per_row * 64 + bit) as i64, (index / per_row) as i64))
    }

    /// Returns a bitmap that is `REACH` cells larger on every side, in which a cell is alive if it
    /// is at most `REACH` columns and rows from a live cell of this one.
    #[inline(always)]
    pub fn widened<const REACH: usize>(&self) -> Self {
        let size = self.area().inflated(REACH as u64).size();
        let per_row = size.width.div_ceil(64) as usize;
        let mut buffer = WordBuffer::new();
        let framed = self.framed(REACH, REACH * per_row, 0, &mut buffer);
        let mut words = framed[..word_count(size)].to_vec();
        for row in 1..=2 * REACH {
            for (word, below) in words.iter_mut().zip(&framed[row * per_row..]) {
                *word = (u64::from_le_bytes(*word) | u64::from_le_bytes(*below)).to_le_bytes();
            }
        }
        // The dead cells at both ends keep each row from spreading into the next.
        let mut west = 0;
        for index in 0..words.len() {
            let here = u64::from_le_bytes(words[index]);
            let east = u64::from_le_bytes(words.get(index + 1).copied().unwrap_or(DEAD_WORD));
            let beside = |by| here << by | here >> by | west >> (64 - by) | east << (64 - by);
            words[index] = (1..=REACH).fold(here, |near, by| near | beside(by)).to_le_bytes();
            west = here;
        }
        Self { size, words }
    }

    /// Copies the rows into `buffer`, with `margin` dead cells (from 1 to 63) on every side. There
    /// are `slack` dead words before the result's rows, and `slack + extra` after them.
    #[inline(always)]
    pub fn framed<'a>(
        &self,
        margin: usize,
        slack: usize,
        extra: usize,
        buffer: &'a mut WordBuffer,
    ) -> &'a [Word] {
        let size = self.area().inflated(margin as u64).size();
        let per_row = size.width.div_ceil(64) as usize;
        let words = buffer.take(word_count(size) + 2 * slack + extra);
        let rows = &mut words[slack + margin * per_row..];
        if per_row == 1 {
            for (target, &source) in rows.iter_mut().zip(&self.words) {
                *target = (u64::from_le_bytes(source) << margin).to_le_bytes();
            }
            return words;
        }
        let sources = self.words.chunks_exact(self.words_per_row());
        for (target_row, source_row) in rows.chunks_exact_mut(per_row).zip(sources) {
            let mut carry = 0;
            for (index, target) in target_row.iter_mut().enumerate() {
                let word = u64::from_le_bytes(source_row.get(index).copied().unwrap_or(DEAD_WORD));
                *target = (word << margin | carry).to_le_bytes();
                carry = word >> (64 - margin);
            }
        }
        words
    }
}

/// A bitmap is hashed as whole words, which a fast hasher takes in one step each.
impl Hash for Bitmap {
    #[inline(always)]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.size.height);
        for word in self.all_words() {
            state.write_u64(word);
        }
    }
}

/// Dead words for one operation, which are on the stack if they are few. Most objects are so small
/// that allocating would cost more than stepping them.
pub struct WordBuffer {
    on_stack: [Word; 80],
    on_heap: Vec<Word>,
}

impl WordBuffer {
    /// Returns a buffer of dead words that has not allocated anything yet.
    #[inline(always)]
    pub fn new() -> Self {
        Self { on_stack: [DEAD_WORD; _], on_heap: Vec::new() }
    }

    /// Returns `length` dead words. A buffer may be used only once.
    #[inline(always)]
    fn take(&mut self, length: usize) -> &mut [Word] {
        self.on_stack.get_mut(..length).unwrap_or_else(|| {
            self.on_heap = vec![DEAD_WORD; length];
            &mut self.on_heap
        })
    }
}

/// Returns the number of words in a bitmap of `size`.
#[inline(always)]
fn word_count(size: Size) -> usize {
    size.width.div_ceil(64) as usize * size.height as usize
}

/// Returns the 64 cells of `row` from column `x` on. Cells beyond either end read as dead.
#[inline(always)]
fn word_in(row: &[Word], x: i64) -> u64 {
    let word = |index: i64| {
        u128::from(u64::from_le_bytes(row.get(index as usize).copied().unwrap_or(DEAD_WORD)))
    };
    ((word(x >> 6) | word((x >> 6) + 1) << 64) >> (x & 63)) as u64
}
