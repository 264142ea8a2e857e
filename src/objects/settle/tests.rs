//! `settle` against a list of every state, and against published lifespans.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::cells::{Edge, Point, Size};
use crate::context::Silent;
use crate::files::{Replace, recorder};
use crate::rule::Rule;
use crate::store::{Destination, PERIOD, SearchStage};
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule};

const GLIDER: &str = ".O. ..O OOO";
const R_PENTOMINO: &str = ".OO OO. .O.";
const PENTADECATHLON: &str = "..O....O.. OO.OOOO.OO ..O....O..";
const PULSAR: &str = "..OOO...OOO.. ............. O....O.O....O O....O.O....O O....O.O....O \
                      ..OOO...OOO.. ............. ..OOO...OOO.. O....O.O....O O....O.O....O \
                      O....O.O....O ............. ..OOO...OOO..";
/// This row becomes a pentadecathlon in two generations.
const TEN_IN_A_ROW: &str = "OOOOOOOOOO";

/// What the reference stepper says, and the cells that the board is to be left with.
fn by_reference(
    start: &Matrix,
    rule: Rule,
    edge: Edge,
    max: u64,
) -> (Option<Settling>, u64, Matrix) {
    let mut states = vec![start.clone()];
    let mut seen = HashMap::new();
    let mut cycle = None;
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

/// Settles `start` in a board file, compares that with the reference, and returns the result.
fn check(start: &Matrix, rule: Rule, edge: Edge, max: u64, random: &mut Rng) -> Option<Settling> {
    let (expected, generation, cells) = by_reference(start, rule, edge, max);
    let block = Size::new(64, random.choice([7, 16, 100]).unwrap());
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let mut board =
        start.to_board(Destination::Named(&path, Replace::Never), rule, edge, block).unwrap();
    let context = Context::with_exactly(16 << 20, random.usize(1..3), Arc::new(Silent));
    assert_eq!(
        settle(&mut board, SearchSettings::within(max), &mut Hints::default(), &context).unwrap(),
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
    let mut random = Rng::with_seed(1);
    let mut periods = Vec::new();
    for round in 0..150 {
        let rule = random_rule(&mut random);
        let edge = [Edge::Dead, Edge::Torus][round % 2];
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

/// Settles some pictures on the infinite plane, and returns the lifespan, the period and the number
/// of escaped ships.
fn on_the_plane(parts: &[(&str, i64, i64)], max: u64) -> Option<(u64, u64, u64)> {
    let start = board_of(Size::new(700, 700), parts);
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, Size::new(256, 256)).unwrap();
    settle(&mut board, SearchSettings::within(max), &mut Hints::default(), &Context::for_tests())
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

/// Returns a board of `size` that holds each picture at its x and y.
fn board_of(size: Size, parts: &[(&str, i64, i64)]) -> Matrix {
    let mut cells = Matrix::empty(size);
    for &(rows, x, y) in parts {
        cells.stamp(&Matrix::picture(rows), Point::new(x, y));
    }
    cells
}

/// Settles the board file at `path`, as a job that is stopped after some `questions` would.
fn try_to_settle(
    path: &Path,
    max: u64,
    memory: u64,
    questions: i64,
) -> (Result<Option<Settling>>, Store) {
    let context = Context::with_exactly(memory, 1, StopAfter::questions(questions));
    let mut board = Store::open(path, &context).unwrap();
    let settings = SearchSettings { commit_every: Duration::ZERO, ..SearchSettings::within(max) };
    (settle(&mut board, settings, &mut Hints::default(), &context), board)
}

#[test]
fn a_search_that_is_stopped_again_and_again_ends_as_an_undisturbed_one() {
    let mut random = Rng::with_seed(3);
    let soup = Matrix::random(Size::new(640, 40), 0.2, &mut random);
    let beyond_memory = Matrix::random(Size::new(1280, 160), 0.3, &mut random);
    let oscillator = board_of(Size::new(150, 70), &[(TEN_IN_A_ROW, 9, 9), (GLIDER, 70, 3)]);
    let circling = board_of(Size::new(40, 50), &[("OOO.O ..O.. .O...", 9, 9), (GLIDER, 20, 30)]);
    let ships = board_of(Size::new(200, 30), &[("O.OO OOO. .O..", 0, 0), (TEN_IN_A_ROW, 150, 9)]);
    let cases = [
        (&soup, Edge::Dead, 10_000),
        (&beyond_memory, Edge::Dead, 100),
        (&oscillator, Edge::Dead, 10_000),
        (&circling, Edge::Torus, 10_000),
        (&circling, Edge::Torus, 1001),
        (&ships, Edge::Grow, 10_000),
    ];
    let mut stages = Vec::new();
    let mut resumed_passes = 0;
    for (start, edge, max) in cases {
        let block = Size::new(64, 16);
        let mut undisturbed =
            start.to_board(Destination::Scratch, Rule::LIFE, edge, block).unwrap();
        let settings = SearchSettings::within(max);
        let expected =
            settle(&mut undisturbed, settings, &mut Hints::default(), &Context::for_tests());

        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let destination = Destination::Named(&path, Replace::Never);
        drop(start.to_board(destination, Rule::LIFE, edge, block).unwrap());
        let mut questions = 2;
        let mut last_commit = None;
        let (found, board) = loop {
            let memory = random.choice([160 << 10, 16 << 20]).unwrap();
            let (outcome, board) = try_to_settle(&path, max, memory, questions);
            match outcome {
                Ok(found) => break (found, board),
                Err(error) => assert!(error.is_cancelled(), "{error}"),
            }
            let search = board.facts().records.search;
            stages.extend(search.unfinished().map(|search| search.stage));
            resumed_passes += u32::from(board.unfinished_pass().is_some());
            // A try gets more time only if the last one committed nothing. Finding ships and
            // stepping through a period start again, and so may need much.
            let commit = Some((search, board.unfinished_pass().cloned()));
            questions = if commit == last_commit { questions * 3 / 2 } else { random.i64(2..8) };
            let has_seemed_to_repeat =
                search.unfinished().is_some_and(|search| search.history.last_recurrence > 0);
            assert!(questions < 1000 || has_seemed_to_repeat, "the search makes no progress");
            assert!(stages.len() < 10_000, "the search never ends");
            last_commit = commit;
        };
        assert_eq!(found, expected.unwrap(), "{edge}, max {max}");
        assert_eq!(board.info(), undisturbed.info());
        let area = board.view();
        assert_eq!(Matrix::read(&board, area), Matrix::read(&undisturbed, area));
        crate::store::verify(&board, &Context::for_tests(), drop).unwrap();
    }
    assert!(resumed_passes > 0);
    assert!(stages.contains(&SearchStage::Stepping));
    assert!(stages.iter().any(|stage| matches!(stage, SearchStage::Probing { .. })));
    assert!(stages.iter().any(|stage| matches!(stage, SearchStage::Retracing { .. })));
}

#[test]
fn a_retry_with_another_max_counts_from_the_same_start() {
    let start = board_of(Size::new(60, 40), &[(TEN_IN_A_ROW, 9, 9), (GLIDER, 30, 3)]);
    for (first_max, second_max) in [(10_000, 50), (50, 10_000), (101, 400)] {
        let (expected, generation, cells) =
            by_reference(&start, Rule::LIFE, Edge::Dead, second_max);
        for questions in (1..).step_by(3) {
            let directory = memory_directory();
            let path = directory.path().join("a.board");
            let destination = Destination::Named(&path, Replace::Never);
            drop(start.to_board(destination, Rule::LIFE, Edge::Dead, Size::new(64, 64)).unwrap());
            if try_to_settle(&path, first_max, 16 << 20, questions).0.is_ok() {
                break;
            }
            let (found, board) = try_to_settle(&path, second_max, 16 << 20, i64::MAX);
            assert_eq!(found.unwrap(), expected, "{first_max} {second_max} {questions}");
            assert_eq!(board.info().generation, generation);
            assert_eq!(Matrix::read(&board, start.area()), cells);
        }
    }
}

#[test]
fn a_nameless_board_is_left_as_it_was_by_a_stop() {
    let start = board_of(Size::new(200, 200), &[(R_PENTOMINO, 100, 100)]);
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Dead, Size::new(64, 64)).unwrap();
    let context = Context::with_exactly(16 << 20, 1, StopAfter::questions(20));
    let stopped = settle(&mut board, SearchSettings::within(5000), &mut Hints::default(), &context);
    assert!(stopped.unwrap_err().is_cancelled());
    assert_eq!((board.info().generation, Matrix::read(&board, start.area())), (0, start));
}

#[test]
fn a_result_is_given_again_until_it_has_been_reported() {
    let start = board_of(Size::new(40, 40), &[(TEN_IN_A_ROW, 15, 15)]);
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Dead, Size::new(64, 64)).unwrap();
    let context = Context::for_tests();
    let settings = SearchSettings { is_reported_later: true, ..SearchSettings::within(100) };
    let lifespan = |board: &mut Store| {
        settle(board, settings, &mut Hints::default(), &context).unwrap().unwrap().lifespan
    };
    assert_eq!([lifespan(&mut board), lifespan(&mut board)], [2, 2]);
    mark_as_reported(&mut board, &context);
    assert_eq!(lifespan(&mut board), 0);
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
            settle(&mut board, SearchSettings::within(1000), &mut Hints::default(), &context)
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
    let mut random = Rng::with_seed(4);
    let context = Context::for_tests();
    let mut hints = Hints::default();
    let mut cells = Matrix::empty(Size::new(130, 40));
    let mut board =
        cells.to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, Size::new(64, 16)).unwrap();
    let mut periods = std::collections::BTreeSet::new();
    for round in 0..60 {
        if round % 4 == 0 {
            cells = Matrix::empty(cells.size());
        }
        let object =
            Matrix::picture(random.choice(["OO OO", "OO OO", "OOO", "OOO", PULSAR]).unwrap());
        cells.stamp(&object, Point::new(32 * (round % 4) + random.i64(0..12), random.i64(0..40)));
        cells.commit_to(&mut board, 0, &context).unwrap();
        let expected = by_reference(&cells, Rule::LIFE, Edge::Torus, 20).0;
        assert_eq!(
            settle(&mut board, SearchSettings::within(20), &mut hints, &context).unwrap(),
            expected,
            "{cells:?}"
        );
        periods.extend(expected.map(|it| it.period));
    }
    assert_eq!(periods, [1, 2, 3, 6].into());
}
