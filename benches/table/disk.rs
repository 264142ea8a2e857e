//! A board on disk that is larger than all the memory that its job may use.

use lifeband::{Board, Edge, Options, Rect, Rule};

use crate::bench::Target::{self, AtLeast, AtMost};
use crate::bench::{Bench, Entry, Run, compare, gcells, seconds, soup, state, step};
use crate::cgroup::Cgroup;
use crate::dense;

pub const NAME: &str = "65536² torus, 1920 generations, on disk in a 64 MiB cgroup";
pub const NO_CGROUP: &str = "this process may not make a memory cgroup";
/// One plane is eight times the limit of [`cgroup`].
const SIDE: u64 = 65536;
const GIBIBYTE: f64 = (1 << 30) as f64;

pub fn cgroup() -> Option<Cgroup> {
    Cgroup::with_limit(64 << 20)
}

pub fn entry(group: &Cgroup, flags: &str) -> Entry {
    let flags = format!("-n 1920 --memory 40M --threads 2 {flags}");
    let (setup, line) = step(&format!("{SIDE} --edge torus"), &flags);
    (group.around(&setup), group.around(&line))
}

pub fn section(memory: &Bench) {
    let disk = &Bench::on_disk();
    let Some(group) = Cgroup::with_limit(512 << 20) else { return state("Skipped", NO_CGROUP) };
    for generations in [1, 30, 120] {
        let name = format!("131072² torus, `-n {generations}`, on disk in a 512 MiB cgroup");
        let (setup, line) = step("131072 --edge torus", &format!("-n {generations}"));
        let run = disk.best(3, &group.around(&setup), &group.around(&line));
        compare_with_its_parts(&name, &run, disk, memory);
    }
    drop(group);
    many_passes(disk, memory);
}

/// One pass over a soup that is a twentieth larger than this machine's memory.
pub fn beyond_memory(memory: &Bench) {
    const GENERATIONS: u64 = 120;
    const ROUNDED_TO: u64 = 10_000;
    let disk = &Bench::on_disk();
    let cells = 8.0 * 1.05 * memory_bytes(memory);
    let side = (cells.sqrt() as u64).next_multiple_of(ROUNDED_TO);
    disk.shell(&soup(format!("{side} --edge torus")));
    let plane = disk.file_bytes("a.board") / GIBIBYTE;

    // The window has the corners of four blocks in it, and its margin is as wide as the generations.
    let window = Rect::new(960 * 200 - 300, 1024 * 200 - 300, 600, 600);
    let (margin, with_margins) = (GENERATIONS as i64, window.width + 2 * GENERATIONS);
    let around = Rect::new(window.x - margin, window.y - margin, with_margins, with_margins);
    let mut expected = cells_of(disk, around);
    let line = format!("exec $L step a.board -n {GENERATIONS} --json");
    let foretold = disk.shell(&format!("{line} --dry-run")).field("seconds_expected");
    let run = disk.shell(&line);
    for _ in 0..GENERATIONS {
        lifeband::reference::step(&mut expected, Rule::LIFE, Edge::Dead).unwrap();
    }
    let inner = GENERATIONS as usize..(GENERATIONS + window.width) as usize;
    let expected = expected[inner.clone()].iter().map(|row| &row[inner.clone()]);
    assert!(expected.eq(&cells_of(disk, window)), "the window differs from the reference");

    let name = format!("{side}² torus, {plane:.1} GiB, `-n {GENERATIONS}`, on disk");
    compare_with_its_parts(&name, &run, disk, memory);
    state("Its memory", format!("peak {} MiB", run.peak_mebibytes));
    let foretold = foretold.as_f64().unwrap();
    let ratio = foretold / run.seconds;
    compare(
        "`--dry-run` expected",
        format!("{foretold:.0} s"),
        ratio,
        "the time",
        Target::Within(3.0),
    );
}

fn memory_bytes(bench: &Bench) -> f64 {
    let kibibytes = bench.shell("awk '/^MemTotal/ { print $2 }' /proc/meminfo").output;
    1024.0 * kibibytes.trim().parse::<f64>().unwrap()
}

fn cells_of(disk: &Bench, area: Rect) -> Vec<Vec<u8>> {
    Board::watch(disk.path("a.board"), &Options::default()).unwrap().read(area).unwrap()
}

/// Sets a `run` of one pass, which has left `a.board`, beside what the disk and the cores each need.
fn compare_with_its_parts(name: &str, run: &Run, disk: &Bench, memory: &Bench) {
    assert_eq!(run.number("passes"), 1);
    let cells = run.number("width") as f64 * run.number("height") as f64;
    let generations = run.number("generation");
    disk.shell("rm a.board");

    // A smaller soup tells what a cell costs the cores, and what it takes in the file.
    let (setup, line) = crate::short::entry(generations);
    let small = memory.best(3, &setup, &line);
    let scale = cells / (SIDE * SIDE) as f64;
    let cores = small.seconds * scale;
    memory.shell(&format!("{}; {line} > /dev/null", soup(format!("{SIDE} --edge torus"))));
    memory.shell("$L convert a.board result.board -q --force; rm a.board");
    let result = memory.file_bytes("result.board") * scale;
    let own = disk_seconds(disk, cells / 8.0, result);

    let figure = format!("{}, {}", seconds(run), gcells(run.rate()));
    let other = format!("the longer of the cores' {cores:.1} s and the disk's {own:.1} s");
    compare(name, figure, run.seconds / cores.max(own), &other, AtMost(1.3));
    let (read, written) = (run.bytes_read / GIBIBYTE, run.bytes_written / GIBIBYTE);
    let figure = format!("{read:.2} GiB read, {written:.2} GiB written");
    compare("Its traffic", figure, run.bytes_written / result, "its result", AtMost(1.15));
}

/// The time to read so many bytes and write so many, in order and past the page cache.
fn disk_seconds(disk: &Bench, read: f64, written: f64) -> f64 {
    const MEBIBYTES: u64 = 4096;
    const DD: &str = "exec dd bs=16M status=none";
    let count = MEBIBYTES / 16;
    let write = format!("{DD} if=/dev/zero of=plane count={count} oflag=direct conv=fsync");
    let writing = disk.best(2, "rm -f plane", &write);
    let reading = disk.best(2, "", &format!("{DD} if=plane of=/dev/null iflag=direct"));
    disk.shell("rm plane");
    (read * reading.seconds + written * writing.seconds) / (MEBIBYTES << 20) as f64
}

fn many_passes(disk: &Bench, memory: &Bench) {
    const BY_HAND: &str = "--depth 960 --band-rows 8192";
    let Some(group) = cgroup() else { return };
    let two = memory.race(5, &[dense::entry(2)])[0].rate();
    let runs = disk.race(1, &[entry(&group, BY_HAND), entry(&group, "")]);
    let (by_hand, planned) = (&runs[0], &runs[1]);
    disk.shell(&group.around("$L verify a.board -q"));

    compare(NAME, gcells(planned.rate()), planned.rate() / two, "in memory", AtLeast(0.5));
    let ratio = planned.seconds / by_hand.seconds;
    compare("The planner", seconds(planned), ratio, &format!("`{BY_HAND}`"), AtMost(1.15));
    let bits = |bytes: f64| bytes * 8.0 / (SIDE * SIDE * planned.number("passes")) as f64;
    let (read, written) = (bits(planned.bytes_read), bits(planned.bytes_written));
    state("Bits per cell and pass", format!("{read:.2} read, {written:.2} written"));
}
