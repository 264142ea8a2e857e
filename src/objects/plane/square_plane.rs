//! [`SquarePlane`], the infinite plane as squares of 16 by 16 cells that appear as life spreads.

use std::collections::HashMap;

use super::cell_set::{BLANK, CellSet, difference, places_over, square_from, words_of};
use super::journal::Journal;
use crate::cells::{Bitmap, Point};
use crate::kernel::{self, CellStepper, SWEEP, Square, SquareNeighbours, SquareSweep};
use crate::objects::figure::ShapeHashing;

/// The plane is full once it has this many squares. None is ever freed, so a ship leaves a trail.
const MOST_SQUARES: usize = 26_000;
/// A plane that has had more squares than this gives its memory back when it is cleared.
const MOST_SQUARES_TO_REUSE: usize = 1500;
/// The number of a square that is always blank, and that stands in for every missing neighbour.
const NOWHERE: u32 = 0;
/// The position of a square itself among its [`SquareNeighbours`].
const CENTRE: usize = 4;
/// The cells of four rows that are within a sweep's reach of the square on the left.
const LEFT_COLUMNS: u64 = 0x003F_003F_003F_003F;
/// The cells of four rows that are within a sweep's reach of the square on the right.
const RIGHT_COLUMNS: u64 = LEFT_COLUMNS << 10;

/// The cells of the infinite plane, which a sweep steps only where they may change.
///
/// A change travels one cell in a generation. So if a sweep has changed nothing within six cells of
/// a square, the next sweep will not change that square. All others are *active*.
///
/// Each square has a *number*, which is its position in the lists here.
pub struct SquarePlane {
    squares: Vec<Square>,
    /// For each square, those around it. A neighbour that has never had a live cell may be given as
    /// [`NOWHERE`].
    neighbours: Vec<SquareNeighbours>,
    /// The column and row of each square, among the squares.
    places: Vec<Point>,
    /// For each square, whether it has had a live cell. All of its neighbours then exist.
    has_lived: Vec<bool>,
    /// For each square, whether it has been put in `active`, while that list is being made.
    is_listed: Vec<bool>,
    /// The number of the square at each place.
    numbers: HashMap<Point, u32, ShapeHashing>,
    /// The numbers of the squares that the next sweep steps.
    active: Vec<u32>,
    /// Room for a sweep's changes, until they go to the journal.
    changes: Vec<(u32, Square)>,
    /// What the active squares have become, until that is written back.
    results: Vec<Square>,
    buffers: Box<SquareSweep>,
    journal: Journal,
}

impl SquarePlane {
    /// Makes an empty plane.
    pub fn new() -> Self {
        Self {
            squares: vec![BLANK],
            neighbours: vec![[NOWHERE; _]],
            places: vec![Point::default()],
            has_lived: vec![false],
            is_listed: vec![false],
            numbers: HashMap::default(),
            active: Vec::new(),
            changes: Vec::new(),
            results: Vec::new(),
            buffers: SquareSweep::new(),
            journal: Journal::default(),
        }
    }

    /// Makes the plane empty again, at generation 0.
    pub fn clear(&mut self) {
        if self.squares.len() > MOST_SQUARES_TO_REUSE {
            *self = Self::new();
            return;
        }
        self.squares.truncate(1);
        self.neighbours.truncate(1);
        self.places.truncate(1);
        self.has_lived.truncate(1);
        self.is_listed.truncate(1);
        self.numbers.clear();
        self.active.clear();
        self.journal.clear();
    }

    /// Puts `cells` on an empty plane, with their top-left at 0,0.
    pub fn load(&mut self, cells: &Bitmap) {
        for place in places_over(cells.area()) {
            let square = square_from(place, |at| cells.word_at(at));
            if square != BLANK {
                let number = self.number_at(place);
                self.squares[number as usize] = square;
                self.surround(number);
            }
        }
        self.active.extend(1..self.squares.len() as u32);
    }

    /// Returns whether the plane has as many squares as it may have.
    pub fn is_full(&self) -> bool {
        self.squares.len() >= MOST_SQUARES
    }

    /// Returns the number of squares that the next sweep will step.
    pub fn active_squares(&self) -> usize {
        self.active.len()
    }

    /// Returns the record of the latest sweeps.
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Lists the cells that `sweep` flipped, as squares with their places. Returns `None` if the
    /// journal has forgotten that sweep.
    pub fn flips_in(&self, sweep: u64) -> Option<impl Iterator<Item = (Point, &Square)>> {
        let changes = self.journal.changes_in(sweep)?.iter();
        Some(changes.map(|(number, flips)| (self.places[*number as usize], flips)))
    }

    /// Copies out all of the live cells.
    pub fn live_cells(&self) -> CellSet {
        let squares = self.places.iter().copied().zip(&self.squares);
        let mut cells = CellSet::default();
        cells.flip_squares(squares.filter(|&(_, square)| *square != BLANK));
        cells
    }

    /// Counts the cells that will be alive after `generations`, which are fewer than a sweep.
    pub fn population_after(&mut self, generations: usize, stepper: &CellStepper) -> u64 {
        let Self { squares, neighbours, results, buffers, .. } = self;
        // Part of a sweep changes oscillators too, so every square is stepped.
        let all: Vec<u32> = (1..squares.len() as u32).collect();
        buffers.step(stepper, squares, neighbours, &all, generations, results);
        results.iter().flat_map(words_of).map(|word| u64::from(word.count_ones())).sum()
    }

    /// Advances the plane by six generations, and records the changes in the journal.
    pub fn sweep(&mut self, stepper: &CellStepper) {
        let Self { squares, neighbours, active, results, buffers, .. } = self;
        buffers.step(stepper, squares, neighbours, active, SWEEP, results);
        kernel::accelerated(
            #[inline(always)]
            || self.write_back(),
        );
    }

    /// Stores the results of a sweep, and lists the squares that are active for the next one.
    ///
    /// Which squares change, and which neighbours they wake, is too random for a CPU to predict. So
    /// each list here is made with no branch: an item is always written, and kept only if it
    /// counts.
    #[inline(always)]
    fn write_back(&mut self) {
        let mut changes = std::mem::take(&mut self.changes);
        if changes.len() < self.active.len() {
            changes.resize(self.active.len(), (NOWHERE, BLANK));
        }
        let mut changed = 0;
        for (&number, result) in self.active.iter().zip(&self.results) {
            let square = &mut self.squares[number as usize];
            let flips = difference(square, result);
            *square = *result;
            changes[changed] = (number, flips);
            changed += usize::from(flips != BLANK);
        }

        // There is room for every square to wake all those around it.
        self.active.resize(9 * changed, NOWHERE);
        let mut listed = 0;
        let mut flip_count = 0;
        for (number, flips) in &changes[..changed] {
            if !self.has_lived[*number as usize] {
                self.surround(*number);
            }
            let words = words_of(flips);
            flip_count += words.iter().map(|word| word.count_ones()).sum::<u32>();
            let top_rows = words[0] | words[1] << 32;
            let all_rows = words[0] | words[1] | words[2] | words[3];
            let bottom_rows = words[3] | words[2] >> 32;
            let around = &self.neighbours[*number as usize];
            let active = &mut self.active[..];
            for (row, rows) in [top_rows, all_rows, bottom_rows].into_iter().enumerate() {
                for (side, columns) in [LEFT_COLUMNS, u64::MAX, RIGHT_COLUMNS].iter().enumerate() {
                    active[listed] = around[3 * row + side];
                    listed += usize::from(rows & columns != 0);
                }
            }
        }
        self.journal.add_sweep(&changes[..changed], flip_count);
        self.changes = changes;

        // A square may have been woken from several sides.
        let (active, is_listed) = (&mut self.active[..listed], &mut self.is_listed[..]);
        let mut distinct = 0;
        for index in 0..listed {
            let number = active[index];
            active[distinct] = number;
            distinct += usize::from(!std::mem::replace(&mut is_listed[number as usize], true));
        }
        self.active.truncate(distinct);
        for &number in &self.active {
            is_listed[number as usize] = false;
        }
    }

    /// Links a square that has just had its first live cell with its neighbours, and makes those
    /// that are missing.
    #[inline(never)]
    fn surround(&mut self, number: u32) {
        self.has_lived[number as usize] = true;
        let Point { x, y } = self.places[number as usize];
        for position in 0..9 {
            if self.neighbours[number as usize][position] == NOWHERE {
                let place = Point::new(x + position as i64 % 3 - 1, y + position as i64 / 3 - 1);
                let neighbour = self.number_at(place);
                self.neighbours[number as usize][position] = neighbour;
                self.neighbours[neighbour as usize][8 - position] = number;
            }
        }
    }

    /// Returns the number of the square at `place`, and makes a blank one if there is none.
    fn number_at(&mut self, place: Point) -> u32 {
        *self.numbers.entry(place).or_insert_with(|| {
            let number = self.squares.len() as u32;
            let mut neighbours = [NOWHERE; _];
            neighbours[CENTRE] = number;
            self.squares.push(BLANK);
            self.neighbours.push(neighbours);
            self.places.push(place);
            self.has_lived.push(false);
            self.is_listed.push(false);
            number
        })
    }
}
