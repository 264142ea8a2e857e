//! Chance in the stepping of a rule: noise, and cells that do not all follow the rule at once.

use std::fmt::{self, Display};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Rule;
use crate::cells::Topology;
use crate::error::{Error, Result};

/// The settings that make a step random. Together with the board, they decide every cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chance {
    /// The probability that a cell flips after each generation.
    pub noise: f64,
    /// The probability that a cell follows the rule in a generation, and does not stay as it is.
    pub synchrony: f64,
    pub seed: u64,
}

// Settings are compared only after `Chance::checked` has refused NaN.
impl Eq for Chance {}

impl Default for Chance {
    /// Returns the settings of an ordinary step, in which nothing is random.
    fn default() -> Self {
        Self { noise: 0.0, synchrony: 1.0, seed: 0 }
    }
}

impl Chance {
    /// Returns these settings, or `None` if they leave nothing to chance. The error says which
    /// probability is impossible.
    pub fn checked(self) -> Result<Option<Self>, String> {
        for (name, probability) in [("noise", self.noise), ("synchrony", self.synchrony)] {
            if !(0.0..=1.0).contains(&probability) {
                return Err(format!("a {name} of {probability} is not a probability from 0 to 1"));
            }
        }
        // Adding 0 turns -0 into 0, so that equal settings also have equal bits.
        let chance = Self { noise: self.noise + 0.0, synchrony: self.synchrony + 0.0, ..self };
        Ok((chance.has_noise() || chance.synchrony < 1.0).then_some(chance))
    }

    /// Returns whether any cell may flip, so that empty space comes alive.
    pub fn has_noise(self) -> bool {
        self.noise > 0.0
    }

    /// Refuses to step the board called `name` by chance, unless its `rule` and `topology` allow
    /// that.
    pub fn check_suits(self, name: &Path, rule: Rule, topology: Topology) -> Result<()> {
        rule.require_two_state_table(name, "a step with noise or synchrony")?;
        if self.has_noise() && topology.is_endless() {
            let reason = format!(
                "its edge is {}, on which noise would flip infinitely many cells; noise needs a \
                 bounded board, such as a torus",
                topology.edge()
            );
            return Err(Error::refusal(name, reason));
        }
        Ok(())
    }

    /// Returns the settings of the board with this `number` in a stack. Its seed is far from those
    /// of the other boards, and from those that any small seed gives them.
    pub fn for_board(self, number: u64) -> Self {
        Self { seed: self.seed.wrapping_add(number.rotate_left(32)), ..self }
    }

    /// Returns the settings as the three numbers that a board file stores.
    pub fn to_numbers(self) -> [u64; 3] {
        [self.noise.to_bits(), self.synchrony.to_bits(), self.seed]
    }

    /// Reverses [`Self::to_numbers`]. Returns `None` if no step by chance has these settings.
    pub fn from_numbers([noise, synchrony, seed]: [u64; 3]) -> Option<Self> {
        let noise = f64::from_bits(noise);
        let synchrony = f64::from_bits(synchrony);
        Self { noise, synchrony, seed }.checked().ok()?
    }

    /// Returns the words for a step's settings, which are `None` in an ordinary step.
    pub fn describe(chance: Option<Self>) -> String {
        chance.map_or("no noise and full synchrony".into(), |chance| chance.to_string())
    }
}

impl Display for Chance {
    /// Writes all three settings, as in `noise 0.001, synchrony 1.0 and seed 7`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { noise, synchrony, seed } = self;
        write!(f, "noise {noise:?}, synchrony {synchrony:?} and seed {seed}")
    }
}
