//! Stepping a *stack*, which is many boards of one size in one array.
//!
//! The cells flow from a [`StackSource`] to a [`StackSink`] in C order: board after board, each in
//! reading order. They travel in *lines*, which are bitmaps of one row with no padding between rows
//! or boards, so only a few lines are in memory at once.
//!
//! | File | Holds |
//! |---|---|
//! | `array`, `file` | The source and the sink for a stack in memory, and for `.npy` files |
//! | `batches` | Stepping boards that fit in cache, a batch of them on each thread |
//! | `large` | Stepping larger boards, or under a rule of a wider range, through the engine |
//! | `states` | The same for a rule with more than two states, whose cells travel as bytes |
//! | `progress` | How far the stack has come, and whether to stop |

pub mod array;
mod batches;
pub mod file;
mod large;
mod progress;
mod states;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

pub use batches::BatchPlan;

use self::progress::StackProgress;
use crate::cells::{Bitmap, Edge, StackShape, Topology};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::rule::{Chance, Rule, RuleSpec};
use crate::store::{Destination, Header};

/// What a caller asks of a stack. The methods of [`StackStep`](crate::StackStep) explain the
/// fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackSettings {
    pub generations: u64,
    pub spec: RuleSpec,
    pub edge: Option<Edge>,
    /// The settings of chance as the caller gave them, which may be impossible or change nothing.
    pub given_chance: Chance,
}

/// The work to do on a stack, once the settings have been checked against its shape.
#[derive(Clone, Copy)]
pub struct StackTask {
    pub shape: StackShape,
    pub topology: Topology,
    pub rule: Rule,
    /// The settings that make the first board's step random, if it is.
    pub chance: Option<Chance>,
    pub generations: u64,
}

/// Where the cells of a stack come from.
trait StackSource {
    /// Fills each of `lines`, which are dead, with the next cells.
    fn read(&mut self, lines: &mut [Bitmap]) -> Result<()>;
}

/// Where the stepped cells of a stack go.
trait StackSink {
    /// Takes the cells of `lines` as the next ones.
    fn write(&mut self, lines: &[Bitmap]) -> Result<()>;
}

impl StackTask {
    /// Checks `settings` against a stack of `shape`. The error is the reason why they cannot work.
    fn new(settings: StackSettings, shape: StackShape) -> Result<Self, String> {
        let StackSettings { generations, spec, edge, given_chance } = settings;
        spec.check_agrees(Some(shape.size), edge)
            .map_err(|reason| format!("for this stack of {shape}, {reason}"))?;
        let joining = spec.joining(edge, Edge::Dead.into());
        if !matches!(joining.edge, Edge::Dead | Edge::Torus) {
            return Err(format!(
                "the boards of a stack have the edge dead or torus, not {}",
                joining.edge
            ));
        }
        let topology = joining.sized(shape.size)?;
        if !topology.is_straight() {
            return Err(format!("the tori of a stack cannot have a shift, as {topology} has"));
        }
        let rule = spec.rule_on(joining.edge);
        let chance = given_chance.checked()?;
        if let Some(chance) = chance {
            chance
                .check_suits("the stack".as_ref(), rule, topology)
                .map_err(|error| error.to_string())?;
        }
        Ok(Self { shape, topology, rule, chance, generations })
    }

    /// Returns the header of a board that holds one board of the stack for the engine.
    pub fn header(&self) -> Result<Header> {
        Header::standard(self.shape.size, self.rule, self.topology.joining()).map_err(Error::usage)
    }

    /// Steps every two-state board from `source` to `sink`. A board that the engine steps is held
    /// at `destination` meanwhile.
    fn run(
        &self,
        source: &mut dyn StackSource,
        sink: &mut dyn StackSink,
        destination: Destination,
        context: &Context,
    ) -> Result<()> {
        let progress = StackProgress::begin(self.shape, context);
        match BatchPlan::new(self, context)? {
            Some(plan) => plan.run(source, sink, &progress, context),
            None => large::run(self, source, sink, destination, &progress, context),
        }
    }
}

/// Calls `work` with each of `items` on the job's threads, and returns the results in order. A lone
/// item stays on this thread, since waking another takes as long as a small stack does.
fn on_threads<T: Send, R: Send>(
    items: Vec<T>,
    context: &Context,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    if items.len() <= 1 {
        return items.into_iter().map(work).collect();
    }
    context.in_pool(|| items.into_par_iter().map(work).collect())
}
