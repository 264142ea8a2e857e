//! Reading a rule as people write it.

use std::str::FromStr;

use super::Rule;
use crate::error::{Error, Result};
use crate::geometry::{Edge, Size};

/// A rule with the bounded grid that its `:P` or `:T` suffix names, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RuleSpec {
    pub rule: Rule,
    pub grid: Option<(Edge, Size)>,
}

impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(Self { rule: text.parse()?, grid: None })
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mask = |digits: &str| {
            digits.chars().try_fold(0, |mask, digit| Some(mask | 1 << digit.to_digit(9)?))
        };
        text.strip_prefix('B')
            .and_then(|rest| rest.split_once("/S"))
            .and_then(|(birth, survival)| Self::from_masks(mask(birth)?, mask(survival)?))
            .ok_or_else(|| Error::usage("expected a rule such as B3/S23"))
    }
}
