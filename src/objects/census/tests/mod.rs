//! Known objects go onto boards, and must come out of the census again.

mod phases;
mod surroundings;

use std::collections::BTreeMap;

use super::names::common_name;
use super::*;
use crate::cells::{Edge, Orientation, Point, Size};
use crate::objects::figure::Figure;
use crate::rule::{Rule, RuleTable};
use crate::store::Grid;
use crate::testing::samples::{self, Cells};
use crate::testing::{StopAfter, table_of};

const BLOCK: &str = "OO/OO";
const BLINKER: &str = "OOO";
const GLIDER: &str = ".O./..O/OOO";
const PENTADECATHLON: &str = "xp15_4r4z4r4";
const GLIDER_SHUTTLE: &str = "xp60_vtvz757zac4zzzy0vtvzy0757";
const PULSAR: &str = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";

/// Rows of `.` and `O`, with `/` between them.
fn drawn(picture: &str) -> Cells {
    let rows = (0..).zip(picture.split('/'));
    let row = |(y, row): (i64, &str)| -> Vec<_> {
        row.match_indices('O').map(|(x, _)| Point::new(x as i64, y)).collect()
    };
    rows.flat_map(row).collect()
}

/// The cells and the period that an apgcode stands for.
fn decoded(code: &str) -> (Cells, usize) {
    let (prefix, text) = code.split_once('_').unwrap();
    let mut cells = Cells::new();
    let mut x = 0;
    let mut top = 0;
    let mut digits = text.chars().map(|digit| i64::from(digit.to_digit(36).unwrap()));
    while let Some(digit) = digits.next() {
        cells.extend(
            (0..5).filter(|y| digit < 32 && digit >> y & 1 == 1).map(|y| Point::new(x, top + y)),
        );
        match digit {
            35 => (x, top) = (0, top + 5),
            34 => x += 4 + digits.next().unwrap(),
            _ => x += (digit - 30).max(1),
        }
    }
    (cells, if prefix.starts_with("xs") { 1 } else { prefix[2..].parse().unwrap() })
}

/// One generation, cell by cell.
fn stepped(cells: &Cells, rule: Rule) -> Cells {
    let around = |at: &Point| samples::every_cell(Rect::new(at.x - 1, at.y - 1, 3, 3));
    let near: Cells = cells.iter().flat_map(around).collect();
    let lives = |at: &Point| {
        let row = |dy| [-1, 0, 1].map(|dx| cells.contains(&Point::new(at.x + dx, at.y + dy)));
        rule.next_in([-1, 0, 1].map(row))
    };
    near.into_iter().filter(lives).collect()
}

fn moved(cells: &Cells, dx: i64, dy: i64) -> Cells {
    cells.iter().map(|at| Point::new(at.x + dx, at.y + dy)).collect()
}

/// Every phase in each of the eight orientations, all within 40 cells of 0,0.
fn variants(cells: Cells, period: usize, rule: Rule) -> Vec<Cells> {
    let phases = std::iter::successors(Some(cells), |phase| Some(stepped(phase, rule)));
    let turned = |phase: &Cells, way: u8| -> Cells {
        let flip = |value: i64, bit: u8| if way & bit == 0 { value } else { -value };
        let turn = |&Point { x, y }| if way & 4 == 0 { (x, y) } else { (y, x) };
        phase.iter().map(turn).map(|(x, y)| Point::new(flip(x, 1), flip(y, 2))).collect()
    };
    phases.take(period).flat_map(|phase| (0..8).map(move |way| turned(&phase, way))).collect()
}

fn census_on(grid: Grid, rule: Rule, cells: &Cells) -> Census {
    let context = Context::for_tests();
    let board = samples::board(grid, rule, cells, &context);
    let census = take_census(&board, board.view(), &context).unwrap();
    assert_eq!(census.cells.population(), cells.len() as u64);
    census
}

fn bounded(side: u64, edge: Edge) -> Grid {
    samples::grid(Rect::new(0, 0, side, side), Size::new(64, 50), edge)
}

fn plane() -> Grid {
    samples::grid(Rect::new(0, 0, 1, 1), Size::new(128, 128), Edge::Grow)
}

fn figure_of(cells: &Cells) -> Figure {
    Figure::from_cells(cells.iter().copied())
}

/// Two pentadecathlons that bounce a glider between them. Each `extra` adds 15 cells to the way,
/// and 120 generations to the period of 60.
fn relay(extra: i64) -> Cells {
    let reflector = drawn("..O....O../OO.OOOO.OO/..O....O..");
    let far = moved(&reflector, 25 + 15 * extra, 4 + 15 * extra);
    &(&reflector | &far) | &moved(&drawn("O../.OO/OO."), 16, 3)
}

fn census_of(cells: &Cells) -> Census {
    census_on(bounded(300, Edge::Torus), Rule::LIFE, cells)
}

fn counts(census: &Census) -> BTreeMap<&str, u64> {
    census.objects.iter().map(|object| (object.code.as_str(), object.count)).collect()
}

/// Puts every variant of an object on a corner where four blocks meet, on a torus and on the plane.
/// The first row and column of them lie across the torus's seams.
fn assert_always_one_object(code: &str, rule: Rule) {
    let (cells, period) = decoded(code);
    let variants = variants(cells, period, rule);
    let mut random = fastrand::Rng::with_seed(5);
    let across = variants.len().isqrt() + 1;
    let mut cells = Cells::new();
    for (index, variant) in variants.iter().enumerate() {
        let onto_corner = variant.iter().min_by_key(|at| (at.x + at.y, at.x)).unwrap();
        let [x, y] =
            [index % across, index / across].map(|place| place as i64 * 128 - random.i64(0..4));
        cells.extend(moved(variant, x - onto_corner.x, y - onto_corner.y));
    }
    let area = Rect::new(0, 0, across as u64 * 128, across as u64 * 128);
    for (edge, area) in [(Edge::Torus, area), (Edge::Grow, area.inflated(64))] {
        let census = census_on(samples::grid(area, Size::new(128, 128), edge), rule, &cells);
        assert_eq!(counts(&census), [(code, variants.len() as u64)].into(), "on a {edge} board");
        assert_eq!(census.cells.in_objects, cells.len() as u64, "{code}");
    }
}

#[test]
fn each_named_object_counts_once_in_every_phase_and_orientation_across_seams() {
    for (code, _) in names::NAMES {
        assert_always_one_object(code, Rule::LIFE);
    }
}

#[test]
fn other_rules_have_objects_of_their_own_but_no_names() {
    let two_by_two = "B36/S125".parse().unwrap();
    let seeds = "B2/S".parse().unwrap();
    assert_always_one_object("xs2_3", two_by_two);
    assert_always_one_object("xp2_12", seeds);
    assert_always_one_object("xq1_69", seeds);
    assert_eq!(common_name("xs4_33", "B36/S23".parse().unwrap()), None);
}

#[test]
fn objects_are_alike_only_in_the_rules_own_symmetries() {
    let census = |rule, pictures: &[&str]| {
        let placed = |(at, picture): (i64, &&str)| moved(&drawn(picture), at * 20, 9);
        census_on(bounded(300, Edge::Torus), rule, &(0..).zip(pictures).flat_map(placed).collect())
    };
    // On a hexagonal grid, rows, columns and one diagonal are alike. The other diagonal's cells do
    // not touch at all.
    let hexagonal = census("B/S01H".parse().unwrap(), &["OO", "O/O", "O./.O", ".O/O."]);
    assert_eq!(counts(&hexagonal), [("xs2_3", 3), ("xs1_1", 2)].into());
    // Only a cell with all but its south-east neighbour is born, which sets that diagonal apart.
    let is_crowd = |cells: usize| cells & 0b110_101_011 == 0b110_101_010;
    let one_axis =
        Rule::from(RuleTable::from_fn(|cells| cells & 0b000_010_000 != 0 || is_crowd(cells)));
    let one_axis = census(one_axis, &["OO", "O/O", "O./.O"]);
    assert_eq!(counts(&one_axis), [("xs2_3", 2), ("xs2_12", 1)].into());
    // Each cell takes the state of its western neighbour, so only top and bottom are alike.
    let eastward = census(RuleTable::from_fn(|cells| cells >> 5 & 1 == 1).into(), &["OO", "O/O"]);
    assert_eq!(counts(&eastward), [("xq1_11", 1), ("xq1_3", 1)].into());
    // Life, but for a crowd that no glider meets, and which has no symmetry.
    let lopsided =
        Rule::from(RuleTable::from_fn(|cells| RuleTable::LIFE.at(cells) || cells == 0b001_111_101));
    assert_eq!(census(lopsided, &[GLIDER, ".O./O../OOO"]).objects.len(), 2);
}

#[test]
fn every_kernel_steps_figures_and_padded_bitmaps_under_any_table() {
    let mut random = fastrand::Rng::with_seed(3);
    for (kernel, side) in
        Kernel::available().into_iter().flat_map(|it| [(it, 3), (it, 62), (it, 64), (it, 127)])
    {
        for rule in [Rule::LIFE, RuleTable::from_fn(|cells| cells != 0 && random.bool()).into()] {
            let rule_facts = RuleFacts::new(kernel, table_of(rule));
            let area = Rect::new(0, 0, side, side);
            let cells: Cells = samples::every_cell(area).filter(|_| random.bool()).collect();
            let next = stepped(&cells, rule);
            assert_eq!(figure_of(&cells).after(1, &rule_facts.stepper, None), figure_of(&next));

            let bitmap_of = |cells: &Cells| {
                let mut bitmap = padded_bitmap::PaddedBitmap::default();
                bitmap.clear_to(Size::new(side + 41, side));
                for at in cells.iter().filter(|at| (0..side as i64).contains(&at.y)) {
                    let index = bitmap.index_of(Point::new(at.x + 40, at.y));
                    bitmap.flip(index, 1 << ((at.x + 40) % 64));
                }
                bitmap
            };
            let mut stepped = padded_bitmap::PaddedBitmap::default();
            stepped.step_from(&bitmap_of(&cells), &rule_facts);
            assert_eq!(stepped.padded, bitmap_of(&next).padded);
        }
    }
}

#[test]
fn drawn_objects_get_their_published_codes() {
    let drawings = [
        (BLOCK, "xs4_33", "block"),
        (BLINKER, "xp2_7", "blinker"),
        (".OO./O..O/.OO.", "xs6_696", "beehive"),
        (GLIDER, "xq4_153", "glider"),
        ("OO../O.../...O/..OO", "xp2_318c", "beacon"),
        ("O..O./....O/O...O/.OOOO", "xq4_6frc", "lightweight spaceship"),
        ("..O....O../OO.OOOO.OO/..O....O..", "xp15_4r4z4r4", "pentadecathlon"),
    ];
    for (picture, code, name) in drawings {
        assert_eq!(counts(&census_of(&drawn(picture))), [(code, 1)].into());
        assert_eq!(common_name(code, RuleTable::LIFE), Some(name));
    }
}

#[test]
fn neighbours_that_do_not_need_each_other_count_separately() {
    let after = |picture, generations| {
        (0..generations).fold(drawn(picture), |cells, _| stepped(&cells, Rule::LIFE))
    };
    let pulsar_and_block = &decoded(PULSAR).0 | &moved(&drawn(BLOCK), 14, 12);
    let groups = [
        (drawn("OO.OO/OO.OO"), vec![("xs4_33", 2)]),
        (after("OOO/.O.", 10), vec![("xp2_7", 4)]),
        (after("OOOOOOO", 20), vec![("xs6_696", 4)]),
        (drawn("OO.OO/OO.OO//OO.OO/OO.OO"), vec![("xs4_33", 4)]),
        (&drawn(GLIDER) | &moved(&drawn(GLIDER), 5, 0), vec![("xq4_153", 2)]),
        (pulsar_and_block, vec![(PULSAR, 1), ("xs4_33", 1)]),
        // The table needs the nearer block, and not the other.
        (drawn("O..O/OOOO//..OO/..OO//..OO/..OO"), vec![("xs10_32qr", 1), ("xs4_33", 1)]),
    ];
    for (cells, expected) in groups {
        for variant in variants(cells, 4, Rule::LIFE) {
            assert_eq!(counts(&census_of(&variant)), expected.iter().copied().collect());
        }
    }
}

#[test]
fn an_oscillator_in_pieces_is_found_among_other_objects() {
    let (pentadecathlon, period) = decoded("xp15_4r4z4r4");
    let blocks =
        samples::every_cell(Rect::new(-3, -3, 7, 7)).filter(|at| at.x.abs().max(at.y.abs()) > 1);
    let blocks: Cells = blocks.flat_map(|at| moved(&drawn(BLOCK), at.x * 9, at.y * 9)).collect();
    for variant in variants(moved(&pentadecathlon, -1, -5), period, Rule::LIFE) {
        let census = census_of(&(&variant | &blocks));
        assert_eq!(counts(&census), [("xp15_4r4z4r4", 1), ("xs4_33", 40)].into());
    }
}

#[test]
fn what_has_not_settled_is_not_guessed() {
    // The first becomes a block in one generation; the last is a block with a spark beside it.
    for picture in ["OO/O.", ".OO/OO./.O.", "O", "OOOO", "OO.O/OO.."] {
        let cells = &drawn(picture) | &moved(&drawn(BLINKER), 9, 9);
        let census = census_of(&cells);
        assert_eq!(counts(&census), [("xp2_7", 1)].into(), "{picture}");
        assert_eq!(census.cells.unsettled, cells.len() as u64 - 3, "{picture}");
    }
}

#[test]
fn a_group_is_judged_up_to_the_size_limit_wherever_it_lies() {
    let row_of_blocks = |count: i64, x: i64| -> Cells {
        (0..count).flat_map(|block| moved(&drawn(BLOCK), x + 3 * block, 49)).collect()
    };
    let census = |count, x| census_on(plane(), Rule::LIFE, &row_of_blocks(count, x));
    for x in [-511, -300, -1, 17, 1919] {
        assert_eq!(counts(&census(171, x)), [("xs4_33", 171)].into());
        let too_large = CellCounts { too_large: 4 * 172, ..CellCounts::default() };
        assert_eq!(census(172, x).cells, too_large);
    }
    // Round a torus, it has no end at all.
    assert_eq!(census_of(&row_of_blocks(100, 0)).cells.too_large, 400);
}

#[test]
fn a_dead_edge_counts_for_what_it_does() {
    let at_edge = |picture| census_on(bounded(100, Edge::Dead), Rule::LIFE, &drawn(picture));
    assert_eq!(counts(&at_edge(BLOCK)), [("xs4_33", 1)].into());
    assert_eq!(counts(&at_edge("/.OOO")), [("xp2_7", 1)].into());
    // This blinker has no room to turn, and this table would give birth beyond the edge.
    assert_eq!(at_edge(".OOO").cells, CellCounts { unsettled: 3, ..CellCounts::default() });
    assert_eq!(
        at_edge(".OOOO/.O..O").cells,
        CellCounts { held_by_edge: 6, ..CellCounts::default() }
    );
}

#[test]
fn neither_blocks_nor_the_seam_nor_rectangles_change_the_census_of_a_soup() {
    let mut random = fastrand::Rng::with_seed(8);
    let context = Context::for_tests();
    let area = Rect::new(0, 0, 330, 330);
    let soup = samples::every_cell(Rect::new(70, 70, 190, 190)).filter(|_| random.u8(..9) == 0);
    let mut cells: Cells = soup.collect();
    for _ in 0..4 {
        cells = (0..15).fold(cells, |cells, _| stepped(&cells, Rule::LIFE));
        let whole =
            census_on(samples::grid(area, Size::new(384, 330), Edge::Torus), Rule::LIFE, &cells);
        assert!(whole.total() > 10 && whole.cells.unsettled > 0);
        let grid = samples::grid(area, Size::new(64, 37), Edge::Torus);
        assert_eq!(census_on(grid, Rule::LIFE, &moved(&cells, 161, -170)), whole);

        let board = samples::board(grid, Rule::LIFE, &cells, &context);
        let [left, right] = [Rect::new(-20, 0, 175, 330), Rect::new(155, 9, 155, 330)]
            .map(|half| take_census(&board, half, &context).unwrap());
        assert_eq!(left.total() + right.total(), whole.total());
        assert_eq!(left.cells.unsettled + right.cells.unsettled, whole.cells.unsettled);
    }
}

#[test]
fn a_catalogue_that_keeps_forgetting_counts_the_same() {
    let mut random = fastrand::Rng::with_seed(2);
    let context = Context::for_tests();
    let grid = bounded(300, Edge::Torus);
    let cells =
        samples::every_cell(Rect::new(0, 0, 290, 290)).filter(|_| random.u8(..14) == 0).collect();
    let board = samples::board(
        grid,
        Rule::LIFE,
        &stepped(&stepped(&cells, Rule::LIFE), Rule::LIFE),
        &context,
    );
    let [forgetful, roomy] = [0, 1 << 30].map(|memory| {
        let context = Context::with_exactly(memory, 1, context.shared_monitor());
        take_census(&board, board.view(), &context).unwrap()
    });
    assert!(roomy.objects.len() > 2);
    assert_eq!(forgetful, roomy);
}

#[test]
fn a_wide_object_is_in_just_one_of_the_rectangles_that_cut_it() {
    let context = Context::for_tests();
    let cells = moved(&relay(6), -50, -40);
    let board = samples::board(plane(), Rule::LIFE, &cells, &context);
    let quarters = Rect::new(-190, -190, 400, 400).pieces(Size::new(200, 200));
    let each: Vec<_> = quarters.map(|it| take_census(&board, it, &context).unwrap()).collect();
    assert_eq!(each.iter().map(Census::total).collect::<Vec<_>>(), [1, 0, 0, 0]);
    assert_eq!(each.iter().map(|it| it.cells.in_objects).sum::<u64>(), cells.len() as u64);
}

#[test]
fn a_long_still_life_is_found_by_the_code_that_it_gets() {
    let context = Context::for_tests();
    let barge = (0..511).flat_map(|n| [Point::new(n - 299, n - 200), Point::new(n - 300, n - 199)]);
    let board = samples::board(plane(), Rule::LIFE, &barge.collect(), &context);
    let code = &take_census(&board, board.view(), &context).unwrap().objects[0].code;
    assert!(code.starts_with("xs1022_") && code.contains("zyzyz"), "{code}");
    let found = find_objects(&board, board.view(), code, 9, &context).unwrap();
    assert_eq!(found.places, [Rect::new(-300, -200, 512, 512)]);
}

#[test]
fn a_crowd_of_ships_is_counted_in_smaller_regions() {
    let places = samples::every_cell(Rect::new(0, 0, 110, 110));
    let cells = places.flat_map(|at| moved(&drawn(GLIDER), at.x * 7, at.y * 7)).collect();
    assert_eq!(counts(&census_on(plane(), Rule::LIFE, &cells)), [("xq4_153", 110 * 110)].into());
}

#[test]
fn a_request_to_stop_is_noticed_within_a_region() {
    let board = samples::board(plane(), Rule::LIFE, &relay(9), &Context::for_tests());
    // The walk over so few blocks asks three times.
    let context = Context::with_exactly(16 << 20, 1, StopAfter::questions(10));
    assert!(take_census(&board, board.view(), &context).unwrap_err().is_cancelled());
}

#[test]
fn a_search_that_outgrows_its_memory_says_so() {
    let cells = (0..9).flat_map(|n| moved(&drawn(BLOCK), n * 5, 0)).collect();
    let board = samples::board(plane(), Rule::LIFE, &cells, &Context::for_tests());
    let context = Context::with_exactly(768, 1, Context::for_tests().shared_monitor());
    let find = |limit| find_objects(&board, board.view(), "block", limit, &context);
    assert_eq!(find(8).unwrap().places.len(), 8);
    assert!(find(9).unwrap_err().to_string().contains("holds the places of 8"));
}

#[test]
fn hexagonal_ash_has_one_census_in_all_twelve_orientations() {
    let rule = "B2/S34H".parse().unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    let soup = samples::every_cell(Rect::new(-30, -30, 60, 60)).filter(|_| random.bool());
    let mut ash: Cells = soup.collect();
    for _ in 0..150 {
        ash = stepped(&ash, rule);
    }
    let expected = census_on(plane(), rule, &ash);
    assert!(expected.objects.len() >= 3, "{expected:?}");
    for _ in 0..6 {
        ash = ash.iter().map(|cell| Point::new(cell.x - cell.y, cell.x)).collect();
        let mirrored = ash.iter().map(|cell| Point::new(cell.y, cell.x)).collect();
        assert_eq!(counts(&census_on(plane(), rule, &ash)), counts(&expected));
        assert_eq!(counts(&census_on(plane(), rule, &mirrored)), counts(&expected));
    }
}
