//! Noting where one kind of object lies, while a census is taken.

use std::collections::BinaryHeap;
use std::sync::{Mutex, PoisonError};

use super::apgcode::apgcode;
use super::fate::{Effort, MAX_PERIOD, MAX_SIDE, cycle_of};
use super::laws::Laws;
use super::names::code_named;
use super::split::objects_in;
use super::totals::Census;
use crate::cells::Rect;
use crate::error::{Cause, Error, Result};
use crate::formats::apgcode::{Apgcode, is_meant};
use crate::objects::figure::Figure;

/// A rectangle as y, x, width and height, which sort in reading order.
type Place = (i64, i64, u64, u64);

/// What [a search](crate::Board::find) found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Found {
    /// The object's apgcode, as a census lists it.
    pub code: String,
    /// How many there are, whether or not the limit left room for their places.
    pub count: u64,
    /// The rectangles around the first of them, in reading order of their top-left corners.
    pub places: Vec<Rect>,
    /// The census that was taken on the way.
    pub census: Census,
}

/// Keeps the first places of one kind, in whatever order the threads come upon them.
pub struct Search {
    code: String,
    limit: usize,
    /// The most places that the memory budget holds.
    room: usize,
    /// How many were seen, and the first of them.
    seen: Mutex<(u64, BinaryHeap<Place>)>,
}

impl Search {
    /// For at most `limit` places, in a third of `memory`.
    pub fn new(code: String, limit: usize, memory: u64) -> Self {
        let room = (memory / 3) as usize / size_of::<Place>();
        Self { code, limit, room, seen: Mutex::default() }
    }

    /// What its places may come to take.
    pub fn most_bytes(&self) -> u64 {
        (self.limit.min(self.room) * size_of::<Place>()) as u64
    }

    pub fn wants(&self, code: &str) -> bool {
        self.code == code
    }

    #[cold]
    pub fn note(&self, Rect { x, y, width, height }: Rect) {
        let (count, first) = &mut *self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let place = (y, x, width, height);
        *count += 1;
        if first.len() < self.limit.min(self.room) {
            first.push(place);
        } else if let Some(mut last) = first.peek_mut().filter(|last| place < **last) {
            *last = place;
        }
    }

    /// Fails rather than give fewer places than were asked for and exist.
    pub fn finish(self, census: Census) -> Result<Found> {
        let Self { code, limit, room, seen } = self;
        let (count, first) = seen.into_inner().unwrap_or_else(PoisonError::into_inner);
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

/// The code under which a census lists `object`: a name, or the apgcode of any phase, turned any way.
pub fn listed_code(object: &str, laws: &Laws) -> Result<String> {
    if !is_meant(object) {
        return code_named(object, laws.rule);
    }
    let refusal = |cause: String| Error::usage(format_args!("cannot find {object}: {cause}"));
    let code = Apgcode::parse(object).map_err(refusal)?;
    let bounds = code.cells().fold(Rect::default(), |all, cell| all.union(Rect::of_cell(cell)));
    if bounds.is_empty() || bounds.width.max(bounds.height) > MAX_SIDE {
        let size = bounds.size();
        return Err(refusal(format!(
            "it is {size} cells, and an object is from 1 to {MAX_SIDE} across"
        )));
    }
    let figure = Figure::from_cells(Vec::from_iter(code.cells()).into_iter());
    let cycle = cycle_of(&figure, Effort::Full, laws, None).ok_or_else(|| {
        refusal(format!(
            "under {} its cells do not repeat within {MAX_PERIOD} generations and {MAX_SIDE} cells \
             across, so they are no object",
            laws.rule
        ))
    })?;
    let mut parts = objects_in(&figure, cycle, laws);
    match parts.len() {
        1 => Ok(apgcode(&figure, cycle, laws)),
        count => {
            let code =
                |part| Some(apgcode(&part, cycle_of(&part, Effort::Full, laws, None)?, laws));
            let first = parts.find_map(code).unwrap_or_default();
            Err(refusal(format!("a census counts it as {count} objects, the first being {first}")))
        }
    }
}
