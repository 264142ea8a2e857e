//! Copies cells between a tile and packed rows, as the file has them.

use std::ops::Range;

use super::layout::{Layout, PART_WIDTH, Panel, ROW_MULTIPLE};
use super::plane::{LINE_BYTES, Line, PARTS, Planes};
use crate::bits::Bitmap;
use crate::kernel::lanes::{Lanes, PART_BYTES, Routine};
use crate::kernel::strip::{merge_columns, separate_columns};

pub struct LoadPacked<'a> {
    pub layout: &'a Layout,
    pub planes: &'a mut Planes,
    pub bitmap: &'a Bitmap,
}

impl Routine for LoadPacked<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let [evens, odds] = self.planes;
        for tier in self.layout.tiers() {
            // Each group of rows is split while it is still in the first-level cache.
            for top in tier.rows.step_by(ROW_MULTIPLE) {
                let evens = &mut evens.lines_mut()[top..][..ROW_MULTIPLE];
                let odds = &mut odds.lines_mut()[top..][..ROW_MULTIPLE];
                for panel in &tier.panels {
                    let place = Place::of(panel, top, self.bitmap);
                    let rows = self.bitmap.bytes()[place.rows].chunks_exact(self.bitmap.stride());
                    for (row, (evens, odds)) in rows.zip(evens.iter_mut().zip(&mut *odds)) {
                        deal(&row[place.in_row.clone()], evens, odds, place.first_part);
                    }
                }
                for (evens, odds) in evens.iter_mut().zip(odds) {
                    split::<V>(evens, odds);
                }
            }
        }
    }
}

/// Copies all that fits to the bitmap, and leaves the planes in disorder.
pub struct UnloadPacked<'a> {
    pub layout: &'a Layout,
    pub planes: &'a mut Planes,
    pub bitmap: &'a mut Bitmap,
}

impl Routine for UnloadPacked<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let [evens, odds] = self.planes;
        let stride = self.bitmap.stride();
        for tier in self.layout.tiers() {
            for top in tier.rows.step_by(ROW_MULTIPLE) {
                let evens = &mut evens.lines_mut()[top..][..ROW_MULTIPLE];
                let odds = &mut odds.lines_mut()[top..][..ROW_MULTIPLE];
                for (evens, odds) in evens.iter_mut().zip(&mut *odds) {
                    merge::<V>(evens, odds);
                }
                for panel in &tier.panels {
                    let place = Place::of(panel, top, self.bitmap);
                    let rows = self.bitmap.bytes_mut()[place.rows].chunks_exact_mut(stride);
                    for (row, (evens, odds)) in rows.zip(evens.iter().zip(&*odds)) {
                        collect(&mut row[place.in_row.clone()], evens, odds, place.first_part);
                    }
                }
            }
        }
    }
}

/// The part of a bitmap that a panel holds in one group of the tile's rows.
struct Place {
    /// The bytes of the bitmap's whole rows.
    rows: Range<usize>,
    /// The bytes of each of those rows.
    in_row: Range<usize>,
    /// The part of a line at which they start.
    first_part: usize,
}

impl Place {
    /// For the group that starts at row `top` of the tile.
    fn of(panel: &Panel, top: usize, bitmap: &Bitmap) -> Self {
        let first_row = panel.source.y as usize + top - panel.rows().start;
        let start_of = |row: usize| bitmap.bytes().len().min(row * bitmap.stride());
        let byte_of = |x: i64| bitmap.stride().min(x as usize / 8);
        Self {
            rows: start_of(first_row)..start_of(first_row + ROW_MULTIPLE),
            in_row: byte_of(panel.source.x)..byte_of(panel.source.right()),
            first_part: panel.in_tile.x as usize / PART_WIDTH,
        }
    }
}

/// Deals out packed cells to the two lines in turn, 16 bytes at a time, from `first_part` on.
#[inline(always)]
fn deal(packed: &[u8], evens: &mut Line, odds: &mut Line, first_part: usize) {
    if let Some(whole_row) = packed.first_chunk::<{ 2 * LINE_BYTES }>() {
        let parts = whole_row.as_chunks::<PART_BYTES>().0;
        for part in 0..PARTS {
            evens.as_chunks_mut().0[part] = parts[2 * part];
            odds.as_chunks_mut().0[part] = parts[2 * part + 1];
        }
        return;
    }
    let lines = [evens, odds];
    for (word, bytes) in packed.as_chunks::<8>().0.iter().enumerate() {
        let (line, place) = place_of_word(word, first_part);
        lines[line].as_chunks_mut().0[place] = *bytes;
    }
}

/// The reverse of [`deal`].
#[inline(always)]
fn collect(packed: &mut [u8], evens: &Line, odds: &Line, first_part: usize) {
    if let Some(whole_row) = packed.first_chunk_mut::<{ 2 * LINE_BYTES }>() {
        let parts = whole_row.as_chunks_mut::<PART_BYTES>().0;
        for part in 0..PARTS {
            parts[2 * part] = evens.as_chunks().0[part];
            parts[2 * part + 1] = odds.as_chunks().0[part];
        }
        return;
    }
    let lines = [evens, odds];
    for (word, bytes) in packed.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let (line, place) = place_of_word(word, first_part);
        *bytes = lines[line].as_chunks().0[place];
    }
}

/// The line that a word of packed cells is dealt to, and which of its words it becomes.
#[inline(always)]
fn place_of_word(word: usize, first_part: usize) -> (usize, usize) {
    let part = word / 2;
    (part % 2, 2 * (first_part + part / 2) + word % 2)
}

/// Turns two lines that have been dealt packed cells into their even and their odd columns.
#[inline(always)]
fn split<V: Lanes>(evens: &mut Line, odds: &mut Line) {
    for at in (0..LINE_BYTES).step_by(V::BYTES) {
        let left = separate_columns(V::load(&evens[at..]));
        let right = separate_columns(V::load(&odds[at..]));
        let [even, odd] = left.unzip_bytes(right);
        even.store(&mut evens[at..]);
        odd.store(&mut odds[at..]);
    }
}

/// The reverse of [`split`].
#[inline(always)]
fn merge<V: Lanes>(evens: &mut Line, odds: &mut Line) {
    for at in (0..LINE_BYTES).step_by(V::BYTES) {
        let [left, right] = V::load(&evens[at..]).zip_bytes(V::load(&odds[at..]));
        merge_columns(left).store(&mut evens[at..]);
        merge_columns(right).store(&mut odds[at..]);
    }
}
