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
    let (dir, mut file) = (Workspace::new(), String::from("[M2]\n**$**$\n"));
    (4..=35).for_each(|level| file += &format!("{level} {0} {0} {0} {0}\n", level - 3));
    dir.write("a.mc", file);
    dir.fails("info a.mc", 65, "73786976294838206464, is past 2^64");
}
