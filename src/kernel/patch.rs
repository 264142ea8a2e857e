//! The sparse kernel: tiny windows, one to each 64-bit lane, for activity that is scattered.
//!
//! Per cell it costs three times what a tile does, but a glider needs only a few patches.

use super::circuit::{Circuit, Trio};
use super::lanes::Lanes;
use super::tile::Source;
use super::{Stepper, Stepping};
use crate::bits::{cells_at, low_bits, word_at};
use crate::geometry::{Point, Rect};

/// The width and height of a patch's core.
pub const PATCH_SIDE: u64 = 32;
/// The most generations per visit. It fits the margin, and is a multiple of the common periods.
pub const PATCH_GENERATIONS: u64 = 12;

const SIDE: usize = PATCH_SIDE as usize;
/// The core lies in the middle of its lane.
const LEFT_MARGIN: usize = (64 - SIDE) / 2;
const TOP_MARGIN: usize = PATCH_GENERATIONS as usize;
const ROWS: usize = SIDE + 2 * TOP_MARGIN;

/// The cells of a patch's core, a row to each word.
pub type PatchCore = [u32; SIDE];

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([[u8; 8]; PatchBatch::CAPACITY]);

/// Patches that are advanced together.
pub struct PatchBatch {
    rows: [Row; ROWS],
    /// For each patch, the part of its core that is on the board.
    cores: [Rect; Self::CAPACITY],
    /// For each patch by a dead edge, the part of its window that is on the board.
    walls: [Option<Rect>; Self::CAPACITY],
    length: usize,
    /// For each patch, its live cells after each generation, if they were counted.
    pub populations: [[u16; PATCH_GENERATIONS as usize]; Self::CAPACITY],
}

impl PatchBatch {
    /// The lanes of the widest vector.
    pub const CAPACITY: usize = 8;

    pub fn new() -> Self {
        Self {
            rows: [Row([[0; 8]; _]); _],
            cores: Default::default(),
            walls: Default::default(),
            length: 0,
            populations: Default::default(),
        }
    }

    pub fn clear(&mut self) {
        self.length = 0;
    }

    /// The window of the patch whose core starts at `corner`.
    pub fn window(corner: Point) -> Rect {
        Rect::new(corner.x - LEFT_MARGIN as i64, corner.y - TOP_MARGIN as i64, 64, ROWS as u64)
    }

    /// Adds a patch whose whole window lies within one block.
    #[inline(always)]
    pub fn push_inner(&mut self, source: Source) {
        let lane = self.next_lane(Rect::new(0, 0, PATCH_SIDE, PATCH_SIDE), None);
        for (row, cells) in self.rows.iter_mut().zip(source.rows()) {
            row.0[lane] = word_at(cells, source.from.x as usize / 8).to_le_bytes();
        }
    }

    /// Adds any patch. Only `core`'s size counts, and only cells in `inside` may ever live.
    pub fn push<'a>(
        &mut self,
        core: Rect,
        inside: Rect,
        sources: impl Iterator<Item = Source<'a>>,
    ) {
        let window = Rect::new(0, 0, 64, ROWS as u64);
        let lane = self.next_lane(core, inside.intersection(window).filter(|&part| part != window));
        self.rows.iter_mut().for_each(|row| row.0[lane] = [0; 8]);
        for source in sources {
            let (from, to, mask) =
                (source.from.x as usize, source.to.x, low_bits(source.from.width as usize));
            for (row, cells) in self.rows[source.to.y as usize..].iter_mut().zip(source.rows()) {
                row.0[lane] = (u64::from_le_bytes(row.0[lane])
                    | (cells_at(cells, from) & mask) << to)
                    .to_le_bytes();
            }
        }
    }

    #[inline(always)]
    fn next_lane(&mut self, core: Rect, wall: Option<Rect>) -> usize {
        (self.cores[self.length], self.walls[self.length]) = (core, wall);
        self.length += 1;
        self.length - 1
    }

    /// The core of a patch. Cells beyond the board are dead.
    #[inline(always)]
    pub fn core(&self, lane: usize) -> PatchCore {
        let Rect { width, height, .. } = self.cores[lane];
        let mut core = [0; SIDE];
        for (cells, row) in core.iter_mut().zip(&self.rows[TOP_MARGIN..]) {
            *cells =
                (u64::from_le_bytes(row.0[lane]) >> LEFT_MARGIN & low_bits(width as usize)) as u32;
        }
        if height < PATCH_SIDE {
            core[height as usize..].fill(0);
        }
        core
    }

    /// Advances every patch, by at most [`PATCH_GENERATIONS`].
    pub fn step(&mut self, stepper: &Stepper, generations: u64, count: bool) {
        assert!(generations <= PATCH_GENERATIONS);
        stepper.run(Generations { batch: self, generations: generations as usize, count });
    }

    fn clear_outside(&mut self, lane: usize, inside: Rect) {
        let columns = low_bits(inside.width as usize) << inside.x;
        for (y, row) in (0..).zip(&mut self.rows) {
            let mask = if (inside.y..inside.bottom()).contains(&y) { columns } else { 0 };
            row.0[lane] = (u64::from_le_bytes(row.0[lane]) & mask).to_le_bytes();
        }
    }
}

struct Generations<'a> {
    batch: &'a mut PatchBatch,
    generations: usize,
    count: bool,
}

impl Stepping for Generations<'_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        let Self { batch, generations, count } = self;
        for generation in 0..generations {
            // Only the rows that later generations will read are worth computing.
            let unneeded = TOP_MARGIN - (generations - generation);
            for at in (0..size_of::<Row>()).step_by(V::BYTES) {
                if at < batch.length * 8 {
                    step_rows::<V, C>(circuit, &mut batch.rows[unneeded..ROWS - unneeded], at);
                }
            }
            for lane in 0..batch.length {
                if let Some(inside) = batch.walls[lane] {
                    batch.clear_outside(lane, inside);
                }
                if count {
                    let population: u32 = batch.core(lane).iter().map(|row| row.count_ones()).sum();
                    batch.populations[lane][generation] = population as u16;
                }
            }
        }
    }
}

/// Slides down all but the first and last rows, in place, summing each row of three cells once.
#[inline(always)]
fn step_rows<V: Lanes, C: Circuit>(circuit: &C, rows: &mut [Row], at: usize) {
    #[inline(always)]
    fn across<V: Lanes>(row: &Row, at: usize) -> [V; 3] {
        let cells = V::load(&row.0.as_flattened()[at..]);
        [cells.shift_left(1), cells, cells.shift_right(1)]
    }

    let (mut above, mut first) =
        (Trio::new(across::<V>(&rows[0], at)), Trio::new(across(&rows[1], at)));
    for pair in 1..rows.len() / 2 {
        let (second, below) =
            (Trio::new(across(&rows[2 * pair], at)), Trio::new(across(&rows[2 * pair + 1], at)));
        let [new_first, new_second] = circuit.next_pair([above, first, second, below]);
        new_first.store(&mut rows[2 * pair - 1].0.as_flattened_mut()[at..]);
        new_second.store(&mut rows[2 * pair].0.as_flattened_mut()[at..]);
        (above, first) = (second, below);
    }
}
