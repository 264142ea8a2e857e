//! Measures statistics at sparse generations, on a soup and by HashLife, and the plot of a long
//! file.

use std::path::Path;

use crate::bench::{Bench, Case, assert_same_population};
use crate::report::Target::{self, AtMost};
use crate::report::{format_time, print_figure, print_memory, print_ratio, print_time_ratio};

/// Gosper's breeder, where Debian's `golly` package has it.
const BREEDER: &str = "/usr/share/golly/Patterns/Life/Breeders/breeder.lif";

/// Prints all the rows about statistics.
pub fn section(bench: &Bench) {
    sparse_rows_of_a_soup(bench);
    plot_of_a_long_file(bench);
    if !Path::new(BREEDER).exists() || !bench.succeeds("command -v bgolly") {
        return print_figure("The breeder is skipped", "needs Golly and its patterns");
    }
    breeder_at_any_spacing(bench);
    breeder_to_a_billion(bench);
}

/// Compares a soup's logarithmic statistics with none, and with a row for every generation.
fn sparse_rows_of_a_soup(bench: &Bench) {
    let cases = ["", "--stats a.csv --stats-every log", "--stats a.csv"].map(|flags| {
        let flags = format!("--threads 1 -n 3000 {flags}");
        let case = Case::step_soup("8192 --edge torus", &flags);
        Case { setup: format!("rm -f a.csv; {}", case.setup), ..case }
    });
    let runs = bench.fastest_of_each(3, cases);
    assert_same_population(&runs);
    let [plain, logarithmic, every] = runs;
    let name = "8192² soup, 3000 generations, with `--stats-every log`";
    print_time_ratio(name, &logarithmic, &plain, "no statistics", AtMost(1.1));
    print_time_ratio("With every generation", &every, &plain, "no statistics", Target::None);
}

/// Measures the time and the memory of a plot of ten million rows.
fn plot_of_a_long_file(bench: &Bench) {
    bench.shell("$L new b.board --size 64 --density 0.4 -q; $L step b.board -n 1e7 --stats b.csv");
    let run = bench.fastest(3, Case::new("", "exec $L plot b.csv b.svg --log x --memory 16M"));
    print_memory(format!("`plot` of 10^7 rows, in {}", format_time(&run)), run.peak_mebibytes, 16);
}

/// Returns a case that steps the breeder with statistics at `spacing`, and leaves them in `c.csv`.
fn step_breeder(generations: &str, spacing: &str) -> Case {
    let flags = format!("-n {generations} --stats c.csv --stats-every {spacing}");
    Case::new("rm -f c.csv", format!("exec $L step {BREEDER} -o c.mc --json --threads 1 {flags}"))
}

/// Compares a spacing that is a power of two with one that is not.
fn breeder_at_any_spacing(bench: &Bench) {
    let runs = bench.fastest_of_each(5, ["4000", "4096"].map(|every| step_breeder("1e5", every)));
    assert_same_population(&runs);
    let name = "The breeder to 10^5, with `--stats-every 4000`";
    print_time_ratio(name, &runs[0], &runs[1], "the time with 4096", AtMost(2.0));
}

/// Times the breeder's logarithmic statistics, and checks each row against bgolly.
fn breeder_to_a_billion(bench: &Bench) {
    let run = bench.fastest(3, step_breeder("1e9", "log"));
    let table = std::fs::read_to_string(bench.path("c.csv")).unwrap();
    let rows: Vec<_> = table.lines().skip(1).map(|row| row.split_once(',').unwrap()).collect();
    bench.shell(&format!("bgolly -a HashLife -m 0 -o golly.mc {BREEDER} 2>&1"));
    for pair in rows.windows(2) {
        let [start, end] = [pair[0].0, pair[1].0].map(|generation| generation.parse().unwrap());
        assert_eq!(step_in_golly(bench, start, end), pair[1].1, "at generation {end}");
    }
    let name = format!("The breeder to 10^9 with `log`; its {} rows equal bgolly's", rows.len());
    print_ratio(name, format_time(&run), run.seconds / 3.0, "three seconds", AtMost(1.0));
}

/// Steps `golly.mc` from the generation `start` to `end` with bgolly, and returns its population.
/// bgolly is quick only at a power of two generations, so it is run once for each.
fn step_in_golly(bench: &Bench, start: u64, end: u64) -> String {
    let mut generation = start;
    let mut output = String::new();
    while generation < end {
        let step = 1 << (end - generation).trailing_zeros();
        generation += step;
        let line = format!("bgolly -a HashLife -m {generation} -i {step} -o next.mc golly.mc");
        output = bench.shell(&format!("{line} 2>/dev/null; mv next.mc golly.mc")).output;
    }
    let (_, population) = output.trim_end().rsplit_once(": ").unwrap();
    population.replace(',', "")
}
