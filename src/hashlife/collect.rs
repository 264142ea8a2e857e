//! The garbage collector: it frees the nodes that neither the pattern nor a computation under way
//! needs.

use super::table::{Id, Key, Table, UNKNOWN};
use super::{Halt, LEAF, NodeRef, Quarters, Universe};
use crate::kernel::Square;

/// A collection keeps the futures that nodes remember if that leaves the tables no fuller than this
/// percentage.
const MOST_PERCENT_WITH_RESULTS: usize = 60;
/// If the tables stay fuller than this percentage even after all remembered futures are dropped,
/// HashLife gives up, since collecting would take all of its time.
const MOST_PERCENT: usize = 90;

/// Frees HashLife's unused nodes, to make room for `nodes` more leaves and as many branches. The
/// first attempt keeps the futures that nodes remember (their results). If that frees too little, a
/// second attempt drops them. The node `kept` survives, even if nothing refers to it yet.
#[cold]
pub(super) fn collect(universe: &mut Universe, nodes: usize, kept: NodeRef) -> Result<(), Halt> {
    for (keeps_results, most_percent) in [(true, MOST_PERCENT_WITH_RESULTS), (false, MOST_PERCENT)]
    {
        for node in [universe.held.clone(), vec![universe.root, kept]].concat() {
            mark(universe, node.id, node.level, keeps_results);
        }
        // A node that survives must not point to a result that is about to be freed.
        let Universe { leaves, branches, partial_results, .. } = universe;
        let is_dangling = |branches: &Table<Quarters>, result: Id| {
            let is_leaf = result & Square::KIND != 0;
            if is_leaf { !leaves.is_marked(result) } else { !branches.is_marked(result) }
        };
        partial_results
            .retain(|node, result| branches.is_marked(node) && !is_dangling(branches, result));
        branches.forget_results(|branches, node| {
            let result = branches.records[node as usize].result;
            result != UNKNOWN && branches.is_marked(node) && is_dangling(branches, result)
        });
        // The ids of the freed nodes will stand for other squares.
        universe.populations.clear();
        universe.leaves.free_unmarked();
        universe.branches.free_unmarked();
        let percent_full = universe.leaves.percent_full().max(universe.branches.percent_full());
        if percent_full <= most_percent && universe.has_room_for(nodes) {
            return Ok(());
        }
    }
    Err(Halt::Full)
}

/// Protects `node` and all the nodes within it from the garbage collection under way. If
/// `with_results` is set, the futures that they remember are protected too.
fn mark(universe: &mut Universe, node: Id, level: u8, with_results: bool) {
    if level == LEAF {
        universe.leaves.mark(node);
    } else if universe.branches.mark(node) {
        let record = &universe.branches.records[node as usize];
        let result = record.result;
        for quarter in record.key {
            mark(universe, quarter, level - 1, with_results);
        }
        if with_results && result != UNKNOWN {
            mark(universe, result, level - 1, with_results);
        }
        if with_results && let Some(partial_result) = universe.partial_results.get(node) {
            mark(universe, partial_result, level - 1, with_results);
        }
    }
}
