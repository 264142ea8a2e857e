//! Sharing a step among the ranks of an MPI job.

use std::fmt;

use super::Options;
use crate::engine::team::{self, Link, Team};
use crate::error::{Error, Result};

/// This process's place in an MPI job, for one step of one board file that all ranks can open.
///
/// Rank 0 [steps](crate::Step::cluster), and every other rank [serves](Self::serve) it. Dropping
/// the cluster on rank 0 releases the others, however the step has gone.
///
/// ```no_run
/// use lifeband::{Board, Cluster, Options, Step};
///
/// let cluster = Cluster::join()?;
/// let options = Options::default();
/// if cluster.rank() == 0 {
///     Board::open("soup.board", &options)?.step_with(Step::to(10_000).cluster(cluster))?;
/// } else {
///     cluster.serve(&options)?;
/// }
/// # Ok::<(), lifeband::Error>(())
/// ```
pub struct Cluster {
    link: Box<dyn Link>,
    /// Whether this process has led a step, at whose end the other ranks were dismissed.
    has_led: bool,
}

impl Cluster {
    /// Joins the job that `mpirun` or `srun` started this process in. A process can do that once,
    /// and only in a build with the feature `mpi`.
    pub fn join() -> Result<Self> {
        Ok(Self { link: team::join()?, has_led: false })
    }

    /// Returns this process's rank, which counts from 0.
    pub fn rank(&self) -> usize {
        self.link.rank()
    }

    /// Works for rank 0 until its step is done. Errors in the work are reported by rank 0, and not
    /// here.
    pub fn serve(self, options: &Options) -> Result<()> {
        if self.rank() == 0 {
            return Err(Error::usage("rank 0 leads the step, and only the other ranks serve"));
        }
        team::serve(&*self.link, &options.context()?);
        Ok(())
    }

    /// Runs `work` on rank 0 with the other ranks as its team, and then dismisses them.
    pub(crate) fn lead<T>(&mut self, work: impl FnOnce(&Team) -> Result<T>) -> Result<T> {
        if self.rank() != 0 {
            return Err(Error::usage("only rank 0 leads the step, and the other ranks serve"));
        }
        self.has_led = true;
        let team = Team::led_over(&*self.link);
        let result = work(&team);
        team.dismiss();
        result
    }
}

impl Drop for Cluster {
    /// Releases the other ranks if rank 0 never led a step, so that they do not wait for ever.
    fn drop(&mut self) {
        if !self.has_led && self.rank() == 0 {
            Team::led_over(&*self.link).dismiss();
        }
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cluster").field("rank", &self.rank()).finish_non_exhaustive()
    }
}
