//! Taking a repeating figure apart into objects that do not need each other.
//!
//! Every cell starts as a part of its own, and parts are followed through a whole period. Two are
//! joined where their cells touch, where they share in a birth, or where one stops a birth that the
//! other would give. So two blocks side by side stay two, while the halves of a beacon become one.
//! No test looks at which generation came first, so every phase gives the same objects.

use super::fate::MAX_SIDE;
use super::laws::{CENTRE, Laws};
use crate::cells::Point;
use crate::cells::bits::set_bits;
use crate::objects::figure::Figure;
use crate::objects::repeat::Repeat;

/// The objects in `whole`, which goes through `cycle`. There may be 100,000, so each is made only
/// when it is asked for.
pub fn objects_in(
    whole: &Figure,
    cycle: Repeat,
    laws: &Laws,
) -> impl ExactSizeIterator<Item = Figure> + use<> {
    let mut parts = Parts::new(whole.population() as u32);
    follow(whole, cycle, laws, Bond::Touch, &mut parts);
    // Parts that were joined may together give a birth that a third one stops.
    let mut before = 0;
    while parts.count != before {
        before = parts.count;
        follow(whole, cycle, laws, Bond::StoppedBirth, &mut parts);
    }
    let Point { x: left, y: top } = whole.corner;
    let mut cells = Vec::with_capacity(parts.leaders.len());
    for (index, Point { x, y }) in (0..).zip(whole.cells()) {
        cells.push((parts.leader_of(index), (x - left) as u16, (y - top) as u16));
    }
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

/// What joins parts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bond {
    /// They are in the neighbourhood of a cell that lives now or next.
    Touch,
    /// They are around a cell that stays dead, though one of them alone would bring it to life.
    StoppedBirth,
}

/// Goes once round the cycle, and makes every bond of one kind between the parts as they were.
fn follow(whole: &Figure, cycle: Repeat, laws: &Laws, bond: Bond, parts: &mut Parts) {
    if parts.count == 1 {
        return;
    }
    let (mut owners, mut heirs) = (Owners::new(cycle), Owners::new(cycle));
    (0..).zip(whole.cells()).for_each(|(index, cell)| *owners.of(cell) = parts.leader_of(index));
    let mut now = whole.clone();
    for _ in 0..cycle.period {
        for (cell, around) in neighbourhoods(&now, &now.widened::<1>()) {
            let around = around & laws.neighbourhood.cells();
            let lives = laws.rule.at(around);
            let is_live = lives || around & CENTRE != 0;
            let may_be_stopped =
                bond == Bond::StoppedBirth && around.count_ones() > laws.least_parents;
            if !is_live && !may_be_stopped {
                continue;
            }
            let mut owner = [0; 9];
            for bit in set_bits(around as u64) {
                let (dx, dy) = (1 - i64::from(bit % 3), 1 - i64::from(bit / 3));
                owner[bit as usize] = *owners.of(Point::new(cell.x + dx, cell.y + dy));
            }
            let present = || set_bits(around as u64).map(|bit| (bit, owner[bit as usize]));
            let Some((_, first)) = present().next() else { continue };
            if lives {
                *heirs.of(cell) = first;
            }
            let gives_birth = |part| {
                let own = present().filter(|&(_, it)| it == part);
                laws.rule.at(own.fold(0, |cells, (bit, _)| cells | 1 << bit))
            };
            if present().any(|(_, part)| part != first)
                && (is_live || present().any(|(_, part)| gives_birth(part)))
            {
                present().for_each(|(_, part)| parts.join(first, part));
            }
        }
        if parts.count == 1 {
            return;
        }
        now.step(&laws.stepper, None);
        std::mem::swap(&mut owners, &mut heirs);
    }
    // A spark dies without changing anything, but belongs to the part that makes it again.
    (0..).zip(now.cells()).for_each(|(index, cell)| parts.join(index, *owners.of(cell)));
}

/// Each cell of `near`, with the nine cells of `figure` around it in the order of a rule's table.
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

/// The part that each live cell of one phase belongs to. It wraps round, so a ship never leaves it.
struct Owners {
    side: usize,
    parts: Vec<u32>,
}

impl Owners {
    fn new(Repeat { range, .. }: Repeat) -> Self {
        let side = range.width.max(range.height).min(MAX_SIDE).next_power_of_two() as usize;
        Self { side, parts: vec![0; side * side] }
    }

    fn of(&mut self, cell: Point) -> &mut u32 {
        let [x, y] = [cell.x, cell.y].map(|place| place as usize & (self.side - 1));
        &mut self.parts[y * self.side + x]
    }
}

/// Disjoint sets of a figure's cells, which are numbered in reading order.
struct Parts {
    leaders: Vec<u32>,
    count: u32,
}

impl Parts {
    fn new(count: u32) -> Self {
        Self { leaders: (0..count).collect(), count }
    }

    fn leader_of(&mut self, mut cell: u32) -> u32 {
        while self.leaders[cell as usize] != cell {
            let higher = self.leaders[self.leaders[cell as usize] as usize];
            (self.leaders[cell as usize], cell) = (higher, higher);
        }
        cell
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.leader_of(a), self.leader_of(b));
        self.leaders[a.max(b) as usize] = a.min(b);
        self.count -= u32::from(a != b);
    }
}
