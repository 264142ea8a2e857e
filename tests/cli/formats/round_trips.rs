//! Whatever is written reads back as the same cells.

use super::{Cells, WRITTEN, cells_of, life_106, random_cells, shifted};
use crate::workspace::Workspace;

/// Sides on and around the boundaries of bytes, words, blocks and buffers.
const SIZES: [(i64, i64); 12] = [
    (1, 1),
    (1, 70),
    (2, 3),
    (7, 1),
    (63, 5),
    (64, 2),
    (65, 9),
    (129, 5200),
    (960, 3),
    (961, 1025),
    (65_537, 2),
    (131_080, 3),
];

#[test]
fn a_bounded_board_survives_every_format() {
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(2));
    for (width, height) in SIZES {
        let mut cells = random_cells(&mut random, width, height, 60);
        // Plaintext and Life 1.06 are not told the size, so the corners fix it.
        cells.extend([(0, 0), (width - 1, height - 1)]);
        dir.write("cells.lif", life_106(cells.iter().copied()));
        let made = dir.json(&format!("convert cells.lif a.board --size {width}x{height} --force"));
        for extension in WRITTEN {
            let name = format!("a.{extension}{}", if random.bool() { ".gz" } else { "" });
            dir.ok(&format!("convert a.board {name}"));
            assert_eq!(dir.json(&format!("convert {name} b.board --edge dead --force")), made);
            assert_eq!(cells_of(&dir, "b.board"), cells, "{name} at {width}x{height}");
        }
        dir.ok("verify b.board");
    }
}

#[test]
fn dense_and_empty_boards_survive_every_format() {
    let dir = Workspace::new();
    for density in [0.0, 0.5, 0.97, 1.0] {
        dir.ok(&format!("new a.board --size 1030x70 --density {density} --force"));
        dir.ok("convert a.board a.pbm");
        for extension in WRITTEN {
            dir.ok(&format!("convert a.board b.{extension}"));
            dir.ok(&format!("convert b.{extension} c.pbm --size 1030x70"));
            assert!(dir.read("a.pbm") == dir.read("c.pbm"), "{extension} at density {density}");
        }
    }
}

#[test]
fn rle_keeps_the_rule_edge_position_and_generation() {
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(3));
    for (suffix, x, y) in [("", -1_234_567_890_i64, 77), (":T41,30", -20, -9), (":P40,31", 3, 0)] {
        let generation = random.u64(..);
        let header = format!("x = 0, y = 0, rule = B36/S125{suffix}");
        dir.write("a.rle", format!("#CXRLE Pos={x},{y} Gen={generation}\n{header}\n$b2o$3bo!"));
        let first = dir.json("convert a.rle a.board --force");
        assert_eq!(first["generation"], generation);
        dir.ok("convert a.board b.rle");
        assert_eq!(dir.json("info b.rle"), first);
    }
}

#[test]
fn scattered_cells_on_the_plane_survive_the_sparse_formats() {
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(4));
    let mut cells: Cells = random_cells(&mut random, 300_000, 200_000, 40);
    cells.insert((0, 0));
    let placed = shifted(&cells, -150_000, -100_001);
    let mut list: Vec<_> = placed.iter().copied().collect();
    random.shuffle(&mut list);
    dir.write("a.lif", life_106(list));
    for (name, expected) in [("b.rle", &placed), ("b.board", &placed), ("b.cells", &cells)] {
        dir.ok(&format!("convert a.lif {name}"));
        assert_eq!(cells_of(&dir, name), *expected, "{name}");
    }
}

#[test]
fn rows_too_wide_for_memory_come_out_in_order() {
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(5));
    // A cell in every block of a row of 5 MB, which is more than 16M allows for a strip.
    let in_every_block = (0..1400).map(|block| (block * 30_000, random.i64(0..3)));
    let cells: Cells = in_every_block.chain([(41_999_999, 2)]).collect();
    dir.write("a.lif", life_106(cells.iter().copied()));
    dir.ok("convert a.lif a.board --size 42000000x3 --at 0,0 --memory 16M");
    for name in ["b.rle", "b.pbm"] {
        dir.ok(&format!("convert a.board {name} --memory 16M"));
        assert_eq!(cells_of(&dir, &format!("{name} --memory 16M")), cells, "{name}");
    }
}
