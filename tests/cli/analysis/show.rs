//! `show`, as it prints into a pipe.

use serde_json::json;

use super::{GLIDER, with_glider, with_vast_board};

#[test]
fn a_small_pattern_is_shown_cell_for_cell_with_its_coordinates() {
    let dir = with_glider();
    assert_eq!(
        dir.ok("show glider.rle --rect -4,-1,10,4"),
        "glider.rle: 3x3 grow, B3/S23, generation 0, population 5\n\
         + -4,-1 ---+\n\
         |..........|\n\
         |.....O....|\n\
         |......O...|\n\
         |....OOO...|\n\
         +----- 5,2 +\n\
         each O is one live cell\n"
    );
    let piped = String::from_utf8(dir.pipe("show -", GLIDER).stdout).unwrap();
    assert!(piped.contains("+---+ from 0,0\n|.O.|\n|..O|\n|OOO|\n+---+ to 2,2\n"), "{piped}");
}

#[test]
fn a_rectangle_may_cross_the_seam_of_a_torus() {
    let dir = with_glider();
    dir.ok("convert glider.rle torus.board --size 9 --at 0,0 --edge torus");
    assert_eq!(
        dir.json("show torus.board --rect 8,-1,4,3")["lines"],
        json!(["....", "..O.", "...O"])
    );
}

#[test]
fn a_lone_glider_shows_on_a_vast_board() {
    let shown = with_vast_board().json("show vast.board");
    assert_eq!(shown["cells_per_character"], json!([10_000.0, 20_000.0]));
    for (y, line) in shown["lines"].as_array().unwrap().iter().enumerate() {
        let expected = if y == 12 { format!("{:>76}", '.') } else { String::new() };
        assert_eq!(line.as_str().unwrap(), format!("{expected:100}"));
    }
}

#[test]
fn the_picture_fits_the_screen() {
    let dir = with_glider();
    dir.ok("new soup.board --size 700x900 --density 0.5");
    for (columns, lines) in [(80, 24), (200, 50), (30, 70), (3, 7)] {
        let mut show = dir.command("show soup.board");
        show.env("COLUMNS", columns.to_string()).env("LINES", lines.to_string());
        let text = String::from_utf8(show.output().unwrap().stdout).unwrap();
        let widths: Vec<_> = text.lines().filter(|it| it.starts_with('|')).map(str::len).collect();
        assert!(text.lines().count() < lines && widths[0] <= columns, "{text}");
    }
}

#[test]
fn an_empty_plane_says_so() {
    let dir = with_glider();
    dir.ok("new empty.board --size 9 --edge grow");
    assert!(dir.ok("show empty.board").ends_with("no live cells\n"));
    assert_eq!(dir.json("show empty.board")["lines"], json!([]));
}
