//! Steps Conway's Game of Life on board files larger than RAM.
//!
//! A [`Board`] is a file that holds each cell's state before a step. Stepping writes the states
//! after it to free pages of the same file, and a small commit makes those current. So only the
//! parts that are changing take two bits per cell, and the file is a whole generation at every
//! moment, however the process ends. All work keeps within a memory budget. [`convert`] moves cells
//! between boards and other formats, and [`reference::step`] steps a small matrix in memory.
//!
//! ```
//! use lifeband::{Board, Edge, NewBoard, Options, Rect, Size};
//!
//! # let directory = tempfile::tempdir().unwrap();
//! # let path = directory.path().join("soup.board");
//! let options = Options::default().memory(64 << 20);
//! let soup = NewBoard::new(Size::new(1000, 1000)).edge(Edge::Torus).soup(0.5, 7);
//! let mut board = Board::create(&path, &soup, &options)?;
//! board.step_to(100)?;
//! println!("{} cells live", board.info().population);
//!
//! let corner = board.read_packed(Rect::new(0, 0, 8, 4))?;
//! assert_eq!(corner.size(), Size::new(8, 4));
//! # Ok::<(), lifeband::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Work without a file | [`Board::in_memory`], [`Board::set`], [`Board::write`] |
//! | Read and write more than two states | [`Board::read_states`], [`Board::write_states`] |
//! | Record statistics and snapshots | [`Step`] |
//! | Draw statistics | [`Plot`] |
//! | Find a lifespan and a period | [`Board::settle`] |
//! | Settle many soups, and count their objects | [`Soups`] |
//! | Read beside a job | [`Board::watch`] |
//! | Step from file to file, safe to retry | [`Job`] |
//! | Step many boards of one size | [`StackStep`] |
//! | Hear of progress, or cancel | [`Options`] |
//!
//! The default feature `cli` builds the `lifeband` command, which uses only this API. A program
//! that wants only the library can turn it off.

// Each folder uses only those below it. `docs/architecture.md` says what each must never know.
#[cfg(feature = "viewer")]
mod viewer;

mod api;

mod jobs;

mod render;

mod objects;

mod formats;

mod engine;

mod hashlife;

mod edit;

mod store;

mod context;

mod files;

mod kernel;

mod rule;

mod cells;

mod error;

#[cfg(test)]
mod testing;

pub use api::{Board, Cells, Comparison, Difference, Input, Job, Settle, Step, process};
pub use api::{Stack, StackStep, StateMatrix};
pub use cells::{Edge, Point, Rect, Size, StackShape, Turn, parse_count};
pub use context::Unit;
pub use edit::PlaceMode;
pub use engine::{Engine, Sample};
pub use error::{Cause, Error, ErrorKind, Result};
pub use formats::{Format, LiveColour};
pub use jobs::estimate::Estimate;
pub use jobs::recording::{Animated, Animation, SnapshotFiles};
pub use jobs::soups::{Haul, HaulObject, SoupRow, Soups};
pub use jobs::stack::file::StackInfo;
pub use jobs::stats::{Column, Plot, Plotted, Schedule, StatsFile};
pub use jobs::step::Stepped;
pub use jobs::{Cluster, Conversion, DensityMap, Layout, NewBoard, Options, Picture, Progress};
pub use jobs::{Stage, convert, salvage};
pub use kernel::reference;
pub use objects::census::{CellCounts, Census, Found, ObjectCount};
pub use objects::settle::Settling;
pub use render::{Drawing, DrawingStyle};
pub use rule::{Rule, RuleSpec};
pub use store::Info;
#[cfg(feature = "viewer")]
pub use viewer::Viewer;
#[cfg(all(fuzzing, feature = "viewer"))]
pub use viewer::fuzzing;
