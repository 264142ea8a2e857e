//! Copies cells between a tile and the strips of a sheet.
//!
//! A row of a strip is a byte of even columns and a byte of odd ones, so no bit has to move within
//! its byte. Sixteen strips by eight rows are a square of 16 by 16 bytes, which is transposed.

use super::half::{ColumnHalves, HalfLine, LINE_BYTES, WIDTH};
use super::layout::{Panel, PanelLayout, ROW_MULTIPLE};
use crate::cells::Rect;
use crate::kernel::lanes::{Lanes, PART_BYTES, Routine};
use crate::kernel::sparse::strip::{GROUP_BYTES, ROW_BYTES, STRIP_WIDTH, halfword_of, overwrite};
use crate::kernel::{Sheet, strips_over};

/// The number of rows of cells that are transposed together between strips and a tile. They give
/// sixteen vectors, which alternate between even and odd columns.
const SQUARE_ROWS: usize = PART_BYTES / ROW_BYTES;
/// The number of transpositions of eight rows that it takes to cover one cache line of each strip.
const SQUARES: usize = ROW_MULTIPLE / SQUARE_ROWS;
/// The number of strips that fit across the tile.
const STRIPS: usize = WIDTH / STRIP_WIDTH;

/// A routine that fills a tile from a sheet.
pub struct LoadStrips<'a, 'm> {
    pub layout: &'a PanelLayout,
    pub halves: &'a mut ColumnHalves,
    pub sheet: &'a Sheet<'m>,
}

impl Routine for LoadStrips<'_, '_> {
    /// Loads a tile from the strips of a sheet. Strips run downwards in memory and the tile's rows
    /// run across, so the cells are transposed in squares of 16 strips by 8 rows.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let [evens, odds] = self.halves;
        for tier in self.layout.tiers() {
            let strips = strips_of(&tier.panels, self.sheet);
            let evens = &mut evens.lines_mut()[tier.rows.clone()];
            let odds = &mut odds.lines_mut()[tier.rows];
            let squares = evens.as_chunks_mut().0.iter_mut().zip(odds.as_chunks_mut().0);
            for (square, (evens, odds)) in squares.enumerate() {
                for column in (0..LINE_BYTES).step_by(V::BYTES) {
                    let vectors = transpose(load_square::<V>(&strips[column..], square));
                    store_rows(vectors, evens, odds, column);
                }
            }
        }
    }
}

/// The rows of a strip, eight at a time.
type StripParts<'a> = &'a [[u8; PART_BYTES]];

/// Returns the sheet's strips in the order in which they lie across the tile. `panels` are the
/// rectangles of the sheet that lie side by side there, and each strip starts at the top row of its
/// rectangle.
fn strips_of<'a>(panels: &[Panel], sheet: &'a Sheet) -> [StripParts<'a>; STRIPS] {
    let mut strips: [StripParts; STRIPS] = [&[]; _];
    for panel in panels {
        let in_tile = &mut strips[panel.in_tile.x as usize / STRIP_WIDTH..];
        for (parts, strip) in in_tile.iter_mut().zip(strips_over(panel.source)) {
            let rows = sheet.strips.get(strip).get(panel.source.y as usize * ROW_BYTES..);
            *parts = rows.unwrap_or_default().as_chunks().0;
        }
    }
    strips
}

/// Loads eight rows of some strips, ready to be transposed into rows of a tile. `square` counts
/// such sets of eight rows from the top. Each 16 bytes of the vectors receive another sixteen
/// strips.
#[inline(always)]
fn load_square<V: Lanes>(strips: &[StripParts], square: usize) -> [V; 16] {
    let strips = &strips[..V::BYTES];
    let mut vectors = [V::splat(0); 16];
    for (index, vector) in vectors.iter_mut().enumerate() {
        let mut parts = [[0; PART_BYTES]; 4];
        for part in 0..V::BYTES / PART_BYTES {
            // A rectangle that is loaded into the tile may reach below its sheet. The cells there
            // do not matter.
            parts[part] = *strips[16 * part + index].get(square).unwrap_or(&[0; _]);
        }
        *vector = V::from_parts(parts);
    }
    vectors
}

/// Stores sixteen vectors in eight rows of a tile, at byte `column`. The vectors alternate between
/// a row's even columns and its odd ones.
#[inline(always)]
fn store_rows<V: Lanes>(
    vectors: [V; 16],
    evens: &mut [HalfLine; SQUARE_ROWS],
    odds: &mut [HalfLine; SQUARE_ROWS],
    column: usize,
) {
    for row in 0..SQUARE_ROWS {
        vectors[2 * row].store(&mut evens[row][column..]);
        vectors[2 * row + 1].store(&mut odds[row][column..]);
    }
}

/// A routine that copies `area` from a tile to a sheet.
pub struct UnloadStrips<'a, 'm> {
    pub layout: &'a PanelLayout,
    pub halves: &'a ColumnHalves,
    pub sheet: &'a mut Sheet<'m>,
    pub area: Rect,
}

/// 32 rows of the tile, transposed to give one cache line of every strip. Part `p` of `[s][i]` is
/// square `s` of strip `16p + i`.
#[repr(align(64))]
struct Transposed([[HalfLine; 16]; SQUARES]);

impl Routine for UnloadStrips<'_, '_> {
    /// Copies an area of a tile back to the strips of a sheet. It transposes 32 rows at a time into
    /// a buffer, and copies the wanted cells of each strip from there.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let mut transposed = Transposed([[[0; _]; _]; _]);
        for tier in self.layout.tiers() {
            for top in tier.rows.clone().step_by(ROW_MULTIPLE) {
                transpose_rows::<V>(self.halves, top, &mut transposed);
                for panel in &tier.panels {
                    let y = panel.source.y + (top - tier.rows.start) as i64;
                    let held = Rect { y, height: ROW_MULTIPLE as u64, ..panel.source };
                    let Some(wanted) = held.intersection(self.area) else { continue };
                    if let Some(wanted) = panel.within(wanted) {
                        store_strips::<V>(&transposed, wanted, self.sheet);
                    }
                }
            }
        }
    }
}

/// Rearranges the 32 rows of a tile that start at row `top` into the order of a sheet's strips.
#[inline(always)]
fn transpose_rows<V: Lanes>([evens, odds]: &ColumnHalves, top: usize, transposed: &mut Transposed) {
    let evens = &evens.lines()[top..][..ROW_MULTIPLE];
    let odds = &odds.lines()[top..][..ROW_MULTIPLE];
    for (square, lines) in transposed.0.iter_mut().enumerate() {
        for column in (0..LINE_BYTES).step_by(V::BYTES) {
            let mut vectors = [V::splat(0); 16];
            for row in 0..SQUARE_ROWS {
                vectors[2 * row] = V::load(&evens[square * SQUARE_ROWS + row][column..]);
                vectors[2 * row + 1] = V::load(&odds[square * SQUARE_ROWS + row][column..]);
            }
            for (line, vector) in lines.iter_mut().zip(transpose(vectors)) {
                vector.store(&mut line[column..]);
            }
        }
    }
}

/// Copies the rectangle `wanted` into the strips of `sheet`, from 32 rows of a tile that have been
/// transposed. `wanted` must lie within those rows.
#[inline(always)]
fn store_strips<V: Lanes>(transposed: &Transposed, wanted: Panel, sheet: &mut Sheet) {
    let area = wanted.source;
    let whole_strips = if area.height == ROW_MULTIPLE as u64 {
        (area.x as usize).div_ceil(STRIP_WIDTH)..area.right() as usize / STRIP_WIDTH
    } else {
        0..0
    };
    for (in_tile, strip) in (wanted.in_tile.x as usize / STRIP_WIDTH..).zip(strips_over(area)) {
        let rows = &mut sheet.strips.get_mut(strip)[area.y as usize * ROW_BYTES..];
        if whole_strips.contains(&strip) {
            gather_strip::<V>(transposed, in_tile, rows);
        } else {
            let mut new = [0; 2 * GROUP_BYTES];
            gather_strip::<V>(transposed, in_tile, &mut new);
            let skipped_rows = wanted.in_tile.y as usize % ROW_MULTIPLE;
            let columns = halfword_of(area.x..area.right(), strip);
            overwrite::<V>(rows, &new[skipped_rows * ROW_BYTES..], columns, area.height as usize);
        }
    }
}

/// Copies the 32 transposed rows of one strip to the start of `rows`. `strip` counts from the
/// tile's left edge.
#[inline(always)]
fn gather_strip<V: Lanes>(transposed: &Transposed, strip: usize, rows: &mut [u8]) {
    for (part, lines) in rows[..GROUP_BYTES].as_chunks_mut().0.iter_mut().zip(&transposed.0) {
        *part = lines[strip % 16].as_chunks::<PART_BYTES>().0[strip / 16 % 4];
    }
}

/// Turns eight rows of sixteen strips into eight rows of a tile, or the reverse. The same 16 bytes
/// of all the vectors make a square of bytes, and each such square is transposed.
#[inline(always)]
fn transpose<V: Lanes>(vectors: [V; 16]) -> [V; 16] {
    shuffle(shuffle(shuffle(shuffle(vectors))))
}

/// Interleaves the bytes of the first eight vectors with those of the last eight. Four such
/// shuffles make a transposition.
#[inline(always)]
fn shuffle<V: Lanes>(vectors: [V; 16]) -> [V; 16] {
    // The steps are written out, because the compiler would keep a loop's vectors in memory.
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = vectors;
    let [a, i] = a.zip_bytes(i);
    let [b, j] = b.zip_bytes(j);
    let [c, k] = c.zip_bytes(k);
    let [d, l] = d.zip_bytes(l);
    let [e, m] = e.zip_bytes(m);
    let [f, n] = f.zip_bytes(n);
    let [g, o] = g.zip_bytes(o);
    let [h, p] = h.zip_bytes(p);
    [a, i, b, j, c, k, d, l, e, m, f, n, g, o, h, p]
}
