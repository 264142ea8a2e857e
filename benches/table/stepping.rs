//! Dense soups: in memory, in bands, on disk and across ranks.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Run, Target, compare, gcells, seconds, soup, state};
use crate::cgroup::Cgroup;
use crate::limit;

/// The cells advanced per second by a `step --json` from generation 0.
pub fn rate(run: &Run) -> f64 {
    ["width", "height", "generation"].map(|key| run.number(key) as f64).iter().product::<f64>()
        / run.seconds
}

fn step(bench: &Bench, runs: usize, board: &str, flags: &str) -> Run {
    bench.best(runs, &soup(board), &format!("$L step a.board --json {flags}"))
}

/// The rate that others are compared with.
fn in_memory_rate(bench: &Bench, threads: u32) -> f64 {
    rate(&step(bench, 5, "16384", &format!("-n 1024 --threads {threads}")))
}

pub fn dense(bench: &Bench) {
    let (name, one) = ("16384², 1024 generations, one thread", in_memory_rate(bench, 1));
    match limit::measure() {
        Some(limit) => {
            let (per_second, most) =
                (limit.instructions_per_second / 1e9, limit.cells_per_second());
            state(
                format!(
                    "The limit of one core: {per_second:.1} G `{}` a second",
                    limit.instruction
                ),
                gcells(most),
            );
            compare(name, gcells(one), one / most, "the limit", AtLeast(0.3));
            if limit.instructions_per_operation > 1.0 {
                let ternary = most * limit.instructions_per_operation;
                compare(
                    "The limit if each instruction had three inputs",
                    gcells(ternary),
                    one / ternary,
                    "of it is reached",
                    Target::None,
                );
            }
        }
        None => state(name, gcells(one)),
    }
    let row = |name: &str, rate: f64, target| {
        compare(name, gcells(rate), rate / one, "one thread", target)
    };
    row("Two threads", in_memory_rate(bench, 2), AtLeast(1.8));
    for (name, board, flags, target) in [
        ("A torus", "16384 --edge torus", "-n 1024", AtLeast(0.9)),
        ("16411x16333 torus", "16411x16333 --edge torus", "-n 1024", AtLeast(0.9)),
        ("512² torus, 1024 generations", "512 --edge torus", "-n 1024", AtLeast(0.33)),
        ("512² torus, 4096 generations", "512 --edge torus", "-n 4096", AtLeast(0.33)),
        ("HighLife, B36/S23", "16384 --rule B36/S23", "-n 1024", AtLeast(0.4)),
        ("Day & Night, B3678/S34678", "16384 --rule B3678/S34678", "-n 1024", AtLeast(0.4)),
        ("`--stats` on every generation", "16384", "-n 1024 --stats a.csv", AtLeast(0.7)),
    ] {
        row(name, rate(&step(bench, 5, board, &format!("{flags} --threads 1"))), target);
    }
    for kernel in ["avx2", "scalar"] {
        bench.shell(&soup(16384));
        let line = format!("LIFEBAND_KERNEL={kernel} $L step a.board --json --threads 1");
        if bench.try_shell(&format!("{line} -n 0 2>/dev/null")).is_some() {
            row(
                &format!("The `{kernel}` kernel"),
                rate(&bench.best(3, &soup(16384), &format!("{line} -n 1024"))),
                Target::None,
            );
        }
    }
}

pub fn bands(bench: &Bench) {
    let (flags, two) = ("-n 256 --memory 64M --threads 2", in_memory_rate(bench, 2));
    let [large, tenth] = ["65536", "20724"].map(|size| step(bench, 3, size, flags));
    let figure = |run: &Run| format!("{}, peak {} MiB", gcells(rate(run)), run.peak_mebibytes);
    compare(
        "65536², 256 generations, `--memory 64M`",
        figure(&large),
        rate(&large) / two,
        "in memory",
        AtLeast(0.75),
    );
    compare(
        "20724², a tenth of the cells",
        figure(&tenth),
        large.seconds / tenth.seconds,
        "shorter",
        AtMost(11.0),
    );
}

pub fn one_generation(bench: &Bench) {
    for (place, bench, side) in [("tmpfs", bench, 65536u64), ("disk", &Bench::on_disk(), 32768)] {
        let plane =
            format!("rm -f copy; head -c {} /dev/urandom > plane; sync plane", side * side / 8);
        bench.shell(&plane);
        // They take turns, so that a disk that slows down does so for both.
        let turns = (0..3).map(|_| {
            (
                bench.best(1, "rm -f copy", "cp --reflink=never plane copy; sync copy"),
                step(bench, 1, &side.to_string(), "-n 1"),
            )
        });
        let (copies, steps): (Vec<_>, Vec<_>) = turns.unzip();
        let [copy, once] = [copies, steps]
            .map(|runs| runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap());
        state(format!("`cp` and `sync` of the plane of {side}², {place}"), seconds(&copy));
        compare(
            format!("One generation, {place}"),
            seconds(&once),
            once.seconds / copy.seconds,
            "the copy",
            AtMost(1.5),
        );
    }
}

/// Compares the planner with a search by hand. `run` steps a fresh board with extra flags.
fn search(place: &str, by_hand: &[(u32, u32)], run: impl Fn(&str) -> Run) {
    let planned = run("");
    let tried = by_hand
        .iter()
        .map(|(depth, rows)| format!("--depth {depth} --band-rows {rows}"))
        .map(|flags| (run(&flags), flags));
    let (best, flags) = tried.min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).unwrap();
    state(format!("The best of {} by hand, {place}: `{flags}`", by_hand.len()), seconds(&best));
    compare(
        format!("The planner, {place}"),
        seconds(&planned),
        planned.seconds / best.seconds,
        "by hand",
        AtMost(1.15),
    );
}

pub fn planner(bench: &Bench) {
    let by_hand: Vec<_> = [120, 240, 480, 960]
        .into_iter()
        .flat_map(|depth| [4096, 8192, 12288].map(|rows| (depth, rows)))
        .collect();
    search("tmpfs", &by_hand, |flags| {
        step(bench, 2, "32768", &format!("-n 960 --memory 64M {flags}"))
    });
}

pub fn disk(bench: &Bench) {
    const LIMIT: u64 = 64 << 20;
    // One plane is eight times the limit.
    const SIDE: u64 = 65536;
    let Some(group) = Cgroup::with_limit(LIMIT) else {
        return state("Skipped", "this process may not make a memory cgroup");
    };
    let (two, disk) = (in_memory_rate(bench, 2), Bench::on_disk());
    let run = |flags: &str| {
        let line = format!("$L step a.board -n 1920 --memory 40M --threads 2 --json {flags}");
        disk.best(1, &group.around(&soup(format!("{SIDE} --edge torus"))), &group.around(&line))
    };
    let long = run("");
    disk.shell(&group.around("$L verify a.board -q"));
    compare(
        "65536² torus, 1920 generations, in a 64 MiB cgroup",
        gcells(rate(&long)),
        rate(&long) / two,
        "in memory",
        AtLeast(0.5),
    );
    let bits = |bytes: f64| bytes * 8.0 / (SIDE * SIDE * long.number("passes")) as f64;
    state(
        "Bits per cell and pass",
        format!("{:.2} read, {:.2} written", bits(long.bytes_read), bits(long.bytes_written)),
    );
    search("disk", &[(480, 8192), (960, 6144), (960, 10240), (1920, 7168)], run);
}

pub fn mpi(bench: &Bench) {
    if !cfg!(feature = "mpi") {
        return state("Skipped", "needs `cargo bench --features mpi`");
    }
    let root = if bench.shell("id -u").output.trim() == "0" { "--allow-run-as-root" } else { "" };
    let launcher = format!(
        "mpirun {root} --host localhost:2 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
    );
    let [one, two] = [1, 2].map(|ranks| {
        let line =
            format!("{launcher} -np {ranks} $L step a.board -n 1024 --threads 1 --mpi --json");
        bench.best(1, &soup(65536), &line)
    });
    assert_eq!(one.number("population"), two.number("population"));
    state("65536², 1024 generations, one rank", gcells(rate(&one)));
    compare("Two ranks", gcells(rate(&two)), one.seconds / two.seconds, "one rank", AtLeast(1.7));
}
