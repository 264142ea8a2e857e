//! Short passes, which take each block from its mapping to its write with no working set.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::case::{Case, Way, small_block};
use super::team::with_team;
use crate::cells::{Edge, Point, Size};
use crate::context::Silent;
use crate::engine::steppers::DEEPEST_DIRECT;
use crate::files::Replace;
use crate::jobs::stats::Column;
use crate::kernel::Kernel;
use crate::rule::{Rule, RuleTable};
use crate::store::{Destination, Grid, Store};
use crate::testing::{Matrix, memory_directory};

const EDGES: [Edge; 3] = [Edge::Dead, Edge::Torus, Edge::Grow];

/// Returns a random way of stepping whose passes are `depth` deep, and are direct if the board is
/// busy.
fn direct_way(depth: u64, random: &mut Rng) -> Way {
    let columns = [vec![], vec![Column::Births, Column::Deaths]];
    Way {
        depth: NonZeroU64::new(depth),
        // Without bands, a board that fits in memory would be a working set.
        band_rows: NonZeroU64::new(random.u64(1..200)),
        columns: random.choice(columns).unwrap(),
        ..Way::random(random)
    }
}

#[track_caller]
fn assert_was_direct(board: &Store, way: &Way) {
    let visits = board.storage().effort.visits.take();
    // The births of the last generation are found by a working set.
    let looks_ahead = way.schedule.is_some() && !way.columns.is_empty();
    assert!(visits.is_empty() || looks_ahead, "{way:?} took another path");
}

fn check_on_every_kernel(case: &Case, depth: u64, random: &mut Rng) {
    for kernel in Kernel::available() {
        let way = Way { kernel, ..direct_way(depth, random) };
        let directory = memory_directory();
        let mut board = case.board(Destination::Scratch);
        way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), None);
        assert_was_direct(&board, &way);
        case.assert_reached(&board, &way, directory.path());
    }
}

/// Under this rule a soup stays busy, so its passes are direct at any short depth.
fn busy_rule() -> Rule {
    "B34/S34".parse().unwrap()
}

/// The rules cover each kind of circuit. The infinite plane cannot have B0.
fn rules(edge: Edge, random: &mut Rng) -> [Rule; 2] {
    let births = random.u16(..512) & !u16::from(edge == Edge::Grow);
    [Rule::LIFE, RuleTable::from_masks(births, random.u16(..512)).unwrap().into()]
}

#[test]
fn odd_sizes_match_the_reference() {
    let mut random = Rng::with_seed(1);
    let tiny = (1..=3).flat_map(|width| (1..=3).map(move |height| (width, height)));
    let odd = [(7, 101), (63, 17), (64, 1), (65, 34), (127, 2), (128, 65), (193, 4), (513, 35)];
    for (width, height) in tiny.chain(odd) {
        for edge in EDGES {
            for rule in rules(edge, &mut random) {
                let start = Matrix::random(Size::new(width, height), 0.4, &mut random);
                let case = Case::new(start, rule, edge, small_block(&mut random), 3);
                check_on_every_kernel(&case, 1, &mut random);
            }
        }
    }
}

#[test]
fn standard_blocks_match_the_reference() {
    let mut random = Rng::with_seed(2);
    for (width, height) in [(959, 9), (960, 3), (1921, 2), (32_641, 1), (1, 15_361), (961, 1025)] {
        for edge in EDGES {
            let size = Size::new(width, height);
            let rule = rules(edge, &mut random);
            let block = Grid::standard(edge, size).unwrap().block_size();
            let start = Matrix::random(size, 0.4, &mut random);
            let case = Case::new(start, random.choice(rule).unwrap(), edge, block, 1);
            check_on_every_kernel(&case, 1, &mut random);
        }
    }
}

#[test]
fn life_enters_blank_blocks_by_their_sides_and_corners() {
    let mut random = Rng::with_seed(3);
    for edge in EDGES {
        for (x, y) in [(0, 0), (199, 0), (0, 49), (199, 49), (64, 16), (127, 31), (100, 16)] {
            let mut start = Matrix::empty(Size::new(200, 50));
            start.stamp(&Matrix::picture("O"), Point::new(x, y));
            let case = Case::new(start, "B1/S".parse().unwrap(), edge, Size::new(64, 16), 2);
            check_on_every_kernel(&case, 1, &mut random);
        }
    }
}

#[test]
fn blank_blocks_come_alive_under_b0() {
    let mut random = Rng::with_seed(4);
    for edge in [Edge::Dead, Edge::Torus] {
        let start = Matrix::empty(Size::new(131, 35));
        let case = Case::new(start, "B03/S35".parse().unwrap(), edge, Size::new(64, 16), 4);
        check_on_every_kernel(&case, 1, &mut random);
    }
}

#[test]
fn every_depth_matches_the_reference_on_every_grid() {
    let mut random = Rng::with_seed(5);
    let grids = [Edge::Dead, Edge::Torus, Edge::Klein, Edge::Cross, Edge::Sphere];
    for (depth, edge) in (2..=DEEPEST_DIRECT).zip(grids.into_iter().cycle()) {
        let side = 64 * random.u64(1..4) + random.u64(16..64);
        let start = Matrix::random(Size::new(side, side), 0.4, &mut random);
        let rule = if depth % 2 == 0 { Rule::LIFE } else { busy_rule() };
        let case = Case::new(start, rule, edge, Size::new(64, 64), depth);
        check_on_every_kernel(&case, depth, &mut random);
    }
}

#[test]
fn a_halo_may_wrap_many_times_round_a_thin_torus() {
    let mut random = Rng::with_seed(6);
    for (width, height) in [(5, 300), (31, 200), (33, 90), (400, 5), (200, 31)] {
        let start = Matrix::random(Size::new(width, height), 0.4, &mut random);
        let block = Grid::standard(Edge::Torus, start.size()).unwrap().block_size();
        let case = Case::new(start, busy_rule(), Edge::Torus, block, DEEPEST_DIRECT);
        check_on_every_kernel(&case, DEEPEST_DIRECT, &mut random);
    }
}

#[test]
fn the_deepest_pass_over_standard_blocks_matches_the_reference() {
    let mut random = Rng::with_seed(7);
    let start = Matrix::random(Size::new(1100, 1100), 0.4, &mut random);
    let case = Case::new(start, Rule::LIFE, Edge::Torus, Size::new(960, 1024), DEEPEST_DIRECT);
    check_on_every_kernel(&case, DEEPEST_DIRECT, &mut random);
}

/// A direct pass measures no activity, and a working set must not take that for sleep. It must also
/// count right after a working set has left counts of sleeping blocks in the index.
#[test]
fn direct_passes_and_working_sets_can_take_turns() {
    let mut random = Rng::with_seed(8);
    let mut start = Matrix::empty(Size::new(256, 192));
    start.stamp(&Matrix::random(Size::new(256, 150), 0.4, &mut random), Point::new(0, 0));
    start.stamp(&Matrix::picture("OO\nOO"), Point::new(100, 170));
    for rule in [Rule::LIFE, busy_rule()] {
        let case = Case::new(start.clone(), rule, Edge::Dead, Size::new(64, 16), 150);
        for columns in [vec![], vec![Column::Births]] {
            let directory = memory_directory();
            let mut board = case.board(Destination::Scratch);
            let counted = Way { schedule: Some(1.into()), columns, ..direct_way(1, &mut random) };
            for (depth, target) in
                [(0, 6), (12, 30), (0, 66), (7, 80), (0, 92), (30, 122), (0, 150)]
            {
                let depth = NonZeroU64::new(depth);
                let way = Way { depth, band_rows: depth, ..counted.clone() };
                way.run(&mut board, target, directory.path(), Arc::new(Silent), None);
            }
            case.assert_reached(&board, &counted, directory.path());
        }
    }
}

#[test]
fn a_team_shares_a_direct_pass() {
    let mut random = Rng::with_seed(9);
    let start = Matrix::random(Size::new(256, 128), 0.4, &mut random);
    let case = Case::new(start, busy_rule(), Edge::Torus, Size::new(64, 32), 48);
    for (size, depth) in [(2, 1), (3, 12), (5, 24)] {
        let way = direct_way(depth, &mut random);
        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let mut board = case.board(Destination::Named(&path, Replace::Never));
        with_team(size, &way.context(&board, Arc::new(Silent)), |team| {
            team.enlist(&mut board).unwrap();
            way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), Some(team));
        });
        assert_was_direct(&board, &way);
        case.assert_reached(&board, &way, directory.path());
    }
}

/// On a torus, the first row and the last are wanted at both ends.
#[test]
fn a_chunk_reads_each_block_once() {
    let mut random = Rng::with_seed(10);
    let start = Matrix::random(Size::new(64 * 12, 16 * 30), 0.4, &mut random);
    for (edge, most_reads) in [(Edge::Dead, 12 * 30), (Edge::Torus, 12 * 32)] {
        let case = Case::new(start.clone(), Rule::LIFE, edge, Size::new(64, 16), 1);
        let way = Way {
            threads: 1,
            band_rows: NonZeroU64::new(16 * 30),
            schedule: None,
            commit_every: Duration::from_secs(60),
            ..direct_way(1, &mut random)
        };
        let mut board = case.board(Destination::Scratch);
        board.storage().effort.reads.take();
        way.run(&mut board, 1, memory_directory().path(), Arc::new(Silent), None);
        let reads: u64 = board.storage().effort.reads.take().values().sum();
        assert!(reads <= most_reads, "{edge}: {reads} reads");
    }
}
