//! Keeps an output from replacing a board or an input by mistake.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{SIGNATURE_BYTES, has_signature};
use crate::error::{Error, Result};
use crate::files::{OutputFile, is_same_file};

/// Refuses an `output` that is a board, whatever its name, or one of `inputs`.
pub fn protect_from(output: &Path, inputs: &[&Path]) -> Result<()> {
    let victim = if OutputFile::is_stdout(output) {
        return Ok(());
    } else if inputs.iter().any(|input| is_same_file(input, output)) {
        "is also an input"
    } else if is_board(output) {
        "is a board"
    } else {
        return Ok(());
    };
    Err(Error::usage(format_args!("{}: {victim}; --force replaces it", output.display())))
}

fn is_board(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file: File| file.take(SIGNATURE_BYTES as u64).read_to_end(&mut start);
    path.is_file() && File::open(path).and_then(read).is_ok() && has_signature(&start)
}
