//! The jobs that the simulation interrupts, each with the states that it may leave its board in.

use std::ffi::OsStr;
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;

use super::disk::{Image, read_image, write_image};
use crate::cells::{Edge, Point, Rect, Size};
use crate::context::{Context, Silent};
use crate::edit::{PlaceMode, Soup};
use crate::engine::team::Team;
use crate::engine::tests::team::with_team;
use crate::engine::{self, Clock, Request};
use crate::error::Result;
use crate::files::Replace;
use crate::jobs::stats::{StatsFile, StatsWriter};
use crate::objects::settle::{self, Hints, SearchSettings};
use crate::rule::{Chance, Rule};
use crate::store::tests::{MIXED_BLOCK, golden, mixed_cells};
use crate::store::{Destination, Header, Info, Notes, Snapshot, Store};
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
    /// The contents of the statistics file once the job is finished.
    pub csv: Option<String>,
}

fn soup(size: Size) -> Matrix {
    Matrix::random(size, 0.35, &mut Rng::with_seed(1))
}

/// Returns a directory with a board of these cells.
fn directory_with(cells: &Matrix, edge: Edge, block: Size) -> Image {
    directory_under(Rule::LIFE, cells, edge, block)
}

/// Returns a directory with a board of these cells and this rule.
fn directory_under(rule: Rule, cells: &Matrix, edge: Edge, block: Size) -> Image {
    let directory = memory_directory();
    let path = directory.path().join(BOARD);
    cells.to_board(Destination::Named(&path, Replace::Never), rule, edge, block).unwrap();
    read_image(directory.path())
}

/// Returns the directory as it is once a job has left a pass half done.
fn interrupted(image: Image) -> Image {
    let directory = memory_directory();
    write_image(&image, directory.path());
    let context = Context::with_exactly(1 << 20, 1, StopAfter::questions(1));
    let mut board = Store::open(&directory.path().join(BOARD), &context).unwrap();
    let request =
        Request { band_rows: NonZeroU64::new(1), clock: Clock::fake(), ..Request::to(9).unwrap() };
    engine::run(&mut board, request, &context).unwrap();
    assert!(board.unfinished_pass().is_some());
    read_image(directory.path())
}

/// The settings of a step that writes statistics. The step always commits as often as it can.
#[derive(Clone, Copy, Default)]
struct Step {
    generations: u64,
    /// Setting this makes the step use bands.
    depth: Option<u64>,
    /// The number of processes beside the leader.
    members: usize,
    /// Whether a reader holds the first commit throughout.
    has_reader: bool,
    chance: Option<Chance>,
}

impl Step {
    /// Returns the job on the board in `before`, which may hold several copies of what is in
    /// `area`.
    fn on(self, name: &'static str, before: Image, area: Option<Rect>) -> Job {
        let directory = memory_directory();
        write_image(&before, directory.path());
        let board = Snapshot::open(&directory.path().join(BOARD), &Silent).unwrap();
        let Info { rule, edge, generation: first, population, .. } = board.info();
        let margin = if edge == Edge::Grow { rule.reach(self.generations) } else { 0 };
        let area = area.unwrap_or(board.view().inflated(margin));

        let mut cells = Matrix::read(&board, area);
        let target = first + self.generations;
        let copies = population / cells.population();
        let mut states = vec![(first, cells.clone())];
        for generation in first + 1..=target {
            let old = cells.clone();
            cells.step_from(
                rule,
                if edge == Edge::Grow { Edge::Dead } else { edge },
                generation - 1,
                1,
            );
            if let Some(chance) = self.chance {
                crate::testing::chance::apply(
                    chance,
                    generation - 1,
                    area.corner(),
                    &old,
                    &mut cells,
                );
            }
            states.push((generation, cells.clone()));
        }
        let row = |(generation, cells): &(u64, Matrix)| {
            format!("{generation},{}\n", copies * cells.population())
        };
        let csv = format!("generation,population\n{}", states.iter().map(row).collect::<String>());

        let context = Context::with_exactly(1 << 20, 1, Arc::new(Silent));
        let run = move |directory: &Path| {
            let open = || Snapshot::open(&directory.join(BOARD), &Silent).unwrap();
            let reader =
                self.has_reader.then(open).map(|board| (Matrix::read(&board, area), board));
            let result = with_team(1 + self.members, &context, |team| {
                self.run(directory, target, team, &context)
            });
            if let Some((cells, reader)) = reader {
                assert_eq!(Matrix::read(&reader, area), cells, "{name}: the reader's cells");
            }
            result
        };
        Job { name, before, run: Box::new(run), states, area, csv: Some(csv) }
    }

    fn run(self, directory: &Path, target: u64, team: &Team, context: &Context) -> Result<()> {
        let mut board = Store::open(&directory.join(BOARD), context)?;
        if self.members > 0 {
            team.enlist(&mut board)?;
        }
        let file = StatsFile::new(directory.join(STATS));
        let mut stats = StatsWriter::open(&file, &board, Arc::new(Silent))?;
        let request = Request {
            chance: self.chance,
            commit_every: Duration::ZERO,
            depth: self.depth.and_then(NonZeroU64::new),
            band_rows: self.depth.and(NonZeroU64::new(1)),
            observers: vec![&mut stats],
            team: Some(team),
            clock: Clock::fake(),
            ..Request::to(target)?
        };
        engine::run(&mut board, request, context).map(drop)
    }
}

fn in_memory(generations: u64) -> Step {
    Step { generations, ..Step::default() }
}

fn in_bands(generations: u64, depth: u64) -> Step {
    Step { generations, depth: Some(depth), ..Step::default() }
}

fn small_torus() -> Image {
    directory_with(&soup(Size::new(70, 30)), Edge::Torus, BLOCK)
}

fn of_version_1(name: &str) -> Image {
    Image::from([(BOARD.into(), golden(name))])
}

pub fn step_in_memory() -> Job {
    in_memory(65).on("step in memory", small_torus(), None)
}

/// This job first has to give up a pass of another job's, and its lone cell leaves a block to be
/// freed.
pub fn step_in_bands() -> Job {
    let mut start = Matrix::empty(Size::new(70, 48));
    start.stamp(&soup(Size::new(50, 48)), Point::default());
    start.stamp(&Matrix::picture("O"), Point::new(68, 20));
    let before = interrupted(directory_with(&start, Edge::Dead, BLOCK));
    in_bands(8, 4).on("step in bands", before, None)
}

/// No pass commits this job's only row, so a separate commit must do that, beside another job's
/// unfinished pass.
pub fn record_without_a_pass() -> Job {
    let before = interrupted(directory_with(&soup(Size::new(70, 48)), Edge::Torus, BLOCK));
    in_memory(0).on("record without a pass", before, None)
}

/// This job's board has packed, inline and raw blocks.
pub fn step_mixed_blocks() -> Job {
    in_bands(2, 1).on(
        "mixed blocks",
        directory_with(&mixed_cells(), Edge::Torus, MIXED_BLOCK),
        None,
    )
}

pub fn grow(depth: Option<u64>) -> Job {
    let before = directory_with(&Matrix::picture("OOO O.. .O."), Edge::Grow, BLOCK);
    Step { depth, ..in_memory(14) }.on("grow", before, None)
}

pub fn step_generations() -> Job {
    let start = soup(Size::new(70, 20)).aged(4, &mut Rng::with_seed(2));
    let before = directory_under("345/2/4".parse().unwrap(), &start, Edge::Torus, BLOCK);
    in_bands(3, 2).on("Generations", before, None)
}

pub fn step_larger_than_life() -> Job {
    let rule = "R2,C3,M1,S5..10,B6..8,NM".parse().unwrap();
    let before = directory_under(rule, &soup(Size::new(60, 20)), Edge::Dead, BLOCK);
    in_bands(3, 2).on("Larger than Life", before, None)
}

/// The second pass starts from an odd generation, at which the background is alive.
pub fn step_b0_on_the_plane() -> Job {
    let rule = "B03/S23".parse::<Rule>().unwrap().relative();
    let before = directory_under(rule, &Matrix::picture("OOO O.. .O."), Edge::Grow, BLOCK);
    in_bands(2, 1).on("B0 on the plane", before, None)
}

/// This job first has to give up the pass of an ordinary job.
pub fn step_by_chance() -> Job {
    let before = interrupted(directory_with(&soup(Size::new(60, 40)), Edge::Torus, BLOCK));
    let chance = Some(Chance { noise: 0.005, synchrony: 0.9, seed: 1 });
    Step { chance, ..in_bands(3, 2) }.on("by chance", before, None)
}

pub fn upgrade() -> Job {
    in_bands(3, 1).on("upgrade", of_version_1("v1-torus"), None)
}

/// The board is four acorns in a long strip.
pub fn upgrade_with_unfinished_pass() -> Job {
    let before = of_version_1("v1-unfinished");
    let first_acorn = Rect::new(30, 0, 30, 20);
    in_memory(1).on("upgrade with an unfinished pass", before, Some(first_acorn))
}

/// The notes take the pages that the old table was in.
pub fn upgrade_for_long_notes() -> Job {
    let run = |directory: &Path| {
        let mut board = Store::open(&directory.join(BOARD), &Context::for_tests())?;
        let facts = board.facts();
        let mut transaction = board.begin()?;
        transaction.set_notes(&Notes { name: "long".repeat(6000), comments: Vec::new() })?;
        transaction.commit(facts)
    };
    let no_step = in_memory(0).on("upgrade for long notes", of_version_1("v1-torus"), None);
    Job { run: Box::new(run), csv: None, ..no_step }
}

/// Later passes reuse the pages of earlier ones, but not those of the reader.
pub fn step_beside_a_reader() -> Job {
    Step { has_reader: true, ..in_bands(4, 1) }.on("reader", small_torus(), None)
}

pub fn upgrade_beside_a_reader() -> Job {
    let step = Step { has_reader: true, ..in_bands(3, 1) };
    step.on("upgrade with a reader", of_version_1("v1-torus"), None)
}

/// Most blocks die at once, so the rest is moved to the front and the file is cut.
pub fn give_space_back() -> Job {
    let mut start = Matrix(vec![vec![1; 64]; 16 * 90]);
    start.0.splice(..32, soup(Size::new(64, 32)).0);
    in_memory(1).on("give space back", directory_with(&start, Edge::Torus, BLOCK), None)
}

pub fn step_as_a_team() -> Job {
    let before = directory_with(&soup(Size::new(64, 80)), Edge::Torus, BLOCK);
    Step { members: 2, ..in_bands(4, 2) }.on("team", before, None)
}

/// This job's board has damage in its header, its first slot and a copy of its index.
pub fn mend() -> Job {
    let mut before = small_torus();
    let bytes = before.get_mut(OsStr::new(BOARD)).unwrap();
    [0, 1, 11].into_iter().for_each(|page| bytes[page * 4096] ^= 1);
    in_memory(1).on("mend", before, None)
}

/// The board ends with period 15, so the search has to look ahead and go back. Every try must give
/// the same result.
pub fn settle() -> Job {
    const LIFESPAN: u64 = 2;
    let mut cells = Matrix::empty(Size::new(70, 30));
    cells.stamp(&Matrix::picture("OOOOOOOOOO"), Point::new(55, 14));
    let before = directory_with(&cells, Edge::Torus, BLOCK);
    let area = cells.area();
    let mut states = Vec::new();
    for generation in 0..250 {
        states.push((generation, cells.clone()));
        cells.step(Rule::LIFE, Edge::Torus, 1);
    }
    states.push(states[LIFESPAN.next_multiple_of(6) as usize].clone());

    let context = Context::with_exactly(1 << 20, 1, Arc::new(Silent));
    let run = move |directory: &Path| {
        let mut board = Store::open(&directory.join(BOARD), &context)?;
        let settings = SearchSettings {
            commit_every: Duration::ZERO,
            is_reported_later: true,
            ..SearchSettings::within(1000)
        };
        let found = settle::settle(&mut board, settings, &mut Hints::default(), &context)?;
        assert_eq!(found.map(|found| (found.lifespan, found.period)), Some((LIFESPAN, 15)));
        Ok(())
    };
    Job { name: "settle", before, run: Box::new(run), states, area, csv: None }
}

pub fn place() -> Job {
    let start = soup(Size::new(70, 48));
    let pattern = soup(Size::new(20, 20));
    let at = Point::new(55, 5);
    let mut end = start.clone();
    end.stamp(&pattern, at);
    let pattern = pattern.to_board(Destination::Scratch, Rule::LIFE, Edge::Dead, BLOCK).unwrap();
    let context = Context::for_tests();
    let run = move |directory: &Path| {
        crate::edit::place(
            &mut Store::open(&directory.join(BOARD), &Context::for_tests())?,
            &pattern,
            at,
            Default::default(),
            PlaceMode::Or,
            &context,
        )
    };
    let before = interrupted(directory_with(&start, Edge::Torus, BLOCK));
    let area = start.area();
    Job {
        name: "place",
        before,
        run: Box::new(run),
        states: vec![(0, start), (0, end)],
        area,
        csv: None,
    }
}

/// This job creates a board by force, over an old board or over nothing.
pub fn new(replacing: bool) -> Job {
    let old = soup(Size::new(70, 30));
    let context = Context::for_tests();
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
    let before = if replacing { directory_with(&old, Edge::Dead, BLOCK) } else { Image::new() };
    Job {
        name: "new",
        before,
        run: Box::new(run),
        states: vec![(0, old), (0, end)],
        area,
        csv: None,
    }
}
