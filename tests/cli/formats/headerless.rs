//! Files with no header: packed bits, and a byte for each cell.

use super::gzip;
use crate::workspace::{Workspace, stderr};

/// A board of 10 by 2, and its two forms with no header.
const TABLE: &str = "1,1,0,0,0,0,0,1,0,1\n0,0,1,0,0,0,0,0,1,0\n";
const BITS: [u8; 4] = [0b1100_0001, 0b0100_0000, 0b0010_0000, 0b1000_0000];
const BYTES: [u8; 20] = [1, 1, 0, 0, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0];

#[test]
fn rows_are_laid_out_as_numpy_has_them() {
    let dir = Workspace::new();
    dir.write("a.csv", TABLE);
    for (format, bytes) in [("bits", &BITS[..]), ("bytes", &BYTES)] {
        dir.ok(&format!("convert a.csv {format}.bin --output-format {format}"));
        assert_eq!(dir.read(&format!("{format}.bin")), bytes);
        let line = format!("convert - - --input-format {format} --size 10x2 --output-format csv");
        for input in [bytes.to_vec(), gzip(bytes), zstd::encode_all(bytes, 1).unwrap()] {
            assert_eq!(dir.pipe(&line, input).stdout, TABLE.as_bytes());
        }
    }
}

#[test]
fn every_command_takes_the_size() {
    let dir = Workspace::new();
    dir.write("a.csv", TABLE);
    dir.write("a.bits", BITS);
    dir.write("a.bytes", BYTES.map(|cell| cell * 255));
    assert_eq!(dir.json("info a.bits --size 10x2"), dir.json("info a.csv"));
    assert_eq!(dir.json("--size 10x2 info a.bytes"), dir.json("info a.csv"));
    dir.ok("diff a.csv a.bits --size 10x2");
    dir.ok("step a.bits --size 10x2 -o b.bytes");
    dir.ok("step a.csv -o b.csv");
    dir.ok("diff b.bytes b.csv --size 10x2");
    // Here the size is the input's alone, so the crop is not centred on a board of that size.
    assert_eq!(
        dir.ok("convert a.bits - --size 10x2 --rect 7,0,3,1 --output-format csv"),
        "1,0,1\n"
    );

    dir.fails("info a.bits", 2, "a.bits: packed bits have no header");
    dir.fails("info a.csv --input-format bytes", 2, "give it with --size WxH");
    dir.fails("step a.csv --size 10x2", 2, "--size is only for an input with no header");
    dir.fails("plot a.csv a.svg --size 800x600", 2, "--size is only for an input with no header");
}

#[test]
fn a_file_is_replaced_if_its_name_tells_its_format() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 50 --density 0.5");
    for _ in 0..2 {
        dir.ok("step a.board --to 4 --snapshot s{gen}.bits");
        dir.ok("convert a.board a.bytes.zst");
    }
    dir.ok("convert a.board a.bin --output-format bits");
    dir.fails("convert a.board a.bin --output-format bits", 2, "its name does not say");
    dir.write("board.bits", dir.read("a.board"));
    dir.fails("convert a.board board.bits", 2, "is a board");
}

#[test]
fn bytes_hold_the_states_of_a_rule() {
    let dir = Workspace::new();
    dir.write("a.bytes", [0, 2, 1, 3, 3, 0]);
    dir.ok("convert a.bytes a.board --size 3x2 --rule 345/2/4");
    assert_eq!(dir.ok("convert a.board - --output-format csv"), "0,2,1\n3,3,0\n");
    dir.ok("convert a.board b.bytes");
    assert_eq!(dir.read("b.bytes"), dir.read("a.bytes"));
    dir.fails("info a.bytes --size 3x2", 65, "row 1, column 2");
    dir.fails("convert a.board a.bits", 2, "cannot hold the 4 states");
}

#[test]
fn cells_that_look_like_a_signature_are_still_cells() {
    let dir = Workspace::new();
    let starts: [&[u8]; 8] = [
        b"\x1F\x8B\x08\0",
        b"\x28\xB5\x2F\xFD",
        b"\x50\x2A\x4D\x18",
        b"\xFF\xFE\x01\x01",
        b"\xEF\xBB\xBF\x01",
        b"\0\0\0\x01",
        b"PK\x03\x04",
        b"P4\n8",
    ];
    for start in starts {
        let bits = [start, &[0x77; 28]].concat();
        dir.write("a.bits", &bits);
        assert_eq!(dir.run("convert a.bits - --size 16").stdout, bits);
        assert_eq!(dir.pipe("convert - - --input-format bits --size 16", &bits[..]).stdout, bits);
    }
}

#[test]
fn a_length_that_does_not_fit_the_size_is_refused() {
    let dir = Workspace::new();
    dir.write("a.bits", BITS);
    for (size, words) in [
        ("10x3", "a.bits: it has 4 bytes, but the size 10x3 takes 6 as packed bits"),
        ("10x1", "that length would fit 10x2"),
        ("2x2", "that length would fit plain bytes"),
        ("10x3 --input-format bytes", "takes 30 as plain bytes"),
        ("5x6", "numpy.packbits(cells, axis=1)"),
        ("2^40", "it has 4 bytes"),
        ("9x2", "row 1 has a live cell beyond the width of 9"),
    ] {
        dir.fails(&format!("step a.bits -o b.pbm --size {size}"), 65, words);
        dir.fails(&format!("convert a.bits b.board --size {size}"), 65, words);
    }
    for (size, words) in [("10x3", "it has 4 bytes, but"), ("10x1", "more than the 2 bytes")] {
        for input in [BITS.to_vec(), gzip(&BITS)] {
            let output =
                dir.pipe(&format!("step - -o b.pbm --input-format bits --size {size}"), input);
            assert_eq!(output.status.code(), Some(65));
            assert!(stderr(&output).contains(words), "{}", stderr(&output));
        }
    }
    assert_eq!(dir.names(), ["a.bits"]);
}
