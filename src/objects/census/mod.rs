//! Counting the still lifes, oscillators and spaceships on a board.
//!
//! The board is taken a `plot` at a time, whose `window` is read onto a `canvas`. Its cells fall into
//! `groups` of close neighbours. A `forecast` runs the restless ones while its `patience` lasts, and
//! finds which groups belong together. Neighbouring plots compare their `claims` to such compounds.
//! The `ledger` has each compound, and each other group, run by itself as a `figure` to learn its
//! `fate`. One that repeats is `split` into the objects that do not need each other, which are counted
//! by `apgcode`. Ash holds the same few groups over and over, so a `catalogue` remembers each.

mod apgcode;
mod atlas;
mod canvas;
mod catalogue;
mod claims;
mod fate;
mod forecast;
mod groups;
mod laws;
mod ledger;
mod names;
mod patience;
mod plot;
mod reaction;
mod seam;
mod search;
mod split;
mod squares;
mod symmetry;
#[cfg(test)]
mod tests;
mod totals;
mod window;

use std::sync::{Mutex, PoisonError};

use self::catalogue::Catalogue;
use self::claims::Register;
use self::laws::Laws;
use self::plot::{PLOT_BYTES, Plot, Surveyor};
pub use self::search::Found;
use self::search::Search;
use self::totals::Totals;
pub use self::totals::{CellCounts, Census, ObjectCount};
use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::store::{Part, Snapshot, WindowReader, live_bytes, live_parts, visit_in_parallel};

/// The blocks that each thread keeps mapped. A region's window lies over four blocks by four, and the
/// next window along shares eight of them, so each block is checked twice and not four times.
const KEPT_BLOCKS: usize = 8;
const LEAST_CATALOGUE_BYTES: u64 = 1 << 20;
/// A larger catalogue than this is no faster.
const MAX_CATALOGUE_BYTES: u64 = 32 << 20;

/// Counts the objects whose first cell in reading order lies in `area`, so the counts of
/// rectangles that lie side by side add up. The board's rule may not be a B0 one.
pub fn take_census(board: &Snapshot, area: Rect, context: &Context) -> Result<Census> {
    count(board, area, None, context)
}

/// The same, noting the first `limit` places of `object`, which is a name or an apgcode.
pub fn find_objects(
    board: &Snapshot,
    area: Rect,
    object: &str,
    limit: usize,
    context: &Context,
) -> Result<Found> {
    let code = search::listed_code(object, &Laws::new(Kernel::chosen()?, board.info().rule))?;
    let search = Search::new(code, limit, context.memory());
    let census = count(board, area, Some(&search), context)?;
    search.finish(census)
}

fn cancellation() -> Error {
    Error::cancelled("cancelled while counting objects")
}

fn count(
    board: &Snapshot,
    area: Rect,
    search: Option<&Search>,
    context: &Context,
) -> Result<Census> {
    let rule = board.info().rule;
    debug_assert!(!rule.has_b0());
    context.monitor().begin("counting objects", live_bytes(board, area)?, Unit::Bytes);
    let laws = Laws::new(Kernel::chosen()?, rule);
    let (totals, register) = (Totals::default(), Register::default());
    let memory = context.memory() - search.map_or(0, Search::most_bytes);
    let affordable = (memory / (PLOT_BYTES + LEAST_CATALOGUE_BYTES)).max(1);
    let context = &context.narrowed(affordable as usize)?;
    let spare = (memory / context.threads() as u64).saturating_sub(PLOT_BYTES);
    let budget = (spare / 2).min(MAX_CATALOGUE_BYTES) as usize;
    let surveyor = |_| {
        Mutex::new(Surveyor {
            reader: WindowReader::new(board, KEPT_BLOCKS),
            canvases: Default::default(),
            in_view: None,
            catalogue: Catalogue::new(&laws, budget, &totals, search, context.monitor()),
            register: &register,
            laws: &laws,
            monitor: context.monitor(),
        })
    };
    let surveyors: Vec<_> = (0..context.threads()).map(surveyor).collect();

    let fetch = |part: &Part| board.prefetch(&part.block);
    visit_in_parallel(live_parts(board, area), context, fetch, |part| {
        let surveyor = &surveyors[rayon::current_thread_index().unwrap_or(0)];
        for (plot, motion) in Plot::begun_by(part, board, area)? {
            let surveyor = &mut surveyor.lock().unwrap_or_else(PoisonError::into_inner);
            totals.add_cells(plot.count(motion, area, surveyor)?);
        }
        context.monitor().advance(part.bytes());
        Ok(())
    })?;
    for surveyor in surveyors {
        surveyor.into_inner().unwrap_or_else(PoisonError::into_inner).catalogue.empty_into_totals();
    }
    Ok(totals.census(rule))
}
