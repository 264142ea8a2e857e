//! `step`: its inputs, outputs, statistics and snapshots, and the infinite plane.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::workspace::{Workspace, stderr};

const GLIDER: &str = include_str!("../../data/glider.rle");

fn with_soup() -> Workspace {
    let dir = Workspace::new();
    dir.ok("new a.board --size 300x200 --density 0.4 --edge torus");
    dir
}

#[test]
fn a_json_matrix_is_stepped_to_standard_output() {
    let dir = Workspace::new();
    let output = dir.pipe("step -", "[[0,1,0],[0,0,1],[1,1,1],[0,0,0]]");
    let next: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(next, json!([[0, 0, 0], [1, 0, 1], [0, 1, 1], [0, 1, 0]]));
    for empty in ["[]", "[[]]"] {
        let output = dir.pipe("step -", empty);
        assert_eq!(output.status.code(), Some(65), "{}", stderr(&output));
        assert!(stderr(&output).contains("the board is empty"), "{}", stderr(&output));
    }
}

#[test]
fn methuselahs_end_as_published() {
    let dir = Workspace::new();
    for (pattern, generation, population) in [
        (include_str!("../../data/r-pentomino.rle"), 1103, 116),
        (include_str!("../../data/acorn.rle"), 5206, 633),
        (include_str!("../../data/diehard.rle"), 130, 0),
        (include_str!("../../data/rabbits.rle"), 17331, 1744),
    ] {
        dir.write("in.rle", pattern);
        let result = dir.json(&format!("step in.rle --to {generation} --stats in.csv"));
        assert_eq!(
            (&result["generation"], &result["population"]),
            (&json!(generation), &json!(population))
        );
        assert!(dir.text("in.csv").ends_with(&format!("\n{generation},{population}\n")));
    }
}

#[test]
fn to_is_absolute_and_n_is_relative() {
    let dir = with_soup();
    assert_eq!(dir.json("step a.board")["generation"], 1);
    assert_eq!(dir.json("step a.board -n 9 --depth 1")["passes"], 9);
    assert_eq!(dir.json("step a.board --to 50")["generation"], 50);
    let finished = dir.read("a.board");
    assert_eq!(dir.json("step a.board --to 50")["passes"], 0);
    dir.fails("step a.board --to 49", 2, "already at generation 50");
    dir.fails("step a.board -n 18446744073709551615", 2, "2^64");
    dir.fails("step a.board --rule B36/S23", 2, "convert");
    dir.fails("step a.board --edge dead", 2, "convert");
    dir.fails("step a.board --until-stable", 2, "--to");
    dir.fails("step a.board --stats a.board --force", 2, "of their own");
    assert!(dir.read("a.board") == finished);
    dir.ok("step a.board --rule 23/3 --edge torus");
}

#[test]
fn an_output_board_is_resumed_only_if_it_came_from_this_input() {
    let dir = with_soup();
    let input = dir.read("a.board");
    dir.ok("step a.board --to 20 -o out.board");
    dir.ok("step a.board --to 45 -o out.board");
    assert_eq!(dir.json("step a.board --to 45 -o out.board --force")["passes"], 0);
    dir.ok("step a.board -n 45 -o expected.rle");
    dir.ok("diff out.board expected.rle");

    dir.ok("new b.board --size 300x200 --density 0.4 --edge torus --seed 1");
    for other in ["b.board", "a.board --rule B36/S23", "a.board --edge dead"] {
        dir.fails(&format!("step {other} --to 60 -o out.board"), 2, "another input, rule or edge");
    }
    dir.fails("step a.board -n 60 -o out.board", 2, "--force");
    dir.fails("step a.board -o a.board", 2, "input");
    assert_eq!(
        dir.json("step a.board --to 9 -o out.board --rule B36/S23 --force")["rule"],
        "B36/S23"
    );
    assert_eq!(dir.json("step a.board --to 9 -o out.board --rule B36/S23")["passes"], 0);

    dir.ok("step a.board --to 9 -o large.board --rule B3/S23:T400,400");
    dir.fails("step a.board --to 9 -o large.board --rule B3/S23:T500,500", 2, "another input");

    dir.write("glider.rle", GLIDER);
    dir.ok("place out.board glider.rle --at 5,5");
    dir.fails("step a.board --to 10 -o out.board --rule B36/S23", 2, "another input");
    assert!(dir.read("a.board") == input);
}

#[test]
fn placing_between_steps_wakes_a_settled_board() {
    let dir = Workspace::new();
    dir.write("glider.rle", GLIDER);
    dir.write("blinker.rle", "3o!");
    dir.ok("new a.board --size 1000x1100 --edge torus");
    dir.ok("place a.board blinker.rle --at 960,1024");
    dir.ok("step a.board -n 121");
    dir.ok("place a.board glider.rle --at 930,994");
    dir.ok("convert a.board start.csv --rect 880,944,120,120");
    dir.ok("step a.board -n 151");

    let parse = |text: String| -> Vec<Vec<u8>> {
        text.lines()
            .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
            .collect()
    };
    let mut expected = parse(dir.text("start.csv"));
    for _ in 0..151 {
        lifeband::reference::step(&mut expected, lifeband::Rule::LIFE, lifeband::Edge::Dead)
            .unwrap();
    }
    dir.ok("convert a.board end.csv --rect 880,944,120,120");
    assert!(parse(dir.text("end.csv")) == expected);
}

#[test]
fn a_glider_on_a_huge_board_takes_only_its_own_blocks() {
    let dir = Workspace::new();
    dir.write("glider.rle", GLIDER);
    dir.ok("new a.board --size 1000000");
    dir.ok("place a.board glider.rle --at 10,10");
    for _ in 0..10 {
        dir.ok("step a.board -n 4000");
    }
    assert_eq!(dir.json("info a.board")["bbox"], json!([10_010, 10_010, 3, 3]));
    // The ten blocks that it has flown through would take more than this, had they kept their
    // space.
    assert!(dir.path("a.board").metadata().unwrap().blocks() * 512 < 1 << 20);
}

#[test]
fn a_growing_board_keeps_its_coordinates() {
    let dir = Workspace::new();
    dir.write("glider.rle", "#CXRLE Pos=-5,7 Gen=100\nx = 3, y = 3\n3o$o$bo!");
    dir.ok("convert glider.rle a.board");
    dir.ok("step a.board -n 20000");
    let result = dir.json("step a.board -n 8000 --band-rows 1");
    assert_eq!(
        (&result["bbox"], &result["generation"]),
        (&json!([-7005, -6993, 3, 3]), &json!(28_100))
    );
    assert_eq!(dir.names(), ["a.board", "glider.rle"]);
}

#[test]
fn until_stable_reports_a_period_or_null() {
    let dir = Workspace::new();
    dir.write("glider.rle", GLIDER);
    dir.write("row.rle", "10o!");
    assert_eq!(dir.json("step glider.rle -n 500 --until-stable").get("period"), Some(&json!(null)));
    for _ in 0..2 {
        let result = dir.json("step row.rle --to 500 --until-stable -o out.board");
        assert_eq!((&result["period"], &result["generation"]), (&json!(15), &json!(60)));
    }
}

#[test]
fn statistics_are_continued_and_rows_beyond_the_board_are_dropped() {
    let dir = with_soup();
    dir.ok("step a.board --to 100 -o whole.pbm --stats whole.csv");
    dir.ok("step a.board --to 40 --stats a.csv");
    dir.write("a.csv", dir.text("a.csv") + "41,1\n42,");
    dir.ok("step a.board --to 100 --stats a.csv");
    assert_eq!(dir.text("a.csv"), dir.text("whole.csv"));

    dir.write("other.csv", "generation,population\n100,1\n");
    dir.warns("step a.board --to 130 --stats other.csv --stats-every 14", "afresh");
    let generations: Vec<_> = dir
        .text("other.csv")
        .lines()
        .map(|row| row.split(',').next().unwrap().to_owned())
        .collect();
    assert_eq!(generations, ["generation", "112", "126"]);
}

#[test]
fn snapshots_fall_on_multiples_of_the_generation() {
    let dir = with_soup();
    dir.ok("step a.board -n 80 -o expected.pbm");
    dir.ok("step a.board -n 3");
    for _ in 0..2 {
        dir.ok("step a.board --to 80 --snapshot g{gen:03}.board --snapshot-every 40");
    }
    dir.ok("step a.board --to 101 --snapshot f{gen}.png --snapshot-every 20");
    assert_eq!(
        dir.names(),
        ["a.board", "expected.pbm", "f100.png", "f80.png", "g040.board", "g080.board"]
    );
    dir.ok("diff g080.board expected.pbm");
    dir.fails("step a.board --snapshot g.pbm", 2, "{gen}");
}

#[test]
fn frames_of_a_growing_pattern_share_one_view() {
    let dir = Workspace::new();
    dir.write("gun.rle", include_str!("../../data/gosper-gun.rle"));
    dir.ok("step gun.rle -n 200 --snapshot g{gen}.png --snapshot-every 200");
    let size = |name| dir.read(name)[16..24].to_vec();
    assert_eq!(size("g0.png"), size("g200.png"));
}

#[test]
fn a_kernel_can_be_forced_but_only_one_that_the_cpu_has() {
    let dir = with_soup();
    let with = |kernel| {
        dir.command("step a.board --json").env("LIFEBAND_KERNEL", kernel).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&with("scalar").stdout).contains(r#""kernel":"scalar""#));
    let absent = with(if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" });
    assert_eq!(absent.status.code(), Some(2), "{}", stderr(&absent));
}

#[test]
fn square_wide_and_tall_boards_keep_to_the_memory_budget() {
    for size in ["17001x17001", "7000003x41", "131x1500001"] {
        let dir = Workspace::new();
        for line in [
            &format!("new a.board --size {size} --density 0.5 --edge torus"),
            "step a.board -n 40 --stats a.csv",
            "step a.board",
            "verify a.board",
        ] {
            let peak = dir.peak_mebibytes(&format!("{line} --memory 16M"));
            assert!(peak <= 32, "{size}: {line}: {peak} MiB");
        }
    }
}

#[test]
fn statistics_that_would_collide_are_refused_before_anything_is_written() {
    let dir = with_soup();
    for (flags, code, words) in [
        ("-o z.csv --stats ./z.csv", 2, "of their own"),
        ("-o z.board --stats ./z.board", 2, "of their own"),
        ("--stats - --json", 2, "of their own"),
        ("-o - --output-format csv --stats /dev/stdout", 2, "standard output"),
        ("--stats z.csv.gz", 2, "plain text"),
        ("-o z.board --stats missing/z.csv", 74, "missing/z.csv"),
    ] {
        dir.fails(&format!("step a.board {flags}"), code, words);
    }
    assert_eq!(dir.names(), ["a.board"]);
    assert_eq!(dir.ok("step a.board -n 2 --stats -").lines().count(), 4);
}

#[test]
fn a_long_flight_is_one_pass_in_the_least_memory() {
    let dir = Workspace::new();
    dir.write("ship.rle", "obo$3bo$3bo$o2bo$b3o!");
    let result = dir.json("step ship.rle -n 2400000 --memory 16M --engine bands");
    assert_eq!((&result["bbox"], &result["passes"]), (&json!([0, 1_200_000, 4, 5]), &json!(1)));
}

#[test]
fn a_commit_interval_in_months_is_refused() {
    let dir = with_soup();
    dir.fails("step a.board --commit-every 5M", 2, "for minutes, write 5m");
    assert_eq!(stderr(&dir.run("step a.board --commit-every 5m")), "");
}

#[test]
fn counts_may_be_typed_as_powers() {
    let dir = Workspace::new();
    assert_eq!(dir.json("new a.board --size 2^6x1e2 --seed 1_000")["height"], 100);
    dir.ok("step a.board --to 10_000 --depth 2^4 --stats a.csv --stats-every 5e3");
    assert_eq!(dir.text("a.csv"), "generation,population\n0,0\n5000,0\n10000,0\n");
    assert_eq!(dir.json("step a.board -n 2^20")["generation"], 10_000 + (1 << 20));
    dir.ok("census a.board --find block --limit 1e3 --threads 2^0");
    dir.fails("step a.board -n 1.5", 2, "such as 10000, 10_000, 1e4 or 2^20");
    dir.fails("step a.board --depth 0e3", 2, "at least 1");
}
