//! The engine against the reference stepper, however the work is divided, skipped or interrupted.

mod active_cells;
mod borders;
mod case;
mod chance;
mod direct;
mod effort;
mod grids;
mod hashlife;
mod plan;
mod state_sets;
pub mod team;
#[cfg(target_os = "linux")]
mod watched;

use std::sync::Arc;

use fastrand::Rng;

use self::case::{Case, Way, bounded_edge, small_block};
use crate::cells::{Edge, Point, Size};
use crate::context::{Context, Silent};
use crate::files::Replace;
use crate::rule::Rule;
use crate::store::{Destination, Store};
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule};

const GLIDER: &str = ".O. ..O OOO";
const SPACESHIP: &str = ".O..O O.... O...O OOOO.";
const BLINKER: &str = "OOO";
/// Still lifes, and what becomes oscillators of periods 2, 2, 3, 8 and 15.
const ASH: [&str; 7] = [
    "OO OO",
    ".OO. O..O .OO.",
    BLINKER,
    "OO.. OO.. ..OO ..OO",
    "O.O.O O...O O...O O...O O.O.O",
    "OOO... OOO... OOO... ...OOO ...OOO ...OOO",
    "OOOOOOOOOO",
];

#[test]
fn tiny_boards_match_the_reference() {
    let mut random = Rng::with_seed(1);
    for (width, height) in (1..=5).flat_map(|width| (1..=5).map(move |height| (width, height))) {
        for edge in [Edge::Dead, Edge::Torus] {
            let start = Matrix::random(Size::new(width, height), 0.5, &mut random);
            Case::new(
                start,
                random_rule(&mut random),
                edge,
                Size::new(64, height),
                random.u64(1..70),
            )
            .check(2, &mut random);
        }
    }
}

#[test]
fn soups_match_the_reference_however_they_are_divided() {
    let mut random = Rng::with_seed(2);
    for width in
        [31, 32, 33, 63, 64, 65, 127, 128, 129, 191, 193, 255, 256, 257, 449, 513].repeat(3)
    {
        let start =
            Matrix::random(Size::new(width, random.u64(1..=20_000 / width)), 0.35, &mut random);
        let rule = random_rule(&mut random);
        let edge = bounded_edge(&mut random);
        let block = small_block(&mut random);
        Case::new(start, rule, edge, block, random.u64(1..140)).check(4, &mut random);
    }
}

#[test]
fn boards_around_the_standard_block_and_thin_boards_match_the_reference() {
    let mut random = Rng::with_seed(3);
    for (width, height) in [
        (959, 9),
        (960, 3),
        (961, 20),
        (1921, 2),
        (9, 1023),
        (3, 1024),
        (20, 1025),
        (70, 2049),
        (961, 1025),
    ] {
        for edge in [Edge::Dead, Edge::Torus] {
            let start = Matrix::random(Size::new(width, height), 0.35, &mut random);
            let generations = if width * height > 500_000 { 3 } else { 45 };
            let mut case =
                Case::new(start, random_rule(&mut random), edge, Size::new(960, 1024), generations);
            case.check(2, &mut random);
            // These are the long blocks, of several tiles each, that such a board really gets.
            case.block = crate::store::Grid::standard(edge, case.area.size()).unwrap().block_size();
            case.check(2, &mut random);
        }
    }
}

/// Returns a board with ash on the corners of patches and blocks, and spaceships heading any way.
fn ash_and_spaceships(size: Size, random: &mut Rng) -> Matrix {
    let mut matrix = Matrix::empty(size);
    for pattern in ASH.into_iter().chain([GLIDER, GLIDER, SPACESHIP]) {
        let mut near_corner = |side: u64| random.i64(0..=side as i64 / 32) * 32 - random.i64(0..6);
        let at = Point::new(near_corner(size.width), near_corner(size.height));
        if random.u8(..3) > 0 {
            matrix.stamp(&Matrix::picture(pattern).oriented(random.u8(..8)), at);
        }
    }
    matrix
}

#[test]
fn skipping_matches_the_reference() {
    let mut random = Rng::with_seed(4);
    // Twelve rounds pair each rule with each choice of block.
    for round in 0..12 {
        let start =
            ash_and_spaceships(Size::new(random.u64(100..260), random.u64(70..200)), &mut random);
        let rule = ["B3/S23", "B3/S23", "B36/S23", "B38/S238"][round % 4].parse().unwrap();
        let block = if round % 3 == 0 { Size::new(320, 256) } else { small_block(&mut random) };
        Case::new(start, rule, bounded_edge(&mut random), block, random.u64(150..330))
            .check(5, &mut random);
    }
}

#[test]
fn spaceships_from_every_direction_wake_settled_regions_across_seams() {
    let mut random = Rng::with_seed(5);
    for (ship, turn) in
        [GLIDER, SPACESHIP].into_iter().flat_map(|ship| (0..8).map(move |turn| (ship, turn)))
    {
        let mut start = Matrix::empty(Size::new(133, 131));
        // A ring of blinkers around the torus's corner, with the ship at its centre.
        for (x, y) in (-48..=48)
            .step_by(6)
            .flat_map(|along| [(along, -48), (along, 48), (-48, along), (48, along)])
        {
            start.stamp(&Matrix::picture(BLINKER), Point::new(x, y));
        }
        start.stamp(&Matrix::picture(ship).oriented(turn), Point::new(-2, -2));
        Case::new(start, Rule::LIFE, Edge::Torus, Size::new(128, 64), 251).check(3, &mut random);
    }
}

#[test]
fn growing_boards_match_the_reference() {
    let mut random = Rng::with_seed(6);
    for round in 0..16 {
        // Seeds spreads at the speed of light, which leaves no slack.
        let rule = ["B3/S23", "B3/S23", "B2/S", "B1/S1"][round % 4].parse().unwrap();
        let start = ash_and_spaceships(Size::new(64, 40), &mut random);
        let block = Size::new(64, random.choice([16, 40]).unwrap());
        Case::new(start, rule, Edge::Grow, block, random.u64(60..130)).check(5, &mut random);
    }
}

#[test]
fn a_settled_board_takes_no_time_and_is_not_rewritten() {
    let mut start = Matrix::empty(Size::new(200, 100));
    start.stamp(&Matrix::picture(BLINKER), Point::new(63, 31));
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, Size::new(64, 32)).unwrap();
    let blocks = |board: &Store| {
        board
            .live_blocks(start.area())
            .map(|entry| entry.unwrap().with_activity(Default::default()))
            .collect::<Vec<_>>()
    };
    let before = blocks(&board);
    super::advance(&mut board, 1 << 50, &Context::for_tests()).unwrap();
    assert_eq!(blocks(&board), before);
    super::advance(&mut board, 1, &Context::for_tests()).unwrap();
    start.step(Rule::LIFE, Edge::Torus, 1);
    assert_eq!(Matrix::read(&board, start.area()), start);
}

#[test]
fn until_stable_finds_the_least_period_at_a_fixed_generation() {
    let mut random = Rng::with_seed(7);
    let cases = [
        (&["OO OO"][..], 100, Edge::Dead, "B3/S23", Some((0, 1))),
        (&["......O. OO...... .O...OOO"], 100, Edge::Grow, "B3/S23", Some((180, 1))),
        (&[BLINKER, ASH[4]], 130, Edge::Dead, "B3/S23", Some((60, 6))),
        (&[ASH[5], ASH[6]], 130, Edge::Torus, "B3/S23", Some((60, 120))),
        (&[GLIDER], 29, Edge::Torus, "B3/S23", Some((0, 116))),
        (&[GLIDER], 31, Edge::Torus, "B3/S23", None),
        (&[BLINKER, GLIDER], 130, Edge::Grow, "B3/S23", None),
        (&[], 70, Edge::Torus, "B0/S", Some((0, 2))),
    ];
    for (patterns, side, edge, rule, expected) in cases {
        let mut start = Matrix::empty(Size::new(side, side));
        for (place, pattern) in (1..).zip(patterns) {
            start.stamp(&Matrix::picture(pattern), Point::new(place * 62 - 30, place * 62 - 30));
        }
        for _ in 0..5 {
            let way = Way { until_stable: true, ..Way::random(&mut random) };
            let directory = memory_directory();
            let mut board = start
                .to_board(Destination::Scratch, rule.parse().unwrap(), edge, Size::new(64, 64))
                .unwrap();
            let outcome = way.run(&mut board, 250, directory.path(), Arc::new(Silent), None);
            assert_eq!(
                outcome.period.map(|period| (board.info().generation, period)),
                expected,
                "{patterns:?} {way:?}"
            );
        }
    }
}

#[test]
fn until_stable_finds_a_long_period_once_the_run_is_twice_as_long() {
    let mut random = Rng::with_seed(9);
    for (size, expected) in [(Size::new(32, 32), (960, 128)), (Size::new(32, 50), (7680, 3200))] {
        let mut start = Matrix::empty(size);
        start.stamp(&Matrix::picture(GLIDER), Point::new(5, 5));
        let way =
            Way { until_stable: true, depth: None, schedule: None, ..Way::random(&mut random) };
        let directory = memory_directory();
        let block = Size::new(64, random.u64(16..64));
        let mut board =
            start.to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, block).unwrap();
        let outcome = way.run(&mut board, 10_000, directory.path(), Arc::new(Silent), None);
        assert_eq!(outcome.period.map(|period| (board.info().generation, period)), Some(expected));
        start.step(Rule::LIFE, Edge::Torus, expected.0 % expected.1);
        assert_eq!(Matrix::read(&board, start.area()), start);
    }
}

#[test]
fn a_job_stopped_again_and_again_goes_on_in_any_other_way() {
    let mut random = Rng::with_seed(8);
    let mut resumed_passes = 0;
    for edge in [Edge::Dead, Edge::Torus, Edge::Grow].repeat(4) {
        let start = Matrix::random(Size::new(700, 130), 0.35, &mut random);
        let case = Case::new(start, Rule::LIFE, edge, Size::new(64, 16), 70);
        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let Way { schedule, columns, .. } = Way::random(&mut random);
        drop(case.board(Destination::Named(&path, Replace::Never)));
        loop {
            let way = Way {
                schedule: schedule.clone(),
                columns: columns.clone(),
                ..Way::random(&mut random)
            };
            let mut board = Store::open(&path, &Context::for_tests()).unwrap();
            resumed_passes += u32::from(board.unfinished_pass().is_some());
            let monitor = StopAfter::questions(random.i64(1..8));
            if !way.run(&mut board, case.generations, directory.path(), monitor, None).stopped {
                break case.assert_reached(&board, &way, directory.path());
            }
            crate::store::verify(&board, &Context::for_tests(), drop).unwrap();
        }
    }
    assert!(resumed_passes > 20, "only {resumed_passes} stops fell inside a pass");
}

#[test]
fn life_at_the_speed_of_light_crosses_margins_in_every_phase() {
    let mut random = Rng::with_seed(6);
    for generations in 1..=67 {
        let start = Matrix::random(Size::new(64, 40), 0.02, &mut random);
        let case =
            Case::new(start, "B2/S".parse().unwrap(), Edge::Grow, Size::new(64, 40), generations);
        case.check(6, &mut random);
    }
}
