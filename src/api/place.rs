//! Putting one board onto another.

use std::path::Path;

use super::{Board, Input, Options};
use crate::cells::{Orientation, Point, Turn};
use crate::edit;
use crate::edit::PlaceMode;
use crate::error::Result;
use crate::rule::Rule;

impl Input {
    /// Its cells, as [`Board::load_pattern`] gives them.
    pub fn load_pattern(&self) -> Result<Board> {
        let context = self.options.context()?;
        let cells = self.file.load_with_margins(&context)?;
        Ok(Board::read_only(cells, &self.options, context).read_from(self))
    }
}

impl Board {
    /// Like [`load`](Self::load), for a pattern to [place](Self::place): one that is drawn with dead
    /// margins keeps them, and so has sides.
    pub fn load_pattern(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Input::open(path, options)?.load_pattern()
    }

    /// Puts the top-left of `pattern` at `at`, in one commit that rewrites only the blocks under it.
    ///
    /// The top-left is that of the whole pattern where it has sides, and of its live cells where it
    /// has none; [`load_pattern`](Self::load_pattern) keeps the dead margins of a pattern file. The
    /// pattern goes on across a seam. One that has live cells past a dead edge, or that would overlap
    /// itself, is an error and changes nothing. The board keeps its rule and generation.
    ///
    /// ```
    /// use lifeband::{Board, Edge, NewBoard, Options, PlaceMode, Point, Size};
    ///
    /// let options = Options::default();
    /// let square = Board::in_memory(&NewBoard::new(Size::new(2, 2)).soup(1.0, 0), &options)?;
    /// let torus = NewBoard::new(Size::new(100, 100)).edge(Edge::Torus);
    /// let mut board = Board::in_memory(&torus, &options)?;
    ///
    /// board.place(&square, Point::new(-1, -1), PlaceMode::Or)?;
    /// board.place(&square, Point::new(0, 0), PlaceMode::Xor)?;
    /// assert_eq!(board.info().population, 6);
    /// # Ok::<(), lifeband::Error>(())
    /// ```
    pub fn place(&mut self, pattern: &Self, at: Point, mode: PlaceMode) -> Result<()> {
        self.place_turned(pattern, &[], at, mode)
    }

    /// Like [`place`](Self::place), once the pattern has taken each of `turns` in order. It is the
    /// top-left of the turned pattern that goes to `at`.
    pub fn place_turned(
        &mut self,
        pattern: &Self,
        turns: &[Turn],
        at: Point,
        mode: PlaceMode,
    ) -> Result<()> {
        let (store, context) = self.store()?;
        let orientation =
            turns.iter().fold(Orientation::default(), |so_far, &it| so_far.then(it.into()));
        edit::place(store, pattern.snapshot(), at, orientation, mode, context)?;
        let (meant_for, rule) = (pattern.info().rule, store.info().rule);
        // Most formats state no rule, and then read as Life.
        if meant_for != rule && meant_for != Rule::LIFE {
            let name = pattern.name().display();
            context
                .monitor()
                .warn(&format!("{name}: its rule is {meant_for}; the board keeps {rule}"));
        }
        Ok(())
    }
}
