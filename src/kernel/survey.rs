//! Where the live cells are, and where two generations differ.

use super::accelerated;
use crate::geometry::Rect;

/// When one word in this many changes, tiles are faster than patches.
const BUSY_SHARE: usize = 4;
/// That is judged from one row in this many.
const SAMPLE_ROWS: usize = 16;

/// The number of live cells in rows of `stride` bytes, and the rectangle around them.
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
            let (top, bottom) = (
                words.iter().position(is_live)? / across,
                words.iter().rposition(is_live)? / across + 1,
            );

            // Columns of words are tried from each side inwards. In a soup the first one has a cell.
            let column = |index: usize| {
                let down = words[top * across + index..].iter().step_by(across).take(bottom - top);
                Some((index as i64 * 64, down.fold(0, |all, &word| all | u64::from_le_bytes(word))))
                    .filter(|&(_, all)| all != 0)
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

/// Rectangles that cover the differences within `area`, where a missing `old` is all dead. `None`
/// means that they are all over it, or would take more than `limit` rectangles.
pub fn differences(
    old: Option<&[u8]>,
    new: &[u8],
    stride: usize,
    area: Rect,
    limit: usize,
) -> Option<Vec<Rect>> {
    let words = area.x as usize / 64..(area.right() as usize).div_ceil(64);
    let dead = if old.is_none() { vec![0; stride] } else { Vec::new() };
    let flips_in = |y: i64| {
        let old = old.map_or(&dead[..], |old| &old[y as usize * stride..]);
        let (old, new) = (
            &old.as_chunks().0[words.clone()],
            &new[y as usize * stride..].as_chunks().0[words.clone()],
        );
        old.iter().zip(new).map(|(&old, &new)| u64::from_le_bytes(old) ^ u64::from_le_bytes(new))
    };
    accelerated(
        #[inline(always)]
        || {
            // A sample is enough to find a busy soup out, as too much is always safe to report.
            let sample = (area.y..area.bottom()).step_by(SAMPLE_ROWS);
            let busy: usize = sample.map(|y| flips_in(y).filter(|&flips| flips != 0).count()).sum();
            if busy * SAMPLE_ROWS > (words.len() * area.height as usize / BUSY_SHARE).max(limit) {
                return None;
            }

            let (mut outlines, mut found) = (vec![Outline::default(); words.len()], Vec::new());
            let left = |word: usize| (words.start + word) as i64 * 64;
            for y in area.y..area.bottom() {
                if flips_in(y).fold(0, |all, flips| all | flips) == 0 {
                    continue;
                }
                for (word, flips) in flips_in(y).enumerate().filter(|&(_, flips)| flips != 0) {
                    outlines[word].add(left(word), y, flips, &mut found);
                }
            }
            for (word, outline) in outlines.iter_mut().enumerate() {
                outline.close(left(word), &mut found);
            }
            (found.len() <= limit).then_some(found)
        },
    )
}

/// Draws rectangles around the flipped cells of a strip of up to 64 columns, from the top down.
#[derive(Clone, Copy, Default)]
pub struct Outline {
    /// The open rectangle's columns, or 0 if there is none.
    columns: u64,
    top: i64,
    bottom: i64,
}

impl Outline {
    /// Rows that are closer than this would be woken together anyway.
    const GAP: i64 = 8;

    /// Adds a row whose `flips`, counted from column `left`, are not all zero.
    #[inline(always)]
    pub fn add(&mut self, left: i64, y: i64, flips: u64, found: &mut Vec<Rect>) {
        if self.columns == 0 || y - self.bottom > Self::GAP {
            self.close(left, found);
            self.top = y;
        }
        (self.columns, self.bottom) = (self.columns | flips, y + 1);
    }

    #[inline(always)]
    pub fn close(&mut self, left: i64, found: &mut Vec<Rect>) {
        let columns = std::mem::take(&mut self.columns);
        if columns != 0 {
            let (first, beyond) =
                (i64::from(columns.trailing_zeros()), 64 - i64::from(columns.leading_zeros()));
            found.push(Rect::from_sides(left + first, self.top, left + beyond, self.bottom));
        }
    }
}
