//! Compares other rules with Life. Their times include finding and compiling a logic circuit.

use crate::bench::{Bench, Case, make_soup};
use crate::peers::{GOLLY, quicklife_line};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{format_rate, print_figure, print_rate_ratio, print_ratio, print_time_ratio};

/// A rule whose table is random, except that the first bit is 0 so that empty space stays empty.
const RANDOM_MAP: &str =
    "MAPRXx2nznYZEGZwOW9vPvIWzfOkcveH8Gw6mtE8TBDbdcp/mm9nozrpqB9HewlsbCH7+JsB/8NIdfbCzN3dzilxg";

/// A rule to measure, and its targets.
struct RuleRow {
    name: &'static str,
    rule: &'static str,
    /// The target for the rule's rate over Life's rate.
    share_of_life: Target,
    /// The target for QuickLife's time over lifeband's. `None` leaves that comparison out.
    lead_over_quicklife: Option<Target>,
}

/// The rules to measure. Life is first, and the others are compared with it.
const ROWS: [RuleRow; 6] = [
    RuleRow {
        name: "Life",
        rule: "B3/S23",
        share_of_life: Target::None,
        lead_over_quicklife: None,
    },
    RuleRow {
        name: "HighLife",
        rule: "B36/S23",
        share_of_life: AtLeast(0.6),
        lead_over_quicklife: None,
    },
    RuleRow {
        name: "Day & Night",
        rule: "B3678/S34678",
        share_of_life: AtLeast(0.5),
        lead_over_quicklife: None,
    },
    RuleRow {
        name: "B3/S2-i34q",
        rule: "B3/S2-i34q",
        share_of_life: AtLeast(0.45),
        lead_over_quicklife: Some(AtLeast(8.0)),
    },
    RuleRow {
        name: "B2-a/S12",
        rule: "B2-a/S12",
        share_of_life: AtLeast(0.45),
        lead_over_quicklife: Some(AtLeast(8.0)),
    },
    RuleRow {
        name: "A random MAP rule",
        rule: RANDOM_MAP,
        share_of_life: Target::None,
        lead_over_quicklife: Some(AtLeast(1.0)),
    },
];

/// Measures the rate of a dense soup under each rule, and then the time to prepare a rule.
pub fn section(bench: &Bench) {
    let cases = ROWS.map(|row| {
        Case::step_soup(&format!("16384 --edge torus --rule {}", row.rule), "-n 510 --threads 1")
    });
    let [life, others @ ..] = bench.fastest_of_each(4, cases);
    print_figure("Life, 16384² torus, 510 generations, one thread", format_rate(life.rate()));
    for (row, run) in ROWS[1..].iter().zip(&others) {
        print_rate_ratio(row.name, run, &life, "Life's rate", row.share_of_life);
        if let Some(target) = row.lead_over_quicklife {
            compare_with_quicklife(bench, row.rule, target);
        }
    }
    preparation_time(bench);
}

/// Prints the longest time that any rule adds to a tiny job. That time goes to building a circuit.
fn preparation_time(bench: &Bench) {
    let cases = ROWS.map(|row| {
        Case::new("", format!(r#"exec $L step "$DATA/glider.rle" --json --rule {}"#, row.rule))
    });
    let [life, others @ ..] = bench.fastest_of_each(20, cases);
    let slowest = others.iter().map(|run| run.seconds).fold(life.seconds, f64::max);
    let extra_milliseconds = 1e3 * (slowest - life.seconds);
    let name = "A glider for one generation, in the slowest of those rules";
    let figure = format!("{extra_milliseconds:.1} ms more than in Life");
    print_ratio(name, figure, extra_milliseconds / 5.0, "5 ms", AtMost(1.0));
}

/// Compares lifeband with Golly's QuickLife under `rule`. The soup is on the infinite plane, where
/// QuickLife is fastest, and the time that Golly takes to read it is left out.
fn compare_with_quicklife(bench: &Bench, rule: &str, target: Target) {
    let fresh_soup = make_soup(format!("16384 --edge grow --rule {rule}"));
    bench.shell(&format!("{fresh_soup}; $L convert a.board a.rle -q"));
    let ours = bench.fastest(2, Case::new(fresh_soup, "$L step a.board -n 510 --threads 1 --json"));
    let name = "That rule in bgolly QuickLife, on the plane, stepping only";
    if let Some(mut theirs) = GOLLY.run(bench, name, 1, &quicklife_line(510), &ours) {
        let reading_only = bench.shell("bgolly -a QuickLife -q -q -m 0 a.rle");
        theirs.seconds -= reading_only.seconds;
        print_time_ratio(name, &theirs, &ours, "lifeband's time", target);
    }
}
