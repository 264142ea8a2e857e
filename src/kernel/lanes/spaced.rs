//! Pieces of a slice that lie equally far apart. The compiler would check the bounds of each one,
//! which takes longer than moving it.

/// Whether `count` pieces of `size` bytes, `apart` from one another, fit in `length` without overlap.
#[inline(always)]
fn fit(count: usize, size: usize, apart: usize, length: usize) -> bool {
    size <= apart && (count - 1).saturating_mul(apart).saturating_add(size) <= length
}

/// The first `COUNT` pieces of `size` bytes.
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
