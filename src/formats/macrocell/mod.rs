//! Golly's macrocell format: a quadtree whose equal squares are written once.
//!
//! ```text
//! [M2]
//! #R B3/S23
//! .*$..*$***$     node 1: a leaf of 8 by 8 cells
//! 4 1 0 0 1       node 2: a square of side 2^4, from its four quarters; 0 is empty
//! ```
//!
//! A tiny file can describe a vast area, so each node is measured as it is read, and a scratch
//! board on the infinite plane keeps the tree as it is.
//!
//! `read.rs` and `write.rs` handle two states. `read_states.rs` and `write_states.rs` add what more
//! states need. Such a tree is always expanded, since a board can keep only a two-state one.

mod read;
mod read_states;
mod write;
mod write_states;

use crate::formats::descriptor::{
    CellLayout, FormatClue, FormatDescriptor, FormatWriter, StateWriter, WriteFunction,
};
use crate::formats::import::strip_prefix;
use crate::rule::{Family, Rule};
pub use read::read_rule;

/// Describes macrocell for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["mc", "macrocell"],
    title: "macrocell",
    layout: CellLayout::LiveCells,
    states_rule: true,
    is_binary: false,
    clues: &[FormatClue::Signature(|line| strip_prefix(line, "[M2]").is_some())],
    confirm: None,
    read: Some(|scanner, sink, _| read::read(scanner, sink)),
    read_size: None,
    writer: Some(FormatWriter {
        state_writer: Some(StateWriter {
            write: WriteFunction::Golly(write_states::write),
            most_bytes: write_states::most_bytes,
        }),
        most_scratch_bytes: write::most_scratch_bytes,
        ..FormatWriter::new(WriteFunction::Golly(write::write), write::most_bytes)
    }),
};

/// Returns whether Golly can read a macrocell file under `rule`. It runs the rules of longer ranges
/// without a quadtree.
pub fn suits(rule: Rule) -> bool {
    matches!(rule.family(), Family::Nearest(_))
}
