//! Rules of every family, on the command line and in files.

use crate::workspace::Workspace;

/// A pattern with no symmetry.
pub const RUNS: &str = "2obo2b2o$b3o3bo$o2b4o$2bo2bobo$3ob2o!";

/// Each rule, with the population of that pattern after 20 generations, from bgolly 3.3.
pub const FUTURES: [(&str, u64); 7] = [
    ("B3/S2-i34q", 10),
    ("B2-a/S12", 12),
    ("B24/S35H", 2),
    ("B13/S012V", 574),
    (
        "MAPfF4YRxBdrdpz4Mj73fel+fsQ4gJFMNQUtMldiWrxroKjXVa8FCCjjeJh46F+gAXZ6yoIkUkAacRF42I5Surj2g",
        979,
    ),
    ("MAPIBAuJL7xa6CaN12UgmVpLQ", 374),
    ("MAPY49Edg", 405),
];

#[test]
fn each_family_steps_as_in_golly_and_keeps_its_spelling() {
    for (rule, population) in FUTURES {
        let dir = Workspace::new();
        dir.write("a.rle", format!("x = 8, y = 5, rule = {rule}\n{RUNS}"));
        dir.ok("step a.rle -n 7 -o b.board");
        dir.ok("step b.board -n 13 -o c.rle");
        let info = dir.json("info c.rle");
        assert_eq!((&info["rule"], &info["population"]), (&rule.into(), &population.into()));
    }
}

#[test]
fn every_format_that_states_a_rule_can_state_any() {
    let dir = Workspace::new();
    let named = [("Day & Night", "B3678/S34678"), ("b2cekin_s12", "B2-a/S12")];
    for (typed, canonical) in FUTURES.map(|(rule, _)| (rule, rule)).into_iter().chain(named) {
        for file in [
            format!("x = 1, y = 1, rule = {typed}:T9,9\no!"),
            format!("#R {typed}\no!"),
            format!("#Life 1.05\n#R {typed}\n#P 0 0\n*\n"),
            format!("[M2]\n#R {typed}\n*$\n4 1 0 0 0\n"),
        ] {
            dir.write("file", &file);
            assert_eq!(dir.json("info file")["rule"], canonical, "{file}");
        }
    }
}

#[test]
fn base64_that_ends_in_history_is_still_a_map_rule() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 1, y = 1, rule = MAPARYXfhZofugWaH7History\no!");
    assert_eq!(dir.json("info a.rle")["rule"], "MAPARYXfhZofugWaH7Historw");
}

#[test]
fn two_bit_codes_follow_a_rule_with_no_symmetry() {
    let dir = Workspace::new();
    dir.write("a.csv", "1,1,0\n0,0,0\n");
    // Each cell takes the state of its western neighbour.
    dir.ok("convert a.csv b.csv --two-bit --rule MAPAP8A/w");
    assert_eq!(dir.text("b.csv"), "1,3,2\n0,0,0\n");
}

#[test]
fn a_name_works_as_a_flag_and_a_mistake_is_a_usage_error() {
    let dir = Workspace::new();
    assert_eq!(dir.json("new a.board --size 9 --rule high-life")["rule"], "B36/S23");
    dir.fails("new b.board --size 9 --rule B1a/S", 2, "the count 1 takes the letters ce");
}
