//! Checks that each edit keeps the states of cells, against a map from places to states.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;

use super::*;
use crate::cells::{Edge, Motion, Orientation, Point, Rect, Size, Turn};
use crate::context::Context;
use crate::error::Cause;
use crate::rule::{Rule, RuleTable};
use crate::store::{Destination, Header, Snapshot, Store};
use crate::testing::{grid, samples};

/// The state of each cell that is not dead, by its y and its x.
type StateMap = BTreeMap<(i64, i64), u8>;

/// Returns a rule with this many `states` that suits every grid.
fn rule_with(states: u16) -> Rule {
    Rule::new(crate::rule::Family::Nearest(RuleTable::LIFE), states)
}

/// Returns a number of states at which the number of planes changes, or one beside it.
fn random_states(random: &mut Rng) -> u16 {
    random.choice([2, 3, 4, 5, 6, 129, 130, 256]).unwrap()
}

/// Makes an empty board with blocks of a small random size.
fn empty_board(size: Size, edge: Edge, states: u16, random: &mut Rng) -> Store {
    let block = Size::new(64 * random.u64(1..3), random.u64(7..12));
    let header = Header::new(grid(size, block, edge), rule_with(states)).unwrap();
    Store::create(Destination::Memory, header, &Context::for_tests()).unwrap()
}

/// Fills a board of `size` with cells of which a third have a random state below `states`.
fn scatter(board: &mut Store, size: Size, states: u16, random: &mut Rng) -> StateMap {
    let area = Rect::at(Point::default(), size);
    let mut random_state = |_| if random.u8(..3) == 0 { random.u16(..states) as u8 } else { 0 };
    let bytes: Vec<u8> = samples::every_cell(area).map(&mut random_state).collect();
    overwrite(board, area, CellRows::States(&bytes), &Context::for_tests()).unwrap();
    map_of(samples::every_cell(area).zip(bytes))
}

/// Makes a board of random cells that may have any of its rule's `states`.
fn random_board(size: Size, edge: Edge, states: u16, random: &mut Rng) -> (Store, StateMap) {
    let mut board = empty_board(size, edge, states, random);
    let cells = scatter(&mut board, size, states, random);
    (board, cells)
}

/// Collects the `cells` that are not dead.
fn map_of(cells: impl Iterator<Item = (Point, u8)>) -> StateMap {
    cells.filter(|&(_, state)| state != 0).map(|(at, state)| ((at.y, at.x), state)).collect()
}

/// Returns the state that `cells` has `at` a place.
fn state_in(cells: &StateMap, at: Point) -> u8 {
    cells.get(&(at.y, at.x)).copied().unwrap_or(0)
}

/// Reads a `window` of `board`, which may cross seams.
fn read(board: &Snapshot, window: Rect) -> StateMap {
    let planes = board.read_planes(window).unwrap();
    let mut states = vec![0; (window.width * window.height) as usize];
    for (y, row) in states.chunks_exact_mut(window.width.max(1) as usize).enumerate() {
        planes.read_row(y, row);
    }
    map_of(samples::every_cell(window).zip(states))
}

#[test]
fn overwriting_copying_and_salvaging_keep_every_state() {
    let mut random = Rng::with_seed(1);
    let context = Context::for_tests();
    let size = Size::new(140, 14);
    for states in [2, 3, 5, 256] {
        let (mut board, mut expected) = random_board(size, Edge::Dead, states, &mut random);
        let all = board.view();
        assert_eq!(read(&board, all), expected);

        // Bits give states 0 and 1, whatever was there before.
        let rect = Rect::new(61, 5, 70, 8);
        overwrite(&mut board, rect, CellRows::Packed(&[0x55; 9 * 8]), &context).unwrap();
        for at in samples::every_cell(rect) {
            expected.insert((at.y, at.x), u8::from((at.x - rect.x) % 2 == 0));
        }
        expected.retain(|_, state| *state != 0);
        let copied = copy(&board, Destination::Memory, 0, &context).unwrap();
        let salvaged = salvage(&board, Destination::Memory, &context, |_| panic!()).unwrap();
        for board in [board, copied, salvaged] {
            assert_eq!(read(&board, all), expected, "{states} states");
        }
    }
}

#[test]
fn placing_combines_states_in_every_mode_and_turn_and_across_seams() {
    let mut random = Rng::with_seed(2);
    let context = Context::for_tests();
    let edges = [Edge::Dead, Edge::Torus, Edge::Grow, Edge::Klein, Edge::Sphere];
    let modes = [PlaceMode::Or, PlaceMode::Xor, PlaceMode::Copy];
    for round in 0..45 {
        let edge = edges[round % edges.len()];
        let mode = modes[round % modes.len()];
        let states = random_states(&mut random);
        let size = Size::new(70, if edge == Edge::Sphere { 70 } else { 24 });
        let (mut board, _) = random_board(size, edge, states, &mut random);
        // The pattern's rule may have more states than the board's, so long as no cell uses them.
        let pattern_states = random_states(&mut random);
        let pattern_size = Size::new(random.u64(1..10), random.u64(1..10));
        let mut pattern = empty_board(pattern_size, Edge::Dead, pattern_states, &mut random);
        let brought = scatter(&mut pattern, pattern_size, states.min(pattern_states), &mut random);
        let mut orientation = Orientation::default();
        for _ in 0..random.u8(..6) {
            let turn = if random.bool() { Turn::Quarter } else { Turn::FlipX };
            orientation = orientation.then(turn.into());
        }
        let at = Point::new(if edge == Edge::Dead { 60 } else { random.i64(60..70) }, 12);

        let window = Rect::at(at, orientation.size_of(pattern_size));
        let before = read(&board, window);
        let elsewhere = board.info().population - before.len() as u64;
        place(&mut board, &pattern, at, orientation, mode, &context).unwrap();
        let back = Motion::taking(pattern.view(), orientation, at).inverse();
        let expected = map_of(samples::every_cell(window).map(|cell| {
            let old = state_in(&before, cell);
            let new = state_in(&brought, back.apply(Rect::of_cell(cell)).corner());
            let state = match mode {
                PlaceMode::Or | PlaceMode::Xor if new == 0 => old,
                PlaceMode::Xor if old != 0 => 0,
                _ => new,
            };
            (cell, state)
        }));
        assert_eq!(read(&board, window), expected, "round {round}");
        assert_eq!(board.info().population, elsewhere + expected.len() as u64, "round {round}");
    }
}

#[test]
fn a_window_fills_a_board_with_other_planes_and_blocks_or_is_refused() {
    let mut random = Rng::with_seed(3);
    let context = Context::for_tests();
    let size = Size::new(100, 16);
    let mut refusals = 0;
    for round in 0..40 {
        let (source, cells) =
            random_board(size, Edge::Torus, random_states(&mut random), &mut random);
        let window = samples::random_rect(source.view(), &mut random).shifted(-30, -4);
        let states = random_states(&mut random);
        let kept = read(&source, window);
        let fit = check_states_fit(&source, Path::new("a"), window, rule_with(states), &context);
        if kept.values().any(|&state| u16::from(state) >= states) {
            let error = fit.unwrap_err();
            let is_named = |(&(y, x), &state): (&(i64, i64), &u8)| {
                u16::from(state) >= states
                    && error.to_string().starts_with(&format!("a: cell {x},{y} has state {state},"))
            };
            assert!(cells.iter().any(is_named), "round {round}: {error}");
            assert_eq!(error.cause(), Cause::StateBeyondRule);
            refusals += 1;
            continue;
        }
        fit.unwrap();

        let is_negative = random.bool();
        let shift = Point::new(3 - window.x, 2 - window.y);
        let mut board = empty_board(Size::new(110, 20), Edge::Dead, states, &mut random);
        let filling = Filling { window, shift, is_negative, generation: 0 };
        fill_from(&mut board, &source, filling, &context).unwrap();
        let expected = map_of(samples::every_cell(window).map(|cell| {
            let state = state_in(&kept, cell);
            let state = if is_negative && state < 2 { 1 - state } else { state };
            (Point::new(cell.x + shift.x, cell.y + shift.y), state)
        }));
        assert_eq!(read(&board, board.view()), expected, "round {round}");
    }
    assert!((5..35).contains(&refusals));
}

#[test]
fn cells_that_differ_only_in_age_differ() {
    let mut random = Rng::with_seed(4);
    let context = Context::for_tests();
    for round in 0..20 {
        let [(first, first_cells), (second, second_cells)] = [Edge::Dead, Edge::Grow].map(|edge| {
            let size = Size::new(random.u64(1..140), random.u64(1..16));
            random_board(size, edge, random_states(&mut random), &mut random)
        });
        let offset = if round % 2 == 0 { Point::default() } else { Point::new(-5, 3) };
        let overlay = Overlay { offset, ..Overlay::new(&first, &second) };

        let area = Rect::new(-5, 0, 150, 20);
        let expected = map_of(samples::every_cell(area).map(|cell| {
            let under = Point::new(cell.x - offset.x, cell.y - offset.y);
            (cell, u8::from(state_in(&first_cells, cell) != state_in(&second_cells, under)))
        }));
        let found = overlay.measure(&context).unwrap().unwrap();
        assert_eq!(found.cells, expected.len() as u64, "round {round}");
        assert_eq!(Some(&(found.first.y, found.first.x)), expected.keys().next());
        let marks = overlay.to_board(Destination::Memory, &context).unwrap();
        assert_eq!(marks.info().rule, Rule::LIFE);
        assert_eq!(read(&marks, area), expected, "round {round}");
        assert_eq!(Overlay::new(&second, &second).measure(&context).unwrap(), None);
    }
}

#[test]
fn a_soup_has_the_same_cells_under_every_rule() {
    let context = Context::for_tests();
    // The blocks of these rules are 1024, 512 and 256 rows high.
    let area = Rect::new(0, 0, 900, 520);
    let soup = Soup::new(0.4, 7).unwrap();
    let expected = soup.to_bitmap(area.size());
    for states in [2, 3, 256] {
        let header = Header::standard(area.size(), rule_with(states), Edge::Torus).unwrap();
        let board = soup.create_board(Destination::Memory, header, area, &context).unwrap();
        let planes = board.read_planes(area).unwrap().0;
        assert!(planes[0] == expected);
        assert!(planes[1..].iter().all(|ages| ages.population() == 0));
    }
}
