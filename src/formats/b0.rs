//! How cells keep their meaning under a B0 rule, in which empty space comes alive.
//!
//! Golly never stores a live background. Its files hold the cells that differ from the background,
//! which are the complement of the true cells at the generations when the background is alive. A
//! [relative](Rule::relative) board holds the same, and any other board holds the true cells. Cells
//! that move from one kind to the other are complemented on the way.

use std::path::Path;

use crate::cells::{Edge, Point, Rect, Topology};
use crate::context::Context;
use crate::edit;
use crate::edit::Filling;
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::store::{Destination, Header, Snapshot, Store};

/// What the cells of an input stand for, if the board that is made of them has a B0 rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellMeaning {
    /// They differ from the background, as in Golly's formats and on a relative board.
    Relative,
    /// They are the true cells, as on any other board that has a B0 rule.
    True,
    /// The input does not say, so they suit a board of either kind as they are.
    Unstated,
}

impl CellMeaning {
    /// Returns the meaning of the cells of a board that has `rule`.
    pub fn under(rule: Rule) -> Self {
        if rule.is_relative() {
            Self::Relative
        } else if rule.fills_empty_space() {
            Self::True
        } else {
            Self::Unstated
        }
    }
}

/// Refuses to write a board that has true cells under a B0 rule, and dead edges, as Golly's bounded
/// plane. The outside of that plane comes alive with the background, whereas this board's never
/// does. Error messages call the output `name`.
pub fn check_edge(name: &Path, rule: Rule, grid: Topology) -> Result<()> {
    if !rule.fills_empty_space() || grid.edge() != Edge::Dead {
        return Ok(());
    }
    let reason = format_args!(
        "under the B0 rule {rule}, Golly's bounded plane is not edge dead: its outside comes alive \
         with the background, so the two give different cells"
    );
    let ways_out = format!(
        "use a .board or a format with no rule such as .pbm, or choose Golly's plane with the rule \
         {rule}{grid}"
    );
    Err(Error::refusal(name, reason).noting(ways_out))
}

/// Refuses to move relative cells from generation `from` to generation `to` if the background of
/// `rule` differs between the two, since the cells would then have another future. Error messages
/// call the input `name`.
pub fn check_keeps_background(name: &Path, rule: Rule, from: u64, to: u64) -> Result<()> {
    if rule.holds_complement(from) == rule.holds_complement(to) {
        return Ok(());
    }
    let reason = format_args!(
        "under the B0 rule {rule} the background is alive at odd generations only, so cells of \
         generation {from} cannot be given generation {to}"
    );
    Err(Error::refusal(name, reason).noting("step them by one generation first"))
}

/// Returns the words that say what a file with no rule holds, when it is written from a relative
/// board with this `rule`, `grid` and `generation`, and how to get that board back.
pub fn how_to_read_back(rule: Rule, grid: Topology, generation: u64) -> String {
    // A rule with a range has no suffix for the infinite plane.
    let settings = match grid.edge() {
        Edge::Grow => format!("the rule {rule}, edge grow"),
        _ => format!("the rule {rule}{grid}"),
    };
    format!(
        "the file holds the cells that differ from the background, so to get the same pattern \
         back, convert it with {settings} and generation {generation}"
    )
}

/// Creates a board with `header`, on which `area` holds the complement of that area of `source`.
pub fn complement(
    source: &Snapshot,
    area: Rect,
    header: Header,
    destination: Destination,
    context: &Context,
) -> Result<Store> {
    let filling = Filling {
        window: area,
        shift: Point::default(),
        is_negative: true,
        generation: source.info().generation,
    };
    let mut board = Store::create(destination, header, context)?;
    edit::fill_from(&mut board, source, filling, context)?;
    Ok(board)
}
