//! What requests cost and what they give, without a network.

use std::io::{Read, Write};

use hyper::StatusCode;
use serde_json::Value;

use super::layer::Layer;
use super::plot::{BoardClues, LivePlot, PlotView};
use super::request::{PageRequest, Token};
use super::site::{HttpReply, Site};
use super::source::Source;
use super::{overview, picture};
use crate::api::{Board, Input};
use crate::cells::{Edge, Rect, Size};
use crate::jobs::{NewBoard, Options};
use crate::render::Frame;
use crate::render::counts::Bins;
use crate::render::palette::density_index;

fn soup(side: u64) -> NewBoard {
    NewBoard::new(Size::new(side, side)).edge(Edge::Torus).soup(0.3, 1)
}

fn description(gzipped: &[u8], frame: Frame) -> Value {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(gzipped).read_to_end(&mut bytes).unwrap();
    serde_json::from_slice(&bytes[(frame.pixels().width * frame.pixels().height) as usize..])
        .unwrap()
}

#[test]
fn a_picture_reads_only_the_blocks_in_view_and_an_overview_reads_none() {
    let board = Board::in_memory(&soup(8500), &Options::default()).unwrap();
    let snapshot = board.snapshot();
    let blocks_read = |rect, cell, layer, is_quick| {
        let frame = Frame::for_map(rect, cell).unwrap();
        snapshot.storage().effort.reads.take();
        let about = description(&picture::draw(&board, frame, layer, is_quick).unwrap(), frame);
        let read: Vec<_> = snapshot.storage().effort.reads.take().into_keys().collect();
        assert_eq!(about["is_exact"], !read.is_empty());
        assert_eq!(about["can_improve"], read.is_empty());
        read
    };
    let blocks_over = |rect| snapshot.grid().blocks_over(rect).iter().collect::<Vec<_>>();
    for layer in [Layer::Density, Layer::Changes, Layer::Awake] {
        assert_eq!(blocks_read(snapshot.view(), 64, layer, true), []);
        for (rect, cell) in
            [(Rect::new(900, 1000, 100, 50), 1), (Rect::new(2000, 3000, 3200, 1600), 32)]
        {
            assert_eq!(blocks_read(rect, cell, layer, true), blocks_over(rect), "{layer:?}");
        }
    }
    assert_eq!(
        blocks_read(snapshot.view(), 64, Layer::Density, false),
        blocks_over(snapshot.view())
    );
}

#[test]
fn an_overview_puts_each_blocks_cells_where_they_are() {
    let mut board =
        Board::in_memory(&NewBoard::new(Size::new(2000, 1100)), &Options::default()).unwrap();
    // One block is full in a rectangle that lies over two bins, and the next has a single cell.
    board
        .write(crate::Point::new(150, 0), &crate::Cells::from_rows(&[[1; 100]; 100]).unwrap())
        .unwrap();
    board.set(crate::Point::new(1999, 99), true).unwrap();
    let frame = Frame::for_map(board.snapshot().view(), 100).unwrap();
    let bins = Bins::under(frame, &(0..20), &(0..1), 0);
    let mut expected = [0.0; 20];
    (expected[1], expected[2], expected[19]) = (0.5, 0.5, 1e-4);
    let shades = overview::shades(board.snapshot(), &bins, &board.open.context).unwrap();
    assert_eq!(shades, expected.map(density_index));
}

fn ask(site: &Site, path: &str) -> HttpReply {
    let token = Token::from(7);
    match PageRequest::parse("localhost:1", &format!("/{token}/{path}"), &token) {
        Ok(request) => site.answer(request, Default::default()),
        Err(refusal) => refusal.into(),
    }
}

#[test]
fn a_held_commit_stays_until_it_is_released_or_is_the_oldest_of_too_many() {
    let directory = tempfile::tempdir().unwrap();
    let options = Options::default();
    let path = directory.path().join("a.board");
    let mut board = Board::create(&path, &soup(200), &options).unwrap();
    let site =
        Site::new(Source::new(&Input::open(&path, &options).unwrap()).unwrap(), None, options);
    let state = |path| serde_json::from_slice::<Value>(&ask(&site, path).body).unwrap();
    let first = state("hold");
    let cells = ask(&site, "rle?rect=0,0,200,200").body;
    for _ in 0..3 {
        board.step(5).unwrap();
    }
    assert_eq!(state("state")["generation"], "15");
    assert_ne!(state("state")["stamp"], first["stamp"]);
    for field in ["stamp", "generation", "population", "held"] {
        assert_eq!(state("state?held=1")[field], first[field]);
    }
    assert_eq!(ask(&site, "rle?rect=0,0,200,200&held=1").body, cells);

    assert_eq!([&state("hold")["held"], &state("hold")["held"]], ["2", "3"]);
    ask(&site, "release?held=3");
    let statuses =
        ["state?held=1", "state?held=2", "state?held=3"].map(|path| ask(&site, path).status);
    assert_eq!(statuses, [StatusCode::GONE, StatusCode::OK, StatusCode::GONE]);
}

#[test]
fn a_plot_keeps_every_peak_and_follows_a_file_that_grows_or_is_rewritten() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let mut plot = LivePlot::new(file.path());
    let rows: String =
        (0..50_000).map(|row| format!("{row},{}\n", if row == 30_001 { 99 } else { 5 })).collect();
    write!(file, "generation,population\n{rows}50000,").unwrap();
    let own = Default::default();
    let board = BoardClues { own, generation: u64::MAX, population: 0, is_board_file: false };
    let whole = PlotView::default();
    let mut points = |view: PlotView| -> Vec<(u64, f64)> {
        let run = plot.refreshed(view, board).unwrap()["plot"]["runs"][0].take();
        let run: Vec<(f64, f64, String, f64)> = serde_json::from_value(run).unwrap();
        run.into_iter().map(|(_, _, at, value)| (at.parse().unwrap(), value)).collect()
    };
    let thinned = points(whole);
    assert!(thinned.len() <= 4 * 64);
    assert_eq!(
        thinned.iter().filter(|point| point.1 != 5.0).collect::<Vec<_>>(),
        [&(30_001, 99.0)]
    );
    let close = PlotView { from: Some(30_000), to: Some(30_002), ..whole };
    assert_eq!(points(close), [(30_000, 5.0), (30_001, 99.0), (30_002, 5.0)]);

    writeln!(file, "1").unwrap();
    assert_eq!(points(whole).last(), Some(&(50_000, 1.0)));
    let same_but_one_row = std::fs::read_to_string(file.path()).unwrap().replace(",99", ",77");
    std::fs::write(file.path(), same_but_one_row).unwrap();
    assert!(points(whole).contains(&(30_001, 77.0)));
    std::fs::write(file.path(), "generation,population\n7,8\n\n9,ten\n").unwrap();
    assert_eq!(points(whole), [(7, 8.0)]);
    let message = plot.refreshed(whole, board).unwrap()["remark"].as_str().unwrap().to_owned();
    assert!(message.contains("line 4: \"ten\" in the column population"), "{message}");
}

#[test]
fn the_same_cells_under_another_rule_or_edge_have_another_stamp() {
    let stamp =
        |new: NewBoard| Board::in_memory(&new, &Options::default()).unwrap().snapshot().stamp();
    let life = stamp(soup(64));
    assert_eq!(stamp(soup(64)), life);
    assert_ne!(stamp(soup(64).edge(Edge::Dead)), life);
    assert_ne!(stamp(soup(64).rule("B2/S".parse().unwrap())), life);
}

#[test]
fn a_selection_of_a_torus_is_saved_on_the_plane() {
    let full = NewBoard::new(Size::new(20, 20)).edge(Edge::Torus).soup(1.0, 0);
    let board = Board::in_memory(&full, &Options::default()).unwrap();
    let saved = super::selection::rle(&board, Rect::new(5, 6, 3, 2)).unwrap();
    assert_eq!(String::from_utf8(saved).unwrap(), "x = 3, y = 2, rule = B3/S23\n3o$3o!\n");
}
