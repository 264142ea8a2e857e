//! Many boards of one size in one array, and the builder that steps them all.

use std::fmt;
use std::path::Path;

use super::Input;
use crate::cells::{Edge, StackShape};
use crate::error::{Error, Result};
use crate::formats::StackItems;
use crate::jobs::Options;
use crate::jobs::estimate::Estimate;
use crate::jobs::stack::file::{StackFileJob, StackInfo};
use crate::jobs::stack::{StackSettings, array};
use crate::rule::RuleSpec;

/// A stack of boards in the caller's memory: board after board, each row after row, with one item
/// for each cell. That is a NumPy array of shape (N, H, W) in C order.
///
/// The values must be 0 and 1, or 0 and 255, or else the states of a rule that has more than two.
/// They are checked as the stack is [stepped](StackStep::run).
#[derive(Clone, Copy)]
pub struct Stack<'a> {
    items: StackItems,
    bytes: &'a [u8],
}

impl<'a> Stack<'a> {
    /// Borrows `cells`, which has a byte for each cell. It fails if the length does not fit
    /// `shape`.
    pub fn new(shape: StackShape, cells: &'a [u8]) -> Result<Self> {
        Self::of_numpy_type(shape, "|u1", cells)
    }

    /// Borrows the `bytes` of items whose type has this `name` in NumPy, such as `|b1`, `<i8` or
    /// `>f4`. The type may be any that a `.npy` input may have.
    pub fn of_numpy_type(shape: StackShape, name: &str, bytes: &'a [u8]) -> Result<Self> {
        let items = StackItems::of_type(shape, name).map_err(Error::usage)?;
        items.check_length(bytes.len() as u64).map_err(Error::usage)?;
        Ok(Self { items, bytes })
    }

    /// Returns the number and the size of the boards.
    pub fn shape(&self) -> StackShape {
        self.items.shape
    }
}

impl fmt::Debug for Stack<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stack").field("shape", &self.shape()).finish_non_exhaustive()
    }
}

/// Advances every board of a stack by the same generations, under one rule and with one edge.
///
/// ```
/// use lifeband::{Edge, Options, Size, Stack, StackShape, StackStep};
///
/// let blinkers = [[0, 0, 0, 1, 1, 1, 0, 0, 0], [0, 1, 0, 0, 1, 0, 0, 1, 0]];
/// let stack = Stack::new(StackShape::new(2, Size::new(3, 3)), blinkers.as_flattened())?;
/// let later = StackStep::by(5).edge(Edge::Dead).run(&stack, &Options::default())?;
/// assert_eq!(later, [blinkers[1], blinkers[0]].as_flattened());
/// # Ok::<(), lifeband::Error>(())
/// ```
#[must_use]
#[derive(Clone, Copy, Debug)]
pub struct StackStep {
    settings: StackSettings,
}

impl StackStep {
    /// Returns a step of this many generations of Life, with dead edges.
    pub fn by(generations: u64) -> Self {
        Self { settings: StackSettings { generations, ..StackSettings::default() } }
    }

    /// Works under this rule. Any grid that it names must have the boards' size, and have dead
    /// edges or be a torus with no shift.
    pub fn spec(mut self, spec: impl Into<Option<RuleSpec>>) -> Self {
        self.settings.spec = spec.into().unwrap_or_default();
        self
    }

    /// Works with this edge, which must be [`Edge::Dead`] or [`Edge::Torus`].
    pub fn edge(mut self, edge: impl Into<Option<Edge>>) -> Self {
        self.settings.edge = edge.into();
        self
    }

    /// Flips each cell with this `probability` after each generation. The rule must
    /// have two states on the nearest neighbours.
    pub fn noise(mut self, probability: f64) -> Self {
        self.settings.given_chance.noise = probability;
        self
    }

    /// Lets each cell follow the rule with this `probability` in each generation. The other cells
    /// stay as they are. The rule must have two states on the nearest neighbours.
    pub fn synchrony(mut self, probability: f64) -> Self {
        self.settings.given_chance.synchrony = probability;
        self
    }

    /// Seeds the noise and the synchrony. Board number `i` gets the cells that it would get by
    /// itself with the seed `seed + i * 2^32`. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.given_chance.seed = seed;
        self
    }

    /// Steps a stack in memory, and returns the state of each of its cells, in the same order.
    pub fn run(&self, stack: &Stack, options: &Options) -> Result<Vec<u8>> {
        let mut later = vec![0; stack.shape().cells() as usize];
        self.run_into(stack, &mut later, options)?;
        Ok(later)
    }

    /// Works like [`run`](Self::run), but writes to `later`, which must have a byte for each cell.
    /// After an error, its contents mean nothing.
    pub fn run_into(&self, stack: &Stack, later: &mut [u8], options: &Options) -> Result<()> {
        array::step(stack.items, stack.bytes, self.settings, later, &options.context()?)
    }

    /// Steps the [stack in a file](Input::stack_shape), with the options that it was opened with,
    /// and describes the result. Any `output` is a `.npy` of `uint8`, or standard output for `-`.
    /// It appears whole or not at all.
    pub fn run_file(&self, input: &Input, output: Option<&Path>) -> Result<StackInfo> {
        StackFileJob::new(&input.source, output, self.settings)?.run()
    }

    /// Describes the stack in a file, and estimates what [`run_file`](Self::run_file) takes. It
    /// reads every cell, and refuses what the job would refuse. No file changes or appears.
    pub fn estimate_file(
        &self,
        input: &Input,
        output: Option<&Path>,
    ) -> Result<(StackInfo, Estimate)> {
        StackFileJob::new(&input.source, output, self.settings)?.estimate()
    }
}
