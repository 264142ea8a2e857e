//! The tile that holds a window under a Generations rule or a flashing B0 rule.

use std::ops::Range;

use super::ages::Ages;
use crate::cells::planes::{OCCUPIED, plane_count};
use crate::cells::{Point, Rect, Size};
use crate::kernel::rows::{PanelLayout, UnloadPacked};
use crate::kernel::{
    CellStepper, Counted, CountedArea, Counts, RowTile, StateTile, StateWindow, Tile, TileArea,
};

/// A window of cells under a rule on the nearest neighbours, with any number of states.
pub struct GenerationsTile {
    /// The births and survivals that step on from an even and from an odd generation.
    steppers: [CellStepper; 2],
    /// The cells in state 1.
    alive: RowTile,
    /// The ages of the cells in higher states, if the rule has any.
    ages: Option<Ages>,
}

impl GenerationsTile {
    /// Returns an empty tile for a rule with this many `states`. The first of `steppers` steps on
    /// from even generations, and the second from odd ones.
    pub fn new(steppers: [CellStepper; 2], states: u16) -> Self {
        let ages = Ages::new(steppers[0].kernel(), states);
        Self { steppers, alive: RowTile::default(), ages }
    }

    /// Returns the most bytes that a tile takes for a window of `size`, under a rule with this many
    /// `states`.
    pub fn bytes_for(size: Size, states: u16) -> usize {
        let area = Rect::at(Point::default(), size);
        // With ages, the tile has room for each of the file's planes beside its live cells.
        let planes = if states > 2 { plane_count(states) } else { 0 };
        RowTile::bytes_for(area) + planes * PanelLayout::of(area).plane_bytes()
    }
}

impl StateTile for GenerationsTile {
    /// Copies `window` into the tile, and separates the live cells from the dying ones.
    fn load(&mut self, window: &StateWindow) {
        let tile_area = TileArea::flat(Rect::at(Point::default(), window.size), window.walls);
        self.alive.load_packed(&self.steppers[0], &window.planes[OCCUPIED], tile_area);
        if let Some(ages) = &mut self.ages {
            ages.load(&window.planes[OCCUPIED + 1..], &mut self.alive);
        }
    }

    /// Fetches the memory at `addresses` into cache a little at a time, as the rows are stepped.
    fn prefetch(&mut self, addresses: &[Range<usize>]) {
        self.alive.prefetch_queue().set(addresses.iter().cloned());
    }

    /// Advances the tile from `generation` to the next, and returns the counts that `counted` asks
    /// for.
    fn step(&mut self, generation: u64, counted: Option<CountedArea>) -> Counts {
        let stepper = &self.steppers[(generation % 2) as usize];
        let region = counted.map(|counted| self.alive.region(counted.area));
        let flips = counted.is_some_and(|counted| counted.flips);
        let counted = region.as_ref().map(|region| Counted { region, flips });
        let Some(ages) = &mut self.ages else { return self.alive.step(stepper, counted) };

        // The row tile would count only the live cells, so it is asked for no counts.
        let mut counts = Counts::default();
        self.alive.step_amending(stepper, None, &mut |mut batch| match &counted {
            Some(counted) => counts = counts + ages.advance_counting(&mut batch, counted),
            None => ages.advance(&mut batch),
        });
        ages.finish_generation(&mut self.alive);
        counts
    }

    /// Copies one plane of `area` to packed `rows`, in the encoding that the file uses.
    fn unload(&mut self, plane: usize, area: Rect, rows: &mut [u8], stride: usize) {
        let halves = match &mut self.ages {
            None => self.alive.cells(),
            Some(ages) if plane == OCCUPIED => ages.occupied(&self.alive),
            Some(ages) => ages.digit(plane - 1, &self.alive),
        };
        let layout = self.alive.layout();
        self.steppers[0].kernel().run(UnloadPacked { layout, halves, area, rows, stride });
    }
}
