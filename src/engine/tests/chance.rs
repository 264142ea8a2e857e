//! Steps with noise and partial synchrony against the reference, in every way of running them.

use std::num::NonZeroU64;
use std::sync::Arc;

use fastrand::Rng;

use super::case::{Case, Way, bounded_edge, small_block};
use super::grids::{block_for, grids, rule_for};
use super::team::check_with_stopped_teams;
use crate::cells::{Edge, Point, Size};
use crate::context::{Context, Silent};
use crate::files::Replace;
use crate::rule::{Chance, Rule};
use crate::store::{Destination, Grid};
use crate::testing::chance::random_chance;
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule};

#[test]
fn bounded_boards_match_the_reference_however_they_are_divided() {
    let mut random = Rng::with_seed(50);
    for width in [1, 2, 31, 63, 64, 65, 127, 129, 257, 449].repeat(3) {
        let size = Size::new(width, random.u64(1..=(5000 / width).min(200)));
        let start = Matrix::random(size, random.choice([0.0, 0.35, 0.35]).unwrap(), &mut random);
        let chance = Some(random_chance(true, &mut random));
        let rule = random_rule(&mut random);
        let edge = bounded_edge(&mut random);
        let block = small_block(&mut random);
        Case::by_chance(chance, start, rule, edge, block, random.u64(1..50)).check(2, &mut random);
    }
}

#[test]
fn a_cell_has_one_fate_on_both_sides_of_every_seam() {
    let mut random = Rng::with_seed(51);
    for size in [Size::new(5, 3), Size::new(66, 37)] {
        for (topology, size) in grids(size, &mut random) {
            let chance = Some(random_chance(!topology.is_endless(), &mut random));
            let start = Matrix::random(size, 0.4, &mut random);
            let rule = rule_for(&topology, &mut random);
            let block = block_for(&topology, &mut random);
            Case::by_chance(chance, start, rule, topology.joining(), block, random.u64(2..20))
                .check(2, &mut random);
        }
    }
}

#[test]
fn synchrony_reaches_the_negative_coordinates_of_the_plane() {
    let mut random = Rng::with_seed(52);
    let chance = Some(Chance { synchrony: 0.7, seed: 3, ..Chance::default() });
    let start = Matrix::random(Size::new(20, 20), 0.4, &mut random);
    let case = Case::by_chance(
        chance,
        start,
        "B2/S23".parse().unwrap(),
        Edge::Grow,
        Size::new(64, 16),
        40,
    );
    assert!(
        case.end.live_cells().any(|cell| cell.x + case.area.x < -8 && cell.y + case.area.y < -8)
    );
    case.check(4, &mut random);
}

#[test]
fn standard_blocks_and_the_long_blocks_of_thin_boards_match_the_reference() {
    let mut random = Rng::with_seed(53);
    for (width, height, noise) in
        [(1000, 140, 1e-3), (2100, 9, 0.02), (40, 2100, 1e-3), (500, 300, 1e-4)]
    {
        let size = Size::new(width, height);
        let chance = Some(Chance { noise, synchrony: 0.9, seed: width });
        let block = Grid::standard(Edge::Torus, size).unwrap().block_size();
        let start = Matrix::random(size, 0.1, &mut random);
        Case::by_chance(chance, start, Rule::LIFE, Edge::Torus, block, 3).check(2, &mut random);
    }
}

#[test]
fn a_team_that_is_stopped_again_and_again_goes_on_in_any_other_way() {
    let mut random = Rng::with_seed(54);
    let mut resumed_passes = 0;
    for edge in [Edge::Dead, Edge::Torus].repeat(2) {
        let chance = Some(random_chance(true, &mut random));
        let start = Matrix::random(Size::new(140, 70), 0.35, &mut random);
        let case = Case::by_chance(chance, start, Rule::LIFE, edge, Size::new(64, 8), 40);
        resumed_passes += check_with_stopped_teams(&case, &mut random);
    }
    assert!(resumed_passes > 3, "only {resumed_passes} stops fell inside a pass");
}

#[test]
fn a_pass_that_other_settings_began_is_never_resumed() {
    let mut random = Rng::with_seed(55);
    let noisy = |seed| Some(Chance { noise: 0.005, seed, ..Chance::default() });
    let start = Matrix::random(Size::new(100, 64), 0.35, &mut random);
    for (first, second) in [(noisy(1), noisy(2)), (noisy(1), None), (None, noisy(1))] {
        let case =
            Case::by_chance(second, start.clone(), Rule::LIFE, Edge::Torus, Size::new(64, 8), 9);
        let directory = memory_directory();
        let mut board =
            case.board(Destination::Named(&directory.path().join("a.board"), Replace::Never));
        let way = Way {
            band_rows: NonZeroU64::new(1),
            depth: None,
            schedule: None,
            ..Way::random(&mut random)
        };
        let stop = StopAfter::questions(4);
        Way { chance: first, ..way.clone() }.run(&mut board, 9, directory.path(), stop, None);
        assert!(board.unfinished_pass().is_some());
        let way = Way { chance: second, ..way };
        way.run(&mut board, 9, directory.path(), Arc::new(Silent), None);
        case.assert_reached(&board, &way, directory.path());
    }
}

#[test]
fn chance_wakes_a_board_that_has_settled() {
    let mut start = Matrix::empty(Size::new(200, 100));
    start.stamp(&Matrix::picture(super::BLINKER), Point::new(63, 31));
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, Size::new(64, 32)).unwrap();
    let context = Context::for_tests();
    crate::engine::advance(&mut board, 60, &context).unwrap();
    let chance = Chance { noise: 0.002, synchrony: 0.5, seed: 0 };
    let request =
        crate::engine::Request { chance: Some(chance), ..crate::engine::Request::to(66).unwrap() };
    crate::engine::run(&mut board, request, &context).unwrap();
    crate::engine::advance(&mut board, 6, &context).unwrap();

    let mut expected = start;
    for generation in 60..66 {
        let old = expected.clone();
        expected.step(Rule::LIFE, Edge::Torus, 1);
        crate::testing::chance::apply(chance, generation, Point::default(), &old, &mut expected);
    }
    expected.step(Rule::LIFE, Edge::Torus, 6);
    assert_eq!(Matrix::read(&board, expected.area()), expected);
}
