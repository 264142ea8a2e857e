//! What the engine's tests share: a case with its known future, and the ways to step it.

use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use crate::board::{Destination, Store};
use crate::context::{Context, Monitor, Silent};
use crate::engine::team::Team;
use crate::engine::{Outcome, Request, StatsFile, StatsOptions, run};
use crate::geometry::{Edge, Rect, Size};
use crate::kernel::Kernel;
use crate::rule::Rule;
use crate::surface::Joining;
use crate::testing::{Matrix, memory_directory};

/// A starting point, and the reference stepper's account of its future.
pub struct Case {
    pub start: Matrix,
    pub rule: Rule,
    pub joining: Joining,
    pub block: Size,
    pub generations: u64,
    /// Where `end` lies on the board.
    pub area: Rect,
    pub end: Matrix,
    pub populations: Vec<u64>,
}

impl Case {
    pub fn new(
        start: Matrix,
        rule: Rule,
        joining: impl Into<Joining>,
        block: Size,
        generations: u64,
    ) -> Self {
        // A dead edge that life cannot reach is as good as none.
        let joining = joining.into();
        let area = joining.sized(start.size()).unwrap().around(start.area().inflated(generations));
        let mut end = start.within(area);
        let mut populations = vec![start.population()];
        populations.extend(match joining.edge {
            Edge::Grow => end.step(rule, Edge::Dead, generations),
            edge @ (Edge::Dead | Edge::Torus) if joining.shift == 0 => {
                end.step(rule, edge, generations)
            }
            _ => (0..generations)
                .map(|_| {
                    super::borders::step(&mut end, rule, joining);
                    end.population()
                })
                .collect(),
        });
        Self { start, rule, joining, block, generations, area, end, populations }
    }

    pub fn board(&self, destination: Destination) -> Store {
        self.start.to_board(destination, self.rule, self.joining, self.block).unwrap()
    }

    pub fn csv(&self, every: u64) -> String {
        let rows = self.populations.iter().enumerate().step_by(every as usize);
        rows.fold("generation,population\n".into(), |csv, (generation, count)| {
            format!("{csv}{generation},{count}\n")
        })
    }

    /// Steps a scratch board in several random ways, and compares each with the reference.
    pub fn check(&self, ways: usize, random: &mut Rng) {
        for _ in 0..ways {
            let (way, directory) = (Way::random(random), memory_directory());
            let mut board = self.board(Destination::Scratch);
            way.run(&mut board, self.generations, directory.path(), Arc::new(Silent), None);
            self.assert_reached(&board, &way, directory.path());
        }
    }

    #[track_caller]
    pub fn assert_reached(&self, board: &Store, way: &Way, directory: &Path) {
        let Self { start, rule, joining, block, generations, .. } = self;
        let about = format!(
            "{rule} {joining:?}, {generations} generations, blocks of {block}, {way:?}, {start:?}"
        );
        let found = Matrix::read(board, self.area);
        let wrong = self.area.pieces(Size::new(1, 1)).map(Rect::corner).filter(|cell| {
            let (x, y) = ((cell.x - self.area.x) as usize, (cell.y - self.area.y) as usize);
            found.0[y][x] != self.end.0[y][x]
        });
        assert_eq!(
            wrong.take(12).map(|cell| cell.to_string()).collect::<Vec<_>>(),
            [""; 0],
            "{about}"
        );
        assert_eq!(
            (board.info().generation, board.info().population),
            (*generations, self.end.population()),
            "{about}"
        );
        board.verify(&Context::for_tests(), drop).unwrap();
        if let Some(every) = way.stats_every {
            assert_eq!(
                std::fs::read_to_string(directory.join("stats.csv")).unwrap(),
                self.csv(every.get()),
                "{about}"
            );
        }
    }
}

/// Every choice that must make no difference to the result.
#[derive(Clone, Debug)]
pub struct Way {
    pub kernel: Kernel,
    pub threads: usize,
    /// Far below what a user may ask for, so that small boards do not fit.
    pub memory: u64,
    pub depth: Option<NonZeroU64>,
    pub band_rows: Option<NonZeroU64>,
    pub stats_every: Option<NonZeroU64>,
    pub commit_every: Duration,
    pub until_stable: bool,
}

impl Way {
    pub fn random(random: &mut Rng) -> Self {
        let mut one_of = |choices: &[u64]| choices[random.usize(..choices.len())];
        Self {
            threads: one_of(&[1, 2, 3]) as usize,
            memory: one_of(&[0, 0, 2 << 20, 16 << 20]),
            depth: NonZeroU64::new(one_of(&[0, 0, 0, 0, 1, 7, 12, 31, 64, 1000])),
            band_rows: NonZeroU64::new(one_of(&[0, 0, 0, 0, 1, 20, 70, 5000])),
            stats_every: NonZeroU64::new(one_of(&[0, 0, 1, 1, 7, 125])),
            commit_every: Duration::from_secs(one_of(&[0, 60])),
            kernel: random.choice(Kernel::available()).unwrap(),
            until_stable: false,
        }
    }

    pub fn context(&self, board: &Store, monitor: Arc<dyn Monitor>) -> Context {
        let least = 60 * crate::engine::field::Footprint::new(board.grid(), true).whole() as u64;
        Context::with_exactly(self.memory.max(least), self.threads, monitor)
    }

    pub fn run(
        &self,
        board: &mut Store,
        target: u64,
        directory: &Path,
        monitor: Arc<dyn Monitor>,
        team: Option<&Team>,
    ) -> Outcome {
        let Self { kernel, depth, band_rows, commit_every, until_stable, .. } = *self;
        let stats = self.stats_every.map(|every| {
            let (path, options) = (directory.join("stats.csv"), StatsOptions::new(every, u64::MAX));
            StatsFile::open(&path, options, &board.info(), Arc::new(Silent)).unwrap()
        });
        let request = Request {
            target,
            kernel,
            commit_every,
            depth,
            band_rows,
            until_stable,
            stats,
            snapshots: None,
            team,
        };
        run(board, request, &self.context(board, monitor)).unwrap()
    }
}

pub fn small_block(random: &mut Rng) -> Size {
    Size::new(64 * random.u64(1..=3), random.choice([3, 16, 33, 64, 100]).unwrap())
}

pub fn bounded_edge(random: &mut Rng) -> Edge {
    if random.bool() { Edge::Dead } else { Edge::Torus }
}
