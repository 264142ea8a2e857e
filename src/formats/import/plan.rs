//! Where an input's cells go: the board that its heading and the user's wishes add up to.

use std::path::Path;

use super::Heading;
use crate::cells::{Axis, Edge, Point, Rect, Size, Surface, Topology};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::rule::RuleSpec;
use crate::store::Header;

/// How a board is to differ from the input that it is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reshape {
    /// Keep only these cells.
    pub rect: Option<Rect>,
    /// Centre the input on a board of this size.
    pub size: Option<Size>,
    /// Put the input's top-left here instead.
    pub at: Option<Point>,
    /// Use this rule, and the size and edge of any grid that it names.
    pub rule: Option<RuleSpec>,
    /// Use this edge.
    pub edge: Option<Edge>,
    /// Swap dead and alive, within the input's rectangle.
    pub invert: bool,
    /// Give it this generation.
    pub generation: Option<u64>,
}

impl Reshape {
    /// Whether it takes a part of the input, and says nothing of that part's edge or size.
    pub fn is_only_a_crop(&self) -> bool {
        let edge = self.edge.or(self.rule.and_then(|spec| spec.edge()));
        self.rect.is_some() && self.size.is_none() && edge.is_none()
    }

    /// Whether its rectangle goes on across a seam of `grid`.
    pub fn crosses_a_seam_of(&self, grid: Surface) -> bool {
        let is_beyond = self.rect.is_some_and(|rect| grid.clip(rect) != Some(rect));
        is_beyond && !Topology::from(grid).has_walls()
    }

    /// Checks values from a caller of the library, before any arithmetic is done on them.
    pub fn check(&self) -> Result<()> {
        let sized = self.size.map(|size| Rect::at(Point::default(), size));
        let placed = self.at.map(|at| Rect::at(at, Size::new(1, 1)));
        let mut rects = [self.rect, sized, placed].into_iter().flatten();
        match rects.find(|rect| rect.is_empty() || !rect.is_in_range()) {
            Some(rect) => Err(Error::usage(format_args!(
                "the rectangle {rect} is empty, or reaches more than 2^60 from the origin"
            ))),
            None => Ok(()),
        }
    }
}

/// A new board, and how the input lies on it.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub header: Header,
    /// What to add to a cell's place in the input.
    pub shift: Point,
    /// All of a bounded board. Where it has no end, the input with its dead margins.
    pub view: Rect,
}

impl Plan {
    /// `live` must hold the live cells that survive cropping.
    pub fn new(name: &Path, heading: &Heading, live: Rect, reshape: &Reshape) -> Result<Self> {
        let refuse = |kind, cause: String| Error::new(kind, format!("{}: {cause}", name.display()));
        let usage = |cause| refuse(ErrorKind::Usage, cause);
        let spec = reshape.rule.unwrap_or_default();
        spec.check_agrees(reshape.size, reshape.edge).map_err(usage)?;
        let own = heading.grid;
        if let Some(rect) = reshape.rect {
            let topology = Topology::from(own);
            let size = if topology.is_endless() { own.to_string() } else { own.size().to_string() };
            if topology.walls(rect).is_some() {
                return Err(usage(format!(
                    "the rectangle {rect} reaches outside this {size} board"
                ))
                .because(Cause::OffBoard));
            } else if topology.overlaps_itself(rect) {
                return Err(usage(format!(
                    "the rectangle {rect} meets itself across a seam of this {size} board"
                ))
                .because(Cause::OffBoard));
            }
        }
        let taken = reshape.rect.unwrap_or(own.around(heading.frame.union(live)));
        let inherited = match reshape.size {
            Some(_) if own.edge() == Edge::Grow => Edge::Dead.into(),
            Some(_) => own.joining(),
            None => own.joining().for_cutting(taken.size()),
        };
        let joining = spec.joining(reshape.edge, inherited);

        // A side of 0 has not been asked for.
        let asked = reshape.size.unwrap_or(spec.grid.unwrap_or_default().size());
        // Where the input starts along an axis, and the start and length of the view.
        let lay = |axis: Axis, start: i64, at: Option<i64>| {
            let (side, length) = (axis.of(asked), axis.of(taken.size()));
            match side {
                0 if joining.is_endless_along(axis) => {
                    (at.unwrap_or(start), at.unwrap_or(start), length)
                }
                0 => (at.unwrap_or(0), 0, length),
                // Each side is halved by itself, as Golly does it.
                _ => (at.unwrap_or((side / 2) as i64 - (length / 2) as i64), 0, side),
            }
        };
        let (left, x, width) = lay(Axis::X, taken.x, reshape.at.map(|at| at.x));
        let (top, y, height) = lay(Axis::Y, taken.y, reshape.at.map(|at| at.y));
        let (shift, view) =
            (Point::new(left - taken.x, top - taken.y), Rect::new(x, y, width, height));
        let lacks = |axis: Axis| axis.of(view.size()) == 0 && !joining.is_endless_along(axis);
        if lacks(Axis::X) || lacks(Axis::Y) {
            return Err(usage(format!("an empty pattern needs a size for edge {}", joining.edge))
                .because(Cause::NeedsSize));
        }

        let rule = reshape.rule.map_or(heading.rule, |spec| spec.rule);
        let is_chosen = asked != Size::default()
            || reshape.rule.is_some()
            || joining.edge != own.edge() && !rule.has_b0();
        let kind = if is_chosen { ErrorKind::Usage } else { ErrorKind::Data };
        let header =
            Header::standard(view.size(), rule, joining).map_err(|cause| refuse(kind, cause))?;
        Ok(Self { header, shift, view })
    }

    /// Fails if any of the input's `live` cells would fall off the board.
    pub fn check_fit(&self, name: &Path, live: Rect, reshape: &Reshape) -> Result<()> {
        // A growing board holds anything, but a size that was asked for still binds.
        let extent = if reshape.size.is_some() { self.view } else { self.header.grid.extent() };
        let live = live.shifted(self.shift.x, self.shift.y);
        if extent.contains(live) {
            return Ok(());
        }
        if !live.is_in_range() {
            return Err(Error::usage(format_args!(
                "{}: its cells would lie more than 2^60 from the origin",
                name.display()
            )));
        }
        let (surface, Size { width, height }) =
            (self.header.grid.topology().surface(), extent.size());
        let is_endless = reshape.size.is_none() && surface.joining().is_endless();
        let grid = if is_endless { surface.to_string() } else { format!("{width} by {height}") };
        let is_chosen = reshape.size.is_some()
            || reshape.at.is_some()
            || reshape.rule.is_some_and(|spec| spec.edge().is_some_and(|edge| edge != Edge::Grow));
        let message = format!(
            "{}: the pattern does not fit the {grid} grid: its live cells would cover \
             {live}",
            name.display()
        );
        let kind = if is_chosen { ErrorKind::Usage } else { ErrorKind::Data };
        Err(Error::new(kind, message).because(Cause::DoesNotFit))
    }
}
