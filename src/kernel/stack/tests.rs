//! Both layouts against the reference stepper, on every instruction set.

use super::StackKernel;
use crate::cells::{Bitmap, Edge, Point, Size, Topology};
use crate::kernel::{CellStepper, Kernel, reference};
use crate::rule::{Rule, RuleTable};

/// Life, a B0 rule, a hexagonal rule, and a MAP rule with no symmetry.
const RULES: [&str; 4] = ["B3/S23", "B013/S23", "B2/S34H", "MAPq3Zr9x1YbT0c5Jd8LmWe2A"];

/// Returns a line with the cells of `boards`.
fn line_of(boards: &[Vec<Vec<u8>>]) -> Bitmap {
    let cells: Vec<u8> = boards.iter().flatten().flatten().copied().collect();
    let mut line = Bitmap::new(Size::new(cells.len() as u64, 1));
    for (x, cell) in (0..).zip(cells) {
        line.add_word(Point::new(x, 0), cell.into());
    }
    line
}

/// Steps random stacks under each of `rules`, with both edges and every instruction set. Each of
/// `cases` is the number of boards, their height and width, and the generations.
fn assert_agrees(
    layout: fn(&CellStepper, Topology) -> StackKernel,
    rules: &[&str],
    cases: &[[u64; 4]],
) {
    let mut random = fastrand::Rng::with_seed(1);
    for rule in rules.iter().map(|text| text.parse::<RuleTable>().unwrap()) {
        let kernels = Kernel::available().into_iter();
        let steppers = Vec::from_iter(kernels.map(|kernel| CellStepper::new(kernel, rule)));
        for edge in [Edge::Dead, Edge::Torus] {
            for &[count, height, width, generations] in cases {
                let mut row = || Vec::from_iter((0..width).map(|_| random.u8(..2)));
                let mut board = || Vec::from_iter((0..height).map(|_| row()));
                let mut boards = Vec::from_iter((0..count).map(|_| board()));
                let start = line_of(&boards);
                for board in &mut boards {
                    (0..generations)
                        .for_each(|_| reference::step(board, Rule::from(rule), edge).unwrap());
                }
                let expected = line_of(&boards);
                let topology = Topology::new(edge, Size::new(width, height)).unwrap();
                for stepper in &steppers {
                    let mut line = start.clone();
                    layout(stepper, topology).step(&mut line, generations);
                    let kernel = stepper.kernel();
                    assert!(line == expected, "{count} of {topology}, {rule}, {kernel:?}");
                }
            }
        }
    }
}

#[test]
fn sliced_boards_agree_with_the_reference() {
    let cases = [[515, 1, 1, 2], [130, 2, 1, 2], [9, 1, 2, 2], [3, 5, 17, 3]];
    assert_agrees(StackKernel::sliced, &RULES, &cases);
    assert_agrees(
        StackKernel::sliced,
        &RULES[..1],
        &[[513, 3, 3, 1], [2, 2, 67, 2], [9, 8, 8, 70]],
    );
}

#[test]
fn tiled_boards_agree_with_the_reference() {
    assert_agrees(StackKernel::tiled, &RULES[1..2], &[[2, 1, 1, 2], [2, 3, 70, 2]]);
    // The last torus fills a tile, and so has no margin.
    let cases = [[2, 70, 3, 2], [1, 2, 1030, 2], [1, 11, 13, 35], [1, 128, 256, 2]];
    assert_agrees(StackKernel::tiled, &RULES[..1], &cases);
}
