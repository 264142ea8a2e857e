//! Takes evenly spaced pieces of a slice with a single bounds check. The compiler would check each
//! piece, which takes longer than copying it.

use std::ops::Deref;

/// Returns whether `count` pieces of `size` bytes, which start `apart` bytes from one another, fit
/// in `length` bytes without overlapping.
#[inline(always)]
fn fit(count: usize, size: usize, apart: usize, length: usize) -> bool {
    size <= apart && (count - 1).saturating_mul(apart).saturating_add(size) <= length
}

/// Returns `COUNT` pieces of `size` bytes, which start `apart` bytes from one another. Panics if
/// they overlap or do not fit.
#[inline(always)]
pub fn spaced<const COUNT: usize>(bytes: &[u8], size: usize, apart: usize) -> [&[u8]; COUNT] {
    let mut pieces = [&bytes[..size]; COUNT];
    assert!(fit(COUNT, size, apart, bytes.len()));
    for (index, piece) in pieces.iter_mut().enumerate() {
        // SAFETY: even the last piece ends within `bytes`.
        *piece = unsafe { bytes.get_unchecked(index * apart..index * apart + size) };
    }
    pieces
}

/// Returns the same pieces as [`spaced`], for writing.
#[inline(always)]
pub fn spaced_mut<const COUNT: usize>(
    bytes: &mut [u8],
    size: usize,
    apart: usize,
) -> [&mut [u8]; COUNT] {
    assert!(fit(COUNT, size, apart, bytes.len()));
    let start = bytes.as_mut_ptr();
    // SAFETY: even the last piece ends within `bytes`, and no two overlap.
    std::array::from_fn(|index| unsafe {
        std::slice::from_raw_parts_mut(start.add(index * apart), size)
    })
}

/// Pieces of a slice that are as evenly spaced as those of [`spaced`], but whose number is known
/// only at run time. All have the same size, so a loop over them checks an index into them just
/// once.
#[derive(Clone, Copy)]
pub struct SpacedPieces<Bytes> {
    bytes: Bytes,
    count: usize,
    size: usize,
    apart: usize,
}

impl<Bytes: Deref<Target = [u8]>> SpacedPieces<Bytes> {
    /// Takes `count` pieces of `size` bytes, which start `apart` bytes from one another. Panics if
    /// they overlap or do not fit.
    #[inline(always)]
    pub fn new(bytes: Bytes, count: usize, size: usize, apart: usize) -> Self {
        assert!(count == 0 || fit(count, size, apart, bytes.len()));
        Self { bytes, count, size, apart }
    }

    /// Returns the number of pieces.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }
}

impl SpacedPieces<&[u8]> {
    /// Returns one piece.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &[u8] {
        assert!(index < self.count);
        // SAFETY: `new` has checked that even the last piece ends within `bytes`.
        unsafe { self.bytes.get_unchecked(index * self.apart..).get_unchecked(..self.size) }
    }
}

impl SpacedPieces<&mut [u8]> {
    /// Returns one piece for writing.
    #[inline(always)]
    pub fn get_mut(&mut self, index: usize) -> &mut [u8] {
        assert!(index < self.count);
        // SAFETY: `new` has checked that even the last piece ends within `bytes`.
        unsafe { self.bytes.get_unchecked_mut(index * self.apart..).get_unchecked_mut(..self.size) }
    }
}
