//! Jobs that read a matrix once, with no scratch board and no copy of a pipe.

use std::io::Write;
use std::process::Stdio;

use crate::workspace::{Workspace, stderr};

/// Returns what `step --json` says, without the time.
fn report(dir: &Workspace, line: &str) -> serde_json::Value {
    let mut report = dir.json(line);
    report["seconds"].take();
    report
}

#[test]
fn a_short_step_needs_no_scratch_and_gives_what_a_board_gives() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 1001x403 --density 0.3");
    for (input, output, flags) in [
        ("pbm", "pbm", "-n 1"),
        ("pbm", "npy", "-n 32 --edge torus"),
        ("npy", "bits", "-n 7 --rule B36/S23:T1001,403"),
        ("pgm", "csv", "-n 2 --rule B013/S23"),
        ("npy.gz", "json", "-n 0"),
        ("pbm.zst", "bytes", "--to 3 --edge torus"),
    ] {
        dir.ok(&format!("convert a.board a.{input}"));
        let line = format!("step a.{input} {flags} --force");
        // A depth asks for the engine's own passes, and so for a board.
        let mut by_board = report(&dir, &format!("{line} -o board.{output} --depth 32"));
        let mut streamed = report(&dir, &format!("{line} -o rows.{output} --scratch-dir missing"));
        by_board["passes"].take();
        streamed["passes"].take();
        assert_eq!(streamed, by_board, "{line}");
        assert!(
            dir.read(&format!("rows.{output}")) == dir.read(&format!("board.{output}")),
            "{line}"
        );
    }
    assert_eq!(dir.json("convert a.pbm b.npy --scratch-dir missing"), dir.json("info a.board"));
    dir.fails("step a.pbm -n 33 -o b.pbm --scratch-dir missing", 74, "missing");
}

#[test]
fn a_streamed_job_warns_and_refuses_as_any_other_does() {
    let dir = Workspace::new();
    dir.ok("new a.pbm --size 64 --density 0.5");
    dir.write("two.pbm", dir.read("a.pbm").repeat(2));
    let output = dir.run("step two.pbm --edge torus -o b.pbm");
    assert_eq!(stderr(&output).matches("only its first image is read").count(), 1);
    assert!(stderr(&output).contains("drops the edge torus"));
    dir.fails("step a.pbm -o a.pbm", 2, "is also an input");
    dir.ok("step a.pbm --edge torus -o a.pbm --force");
    assert_eq!(dir.read("a.pbm"), dir.read("b.pbm"));
}

#[test]
fn a_fault_in_the_last_row_leaves_the_old_output_and_prints_no_cell() {
    let dir = Workspace::new();
    dir.ok("new a.npy --size 1000 --density 0.5");
    dir.ok("convert a.npy b.npy");
    let old_output = dir.read("b.npy");
    let mut faulty = dir.read("a.npy");
    *faulty.last_mut().unwrap() = 2;
    dir.write("a.npy", faulty);
    dir.fails("step a.npy -o b.npy", 65, "row 1000, column 1000");
    assert!(dir.read("b.npy") == old_output);
    assert!(dir.run("step a.npy").stdout.is_empty());
}

#[test]
fn a_dry_run_counts_the_output_and_no_scratch_board() {
    let dir = Workspace::new();
    let mut expected = dir.json("new a.pbm --size 4000 --density 0.5");
    let estimate = dir.json("step a.pbm -n 5 -o b.pbm --dry-run");
    assert_eq!(estimate["population"], expected["population"].take());
    assert_eq!(estimate["generation"], 0);
    let disk_bytes = estimate["disk_bytes"].as_u64().unwrap();
    assert!((2_000_013..2_100_000).contains(&disk_bytes), "{disk_bytes}");
    assert_eq!(dir.names(), ["a.pbm"]);
}

#[test]
fn memory_does_not_grow_with_the_width_or_the_height() {
    let dir = Workspace::new();
    for size in ["4000000x50", "4000x50000"] {
        dir.ok(&format!("new a.pbm --size {size} --density 0.5"));
        let peak = dir.peak_mebibytes("step a.pbm -o b.pbm --memory 16M --scratch-dir missing");
        assert!(peak <= 32, "{size}: {peak} MiB");
    }
}

#[test]
fn a_pipe_of_a_binary_matrix_is_not_copied() {
    let dir = Workspace::new();
    dir.ok("new a.npy --size 4000 --density 0.5");
    let array = dir.read("a.npy");
    // The same cells make a stack if the header has another shape of the same length.
    let at = array.windows(15).position(|text| text == b"(4000, 4000), }").unwrap();
    let mut stack = array.clone();
    stack[at..at + 19].copy_from_slice(b"(400, 200, 200), } ");

    for (line, input) in [
        ("info -", &array),
        ("convert - b.board", &array),
        ("step - -o b.pbm", &array),
        ("step - -n 40 --edge torus -o b.pbm", &array),
        ("step - -n 2", &array),
        ("step - --json", &stack),
    ] {
        // No file may have half of the array's 16 million bytes, which are 8000 blocks of 1 KiB
        // for bash. Writing to a pipe is not limited.
        let mut limited = std::process::Command::new("bash");
        let script = format!("ulimit -f 8000; exec {} {line}", env!("CARGO_BIN_EXE_lifeband"));
        limited.args(["-c", &script]).current_dir(dir.path(""));
        let mut job = limited.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let written = job.stdin.take().unwrap().write_all(input);
        assert!(job.wait().unwrap().success() && written.is_ok(), "{line}");
    }
    assert_eq!(dir.json("info b.board"), dir.json("info a.npy"));
}

#[test]
fn a_pipe_that_must_be_read_twice_is_still_copied() {
    let dir = Workspace::new();
    dir.ok("new a.npy --size 600 --density 0.5");
    for flags in ["--two-bit --rect 500,500,20,20", "--invert"] {
        let piped = dir.pipe(&format!("convert - - {flags}"), dir.read("a.npy"));
        assert!(piped.status.success(), "{}", stderr(&piped));
        assert!(piped.stdout == dir.run(&format!("convert a.npy - {flags}")).stdout);
    }
    let text_image = format!("P1\n1 100000\n{}2\n", "1\n".repeat(99_999));
    assert!(stderr(&dir.pipe("step - -o b.pbm", text_image)).contains("line 100002"));
}
