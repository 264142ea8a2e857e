//! A busy soup in bands, shared among threads and among the ranks of an MPI job on this machine.

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Entry, compare, gcells, soup, state, step};

const BOARD: &str = "65536 --edge torus";
const FLAGS: &str = "-n 480 --memory 256M";

fn launch(ranks: u32, flags: &str) -> String {
    format!(
        "mpirun $(test $(id -u) = 0 && echo --allow-run-as-root) --host localhost:2 --mca pml ob1 \
         --mca btl self,vader --mca oob_tcp_if_include lo -np {ranks} $L step a.board --mpi {flags}"
    )
}

/// A line that fails unless there is an `mpirun`, and lifeband was built for it.
pub fn mpi_probe() -> String {
    format!("{}; {} 2>/dev/null", soup(64), launch(1, "-q"))
}

pub fn on_ranks(ranks: u32) -> Entry {
    (soup(BOARD), launch(ranks, &format!("{FLAGS} --threads 1 --json")))
}

fn on_threads(threads: u32) -> Entry {
    step(BOARD, &format!("{FLAGS} --threads {threads}"))
}

pub fn section(bench: &Bench) {
    let mut entries = vec![on_threads(1), on_threads(2)];
    if bench.try_shell(&mpi_probe()).is_some() {
        entries.extend([on_ranks(1), on_ranks(2)]);
    }
    let runs = bench.race(3, &entries);
    assert!(runs.iter().all(|run| run.number("population") == runs[0].number("population")));

    let (one, two) = (&runs[0], &runs[1]);
    state(format!("65536² torus, `{FLAGS}`, one thread"), gcells(one.rate()));
    compare("Two threads", gcells(two.rate()), one.seconds / two.seconds, "one", AtLeast(1.8));
    let [one, two] = &runs[2..] else {
        return state("Two ranks", "needs `mpirun` and `cargo bench --features mpi`");
    };
    compare("Two ranks", gcells(two.rate()), one.seconds / two.seconds, "one", AtLeast(1.7));
}
