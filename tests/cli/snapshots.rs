//! Snapshots that cannot be taken are refused before any work or output.

use crate::workspace::Workspace;

#[test]
fn a_bad_folder_name_or_rectangle_is_refused_before_anything_is_written() {
    let dir = Workspace::new();
    dir.ok("new torus.board --size 100 --density 0.4 --edge torus");
    dir.ok("new dead.board --size 100 --density 0.4 --edge dead");
    dir.ok("step torus.board");
    std::fs::create_dir(dir.path("d10")).unwrap();
    dir.write("d20", "not a folder");
    let before = (dir.names(), dir.read("torus.board"), dir.read("dead.board"));
    for (flags, code, words) in [
        ("torus.board --snapshot d20/new/g{gen}.pbm", 74, "d20/new/g10.pbm"),
        ("torus.board --snapshot d20/g{gen}.board", 74, "d20/g10.board"),
        ("torus.board --snapshot d{gen}/g.png", 74, "d20/g.png"),
        ("torus.board --snapshot s{gen}.csv", 2, "own file"),
        (
            "torus.board --snapshot new/g{gen}.png --rect 0,0,101,5",
            2,
            "torus.board: the rectangle 0,0,101,5 is larger than",
        ),
        ("dead.board --snapshot g{gen}.pbm --rect 100,0,5,5", 2, "lies outside"),
    ] {
        for output in ["", "-o out.board", "-o out.rle"] {
            let line = format!("step {flags} --to 50 --snapshot-every 10 --stats s30.csv {output}");
            dir.fails(&line, code, words);
            assert!(
                (dir.names(), dir.read("torus.board"), dir.read("dead.board")) == before,
                "{line}"
            );
        }
    }
    dir.warns("step dead.board --snapshot g{gen}.pbm --rect 98,0,5,5", "reaches beyond");
}

#[test]
fn missing_folders_are_made() {
    let dir = Workspace::new();
    for name in ["a/b/g{gen}.png", "c/{gen}/d/g.board", "a/e{gen}/g.rle"] {
        dir.ok(&format!("step xq4_153 -n 2 --snapshot {name}"));
        assert!(["0", "1", "2"].iter().all(|it| dir.path(&name.replace("{gen}", it)).is_file()));
    }
}

#[test]
fn a_picture_may_not_show_a_cell_twice() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.3 --edge sphere");
    for flags in ["", "--dry-run", "--animate a.gif"] {
        let line = format!("step a.board --snapshot g{{gen}}.png --rect 58,43,62,26 {flags}");
        dir.fails(&line, 2, "a.board: the rectangle 58,43,62,26 meets itself");
    }
    assert!(!dir.path("g0.png").exists());
}

#[test]
fn the_view_of_an_animation_does_not_crop_the_cells_beside_it() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 64 --density 0.3");
    dir.ok("convert a.board whole.pbm");
    dir.ok("step a.board --snapshot g{gen}.pbm --animate a.gif --rect 0,0,9,9");
    assert_eq!(dir.read("g0.pbm"), dir.read("whole.pbm"));
    dir.ok("step a.board --snapshot g{gen}.board --animate b.gif --rect 0,0,9,9");
}

#[test]
fn a_refused_engine_names_the_input_and_not_its_scratch_copy() {
    let dir = Workspace::new();
    dir.ok("new a.rle --size 64 --density 0.3 --edge torus");
    dir.fails("step a.rle --engine hashlife", 2, "a.rle: ");
}
