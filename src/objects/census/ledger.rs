//! Accounting for every live cell of a plot, once its compounds are known.

use super::canvas::Canvases;
use super::catalogue::{Catalogue, Verdict};
use super::fate::{Effort, SMALL_SIDE};
use super::groups::GroupFinder;
use super::reaction::Setting;
use super::seam::Seams;
use super::totals::CellCounts;
use crate::cells::Rect;
use crate::error::Result;
use crate::objects::figure::Figure;

/// The accounts of a plot. All places are counted from the top-left of its window.
pub struct Ledger<'a, 'b> {
    /// The cells to account for.
    core: Rect,
    seams: Option<Seams>,
    /// Cells are too large to judge until they have been judged.
    cells: CellCounts,
    catalogue: &'a mut Catalogue<'b>,
}

impl<'a, 'b> Ledger<'a, 'b> {
    pub fn new(core: Rect, seams: Option<Seams>, catalogue: &'a mut Catalogue<'b>) -> Self {
        Self { core, seams, cells: CellCounts::default(), catalogue }
    }

    /// Counts the compounds, and then each group that is in none.
    pub fn count(
        mut self,
        canvases: &mut Canvases,
        compounds: impl Iterator<Item = Figure>,
        setting: Setting,
    ) -> Result<CellCounts> {
        let (core, Setting { laws, walls, limit }) = (self.core, setting);
        let Canvases { alive, glue, .. } = canvases;
        self.cells.too_large = alive.population(core);
        for compound in compounds {
            if compound.bounds().intersection(core).is_some() && alive.has(&compound) {
                let verdict = self.judge(&compound, Effort::Full, walls)?;
                if verdict != Verdict::Unsettled {
                    self.account_for(&compound, verdict);
                    alive.erase(&compound);
                }
            }
        }
        glue.follow(alive, laws);
        let mut outcome = Ok(());
        GroupFinder::new(alive, glue, limit).take_all_in(
            core,
            #[inline(always)]
            |group| {
                // A glance does not follow it any further than this.
                let walls = walls.filter(|it| !it.contains(group.bounds().inflated(SMALL_SIDE)));
                if outcome.is_ok() {
                    match self.judge(group, Effort::Glance, walls) {
                        Ok(verdict) => self.account_for(group, verdict),
                        Err(error) => outcome = Err(error),
                    }
                }
            },
        );
        outcome.map(|()| self.cells)
    }

    #[inline(always)]
    fn judge(&mut self, figure: &Figure, effort: Effort, walls: Option<Rect>) -> Result<Verdict> {
        let counted =
            self.seams.as_ref().map_or(self.core, |it| it.counted_area(figure, self.core));
        self.catalogue.judge(figure, effort, walls, counted)
    }

    /// Moves the core's share of `figure` out of the cells that are too large to judge.
    #[inline(always)]
    fn account_for(&mut self, figure: &Figure, verdict: Verdict) {
        let (core, bounds) = (self.core, figure.bounds());
        let is_inside = bounds.x >= core.x
            && bounds.y >= core.y
            && bounds.right() <= core.right()
            && bounds.bottom() <= core.bottom();
        let share = if is_inside { figure.population() } else { figure.within(core).population() };
        self.cells.too_large -= share;
        match verdict {
            Verdict::Objects => self.cells.in_objects += share,
            Verdict::HeldByEdge => self.cells.held_by_edge += share,
            Verdict::Unsettled => self.cells.unsettled += share,
        }
    }
}
