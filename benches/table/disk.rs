//! Measures boards on disk that are larger than all the memory that their jobs may use.

use lifeband::{Board, Edge, Options, Rect, Rule};

use crate::bench::{Bench, Case, Run, make_soup};
use crate::cgroup::Cgroup;
use crate::report::Target::{AtLeast, AtMost, Within};
use crate::report::{
    format_rate, format_time, print_figure, print_rate_ratio, print_ratio, print_time_ratio,
};
use crate::{dense, short};

/// The name of the row for [`many_passes_case`].
pub const MANY_PASSES_NAME: &str = "65536² torus, 1920 generations, on disk in a 64 MiB cgroup";
/// The text that stands in for a figure that needs a cgroup.
pub const NO_CGROUP: &str = "this process may not make a memory cgroup";
const GIBIBYTE: f64 = (1 << 30) as f64;

/// Makes the cgroup for [`many_passes_case`]. It holds an eighth of one generation of that board.
pub fn small_cgroup() -> Option<Cgroup> {
    Cgroup::with_limit(64 << 20)
}

/// Returns a case that steps a 65536² torus inside `group`, for long enough to need several passes.
pub fn many_passes_case(group: &Cgroup, flags: &str) -> Case {
    let flags = format!("-n 1920 --memory 40M --threads 2 {flags}");
    Case::step_soup("65536 --edge torus", &flags).prefixed(&group.join_line())
}

/// Measures single passes of three depths, and then a job of many passes, each inside a cgroup.
pub fn section(in_memory: &Bench) {
    let on_disk = &Bench::on_disk();
    let Some(group) = Cgroup::with_limit(512 << 20) else {
        return print_figure("Skipped", NO_CGROUP);
    };
    for generations in [1, 30, 120] {
        let name = format!("131072² torus, `-n {generations}`, on disk in a 512 MiB cgroup");
        let case = Case::step_soup("131072 --edge torus", &format!("-n {generations}"));
        let run = on_disk.fastest(3, case.prefixed(&group.join_line()));
        compare_with_cores_and_disk(&name, &run, on_disk, in_memory);
    }
    // The next cgroup has the same name, so this one must go first.
    drop(group);
    many_passes(on_disk, in_memory);
}

/// Measures one pass over a soup that is a twentieth larger than this machine's memory. A sample
/// of the result is checked against the reference stepper.
pub fn beyond_memory(in_memory: &Bench) {
    const GENERATIONS: u64 = 120;
    const SIDE_MULTIPLE: u64 = 10_000;
    let on_disk = &Bench::on_disk();
    let cells = 8.0 * 1.05 * machine_memory_bytes(in_memory);
    let side = (cells.sqrt() as u64).next_multiple_of(SIDE_MULTIPLE);
    on_disk.shell(&make_soup(format!("{side} --edge torus")));
    let gibibytes = on_disk.file_bytes("a.board") / GIBIBYTE;

    // The sample is centred where four blocks meet, since blocks are 960 by 1024 cells.
    let sample = Rect::new(960 * 200 - 300, 1024 * 200 - 300, 600, 600);
    let expected = step_with_reference(on_disk, sample, GENERATIONS);
    let line = format!("exec $L step a.board -n {GENERATIONS} --json");
    let dry_run = on_disk.shell(&format!("{line} --dry-run"));
    let run = on_disk.shell(&line);
    assert!(expected == read_cells(on_disk, sample), "the sample differs from the reference");

    let name = format!("{side}² torus, {gibibytes:.1} GiB, `-n {GENERATIONS}`, on disk");
    compare_with_cores_and_disk(&name, &run, on_disk, in_memory);
    print_figure("Its memory", format!("peak {} MiB", run.peak_mebibytes));
    let estimate = dry_run.field("seconds_expected").as_f64().unwrap();
    let figure = format!("{estimate:.0} s");
    print_ratio("`--dry-run` expected", figure, estimate / run.seconds, "the time", Within(3.0));
}

/// Returns the rows that `area` of `a.board` will have after `generations`, by the reference
/// stepper.
fn step_with_reference(bench: &Bench, area: Rect, generations: u64) -> Vec<Vec<u8>> {
    // An effect travels at most one cell in a generation, so no cell outside this halo matters.
    let halo = generations as usize;
    let with_halo = Rect::new(
        area.x - halo as i64,
        area.y - halo as i64,
        area.width + 2 * generations,
        area.height + 2 * generations,
    );
    let mut rows = read_cells(bench, with_halo);
    for _ in 0..generations {
        lifeband::reference::step(&mut rows, Rule::LIFE, Edge::Dead).unwrap();
    }
    let inner_rows = &rows[halo..][..area.height as usize];
    inner_rows.iter().map(|row| row[halo..][..area.width as usize].to_vec()).collect()
}

fn machine_memory_bytes(bench: &Bench) -> f64 {
    let kibibytes = bench.shell("awk '/^MemTotal/ { print $2 }' /proc/meminfo").output;
    1024.0 * kibibytes.trim().parse::<f64>().unwrap()
}

/// Returns the rows of `area` of `a.board`, with a byte for each cell.
fn read_cells(bench: &Bench, area: Rect) -> Vec<Vec<u8>> {
    let board = Board::watch(bench.path("a.board"), &Options::default()).unwrap();
    let cells = board.read_packed(area).unwrap();
    let row = |y| (0..area.width).map(|x| u8::from(cells.get(x, y))).collect();
    (0..area.height).map(row).collect()
}

/// Compares a `run` of one pass with the times that the cores alone and the disk alone would need.
/// The `a.board` that the run left on the disk is deleted.
fn compare_with_cores_and_disk(name: &str, run: &Run, on_disk: &Bench, in_memory: &Bench) {
    assert_eq!(run.number("passes"), 1);
    on_disk.shell("rm a.board");

    // A smaller soup on tmpfs shows what a cell costs the cores.
    let small_case = short::case(run.number("generation"));
    let small_run = in_memory.fastest(3, small_case.clone());
    let scale = run.cells() / small_run.cells();
    let core_seconds = small_run.seconds * scale;

    // A fresh copy of that soup, stepped just as far, shows what a cell takes in the file.
    in_memory.shell(&make_soup(short::TORUS));
    in_memory.shell(&small_case.line);
    in_memory.shell("$L convert a.board result.board -q --force; rm a.board");
    let result_bytes = in_memory.file_bytes("result.board") * scale;
    let disk_seconds = seconds_to_transfer(on_disk, run.cells() / 8.0, result_bytes);

    let figure = format!("{}, {}", format_time(run), format_rate(run.rate()));
    let other =
        format!("the longer of the cores' {core_seconds:.1} s and the disk's {disk_seconds:.1} s");
    print_ratio(name, figure, run.seconds / core_seconds.max(disk_seconds), &other, AtMost(1.3));
    let figure = format!(
        "{:.2} GiB read, {:.2} GiB written",
        run.bytes_read / GIBIBYTE,
        run.bytes_written / GIBIBYTE
    );
    print_ratio(
        "Its traffic",
        figure,
        run.bytes_written / result_bytes,
        "its result",
        AtMost(1.15),
    );
}

/// Estimates the time that the disk needs to read and to write so many bytes. The speeds are those
/// of `dd`, in order and past the page cache.
fn seconds_to_transfer(on_disk: &Bench, bytes_read: f64, bytes_written: f64) -> f64 {
    const SAMPLE_MEBIBYTES: u64 = 4096;
    const DD: &str = "exec dd bs=16M status=none";
    let count = SAMPLE_MEBIBYTES / 16;
    let write = format!("{DD} if=/dev/zero of=sample count={count} oflag=direct conv=fsync");
    let read = format!("{DD} if=sample of=/dev/null iflag=direct");
    let writing = on_disk.fastest(2, Case::new("rm -f sample", write));
    let reading = on_disk.fastest(2, Case::new("", read));
    on_disk.shell("rm sample");
    (bytes_read * reading.seconds + bytes_written * writing.seconds)
        / (SAMPLE_MEBIBYTES << 20) as f64
}

/// Compares a job of many passes on disk with a dense run in memory, and with a fixed plan.
fn many_passes(on_disk: &Bench, in_memory: &Bench) {
    const FIXED_PLAN: &str = "--depth 960 --band-rows 8192";
    let Some(group) = small_cgroup() else { return print_figure(MANY_PASSES_NAME, NO_CGROUP) };
    let dense_run = in_memory.fastest(5, dense::case(2));
    let cases = [many_passes_case(&group, FIXED_PLAN), many_passes_case(&group, "")];
    let [fixed, planned] = on_disk.fastest_of_each(1, cases);
    on_disk.shell(&format!("{}; $L verify a.board -q", group.join_line()));

    print_rate_ratio(MANY_PASSES_NAME, &planned, &dense_run, "in memory", AtLeast(0.5));
    print_time_ratio("The planner", &planned, &fixed, &format!("`{FIXED_PLAN}`"), AtMost(1.15));
    let cells_in_all_passes = planned.cells() * planned.number("passes") as f64;
    let bits_read = planned.bytes_read * 8.0 / cells_in_all_passes;
    let bits_written = planned.bytes_written * 8.0 / cells_in_all_passes;
    print_figure(
        "Bits per cell and pass",
        format!("{bits_read:.2} read, {bits_written:.2} written"),
    );
}
