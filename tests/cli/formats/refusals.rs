//! Bad and unsupported files get one message that names the place and the cause.

use super::{gzip, npy, tiled_macrocell};
use crate::workspace::{Workspace, stderr};

#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, words: &str) {
    let dir = Workspace::new();
    dir.write("file", &bytes);
    let output = dir.run("convert file out.board");
    let (message, shown) = (stderr(&output), bytes.as_ref().escape_ascii());
    assert_eq!(output.status.code(), Some(65), "{shown}: {message}");
    assert!(message.starts_with("lifeband: file: "), "{shown}: {message}");
    assert!(message.contains(words), "{shown}: expected {words:?} in {message}");
    assert!(!message.trim_end().contains(char::is_control), "{message:?}");
    assert_eq!(dir.names(), ["file"]);
}

#[test]
fn bad_rle_is_refused() {
    for (text, words) in [
        ("x = 3, y = 1\r\no\r\nb?o!", "line 3, character 2: unexpected '?'"),
        ("x = 3, y = 1\no0b!", "a count starts with 1"),
        ("x = 3, y = 1\no$12", "ends in a count"),
        ("x = 3, y = 1\n2 3o!", "character 3: unexpected '3': two counts"),
        ("x = 3, y = 1\n200\t 0o!", "two counts"),
        ("#R 345/2/400\nx = 3, y = 1\no!", "number of states"),
        ("x = 3, y = 1\nrule = WireWorld\no!", "unknown rule"),
        ("x = 3; z = 1\no!", "line 1: cannot read the header"),
        ("x = 3, y = 1\n.AB!", "has only states 0 to 1"),
        ("x = 3, y = 1\nBA!", "has only states 0 to 1"),
        ("x = 3, y = 1\npA!", "has only states 0 to 1"),
        ("x = 3, y = 1\nC!", "has only states 0 to 1"),
        ("x = 3, y = 1, rule = LifeHistory\nAF!", "boundary state"),
        ("x = 3, y = 1, rule = B3/S23:T0,68+1\no!", "shift"),
        ("x = 3, y = 1, rule = \x1b[2J\no!", "unknown rule"),
        ("#CXRLE Pos=1,x\no!", "position"),
        ("#CXRLE Gen=18446744073709551616\no!", "generation"),
        ("#CXRLE Pos=4,0\nx = 1, y = 1, rule = B3/S23:T8\no!", "does not fit the 8 by 8 grid"),
        ("#CXRLE Pos=1152921504606846975,0\n2o!", "2^60"),
        ("1000000000000000000b1000000000000000000bo!", "2^60"),
        ("1000000000000000000$1000000000000000000$o!", "2^60"),
    ] {
        assert_refused(text, words);
    }
}

#[test]
fn bad_pictures_and_lists_are_refused() {
    for (text, words) in [
        ("!Name\n.O.\n.X.\n", "line 3, character 2: unexpected 'X'"),
        (".O.\n#X.\n", "line 2, character 1: unexpected '#'"),
        ("!Name\n.. O .\n", "unexpected ' '"),
        ("#Life 1.05\n#P 1\n*\n", "line 2"),
        ("#Life 1.05\n#R 345/2/400\n*\n", "number of states"),
        ("#Life 1.06\n1 2\n3\n", "line 3"),
        ("#Life 1.06\n1 2 3\n", "two whole numbers"),
        ("#Life 1.06\n-9223372036854775808 0\n", "2^60"),
    ] {
        assert_refused(text, words);
    }
}

#[test]
fn bad_macrocell_is_refused_before_it_is_expanded() {
    for (text, words) in [
        ("[M2]\n1 0 1 2 0\n", "has only states 0 to 1"),
        ("[M2]\n#R LifeHistory\n1 0 1 6 0\n", "line 3: History's boundary state 6"),
        ("[M2]\n#FRAMES 2 0 1\n", "timelines"),
        ("[M2]\n*********$\n", "not a leaf"),
        ("[M2]\n*$\n4 2 0 0 0\n", "line 3: node 2 is not an earlier node"),
        ("[M2]\n*$\n5 1 0 0 0\n", "of level 4"),
        ("[M2]\n*$\n4 1 0 0\n", "five numbers"),
        (&tiled_macrocell(21), "too large to expand"),
        (&tiled_macrocell(61), "too large to expand"),
        (&tiled_macrocell(62), "the limit is 61"),
    ] {
        assert_refused(text, words);
    }
}

#[test]
fn bad_matrices_are_refused() {
    for (text, words) in [
        ("[]", "the board is empty"),
        ("[[]]", "the board is empty"),
        ("[[],[]]", "its size is 0x2"),
        ("[0,1,0]", "an array of rows"),
        ("[[0,1],[1]]", "row 2 has 1 value, expected 2"),
        ("[[0,1],[1,0]", "ends too soon"),
        ("[[0,1],[1,", "no closing ]"),
        ("[[0,,1]]", "no value in row 1, column 2"),
        ("[[0,null]]", "\"null\" in row 1, column 2"),
        ("[[0 1 ... 0]]", "not printed"),
        ("[[0 1]\n ...\n [1 0]]", "not printed"),
        ("{\"board\": [[1]]}", "an array of rows"),
        (&"[".repeat(100_000), "more than 32 dimensions"),
        ("1,0,1\n1,,1\n", "no value in row 2, column 2"),
        ("\t0\t1\n\t1\t1\n\t0\t0\n", "line 2: this row has no label"),
        ("a,b,c,d\n0,1\n1,1", "name 4 columns, but this row has 2"),
        ("0,1,2\n0,1\n1,1", "name 3 columns"),
        (",a,b\nx,0,1,1\n", "name 2 columns"),
        ("O,1,0\n1,1,1\n", "\"O\" in row 1, column 1"),
        ("about 0,1,0\n1,1,1\n", "\"about 0\" in row 1, column 1"),
        ("#DIV/0!,1,0\n1,1,1\n", "\"#DIV/0!\" in row 1, column 1"),
        ("1,0,#N/A\n1,1,#N/A\n", "\"#N/A\" in row 1, column 3"),
        ("1 0\n0 0.5\n", "value 0.5 in row 2, column 2"),
        ("0110\n0120\n", "value 2 in row 2, column 3"),
        ("1,0\n0,1\nTotal,2\n", "\"Total\" in row 3"),
    ] {
        assert_refused(text, words);
    }
}

#[test]
fn bad_images_are_refused() {
    for (bytes, words) in [
        (&b"P4\n0 3\n"[..], "the board is empty"),
        (b"P4\n8000000 8000000\n\0", "truncated: 1 of 8000000000000"),
        (b"P4\n99999999999999999999 1\n", "the width is too large"),
        (b"P4\r\n8 2\r\n\x01\x02", "CRLF"),
        (&gzip(b"P4\r\n8 2\r\n\x01\x02"), "CRLF"),
        (&gzip(b"P4\n8 2\n\x01"), "truncated: 1 of 2"),
        (b"P4\n8 1\n\x01\x02", "more data than a 8x1 image"),
        (b"P1\n2 2\n011", "ends at row 2, column 2"),
        (b"P1\n2 1\n02", "unexpected '2'"),
        (b"P5\n2 2\n255\n\0\xFF\x80\0", "grey value 128 in row 2, column 1"),
        (b"P2\n2 1\n255\n1 255", "grey value 255 in row 1, column 2"),
        (b"P2\n1 1\n0\n0", "from 1 to 65535"),
        (b"P6\n1 1\n255\nabc", "colour"),
    ] {
        assert_refused(bytes, words);
    }
}

#[test]
fn bad_arrays_are_refused() {
    for (bytes, words) in [
        (npy("'|O'", "False", "(1, 1)", &[0; 8]), "pickle"),
        (npy("[('a', '<i4')]", "False", "(1, 1)", &[0; 4]), "record arrays"),
        (npy("'<c16'", "False", "(1, 1)", &[0; 16]), "\"<c16\" is not supported"),
        (npy("'|u1'", "False", "(3,)", &[0; 3]), "1 dimension"),
        (npy("'|u1'", "False", "(0, 3)", &[]), "the board is empty"),
        (npy("'<f8'", "False", "(1000000000000, 1000000000000)", &[0]), "truncated: 1 of"),
        (gzip(&npy("'|u1'", "True", "(2, 2)", &[0; 3])), "truncated: 3 of 4"),
        (npy("'|i1'", "True", "(2, 3)", &[0, 0, 0, 0, 255, 0]), "value -1 in row 1, column 3"),
        (npy("'<f2'", "False", "(1, 1)", &[0, 0x38]), "value 0.5"),
        (b"\x93NUMPY\x02\0\xFF\xFF\xFF\xFF".to_vec(), "too long"),
        (b"\x93NUMPY\x01\0\x40\0{".to_vec(), "inside the .npy header"),
    ] {
        assert_refused(bytes, words);
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let mut wrong_checksum = gzip(format!("o!{}", "prose ".repeat(100_000)).as_bytes());
    *wrong_checksum.iter_mut().nth_back(5).unwrap() ^= 1;
    for (bytes, words) in [
        (&b""[..], "empty"),
        (b" \r\n", "empty"),
        (b"Dear reader,\nhello.\n", "unknown format"),
        (b"PK\x03\x04\0\0", ".npz"),
        (b"\x89PNG\r\n", "PNG"),
        (b"<!doctype html>", "web page"),
        (b"\xFF\xFE\0\0o\0\0\0", "UTF-32"),
        (&gzip(&gzip(b"o!")), "compressed twice"),
        (&wrong_checksum, "damaged gzip stream"),
    ] {
        assert_refused(bytes, words);
    }
}

#[test]
fn files_that_cannot_be_read_are_io_errors() {
    let dir = Workspace::new();
    dir.fails("convert missing.rle out.board", 74, "missing.rle: cannot open");
    dir.fails("convert . out.board", 74, "directory");
}

#[test]
fn an_output_that_would_fill_the_disk_is_refused_at_once() {
    let dir = Workspace::new();
    dir.write("a.rle", "o!");
    for name in ["out.csv", "out.pbm", "out.npy.gz"] {
        dir.fails(
            &format!("convert a.rle {name} --rect 0,0,9000000000,9000000000"),
            74,
            "no space",
        );
    }
    assert_eq!(dir.names(), ["a.rle"]);
}

#[test]
fn ragged_plaintext_is_measured_before_it_is_written() {
    let dir = Workspace::new();
    dir.write("a.lif", super::life_106((0..1000).map(|y| (y.min(1) * 10_000_000_000, y))));
    dir.fails("convert a.lif a.cells", 74, "no space");
}

#[test]
fn an_output_that_convert_cannot_make_is_a_usage_error() {
    let dir = Workspace::new();
    dir.write("a.rle", "o!");
    dir.fails("convert a.rle a.npz", 2, "read but not written");
    dir.fails("convert a.rle a.png --rect 0,0,1e6,1e6", 2, "limited to 2^36 cells");
    dir.fails("step a.rle --snapshot g{gen}.jpg", 2, ".png");
    dir.fails(
        "convert a.rle a.csv --two-bit --rect 0,0,1152921504606846976,1",
        2,
        "too large for two-bit",
    );
    dir.fails("convert a.rle a.csv --two-bit --rect 0,0,1000000000,1000000000", 74, "no space");
}

#[test]
fn a_file_that_is_cut_off_is_refused() {
    for (text, words) in [
        ("x = 3, y = 3\nbo$2bo", "cut off: it has no closing !, and ends after 2 of the 3 rows"),
        ("x = 3, y = 3\nbo$2bo$\n", "ends after 2 of the 3 rows"),
        ("#N Glider\nx = 3, y = 3, rule = B3/S2", "cut off: it has no runs"),
        ("[M2]\n*$\n**$\n4 1 0 0 0\n", "cut off: its last node, number 3, leaves out"),
        ("[M2]\n*$\n**$\n", "cut off"),
    ] {
        assert_refused(text, words);
    }
}

#[test]
fn too_many_title_lines_are_refused_by_their_limit() {
    let with_titles = |count| format!("{}x = 3, y = 1\n3o!", "A title\n".repeat(count));
    assert_refused(
        with_titles(40),
        "line 41: the header comes after 40 title lines, and the limit is 32",
    );
    assert_refused(format!("{}.O.\n", "A title\n".repeat(40)), "at most 32 title lines");
    let dir = Workspace::new();
    dir.write("a.rle", with_titles(32));
    assert_eq!(dir.json("info a.rle")["population"], 3);
}

#[test]
fn a_gzip_of_zeros_is_refused_from_its_start() {
    let dir = Workspace::new();
    // Whatever unpacks all of this finds that its end is missing, and says so instead.
    let mut bytes = gzip(&vec![0; 1 << 22]);
    bytes.truncate(bytes.len() - 20);
    for (name, words) in [
        ("zeros.gz", "unknown format"),
        ("zeros.rle.gz", "unexpected '\\0'"),
        ("zeros.board.gz", "not a board"),
        ("zeros.cells.gz", "unexpected '\\0'"),
        ("zeros.csv.gz", "binary data"),
        ("zeros.json.gz", "binary data"),
        ("zeros.lif.gz", "line 1"),
    ] {
        dir.write(name, &bytes);
        dir.fails(&format!("info {name}"), 65, words);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_macrocell_square_is_refused_before_it_fills_the_disk() {
    let dir = Workspace::new();
    let branches = (4..=20).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    dir.write(
        "full.mc",
        format!("[M2]\n{}\n{}", "********$".repeat(8), branches.collect::<String>()),
    );
    for line in [
        "convert full.mc a.board",
        "convert full.mc a.board --edge torus",
        "step full.mc -n 0 -o a.board",
        "convert full.mc a.lif",
        "convert full.mc a.cells",
    ] {
        // The limit on a file's size keeps a failure from filling the disk.
        let script = format!("ulimit -f 20000; exec \"$0\" {line}");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_lifeband")]).current_dir(dir.path(""));
        let output = crate::small_disk::run_with_small_disk(shell, &dir.path(""), 1 << 30);
        let message = stderr(&output);
        assert!(message.contains("no space: it needs"), "{line}: {message}");
    }
}
