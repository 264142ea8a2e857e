//! Counts the still lifes, oscillators and spaceships on a board.
//!
//! # Method
//!
//! 1. **Divide.** The board is divided into fixed rectangles, called *regions* (`region`), which
//!    the threads share out. Each is read with enough around it to hold any object that reaches
//!    into it (`window`, `padded_bitmap`).
//! 2. **Group.** Live cells that are close enough to affect each other form a *group* (`groups`).
//!    Most groups are whole objects. A group that is the same two generations on is called
//!    *settled*.
//! 3. **Look ahead.** An oscillator may be in several pieces in this generation. So copies of the
//!    groups that are not settled are stepped side by side (`lookahead`), and those that meet are
//!    merged into a *cluster* (`cluster`). Clusters that show no sign of repeating are dropped
//!    (`generation_limits`). A cluster that comes back to cells which are on the board now gives a
//!    *candidate*: a set of groups that probably repeats as a whole.
//! 4. **Agree.** A candidate that crosses a region's border is kept only if every region that it
//!    reaches into finds it too (`border_cache`), so that nothing is counted twice.
//! 5. **Judge.** Each candidate, and then each group that is in no candidate, is stepped by itself
//!    to see whether it repeats (`cell_counter`, `effort`).
//! 6. **Split and name.** Whatever repeats is split into objects that do not need each other
//!    (`split`). Each is named by its `apgcode`, which is the same under every `symmetry` of the
//!    rule. Ash holds the same few groups over and over, so each thread's `catalogue` remembers
//!    stages 5 and 6.
//! 7. **Add up.** The counts go to `totals`, in a `kind_list` with common `names`. A `search` also
//!    notes where one kind of object lies.
//!
//! `rule_facts` holds what all stages need to know of the rule. `squares` and `spatial_index` find
//! what is near a place, and `seam` handles groups that lie across a twisted seam. The cells
//! come from a `source`, which is a board file or, in a `series` of small boards, a bitmap.
//!
//! No result depends on the memory budget, the number of threads or the size of the blocks.

mod apgcode;
mod border_cache;
mod catalogue;
mod cell_counter;
mod cluster;
mod effort;
mod generation_limits;
mod groups;
mod kind_list;
mod lookahead;
mod names;
mod padded_bitmap;
mod region;
mod rule_facts;
mod seam;
mod search;
mod series;
mod source;
mod spatial_index;
mod split;
mod squares;
mod symmetry;
#[cfg(test)]
mod tests;
mod totals;
mod window;

use parking_lot::Mutex;

use self::border_cache::BorderCache;
use self::catalogue::Catalogue;
pub use self::kind_list::KindList;
use self::region::{CensusRegion, CensusWorker, REGION_BYTES};
pub(super) use self::rule_facts::RuleFacts;
pub use self::search::Found;
use self::search::ObjectSearch;
pub use self::series::{CensusBasis, CensusSeries};
use self::source::CensusSource;
pub(super) use self::split::objects_in;
use self::totals::Totals;
pub use self::totals::{CellCounts, Census, ObjectCount};
use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::store::{Part, Snapshot, WindowReader, live_bytes, live_parts, visit_in_parallel};

/// The number of blocks that each thread keeps mapped. A region's window lies over four blocks by
/// four, and the next window along shares eight of them, so each block is checked twice and not
/// four times.
const KEPT_BLOCKS: usize = 8;
/// The number of bytes that each thread needs for its catalogue of the objects that it has named. A
/// smaller budget means fewer threads.
const LEAST_CATALOGUE_BYTES: u64 = 1 << 20;
/// The most bytes for a thread's catalogue of the objects that it has named. A larger one is no
/// faster.
const MAX_CATALOGUE_BYTES: u64 = 32 << 20;

/// Counts the objects whose first cell in reading order lies in `area`, so the counts of
/// rectangles that lie side by side add up. The board's rule may not be a B0 one.
pub fn take_census(board: &Snapshot, area: Rect, context: &Context) -> Result<Census> {
    count(board, area, None, context)
}

/// Takes a census as [`take_census`] does, and notes the first `limit` places of `object`, which is
/// a name or an apgcode.
pub fn find_objects(
    board: &Snapshot,
    area: Rect,
    object: &str,
    limit: usize,
    context: &Context,
) -> Result<Found> {
    let rule = board.require_two_state_table("a census")?;
    let code = search::listed_code(object, &RuleFacts::new(Kernel::chosen()?, rule))?;
    let search = ObjectSearch::new(code, limit, context.memory());
    let census = count(board, area, Some(&search), context)?;
    search.finish(census)
}

/// Returns the error for a census that was asked to stop.
fn cancellation() -> Error {
    Error::cancelled("cancelled while counting objects")
}

/// Takes a census of `area` on as many threads as the memory allows, reporting places to any
/// `search`.
fn count(
    board: &Snapshot,
    area: Rect,
    search: Option<&ObjectSearch>,
    context: &Context,
) -> Result<Census> {
    let rule = board.require_two_state_table("a census")?;
    debug_assert!(!rule.has_b0());
    context.monitor().begin("counting objects", live_bytes(board, area)?, Unit::Bytes);
    let rule_facts = RuleFacts::new(Kernel::chosen()?, rule);
    let totals = Totals::default();
    let border_cache = BorderCache::default();
    let memory = context.memory() - search.map_or(0, ObjectSearch::most_bytes);
    let affordable_threads = (memory / (REGION_BYTES + LEAST_CATALOGUE_BYTES)).max(1);
    let context = &context.narrowed(affordable_threads as usize)?;
    let spare = (memory / context.threads() as u64).saturating_sub(REGION_BYTES);
    let budget = (spare / 2).min(MAX_CATALOGUE_BYTES) as usize;
    let worker = |_| {
        Mutex::new(CensusWorker {
            source: CensusSource::Stored(WindowReader::new(board, KEPT_BLOCKS)),
            bitmaps: Default::default(),
            in_view: None,
            catalogue: Catalogue::new(&rule_facts, budget, &totals, search, context.monitor()),
            border_cache: &border_cache,
            rule_facts: &rule_facts,
            monitor: context.monitor(),
        })
    };
    let workers: Vec<_> = (0..context.threads()).map(worker).collect();

    let fetch = |part: &Part| board.prefetch(&part.block);
    visit_in_parallel(live_parts(board, area), context, fetch, |part| {
        let worker = &workers[rayon::current_thread_index().unwrap_or(0)];
        let worker = &mut worker.lock();
        for (region, motion) in CensusRegion::starting_in(part, board, area, &worker.source)? {
            totals.add_cells(region.count(motion, area, worker)?);
        }
        context.monitor().advance(part.bytes());
        Ok(())
    })?;
    for worker in workers {
        worker.into_inner().catalogue.empty_into_totals();
    }
    Ok(totals.census(rule))
}
