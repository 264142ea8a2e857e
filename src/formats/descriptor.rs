//! The description that each format gives of itself. The rest of this folder works from these
//! descriptions, so that a format can live in one file.

use super::export::{BoardPart, GollyPattern, StartMatrix, Stream};
use super::import::{CellSink, Heading, ReadOptions, Scanner};
use crate::cells::{Rect, Size};
use crate::error::Result;
use crate::rule::Rule;

/// Everything that lifeband knows about one format.
pub struct FormatDescriptor {
    /// The words that name the format, as an extension or an option's value. The usual one is
    /// first.
    pub names: &'static [&'static str],
    /// What messages call the format.
    pub title: &'static str,
    /// How the format stores cells.
    pub layout: CellLayout,
    /// Whether this is one of Golly's formats that have a place for the rule.
    pub states_rule: bool,
    /// Whether a file is written as something other than text.
    pub is_binary: bool,
    /// The tests that tell this format from a file's content. One match is enough.
    pub clues: &'static [FormatClue],
    /// A stricter test, which a file must also pass before an output may replace it. The `Scanner`
    /// that reads the file is at the start of the file. A format whose clues leave no doubt needs
    /// no such test.
    pub confirm: Option<fn(&mut Scanner) -> Result<bool>>,
    /// The function that parses a file. Only a board has none, because the store opens it.
    pub read: Option<ReadFunction>,
    /// The function that parses only a file's header. A format has one if it is
    /// [read in one go](super::Format::is_read_in_one_go).
    pub read_size: Option<ReadSizeFunction>,
    /// How a file is written. A read-only format has no writer, and the store writes boards.
    pub writer: Option<FormatWriter>,
}

/// Parses a whole file, gives its live cells to the `CellSink` that writes the imported board, and
/// returns what else the file states.
pub type ReadFunction = fn(&mut Scanner, &mut CellSink, &ReadOptions) -> Result<Heading>;

/// Returns the size of a matrix, if the [`ReadFunction`] gives its cells in reading order. It
/// refuses a file whose length already shows that it is cut off.
pub type ReadSizeFunction = fn(&mut Scanner, &ReadOptions) -> Result<Option<Size>>;

/// How a format stores cells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CellLayout {
    /// The file holds every cell of a rectangle, which is the board's size.
    Matrix,
    /// The file draws rows of dead and live cells, but does not fix the board's size.
    Drawing,
    /// The file lists the live cells, so empty space costs next to nothing.
    LiveCells,
    /// The file is a board, which holds blocks of cells.
    Blocks,
}

/// A test of whether a file is in a certain format. Detection tries the kinds of clue in the order
/// in which they are declared here, and clues of one kind in the order of the formats.
pub enum FormatClue {
    /// The file starts with these bytes.
    Magic(&'static [u8]),
    /// The first line that is not blank passes this test.
    FirstLine(fn(&[u8]) -> bool),
    /// A line names the format outright. Such a line also counts below titles.
    Signature(fn(&[u8]) -> bool),
    /// The file passes this test, which may read many lines from the start.
    ManyLines(fn(Scanner) -> Result<bool>),
    /// A line below any titles and `#` comments could be the format's first line of cells.
    Row(fn(&[u8]) -> bool),
    /// This works like `Row`, for a test so loose that rows of other formats may pass it too.
    LooseRow(fn(&[u8]) -> bool),
    /// The first line passes this test, and no other clue has matched.
    LastResort(fn(&[u8]) -> bool),
}

/// How a format is written, and how much space that takes.
pub struct FormatWriter {
    /// The function that writes a whole file of two-state cells.
    pub write: WriteFunction,
    /// How a board of more than two states is written. A format that has no room for the states has
    /// no such writer, and refuses the board.
    pub state_writer: Option<StateWriter>,
    /// Whether a cell can hold a two-bit code: its state in two successive generations.
    pub holds_two_bit_codes: bool,
    /// Returns the fewest bytes that a row of the given width takes, even if all of it is dead.
    pub least_row_bytes: fn(u64) -> u64,
    /// The fewest bytes that each live cell takes, if the size follows from the population.
    pub least_bytes_per_live_cell: u64,
    /// Returns the most bytes that the given number of live cells, anywhere in the given area, can
    /// take. The file's header is not counted.
    pub most_bytes: fn(Rect, f64) -> f64,
    /// Returns the most scratch space, in bytes, that writing such cells can take.
    pub most_scratch_bytes: fn(Rect, f64) -> f64,
}

/// How a format writes a board of more than two states. It needs no scratch space for that.
pub struct StateWriter {
    /// The function that writes a whole file.
    pub write: WriteFunction,
    /// Works like [`FormatWriter::most_bytes`]. The last argument is the rule's number of states.
    pub most_bytes: fn(Rect, f64, u16) -> f64,
}

/// A function that writes a whole file.
pub enum WriteFunction {
    /// The function writes the cells as the board holds them, whether they are true or relative.
    HeldCells(fn(&BoardPart, &mut Stream) -> Result<()>),
    /// Works like `HeldCells`, for a matrix that needs to know nothing of its board but the size.
    /// Its rows can thus also come from a streamed pass.
    RowByRow(StartMatrix),
    /// The function writes the cells, rule and position in the way that Golly expects them.
    Golly(fn(&GollyPattern, &mut Stream) -> Result<()>),
}

impl FormatWriter {
    /// Describes a writer that takes only two states and no two-bit codes, has no least size and
    /// needs no scratch space.
    pub const fn new(write: WriteFunction, most_bytes: fn(Rect, f64) -> f64) -> Self {
        Self {
            write,
            state_writer: None,
            holds_two_bit_codes: false,
            least_row_bytes: |_| 0,
            least_bytes_per_live_cell: 0,
            most_bytes,
            most_scratch_bytes: |_, _| 0.0,
        }
    }

    /// Returns the writer of states, if `rule` has more than two and the format can hold them.
    pub fn for_states_of(&self, rule: Rule) -> Option<&StateWriter> {
        if rule.states() > 2 { self.state_writer.as_ref() } else { None }
    }
}

/// Returns the most characters in a coordinate of `area` with its sign, or in the distance between
/// two such coordinates.
pub fn most_coordinate_bytes(area: Rect) -> f64 {
    let sides = [area.x, area.y, area.right(), area.bottom()];
    let farthest = sides.map(i64::unsigned_abs).into_iter().max().unwrap_or(0);
    f64::from(farthest.checked_ilog10().unwrap_or(0) + 2)
}
