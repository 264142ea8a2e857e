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
    let experiment = request.chance.map(|chance| Experiment { chance, target: request.target });
    let records = Records { experiment, ..facts.records };
    let earlier = facts.records.chance();
    if earlier == request.chance {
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
    // No job makes this board from its first input any longer, so no retry may take it for its own.
    board.begin()?.commit(Facts { lineage: 0, records, ..facts })
}

/// Fails if the disk has no room for the flips of a single generation, which fill empty blocks too.
fn require_space_for_noise(board: &Store, chance: Chance) -> Result<()> {
    let size = board.grid().topology().size();
    let cells = size.width as f64 * size.height as f64;
    // Each byte of eight cells that holds a flip is stored.
    let bytes = cells / 8.0 * (1.0 - (1.0 - chance.noise).powi(8));
    let has_already = board.storage().allocated();
    board.storage().require_space((bytes as u64).saturating_sub(has_already))
}
