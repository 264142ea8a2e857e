//! `render`, whose pictures are decoded and looked at.

use std::collections::HashSet;
use std::io::Cursor;

use super::{with_glider, with_vast_board};
use crate::workspace::Workspace;

type Colour = [u8; 3];

const DEAD: Colour = [10, 12, 24];

/// The rows of a PNG.
fn decode(bytes: Vec<u8>) -> Vec<Vec<Colour>> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    pixels.chunks(frame.line_size).map(|row| row.as_chunks().0.to_vec()).collect()
}

/// Stands for a picture that is too large to keep.
fn row_checksums(bytes: Vec<u8>) -> Vec<u32> {
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    std::iter::from_fn(|| Some(crc32fast::hash(reader.next_row().unwrap()?.data()))).collect()
}

fn render(dir: &Workspace, input: &str, flags: &str) -> Vec<Vec<Colour>> {
    dir.ok(&format!("render {input} out.png {flags}"));
    decode(dir.read("out.png"))
}

/// One letter for each pixel: `O` is white, `b` blue for a birth, and `d` orange for a death.
fn spelled(picture: &[Vec<Colour>]) -> Vec<String> {
    let letter = |colour: &Colour| match (colour[0] > 200, colour[2] > 200) {
        _ if *colour == DEAD => '.',
        (true, true) => 'O',
        (false, true) => 'b',
        (true, false) => 'd',
        (false, false) => '?',
    };
    picture.iter().map(|row| row.iter().map(letter).collect()).collect()
}

#[test]
fn zoomed_in_cells_are_crisp_at_any_width() {
    let dir = with_glider();
    assert_eq!(
        spelled(&render(&dir, "glider.rle", "--width 6")),
        ["..OO..", "..OO..", "....OO", "....OO", "OOOOOO", "OOOOOO"]
    );
    let uneven = render(&dir, "glider.rle", "--width 100 --rect -2,0,7,3");
    assert_eq!((uneven[0].len(), uneven.len()), (100, 43));
    assert_eq!(uneven.concat().into_iter().collect::<HashSet<_>>().len(), 2);
    assert_eq!(decode(dir.run("render glider.rle -").stdout).len(), 96);
}

#[test]
fn two_bit_colours_tell_births_and_deaths() {
    let dir = with_glider();
    dir.write("blinker.rle", "x = 3, y = 1\n3o!");
    assert_eq!(spelled(&render(&dir, "blinker.rle", "--two-bit --width 3")), [".b.", "dOd", ".b."]);
    // The cells that cause this birth lie outside the rectangle, and across the seam.
    dir.ok("convert blinker.rle torus.board --size 3000 --at 959,0 --edge torus");
    assert_eq!(
        spelled(&render(&dir, "torus.board", "--two-bit --width 3 --rect 959,2999,3,1")),
        [".b."]
    );
    let wrapped = render(&dir, "torus.board", "--two-bit --width 3 --rect 959,-1,3,3");
    assert_eq!(spelled(&wrapped), [".b.", "dOd", ".b."]);
    assert_eq!(dir.json("info torus.board")["generation"], 0);
}

/// Four squares of 2 by 2 cells, in the states 0 to 3.
const FOUR_STATES: &str = "x = 8, y = 2, rule = 345/2/4:P8,2\n2.2A2B2C$2.2A2B2C!";

#[test]
fn dying_cells_fade_with_age_alike_at_every_zoom() {
    let dir = with_glider();
    dir.write("states.rle", FOUR_STATES);
    let far = render(&dir, "states.rle", "--width 4").remove(0);
    let near = render(&dir, "states.rle", "--width 16").remove(0);
    assert_eq!(near, far.iter().flat_map(|&colour| [colour; 4]).collect::<Vec<_>>());
    let alive = render(&dir, "glider.rle", "--width 3")[0][1];
    assert_eq!(far[..2], [DEAD, alive]);
    let greens = [far[1], far[2], far[3], DEAD].map(|[_, green, _]| i32::from(green));
    assert!(greens.is_sorted_by(|younger, older| younger - older > 40), "{far:?}");

    assert_eq!(dir.json("show states.rle")["lines"][0], "..OO**--");
    assert_eq!(dir.ok("render states.rle - --cell 2"), "0,4,4,4\n");
    dir.ok("render states.rle states.png");
    dir.fails("convert states.png back.rle", 65, "whose pixels are not cells");
}

#[test]
fn two_bit_colours_show_births_as_far_as_the_rule_reaches() {
    let dir = Workspace::new();
    dir.write("cell.rle", "x = 1, y = 1, rule = R2,C0,M0,S5..5,B1..1,NM\no!");
    let picture = spelled(&render(&dir, "cell.rle", "--two-bit --width 5"));
    assert_eq!(picture, ["bbbbb", "bbbbb", "bbdbb", "bbbbb", "bbbbb"]);

    dir.write("wide.rle", "x = 1, y = 1, rule = R500,C256,M0,S5..5,B1..1,NM\nA!");
    for line in ["render wide.rle a.png", "step wide.rle -n 1 -o a.rle --animate a.gif"] {
        let line = format!("{line} --two-bit --memory 20M");
        dir.fails(&line, 2, "a picture of births and deaths under R500");
    }
    assert_eq!(dir.names(), ["cell.rle", "out.png", "wide.rle"]);
}

#[test]
fn a_lone_glider_is_a_visible_spot_on_a_vast_board() {
    let picture = render(&with_vast_board(), "vast.board", "--width 1000");
    let places = (0..1000_usize).flat_map(|y| (0..1000_usize).map(move |x| (x, y)));
    let lit: Vec<_> = places.filter(|&(x, y)| picture[y][x] != DEAD).collect();
    assert!(lit.len() > 40, "{lit:?}");
    assert!(lit.iter().all(|(x, y)| x.abs_diff(750) <= 4 && y.abs_diff(250) <= 4), "{lit:?}");
}

#[test]
fn the_picture_does_not_depend_on_memory_or_threads() {
    let dir = Workspace::new();
    dir.ok("new square.board --size 24000 --density 0.00002");
    dir.ok("new wide.board --size 1000003x3 --density 0.2");
    for (board, width) in [("square.board", 1400), ("wide.board", 1_000_003)] {
        let [least, plenty] =
            ["--memory 16M --threads 4", "--memory 1G --threads 1"].map(|flags| {
                dir.ok(&format!("render {board} out.png --width {width} {flags}"));
                row_checksums(dir.read("out.png"))
            });
        assert_eq!(least, plenty, "{board}");
    }
}

#[test]
fn outputs_that_cannot_be_right_are_refused() {
    let dir = with_glider();
    dir.ok("new a.board --size 9");
    std::fs::rename(dir.path("a.board"), dir.path("board.png")).unwrap();
    dir.fails("render glider.rle board.png", 2, "is a board");
    dir.fails("render glider.rle out.jpg", 2, "out.jpg: render writes only PNG");
    dir.fails("render glider.rle - --json", 2, "cannot share standard output");
    dir.fails("render glider.rle out.png --width 0", 2, "--width");
    dir.fails("render glider.rle out.png --width 4000000000", 2, "is too large");
    dir.fails("render glider.rle nowhere/out.png", 74, "nowhere/out.png");
    assert_eq!(dir.names(), ["board.png", "glider.rle"]);
}
