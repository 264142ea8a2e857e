//! Shrinks a circuit by simulated annealing.
//!
//! A *move* picks a gate, and finds the neighbourhoods in which its output affects the result. It
//! then produces that output in another way, from one or two different gates. Every move keeps the
//! circuit correct. The circuit shrinks when a move leaves gates unused.

use fastrand::Rng;

use super::netlist::{Arity, CELLS, Gate, Netlist, Wire};
use super::truth::{RequiredValues, Truth};

/// The state of the search for a smaller circuit for a rule. The circuit never has an unused gate,
/// apart from the fixed gates that sum each column of cells.
pub struct Annealer {
    pub netlist: Netlist,
    /// The gates that the circuit runs for each vector of cells.
    pub cost: usize,
    /// The wires that do not depend on the gate that is being replaced, in random order.
    usable: Vec<Wire>,
    /// A scratch buffer for what each wire would carry if the chosen gate's output were inverted.
    flipped: Vec<Truth>,
    /// A scratch buffer for the result of [`Netlist::list_needed`].
    needed: Vec<Gate>,
}

impl Annealer {
    /// Starts a search for a smaller circuit from `netlist`, whose unused gates are removed.
    pub fn new(mut netlist: Netlist) -> Self {
        let mut needed = Vec::new();
        let cost = netlist.list_needed(netlist.output(), &mut needed);
        netlist.replace_gates(&needed);
        Self { netlist, cost, usable: Vec::new(), flipped: Vec::new(), needed }
    }

    /// Takes one step in the search for a smaller circuit: picks a gate at random, and tries to
    /// remove or replace it without changing the circuit's result. A step takes about ten
    /// microseconds.
    #[inline(always)]
    pub fn make_a_move(&mut self, random: &mut Rng) {
        const TRIES: usize = 8;
        let output = self.netlist.output();
        let length = self.netlist.gates.len();
        let wire = random.usize(self.netlist.first_free..=output);
        let required = self.required_values_of(wire);
        random.shuffle(&mut self.usable);
        if wire != output && self.bypass(wire, required) {
            return;
        }
        // No existing wire can take the gate's place, so try a few other gates that would.
        let old = self.netlist.gate(wire);
        for _ in 0..TRIES {
            let Some(gate) = self.remake(old, required, random) else { continue };
            self.netlist.gates[wire - CELLS] = gate;
            let cost = self.netlist.list_needed(output, &mut self.needed);
            // A replacement that costs no more is always accepted, and a costlier one only
            // sometimes. A large circuit has more gates at which it could grow, so it gets lower
            // odds.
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

    /// Returns the values that `wire` must carry for the circuit to stay correct. The wire matters
    /// in just those neighbourhoods where inverting it inverts the output. This also records, in
    /// `self.usable`, the wires from which a replacement may be built.
    #[inline(always)]
    fn required_values_of(&mut self, wire: Wire) -> RequiredValues {
        let Self { netlist, usable, flipped, .. } = self;
        let mut is_dependent = vec![false; netlist.truths.len()];
        flipped.clone_from(&netlist.truths);
        flipped[wire] = !flipped[wire];
        is_dependent[wire] = true;
        for later in wire + 1..flipped.len() {
            let gate = netlist.gate(later);
            if gate.inputs.iter().any(|&input| is_dependent[input]) {
                flipped[later] = gate.output(flipped);
                is_dependent[later] = true;
            }
        }
        usable.clear();
        usable.extend((0..flipped.len()).filter(|&wire| !is_dependent[wire]));
        RequiredValues::new(
            netlist.truths[wire],
            flipped[netlist.output()] ^ netlist.truths[netlist.output()],
        )
    }

    /// Tries to shrink the circuit by removing the gate of `wire`. The gates that read it are
    /// connected to another wire that carries the `required` values, or their opposites. Returns
    /// whether the circuit was changed.
    #[inline(always)]
    fn bypass(&mut self, wire: Wire, required: RequiredValues) -> bool {
        let truths = &self.netlist.truths;
        let Some(&other) =
            self.usable.iter().find(|&&other| required.is_met_or_inverted_by(&truths[other]))
        else {
            return false;
        };
        let is_opposite = !required.is_met_by(truths[other]);
        let mut trial = self.netlist.clone();
        for gate in &mut trial.gates {
            while let Some(input) = gate.inputs.iter().position(|&input| input == wire) {
                if is_opposite {
                    *gate = gate.inverting(input);
                }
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

    /// Looks for a replacement for the gate `old`: another gate whose output has the `required`
    /// values. If the replacement takes a helper gate as an input, the helper is appended to the
    /// circuit.
    #[inline(always)]
    fn remake(&mut self, old: Gate, required: RequiredValues, random: &mut Rng) -> Option<Gate> {
        let known = self.pair_near(old, random);
        let helper_inputs = self.pair_near(old, random);
        let Self { netlist, usable, .. } = self;
        let is_new = |third: &Wire| {
            ![known[0], known[1], *third].iter().all(|wire| old.inputs.contains(wire))
        };
        if let Some(gate) =
            netlist.find_gate(required, known, usable.iter().copied().filter(is_new))
        {
            return Some(gate);
        }
        // No existing wire can be the last input, so a helper gate is made. For each combination of
        // the known wires' values, the helper may carry either the required values or their
        // opposites.
        let mut rest = required;
        for case in netlist.split_by_values(known) {
            if required.within(case).is_constant() {
                rest = rest.within(!case);
            } else if random.bool() {
                rest = rest.inverted_in(case);
            }
        }
        let third = netlist.push(netlist.find_gate(rest, helper_inputs, usable.iter().copied())?);
        netlist.find_gate(required, known, [third].into_iter())
    }

    /// Chooses all but one of the inputs for a replacement of `gate`. They are mostly inputs of
    /// `gate`, or inputs of the gates that feed it. With two-input gates, one wire is returned
    /// twice.
    fn pair_near(&self, gate: Gate, random: &mut Rng) -> [Wire; 2] {
        // Two times in ten this picks any usable wire, four times an input of an input, and
        // otherwise an input.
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
