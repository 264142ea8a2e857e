//! How Golly's formats hold a pattern under a B0 rule, in which empty space comes alive.
//!
//! Golly never stores a live background. At the generations when the background is alive, its files
//! hold the complement of the true cells. A board always holds the true cells, so they are
//! complemented on the way in and on the way out.

use crate::cells::{Edge, Point, Rect};
use crate::context::Context;
use crate::edit;
use crate::edit::Filling;
use crate::error::Result;
use crate::rule::Rule;
use crate::store::{Destination, Header, Snapshot, Store};

/// Refuses a B0 rule on a board with dead edges. Golly keeps the outside dead in its complemented
/// cells, so its true outside is alive at some generations, whereas lifeband's never is. The error
/// gives the reason in words.
pub fn check_edge(rule: Rule, edge: Edge) -> Result<(), String> {
    if rule.has_b0() && edge == Edge::Dead {
        return Err(format!(
            "under the B0 rule {rule}, Golly's bounded plane (:P) is not edge dead: its outside \
             comes alive with the background, so the two give different cells"
        ));
    }
    Ok(())
}

/// Creates a board with `header`, on which `area` holds the complement of that area of `source`.
pub fn complement(
    source: &Snapshot,
    area: Rect,
    header: Header,
    destination: Destination,
    context: &Context,
) -> Result<Store> {
    let filling = Filling {
        window: area,
        shift: Point::default(),
        is_negative: true,
        generation: source.info().generation,
    };
    let mut board = Store::create(destination, header, context)?;
    edit::fill_from(&mut board, source, filling, context)?;
    Ok(board)
}
