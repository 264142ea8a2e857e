//! Other programs, on one thread and the same cells. Their populations must agree with lifeband's.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Run, Target, compare, gcells, seconds, soup, state};

/// Builds the driver for python-lifelib's tile engine, which its Python API does not expose.
const BUILD_LIFELIB: &str = r#"include=$(python3 "$PEERS/lifelib_headers.py" 2>/dev/null)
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
fn peer(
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

const HAS_GOLLY: &str = "command -v bgolly";

fn golly(algorithm: &str, generations: u64) -> String {
    format!("bgolly -a {algorithm} -M 4000 -m {generations} -i {generations} a.rle")
}

pub fn sparse(bench: &Bench) {
    bench.shell(&format!("{}; $L convert a.board a.rle -q", soup("4096 --edge grow")));
    let ours = bench.best(5, "", "$L step a.rle -n 20000 --threads 1 --json");
    state("4096² soup from RLE, infinite plane, 20,000 generations", seconds(&ours));
    for (name, probe, line, target) in [
        ("bgolly QuickLife", HAS_GOLLY, golly("QuickLife", 20000), AtLeast(6.0)),
        (
            "python-lifelib tiles, stepping only",
            BUILD_LIFELIB,
            "./lifelib a.rle 20000".into(),
            AtLeast(1.0),
        ),
    ] {
        if let Some(run) = peer(bench, name, probe, 3, &line, &ours) {
            compare(name, seconds(&run), run.seconds / ours.seconds, "lifeband's time", target);
        }
    }

    bench.shell(r#"cp "$PEERS/../../data/gosper-gun.rle" a.rle; cp "$PEERS/../../data/glider.rle" .; echo '3o$o$bo!' > back.rle"#);
    let ours = bench.best(3, "", "$L step a.rle -n 32768 --threads 1 --json");
    state("Gosper's gun, 32,768 generations", seconds(&ours));
    if let Some(run) =
        peer(bench, "bgolly HashLife", HAS_GOLLY, 3, &golly("HashLife", 32768), &ours)
    {
        compare(
            "bgolly HashLife",
            seconds(&run),
            run.seconds / ours.seconds,
            "lifeband's time",
            Target::None,
        );
    }

    let gliders = |second: &str| {
        let line = format!(
            "$L new a.board --size 1000000 -q; $L place a.board glider.rle --at 10,10 -q; {second} $L step a.board -n 4000 -q"
        );
        (bench.best(5, "rm -f a.board", &line), bench.shell("du -k a.board | cut -f1").output)
    };
    let ((one, kibibytes), (two, _)) =
        (gliders(""), gliders("$L place a.board back.rle --at 999990,999990 -q;"));
    state(
        "Make 1,000,000² with a glider, step it 4000",
        format!("{}, {} KiB of file", seconds(&one), kibibytes.trim()),
    );
    compare(
        "With gliders in opposite corners",
        seconds(&two),
        two.seconds / one.seconds,
        "one glider",
        AtMost(2.2),
    );
}

pub fn dense(bench: &Bench) {
    let numpy = |generations| {
        format!(r#"cp a.pbm work.pbm; python3 "$PEERS/numpy_memmap.py" work.pbm {generations}"#)
    };
    for (name, edge, generations, probe, line) in [
        (
            "python-lifelib tiles, stepping only",
            "grow",
            1024,
            BUILD_LIFELIB,
            "./lifelib a.rle 1024".into(),
        ),
        (
            "Bit-packed NumPy memmap, stepping only",
            "torus",
            64,
            "python3 -c 'import numpy' 2>/dev/null",
            numpy(64),
        ),
        ("bgolly QuickLife", "grow", 64, HAS_GOLLY, golly("QuickLife", 64)),
    ] {
        let fresh = soup(format!("16384 --edge {edge}"));
        bench.shell(&format!(
            "{fresh}; $L convert a.board a.{} -q 2>/dev/null",
            if edge == "torus" { "pbm" } else { "rle" }
        ));
        let ours =
            bench.best(3, &fresh, &format!("$L step a.board -n {generations} --threads 1 --json"));
        if let Some(run) = peer(bench, name, probe, 1, &line, &ours) {
            let rate = 16384.0 * 16384.0 * generations as f64 / run.seconds;
            let name = format!("{name}: 16384² `{edge}`, {generations} generations");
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
