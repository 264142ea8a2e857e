//! Compares the ways in memory with `settle` and `census` on a board, soup by soup.

use std::sync::atomic::AtomicBool;

use super::Soups;
use super::growth::population_within;
use super::settler::{SoupSettler, WorkerShare};
use crate::cells::{Edge, Size};
use crate::context::Context;
use crate::edit::Soup;
use crate::kernel::Kernel;
use crate::objects::census::CensusBasis;

/// Checks that the soups of `seeds` have the same rows and censuses both ways.
#[track_caller]
fn check(soups: Soups, seeds: impl IntoIterator<Item = u64>) {
    let settings = soups.settings().unwrap();
    let kernel = Kernel::usual();
    let basis = CensusBasis::new(kernel, settings.rule_table);
    let context = Context::for_tests();
    let share = WorkerShare { threads: 1, bytes: SoupSettler::LEAST_BYTES };
    let has_warned = AtomicBool::new(false);
    let mut settler = SoupSettler::new(&settings, kernel, &basis, &context, share, &has_warned);
    for seed in seeds {
        let expected = settler.settle_as_board(seed).unwrap();
        assert_eq!(settler.settle(seed).unwrap(), expected, "{:?}", settings.in_words());
    }
}

/// Describes soups of one size and edge, under a rule.
fn soups(rule: &str, width: u64, height: u64, edge: Edge) -> Soups {
    Soups::new(1, Size::new(width, height)).rule(rule.parse().unwrap()).edge(edge)
}

#[test]
fn soups_on_the_plane_agree_with_boards() {
    check(soups("B3/S23", 16, 16, Edge::Grow), 1..9);
    // These leave gliders that fly side by side.
    check(soups("B3/S23", 16, 16, Edge::Grow), [264, 2301, 3179]);
    check(soups("B3/S23", 70, 3, Edge::Grow).density(0.3), 0..2);
    check(soups("B3/S23", 1, 1, Edge::Grow), 0..2);
    check(soups("B36/S125", 16, 16, Edge::Grow), 0..4);
    check(soups("B3678/S34678", 16, 16, Edge::Grow), 0..4);
    check(soups("B2/S34H", 16, 16, Edge::Grow), 0..2);
}

#[test]
fn soups_that_do_not_settle_in_time_agree_with_boards() {
    for max in [0, 1, 100] {
        check(soups("B3/S23", 8, 8, Edge::Grow).max(max), 0..4);
    }
    check(soups("B2/S", 8, 8, Edge::Grow).max(40), [0]);
}

#[test]
fn a_replicator_is_proven_to_grow_and_a_soup_that_settles_is_not() {
    let settings = soups("B36/S23", 16, 16, Edge::Grow).settings().unwrap();
    let proof = |seed| {
        let soup = Soup::new(settings.density, seed).unwrap();
        population_within(soup, &settings, &Context::for_tests())
    };
    // This is the population that `step` reaches at the default limit.
    assert_eq!(proof(217), Some(2186));
    assert_eq!(proof(0), None);
}

#[test]
fn bounded_soups_agree_with_boards() {
    // A glider circles the first torus.
    check(soups("B3/S23", 32, 32, Edge::Torus), 28..32);
    check(soups("B3/S23", 5, 7, Edge::Torus), 0..4);
    check(soups("B3/S23", 20, 12, Edge::Dead), 0..6);
    check(soups("B0123478/S34678", 12, 12, Edge::Torus).max(200), 0..2);
}
