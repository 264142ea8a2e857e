//! The header of a `.npy` file, which holds a Python dictionary.

use byteorder::{ByteOrder, LittleEndian};

use super::MAGIC;
use super::item::Item;
use crate::cells::{Point, Size, StackShape};
use crate::error::Result;
use crate::formats::import::{Scanner, parse, quote};

/// The longest header that is read. NumPy itself refuses headers a sixth as long.
const MAX_HEADER_BYTES: usize = 1 << 16;

/// What the header says of the array.
pub struct ArrayHeader {
    /// The size of the board, or of each board of a stack.
    pub size: Size,
    /// The length of each of the array's axes.
    pub axes: Vec<u64>,
    /// The number of boards, if the array has more than two axes and can be read as a stack.
    boards: Option<u64>,
    /// The type of the array's items.
    pub item: Item,
    /// Whether the items are stored column by column, which NumPy calls Fortran order.
    pub is_by_column: bool,
}

impl ArrayHeader {
    /// Reads the header, and leaves the input at the first item.
    pub fn read(scanner: &mut Scanner) -> Result<Self> {
        const TRUNCATED: &str = "truncated: it ends inside the .npy header";
        if !scanner.eat(MAGIC)? {
            return Err(scanner.file_error("not a .npy file: its first bytes are wrong"));
        }
        // Two bytes give the version. The header's length follows in two bytes, or from version 2
        // in four.
        let (prefix, length) = match scanner.fill(6)? {
            [1, _, rest @ ..] if rest.len() >= 2 => (4, LittleEndian::read_u16(rest).into()),
            [2 | 3, _, rest @ ..] if rest.len() >= 4 => (6, LittleEndian::read_u32(rest) as usize),
            [version @ (0 | 4..), ..] => {
                let reason = format!(".npy version {version} is not supported, only 1 to 3");
                return Err(scanner.file_error(reason));
            }
            _ => return Err(scanner.file_error(TRUNCATED)),
        };
        if length > MAX_HEADER_BYTES {
            return Err(scanner.file_error(format_args!(
                "its header of {length} bytes is too long: the limit is {MAX_HEADER_BYTES}"
            )));
        }
        scanner.consume(prefix);
        let header = scanner.fill(length)?.get(..length).map_or(Err(TRUNCATED.into()), Self::parse);
        let header = header.map_err(|reason| scanner.file_error(reason))?;
        scanner.consume(length);
        Ok(header)
    }

    /// Describes an array of `uint8` that holds one board of `size`, row by row.
    pub fn of_unsigned_bytes(size: Size) -> Self {
        let axes = vec![size.height, size.width];
        Self { size, axes, boards: None, item: Item::UNSIGNED_BYTE, is_by_column: false }
    }

    /// Returns the shape of the array if it is a stack of boards. An array of shape (1, H, W) is a
    /// stack of one, and can also be read as that board.
    pub fn stack_shape(&self) -> Option<StackShape> {
        self.boards.map(|boards| StackShape::new(boards, self.size))
    }

    /// Returns the size of one board as it is stored, which is transposed in Fortran order.
    pub fn stored_size(&self) -> Size {
        if self.is_by_column { Size::new(self.size.height, self.size.width) } else { self.size }
    }

    /// Returns the place on the board of the item that has the place `stored` among the stored
    /// rows.
    pub fn place_of(&self, stored: Point) -> Point {
        if self.is_by_column { Point::new(stored.y, stored.x) } else { stored }
    }

    /// Returns the number of bytes that the items of one board take.
    pub fn bytes(&self) -> u128 {
        u128::from(self.size.width) * u128::from(self.size.height) * self.item.bytes as u128
    }

    /// Parses the header's Python dictionary. The error gives the reason in words.
    fn parse(dictionary: &[u8]) -> Result<Self, String> {
        let unreadable = |key: &str| format!("its header has no readable '{key}'");
        let value = |key| value_of(key, dictionary).ok_or_else(|| unreadable(key));
        let item = match value("descr")? {
            [b'[', ..] => return Err("record arrays are not supported; save one field".into()),
            [mark @ (b'\'' | b'"'), rest @ ..] => {
                let name = rest.split(|byte| byte == mark).next().unwrap_or_default();
                Item::named(name).ok_or_else(|| {
                    let kind = if name.contains(&b'O') { "object (pickle) " } else { "" };
                    format!(
                        "the {kind}type {} is not supported; save array.astype('uint8')",
                        quote(name)
                    )
                })?
            }
            _ => return Err(unreadable("descr")),
        };
        let is_by_column = match value("fortran_order")? {
            order if order.starts_with(b"True") => true,
            order if order.starts_with(b"False") => false,
            _ => return Err(unreadable("fortran_order")),
        };
        let axes = parse_shape(value("shape")?).ok_or_else(|| unreadable("shape"))?;
        let (boards, size) = boards_and_size(&axes).ok_or_else(|| {
            let dimensions = if axes.len() == 1 { "dimension" } else { "dimensions" };
            format!(
                "the array has {} {dimensions}, expected 2: rows and columns, or 3 for a stack of \
                 boards",
                axes.len()
            )
        })?;
        Ok(Self { size, axes, boards, item, is_by_column })
    }
}

/// Returns the number of boards, if an array with these `axes` is a stack, and the size of a board.
/// Axes of length 1 after the first are dropped, from the last on, while more than two are left.
fn boards_and_size(axes: &[u64]) -> Option<(Option<u64>, Size)> {
    /// NumPy allows no more axes than this.
    const MOST_AXES: usize = 64;
    if axes.len() > MOST_AXES {
        return None;
    }
    let mut axes = axes.to_vec();
    // A first axis of 0 or 1 can only count boards, so two more must be left.
    let fewest = if axes.first().is_some_and(|&first| first <= 1) { 3 } else { 2 };
    while axes.len() > fewest
        && let Some(at) = axes[1..].iter().rposition(|&length| length == 1)
    {
        axes.remove(at + 1);
    }
    match axes[..] {
        [rows, columns] => Some((None, Size::new(columns, rows))),
        [boards, rows, columns] | [1, boards, rows, columns] => {
            Some((Some(boards), Size::new(columns, rows)))
        }
        _ => None,
    }
}

/// Finds `key` in a Python dictionary, and returns the text from the start of its value to the end
/// of the dictionary.
fn value_of<'a>(key: &str, dictionary: &'a [u8]) -> Option<&'a [u8]> {
    (0..dictionary.len()).find_map(|at| {
        let [mark @ (b'\'' | b'"'), rest @ ..] = &dictionary[at..] else { return None };
        let rest = rest.strip_prefix(key.as_bytes())?.strip_prefix(&[*mark])?;
        Some(rest.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start())
    })
}

/// Parses the lengths of an array's axes from `(3, 5)`, or from Python 2's `(3L, 5L)`.
fn parse_shape(text: &[u8]) -> Option<Vec<u64>> {
    let inside = text.strip_prefix(b"(")?;
    let inside = &inside[..inside.iter().position(|&byte| byte == b')')?];
    let sides = inside.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
    let side = |digits: &[u8]| parse(digits.strip_suffix(b"L").unwrap_or(digits));
    sides.filter(|digits| !digits.is_empty()).map(side).collect()
}
