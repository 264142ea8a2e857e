//! Tables, arrays and pictures as people really save them, and the files that are only named.

use rawzip::CompressionMethod;

use super::archives::zip;
use super::refusals::assert_refused;
use super::{gzip, npy};
use crate::workspace::{Workspace, stderr};

/// The board that every spelling below stands for, as CSV.
const BOARD: &str = "1,1,0,0\n0,0,1,0\n1,0,1,1\n";

/// Checks that each of `texts` reads as `table`, with a warning that holds `warning`, or with none
/// if that is empty. Each is also tried with other line ends, gzipped, and as UTF-16.
#[track_caller]
fn assert_read_as(table: &str, warning: &str, texts: &[&str]) {
    let dir = Workspace::new();
    let mut faults = Vec::new();
    for text in texts {
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [text.as_bytes().to_vec(), text.replace('\n', "\r").into(), gzip(&utf16)] {
            let output = dir.pipe("convert - - --output-format csv", bytes);
            let found = String::from_utf8_lossy(&output.stdout);
            let said = stderr(&output);
            let said: String =
                said.lines().filter(|line| line.contains("standard input")).collect();
            if found != table || !said.contains(warning) || said.is_empty() != warning.is_empty() {
                faults.push(format!("{text:?} gave {found:?} and {said:?}"));
                break;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_cleared_row_is_never_dropped_in_silence() {
    for text in [
        "1,0\n,\n0,1\n",
        "1;0;1\r\n;;\r\n0;1;1\r\n",
        "1\t0\n\t\n0\t1\n",
        "\"1\",\"0\"\n\"\",\"\"\n\"0\",\"1\"\n",
        ",0,1\n0,1,0\n1,,\n2,0,1\n",
        "|1|0|\n| | |\n|0|1|\n",
    ] {
        assert_refused(text, "no value in row 2");
    }
    let at_the_edges = [
        &format!("{BOARD},,,\n,,,\n")[..],
        &format!(",,,\n{BOARD}"),
        &format!("a,b,c,d\n,,,\n{BOARD}"),
        &format!(",,,\n{BOARD}").replace(',', "\t"),
    ];
    assert_read_as(BOARD, "has no values", &at_the_edges);
}

#[test]
fn a_cleared_last_column_gets_a_warning() {
    let texts = [
        &BOARD.replace('\n', ",\n")[..],
        &BOARD.replace('\n', ",\"\"\n"),
        &BOARD.replace('\n', ",,\n").replace(',', "\t"),
    ];
    assert_read_as(BOARD, "the empty fields that end its rows are left out", &texts);
    assert_read_as(BOARD, "", &[&BOARD.replacen('\n', ",\n", 1)]);
}

#[test]
fn each_row_may_have_a_comment_above_it() {
    let text = "# row 0\n1,1,0,0\n# row 1\n0,0,1,0\n# row 2\n1,0,1,1\n";
    assert_read_as(BOARD, "the comment on line 3 are read as one board", &[text]);
}

#[test]
fn a_title_may_have_a_comma() {
    let texts = [
        &format!("Life, second run\n{BOARD}")[..],
        &format!("Life, second run\n{}", BOARD.replace(',', ", ")),
        &format!("Life, Conway, again\n{}", BOARD.replace('0', "\"0\"").replace('1', "\"1\"")),
    ];
    assert_read_as(BOARD, "taken for labels, not cells: \"Life, ", &texts);
}

#[test]
fn code_that_changes_an_array_is_refused() {
    assert_refused("np.transpose([[1, 1], [0, 1]])", "the call of \"np.transpose\" may change");
    assert_refused("b = np.array(np.flipud([[1, 1], [0, 1]]))", "\"np.flipud\"");
    assert_refused("A = rot90([1 1; 0 1]);", "\"rot90\"");
    assert_refused("b = 1 - np.array([[1, 1], [0, 1]])", "the subtraction changes the array");
    let calls = ["np.asarray", "torch.tensor", "pd.DataFrame", "uint8", "np.bool_"];
    for call in calls {
        assert_read_as(BOARD, "", &[&format!("{call}([[1,1,0,0],[0,0,1,0],[1,0,1,1]])")]);
    }
}

#[test]
fn the_symbols_of_a_picture_may_be_quoted() {
    let quoted = |live, dead| BOARD.replace('1', live).replace('0', dead);
    let texts = [
        &quoted("\"#\"", "\".\"")[..],
        &quoted("\"O\"", "\".\"").replace(',', "\t"),
        &quoted("\"X\"", "-").replace(',', ";"),
        "\"##..\"\n\"..#.\"\n\"#.##\"\n",
    ];
    assert_read_as(BOARD, "", &texts);
    assert_refused("\"X\",\"-\",\"X\"\n\"X\",\"\",\"X\"\n", "line 2, character 5");
}

#[test]
fn a_wide_picture_may_start_with_a_row_of_one_symbol() {
    let picture = format!("{}\n{}■\n", "■".repeat(2000), "□".repeat(1999));
    let table = format!("{}1\n{}1\n", "1,".repeat(1999), "0,".repeat(1999));
    assert_read_as(&table, "", &[&picture]);
}

#[test]
fn only_the_first_of_two_boards_is_read() {
    let texts = [
        &format!("# step 0\n{BOARD}# step 1\n0,0,0,1\n")[..],
        &format!("{BOARD}# step 1\n{BOARD}"),
        &format!("{BOARD}\n{BOARD}\n{BOARD}"),
        &format!("{BOARD}\n0,1\n1,1\n"),
        &format!("{BOARD}-------\n{BOARD}"),
        &format!("Generation 0:\n{BOARD}Generation 1:\n0,0,0,1\n"),
        &format!("Step 0,,,\n{BOARD},,,\nStep 1,,,\n{BOARD}"),
        &format!("a,b,c,d\n{BOARD}a,b,c,d\n{BOARD}"),
        &format!("0,1,2,3\n{BOARD}0,1,2,3\n{BOARD}"),
        &format!("4 3\n{BOARD}4 1\n0,0,0,1\n"),
        &format!("```\n{BOARD}```\nand then\n```\n0,0,0,1\n```\n"),
        &format!("{}\n{}", BOARD.replace('\n', "\n\n"), BOARD.replace('\n', "\n\n")),
        "0,1,1,0,0\n1,0,0,1,0\n2,1,0,1,1\n0,0,0,0,1\n1,0,0,0,1\n",
        "[[1,1,0,0],[0,0,1,0],[1,0,1,1]]\n[[0]]",
        "[[[1,1,0,0],[0,0,1,0],[1,0,1,1]], [[0]]]",
        "a = [1 1 0 0; 0 0 1 0; 1 0 1 1];\nb = [0; 1];",
        "##..\n..#.\n#.##\n\n....\n.##.\n....\n",
        "Step 0\n##..\n..#.\n#.##\nStep 1\n#...\n",
        "# step 0\nXX--\n--X-\nX-XX\n# step 1\nX---\n",
        "!Name: a\nOO..\n..O.\nO.OO\n!Name: b\n\n..O\n",
        "!step 0\nOO..\n..O.\nO.OO\n!step 1\nOO..\n..O.\nO.OO\n",
    ];
    assert_read_as(BOARD, "a second board starts on line", &texts);
    assert_refused("1,0,0\n0,1,0\nabc\n1,1,1\n", "line 3: this text stands between rows");
}

#[test]
fn one_board_stays_whole_across_gaps() {
    let spaced = [
        &BOARD.replace('\n', "\n\n")[..],
        &BOARD.replace('\n', "\n \n"),
        "##..\n\n..#.\n\n#.##\n\n",
    ];
    assert_read_as(BOARD, "", &spaced);
    assert_read_as(BOARD, "empty line 3 is skipped", &["1,1,0,0\n0,0,1,0\n\n1,0,1,1\n"]);
    assert_read_as(BOARD, "comment on line 3", &["1,1,0,0\n0,0,1,0\n# last\n1,0,1,1\n"]);
    assert_read_as(BOARD, "from line 5 on", &[&format!("{BOARD}\n[3 rows x 4 columns]\n")]);
    assert_read_as("1,0\n0,0\n0,1\n", "", &["!Name: a\nO.\n\n.O\n", "O\n\n.O\n"]);
    let dir = Workspace::new();
    assert_eq!(dir.pipe("convert - -", "O.\r\r\n.O\r\r\n").stdout, b"O.\n.O\n");
}

#[test]
fn a_picture_is_read_in_any_usual_pair_of_symbols() {
    let pairs = ["#.", "X-", "x.", "X_", "*-", "@.", "O-", "█·", "■□", "⬛⬜", "●○", "# ", "O "];
    for pair in pairs {
        let [live, dead] = [0, 1].map(|at| pair.chars().nth(at).unwrap().to_string());
        let drawn = |gap| BOARD.replace(',', gap).replace('1', &live).replace('0', &dead);
        assert_read_as(BOARD, "", &[&drawn(""), &format!("4 3\n{}", drawn(""))]);
        if dead != " " {
            assert_read_as(BOARD, "", &[&drawn(" "), &drawn(", ")]);
        }
    }
    assert_read_as(BOARD, "\"My board\"", &["My board\n--------\n##..\n..#.\n#.##\n"]);
    assert_read_as(BOARD, "", &["# A comment\n##..\n..#.\n#.##\n", "####\nOO..\n..O.\nO.OO\n"]);
    assert_read_as("1,1,1\n1,0,1\n1,1,1\n", "", &["###\n#.#\n###\n", "# # #\n# . #\n# # #\n"]);
    assert_read_as(BOARD, "", &[&format!("########\n# A banner\n########\n{BOARD}")]);
    for text in ["XO\nOX\n", "o*\n*o\n", "-.\n.-\n#.\n", "X X\nX   X\n", "⬛🟩\n🟩⬛\n"] {
        assert_refused(text, "unclear");
    }
    assert_refused("#.Q#\n#..#\n.##.\n", "unexpected 'Q'");
}

#[test]
fn a_size_line_is_checked() {
    for size in ["4 3", "3 4", "4,3", "4x3", "4 × 3", "4\n3", "4;3;;"] {
        let digits = BOARD.replace(',', "");
        assert_read_as(BOARD, "", &[&format!("{size}\n{BOARD}"), &format!("{size}\n{digits}")]);
    }
    assert_read_as("1,0,0\n0,1,0\n0,1,1\n", "", &["3\n100\n010\n011\n", "3\n1 0 0\n0 1 0\n0 1 1"]);
    let ten = "1,0,0,0,0,0,0,0,0,0\n".repeat(10);
    let digits = ten.replace(',', "");
    assert_read_as(&ten, "", &[&format!("10\n{digits}"), &format!("10\n10\n{digits}")]);
    assert_read_as("1,0\n1,1\n0,1\n", "", &["10\n11\n01\n", "1 0\n1 1\n0 1\n"]);
    assert_refused(format!("5 3\n{BOARD}"), "states 5x3, but the rows below it make 4x3");
    assert_refused("4 4\n##..\n..#.\n", "states 4x4, but the rows below it make 4x2");
}

#[test]
fn labels_are_not_cells() {
    let texts = [
        "\"V1\" \"V2\" \"V3\" \"V4\"\n\"1\" 1 1 0 0\n\"2\" 0 0 1 0\n\"3\" 1 0 1 1\n",
        "V1 V2 V3 V4\n1 1 1 0 0\n2 0 0 1 0\n3 1 0 1 1\n",
        "\"1\" 1 1 0 0\n\"2\" 0 0 1 0\n\"3\" 1 0 1 1\n",
        "\"\";\"V1\";\"V2\";\"V3\";\"V4\"\n\"1\";1;1;0;0\n\"2\";0;0;1;0\n\"3\";1;0;1;1\n",
        "\"\",\"X\",\"a\",\"b\",\"c\",\"d\"\n\"1\",1,1,1,0,0\n\"2\",2,0,0,1,0\n\"3\",3,1,0,1,1\n",
        "a,b,c,d\n\"x, 1\",1,1,0,0\n\"x, 2\",0,0,1,0\n\"x, 3\",1,0,1,1\n",
        "     [,1] [,2] [,3] [,4]\n[1,] 1 1 0 0\n[2,] 0 0 1 0\n[3,] 1 0 1 1\n",
        "     [,1] [,2] [,3]\n[1,] 1 1 0\n[2,] 0 0 1\n[3,] 1 0 1\n     [,4]\n\
         [1,] 0\n[2,] 0\n[3,] 1\n",
        "Unnamed: 0,0,1,2,3\n0,1,1,0,0\n1,0,0,1,0\n2,1,0,1,1\n",
        ",Unnamed: 0.1,Unnamed: 0,0,1,2,3\n0,0,0,1,1,0,0\n1,1,1,0,0,1,0\n2,2,2,1,0,1,1\n",
        "Unnamed: 0,,1,2,3\n0,1,1,0,0\n1,0,0,1,0\n2,1,0,1,1\n",
        "y,0,1,2,3\n5,1,1,0,0\n6,0,0,1,0\n7,1,0,1,1\n",
        "y,a,b,c,d\n0,1,1,0,0\n1,0,0,1,0\n2,1,0,1,1\n",
        "   0  1  2  3\ny\n0  1  1  0  0\n1  0  0  1  0\n2  1  0  1  1\n",
        "   Unnamed: 0  0  1  2  3\n0  0  1  1  0  0\n1  1  0  0  1  0\n2  2  1  0  1  1\n",
        "   a  b  c  d\n0  1  1  0  0\n1  0  0  1  0\n2  1  0  1  1\n",
        "   0  1  \\\n0  1  1\n1  0  0\n2  1  0\n\n   2  3\n0  0  0\n1  1  0\n2  1  1\n",
        "A =\n\n  Columns 1 through 3\n\n 1 1 0\n 0 0 1\n 1 0 1\n\n  Column 4\n\n 0\n 0\n 1\n",
        "|  | 0 | 1 | 2 | 3 |\n|--:|--:|--:|--:|--:|\n| 0 | 1 | 1 | 0 | 0 |\n\
         | 1 | 0 | 0 | 1 | 0 |\n| 2 | 1 | 0 | 1 | 1 |\n",
        "3×4 Matrix{Int64}:\n 1  1  0  0\n 0  0  1  0\n 1  0  1  1\n",
        "Shape: (3, 4)\n1 1 0 0\n0 0 1 0\n1 0 1 1\n",
    ];
    assert_read_as(BOARD, "taken for labels", &texts);
    let unlabelled = [
        "|1|1|0|0|\n|-|-|-|-|\n|0|0|1|0|\n|1|0|1|1|\n",
        &format!("\"sep=;\"\n{}", BOARD.replace(',', ";")),
        &format!("\"sep=,\",,,\n{BOARD}"),
        &format!("'sep=:'\n{}", BOARD.replace(',', ":")),
        &format!("# name: a\n# type: matrix\n# rows: 3\n# columns: 4\n{BOARD}"),
    ];
    assert_read_as(BOARD, "", &unlabelled);
}

#[test]
fn a_fence_may_surround_any_text_format() {
    for text in [
        BOARD,
        "[[1,1,0,0],[0,0,1,0],[1,0,1,1]]\n",
        "##..\n..#.\n#.##\n",
        "2o$2bo$ob2o!\n",
        "#Life 1.05\n**\n..*\n*.**\n",
        "#Life 1.06\n0 0\n1 0\n2 1\n0 2\n2 2\n3 2\n",
        "[M2]\n**$..*$*.**$\n",
        "#MCell\n#L 2A$2.A$A.2A\n",
        "P1\n4 3\n1100\n0010\n1011\n",
    ] {
        let page =
            format!("# Notes\n\n```sh\nls\n```\nHere it is:\n\n~~~text\n{text}~~~\nEnjoy!\n");
        assert_read_as(BOARD, "", &[&format!("```\n{text}```"), &page]);
    }
    assert_refused("Look:\n```\n1,0\n1\n```\n", "line 4: row 2 has 1 value");
    let long = BOARD.repeat(2000);
    assert_read_as(&long, "", &[&format!("```\n{long}```\nThat is all.")]);
}

#[test]
fn an_array_is_read_in_the_brackets_of_many_languages() {
    let texts = [
        "x = [1 1 0 0; 0 0 1 0; 1 0 1 1]",
        "% A board\nA = logical([1,1,0,0; % first\n 0,0, ...\n 1,0;\n 1,0,1,1;]);\n",
        "a = Bool[\n1 1 0 0\n0 0 1 0\n1 0 1 1\n]",
        "[[np.int64(1), np.True_, np.False_, np.float64(0.0)], [0, 0, 1, 0], [1, 0, 1, 1]]",
        "[array([1, 1, 0, 0], dtype=uint8), array([0, 0, 1, 0]), array([1, 0, 1, 1])]",
        "b = np.array([[1, 1, 0, 0], # first\n [0, 0, 1, 0], [1, 0, 1, 1]], dtype=np.dtype('u1'))",
        "((1, 1, 0, 0), (0, 0, 1, 0), (1, 0, 1, 1))",
        "int b[3][4] = {\n {1,1,0,0}, // first\n {0,0,1,0},\n {1,0,1,1},\n};",
        "int[][] b = new int[][] {{1,1,0,0},{0,0,1,0},{1,0,1,1}};",
        "[1, 1, 0, 0]\n[0, 0, 1, 0]\n[1, 0, 1, 1]\n",
        "[[[1,1,0,0],[0,0,1,0],[1,0,1,1]]]",
        "[[[1,1,0,0]],[[0,0,1,0]],[[1,0,1,1]]]",
        "[[[[1],[1],[0],[0]],[[0],[0],[1],[0]],[[1],[0],[1],[1]]]]",
    ];
    assert_read_as(BOARD, "", &texts);
    for (text, words) in [
        ("[1 0; 1 1]'", "the array has ended"),
        ("[1 0; 1]", "row 2 has 1 value"),
        ("[[1,0),[1,1]]", "does not match"),
        ("[\n1,\n0,\n1\n]", "1 dimension"),
        ("[[[1],[0]],[[1,1],[0]]]", "an array of rows"),
    ] {
        assert_refused(text, words);
    }
}

#[test]
fn axes_of_length_1_are_passed_over() {
    let dir = Workspace::new();
    let by_row = [1, 1, 0, 0, 0, 0, 1, 0, 1, 0, 1, 1];
    let by_column = [1, 0, 1, 1, 0, 0, 0, 1, 1, 0, 0, 1];
    let later = dir.pipe("step - --output-format csv", BOARD).stdout;
    for shape in ["(3, 4, 1)", "(1, 3, 4)", "(3, 1, 4)", "(1, 3, 4, 1)", "(1, 1, 3, 4)"] {
        for (order, cells) in [("False", by_row), ("True", by_column)] {
            dir.write("a.npy", npy("'|u1'", order, shape, &cells));
            assert_eq!(dir.ok("convert a.npy - --output-format csv"), BOARD, "{shape}");
            assert_eq!(dir.ok("step a.npy --output-format csv").as_bytes(), later, "{shape}");
        }
    }
    for (shape, boards) in [("(1, 3, 4)", 1), ("(2, 3, 2, 1)", 2)] {
        dir.write("a.npy", npy("'|u1'", "False", shape, &by_row));
        assert_eq!(dir.json("step a.npy -o b.npy")["boards"], boards);
        assert!(String::from_utf8_lossy(&dir.read("b.npy")).contains(shape));
    }
}

#[test]
fn a_list_of_coordinates_is_named() {
    for text in [
        "3\n1 2\n4 5\n0 7\n",
        "0 1\n1 2\n2 0\n2 1\n2 2\n",
        "x,y\n0,1\n1,2\n2,0\n",
        ",x,y\n0,5,1\n1,6,2\n2,7,0\n",
        "[[1, 2], [4, 5], [-1, 7]]",
        "{(1, 2), (4, 5), (0, 7)}",
        "(1, 2)\n(4, 5)\n(0, 7)\n",
        "[(np.int64(1), np.int64(2)), (np.int64(4), np.int64(5))]",
        "[{\"x\": 1, \"y\": 2}, {\"x\": 4, \"y\": 5}]",
        "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1\n",
    ] {
        assert_refused(text, "coordinates");
    }
}

#[test]
fn the_files_of_other_programs_are_named() {
    for (bytes, words) in [
        (&b"MATLAB 5.0 MAT-file, Platform: posix"[..], "a MATLAB file"),
        (b"\0\0\0\0\x01\0\0\0\x01\0\0\0\0\0\0\0\x02\0\0\0a\0", "a MATLAB file"),
        (b"Octave-1-L\0", "an Octave file"),
        (b"# name: a\n# type: bool matrix\n# ndims: 2\n 1 2\n 1\n 0\n", "an Octave file"),
        (b"BM\0\0\x01\0\0\0\0\0\x3E\0\0\0\x28\0\0\0", "BMP image"),
        (b"II*\0\x08\0\0\0", "TIFF image"),
        (b"MM\0+\0\x08\0\0", "TIFF image"),
        (b"RIFF\0\0\0\0WEBPVP8 ", "WebP image"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"\x80\x04\x95", "pickle"),
        (&gzip(b"X\n\0\0\0\x03"), "an R data file"),
    ] {
        assert_refused(bytes, words);
    }
    for places in ["indptr.npy", "row.npy", "offsets.npy"] {
        let members = ["format.npy", "shape.npy", "data.npy", places].map(|name| (name, &b""[..]));
        assert_refused(zip(&members, CompressionMethod::STORE), "SciPy sparse");
    }
}
