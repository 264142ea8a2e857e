//! Which files an output replaces, and what it keeps of them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use lifeband::{Board, ErrorKind, Options, Picture, Point};

use crate::workspace::{Workspace, stderr};

const GLIDER: &str = "x = 3, y = 3\nbo$2bo$3o!\n";

/// A line for each way to write a file, and the name of that file.
const OUTPUTS: [(&str, &str); 18] = [
    ("convert g.rle o.rle", "o.rle"),
    ("convert g.rle o.rle.gz", "o.rle.gz"),
    ("convert g.rle o.cells", "o.cells"),
    ("convert g.rle o.json --two-bit", "o.json"),
    ("convert g.rle o.board", "o.board"),
    ("step g.rle -o o.mc", "o.mc"),
    ("step g.rle --to 4 -o later.board", "later.board"),
    ("settle g.rle --max 9 -o o.lif", "o.lif"),
    ("new o.npy --size 5", "o.npy"),
    ("salvage g.board saved.board", "saved.board"),
    ("diff g.rle g.board -o o.pbm", "o.pbm"),
    ("render g.rle o.png", "o.png"),
    ("render g.rle o.csv --cell 9", "o.csv"),
    ("step g.rle --json --snapshot s{gen}.pgm", "s1.pgm"),
    ("step g.rle --json --snapshot s{gen}.png", "s0.png"),
    ("step g.rle --json --animate film.gif", "film.gif"),
    ("step g.rle --json --animate film.png", "film.png"),
    ("step g.rle --json --stats stats.csv", "stats.csv"),
];

fn with_glider() -> Workspace {
    let dir = Workspace::new();
    dir.write("g.rle", GLIDER);
    dir.ok("convert g.rle g.board");
    dir
}

#[test]
fn no_output_replaces_a_file_of_another_format_unless_forced() {
    let dir = with_glider();
    for (line, name) in OUTPUTS {
        dir.write(name, "A year of notes.\n");
        dir.fails(line, 2, &format!("{name}: already exists"));
        assert_eq!(dir.text(name), "A year of notes.\n", "{line}");
        dir.ok(&format!("{line} --force"));
        assert_ne!(dir.read(name), b"A year of notes.\n", "{line}");
    }
}

#[test]
fn outputs_replace_an_empty_file_and_then_their_own_unless_that_is_a_board() {
    let dir = with_glider();
    for (line, name) in OUTPUTS {
        dir.write(name, "");
        dir.ok(line);
        if name.ends_with(".board") && !line.contains("--to") {
            dir.fails(line, 2, "already exists");
        } else {
            dir.ok(line);
        }
    }
}

#[test]
fn a_retry_recognizes_its_output_whatever_the_cells() {
    let dir = Workspace::new();
    dir.write("empty.in", "x = 0, y = 0\n!");
    dir.write("dot.in", "#N x = 1\n#C [M2] 0,1\nx = 1, y = 1\no!");
    dir.write("column.in", "x = 1, y = 3, rule = B36/S23:T1,3\no2$o!");
    dir.write("wide.in", "x = 5000, y = 1\no4998bo!");
    for input in ["empty.in", "dot.in", "column.in", "wide.in"] {
        for end in ["rle", "mc", "cells", "lif", "pbm", "pgm", "png", "npy", "json", "csv"] {
            dir.ok(&format!("convert {input} o.{end}"));
        }
    }
    dir.ok("new full.board --size 40x20 --density 1");
    for (input, cell) in [("full.board", 20), ("full.board", 99), ("dot.in", 1)] {
        dir.ok(&format!("render {input} o.csv --cell {cell}"));
    }
    assert_eq!(dir.text("o.csv"), "1\n");
}

#[test]
fn a_file_that_only_resembles_the_format_is_kept() {
    let dir = with_glider();
    for (name, text) in [
        ("measured.csv", "day,rainfall\n1,0\n2,1\n"),
        ("decimals.csv", "0.25,0.5\n0.75,0.1\n"),
        ("stats.csv", "generation,population\n0,5\n"),
        ("settings.json", "{\n\"sizes\":\n[1, 0]\n}\n"),
        ("records.json", "[{\"seed\": 1}]\n"),
        ("script.rle", "import golly\nx = 3\n"),
        ("readme.cells", "![logo](logo.png)\nWelcome\n"),
        ("colour.pgm", "P3\n1 1\n255\n1 2 3\n"),
        ("pattern.mc", GLIDER),
    ] {
        dir.write(name, text);
        dir.fails(&format!("convert g.board {name}"), 2, "--force replaces it");
        assert_eq!(dir.text(name), text);
    }
}

#[test]
fn an_input_is_kept_however_it_was_read() {
    let dir = with_glider();
    for line in ["convert - g.rle", "step - -o g.rle"] {
        let input = fs::File::open(dir.path("g.rle")).unwrap();
        let output = dir.command(line).stdin(input).output().unwrap();
        assert!(stderr(&output).contains("is also an input"), "{line}: {}", stderr(&output));
    }
    let mut board = Board::import(dir.path("g.rle"), &Options::default()).unwrap();
    board.step(1).unwrap();
    let error = board.save(dir.path("g.rle")).unwrap_err();
    assert!(error.to_string().contains("is also an input"), "{error}");
    assert_eq!(dir.text("g.rle"), GLIDER);
    board.save_by_force(dir.path("g.rle")).unwrap();
    assert_eq!(dir.generation("g.rle"), 1);
}

#[test]
fn a_file_that_takes_the_name_during_a_job_is_kept() {
    let dir = with_glider();
    let input = lifeband::Input::open(dir.path("g.rle"), &Options::default()).unwrap();
    let step = lifeband::Step::by(1).snapshots(1, |_| {
        dir.write("o.rle", "A year of notes.\n");
        Ok(())
    });
    let error = lifeband::Job::new(input).output(dir.path("o.rle")).step(step).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
    assert_eq!(dir.text("o.rle"), "A year of notes.\n");
}

#[test]
fn a_board_that_is_its_own_output_is_locked_before_it_is_read() {
    let dir = with_glider();
    let _other_job = Board::open(dir.path("g.board"), &Options::default()).unwrap();
    // Whoever reads the board now warns of this.
    let mut bytes = dir.read("g.board");
    bytes[0] ^= 1;
    dir.write("g.board", bytes);
    dir.warns("info g.board", "damaged");

    for line in [
        "step g.board -o g.board",
        "step g.board --to 5 -o g.board --rule B36/S23",
        "settle g.board --max 9 -o g.board",
        "convert g.board g.board",
        "salvage g.board g.board",
        "place g.board g.board --at 9,9",
    ] {
        let output = dir.run(&format!("{line} --force"));
        assert_eq!(output.status.code(), Some(75), "{line}: {}", stderr(&output));
        assert!(!stderr(&output).contains("damaged"), "{line}: {}", stderr(&output));
    }
}

#[test]
fn a_forced_output_does_replace_its_own_input() {
    let dir = with_glider();
    dir.ok("step g.board -n 4 -o g.board --force");
    dir.ok("step g.board --to 8 -o g.board --rule B36/S23 --force");
    dir.ok("convert g.board g.board --rule B3/S23 --force");
    dir.ok("salvage g.board g.board --force");
    dir.ok("step g.rle -n 8 -o g.rle --force");
    assert_eq!(dir.generation("g.board"), 8);
    dir.ok("diff g.board g.rle -o g.board --force");
    assert_eq!(dir.json("info g.board")["population"], 0);
    std::fs::rename(dir.path("g.board"), dir.path("g")).unwrap();
    dir.ok("convert g g --output-format json --two-bit --force");
    assert_eq!(dir.text("g"), "[[0]]\n");
    assert_eq!(dir.names(), ["g", "g.rle"]);
}

#[test]
fn a_pattern_that_is_its_own_output_is_locked_for_the_whole_job() {
    let dir = with_glider();
    let forced = Options::default().force(true);
    let input = lifeband::Input::open(dir.path("g.rle"), &forced).unwrap();
    let step = lifeband::Step::by(1).snapshots(1, |_| {
        dir.fails("step g.rle -n 100 -o g.rle --force", 75, "in use");
        Ok(())
    });
    lifeband::Job::new(input).output(dir.path("g.rle")).step(step).unwrap();
    assert_eq!(dir.generation("g.rle"), 1);
}

#[test]
fn a_watched_board_does_not_replace_later_work() {
    let dir = with_glider();
    let path = dir.path("g.board");
    let watched = Board::watch(&path, &Options::default().force(true)).unwrap();
    dir.ok("step g.board -n 4");
    let other = watched.copy().unwrap();
    // A picture is not written under a board's name, so it needs another name for the same file.
    std::os::unix::fs::symlink(&path, dir.path("g.png")).unwrap();
    for result in [
        watched.save(&path).map(drop),
        watched.save_picture(dir.path("g.png"), &Picture::default()).map(drop),
        other.compare(&watched).moved_by(Point::new(1, 1)).save(&path).map(drop),
    ] {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::TryAgain);
    }
    assert_eq!(dir.generation("g.board"), 4);
}

#[cfg(target_os = "linux")]
#[test]
fn a_replaced_file_keeps_its_access_control_list_and_inherits_none() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const ACCESS: &str = "system.posix_acl_access";
    const NO_ID: u32 = u32::MAX;

    // Linux's form: a version, then the tag, rights and user of each entry. Here the owner and one
    // other user may read and write, and the group and the rest may do nothing.
    let mut acl = 2_u32.to_le_bytes().to_vec();
    let user = rustix::process::getuid().as_raw();
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, NO_ID), (2, 6, user), (4, 0, NO_ID), (16, 6, NO_ID), (32, 0, NO_ID)];
    for (tag, rights, user) in entries {
        acl.extend(tag.to_le_bytes());
        acl.extend(rights.to_le_bytes());
        acl.extend(user.to_le_bytes());
    }
    let dir = with_glider();
    let acl_of = |name: &str| {
        let mut found = [0; 256];
        let length = getxattr(dir.path(name), ACCESS, &mut found[..]).ok()?;
        Some(found[..length].to_vec())
    };
    setxattr(dir.path("g.board"), ACCESS, &acl, XattrFlags::empty())
        .expect("this test needs TMPDIR to be on a file system with access control lists");
    dir.ok("convert g.rle g.board --force");
    assert_eq!(acl_of("g.board"), Some(acl.clone()));

    setxattr(dir.path(""), "system.posix_acl_default", &acl, XattrFlags::empty()).unwrap();
    fs::set_permissions(dir.path("g.rle"), fs::Permissions::from_mode(0o640)).unwrap();
    dir.ok("convert g.board g.rle");
    assert_eq!(acl_of("g.rle"), None);
    assert_eq!(fs::metadata(dir.path("g.rle")).unwrap().permissions().mode() & 0o777, 0o640);
}
