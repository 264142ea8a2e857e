//! Gosper's HashLife on the infinite plane. Equal squares are one node, and each node remembers
//! what becomes of its middle, so a regular pattern is computed once for all its places and times.
//!
//! A node of *level* n is 2^n cells square. A *leaf* has level 4 and holds its cells. Any larger
//! node is a *branch*, which holds the ids of its four quarters. A branch's *result* is its middle
//! square, of half its width, after 2^(n-2) generations. No cell outside the branch can affect the
//! result in that time.
//!
//! The pattern advances in *steps* of any length. A branch's *partial result* is its middle after
//! the step's length modulo 2^(n-2). Results hold for ever, and partial results for as long as the
//! steps keep their length. So a row of equal steps reuses all its work, whatever their length.
//!
//! | File | Holds |
//! |---|---|
//! | This one | The [`Universe`], and the computing of results |
//! | `table` | The hash tables that hold the nodes, within a memory budget |
//! | `memo` | What is remembered beside the tables: partial results and populations |
//! | `measure` | The population, the bounds and the changes of a pattern |
//! | `collect` | The garbage collector |
//! | `convert` | The conversions from and to a quadtree |
//! | `quadtree/` | The compact, read-only tree that macrocell files and scratch boards hold |
//!
//! This folder never knows when HashLife is chosen over bands.

mod collect;
mod convert;
pub mod measure;
mod memo;
pub mod quadtree;
mod table;

use std::cmp::Ordering;

pub use convert::{from_tree, to_tree};

use self::collect::collect;
use self::memo::Memo;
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
    /// A branch may have a partial result, and a share in the memo's list of those.
    const MEMO_BYTES: usize = size_of::<Id>() + 1;

    /// Returns the ids of a branch's four quarters as two words, for hashing.
    #[inline]
    fn words(&self) -> impl Iterator<Item = u64> {
        self.as_chunks().0.iter().map(|&[low, high]| u64::from(high) << 32 | u64::from(low))
    }
}

impl Key for Square {
    const KIND: Id = 1 << 31;
    const MEMO_BYTES: usize = 0;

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
    /// A count of cells would be 2^64 or more.
    Uncountable,
    /// The tree could not be read.
    Failed(Error),
}

/// How far a square is advanced in one stage of HashLife's recursion.
#[derive(Clone, Copy, PartialEq)]
enum Stride {
    /// As far as its size allows, which gives its result.
    Full,
    /// By the step's length modulo that distance, which gives its partial result.
    Partial,
}

/// A pattern on the infinite plane, as HashLife holds it: a tree of shared squares, each of which
/// may remember the future of its middle.
pub struct Universe {
    stepper: CellStepper,
    leaves: Table<Square>,
    branches: Table<Quarters>,
    /// The node that holds the whole pattern. It is centred on the origin as Golly's trees are.
    root: NodeRef,
    /// The generations in the step that `partial_results` belong to.
    step_length: u64,
    partial_results: Memo<Id>,
    /// The number of live cells in each branch that has been counted since the last collection. It
    /// takes memory beyond that of the tables, but only if the pattern is measured.
    populations: Memo<u64>,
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
            step_length: 0,
            partial_results: Memo::new(UNKNOWN),
            populations: Memo::new(0),
            held: Vec::new(),
            until_asking: 0,
        }
    }

    /// Advances the pattern by `generations`, which must be at least 1. `should_halt` is called
    /// often, and can interrupt the step.
    pub fn step(
        &mut self,
        generations: u64,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<(), Halt> {
        let later = self.future(generations, should_halt)?;
        if u32::from(later.level) > MAX_LEVEL {
            return Err(Halt::Beyond);
        }
        self.root = later;
        Ok(())
    }

    /// Returns the root that the pattern has after `generations`, which must be at least 1. Nothing
    /// protects that node from the garbage collector.
    fn future(
        &mut self,
        generations: u64,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<NodeRef, Halt> {
        // A step whose result is known computes nothing, and so would never ask.
        self.ask_now_and_then(should_halt)?;
        if generations != self.step_length {
            self.partial_results.clear();
            self.step_length = generations;
        }
        self.held.clear();
        // The root is padded with empty space until the pattern lies within the middle quarter of
        // its width. The pattern then cannot spread beyond the result during the step.
        let reach_level = u128::from(generations).next_power_of_two().ilog2() as u8;
        let padded_level = (self.root.level + 2).max(reach_level + 3);
        self.make_room(5 * usize::from(padded_level), self.root)?;
        let padded = self.padded(self.root, padded_level);
        let mut id = self.partial_result(padded, padded_level, should_halt)?;
        let mut level = padded_level - 1;

        // The empty space around the result is taken off again.
        self.make_room(usize::from(level), NodeRef { id, level })?;
        while level > LEAST_ROOT_LEVEL
            && let Some(middle) = self.middle_alone(id, level)
        {
            id = middle;
            level -= 1;
        }
        Ok(NodeRef { id, level })
    }

    /// Fails if the caller wants to halt, which it is asked only once in many calls.
    #[inline]
    fn ask_now_and_then(&mut self, should_halt: &mut dyn FnMut() -> bool) -> Result<(), Halt> {
        const CALLS_BETWEEN_QUESTIONS: u32 = 256;
        self.until_asking = self.until_asking.checked_sub(1).unwrap_or(CALLS_BETWEEN_QUESTIONS);
        if self.until_asking == 0 && should_halt() { Err(Halt::Interrupted) } else { Ok(()) }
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

    /// Returns the square of 2^`level` cells that has `node` in its middle, and is otherwise empty.
    /// It makes up to five nodes for each level that it adds.
    fn padded(&mut self, node: NodeRef, level: u8) -> Id {
        (node.level..level).fold(node.id, |id, level| self.surround(id, level))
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
    /// generations. `node` is 2^`level` cells square. The answer, called the node's *result*, is
    /// computed only once and then remembered.
    #[inline]
    fn result(
        &mut self,
        node: Id,
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        let result = match self.branches.records[node as usize].result {
            UNKNOWN if level == LEAF + 1 => {
                self.step_leaves(*self.branches.key(node), SQUARE_GENERATIONS)
            }
            UNKNOWN => self.compute(node, level, Stride::Full, Some(Stride::Full), should_halt)?,
            known => return Ok(known),
        };
        self.branches.records[node as usize].result = result;
        Ok(result)
    }

    /// Works like [`Self::result`], but advances `node` only by the step's length modulo
    /// 2^(`level` - 2), which must not be 0. The answer is the node's *partial result*.
    fn partial_result(
        &mut self,
        node: Id,
        level: u8,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        if node == 0 {
            return Ok(0);
        }
        if let Some(known) = self.partial_results.get(node) {
            return Ok(known);
        }
        // A square of half the width can advance by this many generations.
        let half_time = 1_u128 << (level - 3);
        let generations = u128::from(self.step_length) & (2 * half_time - 1);
        let result = if level == LEAF + 1 {
            self.step_leaves(*self.branches.key(node), generations as usize)
        } else {
            let (first, second) = match generations.cmp(&half_time) {
                Ordering::Less => (Stride::Partial, None),
                Ordering::Equal => (Stride::Full, None),
                Ordering::Greater => (Stride::Full, Some(Stride::Partial)),
            };
            self.compute(node, level, first, second, should_halt)?
        };
        self.partial_results.set(node, result);
        Ok(result)
    }

    /// Computes the future of the middle of a large square. This is HashLife's recursion. The
    /// square is covered by nine overlapping squares of half its width, which are advanced by the
    /// `first` stride. Their middles are put together as four overlapping squares, and those are
    /// advanced by the `second` to give the quarters of the answer. Without a second stride, the
    /// middles of the four are taken as they are.
    fn compute(
        &mut self,
        node: Id,
        level: u8,
        first: Stride,
        second: Option<Stride>,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Id, Halt> {
        self.ask_now_and_then(should_halt)?;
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
        self.replace_by_results(&mut nine, half, first, should_halt)?;

        // Put the nine middles together as four squares, and advance those if the step has time
        // left.
        let corners = [0, 1, 3, 4].map(|at| [nine[at], nine[at + 1], nine[at + 3], nine[at + 4]]);
        self.make_room(MOST_NODES_AT_ONCE, NodeRef { id: node, level })?;
        let mut four;
        if let Some(second) = second {
            four = corners.map(|quarters| self.join(quarters, half));
            self.replace_by_results(&mut four, half, second, should_halt)?;
        } else {
            four = corners.map(|quarters| self.middle_of(quarters, half - 1));
        }
        self.held.truncate(held_by_callers);
        Ok(self.join(four, half))
    }

    /// Advances each of `nodes` by `stride`, and replaces it with the future of its middle. The new
    /// nodes are left in `held`, which protects them from the garbage collector until the caller
    /// removes them.
    #[inline]
    fn replace_by_results(
        &mut self,
        nodes: &mut [Id],
        level: u8,
        stride: Stride,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<(), Halt> {
        let first = self.held.len();
        self.held.extend(nodes.iter().map(|&id| NodeRef { id, level }));
        for (index, node) in nodes.iter_mut().enumerate() {
            *node = match stride {
                Stride::Full => self.result(*node, level, should_halt)?,
                Stride::Partial => self.partial_result(*node, level, should_halt)?,
            };
            self.held[first + index] = NodeRef { id: *node, level: level - 1 };
        }
        Ok(())
    }
}
