//! Boards as each format version stored them. They must open, whole, in every later release.

use std::io::Read;
use std::path::Path;

use crate::workspace::Workspace;

#[test]
fn every_golden_board_opens_and_steps_on() {
    // `unfinished` has long blocks, and is part of the way through a counted pass of 90 generations.
    for name in ["v1-torus", "v1-grow", "v1-unfinished"] {
        let (dir, golden) =
            (Workspace::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden"));
        let mut bytes = Vec::new();
        let file = std::fs::File::open(golden.join(format!("{name}.board.gz"))).unwrap();
        flate2::read::GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
        dir.write("a.board", bytes);
        dir.write("a.rle", std::fs::read(golden.join(format!("{name}.rle"))).unwrap());

        assert_eq!(dir.json("info a.board"), dir.json("info a.rle"), "{name}");
        dir.ok("verify a.board");
        dir.ok("diff a.board a.rle");
        dir.ok("step a.board -n 100 --stats board.csv");
        dir.ok("step a.rle -n 100 --stats rle.csv -o later.rle");
        dir.ok("diff a.board later.rle");
        assert_eq!(dir.text("board.csv"), dir.text("rle.csv"), "{name}");
    }
}
