//! Takes the census of one small board after another, in memory and on the caller's thread.
//!
//! Each board goes through the same stages as a board file does. The catalogue lasts from board to
//! board, so a shape is judged only when it first appears.

use super::LEAST_CATALOGUE_BYTES;
use super::border_cache::BorderCache;
use super::catalogue::{Catalogue, Verdict};
use super::cell_counter::CellCounter;
use super::effort::{MAX_SIDE, RepeatEffort};
use super::region::{CensusRegion, CensusWorker};
use super::rule_facts::RuleFacts;
use super::source::CensusSource;
use super::totals::{CellCounts, Census, Totals};
use super::window::RegionWindow;
use crate::cells::{Motion, Point, Topology};
use crate::context::Monitor;
use crate::error::Result;
use crate::kernel::Kernel;
use crate::objects::figure::Figure;
use crate::rule::RuleTable;

/// What a [`CensusSeries`] borrows. Each thread needs its own.
pub struct CensusBasis {
    rule_facts: RuleFacts,
    totals: Totals,
    border_cache: BorderCache,
}

/// Counts the objects on many boards of one rule.
pub struct CensusSeries<'a> {
    basis: &'a CensusBasis,
    worker: CensusWorker<'a>,
}

impl CensusBasis {
    /// Prepares for censuses under `rule`, which may not be a B0 one.
    pub fn new(kernel: Kernel, rule: RuleTable) -> Self {
        Self {
            rule_facts: RuleFacts::new(kernel, rule),
            totals: Totals::default(),
            border_cache: BorderCache::default(),
        }
    }
}

impl<'a> CensusSeries<'a> {
    /// About the most memory that is kept between two boards: the catalogue and three bitmaps.
    pub const KEPT_BYTES: u64 = 4 << 20;

    /// Starts a series with an empty catalogue.
    pub fn new(basis: &'a CensusBasis, monitor: &'a dyn Monitor) -> Self {
        let CensusBasis { rule_facts, totals, border_cache } = basis;
        let budget = LEAST_CATALOGUE_BYTES as usize;
        let worker = CensusWorker {
            source: CensusSource::InMemory {
                cells: Figure::default(),
                topology: Topology::default(),
            },
            bitmaps: Default::default(),
            in_view: None,
            catalogue: Catalogue::new(rule_facts, budget, totals, None, monitor),
            border_cache,
            rule_facts,
            monitor,
        };
        Self { basis, worker }
    }

    /// Takes the census of a board that has `cells`, and also `distant_ships`, which are too far
    /// from everything else to be grouped with it. It fails only on a request to stop, and the
    /// series is then of no more use.
    pub fn count(
        &mut self,
        mut cells: Figure,
        distant_ships: &[Figure],
        topology: Topology,
    ) -> Result<Census> {
        let Self { basis, worker } = self;
        if topology == Topology::default() {
            // Four regions meet at 0,0, and each of them would read all of the cells.
            cells.corner = Point::default();
        }
        let area = topology.around(cells.bounds());
        worker.source = CensusSource::InMemory { cells, topology };
        worker.in_view = None;
        basis.border_cache.clear();
        for region in CensusRegion::covering(area, &worker.source)? {
            basis.totals.add_cells(region.count(Motion::default(), area, worker)?);
        }
        self.finish(distant_ships)
    }

    /// Works like [`count`](Self::count) on the infinite plane, but does not look ahead, which
    /// takes long if a ship passes close to anything. Each object must be within one group, and
    /// must be small enough for [`RepeatEffort::Quick`].
    pub fn count_groups(&mut self, cells: Figure, distant_ships: &[Figure]) -> Result<Census> {
        let CensusWorker { source, bitmaps, catalogue, rule_facts, .. } = &mut self.worker;
        let area = cells.bounds();
        if !area.is_empty() {
            *source = CensusSource::InMemory { cells, topology: Topology::default() };
            let window = RegionWindow::around(area, MAX_SIDE, source)?;
            bitmaps.alive.read(source, window.area)?;
            let counter = CellCounter::new(window.local(area), None, catalogue);
            let counts = counter.count(bitmaps, std::iter::empty(), window.setting(rule_facts))?;
            self.basis.totals.add_cells(counts);
        }
        self.finish(distant_ships)
    }

    /// Counts a board's `distant_ships`, and takes out its census.
    fn finish(&mut self, distant_ships: &[Figure]) -> Result<Census> {
        let Self { basis, worker } = self;
        for ship in distant_ships {
            let mut counts = CellCounts::default();
            match worker.catalogue.judge(ship, RepeatEffort::Full, None, ship.bounds())? {
                Verdict::Objects => counts.in_objects = ship.population(),
                _ => counts.unsettled = ship.population(),
            }
            basis.totals.add_cells(counts);
        }
        worker.catalogue.move_counts_to_totals();
        Ok(basis.totals.census(basis.rule_facts.rule))
    }
}
