//! `cargo bench`: one table of lifeband against the machine's limit, a plain copy and its peers.
//!
//! Every figure is a whole process, with checksums and commits on, and every target is a ratio of
//! figures from the same run. `cargo bench -- dense sparse` runs only those sections.
//! `docs/performance.md` says how to install the peers; one that is missing is left out.
//!
//! | Variable | Names |
//! |---|---|
//! | `LIFEBAND_BENCH_BINARY` | The lifeband to measure, in place of the one that cargo built |
//! | `LIFEBAND_BENCH_BASELINE` | An earlier build, for the `baseline` section |
//! | `LIFEBAND_BENCH_AVX23` | A build of rokicki/lifealg |
//! | `LIFEBAND_BENCH_DISK` | A directory on the disk to measure |

mod bands;
mod baseline;
mod bench;
mod cgroup;
mod dense;
mod disk;
mod estimate;
mod hashlife;
mod job;
mod limit;
mod peers;
mod python;
mod rules;
mod scaling;
mod short;
mod store;
mod tools;
mod view;

use bench::Bench;

type Section = fn(&Bench);

const SECTIONS: &[(&str, Section)] = &[
    ("job", job::whole),
    ("stretches", job::stretches),
    ("dense", dense::section),
    ("rules", rules::section),
    ("store", store::section),
    ("bands", bands::section),
    ("short", short::section),
    ("scaling", scaling::section),
    ("estimate", estimate::section),
    ("planner", bands::planner),
    ("sparse", peers::sparse),
    ("hashlife", hashlife::section),
    ("peers", peers::dense),
    ("formats", tools::formats),
    ("analysis", tools::analysis),
    ("view", view::section),
    ("python", python::section),
    // Last, because a disk may be slow for a while after so much writing.
    ("baseline", baseline::section),
    ("disk", disk::section),
    (ONLY_IF_NAMED, disk::beyond_memory),
];

/// It needs a disk with room for twice the machine's memory.
const ONLY_IF_NAMED: &str = "beyond";

fn main() {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = wanted.iter().find(|word| SECTIONS.iter().all(|(name, _)| name != word))
    {
        eprintln!(
            "there is no section {unknown}; choose among {:?}",
            SECTIONS.iter().map(|(name, _)| name).collect::<Vec<_>>()
        );
        std::process::exit(2);
    }
    println!("| Measurement | Figure | Comparison | Target |\n|---|---|---|---|");
    for &(name, section) in SECTIONS {
        if wanted.is_empty() && name != ONLY_IF_NAMED || wanted.iter().any(|word| word == name) {
            println!("| **{name}** | | | |");
            section(&Bench::in_memory());
        }
    }
}
