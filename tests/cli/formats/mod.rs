//! Reading and writing other programs' files: `convert`, `place` and `info`.

mod apgcodes;
mod archives;
mod b0;
mod cases;
mod crops;
mod dialects;
mod golly;
mod headerless;
mod images;
mod memory;
mod names;
mod notes;
mod placing;
mod reading;
mod refusals;
mod reshaping;
mod round_trips;
mod stacks;
mod states;
mod tables;
mod writing;
mod zstd_files;

use std::collections::BTreeSet;
use std::io::Write;

use crate::workspace::Workspace;

/// The places of live cells, as x and y.
type Cells = BTreeSet<(i64, i64)>;

/// The extension of every format that is written, besides the board's.
const WRITTEN: [&str; 9] = ["rle", "cells", "lif", "pbm", "pgm", "png", "npy", "json", "csv"];

/// The live cells of a file in any format. `input` may be followed by flags.
#[track_caller]
fn cells_of(dir: &Workspace, input: &str) -> Cells {
    let list = dir.ok(&format!("convert {input} - --output-format lif"));
    let place = |line: &str| {
        let (x, y) = line.split_once(' ').unwrap();
        (x.parse().unwrap(), y.parse().unwrap())
    };
    list.lines().skip(1).map(place).collect()
}

fn life_106(cells: impl IntoIterator<Item = (i64, i64)>) -> String {
    let lines = cells.into_iter().map(|(x, y)| format!("{x} {y}\n"));
    std::iter::once("#Life 1.06\n".to_owned()).chain(lines).collect()
}

fn shifted(cells: &Cells, dx: i64, dy: i64) -> Cells {
    cells.iter().map(|(x, y)| (x + dx, y + dy)).collect()
}

/// A pattern with no symmetry, in a box of 3 by 2:
///
/// ```text
/// OO.
/// ..O
/// ```
fn sample() -> Cells {
    Cells::from([(0, 0), (1, 0), (2, 1)])
}

/// Runs and gaps of all lengths, at about `count` places in a box.
fn random_cells(random: &mut fastrand::Rng, width: i64, height: i64, count: usize) -> Cells {
    let mut cells = Cells::new();
    for _ in 0..count {
        let (left, y) = (random.i64(0..width), random.i64(0..height));
        let length = if random.u8(..20) == 0 { random.i64(1..1200) } else { random.i64(1..3) };
        cells.extend((left..width.min(left + length)).map(|x| (x, y)));
    }
    cells
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A version 1 `.npy` file with this header and data.
fn npy(descr: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\0", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

/// A macrocell file whose root, of side 2^`level`, is one leaf repeated everywhere.
fn tiled_macrocell(level: u32) -> String {
    let branches = (4..=level).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3));
    format!("[M2]\n**$..*$\n{}", branches.collect::<String>())
}
