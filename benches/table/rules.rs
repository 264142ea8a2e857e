//! Other rules beside Life. Their times include finding and compiling a circuit.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Target, compare, gcells, seconds, soup, state, step};
use crate::peers::{HAS_GOLLY, golly, peer};

/// Random bits, but for the first, which would bring empty space to life.
const RANDOM_MAP: &str =
    "MAPRXx2nznYZEGZwOW9vPvIWzfOkcveH8Gw6mtE8TBDbdcp/mm9nozrpqB9HewlsbCH7+JsB/8NIdfbCzN3dzilxg";

/// A name, the rule, the least share of Life's rate, and the least multiple of QuickLife's.
const RULES: [(&str, &str, Target, Option<f64>); 5] = [
    ("HighLife", "B36/S23", AtLeast(0.6), None),
    ("Day & Night", "B3678/S34678", AtLeast(0.5), None),
    ("B3/S2-i34q", "B3/S2-i34q", AtLeast(0.45), Some(8.0)),
    ("B2-a/S12", "B2-a/S12", AtLeast(0.45), Some(8.0)),
    ("A random MAP rule", RANDOM_MAP, Target::None, Some(1.0)),
];

pub fn section(bench: &Bench) {
    let rules = || ["B3/S23"].into_iter().chain(RULES.map(|(_, rule, ..)| rule));
    let entry = |rule| step(&format!("16384 --edge torus --rule {rule}"), "-n 510 --threads 1");
    let runs = bench.race(4, &rules().map(entry).collect::<Vec<_>>());
    let life = runs[0].rate();
    state("Life, 16384² torus, 510 generations, one thread", gcells(life));
    for ((name, rule, share, lead), run) in RULES.into_iter().zip(&runs[1..]) {
        compare(name, gcells(run.rate()), run.rate() / life, "Life's rate", share);
        lead.into_iter().for_each(|lead| beside_quicklife(bench, rule, lead));
    }

    let glider = |rule| format!(r#"exec $L step "$DATA/glider.rle" --json --rule {rule}"#);
    let runs =
        bench.race(20, &rules().map(|rule| (String::new(), glider(rule))).collect::<Vec<_>>());
    let extra = 1e3 * runs.iter().map(|run| run.seconds - runs[0].seconds).fold(0.0, f64::max);
    let name = "A glider for one generation, in the slowest of those rules";
    compare(name, format!("{extra:.1} ms more than in Life"), extra / 5.0, "5 ms", AtMost(1.0));
}

/// On the plane, where QuickLife is fastest, and without the time that it takes to read the soup.
fn beside_quicklife(bench: &Bench, rule: &str, lead: f64) {
    let fresh = soup(format!("16384 --edge grow --rule {rule}"));
    bench.shell(&format!("{fresh}; $L convert a.board a.rle -q"));
    let ours = bench.best(2, &fresh, "$L step a.board -n 510 --threads 1 --json");
    let name = "That rule in bgolly QuickLife, on the plane, stepping only";
    if let Some(mut run) = peer(bench, name, HAS_GOLLY, 1, &golly("QuickLife", 510), &ours) {
        run.seconds -= bench.shell("bgolly -a QuickLife -q -q -m 0 a.rle").seconds;
        compare(name, seconds(&run), run.seconds / ours.seconds, "lifeband's time", AtLeast(lead));
    }
}
