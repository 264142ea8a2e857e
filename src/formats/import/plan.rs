//! Where an input's cells go: the board that its heading and the user's wishes add up to.

use std::path::Path;

use super::Heading;
use crate::board::Header;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::RuleSpec;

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
}

impl Reshape {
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
    /// All of a bounded board. On the infinite plane, the input with its dead margins.
    pub view: Rect,
}

impl Plan {
    /// `live` must hold the live cells that survive cropping.
    pub fn new(name: &Path, heading: &Heading, live: Rect, reshape: &Reshape) -> Result<Self> {
        let refuse = |kind, cause: String| Error::new(kind, format!("{}: {cause}", name.display()));
        let usage = |cause| refuse(ErrorKind::Usage, cause);
        let spec = reshape.rule.unwrap_or_default();
        spec.check_agrees(reshape.size, reshape.edge).map_err(usage)?;
        let size = reshape.size.or(spec.grid.map(|(_, size)| size));
        let edge = (reshape.edge)
            .or(spec.edge())
            .or(heading.grid.map(|(edge, _)| edge))
            .unwrap_or(if size.is_some() { Edge::Dead } else { Edge::Grow });

        let whole = heading.grid.map(|(_, size)| Rect::at(Point::default(), size));
        let taken = match (reshape.rect, whole) {
            (Some(rect), Some(whole)) if !whole.contains(rect) => {
                let size = whole.size();
                return Err(usage(format!("--rect {rect} reaches outside this {size} board")));
            }
            (rect, _) => rect.or(whole).unwrap_or(heading.frame.union(live)),
        };
        // Each side is halved by itself, as Golly does it.
        let centre = |outer: u64, inner: u64| (outer / 2) as i64 - (inner / 2) as i64;
        let corner = reshape.at.unwrap_or(match size {
            Some(size) => {
                Point::new(centre(size.width, taken.width), centre(size.height, taken.height))
            }
            None if edge == Edge::Grow => taken.corner(),
            None => Point::default(),
        });
        let shift = Point::new(corner.x - taken.x, corner.y - taken.y);
        let view = match size {
            None if edge == Edge::Grow => Rect::at(corner, taken.size()),
            _ => Rect::at(Point::default(), size.unwrap_or(taken.size())),
        };
        if edge != Edge::Grow && view.is_empty() {
            return Err(usage(format!("an empty pattern needs a --size for edge {edge}")));
        }

        let rule = reshape.rule.map_or(heading.rule, |spec| spec.rule);
        let is_chosen = size.is_some() || reshape.rule.is_some() && rule.has_b0();
        let kind = if is_chosen { ErrorKind::Usage } else { ErrorKind::Data };
        let header =
            Header::standard(view.size(), rule, edge).map_err(|cause| refuse(kind, cause))?;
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
        let Size { width, height } = extent.size();
        let is_chosen = reshape.size.is_some()
            || reshape.at.is_some()
            || reshape.rule.is_some_and(|spec| spec.grid.is_some());
        let message = format!(
            "{}: the pattern does not fit the {width} by {height} grid: its live cells would cover \
             {live}; `lifeband convert` makes room with a larger --size, or crops with --rect",
            name.display()
        );
        Err(Error::new(if is_chosen { ErrorKind::Usage } else { ErrorKind::Data }, message))
    }
}
