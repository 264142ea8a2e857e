//! Placing, comparing, counting and drawing, through the public API.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use lifeband::{
    Board, Cause, DrawingStyle, Edge, ErrorKind, NewBoard, Options, Picture, PlaceMode, Point,
    Rect, Result, Size,
};

const SCREEN: Size = Size::new(80, 24);

fn options() -> Options {
    Options::default().memory(16 << 20).threads(2)
}

fn soup(width: u64, height: u64, edge: Edge, density: f64) -> Board {
    let new = NewBoard::new(Size::new(width, height)).edge(edge).soup(density, 5);
    Board::in_memory(&new, &options()).unwrap()
}

fn glider() -> Board {
    Board::load("data/glider.rle", &options()).unwrap()
}

fn ascii(board: &Board, rect: Option<Rect>) -> Vec<String> {
    board.drawing(rect, SCREEN, DrawingStyle::Ascii).unwrap().unwrap().lines
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, cause: Cause) {
    let error = result.map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
    assert_eq!(error.cause(), cause, "{error}");
}

#[test]
fn a_density_map_equals_a_plain_count_across_blocks_and_seams() {
    let mut random = fastrand::Rng::with_seed(1);
    let (width, height) = (1100, 1050);
    let cells = soup(width, height, Edge::Dead, 0.3);
    let packed = cells.read_packed(Rect::new(0, 0, width, height)).unwrap();
    let (right, bottom) = (width as i64, height as i64);
    for (edge, at) in [(Edge::Dead, 0), (Edge::Torus, 0), (Edge::Grow, -300)] {
        let mut board = soup(width, height, edge, 0.0);
        board.place_turned(&cells, &[], Point::new(at, at), PlaceMode::Or).unwrap();
        let alive = |x: i64, y: i64| {
            let (x, y) = match edge {
                Edge::Torus => (x.rem_euclid(right), y.rem_euclid(bottom)),
                _ => (x - at, y - at),
            };
            let is_inside = (0..right).contains(&x) && (0..bottom).contains(&y);
            u64::from(is_inside && packed.get(x as u64, y as u64))
        };
        for cell in [2, 7, 64, 1000, u64::MAX] {
            let [x, y] = [(); 2].map(|()| random.i64(-400..400));
            let rect = Rect::new(x, y, random.u64(700..=width), random.u64(700..=height));
            let size = Size::new(rect.width.div_ceil(cell), rect.height.div_ceil(cell));
            let mut expected = vec![0; (size.width * size.height) as usize];
            for (dx, dy) in (0..rect.height).flat_map(|y| (0..rect.width).map(move |x| (x, y))) {
                expected[(dy / cell * size.width + dx / cell) as usize] +=
                    alive(x + dx as i64, y + dy as i64);
            }
            let map = board.density(Some(rect), cell).unwrap();
            assert_eq!((map.rect(), map.size()), (rect, size));
            assert!(map.counts() == expected, "{edge}, {rect}, squares of {cell}");
        }
    }
}

#[test]
fn a_density_map_follows_a_turned_seam() {
    for edge in [Edge::Klein, Edge::Cross, Edge::Sphere] {
        let board = soup(40, 40, edge, 0.5);
        let rect = Some(Rect::new(-9, 15, 20, 10));
        let drawn = ascii(&board, rect).concat();
        let expected: Vec<u64> = drawn.chars().map(|cell| u64::from(cell == 'O')).collect();
        assert_eq!(board.density(rect, 1).unwrap().counts(), expected, "{edge}");
    }
}

#[test]
fn each_mode_places_across_a_seam() {
    let corner = Some(Rect::new(-1, -1, 4, 3));
    for (mode, expected) in [
        ("or", ["OOOO", "OOOO", "OOOO"]),
        ("XOR", ["O.OO", "OO.O", "...O"]),
        ("copy", [".O.O", "..OO", "OOOO"]),
    ] {
        let mut board = soup(9, 9, Edge::Torus, 1.0);
        board.place_turned(&glider(), &[], Point::new(-1, -1), mode.parse().unwrap()).unwrap();
        assert_eq!(ascii(&board, corner), expected, "{mode}");
    }
    assert_refused("and".parse::<PlaceMode>(), Cause::InvalidRequest);
}

#[test]
fn a_pattern_keeps_its_margins_and_its_rule_is_warned_of() {
    let directory = tempfile::tempdir().unwrap();
    let heard = Arc::new(Mutex::new(String::new()));
    let path = directory.path().join("dot.rle");
    let log = heard.clone();
    std::fs::write(&path, "x = 3, y = 2, rule = B2/S\n$bo!").unwrap();
    let options = options().on_warning(move |text| log.lock().unwrap().push_str(text));
    let mut board = Board::in_memory(&NewBoard::new(Size::new(4, 2)), &options).unwrap();
    let pattern = Board::load_pattern(&path, &options).unwrap();
    board.place_turned(&pattern, &[], Point::new(1, 0), PlaceMode::Or).unwrap();
    assert_eq!(ascii(&board, None), ["....", "..O."]);
    assert!(heard.lock().unwrap().contains("dot.rle: its rule is B2/S; the board keeps B3/S23"));
}

#[test]
fn a_difference_is_counted_kept_and_saved() {
    let directory = tempfile::tempdir().unwrap();
    let board = soup(2000, 1100, Edge::Torus, 0.5);
    let mut damaged = board.copy().unwrap();
    assert_eq!(board.diff(&damaged).unwrap(), Default::default());
    damaged.place_turned(&glider(), &[], Point::new(958, 1022), PlaceMode::Xor).unwrap();
    let found = board.diff(&damaged).unwrap();
    let comparison = board.compare(&damaged);
    assert_eq!((found.cells, found.first), (5, Some(Point::new(959, 1022))));
    assert_eq!(found.bbox, Some(Rect::new(958, 1022, 3, 3)));
    assert_eq!(comparison.rect(Rect::new(0, 0, 2000, 1024)).measure().unwrap().cells, 2);

    let kept = comparison.to_board().unwrap();
    assert_eq!(kept.compare(&glider()).moved_by(Point::new(958, 1022)).measure().unwrap().cells, 0);
    for path in ["damage.rle", "damage.board"].map(|name| directory.path().join(name)) {
        assert_eq!(comparison.save(&path).unwrap().population, 5);
        assert_eq!(Board::load(&path, &options()).unwrap().diff(&kept).unwrap().cells, 0);
    }
}

#[test]
fn a_census_names_what_lies_in_its_rectangle() {
    let mut board = soup(100, 100, Edge::Torus, 0.0);
    board.place_turned(&glider(), &[], Point::new(-1, -1), PlaceMode::Or).unwrap();
    board
        .place_turned(&soup(2, 2, Edge::Dead, 1.0), &[], Point::new(50, 50), PlaceMode::Or)
        .unwrap();
    let names = |rect| -> HashSet<_> {
        board.census(rect).unwrap().objects.iter().filter_map(|object| object.name).collect()
    };
    assert_eq!(names(None), ["block", "glider"].into());
    assert_eq!(names(Some(Rect::new(40, 40, 20, 20))), ["block"].into());
}

#[test]
fn a_picture_is_the_same_in_memory_and_in_a_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.png");
    let picture = Picture::default().two_bit(true);
    let layout = glider().save_picture(&path, &picture).unwrap();
    assert_eq!((layout.rect, layout.size), (Rect::new(0, 0, 3, 4), Size::new(96, 128)));
    assert_eq!(std::fs::read(&path).unwrap(), glider().picture(&picture).unwrap());
}

#[test]
fn an_empty_plane_has_answers() {
    let plane = soup(9, 9, Edge::Grow, 0.0);
    assert_eq!(plane.drawing(None, SCREEN, DrawingStyle::Colour).unwrap(), None);
    assert_eq!(plane.density(None, 8).unwrap().counts(), [0]);
    assert_eq!(plane.census(None).unwrap().total(), 0);
    assert_eq!(plane.compare(&glider()).aligned().measure().unwrap().cells, 5);
    assert!(plane.picture(&Picture::default().two_bit(true)).is_ok());
}

#[test]
fn nonsense_is_refused() {
    let board = glider();
    for rect in [Rect::new(0, 0, 0, 5), Rect::new(i64::MAX, i64::MIN, u64::MAX, 1)] {
        assert_refused(board.census(Some(rect)), Cause::InvalidRequest);
        assert_refused(board.density(Some(rect), 1), Cause::InvalidRequest);
        assert_refused(board.picture(&Picture::default().rect(rect)), Cause::InvalidRequest);
        assert_refused(
            board.drawing(Some(rect), SCREEN, DrawingStyle::Ascii),
            Cause::InvalidRequest,
        );
        assert_refused(board.compare(&board).rect(rect).measure(), Cause::InvalidRequest);
    }
    assert_refused(board.density(None, 0), Cause::InvalidRequest);
    assert_refused(board.density(Some(Rect::new(0, 0, 9000, 9000)), 1), Cause::MemoryBudget);
    assert_refused(
        board.density(Some(Rect::new(0, 0, 1 << 60, 1 << 60)), 1),
        Cause::InvalidRequest,
    );
    assert_refused(board.picture(&Picture::default().width(0)), Cause::InvalidRequest);
    assert_refused(
        board.drawing(None, Size::new(0, 9), DrawingStyle::Ascii),
        Cause::InvalidRequest,
    );
    assert!(board.drawing(None, Size::new(u64::MAX, u64::MAX), DrawingStyle::Blocks).is_ok());
    assert_refused(
        board.compare(&board).moved_by(Point::new(i64::MIN, 0)).measure(),
        Cause::InvalidRequest,
    );
    let far = board.compare(&board).moved_by(Point::new(1 << 61, -1 << 61));
    assert_eq!(far.measure().unwrap().cells, 10);
    let far = Point::new(i64::MAX, 0);
    assert_refused(
        board.copy().unwrap().place_turned(&board, &[], far, PlaceMode::Or),
        Cause::InvalidRequest,
    );
    assert_refused(
        glider().place_turned(&board, &[], Point::new(0, 0), PlaceMode::Or),
        Cause::ReadOnly,
    );
}

#[test]
fn no_output_replaces_a_board() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("board");
    drop(Board::create(&path, &NewBoard::new(SCREEN), &options()).unwrap());
    assert_refused(glider().save_picture(&path, &Picture::default()), Cause::WouldReplace);
    let renamed = path.with_extension("npy");
    std::fs::rename(&path, &renamed).unwrap();
    assert_refused(glider().save_density(&renamed, None, 2), Cause::WouldReplace);
    assert_refused(glider().compare(&glider()).save(&renamed), Cause::WouldReplace);
}

#[test]
fn every_question_can_be_cancelled() {
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let flag = is_cancelled.clone();
    let options = options().cancel_when(move || flag.load(Relaxed));
    let board = Board::in_memory(&NewBoard::new(SCREEN).soup(0.5, 1), &options).unwrap();
    is_cancelled.store(true, Relaxed);
    assert!(board.census(None).unwrap_err().is_cancelled());
    assert!(board.density(None, 4).unwrap_err().is_cancelled());
    assert!(board.diff(&board).unwrap_err().is_cancelled());
    assert!(board.picture(&Picture::default()).unwrap_err().is_cancelled());
}
