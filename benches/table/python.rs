//! Avalanches through the Python package that `python3` has installed, on one thread.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Target, compare, state};

pub fn section(bench: &Bench) {
    if bench.try_shell("python3 -c 'import lifeband' 2>/dev/null").is_none() {
        return state("The Python package", "not installed");
    }
    let run = bench.shell(r#"python3 "$PEERS/time_avalanches.py""#);
    let seconds = |key| run.field(key).as_f64().unwrap();

    let (generations, ours) = (run.number("generations"), seconds("seconds"));
    let name = format!("3000 avalanches on a 256² torus, {generations} generations");
    state(name, format!("{ours:.2} s"));
    for (name, theirs, target) in [
        ("Those generations in plain NumPy, eight rolls", seconds("eight_rolls"), AtLeast(50.0)),
        ("With four rolls", seconds("four_rolls"), Target::None),
    ] {
        compare(name, format!("{theirs:.1} s"), theirs / ours, "lifeband's time", target);
    }

    let (pairs, small, large) = (run.number("pairs"), seconds("small"), seconds("large"));
    let milliseconds = |seconds: f64| format!("{:.2} ms", seconds * 1e3);
    state(format!("An avalanche in 1024² ash, the mean of {pairs}"), milliseconds(small));
    compare("The same in 16384² ash", milliseconds(large), large / small, "the time", AtMost(3.0));
}
