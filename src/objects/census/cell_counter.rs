//! Judges the candidates and groups of a region, and counts its live cells by what they are part
//! of.

use super::catalogue::{Catalogue, Verdict};
use super::cluster::Setting;
use super::effort::{RepeatEffort, SMALL_SIDE};
use super::groups::GroupFinder;
use super::padded_bitmap::WindowBitmaps;
use super::seam::TwistedSeams;
use super::totals::CellCounts;
use crate::cells::Rect;
use crate::error::Result;
use crate::objects::figure::Figure;

/// Counts the cells and objects of one region. All places count from the top-left of its window.
pub struct CellCounter<'a, 'b> {
    /// The part of the region that the caller asked for. Only its cells are counted.
    core: Rect,
    seams: Option<TwistedSeams>,
    /// The counts so far. Every cell starts as `too_large`, and moves when its group is judged.
    cells: CellCounts,
    catalogue: &'a mut Catalogue<'b>,
}

impl<'a, 'b> CellCounter<'a, 'b> {
    /// Prepares to count the cells and objects in `core`, which is the wanted part of one region of
    /// a census. Objects are counted in `catalogue`.
    pub fn new(core: Rect, seams: Option<TwistedSeams>, catalogue: &'a mut Catalogue<'b>) -> Self {
        Self { core, seams, cells: CellCounts::default(), catalogue }
    }

    /// Counts the objects of one region of a census, and returns how many of its live cells are in
    /// objects and how many are not. The `candidates`, which are suspected objects that may be in
    /// several pieces, are tested first. Every remaining group of nearby cells is then tested by
    /// itself.
    pub fn count(
        mut self,
        bitmaps: &mut WindowBitmaps,
        candidates: impl Iterator<Item = Figure>,
        setting: Setting,
    ) -> Result<CellCounts> {
        let core = self.core;
        let Setting { rule_facts, walls, limit } = setting;
        let WindowBitmaps { alive, now_or_next, .. } = bitmaps;
        self.cells.too_large = alive.population(core);
        // Count the suspected objects that prove to repeat, and erase them.
        for candidate in candidates {
            if candidate.bounds().intersection(core).is_some() && alive.has(&candidate) {
                let verdict = self.judge(&candidate, RepeatEffort::Full, walls)?;
                if verdict != Verdict::Unsettled {
                    self.account_for(&candidate, verdict);
                    alive.erase(&candidate);
                }
            }
        }
        // Divide the cells that are left into groups of nearby cells, and test each.
        now_or_next.step_from(alive, rule_facts);
        let mut outcome = Ok(());
        GroupFinder::new(alive, now_or_next, limit).take_all_in(
            core,
            #[inline(always)]
            |group| {
                // Walls that are further away than a quick look follows the group do not matter.
                let walls =
                    walls.filter(|walls| !walls.contains(group.bounds().inflated(SMALL_SIDE)));
                if outcome.is_ok() {
                    match self.judge(group, RepeatEffort::Quick, walls) {
                        Ok(verdict) => self.account_for(group, verdict),
                        Err(error) => outcome = Err(error),
                    }
                }
            },
        );
        outcome.map(|()| self.cells)
    }

    /// Finds whether `figure` repeats when left alone. If it does, those of its objects that belong
    /// to this region of the census are counted in the catalogue.
    #[inline(always)]
    fn judge(
        &mut self,
        figure: &Figure,
        effort: RepeatEffort,
        walls: Option<Rect>,
    ) -> Result<Verdict> {
        let counted =
            self.seams.as_ref().map_or(self.core, |seams| seams.counted_area(figure, self.core));
        self.catalogue.judge(figure, effort, walls, counted)
    }

    /// Records what the cells of `figure` have turned out to be. Those in the counted area (`core`)
    /// move from `too_large`, where every cell starts, to the count for `verdict`.
    #[inline(always)]
    fn account_for(&mut self, figure: &Figure, verdict: Verdict) {
        let core = self.core;
        let bounds = figure.bounds();
        let is_inside = bounds.x >= core.x
            && bounds.y >= core.y
            && bounds.right() <= core.right()
            && bounds.bottom() <= core.bottom();
        let in_core =
            if is_inside { figure.population() } else { figure.within(core).population() };
        self.cells.too_large -= in_core;
        match verdict {
            Verdict::Objects => self.cells.in_objects += in_core,
            Verdict::HeldByEdge => self.cells.held_by_edge += in_core,
            Verdict::Unsettled => self.cells.unsettled += in_core,
        }
    }
}
