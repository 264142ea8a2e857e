//! Tests the kernel for Larger than Life and HROT against the reference stepper.

use fastrand::Rng;

use super::RangeKernel;
use crate::cells::{Bitmap, Point, Rect, Size};
use crate::kernel::state_cases::{TileCase, check_on_every_kernel};
use crate::kernel::tests::kernels;
use crate::kernel::{CountedArea, Kernel, Placed, StateKernel, StateWindow};
use crate::rule::{Family, Rule};
use crate::testing::rules::{random_b0_range_rule, random_range_rule};

/// What follows `N` in each neighbourhood that has a name.
const SHAPES: &str = "MNC2BD+X*#HA3";

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

/// Returns a window that has a few valid cells left after two generations of `rule`.
fn small_case(rule: Rule, has_walls: bool, random: &mut Rng) -> TileCase {
    let margin = 2 * u64::from(rule.range());
    let size = Size::new(2 * margin + random.u64(9..30), 2 * margin + random.u64(1..8));
    let walls = Rect::new(margin as i64 - 1, margin as i64 - 2, 9, 3 + random.u64(..3));
    TileCase::new(rule, size, has_walls.then_some(walls), 2, random)
}

/// Returns the rule whose lists have every other count, so that a count which is out by one shows.
fn parity_rule(range: u16, states: u16, shape: &str) -> Rule {
    let neighbours = offsets_of(range, shape).len();
    let from = |first| Vec::from_iter((first..=neighbours).step_by(2).map(|n| n.to_string()));
    format!("R{range},C{states},S{},B{},N{shape}", from(0).join(","), from(1).join(","))
        .parse()
        .unwrap()
}

/// Lists the neighbours in the neighbourhood that `shape` names.
fn offsets_of(range: u16, shape: &str) -> Vec<(i32, i32)> {
    let rule: Rule = format!("R{range},C2,S,B,N{shape}").parse().unwrap();
    let Family::Range(rule) = rule.family() else { unreachable!("the range is above 1") };
    rule.offsets().collect()
}

#[test]
fn every_named_neighbourhood_agrees_with_the_reference() {
    let mut random = Rng::with_seed(1);
    for shape in SHAPES.chars() {
        for (range, states) in [(2, 3), (7, 2)] {
            let rule = parity_rule(range, states, &shape.to_string());
            check_on_every_kernel(&[small_case(rule, false, &mut random)], &mut random);
        }
    }
}

#[test]
fn lopsided_masks_agree_with_the_reference() {
    let mut random = Rng::with_seed(2);
    // These are one corner, the other, the right column, the top row, a ring, and no cell.
    for mask in ["800000", "000001", "084421", "f80000", "fc663f", "000000"] {
        let rule = parity_rule(2, 2, &format!("@{mask}"));
        check_on_every_kernel(&[small_case(rule, false, &mut random)], &mut random);
    }
}

#[test]
fn random_rules_agree_with_the_reference() {
    let mut random = Rng::with_seed(3);
    for index in 0..40 {
        let rule = match index % 8 {
            0 => random_b0_range_rule(&mut random, 4),
            1 => random_b0_range_rule(&mut random, 4).relative(),
            _ => random_range_rule(&mut random, 8),
        };
        let cases = [false, true].map(|has_walls| small_case(rule, has_walls, &mut random));
        check_on_every_kernel(&cases, &mut random);
    }
}

#[test]
fn windows_of_any_shape_agree_with_the_reference() {
    let mut random = Rng::with_seed(4);
    // The rule of range 1 is simplified, and so goes to the kernel for Generations.
    for rule in [BOSCO, "R5,C4,S9-20,B12-18,NB", "R1,C3,M1,S2..4,B2..3,NM"] {
        let rule: Rule = rule.parse().unwrap();
        let cases = [
            // The new cells exactly fill the widest vector, and then need one more.
            TileCase::new(rule, Size::new(522, 12), None, 1, &mut random),
            TileCase::new(
                rule,
                Size::new(523, 21),
                Some(Rect::new(-5, 9, 516, 90)),
                2,
                &mut random,
            ),
            // The rows are whole bytes, and are loaded and unloaded by vectors.
            TileCase::new(rule, Size::new(608, 13), None, 1, &mut random),
            // The rings go round several times.
            TileCase::new(rule, Size::new(40, 110), Some(Rect::new(8, -9, 21, 99)), 3, &mut random),
            TileCase::new(rule, Size::new(14, 11), None, 1, &mut random),
        ];
        check_on_every_kernel(&cases, &mut random);
    }
}

/// The reference would take too long at these ranges. So the rule lists just the counts that some
/// cells have, and all of those cells must come out alive.
#[test]
fn long_ranges_count_exactly() {
    let mut random = Rng::with_seed(5);
    let every_shape = SHAPES.chars().map(|shape| (shape, 70));
    for (shape, range) in every_shape.chain([('M', 31), ('M', 32), ('B', 31), ('M', 500)]) {
        let core = Rect::new(range.into(), range.into(), 2, 2);
        let size = core.inflated(range.into()).size();
        let mut cells = Bitmap::new(size);
        for y in 0..size.height as usize {
            // Three cells in four are alive, which reaches the counts' top digit.
            cells.row_mut(y).fill_with(|| random.u8(..) | random.u8(..));
        }
        let offsets = offsets_of(range, &shape.to_string());
        let count_at = |(x, y): (i32, i32)| {
            let place = |offset: i32| (i32::from(range) + offset) as usize;
            let live = offsets.iter().filter(|&(dx, dy)| cells.get(place(x + dx), place(y + dy)));
            live.count().to_string()
        };
        let counts = [(0, 0), (1, 0), (0, 1), (1, 1)].map(count_at).join(",");
        let rule = format!("R{range},C2,S{counts},B{counts},N{shape}").parse().unwrap();

        let pieces = vec![Placed { cells: cells.excerpt(cells.area()), at: Point::default() }];
        let window = StateWindow { size, walls: None, planes: vec![pieces], copies: Vec::new() };
        let prepared = RangeKernel::new(Kernel::usual(), rule);
        for kernel in kernels() {
            let mut tile = RangeKernel { kernel, ..prepared.clone() }.tile();
            tile.load(&window);
            let counts = tile.step(0, Some(CountedArea { area: core, flips: false }));
            assert_eq!(counts.population, 4, "{rule} with {}", kernel.name());
        }
    }
}

#[test]
fn straight_outlines_take_few_additions_and_little_memory_at_the_longest_range() {
    for shape in "NB*".chars() {
        let rule = format!("R500,C2,S,B1,N{shape}").parse().unwrap();
        let prepared = RangeKernel::new(Kernel::usual(), rule);
        let additions = prepared.plan.additions.len();
        assert!(additions < 50, "{rule} takes {additions} additions");
        let bytes = prepared.tile_bytes(Size::new(960 + 2 * 504, 1024 + 2 * 500));
        assert!(bytes < 8 << 20, "{rule} takes {bytes} bytes");
    }
}
