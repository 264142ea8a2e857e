//! The columns that a table of statistics may have after the generation and the population.

use std::num::NonZeroU64;
use std::str::FromStr;

use strum::{Display, VariantArray};

use crate::engine::{Measures, Sample};
use crate::error::{Error, Result};

/// Something to measure at each generation, besides the population.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Column {
    /// The cells that come alive in the step to the next generation.
    Births,
    /// The cells that die in that step.
    Deaths,
    /// The cells that differ from what they will be six generations on.
    Active,
    /// The smallest rectangle around the live cells.
    Bbox,
}

impl Column {
    /// Returns what the engine must measure for a table with these columns.
    pub(crate) fn measures(columns: &[Self], every: NonZeroU64) -> Measures {
        Measures {
            flips: columns.contains(&Self::Births) || columns.contains(&Self::Deaths),
            active: columns.contains(&Self::Active),
            bounds: columns.contains(&Self::Bbox),
            ..Measures::population(every)
        }
    }

    /// Returns the column's part of the header line.
    pub(super) fn heading(self) -> String {
        if self == Self::Bbox { "x,y,width,height".into() } else { self.to_string() }
    }

    /// Returns the column's part of the row for `sample`. An empty board's rectangle is all zeros.
    pub(super) fn text(self, sample: &Sample) -> String {
        match self {
            Self::Births => sample.births.to_string(),
            Self::Deaths => sample.deaths.to_string(),
            Self::Active => sample.active.to_string(),
            Self::Bbox => sample.bbox.unwrap_or_default().to_string(),
        }
    }
}

/// Reads `births`, `deaths`, `active` or `bbox`.
impl FromStr for Column {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |column: &Self| column.to_string().eq_ignore_ascii_case(text.trim());
        let found = Self::VARIANTS.iter().copied().find(is_named);
        found.ok_or_else(|| Error::usage("expected births, deaths, active or bbox"))
    }
}
