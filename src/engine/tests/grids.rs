//! Shifted, twisted and endless grids, against a reference that knows only their borders.

use std::sync::Arc;

use fastrand::Rng;

use super::case::{Case, Way, small_block};
use super::team::with_team;
use super::{GLIDER, ash_and_spaceships};
use crate::cells::{Axis, Edge, Joining, Orientation, Point, Size, Topology};
use crate::context::{Context, Silent};
use crate::files::Replace;
use crate::rule::{Rule, RuleTable};
use crate::store::{Destination, Store};
use crate::testing::{Matrix, StopAfter, memory_directory};

/// Returns a grid of each kind along each axis, about as large as `size`.
pub fn grids(size: Size, random: &mut Rng) -> Vec<(Topology, Size)> {
    let mut joinings = vec![Edge::Cross.into(), Edge::Sphere.into(), Edge::Sphere.into()];
    for axis in [Axis::X, Axis::Y] {
        let kinds = [
            (Edge::Torus, random.i64(-300..300)),
            (Edge::Klein, 0),
            (Edge::Klein, 1),
            (Edge::Tube, 0),
            (Edge::Strip, 0),
        ];
        joinings.extend(kinds.map(|(edge, shift)| Joining { edge, axis, shift }));
    }
    let sized = |joining: Joining| {
        let size = match joining {
            Joining { edge: Edge::Sphere, .. } => Size::new(size.width, size.width),
            Joining { edge: Edge::Klein, shift: 1, .. } => {
                Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2))
            }
            _ => size,
        };
        (Topology::new(joining, size).unwrap(), size)
    };
    joinings.into_iter().map(sized).collect()
}

/// Returns a random rule with no more symmetry than the grid needs.
pub fn rule_for(topology: &Topology, random: &mut Rng) -> Rule {
    let turned = |cells: usize, turn: Orientation| -> usize {
        let moved = |bit: i64| {
            let Point { x, y } = turn.apply(Point::new(bit % 3 - 1, bit / 3 - 1));
            (cells >> bit & 1) << (4 + 3 * y + x)
        };
        (0..9).map(moved).sum()
    };
    let table = RuleTable::from_fn(|_| random.bool());
    Rule::from(RuleTable::from_fn(|cells| {
        let mut alike = vec![cells];
        for _ in 0..2 {
            let more =
                alike.iter().flat_map(|&it| topology.turns().map(move |turn| turned(it, turn)));
            alike.extend(more.collect::<Vec<_>>());
        }
        (cells != 0 || !topology.is_endless()) && table.at(alike.into_iter().min().unwrap())
    }))
}

/// On a sphere a flat block would lie beside very many others.
pub fn block_for(topology: &Topology, random: &mut Rng) -> Size {
    match topology.edge() {
        Edge::Sphere => Size::new(64 * random.u64(1..=2), random.choice([33, 64, 100]).unwrap()),
        _ => small_block(random),
    }
}

fn case(
    topology: &Topology,
    start: Matrix,
    rule: Rule,
    generations: u64,
    random: &mut Rng,
) -> Case {
    Case::new(start, rule, topology.joining(), block_for(topology, random), generations)
}

#[test]
fn boards_smaller_than_their_halo_match_the_reference() {
    let mut random = Rng::with_seed(20);
    for (width, height) in [(1, 1), (2, 3), (5, 2), (7, 11), (33, 4), (3, 70)] {
        for (topology, size) in grids(Size::new(width, height), &mut random) {
            let start = Matrix::random(size, 0.5, &mut random);
            let rule = rule_for(&topology, &mut random);
            let joining = topology.joining();
            Case::new(start, rule, joining, Size::new(64, size.height), random.u64(1..70))
                .check(2, &mut random);
        }
    }
}

#[test]
fn soups_match_the_reference_however_they_are_divided() {
    let mut random = Rng::with_seed(21);
    for (width, height) in [(64, 64), (65, 130), (129, 37), (200, 101)] {
        for (topology, size) in grids(Size::new(width, height), &mut random) {
            let start = Matrix::random(size, 0.4, &mut random);
            let rule = rule_for(&topology, &mut random);
            case(&topology, start, rule, random.u64(1..80), &mut random).check(4, &mut random);
        }
    }
}

#[test]
fn skipping_matches_the_reference_across_seams_and_corners() {
    let mut random = Rng::with_seed(22);
    for round in 0..2 {
        for (topology, size) in
            grids(Size::new(random.u64(130..200), random.u64(70..130)), &mut random)
        {
            // Seeds spreads at the speed of light, which leaves no slack.
            let (mut start, rule, generations) = match round % 2 {
                0 => (ash_and_spaceships(size, &mut random), Rule::LIFE, random.u64(100..160)),
                _ => (Matrix::empty(size), "B2/S".parse().unwrap(), random.u64(50..80)),
            };
            for _ in 0..3 {
                let (along, across) = (random.i64(0..260), random.i64(-25..25));
                let at = if random.bool() {
                    Point::new(along, across)
                } else {
                    Point::new(across, along)
                };
                start.stamp(&Matrix::picture(GLIDER).oriented(random.u8(..8)), at);
            }
            case(&topology, start, rule, generations, &mut random).check(4, &mut random);
        }
    }
}

#[test]
fn teams_and_stopped_jobs_match_the_reference() {
    let mut random = Rng::with_seed(23);
    for (topology, size) in grids(Size::new(270, 110), &mut random) {
        let start = Matrix::random(size, 0.4, &mut random);
        let rule = rule_for(&topology, &mut random);
        let case = case(&topology, start, rule, 45, &mut random);
        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let way = Way::random(&mut random);
        let mut board = case.board(Destination::Named(&path, Replace::Never));
        let first = Way {
            schedule: way.schedule.clone(),
            columns: way.columns.clone(),
            ..Way::random(&mut random)
        };
        first.run(&mut board, 20, directory.path(), StopAfter::questions(3), None);
        drop(board);
        let mut board = Store::open(&path, &Context::for_tests()).unwrap();
        with_team(3, &way.context(&board, Arc::new(Silent)), |team| {
            team.enlist(&mut board).unwrap();
            way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), Some(team));
        });
        case.assert_reached(&board, &way, directory.path());
    }
}

#[test]
fn no_window_shows_more_blocks_than_a_plan_allows_for() {
    let mut random = Rng::with_seed(24);
    for _ in 0..200 {
        for (topology, size) in
            grids(Size::new(random.u64(9..900), random.u64(9..400)), &mut random)
        {
            let grid = crate::store::Grid::new(topology, small_block(&mut random)).unwrap();
            let (x, y) = (random.i64(0..size.width as i64), random.i64(0..size.height as i64));
            let window = crate::cells::Rect::new(x, y, random.u64(1..200), random.u64(1..99))
                .inflated(random.u64(..70));
            let blocks: std::collections::BTreeSet<_> =
                grid.pieces(window).map(|piece| piece.block).collect();
            let of_areas = topology.areas(window).flat_map(|area| grid.blocks_over(area).iter());
            assert_eq!(blocks, of_areas.collect(), "{grid:?} {window}");
            assert!(
                topology.is_straight()
                    || blocks.len() as u64 <= grid.most_blocks_under(window.size()),
                "{grid:?} {window}"
            );
        }
    }
}
