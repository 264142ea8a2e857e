//! Receives the cells that a format's reader finds. The sink always works out the rectangle around
//! them. If the reader announced their area beforehand, the sink also *paints* them, which means
//! writing them to the new board.

use std::path::Path;
use std::sync::Arc;

use super::plan::ImportPlan;
use super::{FileStates, Heading, Reshape};
use crate::cells::{Edge, Point, Rect, planes};
use crate::context::Context;
use crate::edit::BoardPainter;
use crate::error::{Cause, Error, Result};
use crate::formats::Format;
use crate::hashlife::quadtree::Quadtree;
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Span, Store};

/// What a reader announces about the cells that it is going to deliver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ExpectedCells {
    /// A rectangle that holds all of the live cells.
    pub area: Rect,
    /// The disk space that must be free, for a small file that may describe very many cells.
    pub bytes: u64,
}

/// Receives the cells from one reading of an input.
pub struct CellSink<'a> {
    name: &'a Path,
    format: Format,
    /// How the new board differs from the input.
    reshape: Reshape,
    /// The rule that the user has given in place of the file's, which says what states a cell may
    /// have.
    given_rule: Option<Rule>,
    destination: Destination<'a>,
    context: &'a Context,
    /// The rectangle around the live cells so far, after cropping.
    live: Rect,
    /// How many set bits came as long runs, with which a small file can fill a large disk.
    bits_in_runs: u64,
    /// A buffer for one plane of the cells that come as states.
    packed_row: Vec<u8>,
    /// The new board that the cells are written to. This is `None` while only their bounds are
    /// being found.
    painting: Option<Painting<'a>>,
    /// The caller's variable that receives the new board. The first call of
    /// [`expect`](Self::expect) takes this reference.
    board: Option<&'a mut Option<Store>>,
    /// All of the cells as a quadtree, if the board is to keep that in place of stored blocks.
    tree: Option<Quadtree>,
    /// What gets the cells in place of a board, if the job needs none.
    receiver: Option<SpanReceiver<'a>>,
}

/// Receives the stretches of rows that have live cells.
pub type SpanReceiver<'a> = &'a mut dyn FnMut(Span) -> Result<()>;

/// A new board to which the input's cells are being written.
struct Painting<'a> {
    painter: BoardPainter<'a>,
    plan: ImportPlan,
    /// The rectangle for which the board was planned. If a cell arrives outside it, no more cells
    /// are written, and the input must be read again.
    expected: Rect,
}

/// How one reading of an input ended.
pub enum ReadOutcome {
    /// The board was made by this plan. If there is a tree, the caller must commit that as the
    /// board's cells.
    Painted(ImportPlan, Option<Arc<Quadtree>>),
    /// No board was made, because the cells were not announced or lay outside the announced area.
    /// The file must be read again, announcing the area and size that were found.
    Measured(ExpectedCells),
    /// The rectangle to keep crosses a seam, so it must be cut from the whole board.
    CrossesSeam,
}

impl<'a> CellSink<'a> {
    /// Makes a receiver for the cells of the input `name`. Until [`expect`](Self::expect) is
    /// called, it only finds the rectangle around them. That call creates the new board at
    /// `destination`, and puts it in `board`.
    pub fn new(
        name: &'a Path,
        format: Format,
        reshape: &Reshape,
        destination: Destination<'a>,
        board: &'a mut Option<Store>,
        context: &'a Context,
    ) -> Self {
        Self {
            name,
            format,
            reshape: *reshape,
            given_rule: reshape.rule.map(|spec| spec.rule),
            destination,
            context,
            live: Rect::default(),
            bits_in_runs: 0,
            packed_row: Vec::new(),
            painting: None,
            board: Some(board),
            tree: None,
            receiver: None,
        }
    }

    /// Gives the two-state cells of a binary matrix to `receiver`, so that no board is made.
    pub fn handing_on_to(self, receiver: SpanReceiver<'a>) -> Self {
        Self { board: None, receiver: Some(receiver), ..self }
    }

    /// Makes the new board hold all of the input as it is, for a caller that reshapes it later.
    pub fn without_reshaping(self) -> Self {
        // The user's rule may not suit the file's grid, so this board gets a stand-in. That has as
        // many states, and suits every grid.
        let stand_in = self.given_rule.map(|rule| Rule::life_with_states(rule.states()));
        let reshape = Reshape { rule: stand_in.map(RuleSpec::from), ..Reshape::default() };
        Self { reshape, ..self }
    }

    /// Returns what messages call the input.
    pub fn name(&self) -> &'a Path {
        self.name
    }

    /// Returns the job's memory budget, threads and progress reporting.
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Returns whether the user has chosen a rule, so that the file's rule does not matter.
    pub fn replaces_rule(&self) -> bool {
        self.given_rule.is_some()
    }

    /// Returns the states that the cells of a file with this `heading` may have.
    pub fn states(&self, heading: &Heading) -> FileStates {
        FileStates { rule: self.given_rule.unwrap_or(heading.rule), marks: heading.marks }
    }

    /// Returns the part of `area` that survives cropping. A reader may leave out the rest.
    #[inline]
    pub fn wanted(&self, area: Rect) -> Option<Rect> {
        area.intersection(self.reshape.rect.unwrap_or(area))
    }

    /// Announces where the input's cells will lie, and creates the new board so that they can be
    /// written as they arrive. Only the first call has an effect.
    pub fn expect(&mut self, heading: &Heading, announced: ExpectedCells) -> Result<()> {
        if let Some(board) = self.board.take()
            && !self.reshape.crosses_a_seam_of(heading.grid)
        {
            let expected = self.wanted(announced.area).unwrap_or_default();
            let plan = self.plan(heading, expected)?;
            let destination = plan.first_destination(self.destination);
            let board = board.insert(Store::create(destination, plan.header, self.context)?);
            let painter = BoardPainter::new(board.begin()?, announced.bytes, self.context)?;
            self.painting = Some(Painting { painter, plan, expected });
        }
        Ok(())
    }

    /// Plans the board for a file with this `heading`, whose wanted cells lie in `live`.
    fn plan(&self, heading: &Heading, live: Rect) -> Result<ImportPlan> {
        ImportPlan::new(self.name, heading, heading.meaning(self.format), live, &self.reshape)
    }

    /// Calls [`expect`](Self::expect) for a file that holds every cell of its grid.
    pub fn expect_matrix(&mut self, heading: &Heading) -> Result<()> {
        let size = heading.grid.size();
        self.expect(heading, ExpectedCells { area: Rect::at(Point::default(), size), bytes: 0 })
    }

    /// Returns whether a quadtree whose live cells span `area` can stand in for the board's blocks.
    /// Only a scratch board on the infinite plane allows that, under a rule that HashLife can run.
    pub fn can_keep_tree(&self, heading: &Heading, area: Rect) -> Result<bool> {
        if !matches!(self.destination, Destination::Scratch)
            || self.reshape.crosses_a_seam_of(heading.grid)
        {
            return Ok(false);
        }
        let is_on_plane = self.plan(heading, area)?.header.grid.edge() == Edge::Grow;
        Ok(is_on_plane && self.states(heading).rule.relative().two_state_table().is_some())
    }

    /// Takes all of the cells at once as a quadtree, and crops it if the user asked for that.
    pub fn keep_tree(&mut self, heading: &Heading, mut tree: Quadtree) -> Result<()> {
        if let Some(rect) = self.reshape.rect.filter(|rect| !rect.contains(tree.bounds())) {
            tree = tree.cropped(rect, self.context)?;
        }
        if tree.root.population > u64::MAX.into() {
            let reason = format!("its population, {}, is past 2^64", tree.root.population);
            return Err(Error::data(self.name, reason).because(Cause::TooLarge));
        }
        self.expect(heading, ExpectedCells { area: tree.bounds(), bytes: 0 })?;
        self.measure(tree.bounds())?;
        self.tree = Some(tree);
        Ok(())
    }

    /// Receives the live cells of `span`, a stretch of one row. Spans may come in any order, and
    /// may overlap.
    pub fn add(&mut self, span: Span) -> Result<()> {
        self.add_to_plane(planes::OCCUPIED, span)
    }

    /// Receives a stretch of one row of a `plane`. Cells that overlap must be in the same state.
    #[inline]
    pub fn add_to_plane(&mut self, plane: usize, span: Span) -> Result<()> {
        let span = self.reshape.rect.map_or(Some(span), |rect| span.within(rect));
        let Some(span) = span else { return Ok(()) };
        let Some(bounds) = span.bounds() else { return Ok(()) };
        if let Some(receiver) = &mut self.receiver {
            return receiver(span);
        }
        self.measure(bounds)?;
        self.paint(plane, span)
    }

    /// Receives the `states` of the cells of one row, from `start` on.
    pub fn add_states(&mut self, start: Point, states: &[u8]) -> Result<()> {
        let highest = states.iter().copied().max().unwrap_or(0);
        if highest == 0 {
            return Ok(());
        }
        // The first plane is enough to find where the cells lie.
        let plane_count =
            if self.painting.is_some() { planes::plane_count(u16::from(highest) + 1) } else { 1 };
        let mut packed = std::mem::take(&mut self.packed_row);
        packed.resize(states.len().div_ceil(8), 0);
        for plane in 0..plane_count {
            planes::pack_plane(states, plane, &mut packed);
            self.add_to_plane(plane, Span::new(start, &packed, states.len()))?;
        }
        self.packed_row = packed;
        Ok(())
    }

    /// Takes `length` cells in a row, all in `state`, which must not be 0.
    pub fn add_run(&mut self, start: Point, length: u64, state: u8) -> Result<()> {
        const ALIVE: [u8; 4096] = [u8::MAX; 4096];
        let Some(run) = self.wanted(Rect::new(start.x, start.y, length, 1)) else { return Ok(()) };
        self.measure(run)?;
        let plane_count = planes::plane_count(u16::from(state) + 1);
        let set_planes = || (0..plane_count).filter(|&plane| planes::is_set_in_plane(state, plane));
        let bits = run.width.saturating_mul(set_planes().count() as u64);
        self.bits_in_runs = self.bits_in_runs.saturating_add(bits);
        if self.painting.is_some() {
            for x in (run.x..run.right()).step_by(ALIVE.len() * 8) {
                let length = (ALIVE.len() * 8).min((run.right() - x) as usize);
                let span = Span::new(Point::new(x, run.y), &ALIVE, length);
                set_planes().try_for_each(|plane| self.paint(plane, span))?;
            }
        }
        Ok(())
    }

    /// Widens the rectangle around the live cells to include `bounds`. If `bounds` lies outside the
    /// announced area, no more cells are written to the board in this reading of the input.
    #[inline]
    fn measure(&mut self, bounds: Rect) -> Result<()> {
        if !bounds.is_in_range() {
            return Err(Error::data(self.name, "its cells lie more than 2^60 from the origin"));
        }
        self.live = self.live.union(bounds);
        self.painting.take_if(|painting| !painting.expected.contains(bounds));
        Ok(())
    }

    /// Writes a stretch of one row to a `plane` of the new board, if one is being written. Cells
    /// that fall off the board are left out here, and reported by [`finish`](Self::finish).
    #[inline]
    fn paint(&mut self, plane: usize, span: Span) -> Result<()> {
        let Some(Painting { painter, plan, .. }) = &mut self.painting else { return Ok(()) };
        let on_board = span.shifted(plan.shift).within(plan.header.grid.extent());
        on_board.map_or(Ok(()), |span| painter.paint(plane, span))
    }

    /// Ends one reading of the input. Commits the new board if the cells were written to it, and
    /// otherwise says how the input must be read again. `heading` is what the format's reader
    /// returned.
    pub fn finish(self, heading: &Heading) -> Result<ReadOutcome> {
        let Self { name, reshape, live, .. } = self;
        if reshape.crosses_a_seam_of(heading.grid) {
            return Ok(ReadOutcome::CrossesSeam);
        }
        let Some(Painting { painter, plan, .. }) = self.painting else {
            self.plan(heading, live)?.check_fit(name, live, &reshape)?;
            return Ok(ReadOutcome::Measured(ExpectedCells {
                area: live,
                bytes: self.bits_in_runs / 8,
            }));
        };
        plan.check_fit(name, live, &reshape)?;
        let tree = self.tree.map(|mut tree| {
            tree.corner = Point::new(tree.corner.x + plan.shift.x, tree.corner.y + plan.shift.y);
            Arc::new(tree)
        });
        let generation = reshape.generation.unwrap_or(heading.generation);
        painter.finish(generation, heading.notes.notes())?;
        Ok(ReadOutcome::Painted(plan, tree))
    }
}
