//! A streamed pass gives the cells of the reference stepper, however the board is cut up.

use super::*;
use crate::cells::Joining;
use crate::context::Silent;
use crate::kernel::reference;
use std::sync::Arc;

type Matrix = Vec<Vec<u8>>;

/// Returns random cells in a few patches, so that some rows and some tiles are wholly dead.
fn patches(size: Size, random: &mut fastrand::Rng) -> Matrix {
    let (width, height) = (size.width as usize, size.height as usize);
    let mut cells = vec![vec![0; width]; height];
    for _ in 0..random.usize(..8) {
        // A patch wraps round, so that the sides and the corners get their share.
        let (left, top) = (random.usize(..width), random.usize(..height));
        for y in top..top + random.usize(1..60) {
            for x in left..left + random.usize(1..=width.min(1500)) {
                cells[y % height][x % width] = random.u8(..2);
            }
        }
    }
    cells
}

/// Packs a matrix.
fn bitmap_of(cells: &Matrix) -> Bitmap {
    let mut bitmap = Bitmap::new(Size::new(cells[0].len() as u64, cells.len() as u64));
    for (y, row) in (0..).zip(cells) {
        for (x, &cell) in (0..).zip(row) {
            bitmap.add_word(Point::new(x, y), cell.into());
        }
    }
    bitmap
}

/// Streams `before` through a pass, leaving out its dead rows, and returns what comes out.
fn stream(plan: &StreamPlan, before: &Bitmap, context: &Context) -> (Bitmap, LiveCells) {
    let width = before.size().width;
    let mut after = Bitmap::new(before.size());
    let mut expected = Point::default();
    let mut receive = |stretch: Rect, cells: &[u8]| {
        assert_eq!(stretch.corner(), expected);
        expected = match stretch.right() {
            right if right == width as i64 => Point::new(0, stretch.y + 1),
            right => Point::new(right, stretch.y),
        };
        let row = after.row_mut(stretch.y as usize);
        row[stretch.x as usize / 8..][..cells.len()].copy_from_slice(cells);
        Ok(())
    };
    let row = |y: i64| Span::new(Point::new(0, y), before.row(y as usize), width as usize);
    let mut pass = StreamedPass::new(plan, Path::new("rows"), &mut receive, context);
    let last_rows = plan.last_rows().unwrap_or_default();
    for y in last_rows.y..last_rows.bottom() {
        pass.add_last_rows(row(y));
    }
    for span in (0..before.area().bottom()).map(row).filter(|span| !span.is_dead()) {
        pass.add(span).unwrap();
    }
    let live = pass.finish().unwrap();
    assert_eq!(expected, Point::new(0, before.area().bottom()));
    (after, live)
}

#[test]
fn a_streamed_pass_agrees_with_the_reference() {
    let mut random = fastrand::Rng::with_seed(29);
    let context = Context::for_tests();
    // Each case is a size and a depth. They lie around a byte, a margin, a tile and a piece.
    let cases = [
        (1, 1, 3),
        (1, 70, 2),
        (70, 1, 2),
        (7, 9, 32),
        (32, 32, 32),
        (33, 40, 31),
        (64, 130, 17),
        (100, 800, 1),
        (200, 50, 0),
        (959, 35, 2),
        (960, 33, 5),
        (961, 34, 32),
        (7680, 32, 1),
        (7681, 33, 0),
        (7700, 36, 3),
    ];
    for (width, height, generations) in cases {
        let size = Size::new(width, height);
        for edge in [Edge::Dead, Edge::Torus] {
            let rule = ["B3/S23", "B36/S125", "B013/S23", "B2-a/S12"][random.usize(..4)];
            let rule: Rule = rule.parse().unwrap();
            let topology = Topology::new(edge, size).unwrap();
            let Some(plan) = StreamPlan::new(topology, rule, generations, &context).unwrap() else {
                assert!(edge == Edge::Torus && width.min(height) < 32, "{size} {edge} {rule}");
                continue;
            };
            let mut cells = patches(size, &mut random);
            let before = bitmap_of(&cells);
            for _ in 0..generations {
                reference::step(&mut cells, rule, edge).unwrap();
            }
            let expected = bitmap_of(&cells);
            for band_rows in [plan.band_rows, 1, random.u64(1..=height)] {
                let plan = StreamPlan { band_rows, ..plan.clone() };
                let (after, live) = stream(&plan, &before, &context);
                assert!(after == expected, "{size} {edge} {rule} in bands of {band_rows}");
                assert_eq!(live.population, expected.population());
                let bounds = Some(live.bounds).filter(|bounds| !bounds.is_empty());
                assert_eq!(bounds, expected.live_bounds());
            }
        }
    }
}

#[test]
fn a_pass_that_needs_a_board_file_has_no_plan() {
    let context = Context::with_exactly(3 << 20, 2, Arc::new(Silent));
    let has_plan = |joining: Joining, width, rule: &str, generations| {
        let topology = Topology::new(joining, Size::new(width, 1000)).unwrap();
        StreamPlan::new(topology, rule.parse().unwrap(), generations, &context).unwrap().is_some()
    };
    let torus = Joining::from(Edge::Torus);
    assert!(has_plan(torus, 1000, "B3/S23", 32));
    assert!(!has_plan(torus, 1000, "B3/S23", 33));
    assert!(!has_plan(torus, 1000, "345/2/4", 1));
    assert!(!has_plan(Joining { shift: 1, ..torus }, 1000, "B3/S23", 1));
    assert!(!has_plan(Edge::Klein.into(), 1000, "B3/S23", 1));
    // Rows of 128 KiB leave room for one generation's halos, but not for two.
    assert!(has_plan(torus, 1 << 20, "B3/S23", 1));
    assert!(!has_plan(torus, 1 << 20, "B3/S23", 2));
}
