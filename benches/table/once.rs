//! One generation, beside a copy of the same bytes.

use crate::bench::Target::AtMost;
use crate::bench::{Bench, Entry, compare, seconds, state, step};

pub const SIDE_ON_TMPFS: u64 = 65536;
pub const SIDE_ON_DISK: u64 = 32768;

pub fn entry(side: u64) -> Entry {
    step(&side.to_string(), "-n 1")
}

pub fn section(bench: &Bench) {
    for (place, bench, side) in
        [("tmpfs", bench, SIDE_ON_TMPFS), ("disk", &Bench::on_disk(), SIDE_ON_DISK)]
    {
        bench.shell(&format!("head -c {} /dev/urandom > plane; sync plane", side * side / 8));
        let copy = ("rm -f copy".into(), "cp --reflink=never plane copy; sync copy".into());
        let runs = bench.race(3, &[copy, entry(side)]);
        let (copy, once) = (&runs[0], &runs[1]);
        state(format!("`cp` and `sync` of the plane of {side}², {place}"), seconds(copy));
        let (name, ratio) = (format!("One generation, {place}"), once.seconds / copy.seconds);
        compare(name, seconds(once), ratio, "the copy", AtMost(1.5));
    }
}
