//! What boards cost when little lives on them, or little moves.

use std::path::Path;

use crate::bench::Target::AtMost;
use crate::bench::{Bench, Entry, Run, check_memory, compare, seconds, state};
use crate::job;

const MEBIBYTE: f64 = (1 << 20) as f64;

/// Steps an acorn in a copy of `ash.board`.
pub fn acorn(flags: &str) -> Entry {
    (
        r#"cp ash.board a.board; $L place a.board "$DATA/acorn.rle" --at 8000,8000 -q"#.into(),
        format!("exec $L step a.board -n 6000 --threads 1 --json {flags}"),
    )
}

pub fn section(bench: &Bench) {
    ash(&Bench::on_disk());
    still_lifes(bench);
    far_apart(bench);
    million_blocks(bench);
}

/// On a disk, because reads from tmpfs are not counted.
fn ash(disk: &Bench) {
    disk.race(1, &[job::entry("--memory 16M")]);
    disk.shell("mv a.board ash.board; $L convert ash.board copy.board -q");
    for (name, file, most) in [
        ("The disk space of the whole job's ash, after `step`", "ash.board", 0.7),
        ("A fresh copy of it", "copy.board", 0.333),
    ] {
        let bytes = disk.allocated_bytes(file);
        let bits = bytes * 8.0 / (16384.0 * 16384.0);
        compare(name, format!("{:.1} MiB", bytes / MEBIBYTE), bits, "a bit per cell", AtMost(most));
    }

    let (setup, line) = acorn("--memory 16M");
    let evict = "sync a.board; dd if=a.board iflag=nocache count=0 status=none";
    let run = disk.best(3, &format!("{setup}; {evict}"), &line);
    let name = "An acorn in that ash, 6000 generations, `--memory 16M`, cold cache";
    if run.bytes_read == 0.0 {
        return state(name, format!("{}; this file system counts no reads", seconds(&run)));
    }
    let figure = format!("{}, {:.0} KiB read", seconds(&run), run.bytes_read / 1024.0);
    let stored = disk.file_bytes("copy.board");
    compare(name, figure, run.bytes_read / stored, "the fresh copy's size", AtMost(0.1));
}

/// Makes `a.board` from squares of four cells, in rows and columns that are `spacing` apart.
fn make_still_lifes(bench: &Bench, (columns, rows): (u64, u64), spacing: u64, flags: &str) -> Run {
    bench.shell(&format!(
        r##"rm -f a.board; awk 'BEGIN {{
            print "#Life 1.06"
            for (y = 0; y < {rows}; y++) for (x = 0; x < {columns}; x++) for (i = 0; i < 4; i++)
                printf "%.0f %.0f\n", x * {spacing} + 500 + i % 2, y * {spacing} + int(i / 2)
        }}' > a.lif"##
    ));
    bench.shell(&format!("exec $L convert a.lif a.board --memory 16M -q {flags}"))
}

fn still_lifes(bench: &Bench) {
    make_still_lifes(bench, (30, 30), 2500, "");
    let line = "exec $L step b.board --to 1000000000 --memory 16M --threads 1 --json";
    let run = bench.best(3, "cp a.board b.board", line);
    assert_eq!(run.number("population"), 4 * 900);
    let name = "900 scattered still lifes to generation 10⁹, `--memory 16M`";
    compare(name, seconds(&run), run.seconds, "a second", AtMost(1.0));
}

fn far_apart(bench: &Bench) {
    const LOAFER_GUN: &str = "/usr/share/golly/Patterns/HashLife/loafer-gun-p8388608-linear.mc.gz";
    let step = |pattern: &str, more: &str| {
        bench
            .shell(&format!("rm -f a.board; $L convert {pattern} a.board --memory 16M -q; {more}"));
        let before = bench.file_bytes("a.board");
        let run = bench.shell("exec $L step a.board -n 4000 --memory 16M --threads 1 -q");
        let bytes = before.max(bench.file_bytes("a.board"));
        (format!("{}, a file of {:.0} KiB", seconds(&run), bytes / 1024.0), bytes)
    };
    let second = r#"$L place a.board "$DATA/glider.rle" --at 2000000000000000,2000000000000000 -q"#;
    let (figure, bytes) = step(r#""$DATA/glider.rle""#, second);
    let name = "Two gliders 2·10¹⁵ apart, 4000 generations, `--memory 16M`";
    compare(name, figure, bytes / (2.0 * MEBIBYTE), "2 MiB", AtMost(1.0));

    let name = "Golly's loafer gun, a million cells across, likewise";
    if !Path::new(LOAFER_GUN).exists() {
        return state(name, "not installed");
    }
    let (figure, bytes) = step(LOAFER_GUN, "");
    compare(name, figure, bytes / 30e6, "30 MB", AtMost(1.0));
}

/// A board of two rows has the index of a large one, in blocks that are far quicker to make.
fn million_blocks(bench: &Bench) {
    const BLOCKS: u64 = 1_000_000;
    const BLOCK_WIDTH: u64 = 32_640;
    let flags = format!("--size {}x2 --edge dead", BLOCKS * BLOCK_WIDTH);
    let made = make_still_lifes(bench, (BLOCKS, 1), BLOCK_WIDTH, &flags);
    check_memory("Making a board of a million live blocks, `--memory 16M`", &made, 16);
    let run = bench.shell("exec $L step a.board -n 60 --memory 16M --json");
    assert_eq!(run.number("population"), 4 * BLOCKS);
    check_memory(format!("Stepping it 60 generations, in {}", seconds(&run)), &run, 16);
}
