//! The dense kernel: an area of a sheet, folded and advanced in cache for many generations.
//!
//! The area's outermost cells lack neighbours, so each generation spoils one more ring of them.
//! Callers load a margin as wide as the generations that they will step, and keep only the rest.

use super::circuit::{Circuit, Trio};
use super::counter::Count;
use super::fold::{Fold, Planes, Unfold};
use super::lanes::{Lanes, prefetch};
use super::strip::{ROW_BYTES, STRIP_WIDTH};
use super::{Sheet, Stepper, Stepping};
use crate::geometry::Rect;

/// An area of a sheet, which is loaded, stepped and unloaded.
#[derive(Clone, Default)]
pub struct Tile {
    planes: Planes,
    walls: Option<Rect>,
}

impl Tile {
    /// Only cells within `walls`, if there are any, may ever live.
    pub fn load(&mut self, stepper: &Stepper, sheet: &Sheet, area: Rect, walls: Option<Rect>) {
        self.planes.fit(area);
        self.walls = walls;
        stepper.kernel.run(Fold { planes: &mut self.planes, sheet });
    }

    /// Copies `area`, which must not be spoilt, back to the sheet.
    pub fn unload(&self, stepper: &Stepper, sheet: &mut Sheet, area: Rect) {
        // Beyond a wall there is only noise.
        if let Some(area) = area.intersection(self.walls.unwrap_or(area)) {
            stepper.kernel.run(Unfold { planes: &self.planes, sheet, area });
        }
    }

    /// Advances by one generation. Meanwhile the cache lines at `upcoming` are fetched.
    pub fn step(&mut self, stepper: &Stepper, upcoming: &[std::ops::Range<usize>]) {
        stepper.run(Generation { planes: &mut self.planes, upcoming });
        let planes = &mut self.planes;
        planes.rows = planes.rows.start + 1..planes.rows.end - 1;
        // Keeping the cells just beyond a wall dead shuts out all that lies further.
        let Some(walls) = self.walls else { return };
        for x in [walls.x - 1, walls.right()] {
            let (Some((plane, layer)), rows) = (planes.place_of(x), planes.rows.len()) else {
                continue;
            };
            for field in &mut planes.from_mut(plane).as_chunks_mut().0[..rows] {
                *field = (u16::from_le_bytes(*field) & !(1 << layer)).to_le_bytes();
            }
        }
        for y in [(walls.y as usize).wrapping_sub(1), walls.bottom() as usize] {
            if planes.rows.contains(&y) {
                let at = (y - planes.rows.start) * ROW_BYTES;
                (0..planes.count)
                    .for_each(|plane| planes.from_mut(plane)[at..][..ROW_BYTES].fill(0));
            }
        }
    }

    /// The live cells of `area`.
    pub fn count(&self, stepper: &Stepper, area: Rect) -> i64 {
        let mut total = 0;
        stepper.kernel.run(Count { planes: &self.planes, area, total: &mut total });
        total
    }

    /// Whether `area` is the same here and in an earlier copy of this tile.
    pub fn repeats(&self, earlier: &Self, area: Rect) -> bool {
        (0..self.planes.count).all(|plane| {
            let [now, then] = [&self.planes, &earlier.planes].map(|planes| {
                &planes.from(plane).as_chunks().0[area.y as usize - planes.rows.start..]
                    [..area.height as usize]
            });
            let flips = now
                .iter()
                .zip(then)
                .map(|(&now, &then)| u16::from_le_bytes(now) ^ u16::from_le_bytes(then));
            flips.fold(0, |all, flips| all | flips)
                & self.planes.layers_within(area.x..area.right(), plane)
                == 0
        })
    }
}

/// The inner loop. Each row is written over the one above it, which is no longer needed.
pub(super) struct Generation<'a> {
    pub planes: &'a mut Planes,
    pub upcoming: &'a [std::ops::Range<usize>],
}

impl Stepping for Generation<'_> {
    #[inline(always)]
    fn run<V: Lanes, C: Circuit>(self, circuit: &C) {
        const CACHE_LINE: usize = 64;
        let Planes { stride, count, ref rows, .. } = *self.planes;
        let (length, planes) = (rows.len() * ROW_BYTES, self.planes.all_mut());

        // Left of a layer's first column is the last of the layer before, and so on the right.
        for at in (0..length).step_by(V::BYTES) {
            let (first, last) =
                (V::load(&planes[stride + at..]), V::load(&planes[count * stride + at..]));
            last.rotate_fields_left().store(&mut planes[at..]);
            first.rotate_fields_right().store(&mut planes[(count + 1) * stride + at..]);
        }

        let mut upcoming = self.upcoming.iter().flat_map(|bytes| bytes.clone().step_by(CACHE_LINE));
        for at in (0..length - 2 * ROW_BYTES).step_by(V::BYTES) {
            let planes = &mut planes[at..][..(count + 2) * stride];
            let behind = [Trio::down(planes), Trio::down(&planes[stride..])];
            let mut slider =
                Slider::<V, C> { circuit, stride, planes: &mut planes[stride..], behind };
            for _ in 0..count / STRIP_WIDTH {
                slider.sixteen();
            }
            upcoming.by_ref().take(2).for_each(prefetch);
        }
    }
}

/// Slides one vector of rows across the planes, summing each column of three cells once.
struct Slider<'a, V, C> {
    circuit: &'a C,
    stride: usize,
    /// From the first plane that has not been computed.
    planes: &'a mut [u8],
    /// The column left of that plane, and its own.
    behind: [Trio<V>; 2],
}

impl<V: Lanes, C: Circuit> Slider<'_, V, C> {
    /// Written out, because the compiler will not unroll this much, and a loop costs a tenth.
    #[inline(always)]
    fn sixteen(&mut self) {
        self.pair();
        self.pair();
        self.pair();
        self.pair();
        self.pair();
        self.pair();
        self.pair();
        self.pair();
    }

    #[inline(always)]
    fn pair(&mut self) {
        let (own, rest) = std::mem::take(&mut self.planes).split_at_mut(self.stride);
        let (beside, rest) = rest.split_at_mut(self.stride);
        let ([left, first], second, right) = (self.behind, Trio::down(beside), Trio::down(rest));
        let [next_first, next_second] = self.circuit.next_pair([left, first, second, right]);
        next_first.store(own);
        next_second.store(beside);
        (self.planes, self.behind) = (rest, [second, right]);
    }
}
