//! Counts the live cells of packed rows, and finds their bounding rectangle.

use crate::cells::Rect;
use crate::kernel::accelerated;

/// Returns the number of live cells in rows of `stride` bytes and their bounding rectangle, or
/// `None` if all cells are dead. The stride must be a multiple of 8.
pub fn survey(cells: &[u8], stride: usize) -> Option<(u32, Rect)> {
    accelerated(
        #[inline(always)]
        || {
            let words = cells.as_chunks().0;
            let population = words
                .iter()
                .map(|&word| u64::from(u64::from_le_bytes(word).count_ones()))
                .sum::<u64>();
            let is_live = |word: &[u8; 8]| *word != [0; 8];
            let across = stride / 8;
            let top = words.iter().position(is_live)? / across;
            let bottom = words.iter().rposition(is_live)? / across + 1;

            // Columns of words are tried from each side inwards. In a soup, the very first has a
            // cell.
            let column = |index: usize| {
                let down = words[top * across + index..].iter().step_by(across).take(bottom - top);
                let all = down.fold(0, |all, &word| all | u64::from_le_bytes(word));
                if all == 0 { None } else { Some((index as i64 * 64, all)) }
            };
            let left =
                (0..across).find_map(column).map(|(x, all)| x + i64::from(all.trailing_zeros()))?;
            let right = (0..across)
                .rev()
                .find_map(column)
                .map(|(x, all)| x + 64 - i64::from(all.leading_zeros()))?;
            Some((population as u32, Rect::from_sides(left, top as i64, right, bottom as i64)))
        },
    )
}
