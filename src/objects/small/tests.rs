//! Settling in memory, against a list of every state.

use fastrand::Rng;

use super::settle_bounded;
use crate::cells::{Bitmap, Edge, Point, Size};
use crate::context::Silent;
use crate::kernel::{CellStepper, Kernel};
use crate::objects::settle::Settling;
use crate::rule::RuleTable;
use crate::store::PERIOD;
use crate::testing::{Matrix, StopAfter, random_rule, table_of};

fn bitmap_of(matrix: &Matrix) -> Bitmap {
    let mut bitmap = Bitmap::new(matrix.size());
    for cell in matrix.live_cells() {
        bitmap.add_word(cell, 1);
    }
    bitmap
}

/// Returns how the reference stepper settles `start`, and the cells that are to be left.
fn by_reference(
    start: &Matrix,
    rule: RuleTable,
    edge: Edge,
    max: u64,
) -> (Option<Settling>, Bitmap) {
    let mut cells = start.clone();
    let mut states = vec![bitmap_of(&cells)];
    let mut add_state = |states: &mut Vec<Bitmap>| {
        cells.step(rule, edge, 1);
        states.push(bitmap_of(&cells));
    };
    for age in 1..=max as usize {
        add_state(&mut states);
        let Some(lifespan) = states[..age].iter().position(|state| *state == states[age]) else {
            continue;
        };
        (0..PERIOD).for_each(|_| add_state(&mut states));
        let active = |age: usize| {
            let mut differing = states[age].clone();
            differing.combine(&states[age + PERIOD as usize], |now, later| now ^ later);
            differing.population()
        };
        let settling = Settling {
            lifespan: lifespan as u64,
            period: (age - lifespan) as u64,
            activity: (0..lifespan).map(active).sum(),
            escaped: 0,
        };
        return (Some(settling), states.swap_remove(lifespan.next_multiple_of(PERIOD as usize)));
    }
    (None, states.swap_remove(max as usize))
}

/// Settles `start` with `kernel`, compares that with the reference, and returns the result.
fn check(
    start: &Matrix,
    rule: RuleTable,
    edge: Edge,
    max: u64,
    kernel: Kernel,
) -> Option<Settling> {
    let mut cells = bitmap_of(start);
    let stepper = CellStepper::new(kernel, rule);
    let found = settle_bounded(&mut cells, &stepper, edge, max, &Silent).unwrap();
    let expected = by_reference(start, rule, edge, max);
    assert_eq!((found, cells), expected, "{rule} {edge}, max {max}, {kernel:?}, {start:?}");
    found
}

#[test]
fn bounded_boards_settle_as_the_reference_does() {
    let mut random = Rng::with_seed(1);
    let kernels = Kernel::available();
    let mut periods = Vec::new();
    for round in 0..120 {
        let rule =
            if round % 3 == 0 { table_of(random_rule(&mut random)) } else { RuleTable::LIFE };
        let edge = random.choice([Edge::Dead, Edge::Torus]).unwrap();
        let kernel = kernels[round % kernels.len()];
        let side = if rule == RuleTable::LIFE { 13 } else { 5 };
        let size = match round % 8 {
            0 => Size::new(random.choice([55, 56, 57, 64, 120, 190, 256, 330]).unwrap(), 2),
            1 => Size::new(random.u64(1..6), random.choice([63, 64, 65, 129]).unwrap()),
            _ => Size::new(random.u64(1..side), random.u64(1..side)),
        };
        let start = Matrix::random(size, 0.35, &mut random);
        let found = check(&start, rule, edge, random.u64(..300), kernel);
        periods.push(found.map(|found| found.period));
        if let Some(found) = found {
            let least_max = found.lifespan + found.period;
            assert_eq!(check(&start, rule, edge, least_max - 1, kernel), None);
            assert_eq!(check(&start, rule, edge, least_max, kernel), Some(found));
        }
    }
    let other_periods =
        periods.iter().flatten().filter(|&&period| !PERIOD.is_multiple_of(period)).count();
    assert!(periods.contains(&None) && other_periods > 5, "{periods:?}");
}

/// Returns a torus of 32 by 67 with a glider, which is back where it began after 8576 generations.
fn circling_glider() -> Bitmap {
    let mut start = Matrix::empty(Size::new(32, 67));
    start.stamp(&Matrix::picture(".O. ..O OOO"), Point::new(5, 5));
    bitmap_of(&start)
}

#[test]
fn a_period_is_found_after_the_landmarks_have_been_thinned() {
    let stepper = CellStepper::new(Kernel::usual(), RuleTable::LIFE);
    for (max, expected) in [(8575, None), (8576, Some((0, 8576))), (u64::MAX, Some((0, 8576)))] {
        let found = settle_bounded(&mut circling_glider(), &stepper, Edge::Torus, max, &Silent);
        assert_eq!(found.unwrap().map(|found| (found.lifespan, found.period)), expected);
    }
}

#[test]
fn a_stop_leaves_the_cells_as_they_were() {
    let stepper = CellStepper::new(Kernel::usual(), RuleTable::LIFE);
    let mut cells = circling_glider();
    let stopped =
        settle_bounded(&mut cells, &stepper, Edge::Torus, 9000, &*StopAfter::questions(1));
    assert!(stopped.unwrap_err().is_cancelled());
    assert_eq!(cells, circling_glider());
}
