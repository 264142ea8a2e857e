//! The many ways to write one pattern, and what files say besides their cells.

use serde_json::json;

use super::refusals::assert_refused;
use super::{Cells, cells_of, gzip, npy, sample, shifted, tiled_macrocell};
use crate::workspace::{Workspace, stderr};

/// The sample in each text format, as plainly as it can be written.
const TEXTS: [&str; 10] = [
    "#C note\nx = 3, y = 2, rule = B3/S23\n2o$\n2bo!\n",
    "!Name: sample\nOO.\n..O\n",
    "#Life 1.05\n#N\n#P 0 0\n**\n..*\n",
    "#Life 1.06\n2 1\n0 0\n1 0\n",
    "[M2]\n#R B3/S23\n$$$....**$......*$\n",
    "P1\n# note\n3 2\n1 1 0\n0 0 1\n",
    "P2\n3 2\n255\n255 255 0\n0 0 255\n",
    "[[1,1,0],\n[0,0,1]]\n",
    "1,1,0\n0,0,1\n",
    "110\n001\n",
];

#[track_caller]
fn assert_is_sample(bytes: impl AsRef<[u8]>) {
    let dir = Workspace::new();
    dir.write("file", &bytes);
    let (output, shown) = (dir.run("info file"), bytes.as_ref().escape_ascii());
    assert!(output.status.success(), "{shown}: {}", stderr(&output));
    assert_eq!(cells_of(&dir, "file"), sample(), "{shown}");
}

#[test]
fn line_ends_and_encodings_do_not_matter() {
    for text in TEXTS {
        let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("{mark}{text}").replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
        };
        assert_is_sample(text.trim_end());
        assert_is_sample(text.replace('\n', "\r"));
        assert_is_sample(format!("\u{FEFF}{}", text.replace('\n', " \r\n")));
        assert_is_sample(format!("\n\n{text}\n\n"));
        assert_is_sample(text.to_uppercase());
        assert_is_sample(utf16("\u{FEFF}", u16::to_be_bytes));
        assert_refused(utf16("", u16::to_le_bytes), "UTF-16 with no byte order mark");
        assert_refused(utf16("", u16::to_be_bytes), "UTF-16 with no byte order mark");
        assert_refused(format!("\u{FEFF}\u{FEFF}{text}"), "more than one byte order mark");
        assert_is_sample(gzip(&utf16("\u{FEFF}", u16::to_le_bytes)));
        let (head, tail) = text.as_bytes().split_at(5);
        assert_is_sample([gzip(head), gzip(tail)].concat());
    }
}

#[test]
fn rle_is_read_however_it_is_laid_out() {
    for text in [
        "x=3,y=2\n2o$\n#C between rows\n2bo!",
        "x = 0, y = 0, rule = B3 / S23\n2 o $ 2 b o !",
        "x = 99999999999999999999999, y = 5000000000\n2o$2bo!",
        "x = 3, y = 2, rule = B3/S23:P0,0\n2A$2.A!",
        "x = 3, y = 2, rule = B3/S23History\nCE$DBA!",
        "xy$bbx!",
        "P2 oscillator\nx = 3, y = 2\n2o$2bo!",
        "#C \0\nx = 3, y = 2\n2o$2bo!",
        "[draft] 2024\n1999\nx = 3, y = 2\n2o$2bo!\nx = 1, y = 1\n9o!",
        "#CXRLE Pos=-600,-70\nx = 1, y = 1\n70$600b2o$602bo900b3$!",
    ] {
        assert_is_sample(text);
    }
    assert_is_sample(format!("#C {}\n{}2o$2bo!", "long ".repeat(60_000), "#C more\n".repeat(500)));
}

#[test]
fn a_header_that_the_runs_overrun_loses_no_cells() {
    let dir = Workspace::new();
    // The comment makes the file large enough for its header to be believed at first.
    dir.write("a.rle", format!("#C {}\nx = 2, y = 1\n2o2000$3000bo!", "-".repeat(5000)));
    assert_eq!(cells_of(&dir, "a.rle"), Cells::from([(0, 0), (1, 0), (3000, 2000)]));
}

#[test]
fn tables_are_read_as_spreadsheets_and_pandas_save_them() {
    for text in [
        "1\t1\t0\n0\t0\t1\n",
        "  1   1 0\n\n  0 0\t 1 # last, but not least\n",
        "1, 1, 0,\n0, 0, 1,\n,,,\n",
        "sep=;\n1,0;1,00;0,0\n0;0;1\n",
        "\"1\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n",
        "TRUE,True,FALSE\nfalse,-0.0,1e0\n",
        "Generation 1,,\n,,\na,b,c\n1,1,0\n0,0,1\n",
        ",0,1,2\n0,1,1,0\n1,0,0,1\n",
        "\tA\tB\tC\nfirst\t1\t1\t0\nsecond\t0\t0\t1\n",
        "   0  1  2\n0  1  1  0\n1  0  0  1\n",
        "a,b,c\nx,1,1,0\ny,0,0,1\n",
        "My board\n1 1 0\n0 0 1\n",
        "0,1,2\n1,1,0\n0,0,1\n",
    ] {
        assert_is_sample(text);
    }
}

#[test]
fn arrays_are_read_as_people_paste_them() {
    for text in [
        "[[1 1 0]\n [0 0 1]]",
        "[[1. 1. 0.]\n [0. 0. 1.]]",
        "[[True, True, False,], [false, 0.0, \"1\"],]",
        "board = [[1,1,0],[0,0,1]];",
        "# saved today\narray([[1, 1, 0],\n       [0, 0, 1]], dtype=uint8)",
    ] {
        assert_is_sample(text);
    }
}

#[test]
fn images_are_read_with_every_header_and_shade() {
    for bytes in [
        &b"P1 3 2 11#comment\n0001"[..],
        b"P4 3 2#touching comment\n\xDF\x3F",
        b"P4\r3\r2\r\xC0\x20\n",
        b"P5\n# note\n3 2\n255\n\xFF\xFF\0\0\0\xFF",
        b"P5 3 2 255\n\x01\x01\0\0\0\x01",
        b"P5 3 2 100\n\x64\x64\0\0\0\x64",
        b"P5 3 2 256\n\x01\0\x01\0\0\0\0\0\0\0\x01\0",
    ] {
        assert_is_sample(bytes);
    }
}

#[test]
fn arrays_are_read_in_every_type_and_order() {
    for (descr, zero, one) in [
        ("'|i1'", &[0][..], &[1][..]),
        ("'>u2'", &[0; 2], &[0, 1]),
        ("\"<i4\"", &[0; 4], &[1, 0, 0, 0]),
        ("'<f2'", &[0; 2], &[0, 0x3C]),
        ("'>f4'", &(-0_f32).to_be_bytes(), &1_f32.to_be_bytes()),
        ("'<f8'", &[0; 8], &1_f64.to_le_bytes()),
    ] {
        let (by_row, by_column) =
            ([one, one, zero, zero, zero, one], [one, zero, one, zero, zero, one]);
        assert_is_sample(npy(descr, "False", "(2L, 3L)", &by_row.concat()));
        assert_is_sample(npy(descr, "True", "(2, 3,)", &by_column.concat()));
    }
}

#[test]
fn a_column_major_array_of_many_blocks_is_turned_over() {
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(1));
    for (width, height) in [(1100, 2050), (3, 40_000), (40_000, 3)] {
        let cells = super::random_cells(&mut random, width, height, 500);
        let mut data = vec![0; (width * height) as usize];
        cells.iter().for_each(|(x, y)| data[(x * height + y) as usize] = 1);
        dir.write("a.npy", npy("'|b1'", "True", &format!("({height}, {width})"), &data));
        assert_eq!(cells_of(&dir, "a.npy"), cells);
    }
}

#[test]
fn patterns_lie_where_golly_puts_them() {
    let dir = Workspace::new();
    for (text, x, y) in [
        ("#CXRLE Pos=-5,7\nx = 4, y = 3\n$b2o$3bo!", -4, 8),
        ("#P 10 -20\nx = 3, y = 2\n2o$2bo!", 10, -20),
        ("#CXRLE Pos=-4,-3\nx = 3, y = 2, rule = B3/S23:T9,7\n2o$2bo!", 0, 0),
        ("x = 3, y = 2, rule = B3/S23:P8,7\n2o$2bo!", 3, 2),
        ("x = 3, y = 9, rule = B3/S23:P8,7\n2o$2bo!", 0, 0),
        ("x = 0, y = 2, rule = B3/S23:P8,7\n2o$2bo!", 0, 0),
        ("#P -7 5\n**\n\n..*\n", -7, 5),
        ("#Life 1.06\n +4 -2\n5\t-2\n6 -1", 4, -2),
        ("[M2]\n**$..*$\n4 0 0 0 1\n", 0, 1),
        ("[M2]\n#R B3/S23:T20,20\n**$..*$\n4 1 0 0 0\n", 2, 3),
        ("#CXRLE Pos=1000000000000000000,-9\n2o$2bo!", 1_000_000_000_000_000_000, -9),
    ] {
        dir.write("file", text);
        assert_eq!(cells_of(&dir, "file"), shifted(&sample(), x, y), "{text}");
    }
}

#[test]
fn the_corners_of_the_plane_go_out_and_come_back() {
    let dir = Workspace::new();
    for corner in [-(1_i64 << 60), (1 << 60) - 1] {
        dir.write("a.rle", format!("#CXRLE Pos={corner},{corner}\nx = 1, y = 1\no!"));
        for name in ["b.lif", "b.board"] {
            dir.ok(&format!("convert a.rle {name} --force"));
            assert_eq!(cells_of(&dir, name), Cells::from([(corner, corner)]), "{name}");
        }
    }
}

#[test]
fn the_header_rule_outranks_a_comment_and_the_generation_is_kept() {
    let dir = Workspace::new();
    dir.write("a.rle", "#CXRLE Pos=0,0 Gen=5000000000\n#r 23/36\nx = 1, y = 1, rule = B2/S\no!");
    let info = dir.json("info a.rle");
    assert_eq!((&info["rule"], &info["generation"]), (&json!("B2/S"), &json!(5_000_000_000_u64)));
}

#[test]
fn a_part_of_a_vast_macrocell_pattern_can_be_taken() {
    let dir = Workspace::new();
    dir.write("vast.mc", tiled_macrocell(50));
    assert_eq!(cells_of(&dir, "vast.mc --rect 800,1601,8,8"), shifted(&sample(), 800, 1601));
    dir.write("small.mc", tiled_macrocell(11));
    assert_eq!(dir.json("info small.mc")["population"], 3 * 256 * 256);
}

#[test]
fn what_may_be_lost_is_warned_of_once() {
    let dir = Workspace::new();
    for (bytes, words) in [
        (&b"x = 3, y = 2\n2o$2bo"[..], "no closing !"),
        (b"3o3!", "the count 3"),
        (b"#R MyOwnRule\nx = 3, y = 1, rule = Life\n3o!", "neither a position nor a known rule"),
        (b"rule = B2/S\nx = 3, y = 1, rule = Life\n3o!", "outranks"),
        (b"x = 99999999999999999999, y = 1\no!", "past 2^60"),
        (b"My board\n1,0\n0,1\n", "\"My board\""),
        (b"P4 1 1\n\x80P4 1 1\n\0", "first image"),
        (&npy("'|u1'", "False", "(1, 1)", &[1, 1]), "more data"),
    ] {
        dir.write("file", bytes);
        let output = dir.run("info file");
        assert!(output.status.success());
        assert_eq!(stderr(&output).matches(words).count(), 1, "{}", stderr(&output));
    }
}

#[test]
fn a_rule_on_the_command_line_replaces_one_that_is_not_supported() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 3, y = 2, rule = MyOwnRule\n2o$2bo!");
    dir.fails("info a.rle", 65, "unknown rule \"MyOwnRule\"");
    assert_eq!(cells_of(&dir, "a.rle --rule B36/S23"), sample());
    dir.write("a.rle", "x = 3, y = 2, rule = MyOwnRule:T10,10\n2o$2bo!");
    let made = dir.json("convert a.rle a.board --rule B36/S23");
    assert_eq!((&made["edge"], &made["width"]), (&json!("torus"), &json!(10)));
}

#[test]
fn the_content_outranks_the_name_and_the_flag_outranks_both() {
    let dir = Workspace::new();
    dir.write("pairs.rle", "0 0\n1 0\n");
    assert_eq!(cells_of(&dir, "pairs.rle"), Cells::from([(0, 1)]));
    assert_eq!(cells_of(&dir, "pairs.rle --input-format lif"), Cells::from([(0, 0), (1, 0)]));
}

#[test]
fn a_board_is_read_gzipped_or_from_a_pipe() {
    let dir = Workspace::new();
    let made = dir.json("new a.board --size 2000x1100 --density 0.01 --edge torus");
    dir.write("a.board.gz", gzip(&dir.read("a.board")));
    assert_eq!(dir.json("convert a.board.gz b.board"), made);
    assert!(dir.pipe("convert - c.board", dir.read("a.board")).status.success());
    assert_eq!(cells_of(&dir, "c.board"), cells_of(&dir, "a.board"));
}

#[test]
fn a_rule_on_a_line_of_its_own_is_honoured() {
    let dir = Workspace::new();
    for text in [
        "#r23/36\nx = 1, y = 1\no!",
        "#r\t23/36\n#random notes\nx = 1, y = 1\no!",
        "#R B36/S23\nx = 1, y = 1\no!",
        "rule = B36/S23\nx = 1, y = 1\no!",
        "x = 1, y = 1\nrule = B36/S23\no!",
        "[M2]\n#RB36/S23\n#Random notes\n*$\n",
        "[M2]\n#R\tB36/S23\n*$\n4 1 0 0 1\n",
    ] {
        dir.write("file", text);
        assert_eq!(dir.json("info file")["rule"], "B36/S23", "{text}");
        assert_eq!(stderr(&dir.run("info file")), "", "{text}");
    }
    for line in ["#G5", "#G\t5"] {
        dir.write("file", format!("[M2]\n#Golly\n{line}\n*$\n"));
        assert_eq!(dir.generation("file"), 5);
    }
}

#[test]
fn a_count_goes_on_across_a_line_break() {
    let dir = Workspace::new();
    dir.write("a.rle", "x = 0, y = 0\n2\n3o$1 \r\n 0 o!");
    assert_eq!(dir.json("info a.rle")["population"], 33);
}

#[test]
fn a_board_is_a_board_whatever_the_flag_says() {
    let dir = Workspace::new();
    dir.write("a.lif", "0 0\n1 0\n");
    dir.ok("convert a.lif a.board --input-format lif");
    dir.ok("diff a.board a.lif --input-format lif");
}
