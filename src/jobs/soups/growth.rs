//! Proves quickly that a soup on the infinite plane grows for ever, and so has not settled.
//!
//! `settle` would follow a switch engine or a replicator all the way to the limit, a generation at
//! a time. HashLife takes such a soup thousands of billions of generations on in milliseconds. If
//! it then has more cells than any soup can have that settled within the limit, no search is
//! needed.

use std::time::{Duration, Instant};

use super::settings::SoupSettings;
use crate::context::Context;
use crate::edit::Soup;
use crate::engine::{self, Engine, Request};
use crate::objects::settle::ship::LONGEST_SIDE;
use crate::store::{Destination, Store};

/// The generation at which the cells are counted. A replicator has the most copies just before a
/// power of two times its period, so this has many small factors.
const FAR_GENERATION: u64 = 840 << 42;
/// With a lower limit than this, `settle` takes no longer than a proof may.
const LEAST_WORTHWHILE_MAX: u64 = 10_000;
/// HashLife is given up after this long. The row is the same either way.
const TIME_LIMIT: Duration = Duration::from_millis(250);

/// Returns the population of `soup` at the limit on generations, if it is proven not to settle by
/// then. The soup must lie on the infinite plane.
///
/// Any failure only means that there is no proof. If it matters, the search that follows meets it.
pub fn population_if_growing(
    soup: Soup,
    settings: &SoupSettings,
    context: &Context,
) -> Option<u64> {
    if !(LEAST_WORTHWHILE_MAX..FAR_GENERATION).contains(&settings.max) {
        return None;
    }
    population_within(soup, settings, &context.until(Instant::now() + TIME_LIMIT))
}

/// Works like [`population_if_growing`], for as long as `context` is not asked to stop.
pub fn population_within(soup: Soup, settings: &SoupSettings, context: &Context) -> Option<u64> {
    let SoupSettings { header, area, max, .. } = *settings;
    let mut board = soup.create_board(Destination::Scratch, header, area, context).ok()?;
    let population = population_at(&mut board, max, context)?;

    // Had the soup settled by `max`, it would consist of ships and of a part that repeats in place.
    // That part would have been through all its phases, so it could never leave the cells that the
    // soup can reach by `max`. There would be fewer ships than live cells, each of a bounded size.
    let reachable = area.inflated(max);
    let most_in_rest = reachable.width.checked_mul(reachable.height)?;
    let most_in_ships = population.checked_mul(LONGEST_SIDE * LONGEST_SIDE)?;
    let most_cells = most_in_rest.checked_add(most_in_ships)?;
    (population_at(&mut board, FAR_GENERATION, context)? > most_cells).then_some(population)
}

/// Steps `board` to `generation` with HashLife, and returns its population if it gets there.
fn population_at(board: &mut Store, generation: u64, context: &Context) -> Option<u64> {
    let request = Request { engine: Engine::HashLife, ..Request::to(generation).ok()? };
    engine::run(board, request, context).ok()?;
    let info = board.info();
    (info.generation == generation).then_some(info.population)
}
