//! Shrinks a circuit by simulated annealing.
//!
//! A move picks a gate and finds in which neighbourhoods its output matters at all. Then it makes
//! that output another way, from one new gate or two. Every move keeps the circuit right, and the
//! gates that nothing uses any longer are the gain.

use fastrand::Rng;

use super::netlist::{Arity, CELLS, Gate, Netlist, Wire};
use super::truth::{Need, Truth};

/// A circuit with no gate to spare, on its way to a smaller one.
pub struct Annealer {
    pub netlist: Netlist,
    /// The gates for each vector of cells.
    pub cost: usize,
    /// The wires that do not depend on the gate in hand, in random order.
    usable: Vec<Wire>,
    flipped: Vec<Truth>,
    needed: Vec<Gate>,
}

impl Annealer {
    pub fn new(mut netlist: Netlist) -> Self {
        let mut needed = Vec::new();
        let cost = netlist.list_needed(netlist.output(), &mut needed);
        netlist.replace_gates(&needed);
        Self { netlist, cost, usable: Vec::new(), flipped: Vec::new(), needed }
    }

    /// Takes about ten microseconds.
    #[inline(always)]
    pub fn make_a_move(&mut self, random: &mut Rng) {
        const TRIES: usize = 8;
        let (output, length) = (self.netlist.output(), self.netlist.gates.len());
        let wire = random.usize(self.netlist.first_free..=output);
        let need = self.need_of(wire);
        random.shuffle(&mut self.usable);
        if wire != output && self.bypass(wire, need) {
            return;
        }
        let old = self.netlist.gate(wire);
        for _ in 0..TRIES {
            let Some(gate) = self.remake(old, need, random) else { continue };
            self.netlist.gates[wire - CELLS] = gate;
            let cost = self.netlist.list_needed(output, &mut self.needed);
            // A large circuit has more gates at which to go uphill, so each must be less likely to.
            let odds = (1.5 / self.cost as f32).min(0.1).powi(cost as i32 - self.cost as i32);
            if random.f32() < odds {
                self.cost = cost;
                return self.netlist.replace_gates(&self.needed);
            }
            self.netlist.gates[wire - CELLS] = old;
            self.netlist.gates.truncate(length);
            self.netlist.truths.truncate(output + 1);
        }
    }

    /// A wire matters where flipping it flips the output. This also finds the usable wires.
    #[inline(always)]
    fn need_of(&mut self, wire: Wire) -> Need {
        let Self { netlist, usable, flipped, .. } = self;
        let mut is_dependent = vec![false; netlist.truths.len()];
        flipped.clone_from(&netlist.truths);
        (flipped[wire], is_dependent[wire]) = (!flipped[wire], true);
        for later in wire + 1..flipped.len() {
            let gate = netlist.gate(later);
            if gate.inputs.iter().any(|&input| is_dependent[input]) {
                (flipped[later], is_dependent[later]) = (gate.output(flipped), true);
            }
        }
        usable.clear();
        usable.extend((0..flipped.len()).filter(|&wire| !is_dependent[wire]));
        Need::new(
            netlist.truths[wire],
            flipped[netlist.output()] ^ netlist.truths[netlist.output()],
        )
    }

    /// Puts another wire in the place of this one, if any will do.
    #[inline(always)]
    fn bypass(&mut self, wire: Wire, need: Need) -> bool {
        let truths = &self.netlist.truths;
        let Some(&other) = self.usable.iter().find(|&&other| need.is_told_by(&truths[other]))
        else {
            return false;
        };
        let (is_opposite, mut trial) = (!need.is_met_by(truths[other]), self.netlist.clone());
        for gate in &mut trial.gates {
            while let Some(input) = gate.inputs.iter().position(|&input| input == wire) {
                *gate = if is_opposite { gate.inverting(input) } else { *gate };
                gate.inputs[input] = other;
            }
        }
        let cost = trial.list_needed(trial.output(), &mut self.needed);
        let is_no_worse = cost <= self.cost;
        if is_no_worse {
            self.cost = cost;
            self.netlist.replace_gates(&self.needed);
        }
        is_no_worse
    }

    /// Another gate that meets the `need` of `old`. It may use one more, which is then added.
    #[inline(always)]
    fn remake(&mut self, old: Gate, need: Need, random: &mut Rng) -> Option<Gate> {
        let (known, inner) = (self.pair_near(old, random), self.pair_near(old, random));
        let Self { netlist, usable, .. } = self;
        let is_new =
            |third: &Wire| ![known[0], known[1], *third].iter().all(|it| old.inputs.contains(it));
        if let Some(gate) = netlist.complete(need, known, usable.iter().copied().filter(is_new)) {
            return Some(gate);
        }
        // In each case of the known wires, the third may tell the need or its opposite.
        let mut rest = need;
        for case in netlist.cases(known) {
            if need.within(case).is_constant() {
                rest = rest.within(!case);
            } else if random.bool() {
                rest = rest.inverted_in(case);
            }
        }
        let third = netlist.push(netlist.complete(rest, inner, usable.iter().copied())?);
        netlist.complete(need, known, [third].into_iter())
    }

    /// All but one of the inputs for a new gate: mostly those of `gate`, or of the gates before it.
    fn pair_near(&self, gate: Gate, random: &mut Rng) -> [Wire; 2] {
        let inputs = if self.netlist.arity == Arity::Two { 1..3 } else { 0..3 };
        let mut near = || match (random.u8(..10), gate.inputs[random.usize(inputs.clone())]) {
            (0..2, _) => self.usable[random.usize(..self.usable.len())],
            (2..6, wire @ CELLS..) => self.netlist.gate(wire).inputs[random.usize(inputs.clone())],
            (_, wire) => wire,
        };
        match (self.netlist.arity, near(), near()) {
            (Arity::Two, first, _) => [first; 2],
            (Arity::Three, first, second) => [first, if second == first { near() } else { second }],
        }
    }
}
