//! A generation together with the next, for pictures of births and deaths.

use super::counts::Bins;
use super::palette;
use crate::cells::Rect;
use crate::context::{Context, Unit};
use crate::edit::{Overlay, space};
use crate::error::Result;
use crate::store::{Destination, Facts, Snapshot, Store, live_bytes};

/// A board, and on scratch boards what one generation does to it.
pub struct Transition<'a> {
    now: &'a Snapshot,
    next: Snapshot,
    changed: Snapshot,
}

impl<'a> Transition<'a> {
    /// Copies the blocks that can affect `view`, and has `advance` step the copy by a generation.
    /// The result holds only within `view`.
    pub fn new(
        now: &'a Snapshot,
        view: Rect,
        context: &Context,
        advance: impl FnOnce(&mut Store) -> Result<()>,
    ) -> Result<Self> {
        let (grid, cause) = (*now.grid(), view.inflated(1));
        let copied = space::to_copy(now, cause)?;
        let stepped = space::to_step(copied, grid.extent().size(), now.info().rule);
        let compared = space::to_step(copied, view.size(), now.info().rule);
        space::require_scratch(copied.saturating_add(stepped).saturating_add(compared), context)?;

        let matters =
            |rect: Rect| grid.topology().areas(cause).any(|area| rect.intersection(area).is_some());
        let hull = grid.topology().areas(cause).fold(Rect::default(), Rect::union);
        let blocks = now.live_blocks(hull).filter_map(|block| {
            block.map(|block| matters(block.bounds()).then_some(block.id)).transpose()
        });
        let mut next = Store::create(Destination::Scratch, now.header(), context)?;
        context.monitor().begin("copying", live_bytes(now, cause)?, Unit::Bytes);
        let mut transaction = next.begin()?;
        transaction.rewrite(blocks, context, |_, id, cells| {
            let Some(block) = now.live_block(id)? else { return Ok(()) };
            now.read_block(&block).map(|stored| cells.copy_from_slice(&stored))
        })?;
        transaction.commit(Facts::default())?;
        advance(&mut next)?;
        let next = next.into_snapshot();

        // A view that crosses a seam is not one rectangle of stored cells.
        let rect = grid
            .topology()
            .copies_in(view)
            .all(|lap| lap.motion == Default::default())
            .then_some(view);
        let changed = Overlay { rect, ..Overlay::new(now, &next) }
            .to_board(Destination::Scratch, context)?
            .into_snapshot();
        Ok(Self { now, next, changed })
    }

    /// The rectangle around the cells that are born or die.
    pub fn changed_area(&self) -> Rect {
        self.changed.info().bbox.unwrap_or_default()
    }

    pub(super) fn boards(&self) -> [&Snapshot; 3] {
        [self.now, &self.next, &self.changed]
    }

    /// The colour of each bin.
    pub(super) fn shade(&self, bins: &Bins, context: &Context) -> Result<Vec<u8>> {
        let [now, next, changed] = self.boards().map(|board| bins.count(board, context));
        let (now, next, changed) = (now?, next?, changed?);
        let shade = |(bin, area): (usize, f32)| {
            let survive = (now[bin] + next[bin] - changed[bin]) / 2;
            palette::two_bit_index(survive, next[bin] - survive, now[bin] - survive, area)
        };
        Ok(bins.areas().enumerate().map(shade).collect())
    }
}
