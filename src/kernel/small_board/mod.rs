//! A whole board with dead edges, or a torus, that is stepped where it lies in memory.
//!
//! Nothing is converted or allocated between generations, so one generation costs no more than its
//! share of many. The board keeps its last six generations, called *phases*, in a ring, and each
//! new generation overwrites the one from six generations earlier:
//!
//! ```text
//! for each row that is next to a row which the last step changed:
//!     compute the row
//!     compare it with the row that it replaces, from six generations ago
//! ```
//!
//! Every other row has the same neighbours as it had six generations ago, so it is right already.
//! That skips empty space and periods 1, 2, 3 and 6, and the comparison counts the active cells.
//!
//! `phase` is one generation, `row_shape` lays out a row, and `row_flags` is a set of rows.

mod phase;
mod row_flags;
mod row_shape;

use self::phase::Phase;
use self::row_flags::RowFlags;
use self::row_shape::{FIRST_BIT, RowShape, RowWord};
use crate::cells::{Bitmap, Edge, Excerpt, Point, Rect, Size, bits};
use crate::kernel::{CellStepper, SWEEP, VECTOR_WORDS, accelerated, step_small};

/// The most rows that are computed before they are compared, which is the length of the longest
/// range that a [`RowFlags`] lists.
const BATCH_ROWS: usize = 64;

/// The cells of a bounded board, ready to be read, changed and stepped.
#[derive(Clone)]
pub struct SmallBoard {
    stepper: CellStepper,
    size: Size,
    shape: RowShape,
    phases: [Phase; SWEEP],
    /// The index in `phases` of the present generation.
    now: usize,
    /// The rows of the present generation that have changed since the next phase was computed.
    changed: RowFlags,
    /// Room for new rows, until they have been compared with the old ones.
    batch: Vec<RowWord>,
}

/// One generation of a [`SmallBoard`], to which that board or a clone of it can go back.
pub struct SavedCells(Vec<RowWord>);

/// What one generation of a [`SmallBoard`] did.
#[derive(Clone, Copy)]
pub struct SmallStep {
    /// The cells that differ from those of six generations earlier. The number means nothing until
    /// the sixth step after the board was made or edited.
    pub differing: u64,
    /// The number of words that were computed, as a measure of the time that it took.
    pub words: u64,
}

impl SmallBoard {
    /// A step that computes nothing takes about as long as computing this many words.
    pub const WORDS_PER_STEP: u64 = 32;

    /// Makes a board of dead cells. `size` may not be empty, and `edge` must be [`Edge::Dead`] or
    /// [`Edge::Torus`].
    pub fn new(size: Size, edge: Edge, stepper: CellStepper) -> Self {
        assert!(matches!(edge, Edge::Dead | Edge::Torus), "a small board cannot be a {edge}");
        let shape = RowShape::new(size.width as usize, edge == Edge::Torus);
        let height = size.height as usize;
        // Each empty phase follows from the one before it, unless empty space comes alive.
        let due = if stepper.has_b0() { RowFlags::all(height) } else { RowFlags::none(height) };
        Self {
            stepper,
            size,
            shape,
            phases: std::array::from_fn(|_| Phase::new(shape, height, due.clone())),
            now: 0,
            changed: RowFlags::none(height),
            batch: vec![[0; 8]; BATCH_ROWS.min(height) * shape.words + VECTOR_WORDS],
        }
    }

    /// Returns the number of words in one generation of a board of `size`.
    pub fn words_for(size: Size) -> u64 {
        let row_words = RowShape::new(size.width as usize, false).words as u64;
        row_words.saturating_mul(size.height)
    }

    /// Returns an upper bound on the bytes that a board of `size` takes.
    pub fn bytes_for(size: Size) -> u64 {
        /// The bytes that a board takes whatever its size, such as the slack around its phases.
        const FIXED_BYTES: u64 = 4096;
        // A phase has two halo rows. Its hashes and flags take less than two words for each row.
        let phase = Self::words_for(Size::new(size.width + 128, size.height + 2));
        let batch = Self::words_for(Size::new(size.width, size.height.min(BATCH_ROWS as u64)));
        let words = phase.saturating_mul(SWEEP as u64).saturating_add(batch);
        words.saturating_mul(size_of::<RowWord>() as u64).saturating_add(FIXED_BYTES)
    }

    /// Returns the rectangle of all the board's cells, which starts at 0,0.
    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }

    /// Returns the rule and the instruction set with which the board is stepped.
    pub fn stepper(&self) -> &CellStepper {
        &self.stepper
    }

    /// Returns the present generation.
    fn present(&self) -> &Phase {
        &self.phases[self.now]
    }

    /// Borrows the cells of `area`, which must lie on the board.
    pub fn excerpt(&self, area: Rect) -> Excerpt<'_> {
        let rows = self.present().cells().as_flattened();
        Excerpt::new(rows, self.shape.stride(), area.shifted(FIRST_BIT as i64, 0))
    }

    /// Copies out the cells of `area`, which must lie on the board.
    pub fn read(&self, area: Rect) -> Bitmap {
        let mut cells = Bitmap::new(area.size());
        self.excerpt(area).add_to(&mut cells, Point::default());
        cells
    }

    /// Replaces `area`, which must lie on the board, with `packed` rows of `stride` bytes each.
    pub fn write(&mut self, area: Rect, packed: &[u8], stride: usize) {
        let first_bit = FIRST_BIT + area.x as usize;
        let width = area.width as usize;
        for (index, y) in (area.y as usize..area.bottom() as usize).enumerate() {
            let new = &mut self.batch[..self.shape.words];
            new.copy_from_slice(self.phases[self.now].rows(y..y + 1));
            bits::set_cells(new.as_flattened_mut(), first_bit, width, false);
            bits::or_cells(new.as_flattened_mut(), first_bit, &packed[index * stride..], 0, width);
            self.edit_row(y);
        }
    }

    /// Returns a copy of the present generation.
    pub fn save(&self) -> SavedCells {
        SavedCells(self.present().cells().to_vec())
    }

    /// Replaces the present generation with `saved`.
    pub fn restore(&mut self, saved: &SavedCells) {
        for (y, row) in saved.0.chunks_exact(self.shape.words).enumerate() {
            self.batch[..row.len()].copy_from_slice(row);
            self.edit_row(y);
        }
    }

    /// Replaces row `y` of the present generation with the first row of the batch.
    fn edit_row(&mut self, y: usize) {
        let present = &mut self.phases[self.now];
        let has_changed = accelerated(
            #[inline(always)]
            || self.shape.replace(present.rows_mut(y..y + 1), &self.batch) > 0,
        );
        self.changed.insert_if(y, has_changed);
        present.due.insert_if(y, has_changed);
        present.unhashed.insert_if(y, has_changed);
    }

    /// Advances by one generation.
    pub fn step(&mut self) -> SmallStep {
        let Self { stepper, shape, phases, now, changed, batch, .. } = self;
        let later = (*now + 1) % SWEEP;
        let [present, next] = phases.get_disjoint_mut([*now, later]).expect("the phases differ");
        *now = later;
        if shape.wraps {
            present.wrap_vertically();
        }
        // The set is taken out of its phase, so that the phase's rows can change meanwhile.
        let mut due = std::mem::take(&mut next.due);
        due.add_with_neighbours(changed, shape.wraps);
        changed.clear();

        let mut outcome = SmallStep { differing: 0, words: 0 };
        accelerated(
            #[inline(always)]
            || {
                for rows in due.ranges() {
                    let words = rows.len() * shape.words;
                    let new = &mut batch[..words.next_multiple_of(VECTOR_WORDS)];
                    let input = present.kernel_input(rows.start);
                    step_small(stepper, input, shape.stride(), new.as_flattened_mut());

                    let mut changed_rows = 0;
                    let mut row_bit = 1u64 << (rows.start % 64);
                    let mut differing = 0;
                    shape.replace_all(
                        next.rows_mut(rows.clone()),
                        new,
                        #[inline(always)]
                        |changed_cells| {
                            changed_rows |= if changed_cells > 0 { row_bit } else { 0 };
                            row_bit <<= 1;
                            differing += changed_cells;
                        },
                    );
                    changed.insert_word(rows.start / 64, changed_rows);
                    outcome.differing += differing;
                    outcome.words += words as u64;
                }
            },
        );
        due.clear();
        next.due = due;
        next.unhashed.add(changed);
        outcome
    }

    /// Estimates the number of words that the next step will compute. It is 0 only if the board is
    /// known to repeat after six generations.
    pub fn awake_words(&self) -> u64 {
        let due_rows = self.phases.iter().map(|phase| phase.due.count()).max().unwrap_or(0);
        (self.changed.count().max(due_rows) * self.shape.words) as u64
    }

    /// Returns whether the cells are as they were `generations` ago, which must be fewer than six.
    /// The board may not have been edited since then.
    pub fn is_as_it_was(&self, generations: usize) -> bool {
        self.present().cells() == self.phases[(self.now + SWEEP - generations) % SWEEP].cells()
    }

    /// Returns whether the present generation is the same as `saved`.
    pub fn is_as_saved(&self, saved: &SavedCells) -> bool {
        self.present().cells() == saved.0
    }

    /// Returns whether `other`, a board of the same size and edge, has the same cells.
    pub fn has_cells_of(&self, other: &Self) -> bool {
        self.present().cells() == other.present().cells()
    }

    /// Returns a hash of the cells, which takes little time where few rows have changed.
    pub fn hash(&mut self) -> u64 {
        self.phases[self.now].hash()
    }

    /// Returns the number of live cells.
    pub fn population(&self) -> u64 {
        self.present().population()
    }

    /// Returns the smallest rectangle around the live cells, or `None` if there are none.
    pub fn live_bounds(&self) -> Option<Rect> {
        self.present().live_bounds()
    }
}
