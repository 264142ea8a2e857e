//! The dense kernel: an area of a sheet, folded and advanced in cache for many generations.
//!
//! The area's outermost cells lack neighbours, so each generation spoils one more ring of them.
//! Callers load a margin as wide as the generations that they will step, and keep only the rest.
//! A torus that [fills a tile exactly](Tile::wraps) needs none.

use super::counter::{Count, Countable};
use super::fold::{Fold, Folded, Unfold};
use super::generation::{Advance, Upcoming, Wrap, advance_by, rise};
use super::strip::ROW_BYTES;
use super::{Sheet, Stepper};
use crate::geometry::Rect;

/// An area of a sheet, which is loaded, stepped and unloaded.
#[derive(Default)]
pub struct Tile {
    folded: Folded,
    walls: Option<Rect>,
    /// What is fetched while it steps.
    pub upcoming: Upcoming,
}

impl Tile {
    /// Whether a tile of `area` joins its left side to its right, and its top to its bottom.
    pub fn wraps(stepper: &Stepper, area: Rect) -> (bool, bool) {
        let (columns, rows) = Folded::size_for(area, stepper.kernel.bytes());
        (columns as u64 == area.width, rows as u64 == area.height)
    }

    /// Only cells within `walls`, if there are any, may ever live.
    pub fn load(&mut self, stepper: &Stepper, sheet: &Sheet, area: Rect, walls: Option<Rect>) {
        self.folded.fit(
            area,
            stepper.kernel.bytes(),
            rise(stepper.kernel, stepper.circuit.is_none()),
        );
        self.walls = walls;
        stepper.kernel.run(Fold { folded: &mut self.folded, sheet });
    }

    /// Copies `area`, which must not be spoilt, back to the sheet. This ends the tile.
    pub fn unload(&mut self, stepper: &Stepper, sheet: &mut Sheet, area: Rect) {
        // Beyond a wall there is only noise.
        if let Some(area) = area.intersection(self.walls.unwrap_or(area)) {
            stepper.kernel.run(Unfold { folded: &mut self.folded, sheet, area });
        }
    }

    /// Advances by one generation, and returns how many cells then live in `counted`.
    pub fn step(&mut self, stepper: &Stepper, counted: Option<&Countable>) -> i64 {
        let (Self { folded, upcoming, .. }, mut total) = (&mut *self, 0);
        stepper.kernel.run(Wrap(folded));
        let counted = counted.map(|area| (area, &mut total));
        match stepper.programs(folded.width * folded.height) {
            None => stepper.kernel.run(Advance { folded, upcoming, counted }),
            Some(programs) => {
                advance_by(&programs, folded, upcoming);
                if let Some((area, total)) = counted {
                    stepper.kernel.run(Count { folded, area, total });
                }
            }
        }
        if let Some(walls) = self.walls {
            self.clear_beyond(walls, stepper.kernel.bytes());
        }
        total
    }

    /// Keeping the cells just beyond a wall dead shuts out all that lies further.
    fn clear_beyond(&mut self, walls: Rect, bytes: usize) {
        let folded = &mut self.folded;
        for x in [walls.x - 1, walls.right()] {
            let Some((vector, bit)) = folded.place_of_column(x) else { continue };
            for row in 0..folded.height {
                for field in folded.row_mut(row)[vector * bytes..][..bytes].as_chunks_mut().0 {
                    *field = (u16::from_le_bytes(*field) & !(1 << bit)).to_le_bytes();
                }
            }
        }
        for y in [walls.y - 1, walls.bottom()] {
            let Some((row, field)) = folded.place_of_row(y) else { continue };
            let fields = folded.row_mut(row).as_chunks_mut::<ROW_BYTES>().0;
            fields[field..].iter_mut().step_by(bytes / ROW_BYTES).for_each(|field| *field = [0; _]);
        }
    }

    /// Makes `area` ready to be counted in any [step](Self::step).
    pub fn countable(&self, area: Rect) -> Countable {
        Countable::new(&self.folded, area)
    }

    /// Its cells as they are, to compare with later.
    pub fn copy(&self) -> Self {
        Self { folded: self.folded.clone(), ..Self::default() }
    }

    /// Whether `area` is the same here and in an earlier copy of this tile.
    pub fn repeats(&self, earlier: &Self, area: Rect) -> bool {
        let Folded { width, height, .. } = self.folded;
        let bits: Vec<u16> = (0..width)
            .map(|vector| self.folded.bits_within(area.x..area.right(), vector))
            .collect();
        (0..height).all(|row| {
            let fields = self.folded.fields_within(area.y..area.bottom(), row);
            let [now, then] =
                [self, earlier].map(|tile| tile.folded.row(row).as_chunks::<ROW_BYTES>().0);
            let vectors =
                now.chunks_exact(now.len() / width).zip(then.chunks_exact(now.len() / width));
            vectors.zip(&bits).all(|((now, then), bits)| {
                let pairs = now.iter().zip(then).take(fields.end).skip(fields.start);
                pairs.fold(0, |all, (&now, &then)| {
                    all | u16::from_le_bytes(now) ^ u16::from_le_bytes(then)
                }) & bits
                    == 0
            })
        })
    }
}
