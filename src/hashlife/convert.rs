//! From a quadtree to HashLife's nodes, and back.

use std::array::from_fn;
use std::path::Path;

use super::table::{Id, Table};
use super::{Halt, LEAF, Universe};
use crate::context::Context;
use crate::error::Result;
use crate::hashlife::quadtree::{Quadtree, TreeBuilder};
use crate::kernel::{Square, Stepper};

/// The byte of a leaf that is a row of one of its quarters.
fn byte_of(quarter: usize, row: usize) -> usize {
    16 * (quarter / 2) + 2 * row + quarter % 2
}

impl Universe {
    /// The cells of a tree that lies as Golly's do, in tables of this many bytes.
    pub fn load(
        tree: &Quadtree,
        stepper: &Stepper,
        bytes: usize,
        should_halt: &mut dyn FnMut() -> bool,
    ) -> Result<Self, Halt> {
        let mut universe = Self {
            stepper: stepper.clone(),
            leaves: Table::within(bytes / 4),
            branches: Table::within(bytes - bytes / 4),
            root: (0, LEAF + 2),
            exponent: 0,
            held: Vec::new(),
            until_asking: 0,
        };
        let (mut nodes, mut ids) = (tree.nodes(), vec![0]);
        if nodes.count() as usize * size_of::<Id>() > bytes / 4 {
            return Err(Halt::Full);
        }
        for number in 1..=nodes.count() {
            if !universe.has_room_for(1) {
                return Err(Halt::Full);
            }
            if number % 1024 == 0 && should_halt() {
                return Err(Halt::Interrupted);
            }
            let mut node =
                |number| nodes.get(number).map(Option::unwrap_or_default).map_err(Halt::Failed);
            let own = node(number)?;
            ids.push(match own.level as u8 {
                ..LEAF => 0,
                LEAF => {
                    let mut square = Square::default();
                    for (quarter, number) in own.numbers().into_iter().enumerate() {
                        for (row, cells) in node(number)?.leaf_rows().into_iter().enumerate() {
                            square[byte_of(quarter, row)] = cells;
                        }
                    }
                    universe.leaves.find(square, LEAF)
                }
                level => universe.join(own.numbers().map(|number| ids[number as usize]), level),
            });
        }
        universe.root = (ids[ids.len() - 1], (tree.root.level as u8).max(LEAF + 2));
        Ok(universe)
    }

    /// `check` is called often, and ends the work by failing.
    pub fn to_tree(
        &self,
        name: &Path,
        context: &Context,
        check: &mut dyn FnMut() -> Result<()>,
    ) -> Result<Quadtree> {
        let (mut builder, (root, level)) = (TreeBuilder::new(context), self.root);
        let mut numbers = [vec![0; self.leaves.slots.len()], vec![0; self.branches.slots.len()]];
        self.copy(root, level, &mut numbers, &mut builder, check)?;
        builder.finish(Quadtree::corner_in_golly(level.into()), name)
    }

    /// `numbers` are those that leaves and branches have been given so far.
    fn copy(
        &self,
        node: Id,
        level: u8,
        numbers: &mut [Vec<u32>; 2],
        builder: &mut TreeBuilder,
        check: &mut dyn FnMut() -> Result<()>,
    ) -> Result<u32> {
        let (kind, mut quarters) = (usize::from(level > LEAF), [0; 4]);
        let index = Table::<Square>::index_of(node);
        if node != 0 && numbers[kind][index] == 0 {
            if level > LEAF + 1 {
                check()?;
            }
            for (quarter, number) in quarters.iter_mut().enumerate() {
                *number = if level == LEAF {
                    builder.leaf(u64::from_le_bytes(from_fn(|row| {
                        self.leaves.key(node)[byte_of(quarter, row)]
                    })))?
                } else {
                    self.copy(self.branches.key(node)[quarter], level - 1, numbers, builder, check)?
                };
            }
            numbers[kind][index] = builder.new_branch(level.into(), quarters)?;
        }
        Ok(numbers[kind][index])
    }
}
