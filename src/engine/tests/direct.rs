//! The path for one generation at a time, which shares only its circuits with the others.

use std::num::NonZeroU64;
use std::sync::Arc;

use fastrand::Rng;

use super::case::{Case, Way, small_block};
use crate::board::{Destination, Grid};
use crate::context::Silent;
use crate::geometry::{Edge, Point, Size};
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::testing::{Matrix, memory_directory};

const EDGES: [Edge; 3] = [Edge::Dead, Edge::Torus, Edge::Grow];

fn check_on_every_kernel(case: &Case, random: &mut Rng) {
    for kernel in Kernel::available() {
        // Without bands, a board that fits in memory would be a field.
        let (depth, band_rows) = (NonZeroU64::new(1), NonZeroU64::new(random.u64(1..200)));
        let (way, directory) = (
            Way { kernel, depth, band_rows, columns: Vec::new(), ..Way::random(random) },
            memory_directory(),
        );
        let mut board = case.board(Destination::Scratch);
        way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), None);
        assert!(board.storage().effort.visits.take().is_empty(), "{way:?} took another path");
        case.assert_reached(&board, &way, directory.path());
    }
}

/// One rule for each circuit. The infinite plane cannot have B0.
fn rules(edge: Edge, random: &mut Rng) -> [Rule; 2] {
    let births = random.u16(..512) & !u16::from(edge == Edge::Grow);
    [Rule::LIFE, Rule::from_masks(births, random.u16(..512)).unwrap()]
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
                check_on_every_kernel(&case, &mut random);
            }
        }
    }
}

#[test]
fn standard_blocks_match_the_reference() {
    let mut random = Rng::with_seed(2);
    for (width, height) in [(959, 9), (960, 3), (1921, 2), (32_641, 1), (1, 15_361), (961, 1025)] {
        for edge in EDGES {
            let (size, rule) = (Size::new(width, height), rules(edge, &mut random));
            let block = Grid::standard(edge, size).unwrap().block_size();
            let start = Matrix::random(size, 0.4, &mut random);
            let case = Case::new(start, random.choice(rule).unwrap(), edge, block, 1);
            check_on_every_kernel(&case, &mut random);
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
            check_on_every_kernel(&case, &mut random);
        }
    }
}

#[test]
fn blank_blocks_come_alive_under_b0() {
    let mut random = Rng::with_seed(4);
    for edge in [Edge::Dead, Edge::Torus] {
        let start = Matrix::empty(Size::new(131, 35));
        let case = Case::new(start, "B03/S35".parse().unwrap(), edge, Size::new(64, 16), 4);
        check_on_every_kernel(&case, &mut random);
    }
}
