//! The reference stepper for every grid. It finds the one ring of cells around a board as Golly's
//! help draws it, and knows nothing of how the engine unfolds a topology.

use crate::cells::{Axis, Edge, Joining};
use crate::rule::Rule;
use crate::testing::Matrix;

/// Advances by one generation. An endless side is dead, so life must be kept away from it.
pub fn step(cells: &mut Matrix, rule: Rule, joining: Joining) {
    let (width, height) = (cells.size().width as i64, cells.size().height as i64);
    let state = |x, y| {
        let source = match joining.axis {
            _ if (0..width).contains(&x) && (0..height).contains(&y) => Some((x, y)),
            Axis::X => shown_at(x, y, width, height, joining),
            Axis::Y => shown_at(y, x, height, width, joining).map(|(y, x)| (x, y)),
        };
        source.map_or(0, |(x, y)| cells.0[y as usize][x as usize])
    };
    let mut ringed =
        Matrix((-1..=height).map(|y| (-1..=width).map(|x| state(x, y)).collect()).collect());
    ringed.step(rule, Edge::Dead, 1);
    for (row, next) in cells.0.iter_mut().zip(&ringed.0[1..]) {
        row.copy_from_slice(&next[1..=width as usize]);
    }
}

/// The cell that a place in the ring shows, if the top and bottom are the sides that are marked.
fn shown_at(x: i64, y: i64, width: i64, height: i64, joining: Joining) -> Option<(i64, i64)> {
    let (right, bottom, shift) = (width - 1, height - 1, joining.shift);
    let is_beside = x < 0 || x > right;
    let is_above = y < 0;
    let is_below = y > bottom;
    let wrapped = |x: i64, y: i64| (x.rem_euclid(width), y.rem_euclid(height));
    Some(match joining.edge {
        Edge::Dead | Edge::Grow | Edge::Strip => return None,
        Edge::Tube if is_beside => return None,
        Edge::Torus if is_above => wrapped(x - shift, y),
        Edge::Torus if is_below => wrapped(x + shift, y),
        Edge::Klein if is_above || is_below => wrapped(right - x - shift, y),
        Edge::Tube | Edge::Torus | Edge::Klein => wrapped(x, y),
        // A corner is its own neighbour.
        Edge::Cross | Edge::Sphere if is_beside && (is_above || is_below) => {
            (x.clamp(0, right), y.clamp(0, bottom))
        }
        Edge::Cross if is_beside => wrapped(x, bottom - y),
        Edge::Cross => wrapped(right - x, y),
        Edge::Sphere if is_beside => (y, x.clamp(0, bottom)),
        Edge::Sphere => (y.clamp(0, right), x),
    })
}
