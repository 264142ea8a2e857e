//! Packed cells. Everywhere in lifeband a row is bytes with its leftmost cell in bit 0:
//!
//! ```text
//! byte      0                 1
//! bit       0 1 2 3 4 5 6 7   0 1 2 ...
//! column    0 1 2 3 4 5 6 7   8 9 10 ...
//! ```

/// Returns a word whose lowest `count` bits are set. A count above 64 sets them all.
#[inline]
pub fn low_bits(count: usize) -> u64 {
    if count >= 64 { u64::MAX } else { (1 << count) - 1 }
}

/// Returns a mask of those of the 64 columns from `first` on that lie in `range`.
#[inline]
pub fn range_mask(range: std::ops::Range<usize>, first: usize) -> u64 {
    low_bits(range.end.saturating_sub(first)) & !low_bits(range.start.saturating_sub(first))
}

/// Returns the 64 cells that start at byte `at`. Cells past the end read as dead.
#[inline]
pub fn word_at(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

/// Returns the 64 cells that start at cell `at`. Cells past the end read as dead.
#[inline]
pub fn cells_at(bytes: &[u8], at: usize) -> u64 {
    let (byte, shift) = (at / 8, at % 8);
    let low = word_at(bytes, byte) >> shift;
    match bytes.get(byte + 8) {
        Some(&high) if shift > 0 => low | u64::from(high) << (64 - shift),
        _ => low,
    }
}

/// Copies a row of packed cells to `target`, which must be equally long. For the usual lengths of a
/// short row, the copy is inlined, because it takes less time than a call to `memcpy` would.
#[inline(always)]
pub fn copy_row(target: &mut [u8], source: &[u8]) {
    /// Copies the first and the last `PIECE` bytes, which may overlap and together cover the row.
    #[inline(always)]
    fn in_two_pieces<const PIECE: usize>(target: &mut [u8], source: &[u8]) {
        let last = source.len() - PIECE;
        target[last..][..PIECE].copy_from_slice(&source[last..]);
        target[..PIECE].copy_from_slice(&source[..PIECE]);
    }

    assert_eq!(target.len(), source.len());
    match source.len() {
        // These are the margin of a standard block, and its row.
        4..=8 => in_two_pieces::<4>(target, source),
        64..=128 => in_two_pieces::<64>(target, source),
        _ => target.copy_from_slice(source),
    }
}

/// Brings to life, from cell `to` of `target` on, the `count` cells of `source` from cell `from`.
#[inline]
pub fn or_cells(target: &mut [u8], to: usize, source: &[u8], from: usize, count: usize) {
    let head = (to.next_multiple_of(8) - to).min(count);
    if head > 0 {
        target[to / 8] |= ((cells_at(source, from) & low_bits(head)) << (to % 8)) as u8;
    }
    // The cells up to a byte boundary of the target are done. Whole bytes follow, and then the
    // rest.
    let from = from + head;
    let count = count - head;
    let target = &mut target[(to + head) / 8..];
    let (whole, tail) = target[..count.div_ceil(8)].split_at_mut(count / 8);
    if from.is_multiple_of(8) {
        for (byte, new) in whole.iter_mut().zip(&source[from / 8..]) {
            *byte |= new;
        }
    } else {
        let source = &source[from / 8..];
        for (byte, pair) in whole.iter_mut().zip(source.iter().zip(&source[1.min(source.len())..]))
        {
            *byte |= (u16::from_le_bytes([*pair.0, *pair.1]) >> (from % 8)) as u8;
        }
    }
    if let [last] = tail {
        *last |= (cells_at(source, from + count / 8 * 8) & low_bits(count % 8)) as u8;
    }
}

/// Makes `count` cells alive or dead, from cell `from` on.
pub fn set_cells(target: &mut [u8], from: usize, count: usize, alive: bool) {
    let end = from + count;
    let bytes = from / 8..end.div_ceil(8);
    if bytes.is_empty() {
        return;
    }
    // Only the first and the last byte can hold other cells too.
    for index in [bytes.start, bytes.end - 1] {
        let mask = range_mask(from..end, index * 8) as u8;
        target[index] = if alive { target[index] | mask } else { target[index] & !mask };
    }
    if bytes.len() > 2 {
        target[bytes.start + 1..bytes.end - 1].fill(if alive { u8::MAX } else { 0 });
    }
}

/// Fills `bytes` with a 0 or a 1 for each of the first cells of `packed`.
pub fn unpack(packed: &[u8], bytes: &mut [u8]) {
    /// The eight cells of each packed byte.
    static OCTETS: [[u8; 8]; 256] = {
        let mut octets = [[0; 8]; 256];
        let mut cell = 0;
        while cell < 256 * 8 {
            octets[cell / 8][cell % 8] = ((cell / 8) >> (cell % 8) & 1) as u8;
            cell += 1;
        }
        octets
    };
    let (octets, rest) = bytes.as_chunks_mut::<8>();
    for (octet, &byte) in octets.iter_mut().zip(packed) {
        *octet = OCTETS[usize::from(byte)];
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&OCTETS[usize::from(packed[octets.len()])][..rest.len()]);
    }
}

/// Lists the positions of the bits that are set in `word`, from the lowest up.
#[inline]
pub fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

/// Clears the bits of packed rows that lie beyond their `size`, and any bytes after the last row.
pub fn clear_padding(cells: &mut [u8], stride: usize, size: super::Size) {
    let (rows, rest) = cells.split_at_mut(stride * size.height as usize);
    rest.fill(0);
    let width = size.width as usize;
    let padding = stride * 8 - width;
    if padding > 0 {
        for row in rows.chunks_exact_mut(stride) {
            set_cells(row, width, padding, false);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cell(bytes: &[u8], at: usize) -> bool {
        bytes[at / 8] >> (at % 8) & 1 == 1
    }

    #[test]
    fn runs_of_cells_change_exactly_their_own_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let (to, from, count) = (random.usize(..20), random.usize(..20), random.usize(..150));
            let mut noise = |cells: usize| -> Vec<u8> {
                (0..cells.div_ceil(8)).map(|_| random.u8(..)).collect()
            };
            let (source, before) = (noise(from + count), noise(to + count));
            let (mut merged, mut filled, mut cleared) =
                (before.clone(), before.clone(), before.clone());
            or_cells(&mut merged, to, &source, from, count);
            set_cells(&mut filled, to, count, true);
            set_cells(&mut cleared, to, count, false);
            for at in 0..before.len() * 8 {
                let (old, inside) = (cell(&before, at), (to..to + count).contains(&at));
                assert_eq!(cell(&merged, at), old || inside && cell(&source, at - to + from));
                assert_eq!(cell(&filled, at), old || inside);
                assert_eq!(cell(&cleared, at), old && !inside);
            }
        }
    }
}
