//! Gosper's HashLife on the infinite plane. Equal squares are one node, and each node remembers
//! what becomes of its middle, so a regular pattern is computed once for all its places and times.
//!
//! A node of *level* n is 2^n cells square. A *leaf* has level 4 and holds its cells. Any larger
//! node is a *branch*, which holds the ids of its four quarters. The pattern advances in *steps* of
//! a power of two generations. A branch's *result* is its middle square, of half its width, after
//! 2^(n-2) generations, or after one step if that is shorter. No cell outside the branch can affect
//! the result in that time.
//!
//! | File | Holds |
//! |---|---|
//! | This one | The [`Universe`], and the computing of results |
//! | `table` | The hash tables that hold the nodes, within a memory budget |
//! | `collect` | The garbage collector |
//! | `convert` | The conversions from and to a quadtree |
//! | `quadtree/` | The compact, read-only tree that macrocell files and scratch boards hold |
//!
//! This folder never knows when HashLife is chosen over bands.

mod collect;
mod convert;
pub mod quadtree;
mod table;

pub use convert::{from_tree, to_tree};

use self::collect::collect;
use self::table::{Id, Key, Table, UNKNOWN};
use crate::error::Error;
use crate::hashlife::quadtree::MAX_LEVEL;
use crate::kernel::{CellStepper, SQUARE_GENERATIONS, Square, step_squares};

/// The level of a leaf, which is 16 cells square.
const LEAF: u8 = 4;
/// The root is never less than 2 to this power cells square, so that its quarters are never leaves.
const LEAST_ROOT_LEVEL: u8 = LEAF + 2;
/// The most nodes that are made between two chances to collect garbage.
const MOST_NODES_AT_ONCE: usize = 16;

/// A node's id together with its level, which the id alone does not tell. A node is 2^level cells
/// square.
#[derive(Clone, Copy)]
struct NodeRef {
    id: Id,
    level: u8,
}

/// The four quarters of a branch: north-west, north-east, south-west and south-east.
type Quarters = [Id; 4];

impl Key for Quarters {
    const KIND: Id = 0;

    /// Returns the ids of a branch's four quarters as two words, for hashing.
    #[inline]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
    }
}

impl Key for Square {
    const KIND: Id = 1 << 31;

    /// Returns a leaf's 16 by 16 cells as four words, for hashing.
    #[inline]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
    }
}

/// The reason why a step was not taken. The cells are as they were before the step, and the results
/// that were computed are kept.
pub enum Halt {
    /// The caller asked to halt.
    Interrupted,
    /// The tables cannot hold the pattern with a little room to work in.
    Full,
    /// Live cells would pass the edge of the largest board.
    Beyond,
    /// The tree could not be read.
    Failed(Error),
}

/// A pattern on the infinite plane, as HashLife holds it: a tree of shared squares, each of which
/// may remember the future of its middle.
pub struct Universe {
    stepper: CellStepper,
    leaves: Table<Square>,
    branches: Table<Quarters>,
    /// The node that holds the whole pattern. It is centred on the origin as Golly's trees are.
    root: NodeRef,
    /// The futures that the nodes remember are for steps of 2 to this power generations.
    exponent: u8,
    /// The nodes that computations under way still need, which the collector must not free.
    held: Vec<NodeRef>,
    /// The number of nodes to advance before the caller is next asked whether to halt.
    until_asking: u32,
}

impl Universe {
    /// Returns an empty plane, whose tables may take `bytes` in all.
    fn empty(stepper: &CellStepper, bytes: usize) -> Self {
        let for_leaves = bytes / 4;
        Self {
            stepper: stepper.clone(),
            leaves: Table::within(for_leaves),
            branches: Table::within(bytes - for_leaves),
            root: NodeRef { id: 0, level: LEAST_ROOT_LEVEL },
            exponent: 0,
            held: Vec::new(),
            until_asking: 0,
        }
    }

    /// Advances the pattern by 2^`exponent` generations. `should_halt` is called often, and can
    /// interrupt the step.
    pub fn step(
        &mut self,
        exponent: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<(), Halt> {
        if exponent != self.exponent {
            // A small node's result is the same under both lengths of step, since neither cuts its
            // time short. Only the results of larger nodes are forgotten.
            let unchanged = exponent.min(self.exponent) + 2;
            self.branches.forget_results(|_, _, level| level > unchanged);
            self.exponent = exponent;
        }
        self.held.clear();
        // The root is padded with empty space until the pattern lies within the middle quarter of
        // its width. The pattern then cannot spread beyond the result during the step.
        let NodeRef { mut id, mut level } = self.root;
        let padded_level = (level + 2).max(exponent + 3);
        self.make_room(4 * usize::from(padded_level), self.root)?;
        while level < padded_level {
            id = self.surround(id, level);
            level += 1;
        }
        id = self.result(id, level, should_halt)?;
        level -= 1;

        // The empty space around the result is taken off again.
        self.make_room(usize::from(level), NodeRef { id, level })?;
        while level > LEAST_ROOT_LEVEL
            && let Some(middle) = self.middle_alone(id, level)
        {
            id = middle;
            level -= 1;
        }
        if u32::from(level) > MAX_LEVEL {
            return Err(Halt::Beyond);
        }
        self.root = NodeRef { id, level };
        Ok(())
    }

    /// Makes sure that the tables have room for `nodes` more leaves and as many branches, and
    /// collects garbage if they have not. The node `kept` survives the collection, even if nothing
    /// refers to it yet.
    #[inline]
    fn make_room(&mut self, nodes: usize, kept: NodeRef) -> Result<(), Halt> {
        if self.has_room_for(nodes) { Ok(()) } else { collect(self, nodes, kept) }
    }

    /// Returns whether `nodes` more nodes of each kind fit without collecting garbage.
    #[inline]
    fn has_room_for(&self, nodes: usize) -> bool {
        self.leaves.has_room_for(nodes) && self.branches.has_room_for(nodes)
    }

    /// Returns the node that is 2^`level` cells square and consists of these four `quarters`. The
    /// node is added to the table unless an equal one is there.
    #[inline]
    fn join(&mut self, quarters: Quarters, level: u8) -> Id {
        self.branches.find_or_add(quarters, level)
    }

    /// Pads a square with empty space: returns the node of twice the width that has `node` in its
    /// middle. `node` is 2^`level` cells square.
    fn surround(&mut self, node: Id, level: u8) -> Id {
        let [a, b, c, d] = *self.branches.key(node);
        let quarters = [[0, 0, 0, a], [0, 0, b, 0], [0, c, 0, 0], [d, 0, 0, 0]]
            .map(|quarters| self.join(quarters, level));
        self.join(quarters, level + 1)
    }

    /// Trims empty space from a square: returns the middle of `node`, of half its width, or `None`
    /// if a cell outside that middle is alive.
    fn middle_alone(&mut self, node: Id, level: u8) -> Option<Id> {
        match self.branches.key(node).map(|quarter| *self.branches.key(quarter)) {
            [[0, 0, 0, a], [0, 0, b, 0], [0, c, 0, 0], [d, 0, 0, 0]] => {
                Some(self.join([a, b, c, d], level - 1))
            }
            _ => None,
        }
    }

    /// Puts four nodes together as a square and returns its middle, without advancing it. Each of
    /// the four, and the middle, is 2^`level` cells square.
    #[inline]
    fn middle_of(&mut self, quarters: Quarters, level: u8) -> Id {
        if level == LEAF {
            return self.step_leaves(quarters, 0);
        }
        let [a, b, c, d] = quarters.map(|quarter| self.branches.key(quarter));
        self.join([a[3], b[2], c[1], d[0]], level)
    }

    /// Returns the middle of the square that four leaves make, after a few `generations`. This is
    /// the only place where cells are computed.
    #[inline]
    fn step_leaves(&mut self, quarters: Quarters, generations: usize) -> Id {
        let next =
            step_squares(&self.stepper, quarters.map(|leaf| self.leaves.key(leaf)), generations);
        self.leaves.find_or_add(next, LEAF)
    }

    /// Advances a square: returns the middle of `node`, of half its width, after 2^(`level` - 2)
    /// generations or one step, whichever is shorter. `node` is 2^`level` cells square. The answer,
    /// called the node's *result*, is computed only once and then remembered.
    #[inline]
    fn result(
        &mut self,
        node: Id,
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        let result = match self.branches.records[node as usize].result {
            UNKNOWN if level == LEAF + 1 => {
                let generations = 1 << self.exponent.min(SQUARE_GENERATIONS.ilog2() as u8);
                self.step_leaves(*self.branches.key(node), generations)
            }
            UNKNOWN => self.compute(node, level, should_halt)?,
            known => return Ok(known),
        };
        self.branches.records[node as usize].result = result;
        Ok(result)
    }

    /// Computes the future of the middle of a large square, for [`Self::result`]. This is
    /// HashLife's recursion. The square is covered by nine overlapping squares of half its width,
    /// which are advanced. Their middles are put together as four overlapping squares, and those
    /// are advanced in turn to give the quarters of the answer. If the step is already over after
    /// the first stage, the middles of the four are taken as they are.
    fn compute(
        &mut self,
        node: Id,
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        const RESULTS_BETWEEN_CHECKS: u32 = 256;
        self.until_asking = self.until_asking.checked_sub(1).unwrap_or(RESULTS_BETWEEN_CHECKS);
        if self.until_asking == 0 && should_halt() {
            return Err(Halt::Interrupted);
        }
        let held_by_callers = self.held.len();
        let half = level - 1;
        self.make_room(MOST_NODES_AT_ONCE, NodeRef { id: node, level })?;
        self.held.push(NodeRef { id: node, level });

        // Make the nine overlapping squares, and advance each.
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

        // Put the nine middles together as four squares, and advance those if the step has time
        // left.
        let corners = [0, 1, 3, 4].map(|at| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]);
        self.make_room(MOST_NODES_AT_ONCE, NodeRef { id: node, level })?;
        let mut four;
        if self.exponent + 2 >= level {
            four = corners.map(|quarters| self.join(quarters, half));
            self.replace_by_results(&mut four, half, should_halt)?;
        } else {
            four = corners.map(|quarters| self.middle_of(quarters, half - 1));
        }
        self.held.truncate(held_by_callers);
        Ok(self.join(four, half))
    }

    /// Advances each of `nodes`, and replaces it with the future of its middle (see
    /// [`Self::result`]). The new nodes are left in `held`, which protects them from the garbage
    /// collector until the caller removes them.
    #[inline]
    fn replace_by_results(
        &mut self,
        nodes: &mut [Id],
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<(), Halt> {
        let first = self.held.len();
        self.held.extend(nodes.iter().map(|&id| NodeRef { id, level }));
        for (index, node) in nodes.iter_mut().enumerate() {
            *node = self.result(*node, level, should_halt)?;
            self.held[first + index] = NodeRef { id: *node, level: level - 1 };
        }
        Ok(())
    }
}
