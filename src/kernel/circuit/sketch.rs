//! Makes a first circuit for a rule, in a fraction of a millisecond.
//!
//! The circuit is a decision diagram. It branches on one wire after another, and those wires are
//! called its *questions*. The first are bits of sums of neighbours, which decide all or most of a
//! typical rule. The rest are single cells.

use fastrand::Rng;

use super::netlist::*;
use super::truth::{RequiredValues, Truth};

/// The number of ways to make a first circuit for a rule. Each is a decision diagram that branches
/// on different wires first.
pub const STYLES: usize = 6;

/// Returns a correct circuit for `rule`, which may have unused gates. The circuit comes from a
/// decision diagram, and `style` is a number below [`STYLES`] that picks the wires on which the
/// diagram branches first.
pub fn sketch(rule: Truth, arity: Arity, style: usize, random: &mut Rng) -> Netlist {
    let mut netlist = Netlist::new(arity);
    let Netlist { ends, trio, .. } = netlist;
    let in_every_column = |wire: Wire| vec![wire, wire + 1, wire + 2];
    let without_centre = |place: usize| vec![trio[place], ends[place] + 1, trio[place] + 2];
    // Choose the first wires on which the decision diagram branches. If `style` is 0, they sum all
    // nine cells. With 1 and 2 they sum the eight neighbours from the sums of columns, and with 3
    // they sum only the neighbours that matter. With 4 they are the ends of each column and the two
    // side cells. With 5 the diagram branches only on single cells.
    let mut questions = match style {
        0 => add_up(&mut netlist, trio.map(in_every_column), false),
        1 | 2 => add_up(&mut netlist, [0, 1].map(without_centre), style == 2),
        3 => add_up(&mut netlist, [neighbours_of(rule), Vec::new()], true),
        4 => [in_every_column(ends[0]), in_every_column(ends[1]), vec![3, 5]].concat(),
        _ => Vec::new(),
    };
    questions.push(CENTRE);
    let mut cells: Vec<Wire> = neighbours_of(rule);
    random.shuffle(&mut questions);
    random.shuffle(&mut cells);
    // A wire that is reused may depend on cells that the rule ignores. Asking about those cells
    // last of all ensures that the questions never run out.
    let ignored = (0..CELLS).filter(|cell| *cell != CENTRE && !cells.contains(cell)).collect();
    decide(
        &mut netlist,
        RequiredValues::new(rule, Truth::ALWAYS),
        &[questions, cells, ignored].concat(),
    );
    netlist
}

/// Returns the neighbours whose state affects the rule's result in some neighbourhood.
fn neighbours_of(rule: Truth) -> Vec<Wire> {
    let matters = |cell: Wire| (0..512).any(|cells| rule.at(cells) != rule.at(cells ^ 256 >> cell));
    (0..CELLS).filter(|&cell| cell != CENTRE && matters(cell)).collect()
}

/// Adds gates that sum the wires in `place`, of weight 1, and in `carries`, of weight 2.
/// Returns wires that together determine the sum. They are its binary digits if `is_thorough`, and
/// otherwise two of them may have the same weight.
fn add_up(
    netlist: &mut Netlist,
    [mut place, mut carries]: [Vec<Wire>; 2],
    is_thorough: bool,
) -> Vec<Wire> {
    let mut digits = Vec::new();
    while !place.is_empty() {
        while let Some(&[a, b, c]) = place.first_chunk() {
            let (sum, carry) = full_adder(netlist, a, b, c);
            place.splice(..3, [sum]);
            carries.push(carry);
            if !is_thorough {
                break;
            }
        }
        if is_thorough && let [a, b] = place[..] {
            place = vec![netlist.push(Gate::of_two(a, b, XOR))];
            carries.push(netlist.push(Gate::of_two(a, b, AND)));
        }
        digits.append(&mut place);
        std::mem::swap(&mut place, &mut carries);
    }
    digits
}

/// Adds gates that sum three wires, and returns the low bit and the carry.
fn full_adder(netlist: &mut Netlist, a: Wire, b: Wire, c: Wire) -> (Wire, Wire) {
    if netlist.arity == Arity::Three {
        return [ODD, MOST].map(|table| netlist.push(Gate { inputs: [a, b, c], table })).into();
    }
    let mut gate = |a, b, table| netlist.push(Gate::of_two(a, b, table));
    let first_differs = gate(a, b, XOR);
    let last_differs = gate(b, c, XOR);
    let odd = gate(first_differs, c, XOR);
    let mixed = gate(first_differs, last_differs, OR);
    (odd, gate(odd, mixed, XOR))
}

/// Builds part of a rule's first circuit: adds gates until one outputs the `required` values, and
/// returns that gate's wire. The gates form a decision diagram that branches on each wire of
/// `questions` in turn. Those wires together must determine the required value.
fn decide(netlist: &mut Netlist, required: RequiredValues, questions: &[Wire]) -> Wire {
    let asked = questions[0];
    let later = &questions[1..];
    let no = required.within(!netlist.truths[asked]);
    let yes = required.within(netlist.truths[asked]);
    if !later.is_empty() && (no.is_empty() || yes.is_empty()) {
        return decide(netlist, required, later);
    }
    // One gate may be enough. A three-input gate can read one of the next questions as well.
    let partners = if netlist.arity == Arity::Three { 4 } else { 1 };
    for &other in questions.iter().take(partners) {
        if let Some(wire) = add_gate_for(netlist, required, [asked, other]) {
            return wire;
        }
    }

    // No single gate will do. One branch of the question is built first, and then the other if
    // a gate still cannot be found.
    let (first, second) = if no.is_constant() { (yes, no) } else { (no, yes) };
    let first = find_or_build(netlist, first, later);
    let known = if netlist.arity == Arity::Three { [asked, first] } else { [first; 2] };
    if let Some(wire) = add_gate_for(netlist, required, known) {
        return wire;
    }
    if netlist.arity == Arity::Three {
        find_or_build(netlist, second, later);
    } else {
        // No two-input gate can choose between two branches. Instead, the first branch is XORed
        // with a correction for the neighbourhoods in which it is wrong.
        let correction = required.inverted_in(netlist.truths[first]);
        find_or_build(netlist, correction.within(netlist.truths[asked]), later);
        add_gate_for(netlist, correction, [asked; 2]);
    }
    add_gate_for(netlist, required, known).expect("both answers have been made")
}

/// Returns a wire of the circuit that carries the `required` values or their opposites. If there is
/// none, gates are added that compute one from the wires in `questions`.
fn find_or_build(netlist: &mut Netlist, required: RequiredValues, questions: &[Wire]) -> Wire {
    let found = netlist.truths.iter().position(|truth| required.is_met_or_inverted_by(truth));
    found.unwrap_or_else(|| decide(netlist, required, questions))
}

/// Tries to add to the circuit a single gate that outputs the `required` values, and returns its
/// wire. The gate reads the `known` wires and any one other wire.
fn add_gate_for(netlist: &mut Netlist, required: RequiredValues, known: [Wire; 2]) -> Option<Wire> {
    let gate = netlist.find_gate(required, known, 0..netlist.truths.len())?;
    Some(netlist.push(gate))
}
