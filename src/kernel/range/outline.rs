//! The cells that enter and leave a neighbourhood as it moves down the board.

use crate::rule::RangeRule;

/// A place near a neighbourhood, counted from the bottom-left corner of the square around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct OutlinePlace {
    pub right: u16,
    pub up: u16,
}

/// A direction in which cells of an outline can form a line, as the step from each to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineStep {
    pub right: u16,
    pub up: i16,
}

impl LineStep {
    /// Along a row, along alternate cells of a row, and along each diagonal.
    pub const ALL: [Self; 4] = [
        Self { right: 1, up: 0 },
        Self { right: 2, up: 0 },
        Self { right: 1, up: 1 },
        Self { right: 1, up: -1 },
    ];

    /// Returns the place that is `steps` further along from `place`, unless it is below all rows.
    fn follow(self, place: OutlinePlace, steps: u16) -> Option<OutlinePlace> {
        let up = place.up.checked_add_signed(self.up * steps.cast_signed())?;
        Some(OutlinePlace { right: place.right + self.right * steps, up })
    }

    /// Returns the bottom-left corner of the box around the line of `length` cells from `first`.
    pub fn corner(self, first: OutlinePlace, length: u16) -> OutlinePlace {
        let descent = self.up.min(0).unsigned_abs() * (length - 1);
        OutlinePlace { right: first.right, up: first.up - descent }
    }
}

/// The cells that enter a neighbourhood, or those that leave it. They are kept in sorted order.
#[derive(Default)]
pub struct OutlineSide(Vec<OutlinePlace>);

impl OutlineSide {
    /// Returns the cells.
    pub fn places(&self) -> &[OutlinePlace] {
        &self.0
    }

    /// Lists the longest lines that the cells form along `step`, each as its first cell and length.
    pub fn lines(&self, step: LineStep) -> Vec<(OutlinePlace, u16)> {
        let mut is_in_line = vec![false; self.0.len()];
        let mut lines = Vec::new();
        for (index, &first) in self.0.iter().enumerate() {
            if is_in_line[index] {
                continue;
            }
            let mut length = 1;
            while let Some(next) = step.follow(first, length).and_then(|next| self.index_of(next)) {
                is_in_line[next] = true;
                length += 1;
            }
            if length > 1 {
                lines.push((first, length));
            }
        }
        lines
    }

    /// Removes as many lines of `length` cells along `step` as there are, and returns the
    /// [corner](LineStep::corner) of each.
    pub fn take_lines(&mut self, step: LineStep, length: u16) -> Vec<OutlinePlace> {
        let mut corners = Vec::new();
        let mut taken = Vec::new();
        for (first, whole_length) in self.lines(step) {
            let usable = whole_length / length * length;
            let cells = Vec::from_iter((0..usable).filter_map(|steps| step.follow(first, steps)));
            corners.extend(cells.chunks(length.into()).map(|line| step.corner(line[0], length)));
            taken.extend(cells);
        }
        taken.sort_unstable();
        self.0.retain(|place| taken.binary_search(place).is_err());
        corners
    }

    /// Returns where `place` is among the cells, if it is one of them.
    fn index_of(&self, place: OutlinePlace) -> Option<usize> {
        self.0.binary_search(&place).ok()
    }
}

/// The difference between the neighbourhood of a cell and that of a cell above it.
pub struct RangeOutline {
    /// How many rows apart the two cells are. It is 2 for a checkerboard, and usually 1.
    pub rows_apart: usize,
    /// Whether the cell itself is taken into its neighbourhood, so as to leave no hole to outline.
    pub has_centre: bool,
    /// The number of cells in the neighbourhood.
    pub highest_count: u32,
    /// The cells that only the lower neighbourhood has, and then those that only the upper one has.
    /// They are equally many, and start in the same column.
    pub sides: [OutlineSide; 2],
}

impl RangeOutline {
    /// Returns the shortest outline of the neighbourhood of `rule`.
    pub fn of(rule: &RangeRule) -> Self {
        let range = i32::from(rule.range());
        let column =
            |dx| Vec::from_iter((-range..=range).rev().map(|dy| rule.has_neighbour(dx, dy)));
        let columns = Vec::from_iter((-range..=range).map(column));
        let entering_cells = |rows_apart: usize| -> usize {
            let in_column = |cells: &Vec<bool>| {
                let enters =
                    |&up: &usize| cells[up] && (up < rows_apart || !cells[up - rows_apart]);
                (0..cells.len()).filter(enters).count()
            };
            columns.iter().map(in_column).sum()
        };
        let rows_apart = if entering_cells(2) < entering_cells(1) { 2 } else { 1 };
        Self::between_rows(columns, rows_apart)
    }

    /// Returns the outline for cells that are `rows_apart`. `columns` says which cells of the
    /// square around a cell are its neighbours, from the bottom up.
    fn between_rows(mut columns: Vec<Vec<bool>>, rows_apart: usize) -> Self {
        let has =
            |cells: &[bool], up: Option<usize>| up.and_then(|up| cells.get(up)) == Some(&true);
        let range = columns.len() / 2;
        let middle = &mut columns[range];
        let has_centre =
            has(middle, Some(range + rows_apart)) || has(middle, range.checked_sub(rows_apart));
        middle[range] = has_centre;

        let mut sides = <[OutlineSide; 2]>::default();
        let mut highest_count = 0;
        for (right, cells) in columns.iter().enumerate() {
            for up in 0..cells.len() + rows_apart {
                let is_in_lower = has(cells, Some(up));
                let is_in_upper = has(cells, up.checked_sub(rows_apart));
                highest_count += u32::from(is_in_lower);
                if is_in_lower != is_in_upper {
                    let place = OutlinePlace { right: right as u16, up: up as u16 };
                    sides[usize::from(is_in_upper)].0.push(place);
                }
            }
        }
        Self { rows_apart, has_centre, highest_count, sides }
    }

    /// Returns the number of binary digits in a count.
    pub fn count_digits(&self) -> usize {
        digits_of(self.highest_count).into()
    }
}

/// Returns the number of binary digits in `number`.
pub fn digits_of(number: u32) -> u8 {
    (u32::BITS - number.leading_zeros()) as u8
}
