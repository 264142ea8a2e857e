//! Measures a pattern where it lies in HashLife's tables, so that a sample needs no copy of it.

use std::collections::HashMap;

use super::table::Id;
use super::{Halt, LEAF, NodeRef, Universe};
use crate::cells::Rect;
use crate::hashlife::quadtree::Quadtree;
use crate::kernel::Square;

/// The most memory that one remembered comparison takes, which is while their table grows.
const BYTES_PER_COMPARISON: usize = 64;

/// The differences between a pattern and a later generation of it.
pub struct PatternChange {
    /// The number of cells that differ.
    pub cells: u64,
    /// The population of the later generation.
    pub later_population: u64,
}

/// Returns the number of live cells, or `None` if that is 2^64 or more.
pub fn population(universe: &mut Universe) -> Option<u64> {
    population_of(universe, universe.root)
}

/// Returns the number of live cells in `node`, or `None` if that is 2^64 or more. Each branch's
/// number is remembered, so the next sample counts only the squares that are new.
fn population_of(universe: &mut Universe, NodeRef { id, level }: NodeRef) -> Option<u64> {
    if id == 0 {
        return Some(0);
    }
    if level == LEAF {
        return Some(rows_of(universe.leaves.key(id)).map(|row| u64::from(row.count_ones())).sum());
    }
    if let Some(known) = universe.populations.get(id) {
        return Some(known);
    }
    let mut total = 0_u64;
    for quarter in *universe.branches.key(id) {
        let cells = population_of(universe, NodeRef { id: quarter, level: level - 1 })?;
        total = total.checked_add(cells)?;
    }
    universe.populations.set(id, total);
    Some(total)
}

/// Compares the pattern with what it will be after `generations`, and leaves it as it is. The
/// comparison may take `bytes` of memory.
pub fn change_after(
    universe: &mut Universe,
    generations: u64,
    bytes: usize,
    should_halt: &mut dyn FnMut() -> bool,
) -> Result<PatternChange, Halt> {
    let later = universe.future(generations, should_halt)?;
    let level = later.level.max(universe.root.level);
    universe.make_room(5 * usize::from(level), later)?;
    let pair = [universe.root, later].map(|node| universe.padded(node, level));
    let later_population = population_of(universe, later).ok_or(Halt::Uncountable)?;
    let most_known = bytes / BYTES_PER_COMPARISON;
    let mut comparer = Comparer { universe, known: HashMap::new(), most_known, should_halt };
    Ok(PatternChange { cells: comparer.count_differences(pair, level)?, later_population })
}

/// The state of a comparison between two patterns in the same tables.
struct Comparer<'a> {
    universe: &'a mut Universe,
    /// The number of cells that differ in each pair of branches that has been compared.
    known: HashMap<[Id; 2], u64>,
    /// The most entries of `known` that the memory allows.
    most_known: usize,
    should_halt: &'a mut dyn FnMut() -> bool,
}

impl Comparer<'_> {
    /// Returns the number of cells that differ between two nodes, each 2^`level` cells square.
    fn count_differences(&mut self, pair @ [a, b]: [Id; 2], level: u8) -> Result<u64, Halt> {
        if a == b {
            return Ok(0);
        }
        if level == LEAF {
            let [a, b] = pair.map(|leaf| rows_of(self.universe.leaves.key(leaf)));
            return Ok(a.zip(b).map(|(a, b)| u64::from((a ^ b).count_ones())).sum());
        }
        if let Some(&known) = self.known.get(&pair) {
            return Ok(known);
        }
        self.universe.ask_now_and_then(self.should_halt)?;
        let [quarters_of_a, quarters_of_b] = pair.map(|branch| *self.universe.branches.key(branch));
        let mut total = 0_u64;
        for quarters in quarters_of_a.into_iter().zip(quarters_of_b) {
            let cells = self.count_differences(quarters.into(), level - 1)?;
            total = total.checked_add(cells).ok_or(Halt::Uncountable)?;
        }
        // The smallest branches are most of all, and comparing them again costs little.
        if level > LEAF + 1 {
            if self.known.len() >= self.most_known {
                return Err(Halt::Full);
            }
            self.known.insert(pair, total);
        }
        Ok(total)
    }
}

/// One of the four sides of a square.
#[derive(Clone, Copy)]
enum SquareSide {
    Left,
    Top,
    Right,
    Bottom,
}

/// Returns the smallest rectangle around the live cells, which is empty if there are none.
pub fn bounds(universe: &Universe) -> Rect {
    let NodeRef { id, level } = universe.root;
    if id == 0 {
        return Rect::default();
    }
    let corner = Quadtree::corner_in_golly(level.into());
    let length = 1 << level;
    Rect::from_sides(
        corner.x + margin(universe, SquareSide::Left),
        corner.y + margin(universe, SquareSide::Top),
        corner.x + length - margin(universe, SquareSide::Right),
        corner.y + length - margin(universe, SquareSide::Bottom),
    )
}

/// Returns the number of empty rows or columns between one `side` of the root and the nearest live
/// cell. The root must not be empty.
fn margin(universe: &Universe, side: SquareSide) -> i64 {
    let (near_half, far_half) = match side {
        SquareSide::Left => ([0, 2], [1, 3]),
        SquareSide::Top => ([0, 1], [2, 3]),
        SquareSide::Right => ([1, 3], [0, 2]),
        SquareSide::Bottom => ([2, 3], [0, 1]),
    };
    // Go down level by level, with the distinct squares that lie nearest to the side.
    let mut nearest = vec![universe.root.id];
    let mut margin = 0;
    for level in (LEAF..universe.root.level).rev() {
        let live_quarters = |half: [usize; 2]| -> Vec<Id> {
            let all = nearest.iter().flat_map(|&id| half.map(|at| universe.branches.key(id)[at]));
            all.filter(|&quarter| quarter != 0).collect()
        };
        let mut quarters = live_quarters(near_half);
        if quarters.is_empty() {
            quarters = live_quarters(far_half);
            margin += 1 << level;
        }
        quarters.sort_unstable();
        quarters.dedup();
        nearest = quarters;
    }
    // These have a bit for each column, and for each row, in which one of the leaves has life.
    let mut live_columns = 0_u16;
    let mut live_rows = 0_u16;
    for leaf in nearest {
        for (y, row) in rows_of(universe.leaves.key(leaf)).enumerate() {
            live_columns |= row;
            live_rows |= u16::from(row != 0) << y;
        }
    }
    let within_leaves = match side {
        SquareSide::Left => live_columns.trailing_zeros(),
        SquareSide::Top => live_rows.trailing_zeros(),
        SquareSide::Right => live_columns.leading_zeros(),
        SquareSide::Bottom => live_rows.leading_zeros(),
    };
    margin + i64::from(within_leaves)
}

/// Lists a leaf's rows from the top. Each has its leftmost cell in bit 0.
fn rows_of(leaf: &Square) -> impl Iterator<Item = u16> {
    leaf.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes))
}
