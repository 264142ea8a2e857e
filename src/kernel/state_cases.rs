//! Checks any [`StateTile`] against the reference stepper, for the tests of each kernel that has
//! one.

use fastrand::Rng;

use super::tests::kernels;
use super::{CountedArea, Counts, Placed, StateTile, StateWindow, reference, state_kernel};
use crate::cells::planes::{pack_plane, plane_count};
use crate::cells::{Bitmap, Edge, Point, Rect, Size};
use crate::rule::Rule;

/// The state of each cell, row by row.
type States = Vec<Vec<u8>>;

/// Some generations of a window, by the reference stepper.
pub struct TileCase {
    rule: Rule,
    size: Size,
    walls: Option<Rect>,
    first_generation: u64,
    history: Vec<States>,
}

impl TileCase {
    /// Fills a window with random states, and steps it. Half of the dying cells are about to become
    /// empty, so that even 256 states wrap round within a few generations.
    pub fn new(rule: Rule, size: Size, walls: Option<Rect>, steps: u64, random: &mut Rng) -> Self {
        let last = (rule.states() - 1) as u8;
        let mut state = || match random.u8(..8) {
            0..3 => 0,
            3..6 => 1,
            6 => random.u8(..=last),
            _ => last.saturating_sub(random.u8(..3)),
        };
        let whole = Rect::at(Point::default(), size);
        let inside = walls.and_then(|walls| walls.intersection(whole)).unwrap_or(whole);
        let mut row = |_| (0..inside.width).map(|_| state()).collect();
        let mut cells: States = (0..inside.height).map(&mut row).collect();

        let in_window = |cells: &States| {
            let mut window = vec![vec![0; size.width as usize]; size.height as usize];
            for (target, row) in window[inside.y as usize..].iter_mut().zip(cells) {
                target[inside.x as usize..][..row.len()].copy_from_slice(row);
            }
            window
        };
        let first_generation = random.u64(..4);
        let mut history = vec![in_window(&cells)];
        for generation in first_generation..first_generation + steps {
            reference::step_from(&mut cells, rule, Edge::Dead, generation).unwrap();
            history.push(in_window(&cells));
        }
        Self { rule, size, walls, first_generation, history }
    }

    /// Returns the cells that stay valid to the end. They start at a whole byte.
    fn core(&self) -> Rect {
        let margin = (self.history.len() as i64 - 1) * i64::from(self.rule.range());
        let Size { width, height } = self.size;
        let left = (margin + 7) / 8 * 8;
        let core = Rect::from_sides(left, margin, width as i64 - margin, height as i64 - margin);
        core.intersection(self.walls.unwrap_or(core)).unwrap()
    }

    /// Steps `tile` through the case. It is counted and unloaded at random generations, since
    /// either could disturb the steps that follow.
    fn check(&self, tile: &mut dyn StateTile, random: &mut Rng) {
        let about = format!("{} in {} within {:?}", self.rule, self.size, self.walls);
        let whole = Rect::at(Point::default(), self.size);
        let planes = 0..plane_count(self.rule.states());
        let start =
            Vec::from_iter(planes.clone().map(|plane| pack(&self.history[0], plane, whole)));
        let placed = |cells| vec![Placed { cells, at: Point::default() }];
        let pieces = start.iter().map(|plane| placed(plane.excerpt(whole))).collect();
        tile.load(&StateWindow {
            size: self.size,
            walls: self.walls,
            planes: pieces,
            copies: Vec::new(),
        });

        let area = self.core();
        for (step, pair) in self.history.windows(2).enumerate() {
            let counted = (random.u8(..4) > 0).then(|| CountedArea { area, flips: random.bool() });
            let counts = tile.step(self.first_generation + step as u64, counted);
            let expected = counted.map(|counted| counts_of(&pair[0], &pair[1], counted));
            assert_eq!(counts, expected.unwrap_or_default(), "{about}, step {step}");

            let is_last = step + 2 == self.history.len();
            if !is_last && random.u8(..4) > 0 {
                continue;
            }
            for plane in planes.clone().rev() {
                let mut cells = Bitmap::new(Size::new(area.width.next_multiple_of(8), area.height));
                let stride = cells.stride();
                tile.unload(plane, area, cells.bytes_mut(), stride);
                let cells = cells.cut(Rect::at(Point::default(), area.size()));
                assert!(
                    cells == pack(&pair[1], plane, area),
                    "{about}, step {step}, plane {plane}"
                );
            }
        }
    }
}

/// Lists the rows of `area`.
fn rows_of(states: &States, area: Rect) -> impl Iterator<Item = &[u8]> {
    let rows = &states[area.y as usize..][..area.height as usize];
    rows.iter().map(move |row| &row[area.x as usize..][..area.width as usize])
}

/// Returns one plane of `area`.
fn pack(states: &States, plane: usize, area: Rect) -> Bitmap {
    let mut cells = Bitmap::new(area.size());
    for (y, row) in rows_of(states, area).enumerate() {
        pack_plane(row, plane, cells.row_mut(y));
    }
    cells
}

/// Returns what a tile must count in the generation from `before` to `after`.
fn counts_of(before: &States, after: &States, counted: CountedArea) -> Counts {
    let [before, after] = [before, after].map(|states| rows_of(states, counted.area).flatten());
    let mut counts = Counts::default();
    for (&before, &after) in before.zip(after) {
        counts.population += i64::from(after != 0);
        counts.flips += i64::from(counted.flips && (before != 0) != (after != 0));
    }
    counts
}

/// Checks each of `cases`, which have one rule, on every kernel. One tile takes them all in turn.
pub fn check_on_every_kernel(cases: &[TileCase], random: &mut Rng) {
    for kernel in kernels() {
        let mut tile = state_kernel(kernel, cases[0].rule).tile();
        for case in cases {
            case.check(&mut *tile, random);
        }
    }
}
