//! Tests circuits against the truth tables of their rules. The kernels' own tests run the circuits
//! in each layout.

use std::collections::HashSet;

use rayon::prelude::*;

use super::programs::Runnable;
use super::*;
use crate::kernel::tests::kernels;
use crate::testing::{random_table, table_of};

/// Returns rules with circuits of every size, down to those that need no gate.
fn rules(random: &mut Rng) -> Vec<RuleTable> {
    let mut rules = vec![RuleTable::from_fn(|_| false), RuleTable::from_fn(|_| true)];
    for cell in 0..9 {
        rules.extend([0, 1].map(|state| RuleTable::from_fn(|cells| cells >> cell & 1 == state)));
    }
    for _ in 0..12 {
        let table = table_of(random_table(random));
        let seen = random.usize(..512);
        let rare = random.usize(..512);
        rules.extend([table, RuleTable::from_fn(|cells| table.at(cells & seen))]);
        rules.push(RuleTable::from_fn(|cells| RuleTable::LIFE.at(cells) != (cells == rare)));
        rules.extend(RuleTable::from_masks(random.u16(..512), random.u16(..512)));
    }
    rules
}

#[test]
fn every_sketch_and_every_move_keeps_to_the_rule() {
    let mut random = Rng::with_seed(1);
    for truth in rules(&mut random).into_iter().map(Truth::of_rule) {
        for (arity, style) in
            (0..STYLES).flat_map(|style| [(Arity::Two, style), (Arity::Three, style)])
        {
            let mut annealer = Annealer::new(sketch(truth, arity, style, &mut random));
            for _ in 0..10 {
                assert_eq!(
                    annealer.netlist.truths.last(),
                    Some(&truth),
                    "{arity:?}, style {style}"
                );
                annealer.make_a_move(&mut random);
            }
        }
    }
}

#[test]
fn every_program_passes_its_own_check_and_no_other() {
    let mut random = Rng::with_seed(2);
    for rule in rules(&mut random) {
        for (kernel, may_compile) in
            kernels().into_iter().flat_map(|kernel| [(kernel, false), (kernel, true)])
        {
            let circuit = Circuit::new(rule, kernel, may_compile);
            circuit.improve();
            let programs = circuit.programs(0);
            let verdicts = |rule| {
                let rule = Truth::of_rule(rule);
                [
                    check::rows_follow(programs.rows(), rule),
                    check::folded_follows(programs.folded(), rule, kernel),
                    check::patch_follows(programs.patch(), rule),
                    check::small_follows(programs.small(), rule),
                ]
            };
            let wrong = random.usize(..512);
            let other = RuleTable::from_fn(|cells| rule.at(cells) != (cells == wrong));
            assert_eq!(verdicts(rule), [true; _]);
            assert_eq!(verdicts(other), [false; _]);
            let has_compiler = ["avx2", "avx512"].contains(&kernel.name());
            let is_interpreted = matches!(programs.patch(), Runnable::Interpreted(..));
            assert_eq!(is_interpreted, !(may_compile && has_compiler));
        }
    }
}

/// Returns every rule that looks at no more than three of the nine cells, always in the same order.
fn rules_of_three_cells() -> Vec<RuleTable> {
    let mut rules = Vec::new();
    for seen in (0..512_usize).filter(|seen| seen.count_ones() == 3) {
        let bits: Vec<usize> = (0..9).filter(|bit| seen >> bit & 1 == 1).collect();
        let case_of = |cells: usize| bits.iter().fold(0, |case, bit| case << 1 | cells >> bit & 1);
        for table in 0..=u8::MAX {
            rules.push(RuleTable::from_fn(|cells| table >> case_of(cells) & 1 == 1));
        }
    }
    let mut listed = HashSet::new();
    rules.retain(|&rule| listed.insert(rule));
    assert_eq!(rules.len(), 2 + 9 * 2 + 36 * 10 + 84 * 218);
    rules
}

/// Makes every program of `rule` for `kernel`. Making a program runs it on every neighbourhood, and
/// panics at a fault.
fn assert_programs_follow(rule: RuleTable, kernel: Kernel) {
    let make_all = || {
        let programs = Circuit::new(rule, kernel, true).programs(0);
        programs.rows();
        programs.patch();
        programs.small();
        if kernel.uses_folded_tiles() {
            programs.folded();
        }
    };
    assert!(std::panic::catch_unwind(make_all).is_ok(), "{rule}, {kernel:?}");
}

/// Each function of three cells occurs in 84 places, so it meets every kernel in some of them.
#[test]
fn every_program_follows_every_rule_of_up_to_three_cells_on_some_kernel() {
    let kernels = kernels();
    rules_of_three_cells().into_par_iter().enumerate().for_each(|(index, rule)| {
        let kernel = kernels[Rng::with_seed(index as u64).usize(..kernels.len())];
        assert_programs_follow(rule, kernel);
    });
}

#[test]
#[ignore = "takes a minute"]
fn every_program_follows_every_rule_of_up_to_three_cells_on_every_kernel() {
    let kernels = kernels();
    rules_of_three_cells().into_par_iter().for_each(|rule| {
        kernels.iter().for_each(|&kernel| assert_programs_follow(rule, kernel));
    });
}

#[test]
fn a_circuit_shrinks_only_as_it_is_used() {
    let highlife = RuleTable::from_masks(1 << 3 | 1 << 6, 1 << 2 | 1 << 3).unwrap();
    let rule = RuleTable::from_fn(|cells| highlife.at(cells) != (cells == 0b000_111_000));
    let circuit = Circuit::new(rule, Kernel::usual(), false);
    let first = circuit.programs(1000).cost;
    assert_eq!(circuit.programs(0).cost, first);
    for _ in 0..30 {
        circuit.programs(GATES_PER_SEARCH as usize);
    }
    assert!(circuit.programs(0).cost < first.min(31), "{first} to {}", circuit.programs(0).cost);
}
