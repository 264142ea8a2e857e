//! `cargo bench` prints one table that compares lifeband with the machine's limits, with a plain
//! copy, with other programs (its peers) and with an earlier build.
//!
//! Every figure is a whole process, with checksums and commits on, and every target is a ratio of
//! figures from the same run. `cargo bench -- dense sparse` runs only those sections.
//! `docs/performance.md` says how to install the peers, and a missing peer is left out. The
//! benchmark itself needs GNU `time`.
//!
//! `bench` runs and measures shell lines, `report` prints rows, and `cgroup` and `limit` deal with
//! the machine. Each other module holds one or two sections of the table.
//!
//! | Variable | Names |
//! |---|---|
//! | `LIFEBAND_BENCH_BINARY` | The lifeband to measure, in place of the one that cargo built |
//! | `LIFEBAND_BENCH_BASELINE` | An earlier build, for `baseline` and `baseline-commands` |
//! | `LIFEBAND_BENCH_AVX23` | A build of rokicki/lifealg |
//! | `LIFEBAND_BENCH_DISK` | A directory on the disk to measure |

mod bands;
mod baseline;
mod bench;
mod cgroup;
mod chance;
mod dense;
mod disk;
mod estimate;
mod families;
mod files;
mod hashlife;
mod job;
mod limit;
mod peers;
mod python;
mod report;
mod rules;
mod scaling;
mod settle;
mod short;
mod soups;
mod stacks;
mod statistics;
mod store;
mod tools;
mod view;

use bench::Bench;

/// A function that takes some measurements, and prints their rows.
type Section = fn(&Bench);

/// The sections by name, in the order in which they run.
const SECTIONS: &[(&str, Section)] = &[
    ("job", job::whole),
    ("stretches", job::stretches),
    ("settle", settle::section),
    ("dense", dense::section),
    ("rules", rules::section),
    ("families", families::section),
    ("chance", chance::section),
    ("store", store::section),
    ("bands", bands::section),
    ("short", short::section),
    ("scaling", scaling::section),
    ("estimate", estimate::section),
    ("planner", bands::planner),
    ("sparse", peers::sparse),
    ("hashlife", hashlife::section),
    ("statistics", statistics::section),
    ("peers", peers::dense),
    ("formats", tools::formats),
    ("files", files::section),
    ("analysis", tools::analysis),
    ("soups", soups::section),
    ("view", view::section),
    ("python", python::section),
    ("stacks", stacks::section),
    ("baseline-commands", baseline::commands),
    // The sections that write much come last, because a disk may be slow for a while afterwards.
    ("baseline", baseline::stepping),
    ("disk", disk::section),
    (ONLY_IF_NAMED, disk::beyond_memory),
];

/// The section that runs only when it is named, because it needs a disk with room for twice the
/// machine's memory.
const ONLY_IF_NAMED: &str = "beyond";

fn main() {
    // Cargo adds the flag `--bench` to the names that the user typed.
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<&str> = SECTIONS.iter().map(|&(name, _)| name).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!("there is no section {unknown}; choose among {names:?}");
        std::process::exit(2);
    }
    println!("| Measurement | Figure | Comparison | Target |\n|---|---|---|---|");
    for &(name, section) in SECTIONS {
        let runs_by_default = wanted.is_empty() && name != ONLY_IF_NAMED;
        if runs_by_default || wanted.iter().any(|word| word == name) {
            println!("| **{name}** | | | |");
            section(&Bench::in_memory());
        }
    }
}
