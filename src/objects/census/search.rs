//! Noting where one kind of object lies, while a census is taken.

use std::collections::BinaryHeap;

use parking_lot::Mutex;

use super::apgcode::apgcode;
use super::effort::{MAX_PERIOD, MAX_SIDE, RepeatEffort, repeat_of};
use super::names::code_named;
use super::rule_facts::RuleFacts;
use super::split::objects_in;
use super::totals::Census;
use crate::cells::Rect;
use crate::error::{Cause, Error, Result};
use crate::formats::apgcode::{Apgcode, is_meant};
use crate::objects::figure::Figure;

/// A rectangle as its y, x, width and height, so that rectangles sort in reading order.
type SortablePlace = (i64, i64, u64, u64);

/// What [a search](crate::Board::find) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// The object's apgcode, as a census lists it.
    pub code: String,
    /// How many of the object there are, whether or not the limit left room for their places.
    pub count: u64,
    /// The rectangles around the first objects, in reading order of their top-left corners.
    pub places: Vec<Rect>,
    /// The census that was taken on the way.
    pub census: Census,
}

/// Keeps the first places in reading order of one kind of object, in whatever order the threads
/// find them.
pub struct ObjectSearch {
    /// The apgcode of the object that is sought.
    code: String,
    /// The most places that the caller wants.
    limit: usize,
    /// The most places that the memory budget holds.
    room: usize,
    /// How many objects have been found, and the first of their places.
    seen: Mutex<(u64, BinaryHeap<SortablePlace>)>,
}

impl ObjectSearch {
    /// Starts a search that keeps at most `limit` places, in at most a third of `memory`.
    pub fn new(code: String, limit: usize, memory: u64) -> Self {
        let room = (memory / 3) as usize / size_of::<SortablePlace>();
        Self { code, limit, room, seen: Mutex::default() }
    }

    /// Returns the most memory that the places can come to take.
    pub fn most_bytes(&self) -> u64 {
        (self.limit.min(self.room) * size_of::<SortablePlace>()) as u64
    }

    /// Returns whether `code` is the apgcode that is sought.
    pub fn wants(&self, code: &str) -> bool {
        self.code == code
    }

    /// Counts an object in this rectangle, and keeps its place if it is among the first.
    #[cold]
    pub fn note(&self, Rect { x, y, width, height }: Rect) {
        let (count, first) = &mut *self.seen.lock();
        let place = (y, x, width, height);
        *count += 1;
        if first.len() < self.limit.min(self.room) {
            first.push(place);
        } else if let Some(mut last) = first.peek_mut().filter(|last| place < **last) {
            *last = place;
        }
    }

    /// Returns what was found. It fails if the memory held fewer places than were asked for and
    /// exist.
    pub fn finish(self, census: Census) -> Result<Found> {
        let Self { code, limit, room, seen } = self;
        let (count, first) = seen.into_inner();
        if count.min(limit as u64) > room as u64 {
            return Err(Error::usage(format_args!(
                "there are {count} of {code}, and the memory budget holds the places of {room}: \
                 lower the limit, or allow more memory"
            ))
            .because(Cause::MemoryBudget));
        }
        let rect = |(y, x, width, height)| Rect::new(x, y, width, height);
        let places = first.into_sorted_vec().into_iter().map(rect).collect();
        Ok(Found { code, count, places, census })
    }
}

/// Returns the code under which a census lists `object`. The object is given by a name, or by the
/// apgcode of any of its phases in any orientation.
pub fn listed_code(object: &str, rule_facts: &RuleFacts) -> Result<String> {
    if !is_meant(object) {
        return code_named(object, rule_facts.rule);
    }
    let refusal = |reason: String| Error::usage(format_args!("cannot find {object}: {reason}"));
    let code = Apgcode::parse(object).map_err(refusal)?;
    let bounds = code.cells().fold(Rect::default(), |all, cell| all.union(Rect::of_cell(cell)));
    if bounds.is_empty() || bounds.width.max(bounds.height) > MAX_SIDE {
        let size = bounds.size();
        return Err(refusal(format!(
            "it is {size} cells, and an object is from 1 to {MAX_SIDE} across"
        )));
    }
    let figure = Figure::from_cells(Vec::from_iter(code.cells()).into_iter());
    let repeat = repeat_of(&figure, RepeatEffort::Full, rule_facts, None).ok_or_else(|| {
        refusal(format!(
            "under the board's rule its cells do not repeat within {MAX_PERIOD} generations and \
             {MAX_SIDE} cells across, so they are no object"
        ))
    })?;
    let mut parts = objects_in(&figure, repeat, rule_facts);
    let count = parts.len();
    if count == 1 {
        return Ok(apgcode(&figure, repeat, rule_facts));
    }
    let code_of = |part: Figure| {
        let repeat = repeat_of(&part, RepeatEffort::Full, rule_facts, None)?;
        Some(apgcode(&part, repeat, rule_facts))
    };
    let first = parts.find_map(code_of).unwrap_or_default();
    Err(refusal(format!("a census counts it as {count} objects, the first being {first}")))
}
