//! Finds the spaceships among the active cells of the infinite plane, and whether they will hit
//! anything.

use std::collections::{BTreeSet, HashSet};

use super::ship::{Course, LONGEST_SIDE, REACH, Ship};
use crate::cells::{Bitmap, Point, Rect, bits};
use crate::context::Context;
use crate::engine::step_copy;
use crate::error::{Error, Result};
use crate::kernel::CellStepper;
use crate::objects::census::RuleFacts;
use crate::store::{Entry, Only, PERIOD, Snapshot, Store};

/// The distances up to which cells are grouped and tried as one ship. The widest comes first, since
/// a part of a ship may be able to fly alone where the rest cannot.
const LINKS: [u64; 3] = [12, 4, REACH];
/// The rough number of bytes that one live cell takes in the lists and sets of a search.
const BYTES_PER_CELL: u64 = 256;

/// Some of the spaceships that were recognized on a board.
#[derive(Default)]
pub struct Ships {
    /// Each ship or formation, with the number of ships in it.
    formations: Vec<(Ship, u64)>,
}

impl Ships {
    /// Finds the ships on `board`. It finds none if the active cells are too many for the memory
    /// budget.
    pub fn find(board: &Snapshot, stepper: &CellStepper, context: &Context) -> Result<Self> {
        let mut found = Self::default();
        // A seed is a live cell that is dead one sweep later. Every ship has one.
        let mut seeds = Vec::new();
        for entry in board.entries(board.grid().blocks(), Only::Active) {
            let area = entry?.bounds();
            if !area.is_empty() {
                let now = board.read_rect(area)?;
                let later = step_copy(board, area, PERIOD, stepper)?;
                seeds.extend(
                    now.live_cells(area.corner()).filter(|&cell| !is_alive(&later, area, cell)),
                );
            }
            if seeds.len() as u64 * BYTES_PER_CELL > context.memory() {
                return Ok(found);
            }
        }
        // Gather the live cells around each such cell, and see whether they fly as a ship. Wide
        // gaps between the cells are allowed first, and then narrower ones.
        let rule_facts =
            RuleFacts::new(stepper.kernel(), board.require_two_state_table("settling")?);
        let is_seed: HashSet<_> = seeds.iter().collect();
        let mut in_ships = HashSet::new();
        for link in LINKS {
            let mut tried = in_ships.clone();
            for &seed in &seeds {
                if tried.contains(&seed) {
                    continue;
                }
                if context.monitor().stop_requested() {
                    let path = board.path().display();
                    return Err(Error::cancelled(format_args!("{path}: cancelled")));
                }
                let window = Rect::of_cell(seed).inflated(LONGEST_SIDE + link);
                let cells = board.read_rect(window)?;
                // A set of neighbouring cells that is too large is walked once, not once from each
                // of its cells.
                let is_new = |cell| !is_seed.contains(&cell) || tried.insert(cell);
                let is_live = |cell| is_alive(&cells, window, cell);
                let Some(group) = linked_cells(seed, link, is_live, is_new) else { continue };
                if group.iter().any(|cell| in_ships.contains(cell)) {
                    continue;
                }
                if let Some(ship) = Ship::recognize(group, stepper) {
                    in_ships.extend(ship.cells.iter().copied());
                    let members = ship.count_members(&rule_facts);
                    found.formations.push((ship, members));
                }
            }
        }
        Ok(found)
    }

    /// Returns the number of ships. Those in formation are counted singly.
    pub fn count(&self) -> u64 {
        self.formations.iter().map(|(_, members)| members).sum()
    }

    /// Returns the cells of all the ships in reading order, `time` generations after they were
    /// found.
    pub fn cells_at(&self, time: i64, stepper: &CellStepper) -> Vec<Point> {
        let mut cells = Vec::from_iter(self.iter().flat_map(|ship| ship.cells_at(time, stepper)));
        cells.sort_unstable_by_key(|cell| (cell.y, cell.x));
        cells
    }

    /// Lists the period of each ship.
    pub fn periods(&self) -> impl Iterator<Item = u64> {
        self.iter().map(|ship| ship.course.period)
    }

    /// Erases the ships from `board`, and commits it.
    pub fn remove_from(&self, board: &mut Store, context: &Context) -> Result<()> {
        let grid = *board.grid();
        let facts = board.facts();
        let cells = self.iter().flat_map(|ship| &ship.cells);
        let blocks: BTreeSet<_> = cells.clone().map(|&cell| grid.block_at(cell)).collect();
        let mut transaction = board.begin()?;
        transaction.rewrite(blocks.into_iter().map(Ok), context, |board, id, rows| {
            let Some(entry @ Entry { shape, .. }) = board.live_block(id)? else { return Ok(()) };
            rows.copy_from_slice(&board.read_block(&entry)?);
            for cell in cells.clone().filter(|&&cell| grid.block_at(cell) == id) {
                let row = &mut rows[(cell.y - shape.rect.y) as usize * shape.stride..];
                bits::set_cells(row, (cell.x - shape.rect.x) as usize, 1, false);
            }
            Ok(())
        })?;
        transaction.commit(facts)
    }

    /// Returns whether any ship will ever come near `area`.
    pub fn meets(&self, area: Rect) -> bool {
        !area.is_empty() && self.iter().any(|ship| ship.course.meets(Course::at_rest(area)))
    }

    /// Forgets each ship that will ever come near another, or near a cell of `rest` or one that can
    /// be born there within a sweep. Returns whether there was such a ship.
    pub fn forget_those_that_meet(&mut self, rest: &Snapshot) -> Result<bool> {
        let courses: Vec<Course> = self.iter().map(|ship| ship.course).collect();
        let mut will_meet = vec![false; courses.len()];
        for (index, course) in courses.iter().enumerate() {
            for (earlier, &other) in courses[..index].iter().enumerate() {
                if course.meets(other) {
                    will_meet[index] = true;
                    will_meet[earlier] = true;
                }
            }
        }
        let around = |area: Rect| Course::at_rest(area.inflated(PERIOD - 1));
        for entry in rest.live_blocks(rest.grid().extent()) {
            let area = entry?.bounds();
            for (course, will_meet) in courses.iter().zip(&mut will_meet) {
                if !*will_meet && course.meets(around(area)) {
                    let cells = rest.read_rect(area)?;
                    let mut live = cells.live_cells(area.corner());
                    *will_meet = live.any(|cell| course.meets(around(Rect::of_cell(cell))));
                }
            }
        }
        let mut verdicts = will_meet.iter();
        self.formations.retain(|_| verdicts.next() == Some(&false));
        Ok(will_meet.contains(&true))
    }

    /// Lists the ships. Those in formation come as one.
    fn iter(&self) -> impl Iterator<Item = &Ship> + Clone {
        self.formations.iter().map(|(ship, _)| ship)
    }
}

/// Returns whether a cell of the board is alive, given the `cells` of an `area` that holds it.
fn is_alive(cells: &Bitmap, area: Rect, cell: Point) -> bool {
    cells.get((cell.x - area.x) as usize, (cell.y - area.y) as usize)
}

/// Returns, in reading order, the live cells that can be reached from `seed` in steps of up to
/// `link` cells. The result is `None` if they are larger than a ship, or if `is_new` refuses one of
/// them.
fn linked_cells(
    seed: Point,
    link: u64,
    is_alive: impl Fn(Point) -> bool,
    mut is_new: impl FnMut(Point) -> bool,
) -> Option<Vec<Point>> {
    let mut found = BTreeSet::from([(seed.y, seed.x)]);
    let mut unvisited = vec![seed];
    let mut area = Rect::of_cell(seed);
    while let Some(cell) = unvisited.pop() {
        area = area.union(Rect::of_cell(cell));
        if !is_new(cell) || area.width.max(area.height) > LONGEST_SIDE {
            return None;
        }
        let near = Rect::of_cell(cell).inflated(link);
        for y in near.y..near.bottom() {
            let row = (near.x..near.right()).map(|x| Point::new(x, y));
            unvisited.extend(row.filter(|&cell| is_alive(cell) && found.insert((cell.y, cell.x))));
        }
    }
    Some(found.into_iter().map(|(y, x)| Point::new(x, y)).collect())
}
