//! A board on disk that is larger than all the memory that its job may use.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Entry, compare, gcells, seconds, state, step};
use crate::cgroup::Cgroup;
use crate::dense;

pub const NAME: &str = "65536² torus, 1920 generations, on disk in a 64 MiB cgroup";
pub const NO_CGROUP: &str = "this process may not make a memory cgroup";
/// One plane is eight times the cgroup's limit.
const SIDE: u64 = 65536;

pub fn cgroup() -> Option<Cgroup> {
    Cgroup::with_limit(64 << 20)
}

pub fn entry(group: &Cgroup, flags: &str) -> Entry {
    let flags = format!("-n 1920 --memory 40M --threads 2 {flags}");
    let (setup, line) = step(&format!("{SIDE} --edge torus"), &flags);
    (group.around(&setup), group.around(&line))
}

pub fn section(bench: &Bench) {
    const BY_HAND: &str = "--depth 960 --band-rows 8192";
    let Some(group) = cgroup() else { return state("Skipped", NO_CGROUP) };
    let (two, disk) = (bench.race(5, &[dense::entry(2)])[0].rate(), Bench::on_disk());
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
