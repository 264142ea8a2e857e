//! The library as its users see it: editing, nameless boards, steps that report, and jobs.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use lifeband::{
    Board, Cause, Cells, Column, Conversion, Edge, Error, ErrorKind, Format, Input, Job,
};
use lifeband::{NewBoard, Options, Point, Rect, RuleSpec, Size, SnapshotFiles, Stage};
use lifeband::{StateMatrix, StatsFile, Step, Unit};

fn options() -> Options {
    Options::default().memory(32 << 20).threads(2)
}

fn soup(side: u64) -> NewBoard {
    NewBoard::new(Size::new(side, side)).edge(Edge::Torus).soup(0.4, 1)
}

fn all_of(board: &Board) -> Cells {
    let Size { width, height } = board.info().size;
    board.read_packed(Rect::new(0, 0, width, height)).unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: lifeband::Result<T>, cause: Cause) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
    assert_eq!(error.cause(), cause, "{error}");
}

#[test]
fn writing_replaces_exactly_its_rectangle_across_blocks() {
    let mut board = Board::in_memory(&soup(1100), &options()).unwrap();
    let mut expected = all_of(&board);
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let (x, y) = (random.u64(900..1030), random.u64(900..1030));
        let size = Size::new(random.u64(1..70), random.u64(1..70));
        // The bits beyond the width are noise too.
        let noise: Vec<u8> =
            (0..size.width.div_ceil(8) * size.height).map(|_| random.u8(..)).collect();
        let cells = Cells::from_packed(size, noise).unwrap();
        board.write(Point::new(x as i64, y as i64), &cells).unwrap();
        for (dx, dy) in (0..size.width).flat_map(|dx| (0..size.height).map(move |dy| (dx, dy))) {
            expected.set(x + dx, y + dy, cells.get(dx, dy));
        }
        let rect = Rect::new(x as i64, y as i64, size.width, size.height);
        assert_eq!(board.read_packed(rect).unwrap(), cells);
    }
    assert!(all_of(&board) == expected);
    board.verify_with(drop).unwrap();
}

#[test]
fn bad_requests_are_refused() {
    let mut board = Board::in_memory(&soup(10), &options()).unwrap();
    for cell in [Point::new(10, 0), Point::new(0, -1), Point::new(i64::MAX, i64::MIN)] {
        assert_refused(board.get(cell), Cause::OffBoard);
        assert_refused(board.set(cell, true), Cause::OffBoard);
    }
    let wide = Cells::new(Size::new(11, 1)).unwrap();
    assert_refused(board.write(Point::new(0, 0), &wide), Cause::OffBoard);
    assert_refused(Cells::new(Size::new(u64::MAX, u64::MAX)), Cause::InvalidRequest);
    assert_refused(Cells::from_rows(&[&[1, 0][..], &[1]]), Cause::InvalidRequest);
    assert_refused(Cells::from_packed(Size::new(9, 2), [0; 3]), Cause::InvalidRequest);
    assert_refused(board.step_with(Step::by(1).stats(&[], 0, |_| Ok(()))), Cause::InvalidRequest);
    assert_refused(board.step_with(Step::by(1).snapshots(0, |_| Ok(()))), Cause::InvalidRequest);
    assert_refused(SnapshotFiles::new("frame.png"), Cause::InvalidRequest);
    let spec: RuleSpec = "B3/S23:T30,20".parse().unwrap();
    assert_refused(Board::in_memory(&soup(10).spec(spec), &options()), Cause::InvalidRequest);
    let pattern = Input::open("data/glider.rle", &options()).unwrap();
    assert_refused(Job::new(pattern).in_place().step(Step::by(1)), Cause::InvalidRequest);
}

/// The length of the largest board that this process has in memory.
#[cfg(target_os = "linux")]
fn longest_memory_file() -> u64 {
    let files = std::fs::read_dir("/proc/self/fd").unwrap().map(|entry| entry.unwrap().path());
    let is_board = |path: &std::path::PathBuf| {
        path.read_link().is_ok_and(|name| name.to_string_lossy().contains("memfd:lifeband"))
    };
    files.filter(is_board).filter_map(|path| Some(path.metadata().ok()?.len())).max().unwrap()
}

#[test]
fn avalanches_match_plain_stepping_and_take_no_more_memory_as_they_go() {
    let mut board = Board::in_memory(&soup(64), &options()).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let cell = Point::new(random.i64(0..64), random.i64(0..64));
        board.set(cell, !board.get(cell).unwrap()).unwrap();
        // It is written afresh, so it knows nothing of what has settled.
        let mut plain = Board::in_memory(&soup(64), &options()).unwrap();
        plain.write(Point::new(0, 0), &all_of(&board)).unwrap();
        let start = board.info().generation;
        board.settle(5000).unwrap();
        plain.step(board.info().generation - start).unwrap();
        assert!(all_of(&board) == all_of(&plain));
    }
    #[cfg(target_os = "linux")]
    assert!(longest_memory_file() < 1 << 20, "{}", longest_memory_file());
}

#[test]
fn copies_imports_and_saves_leave_their_source_alone() {
    let directory = tempfile::tempdir().unwrap();
    let options = options();
    let rle = directory.path().join("a.rle");
    let file = directory.path().join("a.board");
    let board = Board::in_memory(&soup(50), &options).unwrap();
    assert_eq!([board.save(&rle).unwrap(), board.save(&file).unwrap()], [board.info(); 2]);
    assert_eq!(Input::open(&rle, &options).unwrap().format(), Format::Rle);
    assert_refused(board.save(&file), Cause::WouldReplace);

    let imports = [&rle, &file].map(|path| Board::import(path, &options).unwrap());
    for mut copy in imports.into_iter().chain([board.copy().unwrap()]) {
        assert!(copy.path().is_none() && all_of(&copy) == all_of(&board));
        copy.step(3).unwrap();
    }
    let mut loaded = Board::load(&file, &options).unwrap();
    assert_eq!((loaded.info(), loaded.path()), (board.info(), Some(&*file)));
    assert_refused(loaded.set(Point::new(0, 0), true), Cause::ReadOnly);

    let corner = Conversion::default().rect(Rect::new(0, 0, 8, 4)).edge(Edge::Dead);
    assert_eq!(corner.run(&rle, &file, &options.force(true)).unwrap().size, Size::new(8, 4));
}

#[test]
fn a_watched_commit_stays_whole_beside_its_writer() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.board");
    let mut board = Board::create(&path, &soup(300), &options()).unwrap();
    let watched = Board::watch(&path, &options()).unwrap();
    let before = all_of(&board);
    (0..4).for_each(|_| board.step(1).unwrap());
    assert!(all_of(&watched) == before);
    assert_eq!(Board::watch(&path, &options()).unwrap().info(), board.info());
}

#[test]
fn statistics_and_snapshots_agree_in_closures_and_files() {
    let directory = tempfile::tempdir().unwrap();
    let mut board = Board::in_memory(&soup(100), &options()).unwrap();
    let mut twin = board.copy().unwrap();
    let mut table = "generation,population,births\n".to_owned();
    let mut shots = Vec::new();
    let step = Step::by(20)
        .stats(&[Column::Births], 5, |it| {
            table += &format!("{},{},{}\n", it.generation, it.population, it.births);
            Ok(())
        })
        .snapshots(10, |board| board.copy().map(|copy| shots.push(copy)));
    board.step_with(step).unwrap();

    let csv = directory.path().join("s.csv");
    let files = SnapshotFiles::new(&format!("{}/g{{gen}}.rle", directory.path().display()));
    let stats = StatsFile::new(&csv).columns(&[Column::Births]).every(5);
    twin.step_with(Step::to(20).stats_file(stats).snapshot_files(files.unwrap().every(10)))
        .unwrap();
    assert_eq!((std::fs::read_to_string(csv).unwrap(), shots.len()), (table, 3));
    for shot in shots {
        let path = directory.path().join(format!("g{}.rle", shot.info().generation));
        assert!(all_of(&Board::load(path, &options()).unwrap()) == all_of(&shot));
    }
}

#[test]
fn cancelling_commits_what_is_done_and_the_board_goes_on() {
    let stop = Arc::new(AtomicBool::new(false));
    let heard = Arc::new(Mutex::new(Vec::new()));
    let asked = stop.clone();
    let listener = heard.clone();
    let options = options()
        .cancel_when(move || asked.load(Relaxed))
        .on_progress(move |progress| listener.lock().unwrap().push(progress));
    let mut board = Board::in_memory(&soup(200), &options).unwrap();
    let mut plain = board.copy().unwrap();
    let step = Step::to(100).snapshots(30, |board| {
        stop.store(board.info().generation == 60, Relaxed);
        Ok(())
    });
    assert!(board.step_with(step).unwrap_err().is_cancelled());
    assert!(board.settle(1000).unwrap_err().is_cancelled());
    assert_eq!(board.info().generation, 60);

    stop.store(false, Relaxed);
    board.step_to(100).unwrap();
    let last = *heard.lock().unwrap().last().unwrap();
    assert_eq!((last.unit, last.done, last.total), (Unit::MilliGenerations, 40_000, Some(40_000)));
    plain.step(100).unwrap();
    assert!(all_of(&board) == all_of(&plain));
}

#[test]
fn a_job_continues_its_own_output_and_no_other() {
    let directory = tempfile::tempdir().unwrap();
    let output = directory.path().join("a.board");
    let job = |input| Job::new(Input::open(input, &options()).unwrap()).output(&output);
    let stop_at_50 = Step::to(100).snapshots(50, |board| match board.info().generation {
        50 => Err(Error::cancelled("enough")),
        _ => Ok(()),
    });
    assert!(job("data/acorn.rle").step(stop_at_50).unwrap_err().is_cancelled());
    assert_refused(job("data/diehard.rle").step(Step::to(100)), Cause::WouldReplace);

    let mut generations = Vec::new();
    let targets = RefCell::new(Vec::new());
    let step = Step::to(100).stats(&[], 25, |sample| {
        generations.push(sample.generation);
        Ok(())
    });
    let retry = job("data/acorn.rle").on_stage(|stage| {
        if let Stage::Ready { target, .. } = stage {
            targets.borrow_mut().push(target);
        }
    });
    retry.step(step).unwrap();
    assert_eq!((generations, targets.take()), (vec![50, 75, 100], vec![100]));
}

#[test]
fn salvage_names_what_a_short_file_has_lost() {
    let directory = tempfile::tempdir().unwrap();
    let damaged = directory.path().join("a.board");
    let rescued = directory.path().join("b.board");
    soup(2000).save(&damaged, &options()).unwrap();
    let file = std::fs::File::options().write(true).open(&damaged).unwrap();
    file.set_len(file.metadata().unwrap().len() / 2).unwrap();
    let mut lost = Vec::new();
    let note = |rect| {
        lost.push(rect);
        Ok(())
    };
    let info = lifeband::salvage(&damaged, &rescued, &options(), note).unwrap();
    assert!(info.population > 0 && !lost.is_empty());
    Board::watch(&rescued, &options()).unwrap().verify_with(drop).unwrap();
}

#[test]
fn states_are_read_and_written_under_any_rule_and_never_lost_as_bits() {
    for (rule, states) in [("B3/S23", 2), ("/2/3", 3), ("345/2/256", 256)] {
        let new = NewBoard::new(Size::new(1000, 9)).rule(rule.parse().unwrap()).edge(Edge::Grow);
        let mut board = Board::in_memory(&new, &options()).unwrap();
        assert_eq!(board.info().states(), states);
        // The rectangle lies on four blocks. A Life board has resident cells after the first edits.
        let rect = Rect::new(-9, -7, 20, 15);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10 {
            let bytes = Vec::from_iter((0..300).map(|_| random.u16(..states) as u8));
            let mut matrix = StateMatrix::from_bytes(Size::new(20, 15), bytes).unwrap();
            board.write_states(Point::new(-9, -7), &matrix).unwrap();
            board.set_state(Point::new(0, 0), (states - 1) as u8).unwrap();
            board.set(Point::new(1, 0), true).unwrap();
            matrix.set(9, 7, (states - 1) as u8);
            matrix.set(10, 7, 1);
            assert_eq!(board.read_states(rect).unwrap(), matrix);
            assert_eq!(board.state(Point::new(0, 0)).unwrap(), matrix.get(9, 7));
        }

        let before = board.fingerprint().unwrap();
        if let Ok(beyond) = u8::try_from(states) {
            let matrix = StateMatrix::from_rows(&[[0, 1], [1, beyond]]).unwrap();
            let error = board.write_states(Point::new(5, 2), &matrix).unwrap_err();
            assert!(error.to_string().contains("cell 6,3 has state"), "{error}");
            assert_refused(board.set_state(Point::new(0, 0), beyond), Cause::StateBeyondRule);
        }
        if states > 2 {
            assert_refused(board.get(Point::new(0, 0)), Cause::UnsupportedRule);
            assert_refused(board.read_packed(rect), Cause::UnsupportedRule);
            assert_refused(board.census(None), Cause::UnsupportedRule);
            assert_refused(board.settle(100), Cause::UnsupportedRule);
            assert_refused(board.step_with(Step::by(9).until_stable()), Cause::UnsupportedRule);
        }
        assert_refused(board.read_states(Rect::new(0, 0, 8192, 8192)), Cause::MemoryBudget);
        assert_eq!(board.fingerprint().unwrap(), before);
    }
    assert!(StateMatrix::from_rows(&[&[1, 2][..], &[1]]).is_err());
    assert!(StateMatrix::from_bytes(Size::new(2, 2), [0; 3]).is_err());
    assert!(StateMatrix::new(Size::new(u64::MAX, 2)).is_err());
}
