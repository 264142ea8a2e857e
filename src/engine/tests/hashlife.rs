//! HashLife against the band engine, which the other tests hold to the reference stepper.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::case::{Case, Way, small_block};
use crate::cells::{Edge, Point, Size};
use crate::context::{Context, Silent};
use crate::engine::{Clock, Engine, Outcome, Request, Sample, run};
use crate::error::Result;
use crate::files::Replace;
use crate::jobs::stats::{Column, Schedule, Stats};
use crate::kernel::Kernel;
use crate::rule::{Rule, RuleTable};
use crate::store::{Destination, Snapshot, Store};
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule, table_of};

const BLOCK: Size = Size::new(256, 256);

fn rule_without_b0(random: &mut Rng) -> Rule {
    let rule = table_of(random_rule(random));
    RuleTable::from_fn(|cells| cells > 0 && rule.at(cells)).into()
}

fn step(board: &mut Store, engine: Engine, target: u64, context: &Context) -> Result<Outcome> {
    run(board, Request { engine, clock: Clock::fake(), ..Request::to(target)? }, context)
}

fn within(memory: u64) -> Context {
    Context::with_exactly(memory, 1, Arc::new(Silent))
}

#[track_caller]
fn assert_same(found: &Snapshot, expected: &Snapshot) {
    assert_eq!(found.info(), expected.info());
    crate::store::verify(found, &Context::for_tests(), drop).unwrap();
    let cells = |board: &Snapshot| -> Vec<_> {
        let entries = board.live_blocks(board.grid().extent()).map(Result::unwrap);
        entries.map(|entry| (entry.id, board.read_block(&entry).unwrap().to_vec())).collect()
    };
    assert!(cells(found) == cells(expected), "{:?}", found.info());
}

#[test]
fn every_kernel_matches_the_reference_with_statistics_and_commits() {
    let mut random = Rng::with_seed(1);
    for kernel in Kernel::available().repeat(6) {
        let start =
            Matrix::random(Size::new(random.u64(1..90), random.u64(1..90)), 0.3, &mut random);
        let rule = rule_without_b0(&mut random);
        let block = small_block(&mut random);
        let case = Case::new(start, rule, Edge::Grow, block, random.u64(1..70));
        let directory = memory_directory();
        let way = Way::random(&mut random);
        let path = directory.path().join("a.board");
        let engine = Engine::HashLife;
        let way = Way { engine, kernel, memory: 16 << 20, depth: None, band_rows: None, ..way };
        let mut board = case.board(if random.bool() {
            Destination::Scratch
        } else {
            Destination::Named(&path, Replace::Never)
        });
        let outcome =
            way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), None);
        assert_eq!(outcome.engine, engine);
        case.assert_reached(&board, &way, directory.path());
    }
}

/// Returns the samples of a run of a gun beside a soup, with every column.
fn samples_of(engine: Engine, schedule: &Schedule, target: u64, memory: u64) -> Vec<Sample> {
    let mut start = Matrix::empty(Size::new(90, 60));
    start.stamp(&gun(), Point::new(50, 45));
    start.stamp(&Matrix::random(Size::new(20, 20), 0.4, &mut Rng::with_seed(4)), Point::default());
    let mut board = start.to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, BLOCK).unwrap();
    let mut samples = Vec::new();
    let callback = Box::new(|sample: &Sample| {
        samples.push(*sample);
        Ok(())
    });
    let context = within(memory);
    let stats =
        Stats::Closure { columns: Column::all().collect(), schedule: schedule.clone(), callback };
    let mut observer = stats.open(&board, &context).unwrap();
    let request = Request {
        engine,
        observers: vec![&mut *observer],
        clock: Clock::fake(),
        ..Request::to(target).unwrap()
    };
    let outcome = run(&mut board, request, &context).unwrap();
    assert!(engine != Engine::HashLife || outcome.passes == 1, "a sample has cost a commit");
    drop(observer);
    samples
}

/// The small budget makes HashLife collect garbage between samples, and within them.
#[test]
fn samples_at_any_spacing_equal_those_of_bands_and_cost_no_commit() {
    let listed = Schedule::At(vec![0, 1, 2, 255, 256, 257, 1023, 1499, 1500]);
    for schedule in [Schedule::Every(77), Schedule::Every(500), Schedule::Logarithmic, listed] {
        let expected = samples_of(Engine::Bands, &schedule, 1500, 16 << 20);
        assert!(expected.len() >= 4);
        for (engine, memory) in [(Engine::HashLife, 400 << 10), (Engine::Auto, 16 << 20)] {
            assert_eq!(samples_of(engine, &schedule, 1500, memory), expected, "{schedule:?}");
        }
    }
}

/// Each budget is halved until the pattern itself no longer fits, so the last collect all the time.
#[test]
fn hashlife_equals_bands_in_any_budget_or_loses_nothing() {
    let mut random = Rng::with_seed(2);
    for _ in 0..16 {
        let rule = rule_without_b0(&mut random);
        let start =
            Matrix::random(Size::new(random.u64(1..60), random.u64(1..60)), 0.35, &mut random);
        let fresh = || start.to_board(Destination::Scratch, rule, Edge::Grow, BLOCK).unwrap();
        let target = random.u64(1..if rule == Rule::LIFE { 2500 } else { 130 });
        let mut expected = fresh();
        step(&mut expected, Engine::Bands, target, &Context::for_tests()).unwrap();
        for memory in (0..).map(|halvings| (4 << 20) >> halvings) {
            let mut board = fresh();
            let result = step(&mut board, Engine::HashLife, target, &within(memory));
            // Bands can go on from whatever generation HashLife has reached.
            step(&mut board, Engine::Bands, target, &Context::for_tests()).unwrap();
            assert_same(&board, &expected);
            if let Err(error) = result {
                assert!(memory < 4 << 20 && error.to_string().contains("does not fit"), "{error}");
                break;
            }
        }
    }
}

fn gun() -> Matrix {
    Matrix::picture(
        "........................O........... ......................O.O........... \
         ............OO......OO............OO ...........O...O....OO............OO \
         OO........O.....O...OO.............. OO........O...O.OO....O.O........... \
         ..........O.....O.......O........... ...........O...O.................... \
         ............OO......................",
    )
}

#[test]
fn auto_takes_a_gun_to_any_generation_and_leaves_a_soup_to_bands() {
    let context = Context::for_tests();
    let far = 30 << 50;
    let mut board = gun().to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, BLOCK).unwrap();
    assert_eq!(step(&mut board, Engine::Auto, far, &context).unwrap().engine, Engine::HashLife);
    assert_eq!(board.info().population, 36 + 5 * (far / 30));
    assert_eq!(Matrix::read(&board, gun().area()), gun());
    let error = step(&mut board, Engine::HashLife, u64::MAX, &context).unwrap_err();
    assert!(error.to_string().contains("2^60"), "{error}");

    let soup = Matrix::random(Size::new(600, 600), 0.4, &mut Rng::with_seed(3));
    let mut board = soup.to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, BLOCK).unwrap();
    assert_eq!(step(&mut board, Engine::Auto, 300, &context).unwrap().engine, Engine::Bands);
}

/// The machine stalls once, for longer than the first trial may take. Some of the stalls come before
/// that trial has finished a step.
#[test]
fn hashlife_gets_another_trial_after_one_that_finished_no_step() {
    let context = Context::for_tests();
    for stalled_reading in 0..60 {
        let start = Instant::now();
        let readings = AtomicU32::new(0);
        let clock = Clock::from_fn(move || {
            let reading = readings.fetch_add(1, Ordering::Relaxed);
            let stall = Duration::from_millis(if reading > stalled_reading { 50 } else { 0 });
            start + Duration::from_micros(100) * reading + stall
        });
        let mut board =
            gun().to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, BLOCK).unwrap();
        let request = Request { clock, ..Request::to(200_000).unwrap() };
        let outcome = run(&mut board, request, &context).unwrap();
        assert_eq!(outcome.engine, Engine::HashLife, "a stall after reading {stalled_reading}");
    }
}

#[test]
fn a_blinker_reaches_the_last_generation() {
    let mut start = Matrix::empty(Size::new(300, 9));
    start.stamp(&Matrix::picture("OOO"), Point::new(290, 4));
    let mut board = start.to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, BLOCK).unwrap();
    step(&mut board, Engine::HashLife, u64::MAX, &Context::for_tests()).unwrap();
    start.step(Rule::LIFE, Edge::Dead, 1);
    assert_eq!((board.info().generation, Matrix::read(&board, start.area())), (u64::MAX, start));
}

#[test]
fn a_board_that_is_stopped_or_outgrown_stays_whole_and_goes_on() {
    let directory = memory_directory();
    let target = 20_001;
    let path = directory.path().join("a.board");
    let context = Context::for_tests();
    let mut expected = gun().to_board(Destination::Scratch, Rule::LIFE, Edge::Grow, BLOCK).unwrap();
    drop(gun().to_board(Destination::Named(&path, Replace::Never), Rule::LIFE, Edge::Grow, BLOCK));
    let mut generations = Vec::new();
    for questions in 1.. {
        let context = Context::with_exactly(16 << 20, 1, StopAfter::questions(questions));
        let mut board = Store::open(&path, &context).unwrap();
        let request = Request {
            engine: Engine::HashLife,
            commit_every: Duration::ZERO,
            clock: Clock::fake(),
            ..Request::to(target).unwrap()
        };
        let outcome = run(&mut board, request, &context).unwrap();
        generations.push(board.info().generation);
        step(&mut expected, Engine::Bands, board.info().generation, &Context::for_tests()).unwrap();
        assert_same(&Snapshot::open(&path, &Silent).unwrap(), &expected);
        if !outcome.stopped {
            break;
        }
    }
    generations.dedup();
    assert!(generations.len() > 2 && generations.ends_with(&[target]), "{generations:?}");

    let mut board = Store::open(&path, &context).unwrap();
    let error = step(&mut board, Engine::HashLife, 1 << 50, &context).unwrap_err();
    assert!(error.to_string().contains("(.mc)"), "{error}");
    assert_same(&board, &expected);
    let request = Request {
        engine: Engine::HashLife,
        depth: NonZeroU64::new(9),
        clock: Clock::fake(),
        ..Request::to(1 << 20).unwrap()
    };
    assert!(run(&mut board, request, &context).unwrap_err().to_string().contains("no depth"));
}
