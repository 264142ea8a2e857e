//! Seeded random rules of each family that has more states, a wider range, or B0.

use fastrand::Rng;

use crate::rule::{Family, Neighbourhood, Rule, RuleTable};

/// Returns a number of states above two. It is often just enough, or just too many, for some number
/// of planes.
pub fn random_states(random: &mut Rng) -> u16 {
    let filling_planes = (1 << random.u16(1..8)) + 1;
    match random.u8(..8) {
        0..3 => random.u16(3..=6),
        3..6 => filling_planes + random.u16(0..=1),
        6 => random.u16(3..=256),
        _ => 256,
    }
}

/// Returns a Generations rule that is totalistic, hexagonal, von Neumann's, or has no symmetry.
pub fn random_generations_rule(random: &mut Rng) -> Rule {
    let table = random_table_with(random, false);
    Rule::new(Family::Nearest(table), random_states(random))
}

/// Returns a two-state B0 rule on the nearest neighbours. About half of them keep full space alive.
/// [`Rule::relative`] makes of it a rule for the infinite plane.
pub fn random_b0_rule(random: &mut Rng) -> Rule {
    random_table_with(random, true).into()
}

/// Returns a Larger than Life or HROT rule without B0, with any neighbourhood and a range from 2 to
/// `most_range`. About half of them have two states.
pub fn random_range_rule(random: &mut Rng, most_range: u16) -> Rule {
    let states = if random.bool() { 2 } else { random_states(random) };
    random_range_rule_with(random, most_range, states, false)
}

/// Returns a two-state HROT rule with B0, and a range from 2 to `most_range`. About half of them
/// keep full space alive.
pub fn random_b0_range_rule(random: &mut Rng, most_range: u16) -> Rule {
    random_range_rule_with(random, most_range, 2, true)
}

/// Returns a random table, which has B0 exactly if `has_b0`.
fn random_table_with(random: &mut Rng, has_b0: bool) -> RuleTable {
    let neighbourhood = random.choice(Neighbourhood::SMALLEST_FIRST).unwrap();
    let table = if random.u8(..4) == 0 {
        RuleTable::from_fn(|_| random.bool())
    } else {
        let counting = RuleTable::from_masks(random.u16(..512), random.u16(..512)).unwrap();
        RuleTable::from_fn(|cells| counting.at(cells & neighbourhood.cells()))
    };
    RuleTable::from_fn(|cells| match cells & neighbourhood.cells() {
        0 => has_b0,
        _ => table.at(cells),
    })
}

/// Returns a rule with a range from 2 to `most_range`, which has B0 exactly if `has_b0`.
fn random_range_rule_with(random: &mut Rng, most_range: u16, states: u16, has_b0: bool) -> Rule {
    let range = random.u16(2..=most_range);
    let neighbourhood = random_neighbourhood(random, range);
    let blank: Rule = format!("R{range},C2,S,B,N{neighbourhood}").parse().unwrap();
    let Family::Range(blank) = blank.family() else { unreachable!("the range is above 1") };
    let neighbours = blank.neighbours();

    let is_larger_than_life = !has_b0 && random.bool();
    let lists = if is_larger_than_life {
        let middle = random.u8(0..=1);
        let survival = random_counts(random, 0, neighbours);
        let birth = random_counts(random, 1, neighbours);
        format!("M{middle},S{survival},B{birth}")
    } else {
        let mut survival: Vec<_> =
            (0..random.u8(..4)).map(|_| random_counts(random, 0, neighbours)).collect();
        let mut birth: Vec<_> =
            (0..random.u8(1..4)).map(|_| random_counts(random, 1, neighbours)).collect();
        if random.bool() {
            survival.push(neighbours.to_string());
        }
        if has_b0 {
            birth.push("0".into());
        }
        format!("S{},B{}", survival.join(","), birth.join(","))
    };
    format!("R{range},C{states},{lists},N{neighbourhood}").parse().unwrap()
}

/// Returns what follows `N` in a rule of this `range`. The square is the most likely.
fn random_neighbourhood(random: &mut Rng, range: u16) -> String {
    // A mask with a wider range would make the rule too long.
    let symbols = if range <= 50 { "MMMMNC2BD+X*#HA3@@" } else { "MMMMNC2BD+X*#HA3" };
    let symbol = random.choice(symbols.as_bytes()).map(|&symbol| char::from(symbol)).unwrap();
    if symbol != '@' {
        return symbol.into();
    }
    // The first digit is not 0, so that the mask has a neighbour.
    let first = random.u8(1..16);
    let others: String = (1..range * (range + 1)).map(|_| random.digit(16)).collect();
    format!("@{first:x}{others}")
}

/// Returns a range of counts such as `4-7`, which a soup of middling density is likely to meet and
/// to miss.
fn random_counts(random: &mut Rng, least: u32, neighbours: u32) -> String {
    let start = random.u32(least..=least.max(neighbours / 2));
    let end = random.u32(start..=neighbours.min(start + neighbours / 3));
    format!("{start}-{end}")
}
