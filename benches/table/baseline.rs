//! Compares this build with any earlier one, which `LIFEBAND_BENCH_BASELINE` names.
//!
//! Every row has the same target: this build is no slower. So the table can show that a
//! refactoring changed no speed. The two builds must also report the same population.

use crate::bench::{Bench, Case, make_soup, program_named_by, quoted};
use crate::report::{Target, format_time, print_figure, print_ratio};
use crate::{bands, dense, disk, job, scaling, short, store};

/// A time that is up to 5% longer than the earlier build's counts as noise.
const NO_SLOWER: Target = Target::AtLeast(0.952);

/// The earlier build. It works in a subfolder, on boards that it makes itself, because its file
/// format may differ.
struct Baseline {
    /// A shell line that makes `$L` the earlier build, and enters its subfolder.
    switch_line: String,
}

impl Baseline {
    /// Finds the earlier build. If none is named, this prints a row that says so.
    fn from_environment() -> Option<Self> {
        let Some(binary) = program_named_by("LIFEBAND_BENCH_BASELINE") else {
            print_figure("Skipped", "`LIFEBAND_BENCH_BASELINE` names no earlier build");
            return None;
        };
        let switch_line = format!("L={}; test -d old || mkdir old; cd old", quoted(&binary));
        Some(Self { switch_line })
    }

    /// Returns `line` as the earlier build must run it.
    fn line(&self, line: &str) -> String {
        format!("{}; {line}", self.switch_line)
    }

    /// Runs an untimed shell line once for each build.
    fn prepare_both(&self, bench: &Bench, line: &str) {
        bench.shell(line);
        bench.shell(&self.line(line));
    }

    /// Times `case` with both builds in turn, and prints the row. Their populations must agree.
    fn compare(&self, bench: &Bench, name: &str, repeats: usize, case: Case) {
        let earlier_case = case.prefixed(&self.switch_line);
        let [current, earlier] = bench.fastest_of_each(repeats, [case, earlier_case]);
        assert_eq!(current.number("population"), earlier.number("population"), "{name}");
        let figure = format!("{}, and {} before", format_time(&current), format_time(&earlier));
        let speedup = earlier.seconds / current.seconds;
        print_ratio(name, figure, speedup, "the baseline's speed", NO_SLOWER);
    }
}

/// Compares the two builds at stepping in bands: in memory, on disk and across ranks.
pub fn stepping(bench: &Bench) {
    let Some(baseline) = Baseline::from_environment() else { return };
    short_passes(bench, &baseline);
    dense_soups(bench, &baseline);
    whole_jobs(bench, &baseline);
    baseline.compare(bench, "65536², 256 generations, `--memory 64M`", 3, bands::case("65536"));

    let name = "65536², two ranks";
    let probe = scaling::mpi_probe();
    if bench.succeeds(&probe) && bench.succeeds(&baseline.line(&probe)) {
        baseline.compare(bench, name, 2, scaling::on_ranks(2));
    } else {
        print_figure(name, "needs `mpirun`, and both builds with `--features mpi`");
    }
    match disk::small_cgroup() {
        Some(group) => {
            let case = disk::many_passes_case(&group, "");
            baseline.compare(&Bench::on_disk(), disk::MANY_PASSES_NAME, 1, case);
        }
        None => print_figure(disk::MANY_PASSES_NAME, disk::NO_CGROUP),
    }
}

/// Compares the two builds at HashLife, settling, `census` and `convert`. A run takes a second or
/// so, and all are on one thread, where times vary least.
pub fn commands(bench: &Bench) {
    let Some(baseline) = Baseline::from_environment() else { return };
    let compare = |name: &str, setup: &str, arguments: &str| {
        let line = format!("exec $L {arguments} --threads 1 --json");
        baseline.compare(bench, name, 5, Case::new(setup, line));
    };
    let name = "HashLife, 1024² soup on the plane, 4096 generations";
    compare(name, &make_soup("1024 --edge grow"), "step a.board -n 4096 --engine hashlife");
    let name = "`settle` of a 1024² torus";
    compare(name, &make_soup("1024 --edge torus"), "settle a.board --max 100000");
    for size in [256, 4096] {
        let name = format!("`--until-stable` on a {size}² torus");
        let setup = make_soup(format_args!("{size} --edge torus"));
        compare(&name, &setup, "step a.board --to 100000 --until-stable");
    }

    baseline.prepare_both(bench, &make_soup(dense::TORUS));
    compare("`convert` of a 16384² soup to RLE", "rm -f a.rle", "convert a.board a.rle");
    compare("`convert` of that RLE to a board", "rm -f b.board", "convert a.rle b.board");

    baseline.prepare_both(bench, "$L step a.board -n 12000 -q");
    compare("`census` of that soup at generation 12,000", "", "census a.board");
}

/// Compares passes of a few generations, where most of the time goes to reading and writing.
fn short_passes(bench: &Bench, baseline: &Baseline) {
    for generations in short::GENERATIONS {
        let name = format!("65536² torus, `-n {generations}`");
        baseline.compare(bench, &name, 5, short::case(generations));
    }
}

/// Compares young soups, where nothing can be skipped and most of the time goes to the kernel.
fn dense_soups(bench: &Bench, baseline: &Baseline) {
    let under_rule = |rule: &str| {
        Case::step_soup(&format!("{} --rule {rule}", dense::TORUS), "-n 510 --threads 1")
    };
    let life = under_rule("B3/S23");
    baseline.compare(bench, "16384² torus, 510 generations, one thread", 7, life.clone());
    let default_kernel = bench.fastest(1, Case::step_soup("64", "")).field("kernel");
    if default_kernel == "avx512" {
        baseline.compare(bench, "The same on AVX2", 7, life.on_kernel("avx2"));
    }
    for rule in ["B36/S23", "B3678/S34678", "B3/S2-i34q"] {
        baseline.compare(bench, &format!("The same under {rule}"), 3, under_rule(rule));
    }
    let small = Case::step_soup("256 --edge torus --rule B34/S34", "-n 600000 --threads 1");
    baseline.compare(bench, "256² torus, B34/S34", 3, small);
}

/// Compares a soup that is stepped until it settles, and then a small disturbance in its ash.
fn whole_jobs(bench: &Bench, baseline: &Baseline) {
    for flags in ["--threads 1 --memory 16M", "--threads 2", "--threads 1"] {
        baseline.compare(bench, &format!("The whole job, `{flags}`"), 2, job::case(flags));
    }
    baseline.prepare_both(bench, "mv a.board ash.board");
    baseline.compare(bench, "An acorn in its ash", 9, store::acorn_in_ash());
}
