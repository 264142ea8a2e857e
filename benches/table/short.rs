//! A few generations of a large soup, beside a copy of the same bytes.

use crate::bench::Target::{self, AtMost};
use crate::bench::{Bench, Entry, compare, seconds, soup, state};

const SIDE: u64 = 65536;
pub const GENERATIONS: [u64; 4] = [1, 2, 10, 30];

/// The file has had a pass already, so the system need not find pages for its second half.
pub fn entry(generations: u64) -> Entry {
    let grown = format!("{}; $L step a.board -q", soup(format!("{SIDE} --edge torus")));
    (grown, format!("exec $L step a.board --json -n {generations}"))
}

pub fn section(bench: &Bench) {
    let bytes = SIDE * SIDE / 8;
    bench.shell(&format!("head -c {bytes} /dev/urandom > plane; cp plane copy"));
    let copy = "exec dd if=plane of=copy bs=120K conv=notrunc status=none";
    let mut entries = vec![(String::new(), copy.to_owned())];
    entries.extend(GENERATIONS.map(entry));
    let runs = bench.race(5, &entries);
    let copy = &runs[0];
    state(format!("Copying the bytes of {SIDE}² over as many, on one core"), seconds(copy));
    for (generations, run) in GENERATIONS.into_iter().zip(&runs[1..]) {
        let goal = if generations <= 10 { AtMost(1.0) } else { Target::None };
        let name = format!("That torus, `-n {generations}`, on all cores");
        compare(name, seconds(run), run.seconds / copy.seconds, "the copy", goal);
    }
}
