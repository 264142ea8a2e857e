//! Dense soups that do not fit in memory, and the planner's choices for them.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Entry, check_memory, compare, gcells, seconds, state, step};
use crate::dense;

pub fn entry(board: &str) -> Entry {
    step(board, "-n 256 --memory 64M --threads 2")
}

pub fn section(bench: &Bench) {
    let runs = bench.race(3, &[dense::entry(2), entry("65536"), entry("20724")]);
    let (two, large, tenth) = (runs[0].rate(), &runs[1], &runs[2]);
    let name = "65536², 256 generations, `--memory 64M`";
    compare(name, gcells(large.rate()), large.rate() / two, "in memory", AtLeast(0.75));
    check_memory("Its memory", large, 64);
    let (name, ratio) = ("20724², a tenth of the cells", large.seconds / tenth.seconds);
    compare(name, gcells(tenth.rate()), ratio, "shorter", AtMost(11.0));
}

/// Compares the planner with a search by hand.
pub fn planner(bench: &Bench) {
    const BY_HAND: [(u32, u32); 5] =
        [(120, 12288), (240, 8192), (240, 12288), (480, 8192), (960, 12288)];
    let entry = |flags: &str| step("32768", &format!("-n 960 --memory 64M {flags}"));
    let flags = BY_HAND.map(|(depth, rows)| format!("--depth {depth} --band-rows {rows}"));
    let tried = bench.race(1, &flags.each_ref().map(|flags| entry(flags)));
    let (_, flags) =
        tried.iter().zip(flags).min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).unwrap();
    // The winner among many was lucky too, so it is timed afresh, as often as the planner.
    let runs = bench.race(3, &[entry(""), entry(&flags)]);
    let (planned, best) = (&runs[0], &runs[1]);
    state(format!("The best of {} by hand: `{flags}`", BY_HAND.len()), seconds(best));
    compare(
        "The planner",
        seconds(planned),
        planned.seconds / best.seconds,
        "by hand",
        AtMost(1.15),
    );
}
