//! Holds what the fuzz targets share. Their common rule is that any input is either refused with a
//! printable message, or becomes a board that can be read back.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use lifeband::{Board, Conversion, Edge, Error, ErrorKind, Format, Input, Options, RuleSpec, Size};

/// The folder for this process's files. It is in memory where possible, because lifeband syncs
/// every output, which is slow on a disk.
static DIRECTORY: LazyLock<tempfile::TempDir> =
    LazyLock::new(|| tempfile::tempdir_in("/dev/shm").or_else(|_| tempfile::tempdir()).unwrap());

/// The options for every call: the least memory, one thread, and a check of each warning.
pub static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let options = Options::default().memory(16 << 20).threads(1).scratch_dir(DIRECTORY.path());
    options.force(true).on_warning(assert_printable)
});

/// Writes `bytes` to this process's one input file, and returns its path.
pub fn file_with(bytes: &[u8]) -> PathBuf {
    let path = DIRECTORY.path().join("input");
    fs::write(&path, bytes).unwrap();
    path
}

/// Returns the value of `result`, or `None` if the input was properly refused.
///
/// A proper refusal has a printable message, and does not pass bad data off as an I/O error. Lack
/// of space is allowed, because a valid file can describe an enormous board.
pub fn unless_refused<T>(result: Result<T, Error>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(error) => {
            let message = error.to_string();
            assert!(error.kind() != ErrorKind::Io || message.contains("no space"), "{message}");
            assert_printable(&message);
            None
        }
    }
}

/// Panics if `message` has a control code, with which an input file could command a terminal.
fn assert_printable(message: &str) {
    assert!(!message.contains(char::is_control), "{message:?}");
}

/// Lets lifeband detect the format of `bytes`, and then makes it read them as `format` regardless.
pub fn read_as(format: Format, bytes: &[u8]) {
    read_with_size(format, None, bytes);
}

/// Works like [`read_as`], and gives any `size` that the format does not state itself.
pub fn read_with_size(format: Format, size: Option<Size>, bytes: &[u8]) {
    let input = file_with(bytes);
    unless_refused(Input::open(&input, &OPTIONS));
    let options = OPTIONS.clone().input_format(format).input_size(size);
    // The fixed size keeps a valid file with an enormous run of cells from using up time and space.
    let to_small_board = Conversion::default().size(Size::new(200, 100));
    convert_and_read_back(to_small_board, &input, "rle", &options);
    if matches!(format, Format::Pgm | Format::Npy | Format::Bits | Format::Bytes) {
        // From one matrix to another, the rows are streamed and never become a board.
        convert_and_read_back(Conversion::default(), &input, "pbm.zst", &options);
    }
    if format.is_array() {
        // An array or a table holds states only under a rule that is given for it.
        let rule: RuleSpec = "345/2/30".parse().unwrap();
        convert_and_read_back(to_small_board.spec(rule), &input, "mc", &options);
    }
    if format == Format::Macrocell {
        // On the infinite plane a macrocell file under Life stays a quadtree. That takes a
        // different path through the code, and is cheap at any size.
        let to_tree = Conversion::default().edge(Edge::Grow).spec(RuleSpec::default());
        convert_and_read_back(to_tree, &input, "mc", &options);
    }
}

/// Converts `input` to a file with the given extension. Unless the input is refused, that file must
/// hold the board that the conversion reported.
fn convert_and_read_back(conversion: Conversion, input: &Path, extension: &str, options: &Options) {
    let output = input.with_extension(extension);
    if let Some(info) = unless_refused(conversion.run(input, &output, options)) {
        assert_eq!(Board::load(&output, &OPTIONS).unwrap().info(), info);
    }
}
