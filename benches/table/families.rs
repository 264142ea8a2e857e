//! Measures Generations, Larger than Life and B0 on the plane, beside Life and beside Golly.

use crate::bench::{Bench, Case, Run, make_soup};
use crate::peers::GOLLY;
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{format_rate, print_figure, print_memory, print_rate_ratio, print_ratio};

const STAR_WARS: &str = "345/2/4";
const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// Measures each family on one thread.
pub fn section(bench: &Bench) {
    nearest_neighbours(bench);
    ranges(bench);
}

/// Returns a case that steps a soup of 16384² on a torus under `rule`.
fn torus_under(rule: &str, flags: &str) -> Case {
    Case::step_soup(&format!("16384 --edge torus --rule {rule}"), &format!("{flags} --threads 1"))
}

/// Compares rules on the nearest neighbours with Life.
fn nearest_neighbours(bench: &Bench) {
    let [life, star_wars, small_budget, brain, many_states, b0] = bench.fastest_of_each(
        4,
        [
            torus_under("B3/S23", "-n 510"),
            torus_under(STAR_WARS, "-n 510"),
            torus_under(STAR_WARS, "-n 510 --memory 16M"),
            torus_under("/2/3", "-n 510"),
            torus_under("2345/34/256", "-n 510"),
            Case::step_soup("16384 --rule B013/S23:P16384", "-n 510 --threads 1"),
        ],
    );
    print_figure("Life, 16384² torus, 510 generations, one thread", format_rate(life.rate()));
    print_rate_ratio("Star Wars", &star_wars, &life, "Life's rate", AtLeast(0.3));
    print_rate_ratio("With `--memory 16M`", &small_budget, &life, "Life's rate", Target::None);
    print_memory("Its peak memory", small_budget.peak_mebibytes, 16);
    print_rate_ratio("Brian's Brain", &brain, &life, "Life's rate", Target::None);
    print_rate_ratio("2345/34/256", &many_states, &life, "Life's rate", Target::None);
    print_rate_ratio("B013/S23 on Golly's `:P`", &b0, &life, "Life's rate", Target::None);
    let golly = GollyJob { algorithm: "Generations", rule: STAR_WARS, side: 1024, generations: 30 };
    golly.compare(bench, "Star Wars", &star_wars, Target::None);
}

/// Compares Bosco's rule with Golly, and with wider ranges and other neighbourhoods.
fn ranges(bench: &Bench) {
    // A soup dies out at once under most rules, and empty space costs nothing. Under a majority
    // rule, every block stays alive.
    let majority = |range: u32, neighbourhood: char, cells: u32| {
        let least = cells / 2 + 1;
        let rule = format!("R{range},C0,M1,S{least}..{cells},B{least}..{cells},N{neighbourhood}");
        torus_under(&rule, "-n 60")
    };
    let [bosco, range_5, range_50, range_500, diamond, circle] = bench.fastest_of_each(
        3,
        [
            torus_under(BOSCO, "-n 60"),
            majority(5, 'M', 121),
            majority(50, 'M', 10_201),
            majority(500, 'M', 1_002_001),
            majority(5, 'N', 61),
            majority(5, 'C', 97),
        ],
    );
    print_figure("Bosco's rule, 16384² torus, 60 generations", format_rate(bosco.rate()));
    let golly =
        GollyJob { algorithm: "Larger than Life", rule: BOSCO, side: 4096, generations: 60 };
    golly.compare(bench, "Bosco's rule", &bosco, AtLeast(15.0));
    print_figure("A majority rule of range 5", format_rate(range_5.rate()));
    for (name, run, target) in [
        ("Range 50", range_50, AtMost(3.0)),
        ("Range 500", range_500, Target::None),
        ("Range 5, von Neumann", diamond, Target::None),
        ("Range 5, circular", circle, Target::None),
    ] {
        let cost = range_5.rate() / run.rate();
        print_ratio(name, format_rate(run.rate()), cost, "the cost of a cell at range 5", target);
    }
}

/// A soup on a torus that is small enough for Golly.
struct GollyJob {
    algorithm: &'static str,
    rule: &'static str,
    side: u64,
    generations: u64,
}

impl GollyJob {
    /// Prints the rate of `ours` over Golly's, whose time to read the soup is left out. Golly must
    /// reach the population that lifeband reaches on the same soup.
    fn compare(&self, bench: &Bench, rule_name: &str, ours: &Run, target: Target) {
        let Self { algorithm, rule, side, generations } = self;
        let soup = make_soup(format!("{side} --edge torus --rule {rule}"));
        bench.shell(&format!("{soup}; $L convert a.board a.rle -q"));
        let same_soup = bench.shell(&format!("$L step a.board -n {generations} --json"));
        let name = format!("{rule_name} in bgolly, {side}² torus, stepping only");
        let line =
            format!("bgolly -a '{algorithm}' -M 4000 -m {generations} -i {generations} a.rle");
        if let Some(theirs) = GOLLY.run(bench, &name, 2, &line, &same_soup) {
            let reading_only = bench.shell(&format!("bgolly -a '{algorithm}' -q -q -m 0 a.rle"));
            let rate = (side * side * generations) as f64 / (theirs.seconds - reading_only.seconds);
            let figure = format!("{:.3} Gcell/s", rate / 1e9);
            print_ratio(name, figure, ours.rate() / rate, "faster in lifeband", target);
        }
    }
}
