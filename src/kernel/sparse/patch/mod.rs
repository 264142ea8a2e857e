//! The sparse kernel, which steps scattered runs of a sheet by one sweep.
//!
//! A *patch* is a run with its margins: 8 columns on each side, and [`SWEEP`] rows above and below.
//! Each generation makes one more ring of the margin invalid, so the run stays correct.
//!
//! A row of a patch has 32 cells. Its even columns are a halfword in one buffer, and its odd
//! columns are a halfword at the same offset of a second buffer:
//!
//! ```text
//! bits of either halfword   0..4          4..12       12..16
//! come from                 left strip    own strip   right strip
//! ```
//!
//! All patches are laid end to end in these buffers and stepped by one loop. The margins keep them
//! from affecting one another:
//!
//! ```text
//! | margin | run 0 | margin | margin | run 1 | margin | ...
//! ```
//!
//! A generation writes each row over the row above it, which is no longer needed, so the cells move
//! up one row each time. After a full sweep, each run starts where its patch starts.
//!
//! A patch costs nearly three times as much per cell as a tile, but a glider is only a few vectors.
//! `step` computes the patches in a `buffer`, and `results` compares them with the sheet.
//! `comparison` finds the cells that differ between one sweep and the next, in each of their
//! generations.

mod buffer;
mod comparison;
mod results;
mod step;

use self::buffer::PatchBuffer;
pub use self::comparison::SweepComparison;
use self::results::{ActivateChanges, PatchResults, WriteBack};
use self::step::StepPatches;
pub use self::step::step_vector;
use crate::cells::Rect;
use crate::kernel::lanes::Lanes;
use crate::kernel::sparse::runs::{RowSet, Run, strips_over};
use crate::kernel::sparse::strip::*;
use crate::kernel::{CellStepper, SWEEP, Sheet};

/// The settings for one sweep. All rectangles are in the sheet's coordinates.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// How many generations to step, at most [`SWEEP`].
    pub generations: usize,
    /// If the board has walls here, the rectangle outside which cells stay dead.
    pub walls: Option<Rect>,
    /// The cells whose results are kept. A run is a whole strip wide, so it may reach into cells
    /// that lack correct neighbours. A false change there would keep a settled board awake for
    /// ever.
    pub valid: Rect,
    /// The cells to count, if any. Every run must then start and end at a multiple of four rows.
    pub counted: Option<Rect>,
    /// Whether the cells that change are counted as well as the live cells.
    pub counts_flips: bool,
}

/// The patches of one sweep, with their counts. The buffers are reused from sweep to sweep.
#[derive(Default)]
pub struct Patches {
    /// The cells of the even columns, and those of the odd columns, each with 16 bits for a row of
    /// a patch.
    cells: [PatchBuffer; 2],
    /// A mask of the cells inside the walls, laid out like `cells`. It is unused without walls.
    allowed: [PatchBuffer; 2],
    /// A mask of the cells to count, with one strip row per patch row. It is used only if the
    /// counted area ends inside a strip or inside a set of four rows that are counted together.
    countable: PatchBuffer,
    /// The populations, and the numbers of changed cells. Each four rows of a run have a 64-bit
    /// word, with one byte per generation.
    counts: [PatchBuffer; 2],
    /// The runs' cells one generation ago, as strip rows. They are kept only if changes are
    /// counted.
    previous: PatchBuffer,
    /// The bytes from the start of a patch to its run's results. It is 0 after a full sweep.
    offset: usize,
    /// The columns whose results are kept.
    valid: StripColumns,
    /// Addresses of cache lines that the caller will need next. The inner loop prefetches one for
    /// every two vectors, so that the wait for memory overlaps with the work.
    pub prefetch_queue: Vec<usize>,
}

/// A range of columns, prepared for masking the rows of strips.
#[derive(Clone, Copy, Default)]
struct StripColumns {
    /// The first and the last strip of the range, each with the mask of its columns in the range.
    ends: [(usize, u16); 2],
}

impl StripColumns {
    /// Prepares the masks that select the columns of `area` in its first and last strips.
    fn of(area: Rect) -> Self {
        let strips = strips_over(area);
        let end = |strip: usize| (strip, halfword_of(area.x..area.right(), strip));
        Self { ends: [end(strips.start), end(strips.end.saturating_sub(1))] }
    }

    /// Returns the mask of the range's columns in `strip`, which must overlap the range.
    #[inline(always)]
    fn halfword_in(self, strip: usize) -> u16 {
        let [(first, first_halfword), (last, last_halfword)] = self.ends;
        let halfword = if strip == first { first_halfword } else { u16::MAX };
        if strip == last { last_halfword } else { halfword }
    }
}

/// Pairs each range of active rows ([`Run`]) with the byte offset of its patch, in the buffers
/// where all patches lie end to end.
#[inline(always)]
fn laid_out(runs: &[Run]) -> impl Iterator<Item = (Run, usize)> {
    runs.iter().scan(0, |end, &run| Some((run, std::mem::replace(end, *end + patch_bytes(run)))))
}

/// Returns the bytes that the patch for a range of active rows takes in each buffer, with its
/// margins above and below.
#[inline(always)]
fn patch_bytes(run: Run) -> usize {
    (run.rows() + 2 * SWEEP) * ROW_BYTES
}

/// Builds rows of a patch from the same rows of three adjacent strips: the middle strip's 16
/// columns, and 8 more on each side. Returns the even columns and the odd columns.
#[inline(always)]
fn widen_to_patch<V: Lanes>(left: V, own: V, right: V) -> [V; 2] {
    let from_left = in_every_row::<V>(0x000F);
    let from_right = in_every_row::<V>(0xF000);
    [
        from_left.choose(
            left.shift_right(4),
            from_right.choose(right.shift_left(12), own.shift_left(4)),
        ),
        from_left.choose(
            left.shift_right(12),
            from_right.choose(right.shift_left(4), own.shift_right(4)),
        ),
    ]
}

/// Drops the side margins from one vector of patch rows, and returns the middle 16 columns as strip
/// rows.
#[inline(always)]
pub fn middle<V: Lanes>(evens: &[u8], odds: &[u8]) -> V {
    drop_side_margins(V::load(evens), V::load(odds))
}

/// Does what [`middle`] does, for even and odd columns that are already in vectors.
#[inline(always)]
fn drop_side_margins<V: Lanes>(evens: V, odds: V) -> V {
    in_every_row::<V>(0x00FF).choose(evens.shift_right(4), odds.shift_left(4))
}

impl Patches {
    /// Takes one sweep of the sparse kernel over `runs`, which are the ranges of active rows of
    /// `sheet`. The new cells stay in these patches, and the sheet is unchanged. Each range must
    /// have at least [`SWEEP`] rows of the sheet above it.
    ///
    /// If a `comparison` is given, it must have kept the changes of the sweep before, and receives
    /// the differences between the two. This sweep then needs at least 5 generations, and the
    /// ranges of both sweeps must be sorted and must not overlap.
    pub fn step(
        &mut self,
        stepper: &CellStepper,
        sheet: &Sheet,
        runs: &[Run],
        sweep: Sweep,
        comparison: Option<&mut SweepComparison>,
    ) {
        self.offset = (SWEEP - sweep.generations) * ROW_BYTES;
        self.valid = StripColumns::of(sweep.valid);
        stepper.kernel.run(StepPatches { patches: self, stepper, sheet, runs, sweep, comparison });
    }

    /// Writes the results to the sheet, and adds the rows that changed to `active`. Returns whether
    /// any cell changed. `runs` must be the runs that were stepped. If a `comparison` is given, it
    /// keeps the changes, so that the next sweep can be compared with this one.
    pub fn write_back(
        &self,
        stepper: &CellStepper,
        sheet: &mut Sheet,
        runs: &[Run],
        active: &mut RowSet,
        comparison: Option<&mut SweepComparison>,
    ) -> bool {
        let mut has_changed = false;
        stepper.kernel.run(WriteBack {
            patches: self,
            sheet,
            runs,
            active,
            comparison,
            has_changed: &mut has_changed,
        });
        has_changed
    }

    /// Adds to `active` the rows in which the results differ from the sheet, without writing them.
    pub fn activate_changes(
        &self,
        stepper: &CellStepper,
        sheet: &Sheet,
        runs: &[Run],
        active: &mut RowSet,
    ) {
        stepper.kernel.run(ActivateChanges { patches: self, sheet, runs, active });
    }

    /// Pairs each run of a counted sweep with its counts: a 64-bit word for each four of its rows,
    /// in which byte `n` is the count after `n + 1` generations. `kind` is 0 for live cells and 1
    /// for changed cells. The slice goes on past the run's end, and the caller must ignore the
    /// excess.
    #[inline(always)]
    pub fn counts<'a>(
        &'a self,
        runs: &'a [Run],
        kind: usize,
    ) -> impl Iterator<Item = (Run, &'a [u8])> {
        laid_out(runs).map(move |(run, start)| (run, &self.counts[kind][start..]))
    }

    /// Returns the cells after the sweep, offset so that each range of active rows starts where its
    /// patch starts.
    #[inline(always)]
    fn results(&self) -> PatchResults<'_> {
        let [evens, odds] = &self.cells;
        let bytes = self.offset..evens.len().min(odds.len());
        PatchResults { evens: &evens[bytes.clone()], odds: &odds[bytes] }
    }
}
