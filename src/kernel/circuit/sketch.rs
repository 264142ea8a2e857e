//! A first circuit for a rule, in a fraction of a millisecond: a decision diagram. It asks first
//! about sums of neighbours, which decide all or most of a typical rule, and then about single cells.

use fastrand::Rng;

use super::netlist::*;
use super::truth::{Need, Truth};

/// The ways to choose what to ask first.
pub const STYLES: usize = 6;

/// A circuit for `rule`, with gates to spare.
pub fn sketch(rule: Truth, arity: Arity, style: usize, random: &mut Rng) -> Netlist {
    let mut netlist = Netlist::new(arity);
    let Netlist { ends, trio, .. } = netlist;
    let in_every_column = |wire: Wire| vec![wire, wire + 1, wire + 2];
    let without_centre = |place: usize| vec![trio[place], ends[place] + 1, trio[place] + 2];
    let mut questions = match style {
        0 => netlist.add_up(trio.map(in_every_column), false),
        1 | 2 => netlist.add_up([0, 1].map(without_centre), style == 2),
        3 => netlist.add_up([neighbours_of(rule), Vec::new()], true),
        4 => [in_every_column(ends[0]), in_every_column(ends[1]), vec![3, 5]].concat(),
        _ => Vec::new(),
    };
    questions.push(CENTRE);
    let mut cells: Vec<Wire> = neighbours_of(rule);
    random.shuffle(&mut questions);
    random.shuffle(&mut cells);
    // A borrowed wire may depend on cells that the rule ignores. Asking about those last of all
    // ensures that the questions never run out.
    let ignored = (0..CELLS).filter(|cell| *cell != CENTRE && !cells.contains(cell)).collect();
    netlist.decide(Need::new(rule, Truth::ALWAYS), &[questions, cells, ignored].concat());
    netlist
}

/// The neighbours that ever matter to a rule.
fn neighbours_of(rule: Truth) -> Vec<Wire> {
    let matters = |cell: Wire| (0..512).any(|cells| rule.at(cells) != rule.at(cells ^ 256 >> cell));
    (0..CELLS).filter(|&cell| cell != CENTRE && matters(cell)).collect()
}

impl Netlist {
    /// Wires that together tell the sum of some ones and twos. If it is not `thorough`, two of them
    /// may have the same weight.
    fn add_up(&mut self, [mut place, mut carries]: [Vec<Wire>; 2], thorough: bool) -> Vec<Wire> {
        let mut digits = Vec::new();
        while !place.is_empty() {
            while let Some(&[a, b, c]) = place.first_chunk() {
                let (sum, carry) = self.full_adder(a, b, c);
                place.splice(..3, [sum]);
                carries.push(carry);
                if !thorough {
                    break;
                }
            }
            if let (&[a, b], true) = (&place[..], thorough) {
                place = vec![self.push(Gate::of_two(a, b, XOR))];
                carries.push(self.push(Gate::of_two(a, b, AND)));
            }
            digits.append(&mut place);
            std::mem::swap(&mut place, &mut carries);
        }
        digits
    }

    fn full_adder(&mut self, a: Wire, b: Wire, c: Wire) -> (Wire, Wire) {
        if self.arity == Arity::Three {
            return [ODD, MOST].map(|table| self.push(Gate { inputs: [a, b, c], table })).into();
        }
        let mut gate = |a, b, table| self.push(Gate::of_two(a, b, table));
        let (first, second) = (gate(a, b, XOR), gate(b, c, XOR));
        let (odd, mixed) = (gate(first, c, XOR), gate(first, second, OR));
        (odd, gate(odd, mixed, XOR))
    }

    /// Adds gates of which the last meets `need`. The answers to `questions` must settle it.
    fn decide(&mut self, need: Need, questions: &[Wire]) -> Wire {
        let (asked, later) = (questions[0], &questions[1..]);
        let (no, yes) = (need.within(!self.truths[asked]), need.within(self.truths[asked]));
        if !later.is_empty() && (no.is_empty() || yes.is_empty()) {
            return self.decide(need, later);
        }
        let partners = questions.iter().take(if self.arity == Arity::Three { 4 } else { 1 });
        if let Some(wire) = partners.into_iter().find_map(|&other| self.join(need, [asked, other]))
        {
            return wire;
        }

        let (first, second) = if no.is_constant() { (yes, no) } else { (no, yes) };
        let first = self.tell(first, later);
        let known = if self.arity == Arity::Three { [asked, first] } else { [first; 2] };
        if let Some(wire) = self.join(need, known) {
            return wire;
        }
        if self.arity == Arity::Three {
            self.tell(second, later);
        } else {
            // Two-input gates cannot choose, so they correct the first answer where it is wrong.
            let correction = need.inverted_in(self.truths[first]);
            self.tell(correction.within(self.truths[asked]), later);
            self.join(correction, [asked; 2]);
        }
        self.join(need, known).expect("both answers have been made")
    }

    /// A wire that meets `need`, or whose opposite does.
    fn tell(&mut self, need: Need, questions: &[Wire]) -> Wire {
        let found = self.truths.iter().position(|truth| need.is_told_by(truth));
        found.unwrap_or_else(|| self.decide(need, questions))
    }

    /// Adds a gate that meets `need` from the `known` wires and any other, if there is one.
    fn join(&mut self, need: Need, known: [Wire; 2]) -> Option<Wire> {
        let gate = self.complete(need, known, 0..self.truths.len())?;
        Some(self.push(gate))
    }
}
