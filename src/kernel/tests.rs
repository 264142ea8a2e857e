//! Every kernel against the reference stepper.

use fastrand::Rng;

use super::circuit::Trio;
use super::*;
use crate::geometry::{Edge, Point, Rect, Size};
use crate::testing::{Matrix, random_rule};

/// A kernel that this CPU lacks cannot be tested, so the output says which ones were.
fn kernels() -> Vec<Kernel> {
    let kernels = Kernel::available();
    println!("kernels: {:?}", kernels.iter().map(|kernel| kernel.name()).collect::<Vec<_>>());
    kernels
}

/// Packed rows, with their stride.
fn packed(matrix: &Matrix) -> (Vec<u8>, usize) {
    let stride = matrix.size().width.div_ceil(64) as usize * 8;
    let mut cells = vec![0; stride * matrix.0.len()];
    matrix.pack(matrix.area(), &mut cells, stride);
    (cells, stride)
}

/// Feeds a circuit all 4096 arrangements of four trios.
struct TruthTable(Rule);

impl Stepping for TruthTable {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        for cells in 0..1u32 << 12 {
            let wire = |bit: u32| V::splat(u64::from(cells >> bit & 1));
            let trios =
                [0, 3, 6, 9].map(|bit| Trio::new([wire(bit), wire(bit + 1), wire(bit + 2)]));
            for (next, nine) in
                circuit.next_pair(trios).into_iter().zip([cells & 0x1FF, cells >> 3])
            {
                let expected = self.0.next(nine & 0x10 != 0, (nine & !0x10).count_ones() as u8);
                assert_eq!(
                    next.and(V::splat(1)).count_ones() > 0,
                    expected,
                    "{} on {nine:09b}",
                    self.0
                );
            }
        }
    }
}

#[test]
fn circuits_match_their_rule_on_every_neighbourhood() {
    let single_counts = (0..18)
        .map(|bit| Rule::from_masks((1 << bit & 511) as u16, (1 << bit >> 9) as u16).unwrap());
    let mut random = Rng::with_seed(1);
    for rule in single_counts.chain([Rule::LIFE]).chain((0..20).map(|_| random_rule(&mut random))) {
        for kernel in kernels() {
            Stepper::new(kernel, rule).run(TruthTable(rule));
        }
    }
}

#[test]
fn tiles_match_the_reference_at_widths_around_every_boundary() {
    let mut random = Rng::with_seed(2);
    let widths = [1, 8, 16, 64, 128, 192, 256, 448, 512, 704, 959]
        .into_iter()
        .flat_map(|width| width - 1..=width + 1);
    for width in widths.filter(|&width| width > 0) {
        let (rule, generations) = (random_rule(&mut random), random.u64(1..=TILE_GENERATIONS));
        let start = Matrix::random(Size::new(width, random.u64(1..50)), 0.4, &mut random);
        let mut expected = start.clone();
        let expected_populations = expected.step(rule, Edge::Dead, generations);

        let core = start.area().shifted(TILE_MARGIN as i64, generations as i64);
        let window = Size::new(core.width + 2 * TILE_MARGIN, core.height + 2 * generations);
        for kernel in kernels() {
            let (stepper, mut tile) = (Stepper::new(kernel, rule), Tile::default());
            let (mut cells, stride) = packed(&start);
            let source = Source { cells: &cells, stride, from: start.area(), to: core.corner() };
            tile.load(&stepper, window, core, [source].into_iter());
            let mut populations = vec![0; generations as usize];
            tile.step_counting(&stepper, core, &mut populations, &[&cells]);
            tile.unload(&stepper, core, &mut cells, stride, Point::default());
            assert!(cells == packed(&expected).0, "{kernel:?}, {rule}, {start:?}");
            assert_eq!(populations, expected_populations, "{kernel:?}, {rule}, {start:?}");
        }
    }
}

#[test]
fn patches_match_the_reference_in_every_lane() {
    let mut random = Rng::with_seed(3);
    let mut batch = PatchBatch::default();
    for kernel in kernels().repeat(10) {
        let (rule, generations) = (random_rule(&mut random), random.u64(1..=PATCH_GENERATIONS));
        let (stepper, mut boards) = (Stepper::new(kernel, rule), Vec::new());
        batch.clear(&stepper);
        while !batch.is_full() && random.u8(..20) > 0 {
            let size = Size::new(random.u64(1..=PATCH.width), random.u64(1..=PATCH.height));
            let board = Matrix::random(size, 0.4, &mut random);
            let (window, (cells, stride)) = (PatchBatch::window(board.area()), packed(&board));
            let inside = board.area().shifted(-window.x, -window.y);
            let source = Source { cells: &cells, stride, from: board.area(), to: inside.corner() };
            batch.push(board.area(), inside, [source].into_iter());
            boards.push(board);
        }
        batch.step(&stepper, generations, None);
        assert_eq!(batch.flips().count(), boards.len());
        for (mut board, (_, flips)) in boards.into_iter().zip(batch.flips()) {
            let mut cells = packed(&board).0;
            for (y, flips) in flips {
                let row = &mut cells.as_chunks_mut().0[y as usize];
                *row = (u64::from_le_bytes(*row) ^ flips).to_le_bytes();
            }
            board.step(rule, Edge::Dead, generations);
            assert!(cells == packed(&board).0, "{kernel:?}, {rule}, {board:?}");
        }
    }
}

#[test]
fn surveys_and_differences_are_exact() {
    let mut random = Rng::with_seed(4);
    let around = |cells: &mut dyn Iterator<Item = Point>| {
        cells.fold(Rect::default(), |all, cell| all.union(Rect::at(cell, Size::new(1, 1))))
    };
    for _ in 0..200 {
        let size = Size::new(random.u64(1..200), random.u64(1..100));
        let matrix = Matrix::random(size, 0.001, &mut random);
        let (cells, stride) = packed(&matrix);
        let expected = (matrix.population() as u32, around(&mut matrix.live_cells()));
        assert_eq!(
            survey(&cells, stride),
            Some(expected).filter(|&(population, _)| population > 0)
        );

        let found = differences(None, &cells, stride, matrix.area(), usize::MAX).unwrap();
        let is_in = |rect: &Rect, cell: Point| rect.contains(Rect::at(cell, Size::new(1, 1)));
        assert!(matrix.live_cells().all(|cell| found.iter().any(|rect| is_in(rect, cell))));
        for rect in &found {
            assert_eq!(*rect, around(&mut matrix.live_cells().filter(|&cell| is_in(rect, cell))));
        }
        assert_eq!(differences(Some(&cells), &cells, stride, matrix.area(), 0), Some(Vec::new()));
        assert_eq!(
            differences(None, &cells, stride, matrix.area(), 0).is_none(),
            !found.is_empty()
        );
    }
}
