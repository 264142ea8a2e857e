//! What a commit remembers of the job that made it: which rows of statistics are the board's own,
//! the view of the pictures that the job is taking, any search for when the board settles, any
//! settings of chance, and the generation that the job is to reach.

use std::num::NonZeroU64;

use super::fields::{FieldReader, FieldWriter};
use super::grid::Grid;
use super::search::SearchRecord;
use crate::cells::Rect;
use crate::rule::Chance;

/// What a board remembers of its statistics file, so that a later job can recognize that file and
/// add to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OwnStats {
    /// The commit was written by a release that did not store this. Its job may have a file of
    /// statistics under way.
    NotStored,
    /// Nothing is known of the board's past, as when it was read from a pattern file.
    #[default]
    Unknown,
    /// The board's rows of statistics are the first bytes of any file that starts with `prefix`.
    Known {
        prefix: FilePrefix,
        /// Whether the cells or the rule have been changed since those rows were written.
        is_edited: bool,
    },
}

/// The length and checksum of the first bytes of a file. They identify the file under any name, and
/// on any machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FilePrefix {
    pub length: u64,
    pub checksum: u32,
}

impl FilePrefix {
    /// Lengthens the prefix by the `bytes` that follow it in the file.
    pub fn extend(&mut self, bytes: &[u8]) {
        let mut hasher = crc32fast::Hasher::new_with_initial(self.checksum);
        hasher.update(bytes);
        self.checksum = hasher.finalize();
        self.length += bytes.len() as u64;
    }
}

impl OwnStats {
    /// Returns what is known once a job that writes no file of statistics has stepped on from
    /// `generation`.
    pub fn after_step_without_file(self, generation: u64) -> Self {
        match self {
            Self::Known { .. } => self,
            // A board has no past before generation 0, so it is certain to have no rows.
            _ if generation == 0 => Self::Known { prefix: FilePrefix::default(), is_edited: false },
            _ => Self::Unknown,
        }
    }
}

/// The view that was chosen for a job's pictures of a board without end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChosenView {
    pub rect: Rect,
    pub plan: PicturePlan,
}

/// The settings from which a job chose the rectangle that its pictures show. A killed job that is
/// run again has the same settings, and so can keep the same rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PicturePlan {
    /// The generation that the job is to reach.
    pub target: u64,
    /// Pictures are taken at the multiples of this.
    pub every: NonZeroU64,
    /// Whether the job ends once the board repeats.
    pub until_stable: bool,
    /// Whether the view must fit the life closely, however long that takes to find.
    pub must_fit: bool,
}

/// A job that steps a board by chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Experiment {
    pub chance: Chance,
    /// The generation that the job is to reach. Until the board is there, the job is unfinished.
    pub target: u64,
}

/// What a commit remembers of its statistics, its pictures, its search, its chance and its target.
/// These are the last fields of a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Records {
    pub stats: OwnStats,
    pub view: Option<ChosenView>,
    pub search: SearchRecord,
    /// The last job that has stepped the board, or has begun to, if it did so by chance.
    pub experiment: Option<Experiment>,
    /// The generation at which the job that last stepped the board is to end. It tells a job that
    /// finished from one that was cut short, unless there is a `search`, which says so itself.
    pub target: Option<u64>,
}

/// The values of the byte that says what is known of the statistics.
const NOT_STORED: u8 = 0;
const UNKNOWN: u8 = 1;
const KNOWN: u8 = 2;
const KNOWN_BEFORE_EDIT: u8 = 3;

impl Records {
    /// The records of a commit whose slot ends before these fields.
    pub const NOT_STORED: Self = Self {
        stats: OwnStats::NotStored,
        view: None,
        search: SearchRecord::None,
        experiment: None,
        target: None,
    };

    /// Returns the records that still hold once an edit has changed the cells or the rule.
    pub fn after_edit(self) -> Self {
        let stats = match self.stats {
            OwnStats::Known { prefix, .. } => OwnStats::Known { prefix, is_edited: true },
            OwnStats::NotStored | OwnStats::Unknown => OwnStats::Unknown,
        };
        Self { stats, view: None, search: SearchRecord::None, experiment: None, target: None }
    }

    /// Returns the records that hold for an exact copy of the board. A search needs other commits
    /// of the original's file, and no job is under way on a copy.
    pub fn for_copy(self) -> Self {
        Self { search: SearchRecord::None, experiment: None, target: None, ..self }
    }

    /// Returns the settings of the last job that has stepped the board, if it did so by chance.
    pub fn chance(&self) -> Option<Chance> {
        self.experiment.map(|experiment| experiment.chance)
    }

    /// Returns the job by chance that has not yet taken the board, which is at `generation`, to its
    /// target.
    pub fn unfinished_experiment(&self, generation: u64) -> Option<Experiment> {
        self.experiment.filter(|experiment| generation < experiment.target)
    }

    /// Appends the records to the bytes of a commit slot.
    pub fn encode(&self, fields: &mut FieldWriter) {
        match self.stats {
            OwnStats::NotStored => fields.u8(NOT_STORED),
            OwnStats::Unknown => fields.u8(UNKNOWN),
            OwnStats::Known { prefix, is_edited } => {
                fields.u8(if is_edited { KNOWN_BEFORE_EDIT } else { KNOWN });
                fields.u64(prefix.length).u32(prefix.checksum)
            }
        };
        fields.u8(self.view.is_some().into());
        if let Some(ChosenView { rect, plan }) = self.view {
            fields.rect(rect).u64(plan.target).u64(plan.every.get());
            fields.u8(plan.until_stable.into()).u8(plan.must_fit.into());
        }
        self.search.encode(fields);
        fields.optional(&self.experiment, Experiment::encode);
        fields.optional(&self.target, |&target, fields| _ = fields.u64(target));
    }

    /// Reads the records of a board on `grid` at `generation`. The cells do not depend on them, so
    /// a value that makes no sense is dropped and is not an error.
    pub fn decode(fields: &mut FieldReader, grid: &Grid, generation: u64) -> Self {
        if fields.is_at_end() {
            return Self::NOT_STORED;
        }
        let stats = match fields.u8() {
            NOT_STORED => OwnStats::NotStored,
            UNKNOWN => OwnStats::Unknown,
            tag @ (KNOWN | KNOWN_BEFORE_EDIT) => OwnStats::Known {
                prefix: FilePrefix { length: fields.u64(), checksum: fields.u32() },
                is_edited: tag == KNOWN_BEFORE_EDIT,
            },
            _ => return Self::default(),
        };
        let has_view = fields.u8() != 0;
        let view = if has_view { ChosenView::decode(fields) } else { None };
        let search = SearchRecord::decode(fields, grid, generation);
        let experiment =
            if fields.is_at_end() { None } else { fields.optional(Experiment::decode).flatten() };
        let has_target = !fields.is_at_end() && fields.u8() != 0;
        let target = has_target.then(|| fields.u64());
        Self { stats, view, search, experiment, target }
    }
}

impl Experiment {
    /// Appends the settings and the target to the bytes of a commit slot.
    fn encode(&self, fields: &mut FieldWriter) {
        let [noise, synchrony, seed] = self.chance.to_numbers();
        fields.u64(noise).u64(synchrony).u64(seed).u64(self.target);
    }

    /// Reads the settings and the target. Returns `None` if they are impossible.
    fn decode(fields: &mut FieldReader) -> Option<Self> {
        let chance = Chance::from_numbers([fields.u64(), fields.u64(), fields.u64()]);
        let target = fields.u64();
        Some(Self { chance: chance?, target })
    }
}

impl ChosenView {
    /// Reads the rectangle that a job's pictures show, and the settings that led to it. Returns
    /// `None` if the values are impossible.
    fn decode(fields: &mut FieldReader) -> Option<Self> {
        let rect = fields.rect();
        let target = fields.u64();
        let every = fields.u64();
        let until_stable = fields.u8() != 0;
        let must_fit = fields.u8() != 0;
        let plan = PicturePlan { target, every: NonZeroU64::new(every)?, until_stable, must_fit };
        let is_possible = !rect.is_empty() && rect.is_in_range();
        is_possible.then_some(Self { rect, plan })
    }
}
