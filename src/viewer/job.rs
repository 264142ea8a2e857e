//! Works out what the job on a board is doing, from the board's records, from its writer's lock,
//! and from how both have changed while the server was looking.

use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value, json};

use crate::store::{Info, SearchRecord, Snapshot};

/// If two looks are further apart than this, the server does not know when a change between them
/// happened.
const LONGEST_GAP: Duration = Duration::from_secs(5);
/// A job's rate is averaged over about this time, or else between its last two commits.
const RATE_WINDOW: Duration = Duration::from_secs(10);
/// A job that has made its last commit is expected to let go of the board within this time.
const TIME_TO_EXIT: Duration = Duration::from_secs(2);
/// After this many commits of a job whose lock was never seen, the lock is taken to be invisible
/// from here. One such commit may be that of a job that began and was killed between two looks.
const COMMITS_WITHOUT_LOCK: u32 = 2;

/// The parts of a commit that show a job's progress. Checkpoints and tidying change none of them.
#[derive(Clone, Copy, PartialEq)]
struct JobProgress {
    info: Info,
    search: SearchRecord,
    target: Option<u64>,
}

impl JobProgress {
    /// Takes those parts from the commit `board`.
    fn of(board: &Snapshot) -> Self {
        let records = board.facts().records;
        Self { info: board.info(), search: records.search, target: records.target }
    }
}

/// What a commit says of the last job that stepped its board.
#[derive(Clone, Copy, PartialEq)]
enum RecordedJob {
    None,
    Finished,
    /// The job had further to go. A search has no target, and a first pass has not recorded one.
    Unfinished {
        target: Option<u64>,
    },
}

impl RecordedJob {
    /// Reads the records of the commit `board`.
    fn of(board: &Snapshot) -> Self {
        let generation = board.info().generation;
        let records = board.facts().records;
        let target_ahead = records.target.filter(|&target| target > generation);
        match records.search {
            SearchRecord::Unfinished(_) => Self::Unfinished { target: None },
            _ if board.unfinished_pass().is_some() => Self::Unfinished { target: target_ahead },
            SearchRecord::Finished(_) => Self::Finished,
            SearchRecord::None if target_ahead.is_some() => {
                Self::Unfinished { target: target_ahead }
            }
            SearchRecord::None if records.target.is_some() => Self::Finished,
            SearchRecord::None => Self::None,
        }
    }
}

/// A job whose lock the server has seen.
struct RunningJob {
    first_seen: Instant,
    /// Whether the board was seen without the lock just before that.
    was_seen_to_start: bool,
    has_committed: bool,
    /// The time and the generation of its recent commits, the oldest first.
    commits: VecDeque<(Instant, u64)>,
}

impl RunningJob {
    /// Notes that the job is at `generation` at the time `now`.
    fn note_generation(&mut self, now: Instant, generation: u64) {
        // A search for when the board settles also goes back.
        if self.commits.back().is_some_and(|&(_, last)| generation < last) {
            self.commits.clear();
        }
        self.commits.push_back((now, generation));
        while self.commits.len() > 2 && now - self.commits[1].0 > RATE_WINDOW {
            self.commits.pop_front();
        }
    }

    /// Returns the job's generations per second, once it has been seen to advance.
    fn rate(&self) -> Option<f64> {
        let &(start, first) = self.commits.front()?;
        let &(end, last) = self.commits.back()?;
        (last > first).then(|| (last - first) as f64 / (end - start).as_secs_f64())
    }

    /// Returns whether the job, which has just let go of the board, surely made no commit. One that
    /// was already running when the server first looked may have made the commit that was there.
    fn has_left_nothing(&self, recorded: RecordedJob) -> bool {
        if self.has_committed {
            return false;
        }
        if self.was_seen_to_start {
            return true;
        }
        let may_have_made_last_commit = match recorded {
            RecordedJob::None => false,
            RecordedJob::Unfinished { .. } => true,
            // A job exits soon after its last commit, so one that stayed longer was another job.
            RecordedJob::Finished => self.first_seen.elapsed() < TIME_TO_EXIT,
        };
        !may_have_made_last_commit
    }
}

/// What the server has seen of the jobs on one board.
pub struct JobTracker {
    last_look: Option<(Instant, JobProgress)>,
    /// When the last commit was made, or else a time by which it had been.
    committed_at: SystemTime,
    is_time_exact: bool,
    running: Option<RunningJob>,
    /// Whether the last job that was seen ended before its first commit, which no record can show.
    has_ended_without_commit: bool,
    /// The unfinished commits that have appeared in a row while no lock was to be seen.
    commits_without_lock: u32,
}

impl JobTracker {
    /// Returns a tracker that has seen nothing yet.
    pub fn new() -> Self {
        Self {
            last_look: None,
            committed_at: SystemTime::now(),
            is_time_exact: false,
            running: None,
            has_ended_without_commit: false,
            commits_without_lock: 0,
        }
    }

    /// Takes in the last commit of the board, and whether a writer has its file locked.
    pub fn observe(&mut self, board: &Snapshot, is_locked: bool) {
        let now = Instant::now();
        let progress = JobProgress::of(board);
        let recorded = RecordedJob::of(board);
        let last_look = self.last_look.replace((now, progress));
        let is_continuous = last_look.is_some_and(|(time, _)| now - time < LONGEST_GAP);
        let is_new_commit = last_look.is_some_and(|(_, last)| last != progress);

        if is_new_commit && is_continuous {
            self.committed_at = SystemTime::now();
            self.is_time_exact = true;
        } else if is_new_commit || last_look.is_none() {
            // A job writes blocks between its commits, so the file's time is a commit's only at the
            // job's end.
            let modified = board.storage().file().metadata().and_then(|file| file.modified());
            self.committed_at = modified.unwrap_or_else(|_| SystemTime::now());
            self.is_time_exact = !is_locked && !matches!(recorded, RecordedJob::Unfinished { .. });
        }
        if is_new_commit {
            self.has_ended_without_commit = false;
        }

        if is_locked || self.running.is_some() || recorded == RecordedJob::Finished {
            self.commits_without_lock = 0;
        } else if is_new_commit && is_continuous {
            self.commits_without_lock = self.commits_without_lock.saturating_add(1);
        }

        let is_starting = is_locked && self.running.is_none();
        if is_starting {
            self.running = Some(RunningJob {
                first_seen: now,
                was_seen_to_start: is_continuous,
                has_committed: false,
                commits: VecDeque::new(),
            });
        }
        if let Some(job) = &mut self.running {
            job.has_committed |= is_new_commit;
            // The work that a job inherits from an unfinished pass would flatter its rate.
            let is_clean_start = is_starting && board.unfinished_pass().is_none();
            if is_continuous && (is_new_commit || is_clean_start) {
                job.note_generation(now, progress.info.generation);
            }
        }
        if !is_locked && let Some(job) = self.running.take() {
            self.has_ended_without_commit = job.has_left_nothing(recorded);
        }
    }

    /// Describes the job for the page. `board` is the commit that was last observed. The result
    /// stays the same while nothing happens, so it gives a commit's time and not its age.
    pub fn describe(&self, board: &Snapshot) -> Value {
        let generation = board.info().generation;
        let recorded = RecordedJob::of(board);
        let can_see_locks =
            cfg!(target_os = "linux") && self.commits_without_lock < COMMITS_WITHOUT_LOCK;
        let status = match recorded {
            _ if self.running.is_some() => "running",
            _ if self.has_ended_without_commit => "ended_without_commit",
            RecordedJob::Unfinished { .. } if can_see_locks => "stopped",
            RecordedJob::Unfinished { .. } => "unseen",
            RecordedJob::Finished => "finished",
            RecordedJob::None if generation == 0 => "untouched",
            RecordedJob::None => "idle",
        };
        // Until a running job has committed, the board has the target of an earlier one.
        let is_target_current = self.running.as_ref().is_none_or(|job| job.has_committed);
        let target = match recorded {
            RecordedJob::Unfinished { target } if is_target_current => target,
            _ => None,
        };
        let pass_end = board.unfinished_pass().map(|pass| generation.saturating_add(pass.depth));
        let since_epoch = self.committed_at.duration_since(SystemTime::UNIX_EPOCH);
        json!({
            "status": status,
            "generation": generation.to_string(),
            "target": target.map(|target| target.to_string()),
            "pass_end": pass_end.map(|end| end.to_string()),
            "rate": self.running.as_ref().and_then(RunningJob::rate),
            "committed_at": since_epoch.unwrap_or_default().as_secs_f64(),
            "is_time_exact": self.is_time_exact,
        })
    }
}
