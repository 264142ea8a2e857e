//! What lies around an object may hide it, but only from close by, and never has it counted twice.

use super::cluster::Setting;
use super::lookahead::Lookahead;
use super::padded_bitmap::WindowBitmaps;
use super::*;

/// A shuttle of period 130, which makes still lifes and takes them away again.
const SHUTTLE: &str = "xp130_y133y9ggyd33z33x6952y6322oo488oy6756x33zwml2yc1mkkk2ya2lmzw121g8gy92dcg\
                       89cy6ggg121z33x1221y6355yc321x33zy133ys33";
/// Three cells that are a block from the next generation on.
const PRE_BLOCK: &str = "OO/O.";

fn tiled(cells: &Cells, columns: u64, rows: u64, pitch: i64) -> Cells {
    let places = samples::every_cell(Rect::new(0, 0, columns, rows));
    places.flat_map(|at| moved(cells, at.x * pitch, at.y * pitch)).collect()
}

fn after(cells: &Cells, generations: usize) -> Cells {
    let rule_facts = RuleFacts::new(Kernel::usual(), RuleTable::LIFE);
    figure_of(cells).after(generations, &rule_facts.stepper, None).cells().collect()
}

/// Returns enough debris to pass for an active soup, within 48 cells of 0,0.
fn debris() -> Cells {
    tiled(&drawn(PRE_BLOCK), 6, 6, 8)
}

/// Returns enough active groups to crowd a region, in 770 by 770 cells.
fn crowd() -> Cells {
    tiled(&drawn(PRE_BLOCK), 110, 110, 7)
}

/// Counts the whole relays in a census, and then the pentadecathlons and the gliders, which are a
/// relay's parts. Blocks are left out.
fn relays_and_parts(census: &Census) -> [u64; 3] {
    let count = |code| counts(census).get(code).copied().unwrap_or(0);
    let parts = [count(PENTADECATHLON), count("xq4_153")];
    [census.total() - count("xs4_33") - parts[0] - parts[1], parts[0], parts[1]]
}

#[test]
fn passing_still_lifes_do_not_add_up_to_a_soup() {
    for generation in [0, 1, 20, 41, 70] {
        let cells = tiled(&after(&decoded(SHUTTLE).0, generation), 12, 2, 105);
        let census = census_on(plane(), Rule::LIFE, &moved(&cells, -600, -30));
        assert_eq!(counts(&census), [(SHUTTLE, 24)].into(), "generation {generation}");
    }
}

#[test]
fn a_soup_far_away_hides_nothing() {
    // The second is across two regions, of which only one sees the debris.
    for (generation, x, distance) in [(0, 100, 400), (1, -20, 1400)] {
        let shuttle = moved(&after(&decoded(SHUTTLE).0, generation), x, 100);
        let census = census_on(plane(), Rule::LIFE, &(&shuttle | &moved(&debris(), distance, 99)));
        assert_eq!(counts(&census), [(SHUTTLE, 1)].into());
    }
}

#[test]
fn what_only_one_of_two_regions_finds_is_counted_as_its_parts() {
    let context = Context::for_tests();
    let torus = samples::grid(Rect::new(0, 0, 5000, 1500), Size::new(256, 256), Edge::Torus);
    let ash = tiled(&drawn(BLOCK), 40, 10, 8);
    let relay = &moved(&relay(4), -40, 200) | &moved(&ash, -160, 110);
    // In ash, debris anywhere in a region's window shows a soup.
    for (grid, x) in [(plane(), 0), (torus, 0), (torus, 1920)] {
        for (distance, expected) in
            [(None, [1, 0, 0]), (Some(900), [0, 2, 1]), (Some(-900), [0, 2, 1])]
        {
            let far = distance.map_or(Cells::new(), |it| moved(&debris(), it, 200));
            let board = samples::board(grid, Rule::LIFE, &moved(&(&relay | &far), x, 0), &context);
            for area in [board.view(), Rect::new(x - 300, 0, 600, 600)] {
                let census = take_census(&board, area, &context).unwrap();
                assert_eq!(relays_and_parts(&census), expected, "{x} {distance:?} {area:?}");
            }
        }
    }
}

#[test]
fn a_crowded_region_agrees_with_its_neighbour() {
    // The first is small enough for any region, and the second only for one that has room.
    let relays = &moved(&relay(0), -20, 20) | &moved(&relay(18), -150, 100);
    let blocks = moved(&tiled(&drawn(BLOCK), 170, 1, 3), -250, 500);
    for x in [600, -1400] {
        let cells = &(&relays | &blocks) | &moved(&crowd(), x, 600);
        let census = census_on(plane(), Rule::LIFE, &cells);
        assert_eq!(relays_and_parts(&census), [1, 2, 1]);
        assert_eq!((counts(&census)["xs4_33"], census.cells.too_large), (170, 0));
    }
}

#[test]
fn both_sides_of_a_twisted_seam_agree_on_a_candidate() {
    let context = Context::for_tests();
    for edge in [Edge::Klein, Edge::Cross, Edge::Sphere] {
        let grid = bounded(300, edge);
        let stored =
            |cell| grid.topology().copies_in(Rect::of_cell(cell)).map(|it| it.area.corner());
        let cells = moved(&relay(1), -20, 100).into_iter().flat_map(stored).collect();
        let board = samples::board(grid, Rule::LIFE, &cells, &context);
        for area in [board.view(), Rect::new(-60, 90, 120, 60)] {
            let census = take_census(&board, area, &context).unwrap();
            assert_eq!(relays_and_parts(&census), [1, 0, 0], "{edge} {area:?}");
        }
    }
}

/// Whether the lookahead of `cells`, which lie within 640 of 0,0, is over within `generations`.
fn is_lookahead_over_within(generations: usize, cells: &Figure, rule_facts: &RuleFacts) -> bool {
    let mut bitmaps = WindowBitmaps::default();
    let region = Rect::new(0, 0, 640, 640);
    bitmaps.alive.clear_to(region.size());
    for cell in cells.cells() {
        let index = bitmaps.alive.index_of(cell);
        bitmaps.alive.flip(index, 1 << (cell.x % 64));
    }
    let setting = Setting { rule_facts, walls: None, limit: Size::new(512, 512) };
    let monitor = StopAfter::questions((generations / lookahead::CHECK_EVERY) as i64);
    Lookahead::new(&mut bitmaps, region, setting, usize::MAX).unwrap().candidates(&*monitor).is_ok()
}

#[test]
fn lasting_chaos_is_soon_given_up() {
    let rule_facts = RuleFacts::new(Kernel::usual(), "B45678/S2345".parse().unwrap());
    let mut random = fastrand::Rng::with_seed(6);
    let soup = samples::every_cell(Rect::new(64, 64, 256, 256)).filter(|_| random.u8(..5) == 0);
    let cities = figure_of(&soup.collect()).after(100, &rule_facts.stepper, None);
    assert!(!is_lookahead_over_within(64, &cities, &rule_facts));
    assert!(is_lookahead_over_within(2048, &cities, &rule_facts));
}

#[test]
fn a_request_to_stop_is_noticed_among_still_lifes() {
    let barge =
        |length: i64| (0..length).flat_map(|n| [Point::new(n + 1, n), Point::new(n, n + 1)]);
    let cells = (2..30).flat_map(|length| moved(&barge(length).collect(), length * 9, 0)).collect();
    let board = samples::board(plane(), Rule::LIFE, &cells, &Context::for_tests());
    let context = Context::with_exactly(16 << 20, 1, StopAfter::questions(10));
    assert!(take_census(&board, board.view(), &context).unwrap_err().is_cancelled());
}
