//! Damages valid files at random. Each result must be refused in words, or become a sound board
//! that survives a trip through RLE.

use std::fs;
use std::path::Path;

use super::{Exporter, Format, Importer, ReadOptions, Reshape, Stream};
use crate::cells::{Rect, Size};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::rule::RuleSpec;
use crate::store::Destination;

/// The number of damaged copies that are made of each file.
const MUTANTS_PER_FILE: usize = 120;

/// Pieces that parsers care about, with numbers on and around their limits.
const SPLICES: [&str; 24] = [
    "\n",
    "\r",
    "#",
    "$",
    "!",
    ",",
    "-",
    "[",
    "]",
    "\x1b",
    "0",
    "64",
    "65536",
    "4294967296",
    "1152921504606846975",
    "1152921504606846976",
    "18446744073709551615",
    ":T3,2",
    "255",
    "256",
    "y",
    "yP",
    "#CXRLE Pos=-1152921504606846975,7\n",
    "\n60 1 1 1 1\n",
];

/// Cuts `bytes` short, or deletes, flips, repeats or replaces a few of them.
fn mutate(bytes: &mut Vec<u8>, random: &mut fastrand::Rng) {
    let start = random.usize(..=bytes.len());
    let end = bytes.len().min(start + random.usize(..6));
    let replacement = match random.u8(..5) {
        0 => return bytes.truncate(start),
        1 => Vec::new(),
        2 => bytes[start..end].iter().map(|byte| byte ^ 1 << random.u8(..8)).collect(),
        3 => bytes[start..end].repeat(3),
        _ => SPLICES[random.usize(..SPLICES.len())].into(),
    };
    bytes.splice(start..end, replacement);
}

/// Imports the file at `path`, under `rule` if one is given, and returns the error if it is
/// refused. It panics if the board is unsound, or changes on a trip through RLE.
fn read_and_check(
    path: &Path,
    format: Option<Format>,
    rule: Option<RuleSpec>,
    context: &Context,
) -> Result<()> {
    // A size keeps a valid file with an enormous run from taking its time and space.
    let reshape = Reshape { size: Some(Size::new(200, 100)), rule, ..Reshape::default() };
    let board = Importer::open(path, &ReadOptions { format, ..ReadOptions::default() }, context)?
        .import(&reshape, Destination::Scratch, context)?;
    crate::store::verify(&board, context, |_| {}).unwrap();
    let copy = path.with_extension("rle");
    let stream = Stream::create(&copy, crate::files::Replace::IfIdle, context).unwrap();
    let exporter = Exporter::new(&copy, Format::Rle);
    if exporter.check_can_hold(board.info().rule, board.info().topology()).is_err() {
        // A mutant's range may be too long for Golly on a board of this size.
        assert!(board.info().rule.range() > 50);
        return Ok(());
    }
    exporter.export(&board, None, stream, context).unwrap();
    let input = Importer::open(&copy, &ReadOptions::default(), context).unwrap();
    let read_back = input.load(context).unwrap();
    assert_eq!(read_back.info(), board.info());
    let area = Rect::new(0, 0, 200, 100);
    assert!(read_back.read_planes(area).unwrap() == board.read_planes(area).unwrap());
    Ok(())
}

#[test]
fn a_damaged_file_is_refused_or_read_soundly() {
    // Each export is synced, which takes most of the time on a real disk.
    let dir = tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap();
    let context = Context::for_tests();
    let (path, mut random) = (dir.path().join("mutant"), fastrand::Rng::with_seed(1));
    let cases = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")).unwrap();
    let mut originals: Vec<_> = cases.map(|case| fs::read(case.unwrap().path()).unwrap()).collect();
    originals.sort();
    originals.extend(
        [&b"P1 3 2 110001"[..], b"P2 2 1 9 0 9", b"P5 2 1 255\n\0\xFF", b",0,1\n0,1,1\n1,0,1\n"]
            .map(Vec::from),
    );

    let mut originals: Vec<_> = originals.into_iter().map(|bytes| (bytes, None)).collect();
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
    let seed = |name| fs::read(seeds.join(name)).unwrap();
    let patterns = ["states.rle", "states.mc", "states.mcl", "range.rle", "range.mcl"];
    originals.extend(patterns.map(|name| (seed(name), None)));
    let texts =
        ["printed.txt", "sized.txt", "markdown.md", "literal.m", "scalars.txt", "hashes.txt"];
    originals.extend(texts.map(|name| (seed(name), None)));
    let rule = Some("345/2/30".parse().unwrap());
    originals.extend(["states.csv", "states.json", "states.npy"].map(|name| (seed(name), rule)));

    let (mut read, mut refused) = (0, 0);
    for (original, rule) in originals {
        fs::write(&path, &original).unwrap();
        let format = Importer::open(&path, &ReadOptions::default(), &context)
            .ok()
            .map(|input| input.format());
        for _ in 0..MUTANTS_PER_FILE {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..4) {
                mutate(&mut bytes, &mut random);
            }
            fs::write(&path, &bytes).unwrap();
            // Half of the mutants are read in the original's format, so that they reach its parser
            // even if detection would choose another.
            let chosen = if format.is_some() && random.bool() { format } else { None };
            match read_and_check(&path, chosen, rule, &context) {
                Ok(()) => read += 1,
                Err(error) => {
                    let (message, shown) = (error.to_string(), bytes.escape_ascii());
                    assert_ne!(error.kind(), ErrorKind::Io, "{shown}: {message}");
                    assert!(message.contains("mutant: "), "{shown}: {message}");
                    assert!(!message.contains(char::is_control), "{shown}: {message:?}");
                    refused += 1;
                }
            }
        }
    }
    assert!(read > 500 && refused > 500, "{read} read, {refused} refused");
}
