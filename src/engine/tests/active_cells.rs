//! The number and the bounds of the active cells against the reference stepper, with and without
//! the other measures.

use std::num::NonZeroU64;
use std::sync::Arc;

use fastrand::Rng;

use super::ash_and_spaceships;
use super::case::{Way, advance, bounded_edge, reach, small_block};
use crate::cells::{Edge, Rect, Size};
use crate::context::Silent;
use crate::engine::{Clock, Measures, Observer, Request, Sample, run};
use crate::error::Result;
use crate::rule::Rule;
use crate::store::{Destination, PERIOD};
use crate::testing::{Matrix, random_rule};

/// A generation, the number of its active cells, and the rectangle around them.
type ActiveRow = (u64, u64, Rect);

/// An observer that keeps the active cells of each sample.
struct ActiveRows {
    measures: Measures,
    rows: Vec<ActiveRow>,
}

impl Observer for ActiveRows {
    fn measures(&self) -> Option<Measures> {
        Some(self.measures.clone())
    }

    fn on_sample(&mut self, sample: &Sample) -> Result<()> {
        self.rows.push((sample.generation, sample.active, sample.active_bbox.unwrap_or_default()));
        Ok(())
    }
}

/// Returns the active cells of generations 0 to `generations`, measured cell by cell.
fn reference_rows(start: &Matrix, rule: Rule, edge: Edge, generations: u64) -> Vec<ActiveRow> {
    let area = reach(start, edge.into(), generations + PERIOD);
    let mut states = vec![start.within(area)];
    for _ in 0..generations + PERIOD {
        let mut next = states[states.len() - 1].clone();
        advance(&mut next, rule, edge.into());
        states.push(next);
    }
    let row = |generation: u64| {
        let now = &states[generation as usize];
        let later = &states[(generation + PERIOD) as usize];
        let mut count = 0;
        let mut bounds = Rect::default();
        for (y, (now, later)) in (area.y..).zip(now.0.iter().zip(&later.0)) {
            for (x, _) in (area.x..).zip(now.iter().zip(later)).filter(|(_, (a, b))| a != b) {
                count += 1;
                bounds = bounds.union(Rect::new(x, y, 1, 1));
            }
        }
        (generation, count, bounds)
    };
    (0..=generations).map(row).collect()
}

/// Steps `start` in several random ways, and compares the active cells with the reference's.
fn check(start: &Matrix, rule: Rule, edge: Edge, block: Size, generations: u64, random: &mut Rng) {
    let expected = reference_rows(start, rule, edge, generations);
    for _ in 0..4 {
        let way = Way::random(random);
        let every = NonZeroU64::new(random.choice([1, 1, 1, 5, 31]).unwrap()).unwrap();
        let population = random.u8(..3) == 0;
        let measures = Measures {
            population,
            flips: population && random.bool(),
            bounds: population && random.bool(),
            active: true,
            active_bounds: true,
            ..Measures::population(every)
        };
        let mut found = ActiveRows { measures: measures.clone(), rows: Vec::new() };
        let Way { engine, kernel, depth, band_rows, commit_every, .. } = way;
        let request = Request {
            engine,
            kernel,
            depth,
            band_rows,
            commit_every,
            observers: vec![&mut found],
            clock: Clock::fake(),
            ..Request::to(generations).unwrap()
        };
        let mut board = start.to_board(Destination::Scratch, rule, edge, block).unwrap();
        let context = way.context(&board, Arc::new(Silent));
        run(&mut board, request, &context).unwrap();
        let expected: Vec<_> = expected.iter().copied().step_by(every.get() as usize).collect();
        assert_eq!(
            found.rows, expected,
            "{rule} {edge:?}, blocks of {block}, {measures:?} {way:?}"
        );
    }
}

#[test]
fn active_cells_of_soups_match_the_reference() {
    let mut random = Rng::with_seed(11);
    for (width, height) in [(1, 1), (5, 70), (97, 61), (256, 128), (330, 45)] {
        let start = Matrix::random(Size::new(width, height), 0.35, &mut random);
        for rule in [Rule::LIFE, random_rule(&mut random)] {
            let edge = bounded_edge(&mut random);
            let block = if random.bool() { Size::new(320, 128) } else { small_block(&mut random) };
            check(&start, rule, edge, block, random.u64(40..70), &mut random);
        }
    }
}

#[test]
fn active_cells_of_scattered_life_match_the_reference() {
    let mut random = Rng::with_seed(12);
    for edge in [Edge::Dead, Edge::Torus, Edge::Grow] {
        // Seeds spreads at the speed of light, which leaves no slack in any margin.
        for (rule, generations) in [("B3/S23", 96), ("B36/S23", 85), ("B2/S", 36)] {
            let start = ash_and_spaceships(Size::new(random.u64(90..140), 75), &mut random);
            let block = small_block(&mut random);
            check(&start, rule.parse().unwrap(), edge, block, generations, &mut random);
        }
    }
}
