//! The parts that the readers of arrays and tables share: telling cells from other values, and
//! checking that all rows are equally long.

use super::{CellPacker, CellSink, FileStates, Heading, Scanner, StatePacker, parse, quote};
use crate::cells::{Point, Size};
use crate::error::{Error, Result};

/// The most cells in a PNG or a `.npz`, of which a small file can claim very many.
const MOST_COMPRESSED_CELLS: u64 = 1 << 36;

/// Refuses a size that is too large for a PNG or a `.npz`. The error gives the reason in words.
pub fn check_compressed_size(size: Size) -> Result<(), String> {
    if size.width.saturating_mul(size.height) > MOST_COMPRESSED_CELLS {
        return Err(format!("{size} is too large: a PNG or a .npz is limited to 2^36 cells"));
    }
    Ok(())
}

/// Works out which number stands for a live cell in an array or a greymap. That is either 1 or the
/// value of white. Whichever comes first decides, because in a file that has both, 255 may mean
/// that a value is missing.
#[derive(Clone, Copy)]
pub struct LiveValue {
    /// The number other than 1 that may stand for a live cell.
    white: u64,
    /// The number that the first live cell had.
    found: Option<u64>,
}

impl Default for LiveValue {
    /// Allows 1 or 255, which is white in an array that was made from a picture.
    fn default() -> Self {
        Self::one_or(255)
    }
}

impl LiveValue {
    /// Allows either 1 or `white` to stand for a live cell.
    pub fn one_or(white: u64) -> Self {
        Self { white, found: None }
    }

    /// Returns the number that stands for a live cell, once a live cell has been seen.
    pub fn get(self) -> Option<u64> {
        self.found
    }

    /// Returns whether `value` is a live cell or a dead one, or `None` if it is neither.
    #[inline]
    pub fn is_alive(&mut self, value: u64) -> Option<bool> {
        if self.found.is_none() && (value == 1 || value == self.white) {
            self.found = Some(value);
        }
        (value == 0 || self.found == Some(value)).then_some(value != 0)
    }

    /// Returns whether `value` is a whole number that stands for a cell, dead or alive.
    pub fn accepts_float(&mut self, value: f64) -> bool {
        let whole = value as u64;
        whole as f64 == value && self.is_alive(whole).is_some()
    }

    /// Returns the words for an error about a `value` that is not a cell, at the given column and
    /// row.
    pub fn complaint(self, value: impl std::fmt::Display, Point { x, y }: Point) -> String {
        let alive = self.found.unwrap_or(1);
        format!("value {value} in row {}, column {}: expected 0 or {alive}", y + 1, x + 1)
    }
}

/// What one field of a matrix holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldValue {
    /// The field is 0, 1 or 255, in any spelling, and so may stand for a two-state cell.
    Cell(u8),
    /// The field is any other number.
    Number(f64),
    /// The field has nothing but white space or empty quotes.
    Empty,
    /// The field is not a number.
    Text,
}

impl FieldValue {
    /// Classifies a field. The spellings `1`, `1.0`, `1,0`, `1.000e+00`, `"1"`, `TRUE`,
    /// `np.True_` and `np.int64(1)` are all alike.
    pub fn of(field: &[u8]) -> Self {
        let field = match field.trim_ascii() {
            [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
            [b'n', b'p', b'.', name @ .., b'_'] => name,
            [name, call @ .., b')'] if name.is_ascii_alphabetic() => call
                .splitn(2, |&byte| byte == b'(')
                .nth(1)
                .filter(|_| is_number_type(field))
                .unwrap_or(field),
            bare => bare,
        };
        let with_decimal_comma = || {
            let field = str::from_utf8(field).ok()?;
            field.replacen(',', ".", 1).parse().ok()
        };
        match field {
            [] => Self::Empty,
            [digit @ (b'0' | b'1')] => Self::Cell(digit - b'0'),
            _ if field.eq_ignore_ascii_case(b"true") => Self::Cell(1),
            _ if field.eq_ignore_ascii_case(b"false") => Self::Cell(0),
            _ => match parse::<f64>(field).or_else(with_decimal_comma) {
                Some(number) if [0.0, 1.0, 255.0].contains(&number) => Self::Cell(number as u8),
                Some(number) => Self::Number(number),
                None => Self::Text,
            },
        }
    }

    /// Returns the state that the field holds, if it is one of `states`.
    pub fn state_among(self, states: &FileStates) -> Option<u8> {
        match self {
            Self::Cell(number) => states.get(number.into()),
            Self::Number(number) => states.get_float(number),
            Self::Empty | Self::Text => None,
        }
    }
}

/// Returns whether `call` starts with the name of a type of number, as `np.uint8(1)` does.
fn is_number_type(call: &[u8]) -> bool {
    let call = call.trim_ascii_start();
    let name = call.strip_prefix(b"np.").or(call.strip_prefix(b"numpy.")).unwrap_or(call);
    ["int", "uint", "float", "bool"].iter().any(|kind| name.starts_with(kind.as_bytes()))
}

/// Collects the cells of a text table row by row, and checks that all rows are equally long.
pub struct Matrix<'s, 'a> {
    packer: MatrixPacker<'s, 'a>,
    /// The number of cells in the first row, once that row has ended.
    width: Option<u64>,
    /// The size of the parts that have ended, if the table comes in parts that lie side by side.
    earlier_parts: Size,
    states: FileStates,
    live: LiveValue,
}

/// What takes the cells of a table, which depends on the number of the rule's states.
enum MatrixPacker<'s, 'a> {
    TwoState(CellPacker<'s, 'a>),
    MultiState(StatePacker<'s, 'a>),
}

impl<'s, 'a> Matrix<'s, 'a> {
    /// Starts an empty table whose cells go to `sink`, with its first cell at 0,0.
    pub fn new(sink: &'s mut CellSink<'a>) -> Self {
        let states = sink.states(&Heading::default());
        let packer = if states.is_multi_state() {
            MatrixPacker::MultiState(StatePacker::new(sink, Point::default()))
        } else {
            MatrixPacker::TwoState(CellPacker::new(sink, Point::default()))
        };
        Self {
            packer,
            width: None,
            earlier_parts: Size::default(),
            states,
            live: LiveValue::default(),
        }
    }

    /// Returns the position that the next cell will have.
    fn position(&self) -> Point {
        match &self.packer {
            MatrixPacker::TwoState(packer) => packer.position(),
            MatrixPacker::MultiState(packer) => packer.position(),
        }
    }

    /// Returns the number of cells in the current row so far.
    pub fn column(&self) -> u64 {
        self.position().x as u64 - self.earlier_parts.width
    }

    /// Returns the size of the rows that have ended.
    pub fn size(&self) -> Size {
        Size::new(self.earlier_parts.width + self.width.unwrap_or(0), self.position().y as u64)
    }

    /// Consumes the field in the next `length` bytes, and adds it to the row as a cell.
    pub fn take_field(&mut self, scanner: &mut Scanner, length: usize) -> Result<()> {
        let field = &scanner.fill(length)?[..length];
        match (&mut self.packer, FieldValue::of(field)) {
            (MatrixPacker::TwoState(packer), FieldValue::Cell(value)) => {
                if let Some(alive) = self.live.is_alive(value.into()) {
                    scanner.consume(length);
                    return packer.write(alive.into(), 1);
                }
            }
            (MatrixPacker::TwoState(_), _) => {}
            (MatrixPacker::MultiState(packer), value) => {
                if let Some(state) = value.state_among(&self.states) {
                    scanner.consume(length);
                    return packer.run(1, state);
                }
            }
        }
        let field = field.trim_ascii().to_vec();
        Err(self.bad_field(scanner, &field))
    }

    /// Consumes any cells that come next as plain digits, each followed by `separator`. Most files
    /// hold little else, so this is the fast path.
    pub fn take_digits(&mut self, scanner: &mut Scanner, separator: u8) -> Result<()> {
        let text = scanner.fill(8)?;
        let taken = match &mut self.packer {
            MatrixPacker::TwoState(packer) => take_bits(text, separator, self.live, packer)?,
            MatrixPacker::MultiState(packer) => take_states(text, separator, &self.states, packer)?,
        };
        scanner.consume(taken);
        Ok(())
    }

    /// Returns the error for a `field` that stands where the next cell should be.
    pub fn bad_field(&self, scanner: &Scanner, field: &[u8]) -> Error {
        let position = self.position();
        let place = format!("row {}, column {}", position.y + 1, position.x + 1);
        let value = match FieldValue::of(field) {
            _ if field == b"..." => {
                return scanner.error(format_args!(
                    "\"...\" in {place} stands for cells that were not printed; save the array \
                     with numpy.save instead"
                ));
            }
            FieldValue::Empty => {
                return scanner.error(format_args!("no value in {place}; write 0 for a dead cell"));
            }
            FieldValue::Number(number) => number.to_string(),
            FieldValue::Cell(number) => number.to_string(),
            FieldValue::Text => quote(field),
        };
        self.states.refuse_value(&value, position, self.live, |reason| scanner.error(reason))
    }

    /// Moves to the next row. It fails if this row is not as long as the first.
    pub fn end_row(&mut self, scanner: &Scanner) -> Result<()> {
        let found = self.column();
        let row = self.position().y + 1;
        let expected = *self.width.get_or_insert(found);
        if found != expected {
            let values = if found == 1 { "value" } else { "values" };
            return Err(scanner.error(format_args!(
                "row {row} has {found} {values}, expected {expected} as in row 1"
            )));
        }
        self.move_to_row(row)
    }

    /// Goes back to the first row, to add columns at the right of those that have been read.
    pub fn start_more_columns(&mut self, scanner: &Scanner) -> Result<()> {
        self.check_height(scanner)?;
        self.earlier_parts = self.size();
        self.width = None;
        self.move_to_row(0)
    }

    /// Makes the start of `row`, in the current part, the position of the next cell.
    fn move_to_row(&mut self, row: i64) -> Result<()> {
        let start = Point::new(self.earlier_parts.width as i64, row);
        match &mut self.packer {
            MatrixPacker::TwoState(packer) => packer.move_to(start),
            MatrixPacker::MultiState(packer) => packer.move_to(start),
        }
    }

    /// Fails if the current part is not as high as the earlier ones.
    fn check_height(&self, scanner: &Scanner) -> Result<()> {
        let found = self.size().height;
        let Size { width, height } = self.earlier_parts;
        if width == 0 || found == height {
            return Ok(());
        }
        Err(scanner.error(format_args!(
            "the columns after the first {width} have {found} rows, expected {height}"
        )))
    }

    /// Returns the facts, besides the cells, of a board of the size that was read. It fails if
    /// there were no cells.
    pub fn finish(self, scanner: &Scanner) -> Result<Heading> {
        self.check_height(scanner)?;
        Heading::of_matrix(self.size(), scanner.name())
    }
}

/// Gives `packer` the digits 0 and 1 at the start of `text`, each followed by `separator`, four at
/// a time. Returns the number of bytes that it took.
#[inline]
fn take_bits(
    text: &[u8],
    separator: u8,
    live: LiveValue,
    packer: &mut CellPacker,
) -> Result<usize> {
    /// The lowest bit of each of four digits, when a separator follows every digit.
    const CELL_BITS: u64 = 0x0001_0001_0001_0001;
    // Multiplying by this number moves bits 0, 16, 32 and 48 to bits 48 to 51.
    const GATHER: u64 = 1 << 48 | 1 << 33 | 1 << 18 | 1 << 3;
    let dead = u64::from(u16::from_le_bytes([b'0', separator])) * CELL_BITS;
    // The first live cell is left to `take_field`, which notes its value.
    let allowed = if live.get() == Some(1) { CELL_BITS } else { 0 };
    let mut taken = 0;
    for eight in text.as_chunks().0 {
        let cells = u64::from_le_bytes(*eight) ^ dead;
        if cells & !allowed != 0 {
            break;
        }
        packer.write(cells.wrapping_mul(GATHER) >> 48, 4)?;
        taken += 8;
    }
    Ok(taken)
}

/// Gives `packer` the numbers at the start of `text` that are among `states`, each followed by
/// `separator`. Returns the number of bytes that it took.
fn take_states(
    text: &[u8],
    separator: u8,
    states: &FileStates,
    packer: &mut StatePacker,
) -> Result<usize> {
    let mut taken = 0;
    let mut number = 0;
    for (at, &byte) in text.iter().enumerate() {
        if byte.is_ascii_digit() && number <= u8::MAX.into() {
            number = number * 10 + u64::from(byte - b'0');
            continue;
        }
        let ends_number = byte == separator && at > taken;
        let Some(state) = states.get(number).filter(|_| ends_number) else { break };
        packer.run(1, state)?;
        number = 0;
        taken = at + 1;
    }
    Ok(taken)
}
