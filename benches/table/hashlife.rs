//! Compares lifeband's HashLife with other programs', and `--engine auto` with the better engine.

use std::path::Path;

use crate::bench::{Bench, Case, assert_same_population, make_soup};
use crate::peers::{GOLLY, LIFELIB_HASHLIFE};
use crate::report::Target::{self, AtLeast, AtMost};
use crate::report::{format_time, print_figure, print_memory, print_ratio, print_time_ratio};

/// The folder in which Debian's `golly` package has its patterns.
const PATTERNS: &str = "/usr/share/golly/Patterns";
const GALAXY: &str = "HashLife/metapixel-galaxy.mc.gz";

/// Regular patterns in [`PATTERNS`]. Each is stepped by 2 to the power that is beside it.
const REGULAR_PATTERNS: [(&str, u32); 4] = [
    ("Life/Breeders/breeder.lif", 30),
    (GALAXY, 20),
    ("HashLife/catacryst.mc", 18),
    ("HashLife/gotts-dots.mc", 30),
];

/// Patterns of many kinds, on which `--engine auto` must choose. The generations beside each are
/// about as many as the slower engine can do in a reasonable time.
const VARIED_PATTERNS: [(&str, u64); 12] = [
    ("$DATA/gosper-gun.rle", 100_000),
    ("$DATA/acorn.rle", 1_000_000),
    ("$DATA/rabbits.rle", 18_000),
    ("$DATA/glider.rle", 1_000_000),
    ("$P/Life/Breeders/breeder.lif", 12_000),
    ("$P/HashLife/catacryst.mc", 30_000),
    ("$P/HashLife/gotts-dots.mc", 50_000),
    ("$P/HashLife/metapixel-galaxy.mc.gz", 600),
    ("$P/Life/Methuselahs/lidka-predecessor.rle", 30_000),
    ("$P/Life/Signal-Circuitry/Turing-Machine-3-state.rle", 20_000),
    ("soup.rle", 3000),
    ("soup.mc", 3000),
];

/// Returns a case that steps the file `input` on one thread. In `input`, `$P` is [`PATTERNS`].
fn step_file(input: &str, flags: &str) -> Case {
    Case::new("", format!(r#"P={PATTERNS}; exec $L step "{input}" --json --threads 1 {flags}"#))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

/// Prints all the HashLife rows. They need Golly's patterns.
pub fn section(bench: &Bench) {
    if !Path::new(PATTERNS).is_dir() {
        return print_figure("Skipped", "needs Golly's patterns");
    }
    for (file, power) in REGULAR_PATTERNS {
        compare_with_peers(bench, file, power);
    }
    let run = bench.fastest(1, step_file(&format!("$P/{GALAXY}"), "-n 16384 --memory 32M"));
    let name = format!("The galaxy to 2^14 with `--memory 32M`, in {}", format_time(&run));
    print_memory(name, run.peak_mebibytes, 32);
    slowest_info(bench);
    auto_on_varied_patterns(bench);
    auto_on_a_soup(bench);
}

/// Steps one of Golly's patterns by 2^`power` generations, in lifeband, Golly and python-lifelib.
fn compare_with_peers(bench: &Bench, file: &str, power: u32) {
    let count = 1_u64 << power;
    let ours = bench.fastest(3, step_file(&format!("$P/{file}"), &format!("-n {count} -o a.mc")));
    print_figure(format!("{} to 2^{power}, as macrocell", file_name(file)), format_time(&ours));

    let name = "bgolly HashLife";
    let line = format!(
        "bgolly -a HashLife -M 1000 -m {count} -i {count} -o b.mc {PATTERNS}/{file} 2>/dev/null"
    );
    if let Some(theirs) = GOLLY.run(bench, name, 2, &line, &ours) {
        print_time_ratio(name, &theirs, &ours, "lifeband's time", AtLeast(1.0));
        // Golly must also find the same population in the file that lifeband wrote.
        GOLLY.run(bench, "bgolly", 1, "bgolly -a HashLife -m 0 a.mc", &ours);
    }

    bench.shell(&format!("$L convert {PATTERNS}/{file} c.mc -q --force"));
    let name = "python-lifelib HashLife, loading and stepping only";
    let line = format!(r#"python3 "$PEERS/lifelib_hashlife.py" c.mc {count}"#);
    if let Some(theirs) = LIFELIB_HASHLIFE.run(bench, name, 2, &line, &ours) {
        print_time_ratio(name, &theirs, &ours, "lifeband's time", Target::None);
    }
}

/// Times `info` on each of Golly's macrocell files, and prints the longest time. Exit code 65 is
/// allowed, because some of the files have rules that lifeband refuses.
fn slowest_info(bench: &Bench) {
    let files = bench.shell(&format!("find {PATTERNS} -name '*.mc' -o -name '*.mc.gz'")).output;
    let time_info =
        |file| bench.shell(&format!("$L info '{file}' 2>/dev/null || test $? = 65")).seconds;
    let slowest = files.lines().map(time_info).fold(0.0, f64::max);
    let name = "`info` on the slowest of Golly's macrocell files";
    print_ratio(name, format!("{slowest:.3} s"), slowest, "a second", AtMost(1.0));
}

/// The times of one pattern under `--engine auto` and under the faster of the two engines.
struct EngineTimes {
    input: &'static str,
    auto_seconds: f64,
    better_seconds: f64,
}

impl EngineTimes {
    fn measure(bench: &Bench, input: &'static str, generations: u64) -> Self {
        let cases = ["auto", "bands", "hashlife"]
            .map(|engine| step_file(input, &format!("-n {generations} --engine {engine}")));
        let runs = bench.fastest_of_each(2, cases);
        assert_same_population(&runs);
        let [auto, bands, hashlife] = runs;
        Self {
            input,
            auto_seconds: auto.seconds,
            better_seconds: bands.seconds.min(hashlife.seconds),
        }
    }

    /// Returns the time of `auto` over its limit, which is twice the better time plus 50 ms.
    fn share_of_limit(&self) -> f64 {
        self.auto_seconds / (2.0 * self.better_seconds + 0.05)
    }
}

/// Prints the pattern on which `--engine auto` does worst beside the better engine.
fn auto_on_varied_patterns(bench: &Bench) {
    bench.shell(&make_soup("512 --edge grow"));
    bench.shell("$L convert a.board soup.rle -q; $L convert a.board soup.mc -q");
    let times =
        VARIED_PATTERNS.map(|(input, generations)| EngineTimes::measure(bench, input, generations));
    let worst =
        times.iter().max_by(|a, b| a.share_of_limit().total_cmp(&b.share_of_limit())).unwrap();
    let name = format!(
        "`auto` at its worst among {} patterns, on {}",
        times.len(),
        file_name(worst.input)
    );
    let figure = format!("{:.3} s, against {:.3}", worst.auto_seconds, worst.better_seconds);
    let limit = "twice the better engine, plus 50 ms";
    print_ratio(name, figure, worst.share_of_limit(), limit, AtMost(1.0));
}

/// Measures what `--engine auto` costs on a large soup, where HashLife cannot help.
fn auto_on_a_soup(bench: &Bench) {
    let cases = ["auto", "bands"].map(|engine| {
        Case::step_soup("4096 --edge grow", &format!("--threads 1 -n 20000 --engine {engine}"))
    });
    let [auto, bands] = bench.fastest_of_each(9, cases);
    let name = "`auto` on a 4096² soup, 20,000 generations";
    print_time_ratio(name, &auto, &bands, "the time of bands", AtMost(1.03));
}
