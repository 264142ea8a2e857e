//! Shares a haul's soups among threads, and puts their results back in order.
//!
//! A soup is known here by its *index*, which counts from the haul's first. Each worker claims the
//! next few indexes whenever it is free, so a slow soup holds up no other thread. The results that
//! come after it wait in a *backlog*, whose memory is bounded.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::batch::SoupBatch;
use super::row::SoupRow;
use super::settings::SoupSettings;
use super::settler::{SoupSettler, WorkerShare};
use crate::context::{Context, Monitor};
use crate::error::{Error, ErrorKind, Result};
use crate::kernel::Kernel;
use crate::objects::census::{Census, CensusBasis};

/// A worker claims as many soups as take it about this long.
const CLAIM_TIME: Duration = Duration::from_millis(20);
/// The most soups in one claim.
const MOST_CLAIMED: u64 = 1024;
/// A batch is handed in once it takes this many bytes, even in the middle of a claim.
const MOST_BATCH_BYTES: usize = 256 << 10;
/// A batch is also handed in once it has taken this long.
const MOST_BATCH_TIME: Duration = Duration::from_millis(100);
/// How long a thread waits before it looks again at whether it should stop or may go on.
const POLL_TIME: Duration = Duration::from_millis(20);
/// The backlog may take one part in this many of the memory budget.
const BACKLOG_PARTS: u64 = 8;
/// The most memory that the totals take, together with the copy that a checkpoint is made from.
const TALLY_BYTES: u64 = 10 << 20;

/// The index of a batch's first soup, and the batch.
type Delivery = (u64, SoupBatch);

/// What the workers and the calling thread share.
struct SoupQueue {
    /// The index of the first soup that no worker has claimed.
    unclaimed: AtomicU64,
    /// The index after the haul's last soup.
    end: u64,
    /// The index of the first soup that has not been passed on in order.
    awaited: AtomicU64,
    /// The memory of the batches that have been handed in and not passed on.
    backlog_bytes: AtomicU64,
    most_backlog_bytes: u64,
    monitor: Arc<WorkerMonitor>,
}

/// The monitor of the workers. It passes on their warnings, and hides their many short tasks. Only
/// the calling thread asks the user whether to stop, as Python's signal handlers need.
struct WorkerMonitor {
    outer: Arc<dyn Monitor>,
    should_stop: AtomicBool,
}

impl Monitor for WorkerMonitor {
    /// Passes the warning on.
    fn warn(&self, message: &str) {
        self.outer.warn(message);
    }

    /// Returns whether the haul is ending early, for any reason.
    fn stop_requested(&self) -> bool {
        self.should_stop.load(Relaxed)
    }
}

/// Stops the workers when it is dropped, unless it has been disarmed. An error or a panic in one
/// thread then cannot leave the others waiting for its soups.
struct StopOnDrop<'a>(Option<&'a WorkerMonitor>);

impl Drop for StopOnDrop<'_> {
    /// Tells the workers to stop.
    fn drop(&mut self) {
        if let Some(monitor) = self.0 {
            monitor.should_stop.store(true, Relaxed);
        }
    }
}

/// Settles the soups with these `indexes`, and gives their batches to `take`, in order and on the
/// calling thread. `take` is called many times a second, with no batches if none is ready.
///
/// A request to stop is no error here. `take` then gets only the first soups.
pub fn settle_in_order(
    settings: &SoupSettings,
    indexes: Range<u64>,
    context: &Context,
    take: impl FnMut(Vec<SoupBatch>) -> Result<()>,
) -> Result<()> {
    let kernel = Kernel::chosen()?;
    let most_backlog_bytes = context.memory() / BACKLOG_PARTS;
    let memory = (context.memory() - most_backlog_bytes).saturating_sub(TALLY_BYTES);
    // A worker is fastest if a few generations of its soup fit in its memory.
    let wanted_bytes = (settings.cell_count() / 2).max(SoupSettler::LEAST_BYTES);
    let most_workers = (indexes.end - indexes.start).min(context.threads() as u64);
    let workers = (memory / wanted_bytes).min(most_workers).max(1);
    let share = WorkerShare {
        threads: context.threads() / workers as usize,
        bytes: (memory / workers).max(SoupSettler::LEAST_BYTES),
    };

    let monitor =
        Arc::new(WorkerMonitor { outer: context.shared_monitor(), should_stop: false.into() });
    let worker_context = context.for_job(context.scratch_dir().clone(), monitor.clone());
    let queue = SoupQueue {
        unclaimed: indexes.start.into(),
        end: indexes.end,
        awaited: indexes.start.into(),
        backlog_bytes: 0.into(),
        most_backlog_bytes,
        monitor,
    };
    let has_warned = AtomicBool::new(false);
    let work = |deliveries: Sender<Delivery>| {
        let mut stop_others = StopOnDrop(Some(&queue.monitor));
        let basis = CensusBasis::new(kernel, settings.rule_table);
        let mut settler =
            SoupSettler::new(settings, kernel, &basis, &worker_context, share, &has_warned);
        queue.work(|index| settler.settle(settings.first_seed + index), &deliveries)?;
        stop_others.0 = None;
        Ok::<(), Error>(())
    };

    thread::scope(|scope| {
        let stop_workers = StopOnDrop(Some(&queue.monitor));
        let (sender, receiver) = mpsc::channel();
        let start_worker = |sender| {
            thread::Builder::new().spawn_scoped(scope, || work(sender)).map_err(|reason| {
                Error::new(ErrorKind::Io, format!("cannot start threads: {reason}"))
            })
        };
        let senders = std::iter::repeat_n(sender, workers as usize);
        let handles: Vec<_> = senders.map(start_worker).collect::<Result<_>>()?;
        queue.pass_on_in_order(&receiver, context.monitor(), take)?;
        drop(stop_workers);
        for handle in handles {
            let outcome = handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if let Err(error) = outcome
                && !error.is_cancelled()
            {
                return Err(error);
            }
        }
        Ok(())
    })
}

impl SoupQueue {
    /// Claims soups and settles them, until none is left or the haul is ending.
    fn work(
        &self,
        mut settle: impl FnMut(u64) -> Result<(SoupRow, Census)>,
        deliveries: &Sender<Delivery>,
    ) -> Result<()> {
        let mut wanted = 1;
        while let Some(claim) = self.claim(wanted) {
            let started = Instant::now();
            let mut next = claim.start;
            while next < claim.end {
                if !self.wait_for_room(next) {
                    return Ok(());
                }
                let (batch, outcome) = fill_batch(next..claim.end, &mut settle);
                let first = next;
                next += batch.rows.len() as u64;
                self.backlog_bytes.fetch_add(batch.bytes as u64, Relaxed);
                // The receiver is gone only if the haul has failed, which the monitor tells too.
                let _ = deliveries.send((first, batch));
                outcome?;
            }
            let was_quick = started.elapsed() < CLAIM_TIME;
            wanted = (if was_quick { wanted * 2 } else { wanted / 2 }).clamp(1, MOST_CLAIMED);
        }
        Ok(())
    }

    /// Claims the next `wanted` soups, or as many as are left.
    fn claim(&self, wanted: u64) -> Option<Range<u64>> {
        let end_from = |start: u64| start + wanted.min(self.end - start);
        let advance = |start| (start < self.end).then(|| end_from(start));
        let start = self.unclaimed.fetch_update(Relaxed, Relaxed, advance).ok()?;
        Some(start..end_from(start))
    }

    /// Waits until the backlog has room for a batch that starts at `index`, and returns whether the
    /// haul is still going on. The soup that the backlog is waiting for is never held back.
    fn wait_for_room(&self, index: u64) -> bool {
        while !self.monitor.stop_requested() {
            if self.backlog_bytes.load(Relaxed) <= self.most_backlog_bytes
                || self.awaited.load(Relaxed) == index
            {
                return true;
            }
            thread::sleep(POLL_TIME);
        }
        false
    }

    /// Gives the workers' batches to `take` in order, until every worker has ended. It also reports
    /// progress to the user's `monitor`, and passes its request to stop on to the workers.
    fn pass_on_in_order(
        &self,
        deliveries: &Receiver<Delivery>,
        monitor: &dyn Monitor,
        mut take: impl FnMut(Vec<SoupBatch>) -> Result<()>,
    ) -> Result<()> {
        let mut backlog = BTreeMap::new();
        loop {
            if monitor.stop_requested() {
                self.monitor.should_stop.store(true, Relaxed);
            }
            match deliveries.recv_timeout(POLL_TIME) {
                Ok((first, batch)) => {
                    monitor.advance(batch.rows.len() as u64);
                    backlog.insert(first, batch);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            let mut ready = Vec::new();
            while let Some(batch) = backlog.remove(&self.awaited.load(Relaxed)) {
                self.awaited.fetch_add(batch.rows.len() as u64, Relaxed);
                self.backlog_bytes.fetch_sub(batch.bytes as u64, Relaxed);
                ready.push(batch);
            }
            take(ready)?;
        }
    }
}

/// Settles the first soups of `indexes`, until they are enough for a batch. If one of them fails,
/// the batch has those before it, and comes with the error.
fn fill_batch(
    indexes: Range<u64>,
    mut settle: impl FnMut(u64) -> Result<(SoupRow, Census)>,
) -> (SoupBatch, Result<()>) {
    let started = Instant::now();
    let mut batch = SoupBatch::default();
    for index in indexes {
        match settle(index) {
            Ok((row, census)) => batch.add(row, census),
            Err(error) => return (batch, Err(error)),
        }
        if batch.bytes >= MOST_BATCH_BYTES || started.elapsed() >= MOST_BATCH_TIME {
            break;
        }
    }
    (batch, Ok(()))
}
