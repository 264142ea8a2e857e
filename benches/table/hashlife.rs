//! Regular patterns beside Golly's HashLife, and `auto` beside the better engine.

use crate::bench::Target::{self, AtLeast, AtMost};
use crate::bench::{Bench, Entry, check_memory, compare, seconds, soup, state};
use crate::peers::{HAS_GOLLY, peer};

/// Where Debian's `golly` has them.
const PATTERNS: &str = "/usr/share/golly/Patterns";
const GALAXY: &str = "HashLife/metapixel-galaxy.mc.gz";

/// Each with the power of two that it is stepped by.
const REGULAR: [(&str, u32); 4] = [
    ("Life/Breeders/breeder.lif", 30),
    (GALAXY, 20),
    ("HashLife/catacryst.mc", 18),
    ("HashLife/gotts-dots.mc", 30),
];

/// For about as long as the slower engine can bear.
const VARIED: [(&str, u64); 12] = [
    ("$DATA/gosper-gun.rle", 100_000),
    ("$DATA/acorn.rle", 1_000_000),
    ("$DATA/rabbits.rle", 18_000),
    ("$DATA/glider.rle", 1_000_000),
    ("$P/Life/Breeders/breeder.lif", 12_000),
    ("$P/HashLife/catacryst.mc", 30_000),
    ("$P/HashLife/gotts-dots.mc", 50_000),
    ("$P/HashLife/metapixel-galaxy.mc.gz", 600),
    ("$P/Life/Methuselahs/lidka-predecessor.rle", 30_000),
    ("$P/Life/Signal-Circuitry/Turing-Machine-3-state.rle", 20_000),
    ("soup.rle", 3000),
    ("soup.mc", 3000),
];

fn step(input: &str, flags: &str) -> Entry {
    (String::new(), format!(r#"P={PATTERNS}; exec $L step "{input}" --json --threads 1 {flags}"#))
}

pub fn section(bench: &Bench) {
    if bench.try_shell(&format!("test -d {PATTERNS}")).is_none() {
        return state("Skipped", "needs Golly's patterns");
    }
    for (file, power) in REGULAR {
        let (name, count) = (file.rsplit('/').next().unwrap(), 1_u64 << power);
        let ours =
            bench.race(3, &[step(&format!("$P/{file}"), &format!("-n {count} -o a.mc"))]).remove(0);
        state(format!("{name} to 2^{power}, as macrocell"), seconds(&ours));
        let line = format!(
            "bgolly -a HashLife -M 1000 -m {count} -i {count} -o b.mc {PATTERNS}/{file} 2>/dev/null"
        );
        if let Some(run) = peer(bench, "bgolly HashLife", HAS_GOLLY, 2, &line, &ours) {
            compare(
                "bgolly HashLife",
                seconds(&run),
                run.seconds / ours.seconds,
                "lifeband's time",
                AtLeast(1.0),
            );
            // Its population is checked again.
            peer(bench, "bgolly", HAS_GOLLY, 1, "bgolly -a HashLife -m 0 a.mc", &ours);
        }
        bench.shell(&format!("$L convert {PATTERNS}/{file} c.mc -q --force"));
        let name = "python-lifelib HashLife, loading and stepping only";
        let line = format!(r#"python3 "$PEERS/lifelib_hashlife.py" c.mc {count}"#);
        if let Some(run) = peer(bench, name, "python3 -c 'import lifelib'", 2, &line, &ours) {
            compare(
                name,
                seconds(&run),
                run.seconds / ours.seconds,
                "lifeband's time",
                Target::None,
            );
        }
    }
    let tight = bench.race(1, &[step(&format!("$P/{GALAXY}"), "-n 16384 --memory 32M")]).remove(0);
    check_memory(
        format!("The galaxy to 2^14 with `--memory 32M`, in {}", seconds(&tight)),
        &tight,
        32,
    );

    let files = bench.shell(&format!("find {PATTERNS} -name '*.mc' -o -name '*.mc.gz'")).output;
    let info = |file| bench.shell(&format!("$L info '{file}' 2>/dev/null || test $? = 65")).seconds;
    let slowest = files.lines().map(info).fold(0.0, f64::max);
    compare(
        "`info` on the slowest of Golly's macrocell files",
        format!("{slowest:.3} s"),
        slowest,
        "a second",
        AtMost(1.0),
    );
    auto(bench);
}

fn auto(bench: &Bench) {
    bench.shell(&format!(
        "{}; $L convert a.board soup.rle -q; $L convert a.board soup.mc -q",
        soup("512 --edge grow")
    ));
    let lateness = |(input, count): (&'static str, u64)| {
        let entries = ["auto", "bands", "hashlife"]
            .map(|it| step(input, &format!("-n {count} --engine {it}")));
        let runs = bench.race(2, &entries);
        assert!(runs.iter().all(|run| run.number("population") == runs[0].number("population")));
        let better = runs[1].seconds.min(runs[2].seconds);
        (runs[0].seconds / (2.0 * better + 0.05), input, runs[0].seconds, better)
    };
    let (ratio, input, auto, better) =
        VARIED.map(lateness).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    let name =
        format!("`auto` at its worst among 12 patterns, on {}", input.rsplit('/').next().unwrap());
    compare(
        name,
        format!("{auto:.3} s, against {better:.3}"),
        ratio,
        "twice the better engine, plus 50 ms",
        AtMost(1.0),
    );

    let entries = ["auto", "bands"].map(|it| {
        (soup("4096 --edge grow"), step("a.board", &format!("-n 20000 --engine {it}")).1)
    });
    let runs = bench.race(9, &entries);
    let name = "`auto` on a 4096² soup, 20,000 generations";
    compare(
        name,
        seconds(&runs[0]),
        runs[0].seconds / runs[1].seconds,
        "the time of bands",
        AtMost(1.03),
    );
}
