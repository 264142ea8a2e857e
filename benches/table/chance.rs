//! Measures steps with noise and with partial synchrony, beside Life.

use crate::bench::{Bench, Case};
use crate::report::Target::{self, AtLeast};
use crate::report::{format_rate, print_figure, print_rate_ratio};

/// The flags of each step, and the target for its rate over Life's rate. Life is first.
const ROWS: [(&str, Target); 7] = [
    ("", Target::None),
    ("--noise 0 --synchrony 1", AtLeast(0.9)),
    ("--noise 1e-4", AtLeast(0.4)),
    ("--noise 1e-9", Target::None),
    ("--noise 0.005", Target::None),
    ("--noise 0.1", Target::None),
    ("--synchrony 0.9", AtLeast(0.04)),
];

/// Measures the rate of a dense soup under each of the settings.
pub fn section(bench: &Bench) {
    let cases = ROWS.map(|(flags, _)| {
        Case::step_soup("16384 --edge torus", &format!("-n 510 --threads 1 {flags}"))
    });
    let [life, others @ ..] = bench.fastest_of_each(3, cases);
    print_figure("Life, 16384² torus, 510 generations, one thread", format_rate(life.rate()));
    for (&(flags, target), run) in ROWS[1..].iter().zip(&others) {
        print_rate_ratio(format!("`{flags}`"), run, &life, "Life's rate", target);
    }
}
