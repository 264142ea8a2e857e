//! The picture of what is in the page's window: exact if that is little enough work, and otherwise
//! from the index.

use std::io::Write;
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use super::layer::{Layer, awake_shade};
use super::{overview, site};
use crate::api::Board;
use crate::cells::Rect;
use crate::context::Context;
use crate::error::{ErrorKind, IoContext, Result};
use crate::render::Transition;
use crate::render::counts::Bins;
use crate::render::painter::Painter;
use crate::render::palette::EMPTY;
use crate::render::{Frame, Subject};
use crate::store::{KnownActivity, Snapshot};

/// The most cells that a picture reads while the view is moving...
const MOST_IN_HASTE: u64 = 1 << 26;
/// ...and once it is at rest: a little over 65536 by 65536.
const MOST_COUNTED: u64 = 5 << 30;
/// The most that are stepped to find births and deaths: a little over 16384 by 16384.
const MOST_STEPPED: u64 = 5 << 26;

/// The pixels in the largest picture, which takes a byte for each until it is sent.
pub fn most_pixels(context: &Context) -> u64 {
    (context.memory() / 4).min(1 << 24)
}

/// A shade for each pixel, then a line of JSON that describes them, all gzipped.
pub fn draw(board: &Board, frame: Frame, layer: Layer, is_hasty: bool) -> Result<Vec<u8>> {
    let (started, snapshot, context) = (Instant::now(), board.snapshot(), &board.open.context);
    let (view, size) = (frame.view(), frame.pixels());
    if size.width * size.height > most_pixels(context) {
        return Err(board.open.refuse(format_args!("a picture of {size} pixels is too large")));
    }
    if !snapshot.grid().extent().contains(view) {
        return Err(board.open.refuse(format_args!("rectangle {view} reaches beyond the board")));
    }
    let best = Method::best(snapshot, view, layer, u64::MAX)?;
    let method = if is_hasty { Method::best(snapshot, view, layer, MOST_IN_HASTE)? } else { best };
    let (mut shown, mut damage) = (Drawing { board, frame, layer, method }, None);
    let mut output = match shown.pixels() {
        // The index can still show where the rest is.
        Err(error) if error.kind() == ErrorKind::Data && !snapshot.is_drawn_on_demand() => {
            (shown.method, damage) = (Method::Index, Some(error.to_string()));
            shown.pixels()
        }
        output => output,
    }?;
    let is_exact = shown.method != Method::Index;
    let description = json!({
        "stamp": site::stamp(board),
        "generation": board.info().generation.to_string(),
        "colours": shown.layer().colours(),
        "key": shown.layer().key(frame.shows_every_cell() && is_exact),
        "is_exact": is_exact,
        "can_improve": method != best && damage.is_none(),
        "remark": remark(snapshot, layer, best),
        "damage": damage,
        "seconds": started.elapsed().as_secs_f64(),
    });
    write!(output, "{description}").and_then(|()| output.finish()).or_cannot("draw", board.name())
}

struct Drawing<'a> {
    board: &'a Board,
    frame: Frame,
    layer: Layer,
    method: Method,
}

impl Drawing<'_> {
    /// Density stands in for births and deaths that are not computed.
    fn layer(&self) -> Layer {
        match (self.layer, self.method) {
            (Layer::Changes, Method::Index | Method::Count) => Layer::Density,
            (layer, _) => layer,
        }
    }

    fn pixels(&self) -> Result<GzEncoder<Vec<u8>>> {
        let &Self { board, frame, layer, method } = self;
        let (snapshot, context) = (board.snapshot(), &board.open.context);
        let step = || Transition::new(snapshot, frame.view(), context);
        let transition = (method == Method::Step).then(step).transpose()?;
        let subject = transition.as_ref().map_or(Subject::Cells(snapshot), Subject::TwoBit);
        let shade = |bins: &Bins| {
            let shades = match method {
                Method::Index => overview::shades(snapshot, bins, context)?,
                Method::Count | Method::Step => subject.shade(bins, context)?,
            };
            if layer == Layer::Awake {
                tint_awake(shades, snapshot, bins, context)
            } else {
                Ok(shades)
            }
        };
        let mut output = GzEncoder::new(Vec::new(), Compression::fast());
        // One count more than it takes leaves room for the answer itself.
        let counts = if method == Method::Step { 4 } else { 2 };
        Painter::new(frame, counts, context)
            .paint(shade, |_, shades| output.write_all(shades).or_cannot("draw", board.name()))?;
        Ok(output)
    }
}

/// Where a picture's shades come from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Index,
    /// The cells in view.
    Count,
    /// Those, and their next generation.
    Step,
}

impl Method {
    /// The best that reads no more than `most` cells, nor more than its own limit.
    fn best(board: &Snapshot, view: Rect, layer: Layer, most: u64) -> Result<Self> {
        Ok(if layer == Layer::Changes && can_step(board, view, most)? {
            Self::Step
        } else if board.is_drawn_on_demand()
            || overview::is_within(board, view, most.min(MOST_COUNTED))?
        {
            // A tree has no index, and counts a vast view roughly by itself.
            Self::Count
        } else {
            Self::Index
        })
    }
}

/// Whether the births and deaths in `view` take no more than `most` cells, or their limit, to find.
pub fn can_step(board: &Snapshot, view: Rect, most: u64) -> Result<bool> {
    let (most, extent) = (most.min(MOST_STEPPED), board.grid().extent());
    if board.info().rule.has_b0() {
        // Empty space comes alive, out of view too.
        return Ok(extent.width.saturating_mul(extent.height) <= most);
    }
    overview::is_within(board, view, most)
}

fn tint_awake(
    shades: Vec<u8>,
    board: &Snapshot,
    bins: &Bins,
    context: &Context,
) -> Result<Vec<u8>> {
    let is_awake = match board.facts().settled {
        KnownActivity::Unknown => shades.iter().map(|&shade| shade != EMPTY).collect(),
        _ => overview::restless_bins(board, bins, context)?,
    };
    Ok(shades
        .into_iter()
        .zip(is_awake)
        .map(|(shade, is_awake)| awake_shade(shade, is_awake))
        .collect())
}

/// What the best picture of a view leaves out.
fn remark(board: &Snapshot, layer: Layer, best: Method) -> &'static str {
    match (layer, best) {
        (Layer::Changes, Method::Index | Method::Count) if board.info().rule.has_b0() => {
            "Under a B0 rule, this board is too large to show births and deaths."
        }
        (Layer::Changes, Method::Index | Method::Count) => "Zoom in to see births and deaths.",
        (Layer::Awake, _) if board.facts().settled == KnownActivity::Unknown => {
            "No job has yet recorded what has settled, so all life counts as awake."
        }
        (_, Method::Index) => "One shade for each block. Zoom in to see every cell counted.",
        _ => "",
    }
}
