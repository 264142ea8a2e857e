//! Tests of the board file: reading windows, readers beside a writer, tidying, and damage.

mod index;
mod mutations;

use std::fs::{self, File};
use std::io::Read;
use std::num::NonZeroU64;
use std::path::Path;

use fastrand::Rng;

use super::format::entry::StoredCells;
use super::format::slot;
use super::*;
use crate::cells::{Edge, Point, Rect, Size};
use crate::context::{Context, Silent};
use crate::engine::{self, Request};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::files::Replace;
use crate::rule::Rule;
use crate::testing::{Matrix, StopAfter, memory_directory};

fn named(path: &Path) -> Destination<'_> {
    Destination::Named(path, Replace::Never)
}

/// With blocks of this size, [`mixed_cells`] has a block stored in each way: packed, inline and
/// raw.
pub const MIXED_BLOCK: Size = Size::new(64, 520);

pub fn mixed_cells() -> Matrix {
    let mut cells = Matrix::empty(Size::new(14, 1060));
    let mut random = Rng::with_seed(1);
    cells.stamp(&Matrix::random(Size::new(14, 100), 0.4, &mut random), Point::new(0, 420));
    cells.stamp(&Matrix::picture(".O. ..O OOO"), Point::new(2, 700));
    cells.stamp(&Matrix::random(Size::new(14, 20), 0.4, &mut random), Point::new(0, 1040));
    cells
}

/// Returns the bytes of a board that is kept in `tests/golden`.
pub fn golden(name: &str) -> Vec<u8> {
    let path = format!("{}/tests/golden/{name}.board.gz", env!("CARGO_MANIFEST_DIR"));
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn set_name(board: &mut Store, name: &str) {
    let facts = board.facts();
    let mut transaction = board.begin().unwrap();
    transaction.set_notes(&Notes { name: name.into(), comments: Vec::new() }).unwrap();
    transaction.commit(facts).unwrap();
}

/// Flips each chosen bit of a board file in turn. `is_chosen` gets the bit's number, and whether it
/// lies in the zeros that end its page. The board has a pass half done. It must either be refused,
/// or read exactly as before and finish that pass.
fn flip_bits(is_chosen: impl Fn(usize, bool) -> bool) {
    let directory = memory_directory();
    let context = Context::for_tests();
    let path = directory.path().join("a.board");
    let mut cells = mixed_cells();
    let mut board = cells.to_board(named(&path), Rule::LIFE, Edge::Torus, MIXED_BLOCK).unwrap();
    // Free pages now hold something that could be mistaken for the board.
    cells.step(Rule::LIFE, Edge::Torus, 1);
    cells.commit_to(&mut board, 1, &context).unwrap();
    set_name(&mut board, "mixed");
    let request = || Request { band_rows: NonZeroU64::new(1), ..Request::to(4).unwrap() };
    engine::run(&mut board, request(), &Context::with_exactly(1 << 20, 1, StopAfter::questions(1)))
        .unwrap();
    assert!(board.unfinished_pass().is_some());
    let read =
        |board: &Store| Ok((board.info(), board.notes(&Silent), board.read_rect(cells.area())?));
    let stopped = fs::read(&path).unwrap();
    let before = read(&board).unwrap();
    engine::run(&mut board, request(), &context).unwrap();
    let expected = (before, read(&board).unwrap());
    drop(board);

    let mut harmless = 0;
    let mut reported = 0;
    let used = |page: &[u8]| page.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let used: Vec<usize> = stopped.chunks(PAGE).map(used).collect();
    let is_padding = |byte: usize| byte % PAGE >= used[byte / PAGE];
    for bit in (0..stopped.len() * 8).filter(|&bit| is_chosen(bit, is_padding(bit / 8))) {
        let mut bytes = stopped.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        fs::write(&path, bytes).unwrap();
        let finish = |mut board: Store| {
            let before = read(&board)?;
            // The committed cells are sound, so whatever else is damaged can be done again.
            crate::store::verify(&board, &context, drop).unwrap();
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
    flip_bits(|bit, is_padding| bit % if is_padding { 4999 } else { 97 } == 0);
}

#[test]
#[ignore = "takes minutes"]
fn every_flipped_bit_is_harmless_or_reported() {
    flip_bits(|bit, is_padding| !is_padding || bit % 61 == 0);
}

#[test]
fn an_index_of_many_pages_follows_scattered_changes() {
    let directory = memory_directory();
    let context = Context::for_tests();
    let mut random = Rng::with_seed(2);
    let path = directory.path().join("a.board");
    let grid = crate::testing::grid(Size::new(64 * 300, 300), Size::new(64, 1), Edge::Dead);
    let mut board =
        Store::create(named(&path), Header { grid, rule: Rule::LIFE }, &context).unwrap();
    board.publish().unwrap();
    let mut expected = std::collections::BTreeMap::new();
    // The changes are in no order, outnumber those that may wait in memory, and touch more nodes
    // than are cached.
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
    let board = Snapshot::open(&path, &Silent).unwrap();
    let found = board
        .live_blocks(grid.extent())
        .map(Result::unwrap)
        .map(|block| (block.id, board.read_block(&block).unwrap()[0]));
    assert!(found.eq(expected));
    crate::store::verify(&board, &context, drop).unwrap();
}

#[test]
fn a_board_truncated_while_open_is_an_error_and_is_never_committed() {
    let directory = memory_directory();
    let context = Context::for_tests();
    let path = directory.path().join("a.board");
    let cells = Matrix::random(Size::new(200, 40), 0.4, &mut Rng::with_seed(3));
    let mut board =
        cells.to_board(named(&path), Rule::LIFE, Edge::Dead, Size::new(64, 16)).unwrap();
    let file = File::options().write(true).open(&path).unwrap();

    file.set_len(board.storage().length().unwrap() - 2 * PAGE as u64).unwrap();
    let error = cells.oriented(1).commit_to(&mut board, 1, &context).unwrap_err();
    assert!(matches!(error.cause(), Cause::DamagedBoard | Cause::TruncatedInUse), "{error}");
    // Elsewhere the same read is a bus error, which the binary reports.
    if cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        file.set_len(11 * PAGE as u64).unwrap();
        assert_eq!(board.read_rect(cells.area()).unwrap_err().cause(), Cause::TruncatedInUse);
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

#[test]
fn the_mixed_cells_are_stored_in_every_way() {
    let board =
        mixed_cells().to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, MIXED_BLOCK).unwrap();
    let stored: Vec<_> = board.live_blocks(board.view()).map(|it| it.unwrap().stored).collect();
    assert!(matches!(
        stored[..],
        [StoredCells::Packed(..), StoredCells::Inline { .. }, StoredCells::Raw(_)]
    ));
}

#[test]
fn one_sound_slot_shows_that_a_file_is_a_board_and_a_board_in_an_archive_does_not() {
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    mixed_cells().to_board(named(&path), Rule::LIFE, Edge::Dead, MIXED_BLOCK).unwrap();
    let bytes = fs::read(&path).unwrap();
    assert!(!has_signature(&[&[0; PAGE], &bytes[..]].concat()[..SIGNATURE_BYTES]));
    for lost in slot::SLOT_PAGES {
        let mut start = bytes[..SIGNATURE_BYTES].to_vec();
        start[0] = 0;
        start[lost as usize * PAGE] = 0;
        assert!(has_signature(&start));
    }
}

/// Where locks are local to a machine, a pin succeeds although the writing job never sees it.
#[test]
fn a_reader_whose_pin_is_not_honoured_gets_no_cells_of_a_later_generation() {
    let directory = memory_directory();
    let context = Context::for_tests();
    let mut random = Rng::with_seed(5);
    let path = directory.path().join("a.board");
    let mut soup = || Matrix::random(Size::new(64, 64), 0.4, &mut random);
    let mut board = soup().to_board(named(&path), Rule::LIFE, Edge::Dead, MIXED_BLOCK).unwrap();
    soup().commit_to(&mut board, 0, &context).unwrap();
    let reader = Snapshot::open(&path, &Silent).unwrap();
    let block = reader.live_blocks(reader.view()).next().unwrap().unwrap();
    assert!(reader.read_again(&block, 8, &mut [0; 8]).unwrap());

    crate::files::pin(&reader.storage, 0);
    (1..=2).for_each(|generation| soup().commit_to(&mut board, generation, &context).unwrap());
    assert!(reader.read_block(&block).is_err());
    assert!(!reader.read_again(&block, 8, &mut [0; 8]).unwrap());
}

#[test]
#[cfg(target_os = "linux")]
fn a_reader_keeps_its_cells_and_notes_and_costs_one_copy_of_the_board() {
    let directory = memory_directory();
    let context = Context::for_tests();
    let mut random = Rng::with_seed(6);
    let path = directory.path().join("a.board");
    let mut soup = || Matrix::random(Size::new(64, 16 * 30), 0.4, &mut random);
    let first = soup();
    let mut board =
        first.to_board(named(&path), Rule::LIFE, Edge::Dead, Size::new(64, 16)).unwrap();
    set_name(&mut board, "soup");
    let reader = Snapshot::open(&path, &Silent).unwrap();
    // Tidying writes the notes anew in just this way.
    set_name(&mut board, "soup");
    (1..=20).for_each(|generation| soup().commit_to(&mut board, generation, &context).unwrap());

    assert_eq!(Matrix::read(&reader, first.area()), first);
    assert_eq!(reader.notes(&Silent).name, "soup");
    assert!(board.storage().length().unwrap() < (3 * 30 + 30) * PAGE as u64);
}

/// Makes a board of so many `blocks` of soup, a page each, and empties all but the last `kept`.
/// Those then lie at the end of the file. Returns the board and its cells.
fn board_with_empty_front(path: &Path, blocks: usize, kept: usize, seed: u64) -> (Store, Matrix) {
    let block = Size::new(64, 16);
    let size = Size::new(block.width, block.height * blocks as u64);
    let soup = Matrix::random(size, 0.4, &mut Rng::with_seed(seed));
    let mut board =
        Matrix::empty(size).to_board(named(path), Rule::LIFE, Edge::Dead, block).unwrap();
    // A single thread writes the blocks in order.
    let one_thread = Context::with_exactly(1 << 20, 1, std::sync::Arc::new(Silent));
    soup.commit_to(&mut board, 0, &one_thread).unwrap();
    let emptied = board.grid().blocks().iter().take(blocks - kept);
    let mut transaction = board.begin().unwrap();
    transaction.rewrite(emptied.map(Ok), &Context::for_tests(), |_, _, _| Ok(())).unwrap();
    transaction.commit(Facts::default()).unwrap();
    let cells = Matrix::read(&board, soup.area());
    (board, cells)
}

#[test]
fn a_request_to_stop_cuts_tidying_short_and_the_next_finishes_it() {
    let directory = memory_directory();
    let context = Context::for_tests();
    let path = directory.path().join("a.board");
    let (board, cells) = board_with_empty_front(&path, 200, 10, 7);
    drop(board);

    let pages_after_tidying = |context: &Context| {
        let mut board = Store::open(&path, context).unwrap();
        crate::store::tidy(&mut board).unwrap();
        assert_eq!(Matrix::read(&board, cells.area()), cells);
        board.storage().length().unwrap() / PAGE as u64
    };
    assert!(pages_after_tidying(&Context::with_exactly(1 << 20, 1, StopAfter::questions(5))) > 190);
    assert!(pages_after_tidying(&context) < 50);
}

#[test]
#[cfg(target_os = "linux")]
fn tidying_makes_holes_where_shortening_would_copy_much() {
    const KEPT: usize = 200;
    let directory = memory_directory();
    let context = Context::for_tests();
    let path = directory.path().join("a.board");
    let (mut board, cells) = board_with_empty_front(&path, 1000, KEPT, 8);

    let written = board.storage().bytes_written();
    crate::store::tidy(&mut board).unwrap();
    assert!(board.storage().bytes_written() - written <= written / 10);
    assert!(board.storage().length().unwrap() > 1000 * PAGE as u64);
    assert!(board.storage().allocated() < (3 * KEPT * PAGE) as u64);
    drop(board);
    let board = Store::open(&path, &context).unwrap();
    crate::store::verify(&board, &context, |rect| panic!("{rect} is damaged")).unwrap();
    assert_eq!(Matrix::read(&board, cells.area()), cells);
}

#[test]
fn a_commit_that_could_not_be_read_back_is_refused() {
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let cells = mixed_cells();
    let mut board = cells.to_board(named(&path), Rule::LIFE, Edge::Dead, MIXED_BLOCK).unwrap();
    board.snapshot.slot.sequence = (1 << 63) - 1;
    let error = board.begin().unwrap().commit(Facts::default()).unwrap_err();
    assert_eq!(error.cause(), Cause::FormatLimit, "{error}");
    assert_eq!(Matrix::read(&Snapshot::open(&path, &Silent).unwrap(), cells.area()), cells);
}

#[test]
fn each_reason_why_a_board_cannot_be_read_has_its_own_cause() {
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let board = mixed_cells().to_board(named(&path), Rule::LIFE, Edge::Dead, MIXED_BLOCK).unwrap();
    let root_page = board.slot.root.as_ref().unwrap().extent.page;
    drop(board);
    let sound = fs::read(&path).unwrap();
    let without_pages = |pages: [u64; 2]| {
        let mut bytes = sound.clone();
        for page in pages {
            bytes[page as usize * PAGE..][..PAGE].fill(0);
        }
        bytes
    };
    let cause_of = |bytes: &[u8]| {
        fs::write(&path, bytes).unwrap();
        let read = Snapshot::open(&path, &Silent).and_then(|board| board.live_bytes());
        read.unwrap_err().cause()
    };
    assert_eq!(cause_of(b""), Cause::NotABoard);
    assert_eq!(cause_of(b"x = 3, y = 3"), Cause::NotABoard);
    assert_eq!(cause_of(&slot::signature(slot::VERSION + 1)), Cause::NewerFormat);
    assert_eq!(cause_of(&without_pages(slot::SLOT_PAGES)), Cause::UnreadableBoard);
    assert_eq!(cause_of(&without_pages([root_page, root_page + 1])), Cause::DamagedBoard);
    assert_eq!(cause_of(&sound[..sound.len() - 2 * PAGE]), Cause::DamagedBoard);
}
