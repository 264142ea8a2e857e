//! A board that is yet to be made: empty, or a random soup.

use std::path::Path;

use super::Options;
use super::target::{Content, Target};
use crate::cells::{Edge, Point, Rect, Size};
use crate::context::Context;
use crate::edit::{Soup, space};
use crate::error::{Error, Result};
use crate::files::{IN_MEMORY, human_bytes};
use crate::jobs::estimate::{Estimate, Estimator, Spread, files};
use crate::rule::{Rule, RuleSpec};
use crate::store::{Destination, Header, Info, Store};

/// A board to [create](crate::Board::create), to keep [in memory](crate::Board::in_memory), or to
/// [save](Self::save) in any format.
#[derive(Clone, Copy, Debug)]
pub struct NewBoard {
    size: Size,
    spec: RuleSpec,
    edge: Option<Edge>,
    density: f64,
    seed: u64,
}

impl NewBoard {
    /// Describes an empty Life board with dead edges.
    pub fn new(size: Size) -> Self {
        Self { size, spec: Rule::LIFE.into(), edge: None, density: 0.0, seed: 0 }
    }

    /// Gives the board another rule.
    #[must_use]
    pub fn rule(mut self, rule: Rule) -> Self {
        self.spec.rule = rule;
        self
    }

    /// Gives the board a rule and any grid that the rule names, such as `B3/S23:T30+5,20`. The grid
    /// must agree with the size, and with the edge if one is given.
    #[must_use]
    pub fn spec(self, spec: RuleSpec) -> Self {
        Self { spec, ..self }
    }

    /// Gives the board another edge.
    #[must_use]
    pub fn edge(self, edge: Edge) -> Self {
        Self { edge: Some(edge), ..self }
    }

    /// Makes each cell alive, in state 1, with the probability `density`. The same size, density
    /// and seed always give the same cells, under every rule.
    ///
    /// Soups with one seed are not independent: a denser or larger soup contains the live cells of
    /// a sparser or smaller one. An ensemble therefore needs distinct seeds.
    #[must_use]
    pub fn soup(self, density: f64, seed: u64) -> Self {
        Self { density, seed, ..self }
    }

    /// Writes the board, as `lifeband new` does, and describes what it wrote. The file is a board
    /// file unless its extension or the options name another format. Unless
    /// [forced](Options::force), it replaces only a file of that format, and never a board.
    pub fn save(&self, path: impl AsRef<Path>, options: &Options) -> Result<Info> {
        let path = path.as_ref();
        let context = options.context()?.scratch_beside(path);
        let target = Target::new(path, Content::NewCells, options)?;
        if target.is_board() {
            return Ok(self.create(target, &context)?.info());
        }
        self.export(target, &context)
    }

    /// Estimates what [`save`](Self::save) would take, and refuses what it would refuse. No file
    /// appears.
    pub fn estimate(&self, path: impl AsRef<Path>, options: &Options) -> Result<Estimate> {
        let path = path.as_ref();
        let context = options.context()?.scratch_beside(path).silenced();
        let target = Target::new(path, Content::NewCells, options)?;
        let (header, soup) = self.check(path)?;
        target.check(&[])?;
        target.exporter().check_can_hold(header.rule, *header.grid.topology())?;

        let block = Rect::at(Point::default(), header.grid.block_size());
        let first_block = block.intersection(self.area()).unwrap_or_default();
        let sample = soup.create_board(Destination::Memory, header, first_block, &context)?;
        let spread = Spread::of_soup(header, self.area(), soup.density(), &sample)?;
        let estimator = Estimator::new(&sample, spread, Some(path), &context);

        let mut estimate = estimator.overhead() + files::soup(&estimator, &soup, first_block);
        if !target.is_board() {
            estimate += files::export(&estimator, target.exporter(), Some(self.area()), 0, 1)?;
        }
        Ok(estimate)
    }

    /// Creates and publishes the board file. It warns if the disk has no room to step the board.
    pub(crate) fn create(&self, mut target: Target, context: &Context) -> Result<Store> {
        let (header, soup) = self.check(target.path())?;
        target.reserve(&[])?;
        let mut board = soup.create_board(target.destination(), header, self.area(), context)?;
        let live_bytes = space::to_copy(&board, self.area())?;
        board.publish()?;

        // The file must in the end hold two generations, and already holds this one.
        let next_bytes = space::to_step(live_bytes, self.size, header.rule);
        let needed = next_bytes.saturating_mul(2).saturating_sub(live_bytes);
        if board.storage().require_space(needed).is_err() {
            let path = target.path().display();
            let needed = human_bytes(needed);
            context.monitor().warn(&format!(
                "{path}: there is room for the board, but not for the {needed} more that stepping \
                 it takes"
            ));
        }
        Ok(board)
    }

    /// Creates the board, empty or with its soup, in nameless memory.
    pub(crate) fn create_in_memory(&self, context: &Context) -> Result<Store> {
        let (header, soup) = self.check(Path::new(IN_MEMORY))?;
        soup.create_board(Destination::Memory, header, self.area(), context)
    }

    /// Writes the cells in a format other than a board's, by way of a scratch board.
    fn export(&self, mut target: Target, context: &Context) -> Result<Info> {
        let (header, soup) = self.check(target.path())?;
        target.reserve(&[])?;
        target.exporter().check_can_hold(header.rule, *header.grid.topology())?;
        target.require_space(self.size, 0, context)?;
        let board = soup.create_board(Destination::Scratch, header, self.area(), context)?;
        target.write_cells(&board, Some(self.area()), context)?;
        let info = board.info();
        Ok(if target.exporter().lists_live_cells() {
            info
        } else {
            Info { size: self.size, ..info }
        })
    }

    /// Returns the board's header and its soup, or refuses settings that cannot work. Errors name
    /// `path`.
    pub(crate) fn check(&self, path: &Path) -> Result<(Header, Soup)> {
        let Self { size, spec, edge, density, seed } = *self;
        if !self.area().is_in_range() {
            let reason =
                format_args!("a board of {size} is too large: the limit of a side is 2^60");
            return Err(Error::refusal(path, reason));
        }
        let joining = spec.joining(edge, Edge::Dead.into());
        let header = spec
            .check_agrees(Some(size), edge)
            .and_then(|()| Header::standard(size, spec.rule_on(joining.edge), joining))
            .map_err(|reason| Error::refusal(path, reason))?;
        Ok((header, Soup::new(density, seed)?))
    }

    /// Returns the rectangle of the size that was asked for, which starts at 0,0.
    pub(crate) fn area(&self) -> Rect {
        Rect::at(Point::default(), self.size)
    }
}
