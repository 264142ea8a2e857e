//! What a commit remembers of a search for the generation at which the board settles, so that a
//! later job can go on with it.
//!
//! An *age* is a number of generations counted from the start of the search.

use std::fmt;

use super::activity::{KnownActivity, PERIOD};
use super::fields::{FieldReader, FieldWriter};
use super::grid::Grid;
use crate::store::index::NodeLink;

/// No age is greater than this, so that sums of a few ages cannot overflow.
pub const GREATEST_AGE: u64 = 1 << 52;

/// How a board came to rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settling {
    /// The fewest generations, from the start of the run, after which the board repeats.
    pub lifespan: u64,
    /// The fewest generations after which the settled board, without any escaped ships, repeats.
    pub period: u64,
    /// The sum of the active cells over the lifespan: the size of an avalanche.
    pub activity: u64,
    /// On the infinite plane, the ships that will never meet anything. They are left out of what
    /// repeats.
    pub escaped: u64,
}

/// Writes, for example, `lifespan 0, period 4, activity 0, 0 escaped`.
impl fmt::Display for Settling {
    /// Writes how the board settled, as one line for the user.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lifespan, period, activity, escaped } = self;
        write!(f, "lifespan {lifespan}, period {period}, activity {activity}, {escaped} escaped")
    }
}

/// The search that made a commit, if one did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(clippy::large_enum_variant, reason = "the facts of a commit are copied, and are few")]
pub enum SearchRecord {
    /// The commit was not made by a search.
    #[default]
    None,
    Unfinished(UnfinishedSearch),
    Finished(FinishedSearch),
}

/// All that is needed to go on with a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnfinishedSearch {
    /// The board at age 0.
    pub start: KeptCommit,
    /// The sum of the active cells of all generations from the start up to this commit's.
    pub activity: u64,
    /// Boards on the way that the search can go back to, the later one first.
    pub milestones: [Option<Milestone>; 2],
    pub history: ActivityHistory,
    /// The least age at which the search will next look for a period.
    pub next_look: u64,
    pub stage: SearchStage,
}

/// Another state of the board than the current one, whose pages are kept from reuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeptCommit {
    pub generation: u64,
    /// How much its index knows about where the board has settled.
    pub(in crate::store) settled: KnownActivity,
    pub(in crate::store) root: Option<NodeLink>,
}

/// A board that a search has passed and may go back to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Milestone {
    pub commit: KeptCommit,
    /// The sum of the active cells of all generations from the start up to this board's.
    pub activity: u64,
}

/// A summary, of fixed size, of the numbers of active cells in all generations so far. The search
/// itself says how each field is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ActivityHistory {
    /// A hash of the latest numbers.
    pub signature: u64,
    /// What the signature was at evenly spaced ages.
    pub earlier_signatures: [u64; Self::SIGNATURES],
    /// The last age at which the signature was one of the earlier ones, or 0.
    pub last_recurrence: u64,
    /// The low bits of the latest numbers, each at its age modulo their count.
    pub recent_counts: [u32; Self::RECENT_COUNTS],
    /// The age from which each number has come again after that many generations.
    pub regular_from: u64,
}

/// What an unfinished search is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchStage {
    /// The board is being stepped on.
    Stepping,
    /// No cell has been active since the age `since`.
    Idle { since: u64 },
    /// The board waits while a copy of it without its ships, `probe`, is stepped ahead. The copy
    /// has not yet been the same as it started.
    Probing { probe: KeptCommit },
    /// The board `repeating` has this `period`, apart from its `escaped` ships. The search has gone
    /// back, and is stepping towards the first generation that repeats.
    Retracing { repeating: KeptCommit, period: u64, escaped: u64 },
    /// The board has not settled within `max` generations, and is being stepped to that age.
    GivingUp { max: u64 },
}

/// The result of a search, in the commit that the search ended with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FinishedSearch {
    /// The generation at which the search began.
    pub start: u64,
    /// The search's limit on the lifespan and the period together, in generations.
    pub max: u64,
    /// How the board settled, or `None` if it did not within `max` generations.
    pub settling: Option<Settling>,
    /// Whether the result has been handed to the user.
    pub is_reported: bool,
}

impl SearchRecord {
    /// The value of the first byte if there is no search.
    const NONE: u8 = 0;
    /// The value of the first byte if an unfinished search follows.
    const UNFINISHED: u8 = 1;
    /// The value of the first byte if a finished search follows.
    const FINISHED: u8 = 2;

    /// Returns the search if it is unfinished.
    pub fn unfinished(&self) -> Option<&UnfinishedSearch> {
        if let Self::Unfinished(search) = self { Some(search) } else { None }
    }

    /// Lists the other states of the board that this record keeps.
    pub(in crate::store) fn kept_commits(&self) -> impl Iterator<Item = KeptCommit> {
        self.unfinished().into_iter().flat_map(UnfinishedSearch::kept_commits)
    }

    /// Appends the record to the bytes of a commit slot.
    pub(super) fn encode(&self, fields: &mut FieldWriter) {
        match self {
            Self::None => _ = fields.u8(Self::NONE),
            Self::Unfinished(search) => search.encode(fields.u8(Self::UNFINISHED)),
            Self::Finished(search) => search.encode(fields.u8(Self::FINISHED)),
        }
    }

    /// Reads the record from the slot of a board on `grid` at `generation`. The cells do not depend
    /// on it, so one that makes no sense is dropped and is not an error.
    pub(super) fn decode(fields: &mut FieldReader, grid: &Grid, generation: u64) -> Self {
        if fields.is_at_end() {
            return Self::None;
        }
        let record = match fields.u8() {
            Self::UNFINISHED => UnfinishedSearch::decode(fields, grid)
                .filter(|search| search.is_possible_at(generation))
                .map(Self::Unfinished),
            Self::FINISHED => FinishedSearch::decode(fields).map(Self::Finished),
            _ => None,
        };
        record.unwrap_or_default()
    }
}

impl UnfinishedSearch {
    /// Returns a search that is about to begin on the board `start`.
    pub fn from_start(start: KeptCommit) -> Self {
        Self {
            start,
            activity: 0,
            milestones: [None; _],
            history: ActivityHistory::EMPTY,
            next_look: 0,
            stage: SearchStage::Stepping,
        }
    }

    /// Lists the boards that the search can go back to, the latest first. The last is its start.
    pub fn milestones_and_start(&self) -> impl Iterator<Item = Milestone> + use<> {
        let start = Milestone { commit: self.start, activity: 0 };
        self.milestones.into_iter().flatten().chain([start])
    }

    /// Lists all of the other states of the board that the search keeps.
    fn kept_commits(&self) -> impl Iterator<Item = KeptCommit> + use<> {
        let of_stage = match self.stage {
            SearchStage::Probing { probe } => Some(probe),
            SearchStage::Retracing { repeating, .. } => Some(repeating),
            _ => None,
        };
        self.milestones_and_start().map(|milestone| milestone.commit).chain(of_stage)
    }

    /// Returns whether a search can have come to this state with its board at `generation`.
    fn is_possible_at(&self, generation: u64) -> bool {
        let start = self.start.generation;
        let Some(age) = generation.checked_sub(start).filter(|&age| age <= GREATEST_AGE) else {
            return false;
        };
        let is_at_a_sweep = |commit: KeptCommit| {
            let age = commit.generation.checked_sub(start);
            age.is_some_and(|age| age <= GREATEST_AGE && age.is_multiple_of(PERIOD))
        };
        let is_stage_possible = match self.stage {
            SearchStage::Stepping => true,
            SearchStage::Idle { since } => since <= age,
            SearchStage::Probing { probe } => {
                probe.generation >= generation && age.is_multiple_of(PERIOD)
            }
            SearchStage::Retracing { repeating, period, .. } => {
                repeating.generation >= generation
                    && self.history.regular_from <= repeating.generation - start
                    && (1..=GREATEST_AGE).contains(&period)
            }
            SearchStage::GivingUp { max } => (age..=GREATEST_AGE).contains(&max),
        };
        let ages = [self.next_look, self.history.last_recurrence, self.history.regular_from];
        is_stage_possible
            && self.kept_commits().all(is_at_a_sweep)
            && ages.iter().all(|&age| age <= GREATEST_AGE)
    }

    /// Appends the state of the search to the bytes of a commit slot.
    fn encode(&self, fields: &mut FieldWriter) {
        self.start.encode(fields);
        fields.u64(self.activity);
        for milestone in &self.milestones {
            fields.optional(milestone, Milestone::encode);
        }
        self.history.encode(fields);
        fields.u64(self.next_look);
        self.stage.encode(fields);
    }

    /// Reads the state of a search, or returns `None` if a field is impossible on `grid`.
    fn decode(fields: &mut FieldReader, grid: &Grid) -> Option<Self> {
        let start = KeptCommit::decode(fields, grid)?;
        let activity = fields.u64();
        let mut milestones = [None; _];
        for milestone in &mut milestones {
            *milestone = fields.optional(|fields| Milestone::decode(fields, grid))?;
        }
        let history = ActivityHistory::decode(fields);
        let next_look = fields.u64();
        let stage = SearchStage::decode(fields, grid)?;
        Some(Self { start, activity, milestones, history, next_look, stage })
    }
}

impl KeptCommit {
    /// Appends the generation and the root of the index. Of what has settled, it stores only
    /// whether that is known, because a search needs no counts of sleeping blocks.
    fn encode(&self, fields: &mut FieldWriter) {
        fields.u64(self.generation).u8((self.settled != KnownActivity::Unknown).into());
        fields.optional(&self.root, NodeLink::encode);
    }

    /// Reads a kept commit, or returns `None` if its root is impossible on `grid`.
    fn decode(fields: &mut FieldReader, grid: &Grid) -> Option<Self> {
        let generation = fields.u64();
        let settled = if fields.u8() == 0 { KnownActivity::Unknown } else { KnownActivity::Known };
        let root = fields.optional(|fields| NodeLink::decode(fields, grid))?;
        Some(Self { generation, settled, root })
    }
}

impl Milestone {
    /// Appends the milestone to the bytes of a commit slot.
    fn encode(&self, fields: &mut FieldWriter) {
        self.commit.encode(fields);
        fields.u64(self.activity);
    }

    /// Reads a milestone, or returns `None` if its root is impossible on `grid`.
    fn decode(fields: &mut FieldReader, grid: &Grid) -> Option<Self> {
        Some(Self { commit: KeptCommit::decode(fields, grid)?, activity: fields.u64() })
    }
}

impl ActivityHistory {
    /// The number of earlier signatures that there is room for.
    pub const SIGNATURES: usize = 64;
    /// The number of generations whose counts are held. The periods of nearly all natural
    /// oscillators and ships divide it.
    pub const RECENT_COUNTS: usize = 120;
    /// The history before the first generation.
    const EMPTY: Self = Self {
        signature: 0,
        earlier_signatures: [0; _],
        last_recurrence: 0,
        recent_counts: [0; _],
        regular_from: 0,
    };

    /// Appends the history to the bytes of a commit slot.
    fn encode(&self, fields: &mut FieldWriter) {
        fields.u64(self.signature);
        for signature in self.earlier_signatures {
            fields.u64(signature);
        }
        fields.u64(self.last_recurrence);
        for count in self.recent_counts {
            fields.u32(count);
        }
        fields.u64(self.regular_from);
    }

    /// Reads a history.
    fn decode(fields: &mut FieldReader) -> Self {
        Self {
            signature: fields.u64(),
            earlier_signatures: std::array::from_fn(|_| fields.u64()),
            last_recurrence: fields.u64(),
            recent_counts: std::array::from_fn(|_| fields.u32()),
            regular_from: fields.u64(),
        }
    }
}

impl SearchStage {
    /// Appends the number of the stage, and then its fields.
    fn encode(&self, fields: &mut FieldWriter) {
        match *self {
            Self::Stepping => _ = fields.u8(0),
            Self::Idle { since } => _ = fields.u8(1).u64(since),
            Self::Probing { probe } => probe.encode(fields.u8(2)),
            Self::Retracing { repeating, period, escaped } => {
                repeating.encode(fields.u8(3));
                fields.u64(period).u64(escaped);
            }
            Self::GivingUp { max } => _ = fields.u8(4).u64(max),
        }
    }

    /// Reads a stage, or returns `None` if it is unknown or is impossible on `grid`.
    fn decode(fields: &mut FieldReader, grid: &Grid) -> Option<Self> {
        Some(match fields.u8() {
            0 => Self::Stepping,
            1 => Self::Idle { since: fields.u64() },
            2 => Self::Probing { probe: KeptCommit::decode(fields, grid)? },
            3 => Self::Retracing {
                repeating: KeptCommit::decode(fields, grid)?,
                period: fields.u64(),
                escaped: fields.u64(),
            },
            4 => Self::GivingUp { max: fields.u64() },
            _ => return None,
        })
    }
}

impl FinishedSearch {
    /// Returns whether a search from the same start, of at most `max` generations, would end in
    /// the same way.
    pub fn holds_for(&self, max: u64) -> bool {
        match self.settling {
            Some(settling) => settling.lifespan.saturating_add(settling.period) <= max,
            None => self.max == max,
        }
    }

    /// Appends the result to the bytes of a commit slot.
    fn encode(&self, fields: &mut FieldWriter) {
        fields.u64(self.start).u64(self.max).u8(self.is_reported.into());
        fields.optional(&self.settling, |settling, fields| {
            let Settling { lifespan, period, activity, escaped } = *settling;
            fields.u64(lifespan).u64(period).u64(activity).u64(escaped);
        });
    }

    /// Reads the result of a search.
    fn decode(fields: &mut FieldReader) -> Option<Self> {
        let start = fields.u64();
        let max = fields.u64();
        let is_reported = fields.u8() != 0;
        let settling = fields.optional(|fields| {
            let [lifespan, period, activity, escaped] = std::array::from_fn(|_| fields.u64());
            Some(Settling { lifespan, period, activity, escaped })
        })?;
        Some(Self { start, max, settling, is_reported })
    }
}
