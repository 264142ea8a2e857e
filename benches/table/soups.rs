//! Measures hauls of small soups, beside a loop on python-lifelib's headers.

use crate::bench::{Bench, Case, Run};
use crate::peers::LIFELIB_SOUPS;
use crate::report::Target::{self, AtLeast};
use crate::report::{print_figure, print_memory, print_ratio};

/// The number of soups in a haul on the plane.
const COUNT: u64 = 20_000;
/// The share of blocks among the objects of Catagolue's B3/S23/C1 census.
const PUBLISHED_BLOCK_SHARE: f64 = 0.309;

/// Prints the rate of 16x16 soups on the plane, and of some other hauls.
pub fn section(bench: &Bench) {
    let haul = |flags: &str| {
        Case::new("rm -f a.csv*", format!("exec $L soups -o a.csv --json --count {flags}"))
    };
    let on_plane = |threads| haul(&format!("{COUNT} --size 16 --edge grow {threads}"));
    let name = "16² soups on the plane, one core";
    let peer_name = "A loop on python-lifelib's headers";
    let ours = if LIFELIB_SOUPS.is_installed(bench) {
        let peer = Case::new("", format!("./lifelib_soups {COUNT}"));
        let [ours, theirs] = bench.fastest_of_each(3, [on_plane("--threads 1"), peer]);
        let share = theirs.number("blocks") as f64 / theirs.number("total") as f64;
        assert!((share - PUBLISHED_BLOCK_SHARE).abs() < 0.01, "lifelib's census is wrong");
        let ratio = theirs.seconds / ours.seconds;
        print_ratio(name, format_soup_rate(COUNT, &ours), ratio, "lifelib's rate", AtLeast(1.0));
        print_figure(peer_name, format_soup_rate(COUNT, &theirs));
        ours
    } else {
        let ours = bench.fastest(3, on_plane("--threads 1"));
        print_figure(name, format_soup_rate(COUNT, &ours));
        print_figure(peer_name, "not installed");
        ours
    };
    let share = ours.field("objects")[0]["count"].as_f64().unwrap() / ours.number("total") as f64;
    let figure = format!("{:.2}%", share * 100.0);
    let ratio = share / PUBLISHED_BLOCK_SHARE;
    print_ratio("The share of blocks", figure, ratio, "Catagolue's", Target::Within(1.02));

    let parallel = bench.fastest(3, on_plane(""));
    assert_eq!(parallel.output, ours.output);
    let figure = format_soup_rate(COUNT, &parallel);
    print_ratio("On all cores", figure, ours.seconds / parallel.seconds, "one core", Target::None);

    for (name, count, flags) in [
        ("16² soups of HighLife to 10,000", 2000, "--size 16 --edge grow --rule B36/S23 --max 1e4"),
        ("256² soups on the plane", 50, "--size 256 --edge grow"),
        ("32² soups on a torus", 5000, "--size 32 --edge torus"),
        ("256² soups on a torus", 100, "--size 256 --edge torus"),
    ] {
        let run = bench.fastest(2, haul(&format!("{count} {flags} --threads 1")));
        print_figure(format!("{name}, one core"), format_soup_rate(count, &run));
    }
    let exploding = haul("2 --size 16 --edge grow --rule B2/S --max 4000 --memory 16M");
    print_memory("Exploding soups in 16M", bench.fastest(1, exploding).peak_mebibytes, 16);
}

/// Returns the rate of a run that settled `count` soups.
fn format_soup_rate(count: u64, run: &Run) -> String {
    format!("{:.0} soups/s", count as f64 / run.seconds)
}
