//! Generations, Larger than Life and flashing B0 rules against their references.

use fastrand::Rng;

use super::case::{Case, bounded_edge, small_block};
use super::grids::{block_for, grids, rule_for};
use super::team::check_with_stopped_teams;
use crate::cells::{Edge, Point, Size};
use crate::context::Context;
use crate::rule::{Family, Rule, RuleTable};
use crate::store::{Destination, Header};
use crate::testing::rules::{
    random_b0_range_rule, random_b0_rule, random_generations_rule, random_range_rule, random_states,
};
use crate::testing::{Matrix, table_of};

fn soup(size: Size, rule: Rule, random: &mut Rng) -> Matrix {
    Matrix::random(size, 0.45, random).aged(rule.states(), random)
}

/// Returns a rule of each family in turn.
fn rule_of_family(family: usize, random: &mut Rng) -> Rule {
    match family % 4 {
        0 => random_generations_rule(random),
        1 => random_range_rule(random, 4),
        2 => random_b0_rule(random).relative(),
        _ => random_b0_range_rule(random, 3).relative(),
    }
}

#[test]
fn each_family_matches_its_reference_however_a_bounded_board_is_divided() {
    let mut random = Rng::with_seed(40);
    for (family, width) in [8, 31, 63, 64, 65, 129, 193, 257, 449].repeat(4).into_iter().enumerate()
    {
        let rule = rule_of_family(family, &mut random);
        let size = Size::new(width, random.u64(8..=8 + 6000 / width));
        let generations = random.u64(1..=if rule.range() == 1 { 80 } else { 24 });
        let edge = bounded_edge(&mut random);
        let block = small_block(&mut random);
        Case::new(soup(size, rule, &mut random), rule, edge, block, generations)
            .check(3, &mut random);
    }
}

#[test]
fn each_family_spreads_over_the_plane_as_its_reference_does() {
    let mut random = Rng::with_seed(41);
    for family in 0..16 {
        let rule = rule_of_family(family, &mut random);
        let start = soup(Size::new(24, 20), rule, &mut random);
        let generations = random.u64(1..=44 / u64::from(rule.range()));
        Case::new(start, rule, Edge::Grow, small_block(&mut random), generations)
            .check(3, &mut random);
    }
}

#[test]
fn generations_cross_every_kind_of_seam() {
    let mut random = Rng::with_seed(42);
    for size in [Size::new(3, 2), Size::new(70, 37)] {
        for (topology, size) in grids(size, &mut random) {
            let symmetric = table_of(rule_for(&topology, &mut random));
            let table = RuleTable::from_fn(|cells| cells != 0 && symmetric.at(cells));
            let rule = Rule::new(Family::Nearest(table), random_states(&mut random));
            let start = soup(size, rule, &mut random);
            let block = block_for(&topology, &mut random);
            Case::new(start, rule, topology.joining(), block, random.u64(1..45))
                .check(2, &mut random);
        }
    }
}

#[test]
fn standard_blocks_and_the_long_blocks_of_thin_boards_match_the_reference() {
    let mut random = Rng::with_seed(43);
    for (rule, width, height) in [
        ("345/2/4", 961, 513),
        ("23/3/200", 1000, 260),
        ("345/2/4", 2100, 9),
        // These two planes fill whole pages, so nothing follows their last row.
        ("345/2/4", 1024, 32),
        ("R2,C3,S4-9,B5-7", 1024, 32),
        ("R2,C3,S4-9,B5-7", 1930, 6),
        ("R2,C0,S4-9,B5-7,NN", 5, 2100),
        ("R2,C0,S4-9,B0,5-7", 970, 30),
    ] {
        let rule: Rule = rule.parse().unwrap();
        let size = Size::new(width, height);
        let edge = bounded_edge(&mut random);
        let block = Header::standard(size, rule, edge).unwrap().grid.block_size();
        let generations = if width * height > 100_000 { 2 } else { 35 };
        Case::new(soup(size, rule, &mut random), rule, edge, block, generations)
            .check(2, &mut random);
    }
}

#[test]
fn a_team_that_is_stopped_again_and_again_goes_on_in_any_other_way() {
    let mut random = Rng::with_seed(44);
    let mut resumed_passes = 0;
    for (family, edge) in [Edge::Dead, Edge::Torus, Edge::Grow].repeat(2).into_iter().enumerate() {
        let rule = rule_of_family(family, &mut random);
        let start = soup(Size::new(330, 70), rule, &mut random);
        let case = Case::new(start, rule, edge, Size::new(64, 8), 40 / u64::from(rule.range()));
        resumed_passes += check_with_stopped_teams(&case, &mut random);
    }
    assert!(resumed_passes > 3, "only {resumed_passes} stops fell inside a pass");
}

#[test]
fn empty_space_between_far_patterns_is_never_read_or_written() {
    const FAR: i64 = 1 << 40;
    let rule: Rule = "/2/3".parse().unwrap();
    let mut ship = Matrix::picture("OO OO");
    ship.0[1] = vec![2, 2];
    let context = Context::for_tests();
    let mut board =
        ship.to_board(Destination::Scratch, rule, Edge::Grow, Size::new(960, 512)).unwrap();
    let pattern = ship.to_board(Destination::Scratch, rule, Edge::Dead, Size::new(64, 2)).unwrap();
    let mode = crate::edit::PlaceMode::Or;
    crate::edit::place(
        &mut board,
        &pattern,
        Point::new(FAR, FAR),
        Default::default(),
        mode,
        &context,
    )
    .unwrap();
    crate::engine::advance(&mut board, 3000, &context).unwrap();
    assert_eq!((board.info().population, board.entry_count()), (8, 2));
    for corner in [0, FAR] {
        assert_eq!(Matrix::read(&board, ship.area().shifted(corner, corner - 3000)), ship);
    }
}

#[test]
fn a_few_cells_at_the_far_end_of_a_long_block_match_the_reference() {
    let mut random = Rng::with_seed(45);
    for family in 0..8 {
        let rule = rule_of_family(family, &mut random);
        let mut start = Matrix::empty(Size::new(1925, 24));
        for x in [3, 1000, 1890] {
            start.stamp(&soup(Size::new(30, 8), rule, &mut random), Point::new(x, 8));
        }
        let block = Header::standard(start.size(), rule, Edge::Torus).unwrap().grid.block_size();
        Case::new(start, rule, Edge::Torus, block, 2).check(2, &mut random);
    }
}

#[test]
fn a_board_that_has_died_out_jumps_to_its_target() {
    let rule = "R5,C3,M1,S34..58,B34..45,NM".parse().unwrap();
    let lone = Matrix::picture("O");
    let mut board =
        lone.to_board(Destination::Scratch, rule, Edge::Grow, Size::new(64, 64)).unwrap();
    crate::engine::advance(&mut board, 1 << 60, &Context::for_tests()).unwrap();
    assert_eq!((board.info().generation, board.info().population), (1 << 60, 0));
    Case::new(lone, rule, Edge::Dead, Size::new(64, 1), 330).check(12, &mut Rng::with_seed(46));
}
