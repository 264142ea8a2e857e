//! Measures short jobs from one file to another, which need no board.

use crate::bench::{Bench, Case, Run};
use crate::report::Target::{self, AtMost};
use crate::report::{format_time, print_figure, print_ratio, print_time_ratio};
use crate::tools::format_time_and_memory;

/// Returns the case that takes `a.pbm` through one generation to `output`, with more `flags`.
fn step(output: &str, flags: &str) -> Case {
    Case::new(format!("rm -f copy {output}"), format!("$L step a.pbm -o {output} -q {flags}"))
}

/// Returns the case that copies `a.pbm`.
fn copy() -> Case {
    Case::new("rm -f copy b.pbm", "cp a.pbm copy; sync copy")
}

/// Prints how `run` compares with a `copy` of its input.
fn print_against_copy(name: &str, run: &Run, copy: &Run) {
    print_time_ratio(name, run, copy, "the copy", AtMost(4.0));
}

/// Compares a generation from PBM to PBM with `cp`, and checks that its time follows the area.
pub fn section(bench: &Bench) {
    bench.shell("$L new a.pbm --size 65536 --density 0.5 -q");
    let piped = Case::new("rm -f b.pbm", "cat a.pbm | $L step - -o b.pbm -q");
    let cases = [copy(), step("b.pbm", ""), step("b.pbm", "--edge torus 2>/dev/null"), piped];
    let [copied, plain, torus, piped] = bench.fastest_of_each(3, cases);
    print_figure("`cp` and `sync` of 65536² as PBM", format_time(&copied));
    print_against_copy("One generation, PBM to PBM", &plain, &copied);
    print_against_copy("On a torus", &torus, &copied);
    print_against_copy("From a pipe", &piped, &copied);

    // Random cells cannot be compressed, so these are the thinner ones of a later generation.
    bench.shell("$L step a.pbm -n 32 -o a.pbm --force -q");
    let cases = [step("b.pbm.zst", "--threads 1"), step("b.pbm.zst", "")];
    let [one_thread, all_threads] = bench.fastest_of_each(2, cases);
    let name = "One generation to `.pbm.zst`, after 32 generations";
    print_time_ratio(name, &all_threads, &one_thread, "`--threads 1`", AtMost(1.0));

    // This side gives ten times the cells.
    bench.shell("rm b.pbm*; $L new a.pbm --size 207243 --density 0.5 -q");
    let [large_copy, large] = bench.fastest_of_each(3, [copy(), step("b.pbm", "")]);
    let figure = format!("{} after {}", format_time_and_memory(&large), plain.peak_mebibytes);
    let ratio = large.seconds / plain.seconds;
    print_ratio("PBM to PBM, ten times the cells", figure, ratio, "the time", AtMost(12.0));
    // A virtual machine may be slower to give a file many pages than a few, which this shows.
    print_time_ratio("`cp` and `sync` of that", &large_copy, &copied, "the time", Target::None);

    bench.shell("rm a.pbm b.pbm");
    let on_disk = Bench::on_disk();
    on_disk.shell("$L new a.pbm --size 65536 --density 0.5 -q");
    let [copied, plain] = on_disk.fastest_of_each(3, [copy(), step("b.pbm", "")]);
    print_against_copy("One generation of 65536², PBM to PBM, on the disk", &plain, &copied);
}
