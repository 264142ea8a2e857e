//! Measures how much faster a dense soup gets with a second thread, or a second MPI rank on the
//! same machine.

use crate::bench::{Bench, Case, Run, assert_same_population, make_soup};
use crate::report::Target::AtLeast;
use crate::report::{format_rate, print_figure, print_rate_ratio};

const SOUP: &str = "65536 --edge torus";
const STEP_FLAGS: &str = "-n 480 --memory 256M";

/// Returns the shell line that steps `a.board` under Open MPI, with every rank on this machine.
fn mpirun_line(ranks: u32, flags: &str) -> String {
    format!(
        "mpirun $(test $(id -u) = 0 && echo --allow-run-as-root) --host localhost:2 --mca pml ob1 \
         --mca btl self,vader --mca oob_tcp_if_include lo -np {ranks} $L step a.board --mpi {flags}"
    )
}

/// Returns a shell line that succeeds only if there is an `mpirun` and lifeband was built for MPI.
pub fn mpi_probe() -> String {
    format!("{}; {} 2>/dev/null", make_soup(64), mpirun_line(1, "-q"))
}

/// Returns a case that steps the soup on so many MPI ranks, each with one thread.
pub fn on_ranks(ranks: u32) -> Case {
    Case::new(make_soup(SOUP), mpirun_line(ranks, &format!("{STEP_FLAGS} --threads 1 --json")))
}

/// Returns a case that steps the soup in one process with so many threads.
fn on_threads(threads: u32) -> Case {
    Case::step_soup(SOUP, &format!("{STEP_FLAGS} --threads {threads}"))
}

/// Prints the rows for threads, and those for ranks if MPI is there.
pub fn section(bench: &Bench) {
    if bench.succeeds(&mpi_probe()) {
        let runs =
            bench.fastest_of_each(3, [on_threads(1), on_threads(2), on_ranks(1), on_ranks(2)]);
        assert_same_population(&runs);
        let [one_thread, two_threads, one_rank, two_ranks] = &runs;
        print_threads(one_thread, two_threads);
        print_rate_ratio("Two ranks", two_ranks, one_rank, "one", AtLeast(1.7));
    } else {
        let runs = bench.fastest_of_each(3, [on_threads(1), on_threads(2)]);
        assert_same_population(&runs);
        print_threads(&runs[0], &runs[1]);
        print_figure("Two ranks", "needs `mpirun` and `cargo bench --features mpi`");
    }
}

/// Prints the rate of one thread, and what a second thread gains.
fn print_threads(one_thread: &Run, two_threads: &Run) {
    print_figure(
        format!("65536² torus, `{STEP_FLAGS}`, one thread"),
        format_rate(one_thread.rate()),
    );
    print_rate_ratio("Two threads", two_threads, one_thread, "one", AtLeast(1.8));
}
