//! Writing and reading little-endian fields, one after another. Every record in a board file is
//! made of such fields.

use super::checksum;
use crate::cells::Rect;
use byteorder::{ByteOrder, LittleEndian};

/// Builds a record of the board file. Each method that is named after a type appends one
/// little-endian value of that type.
#[derive(Default)]
pub struct FieldWriter(pub Vec<u8>);

impl FieldWriter {
    pub fn u8(&mut self, value: u8) -> &mut Self {
        self.bytes(&[value])
    }

    pub fn u16(&mut self, value: u16) -> &mut Self {
        let mut bytes = [0; 2];
        LittleEndian::write_u16(&mut bytes, value);
        self.bytes(&bytes)
    }

    pub fn u32(&mut self, value: u32) -> &mut Self {
        let mut bytes = [0; 4];
        LittleEndian::write_u32(&mut bytes, value);
        self.bytes(&bytes)
    }

    pub fn u64(&mut self, value: u64) -> &mut Self {
        let mut bytes = [0; 8];
        LittleEndian::write_u64(&mut bytes, value);
        self.bytes(&bytes)
    }

    pub fn i64(&mut self, value: i64) -> &mut Self {
        self.u64(value.cast_unsigned())
    }

    /// Appends a rectangle as its x, y, width and height.
    pub fn rect(&mut self, rect: Rect) -> &mut Self {
        self.i64(rect.x).i64(rect.y).u64(rect.width).u64(rect.height)
    }

    /// Appends `bytes` as they are, with no length before them.
    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend(bytes);
        self
    }

    /// Appends a byte that says whether there is a `value`, and then the value if there is one.
    pub fn optional<T>(&mut self, value: &Option<T>, encode: impl FnOnce(&T, &mut Self)) {
        self.u8(value.is_some().into());
        if let Some(value) = value {
            encode(value, self);
        }
    }

    /// Appends the checksum of the record so far, its *seal*, and returns the record's bytes.
    pub fn seal(mut self) -> Vec<u8> {
        self.u32(crc32fast::hash(&self.0));
        self.0
    }
}

/// Reads the fields of a record in order. A field past the end reads as zero, so a caller can read
/// them all and then check [`is_overrun`](Self::is_overrun) once.
pub struct FieldReader<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> FieldReader<'a> {
    /// Starts reading at the first field of the record in `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// Returns whether the record has no more bytes to read.
    pub fn is_at_end(&self) -> bool {
        self.position >= self.bytes.len()
    }

    /// Returns whether any field was read past the end of the record.
    pub fn is_overrun(&self) -> bool {
        self.position > self.bytes.len()
    }

    /// Reads the next `length` bytes. The result is empty if the record ends before they do.
    pub fn bytes(&mut self, length: usize) -> &'a [u8] {
        self.position += length;
        self.bytes.get(self.position - length..self.position).unwrap_or_default()
    }

    /// Takes the next `N` bytes, or gives zeros if the record ends before they do.
    fn array<const N: usize>(&mut self) -> [u8; N] {
        self.bytes(N).try_into().unwrap_or([0; N])
    }

    pub fn u8(&mut self) -> u8 {
        self.array::<1>()[0]
    }

    pub fn u16(&mut self) -> u16 {
        LittleEndian::read_u16(&self.array::<2>())
    }

    pub fn u32(&mut self) -> u32 {
        LittleEndian::read_u32(&self.array::<4>())
    }

    pub fn u64(&mut self) -> u64 {
        LittleEndian::read_u64(&self.array::<8>())
    }

    pub fn i64(&mut self) -> i64 {
        self.u64().cast_signed()
    }

    /// Reads a rectangle that is stored as its x, y, width and height.
    pub fn rect(&mut self) -> Rect {
        Rect::new(self.i64(), self.i64(), self.u64(), self.u64())
    }

    /// Reads what [`FieldWriter::optional`] writes. The outer option is `None` if there is a value
    /// and `decode` refuses it.
    pub fn optional<T>(
        &mut self,
        decode: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<Option<T>> {
        if self.u8() == 0 { Some(None) } else { decode(self).map(Some) }
    }

    /// Checks a record for damage. Returns whether the next field, the record's *seal*, is the
    /// checksum of all that was read before it.
    pub fn seal_is_intact(mut self) -> bool {
        let sealed = self.bytes.get(..self.position);
        let seal = self.u32();
        sealed.is_some_and(|sealed| checksum::matches(sealed, seal)) && !self.is_overrun()
    }
}
