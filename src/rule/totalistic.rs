//! Rules that only count neighbours: `B36/S23`, the hexagonal `B2/S34H`, von Neumann's `B2/S013V`.

use super::neighbourhood::Neighbourhood;
use super::{CENTRE, NEIGHBOURHOODS, RuleTable};

/// Reads the lists for birth and survival, or says what is wrong with them.
pub fn parse(lists: [&str; 2], neighbourhood: Neighbourhood) -> Result<RuleTable, String> {
    let most = neighbourhood.size();
    let mask = |list: &str| {
        list.chars().try_fold(0, |mask, digit| match digit.to_digit(most + 1) {
            Some(count) => Ok(mask | 1 << count),
            None => Err(format!("the {neighbourhood} neighbourhood has counts from 0 to {most}")),
        })
    };
    Ok(from_masks([mask(lists[0])?, mask(lists[1])?], neighbourhood))
}

/// Spells the counts for birth and for survival. Returns `None` if more than the count of
/// neighbours matters.
pub fn print(rule: RuleTable, neighbourhood: Neighbourhood) -> Option<[String; 2]> {
    let mut masks = [0; 2];
    for cells in (0..NEIGHBOURHOODS).filter(|&cells| rule.at(cells)) {
        masks[usize::from(cells & CENTRE != 0)] |= 1 << neighbourhood.count(cells);
    }
    let lists = masks
        .map(|mask| (0..=8).filter(|n| mask >> n & 1 == 1).map(|n| char::from(b'0' + n)).collect());
    (from_masks(masks, neighbourhood) == rule).then_some(lists)
}

/// Builds a rule from its birth mask and its survival mask, in which bit `n` stands for `n` live
/// neighbours within `neighbourhood`.
fn from_masks(masks: [u16; 2], neighbourhood: Neighbourhood) -> RuleTable {
    RuleTable::from_fn(|cells| {
        masks[usize::from(cells & CENTRE != 0)] >> neighbourhood.count(cells) & 1 == 1
    })
}
