//! [`SoupSettler`], which takes one thread from a seed to a row and a census.
//!
//! A small soup on the plane, on a torus or between dead edges is settled and counted in memory.
//! Any other, and any that the code for the plane is not sure of, becomes a board like those of
//! `new`, and goes through `settle` and `census`. Both ways give the same results.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::growth::population_if_growing;
use super::row::SoupRow;
use super::settings::SoupSettings;
use crate::cells::{Bitmap, Edge, Point};
use crate::context::Context;
use crate::edit::Soup;
use crate::error::Result;
use crate::kernel::{CellStepper, Kernel};
use crate::objects::census::{Census, CensusBasis, CensusSeries, take_census};
use crate::objects::figure::Figure;
use crate::objects::plane::{PlaneAsh, PlaneFate, PlaneSettler};
use crate::objects::settle::{self, Hints, SearchSettings, Settling};
use crate::objects::small::settle_bounded;
use crate::store::Destination;

/// The most cells of a torus, or of a board with dead edges, that is settled as a bitmap.
const MOST_BOUNDED_CELLS: u64 = 512 * 512;
/// A bounded board is kept in memory if the budget has this many bytes for each of its cells. Its
/// many generations in a search are then a small part of the budget.
const BUDGET_BYTES_PER_CELL: u64 = 8;
/// A soup of at most this many cells seldom outgrows [`PlaneSettler`], unless it grows for ever.
const MOST_CELLS_OF_TINY_SOUP: u64 = 128 * 128;
/// Following an explosion for more generations than this takes long enough for a warning.
const LONGEST_QUIET_EXPLOSION: u64 = 20_000;

/// One thread's share of the resources of a haul.
#[derive(Clone, Copy)]
pub struct WorkerShare {
    pub threads: usize,
    pub bytes: u64,
}

/// Settles the soups of a haul one after another.
pub struct SoupSettler<'a> {
    settings: &'a SoupSettings,
    stepper: CellStepper,
    plane: PlaneSettler,
    census: CensusSeries<'a>,
    /// The resources of all the workers.
    context: &'a Context,
    share: WorkerShare,
    /// This worker's share of `context`, whose threads start when a soup first needs a board.
    own_context: Option<Context>,
    /// Whether any worker has warned that soups explode.
    has_warned: &'a AtomicBool,
}

impl<'a> SoupSettler<'a> {
    /// The memory that a settler needs for small soups.
    pub const LEAST_BYTES: u64 = PlaneSettler::MOST_BYTES + CensusSeries::KEPT_BYTES;

    /// Prepares to settle soups with `kernel`, within `share` of `context`.
    pub fn new(
        settings: &'a SoupSettings,
        kernel: Kernel,
        basis: &'a CensusBasis,
        context: &'a Context,
        share: WorkerShare,
        has_warned: &'a AtomicBool,
    ) -> Self {
        Self {
            settings,
            plane: PlaneSettler::new(kernel, settings.rule_table),
            stepper: CellStepper::new(kernel, settings.rule_table),
            census: CensusSeries::new(basis, context.monitor()),
            context,
            share,
            own_context: None,
            has_warned,
        }
    }

    /// Settles the soup of `seed`. Its census is empty if it does not settle, and under a B0 rule.
    pub fn settle(&mut self, seed: u64) -> Result<(SoupRow, Census)> {
        let settings = self.settings;
        let soup = Soup::new(settings.density, seed)?;
        let topology = settings.topology();
        match topology.edge() {
            Edge::Grow if settings.cell_count() <= PlaneSettler::MOST_CELLS => {
                self.settle_on_plane(seed, soup)
            }
            Edge::Dead | Edge::Torus
                if topology.is_straight() && settings.cell_count() <= MOST_BOUNDED_CELLS =>
            {
                self.settle_as_bitmap(seed, soup.to_bitmap(settings.area.size()))
            }
            _ => self.settle_as_board(seed),
        }
    }

    /// Settles a small soup on the infinite plane, in the cheapest way that is sure of it.
    fn settle_on_plane(&mut self, seed: u64, soup: Soup) -> Result<(SoupRow, Census)> {
        let settings = self.settings;
        let unsettled = |population| Ok((SoupRow::unsettled(seed, population), Census::default()));
        let cells = soup.to_bitmap(settings.area.size());
        let is_busy = match self.plane.settle(&cells, settings.max, self.context.monitor())? {
            PlaneFate::Settled(ash) => return self.count_plane_ash(seed, ash),
            PlaneFate::Unsettled { population } => return unsettled(population),
            PlaneFate::TooBusy => true,
            PlaneFate::Unsure => false,
        };
        // Only a tiny soup is suspected of growing for ever. A larger one is often too much for
        // `PlaneSettler` without growing at all.
        if settings.cell_count() <= MOST_CELLS_OF_TINY_SOUP {
            if let Some(population) = population_if_growing(soup, settings, &self.own_context()?) {
                return unsettled(population);
            }
            if is_busy {
                self.warn_of_explosion(seed);
            }
        }
        self.settle_as_board(seed)
    }

    /// Returns the row and the census of a soup that has settled on the plane.
    fn count_plane_ash(&mut self, seed: u64, ash: PlaneAsh) -> Result<(SoupRow, Census)> {
        let PlaneAsh {
            lifespan,
            period,
            escaped,
            population,
            cells,
            distant_ships,
            has_plain_groups,
        } = ash;
        let row = SoupRow {
            seed,
            lifespan: Some(lifespan),
            period: Some(period),
            population,
            escaped: Some(escaped),
        };
        let census = if has_plain_groups {
            self.census.count_groups(cells, &distant_ships)?
        } else {
            self.census.count(cells, &distant_ships, self.settings.topology())?
        };
        Ok((row, census))
    }

    /// Settles a small torus, or a small board with dead edges.
    fn settle_as_bitmap(&mut self, seed: u64, mut cells: Bitmap) -> Result<(SoupRow, Census)> {
        let topology = self.settings.topology();
        let monitor = self.context.monitor();
        let settling =
            settle_bounded(&mut cells, &self.stepper, topology.edge(), self.settings.max, monitor)?;
        let row = row_of(seed, settling, cells.population());
        if !self.has_census(row) {
            return Ok((row, Census::default()));
        }
        let mut ash = Figure { corner: Point::default(), shape: cells };
        ash.trim();
        Ok((row, self.census.count(ash, &[], topology)?))
    }

    /// Settles a soup of any size on any grid, as a nameless board.
    pub(super) fn settle_as_board(&mut self, seed: u64) -> Result<(SoupRow, Census)> {
        let SoupSettings { header, area, density, max, .. } = *self.settings;
        let context = &self.own_context()?;
        // Life on an endless grid may outgrow any budget, so such a board goes on a disk.
        let fits_in_memory = !self.settings.topology().is_endless()
            && self.settings.cell_count() <= context.memory() / BUDGET_BYTES_PER_CELL;
        let destination = if fits_in_memory { Destination::Memory } else { Destination::Scratch };
        let mut board =
            Soup::new(density, seed)?.create_board(destination, header, area, context)?;
        let settling = settle::settle(
            &mut board,
            SearchSettings::within(max),
            &mut Hints::default(),
            context,
        )?;
        let row = row_of(seed, settling, board.info().population);
        if !self.has_census(row) {
            return Ok((row, Census::default()));
        }
        Ok((row, take_census(&board, board.view(), context)?))
    }

    /// Returns whether the objects of the soup in `row` are counted.
    fn has_census(&self, row: SoupRow) -> bool {
        row.lifespan.is_some() && !self.stepper.has_b0()
    }

    /// Returns the threads and the memory that this settler may use for a board.
    fn own_context(&mut self) -> Result<Context> {
        if let Some(context) = &self.own_context {
            return Ok(context.clone());
        }
        let bytes = self.share.bytes - CensusSeries::KEPT_BYTES;
        let context = self.context.narrowed(self.share.threads)?.within(bytes);
        Ok(self.own_context.insert(context).clone())
    }

    /// Warns, once in a haul, that a soup has become very busy, if it may be followed for long.
    fn warn_of_explosion(&self, seed: u64) {
        let max = self.settings.max;
        if max > LONGEST_QUIET_EXPLOSION && !self.has_warned.swap(true, Relaxed) {
            self.context.monitor().warn(&format!(
                "the soup of seed {seed} is exploding, and may take very long to reach the limit \
                 of {max} generations; a lower limit ends such soups sooner"
            ));
        }
    }
}

/// Returns the row of a soup, given how it settled and the population that it was left with.
fn row_of(seed: u64, settling: Option<Settling>, population: u64) -> SoupRow {
    SoupRow {
        seed,
        lifespan: settling.map(|settling| settling.lifespan),
        period: settling.map(|settling| settling.period),
        population,
        escaped: settling.map(|settling| settling.escaped),
    }
}
