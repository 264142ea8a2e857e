//! What the engine's tests share: a case with its known future, and the ways to step it.

use std::collections::VecDeque;
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fastrand::Rng;

use crate::cells::{Edge, Joining, Point, Rect, Size};
use crate::context::{Context, Monitor, Silent};
use crate::engine::team::Team;
use crate::engine::{Clock, Engine, Outcome, Request, RuleStepper, run};
use crate::jobs::stats::{Column, Schedule, StatsFile, StatsWriter};
use crate::kernel::Kernel;
use crate::rule::{Chance, Rule};
use crate::store::{Destination, Store};
use crate::testing::{Matrix, memory_directory};

/// A starting point, and the reference stepper's account of its future.
pub struct Case {
    pub start: Matrix,
    pub rule: Rule,
    pub chance: Option<Chance>,
    pub joining: Joining,
    pub block: Size,
    pub generations: u64,
    /// The rectangle of the board that `end` covers.
    pub area: Rect,
    pub end: Matrix,
    pub populations: Vec<u64>,
    measures: OnceLock<Vec<[String; 4]>>,
}

impl Case {
    pub fn new(
        start: Matrix,
        rule: Rule,
        joining: impl Into<Joining>,
        block: Size,
        generations: u64,
    ) -> Self {
        Self::by_chance(None, start, rule, joining, block, generations)
    }

    pub fn by_chance(
        chance: Option<Chance>,
        start: Matrix,
        rule: Rule,
        joining: impl Into<Joining>,
        block: Size,
        generations: u64,
    ) -> Self {
        let joining = joining.into();
        let area = reach(&start, joining, rule.reach(generations));
        let mut end = start.within(area);
        let mut populations = vec![start.population()];
        populations.extend((0..generations).map(|generation| {
            advance_by_chance(chance, generation, area, &mut end, rule, joining);
            end.population()
        }));
        Self {
            start,
            rule,
            chance,
            joining,
            block,
            generations,
            area,
            end,
            populations,
            measures: OnceLock::new(),
        }
    }

    pub fn board(&self, destination: Destination) -> Store {
        self.start.to_board(destination, self.rule, self.joining, self.block).unwrap()
    }

    /// Returns what the statistics file should hold, measured cell by cell.
    pub fn table(&self, schedule: &Schedule, columns: &[Column]) -> String {
        let name = |column: &Column| format!(",{column}").replace("bbox", "x,y,width,height");
        let mut csv =
            format!("generation,population{}\n", columns.iter().map(name).collect::<String>());
        let has_row = |generation: u64| match schedule {
            Schedule::Every(every) => generation.is_multiple_of(*every),
            Schedule::At(listed) => listed.contains(&generation),
            Schedule::Logarithmic => {
                [0, self.generations].contains(&generation)
                    || schedule.times().unwrap().contains(generation)
            }
        };
        let rows = self.populations.iter().enumerate().filter(|(at, _)| has_row(*at as u64));
        for (generation, population) in rows {
            csv += &format!("{generation},{population}");
            for &column in columns {
                csv += &format!(
                    ",{}",
                    self.measures.get_or_init(|| self.measure())[generation][column as usize]
                );
            }
            csv += "\n";
        }
        csv
    }

    /// Returns the births, the deaths, the active cells and the bounding box of each generation.
    fn measure(&self) -> Vec<[String; 4]> {
        let area = reach(&self.start, self.joining, self.rule.reach(self.generations + 6));
        let mut states = VecDeque::new();
        states.push_back(self.start.within(area));
        let only_in = |a: &Matrix, b: &Matrix| {
            a.0.iter()
                .flatten()
                .zip(b.0.iter().flatten())
                .filter(|&(&a, &b)| a != 0 && b == 0)
                .count()
        };
        let row = |generation| {
            while states.len() < 7 {
                let mut next = states[states.len() - 1].clone();
                advance_by_chance(
                    self.chance,
                    generation + states.len() as u64 - 1,
                    area,
                    &mut next,
                    self.rule,
                    self.joining,
                );
                states.push_back(next);
            }
            let now = states.pop_front().unwrap();
            let cells =
                now.live_cells().map(|cell| Rect::new(cell.x + area.x, cell.y + area.y, 1, 1));
            let active = now
                .0
                .iter()
                .flatten()
                .zip(states[5].0.iter().flatten())
                .filter(|(a, b)| a != b)
                .count();
            let [births, deaths, active] =
                [only_in(&states[0], &now), only_in(&now, &states[0]), active]
                    .map(|it| it.to_string());
            [births, deaths, active, cells.fold(Rect::default(), Rect::union).to_string()]
        };
        (0..=self.generations).map(row).collect()
    }

    /// Steps a scratch board in several random ways, and compares each with the reference.
    pub fn check(&self, ways: usize, random: &mut Rng) {
        for _ in 0..ways {
            let way = Way { chance: self.chance, ..Way::random(random) };
            let directory = memory_directory();
            let mut board = self.board(Destination::Scratch);
            way.run(&mut board, self.generations, directory.path(), Arc::new(Silent), None);
            self.assert_reached(&board, &way, directory.path());
        }
    }

    /// Checks that `board` is sound and is the end of the case. If `way` keeps statistics, it also
    /// checks their file in `directory`.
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
        crate::store::verify(board, &Context::for_tests(), drop).unwrap();
        if let Some(schedule) = &way.schedule {
            assert_eq!(
                std::fs::read_to_string(directory.join("stats.csv")).unwrap(),
                self.table(schedule, &way.columns),
                "{about}"
            );
        }
    }
}

/// Returns the part of the board that life can reach from `start` in so many `generations`. The
/// reference steps that part with dead edges in place of the sides that have no end.
pub fn reach(start: &Matrix, joining: Joining, generations: u64) -> Rect {
    joining.sized(start.size()).unwrap().around(start.area().inflated(generations))
}

/// Advances `cells` by one generation of the reference stepper, as from generation 0.
pub fn advance(cells: &mut Matrix, rule: Rule, joining: Joining) {
    advance_from(0, cells, rule, joining);
}

/// Steps `cells`, which are `area` of the board, on from `generation`.
fn advance_by_chance(
    chance: Option<Chance>,
    generation: u64,
    area: Rect,
    cells: &mut Matrix,
    rule: Rule,
    joining: Joining,
) {
    let Some(chance) = chance else { return advance_from(generation, cells, rule, joining) };
    let old = cells.clone();
    advance_from(generation, cells, rule, joining);
    crate::testing::chance::apply(chance, generation, area.corner(), &old, cells);
}

/// Steps `cells` on from `generation`, which matters under a rule whose background flashes.
fn advance_from(generation: u64, cells: &mut Matrix, rule: Rule, joining: Joining) {
    let rule = Rule::new(rule.family_at(generation), rule.states());
    match joining.edge {
        Edge::Grow => _ = cells.step(rule, Edge::Dead, 1),
        edge @ (Edge::Dead | Edge::Torus) if joining.shift == 0 => _ = cells.step(rule, edge, 1),
        _ => super::borders::step(cells, rule, joining),
    }
}

/// Every choice that must make no difference to the result, and the case's `chance`, which does.
#[derive(Clone, Debug)]
pub struct Way {
    pub chance: Option<Chance>,
    pub engine: Engine,
    pub kernel: Kernel,
    pub threads: usize,
    /// The memory budget. It is far below what a user may ask for, so that small boards do not fit.
    pub memory: u64,
    pub depth: Option<NonZeroU64>,
    pub band_rows: Option<NonZeroU64>,
    pub schedule: Option<Schedule>,
    pub columns: Vec<Column>,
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
            commit_every: Duration::from_secs(one_of(&[0, 60])),
            schedule: random_schedule(random),
            kernel: random.choice(Kernel::available()).unwrap(),
            columns: random_columns(random),
            until_stable: false,
            chance: None,
            engine: Engine::Bands,
        }
    }

    /// Returns a context with this way's threads and memory. The memory is raised if `board` could
    /// not be stepped in it at all.
    pub fn context(&self, board: &Store, monitor: Arc<dyn Monitor>) -> Context {
        let measures = Column::measures(&self.columns, NonZeroU64::MIN.into());
        let footprint = RuleStepper::new(self.kernel, board.info().rule, self.chance)
            .footprint(board.grid(), Some(&measures));
        // The halo of a wide range covers many small blocks.
        let halo = board.grid().most_blocks_under(
            Rect::at(Point::default(), board.grid().block_size())
                .inflated(board.info().rule.reach(7))
                .size(),
        );
        let least = (60 + if board.info().rule.range() > 1 { 2 * halo } else { 0 })
            * footprint.whole() as u64;
        Context::with_exactly(self.memory.max(least), self.threads, monitor)
    }

    /// Steps `board` to `target` in this way. Any statistics go to `stats.csv` in `directory`.
    pub fn run(
        &self,
        board: &mut Store,
        target: u64,
        directory: &Path,
        monitor: Arc<dyn Monitor>,
        team: Option<&Team>,
    ) -> Outcome {
        let Self { kernel, depth, band_rows, commit_every, until_stable, .. } = *self;
        let mut stats = self.schedule.clone().map(|schedule| {
            let file = StatsFile::new(directory.join("stats.csv"));
            let file = file.columns(&self.columns).every(schedule);
            StatsWriter::open(&file, board, Arc::new(Silent)).unwrap()
        });
        let request = Request {
            target,
            chance: self.chance,
            engine: self.engine,
            kernel,
            commit_every,
            depth,
            band_rows,
            until_stable,
            observers: stats.iter_mut().map(|stats| stats as _).collect(),
            clock: Clock::fake(),
            team,
        };
        run(board, request, &self.context(board, monitor)).unwrap()
    }
}

/// Returns no further columns of statistics half of the time, and otherwise some in any order.
fn random_columns(random: &mut Rng) -> Vec<Column> {
    if random.bool() {
        return Vec::new();
    }
    let count = random.usize(1..=4);
    random.choose_multiple([Column::Births, Column::Deaths, Column::Active, Column::Bbox], count)
}

/// Returns no schedule, or one of any kind. A list has neighbours, repeats and long gaps.
pub fn random_schedule(random: &mut Rng) -> Option<Schedule> {
    Some(match random.u8(..8) {
        0 | 1 => return None,
        2 | 3 => Schedule::Every(1),
        4 => Schedule::Every(7),
        5 => Schedule::Every(125),
        6 => Schedule::Logarithmic,
        _ => {
            let limits = [3, 3, 12, 12, 12, 70, 70, 70, 70, 330, 330, 330];
            Schedule::At(limits.map(|limit| random.u64(..=limit)).into())
        }
    })
}

pub fn small_block(random: &mut Rng) -> Size {
    Size::new(64 * random.u64(1..=3), random.choice([3, 16, 33, 64, 100]).unwrap())
}

pub fn bounded_edge(random: &mut Rng) -> Edge {
    if random.bool() { Edge::Dead } else { Edge::Torus }
}
