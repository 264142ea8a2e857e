//! Fuzzes the reader of board files, by changing some bytes of a golden board.
//!
//! A build for fuzzing accepts every checksum, so that the changes reach the code behind them. The
//! first byte of the input chooses the board, and each four bytes after it describe one change.

#![no_main]

use std::fs::File;
use std::io::Read;
use std::sync::LazyLock;

use lifeband::{Board, Rect};
use lifeband_fuzz::{OPTIONS, file_with, unless_refused};

const PAGE_BYTES: usize = 4096;
/// Only this many bytes at the start of a page are changed, because nearly every field is there.
const CHANGEABLE_BYTES: usize = 1024;

/// A board from `tests/golden`.
struct GoldenBoard {
    bytes: Vec<u8>,
    /// The numbers of the pages that are not all zeros.
    used_pages: Vec<usize>,
}

impl GoldenBoard {
    fn load(name: &str) -> Self {
        let path = format!("{}/../tests/golden/{name}.board.gz", env!("CARGO_MANIFEST_DIR"));
        let mut bytes = Vec::new();
        flate2::read::GzDecoder::new(File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
        let is_used =
            |page: &usize| bytes[page * PAGE_BYTES..][..PAGE_BYTES].iter().any(|&byte| byte != 0);
        let used_pages = (0..bytes.len() / PAGE_BYTES).filter(is_used).collect();
        Self { bytes, used_pages }
    }
}

static GOLDEN_BOARDS: LazyLock<[GoldenBoard; 4]> =
    LazyLock::new(|| ["v1-torus", "v2-torus", "v2-grow", "v2-unfinished"].map(GoldenBoard::load));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [board_choice, changes @ ..] = input else { return };
    let golden = &GOLDEN_BOARDS[usize::from(*board_choice) % GOLDEN_BOARDS.len()];
    let mut bytes = golden.bytes.clone();
    for &[page_choice, offset_high, offset_low, value] in changes.as_chunks().0 {
        let page = golden.used_pages[usize::from(page_choice) % golden.used_pages.len()];
        let offset = usize::from(u16::from_be_bytes([offset_high, offset_low])) % CHANGEABLE_BYTES;
        bytes[page * PAGE_BYTES + offset] = value;
    }
    let path = file_with(&bytes);
    let Some(board) = unless_refused(Board::watch(&path, &OPTIONS)) else { return };
    let passes_verify = unless_refused(board.verify_with(drop)).is_some();
    let Rect { x, y, .. } = board.info().bbox.unwrap_or_default();
    let is_readable = unless_refused(board.read_packed(Rect::new(x, y, 1, 1))).is_some();
    assert!(is_readable || !passes_verify, "a board that passes `verify` must be readable");
});
