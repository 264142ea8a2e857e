//! Cells as Golly's formats hold them: on a grid, in Golly's coordinates, and at times complemented.

use std::path::Path;

use super::Picture;
use crate::cells::{Point, Rect, Size, Surface};
use crate::error::{Cause, Error, Result};
use crate::formats::b0;
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Snapshot};

/// Golly shortens a longer side of a bounded grid to this, and does not say so.
const LONGEST_GRID_SIDE: u64 = 2_000_000_000;

/// How much of a board is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    /// All of it, on its own grid.
    Whole,
    /// A rectangle, whose sides never joined each other. It lies on the infinite plane.
    Crop,
}

/// What an RLE or macrocell file says.
pub struct GollyPattern<'a> {
    true_cells: Picture<'a>,
    /// A scratch board with their complement, if that is what Golly expects.
    complement: Option<Snapshot>,
    pub rule: Rule,
    pub grid: Surface,
    pub generation: u64,
    /// The top-left of the picture's area, in Golly's coordinates.
    pub position: Point,
}

impl<'a> GollyPattern<'a> {
    /// Messages call the output `name`.
    pub fn new(picture: Picture<'a>, coverage: Coverage, name: &Path) -> Result<Self> {
        let Picture { board, area, context, .. } = picture;
        let info = board.info();
        let grid = match coverage {
            Coverage::Whole => info.surface(),
            Coverage::Crop => Surface::default(),
        };
        Self::check_grid(name, info.rule, grid)?;

        let mut complement = None;
        if info.rule.has_live_background(info.generation) {
            let inside = info.surface().clip(area).unwrap_or_default();
            let copy =
                b0::complement(board, inside, board.header(), Destination::Scratch, context)?;
            complement = Some(copy.into_snapshot());
        }
        Ok(Self {
            true_cells: picture,
            complement,
            rule: info.rule,
            grid,
            generation: info.generation,
            position: position_in_golly(area, info.surface(), coverage),
        })
    }

    /// Refuses a grid on which Golly would not give our cells.
    pub fn check_grid(name: &Path, rule: Rule, grid: Surface) -> Result<()> {
        b0::check_edge(rule, grid.edge()).map_err(|cause| {
            Error::refusal(name, cause)
                .noting("use a .board, or a format with no rule such as .pbm")
        })?;
        let Size { width, height } = grid.size();
        if width.max(height) > LONGEST_GRID_SIDE {
            let reason = format!(
                "Golly would shrink the grid {grid}, since its limit for a side is {LONGEST_GRID_SIDE}"
            );
            return Err(Error::refusal(name, reason).because(Cause::GridTooLargeForGolly));
        }
        Ok(())
    }

    /// The cells to write.
    pub fn picture(&self) -> Picture<'_> {
        let board = self.complement.as_ref().unwrap_or(self.true_cells.board);
        Picture { board, ..self.true_cells }
    }

    /// The rule with the grid's suffix.
    pub fn spec(&self) -> RuleSpec {
        RuleSpec { rule: self.rule, grid: Some(self.grid) }
    }
}

/// Where Golly is to have the top-left of `area`, which is cut from a board on `grid`.
pub fn position_in_golly(area: Rect, grid: Surface, coverage: Coverage) -> Point {
    let along = |side: u64, start: i64| match coverage {
        // Along an endless axis the cells keep their places.
        _ if side == 0 => start,
        // Golly counts from the middle of a bounded grid.
        Coverage::Whole => -((side / 2) as i64),
        Coverage::Crop => 0,
    };
    Point::new(along(grid.size().width, area.x), along(grid.size().height, area.y))
}
