//! A window of cells, with the buffers that step it.

use std::ops::Range;

use super::RangeKernel;
use super::addition::AddBatch;
use super::bundle::BUNDLE;
use super::layout::{AlignedBytes, BATCH_ROWS, BatchLayout};
use super::packed::{LoadPiece, UnloadRows};
use super::ring::{SumRing, TermRows};
use super::transition::{AreaMask, StepBatch};
use crate::cells::planes::plane_count;
use crate::cells::{Point, Rect, Size};
use crate::kernel::{CountedArea, Counts, PrefetchQueue, StateTile, StateWindow};

/// The cache lines that are prefetched for each batch of rows. At that pace, two blocks arrive
/// within one generation, which is all that a visit has at a long range.
const PREFETCHES_PER_BATCH: usize = 56;

/// The [`StateTile`] of a [`RangeKernel`].
pub struct RangeTile {
    rule: RangeKernel,
    layout: BatchLayout,
    /// The planes of packed rows. Each has [`BUNDLE`] spare rows, since the first bundle of a new
    /// generation may start above its top. The top-left cell of `valid` follows those.
    cells: AlignedBytes,
    /// The bytes from one plane to the next.
    plane_pitch: usize,
    /// The part of the window whose cells are still valid.
    valid: Rect,
    walls: Option<Rect>,
    rings: Vec<SumRing>,
    /// The running counts of neighbours.
    counts: AlignedBytes,
    wall_mask: AreaMask,
    counted_mask: AreaMask,
    prefetch_queue: PrefetchQueue,
}

impl RangeTile {
    /// Returns an empty tile for `rule`.
    pub fn new(rule: RangeKernel) -> Self {
        Self {
            rings: rule.plan.rings.iter().map(|_| SumRing::default()).collect(),
            rule,
            layout: BatchLayout::default(),
            cells: AlignedBytes::default(),
            plane_pitch: 0,
            valid: Rect::default(),
            walls: None,
            counts: AlignedBytes::default(),
            wall_mask: AreaMask::default(),
            counted_mask: AreaMask::default(),
            prefetch_queue: PrefetchQueue::default(),
        }
    }

    /// Returns the most bytes that a tile for `rule` takes for a window of `size`. They include the
    /// plan, which is long for a large custom neighbourhood.
    pub fn bytes(rule: &RangeKernel, size: Size) -> usize {
        let plan = &rule.plan;
        let (layout, plane_pitch) = Self::layout_for(rule, size);
        let cells = AlignedBytes::allocated_for(plane_count(rule.states) * plane_pitch);
        let rings: usize = plan.rings.iter().map(|&shape| SumRing::bytes(shape, layout)).sum();
        let counts = AlignedBytes::allocated_for(BUNDLE * plan.count_digits * layout.stride);
        let masks = 2 * layout.stride;
        cells + rings + counts + masks + size_of_val(plan.additions.as_slice())
    }

    /// Returns the layout of the rows of a window of `size`, and the bytes from plane to plane.
    fn layout_for(rule: &RangeKernel, size: Size) -> (BatchLayout, usize) {
        let layout = BatchLayout::new(size.width as usize, rule.range, rule.kernel.bytes());
        // The last batch is read whole, however few rows are left for it.
        (layout, layout.pitch(BUNDLE + size.height as usize + BATCH_ROWS))
    }
}

impl StateTile for RangeTile {
    /// Copies `window` into the tile, replacing what the tile held.
    fn load(&mut self, window: &StateWindow) {
        (self.layout, self.plane_pitch) = Self::layout_for(&self.rule, window.size);
        self.valid = Rect::at(Point::default(), window.size);
        self.walls = window.walls;
        let planes = plane_count(self.rule.states);
        let stride = self.layout.stride;
        self.cells.fit(planes * self.plane_pitch);
        for plane in 0..planes {
            let rows = &mut self.cells[plane * self.plane_pitch + BUNDLE * stride..];
            rows[..window.size.height as usize * stride].fill(0);
            for piece in window.planes.get(plane).into_iter().flatten() {
                self.rule.kernel.run(LoadPiece { piece, window: self.valid, rows, stride });
            }
        }
    }

    /// Fetches the memory at `addresses` into cache a little at a time, as the rows are stepped.
    fn prefetch(&mut self, addresses: &[Range<usize>]) {
        self.prefetch_queue.set(addresses.iter().cloned());
    }

    /// Advances the tile from `generation` to the next, a batch of rows at a time.
    fn step(&mut self, generation: u64, counted: Option<CountedArea>) -> Counts {
        let RangeKernel { kernel, range, states, ref plan, ref thresholds } = self.rule;
        let layout = self.layout;
        let old_rows = self.valid.height as usize;
        self.valid = Rect {
            width: self.valid.width.saturating_sub(2 * range as u64),
            height: self.valid.height.saturating_sub(2 * range as u64),
            ..self.valid.shifted(range as i64, range as i64)
        };
        let mut totals = Counts::default();
        if self.valid.is_empty() {
            return totals;
        }

        let as_stored = |area: Rect| area.shifted(-self.valid.x, BUNDLE as i64 - self.valid.y);
        if let Some(walls) = self.walls {
            self.wall_mask.set(as_stored(walls), layout.stride);
        }
        if let Some(counted) = counted {
            self.counted_mask.set(as_stored(counted.area), layout.stride);
        }
        for (ring, &shape) in self.rings.iter_mut().zip(&plan.rings) {
            ring.reset(shape, layout);
        }
        let count_bytes = BUNDLE * plan.count_digits * layout.stride;
        self.counts.fit(count_bytes);
        self.counts[..count_bytes].fill(0);

        let [entering, leaving] = plan.changes;
        let planes = plane_count(states);
        let row_bytes = (self.valid.width as usize).div_ceil(8).next_multiple_of(kernel.bytes());
        for top in (0..old_rows).step_by(BATCH_ROWS) {
            self.prefetch_queue.fetch(PREFETCHES_PER_BATCH / 2);
            kernel.run(AddBatch {
                cells: &self.cells[(BUNDLE + top) * layout.stride..],
                planes,
                plane_pitch: self.plane_pitch,
                batch_bytes: layout.batch_bytes(),
                plan,
                rings: &mut self.rings,
            });
            self.prefetch_queue.fetch(PREFETCHES_PER_BATCH / 2);
            kernel.run(StepBatch {
                rows: top..old_rows.min(top + BATCH_ROWS),
                row_bytes,
                stride: layout.stride,
                range,
                changes: [
                    TermRows::new(&self.rings, entering),
                    TermRows::new(&self.rings, leaving),
                ],
                counts: &mut self.counts,
                count_digits: plan.count_digits,
                rows_apart: plan.rows_apart,
                thresholds: &thresholds[(generation % 2) as usize],
                cells: &mut self.cells,
                planes,
                plane_pitch: self.plane_pitch,
                last_age: states - 2,
                walls: self.walls.map(|_| &self.wall_mask),
                counted: counted.map(|_| (&self.counted_mask, &mut totals)),
                counts_flips: counted.is_some_and(|counted| counted.flips),
            });
            self.rings.iter_mut().for_each(SumRing::advance);
        }
        totals
    }

    /// Copies one plane of `area` to packed `rows`.
    fn unload(&mut self, plane: usize, area: Rect, rows: &mut [u8], stride: usize) {
        if area.is_empty() {
            return;
        }
        debug_assert!(self.valid.contains(area));
        let top = BUNDLE + (area.y - self.valid.y) as usize;
        self.rule.kernel.run(UnloadRows {
            cells: &self.cells[plane * self.plane_pitch + top * self.layout.stride..],
            cell_stride: self.layout.stride,
            left: (area.x - self.valid.x) as usize,
            rows,
            stride,
            row_bytes: (area.width as usize).div_ceil(8),
            height: area.height as usize,
        });
    }
}
