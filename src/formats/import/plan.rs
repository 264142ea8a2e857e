//! Works out the new board's size, rule and edge, and where the input's cells go on it, from what
//! the file states and what the user asks for.

use std::path::Path;

use super::Heading;
use crate::cells::{Axis, Edge, Point, Rect, Size, Topology};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::formats::b0::{self, CellMeaning};
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Header};

/// How a board is to differ from the input that it is made of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reshape {
    /// The rectangle of the input to keep.
    pub rect: Option<Rect>,
    /// The size of the new board, on which the input is centred.
    pub size: Option<Size>,
    /// Where the input's top-left corner goes, in place of centring it.
    pub at: Option<Point>,
    /// The rule of the new board. Any grid that it names also gives the size and the edge.
    pub rule: Option<RuleSpec>,
    /// The edge of the new board.
    pub edge: Option<Edge>,
    /// Whether to swap dead and alive within the input's rectangle.
    pub invert: bool,
    /// The generation of the new board.
    pub generation: Option<u64>,
    /// Whether only the cells of the new board are wanted, so that it may have dead edges if the
    /// rule cannot run with those that it inherits.
    pub is_edge_unused: bool,
}

impl Reshape {
    /// Returns whether this takes a part of the input, and says nothing of that part's edge or
    /// size.
    pub fn is_only_a_crop(&self) -> bool {
        let edge = self.edge.or(self.rule.and_then(|spec| spec.edge()));
        self.rect.is_some() && self.size.is_none() && edge.is_none()
    }

    /// Returns whether the rectangle to keep continues across a seam of `grid`.
    pub fn crosses_a_seam_of(&self, grid: Topology) -> bool {
        let is_beyond = self.rect.is_some_and(|rect| grid.clip(rect) != Some(rect));
        is_beyond && !grid.has_walls()
    }

    /// Returns the rule of the new board, which has `edge`, when the input is a board with the rule
    /// `own`.
    pub fn rule_of_copy(&self, own: Rule, edge: Edge) -> Rule {
        self.rule_for(own, CellMeaning::under(own), edge)
    }

    /// Returns the rule of the new board, which has `edge`. The input has the rule `own`, and cells
    /// with this `meaning`. Relative cells stay so between dead edges.
    fn rule_for(&self, own: Rule, meaning: CellMeaning, edge: Edge) -> Rule {
        let rule = self.rule.unwrap_or(own.into()).rule_on(edge);
        if meaning == CellMeaning::Relative { rule.relative().on_edge(edge) } else { rule }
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
pub struct ImportPlan {
    /// The geometry and rule of the new board.
    pub header: Header,
    /// What to add to a cell's position in the input to get its position on the board.
    pub shift: Point,
    /// The part of the board to show. Along a bounded axis that is the whole board, and along an
    /// endless axis it is the input with its dead border.
    pub view: Rect,
    /// The part of the board that must be complemented once the cells are on it, so that they keep
    /// their meaning under a B0 rule.
    pub complemented: Option<Rect>,
}

impl ImportPlan {
    /// Plans the board for an input that messages call `name`. `live` must hold all of the live
    /// cells that survive cropping, and `meaning` is what they stand for under a B0 rule.
    pub fn new(
        name: &Path,
        heading: &Heading,
        meaning: CellMeaning,
        live: Rect,
        reshape: &Reshape,
    ) -> Result<Self> {
        let refuse =
            |kind, reason: String| Error::new(kind, format!("{}: {reason}", name.display()));
        let usage = |reason| refuse(ErrorKind::Usage, reason);
        let spec = reshape.rule.unwrap_or_default();
        spec.check_agrees(reshape.size, reshape.edge).map_err(usage)?;
        // Refuse a rectangle to keep that does not lie on the input's grid.
        let input_grid = heading.grid;
        if let Some(rect) = reshape.rect {
            let size = if input_grid.is_endless() {
                input_grid.to_string()
            } else {
                input_grid.size().to_string()
            };
            if input_grid.walls(rect).is_some() {
                return Err(usage(format!(
                    "the rectangle {rect} reaches outside this {size} board"
                ))
                .because(Cause::OffBoard));
            } else if input_grid.overlaps_itself(rect) {
                return Err(usage(format!(
                    "the rectangle {rect} meets itself across a seam of this {size} board"
                ))
                .because(Cause::OffBoard));
            }
        }
        // Choose the new board's edges. They follow the input's, unless the user asks for others.
        let kept = reshape.rect.unwrap_or(input_grid.around(heading.frame.union(live)));
        let inherited = match reshape.size {
            Some(_) if input_grid.edge() == Edge::Grow => Edge::Dead.into(),
            Some(_) => input_grid.joining(),
            None => input_grid.joining().for_cutting(kept.size()),
        };
        let joining = spec.joining(reshape.edge, inherited);

        // A side of 0 has not been asked for.
        let asked = reshape.size.unwrap_or(spec.grid.unwrap_or_default().size());
        // Along one axis, this returns where the input starts on the board, where the view starts,
        // and the view's length.
        let place_along = |axis: Axis, start: i64, at: Option<i64>| {
            let side = axis.of(asked);
            let length = axis.of(kept.size());
            match side {
                0 if joining.is_endless_along(axis) => {
                    (at.unwrap_or(start), at.unwrap_or(start), length)
                }
                0 => (at.unwrap_or(0), 0, length),
                // Each side is halved by itself, as Golly does it.
                _ => (at.unwrap_or((side / 2) as i64 - (length / 2) as i64), 0, side),
            }
        };
        let (left, x, width) = place_along(Axis::X, kept.x, reshape.at.map(|at| at.x));
        let (top, y, height) = place_along(Axis::Y, kept.y, reshape.at.map(|at| at.y));
        let shift = Point::new(left - kept.x, top - kept.y);
        let view = Rect::new(x, y, width, height);
        // Refuse a board that cannot exist.
        let lacks_size = |axis: Axis| axis.of(view.size()) == 0 && !joining.is_endless_along(axis);
        if lacks_size(Axis::X) || lacks_size(Axis::Y) {
            return Err(usage(format!("an empty pattern needs a size for edge {}", joining.edge))
                .because(Cause::NeedsSize));
        }

        let rule = reshape.rule_for(heading.rule, meaning, joining.edge);
        // A board that cannot exist is the user's fault if the user chose its shape or its rule.
        let is_chosen =
            asked != Size::default() || reshape.rule.is_some() || joining.edge != input_grid.edge();
        let kind = if is_chosen { ErrorKind::Usage } else { ErrorKind::Data };
        let topology =
            Topology::new(joining, view.size()).map_err(|reason| refuse(kind, reason))?;
        let joining = match rule.check_family_runs_on(topology) {
            Ok(()) => joining,
            Err(_) if reshape.is_edge_unused => Edge::Dead.into(),
            Err(reason) => return Err(usage(reason).because(Cause::EdgeUnsuitable)),
        };
        let header =
            Header::standard(view.size(), rule, joining).map_err(|reason| refuse(kind, reason))?;

        let generations = [heading.generation, reshape.generation.unwrap_or(heading.generation)];
        let input_area = header.grid.topology().clip(kept.shifted(shift.x, shift.y));
        let complemented = area_to_complement(name, meaning, rule, generations, view, input_area)?;
        Ok(Self { header, shift, view, complemented })
    }

    /// Returns where to put the input's cells, for a board that is to end up at `destination`.
    /// Cells that are still to be complemented go to a scratch board.
    pub fn first_destination<'a>(&self, destination: Destination<'a>) -> Destination<'a> {
        if self.complemented.is_some() { Destination::Scratch } else { destination }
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
        let topology = self.header.grid.topology();
        let Size { width, height } = extent.size();
        let is_endless = reshape.size.is_none() && topology.joining().is_endless();
        let grid = if is_endless { topology.to_string() } else { format!("{width} by {height}") };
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

/// Returns the part of a new board with `rule` that must be complemented, so that cells with this
/// `meaning` keep it as they go `from` the input's generation `to` the board's. The input covers
/// `input_area` of the board's `view`. A change of generation that would give a relative board
/// another background is refused.
fn area_to_complement(
    name: &Path,
    meaning: CellMeaning,
    rule: Rule,
    [from, to]: [u64; 2],
    view: Rect,
    input_area: Option<Rect>,
) -> Result<Option<Rect>> {
    if meaning != CellMeaning::Unstated {
        b0::check_keeps_background(name, rule, from, to)?;
    }
    Ok(match meaning {
        // The input's background fills the whole board, whereas its true cells end at its sides.
        CellMeaning::Relative if rule.has_live_background(from) => Some(view),
        CellMeaning::True if rule.holds_complement(from) => input_area,
        _ => None,
    })
}
