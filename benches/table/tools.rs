//! Measures the commands that convert and analyse boards.

use crate::bench::{Bench, Case, Run, make_soup};
use crate::peers::GOLLY;
use crate::report::Target::{AtLeast, AtMost};
use crate::report::{format_rate, format_time, print_figure, print_ratio, print_time_ratio};

/// The names of the conversions that [`time_conversions`] makes, in its order.
const CONVERSION_NAMES: [&str; 4] = ["PBM out", "PBM in", "RLE out", "RLE in"];

/// Times the conversion of a square soup to `a.pbm` and back, and then to `a.rle` and back.
fn time_conversions(bench: &Bench, side: u64, repeats: usize) -> [Run; 4] {
    let convert = |from: &str, to: &str| {
        let line = format!("$L convert {from} {to} -q --memory 32M");
        bench.fastest(repeats, Case::new(format!("rm -f {to}"), line))
    };
    bench.shell(&make_soup(side));
    [
        convert("a.board", "a.pbm"),
        convert("a.pbm", "b.board"),
        convert("a.board", "a.rle"),
        convert("a.rle", "b.board"),
    ]
}

/// Compares conversions with `cp` and with Golly, and checks that their time follows the area.
pub fn formats(bench: &Bench) {
    let small_runs = time_conversions(bench, 16384, 5);
    let [pbm_out, pbm_in, rle_out, rle_in] = &small_runs;
    let copy = bench.fastest(5, Case::new("rm -f copy", "cp a.pbm copy"));
    print_figure("`cp` of 16384² as PBM", format_time(&copy));
    print_time_ratio("PBM out", pbm_out, &copy, "the copy", AtMost(3.0));
    print_time_ratio("PBM in", pbm_in, &copy, "the copy", AtMost(3.0));
    print_figure("RLE out", format_time(rle_out));
    print_figure("RLE in", format_time(rle_in));
    if GOLLY.is_installed(bench) {
        let golly = bench.fastest(2, Case::new("", "bgolly -a QuickLife -q -q -m 0 a.rle"));
        print_time_ratio(
            "bgolly loading that RLE",
            &golly,
            rle_in,
            "lifeband's time",
            AtLeast(5.0),
        );
    }

    // This side gives ten times the cells.
    let large_runs = time_conversions(bench, 51811, 2);
    for (name, (large, small)) in CONVERSION_NAMES.iter().zip(large_runs.iter().zip(&small_runs)) {
        let name = format!("{name}, ten times the cells");
        let figure = format!("{} after {}", format_time_and_memory(large), small.peak_mebibytes);
        print_ratio(name, figure, large.seconds / small.seconds, "the time", AtMost(12.0));
    }
}

/// Returns the time of `run` with its peak memory.
pub fn format_time_and_memory(run: &Run) -> String {
    format!("{}, peak {} MiB", format_time(run), run.peak_mebibytes)
}

/// Compares `render` and `diff` with `verify`, which only reads every block. Then times `census`.
pub fn analysis(bench: &Bench) {
    let time = |line: &str| bench.fastest(3, Case::new("", line));
    bench.shell(&format!("{}; $L step a.board -o b.board -q", make_soup("65536 --edge torus")));
    let verify = time("$L verify a.board --memory 64M -q");
    print_figure("`verify` of 65536², `--memory 64M`", format_time_and_memory(&verify));
    // `diff` exits with 1, because the boards differ.
    let diff = time("$L diff a.board b.board --memory 64M -q || test $? = 1");
    let render = time("$L render a.board a.png --memory 64M -q");
    for (name, run) in [("`render`", render), ("`diff` with the next generation", diff)] {
        let ratio = run.seconds / verify.seconds;
        print_ratio(name, format_time_and_memory(&run), ratio, "`verify`", AtMost(3.0));
    }

    bench.shell(&format!(
        "rm b.board; {}; $L step a.board -n 12000 -q",
        make_soup("32768 --edge torus")
    ));
    let census = bench.shell("$L census a.board --memory 64M");
    let rate = 32768.0 * 32768.0 / census.seconds;
    let name = "`census` of the ash of 32768² at generation 12,000";
    let figure = format!("{}, peak {} MiB", format_rate(rate), census.peak_mebibytes);
    print_ratio(name, figure, rate / 1e9, "1 Gcell/s", AtLeast(1.0));
}
