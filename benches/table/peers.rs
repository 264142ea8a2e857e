//! Other programs, on one thread and the same cells. Their populations must agree with lifeband's.

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Run, Target, compare, gcells, program, quoted, seconds, soup, state};

/// Builds the driver for python-lifelib's tile engine, which its Python API does not expose. The
/// package's first import prints more than the path.
const BUILD_LIFELIB: &str = r#"test -x lifelib && exit
    include=$(python3 "$PEERS/lifelib_headers.py" 2>/dev/null | tail -n 1)
    c++ -std=c++14 -O3 -march=native -w -I "$include" -o lifelib "$PEERS/lifelib_tiles.cpp""#;

/// What a peer printed last: its population and, if it timed only its stepping, those seconds.
fn result(mut run: Run) -> (u64, Run) {
    let last = run.output.lines().last().unwrap().rsplit(':').next().unwrap().replace(',', "");
    let mut words = last.split_whitespace();
    let population = words.next().unwrap().parse().unwrap();
    run.seconds = words.next().map_or(run.seconds, |seconds| seconds.parse().unwrap());
    (population, run)
}

/// Runs a peer, unless `probe` finds it missing, and checks it against lifeband's run.
pub fn peer(
    bench: &Bench,
    name: &str,
    probe: &str,
    runs: usize,
    line: &str,
    ours: &Run,
) -> Option<Run> {
    if bench.try_shell(probe).is_none() {
        state(name, "not installed");
        return None;
    }
    let results = (0..runs).map(|_| result(bench.shell(line)));
    let (population, run) = results.min_by(|a, b| a.1.seconds.total_cmp(&b.1.seconds))?;
    assert_eq!(population, ours.number("population"), "{name} disagrees with lifeband");
    Some(run)
}

pub const HAS_GOLLY: &str = "command -v bgolly";

pub fn golly(algorithm: &str, generations: u64) -> String {
    format!("bgolly -a {algorithm} -M 4000 -m {generations} -i {generations} a.rle")
}

pub fn sparse(bench: &Bench) {
    bench.shell(&format!("{}; $L convert a.board a.rle -q", soup("4096 --edge grow")));
    let ours = bench.best(5, "", "$L step a.rle -n 20000 --threads 1 --json");
    state("4096² soup from RLE, infinite plane, 20,000 generations", seconds(&ours));
    for (name, probe, line, target) in [
        ("bgolly QuickLife", HAS_GOLLY, golly("QuickLife", 20000), AtLeast(10.0)),
        (
            "python-lifelib tiles, stepping only",
            BUILD_LIFELIB,
            "./lifelib a.rle 20000".into(),
            AtLeast(1.0),
        ),
    ] {
        if let Some(run) = peer(bench, name, probe, 2, &line, &ours) {
            compare(name, seconds(&run), run.seconds / ours.seconds, "lifeband's time", target);
        }
    }

    bench.shell(r#"cp "$DATA/gosper-gun.rle" a.rle"#);
    let line = |engine| format!("$L step a.rle -n 32768 --threads 1 --json --engine {engine}");
    let (ours, in_bands) = (bench.best(5, "", &line("auto")), bench.best(5, "", &line("bands")));
    state("Gosper's gun, 32,768 generations", seconds(&ours));
    state("With `--engine bands`", seconds(&in_bands));
    let name = "python-lifelib tiles, stepping only";
    if let Some(run) = peer(bench, name, BUILD_LIFELIB, 3, "./lifelib a.rle 32768", &ours) {
        compare(
            name,
            seconds(&run),
            run.seconds / in_bands.seconds,
            "the time of bands",
            AtLeast(1.0),
        );
    }
}

/// It keeps its top and bottom rows dead, so it is given two more. It counts cells once in each
/// increment, and its last line reads "Final pop is POPULATION time SECONDS ...".
fn avx23(side: u64, generations: u64) -> Option<String> {
    let (binary, height) = (quoted(&program("LIFEBAND_BENCH_AVX23")?), side + 2);
    Some(format!(
        "{binary} -w {side} -h {height} -m {generations} -i {generations} -f a.rle avx23 > result
        awk '/^Final pop/ {{ print $4, $6 }}' result"
    ))
}

pub fn dense(bench: &Bench) {
    const HAS_NUMPY: &str = "python3 -c 'import numpy' 2>/dev/null";
    let numpy = r#"cp a.pbm work.pbm; python3 "$PEERS/numpy_memmap.py" work.pbm 60"#;
    let lifelib = "./lifelib a.rle 240";
    for (name, side, edge, generations, probe, line) in [
        ("lifealg `avx23`, stepping only", 16384u64, "dead", 1020, "", avx23(16384, 1020)),
        // This one fits its cache.
        ("lifealg `avx23`, stepping only", 4096, "dead", 1020, "", avx23(4096, 1020)),
        (
            "python-lifelib tiles, stepping only",
            16384,
            "grow",
            240,
            BUILD_LIFELIB,
            Some(lifelib.into()),
        ),
        (
            "Bit-packed NumPy memmap, stepping only",
            16384,
            "torus",
            60,
            HAS_NUMPY,
            Some(numpy.into()),
        ),
        ("bgolly QuickLife", 16384, "grow", 60, HAS_GOLLY, Some(golly("QuickLife", 60))),
    ] {
        let Some(line) = line else { continue };
        let fresh = soup(format!("{side} --edge {edge}"));
        bench.shell(&format!(
            "{fresh}; $L convert a.board a.{} -q 2>/dev/null",
            if edge == "torus" { "pbm" } else { "rle" }
        ));
        let ours =
            bench.best(3, &fresh, &format!("$L step a.board -n {generations} --threads 1 --json"));
        if let Some(run) = peer(bench, name, probe, 1, &line, &ours) {
            let rate = (side * side * generations) as f64 / run.seconds;
            let name = format!("{name}: {side}² `{edge}`, {generations} generations");
            compare(
                name,
                gcells(rate),
                run.seconds / ours.seconds,
                "lifeband's time",
                Target::None,
            );
        }
    }
}
