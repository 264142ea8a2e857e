//! What repeats has one census, whichever generation it is taken in.

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::context::Silent;

/// Oscillators whose periods divide [`COMMON_PERIOD`]. Most have sparks, which can touch without
/// harm.
const OSCILLATORS: [&str; 8] = [
    PENTADECATHLON,
    "xp8_gk2gb3z11",
    "xp8_g3jgz1ut",
    "xp6_ccb7w66z066",
    "xp4_37bkic",
    "xp30_w33z8kqrqk8zzzx33",
    "xp2_7",
    "xs4_33",
];
const SHIPS: [&str; 3] = ["xq4_6frc", "xq4_27dee6", "xq4_27deee6"];
const COMMON_PERIOD: usize = 120;

/// Any phase of one of `codes`, turned any way, near 0,0.
fn any_of(codes: &[&str], random: &mut Rng, rule_facts: &RuleFacts) -> Figure {
    let (cells, period) = decoded(random.choice(codes).unwrap());
    let way = Orientation::all().nth(random.usize(..8)).unwrap();
    let turned = cells.into_iter().map(|cell| way.apply(cell)).collect();
    let mut figure = figure_of(&turned).after(random.usize(..period), &rule_facts.stepper, None);
    figure.corner = Point::new(random.i64(0..16), random.i64(0..16));
    figure
}

/// Two or three objects that repeat together, and that do or do not change each other on the way.
fn neighbours(codes: &[&str], interact: bool, random: &mut Rng, rule_facts: &RuleFacts) -> Figure {
    loop {
        let parts: Vec<_> =
            (0..random.u8(2..=3)).map(|_| any_of(codes, random, rule_facts)).collect();
        let mut whole = Figure::default();
        parts.iter().for_each(|part| whole.add(part));
        if whole.population() < parts.iter().map(Figure::population).sum::<u64>() {
            continue;
        }
        let cycle = effort::repeat_of(&whole, effort::RepeatEffort::Quick, rule_facts, None);
        if cycle.is_none_or(|cycle| !COMMON_PERIOD.is_multiple_of(cycle.period)) {
            continue;
        }
        let populations = |figure: &Figure| -> u64 {
            let phases = std::iter::successors(Some(figure.clone()), |it| {
                Some(it.after(1, &rule_facts.stepper, None))
            });
            phases.take(COMMON_PERIOD).map(|phase| phase.population()).sum()
        };
        if (populations(&whole) != parts.iter().map(populations).sum::<u64>()) == interact {
            return whole;
        }
    }
}

/// Takes the census in each generation, under changing budgets, and gives the one result.
fn constant_census(mut all: Figure, generations: usize, grid: Grid) -> Census {
    let rule_facts = RuleFacts::new(Kernel::usual(), RuleTable::LIFE);
    let contexts = [(0, 1), (16 << 20, 4), (1 << 30, 3)]
        .map(|(memory, threads)| Context::with_exactly(memory, threads, Arc::new(Silent)));
    let mut first = None;
    for (generation, context) in (0..generations).zip(contexts.iter().cycle()) {
        let board = samples::board(grid, Rule::LIFE, &all.cells().collect(), &contexts[1]);
        let census = take_census(&board, board.view(), context).unwrap();
        assert_eq!(census.cells.in_objects, all.population(), "generation {generation}");
        let first = first.get_or_insert_with(|| census.clone());
        assert_eq!(counts(&census), counts(first), "generation {generation}");
        all.step(&rule_facts.stepper, None);
    }
    first.unwrap()
}

#[test]
fn random_neighbours_have_one_census_in_every_phase() {
    let mut random = Rng::with_seed(17);
    let rule_facts = RuleFacts::new(Kernel::usual(), RuleTable::LIFE);
    let mut all = Figure::default();
    for place in 0..16 {
        let mut figure = neighbours(&OSCILLATORS, place % 2 == 0, &mut random, &rule_facts);
        figure.corner = Point::new(place % 4 * 64 - 140, place / 4 * 64 - 140);
        all.add(&figure);
    }
    let census = constant_census(all, COMMON_PERIOD, bounded(300, Edge::Torus));
    let unnamed = census.objects.iter().filter(|object| object.name.is_none());
    assert!(unnamed.count() >= 6 && census.total() > 16, "{census:?}");
}

#[test]
fn ships_in_company_have_one_census_in_every_phase() {
    let mut random = Rng::with_seed(4);
    let rule_facts = RuleFacts::new(Kernel::usual(), RuleTable::LIFE);
    let mut all = Figure::default();
    for place in 0..12 {
        let mut figure = neighbours(&SHIPS, place % 2 == 0, &mut random, &rule_facts);
        figure.corner = Point::new(place * 60 - 350, place * 60 - 350);
        all.add(&figure);
    }
    constant_census(all, 8, plane());
}

#[test]
fn real_ash_has_one_census_in_every_phase() {
    let mut random = Rng::with_seed(1);
    let rule_facts = RuleFacts::new(Kernel::usual(), RuleTable::LIFE);
    let area = Rect::new(0, 0, 256, 256);
    let soup = samples::every_cell(area).filter(|_| random.u8(..8) < 3).collect();
    let mut ash = figure_of(&soup).after(8000, &rule_facts.stepper, Some(area));
    // Whatever the walls held up falls over, and a few gliders leave.
    ash = ash.after(3000, &rule_facts.stepper, None);
    assert!(constant_census(ash, 12, plane()).total() > 300);
}

#[test]
fn a_glider_between_reflectors_is_part_of_one_oscillator() {
    let census = constant_census(figure_of(&relay(0)), 60, bounded(300, Edge::Torus));
    assert_eq!(counts(&census), [(GLIDER_SHUTTLE, 1)].into());
}

#[test]
fn a_wide_oscillator_is_one_object_across_regions_and_seams() {
    let rule_facts = RuleFacts::new(Kernel::usual(), RuleTable::LIFE);
    let torus = samples::grid(Rect::new(0, 0, 700, 600), Size::new(128, 128), Edge::Torus);
    let mut codes = std::collections::BTreeSet::new();
    for (generation, grid) in [(0, plane()), (700, torus), (1501, plane())] {
        let mut figure = figure_of(&relay(14)).after(generation, &rule_facts.stepper, None);
        figure.corner = Point::new(-120, -100);
        let census = constant_census(figure, 1, grid);
        assert_eq!(census.total(), 1);
        codes.insert(census.objects[0].code.clone());
    }
    assert!(codes.len() == 1 && codes.iter().all(|code| code.starts_with("xp1740_")), "{codes:?}");
}
