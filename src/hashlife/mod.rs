//! Gosper's HashLife on the infinite plane. Equal squares are one node, and each node remembers what
//! becomes of its middle, so a regular pattern is computed once for all its places and times.
//!
//! A node of *level* n is 2^n cells square. Its *result* is its middle half after 2^(n-2) generations,
//! or after the *step* if that is shorter. Nodes live in a `table`, within a budget: `collect` frees them.

mod collect;
mod convert;
pub mod quadtree;
mod table;

use self::table::{Id, Key, Table, UNKNOWN};
use crate::error::Error;
use crate::hashlife::quadtree::MAX_LEVEL;
use crate::kernel::{SQUARE_GENERATIONS, Square, Stepper, step_squares};

const LEAF: u8 = 4;
/// The most nodes that are made between two chances to collect.
const BURST: usize = 16;

/// In reading order.
type Quarters = [Id; 4];

impl Key for Quarters {
    const KIND: Id = 0;

    #[inline]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
    }
}

impl Key for Square {
    const KIND: Id = 1 << 31;

    #[inline]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
    }
}

/// Why a step was not taken. The cells are as they were, and what was learnt is kept.
pub enum Halt {
    /// The caller asked.
    Interrupted,
    /// The pattern itself, with a little room to work in, does not fit.
    Full,
    /// Life would pass the last coordinates.
    Beyond,
    Failed(Error),
}

pub struct Universe {
    stepper: Stepper,
    leaves: Table<Square>,
    branches: Table<Quarters>,
    /// Its middle is that of every tree that lies as Golly's do.
    root: (Id, u8),
    /// The step is 2 to this power.
    exponent: u8,
    /// The nodes that computations under way have in hand, with their levels.
    held: Vec<(Id, u8)>,
    /// Counts down to the next question whether to go on.
    until_asking: u32,
}

impl Universe {
    /// Advances by 2^`exponent` generations, unless `should_halt` says otherwise. It is asked often.
    pub fn step(
        &mut self,
        exponent: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<(), Halt> {
        if exponent != self.exponent {
            // Smaller nodes take their own full time under both steps.
            let unchanged = exponent.min(self.exponent) + 2;
            self.branches.forget(|_, _, level| level > unchanged);
            self.exponent = exponent;
        }
        self.held.clear();
        // Life must start within the middle quarter, and cannot then leave the middle half.
        let (mut node, mut level) = self.root;
        let least = (level + 2).max(exponent + 3);
        self.make_room(4 * usize::from(least), (node, level))?;
        while level < least {
            (node, level) = (self.surround(node, level), level + 1);
        }
        (node, level) = (self.result(node, level, should_halt)?, level - 1);
        self.make_room(usize::from(level), (node, level))?;
        while level > LEAF + 2
            && let Some(middle) = self.middle_alone(node, level)
        {
            (node, level) = (middle, level - 1);
        }
        if u32::from(level) > MAX_LEVEL {
            return Err(Halt::Beyond);
        }
        self.root = (node, level);
        Ok(())
    }

    #[inline]
    fn join(&mut self, quarters: Quarters, level: u8) -> Id {
        self.branches.find(quarters, level)
    }

    /// The node of the next level that has this one in its middle.
    fn surround(&mut self, node: Id, level: u8) -> Id {
        let [a, b, c, d] = *self.branches.key(node);
        let quarters =
            [[0, 0, 0, a], [0, 0, b, 0], [0, c, 0, 0], [d, 0, 0, 0]].map(|it| self.join(it, level));
        self.join(quarters, level + 1)
    }

    /// Its middle, if nothing lives outside that.
    fn middle_alone(&mut self, node: Id, level: u8) -> Option<Id> {
        match self.branches.key(node).map(|quarter| *self.branches.key(quarter)) {
            [[0, 0, 0, a], [0, 0, b, 0], [0, c, 0, 0], [d, 0, 0, 0]] => {
                Some(self.join([a, b, c, d], level - 1))
            }
            _ => None,
        }
    }

    /// The middle of four nodes of a level, which is of that level too.
    #[inline]
    fn middle_of(&mut self, quarters: Quarters, level: u8) -> Id {
        if level == LEAF {
            return self.step_leaves(quarters, 0);
        }
        let [a, b, c, d] = quarters.map(|quarter| self.branches.key(quarter));
        self.join([a[3], b[2], c[1], d[0]], level)
    }

    #[inline]
    fn step_leaves(&mut self, quarters: Quarters, generations: usize) -> Id {
        let next =
            step_squares(&self.stepper, quarters.map(|leaf| self.leaves.key(leaf)), generations);
        self.leaves.find(next, LEAF)
    }

    #[inline]
    fn result(
        &mut self,
        node: Id,
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        let result = match self.branches.slots[node as usize].result {
            UNKNOWN if level == LEAF + 1 => {
                let generations = 1 << self.exponent.min(SQUARE_GENERATIONS.ilog2() as u8);
                self.step_leaves(*self.branches.key(node), generations)
            }
            UNKNOWN => self.compute(node, level, should_halt)?,
            known => return Ok(known),
        };
        self.branches.slots[node as usize].result = result;
        Ok(result)
    }

    /// Nine overlapping squares give their results. Those make four more, which give theirs in turn,
    /// or only their middles if the step is already over.
    fn compute(
        &mut self,
        node: Id,
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        const BETWEEN_QUESTIONS: u32 = 256;
        self.until_asking = self.until_asking.checked_sub(1).unwrap_or(BETWEEN_QUESTIONS);
        if self.until_asking == 0 && should_halt() {
            return Err(Halt::Interrupted);
        }
        let (outer, half) = (self.held.len(), level - 1);
        self.make_room(BURST, (node, level))?;
        self.held.push((node, level));

        let quarters @ [nw, ne, sw, se] = *self.branches.key(node);
        let [a, b, c, d] = quarters.map(|quarter| *self.branches.key(quarter));
        let between = [
            [a[1], b[0], a[3], b[2]],
            [a[2], a[3], c[0], c[1]],
            [a[3], b[2], c[1], d[0]],
            [b[2], b[3], d[0], d[1]],
            [c[1], d[0], c[3], d[2]],
        ];
        let [north, west, centre, east, south] = between.map(|quarters| self.join(quarters, half));
        let mut nine = [nw, north, ne, west, centre, east, sw, south, se];
        self.replace_by_results(&mut nine, half, should_halt)?;

        let corners = [0, 1, 3, 4].map(|at| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]);
        self.make_room(BURST, (node, level))?;
        let mut four;
        if self.exponent + 2 >= level {
            four = corners.map(|quarters| self.join(quarters, half));
            self.replace_by_results(&mut four, half, should_halt)?;
        } else {
            four = corners.map(|quarters| self.middle_of(quarters, half - 1));
        }
        self.held.truncate(outer);
        Ok(self.join(four, half))
    }

    /// The results stay in hand.
    #[inline]
    fn replace_by_results(
        &mut self,
        nodes: &mut [Id],
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<(), Halt> {
        let first = self.held.len();
        self.held.extend(nodes.iter().map(|&node| (node, level)));
        for (index, node) in nodes.iter_mut().enumerate() {
            *node = self.result(*node, level, should_halt)?;
            self.held[first + index] = (*node, level - 1);
        }
        Ok(())
    }
}
