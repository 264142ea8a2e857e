//! Tests every kernel against the reference stepper.

use fastrand::Rng;

use super::lanes::{Lanes, Routine};
use super::life::{self, Trio};
use super::*;
use crate::cells::{Edge, Excerpt, Point, Rect, Size};
use crate::testing::{Matrix, random_rule, random_table, table_of};

/// Returns the instruction sets that this CPU has. The others cannot be tested, so the test output
/// lists the ones that were.
pub(super) fn kernels() -> Vec<Kernel> {
    let kernels = Kernel::available();
    println!("kernels: {:?}", kernels.iter().map(|kernel| kernel.name()).collect::<Vec<_>>());
    kernels
}

/// Returns the matrix as packed rows, with their stride.
fn packed(matrix: &Matrix) -> (Vec<u8>, usize) {
    let stride = matrix.size().width.div_ceil(64) as usize * 8;
    let mut cells = vec![0; stride * matrix.0.len()];
    matrix.pack(matrix.area(), &mut cells, stride);
    (cells, stride)
}

/// Feeds the circuit for Life all 4096 arrangements of four trios.
struct TruthTable;

impl Routine for TruthTable {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        for cells in 0..1u32 << 12 {
            let wire = |bit: u32| V::splat(u64::from(cells >> bit & 1));
            let trios =
                [0, 3, 6, 9].map(|bit| Trio::new([wire(bit), wire(bit + 1), wire(bit + 2)]));
            for (next, nine) in life::next_pair(trios).into_iter().zip([cells & 0x1FF, cells >> 3])
            {
                let expected =
                    RuleTable::LIFE.next(nine & 0x10 != 0, (nine & !0x10).count_ones() as u8);
                assert_eq!(next.and(V::splat(1)).sum_lanes() != 0, expected, "{nine:09b}");
            }
        }
    }
}

#[test]
fn the_circuits_for_life_match_it_on_every_neighbourhood() {
    for kernel in kernels() {
        kernel.run(TruthTable);
    }
}

/// Makes a stepper. For a rule other than Life, it uses the interpreter half of the time.
fn stepper_for(kernel: Kernel, rule: RuleTable, random: &mut Rng) -> CellStepper {
    let circuit =
        (rule != RuleTable::LIFE).then(|| Arc::new(Circuit::new(rule, kernel, random.bool())));
    CellStepper { kernel, circuit, has_b0: rule.has_b0() }
}

const MARGIN: u64 = 32;

/// Runs `test` on a sheet with `cells` in its `core`, and dead margins.
fn with_margined_sheet(
    cells: &Matrix,
    kernel: Kernel,
    test: impl for<'m> FnOnce(&mut Sheet<'m>, Rect, &'m Pool<'m>),
) {
    let core = cells.area().shifted(MARGIN as i64, MARGIN as i64);
    let size = core.inflated(MARGIN).size();
    let mut memory = vec![0; 1 << 20];
    let pool = Pool::new(&mut memory, strip_bytes(size.height as usize));
    let mut sheet = Sheet::new(size, kernel, &pool);
    let (packed, stride) = packed(cells);
    sheet.paste(PackedArea { cells: &packed, stride, from: cells.area(), to: core.corner() });
    test(&mut sheet, core, &pool);
}

fn read(sheet: &Sheet, area: Rect) -> Matrix {
    let (mut cells, stride) = packed(&Matrix::empty(area.size()));
    sheet.read(area, &mut cells, stride, Point::default());
    Matrix::unpack(cells.chunks(stride), area.size())
}

#[test]
fn cells_move_between_sheets_at_any_offset() {
    let mut random = Rng::with_seed(5);
    for kernel in kernels().repeat(20) {
        let size = Size::new(random.u64(1..600), random.u64(1..80));
        let (cells, old) =
            (Matrix::random(size, 0.4, &mut random), Matrix::random(size, 0.4, &mut random));
        let to = Point::new(random.i64(0..=2 * MARGIN as i64), random.i64(0..=2 * MARGIN as i64));
        let mut cuttings = Cuttings::default();
        with_margined_sheet(&cells, kernel, |sheet, core, _| sheet.cut(core, to, &mut cuttings));
        with_margined_sheet(&old, kernel, |sheet, _, _| {
            let mut expected = read(sheet, sheet.area());
            assert_eq!(expected, old.within(old.area().inflated(MARGIN)));
            for (row, new) in expected.0[to.y as usize..].iter_mut().zip(&cells.0) {
                row[to.x as usize..][..new.len()].copy_from_slice(new);
            }
            sheet.insert(&mut cuttings);
            assert_eq!(read(sheet, sheet.area()), expected, "{kernel:?} to {to}");
            assert_eq!(read(sheet, Rect::at(to, size)), cells, "{kernel:?} to {to}");
        });
    }
}

/// Returns the bounding rectangle of `cells`.
fn around(cells: impl Iterator<Item = Point>) -> Rect {
    cells.map(Rect::of_cell).fold(Rect::default(), Rect::union)
}

fn differences(a: &Matrix, b: &Matrix) -> Matrix {
    let row = |(a, b): (&Vec<u8>, &Vec<u8>)| a.iter().zip(b).map(|(a, b)| a ^ b).collect();
    Matrix(a.0.iter().zip(&b.0).map(row).collect())
}

/// Returns `start` and each of its next `generations`, from the reference stepper.
fn history(start: Matrix, rule: RuleTable, edge: Edge, generations: u64) -> Vec<Matrix> {
    let next = |cells: &Matrix| {
        let mut next = cells.clone();
        next.step(rule, edge, 1);
        Some(next)
    };
    std::iter::successors(Some(start), next).take(generations as usize + 1).collect()
}

/// Steps a tile through `history`, whose cells lie in `core`, and compares all that it can measure.
fn assert_tile_follows<T: Tile>(
    tile: &mut T,
    stepper: &CellStepper,
    core: Rect,
    history: &[Matrix],
) {
    let about = format!("{:?}, {:?}", stepper.kernel, history[0]);
    let region = &tile.region(core);
    let mut first = T::default();
    first.copy_from(tile);
    let mut before = T::default();
    for (step, pair) in history.windows(2).enumerate() {
        let population = pair[1].population() as i64;
        let flips = differences(&pair[0], &pair[1]).population() as i64;
        let counted = Some(Counted { region, flips: true });
        if step % 3 == 0 {
            assert_eq!(tile.step(stepper, counted), Counts { population, flips }, "{about}");
            continue;
        }
        // The other steps are compared with the first generation, with and without counting.
        let is_counted = step % 3 == 1;
        let counted = if is_counted { counted } else { None };
        let counts = if is_counted { Counts { population, flips } } else { Counts::default() };
        let changed = differences(&history[0], &pair[1]).population() as i64;
        let compared = Some(ComparedCopy { copy: &first, region });
        let found = tile.step_keeping(stepper, counted, compared, &mut before);
        assert_eq!(found, (counts, changed), "{about}");
        assert_eq!(tile.count_differences(stepper, &before, region), flips, "{about}");
    }
    let last = &history[history.len() - 1];
    let changed = differences(&history[0], last);
    let bounds_of = |cells: &Matrix| {
        around(cells.live_cells().map(|cell| Point::new(core.x + cell.x, core.y + cell.y)))
    };
    assert_eq!(tile.bounds(stepper, None, region), bounds_of(last), "{about}");
    assert_eq!(tile.bounds(stepper, Some(&first), region), bounds_of(&changed), "{about}");
    let count = tile.count_differences(stepper, &first, region);
    assert_eq!(count, changed.population() as i64, "{about}");
}

/// Loads a tile from a sheet, steps it through `history` and unloads it. `expected` is the last
/// board of `history`, with the sheet's margins.
fn assert_steps_a_sheet(
    tile: &mut impl Tile,
    stepper: &CellStepper,
    history: &[Matrix],
    expected: &Matrix,
) {
    with_margined_sheet(&history[0], stepper.kernel, |sheet, core, _| {
        let generations = history.len() as u64 - 1;
        tile.load(stepper, sheet, TileArea::flat(core.inflated(generations), Some(core)));
        assert_tile_follows(tile, stepper, core, history);
        tile.unload(stepper, sheet, core);
        assert_eq!(&read(sheet, sheet.area()), expected, "{:?}", stepper.kernel);
    });
}

/// Checks that a tile which is filled exactly by a torus follows the torus's `history`.
fn assert_wraps<T: Tile>(stepper: &CellStepper, history: &[Matrix]) {
    with_margined_sheet(&history[0], stepper.kernel, |sheet, core, _| {
        let mut tile = T::default();
        let wraps = T::can_wrap(stepper, core);
        assert_eq!(wraps, Wraps { across: true, down: true });
        tile.load(stepper, sheet, TileArea { area: core, walls: None, wraps });
        assert_tile_follows(&mut tile, stepper, core, history);
        tile.unload(stepper, sheet, core);
        assert_eq!(Some(&read(sheet, core)), history.last(), "{:?}", stepper.kernel);
    });
}

#[test]
fn tiles_match_the_reference_at_widths_around_every_boundary() {
    let mut random = Rng::with_seed(2);
    let (mut tile, mut folded) = (RowTile::default(), FoldedTile::default());
    let widths = [1, 8, 16, 64, 128, 192, 256, 448, 512, 704, 960, 1024, 1984, 2048]
        .into_iter()
        .flat_map(|width| width - 1..=width + 1);
    for width in widths.filter(|&width| width > 0) {
        let rule = table_of(random_rule(&mut random));
        let generations = random.u64(1..=30);
        let size = Size::new(width, random.u64(1..=50.max(20_000 / width).min(700)));
        let density = random.choice([0.01, 0.4, 0.4]).unwrap();
        let history =
            history(Matrix::random(size, density, &mut random), rule, Edge::Dead, generations);
        let (start, expected) = (&history[0], &history[generations as usize]);
        let expected = expected.within(start.area().inflated(MARGIN));
        for kernel in kernels() {
            let stepper = stepper_for(kernel, rule, &mut random);
            assert_steps_a_sheet(&mut tile, &stepper, &history, &expected);
            if kernel.uses_folded_tiles() {
                assert_steps_a_sheet(&mut folded, &stepper, &history, &expected);
            }

            let core = start.area().shifted(MARGIN as i64, MARGIN as i64);
            let (cells, stride) = packed(start);
            let piece =
                Placed { cells: Excerpt::new(&cells, stride, start.area()), at: core.corner() };
            tile.load_packed(&stepper, &[piece], TileArea::flat(expected.area(), Some(core)));
            assert_tile_follows(&mut tile, &stepper, core, &history);
            let (mut cells, stride) = packed(&Matrix::empty(expected.size()));
            tile.unload_packed(&stepper, expected.area(), &mut cells, stride);
            let found = Matrix::unpack(cells.chunks(stride), expected.size());
            assert_eq!(found, expected, "{kernel:?}, {rule}, {start:?}");
        }
    }
}

#[test]
fn a_torus_that_fills_a_tile_needs_no_margin() {
    let mut random = Rng::with_seed(8);
    for size in [(256, 128), (256, 256), (512, 64), (1024, 32)].map(|(x, y)| Size::new(x, y)) {
        for rule in [RuleTable::LIFE, table_of(random_table(&mut random))] {
            let history = history(Matrix::random(size, 0.4, &mut random), rule, Edge::Torus, 5);
            for kernel in kernels() {
                let stepper = stepper_for(kernel, rule, &mut random);
                assert_wraps::<RowTile>(&stepper, &history);
                if kernel.uses_folded_tiles() && size.height >= 128 {
                    assert_wraps::<FoldedTile>(&stepper, &history);
                }
            }
        }
    }
}

#[test]
fn patches_match_the_reference_and_activate_what_they_change() {
    let mut random = Rng::with_seed(3);
    let mut patches = Patches::default();
    let mut active = RowSet::default();
    for kernel in kernels().repeat(20) {
        let rule = table_of(random_rule(&mut random));
        let generations = random.usize(1..=SWEEP);
        let density = random.choice([0.02, 0.4]).unwrap();
        let start =
            Matrix::random(Size::new(random.u64(1..100), random.u64(1..200)), density, &mut random);
        let stepper = stepper_for(kernel, rule, &mut random);
        let mut expected = start.clone();
        let populations = expected.step(rule, Edge::Dead, generations as u64);
        with_margined_sheet(&start, kernel, |sheet, core, pool| {
            // Each strip is cut in two somewhere.
            let bottom = (core.bottom() as u16).next_multiple_of(4);
            let halves = |run: Run| {
                let cut = random.u16(run.top / 4..=bottom / 4) * 4;
                [Run { bottom: cut, ..run }, Run { top: cut, bottom, ..run }]
            };
            let runs: Vec<Run> =
                Run::over(core).flat_map(halves).filter(|run| run.rows() > 0).collect();
            patches.step(
                &stepper,
                sheet,
                &runs,
                Sweep {
                    generations,
                    walls: Some(core),
                    valid: core,
                    counted: Some(core),
                    counts_flips: true,
                },
                None,
            );
            let mut tally = Tally::new(sheet, pool, true);
            for _ in 0..2 {
                tally.recount(&stepper, &patches, &runs, core);
                assert!(
                    tally.totals()[..generations]
                        .iter()
                        .map(|counts| counts.population as u64)
                        .eq(populations.clone())
                );
            }
            active.fit(sheet.area().size());
            assert_eq!(
                patches.write_back(&stepper, sheet, &runs, &mut active, None),
                expected != start
            );
            assert_eq!(read(sheet, core), expected, "{kernel:?}, {rule}, {start:?}");

            let mut found = Vec::new();
            active.drain(&mut found);
            let is_changed = |x: i64, y: i64| {
                core.contains(Rect::new(x, y, 1, 1)) && {
                    let (x, y) = ((x - core.x) as usize, (y - core.y) as usize);
                    start.0[y][x] != expected.0[y][x]
                }
            };
            for row in sheet.area().pieces(Size::new(STRIP_WIDTH as u64, 1)) {
                let is_due = (row.x - 6..row.x + 22).any(|x| is_changed(x, row.y));
                let run = found.iter().find(|run| run.rect().contains(row));
                let is_an_end =
                    run.is_some_and(|run| [run.top, run.bottom - 1].contains(&(row.y as u16)));
                assert!(if is_due { run.is_some() } else { !is_an_end }, "{kernel:?}, {row}");
            }
        });
    }
}

#[test]
fn surveys_are_exact() {
    let mut random = Rng::with_seed(4);
    for _ in 0..200 {
        let size = Size::new(random.u64(1..200), random.u64(1..100));
        let matrix = Matrix::random(size, 0.001, &mut random);
        let (cells, stride) = packed(&matrix);
        let expected = (matrix.population() as u32, around(matrix.live_cells()));
        let expected = if matrix.population() > 0 { Some(expected) } else { None };
        assert_eq!(survey(&cells, stride), expected);
    }
}

#[test]
fn zeros_are_dropped_and_restored() {
    let mut random = Rng::with_seed(6);
    for kernel in kernels().repeat(100) {
        let length = random.usize(..400);
        let rarity = 1 << random.u32(..8);
        let bytes: Vec<u8> =
            (0..length).map(|_| random.u8(1..) * u8::from(random.u32(..rarity) == 0)).collect();
        let bits =
            |eight: &[u8]| eight.iter().rfold(0, |bits, &byte| bits << 1 | u8::from(byte != 0));
        let mask: Vec<u8> = bytes.chunks(8).map(bits).collect();
        let expected: Vec<u8> = bytes.iter().copied().filter(|&byte| byte != 0).collect();
        let (mut kept, mut restored) = (vec![0; expected.len()], vec![0; length]);
        drop_zeros(kernel, &bytes, &mask, &mut kept);
        restore_zeros(kernel, &expected, &mask, &mut restored);
        assert_eq!((kept, restored), (expected, bytes), "{kernel:?}");
    }
}

#[test]
fn small_objects_match_the_reference() {
    let mut random = Rng::with_seed(7);
    for kernel in kernels().repeat(20) {
        let rule = table_of(random_rule(&mut random));
        let size = Size::new(64 * random.u64(1..9), 66);
        let start = Matrix::random(size, 0.4, &mut random);
        let (cells, stride) = packed(&start);
        let mut expected = start.clone();
        expected.step(rule, Edge::Dead, 1);
        let slack = &[0; SLACK_BYTES][..];
        let mut next = vec![0; 64 * stride];
        let stepper = stepper_for(kernel, rule, &mut random);
        step_small(&stepper, &[slack, &cells, slack].concat(), stride, &mut next);
        let found = Matrix::unpack(next.chunks(stride), size);
        for (found, expected) in found.0.iter().zip(&expected.0[1..]) {
            let inner = 1..found.len() - 1;
            assert_eq!(found[inner.clone()], expected[inner], "{kernel:?}, {rule}");
        }
    }
}

#[test]
fn amended_rows_are_cut_to_the_walls_and_then_counted() {
    let mut random = Rng::with_seed(9);
    let start = Matrix::random(Size::new(520, 70), 0.4, &mut random);
    let walls = start.area().shifted(8, 1);
    // Flipping every new cell, and then every cell that was alive, gives a different rule.
    let amended = |cells| RuleTable::LIFE.at(cells) == (cells & 0b000_010_000 != 0);
    let mut expected = start.clone();
    expected.step(RuleTable::from_fn(amended), Edge::Dead, 1);
    let population = expected.population() as i64;
    let flips = differences(&start, &expected).population() as i64;

    let (cells, stride) = packed(&start);
    let piece = [Placed { cells: Excerpt::new(&cells, stride, start.area()), at: walls.corner() }];
    let whole = Rect::new(0, 0, 540, 72);
    for kernel in kernels() {
        let stepper = CellStepper::new(kernel, RuleTable::LIFE);
        let mut tile = RowTile::default();
        tile.load_packed(&stepper, &piece, TileArea::flat(whole, Some(walls)));
        let counted = Counted { region: &tile.region(walls), flips: true };
        let counts = tile.step_amending(&stepper, Some(counted), &mut |batch| {
            for (new, old) in batch.new.iter_mut().zip(batch.old) {
                let new = new.lines_mut()[batch.rows.clone()].as_flattened_mut();
                for (new, old) in new.iter_mut().zip(old.lines()[batch.rows.clone()].as_flattened())
                {
                    *new = !*new ^ old;
                }
            }
        });
        assert_eq!(counts, Counts { population, flips }, "{kernel:?}");
        assert_eq!(tile.bounds(&stepper, None, &tile.region(whole)), walls, "{kernel:?}");
    }
}
