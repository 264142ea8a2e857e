//! Golly's rules that add marks to a two-state rule, such as `LifeHistory`. A mark only colours a
//! cell, so a pattern that has no other kind of state is a plain one.

use super::parse;
use crate::rule::Rule;

/// The family of extra states that a file's cells can have, named by the suffix of its rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Marks {
    /// Cells have only the states of their rule.
    #[default]
    None,
    /// Cells have the states 0 to 6 of a rule such as `LifeHistory`.
    History,
    /// Cells have the states 0 to 25 of a rule such as `LifeSuper`.
    Super,
    /// Cells have the states of a rule such as `LifeInvestigator`. Only 0 and 1 can be read.
    Investigator,
}

impl Marks {
    /// Splits a rule's name, such as `LifeHistory`, into the two-state rule and its marks. The name
    /// must have no grid suffix.
    pub fn split(name: &[u8]) -> (&[u8], Self) {
        let name = name.trim_ascii();
        let ending = |marks: Self| {
            let suffix = marks.to_string();
            let (base, ending) = name.split_at(name.len().checked_sub(suffix.len())?);
            ending.eq_ignore_ascii_case(suffix.as_bytes()).then_some((base, marks))
        };
        let marked = [Self::History, Self::Super, Self::Investigator].into_iter().find_map(ending);
        match marked {
            // The Base64 of a MAP rule can end in any letters, so a name that is a rule has no
            // marks.
            Some(split) if parse::<Rule>(name).is_none() => split,
            _ => (name, Self::None),
        }
    }

    /// Returns whether a cell in `state` is alive, as the odd states are. The error says why the
    /// state has no two-state meaning.
    pub fn is_alive(self, state: u32) -> Result<bool, String> {
        /// The state with which Golly draws a wall that no pattern can cross.
        const BOUNDARY: u32 = 6;
        match (self, state) {
            (Self::History | Self::Super, BOUNDARY) => Err(format!(
                "{self}'s boundary state 6 (F) stops births and kills its neighbours, so this is \
                 no two-state pattern"
            )),
            (_, 0..=1) | (Self::History, 2..=5) | (Self::Super, 2..=25) => Ok(state % 2 == 1),
            (Self::Investigator, _) => Err(format!(
                "Investigator's state {state} changes the evolution, so this is no two-state \
                 pattern"
            )),
            _ => Err(format!("a {self} rule has no state {state}")),
        }
    }
}
