//! Times stacks of boards on one thread, through the lifeband package that `python3` has installed.
//! The script `benches/peers/time_stacks.py` does the timing.

use crate::bench::Bench;
use crate::report::Target::{self, AtLeast};
use crate::report::{print_figure, print_ratio};

/// Compares `lifeband.step` with NumPy's four rolls, on many small tori and on fewer large ones.
pub fn section(bench: &Bench) {
    if !bench.succeeds("python3 -c 'import lifeband' 2>/dev/null") {
        return print_figure("The Python package", "not installed");
    }
    for (boards, side, generations, target) in [
        (100_000, 32, 50, AtLeast(40.0)),
        (100_000, 32, 1, AtLeast(1.0)),
        (1000, 300, 1, Target::None),
        (3, 8192, 1, Target::None),
    ] {
        let run = bench.shell(&format!(
            r#"python3 "$PEERS/time_stacks.py" {boards} {side} {side} {generations}"#
        ));
        let seconds_of = |key| run.field(key).as_f64().unwrap();
        let ours = seconds_of("seconds");
        print_ratio(
            format!("{boards} tori of {side}² from Python, to generation {generations}"),
            format!("{ours:.3} s"),
            seconds_of("four_rolls") / ours,
            "the speed of NumPy's four rolls",
            target,
        );
    }
}
