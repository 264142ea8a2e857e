//! Soups in which nothing can be skipped, against the limit of a core and against each other.

use crate::bench::Target::AtLeast;
use crate::bench::{Bench, Entry, Run, Target, compare, gcells, seconds, state, step};
use crate::limit;

pub const TORUS: &str = "16384 --edge torus";
pub const GENERATIONS: u64 = 1020;

/// The run that others are compared with.
pub fn entry(threads: u32) -> Entry {
    step(TORUS, &format!("-n {GENERATIONS} --threads {threads}"))
}

fn one_thread(board: &str, generations: u64) -> Entry {
    step(board, &format!("-n {generations} --threads 1"))
}

fn on_kernel(kernel: &str) -> Entry {
    let (setup, line) = entry(1);
    (setup, format!("export LIFEBAND_KERNEL={kernel}; {line}"))
}

fn compare_with_limit(name: &str, run: &Run) {
    let (kernel, rate) = (run.field("kernel"), run.rate());
    let kernel = kernel.as_str().unwrap();
    let name = format!("{name}, `{kernel}` kernel");
    let Some(limit) = limit::measure(kernel) else { return state(name, gcells(rate)) };
    let (per_second, most) = (limit.instructions_per_second / 1e9, limit.cells_per_second());
    let (instruction, gates) = (limit.instruction, limit.gates);
    state(
        format!("The limit of one core: {per_second:.1} G `{instruction}` a second, {gates} gates"),
        gcells(most),
    );
    compare(name, gcells(rate), rate / most, "the limit", AtLeast(0.6));
}

pub fn section(bench: &Bench) {
    let rows = [
        ("Dead edges", "16384", AtLeast(0.9)),
        ("16411x16333 torus", "16411x16333 --edge torus", AtLeast(0.9)),
    ];
    let mut entries = vec![entry(1)];
    entries.extend(rows.map(|(_, board, _)| one_thread(board, GENERATIONS)));
    let runs = bench.race(5, &entries);
    let dense = runs[0].rate();
    compare_with_limit("16384² torus, 1020 generations, one thread", &runs[0]);
    for ((name, _, target), run) in rows.into_iter().zip(&runs[1..]) {
        compare(name, gcells(run.rate()), run.rate() / dense, "the dense rate", target);
    }
    let scalar = bench.race(1, &[on_kernel("scalar")])[0].rate();
    compare("The scalar kernel", gcells(scalar), scalar / dense, "the dense rate", Target::None);
    if runs[0].field("kernel") == "avx512" {
        compare_with_limit("The dense run", &bench.race(3, &[on_kernel("avx2")])[0]);
    }
    small_torus(bench);
    thin_boards(bench);
}

/// Under this rule a soup stays active.
fn small_torus(bench: &Bench) {
    let entries = [(16384, 240), (256, 600_000)].map(|(side, generations)| {
        one_thread(&format!("{side} --edge torus --rule B34/S34"), generations)
    });
    let runs = bench.race(3, &entries);
    let (large, small) = (runs[0].rate(), runs[1].rate());
    let name = "256² torus, B34/S34, 600,000 generations";
    compare(name, gcells(small), small / large, "the rate of 16384²", AtLeast(0.7));
}

fn thin_boards(bench: &Bench) {
    let entries =
        ["8x131072", "1x1048576"].map(|size| one_thread(&format!("{size} --edge torus"), 60));
    let runs = bench.race(3, &entries);
    let (name, ratio) = ("1x1048576 torus, 60 generations", runs[1].seconds / runs[0].seconds);
    compare(name, seconds(&runs[1]), ratio, "the time of 8x131072", Target::None);
}
