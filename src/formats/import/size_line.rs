//! The size that puzzle sites and coursework put above a table or a picture.

use super::{Scanner, parse};
use crate::cells::Size;
use crate::error::Result;

/// One or two sides of a board. Files give the width and the height in either order, and one side
/// for a square, so the size serves only as a check.
#[derive(Clone, Copy)]
pub struct SizeLine {
    first: u64,
    second: Option<u64>,
}

impl SizeLine {
    /// Parses a line such as `18 13`, `18,13`, `18x13` or `18`.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let text = str::from_utf8(line).ok()?.split(" #").next()?;
        if text.trim_start().starts_with(['x', 'X']) {
            return None;
        }
        let fields = text.split([' ', '\t', ',', ';', '"', 'x', 'X', '×']);
        let mut sides = fields.filter(|field| !field.is_empty()).map(|field| {
            let is_plain = field.starts_with(|first| matches!(first, '1'..='9'));
            if is_plain { parse::<u64>(field.as_bytes()) } else { None }
        });
        match (sides.next()??, sides.next(), sides.next()) {
            (first, None, _) => Some(Self { first, second: None }),
            (first, Some(second @ Some(_)), None) => Some(Self { first, second }),
            _ => None,
        }
    }

    /// Joins two lines that each give one side.
    pub fn followed_by(self, next: Self) -> Option<Self> {
        let has_one_each = self.second.is_none() && next.second.is_none();
        has_one_each.then_some(Self { first: self.first, second: Some(next.first) })
    }

    /// Returns whether either side is `length`.
    pub fn has_side(self, length: u64) -> bool {
        self.first == length || self.second == Some(length)
    }

    /// Returns whether the line describes a board of `size`.
    pub fn matches(self, Size { width, height }: Size) -> bool {
        let sides = (self.first, self.second.unwrap_or(self.first));
        sides == (width, height) || sides == (height, width)
    }

    /// Fails unless the line describes a board of `size`.
    pub fn check(self, size: Size, scanner: &Scanner) -> Result<()> {
        if self.matches(size) {
            return Ok(());
        }
        Err(scanner.file_error(format_args!(
            "its size line states {}x{}, but the rows below it make {size}; start that line with \
             # if it is not the size",
            self.first,
            self.second.unwrap_or(self.first)
        )))
    }
}
