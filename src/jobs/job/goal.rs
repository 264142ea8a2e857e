//! What a job is to reach, and which outputs of earlier tries lie on the way there.

use std::path::Path;

use crate::engine;
use crate::error::{Error, Result};
use crate::jobs::step::Length;
use crate::rule::Chance;
use crate::store::{SearchRecord, Snapshot};

/// Where a job is to take its board.
#[derive(Clone, Copy, Debug)]
pub enum Goal {
    /// The board is to be stepped this far, perhaps by chance.
    Step(Length, Option<Chance>),
    /// The board is to settle, within `max` generations.
    Settle { max: u64 },
}

impl Goal {
    /// Returns whether the output of an earlier try may be continued. A step by some generations
    /// may not, because its caller has not said that it is safe to retry.
    pub fn allows_resuming(self) -> bool {
        !matches!(self, Self::Step(Length::By(_), _))
    }

    /// Returns the settings that make the job random, if it is.
    pub fn chance(self) -> Option<Chance> {
        match self {
            Self::Step(_, chance) => chance,
            Self::Settle { .. } => None,
        }
    }

    /// Returns the generation that the board at `path` must at least reach from `generation`, or
    /// fails if it cannot get there.
    pub fn least_target(self, path: &Path, generation: u64) -> Result<u64> {
        match self {
            Self::Step(length, _) => length.target(path, generation),
            Self::Settle { .. } => Ok(generation),
        }
    }

    /// Checks that a job can go on from `output`, which was made from an input at the generation
    /// `start`.
    pub fn check_is_on_the_way(self, output: &Snapshot, start: u64) -> Result<()> {
        let generation = output.info().generation;
        let Self::Settle { max } = self else {
            let target = self.least_target(output.path(), start)?;
            return engine::check_target(output.path(), generation, target);
        };
        let obstacle = match output.facts().records.search {
            SearchRecord::None if generation == start => return Ok(()),
            SearchRecord::Unfinished(search) if search.start.generation == start => return Ok(()),
            SearchRecord::Finished(search) if search.start == start => {
                if search.holds_for(max) {
                    return Ok(());
                }
                format!("is the end of a search with another limit, of {} generations", search.max)
            }
            _ => format!("another job has taken it to generation {generation}"),
        };
        Err(Error::refusal(output.path(), format_args!("already exists, and {obstacle}")))
    }
}
