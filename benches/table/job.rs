//! Measures "the whole job": a 16384² soup on a torus, stepped until it has settled.

use crate::bench::{Bench, Case, assert_same_population};
use crate::dense;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{
    format_rate, format_time, print_figure, print_memory, print_ratio, print_time_ratio,
};

/// The generation at which the whole job ends.
const LAST_GENERATION: u64 = 30_000;

/// Returns the whole job, with more `flags` for `step`.
pub fn case(flags: &str) -> Case {
    Case::step_soup(dense::TORUS, &format!("--to {LAST_GENERATION} {flags}"))
}

/// Returns the whole job on one thread, writing a fresh statistics file.
fn case_with_stats(flags: &str) -> Case {
    let Case { setup, line } = case(&format!("--threads 1 --stats a.csv {flags}"));
    Case::new(format!("rm -f a.csv; {setup}"), line)
}

/// Measures what a small budget and statistics cost the whole job, and what a second thread gains.
pub fn whole(bench: &Bench) {
    let cases = [
        case("--threads 1"),
        case("--threads 1 --memory 16M"),
        case_with_stats(""),
        case_with_stats("--stats-columns births,deaths"),
        case("--threads 2"),
    ];
    let runs = bench.fastest_of_each(3, cases);
    assert_same_population(&runs);
    let [plain, small_budget, with_stats, with_births, two_threads] = &runs;

    print_figure("16384² torus to generation 30,000, in memory, one thread", format_time(plain));
    print_time_ratio("With `--memory 16M`", small_budget, plain, "the time", AtMost(1.5));
    print_memory("Its memory", small_budget.peak_mebibytes, 16);
    print_time_ratio("With `--stats`", with_stats, plain, "the time", AtMost(1.3));
    print_time_ratio(
        "With births and deaths too",
        with_births,
        with_stats,
        "that time",
        AtMost(1.5),
    );
    let speedup = plain.seconds / two_threads.seconds;
    print_ratio("On two threads", format_time(two_threads), speedup, "the speed", AtLeast(1.8));
}

/// Times the whole job in four stretches of generations, to show that skipping settled regions
/// never costs more than it saves. Each stretch goes on from the board that the one before left.
pub fn stretches(bench: &Bench) {
    const STRETCHES: [(u64, u64); 3] =
        [(dense::GENERATIONS, 3000), (3000, 10_020), (10_020, LAST_GENERATION)];
    let [second, third, fourth] = STRETCHES.map(|(_, end)| {
        Case::new("", format!("exec $L step a.board --json --to {end} --threads 1"))
    });
    let [first_run, later_runs @ ..] =
        bench.fastest_of_each(3, [dense::case(1), second, third, fourth]);
    let dense_rate = first_run.rate();
    let name = format!("Generations 0 to {} of that job", dense::GENERATIONS);
    print_figure(name, format_rate(dense_rate));
    for ((start, end), run) in STRETCHES.into_iter().zip(&later_runs) {
        let rate = run.rate_since(start);
        let name = format!("{start} to {end}");
        let figure = format!("{}, {}", format_rate(rate), format_time(run));
        print_ratio(name, figure, rate / dense_rate, "the dense rate", AtLeast(1.0));
    }
}
