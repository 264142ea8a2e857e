//! `settle` against a list of every state, and against published lifespans.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::cells::{Edge, Point, Size};
use crate::context::Silent;
use crate::files::{Replace, recorder};
use crate::rule::Rule;
use crate::store::{Destination, Snapshot};
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule};

const GLIDER: &str = ".O. ..O OOO";

/// What the reference stepper says, and the cells that the board is to be left with.
fn by_reference(
    start: &Matrix,
    rule: Rule,
    edge: Edge,
    max: u64,
) -> (Option<Settling>, u64, Matrix) {
    let (mut states, mut seen, mut cycle) = (vec![start.clone()], HashMap::new(), None);
    while states.len() as u64 <= cycle.map_or(max, |(lifespan, _)| lifespan + PERIOD) {
        let mut next = states[states.len() - 1].clone();
        seen.entry(next.0.clone()).or_insert(states.len() as u64 - 1);
        next.step(rule, edge, 1);
        cycle = cycle.or(seen.get(&next.0).map(|&first| (first, states.len() as u64 - first)));
        states.push(next);
    }
    let found = cycle.map(|(lifespan, period)| {
        let cells = |generation: u64| states[generation as usize].0.iter().flatten();
        let active =
            |now| cells(now).zip(cells(now + PERIOD)).filter(|(a, b)| a != b).count() as u64;
        Settling { lifespan, period, activity: (0..lifespan).map(active).sum(), escaped: 0 }
    });
    let end = found.map_or(max, |found| found.lifespan.next_multiple_of(PERIOD));
    (found, end, states.swap_remove(end as usize))
}

fn check(start: &Matrix, rule: Rule, edge: Edge, max: u64, random: &mut Rng) -> Option<Settling> {
    let (expected, generation, cells) = by_reference(start, rule, edge, max);
    let block = Size::new(64, random.choice([7, 16, 100]).unwrap());
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let mut board =
        start.to_board(Destination::Named(&path, Replace::Never), rule, edge, block).unwrap();
    let context = Context::with_exactly(16 << 20, random.usize(1..3), Arc::new(Silent));
    assert_eq!(
        settle(&mut board, max, &mut Hints::default(), &context).unwrap(),
        expected,
        "{rule} {edge}, max {max}, {start:?}"
    );
    drop(board);
    let board = Snapshot::open(&path, &Silent).unwrap();
    crate::store::verify(&board, &context, drop).unwrap();
    assert_eq!((board.info().generation, Matrix::read(&board, start.area())), (generation, cells));
    expected
}

#[test]
fn bounded_boards_settle_as_the_reference_does() {
    let (mut random, mut periods) = (Rng::with_seed(1), Vec::new());
    for round in 0..150 {
        let (rule, edge) = (random_rule(&mut random), [Edge::Dead, Edge::Torus][round % 2]);
        let side = if rule == Rule::LIFE { 20 } else { 5 };
        let width = random.u64(1..side) + if round % 10 == 0 { 64 } else { 0 };
        let start = Matrix::random(Size::new(width, random.u64(1..side)), 0.35, &mut random);
        let found = check(&start, rule, edge, random.u64(..700), &mut random);
        periods.push(found.map(|found| found.period));
        // The last `max` that is too short, and the first that is not.
        if let Some(found) =
            found.filter(|found| !PERIOD.is_multiple_of(found.period) || round % 8 == 0)
        {
            let least = found.lifespan + found.period;
            assert_eq!(check(&start, rule, edge, least - 1, &mut random), None);
            assert_eq!(check(&start, rule, edge, least, &mut random), Some(found));
        }
    }
    assert!(
        periods.contains(&None) && periods.iter().flatten().filter(|&&it| it > PERIOD).count() > 5,
        "{periods:?}"
    );
}

#[test]
fn a_glider_comes_back_round_a_torus() {
    let mut start = Matrix::empty(Size::new(32, 50));
    start.stamp(&Matrix::picture(GLIDER), Point::new(5, 5));
    let found = check(&start, Rule::LIFE, Edge::Torus, 3200, &mut Rng::with_seed(2)).unwrap();
    assert_eq!((found.lifespan, found.period), (0, 3200));
}

fn on_the_plane(parts: &[(&str, i64, i64)], max: u64) -> Option<(u64, u64, u64)> {
    let mut start = Matrix::empty(Size::new(700, 700));
    parts.iter().for_each(|&(rows, x, y)| start.stamp(&Matrix::picture(rows), Point::new(x, y)));
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, Size::new(256, 256)).unwrap();
    settle(&mut board, max, &mut Hints::default(), &Context::for_tests())
        .unwrap()
        .map(|it| (it.lifespan, it.period, it.escaped))
}

#[test]
fn methuselahs_have_their_published_lifespans() {
    for (rows, expected) in [
        (".OO OO. .O.", (1103, 2, 6)),
        (".O..... ...O... OO..OOO", (5206, 2, 13)),
        ("......O. OO...... .O...OOO", (130, 1, 0)),
        ("O.OO OOO. .O..", (148, 1, 2)),
        ("O...OOO OOO..O. .O.....", (17331, 2, 40)),
    ] {
        assert_eq!(on_the_plane(&[(rows, 0, 0)], 30_000), Some(expected), "{rows}");
    }
}

#[test]
fn only_ships_that_will_never_meet_anything_have_escaped() {
    const PENTADECATHLON: &str = "..O....O.. OO.OOOO.OO ..O....O..";
    let glider = (GLIDER, 0, 0);
    assert_eq!(on_the_plane(&[glider], 100), Some((0, 1, 1)));
    assert_eq!(on_the_plane(&[glider, (GLIDER, 7, 0)], 100), Some((0, 1, 2)));
    assert_eq!(on_the_plane(&[glider, (PENTADECATHLON, 600, 500)], 200), Some((0, 15, 1)));
    for obstacle in ["OO OO", "OOO O.. .O.", PENTADECATHLON] {
        let parts = [glider, (obstacle, 600, 600)];
        assert_eq!(on_the_plane(&parts, 1000), None, "{obstacle}");
        assert!(on_the_plane(&parts, 20_000).unwrap().0 > 1100, "{obstacle}");
    }
}

#[test]
fn bands_and_stops_change_nothing() {
    let start = Matrix::random(Size::new(640, 60), 0.3, &mut Rng::with_seed(3));
    let (directory, block) = (memory_directory(), Size::new(64, 16));
    let path = directory.path().join("a.board");
    let mut roomy = start.to_board(Destination::Scratch, Rule::LIFE, Edge::Dead, block).unwrap();
    let expected =
        settle(&mut roomy, 10_000, &mut Hints::default(), &Context::for_tests()).unwrap();
    assert!(expected.is_some());

    let mut board = start
        .to_board(Destination::Named(&path, Replace::Never), Rule::LIFE, Edge::Dead, block)
        .unwrap();
    for questions in [3, 40] {
        let context = Context::with_exactly(160 << 10, 1, StopAfter::questions(questions));
        assert!(
            settle(&mut board, 10_000, &mut Hints::default(), &context).unwrap_err().is_cancelled()
        );
        for board in [&*board, &Snapshot::open(&path, &Silent).unwrap()] {
            assert_eq!((board.info().generation, &Matrix::read(board, start.area())), (0, &start));
        }
    }
    assert_eq!(
        settle(
            &mut board,
            10_000,
            &mut Hints::default(),
            &Context::with_exactly(160 << 10, 1, Arc::new(Silent))
        )
        .unwrap(),
        expected
    );
    assert_eq!(Matrix::read(&board, start.area()), Matrix::read(&roomy, start.area()));
}

#[test]
fn a_write_or_sync_that_fails_never_loses_the_result() {
    let start = Matrix::random(Size::new(100, 12), 0.3, &mut Rng::with_seed(5));
    let (expected, end, _) = by_reference(&start, Rule::LIFE, Edge::Dead, 1000);
    let expected = expected.unwrap();
    let context = Context::with_exactly(16 << 20, 1, Arc::new(Silent));
    let mut failures_after_the_commit = 0;
    for failing in 0.. {
        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let destination = Destination::Named(&path, Replace::Never);
        drop(start.to_board(destination, Rule::LIFE, Edge::Dead, Size::new(64, 16)).unwrap());
        let mut board = Store::open(&path, &context).unwrap();
        let (result, _) = recorder::record(directory.path(), Some(failing), || {
            settle(&mut board, 1000, &mut Hints::default(), &context)
        });
        // A file repeats its first failure.
        let has_failed = board.storage().sync().is_err();
        let generation = Snapshot::open(&path, &Silent).unwrap().info().generation;
        match result {
            Ok(found) => {
                assert_eq!((found, generation), (Some(expected), end));
                failures_after_the_commit += u32::from(has_failed);
            }
            Err(error) => {
                let tells_result = error.to_string().contains(&expected.to_string());
                assert!(generation == 0 || tells_result, "{error}");
            }
        }
        if !has_failed {
            break;
        }
    }
    assert!(failures_after_the_commit > 0);
}

#[test]
fn hints_from_earlier_avalanches_change_no_result() {
    let (mut random, context, mut hints) =
        (Rng::with_seed(4), Context::for_tests(), Hints::default());
    let mut cells = Matrix::empty(Size::new(130, 40));
    let mut board =
        cells.to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, Size::new(64, 16)).unwrap();
    let mut periods = std::collections::BTreeSet::new();
    for round in 0..60 {
        if round % 4 == 0 {
            cells = Matrix::empty(cells.size());
        }
        let pulsar = "..OOO...OOO.. ............. O....O.O....O O....O.O....O O....O.O....O ..OOO...OOO.. \
            ............. ..OOO...OOO.. O....O.O....O O....O.O....O O....O.O....O ............. ..OOO...OOO..";
        let object =
            Matrix::picture(random.choice(["OO OO", "OO OO", "OOO", "OOO", pulsar]).unwrap());
        cells.stamp(&object, Point::new(32 * (round % 4) + random.i64(0..12), random.i64(0..40)));
        cells.commit_to(&mut board, 0, &context).unwrap();
        let expected = by_reference(&cells, Rule::LIFE, Edge::Torus, 20).0;
        assert_eq!(settle(&mut board, 20, &mut hints, &context).unwrap(), expected, "{cells:?}");
        periods.extend(expected.map(|it| it.period));
    }
    assert_eq!(periods, [1, 2, 3, 6].into());
}
