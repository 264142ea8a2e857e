//! Turns a neighbourhood's outline into a list of additions.
//!
//! Lines of the outline get a table of sums wherever that saves work. The lines and the single
//! cells that remain are then added up in a tree. A square takes only one table, a diamond takes
//! two, and a circle or a custom mask is mostly single cells.

use std::collections::BTreeMap;

use super::outline::{LineStep, OutlinePlace, OutlineSide, RangeOutline, digits_of};
use super::short_line::ShortLine;

/// The ring that holds a 1 for each live cell.
pub const LIVE_RING: usize = 0;

/// The most packed rows that the tables of lines may keep together. This is about 6 MiB for the
/// window of a block at range 500, and is enough for the tables of every named neighbourhood.
const MOST_KEPT_ROWS: usize = 26_000;

/// The most tables of lines. Further ones would save little, and each takes time to find.
const MOST_LINE_TABLES: usize = 8;

/// A number for each cell, which is read from a table of sums at some distance from the cell.
#[derive(Clone, Copy, Debug, Default)]
pub struct Term {
    /// The ring that holds the table.
    pub ring: u16,
    pub place: OutlinePlace,
    /// The highest value that the number can have. The default term is always 0.
    highest: u32,
}

impl Term {
    /// Returns the term that is 1 if the cell at `place` is alive.
    pub fn cell(place: OutlinePlace) -> Self {
        Self { ring: LIVE_RING as u16, place, highest: 1 }
    }

    /// Returns the number of binary digits in the term.
    pub fn digits(self) -> usize {
        digits_of(self.highest).into()
    }
}

/// One step of a plan, which makes a table from three terms.
#[derive(Clone, Copy, Debug)]
pub struct Addition {
    /// The ring that takes the table. It is none of the terms' rings.
    pub ring: u16,
    /// A term that is in the cell's own column, and so needs no shift.
    pub unshifted: Term,
    pub shifted: Term,
    /// A term of at most one digit, which is added at little cost as the first carry.
    pub carry: Term,
}

impl Addition {
    /// Returns the number of binary digits in the result.
    pub fn digits(&self) -> usize {
        digits_of(self.unshifted.highest + self.shifted.highest + self.carry.highest).into()
    }
}

/// What a ring must be able to hold.
#[derive(Clone, Copy, Debug, Default)]
pub struct RingShape {
    pub digits: usize,
    /// How many rows above the present batch are still read.
    pub kept_rows: usize,
}

/// How to count the neighbours of a batch of rows.
pub struct CountPlan {
    pub rings: Vec<RingShape>,
    /// The tables that are made straight from the live cells, each with the ring that takes it.
    pub short_lines: Vec<(u16, ShortLine)>,
    pub additions: Vec<Addition>,
    /// The live cells that enter the neighbourhood, and those that leave it. The two terms have
    /// equally many digits, and need no shift.
    pub changes: [Term; 2],
    /// How many rows above a cell the count is that those changes apply to.
    pub rows_apart: usize,
    pub count_digits: usize,
    /// The rings that keep no rows, and whose tables no later addition reads.
    free_rings: Vec<u16>,
}

impl CountPlan {
    /// Plans to count the neighbourhood that has `outline`.
    pub fn new(mut outline: RangeOutline) -> Self {
        let mut plan = Self {
            rings: vec![RingShape { digits: 1, kept_rows: 0 }],
            short_lines: Vec::new(),
            additions: Vec::new(),
            changes: Default::default(),
            rows_apart: outline.rows_apart,
            count_digits: outline.count_digits(),
            free_rings: Vec::new(),
        };
        let mut terms = [Vec::new(), Vec::new()];
        for _ in 0..MOST_LINE_TABLES {
            let Some((step, length)) = plan.best_line(&outline.sides) else { break };
            let table = plan.add_line_table(step, length);
            for (terms, side) in terms.iter_mut().zip(&mut outline.sides) {
                for place in side.take_lines(step, length) {
                    terms.push(plan.keep_rows_for(Term { place, ..table }));
                }
            }
        }
        for (side, mut terms) in terms.into_iter().enumerate() {
            terms.sort_by_key(|term| term.place);
            for &place in outline.sides[side].places() {
                terms.push(plan.keep_rows_for(Term::cell(place)));
            }
            let mut sum = plan.add_all(&terms);
            // A custom neighbourhood may not reach the left side of its square.
            if sum.place.right > 0 {
                sum = plan.add_in_free_ring([Term::default(), sum, Term::default()]);
            }
            plan.changes[side] = sum;
        }
        plan.additions.shrink_to_fit();
        plan
    }

    /// Estimates the work of the additions, in binary digits that are computed for each cell.
    pub fn cost(&self) -> usize {
        let short_lines: usize = self.short_lines.iter().map(|(_, line)| line.digits()).sum();
        let additions: usize = self.additions.iter().map(|addition| addition.digits() + 1).sum();
        short_lines + additions
    }

    /// Returns the direction and length of line whose table would save the most work on `sides`, if
    /// any table that fits in memory saves some.
    fn best_line(&self, sides: &[OutlineSide; 2]) -> Option<(LineStep, u16)> {
        let kept_rows: usize = self.rings.iter().map(|ring| ring.digits * ring.kept_rows).sum();
        let mut best = None;
        let mut best_saving = 0;
        for step in LineStep::ALL {
            let lines = Vec::from_iter(sides.iter().flat_map(|side| side.lines(step)));
            let mut lines_of_length = BTreeMap::new();
            for &(_, length) in &lines {
                *lines_of_length.entry(length).or_insert(0) += 1;
            }
            for &length in lines_of_length.keys() {
                let uses_in = |(whole, lines): (&u16, &usize)| usize::from(whole / length) * lines;
                let saving = table_saving(length, lines_of_length.iter().map(uses_in).sum());
                if saving > best_saving
                    && kept_rows + table_rows(step, length, &lines) <= MOST_KEPT_ROWS
                {
                    best_saving = saving;
                    best = Some((step, length));
                }
            }
        }
        best
    }

    /// Adds a table of the lines of `length` cells along `step`, and returns the term for the line
    /// whose [corner](LineStep::corner) is at the cell itself.
    fn add_line_table(&mut self, step: LineStep, length: u16) -> Term {
        if length == 1 {
            return Term::cell(OutlinePlace::default());
        }
        let line = ShortLine { spacing: step.right, length };
        if step.up == 0 && line.fits() {
            let ring = self.new_ring();
            self.rings[usize::from(ring)].digits = line.digits();
            self.short_lines.push((ring, line));
            return Term { ring, place: OutlinePlace::default(), highest: length.into() };
        }

        // This is the corner of the part that has `cells` cells, and starts `skipped` cells in.
        let part = |skipped: u16, cells: u16| {
            let cells_below = if step.up < 0 { length - skipped - cells } else { skipped };
            OutlinePlace { right: skipped * step.right, up: cells_below * step.up.unsigned_abs() }
        };
        let half = length / 2;
        let half_table = self.add_line_table(step, half);
        let first_half = Term { place: part(0, half), ..half_table };
        let second_half = Term { place: part(half, half), ..half_table };
        let odd_cell =
            if length % 2 == 1 { Term::cell(part(length - 1, 1)) } else { Term::default() };
        let terms = [first_half, second_half, odd_cell].map(|term| self.keep_rows_for(term));
        let ring = self.new_ring();
        self.add(ring, terms)
    }

    /// Adds up `terms`, and returns the term for their sum. Single cells should come last, from
    /// left to right, so that they can be carries.
    fn add_all(&mut self, terms: &[Term]) -> Term {
        let (addends, carry) = match *terms {
            [] => return Term::default(),
            [only] => return only,
            [first, _, .., last] if last.highest == 1 && last.place >= first.place => {
                (&terms[..terms.len() - 1], last)
            }
            _ => (terms, Term::default()),
        };
        // An odd number of cells leaves one to be the carry.
        let (first_part, second_part) = addends.split_at((addends.len() / 2) | 1);
        let first = self.add_all(first_part);
        let second = self.add_all(second_part);
        let sum = if first.place.right <= second.place.right {
            self.add_in_free_ring([first, second, carry])
        } else {
            self.add_in_free_ring([second, first, carry])
        };
        for (part, partial_sum) in [(first_part, first), (second_part, second)] {
            if part.len() > 1 {
                self.free_rings.push(partial_sum.ring);
            }
        }
        sum
    }

    /// Does what [`Self::add`] does, for a table that is read only in the present batch. Reusing
    /// the rings of such tables keeps a batch within the first-level cache.
    fn add_in_free_ring(&mut self, terms: [Term; 3]) -> Term {
        let ring = self.free_rings.pop().unwrap_or_else(|| self.new_ring());
        self.add(ring, terms)
    }

    /// Adds three terms into `ring`, and returns the term for their sum. The first must be the
    /// furthest left, and the last has at most one digit.
    fn add(&mut self, ring: u16, terms: [Term; 3]) -> Term {
        // The first term's shift is left to whatever reads the sum.
        let right = terms[0].place.right;
        let [unshifted, shifted, carry] = terms.map(|mut term| {
            term.place.right = term.place.right.saturating_sub(right);
            term
        });
        let addition = Addition { ring, unshifted, shifted, carry };
        let shape = &mut self.rings[usize::from(ring)];
        shape.digits = shape.digits.max(addition.digits());
        self.additions.push(addition);
        let highest = terms.iter().map(|term| term.highest).sum();
        Term { ring, place: OutlinePlace { right, up: 0 }, highest }
    }

    /// Makes the ring of `term` keep the rows that the term reads, and returns the term.
    fn keep_rows_for(&mut self, term: Term) -> Term {
        let shape = &mut self.rings[usize::from(term.ring)];
        shape.kept_rows = shape.kept_rows.max(term.place.up.into());
        term
    }

    /// Returns a ring that nothing has used.
    fn new_ring(&mut self) -> u16 {
        self.rings.push(RingShape::default());
        self.rings.len() as u16 - 1
    }
}

/// Estimates the work that is saved by a table of lines of `length` cells which has so many `uses`.
/// The unit is that of [`CountPlan::cost`].
fn table_saving(length: u16, uses: usize) -> usize {
    /// The cost of adding one cell into a tree.
    const CELL_COST: usize = 2;
    let digits = usize::from(digits_of(length.into()));
    let table_cost: usize = (2..=digits).map(|digits| digits + 1).sum();
    let use_cost = digits + 2;
    (uses * CELL_COST * usize::from(length)).saturating_sub(table_cost + uses * use_cost)
}

/// Returns the most packed rows that would be kept for a table of lines of `length` cells along
/// `step`. `lines` are the lines of the outline in that direction.
fn table_rows(step: LineStep, length: u16, lines: &[(OutlinePlace, u16)]) -> usize {
    let highest_corner = |&(first, whole): &(OutlinePlace, u16)| {
        let rise = step.up.unsigned_abs() * whole.checked_sub(length)?;
        Some(step.corner(first, whole).up + rise)
    };
    let for_uses = lines.iter().filter_map(highest_corner).max().unwrap_or(0);
    let for_doubling = length * step.up.unsigned_abs();
    usize::from(for_uses + for_doubling) * usize::from(digits_of(length.into()))
}
