//! A circuit laid over one of the kernels' layouts: a straight run of operations on vectors.

use std::collections::HashMap;

use super::netlist::{Arity, CELLS, Gate, Netlist, Wire};
use crate::kernel::strip::ROW_BYTES;

/// The number of the operation that makes a vector.
pub type Value = usize;

/// The buffers that a program is given. It reads any of them, and writes only the first two.
pub struct Buffers<'a> {
    pub written: [&'a mut [u8]; 2],
    pub read: [&'a [u8]; 3],
}

/// Where a vector lies. Buffers are numbered from the first that is written to the last that is read.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub buffer: usize,
    pub offset: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Load(Place),
    Store(Value, Place),
    Ones,
    Two(Logic, [Value; 2]),
    /// With the table of a [`Gate`].
    Three(u8, [Value; 3]),
    /// These work on each 64-bit lane.
    ShiftLeft(Value, u32),
    ShiftRight(Value, u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Logic {
    And,
    Or,
    Xor,
    /// The first, and not the second.
    AndNot,
}

/// Where a cell's neighbours are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// This many vectors of a folded row. The three rows that are read start one vector earlier.
    Tile(usize),
    /// A vector of even columns and one of odd columns, in place and a row up.
    Patch,
    /// A vector of packed cells. The three rows that are read start one word earlier.
    Packed,
}

/// A *turn* of a program carries out its operations once. The next starts as many vectors on, in all
/// buffers, as the turn has written to each.
#[derive(Default)]
pub struct Program {
    pub operations: Vec<Operation>,
}

impl Program {
    pub fn new(netlist: &Netlist, layout: Layout, vector_bytes: usize) -> Self {
        let mut builder =
            Builder { netlist, layout, vector_bytes, operations: Vec::new(), made: HashMap::new() };
        match layout {
            Layout::Tile(count) => {
                for vector in 0..count {
                    let next = builder.next_cells(vector);
                    builder.store(next, 0, vector);
                }
            }
            Layout::Patch => {
                // Both come first, since the stores overwrite cells that each reads.
                let (evens, odds) = (builder.next_cells(0), builder.next_cells(1));
                builder.store(evens, 0, 0);
                builder.store(odds, 1, 0);
            }
            Layout::Packed => {
                let next = builder.next_cells(0);
                builder.store(next, 0, 0);
            }
        }
        Self { operations: builder.operations }
    }
}

/// What a wire carries. Two-input instructions cannot invert, so the next gate is told to instead.
#[derive(Clone, Copy)]
struct Signal {
    value: Value,
    is_inverted: bool,
}

struct Builder<'a> {
    netlist: &'a Netlist,
    layout: Layout,
    vector_bytes: usize,
    operations: Vec<Operation>,
    /// By wire and leftmost column. A column's wires go by the names of their left copies.
    made: HashMap<(Wire, usize), Signal>,
}

impl Builder<'_> {
    fn push(&mut self, operation: Operation) -> Value {
        self.operations.push(operation);
        self.operations.len() - 1
    }

    fn store(&mut self, value: Value, buffer: usize, vector: usize) {
        self.push(Operation::Store(value, Place { buffer, offset: vector * self.vector_bytes }));
    }

    /// The next generation of the column after `left`.
    fn next_cells(&mut self, left: usize) -> Value {
        let Signal { value, is_inverted } = self.signal(self.netlist.output(), left);
        if !is_inverted {
            return value;
        }
        let ones = self.push(Operation::Ones);
        self.push(Operation::Two(Logic::Xor, [value, ones]))
    }

    fn signal(&mut self, wire: Wire, left: usize) -> Signal {
        let is_in_column = wire < self.netlist.first_free;
        let (wire, left) =
            if is_in_column { (wire - wire % 3, left + wire % 3) } else { (wire, left) };
        if let Some(&signal) = self.made.get(&(wire, left)) {
            return signal;
        }
        let signal = match (self.layout, left) {
            // An even column lies between the odd one of the same bit and that of the bit before.
            (Layout::Patch, 0 | 3) if is_in_column => {
                let other = self.signal(wire, if left == 0 { 2 } else { 1 });
                let shift = if left == 0 { Operation::ShiftLeft } else { Operation::ShiftRight };
                Signal { value: self.push(shift(other.value, 1)), ..other }
            }
            _ if wire < CELLS => Signal { value: self.cells(left, wire / 3), is_inverted: false },
            _ => self.gate(self.netlist.gate(wire), left),
        };
        self.made.insert((wire, left), signal);
        signal
    }

    fn cells(&mut self, column: usize, row: usize) -> Value {
        let in_row = |offset| Operation::Load(Place { buffer: 2 + row, offset });
        match (self.layout, column) {
            (Layout::Tile(_), _) => self.push(in_row(column * self.vector_bytes)),
            (Layout::Patch, _) => {
                self.push(Operation::Load(Place { buffer: column - 1, offset: row * ROW_BYTES }))
            }
            (Layout::Packed, 1) => self.push(in_row(8)),
            (Layout::Packed, _) => {
                let (earlier, later) =
                    (self.push(in_row(4 * column)), self.push(in_row(4 * column + 8)));
                let dropped = if column == 0 { 63 } else { 1 };
                let low = self.push(Operation::ShiftRight(earlier, dropped));
                let high = self.push(Operation::ShiftLeft(later, 64 - dropped));
                self.push(Operation::Two(Logic::Or, [low, high]))
            }
        }
    }

    fn gate(&mut self, mut gate: Gate, left: usize) -> Signal {
        let inputs = gate.inputs.map(|wire| self.signal(wire, left));
        for input in (0..3).filter(|&input| inputs[input].is_inverted) {
            gate = gate.inverting(input);
        }
        let values @ [_, a, b] = inputs.map(|input| input.value);
        if self.netlist.arity == Arity::Three {
            let value = self.push(Operation::Three(gate.table, values));
            return Signal { value, is_inverted: false };
        }
        let is_inverted = gate.table & 1 == 1;
        let table = if is_inverted { !gate.table } else { gate.table };
        // Its value with only the first high, with only the second, and with both.
        let (logic, inputs) = match [6, 1, 7].map(|index| table >> index & 1) {
            [0, 0, 0] => (Logic::Xor, [a, a]),
            [0, 0, 1] => (Logic::And, [a, b]),
            [1, 0, 0] => (Logic::AndNot, [a, b]),
            [0, 1, 0] => (Logic::AndNot, [b, a]),
            [1, 1, 0] => (Logic::Xor, [a, b]),
            [1, 0, 1] => return Signal { value: a, is_inverted },
            [0, 1, 1] => return Signal { value: b, is_inverted },
            _ => (Logic::Or, [a, b]),
        };
        Signal { value: self.push(Operation::Two(logic, inputs)), is_inverted }
    }
}
