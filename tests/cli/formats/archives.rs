//! Arrays that were pictures, and arrays in a `.npz`.

use std::io::Write;

use rawzip::{CompressionMethod, ZipArchiveWriter};

use super::refusals::assert_refused;
use super::{cells_of, gzip, npy, sample};
use crate::workspace::Workspace;

pub fn zip(members: &[(&str, &[u8])], method: CompressionMethod) -> Vec<u8> {
    let mut archive = ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in members {
        let (mut entry, config) =
            archive.new_file(*name).compression_method(method).start().unwrap();
        let encoder: Box<dyn Write> = match method == CompressionMethod::DEFLATE {
            true => Box::new(flate2::write::DeflateEncoder::new(&mut entry, Default::default())),
            false => Box::new(&mut entry),
        };
        let mut writer = config.wrap(encoder);
        writer.write_all(bytes).unwrap();
        let (encoder, descriptor) = writer.finish().unwrap();
        drop(encoder);
        entry.finish(descriptor).unwrap();
    }
    archive.finish().unwrap()
}

fn sample_array() -> Vec<u8> {
    npy("'|u1'", "False", "(2, 3)", &[1, 1, 0, 0, 0, 1])
}

#[test]
fn an_array_of_0_and_255_is_cells_and_so_is_any_boolean() {
    let dir = Workspace::new();
    let floats: Vec<u8> =
        [255.0, 255.0, -0.0, 0.0, 0.0, 255_f32].into_iter().flat_map(f32::to_be_bytes).collect();
    for bytes in [
        npy("'|b1'", "False", "(2, 3)", &[255, 1, 0, 0, 0, 2]),
        npy("'|u1'", "True", "(2, 3)", &[255, 0, 255, 0, 0, 255]),
        npy("'>f4'", "False", "(2, 3)", &floats),
        b"255,255,0\n0,0,255\n".to_vec(),
        b"[[255, 255, 0], [0, 0, 255.0]]".to_vec(),
    ] {
        dir.write("file", &bytes);
        assert_eq!(cells_of(&dir, "file"), sample(), "{}", bytes.escape_ascii());
    }
    let mixed = [&[255; 70][..], &[1]].concat();
    assert_refused(
        npy("'|u1'", "False", "(1, 71)", &mixed),
        "value 1 in row 1, column 71: expected 0 or 255",
    );
}

#[test]
fn one_array_is_read_and_several_are_listed() {
    let (dir, other) = (Workspace::new(), npy("'|u1'", "False", "(1, 1)", &[1]));
    for method in [CompressionMethod::STORE, CompressionMethod::DEFLATE] {
        dir.write("one.npz", zip(&[("notes.txt", b"hello"), ("a.npy", &sample_array())], method));
        assert_eq!(cells_of(&dir, "one.npz"), sample());
        dir.write("two.npz", zip(&[("cells.npy", &sample_array()), ("mask.npy", &other)], method));
        assert_eq!(cells_of(&dir, "two.npz --array cells"), sample());
        dir.fails("info two.npz", 65, r#"it holds 2 arrays; its arrays are "cells", "mask""#);
        dir.fails("info two.npz --array cell", 65, r#"it has no array "cell"; its arrays are"#);
    }
}

#[test]
fn bombs_and_damage_are_refused() {
    let deflated = |bytes: &[u8]| zip(&[("a.npy", bytes)], CompressionMethod::DEFLATE);
    let with_stated_length = |mut archive: Vec<u8>, length: u32| {
        let directory = archive.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
        archive[directory + 24..][..4].copy_from_slice(&length.to_le_bytes());
        archive
    };
    let padded = deflated(&[sample_array(), vec![0; 1 << 20]].concat());
    let mut flipped = zip(&[("a.npy", &sample_array())], CompressionMethod::STORE);
    let cells = flipped.windows(6).position(|it| it == [1, 1, 0, 0, 0, 1]).unwrap();
    flipped[cells] = 0;
    for (bytes, words) in [
        (padded.clone(), "takes 6 bytes, but unpacks to 1048582"),
        (with_stated_length(padded, sample_array().len() as u32), "longer than the archive says"),
        (with_stated_length(deflated(&sample_array()), 1 << 31), "more than the archive can hold"),
        (deflated(&npy("'|b1'", "False", "(1000000, 1000000)", &[])), "limited to 2^36 cells"),
        (flipped, "its checksum is wrong"),
        (deflated(&sample_array())[..90].to_vec(), "cut-off zip archive"),
        (zip(&[("sheet.xml", b"<a/>")], CompressionMethod::STORE), "no NumPy array"),
        (gzip(&deflated(&sample_array())), "unpack it once"),
    ] {
        assert_refused(bytes, words);
    }
}

#[test]
fn an_archive_is_streamed() {
    let dir = Workspace::new();
    let row: Vec<u8> = (0..8000).map(|x| u8::from(x % 7 == 0)).collect();
    let array = npy("'|u1'", "False", "(8000, 8000)", &row.repeat(8000));
    dir.write("a.npz", zip(&[("a.npy", &array)], CompressionMethod::DEFLATE));
    assert!(dir.peak_mebibytes("convert a.npz a.board --memory 16M") <= 32);
    assert_eq!(dir.json("info a.board")["population"], 1143 * 8000);
}
