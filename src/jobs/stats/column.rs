//! The columns that a table of statistics may have after the generation and the population.
//!
//! The statistics file, the command's help and the Python package all work from this one list.

use std::str::FromStr;

use strum::{Display, EnumMessage, VariantArray};

use crate::engine::{Measures, Sample, SampleTimes};
use crate::error::{Error, Result};

/// Something to measure at each generation, besides the population.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumMessage, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Column {
    /// The cells that come alive in the step to the next generation.
    Births,
    /// The cells that die in the step to the next generation.
    Deaths,
    /// The cells that differ from what they will be six generations on.
    Active,
    /// The smallest rectangle around the live cells.
    Bbox,
}

impl Column {
    /// Returns every column.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// Returns one line that describes this column to a user. It is the variant's doc comment.
    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }

    /// Returns a heading for each number that this column puts in a row.
    pub fn headings(self) -> &'static [&'static str] {
        match self {
            Self::Births => &["births"],
            Self::Deaths => &["deaths"],
            Self::Active => &["active"],
            Self::Bbox => &["x", "y", "width", "height"],
        }
    }

    /// Returns this column's numbers for `sample`, one for each heading. An empty board's rectangle
    /// is all zeros.
    pub fn numbers(self, sample: &Sample) -> Vec<i128> {
        match self {
            Self::Births => vec![sample.births.into()],
            Self::Deaths => vec![sample.deaths.into()],
            Self::Active => vec![sample.active.into()],
            Self::Bbox => {
                let bbox = sample.bbox.unwrap_or_default();
                vec![bbox.x.into(), bbox.y.into(), bbox.width.into(), bbox.height.into()]
            }
        }
    }

    /// Returns what the engine must measure for a table with these columns.
    pub(crate) fn measures(columns: &[Self], times: SampleTimes) -> Measures {
        let mut measures = Measures::population(times);
        for column in columns {
            match column {
                Self::Births | Self::Deaths => measures.flips = true,
                Self::Active => measures.active = true,
                Self::Bbox => measures.bounds = true,
            }
        }
        measures
    }
}

/// Parses a column's name, such as `births`, in either case.
impl FromStr for Column {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_named = |column: &Self| column.to_string().eq_ignore_ascii_case(text.trim());
        Self::all().find(is_named).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(|column| column.to_string()).collect();
            Error::usage(format_args!("expected one of the columns {}", names.join(", ")))
        })
    }
}
