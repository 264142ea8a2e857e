//! This build beside an earlier one. The targets are for a baseline of commit 342590e.

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Entry, Target, compare, program, quoted, seconds, state, step};
use crate::{bands, dense, disk, job, scaling, short, store};

/// Within 5% of the baseline's time.
const NO_SLOWER: Target = AtLeast(0.952);

/// What makes a line use the earlier build. That works in a directory of its own, on boards of its
/// own making, because the formats may differ.
struct Baseline(String);

impl Baseline {
    fn line(&self, line: &str) -> String {
        format!("{}; {line}", self.0)
    }

    fn race(&self, bench: &Bench, name: &str, runs: usize, entry: Entry, target: Target) {
        let earlier = (self.line(&entry.0), self.line(&entry.1));
        let runs = bench.race(runs, &[entry, earlier]);
        let (ours, theirs) = (&runs[0], &runs[1]);
        assert_eq!(ours.number("population"), theirs.number("population"), "{name}");
        let figure = format!("{}, and {} before", seconds(ours), seconds(theirs));
        compare(name, figure, theirs.seconds / ours.seconds, "the baseline's speed", target);
    }
}

pub fn section(bench: &Bench) {
    let Some(binary) = program("LIFEBAND_BENCH_BASELINE") else {
        return state("Skipped", "`LIFEBAND_BENCH_BASELINE` names no earlier build");
    };
    let baseline = Baseline(format!("L={}; test -d old || mkdir old; cd old", quoted(&binary)));
    short_passes(bench, &baseline);
    dense_soups(bench, &baseline);
    whole_jobs(bench, &baseline);

    let name = "65536², 256 generations, `--memory 64M`";
    baseline.race(bench, name, 3, bands::entry("65536"), NO_SLOWER);
    let name = "65536², two ranks";
    let probes = [scaling::mpi_probe(), baseline.line(&scaling::mpi_probe())];
    if probes.iter().all(|probe| bench.try_shell(probe).is_some()) {
        baseline.race(bench, name, 2, scaling::on_ranks(2), NO_SLOWER);
    } else {
        state(name, "needs `mpirun`, and both builds with `--features mpi`");
    }
    match disk::cgroup() {
        Some(group) => {
            baseline.race(&Bench::on_disk(), disk::NAME, 1, disk::entry(&group, ""), NO_SLOWER);
        }
        None => state(disk::NAME, disk::NO_CGROUP),
    }
}

fn short_passes(bench: &Bench, baseline: &Baseline) {
    for (generations, gain) in short::GENERATIONS.into_iter().zip([1.6, 2.3, 2.2, 2.0]) {
        let name = format!("65536² torus, `-n {generations}`");
        baseline.race(bench, &name, 5, short::entry(generations), AtLeast(gain));
    }
}

fn dense_soups(bench: &Bench, baseline: &Baseline) {
    let soup = |flags: &str| step(&format!("{} {flags}", dense::TORUS), "-n 510 --threads 1");
    let has_avx512 = bench.race(1, &[step("64", "")])[0].field("kernel") == "avx512";
    let name = "16384² torus, 510 generations, one thread";
    baseline.race(bench, name, 7, soup(""), if has_avx512 { AtLeast(1.3) } else { NO_SLOWER });
    if has_avx512 {
        let (setup, line) = soup("");
        let on_avx2 = (setup, format!("export LIFEBAND_KERNEL=avx2; {line}"));
        baseline.race(bench, "The same on AVX2", 7, on_avx2, NO_SLOWER);
    }
    for rule in ["B36/S23", "B3678/S34678", "B3/S2-i34q"] {
        let entry = soup(&format!("--rule {rule}"));
        baseline.race(bench, &format!("The same under {rule}"), 3, entry, NO_SLOWER);
    }
    let small = step("256 --edge torus --rule B34/S34", "-n 600000 --threads 1");
    baseline.race(bench, "256² torus, B34/S34", 3, small, NO_SLOWER);
}

fn whole_jobs(bench: &Bench, baseline: &Baseline) {
    for flags in ["--threads 1 --memory 16M", "--threads 2", "--threads 1"] {
        baseline.race(bench, &format!("The whole job, `{flags}`"), 2, job::entry(flags), NO_SLOWER);
    }
    let keep = "mv a.board ash.board";
    bench.shell(&format!("{keep}; {}", baseline.line(keep)));
    baseline.race(bench, "An acorn in its ash", 9, store::acorn("--memory 16M"), NO_SLOWER);
}
