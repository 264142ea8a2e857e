//! Rules that only count neighbours: `B36/S23`, the hexagonal `B2/S34H`, von Neumann's `B2/S013V`.

use super::neighbourhood::Neighbourhood;
use super::{CENTRE, NEIGHBOURHOODS, Rule};

/// Reads the lists for birth and survival, or says what is wrong with them.
pub fn parse(lists: [&str; 2], neighbourhood: Neighbourhood) -> Result<Rule, String> {
    let (name, most) = (neighbourhood.name(), neighbourhood.size());
    let mask = |list: &str| {
        list.chars().try_fold(0, |mask, digit| match digit.to_digit(most + 1) {
            Some(count) => Ok(mask | 1 << count),
            None => Err(format!("the {name} neighbourhood has counts from 0 to {most}")),
        })
    };
    Ok(from_masks([mask(lists[0])?, mask(lists[1])?], neighbourhood))
}

/// `None` if more than the count matters.
pub fn print(rule: Rule, neighbourhood: Neighbourhood) -> Option<String> {
    let mut masks = [0; 2];
    for cells in (0..NEIGHBOURHOODS).filter(|&cells| rule.at(cells)) {
        masks[usize::from(cells & CENTRE != 0)] |= 1 << neighbourhood.count(cells);
    }
    let [birth, survival]: [String; 2] = masks
        .map(|mask| (0..=8).filter(|n| mask >> n & 1 == 1).map(|n| char::from(b'0' + n)).collect());
    (from_masks(masks, neighbourhood) == rule)
        .then(|| format!("B{birth}/S{survival}{}", neighbourhood.suffix()))
}

fn from_masks(masks: [u16; 2], neighbourhood: Neighbourhood) -> Rule {
    Rule::from_fn(|cells| {
        masks[usize::from(cells & CENTRE != 0)] >> neighbourhood.count(cells) & 1 == 1
    })
}
