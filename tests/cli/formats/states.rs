//! Boards of more than two states, and rules of longer ranges, in each format.

use super::npy;
use crate::workspace::{Workspace, stderr};

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// The states of a file in any format, as CSV. `input` may be followed by flags.
#[track_caller]
fn table_of(dir: &Workspace, input: &str) -> String {
    dir.ok(&format!("convert {input} - --output-format csv"))
}

/// Rows of `width` cells that have random states along the borders of blocks, and a few long runs.
fn states_across_blocks(width: usize, height: usize, states: u16) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(states.into());
    let last = (states - 1) as u8;
    let state = |at: usize| match (at % width, at / width) {
        (_, 0) => last,
        (300.., 7) => last - 1,
        (950.., _) | (_, 254..258 | 510..514) => random.u8(..=last),
        _ => 0,
    };
    (0..width * height).map(state).collect()
}

#[test]
fn every_state_survives_every_format_across_the_borders_of_blocks() {
    let dir = Workspace::new();
    for states in [3, 4, 25, 26, 255, 256] {
        let cells = states_across_blocks(971, 515, states);
        dir.write("0.npy", npy("'|u1'", "False", "(515, 971)", &cells));
        let rule = format!("--rule 345/2/{states}");
        dir.ok(&format!("convert 0.npy 1.csv {rule}"));
        dir.ok(&format!("convert 1.csv 2.json {rule}"));
        dir.ok(&format!("convert 2.json 3.rle {rule}"));
        dir.ok("convert 3.rle 4.mc");
        dir.ok("convert 4.mc 5.npy");
        assert!(dir.read("5.npy")[128..] == cells, "{states} states");
        assert!(dir.text("3.rle").lines().all(|line| line.len() <= 70));
    }
}

#[test]
fn an_array_of_any_type_and_order_holds_states() {
    let dir = Workspace::new();
    let floats: Vec<u8> = [0.0, 3.0, -0.0, 1.0, 2.0, 3.0_f32].map(f32::to_be_bytes).concat();
    dir.write("floats.npy", npy("'>f4'", "False", "(2, 3)", &floats));
    let columns = [0, 1, 3, 2, 0, 3_i64].map(i64::to_le_bytes).concat();
    dir.write("columns.npy", npy("'<i8'", "True", "(2, 3)", &columns));
    for name in ["floats.npy", "columns.npy"] {
        assert_eq!(table_of(&dir, &format!("{name} --rule /2/4")), "0,3,0\n1,2,3\n");
    }
    dir.fails("convert columns.npy - --rule /2/3", 65, "value 3 in row 1, column 2");
    dir.write("mask.npy", npy("'|b1'", "False", "(1, 3)", &[0, 255, 1]));
    assert_eq!(table_of(&dir, "mask.npy --rule /2/256"), "0,1,1\n");

    let (width, height) = (515, 971);
    let columns = states_across_blocks(height, width, 256);
    dir.write("large.npy", npy("'|u1'", "True", "(971, 515)", &columns));
    dir.ok("convert large.npy rows.npy --rule /2/256");
    let rows = (0..width * height).map(|at| columns[at % width * height + at / width]);
    assert!(rows.eq(dir.read("rows.npy").into_iter().skip(128)));
}

#[test]
fn each_pattern_format_spells_states_as_golly_does() {
    let dir = Workspace::new();
    let table = "0,1,24,24\n25,0,0,255\n";
    dir.write("a.rle", "x = 4, y = 2, rule = /2/256:P4,2\n.A2X$pA2.yO!\n");
    dir.write("a.mcl", "#MCell\n#GAME Generations\n#RULE /2/256\n#L .A2X$a\n#L A2.jO\n");
    dir.write("a.mc", "[M2]\n#R /2/256\n1 0 1 25 0\n1 24 24 0 255\n2 1 2 0 0\n");
    dir.write("headless", ".A2X$pA2.yO!\n");
    for input in ["a.rle", "a.mcl", "a.mc", "headless --rule /2/256"] {
        assert_eq!(table_of(&dir, input), table, "{input}");
    }
    assert_eq!(dir.ok("convert a.rle -"), dir.text("a.rle"));
    assert_eq!(table_of(&dir, "a.rle --rect 2,1,2,1"), "0,255\n");
}

#[test]
fn two_state_files_give_state_1_under_a_multi_state_rule() {
    let dir = Workspace::new();
    for text in [
        "x = 3, y = 1, rule = B3/S23\nobo!",
        "x = 3, y = 1, rule = LifeHistory\nCBE!",
        "[M2]\n*.*$\n",
        "[M2]\n#R LifeHistory\n1 3 2 0 0\n1 5 0 0 0\n2 1 2 0 0\n",
        "#MCell\n#GAME Life\n#L C.B\n",
        "O.O\n",
        "P2 3 1 255 255 0 255",
    ] {
        dir.write("file", text);
        assert_eq!(table_of(&dir, "file --rule 345/2/9 --alive white"), "1,0,1\n", "{text}");
    }
}

#[test]
fn a_table_that_could_be_read_two_ways_is_read_as_it_would_be_written() {
    let dir = Workspace::new();
    for (text, table, warning) in [
        ("0,1,2\n2,0,1\n", "0,1,2\n2,0,1\n", "taken for cells, not labels"),
        (",0,1\n0,2,19\n", "2,19\n", "taken for labels"),
        ("12\n3\n", "12\n3\n", ""),
        ("012\n300\n", "0,1,2\n3,0,0\n", ""),
    ] {
        dir.write("a.csv", text);
        let output = dir.run("convert a.csv - --rule /2/20");
        assert_eq!(String::from_utf8_lossy(&output.stdout), table);
        assert!(stderr(&output).contains(warning), "{}", stderr(&output));
    }
}

#[test]
fn a_state_that_the_rule_lacks_is_refused_with_its_place() {
    let dir = Workspace::new();
    for (text, flags, words) in [
        ("x = 2, y = 1, rule = /2/3\nAC!", "", "line 2, character 2: unexpected 'C': a cell has"),
        ("x = 2, y = 1, rule = /2/256\nyP!", "", "state 256, but the rule /2/256"),
        ("x = 2, y = 1, rule = /2/256\np\nA!", "", "two letters of a state must be on one line"),
        ("x = 2, y = 1, rule = /2/9\nAC!", "--rule /2/3", "the rule /2/3 has only states 0 to 2"),
        ("x = 2, y = 1, rule = /2/9\nAC!", "--rule B36/S23 --invert", "the rule B36/S23 has only"),
        ("x = 2, y = 1, rule = /2/3\n2B!", "--rule B3/S23", "state 2, but the rule B3/S23"),
        ("[M2]\n#R /2/3\n1 0 3 0 0\n", "", "line 3: a cell has state 3, but the rule /2/3"),
        ("[M2]\n#R /2/9\n1 0 8 0 0\n#R /2/3\n", "", "line 4: the rule \"/2/3\" comes too late"),
        ("[M2]\n#R /2/3\n1 0 2 0 0\n*$\n", "", "line 4: a file of multi-state nodes"),
        ("#MCell\n#GAME Generations\n#RULE /2/3\n#L AC", "", "line 4, character 5"),
        ("#MCell\n#GAME Generations\n#RULE /2/3\n#L AB", "--rule B3/S23", "state 2"),
        ("#MCell\n#GAME Generations\n#L A", "", "needs a #RULE line"),
        ("#MCell\n#L AB\n#RULE /2/3", "", "line 3: \"/2/3\" comes too late"),
        (
            "0,2\n3,0\n",
            "--rule /2/3",
            "value 3 in row 2, column 1, but the rule /2/3 has only states 0 to 2",
        ),
        ("[[0,1.5]]", "--rule /2/3", "value 1.5 in row 1, column 2"),
        ("[[0,-1]]", "--rule /2/256", "value -1 in row 1, column 2"),
        ("[[0,2]]", "", "a rule with more states would read it"),
    ] {
        dir.write("file", text);
        dir.fails(&format!("convert file out.board {flags}"), 65, words);
        assert_eq!(dir.names(), ["file"]);
    }
}

#[test]
fn a_format_that_cannot_hold_the_states_refuses_before_any_work() {
    let dir = Workspace::new();
    // Stepping this to the end would take years.
    dir.write("a.rle", "x = 2, y = 2, rule = /2/3\n2A$2A!");
    let words = "cannot hold the 3 states of the rule /2/3; use one of .board, .rle, .mc, .npy";
    for extension in ["cells", "lif", "pbm", "pgm", "png"] {
        dir.fails(&format!("convert a.rle out.{extension}"), 2, words);
    }
    for flags in [
        "-o out.pbm",
        "-o out.pbm --dry-run",
        "-o out.rle --snapshot s{gen}.pbm --snapshot-every 9",
    ] {
        dir.fails(&format!("step a.rle -n 1000000000 {flags}"), 2, words);
    }
    dir.fails("step a.rle -n 1000000000 -o out.png", 2, "`lifeband render` draws");
    assert_eq!(dir.names(), ["a.rle"]);
}

#[test]
fn a_range_rule_is_written_only_where_golly_reads_the_same_board() {
    let dir = Workspace::new();
    dir.ok(&format!("new small.board --size 9x20 --rule {BOSCO}"));
    dir.fails("convert small.board out.rle", 2, "Golly would enlarge the grid :P9,20");
    dir.fails("convert small.board out.mc", 2, "Golly reads no macrocell");
    dir.write(
        "a.mcl",
        format!("#MCell\n#GAME Larger than Life\n#RULE {BOSCO}\n#BOARD 4x11\n#L AC"),
    );
    assert_eq!(
        dir.ok("convert a.mcl -"),
        format!("x = 10, y = 11, rule = {BOSCO}:P10,11\n5$4b2o!\n")
    );

    let counts: Vec<_> = (1000..2100).step_by(2).map(|count| count.to_string()).collect();
    let rule = format!("R30,C3,S{},B7", counts.join(","));
    let file = format!("x = 60, y = 70, rule = {rule}:T60,70\nB!\n");
    dir.write("long.rle", &file);
    assert_eq!(dir.ok("convert long.rle -"), file);
}

#[test]
fn a_tiny_macrocell_file_of_vast_area_is_cropped_or_refused() {
    let dir = Workspace::new();
    let levels: String =
        (2..=40).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 1)).collect();
    dir.write("full.mc", format!("[M2]\n#R /2/4\n1 1 2 3 0\n{levels}"));
    dir.fails("convert full.mc out.board", 65, "too large to expand");
    assert_eq!(table_of(&dir, "full.mc --rect 0,1,3,2"), "1,2,1\n3,0,3\n");

    dir.write("far.rle", "x = 0, y = 0, rule = /2/4\nB1000000000000000.C$A!");
    dir.ok("convert far.rle far.mc");
    assert_eq!(dir.json("info far.mc"), dir.json("info far.rle"));
    assert_eq!(table_of(&dir, "far.mc --rect 1000000000000000,0,2,1"), "0,3\n");
}

#[test]
fn a_dry_run_allows_for_the_size_of_the_states() {
    let dir = Workspace::new();
    let mut random = fastrand::Rng::with_seed(1);
    let cells: Vec<u8> = (0..200 * 200).map(|_| random.u8(100..)).collect();
    dir.write("a.npy", npy("'|u1'", "False", "(200, 200)", &cells));
    dir.ok("convert a.npy a.board --rule /2/256");
    for name in ["b.rle", "b.mc", "b.npy", "b.json", "b.csv"] {
        let estimate = dir.json(&format!("convert a.board {name} --dry-run"));
        dir.ok(&format!("convert a.board {name}"));
        assert!(estimate["disk_bytes"].as_u64().unwrap() >= dir.read(name).len() as u64, "{name}");
    }
}

#[test]
fn a_table_takes_the_states_of_the_board_that_it_is_placed_on_or_compared_with() {
    let dir = Workspace::new();
    dir.write("a.csv", "0,2,1\n3,3,0\n");
    dir.ok("new a.board --size 3x2 --rule 345/2/4");
    dir.ok("place a.board a.csv --at 0,0");
    assert_eq!(table_of(&dir, "a.board"), dir.text("a.csv"));
    dir.ok("diff a.board a.csv");
    dir.ok("diff a.csv a.board");
    dir.write("b.csv", "0,2,1\n3,4,0\n");
    dir.fails("place a.board b.csv --at 0,0", 65, "the rule 345/2/4 has only states 0 to 3");
}

#[test]
fn states_are_streamed_when_a_row_of_blocks_outgrows_the_buffer() {
    let dir = Workspace::new();
    let mut random = fastrand::Rng::with_seed(1);
    // The first block is dense, and so is stored raw. The others are packed.
    let state =
        |at: usize| if at % 20_000 < 960 || at.is_multiple_of(997) { random.u8(..) } else { 0 };
    let cells: Vec<u8> = (0..20_000 * 256).map(state).collect();
    dir.write("a.npy", npy("'|u1'", "False", "(256, 20000)", &cells));
    let peak = dir.peak_mebibytes("convert a.npy b.npy --rule /2/256 --memory 16M");
    assert!(peak <= 32, "{peak} MiB");
    assert!(dir.read("b.npy")[128..] == cells);
}

#[test]
fn only_a_board_refuses_a_crop_that_is_too_small_a_torus() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 32 --density 0.5 --seed 1 --edge torus --rule Bosco");
    dir.ok("convert a.board a.rle");
    for input in ["a.board", "a.rle"] {
        for rect in ["0,0,4,4", "0,0,32,1", "30,30,4,4"] {
            let expected = table_of(&dir, &format!("{input} --rect {rect} --edge dead"));
            assert_eq!(table_of(&dir, &format!("{input} --rect {rect}")), expected);
            for output in ["c.rle", "c.npy --two-bit", "c.npy --dry-run"] {
                dir.ok(&format!("convert {input} {output} --rect {rect}"));
            }
            dir.fails(&format!("convert {input} c.board --rect {rect}"), 2, "--edge dead");
        }
    }
    dir.fails("new b.board --size 5 --rule Bosco:T4,4", 2, "raised to 10");
}

#[test]
fn an_output_without_states_is_refused_before_the_cells_are_read() {
    let dir = Workspace::new();
    // The cells are malformed, so reading them would give another error.
    for text in ["x = 2, y = 1, rule = /2/3\nAZ!", "[M2]\n#C note\n#R /2/3\n1 0 9 0 0\n"] {
        dir.write("file", text);
        dir.fails("convert file a.pbm", 2, "cannot hold the 3 states");
        dir.fails("step file -o a.pbm", 2, "cannot hold the 3 states");
    }
}

#[test]
fn standard_output_falls_back_to_rle_for_more_states() {
    let dir = Workspace::new();
    dir.write("a.cells", "OO\n");
    for line in ["step a.cells", "convert a.cells -"] {
        assert!(dir.ok(&format!("{line} --rule 345/2/4")).contains("rule = 345/2/4"));
    }
    dir.fails("step a.cells --rule 345/2/4 --output-format cells", 2, "cannot hold");
}

#[test]
fn states_outside_a_crop_count_in_a_pattern_file_but_not_on_a_board() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 5, y = 1, rule = 345/2/4\nAAAAC!");
    dir.fails("convert a.rle b.rle --rule /2/3 --rect 0,0,2,1", 65, "first convert to a board");
    dir.ok("convert a.rle a.board");
    assert_eq!(table_of(&dir, "a.board --rule /2/3 --rect 0,0,2,1"), "1,1\n");
    dir.write("stack.npy", npy("'|u1'", "False", "(1, 1, 2)", &[0, 2]));
    dir.fails("step stack.npy -o b.npy", 65, "a rule with more states would read it");
}
