//! Cells that a scratch board holds in some compact form, in place of blocks.

use std::any::Any;
use std::path::Path;

use crate::cells::Rect;
use crate::context::Context;
use crate::error::Result;
use crate::store::{BlockRange, Entry, Grid};

/// Cells that are drawn a block at a time, when a reader asks for that block. They may be far too
/// many to store, so they are *expanded* into stored blocks only if the board is to be changed.
///
/// The code that made them can get its own type back through [`Any`].
pub trait DrawnCells: Any + Send + Sync {
    /// Returns the file that the cells come from, for messages.
    fn name(&self) -> &Path;

    /// Returns the number of live cells.
    fn population(&self) -> u64;

    /// Returns the smallest rectangle around the live cells.
    fn bounds(&self) -> Rect;

    /// Returns the smallest rectangle around the live cells of `area`.
    fn bounds_within(&self, area: Rect, context: &Context) -> Result<Rect>;

    /// Estimates, erring upwards, how many blocks of `grid` have live cells.
    fn most_entries(&self, grid: &Grid) -> u64;

    /// Lists the blocks in `range` that have live cells, in reading order.
    fn entries(
        &self,
        grid: Grid,
        range: BlockRange,
    ) -> Box<dyn Iterator<Item = Result<Entry>> + '_>;

    /// Writes the live cells of `area` into `cells`, which holds rows of `stride` bytes at one bit
    /// for each cell. Bits that are already set stay set.
    fn draw(&self, area: Rect, cells: &mut [u8], stride: usize) -> Result<()>;

    /// Estimates the least disk space that the cells of `area` would take as stored blocks.
    fn disk_bytes_in(&self, area: Rect) -> Result<u64>;

    /// Fails if `area` has too much life to be handled block by block. The error names `file`.
    fn check_expandable(&self, area: Rect, file: &Path) -> Result<()>;
}
