//! One board among the ranks of an MPI job on this machine.

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Entry, compare, gcells, soup, state};

fn launch(ranks: u32, flags: &str) -> String {
    format!(
        "mpirun $(test $(id -u) = 0 && echo --allow-run-as-root) --host localhost:2 --mca pml ob1 \
         --mca btl self,vader --mca oob_tcp_if_include lo -np {ranks} $L step a.board --mpi {flags}"
    )
}

/// A line that fails unless there is an `mpirun`, and lifeband was built for it.
pub fn probe() -> String {
    format!("{}; {} 2>/dev/null", soup(64), launch(1, "-q"))
}

pub fn entry(ranks: u32) -> Entry {
    (soup(65536), launch(ranks, "-n 256 --threads 1 --json"))
}

pub fn section(bench: &Bench) {
    if bench.try_shell(&probe()).is_none() {
        return state("Skipped", "needs `mpirun` and `cargo bench --features mpi`");
    }
    let runs = bench.race(2, &[entry(1), entry(2)]);
    let (one, two) = (&runs[0], &runs[1]);
    assert_eq!(one.number("population"), two.number("population"));
    state("65536², 256 generations, one rank", gcells(one.rate()));
    compare("Two ranks", gcells(two.rate()), one.seconds / two.seconds, "one rank", AtLeast(1.7));
}
