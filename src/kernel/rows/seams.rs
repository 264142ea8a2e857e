//! A tile's cells are cut into rectangles, called panels, which are rearranged to fill its rows.
//! This module gives the cells on their sides their neighbours, before each generation.

use std::array::from_fn;

use super::half::{ColumnHalf, ColumnHalves, HalfLine, LINE_BYTES, PARTS};
use super::layout::{PART_WIDTH, PanelLayout};
use crate::kernel::lanes::{Lanes, PART_BYTES, Routine};

const WORD_BYTES: usize = 8;
const WORDS: usize = LINE_BYTES / WORD_BYTES;

/// Gives the top and bottom rows of a tile their neighbours. A narrow area is cut into pieces,
/// called panels, which lie side by side in the tile.
///
/// Copies above each panel the last row of the previous panel, and below it the first row of the
/// next panel. The first panel follows the last, as on a torus.
#[inline]
pub fn join_ends(half: &mut ColumnHalf, layout: &PanelLayout) {
    let panel_parts = layout.panel_width / PART_WIDTH;
    let [above, rows @ .., below] = half.bordered_mut() else { return };
    let first = rows[0].as_chunks::<PART_BYTES>().0;
    let last = rows[rows.len() - 1].as_chunks::<PART_BYTES>().0;
    for (part, &of_last_row) in last.iter().enumerate() {
        let in_next_panel = (part + panel_parts) % PARTS;
        above.as_chunks_mut().0[in_next_panel] = of_last_row;
        below.as_chunks_mut().0[part] = first[in_next_panel];
    }
}

/// A routine that gives the cells on a tile's left and right edges their neighbours. It fills
/// `before` with the word before each word of the odd columns, and `after` with the word after each
/// word of the even columns. It is needed where those words are not adjacent in memory: on a torus,
/// and where a wide area was cut into pieces.
pub struct JoinSides<'a> {
    pub layout: &'a PanelLayout,
    pub cells: &'a ColumnHalves,
    pub before: &'a mut ColumnHalf,
    pub after: &'a mut ColumnHalf,
}

impl Routine for JoinSides<'_> {
    /// Gives the cells on the left and right edges of a tile their neighbours, before a generation.
    /// A wide area was cut into pieces, which are joined to one another. Any other area wraps
    /// round, as on a torus.
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let [evens, odds] = self.cells;
        if self.layout.is_wide() {
            let panel_height = self.layout.panel_height;
            chain_panels(self.before, self.after, self.cells, panel_height);
            return;
        }
        match self.layout.panel_width / PART_WIDTH {
            1 => wrap_panels::<2>(self.before, self.after, evens, odds),
            2 => wrap_panels::<4>(self.before, self.after, evens, odds),
            _ => wrap_panels::<8>(self.before, self.after, evens, odds),
        }
    }
}

/// Joins the left and right edges of a torus, by filling `before` and `after` with the neighbouring
/// word on each side of every word. The tile holds pieces of the torus (panels) side by side, each
/// `PANEL_WORDS` words wide.
#[inline(always)]
fn wrap_panels<const PANEL_WORDS: usize>(
    before: &mut ColumnHalf,
    after: &mut ColumnHalf,
    evens: &ColumnHalf,
    odds: &ColumnHalf,
) {
    for (before, odds) in before.bordered_mut().iter_mut().zip(odds.bordered()) {
        rotate_words::<PANEL_WORDS>(before, odds, PANEL_WORDS - 1);
    }
    for (after, evens) in after.bordered_mut().iter_mut().zip(evens.bordered()) {
        rotate_words::<PANEL_WORDS>(after, evens, 1);
    }
}

/// Rotates one row of a torus, to bring each word's neighbour into its place. Each word of
/// `rotated` is set to the word of `line` that lies `distance` words later, wrapping round every
/// `PANEL_WORDS` words.
#[inline(always)]
fn rotate_words<const PANEL_WORDS: usize>(
    rotated: &mut HalfLine,
    line: &HalfLine,
    distance: usize,
) {
    let words = line.as_chunks::<WORD_BYTES>().0;
    let words: [u64; WORDS] = from_fn(|word| u64::from_ne_bytes(words[word]));
    for (word, rotated) in rotated.as_chunks_mut().0.iter_mut().enumerate() {
        let panel_start = word / PANEL_WORDS * PANEL_WORDS;
        *rotated = words[panel_start + (word + distance) % PANEL_WORDS].to_ne_bytes();
    }
}

/// Rejoins a wide area that was cut into pieces (panels) to fit the tile, by filling `before` and
/// `after` with the neighbouring word on each side of every word. The piece on the left lies
/// `panel_height` rows higher in the tile, and the piece on the right as many rows lower.
#[inline(always)]
fn chain_panels(
    before: &mut ColumnHalf,
    after: &mut ColumnHalf,
    cells: &ColumnHalves,
    panel_height: usize,
) {
    const REST: usize = LINE_BYTES - WORD_BYTES;
    let (evens, odds) = (cells[0].lines(), cells[1].lines());
    for (row, before) in before.lines_mut().iter_mut().enumerate() {
        let on_the_left = &odds[row.saturating_sub(panel_height)];
        before[..WORD_BYTES].copy_from_slice(&on_the_left[REST..]);
        before[WORD_BYTES..].copy_from_slice(&odds[row][..REST]);
    }
    for (row, after) in after.lines_mut().iter_mut().enumerate() {
        let on_the_right = &evens[(row + panel_height).min(evens.len() - 1)];
        after[..REST].copy_from_slice(&evens[row][WORD_BYTES..]);
        after[REST..].copy_from_slice(&on_the_right[..WORD_BYTES]);
    }
}
