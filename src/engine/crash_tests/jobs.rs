//! The jobs that the simulation interrupts, each with the states that it may leave its board in.

use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::disk::{Image, read_image};
use crate::board::{Destination, Header, PlaceMode, Soup, Store};
use crate::context::{Context, Silent};
use crate::engine::{self, Request, StatsFile, StatsOptions};
use crate::error::Result;
use crate::files::Replace;
use crate::geometry::{Edge, Point, Rect, Size};
use crate::rule::Rule;
use crate::testing::{Matrix, StopAfter, memory_directory};

pub const BOARD: &str = "a.board";
pub const STATS: &str = "a.csv";
const BLOCK: Size = Size::new(64, 16);

type Work = dyn Fn(&Path) -> Result<()>;

pub struct Job {
    pub name: &'static str,
    pub before: Image,
    /// Does the job in a directory. Running it again is the retry.
    pub run: Box<Work>,
    /// Each generation that the board may show, with its cells in `area`. The last is the result.
    pub states: Vec<(u64, Matrix)>,
    pub area: Rect,
    /// The statistics in the end.
    pub csv: Option<String>,
}

fn soup(size: Size) -> Matrix {
    Matrix::random(size, 0.35, &mut Rng::with_seed(1))
}

/// A directory with a board of these cells. If `interrupted`, it has a pass half done.
fn directory_with(cells: &Matrix, edge: Edge, interrupted: bool) -> Image {
    let directory = memory_directory();
    let path = directory.path().join(BOARD);
    let mut board =
        cells.to_board(Destination::Named(&path, Replace::Never), Rule::LIFE, edge, BLOCK).unwrap();
    if interrupted {
        let request = Request { band_rows: NonZeroU64::new(1), ..Request::to(9).unwrap() };
        engine::run(
            &mut board,
            request,
            &Context::with_exactly(1 << 20, 1, StopAfter::questions(1)),
        )
        .unwrap();
        assert!(board.unfinished_pass().is_some());
    }
    read_image(directory.path())
}

/// `step --to --stats`, committing as often as it can. A `depth` makes it use bands.
fn step(
    name: &'static str,
    start: Matrix,
    edge: Edge,
    target: u64,
    depth: Option<u64>,
    interrupted: bool,
) -> Job {
    let area = start.area().inflated(if edge == Edge::Grow { target } else { 0 });
    let mut cells = start.within(area);
    let mut states = vec![(0, cells.clone())];
    for generation in 1..=target {
        cells.step(Rule::LIFE, if edge == Edge::Grow { Edge::Dead } else { edge }, 1);
        states.push((generation, cells.clone()));
    }
    let rows: String = states
        .iter()
        .map(|(generation, cells)| format!("{generation},{}\n", cells.population()))
        .collect();
    let context = Context::with_exactly(1 << 20, 1, Arc::new(Silent));
    let run = move |directory: &Path| {
        let mut board = Store::open(&directory.join(BOARD), &Context::for_tests())?;
        let request = Request {
            commit_every: Duration::ZERO,
            depth: depth.and_then(NonZeroU64::new),
            band_rows: depth.and(NonZeroU64::new(1)),
            stats: Some(StatsFile::open(
                &directory.join(STATS),
                StatsOptions::new(NonZeroU64::MIN, target),
                &board.info(),
                Arc::new(Silent),
            )?),
            ..Request::to(target)?
        };
        engine::run(&mut board, request, &context).map(drop)
    };
    let (before, csv) =
        (directory_with(&start, edge, interrupted), Some(format!("generation,population\n{rows}")));
    Job { name, before, run: Box::new(run), states, area, csv }
}

pub fn step_in_memory() -> Job {
    step("step in memory", soup(Size::new(70, 30)), Edge::Torus, 65, None, false)
}

/// It first has to give up a pass of another job's, and its lone cells leave blocks to be freed.
pub fn step_in_bands() -> Job {
    let mut start = Matrix::empty(Size::new(70, 48));
    start.stamp(&soup(Size::new(50, 48)), Point::default());
    start.stamp(&Matrix::picture("O"), Point::new(68, 20));
    step("step in bands", start, Edge::Dead, 8, Some(4), true)
}

pub fn grow(depth: Option<u64>) -> Job {
    step("grow", Matrix::picture("OOO O.. .O."), Edge::Grow, 66, depth, false)
}

pub fn place() -> Job {
    let (start, pattern, at) =
        (soup(Size::new(70, 48)), soup(Size::new(20, 20)), Point::new(55, 5));
    let mut end = start.clone();
    end.stamp(&pattern, at);
    let pattern = pattern.to_board(Destination::Scratch, Rule::LIFE, Edge::Dead, BLOCK).unwrap();
    let context = Context::for_tests();
    let run = move |directory: &Path| {
        Store::open(&directory.join(BOARD), &Context::for_tests())?.place(
            &pattern,
            at,
            PlaceMode::Or,
            &context,
        )
    };
    let (before, area) = (directory_with(&start, Edge::Torus, true), start.area());
    Job {
        name: "place",
        before,
        run: Box::new(run),
        states: vec![(0, start), (0, end)],
        area,
        csv: None,
    }
}

/// `new --force`, over an old board or over nothing.
pub fn new(replacing: bool) -> Job {
    let (old, context) = (soup(Size::new(70, 30)), Context::for_tests());
    let area = old.area();
    let create = move |destination: Destination| {
        let header =
            Header { grid: crate::testing::grid(area.size(), BLOCK, Edge::Dead), rule: Rule::LIFE };
        Soup::new(0.5, 7)?.create_board(destination, header, area, &context)
    };
    let end = Matrix::read(&create(Destination::Scratch).unwrap(), area);
    let run = move |directory: &Path| {
        create(Destination::Named(&directory.join(BOARD), Replace::IfIdle))?.publish()
    };
    let before = if replacing { directory_with(&old, Edge::Dead, false) } else { Image::new() };
    Job {
        name: "new",
        before,
        run: Box::new(run),
        states: vec![(0, old), (0, end)],
        area,
        csv: None,
    }
}
