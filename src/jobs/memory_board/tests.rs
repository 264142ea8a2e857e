//! A board in memory against a board file, under the same calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use fastrand::Rng;

use crate::cells::{Edge, MAX_COORDINATE, Point, Rect, Size, Turn};
use crate::edit::PlaceMode;
use crate::error::{Cause, Result};
use crate::jobs::inspect::census::census;
use crate::jobs::step::{Length, StepSettings, advance, estimate, step};
use crate::jobs::{NewBoard, OpenBoard, Options, cells, place};
use crate::objects::settle::SearchSettings;
use crate::rule::Rule;
use crate::store::verify;
use crate::testing::{memory_directory, random_rule};

/// Makes one random call on `board`, and describes its result.
fn call(board: &mut OpenBoard, size: Size, random: &mut Rng) -> Result<String> {
    // On the infinite plane, some rectangles lie far from the live cells. Elsewhere they are
    // errors.
    let reach = if random.u8(..10) == 0 { 150 } else { 0 };
    let x = random.i64(-reach..size.width as i64);
    let y = random.i64(-reach..size.height as i64);
    let width = random.u64(..=(size.width as i64 - x.max(0)) as u64);
    let height = random.u64(..=(size.height as i64 - y.max(0)) as u64);
    let cell = Point::new(x, y);
    let rect = Rect::new(x, y, width, height);
    let is_life = board.info().rule == Rule::LIFE;
    let is_bounded = !board.info().joining.is_endless();
    Ok(match random.u8(..16) {
        0..=2 => format!("{:?}", advance(board, Length::By(random.u64(..4)))?),
        4 => format!("{:?}", advance(board, Length::By(random.u64(..40)))?),
        5 if is_life && is_bounded => format!("{:?}", advance(board, Length::By(700))?),
        5 => format!("{:?}", advance(board, Length::To(random.u64(..30)))?),
        6 => {
            for _ in 0..random.u8(1..12) {
                cells::set(board, Point::new(x, random.i64(0..size.height as i64)), random.bool())?;
            }
            format!("{:?}", cells::get(board, cell)?)
        }
        7 => {
            let packed = Vec::from_iter((0..width.div_ceil(8) * height).map(|_| random.u8(..)));
            format!("{:?}", cells::write(board, rect, &packed)?)
        }
        8 => format!("{:?}", cells::read_packed(board, rect)?),
        9 | 10 => format!(
            "{:?}",
            board.settle(SearchSettings::within(random.u64(..if is_life { 200 } else { 20 })))?
        ),
        11 => format!("{:?}", step(board, StepSettings::new(Length::By(6))).map(drop)?),
        3 | 12 => {
            let pattern_size = Size::new(random.u64(1..6), random.u64(1..4));
            let soup = NewBoard::new(pattern_size).soup(0.5, random.u64(..));
            let pattern = OpenBoard::in_memory(&soup, &board.options)?;
            let mode = random.choice([PlaceMode::Or, PlaceMode::Xor, PlaceMode::Copy]).unwrap();
            let turns = &[Turn::Quarter][..random.usize(..2)];
            format!("{:?}", place::place_turned(board, &pattern, turns, cell, mode)?)
        }
        13 if board.path().is_none() => {
            *board = board.copy()?;
            String::new()
        }
        14 if is_life && random.u8(..4) == 0 => format!("{:?}", census(board, None)?),
        15 => {
            verify(board.snapshot(), &board.context, drop)?;
            let bounds = board.snapshot().bounds_within(rect, &board.context)?;
            format!("{bounds} {}", board.fingerprint()?)
        }
        _ => String::new(),
    })
}

#[test]
fn any_calls_give_what_a_board_file_gives() {
    let mut random = Rng::with_seed(1);
    let options = Options::default().memory(16 << 20).threads(1);
    let directory = memory_directory();
    let mut calls_while_resident = 0;
    for round in 0..26 {
        let edge = Edge::ALL[if round < 21 { round % 3 } else { round - 18 }];
        let mut rule = random_rule(&mut random);
        if round >= 21 || edge == Edge::Grow && rule.fills_empty_space() {
            rule = Rule::LIFE;
        }
        let size = match (edge, round % 7) {
            (Edge::Sphere, _) => Size::new(9, 9),
            // This board has two blocks.
            (Edge::Dead | Edge::Torus, 0) => Size::new(970, 3),
            _ => Size::new(random.u64(1..70), random.u64(1..20)),
        };
        let mut new = NewBoard::new(size).rule(rule).edge(edge).soup(0.3, round as u64);
        if round == 4 {
            new = NewBoard::new(Size::new(30, 20)).spec("B3/S23:T30+5,20".parse().unwrap());
        }
        let path = directory.path().join(format!("{round}.board"));
        let mut in_file = OpenBoard::create(&path, &new, &options).unwrap();
        let mut in_memory = OpenBoard::in_memory(&new, &options).unwrap();

        for index in 0..if round < 21 { 30 } else { 5 } {
            let seed = random.u64(..);
            let [expected, found] = [&mut in_file, &mut in_memory].map(|board| {
                let result = call(board, size, &mut Rng::with_seed(seed));
                let info = board.info();
                let cells = cells::read_packed(board, info.bbox.unwrap_or_default()).unwrap();
                (result.map_err(|error| error.cause()), board.generation(), info, cells)
            });
            assert_eq!(found, expected, "round {round}, call {index}");
            calls_while_resident += u32::from(in_memory.snapshot().is_drawn_on_demand());
        }
        assert_eq!(in_memory.snapshot().info(), in_file.info());
    }
    assert!(calls_while_resident > 300, "{calls_while_resident}");
}

/// Returns a board in memory that holds a glider, whose top-left is at `corner`.
fn glider(edge: Edge, corner: Point, options: &Options) -> OpenBoard {
    let new = NewBoard::new(Size::new(32, 67)).edge(edge);
    let mut board = OpenBoard::in_memory(&new, options).unwrap();
    cells::write(&mut board, Rect::at(corner, Size::new(3, 3)), &[0b010, 0b100, 0b111]).unwrap();
    board
}

#[test]
fn the_window_follows_a_ship_across_the_plane_without_a_commit() {
    let mut board = glider(Edge::Grow, Point::new(-50, -50), &Options::default());
    for _ in 0..400 {
        advance(&mut board, Length::By(1)).unwrap();
    }
    assert_eq!(board.info().bbox, Some(Rect::new(50, 50, 3, 3)));
    assert_eq!(board.last_commit().info().generation, 0);
    estimate(&board, &StepSettings::new(Length::By(100))).unwrap();

    // A long run is for HashLife.
    advance(&mut board, Length::By(4 << 30)).unwrap();
    assert_eq!(board.info().bbox, Some(Rect::new(50 + (1 << 30), 50 + (1 << 30), 3, 3)));
}

#[test]
fn a_ship_still_cannot_leave_the_coordinates() {
    let corner = Point::new(MAX_COORDINATE - 40, 0);
    let mut board = glider(Edge::Grow, corner, &Options::default());
    assert!((0..200).any(|_| advance(&mut board, Length::By(1)).is_err()));
    assert!(board.info().bbox.unwrap().is_in_range());
}

#[test]
fn a_board_that_has_settled_jumps_to_any_generation() {
    let mut board = glider(Edge::Dead, Point::new(20, 50), &Options::default());
    board.settle(SearchSettings::within(1000)).unwrap().unwrap();
    advance(&mut board, Length::To(u64::MAX)).unwrap();
    assert_eq!((board.generation(), board.info().population), (u64::MAX, 4));
    assert_eq!(board.last_commit().info().generation, 0);
    assert!(advance(&mut board, Length::By(1)).is_err());
    assert!(board.settle(SearchSettings::within(1000)).is_err());
}

#[test]
fn cancelled_work_leaves_resident_cells_as_they_were() {
    let questions = Arc::new(AtomicI64::new(i64::MAX));
    let left = questions.clone();
    let options = Options::default().cancel_when(move || left.fetch_sub(1, Relaxed) <= 0);
    let mut board = glider(Edge::Torus, Point::new(5, 5), &options);
    advance(&mut board, Length::By(4)).unwrap();
    let before = board.fingerprint().unwrap();

    questions.store(1, Relaxed);
    assert_eq!(board.settle(SearchSettings::within(9000)).unwrap_err().cause(), Cause::Cancelled);
    assert_eq!(cells::read_packed(&board, Rect::new(6, 6, 3, 3)).unwrap().population(), 5);
    assert_eq!(advance(&mut board, Length::By(1)).unwrap_err().cause(), Cause::Cancelled);
    assert_eq!(board.fingerprint().unwrap(), before);
}

#[test]
fn cells_are_resident_only_if_settling_them_fits_in_the_budget() {
    for (mebibytes, is_resident) in [(16, false), (32, true)] {
        let options = Options::default().memory(mebibytes << 20).threads(1);
        let new = NewBoard::new(Size::new(2850, 2850));
        let mut board = OpenBoard::in_memory(&new, &options).unwrap();
        advance(&mut board, Length::By(1)).unwrap();
        assert_eq!(board.last_commit().info().generation == 0, is_resident);
    }
}
