//! Compares the plane in memory with the reference stepper, and with published lifespans. The tests
//! of `jobs/soups/` compare whole soups with `settle`.

use super::square_plane::SquarePlane;
use super::*;
use crate::cells::{Edge, Point, Rect, Size};
use crate::context::Silent;
use crate::edit::Soup;
use crate::kernel::{CellStepper, Kernel, reference};
use crate::rule::RuleTable;

/// Makes a bitmap from pictures, each with the place of its top-left. A picture is rows of `.` and
/// `O`, with spaces between them.
fn drawn(pictures: &[(i64, i64, &str)]) -> Bitmap {
    let mut bitmap = Bitmap::new(Size::new(640, 640));
    for &(left, top, picture) in pictures {
        for (y, row) in (top..).zip(picture.split(' ')) {
            for (x, cell) in (left..).zip(row.bytes()) {
                bitmap.add_word(Point::new(x, y), u64::from(cell == b'O'));
            }
        }
    }
    bitmap
}

/// Settles a pattern under Life.
fn fate(cells: &Bitmap, max: u64) -> PlaneFate {
    PlaneSettler::new(Kernel::usual(), RuleTable::LIFE).settle(cells, max, &Silent).unwrap()
}

/// Returns the lifespan, period, escaped ships and population of a pattern that must settle.
#[track_caller]
fn numbers(pictures: &[(i64, i64, &str)]) -> [u64; 4] {
    let PlaneFate::Settled(ash) = fate(&drawn(pictures), 100_000) else { panic!("not settled") };
    let apart: u64 = ash.distant_ships.iter().map(Figure::population).sum();
    assert_eq!(ash.cells.population() + apart, ash.population);
    [ash.lifespan, ash.period, ash.escaped, ash.population]
}

const GLIDER: &str = ".O. ..O OOO";
const R_PENTOMINO: &str = ".OO OO. .O.";

#[test]
fn every_kernel_sweeps_as_the_reference_does() {
    const MARGIN: usize = 17;
    // The first size has more squares than are stepped in one batch.
    for (rule, width, height) in [("B3/S23", 130, 100), ("B2-a/S12", 17, 15), ("B1/S", 1, 1)] {
        let rule: RuleTable = rule.parse().unwrap();
        let density = if width == 1 { 1.0 } else { 0.4 };
        let soup = Soup::new(density, 3).unwrap().to_bitmap(Size::new(width, height));
        let frame = soup.area().inflated(MARGIN as u64);
        let row = |y| Vec::from_iter((frame.x..frame.right()).map(|x| cell_of(&soup, x, y)));
        let mut matrix: Vec<_> = (frame.y..frame.bottom()).map(row).collect();
        let mut after = |generations| {
            for _ in 0..generations {
                reference::step(&mut matrix, rule.into(), Edge::Dead).unwrap();
            }
            live_cells_of(&matrix, frame)
        };
        let two_sweeps_on = after(12);
        let five_more_on = after(5);
        for kernel in Kernel::available() {
            let stepper = CellStepper::new(kernel, rule);
            let mut plane = SquarePlane::new();
            plane.load(&soup);
            plane.sweep(&stepper);
            plane.sweep(&stepper);
            let cells = plane.live_cells().whole_figure(u64::MAX).unwrap();
            assert_eq!(Vec::from_iter(cells.cells()), two_sweeps_on, "{rule} {kernel:?}");
            assert_eq!(plane.population_after(0, &stepper), two_sweeps_on.len() as u64);
            assert_eq!(plane.population_after(5, &stepper), five_more_on.len() as u64);
        }
    }
}

/// Returns one cell of a bitmap, or of the dead space around it.
fn cell_of(bitmap: &Bitmap, x: i64, y: i64) -> u8 {
    (bitmap.word_at(Point::new(x, y)) & 1) as u8
}

/// Lists the live cells of a matrix that covers `frame`, in reading order.
fn live_cells_of(matrix: &[Vec<u8>], frame: Rect) -> Vec<Point> {
    let places = frame.pieces(Size::new(1, 1)).map(Rect::corner);
    let cells = places.zip(matrix.iter().flatten());
    cells.filter(|&(_, &cell)| cell == 1).map(|(place, _)| place).collect()
}

#[test]
fn known_patterns_have_their_published_lifespans() {
    assert_eq!(numbers(&[]), [0, 1, 0, 0]);
    assert_eq!(numbers(&[(15, 15, "OO OO")]), [0, 1, 0, 4]);
    assert_eq!(numbers(&[(0, 0, GLIDER)]), [0, 1, 1, 5]);
    assert_eq!(numbers(&[(0, 0, "......O. OO...... .O...OOO")]), [130, 1, 0, 0]);
    assert_eq!(numbers(&[(0, 0, R_PENTOMINO)]), [1103, 2, 6, 116]);
    assert_eq!(numbers(&[(0, 0, ".O..... ...O... OO..OOO")]), [5206, 2, 13, 633]);
}

#[test]
fn a_long_period_is_found_beside_a_ship() {
    let pentadecathlon = "..O....O.. OO.OOOO.OO ..O....O..";
    let pictures = [(0, 0, pentadecathlon), (30, 0, "OOO"), (40, 40, GLIDER)];
    assert_eq!(numbers(&pictures), [0, 30, 1, 20]);
}

#[test]
fn gliders_in_formation_are_counted_singly() {
    assert_eq!(numbers(&[(0, 0, GLIDER), (6, 0, GLIDER), (3, 6, GLIDER)]), [0, 1, 3, 15]);
}

#[test]
fn a_glider_on_its_way_to_a_distant_block_has_not_escaped() {
    let near = numbers(&[(0, 0, GLIDER), (10, 10, "OO OO")]);
    let far = numbers(&[(0, 0, GLIDER), (610, 610, "OO OO")]);
    assert!(near[0] > 0);
    assert_eq!(far, [near[0] + 2400, near[1], near[2], near[3]]);
}

#[test]
fn a_pattern_that_settles_too_late_has_its_population_at_the_limit() {
    let cells = drawn(&[(0, 0, R_PENTOMINO)]);
    for (max, expected) in [(0, 5), (1, 6), (1104, 116)] {
        let PlaneFate::Unsettled { population } = fate(&cells, max) else { panic!("{max}") };
        assert_eq!(population, expected);
    }
}
