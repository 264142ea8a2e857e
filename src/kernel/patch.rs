//! The sparse kernel: narrow windows, each in one 64-bit lane, for activity that is scattered.
//!
//! A *patch* is 48 cells wide and only as tall as it must be. With its margins it fills a lane, and
//! patches are stacked end to end in the lanes; the margins keep them apart. Per cell this costs
//! twice what a tile does, but a glider needs only thirty rows of one lane.

use super::circuit::{Circuit, Trio};
use super::lanes::Lanes;
use super::tile::Source;
use super::{Stepper, Stepping};
use crate::bits::low_bits;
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
const ROWS: usize = 256;
const CORE_COLUMNS: u64 = ((1 << PATCH.width) - 1) << LEFT_MARGIN;

/// Rows of one vector each. Row `y` of a lane is word `y * lanes + lane`.
#[repr(align(64))]
struct Rows([[u8; 8]; ROWS * LANES]);

/// Patches that are advanced together.
pub struct PatchBatch {
    rows: Rows,
    /// The rows as they were loaded, and after a step the cells of each core that it flipped.
    flips: Rows,
    /// After a step, a bit for each row that has flips, in words that are laid out like rows.
    flipped_rows: Rows,
    lanes: usize,
    /// The rows in use in each lane.
    heights: [usize; LANES],
    /// The lane that has most room.
    shortest: usize,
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

/// Hears each patch's place and its rows of cells, after a generation that is counted from 0.
pub type Watcher<'a> = &'a mut dyn FnMut(usize, Rect, &[u64]);

impl Default for PatchBatch {
    fn default() -> Self {
        const EMPTY: Rows = Rows([[0; 8]; _]);
        Self {
            rows: EMPTY,
            flips: EMPTY,
            flipped_rows: EMPTY,
            lanes: 1,
            heights: [0; _],
            shortest: 0,
            patches: Vec::new(),
        }
    }
}

impl Rows {
    /// Row `y` of a lane. The mask is free, and saves a check.
    #[inline(always)]
    fn word(&mut self, lanes: usize, lane: usize, y: usize) -> &mut [u8; 8] {
        &mut self.0[(y * lanes + lane) % (ROWS * LANES)]
    }

    #[inline(always)]
    fn get(&self, lanes: usize, lane: usize, y: usize) -> u64 {
        u64::from_le_bytes(self.0[(y * lanes + lane) % (ROWS * LANES)])
    }

    /// The first `height` rows, as bytes.
    #[inline(always)]
    fn bytes<V: Lanes>(&mut self, height: usize) -> &mut [u8] {
        &mut self.0.as_flattened_mut()[..height * V::BYTES]
    }
}

impl PatchBatch {
    /// Empties the batch. It must be called before the first patch is added.
    pub fn clear(&mut self, stepper: &Stepper) {
        self.patches.clear();
        (self.lanes, self.heights, self.shortest) =
            (stepper.kernel.width() as usize / 64, [0; _], 0);
    }

    /// Whether another patch might not fit.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.heights[self.shortest] + PATCH.height as usize + 2 * TOP_MARGIN > ROWS
    }

    /// The cells that a patch needs.
    #[inline(always)]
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
        let (Placed { lane, top, .. }, window, lanes) =
            (self.place(core, None), Self::window(core), self.lanes);
        for (y, word) in (top..).zip(column(cells, stride, window.x as usize / 8, window)) {
            *self.rows.word(lanes, lane, y) = word.to_le_bytes();
        }
    }

    /// Adds a patch whose window is made of `sources`. Only cells in `inside` may ever live.
    #[inline(always)]
    pub fn push<'a>(
        &mut self,
        core: Rect,
        inside: Rect,
        sources: impl Iterator<Item = Source<'a>>,
    ) {
        let (window, lanes) = (Rect::at(Default::default(), Self::window(core).size()), self.lanes);
        let Placed { lane, top, .. } =
            self.place(core, inside.intersection(window).filter(|&part| part != window));
        (top..top + window.height as usize).for_each(|y| *self.rows.word(lanes, lane, y) = [0; 8]);
        sources.for_each(|Source { cells, stride, from, to }| {
            // A window starts on a byte, so only the few cells that wrap round a torus do not.
            let byte = (from.x as usize / 8).min(stride - 8);
            let (skipped, mask) = (from.x as usize - byte * 8, low_bits(from.width as usize));
            debug_assert!(skipped + from.width as usize <= 64);
            for (y, new) in (top + to.y as usize..).zip(column(cells, stride, byte, from)) {
                let word = self.rows.word(lanes, lane, y);
                *word = (u64::from_le_bytes(*word) | (new >> skipped & mask) << to.x).to_le_bytes();
            }
        });
    }

    /// Takes room at the end of the shortest lane.
    #[inline(always)]
    fn place(&mut self, core: Rect, inside: Option<Rect>) -> Placed {
        let patch = Placed { core, lane: self.shortest, top: self.heights[self.shortest], inside };
        self.heights[patch.lane] += core.height as usize + 2 * TOP_MARGIN;
        let by_height = self
            .heights
            .iter()
            .take(self.lanes)
            .enumerate()
            .map(|(lane, height)| height * LANES + lane);
        self.shortest = by_height.min().unwrap_or(0) % LANES;
        self.patches.push(patch);
        patch
    }

    /// Advances every patch, by at most [`PATCH_GENERATIONS`].
    pub fn step(&mut self, stepper: &Stepper, generations: u64, watcher: Option<Watcher>) {
        assert!(generations <= PATCH_GENERATIONS);
        stepper.run(Generations { batch: self, count: generations as usize, watcher });
    }

    /// What must be done patch by patch between generations, which is seldom anything.
    fn tend(&mut self, generation: usize, watcher: &mut Option<Watcher>) {
        for &Placed { core, lane, top, inside } in &self.patches {
            if let Some(inside) = inside {
                for y in 0..Self::window(core).height as i64 {
                    let is_inside = (inside.y..inside.bottom()).contains(&y);
                    let mask =
                        if is_inside { low_bits(inside.width as usize) << inside.x } else { 0 };
                    let word = self.rows.word(self.lanes, lane, top + y as usize);
                    *word = (u64::from_le_bytes(*word) & mask).to_le_bytes();
                }
            }
            if let Some(watcher) = watcher {
                let cells = &mut [0; PATCH.height as usize][..core.height as usize];
                for (y, cells) in (top + TOP_MARGIN..).zip(&mut *cells) {
                    *cells = self.rows.get(self.lanes, lane, y) >> LEFT_MARGIN
                        & low_bits(core.width as usize);
                }
                watcher(generation, core, cells);
            }
        }
    }

    /// Each patch's place, and the rows in which the step flipped cells: their y, and those cells.
    #[inline(always)]
    pub fn flips(&self) -> impl Iterator<Item = (Rect, impl Iterator<Item = (i64, u64)>)> {
        self.patches.iter().map(move |&Placed { core, lane, top, .. }| {
            let first = top + TOP_MARGIN;
            let [low, high] = [0, 1]
                .map(|next| u128::from(self.flipped_rows.get(self.lanes, lane, first / 64 + next)));
            let mut rows =
                ((high << 64 | low) >> (first % 64)) as u64 & low_bits(core.height as usize);
            let flips = std::iter::from_fn(move || {
                let y = (rows != 0).then(|| rows.trailing_zeros() as usize)?;
                rows &= rows - 1;
                Some((
                    core.y + y as i64,
                    self.flips.get(self.lanes, lane, first + y) >> LEFT_MARGIN
                        & low_bits(core.width as usize),
                ))
            });
            (core, flips.filter(|&(_, cells)| cells != 0))
        })
    }
}

/// The word at `byte` of each of `area`'s rows.
#[inline(always)]
fn column(cells: &[u8], stride: usize, byte: usize, area: Rect) -> impl Iterator<Item = u64> {
    (area.y as usize..area.bottom() as usize).map(move |y| {
        let at = y * stride + byte;
        u64::from_le_bytes(cells[at..at + 8].try_into().unwrap_or_default())
    })
}

struct Generations<'a, 'w> {
    batch: &'a mut PatchBatch,
    count: usize,
    watcher: Option<Watcher<'w>>,
}

impl Stepping for Generations<'_, '_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        let Self { batch, count, mut watcher } = self;
        let height = batch.heights.iter().max().map_or(0, |height| height.next_multiple_of(2));
        let needs_tending =
            watcher.is_some() || batch.patches.iter().any(|patch| patch.inside.is_some());
        batch.flips.bytes::<V>(height).copy_from_slice(batch.rows.bytes::<V>(height));
        for generation in 0..count.min(height / 2) {
            // Each generation spoils a row at both ends, which is then not worth computing.
            step_rows::<V, C>(
                circuit,
                &mut batch.rows.bytes::<V>(height - generation)[generation * V::BYTES..],
            );
            if needs_tending {
                batch.tend(generation, &mut watcher);
            }
        }

        let (before, after) = (batch.flips.bytes::<V>(height), batch.rows.bytes::<V>(height));
        let groups = before.chunks_mut(64 * V::BYTES).zip(after.chunks(64 * V::BYTES));
        for ((before, after), summary) in
            groups.zip(batch.flipped_rows.bytes::<V>(ROWS / 64).chunks_exact_mut(V::BYTES))
        {
            let mut flipped = V::splat(0);
            for (before, after) in
                before.chunks_exact_mut(V::BYTES).zip(after.chunks_exact(V::BYTES)).rev()
            {
                let flips = V::load(before).xor(V::load(after)).and(V::splat(CORE_COLUMNS));
                flips.store(before);
                // Any flip at all carries into the top bit.
                flipped =
                    flipped.shift_left(1).or(flips.add(V::splat(u64::MAX >> 1)).shift_right(63));
            }
            flipped.store(summary);
        }
    }
}

/// Slides down all but the first and last rows, in place, summing each row of three cells once.
#[inline(always)]
fn step_rows<V: Lanes, C: Circuit>(circuit: &C, rows: &mut [u8]) {
    #[inline(always)]
    fn across<V: Lanes>(row: &[u8]) -> Trio<V> {
        let cells = V::load(row);
        Trio::new([cells.shift_left(1), cells, cells.shift_right(1)])
    }

    let (mut above, mut first) = (across::<V>(rows), across(&rows[V::BYTES..]));
    let mut rest = &mut rows[V::BYTES..];
    while rest.len() >= 3 * V::BYTES {
        let (second, below) = (across(&rest[V::BYTES..]), across(&rest[2 * V::BYTES..]));
        let [new_first, new_second] = circuit.next_pair([above, first, second, below]);
        new_first.store(rest);
        new_second.store(&mut rest[V::BYTES..]);
        (above, first, rest) = (second, below, &mut rest[2 * V::BYTES..]);
    }
}
