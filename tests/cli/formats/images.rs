//! Images as files of cells.

use std::io::Write;

use super::refusals::assert_refused;
use super::{Cells, cells_of, random_cells, sample};
use crate::workspace::{Workspace, stderr};

/// A PNG with these chunks before its pixels. `rows` lack their filter bytes.
fn png(
    size: [u32; 2],
    depth: u8,
    kind: u8,
    interlace: u8,
    chunks: &[(&[u8], &[u8])],
    rows: &[&[u8]],
) -> Vec<u8> {
    let header =
        [&size[0].to_be_bytes()[..], &size[1].to_be_bytes(), &[depth, kind, 0, 0, interlace]]
            .concat();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    rows.iter().for_each(|row| zlib.write_all(&[&[0], *row].concat()).unwrap());
    let (pixels, mut file) = (zlib.finish().unwrap(), b"\x89PNG\r\n\x1a\n".to_vec());
    for (kind, data) in
        [&[(&b"IHDR"[..], &header[..])], chunks, &[(b"IDAT", &pixels), (b"IEND", &[])]].concat()
    {
        let body = [kind, data].concat();
        file.extend(
            [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()]
                .concat(),
        );
    }
    file
}

#[test]
fn the_brighter_of_two_colours_is_alive_in_every_colour_type() {
    let dir = Workspace::new();
    let of_pixels = |depth, kind, [dead, alive]: [&[u8]; 2]| {
        png(
            [3, 2],
            depth,
            kind,
            0,
            &[],
            &[&[alive, alive, dead].concat(), &[dead, dead, alive].concat()],
        )
    };
    for (index, bytes) in [
        png([3, 2], 1, 0, 0, &[], &[&[0b1101_1111], &[0b0010_0000]]),
        png(
            [3, 2],
            2,
            3,
            0,
            &[(b"PLTE", &[255, 255, 255, 0, 0, 90, 0, 0, 90])],
            &[&[0b0000_0100], &[0b1001_0000]],
        ),
        png([3, 2], 8, 3, 0, &[(b"PLTE", &[0; 6]), (b"tRNS", &[0])], &[&[1, 1, 0], &[0, 0, 1]]),
        png([3, 2], 8, 4, 0, &[], &[&[0, 255, 0, 255, 9, 0], &[255, 0, 0, 0, 0, 255]]),
        of_pixels(8, 0, [&[0], &[1]]),
        of_pixels(16, 0, [&[0, 255], &[1, 0]]),
        of_pixels(8, 2, [&[0, 0, 255], &[0, 128, 0]]),
        of_pixels(16, 6, [&[0, 0, 0, 0, 0, 0, 255, 255], &[255; 8]]),
    ]
    .iter()
    .enumerate()
    {
        dir.write("file", bytes);
        assert_eq!(cells_of(&dir, "file"), sample(), "image {index}");
    }
    for (grey, warns) in [(0, false), (1, true)] {
        dir.write("file", png([2, 1], 8, 0, 0, &[], &[&[grey; 2]]));
        assert_eq!(dir.json("info file")["population"], 0);
        assert_eq!(stderr(&dir.run("info file")).contains("its one colour"), warns);
    }
}

#[test]
fn an_interlaced_image_of_any_size_has_its_cells_in_place() {
    const PASSES: [&str; 8] = [
        "16462646", "77777777", "56565656", "77777777", "36463646", "77777777", "56565656",
        "77777777",
    ];
    let (dir, mut random) = (Workspace::new(), fastrand::Rng::with_seed(1));
    for (width, height) in [(1, 9), (2, 1), (5, 3), (70, 41)] {
        let mut cells: Cells =
            random_cells(&mut random, width, height, (width * height / 4) as usize);
        cells.insert((0, 0));
        let row = |pass: u8, y: i64| -> Vec<u8> {
            let columns =
                (0..width).filter(|x| PASSES[y as usize % 8].as_bytes()[*x as usize % 8] == pass);
            columns.map(|x| if cells.contains(&(x, y)) { 255 } else { 0 }).collect()
        };
        let rows: Vec<_> =
            (b'1'..=b'7').flat_map(|pass| (0..height).map(move |y| row(pass, y))).collect();
        let rows: Vec<_> = rows.iter().map(Vec::as_slice).filter(|row| !row.is_empty()).collect();
        dir.write("file", png([width as u32, height as u32], 8, 0, 1, &[], &rows));
        assert_eq!(cells_of(&dir, "file --alive white"), cells, "{width}x{height}");
    }
}

#[test]
fn bombs_shades_and_damage_are_refused() {
    let grey = png([3, 2], 8, 0, 0, &[], &[&[0, 255, 0], &[0, 0, 128]]);
    let mut flipped = png([1, 1], 8, 0, 0, &[], &[&[0]]);
    *flipped.iter_mut().nth_back(13).unwrap() ^= 1;
    for (bytes, words) in [
        (grey[..grey.len() - 30].to_vec(), "truncated PNG"),
        (grey, "a third colour, #808080, in row 2, column 3"),
        (flipped, "damaged PNG"),
        (
            png([3, 2], 2, 3, 0, &[(b"PLTE", &[0, 0, 0, 255, 255, 255])], &[&[0x40], &[0x08]]),
            "row 2, column 3 has the index 2, but the palette has only 2 colours",
        ),
        (png([1 << 30, 1 << 30], 1, 0, 0, &[], &[]), "limited to 2^36 cells"),
        (png([200_000, 200_000], 1, 0, 0, &[], &[]), "too short for 200000x200000 pixels"),
    ] {
        assert_refused(bytes, words);
    }
    let dir = Workspace::new();
    dir.write("wide.png", png([400_000, 1], 1, 0, 0, &[], &[&[255; 50_000]]));
    dir.fails("info wide.png --memory 16M", 65, "needs a memory budget of 49M");
    assert_eq!(dir.json("info wide.png --memory 49M --alive white")["population"], 400_000);
}

#[test]
fn a_png_is_streamed_in_and_out() {
    let dir = Workspace::new();
    dir.ok("new a.board --size 140000x400 --density 0.01");
    for line in ["convert a.board a.png", "convert a.png b.board"] {
        assert!(dir.peak_mebibytes(&format!("{line} --memory 16M")) <= 32, "{line}");
    }
    dir.ok("diff a.board b.board");
}

#[test]
fn an_image_with_a_white_background_is_read_only_if_told_what_lives() {
    let dir = Workspace::new();
    let rows: [&[u8]; 2] = [&[0, 0, 255, 255], &[255, 255, 0, 255]];
    for bytes in [
        png([4, 2], 8, 0, 0, &[], &rows),
        [b"P5 4 2 255\n", &rows.concat()[..]].concat(),
        b"P2 4 2 9 0 0 9 9 9 9 0 9".to_vec(),
    ] {
        assert_refused(&bytes, "5 of its 4x2 pixels are white");
        dir.write("file", bytes);
        assert_eq!(cells_of(&dir, "file --alive black"), sample());
        assert_eq!(cells_of(&dir, "file --alive white").len(), 5);
    }
    assert_refused(png([2, 1], 8, 0, 0, &[], &[&[255; 2]]), "--alive black or --alive white");
}

#[test]
fn a_bitmap_can_have_white_cells_and_a_clear_background_is_always_dead() {
    let dir = Workspace::new();
    let black_on_clear: [&[u8]; 2] = [&[0, 255, 0, 255, 0, 0], &[0, 0, 0, 0, 0, 255]];
    for (bytes, colour) in [
        (b"P1 3 2 001 110".to_vec(), "white"),
        (b"P4 3 2\n\x20\xC0".to_vec(), "white"),
        (png([3, 2], 8, 4, 0, &[], &black_on_clear), "black"),
    ] {
        dir.write("file", bytes);
        assert_eq!(cells_of(&dir, &format!("file --alive {colour}")), sample());
    }
}

#[test]
fn our_pictures_are_never_read_as_cells() {
    let dir = Workspace::new();
    dir.ok("render xq4_153 drawn.png");
    dir.ok("step xq4_153 -n 1 --snapshot g{gen}.png --animate film.png");
    for name in ["drawn.png", "g1.png", "film.png"] {
        dir.fails(&format!("info {name}"), 65, "a picture that lifeband drew");
        dir.fails(&format!("info {name} --alive white"), 65, "a picture that lifeband drew");
    }
}
