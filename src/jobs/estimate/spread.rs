//! How far life can spread, which is as far as the rule's range in each generation.

use crate::cells::{Edge, Rect, Size, WHOLE_PLANE};
use crate::edit::space;
use crate::error::Result;
use crate::rule::Chance;
use crate::store::{Header, Info, Snapshot};

/// How far a board's life reaches, from which follow the bounds on how much life there can be
/// later.
pub struct Spread {
    /// The header of the board that the work is done on.
    pub(super) header: Header,
    /// The rectangle around the live cells.
    life: Rect,
    population: u64,
    /// The number of blocks that hold live cells at the start.
    pub(super) blocks: f64,
    /// The size of the blocks that `blocks` counts, which may differ from the size in `header`.
    block_size: Size,
    /// The bytes that the live blocks take in a board file.
    pub(super) stored_bytes: f64,
    /// Whether empty space comes alive, under a B0 rule or by noise.
    pub(super) fills_empty_space: bool,
}

impl Spread {
    /// Describes where the life of `board` lies and how much of it there is, as a basis for
    /// estimates. The cells are taken to be on a board with this `header`, which `info` describes.
    pub fn of_board(board: &Snapshot, header: Header, info: &Info) -> Result<Self> {
        let mut spread = Self {
            header,
            life: info.bbox.unwrap_or_default(),
            population: info.population,
            blocks: board.entry_count() as f64,
            block_size: board.grid().block_size(),
            stored_bytes: space::stored_under(header.rule, board, board.grid().extent())? as f64,
            fills_empty_space: header.rule.fills_empty_space(),
        };
        // A crop keeps only some of the blocks.
        let kept = spread.blocks_near(spread.life.size(), 0);
        if kept < spread.blocks {
            spread.stored_bytes *= kept / spread.blocks;
            spread.blocks = kept;
        }
        Ok(spread)
    }

    /// Describes, as a basis for estimates, a board on which any cell in `area` may be alive.
    pub fn filling(header: Header, area: Rect) -> Self {
        let blocks = header.grid.blocks_over(area).count() as f64;
        Self {
            header,
            life: area,
            population: area.width.saturating_mul(area.height),
            blocks,
            block_size: header.grid.block_size(),
            stored_bytes: blocks * header.grid.block_bytes() as f64,
            fills_empty_space: header.rule.fills_empty_space(),
        }
    }

    /// Describes, as a basis for estimates, a soup that is yet to be made in `area`. `sample` holds
    /// one block of that soup.
    pub fn of_soup(header: Header, area: Rect, density: f64, sample: &Snapshot) -> Result<Self> {
        let full = Self::filling(header, if density > 0.0 { area } else { Rect::default() });
        let mean = density * full.population as f64;
        // No soup has ten standard deviations more than its mean.
        let population = (mean + 10.0 * mean.sqrt() + 10.0) as u64;
        Ok(Self {
            population: population.min(full.population),
            stored_bytes: full.blocks * sample.stored_bytes(sample.grid().extent())? as f64,
            ..full
        })
    }

    /// Returns how far life spreads in a step with `chance`.
    pub fn subject_to(mut self, chance: Option<Chance>) -> Self {
        self.fills_empty_space |= chance.is_some_and(Chance::has_noise);
        self
    }

    /// Returns the rectangle that can hold life after `generations`. That is all of a bounded
    /// board.
    pub(super) fn view_after(&self, generations: u64) -> Rect {
        let farthest = self.header.rule.reach(generations).min(WHOLE_PLANE.width);
        let distance = if self.population == 0 { 0 } else { farthest };
        let reach = self.life.inflated(distance).intersection(WHOLE_PLANE).unwrap_or_default();
        self.header.grid.topology().around(reach)
    }

    /// Returns the most blocks that can hold life after `generations`.
    pub(super) fn blocks_after(&self, generations: u64) -> f64 {
        let grid = &self.header.grid;
        let all = self.blocks_near(grid.extent().size(), 0);
        if self.fills_empty_space && generations > 0 {
            return all;
        }
        let distance = self.header.rule.reach(generations);
        // Life that crosses a seam may come out anywhere on the board.
        let is_plain = matches!(grid.edge(), Edge::Dead | Edge::Grow | Edge::Tube | Edge::Strip);
        let around_all = if is_plain { self.blocks_near(self.life.size(), distance) } else { all };
        around_all.min(self.blocks * self.blocks_near(self.block_size, distance))
    }

    /// Returns an upper bound on the population after `generations`.
    pub(super) fn population_after(&self, generations: u64) -> f64 {
        if generations == 0 {
            return self.population as f64;
        }
        self.blocks_after(generations) * cells_in(self.header.grid.block_size())
    }

    /// Returns the most blocks that lie within `distance` of an area of `size`, wherever that area
    /// is.
    fn blocks_near(&self, size: Size, distance: u64) -> f64 {
        let along = |cells: u64, extent: u64, block: u64| {
            let reached = (cells as f64 + 2.0 * distance as f64) / block as f64;
            (reached.ceil() + 1.0).min(extent.div_ceil(block) as f64)
        };
        let extent = self.header.grid.extent();
        let block = self.header.grid.block_size();
        along(size.width, extent.width, block.width)
            * along(size.height, extent.height, block.height)
    }
}

/// Returns the number of cells in a rectangle of `size`, as a float so that it cannot overflow.
pub(super) fn cells_in(size: Size) -> f64 {
    size.width as f64 * size.height as f64
}
