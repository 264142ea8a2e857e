//! Nothing is written under the name of something else.

use lifeband::{Board, NewBoard, Options, Picture, Size};

use crate::workspace::Workspace;

#[test]
fn a_name_that_promises_something_else_is_refused() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 9 --density 0.5");
    for (line, words) in [
        ("step a.board -o o.pbm.xz --output-format pbm", ".xz is not written"),
        ("convert a.board o.rle.XZ", ".xz is not written"),
        ("convert a.board o.rle.gz.gz --output-format rle", "a single final .gz"),
        ("convert a.board o.csv --output-format rle --force", "RLE is not written under a .csv"),
        ("convert a.board o.board --output-format pbm", "under a .board name"),
        ("convert a.board o.jpg --output-format png", "under a .jpg name"),
        ("new n.npy.xz --size 9", ".xz is not written"),
        ("new n.gz --size 9", "plain file"),
        ("new n.npz --size 9", "read but not written"),
        ("new n.gif --size 9", "a board is not written under a .gif name"),
        ("new n.txt --size 9", "under a .txt name"),
        ("new n.npy --size 9 --output-format board", "under a .npy name"),
        ("salvage a.board s.png", "salvage writes a board"),
        ("salvage a.board s.board.zst", "a board must be a plain file"),
        ("render a.board m.npy --cell 2 --output-format csv", "under a .npy name"),
        ("render a.board m.csv.bz2 --cell 2 --output-format csv", ".bz2 is not written"),
        ("render a.board p.png.zst", "only PNG"),
        ("step a.board --animate f.gif.zst", "must end in .gif"),
        ("step a.board --snapshot g{gen}.pbm.xz", "must end in"),
        ("step a.board --stats s.csv.zst", "statistics are plain text"),
        ("step a.board --stats s.json", "under a .json name"),
    ] {
        dir.fails(line, 2, words);
        assert_eq!(dir.names(), ["a.board"], "{line}");
    }
}

#[test]
fn new_writes_a_png_and_a_name_that_means_nothing_suits_any_format() {
    let dir = Workspace::new();
    dir.ok("new x.png --size 9 --density 0.5");
    assert!(dir.read("x.png").starts_with(b"\x89PNG"));
    dir.ok("convert x.png x.txt --output-format csv");
    dir.ok("convert x.txt x.dat --output-format npy");
    dir.ok("diff x.png x.dat");
}

#[test]
fn the_library_refuses_such_names_too() {
    let dir = Workspace::new();
    let (new, options) = (NewBoard::new(Size::new(9, 9)), Options::default());
    let board = Board::in_memory(&new, &options).unwrap();
    for name in ["a.npy", "a.board.gz", "a.png.gz", "a.jpg"] {
        assert!(Board::create(dir.path(name), &new, &options).is_err(), "{name}");
        assert!(board.save_picture(dir.path(name), &Picture::default()).is_err(), "{name}");
    }
    assert!(dir.names().is_empty());
}
