//! The entry for lifeband's own board file in the list of formats. The store recognizes, reads and
//! writes boards, so this entry has only names and properties.

use crate::formats::descriptor::{CellLayout, FormatDescriptor};

/// Describes the board file for the list of formats.
pub const DESCRIPTOR: FormatDescriptor = FormatDescriptor {
    names: &["board"],
    title: "a board",
    layout: CellLayout::Blocks,
    states_rule: false,
    is_binary: true,
    clues: &[],
    confirm: None,
    read: None,
    read_size: None,
    writer: None,
};
