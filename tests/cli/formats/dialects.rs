//! Patterns as web pages, old collections and other programs spell them.

use super::refusals::assert_refused;
use super::{Cells, cells_of, gzip, sample, shifted};
use crate::workspace::{Workspace, stderr};

/// Reads as the sample, with a warning that holds `warning`, or with none if that is empty.
#[track_caller]
fn assert_sample(bytes: impl AsRef<[u8]>, rule: &str, warning: &str) {
    let (dir, shown) = (Workspace::new(), bytes.as_ref().escape_ascii().to_string());
    dir.write("file", &bytes);
    let said = stderr(&dir.run("info file"));
    assert!(said.contains(warning) && said.is_empty() == warning.is_empty(), "{shown}: {said}");
    let info = dir.json("info file");
    let [x, y] = [0, 1].map(|axis| info["bbox"][axis].as_i64().unwrap());
    assert_eq!(cells_of(&dir, "file"), shifted(&sample(), x, y), "{shown}");
    assert_eq!(info["rule"], rule, "{shown}");
}

#[test]
fn these_all_read_as_the_sample() {
    for text in [
        "\tOO.\n\t..O\n",
        "  !Name: a\n  \n  OO\n  ..O",
        "#Life 1.05\n  #P 3 3\n  **\n  ..*\n",
        "! dbLife\n6k3h@!\n2O\n2.O\n",
        "2O.\n2.O\n",
        "2O\n..O\n",
        "OO\n..O\n!Name: below the picture\n\n",
        "2o$\n#r 23/3\n2bo!",
        "2O.\n$2.O!",
        "#N A name x = 3, y = 2, rule = B3/S23 2o$\n2bo!",
        "#N A name\n#C Joined x = 3, y = 2 2o$2bo!",
        "x = 3, y = 2, rule = B3/S23 2o\n$2bo!",
        "#MCell\n#BOARD 0x0\n#L 2A$2.A\n\x1a",
        "x = 3, y = 2 2o$2bo!",
        "x=3,y=2,2o$ 2bo! prose",
        "x = 3, y = 2, rule = B3 / S23 2o $2bo!",
        "x = 3, y = 2, rule = Conway's Life, 2o$2bo!",
        "#N A name #C x = marks the spot x = 3, y = 2, rule = B3/S23 2o$2bo!\n",
        "#C It is not x = 1, y = 1 o!\n2o$2bo!",
        "x = 3, y = 2, rule = B3/S23 #C Look!\n2o$2bo!",
        "x = 3, y = 2\nzx$2bz!",
        "x = 3, y = 2, rule = LifeSuper\nApAN$HXO!",
        "x = 3, y = 2, rule = b3s23history:T9,9\nCE$BDA!",
        "x = 3, y = 2, rule = LifeInvestigator\n2A$2.A!",
        "#MCell 4.00\n#GAME Life\n#RULE 23/3\n#CCOLORS 8\n#L AC$\n#L 2.B\n",
        "#MCell 4.00\n#GAME Rules table\n#GOLLY LifeHistory\n#RULE 1,0,1\n#L ACB$2.E\n",
        "[M2]\n#R LifeSuper\n1 25 3 2 0\n1 4 0 1 0\n2 1 2 0 0\n",
    ] {
        assert_sample(text, "B3/S23", "");
    }
    assert_sample("x = 3, y = 2, rule = Day & Night 2o$2bo!", "B3678/S34678", "");
    assert_sample("#N A name #r 23/36 x = 3, y = 2 2o$2bo!", "B36/S23", "");
    assert_sample("#r B36/S23Super\nx = 3, y = 2\n2A$2BA!", "B36/S23", "");
    assert_sample(
        [gzip(b"2o$"), vec![0; 9], gzip(b"2bo!"), vec![0; 200_000]].concat(),
        "B3/S23",
        "",
    );
    assert_sample(
        format!("x = 3, y = 2, rule = B3/S23 2o{}$2bo!", " b".repeat(9000)),
        "B3/S23",
        "",
    );
}

#[test]
fn what_is_left_unread_gets_a_warning() {
    for (text, warning) in [
        (
            "x = 3, y = 2, h = 0, v = -1, rule = B3/S23\n2o$2bo!",
            r#"ignoring the header's "h", "v""#,
        ),
        ("x = 3, y = 2, rule = B3/S23:T8,8, color = red\n2o$2bo!", "header's \"color\""),
        ("2o$2bo!\n\n#N Another\nx = 1, y = 1\no!", "a second pattern"),
        ("x = 3, y = 2 2o$2bo! x = 1, y = 1 o!", "a second pattern"),
        ("2o$2bo!\nbo$o!", "a second pattern"),
        ("OO.\n    ..O\n", "indent"),
    ] {
        assert_sample(text, "B3/S23", warning);
    }
    let dir = Workspace::new();
    dir.write("late.rle", "#CXRLE Gen=3\n#CXRLE Pos=1,1\n#C a\n#CXRLE Pos=9,9 Gen=9\n2o$2bo!");
    assert!(stderr(&dir.run("info late.rle")).contains("only at the very top"));
    assert_eq!(
        (cells_of(&dir, "late.rle"), dir.generation("late.rle")),
        (shifted(&sample(), 1, 1), 3)
    );
}

#[test]
fn a_second_pattern_is_refused_where_nothing_ends_the_first() {
    for text in [
        "[M2]\n**$..*$\n[M2]\n*$\n",
        "#MCell\n#L 2A$2.A\n#MCell\n#L A\n",
        "#Life 1.05\n**\n#Life 1.05\n..*\n",
        "#Life 1.06\n0 0\n#Life 1.06\n2 1\n",
    ] {
        assert_refused(text, "line 3: a second pattern starts here");
    }
}

#[test]
fn an_indent_that_may_be_a_dead_cell_is_refused() {
    assert_refused("OO\n OO\n", "indented unlike");
}

#[test]
fn a_rule_that_cannot_be_followed_is_refused_unless_it_is_replaced() {
    for (text, words) in [
        ("#R MyOwnRule\n2o$2bo!", "neither a position nor a known rule"),
        ("2o$\n#r 23/36\n2bo!", "line 2: the rule \"23/36\" comes too late"),
        ("#MCell\n#DIV #NOISE,act=1,cycl=1\n#L 2A$2.A\n", "line 2: the diversity"),
    ] {
        assert_refused(text, words);
        let dir = Workspace::new();
        dir.write("file", text);
        let converted = dir.json("convert file a.board --rule B36/S23");
        assert_eq!(converted["rule"], "B36/S23");
        assert_eq!(converted["population"], 3);
    }
}

#[test]
fn an_mcell_pattern_is_centred_on_its_board() {
    let dir = Workspace::new();
    dir.write("a.mcl", "#MCell 4.20\n#BOARD 8x5\n#WRAP 1\n#D A remark\n#L 2A$2.A\n");
    assert_eq!(
        dir.ok("convert a.mcl -"),
        "#C A remark\nx = 8, y = 5, rule = B3/S23:T8,5\n2$3b2o$5bo!\n"
    );
    dir.write("b.mcl", "#MCell\n#BOARD 20x20\n#L 3$4.2A$4.2A\n");
    assert_eq!(dir.json("info b.mcl")["bbox"], serde_json::json!([13, 12, 2, 2]));
}

#[test]
fn a_marked_macrocell_file_is_a_plain_tree() {
    let dir = Workspace::new();
    let levels: String =
        (2..=30).map(|level| format!("{level} {0} 0 0 {0}\n", level - 1)).collect();
    dir.write("a.mc", format!("[M2]\n#R LifeHistory\n1 3 2 4 0\n{levels}"));
    dir.ok("convert a.mc b.mc");
    assert_eq!(stderr(&dir.run("info b.mc")), "");
    assert_eq!(dir.json("info b.mc")["population"], 1 << 29);
    assert_eq!(cells_of(&dir, "b.mc --rect 0,1,4,4"), Cells::from([(0, 1), (2, 3)]));
}

#[test]
fn what_would_be_misread_is_refused_by_name() {
    for (text, words) in [
        ("x = 3, y = 33o$o$bo!", "a blank before any runs"),
        (" O\n  O.\nOOO\n", "line 2: this row is indented unlike"),
        ("!\n3.O\n5k@!\n", "line 3, character 1"),
        ("!\n99999999999999999999O\n", "2^60"),
        ("x = 1, y = 1, rule = History\nA!", "\"History\" does not say which rule it marks"),
        ("x = 1, y = 1, rule = B2/SSuper\nAF!", "Super's boundary state 6"),
        ("x = 1, y = 1, rule = LifeHistory\nG!", "a History rule has no state 7"),
        ("x = 1, y = 1, rule = LifeSuper\npB!", "a Super rule has no state 26"),
        ("x = 1, y = 1, rule = LifeInvestigator\nB!", "Investigator's state 2"),
        (
            "#MCell\n#GAME Cyclic CA\n#RULE R1/T3/C3/NM\n#L AB\n",
            "MCell game \"Cyclic CA\" is not supported",
        ),
        ("#MCell\n#GAME Vote for Life\n#RULE 56789\n#L A\n", "\"Vote for Life\" is not supported"),
        ("#MCell\n#BOARD 2x2\n#L 3A\n", "does not fit"),
        ("#MCell\n#L A$12\n", "ends in a count"),
        ("0,255\n1,0\n", "value 1 in row 2, column 1: expected 0 or 255"),
        ("[[1,0,0,0,0,255]]", "value 255 in row 1, column 6: expected 0 or 1"),
    ] {
        assert_refused(text, words);
    }
    assert_refused([&gzip(b"o!")[..], b"\0\0junk after all"].concat(), "damaged gzip stream");
}
