//! What the readers of JSON and of delimited text share: values, and rows of equal length.

use super::{Heading, Pen, Scanner, Sink, parse, quote};
use crate::error::{Error, Result};
use crate::geometry::{Point, Size};

/// What one field of a matrix holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// 0 or 1, however it is spelled.
    Cell(bool),
    /// Any other number.
    Number(f64),
    Empty,
    Text,
}

impl Value {
    /// Reads `1`, `1.0`, `1,0`, `1.000e+00`, `"1"` and `TRUE` alike.
    pub fn of(field: &[u8]) -> Self {
        let field = match field.trim_ascii() {
            [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
            bare => bare,
        };
        let with_decimal_comma = || {
            let field = str::from_utf8(field).ok()?;
            field.replacen(',', ".", 1).parse().ok()
        };
        match field {
            [] => Self::Empty,
            [digit @ (b'0' | b'1')] => Self::Cell(*digit == b'1'),
            _ if field.eq_ignore_ascii_case(b"true") => Self::Cell(true),
            _ if field.eq_ignore_ascii_case(b"false") => Self::Cell(false),
            _ => match parse::<f64>(field).or_else(with_decimal_comma) {
                Some(number) if number == 0.0 || number == 1.0 => Self::Cell(number == 1.0),
                Some(number) => Self::Number(number),
                None => Self::Text,
            },
        }
    }
}

/// A matrix that is being read, row by row.
pub struct Matrix<'s, 'a> {
    pen: Pen<'s, 'a>,
    /// That of the first row.
    width: Option<u64>,
}

impl<'s, 'a> Matrix<'s, 'a> {
    pub fn new(sink: &'s mut Sink<'a>) -> Self {
        Self { pen: Pen::new(sink, Point::default()), width: None }
    }

    /// The number of cells in the current row so far.
    pub fn column(&self) -> u64 {
        self.pen.position().x as u64
    }

    /// Adds the field that takes up the next `length` bytes.
    pub fn take_field(&mut self, scanner: &mut Scanner, length: usize) -> Result<()> {
        let field = &scanner.fill(length)?[..length];
        let Value::Cell(alive) = Value::of(field) else {
            let field = field.trim_ascii().to_vec();
            return Err(self.bad_field(scanner, &field));
        };
        scanner.consume(length);
        self.pen.write(alive.into(), 1)
    }

    /// Adds any lone digits that come next, each followed by `separator`, four at a time. Most
    /// files hold little else. Says whether there were any.
    pub fn take_digits(&mut self, scanner: &mut Scanner, separator: u8) -> Result<bool> {
        const CELL_BITS: u64 = 0x0001_0001_0001_0001;
        // Moves bits 0, 16, 32 and 48 to bits 48 to 51.
        const GATHER: u64 = 1 << 48 | 1 << 33 | 1 << 18 | 1 << 3;
        let dead = u64::from(u16::from_le_bytes([b'0', separator])) * CELL_BITS;
        let mut taken = 0;
        for eight in scanner.fill(8)?.as_chunks().0 {
            let cells = u64::from_le_bytes(*eight) ^ dead;
            if cells & !CELL_BITS != 0 {
                break;
            }
            self.pen.write(cells.wrapping_mul(GATHER) >> 48, 4)?;
            taken += 8;
        }
        scanner.consume(taken);
        Ok(taken > 0)
    }

    /// The error for the next cell, which is `field`.
    pub fn bad_field(&self, scanner: &Scanner, field: &[u8]) -> Error {
        let Point { x, y } = self.pen.position();
        let place = format!("row {}, column {}", y + 1, x + 1);
        scanner.error(match Value::of(field) {
            _ if field == b"..." => format!(
                "\"...\" in {place} stands for cells that were not printed; save the array with \
                 numpy.save instead"
            ),
            Value::Empty => format!("no value in {place}; write 0 for a dead cell"),
            Value::Number(number) => format!("value {number} in {place}: expected 0 or 1"),
            _ => format!("value {} in {place}: expected 0 or 1", quote(field)),
        })
    }

    pub fn end_row(&mut self, scanner: &Scanner) -> Result<()> {
        let (found, row) = (self.column(), self.pen.position().y + 1);
        let expected = *self.width.get_or_insert(found);
        if found != expected {
            let values = if found == 1 { "value" } else { "values" };
            return Err(scanner.error(format_args!(
                "row {row} has {found} {values}, expected {expected} as in row 1"
            )));
        }
        self.pen.move_to(Point::new(0, row))
    }

    pub fn finish(self, scanner: &Scanner) -> Result<Heading> {
        let size = Size::new(self.width.unwrap_or(0), self.pen.position().y as u64);
        Heading::of_matrix(size, scanner)
    }
}
