//! Taking a repeating figure apart into objects that do not need each other.
//!
//! Every cell starts as a part of its own, and parts are followed through a whole period. Two are
//! joined where their cells touch, where they share in a birth, or where one stops a birth that the
//! other would give. So two blocks side by side stay two, while the halves of a beacon become one.
//! No test looks at which generation came first, so every phase gives the same objects.

use super::effort::MAX_SIDE;
use super::rule_facts::{CENTRE, RuleFacts};
use crate::cells::Point;
use crate::cells::bits::set_bits;
use crate::objects::figure::Figure;
use crate::objects::repeat::Repeat;

/// Lists the objects in `whole`, which repeats as `repeat` says. There may be 100,000, so each is
/// made only when it is asked for.
pub fn objects_in(
    whole: &Figure,
    repeat: Repeat,
    rule_facts: &RuleFacts,
) -> impl ExactSizeIterator<Item = Figure> + use<> {
    let mut parts = Parts::new(whole.population() as u32);
    join_bonded_parts(whole, repeat, rule_facts, Bond::Touch, &mut parts);
    // Parts that were joined may together give a birth that a third one stops.
    let mut before = 0;
    while parts.count != before {
        before = parts.count;
        join_bonded_parts(whole, repeat, rule_facts, Bond::StoppedBirth, &mut parts);
    }
    let Point { x: left, y: top } = whole.corner;
    let mut cells = Vec::with_capacity(parts.leaders.len());
    for (index, Point { x, y }) in (0..).zip(whole.cells()) {
        cells.push((parts.leader_of(index), (x - left) as u16, (y - top) as u16));
    }
    // Sorting by leader puts the cells of each part together.
    cells.sort_unstable();
    let mut taken = 0;
    (0..parts.count).map(move |_| {
        let rest = &cells[taken..];
        let own = &rest[..rest.partition_point(|cell| cell.0 == rest[0].0)];
        taken += own.len();
        Figure::from_cells(
            own.iter().map(|&(_, x, y)| Point::new(left + i64::from(x), top + i64::from(y))),
        )
    })
}

/// A reason to join parts into one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bond {
    /// The parts are in the neighbourhood of a cell that is alive in this generation or the next.
    Touch,
    /// The parts are around a cell that stays dead, though one of them alone would bring it to
    /// life.
    StoppedBirth,
}

/// Finds which parts of a repeating figure depend on each other, and so are one object. It steps
/// `whole` through one period, and joins the `parts` that interact in the way that `bond` names.
/// Cells keep the part that they had at the start, whatever is joined on the way.
fn join_bonded_parts(
    whole: &Figure,
    repeat: Repeat,
    rule_facts: &RuleFacts,
    bond: Bond,
    parts: &mut Parts,
) {
    if parts.count == 1 {
        return;
    }
    let mut owners = Owners::new(repeat);
    let mut next_owners = Owners::new(repeat);
    for (index, cell) in (0..).zip(whole.cells()) {
        *owners.of(cell) = parts.leader_of(index);
    }
    let mut now = whole.clone();
    for _ in 0..repeat.period {
        for (cell, around) in neighbourhoods(&now, &now.widened::<1>()) {
            let around = around & rule_facts.neighbourhood.cells();
            let lives = rule_facts.rule.at(around);
            let is_live = lives || around & CENTRE != 0;
            let may_be_stopped =
                bond == Bond::StoppedBirth && around.count_ones() > rule_facts.least_parents;
            if !is_live && !may_be_stopped {
                continue;
            }
            // Look up the part of each live cell in the neighbourhood. A cell that lives on
            // inherits the first of them.
            let mut owner = [0; 9];
            for bit in set_bits(around as u64) {
                let (dx, dy) = (1 - i64::from(bit % 3), 1 - i64::from(bit / 3));
                owner[bit as usize] = *owners.of(Point::new(cell.x + dx, cell.y + dy));
            }
            let present = || set_bits(around as u64).map(|bit| (bit, owner[bit as usize]));
            let Some((_, first)) = present().next() else { continue };
            if lives {
                *next_owners.of(cell) = first;
            }
            // Join those parts if they share a live cell, or if one alone would give a birth that
            // the others stop.
            let gives_birth = |part| {
                let own = present().filter(|&(_, other)| other == part);
                rule_facts.rule.at(own.fold(0, |cells, (bit, _)| cells | 1 << bit))
            };
            if present().any(|(_, part)| part != first)
                && (is_live || present().any(|(_, part)| gives_birth(part)))
            {
                for (_, part) in present() {
                    parts.join(first, part);
                }
            }
        }
        if parts.count == 1 {
            return;
        }
        now.step(&rule_facts.stepper, None);
        std::mem::swap(&mut owners, &mut next_owners);
    }
    // A spark dies without changing anything, but belongs to the part that makes it again.
    for (index, cell) in (0..).zip(now.cells()) {
        parts.join(index, *owners.of(cell));
    }
}

/// Lists each cell of `near`, with the number that a rule's table gives to the nine cells of
/// `figure` around it.
fn neighbourhoods<'a>(
    figure: &'a Figure,
    near: &'a Figure,
) -> impl Iterator<Item = (Point, usize)> {
    near.words().flat_map(|(at, cells)| {
        let word = |dx, dy| u128::from(figure.word_at(Point::new(at.x + dx, at.y + dy)));
        let rows = [-1, 0, 1].map(|dy| word(-1, dy) | word(1, dy) << 2);
        set_bits(cells).map(move |bit| {
            let [above, level, below] = rows.map(|row| (row >> bit) as u16 & 0b111);
            let around = (above | level << 3 | below << 6).reverse_bits() >> 7;
            (Point::new(at.x + i64::from(bit), at.y), usize::from(around))
        })
    })
}

/// A table of the part that each live cell of one phase belongs to. The table wraps round like a
/// torus, so a ship never leaves it.
struct Owners {
    /// The width and height of the table, which is a power of two.
    side: usize,
    parts: Vec<u32>,
}

impl Owners {
    /// Makes a table that can record which part of a repeating figure each of its cells belongs to.
    /// It is large enough for every phase of the figure.
    fn new(Repeat { range, .. }: Repeat) -> Self {
        let side = range.width.max(range.height).min(MAX_SIDE).next_power_of_two() as usize;
        Self { side, parts: vec![0; side * side] }
    }

    /// Returns the entry for `cell`.
    fn of(&mut self, cell: Point) -> &mut u32 {
        let [x, y] = [cell.x, cell.y].map(|place| place as usize & (self.side - 1));
        &mut self.parts[y * self.side + x]
    }
}

/// The parts of a figure, as a union-find structure over its cells, which are numbered in reading
/// order.
struct Parts {
    /// For each cell, an earlier cell of the same part, or the cell itself if it is the part's
    /// first.
    leaders: Vec<u32>,
    /// The number of separate parts.
    count: u32,
}

impl Parts {
    /// Starts with each of `count` cells as a part of its own.
    fn new(count: u32) -> Self {
        Self { leaders: (0..count).collect(), count }
    }

    /// Returns the first cell of the part that holds `cell`, and shortens the path to it.
    fn leader_of(&mut self, mut cell: u32) -> u32 {
        while self.leaders[cell as usize] != cell {
            let higher = self.leaders[self.leaders[cell as usize] as usize];
            self.leaders[cell as usize] = higher;
            cell = higher;
        }
        cell
    }

    /// Merges the parts that hold cells `a` and `b`.
    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.leader_of(a), self.leader_of(b));
        self.leaders[a.max(b) as usize] = a.min(b);
        self.count -= u32::from(a != b);
    }
}
