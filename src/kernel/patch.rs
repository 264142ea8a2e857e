//! The sparse kernel: narrow windows, each in one 64-bit lane, for activity that is scattered.
//!
//! A *patch* is 48 cells wide and only as tall as it must be. With its margins it fills a lane, and
//! patches are stacked end to end in the lanes; the margins keep them apart. Per cell this costs
//! twice what a tile does, but a glider needs only thirty rows of one lane.

use super::circuit::{Circuit, Trio};
use super::lanes::Lanes;
use super::tile::Source;
use super::{Stepper, Stepping};
use crate::bits::{cells_at, low_bits};
use crate::geometry::{Rect, Size};

/// The largest patch.
pub const PATCH: Size = Size::new(48, 64);
/// The most generations per visit. It fits the margins, and is a multiple of the common periods.
pub const PATCH_GENERATIONS: u64 = 6;

/// A whole byte, so that loading needs no shifts.
const LEFT_MARGIN: usize = (64 - PATCH.width as usize) / 2;
const TOP_MARGIN: usize = PATCH_GENERATIONS as usize;
/// The lanes of the widest vector, and the rows in each.
const LANES: usize = 8;
const ROWS: usize = 192;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([[u8; 8]; LANES]);

/// Patches that are advanced together.
pub struct PatchBatch {
    rows: Vec<Row>,
    /// The rows as they were loaded.
    before: Vec<Row>,
    /// The rows in use in each lane.
    heights: Vec<usize>,
    patches: Vec<Placed>,
}

#[derive(Clone, Copy)]
struct Placed {
    /// Where the caller has it.
    core: Rect,
    lane: usize,
    /// The first row of its window.
    top: usize,
    /// By a dead edge, the part of its window that is on the board.
    inside: Option<Rect>,
}

impl Placed {
    fn window_rows(&self) -> std::ops::Range<usize> {
        self.top..self.top + self.core.height as usize + 2 * TOP_MARGIN
    }

    /// The rows of its core, each from bit 0.
    #[inline(always)]
    fn cells<'a>(&self, rows: &'a [Row]) -> impl Iterator<Item = u64> + use<'a> {
        let (lane, columns) = (self.lane % LANES, low_bits(self.core.width as usize));
        let core = rows[self.top + TOP_MARGIN..][..self.core.height as usize].iter();
        core.map(move |row| u64::from_le_bytes(row.0[lane]) >> LEFT_MARGIN & columns)
    }
}

/// Hears each patch's place and its rows of cells, after a generation that is counted from 0.
pub type Watcher<'a> = &'a mut dyn FnMut(usize, Rect, &[u64]);

impl Default for PatchBatch {
    fn default() -> Self {
        Self {
            rows: vec![Row([[0; 8]; _]); ROWS],
            before: Vec::new(),
            heights: Vec::new(),
            patches: Vec::new(),
        }
    }
}

impl PatchBatch {
    /// Empties the batch. It must be called before the first patch is added.
    pub fn clear(&mut self, stepper: &Stepper) {
        self.patches.clear();
        self.heights.clear();
        self.heights.resize(stepper.kernel.width() as usize / 64, 0);
    }

    /// Whether another patch might not fit.
    pub fn is_full(&self) -> bool {
        self.heights.iter().all(|height| height + PATCH.height as usize + 2 * TOP_MARGIN > ROWS)
    }

    /// The cells that a patch needs.
    pub fn window(core: Rect) -> Rect {
        Rect::new(
            core.x - LEFT_MARGIN as i64,
            core.y - TOP_MARGIN as i64,
            64,
            core.height + 2 * TOP_MARGIN as u64,
        )
    }

    /// Adds a patch whose whole window lies in `cells`, which are rows of `stride` bytes.
    #[inline(always)]
    pub fn push_within(&mut self, core: Rect, cells: &[u8], stride: usize) {
        let (patch, window) = (self.place(core, None), Self::window(core));
        let mut at = window.y as usize * stride + window.x as usize / 8;
        for row in &mut self.rows[patch.window_rows()] {
            row.0[patch.lane % LANES].copy_from_slice(&cells[at..at + 8]);
            at += stride;
        }
    }

    /// Adds a patch whose window is made of `sources`. Only cells in `inside` may ever live.
    pub fn push<'a>(
        &mut self,
        core: Rect,
        inside: Rect,
        sources: impl Iterator<Item = Source<'a>>,
    ) {
        let window = Rect::at(Default::default(), Self::window(core).size());
        let patch = self.place(core, inside.intersection(window).filter(|&part| part != window));
        let (rows, lane) = (&mut self.rows[patch.window_rows()], patch.lane % LANES);
        rows.iter_mut().for_each(|row| row.0[lane] = [0; 8]);
        sources.for_each(|source| {
            let (from, to, mask) =
                (source.from.x as usize, source.to.x, low_bits(source.from.width as usize));
            for (row, cells) in rows[source.to.y as usize..].iter_mut().zip(source.rows()) {
                row.0[lane] = (u64::from_le_bytes(row.0[lane])
                    | (cells_at(cells, from) & mask) << to)
                    .to_le_bytes();
            }
        });
    }

    /// Finds room at the end of the shortest lane.
    #[inline(always)]
    fn place(&mut self, core: Rect, inside: Option<Rect>) -> Placed {
        let lane = (0..self.heights.len()).min_by_key(|&lane| self.heights[lane]).unwrap_or(0);
        let patch = Placed { core, lane, top: self.heights[lane], inside };
        self.heights[lane] = patch.window_rows().end;
        self.patches.push(patch);
        patch
    }

    /// Advances every patch, by at most [`PATCH_GENERATIONS`].
    pub fn step(&mut self, stepper: &Stepper, generations: u64, mut watcher: Option<Watcher>) {
        assert!(generations <= PATCH_GENERATIONS);
        let height = self.heights.iter().max().map_or(0, |height| height.next_multiple_of(2));
        self.before.clear();
        self.before.extend_from_slice(&self.rows[..height]);
        if watcher.is_none() && self.patches.iter().all(|patch| patch.inside.is_none()) {
            return stepper
                .run(Generations { rows: &mut self.rows[..height], count: generations as usize });
        }
        for generation in 0..generations as usize {
            stepper.run(Generations { rows: &mut self.rows[..height], count: 1 });
            for patch in &self.patches {
                if let Some(inside) = patch.inside {
                    clear_outside(&mut self.rows[patch.window_rows()], patch.lane, inside);
                }
                if let Some(watcher) = &mut watcher {
                    let mut cells = [0; PATCH.height as usize];
                    cells
                        .iter_mut()
                        .zip(patch.cells(&self.rows))
                        .for_each(|(copy, row)| *copy = row);
                    watcher(generation, patch.core, &cells[..patch.core.height as usize]);
                }
            }
        }
    }

    /// Each patch's place, and for each of its rows the cells that the step has flipped.
    #[inline(always)]
    pub fn flips(&self) -> impl Iterator<Item = (Rect, impl Iterator<Item = u64>)> {
        self.patches.iter().map(|patch| {
            (
                patch.core,
                patch.cells(&self.before).zip(patch.cells(&self.rows)).map(|(old, new)| old ^ new),
            )
        })
    }
}

fn clear_outside(window: &mut [Row], lane: usize, inside: Rect) {
    let columns = low_bits(inside.width as usize) << inside.x;
    for (y, row) in (0..).zip(window) {
        let mask = if (inside.y..inside.bottom()).contains(&y) { columns } else { 0 };
        row.0[lane] = (u64::from_le_bytes(row.0[lane]) & mask).to_le_bytes();
    }
}

struct Generations<'a> {
    rows: &'a mut [Row],
    count: usize,
}

impl Stepping for Generations<'_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        let height = self.rows.len();
        // Each generation spoils a row at both ends, which is then not worth computing.
        for spoiled in 0..self.count.min(height / 2) {
            step_rows::<V, C>(circuit, &mut self.rows[spoiled..height - spoiled]);
        }
    }
}

/// Slides down all but the first and last rows, in place, summing each row of three cells once.
#[inline(always)]
fn step_rows<V: Lanes, C: Circuit>(circuit: &C, rows: &mut [Row]) {
    #[inline(always)]
    fn across<V: Lanes>(row: &Row) -> Trio<V> {
        let cells = V::load(row.0.as_flattened());
        Trio::new([cells.shift_left(1), cells, cells.shift_right(1)])
    }

    let (mut above, mut first) = (across::<V>(&rows[0]), across(&rows[1]));
    let mut rest = &mut rows[1..];
    while let [first_row, second_row, below_row, ..] = rest {
        let (second, below) = (across(second_row), across(below_row));
        let [new_first, new_second] = circuit.next_pair([above, first, second, below]);
        new_first.store(first_row.0.as_flattened_mut());
        new_second.store(second_row.0.as_flattened_mut());
        (above, first, rest) = (second, below, &mut rest[2..]);
    }
}
