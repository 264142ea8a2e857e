//! This build beside an earlier one. The targets are for a baseline of commit 052e066.

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Entry, Target, compare, program, quoted, seconds, state};
use crate::{bands, dense, disk, job, mpi, once, store};

/// Within 5% of the baseline's time.
const NO_SLOWER: Target = AtLeast(0.952);

/// What makes a line use the earlier build. That works in a directory of its own, on boards of its
/// own making, because the formats may differ.
struct Baseline(String);

impl Baseline {
    fn line(&self, line: &str) -> String {
        format!("{}; {line}", self.0)
    }

    fn race(&self, bench: &Bench, name: &str, runs: usize, entries: [Entry; 2], target: Target) {
        let [ours, (setup, line)] = entries;
        let runs = bench.race(runs, &[ours, (self.line(&setup), self.line(&line))]);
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
    let race = |bench: &Bench, name: &str, runs, entry: Entry, target| {
        baseline.race(bench, name, runs, [entry.clone(), entry], target);
    };

    race(bench, "The whole job, one thread", 2, job::entry("--threads 1"), AtLeast(2.0));
    let keep = "mv a.board ash.board";
    bench.shell(&format!("{keep}; {}", baseline.line(keep)));
    let name = "An acorn in its ash, at `--memory 16M`, and in memory before";
    baseline.race(bench, name, 3, ["--memory 16M", "--memory 1G"].map(store::acorn), AtLeast(2.0));

    race(bench, "The job's first 1020 generations", 5, dense::entry(1), AtLeast(1.35));
    race(bench, "Those on two threads", 3, dense::entry(2), NO_SLOWER);
    race(bench, "65536², 256 generations, `--memory 64M`", 2, bands::entry("65536"), NO_SLOWER);
    race(bench, "One generation, tmpfs", 3, once::entry(once::SIDE_ON_TMPFS), NO_SLOWER);

    let name = "65536², 256 generations, two ranks";
    let probes = [mpi::probe(), baseline.line(&mpi::probe())];
    if probes.iter().all(|probe| bench.try_shell(probe).is_some()) {
        race(bench, name, 2, mpi::entry(2), NO_SLOWER);
    } else {
        state(name, "needs `mpirun`, and both builds with `--features mpi`");
    }

    let on_disk = &Bench::on_disk();
    race(on_disk, "One generation, disk", 3, once::entry(once::SIDE_ON_DISK), NO_SLOWER);
    match disk::cgroup() {
        Some(group) => race(on_disk, disk::NAME, 1, disk::entry(&group, ""), NO_SLOWER),
        None => state(disk::NAME, disk::NO_CGROUP),
    }
}
