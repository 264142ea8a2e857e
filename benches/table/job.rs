//! The whole job: a soup on a torus, until it has settled.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Entry, check_memory, compare, gcells, seconds, state, step};
use crate::dense;

const END: u64 = 30_000;

pub fn entry(flags: &str) -> Entry {
    step(dense::TORUS, &format!("--to {END} {flags}"))
}

pub fn whole(bench: &Bench) {
    let counted = |flags: &str| {
        let (setup, line) = entry(&format!("--threads 1 --stats a.csv {flags}"));
        (format!("rm -f a.csv; {setup}"), line)
    };
    let entries = [
        entry("--threads 1"),
        entry("--threads 1 --memory 16M"),
        counted(""),
        counted("--stats-columns births,deaths"),
        entry("--threads 2"),
    ];
    let runs = bench.race(3, &entries);
    let [one, banded, counted, with_births, two] = [0, 1, 2, 3, 4].map(|index| &runs[index]);
    assert!(runs.iter().all(|run| run.number("population") == one.number("population")));

    state("16384² torus to generation 30,000, in memory, one thread", seconds(one));
    let ratio = banded.seconds / one.seconds;
    compare("With `--memory 16M`", seconds(banded), ratio, "the time", AtMost(1.5));
    check_memory("Its memory", banded, 16);
    let ratio = counted.seconds / one.seconds;
    compare("With `--stats`", seconds(counted), ratio, "the time", AtMost(1.3));
    let ratio = with_births.seconds / counted.seconds;
    compare("With births and deaths too", seconds(with_births), ratio, "that time", AtMost(1.5));
    compare("On two threads", seconds(two), one.seconds / two.seconds, "the speed", AtLeast(1.8));
}

/// Skipping must never cost more than it saves. Each stretch is a process of its own, which goes on
/// from the board that the last one left.
pub fn stretches(bench: &Bench) {
    const STRETCHES: [(u64, u64); 3] = [(dense::GENERATIONS, 3000), (3000, 10_020), (10_020, END)];
    let mut entries = vec![dense::entry(1)];
    entries.extend(STRETCHES.map(|(_, end)| {
        (String::new(), format!("exec $L step a.board --json --to {end} --threads 1"))
    }));
    let runs = bench.race(3, &entries);
    let dense = runs[0].rate();
    state(format!("Generations 0 to {} of that job", dense::GENERATIONS), gcells(dense));
    for ((start, end), run) in STRETCHES.into_iter().zip(&runs[1..]) {
        let rate = run.rate_since(start);
        let figure = format!("{}, {}", gcells(rate), seconds(run));
        compare(format!("{start} to {end}"), figure, rate / dense, "the dense rate", AtLeast(1.0));
    }
}
