//! A circuit laid over one of the kernels' layouts: a straight run of operations on vectors.

use std::collections::HashMap;

use super::netlist::{Arity, CELLS, Gate, Netlist, Wire};
use crate::kernel::Kernel;
use crate::kernel::rows::LINE_BYTES;
use crate::kernel::strip::ROW_BYTES;

/// The number of the operation that makes a vector.
pub type Value = usize;

/// The buffers that a program is given. It reads any of them, and writes only the first two.
pub struct Buffers<'a> {
    pub written: [&'a mut [u8]; 2],
    pub read: [&'a [u8]; 4],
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
    /// These shift the first value by a bit, and fill the gap from the second. Only some kernels have them.
    FunnelLeft([Value; 2]),
    FunnelRight([Value; 2]),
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
    /// A vector of even columns and one of odd columns in each of some `rows` of a tile, whose
    /// buffers are those of its loop for Life.
    ///
    /// A circuit's column gates serve three cells side by side. If it `is_transposed`, they look at
    /// rows instead, and serve three cells one below another, as suits a loop that goes down.
    Rows { rows: usize, is_transposed: bool },
    /// This many vectors of a folded row. The three rows that are read start one vector earlier.
    Folded { vectors: usize },
    /// A vector of even columns and one of odd columns, in place and a row up.
    Patch,
    /// A vector of packed cells. The three rows that are read start one word earlier.
    Small,
}

/// A *turn* of a program carries out its operations once.
pub struct Program {
    pub operations: Vec<Operation>,
    /// The lines that a turn writes to, and how many vectors side by side it writes in each.
    pub rows: usize,
    pub vectors: usize,
}

impl Program {
    pub fn new(netlist: &Netlist, layout: Layout, kernel: Kernel) -> Self {
        let mut builder =
            Builder { netlist, layout, kernel, operations: Vec::new(), made: HashMap::new() };
        let mut program = Self::empty();
        match layout {
            Layout::Rows { rows, is_transposed } => {
                program.rows = rows;
                for plane in 0..2 {
                    for row in 0..rows {
                        let corner = Corner { column: plane, row };
                        let corner = if is_transposed { corner.transposed() } else { corner };
                        let next = builder.next_cells(corner);
                        builder.store(next, plane, row * LINE_BYTES);
                    }
                }
            }
            Layout::Folded { vectors } => {
                program.vectors = vectors;
                for column in 0..vectors {
                    let next = builder.next_cells(Corner { column, row: 0 });
                    builder.store(next, 0, column * kernel.bytes());
                }
            }
            Layout::Patch => {
                // Both come first, since the stores overwrite cells that each reads.
                let evens = builder.next_cells(Corner { column: 0, row: 0 });
                let odds = builder.next_cells(Corner { column: 1, row: 0 });
                builder.store(evens, 0, 0);
                builder.store(odds, 1, 0);
            }
            Layout::Small => {
                let next = builder.next_cells(Corner { column: 0, row: 0 });
                builder.store(next, 0, 0);
            }
        }
        Self { operations: builder.operations, ..program }
    }

    pub fn empty() -> Self {
        Self { operations: Vec::new(), rows: 1, vectors: 1 }
    }
}

/// The top-left of the cells that a wire looks at, as the circuit sees them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    column: usize,
    row: usize,
}

impl Corner {
    fn transposed(self) -> Self {
        Self { column: self.row, row: self.column }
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
    kernel: Kernel,
    operations: Vec<Operation>,
    /// A column's wires go by the names of their left copies, and every cell by that of the top-left.
    made: HashMap<(Wire, Corner), Signal>,
}

impl Builder<'_> {
    fn push(&mut self, operation: Operation) -> Value {
        self.operations.push(operation);
        self.operations.len() - 1
    }

    fn load(&mut self, buffer: usize, offset: usize) -> Value {
        self.push(Operation::Load(Place { buffer, offset }))
    }

    fn store(&mut self, value: Value, buffer: usize, offset: usize) {
        self.push(Operation::Store(value, Place { buffer, offset }));
    }

    /// The next generation of the cells that lie diagonally after `corner`.
    fn next_cells(&mut self, corner: Corner) -> Value {
        let Signal { value, is_inverted } = self.signal(self.netlist.output(), corner);
        if !is_inverted {
            return value;
        }
        let ones = self.push(Operation::Ones);
        self.push(Operation::Two(Logic::Xor, [value, ones]))
    }

    fn signal(&mut self, mut wire: Wire, mut corner: Corner) -> Signal {
        let is_in_column = wire < self.netlist.first_free;
        if is_in_column {
            corner.column += wire % 3;
            wire -= wire % 3;
        }
        if wire < CELLS {
            corner.row += wire / 3;
            wire = 0;
        }
        if let Some(&signal) = self.made.get(&(wire, corner)) {
            return signal;
        }
        let signal = match (self.layout, corner.column) {
            // An even column lies between the odd one of the same bit and that of the bit before.
            (Layout::Patch, 0) if is_in_column => {
                let odd = self.signal(wire, Corner { column: 2, ..corner });
                Signal { value: self.push(Operation::ShiftLeft(odd.value, 1)), ..odd }
            }
            (Layout::Patch, 3) if is_in_column => {
                let even = self.signal(wire, Corner { column: 1, ..corner });
                Signal { value: self.push(Operation::ShiftRight(even.value, 1)), ..even }
            }
            _ if wire < CELLS => Signal { value: self.cells(corner), is_inverted: false },
            _ => self.gate(self.netlist.gate(wire), corner),
        };
        self.made.insert((wire, corner), signal);
        signal
    }

    fn cells(&mut self, corner: Corner) -> Value {
        /// The number of the first buffer that is only read.
        const READ: usize = 2;
        match self.layout {
            Layout::Rows { is_transposed, .. } => {
                let Corner { column, row } =
                    if is_transposed { corner.transposed() } else { corner };
                let mut load = |buffer: usize| self.load(READ + buffer, row * LINE_BYTES);
                match column {
                    0 => {
                        let (odds, before) = (load(1), load(2));
                        self.funnel_left(odds, before)
                    }
                    1 => load(0),
                    2 => load(1),
                    _ => {
                        let (evens, after) = (load(0), load(3));
                        self.funnel_right(evens, after)
                    }
                }
            }
            Layout::Folded { .. } => {
                self.load(READ + corner.row, corner.column * self.kernel.bytes())
            }
            Layout::Patch => self.load(corner.column - 1, corner.row * ROW_BYTES),
            Layout::Small => {
                let buffer = READ + corner.row;
                let own = self.load(buffer, 8);
                match corner.column {
                    0 => {
                        let before = self.load(buffer, 0);
                        self.funnel_left(own, before)
                    }
                    1 => own,
                    _ => {
                        let after = self.load(buffer, 16);
                        self.funnel_right(own, after)
                    }
                }
            }
        }
    }

    fn funnel_left(&mut self, own: Value, before: Value) -> Value {
        if self.kernel.has_funnel_shifts() {
            return self.push(Operation::FunnelLeft([own, before]));
        }
        let shifted = self.push(Operation::ShiftLeft(own, 1));
        let carried = self.push(Operation::ShiftRight(before, 63));
        self.push(Operation::Two(Logic::Or, [shifted, carried]))
    }

    fn funnel_right(&mut self, own: Value, after: Value) -> Value {
        if self.kernel.has_funnel_shifts() {
            return self.push(Operation::FunnelRight([own, after]));
        }
        let shifted = self.push(Operation::ShiftRight(own, 1));
        let carried = self.push(Operation::ShiftLeft(after, 63));
        self.push(Operation::Two(Logic::Or, [shifted, carried]))
    }

    fn gate(&mut self, mut gate: Gate, corner: Corner) -> Signal {
        let inputs = gate.inputs.map(|wire| self.signal(wire, corner));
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
