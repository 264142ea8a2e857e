//! `render --cell`.

use serde_json::json;

use super::{with_glider, with_vast_board};
use crate::workspace::Workspace;

/// The header and the items of a `.npy` file of `uint64`.
fn decode(bytes: &[u8]) -> (String, Vec<u64>) {
    let length = u16::from_le_bytes([bytes[8], bytes[9]]);
    let (header, items) = bytes[10..].split_at(length.into());
    let counts = items.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    (String::from_utf8_lossy(header).into(), counts.collect())
}

#[test]
fn squares_start_at_the_top_left_and_may_be_cut_short() {
    let dir = with_glider();
    let result = dir.json("render glider.rle map.csv --cell 2 --rect -1,-1,5,4");
    assert_eq!(result, json!({ "width": 3, "height": 2, "rect": [-1, -1, 5, 4], "cell": 2 }));
    assert_eq!(dir.text("map.csv"), "0,1,0\n1,3,0\n");
    assert_eq!(dir.ok("render glider.rle - --cell 2"), "1,1\n2,1\n");

    dir.ok("render glider.rle map.npy --cell 2 --rect -1,-1,5,4");
    let (header, counts) = decode(&dir.read("map.npy"));
    assert!(header.contains("'<u8'") && header.contains("(2, 3)"), "{header}");
    assert_eq!(counts, [0, 1, 0, 1, 3, 0]);
    let piped = dir.run("render glider.rle - --cell 2 --rect -1,-1,5,4 --output-format npy");
    assert_eq!(piped.stdout, dir.read("map.npy"));
}

#[test]
fn a_map_larger_than_the_budget_is_the_same_in_any_memory() {
    let dir = Workspace::new();
    for size in ["4501x4501", "9000001x2"] {
        let made = dir.json(&format!("new a.board --size {size} --density 0.01 --force"));
        let peak = dir.peak_mebibytes("render a.board least.npy --cell 2 --memory 16M --threads 4");
        assert!(peak <= 32, "{size}: {peak} MiB");
        dir.ok("render a.board plenty.npy --cell 2 --memory 1G --threads 1");
        let least = dir.read("least.npy");
        assert!(least == dir.read("plenty.npy"), "{size}");
        assert_eq!(decode(&least).1.iter().sum::<u64>(), made["population"], "{size}");
    }
}

#[test]
fn maps_that_cannot_be_right_are_refused() {
    let dir = with_vast_board();
    dir.fails("render vast.board map.npy --cell 1", 2, "1000000x1000000 squares is too large");
    dir.fails("render glider.rle map.npy --cell 0", 2, "--cell");
    dir.fails("render glider.rle map.npy", 2, "--cell");
    dir.fails("render glider.rle map.png --cell 2", 2, "only as .npy or .csv");
    dir.fails("render glider.rle map.npy --cell 2 --two-bit", 2, "cannot be used with");
    dir.fails("render glider.rle map.npy --cell 2 --width 9", 2, "cannot be used with");
    dir.fails("render glider.rle - --cell 2 --json", 2, "cannot share standard output");
    assert_eq!(dir.names(), ["glider.rle", "vast.board"]);
    assert_eq!(dir.ok("render vast.board - --cell 500000"), "0,5\n0,0\n");
}
