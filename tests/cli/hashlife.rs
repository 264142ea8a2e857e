//! `--engine`, and macrocell files that are too large for any board.

use crate::workspace::Workspace;

const GUN: &str = include_str!("../../data/gosper-gun.rle");
/// 30 times 2^40.
const FAR: u64 = 32_985_348_833_280;

fn with_a_vast_stream() -> Workspace {
    let dir = Workspace::new();
    dir.write("gun.rle", GUN);
    let result = dir.json(&format!("step gun.rle -n {FAR} -o far.mc"));
    assert_eq!(
        (result["engine"].as_str(), result["population"].as_u64()),
        (Some("hashlife"), Some(36 + FAR / 6))
    );
    dir
}

#[test]
fn every_engine_gives_the_same_cells() {
    let dir = Workspace::new();
    dir.write("gun.rle", GUN);
    for engine in ["bands", "hashlife", "auto"] {
        let result = dir.json(&format!("step gun.rle -n 3001 --engine {engine} -o {engine}.rle"));
        assert!(engine == "auto" || result["engine"] == engine);
        assert!(result["passes"].as_u64() > Some(0) && result["kernel"].is_string());
        assert_eq!(dir.text(&format!("{engine}.rle")), dir.text("bands.rle"));
    }
    dir.fails("step gun.rle --engine hashlife --rule B3/S23:T90", 2, "only the infinite plane");
    dir.fails("step gun.rle --engine quicklife", 2, "expected auto");
}

#[test]
fn a_vast_pattern_is_described_stepped_cropped_and_drawn_but_not_expanded() {
    let dir = with_a_vast_stream();
    assert_eq!(dir.json("info far.mc")["generation"], FAR);
    assert_eq!(dir.json("step far.mc -n 30 -o further.mc")["population"], 41 + FAR / 6);
    dir.ok("step gun.rle -n 3000 -o near.mc");
    for name in ["near", "far"] {
        dir.ok(&format!("convert {name}.mc {name}.pbm --rect 0,0,300,300"));
    }
    assert_eq!(dir.read("far.pbm"), dir.read("near.pbm"));
    dir.ok("render far.mc far.png");
    assert!(dir.ok("show far.mc").lines().count() > 5);

    for (output, exit) in [("a.rle", 65), ("a.board", 65), ("a.pbm", 74)] {
        dir.fails(&format!("step far.mc -o {output}"), exit, "(.mc)");
        assert!(!dir.names().iter().any(|name| name == output));
    }
}

#[test]
fn macrocell_keeps_all_that_a_board_is() {
    let dir = Workspace::new();
    for (rule, size) in
        [("B36/S23:T0,0", "70x1100"), ("B3/S23:T71,33", "71x33"), ("B3/S23:K30*,20", "30x20")]
    {
        dir.ok(&format!("new a.board --size {size} --rule {rule} --density 0.3 --force"));
        dir.ok("step a.board -n 7");
        dir.ok("convert a.board a.mc");
        dir.ok("convert a.mc b.mc");
        assert_eq!(dir.text("a.mc"), dir.text("b.mc"));
        assert_eq!(dir.json("info a.mc"), dir.json("info a.board"));
        assert_eq!(dir.ok("convert a.mc -"), dir.ok("convert a.board -"));
    }
    dir.write("empty.rle", "#N Nothing\nx = 0, y = 0\n!");
    dir.ok("convert empty.rle empty.mc");
    assert_eq!(dir.ok("convert empty.mc -"), dir.ok("convert empty.rle -"));
}

#[test]
fn a_population_past_2_to_the_64_is_refused() {
    let dir = Workspace::new();
    dir.write("a.mc", blocks(35));
    dir.fails("info a.mc", 65, "73786976294838206464, is past 2^64");
}

/// Blocks 8 cells apart, from `-2^(level - 1), 1 - 2^(level - 1)`.
fn blocks(level: u32) -> String {
    let branch = |level| format!("{level} {0} {0} {0} {0}\n", level - 3);
    (4..=level).map(branch).fold("[M2]\n**$**$\n".into(), |file, line| file + &line)
}

#[test]
fn a_vast_tree_is_cropped_and_moved_as_a_tree() {
    let dir = Workspace::new();
    dir.write("a.mc", blocks(40));
    // The first column and the last row of blocks are halved.
    let side = 8_000_000_001_u64;
    let across = 2_000_000_001_u64;
    let rect = format!("1,1,{side},{side}");
    for (options, output) in [("", "b.mc"), ("--at -3,1234567", "c.mc")] {
        dir.ok(&format!("convert a.mc {output} --rect {rect} {options}"));
        assert_eq!(dir.json(&format!("info {output}"))["population"], across * across);
        assert!(dir.read(output).len() < 20_000);
    }
    let moved = |name| dir.ok(&format!("convert {name} - --at 2,2 --output-format mc"));
    assert_eq!(moved("b.mc"), moved("c.mc"));

    dir.write("e.mc", blocks(32));
    dir.ok("step e.mc -o f.mc --snapshot g{gen}.mc --rect 0,1,800000000,800000000");
    assert_eq!(dir.json("info g1.mc")["population"], 200_000_000_u64.pow(2));
}

#[test]
fn a_vast_thin_pattern_is_drawn_at_once() {
    let dir = Workspace::new();
    dir.write("a.mc", blocks(32));
    // Each pixel has whole blocks and their gaps, so a pattern that is small must look the same.
    for (vast, small) in [("1073741824,128", "65536,128"), ("128,1073741824", "128,65536")] {
        dir.ok(&format!("render a.mc vast.png --rect 0,1,{vast}"));
        dir.ok(&format!("render a.mc small.png --rect 0,1,{small}"));
        assert_eq!(dir.read("vast.png"), dir.read("small.png"));
    }
}

#[test]
fn a_tree_is_cropped_and_moved_to_the_same_cells_as_a_board() {
    let dir = Workspace::new();
    let mut random = fastrand::Rng::with_seed(1);
    dir.ok("new a.board --size 150x90 --density 0.4 --edge grow");
    dir.ok("convert a.board a.mc");
    for _ in 0..40 {
        let [x, y, width, height] = [-40..160, -40..100, 1..200, 1..200].map(|it| random.i64(it));
        let reach = random.choice([9, 300, 1 << 59]).unwrap();
        let [left, top] = [(); 2].map(|()| random.i64(-reach..reach) & -(1 << random.u8(..8)));
        let options = format!("--rect={x},{y},{width},{height} --at={left},{top}");
        dir.ok(&format!("convert a.mc b.mc {options}"));
        let expected = dir.ok(&format!("convert a.board - {options}"));
        assert_eq!(dir.ok("convert b.mc -"), expected, "{options}");
        assert_eq!(dir.ok(&format!("convert a.mc - {options}")), expected, "{options}");
    }
}

#[test]
fn a_vast_tree_has_statistics_for_every_generation() {
    let dir = Workspace::new();
    dir.write("a.mc", blocks(30));
    dir.ok("step a.mc -n 2 -o b.mc --stats a.csv");
    let rows = [0, 1, 2].map(|generation| format!("{generation},{}\n", 1_u64 << 56)).concat();
    assert_eq!(dir.text("a.csv"), format!("generation,population\n{rows}"));
}

#[test]
fn auto_leaves_a_row_that_no_tree_holds_to_bands() {
    let dir = Workspace::new();
    dir.write("gun.rle", GUN);
    dir.write("block.cells", "OO\nOO\n");
    dir.ok(&format!("convert block.cells a.board --at=0,{}", -(1_i64 << 60)));
    dir.ok("place a.board gun.rle --at 0,0");
    assert_eq!(dir.json("step a.board -n 3000")["population"], 540);
    dir.fails("convert a.board a.mc", 65, "cannot hold the row -2^60");
}

#[test]
fn a_pattern_that_leaves_the_plane_is_named_in_the_error() {
    let dir = Workspace::new();
    dir.write("glider.rle", "bo$2bo$3o!");
    dir.fails("step glider.rle -n 1e19 -o far.mc", 65, "lifeband: glider.rle: after generation");
}
