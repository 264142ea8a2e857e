//! The ships among the active cells of the infinite plane.

use std::collections::{BTreeSet, HashSet};

use super::cancellation;
use super::ship::{Course, LONGEST_SIDE, REACH, Ship, bounds};
use crate::cells::{Bitmap, Point, Rect, bits};
use crate::context::Context;
use crate::engine::foresee;
use crate::error::Result;
use crate::kernel::Stepper;
use crate::store::{Entry, Only, PERIOD, Snapshot, Span, Store};

/// Cells this close are tried as one ship. The widest comes first, since a part of a ship may be able
/// to fly alone where the rest cannot.
const LINKS: [u64; 3] = [12, 4, REACH];
/// About what a live cell takes in the lists here.
const BYTES_PER_CELL: u64 = 256;

#[derive(Default)]
pub struct Fleet {
    ships: Vec<Ship>,
    /// Ships in formation are held as one, but counted singly.
    pub count: u64,
}

impl Fleet {
    /// Those that can be recognized, if their cells fit the memory.
    pub fn find(board: &Snapshot, stepper: &Stepper, context: &Context) -> Result<Self> {
        let (mut fleet, mut seeds) = (Self::default(), Vec::new());
        for entry in board.entries(board.grid().blocks(), Only::Active) {
            let area = entry?.bounds();
            if !area.is_empty() {
                let (now, later) = (board.read_rect(area)?, foresee(board, area, PERIOD, stepper)?);
                seeds.extend(live_cells(&now, area).filter(|&cell| !is_alive(&later, area, cell)));
            }
            if seeds.len() as u64 * BYTES_PER_CELL > context.memory() {
                return Ok(fleet);
            }
        }
        let (is_seed, mut aboard): (HashSet<_>, _) = (seeds.iter().collect(), HashSet::new());
        for link in LINKS {
            let mut tried = aboard.clone();
            for &seed in &seeds {
                if tried.contains(&seed) {
                    continue;
                }
                if context.monitor().stop_requested() {
                    return Err(cancellation(board));
                }
                let window = Rect::of_cell(seed).inflated(LONGEST_SIDE + link);
                let cells = board.read_rect(window)?;
                // A group that is too large is walked once, not once from each of its cells.
                let is_new = |cell| !is_seed.contains(&cell) || tried.insert(cell);
                let group = group_around(seed, link, |cell| is_alive(&cells, window, cell), is_new)
                    .filter(|group| !group.iter().any(|cell| aboard.contains(cell)));
                if let Some(ship) = group.and_then(|group| Ship::recognize(group, stepper)) {
                    aboard.extend(ship.cells.iter().copied());
                    fleet.count += count_ships(&ship.cells, stepper);
                    fleet.ships.push(ship);
                }
            }
        }
        Ok(fleet)
    }

    pub fn cells_at(&self, time: i64, stepper: &Stepper) -> Vec<Point> {
        self.ships.iter().flat_map(|ship| ship.cells_at(time, stepper)).collect()
    }

    /// Commits the board without them.
    pub fn remove_from(&self, board: &mut Store, context: &Context) -> Result<()> {
        let (grid, facts, cells) =
            (*board.grid(), board.facts(), self.ships.iter().flat_map(|it| &it.cells));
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

    pub fn meets_itself(&self) -> bool {
        let meets_later = |(at, ship): (usize, &Ship)| {
            self.ships[at + 1..].iter().any(|other| ship.course.meets(other.course))
        };
        self.ships.iter().enumerate().any(meets_later)
    }

    pub fn meets(&self, area: Rect) -> bool {
        !area.is_empty() && self.ships.iter().any(|ship| ship.course.meets(Course::at_rest(area)))
    }

    /// Whether any comes near what the cells of a board can become within a period.
    pub fn meets_cells_of(&self, board: &Snapshot) -> Result<bool> {
        let around = |area: Rect| Course::at_rest(area.inflated(PERIOD - 1));
        for entry in board.live_blocks(board.grid().extent()) {
            let area = entry?.bounds();
            for ship in self.ships.iter().filter(|ship| ship.course.meets(around(area))) {
                let cells = board.read_rect(area)?;
                if live_cells(&cells, area)
                    .any(|cell| ship.course.meets(around(Rect::of_cell(cell))))
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

fn live_cells(cells: &Bitmap, area: Rect) -> impl Iterator<Item = Point> {
    let row = move |y| {
        Span::new(Point::new(area.x, y), cells.row((y - area.y) as usize), area.width as usize)
    };
    (area.y..area.bottom()).flat_map(move |y| row(y).live_cells())
}

fn is_alive(cells: &Bitmap, area: Rect, cell: Point) -> bool {
    cells.get((cell.x - area.x) as usize, (cell.y - area.y) as usize)
}

/// The live cells that steps of up to `link` lead to, in reading order, if they are no larger than a
/// ship and each is new.
fn group_around(
    seed: Point,
    link: u64,
    is_alive: impl Fn(Point) -> bool,
    mut is_new: impl FnMut(Point) -> bool,
) -> Option<Vec<Point>> {
    let (mut found, mut unvisited) = (BTreeSet::from([(seed.y, seed.x)]), vec![seed]);
    let mut area = bounds(&unvisited);
    while let Some(cell) = unvisited.pop() {
        area = area.union(Rect::of_cell(cell));
        if !is_new(cell) || area.width.max(area.height) > LONGEST_SIDE {
            return None;
        }
        let near = Rect::of_cell(cell).inflated(link);
        for y in near.y..near.bottom() {
            let row = (near.x..near.right()).map(|x| Point::new(x, y));
            unvisited.extend(row.filter(|&it| is_alive(it) && found.insert((it.y, it.x))));
        }
    }
    Some(found.into_iter().map(|(y, x)| Point::new(x, y)).collect())
}

/// The parts of a ship that lie apart, if each can fly alone, and otherwise one.
fn count_ships(cells: &[Point], stepper: &Stepper) -> u64 {
    let (mut left, mut count): (HashSet<Point>, _) = (cells.iter().copied().collect(), 0);
    while let Some(&seed) = left.iter().next() {
        let part = group_around(seed, REACH, |cell| left.contains(&cell), |_| true);
        let Some(ship) = part.and_then(|part| Ship::recognize(part, stepper)) else { return 1 };
        ship.cells.iter().for_each(|cell| _ = left.remove(cell));
        count += 1;
    }
    count
}
