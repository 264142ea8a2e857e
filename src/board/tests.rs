//! The file: its table, its windows, and what damage does to it.

use std::fs::{self, File};
use std::num::NonZeroU64;
use std::path::Path;

use fastrand::Rng;

use super::*;
use crate::context::{Context, Silent};
use crate::engine::{self, Request};
use crate::error::{Error, ErrorKind, Result};
use crate::files::Replace;
use crate::geometry::Point;
use crate::testing::{Matrix, StopAfter, memory_directory};

fn named(path: &Path) -> Destination<'_> {
    Destination::Named(path, Replace::Never)
}

/// Flips each chosen bit in turn. The board, which has a pass half done, must then be refused, or
/// be exactly as it was and finish that pass.
fn flip_bits(is_chosen: impl Fn(usize) -> bool) {
    let (directory, context) = (memory_directory(), Context::for_tests());
    let path = directory.path().join("a.board");
    let mut cells = Matrix::random(Size::new(70, 12), 0.4, &mut Rng::with_seed(1));
    let mut board =
        cells.to_board(named(&path), Rule::LIFE, Edge::Torus, Size::new(64, 8)).unwrap();
    // Both planes and both tables now hold something that could be mistaken for the board.
    cells.step(Rule::LIFE, Edge::Torus, 1);
    cells.commit_to(&mut board, 1, &context).unwrap();
    let request = || Request { band_rows: NonZeroU64::new(1), ..Request::to(4).unwrap() };
    engine::run(&mut board, request(), &Context::with_exactly(1 << 20, 1, StopAfter::questions(1)))
        .unwrap();
    assert!(board.unfinished_pass().is_some());
    let read = |board: &Store| Ok((board.info(), board.read_rect(cells.area())?));
    let stopped = fs::read(&path).unwrap();
    let before = read(&board).unwrap();
    engine::run(&mut board, request(), &context).unwrap();
    let expected = (before, read(&board).unwrap());
    drop(board);

    let (mut harmless, mut reported) = (0, 0);
    for bit in (0..stopped.len() * 8).filter(|&bit| is_chosen(bit)) {
        let mut bytes = stopped.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        fs::write(&path, bytes).unwrap();
        let finish = |mut board: Store| {
            let before = read(&board)?;
            // The committed cells are sound, so whatever else is damaged can be done again.
            board.verify(&context, drop).unwrap();
            engine::run(&mut board, request(), &context).unwrap();
            Ok::<_, Error>((before, read(&board).unwrap()))
        };
        match Store::open(&path, &Context::for_tests()).and_then(finish) {
            Ok(found) => {
                assert_eq!(found, expected, "bit {bit}");
                harmless += 1;
            }
            Err(error) => {
                assert_eq!(error.kind(), ErrorKind::Data, "bit {bit}: {error}");
                reported += 1;
            }
        }
    }
    println!("{harmless} flips were harmless and {reported} were reported");
    assert!(harmless > 0 && reported > 0);
}

#[test]
fn a_flipped_bit_is_harmless_or_reported() {
    // Every record starts a page, and none of this board's is longer than 128 bytes.
    flip_bits(|bit| bit / 8 % PAGE < 128 && bit % 7 == 0 || bit % 499 == 0);
}

#[test]
#[ignore = "takes a minute"]
fn every_flipped_bit_is_harmless_or_reported() {
    flip_bits(|_| true);
}

#[test]
fn a_table_of_many_pages_follows_scattered_changes() {
    let (directory, context, mut random) =
        (memory_directory(), Context::for_tests(), Rng::with_seed(2));
    let path = directory.path().join("a.board");
    let grid = crate::testing::grid(Size::new(64 * 300, 300), Size::new(64, 1), Edge::Dead);
    let mut board =
        Store::create(named(&path), Header { grid, rule: Rule::LIFE }, &context).unwrap();
    board.publish().unwrap();
    let mut expected = std::collections::BTreeMap::new();
    // More changes than the list buffers, on more pages than a draft holds, in no order.
    for generation in 1..=3u8 {
        let mut ids: Vec<_> =
            grid.blocks().iter().filter(|id| (id.row + id.column) % 9 == 0).collect();
        random.shuffle(&mut ids);
        ids.truncate(7000);
        let byte = |id: BlockId| (id.row as u8 ^ generation) % 3;
        let mut transaction = board.begin().unwrap();
        transaction
            .rewrite(ids.iter().copied().map(Ok), &context, |_, id, cells| {
                cells[0] = byte(id);
                Ok(())
            })
            .unwrap();
        transaction.commit(Facts { generation: generation.into(), ..Facts::default() }).unwrap();
        expected.extend(ids.into_iter().map(|id| (id, byte(id))));
        expected.retain(|_, byte| *byte != 0);
    }
    drop(board);
    let board = Snapshot::open_locked(&path, &Silent).unwrap();
    let found = board
        .live_blocks(grid.extent())
        .map(Result::unwrap)
        .map(|block| (block.id, board.read_block(&block).unwrap()[0]));
    assert!(found.eq(expected));
    board.verify(&context, drop).unwrap();
}

#[test]
fn a_board_truncated_while_open_is_an_error_and_is_never_committed() {
    let (directory, context) = (memory_directory(), Context::for_tests());
    let path = directory.path().join("a.board");
    let cells = Matrix::random(Size::new(200, 40), 0.4, &mut Rng::with_seed(3));
    let mut board =
        cells.to_board(named(&path), Rule::LIFE, Edge::Dead, Size::new(64, 16)).unwrap();
    let file = File::options().write(true).open(&path).unwrap();

    file.set_len(board.storage().length().unwrap() - 2 * PAGE as u64).unwrap();
    assert!(
        cells
            .oriented(1)
            .commit_to(&mut board, 1, &context)
            .unwrap_err()
            .to_string()
            .contains("truncated")
    );
    // Elsewhere the same read is a bus error, which the binary reports.
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        file.set_len(11 * PAGE as u64).unwrap();
        assert!(board.read_rect(cells.area()).unwrap_err().to_string().contains("truncated"));
    }
}

#[test]
fn windows_wrap_round_a_torus_and_show_nothing_past_a_dead_edge() {
    let cells = Matrix::random(Size::new(67, 5), 0.5, &mut Rng::with_seed(4));
    let window = Rect::new(-70, -7, 210, 19);
    for edge in [Edge::Dead, Edge::Torus] {
        let board =
            cells.to_board(Destination::Scratch, Rule::LIFE, edge, Size::new(64, 2)).unwrap();
        let found = board.read_rect(window).unwrap();
        for Point { x, y } in window.pieces(Size::new(1, 1)).map(Rect::corner) {
            let is_shown = edge == Edge::Torus || cells.area().contains(Rect::new(x, y, 1, 1));
            let expected =
                is_shown && cells.0[y.rem_euclid(5) as usize][x.rem_euclid(67) as usize] == 1;
            assert_eq!(
                found.get((x - window.x) as usize, (y - window.y) as usize),
                expected,
                "{edge} {x},{y}"
            );
        }
    }
}
