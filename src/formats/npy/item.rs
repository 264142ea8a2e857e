//! The types that an array's items can have.

use std::ops::BitAnd;

use bytemuck::Pod;
use byteorder::{BigEndian, ByteOrder, LittleEndian};
use half::f16;

use crate::formats::import::{FileStates, LiveValue, pack_bytes};
use crate::kernel::accelerated;

/// The kind of number that an array holds.
#[derive(Clone, Copy, PartialEq)]
enum NumberKind {
    /// A boolean, for which any byte but 0 is true. Pillow writes 255.
    Boolean,
    Unsigned,
    Signed,
    Float,
}

/// The type of an array's items, each of which is one cell.
#[derive(Clone, Copy)]
pub struct Item {
    /// The size of an item: 1, 2, 4 or 8 bytes.
    pub bytes: usize,
    kind: NumberKind,
    is_big_endian: bool,
}

impl Item {
    /// NumPy's `uint8`.
    pub const UNSIGNED_BYTE: Self =
        Self { bytes: 1, kind: NumberKind::Unsigned, is_big_endian: false };

    /// Parses NumPy's name for a type, such as `|b1` or `<f8`. Returns `None` if the type is not
    /// supported.
    pub fn named(name: &[u8]) -> Option<Self> {
        let (is_big_endian, name) = match name {
            [order @ (b'<' | b'>' | b'|' | b'='), rest @ ..] => (*order == b'>', rest),
            _ => (false, name),
        };
        let (kind, digit) = match *name {
            [b'?'] | [b'b', b'1'] => (NumberKind::Boolean, b'1'),
            [b'u', digit @ (b'1' | b'2' | b'4' | b'8')] => (NumberKind::Unsigned, digit),
            [b'i', digit @ (b'1' | b'2' | b'4' | b'8')] => (NumberKind::Signed, digit),
            [b'f', digit @ (b'2' | b'4' | b'8')] => (NumberKind::Float, digit),
            _ => return None,
        };
        Some(Self { bytes: usize::from(digit - b'0'), kind, is_big_endian })
    }

    /// Returns whether the items are booleans, of which every value is a cell.
    pub fn is_boolean(&self) -> bool {
        self.kind == NumberKind::Boolean
    }

    /// Packs any number of items into the start of `packed`, which must have room for whole words.
    /// The cells and any error are those that [`pack`](Self::pack) gives, but come sooner.
    pub fn pack_all(
        &self,
        items: &[u8],
        live: &mut LiveValue,
        packed: &mut [u8],
    ) -> Result<(), (usize, String)> {
        let words = &mut packed.as_chunks_mut().0[..items.len().div_ceil(64 * self.bytes)];
        // This is the bytes of a live item, once `pack` has accepted one.
        let mut live_item = &[0; 8][..self.bytes];
        let mut done = 0;
        loop {
            let rest = &items[done * 64 * self.bytes..];
            done += match self.bytes {
                1 => self.pack_alike::<u8>(rest, live_item, &mut words[done..]),
                2 => self.pack_alike::<u16>(rest, live_item, &mut words[done..]),
                4 => self.pack_alike::<u32>(rest, live_item, &mut words[done..]),
                _ => self.pack_alike::<u64>(rest, live_item, &mut words[done..]),
            };
            // What remains starts with the first live item, a wrong one, or fewer than 64.
            let Some(next) = items[done * 64 * self.bytes..].chunks(64 * self.bytes).next() else {
                return Ok(());
            };
            let cells = self.pack(next, live).map_err(|(at, value)| (done * 64 + at, value))?;
            if cells != 0 {
                live_item = &next[cells.trailing_zeros() as usize * self.bytes..][..self.bytes];
            }
            words[done] = cells.to_le_bytes();
            done += 1;
            if done == words.len() {
                return Ok(());
            }
        }
    }

    /// Packs 64 items at a time into `words`, for as long as each is zero or has the bytes of
    /// `live_item`. Returns the number of words that were filled. `T` is an integer of an item's
    /// size. Only its bits are compared, so the compiler can use vectors for any type and byte
    /// order.
    fn pack_alike<T>(&self, items: &[u8], live_item: &[u8], words: &mut [[u8; 8]]) -> usize
    where
        T: Pod + PartialEq + BitAnd<Output = T>,
    {
        // The sign of a float may be set, because -0.0 is a zero too.
        let mut magnitude = [u8::MAX; 8];
        if self.kind == NumberKind::Float {
            magnitude[if self.is_big_endian { 0 } else { self.bytes - 1 }] = 0x7F;
        }
        let magnitude: T = bytemuck::pod_read_unaligned(&magnitude[..self.bytes]);
        let live_item: T = bytemuck::pod_read_unaligned(live_item);
        let is_boolean = self.is_boolean();
        accelerated(
            #[inline(always)]
            || {
                let mut done = 0;
                for (word, items) in words.iter_mut().zip(items.chunks_exact(64 * size_of::<T>())) {
                    let items: [T; 64] = bytemuck::pod_read_unaligned(items);
                    let mut cells = [0; 64];
                    let mut has_others = false;
                    for (cell, item) in cells.iter_mut().zip(items) {
                        let is_alive = item & magnitude != T::zeroed();
                        has_others |= is_alive & (item != live_item);
                        *cell = u8::from(is_alive);
                    }
                    if has_others && !is_boolean {
                        break;
                    }
                    *word = pack_bytes(&cells, 1).unwrap_or_default().to_le_bytes();
                    done += 1;
                }
                done
            },
        )
    }

    /// Packs up to 64 items into a word, at a bit per cell. If an item is not a cell, the error has
    /// its index and its value as text.
    pub fn pack(&self, items: &[u8], live: &mut LiveValue) -> Result<u64, (usize, String)> {
        match self.bytes {
            1 if self.kind == NumberKind::Boolean => {
                Ok(pack_bytes(items, 1).unwrap_or_else(|| {
                    items.iter().rfold(0, |cells, &byte| cells << 1 | u64::from(byte != 0))
                }))
            }
            1 => match live.get().and_then(|alive| pack_bytes(items, alive as u8)) {
                Some(cells) => Ok(cells),
                None => self.pack_sized::<1>(items, live),
            },
            2 => self.pack_sized::<2>(items, live),
            4 => self.pack_sized::<4>(items, live),
            _ => self.pack_sized::<8>(items, live),
        }
    }

    /// Does the work of [`pack`](Self::pack) for items of `N` bytes, one item at a time.
    fn pack_sized<const N: usize>(
        &self,
        items: &[u8],
        live: &mut LiveValue,
    ) -> Result<u64, (usize, String)> {
        // The sign of a float may be set, because -0.0 is a zero too.
        let magnitude = if self.kind == NumberKind::Float { !(1 << (N * 8 - 1)) } else { u64::MAX };
        let mut cells = 0;
        let mut live_bits = 0;
        for (index, item) in items.as_chunks::<N>().0.iter().enumerate() {
            let bits = self.bits_of(item);
            // This one test passes any item that is zero or equals the last live item. Separate
            // tests for the two would be branches that the processor cannot predict.
            if (bits ^ live_bits).min(bits & magnitude) != 0 {
                if !live.accepts_float(self.value(bits)) {
                    return Err((index, self.show(bits)));
                }
                live_bits = bits;
            }
            cells |= u64::from(bits & magnitude != 0) << index;
        }
        Ok(cells)
    }

    /// Fills `cells` with the state of each of `items`. If an item is not among `states`, the error
    /// has its index and its value as text.
    pub fn to_states(
        self,
        items: &[u8],
        states: &FileStates,
        cells: &mut [u8],
    ) -> Result<(), (usize, String)> {
        let is_valid = || states.get(items.iter().copied().max().unwrap_or(0).into()).is_some();
        match (self.kind, self.bytes) {
            (NumberKind::Boolean, _) => {
                cells.iter_mut().zip(items).for_each(|(cell, &byte)| *cell = u8::from(byte != 0));
            }
            (NumberKind::Unsigned, 1) if is_valid() => cells.copy_from_slice(items),
            (_, 1) => self.to_states_sized::<1>(items, states, cells)?,
            (_, 2) => self.to_states_sized::<2>(items, states, cells)?,
            (_, 4) => self.to_states_sized::<4>(items, states, cells)?,
            _ => self.to_states_sized::<8>(items, states, cells)?,
        }
        Ok(())
    }

    /// Does the work of [`to_states`](Self::to_states) for items of `N` bytes, one item at a time.
    fn to_states_sized<const N: usize>(
        self,
        items: &[u8],
        states: &FileStates,
        cells: &mut [u8],
    ) -> Result<(), (usize, String)> {
        for (index, (cell, item)) in cells.iter_mut().zip(items.as_chunks::<N>().0).enumerate() {
            let bits = self.bits_of(item);
            let state = match self.kind {
                NumberKind::Boolean | NumberKind::Unsigned => states.get(bits),
                NumberKind::Signed => states.get(self.signed(bits) as u64),
                NumberKind::Float => states.get_float(self.value(bits)),
            };
            *cell = state.ok_or_else(|| (index, self.show(bits)))?;
        }
        Ok(())
    }

    /// Returns the bits of an item of `N` bytes, in the array's byte order.
    #[inline(always)]
    fn bits_of<const N: usize>(&self, item: &[u8; N]) -> u64 {
        if self.is_big_endian {
            BigEndian::read_uint(item, N)
        } else {
            LittleEndian::read_uint(item, N)
        }
    }

    /// Returns the number that an item's `bits` stand for.
    fn value(&self, bits: u64) -> f64 {
        match (self.kind, self.bytes) {
            (NumberKind::Boolean | NumberKind::Unsigned, _) => bits as f64,
            (NumberKind::Signed, _) => self.signed(bits) as f64,
            (NumberKind::Float, 2) => f16::from_bits(bits as u16).into(),
            (NumberKind::Float, 4) => f32::from_bits(bits as u32).into(),
            (NumberKind::Float, _) => f64::from_bits(bits),
        }
    }

    /// Formats an item's value for a message, with exactly the precision that its type has.
    fn show(&self, bits: u64) -> String {
        match (self.kind, self.bytes) {
            (NumberKind::Boolean | NumberKind::Unsigned, _) => bits.to_string(),
            (NumberKind::Signed, _) => self.signed(bits).to_string(),
            (NumberKind::Float, 8) => self.value(bits).to_string(),
            (NumberKind::Float, _) => (self.value(bits) as f32).to_string(),
        }
    }

    /// Extends the sign of an item's `bits` to 64 bits.
    fn signed(&self, bits: u64) -> i64 {
        let unused = 64 - self.bytes * 8;
        (bits << unused) as i64 >> unused
    }
}
