//! Files that are compressed with zstd.

use std::io::Write;

use super::{WRITTEN, cells_of};
use crate::workspace::{Workspace, stderr};

/// Compresses `bytes` in one frame that has a checksum, and may look back by 2^`window_log` bytes.
fn compress(bytes: &[u8], window_log: u32) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.window_log(window_log).unwrap();
    encoder.write_all(bytes).unwrap();
    // A frame whose length is not known at its start states its whole window.
    encoder.flush().unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_format_is_written_and_read_through_zstd() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 70x30 --density 0.4");
    for extension in WRITTEN {
        dir.ok(&format!("convert a.board a.{extension}"));
        // The second run replaces the first one's file, whose format it must see through zstd.
        for _ in 0..2 {
            dir.ok(&format!("convert a.board a.{extension}.zst"));
        }
        let packed = dir.read(&format!("a.{extension}.zst"));
        assert_eq!(zstd::decode_all(&packed[..]).unwrap(), dir.read(&format!("a.{extension}")));
        dir.write("nameless", packed);
        assert_eq!(cells_of(&dir, "nameless"), cells_of(&dir, &format!("a.{extension}")));
    }
    dir.write("b.board.zst", compress(&dir.read("a.board"), 20));
    assert_eq!(dir.json("info b.board.zst"), dir.json("info a.board"));
}

#[test]
fn all_frames_are_read_and_skippable_ones_are_skipped() {
    let dir = Workspace::new();
    let skippable = b"\x50\x2A\x4D\x18\x02\0\0\0ab";
    dir.write("a", [&skippable[..], &compress(b"0,1,0\n", 10), &compress(b"1,1,1\n", 10)].concat());
    assert_eq!(dir.ok("convert a -"), "0,1,0\n1,1,1\n");
}

#[test]
fn the_bytes_do_not_depend_on_the_threads_or_the_memory() {
    let dir = Workspace::new();
    dir.ok("new a.npy --size 2000 --density 0.1");
    dir.ok("convert a.npy one.npy.zst --threads 1 --memory 16M");
    dir.ok("convert a.npy many.npy.zst --threads 4 --memory 256M");
    assert!(dir.read("one.npy.zst") == dir.read("many.npy.zst"));
}

#[test]
fn a_stream_that_is_cut_off_or_damaged_is_refused_and_leaves_no_output() {
    let dir = Workspace::new();
    dir.ok("new a.pbm --size 1500 --density 0.5");
    let whole = compress(&dir.read("a.pbm"), 20);
    for length in [4, 9, whole.len() / 2, whole.len() - 4, whole.len() - 1] {
        dir.write("cut.zst", &whole[..length]);
        let words = "cut.zst: truncated zstd stream: the file is cut off";
        dir.fails("step cut.zst -o b.pbm", 65, words);
        dir.fails("convert cut.zst b.board", 65, words);
        let piped = dir.pipe("step - -o b.pbm", &whole[..length]);
        assert!(stderr(&piped).contains("truncated zstd stream"), "{}", stderr(&piped));
    }
    let mut damaged = whole;
    *damaged.last_mut().unwrap() ^= 1;
    dir.write("cut.zst", damaged);
    dir.fails("step cut.zst -o b.pbm", 65, "cut.zst: damaged zstd stream");
    assert_eq!(dir.names(), ["a.pbm", "cut.zst"]);
}

#[test]
fn a_window_must_fit_in_the_budget() {
    let dir = Workspace::new();
    dir.write("usual.zst", compress(b"[[1]]", 23));
    dir.write("long.zst", compress(b"[[1]]", 27));
    dir.ok("info usual.zst --memory 16M");
    dir.ok("info long.zst --memory 512M");
    dir.fails("info long.zst --memory 256M", 65, "window is larger than the 64.00 MiB");
    dir.fails("info long.zst --memory 16M", 65, "--memory sets the budget");
}

#[test]
fn the_largest_window_and_a_compressor_stay_within_the_least_budget() {
    let dir = Workspace::new();
    // The cells alone are more than the budget, so that stepping them takes all of it.
    dir.ok("new a.pbm --size 12000 --density 0.5");
    dir.write("a.pbm.zst", compress(&dir.read("a.pbm"), 23));
    for flags in ["-n 1", "-n 4 --depth 4"] {
        let line = format!("step a.pbm.zst {flags} -o b.pbm.zst --memory 16M --threads 4");
        let peak = dir.peak_mebibytes(&line);
        assert!(peak <= 32, "{line}: {peak} MiB");
    }
}

#[test]
fn a_file_that_must_be_plain_is_not_named_zst() {
    let dir = Workspace::new();
    dir.write("a.json", "[[1]]");
    dir.fails("convert a.json a.board.zst", 2, "a board must be a plain file");
    dir.fails("convert a.json a.rle.gz.zst", 2, "a single final .gz or .zst");
    dir.write("twice", compress(&compress(b"[[1]]", 10), 10));
    dir.fails("info twice", 65, "compressed twice");
}
