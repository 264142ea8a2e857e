//! Draws the cells that are on the page's screen. The picture is exact if that is little enough
//! work, and is otherwise estimated from the index.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::layer::{Layer, awake_shade};
use super::legend::Legend;
use super::pace::PictureCost;
use super::{overview, site};
use crate::api::Board;
use crate::cells::Rect;
use crate::context::Context;
use crate::error::{ErrorKind, IoContext, Result};
use crate::render::counts::Bins;
use crate::render::painter::{Glows, Painter};
use crate::render::palette::EMPTY;
use crate::render::{AgeScale, Frame, Subject, Transition};
use crate::store::{KnownActivity, Snapshot};

/// The most cells that a quick picture reads. The page asks for those while the view is moving.
const MOST_COUNTED_QUICKLY: u64 = 1 << 26;
/// The most cells that a picture reads once the view is at rest: a little over 65536 by 65536.
const MOST_COUNTED: u64 = 5 << 30;
/// The most cells that are stepped to find births and deaths: a little over 16384 by 16384. This
/// bounds a request's time. Memory needs no such limit, since blocks are stepped one at a time.
const MOST_STEPPED: u64 = 5 << 26;

/// Returns the most pixels that a picture may have. Each takes a byte until the picture is sent.
pub fn most_pixels(context: &Context) -> u64 {
    (context.memory() / 4).min(1 << 24)
}

/// Returns the body of the reply: a colour index for each pixel, then a line of JSON that describes
/// them, all gzipped. With `is_quick`, a rough picture is preferred to a wait.
pub fn draw(board: &Board, frame: Frame, layer: Layer, is_quick: bool) -> Result<Vec<u8>> {
    let cost = PictureCost::start();
    let snapshot = board.snapshot();
    let context = &board.open.context;
    let view = frame.view();
    let size = frame.pixels();
    if size.width * size.height > most_pixels(context) {
        return Err(board.open.refuse(format_args!("a picture of {size} pixels is too large")));
    }
    check_on_board(board, view)?;
    let best = ShadeSource::best(board, view, layer, u64::MAX)?;
    let source =
        if is_quick { ShadeSource::best(board, view, layer, MOST_COUNTED_QUICKLY)? } else { best };
    let mut shown = ViewPicture { board, frame, layer, source };
    let mut damage = None;
    let mut output = match shown.pixels() {
        // A block is damaged, but the index can still show where the life is.
        Err(error) if error.kind() == ErrorKind::Data && !snapshot.is_drawn_on_demand() => {
            shown.source = ShadeSource::Index;
            damage = Some(error.to_string());
            shown.pixels()
        }
        output => output,
    }?;
    let is_exact = shown.source != ShadeSource::Index;
    let legend = shown.legend();
    let description = json!({
        "stamp": site::stamp(board),
        "generation": board.info().generation.to_string(),
        "colours": legend.colours,
        "key": legend.key,
        "cells": legend.cells,
        "is_exact": is_exact,
        "can_improve": source != best && damage.is_none(),
        "remark": remark(board, layer, best)?,
        "damage": damage,
        "rest_seconds": cost.rest_seconds(),
    });
    write!(output, "{description}").or_cannot("draw", board.name())?;
    output.finish().or_cannot("draw", board.name())
}

/// Refuses a rectangle that does not lie wholly on the board. A picture never looks across a seam.
fn check_on_board(board: &Board, rect: Rect) -> Result<()> {
    if !board.snapshot().grid().extent().contains(rect) {
        return Err(board.open.refuse(format_args!("rectangle {rect} reaches beyond the board")));
    }
    Ok(())
}

/// What a picture is to show, and how its pixels' colours are to be found.
struct ViewPicture<'a> {
    board: &'a Board,
    frame: Frame,
    layer: Layer,
    source: ShadeSource,
}

impl ViewPicture<'_> {
    /// Returns the layer that is really shown. Density stands in for births and deaths that are too
    /// much work to compute.
    fn layer(&self) -> Layer {
        match (self.layer, self.source) {
            (Layer::Changes, ShadeSource::Index | ShadeSource::Count) => Layer::Density,
            (layer, _) => layer,
        }
    }

    /// Returns whether each pixel is one cell that has been read.
    fn is_cell_for_cell(&self) -> bool {
        self.frame.shows_every_cell() && self.source != ShadeSource::Index
    }

    /// Returns whether each pixel's shade is the state of its cell, so that the page can tell every
    /// state from every other.
    fn shows_states(&self) -> bool {
        let has_ages = self.board.snapshot().header().rule.states() > 2;
        has_ages && self.is_cell_for_cell() && self.layer() == Layer::Density
    }

    /// Returns the picture's palette, and what its shades mean.
    fn legend(&self) -> Legend {
        match AgeScale::of(self.board.snapshot()) {
            Some(ages) if self.shows_states() => Legend::of_states(&ages),
            ages if self.is_cell_for_cell() => Legend::of_cells(self.layer(), ages.as_ref()),
            _ => Legend::of_areas(self.layer(), Glows::appear_in(self.frame)),
        }
    }

    /// Paints the pixels' colour indices into a gzip stream, which is left open for the
    /// description.
    fn pixels(&self) -> Result<GzEncoder<Vec<u8>>> {
        let &Self { board, frame, layer, source } = self;
        let snapshot = board.snapshot();
        let context = &board.open.context;
        let transition = match source {
            ShadeSource::Step => Some(Transition::new(snapshot, frame.view(), context)?),
            ShadeSource::Index | ShadeSource::Count => None,
        };
        let subject = transition.as_ref().map_or(Subject::Cells(snapshot), Subject::TwoBit);
        let shade = |bins: &Bins| {
            let shades = match source {
                ShadeSource::Index => overview::shades(snapshot, bins, context)?,
                ShadeSource::Count if self.shows_states() => read_states(snapshot, bins.cells())?,
                ShadeSource::Count | ShadeSource::Step => subject.shade(bins, context)?,
            };
            if layer == Layer::Awake {
                tint_awake(shades, snapshot, bins, context)
            } else {
                Ok(shades)
            }
        };
        let mut output = GzEncoder::new(Vec::new(), Compression::fast());
        // Each bin is allowed one count more than shading needs, which leaves room for the reply.
        let counts = transition.as_ref().map_or(1, Transition::counts_per_bin) + 1;
        Painter::new(frame, counts, context)
            .with_glows(layer.glows())
            .paint(shade, |_, shades| output.write_all(shades).or_cannot("draw", board.name()))?;
        Ok(output)
    }
}

/// Returns the states of the cells of `area`, in reading order.
fn read_states(board: &Snapshot, area: Rect) -> Result<Vec<u8>> {
    let planes = board.read_planes(area)?;
    let mut states = vec![0; (area.width * area.height) as usize];
    for (y, row) in states.chunks_mut(area.width as usize).enumerate() {
        planes.read_row(y, row);
    }
    Ok(states)
}

/// Where the colours of a picture's pixels come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ShadeSource {
    /// The colours are estimated from the populations in the index, and no block is read.
    Index,
    /// The cells in view are read and counted.
    Count,
    /// The cells in view are read and stepped once, and their births and deaths are counted.
    Step,
}

impl ShadeSource {
    /// Chooses what the pixels that show `view` are coloured from. It takes the most exact source
    /// that reads no more than `most` cells. Stepping and counting each have a fixed limit on cells
    /// too.
    fn best(board: &Board, view: Rect, layer: Layer, most: u64) -> Result<Self> {
        let snapshot = board.snapshot();
        Ok(if layer == Layer::Changes && can_step(board, view, most)? {
            Self::Step
        } else if snapshot.is_drawn_on_demand()
            || overview::is_within(snapshot, view, most.min(MOST_COUNTED))?
        {
            // A quadtree has no index to draw from, so it is always counted. If the view is vast,
            // the counting code gives an estimate.
            Self::Count
        } else {
            Self::Index
        })
    }
}

/// Returns whether finding the births and deaths in `view` is no more work than stepping `most`
/// cells, or [`MOST_STEPPED`] if that is less, and fits in the memory budget.
pub fn can_step(board: &Board, view: Rect, most: u64) -> Result<bool> {
    if !Transition::fits_in_memory(board.snapshot(), &board.open.context)? {
        return Ok(false);
    }
    let board = board.snapshot();
    let most = most.min(MOST_STEPPED);
    if board.info().rule.fills_empty_space() {
        // Under a B0 rule empty space comes alive, so the limit is on the area of the whole board,
        // and not on the live blocks in view.
        let extent = board.grid().extent();
        return Ok(extent.width.saturating_mul(extent.height) <= most);
    }
    overview::is_within(board, view, most)
}

/// Returns whether the board's rule is one under which jobs skip what has settled.
fn can_sleep(board: &Snapshot) -> bool {
    board.header().rule.two_state_table().is_some()
}

/// Converts the density `shades` of `bins` to those of the awake layer. If no job has recorded what
/// has settled, every live bin counts as awake.
fn tint_awake(
    shades: Vec<u8>,
    board: &Snapshot,
    bins: &Bins,
    context: &Context,
) -> Result<Vec<u8>> {
    let is_awake = if can_sleep(board) && board.facts().settled != KnownActivity::Unknown {
        overview::active_bins(board, bins, context)?
    } else {
        shades.iter().map(|&shade| shade != EMPTY).collect()
    };
    Ok(shades
        .into_iter()
        .zip(is_awake)
        .map(|(shade, is_awake)| awake_shade(shade, is_awake))
        .collect())
}

/// Returns a sentence for the user on what even the `best` picture of a view leaves out, or an
/// empty string.
fn remark(board: &Board, layer: Layer, best: ShadeSource) -> Result<&'static str> {
    let rule = board.info().rule;
    let can_afford_changes = || Transition::fits_in_memory(board.snapshot(), &board.open.context);
    Ok(match (layer, best) {
        (Layer::Changes, ShadeSource::Index | ShadeSource::Count) if !can_afford_changes()? => {
            "Under a rule of this range, births and deaths need more memory than the viewer was \
             given."
        }
        (Layer::Changes, ShadeSource::Index | ShadeSource::Count) if rule.fills_empty_space() => {
            "Under a B0 rule, this board is too large to show births and deaths."
        }
        (Layer::Changes, ShadeSource::Index | ShadeSource::Count) => {
            "Zoom in to see births and deaths."
        }
        (Layer::Awake, _) if !can_sleep(board.snapshot()) => {
            "Under this rule a job skips only empty space, so all life counts as awake."
        }
        (Layer::Awake, _) if board.snapshot().facts().settled == KnownActivity::Unknown => {
            "No job has yet recorded what has settled, so all life counts as awake."
        }
        (_, ShadeSource::Index) if rule.states() > 2 => {
            "One shade for each block, with dying cells counted as alive. Zoom in to see their \
             ages."
        }
        (_, ShadeSource::Index) => "One shade for each block. Zoom in to see every cell counted.",
        _ => "",
    })
}
