//! Measures young soups, in which nothing can be skipped, against the most that a core can do.

use crate::bench::{Bench, Case, Run};
use crate::limit;
use crate::report::Target::{self, AtLeast};
use crate::report::{format_rate, print_figure, print_rate_ratio, print_ratio, print_time_ratio};

/// The size and flags of the soup that most sections use.
pub const TORUS: &str = "16384 --edge torus";
/// The length of the standard dense run. The whole soup is still active at its end.
pub const GENERATIONS: u64 = 1020;

/// Returns the standard dense run. Other rows call its speed "the dense rate".
pub fn case(threads: u32) -> Case {
    Case::step_soup(TORUS, &format!("-n {GENERATIONS} --threads {threads}"))
}

fn on_one_thread(soup: &str, generations: u64) -> Case {
    Case::step_soup(soup, &format!("-n {generations} --threads 1"))
}

/// Prints the most that one core could do with the instructions of the kernel that `run` used, and
/// the share of that which the run reached.
fn compare_with_limit(name: &str, run: &Run) {
    let kernel = run.field("kernel");
    let kernel = kernel.as_str().unwrap();
    let name = format!("{name}, `{kernel}` kernel");
    let figure = format_rate(run.rate());
    let Some(limit) = limit::measure(kernel) else { return print_figure(name, figure) };
    let limit_name = format!(
        "The limit of one core: {:.1} G `{}` a second, {} gates",
        limit.instructions_per_second / 1e9,
        limit.instruction,
        limit.gates
    );
    print_figure(limit_name, format_rate(limit.cells_per_second()));
    print_ratio(name, figure, run.rate() / limit.cells_per_second(), "the limit", AtLeast(0.6));
}

/// Measures the standard dense run, and how its rate changes with the edges, shape and kernel.
pub fn section(bench: &Bench) {
    let cases = [
        case(1),
        on_one_thread("16384", GENERATIONS),
        on_one_thread("16411x16333 --edge torus", GENERATIONS),
    ];
    let [standard, dead_edges, odd_size] = bench.fastest_of_each(5, cases);
    compare_with_limit("16384² torus, 1020 generations, one thread", &standard);
    print_rate_ratio("Dead edges", &dead_edges, &standard, "the dense rate", AtLeast(0.9));
    print_rate_ratio("16411x16333 torus", &odd_size, &standard, "the dense rate", AtLeast(0.9));
    let scalar = bench.fastest(1, case(1).on_kernel("scalar"));
    print_rate_ratio("The scalar kernel", &scalar, &standard, "the dense rate", Target::None);
    if standard.field("kernel") == "avx512" {
        compare_with_limit("The dense run", &bench.fastest(3, case(1).on_kernel("avx2")));
    }
    small_torus(bench);
    thin_boards(bench);
}

/// Compares a small torus with a large one. The rule is B34/S34, under which a soup never settles.
fn small_torus(bench: &Bench) {
    let cases = [
        on_one_thread("16384 --edge torus --rule B34/S34", 240),
        on_one_thread("256 --edge torus --rule B34/S34", 600_000),
    ];
    let [large, small] = bench.fastest_of_each(3, cases);
    let name = "256² torus, B34/S34, 600,000 generations";
    print_rate_ratio(name, &small, &large, "the rate of 16384²", AtLeast(0.7));
}

/// Compares a torus that is one cell wide with one of the same area that is eight cells wide.
fn thin_boards(bench: &Bench) {
    let cases =
        ["8x131072", "1x1048576"].map(|size| on_one_thread(&format!("{size} --edge torus"), 60));
    let [eight_wide, one_wide] = bench.fastest_of_each(3, cases);
    let name = "1x1048576 torus, 60 generations";
    print_time_ratio(name, &one_wide, &eight_wide, "the time of 8x131072", Target::None);
}
