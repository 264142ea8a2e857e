//! Compares the time that `--dry-run` expects with the time that the job then takes.

use crate::bench::{Bench, make_soup};
use crate::report::Target::Within;
use crate::report::{format_time, print_ratio};

/// Each job has a name for its row, the size and flags of its soup, and the flags of its `step`.
const JOBS: [(&str, &str, &str); 7] = [
    ("The whole job, one thread", "16384", "-n 30000 --threads 1"),
    ("At `--memory 16M`", "16384", "-n 30000 --threads 1 --memory 16M"),
    ("With `--stats`, on all cores", "16384", "-n 30000 --stats a.csv"),
    ("65536², one generation", "65536", "-n 1"),
    ("65536², 510 generations, `--memory 64M`", "65536", "-n 510 --memory 64M"),
    ("B34/S34, 8192², 6000 generations", "8192 --rule B34/S34", "-n 6000"),
    ("B34/S34, 256², two million generations", "256 --rule B34/S34", "-n 2000000"),
];

/// Prints a row for each job, and panics if one takes longer than the bound that `--dry-run` gave.
pub fn section(bench: &Bench) {
    for (name, soup, flags) in JOBS {
        bench.shell(&make_soup(format!("{soup} --edge torus")));
        let line = format!("exec $L step a.board --json {flags}");
        let dry_run = bench.shell(&format!("{line} --dry-run"));
        let expected = dry_run.field("seconds_expected").as_f64().unwrap();
        let at_most = dry_run.field("seconds_at_most").as_f64().unwrap();
        let run = bench.shell(&line);
        assert!(run.seconds < at_most, "{name} took longer than its bound");
        let figure = format!("expected {expected:.2} s, took {}", format_time(&run));
        print_ratio(name, figure, expected / run.seconds, "the time", Within(3.0));
    }
}
