//! Takes evenly spaced pieces of a slice with a single bounds check. The compiler would check each
//! piece, which takes longer than copying it.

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
