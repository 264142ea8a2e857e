//! `new`, `info` and `verify`, and what they say of files that are not sound boards.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::layout::{PAGE, SLOTS, first_node};
use crate::workspace::{Workspace, stderr};

#[test]
fn a_soup_has_about_its_density() {
    let dir = Workspace::new();
    for (density, expected) in [(0.0, 0), (0.03, 60_000), (0.5, 1_000_000), (1.0, 2_000_000)] {
        let made = dir.json(&format!("new a.board --size 1000x2000 --density {density} --force"));
        let population = made["population"].as_i64().unwrap();
        assert!((population - expected).abs() <= expected.min(2_000_000 - expected) / 50, "{made}");
        assert_eq!(dir.json("info a.board"), made);
        assert_eq!(dir.json("verify a.board")["ok"], true);
    }
    assert_eq!(dir.names(), ["a.board"]);
}

/// `new` promises the same cells in every release, so these numbers must never change.
#[test]
fn a_seed_gives_the_same_cells_whatever_else_varies() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 2000x1100 --density 0.3 --seed 7 --threads 1");
    dir.ok("new b.board --size 2000x1100 --density 0.3 --seed 7 --edge grow --memory 16M");
    dir.ok("diff a.board b.board");
    assert_eq!(dir.json("info a.board")["population"], 661_051);
    let corner = dir.ok("convert a.board - --rect 1955,1098,12,2 --output-format json");
    assert_eq!(
        corner.replace(char::is_whitespace, ""),
        "[[0,1,0,1,1,0,1,1,1,0,1,0],[0,0,0,1,0,0,0,0,0,0,0,0]]"
    );
    assert_eq!(dir.json("new c.board --size 100 --density 0.5")["population"], 5077);
}

#[test]
fn impossible_boards_are_refused_and_leave_nothing_behind() {
    let dir = Workspace::new();
    for (flags, words) in [
        ("--size 0", "size"),
        ("--size 1152921504606846977x1", "2^60"),
        ("--size 1x18446744073709551615", "2^60"),
        ("--size 5 --density 1.5", "between 0 and 1"),
        ("--size 5 --density NaN", "between 0 and 1"),
        ("--size 5 --memory 15M", "16M"),
        ("--size 5 --rule B3/S23:T6", "suffix"),
    ] {
        dir.fails(&format!("new a.board {flags}"), 2, words);
    }
    dir.fails("new missing/a.board --size 5", 74, "missing/a.board");
    assert!(dir.names().is_empty());
}

#[test]
fn a_board_is_replaced_only_by_force_and_keeps_its_mode_and_links() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 5");
    fs::set_permissions(dir.path("a.board"), Permissions::from_mode(0o640)).unwrap();
    symlink("a.board", dir.path("link.board")).unwrap();
    dir.write(".a.board.lifeband-tmp", "left by a kill");
    dir.fails("new link.board --size 6", 2, "--force");
    dir.ok("new link.board --size 7 --force");
    assert_eq!(dir.json("info a.board")["width"], 7);
    assert_eq!(fs::metadata(dir.path("a.board")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(dir.names(), ["a.board", "link.board"]);
}

#[test]
fn unsound_files_are_named_as_such_and_left_unchanged() {
    let dir = Workspace::new();
    dir.ok("new good.board --size 100 --density 0.5");
    let good = dir.read("good.board");
    let with = |places: &[usize]| {
        let mut bytes = good.clone();
        places.iter().for_each(|&at| bytes[at] ^= 1);
        bytes
    };
    let cells = good.len() - 2 * PAGE;
    let node = first_node(&good);
    for (bytes, words) in [
        (good[..good.len() - 1].to_vec(), "truncated"),
        (good[..30].to_vec(), "truncated"),
        (with(&SLOTS.map(|page| page * PAGE + 33)), "damaged"),
        (with(&[node, node + PAGE]), "0,0,100,100"),
        (with(&[cells]), "0,0,100,100"),
    ] {
        dir.write("bad.board", &bytes);
        dir.fails("step bad.board", 65, words);
        dir.fails("step bad.board -n 100", 65, words);
        dir.fails("verify bad.board", 65, words);
        assert!(dir.read("bad.board") == bytes, "{words}");
    }
    dir.write("foreign.board", b"\x7fELF\x02\x01\x01\0\0\0");
    dir.fails("verify foreign.board", 65, "not a lifeband board");
    dir.fails("step foreign.board", 65, "foreign.board");
    dir.fails("step missing.board", 74, "missing.board");
}

#[test]
fn a_board_of_a_later_version_is_refused_and_left_unchanged() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.5");
    let mut bytes = dir.read("a.board");
    for page in [0].into_iter().chain(SLOTS) {
        let record = &mut bytes[page * PAGE..][..PAGE];
        let body = u32::from_le_bytes(record[12..16].try_into().unwrap()) as usize;
        let length = if page == 0 { 60 } else { 16 + body };
        record[8] = 3;
        let seal = crc32fast::hash(&record[..length]);
        record[length..][..4].copy_from_slice(&seal.to_le_bytes());
    }
    dir.write("a.board", &bytes);
    for line in ["step a.board", "verify a.board", "info a.board"] {
        dir.fails(line, 65, "newer lifeband");
    }
    assert!(dir.read("a.board") == bytes);
}

#[test]
fn a_damaged_commit_slot_is_reported_and_mended() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 100 --density 0.5");
    dir.ok("step a.board -n 5");
    let mut bytes = dir.read("a.board");
    bytes[4096 + 8] ^= 1;
    dir.write("a.board", bytes);
    dir.warns("info a.board", "slot is damaged; using the other, at generation 5");
    dir.ok("step a.board --to 5");
    assert_eq!(stderr(&dir.run("verify a.board")), "");
}

#[test]
fn verify_names_each_damaged_rectangle_and_the_rest_can_be_rescued() {
    let dir = Workspace::new();
    // One thread writes the blocks in reading order.
    dir.ok("new a.board --size 2880x1024 --density 0.5 --threads 1");
    dir.ok("convert a.board expected.pbm --rect 960,0,960,1024");
    let mut bytes = dir.read("a.board");
    let block = 120 * 1024;
    let cells = bytes.len() - PAGE - 3 * block;
    bytes[cells + 7] ^= 1;
    bytes[cells + 2 * block] ^= 1;
    dir.write("a.board", bytes);

    dir.fails("verify a.board", 65, "1920,0,960,1024");
    let report: serde_json::Value =
        serde_json::from_slice(&dir.run("verify a.board --json").stdout).unwrap();
    assert_eq!(report["damaged"], serde_json::json!([[0, 0, 960, 1024], [1920, 0, 960, 1024]]));
    dir.ok("convert a.board rescued.pbm --rect 960,0,960,1024");
    assert!(dir.read("rescued.pbm") == dir.read("expected.pbm"));
}
