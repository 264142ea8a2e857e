//! The link between the ranks of an MPI job.

use std::time::{Duration, Instant};

use mpi::environment::Universe;
use mpi::topology::Communicator;
use mpi::traits::{Destination, Source};

use super::Link;
use crate::error::{Error, ErrorKind, Result};

/// A link over MPI's world. Dropping the link finalizes MPI, which waits for every rank to do the
/// same.
pub struct MpiLink(Universe);

impl MpiLink {
    /// Starts MPI, and checks that its world holds all the tasks that the launcher started.
    pub fn join() -> Result<Self> {
        let joined = mpi::initialize_with_threading(mpi::Threading::Funneled);
        let link = joined
            .map(|(universe, _)| Self(universe))
            .ok_or_else(|| Error::new(ErrorKind::Io, "cannot start MPI"))?;
        // Tasks that cannot find each other each become a job of one rank, and fight for the board.
        match launched_tasks() {
            Some((variable, tasks)) if tasks != link.size() => Err(Error::usage(format_args!(
                "the launcher started {tasks} tasks ({variable}), but MPI's world has {}; \
                 use `srun --mpi=pmix`, or the mpirun of the MPI that lifeband was built with",
                link.size()
            ))),
            _ => Ok(link),
        }
    }
}

/// Returns the environment variable that says how many tasks the launcher started, and that number.
fn launched_tasks() -> Option<(&'static str, usize)> {
    // Slurm's variable comes last. Inside an allocation, `mpirun` starts its own daemons with
    // `srun`, and its ranks inherit the count of those daemons.
    ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"]
        .into_iter()
        .find_map(|variable| Some((variable, std::env::var(variable).ok()?.parse().ok()?)))
}

impl Drop for MpiLink {
    /// Ends the whole process if it is panicking. Otherwise MPI is finalized as usual.
    fn drop(&mut self) {
        // After a panic, finalizing would wait for ever for the other ranks. Aborting makes the
        // launcher end them.
        if std::thread::panicking() {
            std::process::abort();
        }
    }
}

impl Link for MpiLink {
    /// Returns this process's rank in MPI's world.
    fn rank(&self) -> usize {
        self.0.world().rank() as usize
    }

    /// Returns the number of processes in MPI's world.
    fn size(&self) -> usize {
        self.0.world().size() as usize
    }

    /// Sends one message to the process of rank `to`.
    fn send(&self, to: usize, bytes: &[u8]) {
        self.0.world().process_at_rank(to as mpi::Rank).send(bytes);
    }

    /// Waits for the next message from the process of rank `from`, without keeping a core busy.
    fn receive(&self, from: usize) -> Vec<u8> {
        let started = Instant::now();
        let world = self.0.world();
        let sender = world.process_at_rank(from as mpi::Rank);
        // MPI would wait by spinning, on a core that a busy rank could use. So this polls, with
        // sleeps that lengthen.
        while sender.immediate_probe().is_none() {
            std::thread::sleep((started.elapsed() / 16).min(Duration::from_millis(2)));
        }
        sender.receive_vec().0
    }
}
