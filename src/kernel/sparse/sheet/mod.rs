//! A sheet: a rectangle of cells that is stored as strips.
//!
//! `packed` converts between sheets and packed rows. `cuttings` copies from one sheet to another.

mod cuttings;
mod packed;

pub use self::cuttings::Cuttings;
use self::cuttings::{CutArea, InsertCuttings};
use self::packed::{PasteRows, ReadRows};
use crate::cells::{Bitmap, Point, Rect, Size};
use crate::kernel::lanes::{Lanes, Routine};
use crate::kernel::sparse::pool::Pool;
use crate::kernel::sparse::runs::{RowSet, Run, strips_over};
use crate::kernel::sparse::strip::*;
use crate::kernel::{Kernel, SWEEP};

/// A rectangle of cells in memory, usually a block with its margins, which the kernels step in
/// place. Its top-left cell is at (0, 0), and its memory is borrowed from a pool for `'m`.
pub struct Sheet<'m> {
    pub(in crate::kernel) strips: Strips<'m>,
    size: Size,
    kernel: Kernel,
}

/// A rectangle of packed rows to be pasted into a sheet.
#[derive(Clone, Copy)]
pub struct PackedArea<'a> {
    pub cells: &'a [u8],
    /// The bytes from the start of one row of `cells` to the start of the next.
    pub stride: usize,
    /// The rectangle to copy, relative to the first cell of `cells`.
    pub from: Rect,
    /// The point of the sheet that receives the rectangle's top-left cell.
    pub to: Point,
}

impl<'m> Sheet<'m> {
    /// Makes a sheet of dead cells. The pool's buffers must be at least [`strip_bytes`] long for
    /// the sheet's height.
    pub fn new(size: Size, kernel: Kernel, pool: &'m Pool<'m>) -> Self {
        Self {
            strips: Strips::new((size.width as usize).div_ceil(STRIP_WIDTH), pool),
            size,
            kernel,
        }
    }

    /// Returns the rectangle of all the sheet's cells, whose top-left is (0, 0).
    pub fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }

    /// Returns the strips that store the sheet's cells.
    pub fn strips(&self) -> &Strips<'m> {
        &self.strips
    }

    /// Returns to the pool the buffers of strips that have no live cell.
    pub fn release_dead(&mut self) {
        self.strips.release_dead();
    }

    /// Adds the live cells of `source` to the sheet. Cells that are already alive stay alive.
    pub fn paste(&mut self, source: PackedArea) {
        self.kernel.run(PasteRows { strips: &mut self.strips, source });
    }

    /// Copies `area` into packed rows of `stride` bytes, with its top-left at `to`. The destination
    /// must be all dead beforehand, because dead strips are skipped.
    pub fn read(&self, area: Rect, cells: &mut [u8], stride: usize, to: Point) {
        self.kernel.run(ReadRows { strips: &self.strips, area, cells, stride, to });
    }

    /// Copies `area` into the buffer `cuttings`, from which it can be [inserted](Self::insert) at
    /// `to` in another sheet. That is how a block updates its neighbours' margins.
    pub fn cut(&self, area: Rect, to: Point, cuttings: &mut Cuttings) {
        self.kernel.run(CutArea { strips: &self.strips, area, to, cuttings });
    }

    /// Overwrites rectangles of this sheet, usually its margins, with the cells that other sheets
    /// have [copied](Self::cut) into `cuttings`. The buffer is left empty.
    pub fn insert(&mut self, cuttings: &mut Cuttings) {
        self.kernel.run(InsertCuttings { strips: &mut self.strips, cuttings });
        cuttings.areas.clear();
        cuttings.groups.clear();
    }

    /// Adds to `active` every row that has a live cell, as if all live cells had just been born.
    pub fn activate_live(&self, active: &mut RowSet) {
        self.kernel.run(ActivateLive { sheet: self, active });
    }

    /// Appends to `lines` the addresses of the cache lines that a sweep of `runs` reads first, so
    /// that they can be prefetched.
    pub fn list_cache_lines(&self, runs: &[Run], lines: &mut Vec<usize>) {
        for run in runs {
            let own = usize::from(run.strip);
            for strip in [own.wrapping_sub(1), own, own + 1] {
                self.strips.list_lines(strip, run.rows_near(2 * SWEEP), lines);
            }
        }
    }

    /// Returns whether `area` may hold a live cell. Whole strips are tested, so a live cell just
    /// left or right of the area can also make this true.
    pub fn may_live_in(&self, area: Rect) -> bool {
        let rows = area.y as usize * ROW_BYTES..area.bottom() as usize * ROW_BYTES;
        let mut strips = strips_over(area).filter(|&strip| self.strips.has_buffer(strip));
        strips.any(|strip| self.strips.get(strip)[rows.clone()].iter().any(|&byte| byte != 0))
    }
}

/// Calls `work` with a temporary sheet that holds the cells of `bitmap`, whose size is `size`.
pub fn with_sheet(bitmap: &Bitmap, size: Size, kernel: Kernel, work: impl FnOnce(&mut Sheet)) {
    let strip = strip_bytes(size.height as usize);
    let mut memory = vec![0; strip * (size.width as usize).div_ceil(STRIP_WIDTH)];
    let pool = Pool::new(&mut memory, strip);
    let mut sheet = Sheet::new(size, kernel, &pool);
    let cells = bitmap.bytes();
    let stride = bitmap.stride();
    let from = sheet.area();
    sheet.paste(PackedArea { cells, stride, from, to: Point::default() });
    work(&mut sheet);
}

/// The routine behind [`Sheet::activate_live`].
struct ActivateLive<'a, 'm> {
    sheet: &'a Sheet<'m>,
    active: &'a mut RowSet,
}

impl Routine for ActivateLive<'_, '_> {
    /// Marks as active every row of the sheet that has a live cell, so that the next sweep computes
    /// it.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let Sheet { strips, size, .. } = self.sheet;
        for strip in (0..strips.count()).filter(|&strip| strips.has_buffer(strip)) {
            let groups = strips.get(strip).as_chunks().0;
            let mut activator = self.active.activator(strip, 0);
            for group in &groups[..(size.height as usize).div_ceil(GROUP_ROWS)] {
                activator.activate_changed::<V>(group);
            }
        }
    }
}
