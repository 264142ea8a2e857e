//! Telling one board from others, mostly by the checksums that its index holds.

use crate::cells::split_mix;
use crate::error::Result;
use crate::rule::{Chance, Family, Rule};
use crate::store::format::entry::StoredCells;
use crate::store::{BlockId, Entry, Info, Snapshot};

/// Returns a number, never 0, that identifies a job's starting point: the cells of `board`, given
/// the size, rule and edge of `reshaped`, and any `chance`. The number guards against mistakes, not
/// against forgery. It is stored in boards, so it must be the same in every release.
pub fn fingerprint(board: &Snapshot, reshaped: &Info, chance: Option<Chance>) -> Result<u64> {
    let info = board.info();
    let Info { size, rule, edge, joining, .. } = *reshaped;
    let rule = numbers_of(rule);
    let mix =
        |hash: u64, values: &[u64]| values.iter().fold(hash, |hash, &value| split_mix(hash, value));
    let facts = [info.generation, info.size.width, info.size.height, size.width, size.height];
    let mut hash = mix(0, &facts);
    hash = mix(hash, &rule);
    hash = mix(hash, &[edge as u64]);
    if joining != edge.into() {
        hash = mix(hash, &[joining.axis as u64, joining.shift as u64]);
    }
    for block in board.live_blocks(board.grid().extent()) {
        let block @ Entry { id: BlockId { row, column }, .. } = block?;
        let checksum = match block.stored {
            StoredCells::Raw(extent) => extent.checksum,
            StoredCells::Packed(_, raw_checksum) => raw_checksum,
            StoredCells::Nothing | StoredCells::Inline { .. } => {
                crc32fast::hash(board.read_block(&block)?.all_planes())
            }
        };
        hash = mix(hash, &[row as u64, column as u64, checksum.into(), block.population()]);
    }
    if let Some(chance) = chance {
        hash = mix(hash, &chance.to_numbers());
    }
    Ok(hash.max(1))
}

/// Returns the numbers that stand for `rule` in a fingerprint.
fn numbers_of(rule: Rule) -> Vec<u64> {
    let mut numbers: Vec<u64> = match rule.family() {
        Family::Nearest(table) => match table.masks() {
            Some((birth, survival)) => vec![birth.into(), survival.into()],
            None => table.bits().as_chunks().0.iter().copied().map(u64::from_le_bytes).collect(),
        },
        Family::Range(_) => rule.to_string().bytes().map(u64::from).collect(),
    };
    if rule.states() > 2 || rule.is_relative() {
        numbers.extend([u64::from(rule.states()), rule.is_relative().into()]);
    }
    numbers
}
