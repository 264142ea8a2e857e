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
