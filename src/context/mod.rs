//! The resources that a job may use: memory, threads and a scratch directory. `monitor` has the
//! trait through which the job reports progress and is asked to stop. This folder never knows what
//! the work is, or anything of boards.

mod monitor;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

pub use monitor::{Monitor, Silent, Unit};

use self::monitor::{Deadline, Renamed, WarningsOnly, WithoutProgress};
use crate::error::{Cause, Error, ErrorKind, Result};
use crate::files::{ScratchDir, limits};

/// The smallest memory budget, in bytes.
pub const MIN_MEMORY: u64 = 16 << 20;
/// The largest budget that a job gets unless it asks for more.
const MAX_DEFAULT_MEMORY: u64 = 1 << 30;
/// The most threads that a job can have.
const MAX_THREADS: u64 = 1024;

/// The number of bytes that one thread needs for its stack, its tile and the blocks that it is
/// working on.
pub const THREAD_MEMORY: u64 = 1 << 20;

/// The resources of one job.
#[derive(Clone)]
pub struct Context {
    /// The whole budget in bytes, including what the threads need.
    memory: u64,
    pool: Arc<rayon::ThreadPool>,
    scratch_dir: ScratchDir,
    monitor: Arc<dyn Monitor>,
}

impl Context {
    /// Makes a context with a `memory` budget in bytes, and starts its threads. A setting that is
    /// `None` follows from the machine, the cgroup, `ulimit` and the CPU affinity.
    pub fn new(
        memory: Option<u64>,
        threads: Option<usize>,
        monitor: Arc<dyn Monitor>,
    ) -> Result<Self> {
        // A quarter leaves room for the page cache, which a cgroup counts too.
        let share = || limits::memory().map_or(u64::MAX, |allowed| allowed / 4);
        let memory = memory.unwrap_or_else(|| share().clamp(MIN_MEMORY, MAX_DEFAULT_MEMORY));
        if memory < MIN_MEMORY {
            return Err(Error::usage(format_args!(
                "a memory budget of {memory} bytes is too small: the least is 16M"
            ))
            .because(Cause::MemoryBudget));
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let most = limits::threads().unwrap_or(u64::MAX).min(MAX_THREADS);
        // The threads may take a quarter of the budget.
        let affordable = (memory / 4 / THREAD_MEMORY).min(most) as usize;
        let pool = start_threads(threads.unwrap_or_else(cores).clamp(1, affordable))?;
        Ok(Self { memory, pool: Arc::new(pool), scratch_dir: ScratchDir::default(), monitor })
    }

    /// Returns a context with at most `threads` threads, for work that needs much memory on each.
    pub fn narrowed(&self, threads: usize) -> Result<Self> {
        if threads < self.threads() {
            Ok(Self { pool: Arc::new(start_threads(threads)?), ..self.clone() })
        } else {
            Ok(self.clone())
        }
    }

    /// Returns a context for another job, which shares this one's budget and threads.
    pub fn for_job(&self, scratch_dir: ScratchDir, monitor: Arc<dyn Monitor>) -> Self {
        Self { memory: self.memory, pool: self.pool.clone(), scratch_dir, monitor }
    }

    /// Returns a context whose scratch files go by default to the disk that holds `output`.
    pub fn scratch_beside(&self, output: &Path) -> Self {
        Self { scratch_dir: self.scratch_dir.beside_output(output), ..self.clone() }
    }

    /// Returns the bytes that buffers and mappings may take, after [`THREAD_MEMORY`] for each
    /// thread.
    pub fn memory(&self) -> u64 {
        self.memory - self.threads() as u64 * THREAD_MEMORY
    }

    /// Returns the number of threads in the pool.
    pub fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Runs `work` where rayon's parallel iterators use this job's threads.
    pub fn in_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.pool.install(work)
    }

    /// Returns where nameless temporary files go.
    pub fn scratch_dir(&self) -> &ScratchDir {
        &self.scratch_dir
    }

    /// Returns the monitor that receives progress and warnings.
    pub fn monitor(&self) -> &dyn Monitor {
        &*self.monitor
    }

    /// Returns the monitor as a handle that can outlast this context.
    pub fn shared_monitor(&self) -> Arc<dyn Monitor> {
        self.monitor.clone()
    }

    /// Returns a context that reports every task as `task`, for work whose usual name would
    /// mislead.
    pub fn with_task_name(&self, task: &'static str) -> Self {
        Self { monitor: Arc::new(Renamed(self.monitor.clone(), task)), ..self.clone() }
    }

    /// Returns a context that reports only warnings and is never asked to stop, for work within a
    /// task whose progress it must not disturb.
    pub fn silenced(&self) -> Self {
        Self { monitor: Arc::new(WarningsOnly(self.monitor.clone())), ..self.clone() }
    }

    /// Returns a context that reports no progress but can be stopped, for long work within a task
    /// whose progress it must not disturb.
    pub fn without_progress(&self) -> Self {
        Self { monitor: Arc::new(WithoutProgress(self.monitor.clone())), ..self.clone() }
    }

    /// Returns a context that reports nothing, and whose work is also asked to stop at `deadline`.
    pub fn until(&self, deadline: Instant) -> Self {
        Self { monitor: Arc::new(Deadline(self.monitor.clone(), deadline)), ..self.clone() }
    }

    /// Returns a context with at most `bytes` of [`memory`](Self::memory), for work that runs
    /// beside other work.
    pub fn within(&self, bytes: u64) -> Self {
        Self { memory: self.memory - self.memory().saturating_sub(bytes), ..self.clone() }
    }

    /// Makes a context with exactly this much [`memory`](Self::memory), however little that is.
    #[cfg(test)]
    pub fn with_exactly(memory: u64, threads: usize, monitor: Arc<dyn Monitor>) -> Self {
        let context = Self::new(Some(MIN_MEMORY), Some(threads), monitor).unwrap();
        Self { memory: memory + threads as u64 * THREAD_MEMORY, ..context }
    }

    /// Makes a context with the least memory, two threads and no messages.
    #[cfg(test)]
    pub fn for_tests() -> Self {
        Self::new(Some(MIN_MEMORY), Some(2), Arc::new(Silent)).unwrap()
    }
}

/// Starts a pool of `count` threads for a job.
fn start_threads(count: usize) -> Result<rayon::ThreadPool> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    pool.map_err(|reason| Error::new(ErrorKind::Io, format!("cannot start threads: {reason}")))
}
