//! Converting and looking at boards.

use crate::bench::Target::{AtLeast, AtMost};
use crate::bench::{Bench, Run, compare, gcells, seconds, soup, state};

pub fn formats(bench: &Bench) {
    const CONVERSIONS: [(&str, &str, &str); 4] = [
        ("PBM out", "a.board", "a.pbm"),
        ("PBM in", "a.pbm", "b.board"),
        ("RLE out", "a.board", "a.rle"),
        ("RLE in", "a.rle", "b.board"),
    ];
    let convert_all = |size, runs| {
        bench.shell(&soup(size));
        CONVERSIONS.map(|(_, from, to)| {
            bench.best(
                runs,
                &format!("rm -f {to}"),
                &format!("$L convert {from} {to} -q --memory 32M"),
            )
        })
    };
    let small = convert_all(16384, 5);
    let copy = bench.best(5, "rm -f copy", "cp a.pbm copy");
    state("`cp` of 16384² as PBM", seconds(&copy));
    for ((name, ..), run) in CONVERSIONS.iter().zip(&small).take(2) {
        compare(name, seconds(run), run.seconds / copy.seconds, "the copy", AtMost(3.0));
    }
    state("RLE out", seconds(&small[2]));
    state("RLE in", seconds(&small[3]));
    if bench.try_shell("command -v bgolly").is_some() {
        let golly = bench.best(2, "", "bgolly -a QuickLife -q -q -m 0 a.rle");
        compare(
            "bgolly loading that RLE",
            seconds(&golly),
            golly.seconds / small[3].seconds,
            "lifeband's time",
            AtLeast(5.0),
        );
    }
    for (((name, ..), large), small) in CONVERSIONS.iter().zip(convert_all(51811, 2)).zip(small) {
        let figure = format!(
            "{}, peak {} MiB after {}",
            seconds(&large),
            large.peak_mebibytes,
            small.peak_mebibytes
        );
        compare(
            format!("{name}, ten times the cells"),
            figure,
            large.seconds / small.seconds,
            "the time",
            AtMost(12.0),
        );
    }
}

pub fn analysis(bench: &Bench) {
    let run = |line: &str| bench.best(3, "", &format!("$L {line} --memory 64M -q"));
    let figure = |run: &Run| format!("{}, peak {} MiB", seconds(run), run.peak_mebibytes);
    bench.shell(&format!("{}; $L step a.board -o b.board -q", soup("65536 --edge torus")));
    let verify = run("verify a.board");
    state("`verify` of 65536², `--memory 64M`", figure(&verify));
    let diff = bench.best(3, "", "$L diff a.board b.board --memory 64M -q || test $? = 1");
    for (name, run) in
        [("`render`", run("render a.board a.png")), ("`diff` with the next generation", diff)]
    {
        compare(name, figure(&run), run.seconds / verify.seconds, "`verify`", AtMost(3.0));
    }
    bench
        .shell(&format!("rm b.board; {}; $L step a.board -n 12000 -q", soup("32768 --edge torus")));
    let census = bench.best(1, "", "$L census a.board --memory 64M");
    let rate = 32768.0 * 32768.0 / census.seconds;
    compare(
        "`census` of the ash of 32768² at generation 12,000",
        format!("{}, peak {} MiB", gcells(rate), census.peak_mebibytes),
        rate / 1e9,
        "1 Gcell/s",
        AtLeast(1.0),
    );
}
