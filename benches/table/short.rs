//! Compares a few generations of a large soup with a plain copy of as many bytes.

use crate::bench::{Bench, Case, make_soup};
use crate::report::Target::{self, AtMost};
use crate::report::{format_time, print_figure, print_time_ratio};

/// The size and flags of the large soup.
pub const TORUS: &str = "65536 --edge torus";
/// The bytes of one generation of [`TORUS`], at a bit per cell.
const TORUS_BYTES: u64 = 65536 * 65536 / 8;
/// The lengths of the runs that are measured.
pub const GENERATIONS: [u64; 4] = [1, 2, 10, 30];

/// Returns a case that steps the large soup. The setup steps it once first, so that the file has
/// grown to hold two generations and the timed run need not wait for the system to find pages.
pub fn case(generations: u64) -> Case {
    let setup = format!("{}; $L step a.board -q", make_soup(TORUS));
    Case::new(setup, format!("exec $L step a.board --json -n {generations}"))
}

/// Times `dd` overwriting one file with another, and each short run beside it.
pub fn section(bench: &Bench) {
    bench.shell(&format!("head -c {TORUS_BYTES} /dev/urandom > original; cp original copy"));
    let copy = Case::new("", "exec dd if=original of=copy bs=120K conv=notrunc status=none");
    let [first, second, third, fourth] = GENERATIONS.map(case);
    let [copy, runs @ ..] = bench.fastest_of_each(5, [copy, first, second, third, fourth]);
    print_figure("Copying the bytes of 65536² over as many, on one core", format_time(&copy));
    for (generations, run) in GENERATIONS.into_iter().zip(&runs) {
        let target = if generations <= 10 { AtMost(1.0) } else { Target::None };
        let name = format!("That torus, `-n {generations}`, on all cores");
        print_time_ratio(name, run, &copy, "the copy", target);
    }
}
