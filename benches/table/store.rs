//! Measures the time, space and memory of boards on which little lives or little moves.

use std::path::Path;

use crate::bench::{Bench, Case, Run};
use crate::job;
use crate::report::Target::AtMost;
use crate::report::{format_time, print_figure, print_memory, print_ratio};

const MEBIBYTE: f64 = (1 << 20) as f64;

/// Returns a case that places an acorn in a copy of `ash.board`, and steps it within 16 MiB.
pub fn acorn_in_ash() -> Case {
    Case::new(
        r#"cp ash.board a.board; $L place a.board "$DATA/acorn.rle" --at 8000,8000 -q"#,
        "exec $L step a.board -n 6000 --threads 1 --json --memory 16M",
    )
}

/// Prints all the rows about sparse boards.
pub fn section(bench: &Bench) {
    ash(&Bench::on_disk());
    still_lifes(bench);
    far_apart(bench);
    million_blocks(bench);
}

/// Measures the disk space of a settled soup, and how much of it a small disturbance reads.
/// `on_disk` must be on a real disk, because the kernel does not count reads from tmpfs.
fn ash(on_disk: &Bench) {
    const CELLS: f64 = 16384.0 * 16384.0;
    on_disk.fastest(1, job::case("--memory 16M"));
    on_disk.shell("mv a.board ash.board; $L convert ash.board copy.board -q");
    for (name, file, target) in [
        ("The disk space of the whole job's ash, after `step`", "ash.board", AtMost(0.7)),
        ("A fresh copy of it", "copy.board", AtMost(0.333)),
    ] {
        let bytes = on_disk.allocated_bytes(file);
        let figure = format!("{:.1} MiB", bytes / MEBIBYTE);
        print_ratio(name, figure, bytes * 8.0 / CELLS, "a bit per cell", target);
    }

    let Case { setup, line } = acorn_in_ash();
    let drop_from_cache = "sync a.board; dd if=a.board iflag=nocache count=0 status=none";
    let run = on_disk.fastest(3, Case::new(format!("{setup}; {drop_from_cache}"), line));
    let name = "An acorn in that ash, 6000 generations, `--memory 16M`, cold cache";
    if run.bytes_read == 0.0 {
        return print_figure(
            name,
            format!("{}; this file system counts no reads", format_time(&run)),
        );
    }
    let figure = format!("{}, {:.0} KiB read", format_time(&run), run.bytes_read / 1024.0);
    let share_read = run.bytes_read / on_disk.file_bytes("copy.board");
    print_ratio(name, figure, share_read, "the fresh copy's size", AtMost(0.1));
}

/// Makes `a.board` with a grid of 2 by 2 still lifes that are `spacing` cells apart. Returns the
/// run of `lifeband convert` that made it, which is given `flags`.
fn make_still_lifes(bench: &Bench, columns: u64, rows: u64, spacing: u64, flags: &str) -> Run {
    bench.shell(&format!(
        r##"rm -f a.board; awk 'BEGIN {{
            print "#Life 1.06"
            for (y = 0; y < {rows}; y++) for (x = 0; x < {columns}; x++) for (i = 0; i < 4; i++)
                printf "%.0f %.0f\n", x * {spacing} + 500 + i % 2, y * {spacing} + int(i / 2)
        }}' > a.lif"##
    ));
    bench.shell(&format!("exec $L convert a.lif a.board --memory 16M -q {flags}"))
}

/// Checks that a board on which nothing moves reaches a distant generation at once.
fn still_lifes(bench: &Bench) {
    make_still_lifes(bench, 30, 30, 2500, "");
    let line = "exec $L step b.board --to 1000000000 --memory 16M --threads 1 --json";
    let run = bench.fastest(3, Case::new("cp a.board b.board", line));
    assert_eq!(run.number("population"), 4 * 900);
    let name = "900 scattered still lifes to generation 10⁹, `--memory 16M`";
    print_ratio(name, format_time(&run), run.seconds, "a second", AtMost(1.0));
}

/// Checks that the size of a file follows its live cells, and not the distances between them.
fn far_apart(bench: &Bench) {
    const LOAFER_GUN: &str = "/usr/share/golly/Patterns/HashLife/loafer-gun-p8388608-linear.mc.gz";
    let make_board = |pattern: &str| {
        bench.shell(&format!("rm -f a.board; $L convert {pattern} a.board --memory 16M -q"));
    };
    make_board(r#""$DATA/glider.rle""#);
    bench.shell(r#"$L place a.board "$DATA/glider.rle" --at 2000000000000000,2000000000000000 -q"#);
    let name = "Two gliders 2·10¹⁵ apart, 4000 generations, `--memory 16M`";
    step_and_print_size(bench, name, 2.0 * MEBIBYTE, "2 MiB");

    let name = "Golly's loafer gun, a million cells across, likewise";
    if !Path::new(LOAFER_GUN).exists() {
        return print_figure(name, "not installed");
    }
    make_board(LOAFER_GUN);
    step_and_print_size(bench, name, 30e6, "30 MB");
}

/// Steps `a.board`, and compares the larger of its sizes before and after with a limit.
fn step_and_print_size(bench: &Bench, name: &str, limit_bytes: f64, limit_name: &str) {
    let bytes_before = bench.file_bytes("a.board");
    let run = bench.shell("exec $L step a.board -n 4000 --memory 16M --threads 1 -q");
    let bytes = bytes_before.max(bench.file_bytes("a.board"));
    let figure = format!("{}, a file of {:.0} KiB", format_time(&run), bytes / 1024.0);
    print_ratio(name, figure, bytes / limit_bytes, limit_name, AtMost(1.0));
}

/// Checks that the memory budget holds for an index of a million blocks. The board is only two
/// rows high, because its blocks are then far quicker to make.
fn million_blocks(bench: &Bench) {
    const BLOCKS: u64 = 1_000_000;
    const BLOCK_WIDTH: u64 = 32_640;
    let flags = format!("--size {}x2 --edge dead", BLOCKS * BLOCK_WIDTH);
    let making = make_still_lifes(bench, BLOCKS, 1, BLOCK_WIDTH, &flags);
    print_memory(
        "Making a board of a million live blocks, `--memory 16M`",
        making.peak_mebibytes,
        16,
    );
    let stepping = bench.shell("exec $L step a.board -n 60 --memory 16M --json");
    assert_eq!(stepping.number("population"), 4 * BLOCKS);
    let name = format!("Stepping it 60 generations, in {}", format_time(&stepping));
    print_memory(name, stepping.peak_mebibytes, 16);
}
