//! Times single steps and avalanches on one thread, through the lifeband package that `python3` has
//! installed.
//!
//! An avalanche is what follows when one cell of settled ash is flipped. Scripts in `benches/peers`
//! do the timing, and this module prints their figures.

use crate::bench::Bench;
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{print_figure, print_ratio};

/// Prints the rows for boards in memory, if the package is installed.
pub fn section(bench: &Bench) {
    if !bench.succeeds("python3 -c 'import lifeband' 2>/dev/null") {
        return print_figure("The Python package", "not installed");
    }
    single_steps(bench);
    avalanches(bench);
}

/// Compares a call for each generation with one call for all of them.
fn single_steps(bench: &Bench) {
    let run = bench.shell(r#"python3 "$PEERS/time_single_steps.py""#);
    let seconds_of = |key| run.field(key).as_f64().unwrap();
    let microseconds = |seconds: f64| format!("{:.1} µs", seconds * 1e6);

    let long_run = seconds_of("long_run");
    print_figure("A generation of `step(1000)` on a 2048² soup", microseconds(long_run));
    for (name, key, target) in [
        ("`step(1)`", "single_steps", AtMost(10.0)),
        ("With the population, and a cell got and set", "single_steps_with_work", Target::None),
    ] {
        let seconds = seconds_of(key);
        print_ratio(name, microseconds(seconds), seconds / long_run, "that generation", target);
    }
}

/// Compares avalanches with the same generations in NumPy, and on boards of several sizes.
fn avalanches(bench: &Bench) {
    let run = bench.shell(r#"python3 "$PEERS/time_avalanches.py""#);
    let seconds_of = |key| run.field(key).as_f64().unwrap();

    let ours = seconds_of("seconds");
    let name =
        format!("3000 avalanches on a 256² torus, {} generations", run.number("generations"));
    print_figure(name, format!("{ours:.2} s"));
    for (name, key, target) in [
        ("Those generations in plain NumPy, eight rolls", "eight_rolls", AtLeast(50.0)),
        ("With four rolls", "four_rolls", Target::None),
    ] {
        let theirs = seconds_of(key);
        print_ratio(name, format!("{theirs:.1} s"), theirs / ours, "lifeband's time", target);
    }

    let milliseconds = |seconds: f64| format!("{:.2} ms", seconds * 1e3);
    let name = format!("An avalanche in 1024² ash, the mean of {}", run.number("flips"));
    print_figure(name, milliseconds(seconds_of("small")));
    let medium = seconds_of("medium");
    let large = seconds_of("large");
    print_figure("The same in 4096² ash", milliseconds(medium));
    print_ratio(
        "The same in 16384² ash",
        milliseconds(large),
        large / medium,
        "the time in 4096²",
        AtMost(3.0),
    );
}
