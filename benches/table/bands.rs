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

/// The setup and the line that step a fresh soup.
fn step(board: &str, flags: &str) -> (String, String) {
    (soup(board), format!("exec $L step a.board --json {flags}"))
}

/// The run that others are compared with.
fn in_memory(threads: u32) -> (String, String) {
    step("16384", &format!("-n 1024 --threads {threads}"))
}

pub fn dense(bench: &Bench) {
    let one_thread = |board, flags| step(board, &format!("{flags} --threads 1"));
    let forced =
        |kernel| (soup(16384), format!("export LIFEBAND_KERNEL={kernel}; {}", in_memory(1).1));
    let mut rows = vec![
        ("Two threads", in_memory(2), AtLeast(1.8)),
        ("A torus", one_thread("16384 --edge torus", "-n 1024"), AtLeast(0.9)),
        ("16411x16333 torus", one_thread("16411x16333 --edge torus", "-n 1024"), AtLeast(0.9)),
        ("512² torus, 1024 generations", one_thread("512 --edge torus", "-n 1024"), AtLeast(0.33)),
        ("512² torus, 4096 generations", one_thread("512 --edge torus", "-n 4096"), AtLeast(0.33)),
        (
            "Day & Night, B3678/S34678",
            one_thread("16384 --rule B3678/S34678", "-n 1024"),
            AtLeast(0.4),
        ),
        (
            "`--stats` on every generation",
            one_thread("16384", "-n 1024 --stats a.csv"),
            AtLeast(0.7),
        ),
    ];
    if bench.best(1, &soup(1), "$L step a.board --json").output.contains("avx512") {
        rows.push(("The AVX2 kernel", forced("avx2"), Target::None));
    }
    let entries: Vec<_> =
        [in_memory(1)].into_iter().chain(rows.iter().map(|row| row.1.clone())).collect();
    let rates: Vec<_> = bench.race(7, &entries).iter().map(rate).collect();

    let (name, one) = ("16384², 1024 generations, one thread", rates[0]);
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
    for ((name, _, target), &rate) in rows.into_iter().zip(&rates[1..]) {
        compare(name, gcells(rate), rate / one, "one thread", target);
    }
    let scalar = rate(&bench.race(1, &[forced("scalar")])[0]);
    compare("The scalar kernel", gcells(scalar), scalar / one, "one thread", Target::None);
}

pub fn bands(bench: &Bench) {
    let flags = "-n 256 --memory 64M --threads 2";
    let runs = bench.race(4, &[in_memory(2), step("65536", flags), step("20724", flags)]);
    let (two, large, tenth) = (rate(&runs[0]), &runs[1], &runs[2]);
    let figure = |run: &Run| format!("{}, peak {} MiB", gcells(rate(run)), run.peak_mebibytes);
    compare(
        "65536², 256 generations, `--memory 64M`",
        figure(large),
        rate(large) / two,
        "in memory",
        AtLeast(0.75),
    );
    compare(
        "20724², a tenth of the cells",
        figure(tenth),
        large.seconds / tenth.seconds,
        "shorter",
        AtMost(11.0),
    );
}

pub fn one_generation(bench: &Bench) {
    for (place, bench, side) in [("tmpfs", bench, 65536u64), ("disk", &Bench::on_disk(), 32768)] {
        bench.shell(&format!("head -c {} /dev/urandom > plane; sync plane", side * side / 8));
        let copy = ("rm -f copy".into(), "cp --reflink=never plane copy; sync copy".into());
        let runs = bench.race(3, &[copy, step(&side.to_string(), "-n 1")]);
        let (copy, once) = (&runs[0], &runs[1]);
        state(format!("`cp` and `sync` of the plane of {side}², {place}"), seconds(copy));
        compare(
            format!("One generation, {place}"),
            seconds(once),
            once.seconds / copy.seconds,
            "the copy",
            AtMost(1.5),
        );
    }
}

/// Compares the planner with a search by hand, and returns the planner's run. `entry` steps a fresh
/// board with extra flags.
fn search(
    bench: &Bench,
    place: &str,
    runs: usize,
    by_hand: &[(u32, u32)],
    entry: impl Fn(&str) -> (String, String),
) -> Run {
    let flags: Vec<_> =
        by_hand.iter().map(|(depth, rows)| format!("--depth {depth} --band-rows {rows}")).collect();
    let tried = bench.race(1, &flags.iter().map(|flags| entry(flags)).collect::<Vec<_>>());
    let (_, flags) =
        tried.iter().zip(flags).min_by(|a, b| a.0.seconds.total_cmp(&b.0.seconds)).unwrap();
    // The winner among many was lucky too, so it is timed afresh, as often as the planner.
    let mut runs = bench.race(runs, &[entry(""), entry(&flags)]);
    let (planned, best) = (runs.remove(0), &runs[0]);
    state(format!("The best of {} by hand, {place}: `{flags}`", by_hand.len()), seconds(best));
    compare(
        format!("The planner, {place}"),
        seconds(&planned),
        planned.seconds / best.seconds,
        "by hand",
        AtMost(1.15),
    );
    planned
}

pub fn planner(bench: &Bench) {
    let by_hand = [
        (120, 12288),
        (240, 8192),
        (240, 12288),
        (480, 4096),
        (480, 8192),
        (480, 12288),
        (960, 12288),
    ];
    search(bench, "tmpfs", 4, &by_hand, |flags| {
        step("32768", &format!("-n 960 --memory 64M {flags}"))
    });
}

pub fn disk(bench: &Bench) {
    const LIMIT: u64 = 64 << 20;
    // One plane is eight times the limit.
    const SIDE: u64 = 65536;
    let Some(group) = Cgroup::with_limit(LIMIT) else {
        return state("Skipped", "this process may not make a memory cgroup");
    };
    let (two, disk) = (rate(&bench.race(5, &[in_memory(2)])[0]), Bench::on_disk());
    let long = search(&disk, "disk", 1, &[(960, 8192), (1920, 7168)], |flags| {
        let (setup, line) = step(
            &format!("{SIDE} --edge torus"),
            &format!("-n 1920 --memory 40M --threads 2 {flags}"),
        );
        (group.around(&setup), group.around(&line))
    });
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
}

pub fn mpi(bench: &Bench) {
    if !cfg!(feature = "mpi") {
        return state("Skipped", "needs `cargo bench --features mpi`");
    }
    let root = if bench.shell("id -u").output.trim() == "0" { "--allow-run-as-root" } else { "" };
    let launcher = format!(
        "mpirun {root} --host localhost:2 --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo"
    );
    let entries = [1, 2].map(|ranks| {
        (
            soup(65536),
            format!("{launcher} -np {ranks} $L step a.board -n 256 --threads 1 --mpi --json"),
        )
    });
    let runs = bench.race(2, &entries);
    let (one, two) = (&runs[0], &runs[1]);
    assert_eq!(one.number("population"), two.number("population"));
    state("65536², 256 generations, one rank", gcells(rate(one)));
    compare("Two ranks", gcells(rate(two)), one.seconds / two.seconds, "one rank", AtLeast(1.7));
}
