//! The settings of a step by chance, as Python gives them.

use lifeband::{StackStep, Step};
use pyo3::prelude::*;

/// The noise, the synchrony and the seed, which arrive as a tuple. The library checks them.
#[derive(Clone, Copy, FromPyObject)]
pub struct ChanceArgument(f64, f64, u64);

impl ChanceArgument {
    /// Returns whether these are the settings of an ordinary step.
    pub fn is_ordinary(self) -> bool {
        let Self(noise, synchrony, _) = self;
        noise == 0.0 && synchrony == 1.0
    }

    /// Returns `step` with these settings.
    pub fn add_to(self, step: Step) -> Step {
        let Self(noise, synchrony, seed) = self;
        step.noise(noise).synchrony(synchrony).seed(seed)
    }

    /// Returns the `step` of a stack with these settings.
    pub fn add_to_stack(self, step: StackStep) -> StackStep {
        let Self(noise, synchrony, seed) = self;
        step.noise(noise).synchrony(synchrony).seed(seed)
    }
}
