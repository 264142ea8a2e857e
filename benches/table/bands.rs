//! Measures dense soups that do not fit their memory budget, and the planner's choices for them.

use crate::bench::{Bench, Case};
use crate::dense;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{
    format_rate, format_time, print_figure, print_memory, print_rate_ratio, print_ratio,
    print_time_ratio,
};

/// Returns a case that steps a soup of the given size on two threads, within 64 MiB.
pub fn case(size: &str) -> Case {
    Case::step_soup(size, "-n 256 --memory 64M --threads 2")
}

/// Checks that stepping in bands is nearly as fast as in memory, and that time follows the area.
pub fn section(bench: &Bench) {
    let [in_memory, large, tenth] =
        bench.fastest_of_each(3, [dense::case(2), case("65536"), case("20724")]);
    let name = "65536², 256 generations, `--memory 64M`";
    print_rate_ratio(name, &large, &in_memory, "in memory", AtLeast(0.75));
    print_memory("Its memory", large.peak_mebibytes, 64);
    let name = "20724², a tenth of the cells";
    let ratio = large.seconds / tenth.seconds;
    print_ratio(name, format_rate(tenth.rate()), ratio, "shorter", AtMost(11.0));
}

/// Compares the depth and band height that the planner chooses with the best of a fixed list.
pub fn planner(bench: &Bench) {
    const FIXED_PLANS: [&str; 5] = [
        "--depth 120 --band-rows 12288",
        "--depth 240 --band-rows 8192",
        "--depth 240 --band-rows 12288",
        "--depth 480 --band-rows 8192",
        "--depth 960 --band-rows 12288",
    ];
    let with_plan = |flags: &str| Case::step_soup("32768", &format!("-n 960 --memory 64M {flags}"));
    let trials = bench.fastest_of_each(1, FIXED_PLANS.map(with_plan));
    let plans_and_times = FIXED_PLANS.into_iter().zip(trials.map(|run| run.seconds));
    let (best_plan, _) = plans_and_times.min_by(|(_, a), (_, b)| a.total_cmp(b)).unwrap();
    // The fastest of many plans was partly lucky, so it is timed afresh, as often as the planner.
    let [planned, fixed] = bench.fastest_of_each(3, [with_plan(""), with_plan(best_plan)]);
    let name = format!("The best of {} by hand: `{best_plan}`", FIXED_PLANS.len());
    print_figure(name, format_time(&fixed));
    print_time_ratio("The planner", &planned, &fixed, "by hand", AtMost(1.15));
}
