//! A rectangle that is cut out of a board lies on the plane, in a format that states a grid.

use super::{cells_of, sample, shifted};
use crate::workspace::Workspace;

/// A workspace whose `a.board` has the sample at 11,21.
fn with_sample_on(grid: &str) -> Workspace {
    let dir = Workspace::new();
    dir.write("sample.rle", "2o$2bo!");
    dir.ok(&format!("convert sample.rle a.board --at 11,21 --rule B3/S23{grid}"));
    dir
}

#[test]
fn a_crop_of_any_grid_lies_on_the_plane() {
    // A bounded axis starts at the rectangle, and an endless one keeps its coordinates.
    for (grid, x) in [(":T40,40", 1), (":P40,40", 1), (":K40*,40", 1), (":S40", 1), (":T0,40", 11)]
    {
        let dir = with_sample_on(grid);
        for format in ["rle", "mc"] {
            let made = dir.json(&format!("convert a.board b.{format} --rect 10,20,6,5"));
            assert_eq!(made, dir.json(&format!("info b.{format}")), "{grid} {format}");
            dir.ok(&format!("step a.board -n 0 --snapshot g{{gen}}.{format} --rect 10,20,6,5"));
            for name in [format!("b.{format}"), format!("g0.{format}")] {
                assert_eq!(dir.json(&format!("info {name}"))["edge"], "grow", "{grid} {name}");
                assert_eq!(cells_of(&dir, &name), shifted(&sample(), x, 1), "{grid} {name}");
            }
        }
    }
}

#[test]
fn a_crop_can_be_given_an_edge_a_size_or_a_place() {
    let dir = with_sample_on(":T40,40");
    let crop = |flags: &str| dir.ok(&format!("convert a.board - --rect 10,20,6,5 {flags}"));
    assert_eq!(crop(""), "x = 6, y = 5, rule = B3/S23\n$b2o$3bo!\n");
    assert!(crop("--edge torus").contains("B3/S23:T6,5"));
    assert!(crop("--size 9").contains("B3/S23:T9,9"));
    assert!(crop("--at 100,-50").contains("Pos=101,-49"));
    assert_eq!(dir.json("convert a.board b.board --rect 10,20,6,5")["edge"], "torus");
}

#[test]
fn a_crop_of_a_b0_board_is_complemented_as_the_whole_would_be() {
    let dir = with_sample_on(":T40,40");
    dir.ok("convert a.board b.board --invert --rule AntiLife");
    let expected = "x = 6, y = 5, rule = B0123478/S01234678\n$b2o$3bo!\n";
    assert_eq!(dir.ok("convert b.board - --rect 10,20,6,5"), expected);
    dir.ok("step b.board -n 0 --snapshot g{gen}.rle --rect 10,20,6,5");
    assert_eq!(dir.text("g0.rle"), expected);
}
