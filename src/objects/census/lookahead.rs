//! The *lookahead* finds the objects that are not a single group in the board's own generation.
//!
//! An oscillator may be in pieces, and the pieces may each look like an object: a glider between
//! two reflectors, or two sparkers that meet once in a hundred generations. Only stepping them can
//! tell. So every group that has changed two generations on starts a cluster, and all clusters are
//! stepped side by side. Those that come close are merged, and absorb the settled groups that they
//! reach. A cluster that repeats with cells which are on the board now gives a *candidate*.

use super::cluster::{ClusterState, GroupCluster, Setting, StepOutcome};
use super::effort::MAX_PERIOD;
use super::generation_limits::{GenerationLimits, REVIEW_EVERY};
use super::groups::{GroupFinder, LINK};
use super::padded_bitmap::{PaddedBitmap, WindowBitmaps};
use super::spatial_index::SpatialIndex;
use crate::cells::{Point, Rect};
use crate::context::Monitor;
use crate::kernel;
use crate::objects::figure::Figure;

/// Different groups cannot affect each other before this generation.
const FIRST_MEETING: usize = 2;
/// The most generations to look ahead: one period for all the parts of an object to meet, and one
/// to see it repeat.
const MAX_GENERATIONS: usize = 2 * MAX_PERIOD;
/// The number of generations between checks of the memory in use, and of whether the job should
/// stop.
pub const CHECK_EVERY: usize = 16;
/// The memory that following one cluster of cells takes besides the cells themselves: its record,
/// its entries in lists, and heap overhead.
const CLUSTER_OVERHEAD_BYTES: usize = size_of::<GroupCluster>() + 96;

/// Why a lookahead was not finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookaheadStop {
    /// The clusters outgrew their memory.
    Crowded,
    /// The job was asked to stop.
    Cancelled,
}

/// Steps copies of the changing cells in one region of a census, to find the objects that are in
/// several pieces now. Cells that are stepped together form a [cluster](GroupCluster). Each cluster
/// is known by its *number*, which is its position in `clusters`.
pub struct Lookahead<'a> {
    setting: Setting<'a>,
    /// The cells of the window that the census has read, in generation 0, which is the board's own
    /// generation.
    alive: &'a PaddedBitmap,
    /// The groups of nearby cells that have periods of 1 or 2, and that no cluster has absorbed.
    settled_groups: GroupFinder<'a>,
    /// Every cluster. An entry is `None` once its cluster has ended or been absorbed by another.
    clusters: Vec<Option<GroupCluster>>,
    /// Where each cluster is, by its number.
    spatial_index: SpatialIndex,
    /// The numbers of the clusters that are being stepped. With each is the generation until which
    /// it must be stepped, even if it repeats in place.
    running: Vec<(usize, usize)>,
    generation: usize,
    /// The suspected objects that have been found so far.
    candidates: Vec<Figure>,
    limits: GenerationLimits,
    /// The rectangle whose objects are being counted, measured from the top-left of the window that
    /// was read around it.
    region: Rect,
    /// The memory above which the lookahead gives up as crowded.
    most_bytes: usize,
}

impl<'a> Lookahead<'a> {
    /// Prepares to search one region of a census for objects that are in several pieces. Each group
    /// of nearby cells in `bitmaps.alive` that is different two generations on gets a copy to be
    /// stepped (a cluster). The region is at `region` in that window, and the search may take about
    /// `most_bytes` of memory.
    pub fn new(
        bitmaps: &'a mut WindowBitmaps,
        region: Rect,
        setting: Setting<'a>,
        most_bytes: usize,
    ) -> Result<Self, LookaheadStop> {
        let WindowBitmaps { alive, now_or_next, later } = bitmaps;
        let alive = &*alive;
        now_or_next.step_from(alive, setting.rule_facts);
        later.step_from(now_or_next, setting.rule_facts);
        let mut settled_groups = GroupFinder::new(alive, now_or_next, setting.limit);
        let mut clusters = Vec::new();
        let mut bytes = 0;
        // The sides of the window cut through objects, which then seem to change.
        let inside =
            Rect::from_sides(3, 3, alive.size.width as i64 - 3, alive.size.height as i64 - 3);
        for (at, changed) in later.differences(alive, inside) {
            // A changed cell is in or next to a cell, alive now or in the next generation, of the
            // group that changed it.
            for place in 0..9 {
                let near = Point::new(at.x + place % 3 - 1, at.y + place / 3 - 1);
                settled_groups.take_at(near, changed, |group| {
                    let now =
                        group.after(FIRST_MEETING, &setting.rule_facts.stepper, setting.walls);
                    if !now.is_empty() {
                        let cluster = GroupCluster::new(group, now, FIRST_MEETING);
                        bytes += CLUSTER_OVERHEAD_BYTES + cluster.bytes();
                        clusters.push(Some(cluster));
                    }
                });
            }
            // The clusters will grow, and giving up at once is cheaper than giving up later.
            if bytes > most_bytes / 2 {
                return Err(LookaheadStop::Crowded);
            }
        }
        // Every cluster starts out being stepped, and is entered in the index of places.
        let running = (0..clusters.len()).map(|number| (number, 0)).collect();
        let mut lookahead = Self {
            setting,
            alive,
            settled_groups,
            clusters,
            spatial_index: SpatialIndex::new(alive.size),
            running,
            generation: FIRST_MEETING,
            candidates: Vec::new(),
            limits: GenerationLimits::new(alive.size, region),
            region,
            most_bytes,
        };
        for number in 0..lookahead.clusters.len() {
            lookahead.enter(number);
        }
        Ok(lookahead)
    }

    /// Steps the changing cells until they repeat or are given up, and returns the suspected
    /// objects that reach into the region, with the largest first. Each is a set of whole groups of
    /// nearby cells that probably repeats together. If two overlap, one holds the other.
    pub fn candidates(mut self, monitor: &dyn Monitor) -> Result<Vec<Figure>, LookaheadStop> {
        while !self.running.is_empty() && self.generation < MAX_GENERATIONS {
            kernel::accelerated(
                #[inline(always)]
                || self.step_all(),
            );
            if self.generation.is_multiple_of(REVIEW_EVERY) {
                self.drop_clusters_over_limit();
            }
            if self.generation.is_multiple_of(CHECK_EVERY) {
                if monitor.stop_requested() {
                    return Err(LookaheadStop::Cancelled);
                }
                if self.bytes() > self.most_bytes {
                    return Err(LookaheadStop::Crowded);
                }
            }
            if self.generation.is_power_of_two() && self.are_all_leaving() {
                break;
            }
        }
        self.candidates.retain(|candidate| candidate.bounds().intersection(self.region).is_some());
        Ok(nested(self.candidates, SpatialIndex::new(self.alive.size)))
    }

    /// Stops following the clusters of cells that have gone too long without repeating, so that a
    /// soup does not make the census slow.
    fn drop_clusters_over_limit(&mut self) {
        let Self { limits, clusters, spatial_index, running, settled_groups, .. } = self;
        limits.review(clusters.iter().flatten(), settled_groups);
        running.retain(|&(number, _)| {
            if clusters[number].take_if(|cluster| limits.is_exceeded_by(cluster)).is_some() {
                spatial_index.enter(number, Rect::default());
            }
            clusters[number].is_some()
        });
    }

    /// Advances all the cells that the census is following by one generation. First, each cluster
    /// (cells that are stepped together) absorbs whatever is close enough to affect it.
    #[inline(always)]
    fn step_all(&mut self) {
        let room = Vec::with_capacity(self.running.len());
        let running = std::mem::replace(&mut self.running, room);
        for &(number, _) in &running {
            while self.meet_neighbours(number) {}
        }
        self.generation += 1;
        for (number, mut until) in running {
            if self.step(number, &mut until) {
                self.running.push((number, until));
            }
        }
    }

    /// Makes cluster `number` absorb everything that is close enough to affect it. That may be
    /// other clusters, or the board's still lifes and period-2 oscillators. Returns whether it
    /// absorbed another cluster. If so, it may have new neighbours, and the caller must call this
    /// again.
    #[inline(always)]
    fn meet_neighbours(&mut self, number: usize) -> bool {
        let Some(cluster) = &self.clusters[number] else { return false };
        let setting = self.setting;
        let generation = self.generation;
        let reach = cluster.now().widened::<LINK>();
        // Take out the other clusters that are within reach.
        let mut met = Vec::new();
        for other in self.spatial_index.near(reach.bounds()).filter(|&other| other != number) {
            let is_close = |neighbour: &mut GroupCluster| {
                if !neighbour.footprint().overlaps(&reach) {
                    return false;
                }
                neighbour.catch_up(generation, setting);
                neighbour.now().overlaps(&reach)
            };
            met.extend(
                self.clusters[other].take_if(is_close).map(|neighbour| (Some(other), neighbour)),
            );
        }
        let has_met_others = !met.is_empty();
        // Take the still lifes and period-2 oscillators within reach, in their present phase.
        for (at, cells) in reach.words() {
            self.settled_groups.take_at(at, cells, |group| {
                let now = group.after(generation % 2, &setting.rule_facts.stepper, setting.walls);
                met.push((None, GroupCluster::new(group, now, generation)));
            });
        }
        // Merge them all, and drop the cluster if it grows too large to be an object.
        for (other, part) in met {
            if let Some(other) = other {
                self.enter(other);
            }
            if let Some(cluster) = &mut self.clusters[number] {
                cluster.absorb(&part);
            }
            self.clusters[number].take_if(|cluster| !cluster.fits(setting.limit));
            self.enter(number);
        }
        has_met_others
    }

    /// Advances the cells of cluster `number` by one generation, and returns whether they must be
    /// stepped further. If they have just repeated, and their cycle includes cells that are on the
    /// board now, those are recorded as a suspected object. On a repeat, `until` is set to the
    /// generation by which they will have met any neighbour.
    #[inline(always)]
    fn step(&mut self, number: usize, until: &mut usize) -> bool {
        let Some(cluster) = &mut self.clusters[number] else { return false };
        match cluster.step(self.setting) {
            StepOutcome::Nothing => {}
            StepOutcome::Over => self.clusters[number] = None,
            StepOutcome::Repeats(first) => {
                match first {
                    Some(first) if !self.alive.has(&first) => cluster.mark_as_debris(),
                    Some(first) if self.stands_alone(&first) => self.candidates.push(first),
                    _ => {}
                }
                *until = self.generation + self.time_to_meet_neighbours(number);
            }
        }
        self.enter(number);
        self.clusters[number].as_ref().is_some_and(|cluster| {
            !matches!(cluster.state, ClusterState::Stays { .. }) || self.generation < *until
        })
    }

    /// Returns the generations within which a cluster that repeats in place will meet a neighbour
    /// that also does, if they ever meet. By then the two have been in every combination of their
    /// phases.
    fn time_to_meet_neighbours(&self, number: usize) -> usize {
        let staying = |number: usize| match &self.clusters[number].as_ref()?.state {
            ClusterState::Stays { period, envelope, .. } => Some((*period, envelope)),
            _ => None,
        };
        let Some((period, envelope)) = staying(number) else { return 0 };
        let reach = envelope.widened::<LINK>();
        let others = self.spatial_index.near(reach.bounds()).filter(|&other| other != number);
        let close = others.filter_map(staying).filter(|(_, envelope)| envelope.overlaps(&reach));
        close.map(|(other, _)| period * other + 1).max().unwrap_or(0)
    }

    /// Returns whether all the cells that are still being stepped are ships, with nothing in their
    /// way but other ships. The search for objects can then end early.
    fn are_all_leaving(&self) -> bool {
        let is_clear = |area: Rect| {
            let mut near =
                self.spatial_index.near(area).filter_map(|other| self.clusters[other].as_ref());
            self.settled_groups.cells_in(area) == 0
                && near.all(|other| {
                    matches!(other.state, ClusterState::Travels { .. })
                        || other.footprint().bounds().intersection(area).is_none()
                })
        };
        let mut running =
            self.running.iter().filter_map(|&(number, _)| self.clusters[number].as_ref());
        running
            .all(|ship| ship.way_ahead(self.setting.limit).is_some_and(|mut way| way.all(is_clear)))
    }

    /// Returns whether `figure` is clear of all other cells of the board, so that it can be a whole
    /// object. No other cell may come within [`LINK`] of it, in this generation or the next.
    fn stands_alone(&self, figure: &Figure) -> bool {
        let with_next_generation = |mut cells: Figure| {
            cells.add(&cells.after(1, &self.setting.rule_facts.stepper, None));
            cells
        };
        // The frame is so wide that cutting the board there changes no cell within reach.
        let frame = figure.bounds().inflated(LINK as u64 + 3);
        let rest = Figure::from_words(frame, |at| self.alive.word_at(at) & !figure.word_at(at));
        !with_next_generation(figure.clone())
            .widened::<LINK>()
            .overlaps(&with_next_generation(rest))
    }

    /// Records where the cells of cluster `number` now are, so that its neighbours can find it. A
    /// cluster that has ended is removed from the index.
    #[inline(always)]
    fn enter(&mut self, number: usize) {
        let area = self.clusters[number].as_ref().map(|cluster| cluster.footprint().bounds());
        self.spatial_index.enter(number, area.unwrap_or_default());
    }

    /// Returns about how much memory the clusters and suspected objects take.
    fn bytes(&self) -> usize {
        let clusters: usize = self.clusters.iter().flatten().map(GroupCluster::bytes).sum();
        let candidates: usize = self
            .candidates
            .iter()
            .map(|candidate| size_of_val(candidate) + candidate.bytes())
            .sum();
        self.clusters.len() * CLUSTER_OVERHEAD_BYTES + clusters + candidates
    }
}

/// Sorts suspected objects with the largest first, and drops each that lies only partly in an
/// earlier one. Otherwise, which of the two is counted would depend on what else a region of the
/// census sees. `spatial_index` must be empty.
fn nested(mut candidates: Vec<Figure>, mut spatial_index: SpatialIndex) -> Vec<Figure> {
    candidates.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.population()));
    let mut kept: Vec<Figure> = Vec::new();
    for candidate in candidates {
        let all_or_none = [0, candidate.population()];
        let is_nested = |other: usize| all_or_none.contains(&candidate.shared_with(&kept[other]));
        if spatial_index.near(candidate.bounds()).all(is_nested) {
            spatial_index.enter(kept.len(), candidate.bounds());
            kept.push(candidate);
        }
    }
    kept
}
