//! Compares lifeband with its peers, which are other programs that step Life. Each runs on one
//! thread and on the same cells, and must reach the same population.

use crate::bench::{Bench, Case, Run, fastest_run, make_soup, program_named_by, quoted};
use crate::report::Target::{self, AtLeast};
use crate::report::{format_rate, format_time, print_figure, print_ratio, print_time_ratio};

/// Another program that steps Life, and that may not be installed.
pub struct Peer {
    /// A shell line that succeeds only if the program is ready to run.
    probe: &'static str,
}

pub const GOLLY: Peer = Peer { probe: "command -v bgolly" };
pub const LIFELIB_HASHLIFE: Peer = Peer { probe: "python3 -c 'import lifelib'" };
const NUMPY: Peer = Peer { probe: "python3 -c 'import numpy' 2>/dev/null" };
/// The program rokicki/lifealg. It needs no probe, because [`avx23_line`] looks for it.
const LIFEALG: Peer = Peer { probe: "true" };
/// The tile engine of python-lifelib. The package's Python API does not expose that engine, so the
/// probe compiles a driver for it. `tail` drops the messages that the package's first import
/// prints.
const LIFELIB_TILES: Peer = Peer {
    probe: r#"test -x lifelib && exit
    include=$(python3 "$PEERS/lifelib_headers.py" 2>/dev/null | tail -n 1)
    c++ -std=c++14 -O3 -march=native -w -I "$include" -o lifelib "$PEERS/lifelib_tiles.cpp""#,
};
/// A haul of soups on python-lifelib's tile engine and classifier, which the probe compiles too.
pub const LIFELIB_SOUPS: Peer = Peer {
    probe: r#"include=$(python3 "$PEERS/lifelib_headers.py" 2>/dev/null | tail -n 1)
    test -n "$include"
    c++ -std=c++14 -O3 -march=native -w -I "$include" -o lifelib_soups "$PEERS/lifelib_soups.cpp""#,
};
const LIFELIB_TILES_NAME: &str = "python-lifelib tiles, stepping only";

impl Peer {
    pub fn is_installed(&self, bench: &Bench) -> bool {
        bench.succeeds(self.probe)
    }

    /// Runs the peer's `line` `repeats` times, checks its population against `ours`, and returns
    /// the fastest run. If the peer is missing, this prints a row called `name` that says so.
    pub fn run(
        &self,
        bench: &Bench,
        name: &str,
        repeats: usize,
        line: &str,
        ours: &Run,
    ) -> Option<Run> {
        if !self.is_installed(bench) {
            print_figure(name, "not installed");
            return None;
        }
        Some(fastest_run((0..repeats).map(|_| run_and_check(bench, name, line, ours))))
    }
}

/// Runs a peer's `line` once, and panics unless it reaches the population of `ours`.
///
/// The last line of output must hold the population. Golly puts the generation and a colon before
/// it, and commas in it. A peer that times its own stepping adds those seconds, which then replace
/// the time of its whole process.
fn run_and_check(bench: &Bench, name: &str, line: &str, ours: &Run) -> Run {
    let mut run = bench.shell(line);
    let last_line = run.output.lines().last().unwrap();
    let figures = last_line.rsplit(':').next().unwrap().replace(',', "");
    let mut words = figures.split_whitespace();
    let population: u64 = words.next().unwrap().parse().unwrap();
    assert_eq!(population, ours.number("population"), "{name} disagrees with lifeband");
    if let Some(stepping_seconds) = words.next() {
        run.seconds = stepping_seconds.parse().unwrap();
    }
    run
}

/// Returns the shell line that steps `a.rle` with Golly's QuickLife.
pub fn quicklife_line(generations: u64) -> String {
    format!("bgolly -a QuickLife -M 4000 -m {generations} -i {generations} a.rle")
}

/// Compares long runs on the infinite plane, where most of the area is empty or settled.
pub fn sparse(bench: &Bench) {
    bench.shell(&format!("{}; $L convert a.board a.rle -q", make_soup("4096 --edge grow")));
    let ours = bench.fastest(5, Case::new("", "$L step a.rle -n 20000 --threads 1 --json"));
    print_figure("4096² soup from RLE, infinite plane, 20,000 generations", format_time(&ours));
    let name = "bgolly QuickLife";
    if let Some(theirs) = GOLLY.run(bench, name, 2, &quicklife_line(20_000), &ours) {
        print_time_ratio(name, &theirs, &ours, "lifeband's time", AtLeast(10.0));
    }
    let name = LIFELIB_TILES_NAME;
    if let Some(theirs) = LIFELIB_TILES.run(bench, name, 2, "./lifelib a.rle 20000", &ours) {
        print_time_ratio(name, &theirs, &ours, "lifeband's time", AtLeast(1.0));
    }

    bench.shell(r#"cp "$DATA/gosper-gun.rle" a.rle"#);
    let [auto, bands] = ["auto", "bands"].map(|engine| {
        let line = format!("$L step a.rle -n 32768 --threads 1 --json --engine {engine}");
        bench.fastest(5, Case::new("", line))
    });
    print_figure("Gosper's gun, 32,768 generations", format_time(&auto));
    print_figure("With `--engine bands`", format_time(&bands));
    if let Some(theirs) = LIFELIB_TILES.run(bench, name, 3, "./lifelib a.rle 32768", &auto) {
        print_time_ratio(name, &theirs, &bands, "the time of bands", AtLeast(1.0));
    }
}

/// Returns the shell line that steps `a.rle` with lifealg's `avx23`, if a build of it is named.
///
/// The program keeps its top and bottom rows dead, so it is given two more. It counts the cells
/// after each increment, so the whole run is one increment. Its last line of output reads
/// "Final pop is POPULATION time SECONDS ...".
fn avx23_line(job: DenseJob) -> Option<String> {
    let DenseJob { side, generations, .. } = job;
    let binary = quoted(&program_named_by("LIFEBAND_BENCH_AVX23")?);
    let height = side + 2;
    Some(format!(
        "{binary} -w {side} -h {height} -m {generations} -i {generations} -f a.rle avx23 > result
        awk '/^Final pop/ {{ print $4, $6 }}' result"
    ))
}

/// A square soup, and how far both lifeband and a peer step it.
#[derive(Clone, Copy)]
struct DenseJob {
    side: u64,
    /// The value of lifeband's `--edge`, which must be the kind of edge that the peer has.
    edge: &'static str,
    generations: u64,
}

/// Compares short runs of young soups, in which no program can skip anything.
pub fn dense(bench: &Bench) {
    // The smaller soup fits in the CPU's cache.
    for side in [16384, 4096] {
        let job = DenseJob { side, edge: "dead", generations: 1020 };
        if let Some(line) = avx23_line(job) {
            compare_dense(bench, "lifealg `avx23`, stepping only", &LIFEALG, &line, job);
        }
    }
    let job = DenseJob { side: 16384, edge: "grow", generations: 240 };
    compare_dense(bench, LIFELIB_TILES_NAME, &LIFELIB_TILES, "./lifelib a.rle 240", job);

    let job = DenseJob { side: 16384, edge: "torus", generations: 60 };
    let line = r#"cp a.pbm work.pbm; python3 "$PEERS/numpy_memmap.py" work.pbm 60"#;
    compare_dense(bench, "Bit-packed NumPy memmap, stepping only", &NUMPY, line, job);

    let job = DenseJob { side: 16384, edge: "grow", generations: 60 };
    compare_dense(bench, "bgolly QuickLife", &GOLLY, &quicklife_line(60), job);
}

/// Runs `job` in lifeband and in `peer`, and prints the row. The peer's `line` finds the soup in
/// `a.pbm` if the board is a torus, and otherwise in `a.rle`.
fn compare_dense(bench: &Bench, name: &str, peer: &Peer, line: &str, job: DenseJob) {
    let DenseJob { side, edge, generations } = job;
    let fresh_soup = make_soup(format!("{side} --edge {edge}"));
    let peer_input = if edge == "torus" { "a.pbm" } else { "a.rle" };
    bench.shell(&format!("{fresh_soup}; $L convert a.board {peer_input} -q 2>/dev/null"));
    let our_line = format!("$L step a.board -n {generations} --threads 1 --json");
    let ours = bench.fastest(3, Case::new(fresh_soup, our_line));
    if let Some(theirs) = peer.run(bench, name, 1, line, &ours) {
        let name = format!("{name}: {side}² `{edge}`, {generations} generations");
        let figure = format_rate((side * side * generations) as f64 / theirs.seconds);
        print_ratio(name, figure, theirs.seconds / ours.seconds, "lifeband's time", Target::None);
    }
}
