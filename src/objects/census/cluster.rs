//! A *cluster* is a set of groups that have met during the lookahead, and are stepped together.

use super::effort::SHORT_PERIOD;
use super::rule_facts::RuleFacts;
use crate::cells::{Point, Rect, Size};
use crate::objects::figure::Figure;

/// The number of generations between the phases that are saved to compare later ones with. Phases
/// at powers of two are saved as well.
const SAVE_EVERY: usize = 16;

/// The conditions under which the clusters of one window are stepped.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub rule_facts: &'a RuleFacts,
    /// The rectangle inside the board's walls, if it has any.
    pub walls: Option<Rect>,
    /// The census gives up on a cluster that grows beyond this size.
    pub limit: Size,
}

/// A *cluster*: cells that the census steps together to see whether they repeat. It starts as one
/// group of nearby cells, and absorbs whatever it meets. Generation 0 is the board's own
/// generation.
pub struct GroupCluster {
    /// The cells that the cluster's groups have on the board, in generation 0.
    start: Figure,
    /// The cluster's cells in `generation`.
    now: Figure,
    generation: usize,
    pub state: ClusterState,
    /// Whether nothing has joined the cluster's first group.
    is_one_group: bool,
}

/// What has become of a cluster since anything last joined it.
pub enum ClusterState {
    /// The cluster has not repeated yet.
    Open {
        /// The earlier phases that each generation is compared with.
        saved_phases: Vec<SavedPhase>,
        /// The last generation in which half of the cluster's first cells were alive. That is a
        /// sign that it will repeat, since an oscillator keeps restoring most of itself, while a
        /// soup only destroys.
        last_sign: usize,
    },
    /// The cluster repeats, and moves by `shift` in each `period`.
    Travels { period: usize, shift: Point },
    /// The cluster repeats in place.
    Stays {
        period: usize,
        /// Every cell that is alive in any of the cluster's phases.
        envelope: Figure,
        /// Whether the cluster has come to rest as something that is not on the board now.
        is_debris: bool,
    },
}

/// An earlier phase of a cluster, kept as a hash of its shape and its place.
pub struct SavedPhase {
    fingerprint: u64,
    corner: Point,
    generation: usize,
}

/// What happened to a cluster in one generation.
pub enum StepOutcome {
    /// The cluster goes on as before.
    Nothing,
    /// The cluster died, grew too large or moved too far.
    Over,
    /// The cluster has just repeated. The figure is the phase that it would have in generation 0,
    /// had it always repeated. There is no figure if the cluster is a single group with a short
    /// period, since that is recognized anyway when the groups are judged.
    Repeats(Option<Figure>),
}

impl GroupCluster {
    /// Starts to follow one `group` of nearby cells, to see whether it repeats. `now` is what the
    /// group has become by `generation`, when left alone.
    pub fn new(group: &Figure, now: Figure, generation: usize) -> Self {
        let state = ClusterState::open(group, generation);
        Self { start: group.clone(), now, generation, state, is_one_group: true }
    }

    /// Returns the cluster's cells in the generation that it has been stepped to.
    pub fn now(&self) -> &Figure {
        &self.now
    }

    /// Returns the cells that the cluster may occupy until it is next stepped. A cluster that
    /// repeats in place is not stepped with the rest, so all of its phases count.
    pub fn footprint(&self) -> &Figure {
        match &self.state {
            ClusterState::Stays { envelope, .. } => envelope,
            _ => &self.now,
        }
    }

    /// Returns the bytes that the cluster takes on the heap.
    pub fn bytes(&self) -> usize {
        let state = match &self.state {
            ClusterState::Open { saved_phases, .. } => {
                saved_phases.capacity() * size_of::<SavedPhase>()
            }
            ClusterState::Travels { .. } => 0,
            ClusterState::Stays { envelope, .. } => envelope.bytes(),
        };
        self.start.bytes() + self.now.bytes() + state
    }

    /// Merges `other` into these cells, because the two have come close enough to affect each
    /// other. Both must be at the same generation. The search for a repeat starts again.
    pub fn absorb(&mut self, other: &Self) {
        let last_sign = self.last_sign().min(other.last_sign());
        self.start.add(&other.start);
        self.now.add(&other.now);
        self.state = ClusterState::open(&self.start, last_sign);
        self.is_one_group = false;
    }

    /// Returns whether the cluster is within `limit`, both in generation 0 and now.
    pub fn fits(&self, limit: Size) -> bool {
        self.start.fits(limit) && self.now.fits(limit)
    }

    /// Brings an oscillator or still life up to `generation`, since it is not stepped once it is
    /// known to repeat in place. Any other cluster of cells is never behind, and is left alone.
    pub fn catch_up(&mut self, generation: usize, Setting { rule_facts, walls, .. }: Setting) {
        if let ClusterState::Stays { period, .. } = self.state {
            for _ in 0..(generation - self.generation) % period {
                self.now.step(&rule_facts.stepper, walls);
            }
            self.generation = generation;
        }
    }

    /// Records that these cells have come to rest as something that is not on the board now, which
    /// is called *debris*. Much debris shows a soup that is still active. A ship is not marked,
    /// because it will leave.
    pub fn mark_as_debris(&mut self) {
        if let ClusterState::Stays { is_debris, .. } = &mut self.state {
            *is_debris = true;
        }
    }

    /// Returns whether these cells have come to rest as something that is not on the board now.
    /// That ends when anything joins them, as happens to the still lifes that some oscillators make
    /// and then destroy.
    pub fn is_debris(&self) -> bool {
        matches!(self.state, ClusterState::Stays { is_debris: true, .. })
    }

    /// Returns the generations since these cells last looked likely to repeat, or `None` if they
    /// have repeated. The sign of that is that half of the cells which they started with are alive
    /// again.
    pub fn time_without_sign(&self) -> Option<usize> {
        matches!(self.state, ClusterState::Open { .. }).then(|| self.generation - self.last_sign())
    }

    /// Advances these cells by one generation, and reports whether they have repeated an earlier
    /// shape, or have died, grown too large or moved too far to be an object.
    #[inline(always)]
    pub fn step(&mut self, setting: Setting) -> StepOutcome {
        self.now.step(&setting.rule_facts.stepper, setting.walls);
        self.generation += 1;
        let Self { start, now, generation, state, .. } = self;
        let has_left = now.corner.x.abs_diff(start.corner.x) > setting.limit.width
            || now.corner.y.abs_diff(start.corner.y) > setting.limit.height;
        if now.is_empty() || !now.fits(setting.limit) || has_left {
            return StepOutcome::Over;
        }
        let ClusterState::Open { saved_phases, last_sign } = state else {
            return StepOutcome::Nothing;
        };
        let here = SavedPhase::of(now, *generation);
        if let Some(then) = saved_phases.iter().rfind(|saved| saved.fingerprint == here.fingerprint)
        {
            let shift = Point::new(here.corner.x - then.corner.x, here.corner.y - then.corner.y);
            let period = here.generation - then.generation;
            return StepOutcome::Repeats(self.record_repeat(period, shift, setting));
        }
        if generation.is_power_of_two() || generation.is_multiple_of(SAVE_EVERY) {
            saved_phases.push(here);
        }
        if generation.is_multiple_of(2) && 2 * start.shared_with(now) >= start.population() {
            *last_sign = *generation;
        }
        StepOutcome::Nothing
    }

    /// Lists rectangles that cover the path of a ship, as far as the census would follow it.
    /// Returns `None` if these cells are not known to be a ship.
    pub fn way_ahead(&self, limit: Size) -> Option<impl Iterator<Item = Rect>> {
        let ClusterState::Travels { period, shift } = self.state else { return None };
        let pace = shift.x.unsigned_abs().max(shift.y.unsigned_abs());
        // Every phase is within half a period of this one or of its next repeat, and cells spread
        // by at most one place in a generation.
        let around = self.now.bounds().inflated(period.div_ceil(2) as u64 + 2);
        // The path is cut into legs of whole periods, each at least 8 cells long.
        let periods = 8_u64.div_ceil(pace);
        let after = move |legs: u64| {
            around.shifted(shift.x * (legs * periods) as i64, shift.y * (legs * periods) as i64)
        };
        let legs = limit.width.max(limit.height).div_ceil(pace * periods);
        Some((0..legs).map(move |leg| after(leg).union(after(leg + 1))))
    }

    /// Returns the last generation in which half of the starting cells were alive again, which is a
    /// sign that they will repeat. If they have repeated, it returns the present generation.
    fn last_sign(&self) -> usize {
        match self.state {
            ClusterState::Open { last_sign, .. } => last_sign,
            _ => self.generation,
        }
    }

    /// Records that these cells repeat after `period` generations, moved by `shift`. Returns the
    /// phase that they would have in the board's own generation, had they always repeated. Returns
    /// `None` for a lone group with a short period, which the census recognizes anyway.
    fn record_repeat(&mut self, period: usize, shift: Point, setting: Setting) -> Option<Figure> {
        let Setting { rule_facts, walls, .. } = setting;
        self.state = if shift == Point::default() {
            let mut envelope = self.now.clone();
            let mut phase = self.now.clone();
            for _ in 1..period {
                phase.step(&rule_facts.stepper, walls);
                envelope.add(&phase);
            }
            ClusterState::Stays { period, envelope, is_debris: false }
        } else {
            ClusterState::Travels { period, shift }
        };
        if self.is_one_group && self.generation == period && period <= SHORT_PERIOD {
            return None;
        }
        // Unlike `start`, this phase includes the sparks that died before they could meet the rest.
        let periods = self.generation.div_ceil(period);
        let mut first =
            self.now.after(periods * period - self.generation, &rule_facts.stepper, walls);
        first.corner.x -= shift.x * periods as i64;
        first.corner.y -= shift.y * periods as i64;
        Some(first)
    }
}

impl ClusterState {
    /// Returns the state of a cluster that starts as `start` and has not repeated yet.
    fn open(start: &Figure, last_sign: usize) -> Self {
        Self::Open { saved_phases: vec![SavedPhase::of(start, 0)], last_sign }
    }
}

impl SavedPhase {
    /// Remembers the shape and place that `figure` has in `generation`, so that a later repeat can
    /// be recognized.
    #[inline(always)]
    fn of(figure: &Figure, generation: usize) -> Self {
        Self { fingerprint: figure.fingerprint(), corner: figure.corner, generation }
    }
}
