//! The public API, as another program uses it. What the manual shows keeps working, unless
//! `CHANGELOG.md` has the step that such a program must take. Change a test here only with that
//! step.

use std::sync::{Arc, Mutex};

use lifeband::{Board, Cause, Edge, ErrorKind, NewBoard, Options, Rect, Rule, Size};
use lifeband::{convert, reference};

/// Returns the cells of `rect` as the reference stepper takes them, with a byte for each.
fn rows_of(board: &Board, rect: Rect) -> Vec<Vec<u8>> {
    let cells = board.read_packed(rect).unwrap();
    let row = |y| (0..rect.width).map(|x| u8::from(cells.get(x, y))).collect();
    (0..rect.height).map(row).collect()
}

#[test]
fn a_board_is_created_stepped_read_and_converted() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name| directory.path().join(name);
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = warnings.clone();
    let options = Options::default()
        .memory(16 << 20)
        .threads(2)
        .scratch_dir(directory.path())
        .on_warning(move |warning| heard.lock().unwrap().push(warning.to_owned()));
    let rule: Rule = "B36/S23".parse().unwrap();
    let all = Rect::new(0, 0, 90, 70);
    let new = NewBoard::new(Size::new(90, 70)).rule(rule).edge(Edge::Torus).soup(0.4, 1);

    let mut board = Board::create(path("a.board"), &new, &options).unwrap();
    let mut expected = rows_of(&board, all);
    board.step(3).unwrap();
    board.step_to(50).unwrap();
    for _ in 0..50 {
        reference::step(&mut expected, rule, Edge::Torus).unwrap();
    }
    assert_eq!(rows_of(&board, all), expected);
    board.verify_with(drop).unwrap();
    let info = board.info();
    assert_eq!(
        (info.size, info.rule, info.edge, info.generation),
        (Size::new(90, 70), rule, Edge::Torus, 50)
    );
    assert_eq!(info.population, expected.concat().iter().map(|&cell| u64::from(cell)).sum::<u64>());
    assert!(info.bbox.is_some());
    drop(board);

    convert(path("a.board"), path("a.rle"), &options).unwrap();
    assert_eq!(convert(path("a.rle"), path("b.board"), &options).unwrap(), info);
    assert_eq!(rows_of(&Board::open(path("b.board"), &options).unwrap(), all), expected);
    assert!(warnings.lock().unwrap().is_empty());
    convert(path("a.board"), path("a.pbm"), &options).unwrap();
    assert!(warnings.lock().unwrap().concat().contains("B36/S23"));
}

#[test]
fn errors_have_kinds() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name| directory.path().join(name);
    let options = Options::default();
    let new = NewBoard::new(Size::new(10, 10));
    drop(Board::create(path("a.board"), &new, &options).unwrap());
    std::fs::write(path("text"), "no board").unwrap();
    let mut reader = Board::watch(path("a.board"), &options).unwrap();

    let writer = Board::open(path("a.board"), &options).unwrap();
    let in_use = Board::open(path("a.board"), &options).unwrap_err();
    assert_eq!((in_use.kind(), in_use.cause()), (ErrorKind::TryAgain, Cause::InUse));
    drop(writer);
    assert_eq!(Board::open(path("text"), &options).unwrap_err().kind(), ErrorKind::Data);
    let missing = Board::open(path("missing"), &options).unwrap_err();
    assert_eq!(
        (missing.kind(), missing.io_kind()),
        (ErrorKind::Io, Some(std::io::ErrorKind::NotFound))
    );
    for error in [
        reader.step(1).unwrap_err(),
        reader.read_packed(Rect::new(5, 5, 6, 1)).unwrap_err(),
        reader.read_packed(Rect::new(i64::MAX, 0, u64::MAX, 1)).unwrap_err(),
        Board::create(path("a.board"), &new, &options).unwrap_err(),
        Board::create(path("b.board"), &NewBoard::new(Size::new(u64::MAX, 1)), &options)
            .unwrap_err(),
        Board::create(path("b.board"), &NewBoard::new(Size::new(0, 1)).edge(Edge::Torus), &options)
            .unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
    }
}

#[test]
fn boards_and_errors_cross_threads() {
    fn is_shareable<T: Send + Sync + 'static>() {}
    is_shareable::<(Board, Options, lifeband::Error)>();
}
