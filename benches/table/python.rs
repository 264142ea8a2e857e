//! Times avalanches on one thread, through the lifeband package that `python3` has installed.
//!
//! An avalanche is what follows when one cell of settled ash is flipped. The script
//! `benches/peers/time_avalanches.py` does the timing, and this module prints its figures.

use crate::bench::Bench;
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{print_figure, print_ratio};

/// Compares avalanches with the same generations in NumPy, and in a small board with a large one.
pub fn section(bench: &Bench) {
    if !bench.succeeds("python3 -c 'import lifeband' 2>/dev/null") {
        return print_figure("The Python package", "not installed");
    }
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
    let small = seconds_of("small");
    let large = seconds_of("large");
    let name = format!("An avalanche in 1024² ash, the mean of {}", run.number("pairs"));
    print_figure(name, milliseconds(small));
    print_ratio(
        "The same in 16384² ash",
        milliseconds(large),
        large / small,
        "the time",
        AtMost(3.0),
    );
}
