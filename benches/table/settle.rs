//! Measures what it costs to find when a board settles, beside only stepping it that far.

use crate::bench::{Bench, Case, assert_same_population, make_soup};
use crate::dense;
use crate::report::Target::AtMost;
use crate::report::{format_time, print_figure, print_time_ratio};

/// No soup of this section lasts this long.
const MAX: u64 = 1_000_000;

/// Measures `settle` on a torus and among ships, and `--until-stable` on the torus.
pub fn section(bench: &Bench) {
    let generation = settle_beside_step(bench, "16384² torus", dense::TORUS);
    let until_stable = format!("--to {MAX} --until-stable --threads 1");
    let cases = [Case::step_soup(dense::TORUS, &until_stable), step_case(dense::TORUS, generation)];
    let [stable, plain] = bench.fastest_of_each(3, cases);
    print_time_ratio("With `--until-stable`", &stable, &plain, "the time", AtMost(1.1));

    settle_beside_step(bench, "2048² soup on the plane", "2048 --edge grow");
}

/// Times `settle` on a `soup`, and a plain `step` to the same generation. Returns that generation.
fn settle_beside_step(bench: &Bench, name: &str, soup: &str) -> u64 {
    let line = format!("exec $L settle a.board --max {MAX} --threads 1 --json");
    let settle = Case::new(make_soup(soup), line);
    let generation = bench.fastest(1, settle.clone()).number("generation");
    let runs = bench.fastest_of_each(3, [step_case(soup, generation), settle]);
    assert_same_population(&runs);
    let [plain, settled] = &runs;

    let period = settled.number("period");
    let ships = settled.number("escaped");
    print_figure(format!("{name} to generation {generation}, one thread"), format_time(plain));
    let name = format!("`settle` of it, to period {period} with {ships} ships");
    print_time_ratio(&name, settled, plain, "the time", AtMost(2.5));
    generation
}

/// Returns a plain step of a `soup` to `generation`, in bands as `settle` steps.
fn step_case(soup: &str, generation: u64) -> Case {
    Case::step_soup(soup, &format!("--to {generation} --engine bands --threads 1"))
}
