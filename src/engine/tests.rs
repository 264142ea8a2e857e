//! The engine against the reference stepper, however the work is divided, skipped or interrupted.

use std::num::NonZeroU64;
use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use fastrand::Rng;

use super::team::{Link, Team, serve};
use super::{Outcome, Request, StatsFile, run};
use crate::board::{BoardFile, Destination};
use crate::context::{Context, Monitor, Silent};
use crate::files::{Access, Replace};
use crate::geometry::{Edge, Point, Rect, Size};
use crate::kernel::{Kernel, TILE_CORE};
use crate::rule::Rule;
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule};

const GLIDER: &str = ".O. ..O OOO";
const SPACESHIP: &str = ".O..O O.... O...O OOOO.";
const BLINKER: &str = "OOO";
/// Still lifes, and what becomes oscillators of periods 2, 2, 3, 8 and 15.
const ASH: [&str; 7] = [
    "OO OO",
    ".OO. O..O .OO.",
    BLINKER,
    "OO.. OO.. ..OO ..OO",
    "O.O.O O...O O...O O...O O.O.O",
    "OOO... OOO... OOO... ...OOO ...OOO ...OOO",
    "OOOOOOOOOO",
];

/// A starting point, and the reference stepper's account of its future.
struct Case {
    start: Matrix,
    rule: Rule,
    edge: Edge,
    block: Size,
    generations: u64,
    /// Where `end` lies on the board.
    area: Rect,
    end: Matrix,
    populations: Vec<u64>,
}

impl Case {
    fn new(start: Matrix, rule: Rule, edge: Edge, block: Size, generations: u64) -> Self {
        // A dead edge that life cannot reach is as good as none.
        let area = start.area().inflated(if edge == Edge::Grow { generations } else { 0 });
        let mut end = start.within(area);
        let mut populations = vec![start.population()];
        populations.extend(end.step(
            rule,
            if edge == Edge::Grow { Edge::Dead } else { edge },
            generations,
        ));
        Self { start, rule, edge, block, generations, area, end, populations }
    }

    fn board(&self, destination: Destination) -> BoardFile {
        self.start.to_board(destination, self.rule, self.edge, self.block).unwrap()
    }

    fn csv(&self, every: u64) -> String {
        let rows = self.populations.iter().enumerate().step_by(every as usize);
        rows.fold("generation,population\n".into(), |csv, (generation, count)| {
            format!("{csv}{generation},{count}\n")
        })
    }

    /// Steps a scratch board in several random ways, and compares each with the reference.
    fn check(&self, ways: usize, random: &mut Rng) {
        for _ in 0..ways {
            let (way, directory) = (Way::random(random), memory_directory());
            let mut board = self.board(Destination::Scratch);
            way.run(&mut board, self.generations, directory.path(), Arc::new(Silent), None);
            self.assert_reached(&board, &way, directory.path());
        }
    }

    #[track_caller]
    fn assert_reached(&self, board: &BoardFile, way: &Way, directory: &Path) {
        let Self { start, rule, edge, block, generations, .. } = self;
        let about = format!(
            "{rule} {edge}, {generations} generations, blocks of {block}, {way:?}, {start:?}"
        );
        assert_eq!(Matrix::read(board, self.area), self.end, "{about}");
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
struct Way {
    kernel: Kernel,
    threads: usize,
    /// Far below what a user may ask for, so that small boards do not fit.
    memory: u64,
    depth: Option<NonZeroU64>,
    band_rows: Option<NonZeroU64>,
    stats_every: Option<NonZeroU64>,
    commit_every: Duration,
    until_stable: bool,
}

impl Way {
    fn random(random: &mut Rng) -> Self {
        let mut one_of = |choices: &[u64]| choices[random.usize(..choices.len())];
        Self {
            threads: one_of(&[1, 2, 3]) as usize,
            memory: one_of(&[400 << 10, 1 << 20, 8 << 20]),
            depth: NonZeroU64::new(one_of(&[0, 0, 0, 0, 1, 7, 12, 31, 64, 1000])),
            band_rows: NonZeroU64::new(one_of(&[0, 0, 0, 0, 1, 20, 70, 5000])),
            stats_every: NonZeroU64::new(one_of(&[0, 0, 1, 1, 7, 125])),
            commit_every: Duration::from_secs(one_of(&[0, 60])),
            kernel: random.choice(Kernel::available()).unwrap(),
            until_stable: false,
        }
    }

    fn context(&self, board: &BoardFile, monitor: Arc<dyn Monitor>) -> Context {
        let least = 80 * board.grid().block_bytes() as u64;
        Context::with_exactly(self.memory.max(least), self.threads, monitor)
    }

    fn run(
        &self,
        board: &mut BoardFile,
        target: u64,
        directory: &Path,
        monitor: Arc<dyn Monitor>,
        team: Option<&Team>,
    ) -> Outcome {
        let Self { kernel, depth, band_rows, commit_every, until_stable, .. } = *self;
        let stats = self.stats_every.map(|every| {
            StatsFile::open(&directory.join("stats.csv"), every, &board.info(), &Silent).unwrap()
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

fn small_block(random: &mut Rng) -> Size {
    Size::new(64 * random.u64(1..=3), random.choice([3, 16, 33, 64, 100]).unwrap())
}

fn bounded_edge(random: &mut Rng) -> Edge {
    if random.bool() { Edge::Dead } else { Edge::Torus }
}

#[test]
fn tiny_boards_match_the_reference() {
    let mut random = Rng::with_seed(1);
    for (width, height) in (1..=5).flat_map(|width| (1..=5).map(move |height| (width, height))) {
        for edge in [Edge::Dead, Edge::Torus] {
            let start = Matrix::random(Size::new(width, height), 0.5, &mut random);
            Case::new(
                start,
                random_rule(&mut random),
                edge,
                Size::new(64, height),
                random.u64(1..70),
            )
            .check(2, &mut random);
        }
    }
}

#[test]
fn soups_match_the_reference_however_they_are_divided() {
    let mut random = Rng::with_seed(2);
    for width in
        [31, 32, 33, 63, 64, 65, 127, 128, 129, 191, 193, 255, 256, 257, 449, 513].repeat(3)
    {
        let start =
            Matrix::random(Size::new(width, random.u64(1..=20_000 / width)), 0.35, &mut random);
        let (rule, edge, block) =
            (random_rule(&mut random), bounded_edge(&mut random), small_block(&mut random));
        Case::new(start, rule, edge, block, random.u64(1..140)).check(4, &mut random);
    }
}

#[test]
fn boards_around_the_standard_block_and_thin_boards_match_the_reference() {
    let mut random = Rng::with_seed(3);
    for (width, height) in [
        (959, 9),
        (960, 3),
        (961, 20),
        (1921, 2),
        (9, 1023),
        (3, 1024),
        (20, 1025),
        (70, 2049),
        (961, 1025),
    ] {
        for edge in [Edge::Dead, Edge::Torus] {
            let start = Matrix::random(Size::new(width, height), 0.35, &mut random);
            let generations = if width * height > 500_000 { 3 } else { 45 };
            let mut case = Case::new(start, random_rule(&mut random), edge, TILE_CORE, generations);
            case.check(2, &mut random);
            // These are the long blocks, of several tiles each, that such a board really gets.
            case.block = crate::board::Grid::covering(case.area, edge).unwrap().block_size();
            case.check(2, &mut random);
        }
    }
}

/// Ash on the corners of patches and blocks, and spaceships heading every way.
fn ash_and_spaceships(size: Size, random: &mut Rng) -> Matrix {
    let mut matrix = Matrix::empty(size);
    for pattern in ASH.into_iter().chain([GLIDER, GLIDER, SPACESHIP]) {
        let mut near_corner = |side: u64| random.i64(0..=side as i64 / 32) * 32 - random.i64(0..6);
        let at = Point::new(near_corner(size.width), near_corner(size.height));
        if random.u8(..3) > 0 {
            matrix.stamp(&Matrix::picture(pattern).oriented(random.u8(..8)), at);
        }
    }
    matrix
}

#[test]
fn skipping_matches_the_reference() {
    let mut random = Rng::with_seed(4);
    for round in 0..36 {
        let start =
            ash_and_spaceships(Size::new(random.u64(100..260), random.u64(70..200)), &mut random);
        let rule = ["B3/S23", "B3/S23", "B36/S23", "B38/S238"][round % 4].parse().unwrap();
        let block = if round % 3 == 0 { Size::new(320, 256) } else { small_block(&mut random) };
        Case::new(start, rule, bounded_edge(&mut random), block, random.u64(150..330))
            .check(5, &mut random);
    }
}

#[test]
fn spaceships_from_every_direction_wake_settled_regions_across_seams() {
    let mut random = Rng::with_seed(5);
    for (ship, way) in
        [GLIDER, SPACESHIP].into_iter().flat_map(|ship| (0..8).map(move |way| (ship, way)))
    {
        let mut start = Matrix::empty(Size::new(133, 131));
        // A ring of blinkers around the torus's corner, with the ship at its centre.
        for (x, y) in (-48..=48)
            .step_by(6)
            .flat_map(|along| [(along, -48), (along, 48), (-48, along), (48, along)])
        {
            start.stamp(&Matrix::picture(BLINKER), Point::new(x, y));
        }
        start.stamp(&Matrix::picture(ship).oriented(way), Point::new(-2, -2));
        Case::new(start, Rule::LIFE, Edge::Torus, Size::new(128, 64), 251).check(3, &mut random);
    }
}

#[test]
fn growing_boards_match_the_reference() {
    let mut random = Rng::with_seed(6);
    for round in 0..16 {
        // Seeds spreads at the speed of light, which leaves no slack.
        let rule = ["B3/S23", "B3/S23", "B2/S", "B1/S1"][round % 4].parse().unwrap();
        let start = ash_and_spaceships(Size::new(64, 40), &mut random);
        let block = Size::new(64, random.choice([16, 40]).unwrap());
        Case::new(start, rule, Edge::Grow, block, random.u64(60..130)).check(5, &mut random);
    }
}

#[test]
fn a_settled_board_takes_no_time_and_is_not_rewritten() {
    let mut start = Matrix::empty(Size::new(200, 100));
    start.stamp(&Matrix::picture(BLINKER), Point::new(63, 31));
    let mut board =
        start.to_board(Destination::Scratch, Rule::LIFE, Edge::Torus, Size::new(64, 32)).unwrap();
    let blocks =
        |board: &BoardFile| board.live_blocks(start.area()).map(Result::unwrap).collect::<Vec<_>>();
    let before = blocks(&board);
    super::advance(&mut board, 1 << 50, &Context::for_tests()).unwrap();
    assert_eq!(blocks(&board), before);
    super::advance(&mut board, 1, &Context::for_tests()).unwrap();
    start.step(Rule::LIFE, Edge::Torus, 1);
    assert_eq!(Matrix::read(&board, start.area()), start);
}

#[test]
fn until_stable_finds_the_least_period_at_a_fixed_generation() {
    let mut random = Rng::with_seed(7);
    let cases = [
        (&["OO OO"][..], 100, Edge::Dead, "B3/S23", Some((0, 1))),
        (&["......O. OO...... .O...OOO"], 100, Edge::Grow, "B3/S23", Some((180, 1))),
        (&[BLINKER, ASH[4]], 130, Edge::Dead, "B3/S23", Some((60, 6))),
        (&[ASH[5], ASH[6]], 130, Edge::Torus, "B3/S23", Some((60, 120))),
        (&[GLIDER], 29, Edge::Torus, "B3/S23", Some((0, 116))),
        (&[GLIDER], 31, Edge::Torus, "B3/S23", None),
        (&[BLINKER, GLIDER], 130, Edge::Grow, "B3/S23", None),
        (&[], 70, Edge::Torus, "B0/S", Some((0, 2))),
    ];
    for (patterns, side, edge, rule, expected) in cases {
        let mut start = Matrix::empty(Size::new(side, side));
        for (place, pattern) in (1..).zip(patterns) {
            start.stamp(&Matrix::picture(pattern), Point::new(place * 62 - 30, place * 62 - 30));
        }
        for _ in 0..5 {
            let (way, directory) =
                (Way { until_stable: true, ..Way::random(&mut random) }, memory_directory());
            let mut board = start
                .to_board(Destination::Scratch, rule.parse().unwrap(), edge, Size::new(64, 64))
                .unwrap();
            let outcome = way.run(&mut board, 250, directory.path(), Arc::new(Silent), None);
            assert_eq!(
                outcome.period.map(|period| (board.info().generation, period)),
                expected,
                "{patterns:?} {way:?}"
            );
        }
    }
}

#[test]
fn a_job_stopped_again_and_again_goes_on_in_any_other_way() {
    let (mut random, mut resumed_passes) = (Rng::with_seed(8), 0);
    for edge in [Edge::Dead, Edge::Torus, Edge::Grow].repeat(4) {
        let start = Matrix::random(Size::new(700, 130), 0.35, &mut random);
        let (case, directory) =
            (Case::new(start, Rule::LIFE, edge, Size::new(64, 16), 70), memory_directory());
        let (path, stats_every) =
            (directory.path().join("a.board"), Way::random(&mut random).stats_every);
        drop(case.board(Destination::Named(&path, Replace::Never)));
        loop {
            let way = Way { stats_every, ..Way::random(&mut random) };
            let mut board = BoardFile::open(&path, Access::Write, &Silent).unwrap();
            resumed_passes += u32::from(board.unfinished_pass().is_some());
            let monitor = StopAfter::questions(random.i64(1..8));
            if !way.run(&mut board, case.generations, directory.path(), monitor, None).stopped {
                break case.assert_reached(&board, &way, directory.path());
            }
            board.verify(&Context::for_tests(), drop).unwrap();
        }
    }
    assert!(resumed_passes > 20, "only {resumed_passes} stops fell inside a pass");
}

/// A team of threads. Each holds its ends of the channels to and from every other.
struct Channels {
    rank: usize,
    to: Vec<mpsc::Sender<Vec<u8>>>,
    from: Vec<Mutex<mpsc::Receiver<Vec<u8>>>>,
}

impl Channels {
    fn connect(size: usize) -> Vec<Self> {
        let mut team: Vec<_> =
            (0..size).map(|rank| Self { rank, to: Vec::new(), from: Vec::new() }).collect();
        for (from, to) in (0..size).flat_map(|from| (0..size).map(move |to| (from, to))) {
            let (sender, receiver) = mpsc::channel();
            team[from].to.push(sender);
            team[to].from.push(receiver.into());
        }
        team
    }
}

impl Link for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.to.len()
    }

    fn send(&self, to: usize, bytes: &[u8]) {
        self.to[to].send(bytes.to_vec()).unwrap();
    }

    fn receive(&self, from: usize) -> Vec<u8> {
        self.from[from].lock().unwrap().recv().unwrap()
    }
}

/// Runs `lead` with a team of `size`, whose members have the given context.
fn with_team(size: usize, context: &Context, lead: impl FnOnce(&Team)) {
    let mut links = Channels::connect(size).into_iter();
    let own = links.next().unwrap();
    std::thread::scope(move |scope| {
        links.for_each(|link| _ = scope.spawn(move || serve(&link, context)));
        let team = Team::led_over(&own);
        lead(&team);
        team.dismiss();
    });
}

#[test]
fn a_team_of_any_size_matches_the_reference_and_keeps_others_out() {
    let mut random = Rng::with_seed(9);
    for size in [1, 2, 3, 5, 9].repeat(3) {
        let start =
            Matrix::random(Size::new(random.u64(60..300), random.u64(10..120)), 0.35, &mut random);
        let case = Case::new(
            start,
            random_rule(&mut random),
            bounded_edge(&mut random),
            small_block(&mut random),
            75,
        );
        let (way, directory) = (Way::random(&mut random), memory_directory());
        let path = directory.path().join("a.board");
        let mut board = case.board(Destination::Named(&path, Replace::Never));
        with_team(size, &Way::random(&mut random).context(&board, Arc::new(Silent)), |team| {
            team.enlist(&mut board).unwrap();
            way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), Some(team));
            case.assert_reached(&board, &way, directory.path());
            // The members' hold on the board outlasts the leader's.
            drop(board);
            assert_eq!(BoardFile::open(&path, Access::Write, &Silent).is_err(), size > 1);
            assert_eq!(
                BoardFile::open(&path, Access::Read, &Silent).is_err(),
                size > 1 && cfg!(target_os = "linux")
            );
        });
    }
}

#[test]
fn a_member_that_sees_another_file_says_so() {
    let directory = memory_directory();
    let (path, copy) = (directory.path().join("a.board"), directory.path().join("copy"));
    let mut board = Matrix::picture(GLIDER)
        .to_board(Destination::Named(&path, Replace::Never), Rule::LIFE, Edge::Dead, TILE_CORE)
        .unwrap();
    std::fs::copy(&path, &copy).unwrap();
    std::fs::rename(&copy, &path).unwrap();
    with_team(2, &Context::for_tests(), |team| {
        assert!(
            team.enlist(&mut board)
                .unwrap_err()
                .to_string()
                .contains("not the file that rank 0 sees")
        );
    });
}
