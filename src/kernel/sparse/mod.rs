//! Sheets, which hold a block's cells in memory, and the sparse kernel, which steps only the parts
//! of a sheet that are changing.
//!
//! The layout, from the smallest unit up:
//!
//! - A *halfword* is 16 bits. It holds 16 cells that lie side by side in one row.
//! - A *strip* is a column of halfwords, stored top to bottom: 16 cells wide and as tall as the
//!   sheet. A *group* is 32 consecutive rows of a strip, which is 64 bytes.
//! - A *sheet* is strips side by side. A strip in which nothing lives needs no memory.
//! - A *run* is a range of rows in one strip.
//! - A *patch* is a copy of a run with enough of the cells around it to step it on its own.
//!
//! ```text
//!     strip 0   strip 1   strip 2
//!   +---------+---------+---------+
//!   |    .....|.........|.....    |    # is a run
//!   |    .....|#########|.....    |    # and . together are its patch
//!   |    .....|#########|.....    |
//!   |    .....|.........|.....    |
//!   +---------+---------+---------+
//! ```
//!
//! A *sweep* copies the active runs into patches, steps them by up to six generations, and writes
//! the results back. The rows that changed are the active rows of the next sweep.
//!
//! - `strip` defines the bit layout, and `pool` supplies the memory for strips.
//! - `sheet` copies cells into and out of a sheet.
//! - `runs` records which rows are active, and turns them into runs.
//! - `patch` takes a sweep, and `tally` keeps the sheet's population up to date.
//! - `square` steps one fixed-size patch for HashLife, and `small` steps one small object.
//! - `square_sweep` takes a sweep of a plane that is kept as squares, with no sheet.

pub mod patch;
pub mod pool;
pub mod runs;
pub mod sheet;
pub mod small;
pub mod square;
pub mod square_sweep;
pub mod strip;
pub mod tally;
