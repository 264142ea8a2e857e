//! The census of one *region*, which is one of the rectangles that the board is divided into.
//!
//! A region is read with enough around it to hold the whole of any object that has a cell in it. So
//! neighbouring regions see the same groups along their common border. Each counts only its own
//! cells of those groups, and the objects that start in it.
//!
//! Their lookaheads may still differ, since each sees other things coming. A candidate is therefore
//! taken only if every region that it reaches into finds it. Otherwise one region would count the
//! whole, and another the parts.

use super::border_cache::{BorderCache, BorderCandidates, CandidateId};
use super::catalogue::Catalogue;
use super::cell_counter::CellCounter;
use super::effort::MAX_SIDE;
use super::lookahead::{Lookahead, LookaheadStop};
use super::padded_bitmap::WindowBitmaps;
use super::rule_facts::RuleFacts;
use super::seam::TwistedSeams;
use super::source::CensusSource;
use super::totals::CellCounts;
use super::window::{LEAST_LIMIT, RegionWindow};
use crate::cells::{BoardCopy, Motion, Rect, Size, Topology};
use crate::context::Monitor;
use crate::error::Result;
use crate::objects::figure::Figure;
use crate::store::{Part, Snapshot, live_parts};

/// The board is divided into regions of this size, which is two blocks by two. It depends neither
/// on memory nor on the rectangle that is asked for, so no verdict does.
const REGION_SIZE: Size = Size::new(1920, 2048);
/// The memory for stepping copies of one region's changing cells, to find objects that are in
/// several pieces. A region that needs more is *crowded*: it is cut into quarters, in which the
/// longest side of such an object is halved. The cutting ends at [`LEAST_LIMIT`], where a window is
/// too small to be crowded.
const LOOKAHEAD_BYTES: usize = 3 << 20;
/// The most memory that counting a region takes: three bitmaps, some blocks and a lookahead.
pub const REGION_BYTES: u64 = 7 << 20;

/// A rectangle of the board that is counted as a unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CensusRegion {
    /// The region's cells, where they are stored. Across a seam they appear somewhere else, but the
    /// lookahead is always made here.
    frame: Rect,
    /// The census joins separate pieces into one object only if the whole is at most this wide and
    /// this high.
    limit: u64,
}

/// Everything that one thread needs to count regions.
pub struct CensusWorker<'a> {
    pub source: CensusSource<'a>,
    pub bitmaps: WindowBitmaps,
    /// The window that `bitmaps.alive` holds, if its cells have not been changed since they were
    /// read.
    pub in_view: Option<Rect>,
    pub catalogue: Catalogue<'a>,
    pub border_cache: &'a BorderCache,
    pub rule_facts: &'a RuleFacts,
    pub monitor: &'a dyn Monitor,
}

impl CensusWorker<'_> {
    /// Reads the window around `frame` for objects of up to `limit`, unless it is already in
    /// memory.
    fn read_window(&mut self, frame: Rect, limit: u64) -> Result<RegionWindow> {
        let window = RegionWindow::around(frame, limit, &self.source)?;
        if self.in_view.take() != Some(window.area) {
            self.bitmaps.alive.read(&mut self.source, window.area)?;
        }
        self.in_view = Some(window.area);
        Ok(window)
    }
}

impl CensusRegion {
    /// Shares out the census's work, so that each region is counted once. `part` is the live part
    /// of one block.
    ///
    /// Returns the regions whose first live part within `area` is `part`. With each comes the
    /// motion that takes it to where it appears in `area`. `source` must read `board`.
    pub fn starting_in(
        part: &Part,
        board: &Snapshot,
        area: Rect,
        source: &CensusSource,
    ) -> Result<Vec<(Self, Motion)>> {
        let motion = Motion::taking(part.block.shape.rect, part.orientation, part.corner);
        let mut regions = Vec::new();
        for rectangle in division_under(motion.inverse().apply(part.rect), source.topology()) {
            let Some(wanted) = motion.apply(rectangle).intersection(area) else { continue };
            let first = live_parts(board, wanted).next().transpose()?;
            if first
                .is_some_and(|first| (first.block.id, first.corner) == (part.block.id, part.corner))
            {
                regions.push((Self::of(rectangle, source)?, motion));
            }
        }
        Ok(regions)
    }

    /// Returns the regions that overlap `area`, which must not cross a seam.
    pub fn covering(area: Rect, source: &CensusSource) -> Result<Vec<Self>> {
        division_under(area, source.topology()).map(|piece| Self::of(piece, source)).collect()
    }

    /// Returns the region for a rectangle from [`division_under`], shrunk to its live cells.
    fn of(rectangle: Rect, source: &CensusSource) -> Result<Self> {
        Ok(Self { frame: source.live_bounds(rectangle)?, limit: MAX_SIDE })
    }

    /// Adds the objects that start both in this region and in `area` to the catalogue, and returns
    /// the counts of the live cells that are in both. `motion` takes the region to where it
    /// appears.
    pub fn count(
        self,
        motion: Motion,
        area: Rect,
        worker: &mut CensusWorker,
    ) -> Result<CellCounts> {
        let mut cells = CellCounts::default();
        let shown = motion.apply(self.frame);
        let Some(core) = shown.intersection(area) else { return Ok(cells) };
        match self.agreed_candidates(shown, worker) {
            Ok(Some((window, candidates))) => {
                let CensusWorker { source, bitmaps, in_view, catalogue, rule_facts, .. } = worker;
                catalogue.origin = window.area.corner();
                // Counting erases the suspected objects from the bitmap.
                *in_view = None;
                let seams = TwistedSeams::in_window(source.topology(), window.area);
                let into_window = motion.shifted(-window.area.x, -window.area.y);
                let candidates =
                    candidates.into_iter().map(|candidate| candidate.moved(into_window));
                let counter = CellCounter::new(window.local(core), seams, catalogue);
                counter.count(bitmaps, candidates, window.setting(rule_facts))
            }
            Ok(None) => {
                for quarter in self.quarters() {
                    cells.add(quarter.count(motion, area, worker)?);
                }
                Ok(cells)
            }
            // A damaged block may lie far from the cells that were asked for, so try just those.
            Err(error) if core != shown && !error.is_cancelled() => {
                Self { frame: motion.inverse().apply(core), ..self }.count(motion, area, worker)
            }
            Err(error) => Err(error),
        }
    }

    /// Finds the suspected objects in this region of a census, and keeps those that every
    /// neighbouring region which they reach into finds too. It also reads the window around
    /// `shown`, which is where the region appears. Returns `None` if the search outgrew its memory.
    fn agreed_candidates(
        self,
        shown: Rect,
        worker: &mut CensusWorker,
    ) -> Result<Option<(RegionWindow, Vec<Figure>)>> {
        let Some(found) = self.look_ahead(worker)? else { return Ok(None) };
        worker.border_cache.note(self, Some(self.crossing_border(&found).collect()));
        let mut agreed = Vec::new();
        for candidate in found {
            if self.frame.contains(candidate.bounds()) || is_agreed(&candidate, worker)? {
                agreed.push(candidate);
            }
        }
        // Groups have the full limit in every region, however crowded.
        Ok(Some((worker.read_window(shown, MAX_SIDE)?, agreed)))
    }

    /// Steps copies of the region's changing cells, and returns the suspected objects that reach
    /// into it, at their places on the board. Returns `None` if the search outgrew its memory.
    fn look_ahead(self, worker: &mut CensusWorker) -> Result<Option<Vec<Figure>>> {
        let window = worker.read_window(self.frame, self.limit)?;
        let most_bytes = if self.limit > LEAST_LIMIT { LOOKAHEAD_BYTES } else { usize::MAX };
        let region = window.local(self.frame);
        let setting = window.setting(worker.rule_facts);
        let lookahead = Lookahead::new(&mut worker.bitmaps, region, setting, most_bytes);
        match lookahead.and_then(|lookahead| lookahead.candidates(worker.monitor)) {
            Ok(candidates) => {
                let onto_board = Motion::default().shifted(window.area.x, window.area.y);
                Ok(Some(
                    candidates.into_iter().map(|candidate| candidate.moved(onto_board)).collect(),
                ))
            }
            Err(LookaheadStop::Crowded) => Ok(None),
            Err(LookaheadStop::Cancelled) => Err(super::cancellation()),
        }
    }

    /// Lists those of the suspected objects in `found` that cross the region's borders, and so must
    /// be agreed with its neighbours.
    fn crossing_border(self, found: &[Figure]) -> impl Iterator<Item = CandidateId> {
        found
            .iter()
            .filter(move |candidate| !self.frame.contains(candidate.bounds()))
            .map(CandidateId::of)
    }

    /// Returns the suspected objects that cross this region's borders, for comparison with a
    /// neighbour's. They come from the cache, or else from a fresh search of the region.
    fn border_candidates(self, worker: &mut CensusWorker) -> Result<BorderCandidates> {
        if let Some(border_candidates) = worker.border_cache.recall(self) {
            return Ok(border_candidates);
        }
        let border_candidates: BorderCandidates =
            self.look_ahead(worker)?.map(|found| self.crossing_border(&found).collect());
        worker.border_cache.note(self, border_candidates.clone());
        Ok(border_candidates)
    }

    /// Returns whether this region rejects a suspected object that a neighbour found: the object
    /// crosses this region's border, but this region's own search did not find it. A region that is
    /// too busy to search within its memory asks its four quarters.
    fn disputes(self, candidate: &Figure, worker: &mut CensusWorker) -> Result<bool> {
        let bounds = candidate.bounds();
        if self.frame.intersection(bounds).is_none() {
            return Ok(false);
        }
        match self.border_candidates(worker) {
            Ok(Some(border_candidates)) => Ok(!self.frame.contains(bounds)
                && !border_candidates.contains(&CandidateId::of(candidate))),
            Ok(None) => {
                for quarter in self.quarters() {
                    if quarter.disputes(candidate, worker)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Err(error) if error.is_cancelled() => Err(error),
            // A damaged block is reported by the region that counts it, if any does.
            Err(_) => Ok(false),
        }
    }

    /// Cuts a region that is too busy to search within its memory into four. Each of them looks for
    /// objects of only half the size.
    fn quarters(self) -> impl Iterator<Item = Self> {
        let quarter = Size::new(self.frame.width.div_ceil(2), self.frame.height.div_ceil(2));
        self.frame.pieces(quarter).map(move |frame| Self { frame, limit: self.limit / 2 })
    }
}

/// Returns whether every region of the census that a suspected object reaches into finds it too, on
/// either side of any seam. Only then is it counted whole, so that no cell is counted twice.
fn is_agreed(candidate: &Figure, worker: &mut CensusWorker) -> Result<bool> {
    let topology = worker.source.topology();
    for BoardCopy { area, motion } in topology.copies_in(candidate.bounds()) {
        let seen_there = candidate.clone().moved(motion.inverse());
        for rectangle in division_under(area, topology) {
            if CensusRegion::of(rectangle, &worker.source)?.disputes(&seen_there, worker)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// Lists those rectangles of the board's fixed division that overlap `area`. A region is the live
/// part of one such rectangle.
fn division_under(area: Rect, topology: Topology) -> impl Iterator<Item = Rect> {
    let left = area.x - area.x.rem_euclid(REGION_SIZE.width as i64);
    let top = area.y - area.y.rem_euclid(REGION_SIZE.height as i64);
    let pieces = Rect::from_sides(left, top, area.right(), area.bottom()).pieces(REGION_SIZE);
    pieces.filter_map(move |piece| {
        Rect::at(piece.corner(), REGION_SIZE).intersection(topology.extent())
    })
}
