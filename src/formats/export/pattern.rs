//! Prepares cells for Golly's formats, which name a grid, use Golly's coordinates, and under a B0
//! rule may hold the complement of the cells.

use std::path::Path;

use super::BoardPart;
use crate::cells::{Point, Rect, Size, Topology};
use crate::error::{Cause, Error, Result};
use crate::formats::b0;
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Snapshot};

/// Golly shortens a longer side of a bounded grid to this, and does not say so.
const LONGEST_GRID_SIDE: u64 = 2_000_000_000;

/// How much of a board is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExportScope {
    /// The whole board is written, with its own grid.
    Whole,
    /// A rectangle of the board is written. Its sides never joined each other, so it is put on the
    /// infinite plane.
    Crop,
}

/// The cells and facts that go into an RLE or macrocell file.
pub struct GollyPattern<'a> {
    /// The cells as the board has them.
    on_board: BoardPart<'a>,
    /// A scratch board with the complement of the true cells, if that is what Golly expects.
    complement: Option<Snapshot>,
    pub rule: Rule,
    pub grid: Topology,
    pub generation: u64,
    /// The top-left corner of the written area, in Golly's coordinates.
    pub position: Point,
}

impl<'a> GollyPattern<'a> {
    /// Prepares the cells, and refuses a grid that Golly would misread. Error messages call the
    /// output `name`.
    pub fn new(part: BoardPart<'a>, scope: ExportScope, name: &Path) -> Result<Self> {
        let BoardPart { board, area, context, .. } = part;
        let info = board.info();
        let grid = match scope {
            ExportScope::Whole => info.topology(),
            ExportScope::Crop => Topology::default(),
        };
        Self::check_grid(name, info.rule, grid)?;

        let mut complement = None;
        if info.rule.has_live_background(info.generation) {
            let inside = info.topology().clip(area).unwrap_or_default();
            let copy =
                b0::complement(board, inside, board.header(), Destination::Scratch, context)?;
            complement = Some(copy.into_snapshot());
        }
        Ok(Self {
            on_board: part,
            complement,
            rule: info.rule,
            grid,
            generation: info.generation,
            position: position_in_golly(area, info.topology(), scope),
        })
    }

    /// Refuses a grid on which Golly would step to other cells than lifeband does.
    pub fn check_grid(name: &Path, rule: Rule, grid: Topology) -> Result<()> {
        b0::check_edge(name, rule, grid)?;
        let Size { width, height } = grid.size();
        let least_side = rule.least_side();
        if [width, height].iter().any(|side| (1..least_side).contains(side)) {
            let reason = format!(
                "Golly would enlarge the grid {grid}, since under a rule of range {} its least \
                 side is {least_side}",
                rule.range()
            );
            return Err(Error::refusal(name, reason)
                .noting("use a .board, or a format with no rule such as .npy"));
        }
        if width.max(height) > LONGEST_GRID_SIDE {
            let reason = format!(
                "Golly would shrink the grid {grid}, since its limit for a side is \
                 {LONGEST_GRID_SIDE}"
            );
            return Err(Error::refusal(name, reason).because(Cause::GridTooLargeForGolly));
        }
        Ok(())
    }

    /// Returns the cells to write, which are the complement if Golly expects that.
    pub fn part(&self) -> BoardPart<'_> {
        let board = self.complement.as_ref().unwrap_or(self.on_board.board);
        BoardPart { board, ..self.on_board }
    }

    /// Returns the cell of the board that Golly calls 0,0.
    pub fn origin(&self) -> Point {
        let area = self.on_board.area;
        Point::new(area.x - self.position.x, area.y - self.position.y)
    }

    /// Returns the rule together with the grid, which prints as in `B3/S23:T64,48`.
    pub fn spec(&self) -> RuleSpec {
        RuleSpec { rule: self.rule, grid: Some(self.grid) }
    }
}

/// Returns the top-left corner of `area` in Golly's coordinates. The area is cut from a board on
/// `grid`.
pub fn position_in_golly(area: Rect, grid: Topology, scope: ExportScope) -> Point {
    let along = |side: u64, start: i64| match scope {
        // Along an endless axis the cells keep their places.
        _ if side == 0 => start,
        // Golly counts from the middle of a bounded grid.
        ExportScope::Whole => -((side / 2) as i64),
        ExportScope::Crop => 0,
    };
    Point::new(along(grid.size().width, area.x), along(grid.size().height, area.y))
}
