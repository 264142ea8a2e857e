//! The budget holds whatever the shape of the board and the size of the picture.

use crate::workspace::Workspace;

#[test]
fn every_command_keeps_to_the_least_budget() {
    let dir = Workspace::new();
    for (size, width) in [("3000x3000", 3000), ("4000003x3", 4_000_003), ("5x2000001", 5)] {
        dir.ok(&format!("new a.board --size {size} --density 0.04 --force"));
        let render = format!("render a.board a.png --width {width}");
        for line in ["show a.board", "diff a.board a.board", "census a.board", &render] {
            let peak = dir.peak_mebibytes(&format!("{line} --memory 16M --threads 4"));
            assert!(peak <= 32, "{line} on {size}: {peak} MiB");
        }
    }
}

#[test]
fn a_census_keeps_to_the_budget_among_groups_of_very_many_objects() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 2600x2700 --rule B/S012345678");
    // Each lattice is one group, in a region of its own, and unlike the others.
    for (rows, place) in (253..).zip(["0,0", "2000,0", "0,2100", "2000,2100"]) {
        let lattice = format!("{}2$\n", "ob".repeat(256)).repeat(rows);
        dir.write("dots.rle", format!("x = 512, y = 512, rule = B/S012345678\n{lattice}!"));
        dir.ok(&format!("place a.board dots.rle --at {place}"));
    }
    assert_eq!(dir.json("census a.board")["total"], 256 * (253 + 254 + 255 + 256));
    let peak = dir.peak_mebibytes("census a.board --memory 32M --threads 4");
    assert!(peak <= 48, "{peak} MiB");
}
