//! The garbage collector: it frees the nodes that neither the pattern nor a computation under way
//! needs.

use super::table::{Id, UNKNOWN};
use super::{Halt, LEAF, NodeRef, Universe};

/// Results are kept if that leaves the tables no fuller than this percentage.
const MOST_PERCENT_WITH_RESULTS: usize = 60;
/// If the tables stay fuller than this percentage even without results, HashLife gives up, since
/// collecting would take all of its time.
const MOST_PERCENT: usize = 90;

/// Frees enough for `nodes` more nodes of each kind. It first tries to keep the results that are
/// known, and then drops them too. `kept` is a node that must survive although it is not yet held.
#[cold]
pub(super) fn collect(universe: &mut Universe, nodes: usize, kept: NodeRef) -> Result<(), Halt> {
    for (keeps_results, most_percent) in [(true, MOST_PERCENT_WITH_RESULTS), (false, MOST_PERCENT)]
    {
        for node in [universe.held.clone(), vec![universe.root, kept]].concat() {
            mark(universe, node.id, node.level, keeps_results);
        }
        // A node that survives must not point to a result that is about to be freed.
        let leaves = &universe.leaves;
        universe.branches.forget_results(|branches, node, level| {
            match branches.records[node as usize].result {
                UNKNOWN => false,
                _ if !branches.is_marked(node) => false,
                result if level == LEAF + 1 => !leaves.is_marked(result),
                result => !branches.is_marked(result),
            }
        });
        universe.leaves.free_unmarked();
        universe.branches.free_unmarked();
        let percent_full = universe.leaves.percent_full().max(universe.branches.percent_full());
        if percent_full <= most_percent && universe.has_room_for(nodes) {
            return Ok(());
        }
    }
    Err(Halt::Full)
}

/// Marks `node` and all the nodes below it as needed. If `with_results` is set, their results are
/// marked too.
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
    }
}
