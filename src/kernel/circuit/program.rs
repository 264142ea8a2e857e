//! Turns a netlist into a *program*: a list of vector operations without branches.
//!
//! A netlist speaks of a cell's nine neighbours. Each kernel keeps those neighbours in different
//! places, so the program adds the loads and shifts that fetch them, and the stores for the
//! results. Where a program computes adjacent cells, they share their loads and column gates.

use std::collections::HashMap;

use super::netlist::{Arity, CELLS, Gate, Netlist, Wire};
use crate::kernel::Kernel;
use crate::kernel::rows::LINE_BYTES;
use crate::kernel::sparse::strip::ROW_BYTES;

/// Identifies a vector by the index of the operation that produces it.
pub type ValueId = usize;

/// The number of buffers that a program may write to. They are numbered before those that it only
/// reads.
pub const WRITTEN_BUFFERS: usize = 2;

/// The buffers that a program runs on. It may read all six, and writes only to `written`.
pub struct Buffers<'a> {
    pub written: [&'a mut [u8]; WRITTEN_BUFFERS],
    pub read: [&'a [u8]; 4],
}

/// The position of a vector in the [`Buffers`]. Buffers 0 and 1 are `written`, and 2 to 5 are
/// `read`.
#[derive(Clone, Copy, Debug)]
pub struct BufferOffset {
    pub buffer: usize,
    pub offset: usize,
}

/// One step of a program.
#[derive(Clone, Copy, Debug)]
pub enum VectorOp {
    Load(BufferOffset),
    Store(ValueId, BufferOffset),
    /// A vector with every bit set, which is needed to invert a value.
    Ones,
    /// A two-input gate.
    Two(Logic, [ValueId; 2]),
    /// A three-input gate, with a truth table as in [`Gate`].
    Three(u8, [ValueId; 3]),
    /// A left shift of each 64-bit lane.
    ShiftLeft(ValueId, u32),
    /// A right shift of each 64-bit lane.
    ShiftRight(ValueId, u32),
    /// A left shift of the first value by one bit, with the gap filled from the second value. Only
    /// some instruction sets have funnel shifts.
    FunnelLeft([ValueId; 2]),
    /// A right shift of the first value by one bit, with the gap filled from the second value.
    FunnelRight([ValueId; 2]),
}

impl VectorOp {
    /// Returns the values that the operation reads.
    #[cfg(target_arch = "x86_64")]
    pub fn inputs(&self) -> &[ValueId] {
        match self {
            Self::Load(_) | Self::Ones => &[],
            Self::Store(value, _) | Self::ShiftLeft(value, _) | Self::ShiftRight(value, _) => {
                std::slice::from_ref(value)
            }
            Self::Two(_, inputs) | Self::FunnelLeft(inputs) | Self::FunnelRight(inputs) => inputs,
            Self::Three(_, inputs) => inputs,
        }
    }
}

/// The two-input instructions that every instruction set has.
#[derive(Clone, Copy, Debug)]
pub enum Logic {
    And,
    Or,
    Xor,
    /// True where the first input is true and the second is false.
    AndNot,
}

/// The layout of cells that a program is made for, and how much one iteration computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProgramLayout {
    /// For the row kernel. An iteration computes a vector of even columns and one of odd columns in
    /// each of `rows` rows. The buffers are the same as in that kernel's loop for Life.
    ///
    /// Column gates normally serve three cells side by side. If `is_transposed`, they look at rows
    /// instead and serve three cells one below another, which suits a loop that goes down. That is
    /// correct only for a rule that is unchanged by transposition.
    Rows { rows: usize, is_transposed: bool },
    /// For the folded kernel. An iteration computes `vectors` vectors of one row. The read buffers
    /// are the row above, the row itself and the row below, each starting one vector earlier.
    Folded { vectors: usize },
    /// For patches. An iteration computes a vector of even columns and one of odd columns, and
    /// writes them to the buffers that they came from, one row higher.
    Patch,
    /// For small objects. An iteration computes one vector of packed cells. The read buffers are
    /// the row above, the row itself and the row below, each starting one word earlier.
    Small,
}

/// A list of operations. One *iteration* carries out each operation once, and the caller repeats it
/// along the buffers.
pub struct Program {
    pub operations: Vec<VectorOp>,
    /// The number of lines that an iteration writes to.
    pub rows: usize,
    /// The number of adjacent vectors that an iteration writes in each line.
    pub vectors: usize,
}

impl Program {
    /// Turns a rule's circuit into the loads, shifts, gates and stores that step a few vectors of
    /// cells, for one kernel's `layout` of cells in memory.
    pub fn new(netlist: &Netlist, layout: ProgramLayout, kernel: Kernel) -> Self {
        let mut builder = ProgramBuilder {
            netlist,
            layout,
            kernel,
            operations: Vec::new(),
            made: HashMap::new(),
        };
        let mut program = Self::empty();
        match layout {
            ProgramLayout::Rows { rows, is_transposed } => {
                program.rows = rows;
                for half in 0..2 {
                    for row in 0..rows {
                        let corner = Corner { column: half, row };
                        let corner = if is_transposed { corner.transposed() } else { corner };
                        let next = builder.next_cells(corner);
                        builder.store(next, half, row * LINE_BYTES);
                    }
                }
            }
            ProgramLayout::Folded { vectors } => {
                program.vectors = vectors;
                for column in 0..vectors {
                    let next = builder.next_cells(Corner { column, row: 0 });
                    builder.store(next, 0, column * kernel.bytes());
                }
            }
            ProgramLayout::Patch => {
                // Both results are computed before either store, because each reads the other's old
                // cells.
                let evens = builder.next_cells(Corner { column: 0, row: 0 });
                let odds = builder.next_cells(Corner { column: 1, row: 0 });
                builder.store(evens, 0, 0);
                builder.store(odds, 1, 0);
            }
            ProgramLayout::Small => {
                let next = builder.next_cells(Corner { column: 0, row: 0 });
                builder.store(next, 0, 0);
            }
        }
        Self { operations: builder.operations, ..program }
    }

    /// Returns a program that does nothing.
    pub fn empty() -> Self {
        Self { operations: Vec::new(), rows: 1, vectors: 1 }
    }
}

/// The position of a neighbourhood's top-left cell, relative to that of the first neighbourhood in
/// the iteration.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Corner {
    column: usize,
    row: usize,
}

impl Corner {
    /// Returns this position with its row and column swapped.
    fn transposed(self) -> Self {
        Self { column: self.row, row: self.column }
    }
}

/// The value that carries a wire, perhaps inverted. Two-input instructions cannot invert their
/// output, so the inversion is recorded here and absorbed by the next gate.
#[derive(Clone, Copy)]
struct Signal {
    value: ValueId,
    is_inverted: bool,
}

/// Collects a program's operations, working back from the netlist's output.
struct ProgramBuilder<'a> {
    netlist: &'a Netlist,
    layout: ProgramLayout,
    kernel: Kernel,
    operations: Vec<VectorOp>,
    /// The signals that exist already, so that none is computed twice. A column gate is keyed by
    /// its left copy and a cell by wire 0, with the corner moved to make up for it.
    made: HashMap<(Wire, Corner), Signal>,
}

impl ProgramBuilder<'_> {
    /// Appends an operation to the program, and returns the id of the vector that it produces.
    fn push(&mut self, operation: VectorOp) -> ValueId {
        self.operations.push(operation);
        self.operations.len() - 1
    }

    /// Appends a load of the vector at byte `offset` of a buffer, and returns the vector's id.
    fn load(&mut self, buffer: usize, offset: usize) -> ValueId {
        self.push(VectorOp::Load(BufferOffset { buffer, offset }))
    }

    /// Appends a store of `value` at byte `offset` of a buffer.
    fn store(&mut self, value: ValueId, buffer: usize, offset: usize) {
        self.push(VectorOp::Store(value, BufferOffset { buffer, offset }));
    }

    /// Emits the operations that give the next state of the centre of the neighbourhood at
    /// `corner`.
    fn next_cells(&mut self, corner: Corner) -> ValueId {
        let Signal { value, is_inverted } = self.signal(self.netlist.output(), corner);
        if !is_inverted {
            return value;
        }
        let ones = self.push(VectorOp::Ones);
        self.push(VectorOp::Two(Logic::Xor, [value, ones]))
    }

    /// Returns the vector that holds one wire of the rule's circuit, for the neighbourhood at
    /// `corner`. The operations that compute it are added to the program the first time that it is
    /// asked for.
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
            // In a patch, columns 1 and 2 are the even and the odd cells of a row, 16 bits each.
            // Column 0 is the odd one shifted by a bit, and column 3 the even one. Shifting a
            // column gate's result is cheaper than computing it again.
            (ProgramLayout::Patch, 0) if is_in_column => {
                let odd = self.signal(wire, Corner { column: 2, ..corner });
                Signal { value: self.push(VectorOp::ShiftLeft(odd.value, 1)), ..odd }
            }
            (ProgramLayout::Patch, 3) if is_in_column => {
                let even = self.signal(wire, Corner { column: 1, ..corner });
                Signal { value: self.push(VectorOp::ShiftRight(even.value, 1)), ..even }
            }
            _ if wire < CELLS => Signal { value: self.cells(corner), is_inverted: false },
            _ => self.gate(self.netlist.gate(wire), corner),
        };
        self.made.insert((wire, corner), signal);
        signal
    }

    /// Appends to the program the loads and shifts that fetch one of the nine cells of a
    /// neighbourhood, for a whole vector of neighbourhoods. `corner` is that cell's position. Where
    /// it lies in memory depends on the kernel's layout.
    fn cells(&mut self, corner: Corner) -> ValueId {
        /// The number of the first buffer that is only read.
        const READ: usize = WRITTEN_BUFFERS;
        match self.layout {
            ProgramLayout::Rows { is_transposed, .. } => {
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
            ProgramLayout::Folded { .. } => {
                self.load(READ + corner.row, corner.column * self.kernel.bytes())
            }
            ProgramLayout::Patch => self.load(corner.column - 1, corner.row * ROW_BYTES),
            ProgramLayout::Small => {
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

    /// Emits a [`VectorOp::FunnelLeft`], or three operations that do the same on other CPUs.
    fn funnel_left(&mut self, own: ValueId, before: ValueId) -> ValueId {
        if self.kernel.has_funnel_shifts() {
            return self.push(VectorOp::FunnelLeft([own, before]));
        }
        let shifted = self.push(VectorOp::ShiftLeft(own, 1));
        let carried = self.push(VectorOp::ShiftRight(before, 63));
        self.push(VectorOp::Two(Logic::Or, [shifted, carried]))
    }

    /// Emits a [`VectorOp::FunnelRight`], or three operations that do the same on other CPUs.
    fn funnel_right(&mut self, own: ValueId, after: ValueId) -> ValueId {
        if self.kernel.has_funnel_shifts() {
            return self.push(VectorOp::FunnelRight([own, after]));
        }
        let shifted = self.push(VectorOp::ShiftRight(own, 1));
        let carried = self.push(VectorOp::ShiftLeft(after, 63));
        self.push(VectorOp::Two(Logic::Or, [shifted, carried]))
    }

    /// Appends to the program the instruction for one gate of the rule's circuit, after those for
    /// the gates that feed it. `corner` says which neighbourhood is being computed.
    fn gate(&mut self, mut gate: Gate, corner: Corner) -> Signal {
        let inputs = gate.inputs.map(|wire| self.signal(wire, corner));
        for input in (0..3).filter(|&input| inputs[input].is_inverted) {
            gate = gate.inverting(input);
        }
        let values @ [_, a, b] = inputs.map(|input| input.value);
        if self.netlist.arity == Arity::Three {
            let value = self.push(VectorOp::Three(gate.table, values));
            return Signal { value, is_inverted: false };
        }
        // Every two-input instruction gives 0 for two zeros. A gate that gives 1 is computed
        // inverted.
        let is_inverted = gate.table & 1 == 1;
        let table = if is_inverted { !gate.table } else { gate.table };
        // The three entries are the outputs when only `a` is true, when only `b` is, and when both
        // are.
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
        Signal { value: self.push(VectorOp::Two(logic, inputs)), is_inverted }
    }
}
