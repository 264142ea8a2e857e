//! The planner by itself, on boards and machines that are only described to it.

use std::num::NonZeroU64;
use std::path::Path;
use std::time::Duration;

use crate::cells::{Edge, Rect, Size};
use crate::context::{MIN_MEMORY, THREAD_MEMORY};
use crate::engine::DEFAULT_COMMIT_INTERVAL;
use crate::engine::plan::{Plan, Planner, RulePace, Speeds, Workload};
use crate::engine::working_set::{Awake, Footprint, VISIT};
use crate::error::Cause;
use crate::kernel::{CellStepper, Kernel};
use crate::rule::RuleTable;
use crate::store::{Grid, MAX_DEPTH, PERIOD};

/// What is left of the least budget when it has as many threads as it can afford.
const LEAST_MEMORY: usize = (MIN_MEMORY - 4 * THREAD_MEMORY) as usize;

/// What a pass over a board really takes, in seconds.
#[derive(Clone, Copy)]
struct Costs {
    per_generation: f64,
    per_pass: f64,
}

/// These costs are those of a 16384² board on tmpfs.
const SOUP: Costs = Costs { per_generation: 2e-3, per_pass: 0.03 };
const ASH: Costs = Costs { per_generation: 1e-6, ..SOUP };
const SOUP_ON_A_SLOW_DISK: Costs = Costs { per_pass: 3.0, ..SOUP };

/// A board with life in every block, and what is known of its speeds.
struct DescribedJob {
    grid: Grid,
    work: Workload,
    speeds: Speeds,
}

impl DescribedJob {
    fn new(edge: Edge, width: u64, height: u64) -> Self {
        let grid = Grid::standard(edge, Size::new(width, height)).unwrap();
        let awake_range = grid.blocks_over(Rect::new(0, 0, width, height));
        let bytes = awake_range.count() as usize * Footprint::new(&grid, None).whole();
        let work = Workload {
            awake: Awake::Stored,
            blocks: awake_range.count(),
            awake_range,
            bytes,
            most_bytes: bytes,
        };
        Self { grid, work, speeds: expected_speeds(true) }
    }

    fn torus() -> Self {
        Self::new(Edge::Torus, 16384, 16384)
    }

    fn planner(&self) -> Planner<'_> {
        Planner {
            grid: &self.grid,
            work: &self.work,
            generations: 28_800,
            memory: LEAST_MEMORY,
            pace: RulePace::of_working_set(None),
            deepest_direct: 0,
            footprint: Footprint::new(&self.grid, None),
            threads: 1,
            ranks: 1,
            band_rows: None,
            commit_every: DEFAULT_COMMIT_INTERVAL,
            speeds: &self.speeds,
        }
    }

    fn depth(&self) -> u64 {
        self.planner().choose_depth(None)
    }

    /// Learns from a pass of this depth.
    fn pass(&mut self, depth: u64, Costs { per_generation, per_pass }: Costs) {
        let plan = self.planner().with_depth(depth).unwrap();
        let time = |generations| Duration::from_secs_f64(per_generation * generations as f64);
        let total = time(depth) + Duration::from_secs_f64(per_pass);
        self.speeds.learn(&plan, time(depth.saturating_sub(VISIT as u64)), total);
    }

    /// Returns the depth that the planner chooses after some passes of its own choice.
    fn depth_after(&mut self, passes: usize, costs: Costs) -> u64 {
        (0..passes).for_each(|_| self.pass(self.depth(), costs));
        self.depth()
    }

    fn chunks(&self, plan: &Plan) -> u64 {
        let awake_range = &self.work.awake_range;
        (awake_range.rows.end as u64).div_ceil(plan.rows as u64)
            * (awake_range.columns.end as u64).div_ceil(plan.columns as u64)
    }
}

fn expected_speeds(file_is_in_memory: bool) -> Speeds {
    let kernel = Kernel::available().into_iter().min_by_key(|kernel| kernel.bytes()).unwrap();
    Speeds::expected(CellStepper::new(kernel, RuleTable::LIFE).nominal_rate(), 4, file_is_in_memory)
}

fn jobs_of_every_shape() -> impl Iterator<Item = DescribedJob> {
    let sizes =
        [(1, 1), (961, 1025), (16411, 16333), (1 << 20, 1 << 20), (1, 1 << 26), (1 << 30, 3)];
    [Edge::Dead, Edge::Torus, Edge::Grow]
        .into_iter()
        .flat_map(move |edge| sizes.map(|(width, height)| DescribedJob::new(edge, width, height)))
}

#[test]
fn plans_fit_the_memory_and_the_least_memory_fits_any_plan() {
    for job in jobs_of_every_shape() {
        for is_counting in [false, true] {
            let footprint = Footprint::new(
                &job.grid,
                is_counting
                    .then(|| crate::engine::Measures::population(std::num::NonZeroU64::MIN))
                    .as_ref(),
            );
            for memory in [LEAST_MEMORY, 100 << 20, 4 << 30] {
                let planner = Planner { memory, footprint, ..job.planner() };
                for depth in [1, 30, 31, 960, 1920, planner.choose_depth(None)] {
                    let about = format!("{:?} {footprint:?} in {memory} at {depth}", job.grid);
                    let plan = planner.with_depth(depth).expect(&about);
                    let own = (plan.rows * plan.columns) as usize * footprint.whole();
                    assert!(0 < own && own <= plan.memory, "{about}: {plan:?}");
                    assert!(plan.memory <= memory && plan.depth == depth, "{about}: {plan:?}");
                }
            }
        }
    }
}

#[test]
fn a_chunk_leaves_room_for_its_halo() {
    let job = DescribedJob::new(Edge::Torus, 960 * 100, 1024 * 100);
    for depth in [1, 60, 960, 1920] {
        let plan = job.planner().with_depth(depth).unwrap();
        let rows = plan.rows as u64 + 2 * depth.div_ceil(1024);
        let columns = plan.columns as u64 * 960 + 2 * depth;
        let least = rows * columns * job.planner().footprint.whole() as u64 / 960;
        assert!(plan.memory as u64 >= least, "{plan:?}");
    }
}

#[test]
fn the_fixed_cost_of_a_pass_makes_it_deep_on_ash_and_on_a_slow_disk() {
    let depths =
        [SOUP, ASH, SOUP_ON_A_SLOW_DISK].map(|costs| DescribedJob::torus().depth_after(3, costs));
    assert!(matches!(depths, [120..=480, 1440..=1920, 960..=1920]), "{depths:?}");
}

#[test]
fn a_disk_is_expected_to_be_slower_than_memory() {
    assert!(
        DescribedJob { speeds: expected_speeds(false), ..DescribedJob::torus() }.depth()
            > DescribedJob::torus().depth()
    );
}

#[test]
fn one_pass_teaches_the_planner_that_a_soup_has_settled_or_woken() {
    let mut job = DescribedJob::torus();
    let on_soup = job.depth_after(5, SOUP);
    let on_ash = job.depth_after(1, ASH);
    assert!(on_ash >= 4 * on_soup, "{on_soup} {on_ash}");
    assert!(job.depth_after(1, SOUP) <= on_ash / 2);
}

#[test]
fn the_cost_of_a_slow_disk_falls_only_slowly() {
    let mut job = DescribedJob::torus();
    let slow = job.depth_after(3, SOUP_ON_A_SLOW_DISK);
    assert!(job.depth_after(1, SOUP) > slow / 2);
    assert!(job.depth_after(30, SOUP) <= slow / 2);
}

#[test]
fn a_pass_too_short_to_time_teaches_nothing() {
    let mut job = DescribedJob::torus();
    let before = job.depth();
    [1, 30, 59].into_iter().for_each(|depth| job.pass(depth, ASH));
    assert_eq!(job.depth(), before);
}

#[test]
fn the_first_pass_takes_what_is_left_over_from_whole_sweeps() {
    let job = DescribedJob::torus();
    for generations in (1..70).chain([1021, 30_001, 1_000_000_000, u64::MAX]) {
        let depth = Planner { generations, ..job.planner() }.choose_depth(None);
        assert!((1..=generations.min(MAX_DEPTH)).contains(&depth), "{depth} of {generations}");
        assert_eq!((generations - depth) % PERIOD, 0, "{depth} of {generations}");
    }
}

#[test]
fn a_watcher_gets_shallower_passes_only_where_they_are_cheap_and_not_too_short() {
    // This returns the depths without and with a watcher, on a board that is a single chunk.
    let depths = |cell_rate: f64, seconds_per_block: f64| {
        let job = DescribedJob {
            speeds: Speeds::with_disk(cell_rate, 1, seconds_per_block),
            ..DescribedJob::torus()
        };
        let planner = Planner { memory: 1 << 30, ..job.planner() };
        (planner.choose_depth(None), planner.choose_watched_depth())
    };
    let (alone, watched) = depths(1e11, 40e-6);
    assert!(watched < alone, "{watched} and {alone}");
    // A generation takes 2.8 ms, so this is the shallowest pass that takes a second.
    assert_eq!(watched, 360);

    let (alone, watched) = depths(1e11, 0.1);
    assert_eq!(watched, alone, "the disk is slow");
    let (alone, watched) = depths(1e13, 1e-9);
    assert_eq!(watched, alone, "the passes are short already");
}

#[test]
fn a_wanted_depth_is_kept_if_it_is_possible() {
    let job = DescribedJob::torus();
    let ample = Planner { memory: 1 << 30, ..job.planner() };
    for depth in [1, 7, 30, 1000, MAX_DEPTH] {
        assert_eq!(ample.choose_depth(Some(depth)), depth);
    }
    assert_eq!(ample.choose_depth(Some(u64::MAX)), MAX_DEPTH);

    let tight = Planner { memory: 20 * ample.footprint.whole(), ..ample };
    let depth = tight.choose_depth(Some(MAX_DEPTH));
    assert!((60..MAX_DEPTH).contains(&depth) && tight.with_depth(depth).is_some(), "{depth}");
}

#[test]
fn wanted_rows_are_rounded_up_to_blocks_and_cut_to_what_fits() {
    let job = DescribedJob::new(Edge::Dead, 65536, 65536);
    let plan = |rows, memory| {
        let planner = Planner { band_rows: NonZeroU64::new(rows), memory, ..job.planner() };
        planner.with_depth(240).unwrap()
    };
    for (rows, blocks) in [(1, 1), (1024, 1), (1025, 2), (30_000, 30), (u64::MAX, 64)] {
        assert_eq!(plan(rows, 1 << 30).rows, blocks);
    }
    let cut = plan(u64::MAX, LEAST_MEMORY);
    assert!((2..64).contains(&cut.rows) && cut.memory <= LEAST_MEMORY, "{cut:?}");
}

#[test]
fn frequent_commits_make_chunks_smaller() {
    let job = DescribedJob::new(Edge::Dead, 65536, 65536);
    let [frequent, usual] =
        [Duration::from_millis(50), DEFAULT_COMMIT_INTERVAL].map(|commit_every| {
            let planner = Planner { commit_every, memory: 1 << 30, ..job.planner() };
            job.chunks(&planner.with_depth(240).unwrap())
        });
    assert!(frequent > 10 * usual, "{frequent} {usual}");
}

#[test]
fn every_rank_gets_work() {
    for (width, height) in [(16384, 16384), (8192, 8192), (100_000, 1000), (900, 100_000)] {
        let job = DescribedJob::new(Edge::Dead, width, height);
        for ranks in [2, 3, 4, 8] {
            for band_rows in [None, NonZeroU64::new(2048)] {
                let planner = Planner { ranks, band_rows, memory: 1 << 30, ..job.planner() };
                let plan = planner.with_depth(planner.choose_depth(None)).unwrap();
                assert!(job.chunks(&plan) >= ranks as u64, "{width}x{height} {ranks} {plan:?}");
            }
        }
    }
}

/// Chunks are all of one shape, so an awkward number of ranks may leave one idle.
#[test]
fn no_rank_gets_much_more_than_its_share() {
    let job = DescribedJob::new(Edge::Dead, 16384, 16384);
    for ranks in 2..=16 {
        let planner = Planner { ranks, memory: 1 << 30, ..job.planner() };
        let plan = planner.with_depth(planner.choose_depth(None)).unwrap();
        let most = job.chunks(&plan).div_ceil(ranks as u64) * (plan.rows * plan.columns) as u64;
        assert!(2 * most * ranks as u64 <= 3 * job.work.blocks, "{ranks} {plan:?}");
    }
}

#[test]
fn too_little_memory_gives_no_plan_and_blames_the_budget() {
    let job = DescribedJob::torus();
    let planner = Planner { memory: 2 * job.planner().footprint.whole(), ..job.planner() };
    assert!(planner.with_depth(1).is_none() && planner.with_depth(1920).is_none());
    let error = planner.too_small(Path::new("a.board"));
    assert_eq!(error.cause(), Cause::MemoryBudget);
}
