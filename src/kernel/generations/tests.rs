//! Tests the kernel for Generations and flashing B0 rules against the reference stepper.

use fastrand::Rng;

use crate::cells::{Rect, Size};
use crate::kernel::state_cases::{TileCase, check_on_every_kernel};
use crate::rule::{Family, Rule, RuleTable};

/// Returns the rule with the births and survivals of `table`, and this many `states`.
fn with_states(table: &str, states: u16) -> Rule {
    Rule::new(Family::Nearest(table.parse::<RuleTable>().unwrap()), states)
}

#[test]
fn any_number_of_states_agrees_with_the_reference() {
    let mut random = Rng::with_seed(1);
    for states in [2, 3, 4, 5, 6, 9, 10, 255, 256] {
        let rule = with_states(if states % 2 == 0 { "B2/S345" } else { "B3/S23" }, states);
        let cases = [
            TileCase::new(rule, Size::new(60, 40), None, 9, &mut random),
            TileCase::new(rule, Size::new(40, 24), Some(Rect::new(8, 5, 19, 11)), 6, &mut random),
            TileCase::new(rule, Size::new(10, 3), None, 1, &mut random),
        ];
        check_on_every_kernel(&cases, &mut random);
    }
}

#[test]
fn windows_of_any_shape_agree_with_the_reference() {
    let mut random = Rng::with_seed(2);
    for states in [4, 7] {
        let rule = with_states("B2-a3/S1e34", states);
        let cases = [
            // This window fills the tile's rows, and takes two batches.
            TileCase::new(rule, Size::new(530, 70), None, 3, &mut random),
            // A wide window is cut into panels that lie one below another.
            TileCase::new(
                rule,
                Size::new(2100, 9),
                Some(Rect::new(-5, 3, 2090, 2)),
                3,
                &mut random,
            ),
            // A narrow one is cut into panels that lie side by side.
            TileCase::new(rule, Size::new(20, 300), Some(Rect::new(8, -9, 5, 290)), 4, &mut random),
        ];
        check_on_every_kernel(&cases, &mut random);
    }
}

#[test]
fn a_flashing_b0_rule_takes_its_two_tables_in_turn() {
    let mut random = Rng::with_seed(3);
    let rule = with_states("B013/S23", 2).relative();
    let walls = Some(Rect::new(8, 4, 20, 15));
    let cases = [None, walls, None, walls]
        .map(|walls| TileCase::new(rule, Size::new(40, 24), walls, 5, &mut random));
    check_on_every_kernel(&cases, &mut random);
}
