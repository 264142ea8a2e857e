//! Files in Golly's formats mean what they mean in Golly.

use super::{Cells, cells_of};
use crate::rules::RUNS;
use crate::workspace::Workspace;

const GLIDER: &str = "bo$2bo$3o!";

/// The number of cells that are written as alive in a file with a rule.
fn written_population(dir: &Workspace, file: &str) -> usize {
    cells_of(dir, &format!("{file} --rule B3/S23")).len()
}

#[test]
fn a_glider_in_antilife_is_a_glider_of_holes_in_every_format_with_a_rule() {
    let dir = Workspace::new();
    for (file, flags) in [
        (format!("x = 3, y = 3, rule = AntiLife:T20,20\n{GLIDER}"), ""),
        (format!("x = 3, y = 3, rule = AntiLife\n{GLIDER}"), "--size 20 --edge torus"),
        (format!("x = 3, y = 3\n{GLIDER}"), "--rule AntiLife:T20,20"),
        ("[M2]\n#R AntiLife:T20,20\n.*$..*$***$\n4 0 0 0 1\n".into(), ""),
        ("#Life 1.05\n#R AntiLife:T20,20\n#P 0 0\n.*\n..*\n***\n".into(), ""),
        ("#MCell 4.20\n#RULE 01234678/0123478\n#BOARD 20x20\n#WRAP 1\n#L .A$2.A$3A".into(), ""),
    ] {
        dir.write("file", &file);
        let board = dir.json(&format!("convert file a.board --force {flags}"));
        assert_eq!(board["population"], 395, "{file}");
        for output in ["b.rle", "b.mc"] {
            assert_eq!(dir.json(&format!("step a.board -n 7 -o {output}"))["population"], 395);
            assert_eq!(written_population(&dir, output), 5, "{file} as {output}");
        }
    }
}

#[test]
fn a_b0_rule_that_flashes_is_complemented_at_odd_generations() {
    let dir = Workspace::new();
    // The populations after 1, 2 and 3 generations are from bgolly 3.3.
    for (generation, populations) in [(0, [37, 19, 30]), (1, [10, 16, 4])] {
        let header = "x = 8, y = 5, rule = B013/S23:T12,10";
        dir.write("a.rle", format!("#CXRLE Pos=-4,-2 Gen={generation}\n{header}\n{RUNS}"));
        for population in populations {
            dir.ok("step a.rle -o a.rle --force");
            assert_eq!(written_population(&dir, "a.rle"), population, "from {generation}");
        }
    }
}

#[test]
fn changes_to_a_b0_pattern_apply_to_its_true_cells() {
    let dir = Workspace::new();
    dir.write("a.rle", format!("#CXRLE Gen=1\nx = 8, y = 5, rule = B013/S23:T12,10\n{RUNS}"));
    dir.ok("convert a.rle a.board");
    assert_eq!(cells_of(&dir, "a.board").len(), 120 - written_population(&dir, "a.rle"));
    for flags in ["--invert", "--rect 1,1,6,5", "--rect -3,-3,8,8", "--generation 2"] {
        let expected = cells_of(&dir, &format!("a.board {flags}"));
        assert_eq!(cells_of(&dir, &format!("a.rle {flags}")), expected, "{flags}");
    }
}

#[test]
fn a_format_with_no_rule_holds_the_true_cells_of_a_b0_board() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 20 --density 0.5 --rule AntiLife --edge torus");
    for name in ["a.pbm", "a.cells", "a.lif"] {
        dir.ok(&format!("convert a.board {name}"));
        dir.ok(&format!("convert {name} b.board --rule AntiLife:T20,20 --force"));
        dir.ok("diff a.board b.board");
    }
}

#[test]
fn true_b0_cells_with_dead_edges_are_not_written_with_a_rule() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 20 --rule B03/S23");
    for line in [
        "convert a.board b.rle",
        "convert a.board b.mc",
        "new b.rle --size 20 --rule B03/S23",
        "step a.board -n 5 -o b.rle --stats s.csv",
        "step a.board -n 5 --snapshot g{gen}.rle --stats s.csv",
    ] {
        dir.fails(line, 2, "Golly's bounded plane");
        assert_eq!(dir.names(), ["a.board"], "{line}");
    }
    assert_eq!(dir.json("step a.board")["population"], 400);
}

#[test]
fn rle_is_not_written_where_golly_would_misplace_it() {
    let dir = Workspace::new();
    dir.write("a.rle", GLIDER);
    for at in ["2147483644,0", "0,-2147483648"] {
        dir.ok(&format!("convert a.rle b.rle --at {at}"));
    }
    for at in ["2147483646,0", "0,-2147483649"] {
        dir.fails(&format!("convert a.rle b.rle --at {at}"), 2, "32-bit");
    }
    dir.write("wide.rle", "#CXRLE Pos=-2000000000,0\no4000000000bo!");
    dir.fails("convert wide.rle b.rle", 2, "32-bit");
    dir.ok("new vast.board --size 3e9x9 --edge torus");
    dir.fails("convert vast.board b.mc", 2, "Golly would shrink the grid");
}

#[test]
fn standard_output_gets_macrocell_for_a_pattern_too_far_out_for_rle() {
    let dir = Workspace::new();
    dir.write("a.rle", "#CXRLE Pos=5000000000,7\no!");
    let printed = dir.ok("convert a.rle -");
    assert!(printed.starts_with("[M2]"), "{printed}");
    dir.write("printed", printed);
    assert_eq!(cells_of(&dir, "printed"), Cells::from([(5_000_000_000, 7)]));
    dir.fails("convert a.rle - --output-format rle", 2, "use macrocell");
}

#[test]
fn a_hexagonal_map_rule_with_marks_has_its_rows_from_the_top_down() {
    let dir = Workspace::new();
    // Each cell takes the state of the table's first neighbour.
    let rule = "MAPAAAAAAAAAAD//////////w";
    for (marks, cell) in [("", (0, -1)), ("History", (1, 1)), ("Super", (1, 1))] {
        dir.write("a.rle", format!("x = 1, y = 1, rule = {rule}{marks}\no!"));
        dir.ok("step a.rle -o b.rle");
        assert_eq!(cells_of(&dir, "b.rle"), Cells::from([cell]), "{marks}");
    }
}
