//! Records the settings of a run by chance in its board, before the run changes a cell. So an
//! unfinished pass is only ever resumed with the settings that began it.

use super::Request;
use crate::context::Context;
use crate::error::Result;
use crate::rule::Chance;
use crate::store::{Experiment, Facts, Records, Store};

/// Commits the settings of `request` as those that step `board`, unless it has them already.
pub fn begin(board: &mut Store, request: &Request, context: &Context) -> Result<()> {
    if let Some(chance) = request.chance {
        require_space_for_noise(board, chance)?;
    }
    let facts = board.facts();
    let earlier = facts.records.chance();
    let has_same_settings = earlier == request.chance;
    let target = match facts.records.experiment {
        // A short job with the same settings must not make a longer one look finished.
        Some(experiment) if has_same_settings => request.target.max(experiment.target),
        _ => request.target,
    };
    let experiment = request.chance.map(|chance| Experiment { chance, target });
    let records = Records { experiment, ..facts.records };
    if has_same_settings {
        return board.commit_records(records);
    }
    if let Some(pass) = board.unfinished_pass() {
        let path = board.path().display();
        let end = facts.generation.saturating_add(pass.depth);
        context.monitor().warn(&format!(
            "{path}: dropping the unfinished pass to generation {end}, because it was made with {}",
            Chance::describe(earlier)
        ));
    }
    // The board is about to differ from what the job that created it would make of its input. It
    // forgets that input, so that a retry of that job does not go on from here.
    board.begin()?.commit(Facts { lineage: 0, records, ..facts })
}

/// Fails if the disk has no room for the flips of a single generation, which fill empty blocks too.
fn require_space_for_noise(board: &Store, chance: Chance) -> Result<()> {
    let size = board.grid().topology().size();
    let cells = size.width as f64 * size.height as f64;
    // Each byte of eight cells that holds a flip is stored.
    let bytes = cells / 8.0 * (1.0 - (1.0 - chance.noise).powi(8));
    let allocated_bytes = board.storage().allocated();
    board.storage().require_space((bytes as u64).saturating_sub(allocated_bytes))
}
