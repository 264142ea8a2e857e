//! Golly's rules that add marks to a two-state rule, such as `LifeHistory`. A mark only colours a
//! cell, so a pattern that has no other kind of state is a plain one.

use super::parse;
use crate::rule::Rule;

/// The states that a file's cells can have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
pub enum Marks {
    /// Only dead and alive.
    #[default]
    None,
    History,
    Super,
    Investigator,
}

impl Marks {
    /// Splits a rule's name, which has no grid, into the rule that is marked and its marks.
    pub fn split(name: &[u8]) -> (&[u8], Self) {
        let name = name.trim_ascii();
        let ending = |marks: Self| {
            let suffix = marks.to_string();
            let (base, ending) = name.split_at(name.len().checked_sub(suffix.len())?);
            ending.eq_ignore_ascii_case(suffix.as_bytes()).then_some((base, marks))
        };
        let marked = [Self::History, Self::Super, Self::Investigator].into_iter().find_map(ending);
        // Base64 can end in any letters.
        marked.filter(|_| parse::<Rule>(name).is_none()).unwrap_or((name, Self::None))
    }

    /// Odd states are alive. The error says why this one has no two-state meaning.
    pub fn is_alive(self, state: u32) -> Result<bool, String> {
        const BOUNDARY: u32 = 6;
        match (self, state) {
            (Self::History | Self::Super, BOUNDARY) => Err(format!(
                "{self}'s boundary state 6 (F) stops births and kills its neighbours, so this is \
                 no two-state pattern"
            )),
            (_, 0..=1) | (Self::History, 2..=5) | (Self::Super, 2..=25) => Ok(state % 2 == 1),
            (Self::None, _) => {
                Err(format!("multi-state patterns are not supported, and this has state {state}"))
            }
            (Self::Investigator, _) => Err(format!(
                "Investigator's state {state} changes the evolution, so this is no two-state pattern"
            )),
            _ => Err(format!("a {self} rule has no state {state}")),
        }
    }
}
