//! Teams of threads, which stand in for the ranks of an MPI job.

use std::num::NonZeroU64;
use std::sync::{Arc, Mutex, mpsc};

use fastrand::Rng;

use super::GLIDER;
use super::case::{Case, Way, bounded_edge, small_block};
use crate::cells::{Edge, Size};
use crate::context::{Context, Silent};
use crate::engine::team::{Link, Team, serve};
use crate::engine::{Clock, Request, run};
use crate::files::Replace;
use crate::files::recorder::{self, FileOperation};
use crate::rule::Rule;
use crate::store::{Destination, Store};
use crate::testing::{Matrix, StopAfter, memory_directory, random_rule};

/// One thread's ends of the channels to and from every other.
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
pub fn with_team<T>(size: usize, context: &Context, lead: impl FnOnce(&Team) -> T) -> T {
    let mut links = Channels::connect(size).into_iter();
    let own = links.next().unwrap();
    std::thread::scope(move |scope| {
        links.for_each(|link| _ = scope.spawn(move || serve(&link, context)));
        let team = Team::led_over(&own);
        let result = lead(&team);
        team.dismiss();
        result
    })
}

/// Steps `case` in jobs that are stopped again and again, each in another way and by another team,
/// and compares the result with the reference. Returns how many of the stops fell inside a pass.
pub fn check_with_stopped_teams(case: &Case, random: &mut Rng) -> u32 {
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let Way { schedule, columns, .. } = Way::random(random);
    drop(case.board(Destination::Named(&path, Replace::Never)));
    let mut resumed_passes = 0;
    loop {
        let band_rows = NonZeroU64::new(random.u64(1..20));
        let way = Way {
            chance: case.chance,
            band_rows,
            schedule: schedule.clone(),
            columns: columns.clone(),
            ..Way::random(random)
        };
        let mut board = Store::open(&path, &Context::for_tests()).unwrap();
        resumed_passes += u32::from(board.unfinished_pass().is_some());
        let monitor = StopAfter::questions(random.i64(2..12));
        let members = way.context(&board, Arc::new(Silent));
        let outcome = with_team(random.usize(1..=3), &members, |team| {
            team.enlist(&mut board).unwrap();
            way.run(&mut board, case.generations, directory.path(), monitor, Some(team))
        });
        if !outcome.stopped {
            case.assert_reached(&board, &way, directory.path());
            return resumed_passes;
        }
    }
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
        let way = Way::random(&mut random);
        let directory = memory_directory();
        let path = directory.path().join("a.board");
        let mut board = case.board(Destination::Named(&path, Replace::Never));
        with_team(size, &Way::random(&mut random).context(&board, Arc::new(Silent)), |team| {
            team.enlist(&mut board).unwrap();
            way.run(&mut board, case.generations, directory.path(), Arc::new(Silent), Some(team));
            case.assert_reached(&board, &way, directory.path());
            // The members' hold on the board outlasts the leader's.
            drop(board);
            assert_eq!(
                Store::open(&path, &Context::for_tests()).is_err(),
                size > 1 && cfg!(target_os = "linux")
            );
            assert_eq!(
                crate::files::open_locked(&path, crate::files::Access::Write).is_err(),
                size > 1 && cfg!(target_os = "linux")
            );
        });
    }
}

#[test]
fn a_member_that_sees_another_file_says_so() {
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let copy = directory.path().join("copy");
    let mut board = Matrix::picture(GLIDER)
        .to_board(
            Destination::Named(&path, Replace::Never),
            Rule::LIFE,
            Edge::Dead,
            Size::new(960, 1024),
        )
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

/// An NFS client shows its old pages until it takes a lock.
#[test]
fn the_leader_gives_up_its_cached_pages_between_the_members_writes_and_each_commit() {
    let start = Matrix::random(Size::new(64, 64), 0.35, &mut Rng::with_seed(10));
    let case = Case::new(start, Rule::LIFE, Edge::Torus, Size::new(64, 16), 5);
    let directory = memory_directory();
    let path = directory.path().join("a.board");
    let mut board = case.board(Destination::Named(&path, Replace::Never));
    let context = Context::for_tests();
    with_team(2, &context, |team| {
        team.enlist(&mut board).unwrap();
        let request = Request { team: Some(team), clock: Clock::fake(), ..Request::to(5).unwrap() };
        let (_, events) = recorder::record(directory.path(), None, || {
            run(&mut board, request, &context).unwrap()
        });
        let position = |wanted| events.iter().position(|event| event.operation == wanted).unwrap();
        assert_eq!(position(FileOperation::Refresh), position(FileOperation::Sync) + 1);
    });
}
