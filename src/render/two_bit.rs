//! Pictures of the births, deaths and survivals between one generation and the next.
//!
//! The next generation is never stored. Each live block is read with a halo, stepped once as a
//! bitmap, counted into the picture's bins and dropped. Space that is not next to a live cell costs
//! nothing: it stays dead or, under a B0 rule, all of it is born.
//!
//! Under a rule with more states, a cell survives only if it stays in state 1. Every other occupied
//! cell counts as a death, with the [weight](super::ages) of its present state.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::ages::{AgeScale, LIVE_WEIGHT};
use super::counts::Bins;
use super::palette;
use super::part_stepper::{BeforeAndAfter, PartStepper};
use crate::cells::{Bitmap, Rect};
use crate::context::Context;
use crate::error::Result;
use crate::store::{Part, Snapshot, live_parts, visit_in_parallel};

/// A board, ready to show what the next generation does to it.
pub struct Transition<'a> {
    board: &'a Snapshot,
    stepper: PartStepper,
    /// How many cells away a cell has neighbours.
    range: u64,
    /// Whether empty space is born.
    has_b0: bool,
    /// The rectangle around the births in view that lie outside the board's own view.
    outer_births: Rect,
}

/// The cells around one live block, in this generation and the next.
struct SteppedPart {
    /// The cells of the board that the bitmaps hold.
    area: Rect,
    /// The cells that are in any state but 0.
    now: Bitmap,
    /// The cells that will be in state 1.
    next: Bitmap,
    /// The parts of the bitmaps that a neighbouring block holds too, and is the one to count.
    left_to_others: Vec<Rect>,
}

/// The survivals, deaths and births under one pixel (or in one cell, when zoomed in). All threads
/// add to these counts.
#[derive(Default)]
struct BinCounts {
    survivals: AtomicU64,
    deaths: AtomicU64,
    /// The dead cells that do not do what empty space does. They are the births or, under a B0
    /// rule, the cells that stay dead.
    unlike_empty_space: AtomicU64,
}

impl<'a> Transition<'a> {
    /// Prepares to draw the births and deaths in `view`. Fails if the board is held as a quadtree,
    /// and has too much life in view to go through block by block. The caller has checked that
    /// the work [fits in memory](Self::fits_in_memory).
    pub fn new(board: &'a Snapshot, view: Rect, context: &Context) -> Result<Self> {
        let rule = board.header().rule;
        let range = u64::from(rule.range());
        if let Some(cells) = board.drawn_cells() {
            for area in board.grid().topology().areas(view.inflated(range)) {
                cells.check_expandable(area, board.name())?;
            }
        }
        let stepper = PartStepper::new(board, context)?;
        let mut transition = Self {
            board,
            stepper,
            range,
            has_b0: rule.fills_empty_space(),
            outer_births: Rect::default(),
        };
        transition.outer_births = transition.find_outer_births(view, context)?;
        Ok(transition)
    }

    /// Returns whether the rule's range is narrow enough for births and deaths to be found within
    /// the memory budget. This reads no cell.
    pub fn fits_in_memory(board: &Snapshot, context: &Context) -> Result<bool> {
        PartStepper::fits_in_memory(board, context)
    }

    /// Returns how many 8-byte counts to allow for each pixel (or cell, when zoomed in) while its
    /// colour is found.
    pub fn counts_per_bin(&self) -> u64 {
        match self.stepper {
            PartStepper::Table(_) => 3,
            // A bin holds four numbers at most. Allowing four times as many leaves most of the
            // budget to the tiles.
            PartStepper::Tiles(_) => 4 * 4,
        }
    }

    /// Returns the rectangle that a picture of the whole board must add to [`Snapshot::view`] to
    /// show every change. It is empty unless the board is endless and has births outside that view.
    pub fn outer_births(&self) -> Rect {
        self.outer_births
    }

    /// Returns the board at the earlier of the two generations.
    pub(super) fn board(&self) -> &'a Snapshot {
        self.board
    }

    /// Colours one piece of the picture by its births, deaths and survivals. Returns a palette
    /// index for each of `bins`, which are the groups of cells that share a colour, in reading
    /// order.
    pub(super) fn shade(&self, bins: &Bins, context: &Context) -> Result<Vec<u8>> {
        let counts: Vec<BinCounts> = (0..bins.len()).map(|_| BinCounts::default()).collect();
        let shown = bins.cells();
        let inside_walls = self.board.grid().topology().walls(shown).unwrap_or(shown);
        self.step_parts(inside_walls, context, |part, stepped| {
            self.count_changes(&stepped, bins, &counts);
            if part.rect.intersection(shown).is_some() {
                context.monitor().advance(part.bytes());
            }
        })?;

        let weigh = |ages: AgeScale| ages.weigh(bins, self.board, &context.without_progress());
        let weights = AgeScale::of(self.board).map(weigh).transpose()?;
        let mut shades = Vec::with_capacity(counts.len());
        for (index, (counts, area)) in counts.into_iter().zip(bins.areas()).enumerate() {
            let survivals = counts.survivals.into_inner();
            let deaths = counts.deaths.into_inner();
            let unlike_empty_space = counts.unlike_empty_space.into_inner();
            let births = if self.has_b0 {
                let cells = bins.cells_of(index).intersection(inside_walls).unwrap_or_default();
                cells.width.saturating_mul(cells.height) - survivals - deaths - unlike_empty_space
            } else {
                unlike_empty_space
            };
            shades.push(match &weights {
                Some(weights) => shade_with_ages(survivals, births, weights[index], area),
                None => palette::two_bit_index(survivals, births, deaths, area),
            });
        }
        Ok(shades)
    }

    /// Adds the survivals, deaths and births around one block to `counts`, which has an entry for
    /// each pixel (bin) of the piece `bins`.
    fn count_changes(&self, stepped: &SteppedPart, bins: &Bins, counts: &[BinCounts]) {
        let count = |mut cells: Bitmap, total_of: fn(&BinCounts) -> &AtomicU64| {
            for &area in &stepped.left_to_others {
                cells.erase(area);
            }
            bins.count_bitmap(&cells, stepped.area.corner(), |column, row, alive| {
                total_of(&counts[bins.index(column, row)]).fetch_add(alive, Relaxed);
            });
        };
        count(stepped.combined(|now, next| now & next), |bin| &bin.survivals);
        count(stepped.combined(|now, next| now & !next), |bin| &bin.deaths);
        let unlike_empty_space = if self.has_b0 {
            let either = stepped.combined(|now, next| now | next);
            Bitmap::from_words(either.size(), |at| !either.word_at(at))
        } else {
            stepped.combined(|now, next| !now & next)
        };
        count(unlike_empty_space, |bin| &bin.unlike_empty_space);
    }

    /// Finds the births in `view` that lie outside the board's own view. They can only be within
    /// the rule's range of it, so only that ring is stepped.
    fn find_outer_births(&self, view: Rect, context: &Context) -> Result<Rect> {
        let inner = self.board.view();
        let ring = self.board.grid().topology().around(inner.inflated(self.range));
        let sides = [
            Rect::from_sides(ring.x, ring.y, ring.right(), inner.y),
            Rect::from_sides(ring.x, inner.bottom(), ring.right(), ring.bottom()),
            Rect::from_sides(ring.x, inner.y, inner.x, inner.bottom()),
            Rect::from_sides(inner.right(), inner.y, ring.right(), inner.bottom()),
        ];
        let births = Mutex::new(Rect::default());
        for side in sides.into_iter().filter_map(|side| side.intersection(view)) {
            self.step_parts(side, context, |_, SteppedPart { area, next, .. }| {
                if let Some(born) = next.live_bounds() {
                    let mut births = births.lock();
                    *births = births.union(born.shifted(area.x, area.y));
                }
            })?;
        }
        Ok(births.into_inner())
    }

    /// Steps the cells of `area` that are within range of the live bounds of a block, and calls
    /// `visit` for each such block, on all threads. The area must lie inside any walls.
    fn step_parts(
        &self,
        area: Rect,
        context: &Context,
        visit: impl Fn(&Part, SteppedPart) + Sync,
    ) -> Result<()> {
        if area.is_empty() {
            return Ok(());
        }
        let fetch = |part: &Part| self.board.prefetch(&part.block);
        let parts = live_parts(self.board, area.inflated(self.range));
        visit_in_parallel(parts, context, fetch, |part| {
            if let Some(affected) = part.rect.inflated(self.range).intersection(area) {
                visit(part, self.step_part(part, affected)?);
            }
            Ok(())
        })
    }

    /// Steps a copy of `area` by one generation, and returns its cells before and after. `area` is
    /// the cells that the live block `part` can affect.
    fn step_part(&self, part: &Part, area: Rect) -> Result<SteppedPart> {
        let BeforeAndAfter { occupied_now, alive_next } = self.stepper.step(self.board, area)?;

        // A cell that several blocks can affect is counted by the first of them in reading order.
        let mut left_to_others = Vec::new();
        for other in live_parts(self.board, area.inflated(self.range)) {
            let other = other?;
            if (other.corner.y, other.corner.x) < (part.corner.y, part.corner.x) {
                left_to_others.push(other.rect.inflated(self.range).shifted(-area.x, -area.y));
            }
        }
        Ok(SteppedPart { area, now: occupied_now, next: alive_next, left_to_others })
    }
}

/// Returns the palette index for a bin of `area` cells under a rule with dying states. `weight` is
/// the total for the bin's occupied cells. The deaths weigh that total, less the survivors' weight.
fn shade_with_ages(survivals: u64, births: u64, weight: u64, area: f32) -> u8 {
    let deaths = weight.saturating_sub(survivals * LIVE_WEIGHT) as f32 / LIVE_WEIGHT as f32;
    palette::mixture_index((survivals + births) as f32 + deaths, births as f32, deaths, area)
}

impl SteppedPart {
    /// Returns the cells that `select` picks, given a word of this generation and of the next.
    fn combined(&self, select: impl Fn(u64, u64) -> u64) -> Bitmap {
        let mut cells = self.now.clone();
        cells.combine(&self.next, select);
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cells::{Edge, Point, Size};
    use crate::render::Frame;
    use crate::render::samples::StateBoard;
    use crate::rule::{Family, Rule};
    use crate::testing::samples;

    #[test]
    fn each_bin_shows_the_changes_of_exactly_its_own_cells() {
        let mut random = fastrand::Rng::with_seed(8);
        let context = Context::for_tests();
        for round in 0..60 {
            let (grid, cells) = samples::random_board(&mut random);
            let has_b0 = round % 2 == 1 && !grid.topology().is_endless();
            let rule = if has_b0 { "B013/S23".parse().unwrap() } else { Rule::LIFE };
            let board = samples::board(grid, rule, &cells, &context);
            let view = samples::random_rect(board.view().inflated(5), &mut random);
            let size = if round % 3 == 0 { Size::new(7, 5) } else { view.size() };
            let frame = Frame::new(view, size);
            let bins = Bins::under(frame, &(0..size.width), &(0..size.height), 0);

            let is_alive = |cell| cells.contains(&samples::wrapped(&grid, cell));
            let mut expected = vec![[0; 3]; bins.len()];
            for cell in samples::every_cell(bins.cells()) {
                let around = [-1, 0, 1]
                    .map(|dy| [-1, 0, 1].map(|dx| is_alive(Point::new(cell.x + dx, cell.y + dy))));
                let now = is_alive(cell);
                let next =
                    rule.next_in(around) && grid.topology().walls(Rect::of_cell(cell)).is_none();
                let bin =
                    bins.index(frame.columns.bin_of_cell(cell.x), frame.rows.bin_of_cell(cell.y));
                expected[bin][0] += u64::from(now && next);
                expected[bin][1] += u64::from(!now && next);
                expected[bin][2] += u64::from(now && !next);
            }
            let shade = |([survivals, births, deaths], area): ([u64; 3], f32)| {
                palette::two_bit_index(survivals, births, deaths, area)
            };
            let expected: Vec<_> = expected.into_iter().zip(bins.areas()).map(shade).collect();
            let transition = Transition::new(&board, view, &context).unwrap();
            assert!(transition.shade(&bins, &context).unwrap() == expected, "round {round}");
        }
    }

    /// Returns whether `cell` will be in state 1, by looking at each of its neighbours.
    fn is_alive_next(sample: &StateBoard, cell: Point) -> bool {
        let info = sample.board.info();
        if sample.state(cell) > 1 || info.topology().walls(Rect::of_cell(cell)).is_some() {
            return false;
        }
        let is_alive = |at: Point| sample.state(at) == 1;
        let around = samples::every_cell(Rect::of_cell(cell).inflated(info.rule.range().into()));
        match info.rule.family_at(info.generation) {
            Family::Nearest(table) => {
                table.at(around.fold(0, |cells, at| cells << 1 | usize::from(is_alive(at))))
            }
            Family::Range(rule) => {
                let is_neighbour =
                    |at: Point| rule.has_neighbour((at.x - cell.x) as i32, (at.y - cell.y) as i32);
                let count = around.filter(|&at| is_neighbour(at) && is_alive(at)).count();
                rule.next(is_alive(cell), count as u32)
            }
        }
    }

    #[test]
    fn changes_are_exact_with_more_states_a_wider_range_or_a_flashing_background() {
        let mut random = fastrand::Rng::with_seed(9);
        let context = Context::for_tests();
        let straight: &[_] = &[Edge::Dead, Edge::Torus, Edge::Grow];
        let cases = [
            ("345/2/4", &[Edge::Klein, Edge::Sphere][..]),
            ("12/13/200", straight),
            ("B01/S2", &[Edge::Grow]),
            ("R2,C0,M1,S4..9,B1..5,NM", straight),
            ("R3,C5,M0,S3..14,B1..6,NM", straight),
        ];
        for (round, (rule, edges)) in cases.repeat(4).into_iter().enumerate() {
            let rule = rule.parse::<Rule>().unwrap().relative();
            let sample = StateBoard::random(rule, edges, &mut random);
            let view = sample.board.view().inflated(4);
            let size = if round % 3 == 0 { Size::new(7, 5) } else { view.size() };
            let frame = Frame::new(view, size);
            let bins = Bins::under(frame, &(0..size.width), &(0..size.height), 0);

            let ages = AgeScale::of(&sample.board);
            let weight = |state| ages.as_ref().map_or(1.0, |ages| f64::from(ages.density(state)));
            let mut expected = vec![[0.0; 3]; bins.len()];
            let mut outer_births = Rect::default();
            for cell in samples::every_cell(view) {
                let column = frame.columns.bin_of_cell(cell.x);
                let [survivals, births, deaths] =
                    &mut expected[bins.index(column, frame.rows.bin_of_cell(cell.y))];
                let is_alive_next = is_alive_next(&sample, cell);
                match (sample.state(cell), is_alive_next) {
                    (0, false) => {}
                    (0, true) => *births += 1.0,
                    (_, true) => *survivals += 1.0,
                    (state, false) => *deaths += weight(state),
                }
                let is_outer = !samples::holds(sample.board.view(), cell);
                if is_alive_next && is_outer && sample.board.grid().topology().is_endless() {
                    outer_births = outer_births.union(Rect::of_cell(cell));
                }
            }
            let shade = |(counts, area): ([f64; 3], f32)| {
                let [survivals, births, deaths] = counts.map(|count| count as f32);
                palette::mixture_index(survivals + births + deaths, births, deaths, area)
            };
            let expected: Vec<_> = expected.into_iter().zip(bins.areas()).map(shade).collect();
            let transition = Transition::new(&sample.board, view, &context).unwrap();
            assert!(
                transition.shade(&bins, &context).unwrap() == expected,
                "{rule}, round {round}"
            );
            assert_eq!(transition.outer_births(), outer_births, "{rule}, round {round}");
        }
    }
}
