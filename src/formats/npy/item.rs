//! The types that an array's items can have.

use byteorder::{BigEndian, ByteOrder, LittleEndian};
use half::f16;

use crate::formats::import::{LiveValue, pack_bytes};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Any byte but 0 is true. Pillow writes 255.
    Boolean,
    Unsigned,
    Signed,
    Float,
}

/// How one cell is stored.
#[derive(Clone, Copy)]
pub struct Item {
    pub bytes: usize,
    kind: Kind,
    is_big_endian: bool,
}

impl Item {
    /// Reads a name such as `|b1` or `<f8`.
    pub fn named(name: &[u8]) -> Option<Self> {
        let (is_big_endian, name) = match name {
            [order @ (b'<' | b'>' | b'|' | b'='), rest @ ..] => (*order == b'>', rest),
            _ => (false, name),
        };
        let (kind, digit) = match *name {
            [b'?'] | [b'b', b'1'] => (Kind::Boolean, b'1'),
            [b'u', digit @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Unsigned, digit),
            [b'i', digit @ (b'1' | b'2' | b'4' | b'8')] => (Kind::Signed, digit),
            [b'f', digit @ (b'2' | b'4' | b'8')] => (Kind::Float, digit),
            _ => return None,
        };
        Some(Self { bytes: usize::from(digit - b'0'), kind, is_big_endian })
    }

    /// Packs up to 64 items. The error is the index and value of one that is no cell.
    pub fn pack(&self, items: &[u8], live: &mut LiveValue) -> Result<u64, (usize, String)> {
        match self.bytes {
            1 if self.kind == Kind::Boolean => Ok(pack_bytes(items, 1).unwrap_or_else(|| {
                items.iter().rfold(0, |cells, &byte| cells << 1 | u64::from(byte != 0))
            })),
            1 => match live.get().and_then(|alive| pack_bytes(items, alive as u8)) {
                Some(cells) => Ok(cells),
                None => self.pack_sized::<1>(items, live),
            },
            2 => self.pack_sized::<2>(items, live),
            4 => self.pack_sized::<4>(items, live),
            _ => self.pack_sized::<8>(items, live),
        }
    }

    fn pack_sized<const N: usize>(
        &self,
        items: &[u8],
        live: &mut LiveValue,
    ) -> Result<u64, (usize, String)> {
        // The sign of a float may be set, because -0.0 is a zero too.
        let magnitude = if self.kind == Kind::Float { !(1 << (N * 8 - 1)) } else { u64::MAX };
        let (mut cells, mut known) = (0, 0);
        for (index, item) in items.as_chunks::<N>().0.iter().enumerate() {
            let bits = if self.is_big_endian {
                BigEndian::read_uint(item, N)
            } else {
                LittleEndian::read_uint(item, N)
            };
            // One test, which nearly every item passes; a test for 0 first would be a coin toss.
            if (bits ^ known).min(bits & magnitude) != 0 {
                if !live.accepts_float(self.value(bits)) {
                    return Err((index, self.show(bits)));
                }
                known = bits;
            }
            cells |= u64::from(bits & magnitude != 0) << index;
        }
        Ok(cells)
    }

    fn value(&self, bits: u64) -> f64 {
        match (self.kind, self.bytes) {
            (Kind::Boolean | Kind::Unsigned, _) => bits as f64,
            (Kind::Signed, _) => self.signed(bits) as f64,
            (Kind::Float, 2) => f16::from_bits(bits as u16).into(),
            (Kind::Float, 4) => f32::from_bits(bits as u32).into(),
            (Kind::Float, _) => f64::from_bits(bits),
        }
    }

    /// With no more digits than the item has, and no fewer.
    fn show(&self, bits: u64) -> String {
        match (self.kind, self.bytes) {
            (Kind::Boolean | Kind::Unsigned, _) => bits.to_string(),
            (Kind::Signed, _) => self.signed(bits).to_string(),
            (Kind::Float, 8) => self.value(bits).to_string(),
            (Kind::Float, _) => (self.value(bits) as f32).to_string(),
        }
    }

    fn signed(&self, bits: u64) -> i64 {
        let unused = 64 - self.bytes * 8;
        (bits << unused) as i64 >> unused
    }
}
