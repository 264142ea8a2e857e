//! A circuit as a list of gates, which knows what each wire carries.

use super::truth::{Need, Truth};

/// The number of a cell or of a gate's output. The cell in a column and a row is `3 * row + column`.
pub type Wire = usize;

pub const CELLS: usize = 9;
pub const CENTRE: Wire = 4;

/// Tables for [`Gate::of_two`].
pub const AND: u8 = 0b1000;
pub const OR: u8 = 0b1110;
pub const XOR: u8 = 0b0110;
/// Tables of three inputs.
pub const ODD: u8 = 0x96;
pub const MOST: u8 = 0xE8;

/// How many inputs the CPU's logic instructions have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Two,
    Three,
}

/// Any function of three wires: its value is bit `4a + 2b + c` of `table`. Of two wires, the first
/// is named twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gate {
    pub inputs: [Wire; 3],
    pub table: u8,
}

impl Gate {
    /// Its value is bit `2a + b` of `table`.
    pub const fn of_two(a: Wire, b: Wire, table: u8) -> Self {
        Self { inputs: [a, a, b], table: table & 3 | table >> 2 << 6 }
    }

    /// The gate that does the same with the opposite of an input.
    pub fn inverting(self, input: usize) -> Self {
        let entry = |index: usize| self.table >> (index ^ 4 >> input) & 1;
        Self { table: (0..8).map(|index| entry(index) << index).sum(), ..self }
    }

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

/// Gates follow their inputs. The first are the *column gates*, each in three copies side by side.
/// They look at one column of cells, so three cells share each result and only one copy is paid for.
#[derive(Clone, Debug)]
pub struct Netlist {
    pub arity: Arity,
    /// Gate `n` drives wire `CELLS + n`.
    pub gates: Vec<Gate>,
    pub truths: Vec<Truth>,
    /// The first wire that is neither a cell nor from a column gate.
    pub first_free: Wire,
    /// In the left column: the ones and twos of its top and bottom cells, and of all three.
    pub ends: [Wire; 2],
    pub trio: [Wire; 2],
}

impl Netlist {
    /// The cells, and the column gates that may be of use.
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

    pub fn gate(&self, wire: Wire) -> Gate {
        self.gates[wire - CELLS]
    }

    /// The last wire.
    pub fn output(&self) -> Wire {
        self.truths.len() - 1
    }

    #[inline(always)]
    pub fn push(&mut self, gate: Gate) -> Wire {
        self.truths.push(gate.output(&self.truths));
        self.gates.push(gate);
        self.output()
    }

    /// Lists in order the gates that `output` depends on, and returns how many must be paid for.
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

    /// Takes a list from [`list_needed`](Self::list_needed) for its own.
    #[inline(always)]
    pub fn replace_gates(&mut self, gates: &[Gate]) {
        self.gates.truncate(self.first_free - CELLS);
        self.truths.truncate(self.first_free);
        for &gate in &gates[self.first_free - CELLS..] {
            self.push(gate);
        }
    }

    /// The four cases of two wires.
    #[inline(always)]
    pub fn cases(&self, [a, b]: [Wire; 2]) -> [Truth; 4] {
        let (a, b) = (self.truths[a], self.truths[b]);
        [!a & !b, !a & b, a & !b, a & b]
    }

    /// The gate that meets `need` from the two `known` wires and the first of `others` that will do.
    #[inline(always)]
    pub fn complete(
        &self,
        need: Need,
        known: [Wire; 2],
        mut others: impl Iterator<Item = Wire>,
    ) -> Option<Gate> {
        let (cases, mut open, mut count) = (self.cases(known), [need; 4], 0);
        for case in cases {
            open[count] = need.within(case);
            count += usize::from(!open[count].is_constant());
        }
        let third = loop {
            let wire = others.next()?;
            let mut told = 0;
            while told < count && open[told].is_told_by(&self.truths[wire]) {
                told += 1;
            }
            if told == count {
                break wire;
            }
        };
        let mut table = 0;
        for (index, case) in cases.into_iter().enumerate() {
            let (need, third) = (need.within(case), self.truths[third]);
            let bits = match need.is_constant() {
                true => 3 * u8::from(!need.high.is_never()),
                false => 1 + u8::from((need.high & !third).is_never()),
            };
            table |= bits << (2 * index);
        }
        Some(Gate { inputs: [known[0], known[1], third], table })
    }
}
