//! The builder that describes a search for when a board settles.

use std::fmt;
use std::time::Duration;

use crate::error::Result;
use crate::jobs::job::ReportResult;
use crate::objects::settle::{SearchSettings, Settling};
use crate::store::Info;

/// How far a [`Job`](crate::Job) is to search for the generation at which its board settles, and
/// how it is to survive a kill.
///
/// ```
/// use std::time::Duration;
///
/// use lifeband::{Input, Job, Options, Settle};
///
/// # let directory = tempfile::tempdir().unwrap();
/// # let output = directory.path().join("ash.board");
/// // After a kill, the same lines go on from the last commit of the output.
/// let pattern = Input::open("data/r-pentomino.rle", &Options::default())?;
/// let settle = Settle::within(10_000).commit_every(Duration::from_secs(10));
/// let (_, settling) = Job::new(pattern).output(&output).settle_with(settle)?;
/// assert_eq!(settling.map(|settling| settling.lifespan), Some(1103));
/// # Ok::<(), lifeband::Error>(())
/// ```
#[must_use]
pub struct Settle<'a> {
    pub(super) settings: SearchSettings,
    pub(super) report: ReportResult<'a>,
}

impl<'a> Settle<'a> {
    /// Returns a search that gives up if the lifespan and the period together are more than `max`.
    pub fn within(max: u64) -> Self {
        Self { settings: SearchSettings::within(max), report: Box::new(|_, _| Ok(())) }
    }

    /// Records the progress this often, which is the most work that a kill can cost. The default is
    /// a minute.
    pub fn commit_every(mut self, interval: Duration) -> Self {
        self.settings.commit_every = interval;
        self
    }

    /// Calls `report` with the final board's description and the result, to print or store them.
    /// The board remembers the result until `report` has succeeded, and gives it again to a retry.
    /// So no kill can come between the last commit and the report and lose it.
    pub fn report(
        mut self,
        report: impl FnOnce(&Info, Option<Settling>) -> Result<()> + 'a,
    ) -> Self {
        self.report = Box::new(report);
        self
    }
}

impl fmt::Debug for Settle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Settle")
            .field("max", &self.settings.max)
            .field("commit_every", &self.settings.commit_every)
            .finish_non_exhaustive()
    }
}
