//! Skipping saves work, as counted in blocks read and blocks visited.

use std::num::NonZeroU64;

use fastrand::Rng;

use super::GLIDER;
use crate::cells::{Edge, Point, Rect, Size};
use crate::context::Context;
use crate::edit::PlaceMode;
use crate::engine::{Clock, Engine, Outcome, Request, advance, run};
use crate::files::Replace;
use crate::rule::Rule;
use crate::store::{Destination, Facts, Grid, Header, Only, Store};
use crate::testing::{Matrix, memory_directory};

const ACORN: &str = ".O..... ...O... OO..OOO";
/// The jobs run in two ways: in memory, where the awake blocks fit, and in bands although they fit.
const BAND_ROWS: [Option<NonZeroU64>; 2] = [None, NonZeroU64::new(1024)];

fn torus(cells: &Matrix, destination: Destination) -> Store {
    cells.to_board(destination, Rule::LIFE, Edge::Torus, Size::new(128, 128)).unwrap()
}

fn empty_board(edge: Edge, size: Size) -> Store {
    let header = Header { grid: Grid::standard(edge, size).unwrap(), rule: Rule::LIFE };
    Store::create(Destination::Scratch, header, &Context::for_tests()).unwrap()
}

fn place(board: &mut Store, pattern: &str, at: Point) {
    let pattern = torus(&Matrix::picture(pattern), Destination::Scratch);
    crate::edit::place(
        board,
        &pattern,
        at,
        Default::default(),
        PlaceMode::Or,
        &Context::for_tests(),
    )
    .unwrap();
}

/// Afterwards the board's effort is that of this job alone.
fn job(board: &mut Store, generations: u64, band_rows: Option<NonZeroU64>) -> Outcome {
    board.storage().effort.reads.take();
    board.storage().effort.visits.take();
    let request = Request::to(board.info().generation + generations).unwrap();
    run(
        board,
        Request { engine: Engine::Bands, band_rows, clock: Clock::fake(), ..request },
        &Context::for_tests(),
    )
    .unwrap()
}

/// Returns a square of cells that is tiled with the ash of a small torus.
fn ash(side: usize) -> Matrix {
    let soup = Matrix::random(Size::new(256, 256), 0.5, &mut Rng::with_seed(1));
    let mut board = torus(&soup, Destination::Scratch);
    advance(&mut board, 30_000, &Context::for_tests()).unwrap();
    let rows = Matrix::read(&board, soup.area()).0;
    Matrix(rows.iter().cycle().take(side).map(|row| row.repeat(side / 256)).collect())
}

#[test]
fn a_new_job_reads_only_the_ash_near_an_acorn() {
    let ash = ash(4096);
    let context = Context::for_tests();
    let at = Point::new(2000, 2000);
    let directory = memory_directory();
    let settled = directory.path().join("ash.board");
    let path = directory.path().join("a.board");
    let mut board = torus(&ash, Destination::Named(&settled, Replace::Never));
    advance(&mut board, 60, &context).unwrap();
    let all = board.grid().blocks();
    assert_eq!(board.entry_count(), all.count());
    assert_eq!(board.entries(all.clone(), Only::Active).count(), 0);
    drop(board);

    // The index of this board does not say what has settled.
    let mut expected = torus(&ash, Destination::Scratch);
    place(&mut expected, ACORN, at);
    job(&mut expected, 6000, None);
    assert_eq!(expected.storage().effort.reads.take().len() as u64, all.count());
    let expected = Matrix::read(&expected, ash.area());

    for band_rows in BAND_ROWS {
        std::fs::copy(&settled, &path).unwrap();
        place(&mut Store::open(&path, &context).unwrap(), ACORN, at);
        let mut board = Store::open(&path, &context).unwrap();
        job(&mut board, 6000, band_rows);
        let effort = &board.storage().effort;
        for blocks in [effort.reads.take().len(), effort.visits.take().len()] {
            assert!((1..all.count() / 10).contains(&(blocks as u64)), "{blocks} {band_rows:?}");
        }
        assert_eq!(Matrix::read(&board, ash.area()), expected);
    }
}

#[test]
fn scattered_still_lifes_reach_any_generation_in_a_few_passes() {
    for band_rows in BAND_ROWS {
        let mut board = empty_board(Edge::Torus, Size::new(30 * 960, 30 * 1024));
        let grid = *board.grid();
        let mut transaction = board.begin().unwrap();
        let written = transaction.rewrite(
            grid.blocks().iter().map(Ok),
            &Context::for_tests(),
            |_, id, cells| {
                [500, 501].iter().for_each(|row| cells[row * grid.shape(id).stride + 60] = 0b11);
                Ok(())
            },
        );
        written.and_then(|()| transaction.commit(Facts::default())).unwrap();

        let passes = job(&mut board, 1_000_000_000, band_rows).passes;
        let visits: u64 = board.storage().effort.visits.take().values().sum();
        assert!(passes <= 3 && visits <= 3 * 900, "{passes} passes and {visits} visits");
        assert_eq!((board.info().generation, board.info().population), (1_000_000_000, 4 * 900));

        // After that job, the index says what has settled.
        assert_eq!(job(&mut board, 6_000_000_000, band_rows).passes, 1);
        let effort = &board.storage().effort;
        assert!(effort.reads.take().is_empty() && effort.visits.take().is_empty());
    }
}

#[test]
fn a_still_life_that_wraps_round_a_narrow_board_falls_asleep() {
    for width in (1..=40).chain([47, 48, 63, 64, 65]) {
        for (height, is_sideways) in [(4, false), (4, true), (3000, false), (3000, true)] {
            // Every other row is alive.
            let stripes = Matrix((0..height).map(|y: usize| vec![y as u8 % 2; width]).collect());
            let cells = if is_sideways { transposed(&stripes) } else { stripes };
            // A Klein bottle's twist would put level stripes out of step.
            let edges = if is_sideways { &[Edge::Torus, Edge::Klein][..] } else { &[Edge::Torus] };
            for &edge in edges {
                let block = Grid::standard(edge, cells.size()).unwrap().block_size();
                let mut board =
                    cells.to_board(Destination::Scratch, Rule::LIFE, edge, block).unwrap();
                job(&mut board, 3000, None);
                let visits = board.storage().effort.visits.take().into_values().max();
                assert!(visits <= Some(5), "{visits:?} visits on {edge} {}", cells.size());
                assert_eq!(Matrix::read(&board, cells.area()), cells);
            }
        }
    }
}

fn transposed(cells: &Matrix) -> Matrix {
    let column = |x: usize| cells.0.iter().map(|row| row[x]).collect();
    Matrix((0..cells.0[0].len()).map(column).collect())
}

#[test]
fn a_pass_over_one_glider_touches_only_the_blocks_on_its_way() {
    for edge in [Edge::Dead, Edge::Torus, Edge::Grow] {
        for band_rows in BAND_ROWS {
            let mut board = empty_board(edge, Size::new(1 << 40, 1 << 40));
            let mut glider = Rect::new((960 << 20) + 500, (1024 << 20) + 500, 3, 3);
            place(&mut board, GLIDER, glider.corner());
            for generations in [1, 3, 30, 31, 3, 4000] {
                job(&mut board, generations, band_rows);
                let before = std::mem::replace(&mut glider, board.info().bbox.unwrap());
                let way = board.grid().blocks_over(before.union(glider).inflated(64));
                let effort = &board.storage().effort;
                let reads = effort.reads.take();
                let visits = effort.visits.take();
                let about = format!("{edge} {band_rows:?} {generations}: {reads:?} {visits:?}");
                assert!(!reads.is_empty(), "{about}");
                assert!(reads.keys().chain(visits.keys()).all(|&id| way.contains(id)), "{about}");
            }
            assert_eq!(glider, Rect::new((960 << 20) + 1517, (1024 << 20) + 1517, 3, 3));
        }
    }
}
