//! A watched run commits more often while that is cheap, and computes the same. The locks are real,
//! and time passes only when the test says so.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::cells::{Edge, Rect, Size};
use crate::context::Context;
use crate::engine::{Clock, Engine, Measures, Observer, Request, Sample, run};
use crate::error::Result;
use crate::files::{Replace, WatchLock};
use crate::rule::Rule;
use crate::store::{Destination, Records, Trial};
use crate::testing::{Matrix, memory_directory};

/// The time that the stepping between two samples takes.
const SAMPLE_TIME: Duration = Duration::from_millis(100);
/// The generations between two samples, which is one round in memory.
const SAMPLE_GENERATIONS: u64 = 30;
/// The samples in a run, which therefore steps for 20 s.
const SAMPLES: u64 = 200;

/// How a run is set up.
#[derive(Clone)]
struct Scene {
    engine: Engine,
    /// The seconds of the run during which it is watched.
    watched: std::ops::Range<f64>,
    commit_cost: Duration,
    commit_every: Duration,
    is_on_trial: bool,
}

/// A run that is watched throughout, and whose commits cost next to nothing.
const WATCHED: Scene = Scene {
    engine: Engine::Bands,
    watched: 0.0..f64::MAX,
    commit_cost: Duration::from_millis(1),
    commit_every: Duration::from_secs(60),
    is_on_trial: false,
};

/// An observer that moves the clock, plays the watcher, and notes what the run does.
struct Witness {
    scene: Scene,
    path: PathBuf,
    elapsed: Arc<Mutex<Duration>>,
    lock: Option<WatchLock>,
    populations: Vec<u64>,
    /// The second at which each commit began.
    commits: Vec<f64>,
    flushes: usize,
}

impl Observer for Witness {
    fn measures(&self) -> Option<Measures> {
        let every = std::num::NonZeroU64::new(SAMPLE_GENERATIONS).unwrap();
        Some(Measures::population(every))
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        self.populations.push(sample.population);
        let mut elapsed = self.elapsed.lock();
        *elapsed += SAMPLE_TIME;
        let is_watching = self.scene.watched.contains(&elapsed.as_secs_f64());
        self.lock = is_watching.then(|| WatchLock::take(&self.path).unwrap());
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        self.flushes += 1;
        Ok(())
    }

    fn before_commit(&mut self, _records: &mut Records) -> Result<()> {
        let mut elapsed = self.elapsed.lock();
        self.commits.push(elapsed.as_secs_f64());
        *elapsed += self.scene.commit_cost;
        Ok(())
    }
}

/// Runs a glider through `scene`. Returns the witness, without the commits that end every run, and
/// the cells around the glider's last place.
fn play(scene: Scene) -> (Witness, Matrix) {
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let destination = Destination::Named(&path, Replace::Never);
    let glider = Matrix::picture(super::GLIDER);
    let mut board =
        glider.to_board(destination, Rule::LIFE, Edge::Grow, Size::new(960, 1024)).unwrap();

    let start = Instant::now();
    let elapsed = Arc::new(Mutex::new(Duration::ZERO));
    let mut witness = Witness {
        scene: scene.clone(),
        path,
        elapsed: elapsed.clone(),
        lock: None,
        populations: Vec::new(),
        commits: Vec::new(),
        flushes: 0,
    };
    let target = SAMPLES * SAMPLE_GENERATIONS;
    let request = Request {
        engine: scene.engine,
        commit_every: scene.commit_every,
        clock: Clock::from_fn(move || start + *elapsed.lock()),
        observers: vec![&mut witness],
        ..Request::to(target).unwrap()
    };
    let context = Context::for_tests();
    if scene.is_on_trial {
        run(&mut Trial::begin(&mut board).unwrap(), request, &context).unwrap();
    } else {
        run(&mut board, request, &context).unwrap();
    }
    witness.commits.truncate(witness.commits.len() - 2);
    let distance = target as i64 / 4;
    let cells = Matrix::read(&board, Rect::new(distance - 8, distance - 8, 16, 16));
    (witness, cells)
}

/// Returns the seconds between each commit and the next.
fn gaps(commits: &[f64]) -> Vec<f64> {
    commits.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[test]
fn cheap_commits_come_about_once_a_second_and_change_no_result() {
    for engine in [Engine::Bands, Engine::HashLife] {
        let (alone, expected) = play(Scene { engine, watched: 0.0..0.0, ..WATCHED });
        assert_eq!((alone.commits.len(), alone.flushes), (0, 0));
        assert_eq!(expected.population(), 5);

        let (watched, cells) = play(Scene { engine, ..WATCHED });
        let gaps = gaps(&watched.commits);
        assert!(gaps.len() > 12 && gaps.iter().all(|gap| (1.0..1.5).contains(gap)), "{gaps:?}");
        assert_eq!(watched.populations, alone.populations);
        assert_eq!(cells.0, expected.0);
    }
}

#[test]
fn slower_commits_keep_to_their_share_of_the_time() {
    for engine in [Engine::Bands, Engine::HashLife] {
        let (watched, _) =
            play(Scene { engine, commit_cost: Duration::from_millis(150), ..WATCHED });
        let gaps = gaps(&watched.commits);
        assert!(gaps.len() == 3 && gaps.iter().all(|gap| (5.0..5.6).contains(gap)), "{gaps:?}");
    }
}

#[test]
fn costly_commits_leave_the_interval_in_force_and_the_rows_flowing() {
    let commit_every = Duration::from_secs(8);
    let (watched, _) = play(Scene { commit_cost: Duration::from_secs(1), commit_every, ..WATCHED });
    let gaps = gaps(&watched.commits);
    assert!(gaps.len() == 2 && gaps.iter().all(|gap| (8.9..9.2).contains(gap)), "{gaps:?}");
    assert!(watched.flushes > 40);
}

#[test]
fn a_watcher_is_noticed_when_it_comes_and_when_it_goes() {
    let (watched, _) = play(Scene { watched: 10.0..14.0, ..WATCHED });
    let commits = watched.commits;
    assert!(commits[0] < 10.5 && commits.iter().all(|at| (10.0..14.0).contains(at)), "{commits:?}");
}

#[test]
fn a_run_on_trial_ignores_watchers() {
    let (watched, _) = play(Scene { is_on_trial: true, ..WATCHED });
    assert_eq!(watched.commits, [0.0; 0]);
}
