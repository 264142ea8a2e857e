//! Little-endian fields, one after another, as every record in a board file is made of.

use super::checksum;
use crate::cells::{Rect, bits};

/// Builds a record.
#[derive(Default)]
pub struct FieldWriter(pub Vec<u8>);

impl FieldWriter {
    fn unsigned(&mut self, value: u64, bytes: usize) -> &mut Self {
        self.bytes(&value.to_le_bytes()[..bytes])
    }

    pub fn u8(&mut self, value: u8) -> &mut Self {
        self.unsigned(value.into(), 1)
    }

    pub fn u16(&mut self, value: u16) -> &mut Self {
        self.unsigned(value.into(), 2)
    }

    pub fn u32(&mut self, value: u32) -> &mut Self {
        self.unsigned(value.into(), 4)
    }

    pub fn u64(&mut self, value: u64) -> &mut Self {
        self.unsigned(value, 8)
    }

    pub fn i64(&mut self, value: i64) -> &mut Self {
        self.u64(value.cast_unsigned())
    }

    pub fn rect(&mut self, rect: Rect) -> &mut Self {
        self.i64(rect.x).i64(rect.y).u64(rect.width).u64(rect.height)
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    /// Ends the record with the checksum of all that is in it.
    pub fn seal(mut self) -> Vec<u8> {
        self.u32(crc32fast::hash(&self.0));
        self.0
    }
}

/// Takes a record apart. Past its end every field is zero, and [`is_overrun`](Self::is_overrun).
pub struct FieldReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> FieldReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn is_at_end(&self) -> bool {
        self.position >= self.bytes.len()
    }

    pub fn is_overrun(&self) -> bool {
        self.position > self.bytes.len()
    }

    pub fn bytes(&mut self, length: usize) -> &'a [u8] {
        self.position += length;
        self.bytes.get(self.position - length..self.position).unwrap_or_default()
    }

    fn unsigned(&mut self, bytes: usize) -> u64 {
        bits::word_at(self.bytes(bytes), 0)
    }

    pub fn u8(&mut self) -> u8 {
        self.unsigned(1) as u8
    }

    pub fn u16(&mut self) -> u16 {
        self.unsigned(2) as u16
    }

    pub fn u32(&mut self) -> u32 {
        self.unsigned(4) as u32
    }

    pub fn u64(&mut self) -> u64 {
        self.unsigned(8)
    }

    pub fn i64(&mut self) -> i64 {
        self.u64().cast_signed()
    }

    pub fn rect(&mut self) -> Rect {
        Rect::new(self.i64(), self.i64(), self.u64(), self.u64())
    }

    /// Whether the next field is the checksum of all that was read before it.
    pub fn seal_is_intact(mut self) -> bool {
        let (sealed, seal) = (self.bytes.get(..self.position), self.u32());
        sealed.is_some_and(|sealed| checksum::matches(sealed, seal)) && !self.is_overrun()
    }
}
