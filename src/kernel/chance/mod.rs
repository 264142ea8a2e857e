//! The kernel for noisy and asynchronous steps.
//!
//! Every random choice is a pure function of the seed, the generation and the cell's place on the
//! board. So a cell comes out the same in each window that shows it, whichever thread, rank or
//! retry computes that window. `docs/chance.md` defines the function.
//!
//! - This file says what is drawn in each generation.
//! - `scatter` draws rare flips one by one. Everything else is drawn as a soup.
//! - `tile` is the [`StateTile`] for boards, and `line` serves the small boards of a stack.

mod line;
mod scatter;
#[cfg(test)]
mod tests;
mod tile;

use std::sync::Arc;

pub use line::LineDraws;

use self::scatter::Scatter;
use self::tile::ChanceTile;
use super::{CellStepper, SoupCells, StateKernel, StateTile};
use crate::cells::{Size, split_mix};
use crate::rule::Chance;

/// The generations for which a window is stepped. A block with margins this wide at its sides fills
/// the rows of a tile exactly.
const GENERATIONS_PER_VISIT: u64 = 32;
/// The stream of a seed from which the cells that follow the rule are drawn. Stream 0 is that of
/// the soup with the same seed.
const SYNCHRONY_STREAM: u64 = 1;
/// The stream of a seed from which the flips are drawn.
const NOISE_STREAM: u64 = 2;
/// Noise up to this probability is drawn flip by flip. Above it, drawing every cell is quicker.
const MOST_RARE_NOISE: f64 = 1.0 / 128.0;

/// What a step by chance draws in each generation, whatever its seed.
#[derive(Clone)]
pub struct Draws {
    noise: f64,
    synchrony: f64,
    /// The way to draw the flips, if there is noise and it is rare.
    scatter: Option<Arc<Scatter>>,
}

/// The cells that flip after one generation.
enum Flips<'a> {
    None,
    /// The flips are scattered from this random state.
    Rare(&'a Scatter, u64),
    Common(SoupCells),
}

impl Draws {
    /// Prepares to draw with the probabilities of `chance`.
    pub fn new(Chance { noise, synchrony, .. }: Chance) -> Self {
        let is_rare = noise > 0.0 && noise <= MOST_RARE_NOISE;
        Self { noise, synchrony, scatter: is_rare.then(|| Arc::new(Scatter::new(noise))) }
    }

    /// Returns the cells that follow the rule in the step from `generation`, unless all do.
    fn updated(&self, seed: u64, generation: u64) -> Option<SoupCells> {
        let state = split_mix(split_mix(seed, SYNCHRONY_STREAM), generation);
        (self.synchrony < 1.0).then(|| SoupCells::new(self.synchrony, state))
    }

    /// Returns the cells that flip at the end of the step from `generation`.
    fn flips(&self, seed: u64, generation: u64) -> Flips<'_> {
        let state = split_mix(split_mix(seed, NOISE_STREAM), generation);
        match &self.scatter {
            Some(scatter) => Flips::Rare(scatter, state),
            None if self.noise > 0.0 => Flips::Common(SoupCells::new(self.noise, state)),
            None => Flips::None,
        }
    }

    /// Estimates the seconds that one core takes to draw for one cell, with vectors of
    /// `vector_bytes`.
    pub fn seconds_per_cell(&self, vector_bytes: usize) -> f64 {
        const SECONDS_PER_FLIP: f64 = 8e-9;
        /// A vector of a soup takes about a dozen random vectors.
        const SECONDS_PER_VECTOR: f64 = 25e-9;
        let soup_seconds = SECONDS_PER_VECTOR / (8 * vector_bytes) as f64;
        let for_synchrony = if self.synchrony < 1.0 { soup_seconds } else { 0.0 };
        let for_noise =
            if self.noise > MOST_RARE_NOISE { soup_seconds } else { self.noise * SECONDS_PER_FLIP };
        for_synchrony + for_noise
    }
}

/// A two-state rule with the settings of chance, ready to be applied.
pub struct ChanceKernel {
    stepper: CellStepper,
    draws: Draws,
    seed: u64,
}

impl ChanceKernel {
    /// Prepares to step cells as `stepper` does, but subject to `chance`.
    pub fn new(stepper: CellStepper, chance: Chance) -> Self {
        Self { stepper, draws: Draws::new(chance), seed: chance.seed }
    }
}

impl StateKernel for ChanceKernel {
    /// Returns an empty tile.
    fn tile(&self) -> Box<dyn StateTile> {
        Box::new(ChanceTile::new(self.stepper.clone(), self.draws.clone(), self.seed))
    }

    /// Returns the generations for which a window is best stepped before it is loaded afresh.
    fn generations_per_visit(&self) -> u64 {
        GENERATIONS_PER_VISIT
    }

    /// Returns the most bytes that a tile takes for a window of `size`.
    fn tile_bytes(&self, size: Size) -> usize {
        ChanceTile::bytes_for(size)
    }

    /// Estimates how many cells one core advances in a second.
    fn nominal_rate(&self) -> f64 {
        let drawing = self.draws.seconds_per_cell(self.stepper.kernel().bytes());
        1.0 / (1.0 / self.stepper.nominal_rate() + drawing)
    }
}
