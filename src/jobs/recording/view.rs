//! Choosing a view that holds all the life in a job's pictures, on a board without end.

use std::num::NonZeroU64;

use crate::cells::{Edge, Rect, WHOLE_PLANE};
use crate::context::Context;
use crate::edit;
use crate::engine::{self, Engine, Observer, Request};
use crate::error::{Error, Result};
use crate::rule::Chance;
use crate::store::{ChosenView, Info, PicturePlan, Snapshot};

/// The width of the border that stays dead in every picture. Between it and the live cells lie as
/// many cells as the rule's range, in which two-bit pictures show births.
const BORDER: u64 = 1;

/// A view is fitted unasked only if life cannot spread over more cells than this along either axis.
/// Fitting steps a scratch copy to the end and keeps nothing if it is stopped, so a long job that
/// a scheduler kills again and again would never get past it.
const LONGEST_SIDE_TO_FIT: u64 = 1 << 15;

/// Chooses the rectangle that a job's pictures of an endless `board` will show. `plan` says which
/// generations are drawn. If an interrupted run with the same plan and chance chose a rectangle,
/// the board remembers it, and it is used again.
pub fn choose(
    board: &Snapshot,
    plan: PicturePlan,
    engine: Engine,
    chance: Option<Chance>,
    context: &Context,
) -> Result<ChosenView> {
    if let Some(kept) = board.facts().records.view
        && kept.plan == plan
        && board.facts().records.chance() == chance
    {
        return Ok(kept);
    }
    let info = board.info();
    let generations = if info.population == 0 { 0 } else { plan.target - info.generation };
    let reach = view_around(info.bbox.unwrap_or_default(), generations, &info);
    if !plan.must_fit && !is_quick_to_fit(reach) {
        return Ok(ChosenView { rect: reach, plan });
    }
    let life = life_in_pictures(board, plan, engine, chance, context)?;
    Ok(ChosenView { rect: view_around(life, 0, &info), plan })
}

/// Returns whether the job is small enough for its view to be fitted even if the user has not asked
/// for that. `reach` is the rectangle over which life can spread.
pub fn is_quick_to_fit(reach: Rect) -> bool {
    reach.width.max(reach.height) <= LONGEST_SIDE_TO_FIT
}

/// Returns the cells that `life` can reach in so many `generations`, with a dead border. If the
/// board has a bounded axis, the view covers all of that axis.
fn view_around(life: Rect, generations: u64, board: &Info) -> Rect {
    let distance = board.rule.reach(generations).min(WHOLE_PLANE.width);
    let margin = distance + board.rule.reach(1) + BORDER;
    let view = life.inflated(margin).intersection(WHOLE_PLANE);
    board.topology().around(view.unwrap_or_default())
}

/// Steps a scratch copy of `board`, to find the rectangle around the live cells of every picture.
fn life_in_pictures(
    board: &Snapshot,
    plan: PicturePlan,
    engine: Engine,
    chance: Option<Chance>,
    context: &Context,
) -> Result<Rect> {
    let mut copy = edit::scratch_copy(board, context)?;
    let mut life = LifeBounds { every: plan.every, rect: board.info().bbox.unwrap_or_default() };
    let request = Request {
        // On any other edge, the refusal of HashLife is left to the real step, whose message can
        // name the board.
        engine: if board.grid().edge() == Edge::Grow { engine } else { Engine::Auto },
        chance,
        until_stable: plan.until_stable,
        observers: vec![&mut life],
        ..Request::to(plan.target)?
    };
    if engine::run(&mut copy, request, &context.with_task_name("finding the view"))?.stopped {
        return Err(Error::cancelled("cancelled while finding the view for the pictures"));
    }
    life.on_board(&copy)?;
    Ok(life.rect)
}

/// Finds the rectangle around the live cells of the boards at every multiple of `every`.
struct LifeBounds {
    every: NonZeroU64,
    rect: Rect,
}

impl Observer for LifeBounds {
    /// Returns the first generation, not before `from`, that a picture will show.
    fn next_board(&self, from: u64) -> Option<u64> {
        from.checked_next_multiple_of(self.every.get())
    }

    /// Widens the rectangle to include the live cells of `board`.
    fn on_board(&mut self, board: &Snapshot) -> Result<()> {
        self.rect = self.rect.union(board.info().bbox.unwrap_or_default());
        Ok(())
    }
}
