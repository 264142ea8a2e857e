//! A circuit as a list of gates, with the truth table of every wire.
//!
//! Wires are numbered, and a gate reads only wires with lower numbers than its own:
//!
//! ```text
//! 0..9             the nine cells:   0 1 2
//!                                    3 4 5
//!                                    6 7 8
//! 9..first_free    the column gates, each in three copies: left, middle, right
//! first_free..     all other gates; the last one gives the centre's next state
//! ```
//!
//! A *column gate* looks at only one column of cells. A cell's right column is its neighbour's
//! middle column, so three cells share each result, and the three copies cost only one gate.

use super::truth::{RequiredValues, Truth};

/// The number of a cell or of a gate's output. A cell's number is `3 * row + column`.
pub type Wire = usize;

/// The number of wires that are cells.
pub const CELLS: usize = 9;

/// The wire of the middle cell of the neighbourhood, whose next state the circuit computes.
pub const CENTRE: Wire = 4;

/// The truth tables of two-input gates, for [`Gate::of_two`].
pub const AND: u8 = 0b1000;
pub const OR: u8 = 0b1110;
pub const XOR: u8 = 0b0110;
/// The truth table that is true if an odd number of three inputs are.
pub const ODD: u8 = 0x96;
/// The truth table that is true if at least two of three inputs are.
pub const MOST: u8 = 0xE8;

/// How many inputs the CPU's logic instructions have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Two,
    Three,
}

/// Any function of three wires `a`, `b` and `c`. Its output is bit `4a + 2b + c` of `table`. A
/// two-input gate lists its first input twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    pub inputs: [Wire; 3],
    pub table: u8,
}

impl Gate {
    /// Makes a two-input gate whose output is bit `2a + b` of `table`.
    pub const fn of_two(a: Wire, b: Wire, table: u8) -> Self {
        Self { inputs: [a, a, b], table: table & 3 | table >> 2 << 6 }
    }

    /// Returns the gate that gives the same output when its input number `input` is inverted.
    pub fn inverting(self, input: usize) -> Self {
        let entry = |index: usize| self.table >> (index ^ 4 >> input) & 1;
        Self { table: (0..8).map(|index| entry(index) << index).sum(), ..self }
    }

    /// Returns the truth table of the gate's output, given those of all earlier wires.
    #[inline(always)]
    pub fn output(self, truths: &[Truth]) -> Truth {
        let (a, b, c) = (truths[self.inputs[0]], truths[self.inputs[1]], truths[self.inputs[2]]);
        let mut by_c = [c; 4];
        for (case, truth) in by_c.iter_mut().enumerate() {
            let bits = self.table >> (2 * case);
            *truth = c.choose(Truth::constant(bits & 2 != 0), Truth::constant(bits & 1 != 0));
        }
        a.choose(b.choose(by_c[3], by_c[2]), b.choose(by_c[1], by_c[0]))
    }
}

/// A circuit that computes a cell's next state from its neighbourhood.
#[derive(Clone, Debug)]
pub struct Netlist {
    pub arity: Arity,
    /// Gate `n` drives wire `CELLS + n`.
    pub gates: Vec<Gate>,
    /// The truth table of each wire.
    pub truths: Vec<Truth>,
    /// The first wire that is neither a cell nor from a column gate.
    pub first_free: Wire,
    /// The low bit and the carry of the sum of the left column's top and bottom cells. Adding 1 or
    /// 2 to a wire gives its copy for the middle or the right column.
    pub ends: [Wire; 2],
    /// The low bit and the carry of the sum of all three cells of the left column.
    pub trio: [Wire; 2],
}

impl Netlist {
    /// Starts a rule's circuit. Its first wires are the nine cells of a neighbourhood and the
    /// column gates, which sum each column of three cells.
    pub fn new(arity: Arity) -> Self {
        let truths = (0..CELLS).map(|cell| Truth::of_cell(cell % 3, cell / 3)).collect();
        let mut netlist =
            Self { arity, gates: Vec::new(), truths, first_free: 0, ends: [0; 2], trio: [0; 2] };
        let mut in_each_column = |gate: Gate| {
            let copy = |column| Gate { inputs: gate.inputs.map(|wire| wire + column), ..gate };
            [0, 1, 2].map(|column| netlist.push(copy(column)))[0]
        };
        let (top, middle, bottom) = (0, 3, 6);
        let one_end = in_each_column(Gate::of_two(top, bottom, XOR));
        let both_ends = in_each_column(Gate::of_two(top, bottom, AND));
        let trio = if arity == Arity::Three {
            [ODD, MOST].map(|table| in_each_column(Gate { inputs: [top, middle, bottom], table }))
        } else {
            let odd = in_each_column(Gate::of_two(one_end, middle, XOR));
            let lower_pair = in_each_column(Gate::of_two(middle, bottom, XOR));
            let mixed = in_each_column(Gate::of_two(one_end, lower_pair, OR));
            [odd, in_each_column(Gate::of_two(odd, mixed, XOR))]
        };
        Self { first_free: netlist.truths.len(), ends: [one_end, both_ends], trio, ..netlist }
    }

    /// Returns the gate that drives `wire`, which must not be a cell.
    pub fn gate(&self, wire: Wire) -> Gate {
        self.gates[wire - CELLS]
    }

    /// Returns the last wire, which is the circuit's output.
    pub fn output(&self) -> Wire {
        self.truths.len() - 1
    }

    /// Appends a gate, and returns its output wire.
    #[inline(always)]
    pub fn push(&mut self, gate: Gate) -> Wire {
        self.truths.push(gate.output(&self.truths));
        self.gates.push(gate);
        self.output()
    }

    /// Lists a circuit's gates without the unused ones, and returns its cost in gates. `needed`
    /// receives all the column gates (which sum one column of cells), and then the other gates that
    /// `output` depends on, renumbered and in order. The three copies of a column gate cost one
    /// gate if any is used.
    pub fn list_needed(&self, output: Wire, needed: &mut Vec<Gate>) -> usize {
        needed.clear();
        needed.extend(&self.gates[..self.first_free - CELLS]);
        let mut places: Vec<_> =
            (0..self.truths.len()).map(|wire| (wire < CELLS).then_some(wire)).collect();
        self.place(output, &mut places, needed);
        let is_used = |copies: &&[Option<Wire>]| copies.iter().any(Option::is_some);
        let column_gates = places[CELLS..self.first_free].chunks(3).filter(is_used).count();
        needed.len() - (self.first_free - CELLS) + column_gates
    }

    /// Appends the gate of `wire` to `needed`, after the gates that it depends on, and returns the
    /// wire's number there. `places` records that number for each wire that has been visited.
    fn place(&self, wire: Wire, places: &mut [Option<Wire>], needed: &mut Vec<Gate>) -> Wire {
        if let Some(place) = places[wire] {
            return place;
        }
        let gate = self.gate(wire);
        let inputs = gate.inputs.map(|input| self.place(input, places, needed));
        if wire < self.first_free {
            return *places[wire].insert(wire);
        }
        needed.push(Gate { inputs, ..gate });
        *places[wire].insert(CELLS + needed.len() - 1)
    }

    /// Replaces the gates with a list from [`list_needed`](Self::list_needed).
    #[inline(always)]
    pub fn replace_gates(&mut self, gates: &[Gate]) {
        self.gates.truncate(self.first_free - CELLS);
        self.truths.truncate(self.first_free);
        for &gate in &gates[self.first_free - CELLS..] {
            self.push(gate);
        }
    }

    /// Divides the 512 neighbourhoods into four sets, by the values that two wires carry in them:
    /// 00, 01, 10 and 11.
    #[inline(always)]
    pub fn split_by_values(&self, [a, b]: [Wire; 2]) -> [Truth; 4] {
        let (a, b) = (self.truths[a], self.truths[b]);
        [!a & !b, !a & b, a & !b, a & b]
    }

    /// Looks for a single gate whose output has the `required` values, for building or shrinking a
    /// rule's circuit. Two of the gate's inputs are the `known` wires. The third is the first wire
    /// of `others` that works. Returns `None` if none works.
    #[inline(always)]
    pub fn find_gate(
        &self,
        required: RequiredValues,
        known: [Wire; 2],
        mut others: impl Iterator<Item = Wire>,
    ) -> Option<Gate> {
        // Divide the neighbourhoods into four cases, by the values of the two known wires. A case
        // that requires only one output value is settled by those wires. The other cases go into
        // `open`, because there the output must depend on the third wire.
        let cases = self.split_by_values(known);
        let mut open = [required; 4];
        let mut count = 0;
        for case in cases {
            open[count] = required.within(case);
            count += usize::from(!open[count].is_constant());
        }
        // Find a third wire that, in each open case, carries the required values or their
        // opposites.
        let third = loop {
            let wire = others.next()?;
            let mut met = 0;
            while met < count && open[met].is_met_or_inverted_by(&self.truths[wire]) {
                met += 1;
            }
            if met == count {
                break wire;
            }
        };
        // Write the gate's truth table, two bits for each case.
        let mut table = 0;
        for (index, case) in cases.into_iter().enumerate() {
            let required = required.within(case);
            let third = self.truths[third];
            // The two bits are the gate's outputs for a third input of 0 and of 1.
            let bits = if required.is_constant() {
                3 * u8::from(!required.high.is_never())
            } else {
                1 + u8::from((required.high & !third).is_never())
            };
            table |= bits << (2 * index);
        }
        Some(Gate { inputs: [known[0], known[1], third], table })
    }
}
