//! UTF-16 text, as Windows writes it, turned into the UTF-8 that the readers expect.

use std::io::{self, BufRead, BufReader, Read};

/// The order of the two bytes in each unit.
#[derive(Clone, Copy)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The order of a text that starts with `start`, if it is UTF-16. Without a byte order mark,
    /// the zero halves of ASCII characters give it away.
    pub fn detect(start: &[u8]) -> Option<Self> {
        match start {
            [0xFF, 0xFE, 0, 0, ..] => None,
            [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => Some(Self::Little),
            [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => Some(Self::Big),
            _ => None,
        }
    }
}

/// A stream of UTF-16 that reads as UTF-8. Only comments can hold characters beyond the basic
/// plane, so surrogates simply become replacement characters.
pub struct Utf16<R> {
    units: BufReader<R>,
    order: ByteOrder,
    decoded: io::Cursor<String>,
    /// The first byte of a unit whose second has not come yet.
    half: Option<u8>,
}

impl<R: Read> Utf16<R> {
    pub fn new(units: R, order: ByteOrder) -> Self {
        Self { units: BufReader::new(units), order, decoded: io::Cursor::default(), half: None }
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.decoded.fill_buf()?.is_empty() {
            let bytes = self.units.fill_buf()?;
            if bytes.is_empty() {
                return Ok(0);
            }
            let mut text = String::with_capacity(bytes.len());
            for &byte in bytes {
                let unit = match (self.half.take(), self.order) {
                    (Some(first), ByteOrder::Little) => u16::from_le_bytes([first, byte]),
                    (Some(first), ByteOrder::Big) => u16::from_be_bytes([first, byte]),
                    (None, _) => {
                        self.half = Some(byte);
                        continue;
                    }
                };
                text.push(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER));
            }
            let count = bytes.len();
            self.units.consume(count);
            self.decoded = io::Cursor::new(text);
        }
        self.decoded.read(buffer)
    }
}
