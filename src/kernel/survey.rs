//! Where the live cells are, and where two generations differ.

use super::accelerated;
use super::patch::{PATCH_SIDE, PatchCore};
use crate::geometry::Rect;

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

/// A rectangle around the differences in each patch of `area`, whose corner is a patch's. A
/// missing `old` is all dead. `None` means that more than `limit` patches differ.
pub fn differences(
    old: Option<&[u8]>,
    new: &[u8],
    stride: usize,
    area: Rect,
    limit: usize,
) -> Option<Vec<Rect>> {
    accelerated(
        #[inline(always)]
        || {
            let (first, across) =
                ((area.x as u64 / PATCH_SIDE) as usize, area.width.div_ceil(PATCH_SIDE) as usize);
            let dead = if old.is_none() { vec![0; stride] } else { Vec::new() };
            let line = |y: i64| {
                let old = old.map_or(&dead[..], |old| &old[y as usize * stride..]);
                [old, &new[y as usize * stride..]]
                    .map(|row| &row.as_chunks().0[first..first + across])
            };

            let (mut found, mut columns) = (Vec::new(), vec![0u32; across]);
            for top in (area.y..area.bottom()).step_by(PATCH_SIDE as usize) {
                let rows = top..area.bottom().min(top + PATCH_SIDE as i64);
                columns.fill(0);
                for [old, new] in rows.clone().map(line) {
                    for (column, (&old, &new)) in columns.iter_mut().zip(old.iter().zip(new)) {
                        *column |= u32::from_le_bytes(old) ^ u32::from_le_bytes(new);
                    }
                }
                for (index, &columns) in
                    columns.iter().enumerate().filter(|&(_, &columns)| columns != 0)
                {
                    if found.len() == limit {
                        return None;
                    }
                    let differs =
                        |&y: &i64| matches!(line(y), [old, new] if old[index] != new[index]);
                    let (top, bottom) =
                        (rows.clone().find(differs)?, rows.clone().rfind(differs)? + 1);
                    found.push(
                        around(columns, top, bottom)
                            .shifted(((first + index) as u64 * PATCH_SIDE) as i64, 0),
                    );
                }
            }
            Some(found)
        },
    )
}

/// A rectangle around the differences between two versions of a patch.
#[inline(always)]
pub fn patch_difference(old: &PatchCore, new: &PatchCore) -> Option<Rect> {
    let (mut columns, mut rows) = (0, 0u32);
    for (y, (old, new)) in old.iter().zip(new).enumerate() {
        columns |= old ^ new;
        rows |= u32::from(old != new) << y;
    }
    (rows != 0).then(|| {
        around(columns, rows.trailing_zeros().into(), (u32::BITS - rows.leading_zeros()).into())
    })
}

#[inline(always)]
fn around(columns: u32, top: i64, bottom: i64) -> Rect {
    Rect::from_sides(
        columns.trailing_zeros().into(),
        top,
        (u32::BITS - columns.leading_zeros()).into(),
        bottom,
    )
}
