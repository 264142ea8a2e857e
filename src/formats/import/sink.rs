//! Where readers put their cells. It measures them, and paints them once it knows the board.

use std::path::Path;
use std::sync::Arc;

use super::plan::Plan;
use super::{Heading, Reshape};
use crate::cells::{Edge, Point, Rect};
use crate::context::Context;
use crate::edit::BoardPainter;
use crate::error::{Cause, Error, Result};
use crate::formats::Format;
use crate::hashlife::quadtree::Quadtree;
use crate::store::{Destination, Span, Store};

/// What a reader expects of the cells to come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// A rectangle that holds the live ones.
    pub area: Rect,
    /// The disk space to insist on, where a small file may describe many of them.
    pub bytes: u64,
}

/// The receiving end of one pass over an input.
pub struct Sink<'a> {
    name: &'a Path,
    format: Format,
    reshape: &'a Reshape,
    destination: Destination<'a>,
    context: &'a Context,
    /// Around the live cells so far, after cropping.
    live: Rect,
    /// How many of them came as long runs, by which a small file can fill a large disk.
    cells_in_runs: u64,
    /// `None` while only measuring.
    painting: Option<Painting<'a>>,
    /// Where the board is put when it is started.
    board: Option<&'a mut Option<Store>>,
    /// The cells, if they are not to be painted.
    tree: Option<Quadtree>,
}

struct Painting<'a> {
    canvas: BoardPainter<'a>,
    plan: Plan,
    /// The cells that the plan allows for.
    expected: Rect,
}

/// How a pass ended.
pub enum Outcome {
    /// With a tree, the board is to take that for its cells.
    Painted(Plan, Option<Arc<Quadtree>>),
    /// The cells came unannounced, or not as announced. This is what they were.
    Measured(Forecast),
    /// The rectangle to keep crosses a seam, so it must be cut from the whole board.
    Wraps,
}

impl<'a> Sink<'a> {
    pub fn new(
        name: &'a Path,
        format: Format,
        reshape: &'a Reshape,
        destination: Destination<'a>,
        board: &'a mut Option<Store>,
        context: &'a Context,
    ) -> Self {
        let live = Rect::default();
        Self {
            name,
            format,
            reshape,
            destination,
            context,
            live,
            cells_in_runs: 0,
            painting: None,
            board: Some(board),
            tree: None,
        }
    }

    /// The name of the input, for messages.
    pub fn name(&self) -> &'a Path {
        self.name
    }

    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Whether the user has chosen a rule, so that the file's does not matter.
    pub fn replaces_rule(&self) -> bool {
        self.reshape.rule.is_some()
    }

    /// The part of `area` that survives cropping. A reader may leave out the rest.
    #[inline]
    pub fn wanted(&self, area: Rect) -> Option<Rect> {
        area.intersection(self.reshape.rect.unwrap_or(area))
    }

    /// Starts the board, so that this pass can paint it. Only the first call counts.
    pub fn expect(&mut self, heading: &Heading, forecast: Forecast) -> Result<()> {
        if let Some(board) =
            self.board.take().filter(|_| !self.reshape.crosses_a_seam_of(heading.grid))
        {
            let expected = self.wanted(forecast.area).unwrap_or_default();
            let plan = Plan::new(self.name, heading, expected, self.reshape)?;
            let is_complemented = heading.is_complemented(self.format, self.reshape);
            let destination = if is_complemented { Destination::Scratch } else { self.destination };
            let board = board.insert(Store::create(destination, plan.header, self.context)?);
            let canvas = BoardPainter::new(board.begin()?, forecast.bytes, self.context)?;
            self.painting = Some(Painting { canvas, plan, expected });
        }
        Ok(())
    }

    /// [`expect`](Self::expect) for a file that holds every cell of its grid.
    pub fn expect_matrix(&mut self, heading: &Heading) -> Result<()> {
        let size = heading.grid.size();
        self.expect(heading, Forecast { area: Rect::at(Point::default(), size), bytes: 0 })
    }

    /// Whether a tree whose live cells span `area` can stand in for the board's blocks.
    pub fn can_keep_tree(&self, heading: &Heading, area: Rect) -> Result<bool> {
        Ok(matches!(self.destination, Destination::Scratch)
            && !self.reshape.crosses_a_seam_of(heading.grid)
            && Plan::new(self.name, heading, area, self.reshape)?.header.grid.edge() == Edge::Grow)
    }

    /// Takes all of the cells at once.
    pub fn keep_tree(&mut self, heading: &Heading, mut tree: Quadtree) -> Result<()> {
        if let Some(rect) = self.reshape.rect.filter(|rect| !rect.contains(tree.bounds())) {
            tree = tree.cropped(rect, self.context)?;
        }
        if tree.root.population > u64::MAX.into() {
            let cause = format!("its population, {}, is past 2^64", tree.root.population);
            return Err(Error::data(self.name, cause).because(Cause::TooLarge));
        }
        self.expect(heading, Forecast { area: tree.bounds(), bytes: 0 })?;
        self.measure(tree.bounds()).map(|()| self.tree = Some(tree))
    }

    /// Takes the live cells of a span. Spans may come in any order, and may overlap.
    pub fn add(&mut self, span: Span) -> Result<()> {
        let span = self.reshape.rect.map_or(Some(span), |rect| span.within(rect));
        let Some((span, bounds)) = span.and_then(|span| Some((span, span.bounds()?))) else {
            return Ok(());
        };
        self.measure(bounds)?;
        self.paint(span)
    }

    /// Takes `length` live cells in a row.
    pub fn add_run(&mut self, start: Point, length: u64) -> Result<()> {
        const ALIVE: [u8; 4096] = [u8::MAX; 4096];
        let Some(run) = self.wanted(Rect::new(start.x, start.y, length, 1)) else { return Ok(()) };
        self.measure(run)?;
        self.cells_in_runs = self.cells_in_runs.saturating_add(run.width);
        if self.painting.is_some() {
            for x in (run.x..run.right()).step_by(ALIVE.len() * 8) {
                let length = (ALIVE.len() * 8).min((run.right() - x) as usize);
                self.paint(Span::new(Point::new(x, run.y), &ALIVE, length))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn measure(&mut self, bounds: Rect) -> Result<()> {
        if !bounds.is_in_range() {
            return Err(Error::data(self.name, "its cells lie more than 2^60 from the origin"));
        }
        self.live = self.live.union(bounds);
        self.painting.take_if(|painting| !painting.expected.contains(bounds));
        Ok(())
    }

    /// What falls off the board is left out here, and reported by [`finish`](Self::finish).
    #[inline]
    fn paint(&mut self, span: Span) -> Result<()> {
        let Some(Painting { canvas, plan, .. }) = &mut self.painting else { return Ok(()) };
        let on_board = span.shifted(plan.shift).within(plan.header.grid.extent());
        on_board.map_or(Ok(()), |span| canvas.paint(span))
    }

    /// Ends the pass, whose reader found `heading`.
    pub fn finish(self, heading: &Heading) -> Result<Outcome> {
        let Self { name, reshape, live, .. } = self;
        if reshape.crosses_a_seam_of(heading.grid) {
            return Ok(Outcome::Wraps);
        }
        let Some(Painting { canvas, plan, .. }) = self.painting else {
            Plan::new(name, heading, live, reshape)?.check_fit(name, live, reshape)?;
            return Ok(Outcome::Measured(Forecast { area: live, bytes: self.cells_in_runs / 8 }));
        };
        plan.check_fit(name, live, reshape)?;
        let tree = self.tree.map(|mut tree| {
            tree.corner = Point::new(tree.corner.x + plan.shift.x, tree.corner.y + plan.shift.y);
            Arc::new(tree)
        });
        canvas
            .finish(reshape.generation.unwrap_or(heading.generation), heading.notes.notes())
            .map(|()| Outcome::Painted(plan, tree))
    }
}
