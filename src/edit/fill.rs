//! Filling a new board with a window on another.

use super::landing::{Landing, land};
use super::{PlaceMode, space};
use crate::cells::{BoardCopy, Edge, Point, Rect, bits};
use crate::context::{Context, Unit};
use crate::error::{Error, Result};
use crate::rule::Rule;
use crate::store::{BlockShape, Destination, Facts, Header, Snapshot, Store, Transaction};

/// Which cells of one board fill another.
#[derive(Clone, Copy)]
pub struct Filling {
    /// The cells of the source to take. The window may cross a seam, and must fit on the new board
    /// once it is shifted.
    pub window: Rect,
    /// What is added to the coordinates of each cell.
    pub shift: Point,
    /// Whether states 0 and 1 swap. Dying cells keep their states.
    pub is_negative: bool,
    /// The generation that the new board gets.
    pub generation: u64,
}

/// Fills the new `board` with cells of `source`, and commits it with the source's notes. The
/// board's rule must [have the states](super::check_states_fit) of those cells.
pub fn fill_from(
    board: &mut Store,
    source: &Snapshot,
    filling: Filling,
    context: &Context,
) -> Result<()> {
    let Filling { window, shift, is_negative, generation } = filling;
    // Seams cut the window into rectangles of the source. Find where each goes on the new board.
    let landing = |BoardCopy { area, motion }| {
        let motion = motion.shifted(shift.x, shift.y);
        Landing { target: motion.apply(area), motion }
    };
    let landings: Vec<Landing> = source.grid().topology().copies_in(window).map(landing).collect();
    let rule = board.header().rule;
    let bytes = if is_negative {
        space::unpacked_bytes(window.size(), rule)
    } else {
        space::to_copy_under(rule, source, window)?
    };

    // Only an exact copy can go on with the source's statistics file and pictures.
    let is_exact_copy = !is_negative
        && shift == Point::default()
        && window.contains(source.info().bbox.unwrap_or(window))
        && generation == source.info().generation
        && board.info().rule == source.info().rule
        && board.grid().topology() == source.grid().topology();
    let records = source.facts().records.for_copy();
    let records = if is_exact_copy { records } else { records.after_edit() };

    // Check for disk space, then write the cells and commit them.
    let mut transaction = board.begin()?;
    transaction.require_space(bytes)?;
    transaction.set_notes(&source.notes(context.monitor()))?;
    if is_negative {
        land_negative(&mut transaction, source, &landings, context)?;
    } else {
        land(&mut transaction, source, &landings, PlaceMode::Or, context)?;
    }
    transaction.commit(Facts { generation, records, ..Facts::default() })
}

/// Makes a scratch board with this `rule` and `edge` from the cells of `window`. The window may
/// reach a little beyond `source`, where it shows the other side of a seam, or dead cells.
pub fn excerpt(
    source: &Snapshot,
    window: Rect,
    rule: Rule,
    edge: Edge,
    context: &Context,
) -> Result<Snapshot> {
    let header = Header::standard(window.size(), rule, edge)
        .map_err(|reason| Error::data(source.path(), reason))?;
    let shift = Point::new(-window.x, -window.y);
    let generation = source.info().generation;
    let mut excerpt = Store::create(Destination::Scratch, header, context)?;
    fill_from(
        &mut excerpt,
        source,
        Filling { window, shift, is_negative: false, generation },
        context,
    )?;
    Ok(excerpt.into_snapshot())
}

/// Writes the inverse of `pattern` to an empty board. `landings` are the rectangles of the board
/// that the pattern is copied to. In them, the pattern's states 0 and 1 swap.
fn land_negative(
    transaction: &mut Transaction,
    pattern: &Snapshot,
    landings: &[Landing],
    context: &Context,
) -> Result<()> {
    let grid = *transaction.base().grid();
    let whole = landings.iter().fold(Rect::default(), |whole, landing| whole.union(landing.target));
    let blocks = grid.blocks_over(whole);
    let bytes = blocks.count().saturating_mul(grid.block_bytes() as u64);
    context.monitor().begin("inverting", bytes, Unit::Bytes);
    transaction.rewrite(blocks.iter().map(Ok), context, |_, id, cells| {
        let shape = grid.shape(id);
        for landing in landings {
            landing.apply(shape, cells, pattern, PlaceMode::Or)?;
        }
        let part = whole.intersection(shape.rect).unwrap_or(shape.rect);
        swap_dead_and_alive(shape, cells, part.shifted(-shape.rect.x, -shape.rect.y));
        Ok(())
    })
}

/// Swaps states 0 and 1 in `area` of a block, which is counted from the block's top-left. `cells`
/// are all of the block's planes.
fn swap_dead_and_alive(shape: BlockShape, cells: &mut [u8], area: Rect) {
    let (occupied, ages) = cells.split_at_mut(shape.bytes);
    let mut columns = vec![0; shape.stride];
    bits::set_cells(&mut columns, area.x as usize, area.width as usize, true);
    let rows = occupied.chunks_exact_mut(shape.stride);
    for row in rows.skip(area.y as usize).take(area.height as usize) {
        for (cells, flips) in row.iter_mut().zip(&columns) {
            *cells ^= flips;
        }
    }
    // That has also emptied the dying cells, which are those with an age.
    for plane in ages.chunks_exact(shape.bytes) {
        for (cells, age) in occupied.iter_mut().zip(plane) {
            *cells |= age;
        }
    }
}
