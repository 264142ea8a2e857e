//! Lets many threads write to one file without waiting for one another.
//!
//! Linux takes a file's lock for the whole of a buffered write, so writes happen one at a time
//! whatever we do. A thread that finds another one writing therefore leaves its bytes with that
//! one, and goes back to computing.

// Threads often sleep here. parking_lot lists sleeping threads in one table for the whole process,
// which a child that Python forks would inherit with stale entries. These locks have no such table.
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::Result;

/// Once this many bytes are queued, the file is slower than the threads, and they wait for it.
const MOST_WAITING_BYTES: usize = 1 << 20;

/// The writes to one file that are waiting for the thread that is writing.
#[derive(Default)]
pub struct WriteQueue {
    state: Mutex<State>,
    has_room: Condvar,
}

/// What the threads that write to one file share, under the queue's lock.
#[derive(Default)]
struct State {
    is_writing: bool,
    /// The writes that other threads have left, each as a file offset and its bytes. The thread
    /// that is writing does them all before it returns.
    waiting: Vec<(u64, Vec<u8>)>,
}

impl WriteQueue {
    /// Writes `bytes` at `offset`, or queues them for a call that is under way on another thread.
    /// So everything is written once every call has returned, unless one of them has failed.
    pub fn submit(
        &self,
        offset: u64,
        bytes: &[u8],
        write: impl Fn(u64, &[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut state = self.wait_for_room();
        if state.is_writing {
            state.waiting.push((offset, bytes.to_vec()));
            return Ok(());
        }
        state.is_writing = true;
        drop(state);

        let mut outcome = write(offset, bytes);
        while let Some(waiting) = self.take_waiting_or_leave() {
            for (offset, bytes) in waiting {
                outcome = outcome.and_then(|()| write(offset, &bytes));
            }
        }
        outcome
    }

    /// Waits until the queue holds fewer than [`MOST_WAITING_BYTES`], and returns it locked.
    fn wait_for_room(&self) -> MutexGuard<'_, State> {
        let is_full = |state: &mut State| state.waiting_bytes() >= MOST_WAITING_BYTES;
        self.has_room.wait_while(self.lock(), is_full).unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes all the queued writes. If there are none, this thread stops being the one that writes,
    /// and the result is `None`.
    fn take_waiting_or_leave(&self) -> Option<Vec<(u64, Vec<u8>)>> {
        let mut state = self.lock();
        if state.waiting.is_empty() {
            state.is_writing = false;
            return None;
        }
        if state.waiting_bytes() >= MOST_WAITING_BYTES {
            self.has_room.notify_all();
        }
        Some(std::mem::take(&mut state.waiting))
    }

    /// Locks the queue, even if a thread has panicked while holding it.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Returns the total size of the queued writes.
    fn waiting_bytes(&self) -> usize {
        self.waiting.iter().map(|(_, bytes)| bytes.len()).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;

    use super::*;
    use crate::error::Error;

    #[test]
    fn a_thread_leaves_its_bytes_with_the_one_that_is_writing() {
        for failing_offset in [None, Some(0), Some(1)] {
            let queue = &WriteQueue::default();
            let written = &Mutex::new(Vec::new());
            let (started, has_started) = mpsc::channel();
            let (go_on, may_go_on) = mpsc::channel();
            let slow_write = move |offset, bytes: &[u8]| {
                if offset == 0 {
                    started.send(()).unwrap();
                    may_go_on.recv().unwrap()
                }
                if Some(offset) == failing_offset {
                    return Err(Error::usage("no room"));
                }
                written.lock().unwrap().push((offset, bytes[0]));
                Ok(())
            };
            let outcome = thread::scope(|scope| {
                let first = scope.spawn(move || queue.submit(0, b"a", slow_write));
                has_started.recv().unwrap();
                queue.submit(1, b"b", |_, _| panic!("two threads write at once")).unwrap();
                go_on.send(()).unwrap();
                first.join().unwrap()
            });
            assert_eq!(outcome.is_ok(), failing_offset.is_none());
            let count = failing_offset.unwrap_or(2) as usize;
            assert_eq!(*written.lock().unwrap(), [(0, b'a'), (1, b'b')][..count]);
        }
    }

    #[test]
    fn many_threads_lose_nothing_when_the_queue_fills() {
        let queue = &WriteQueue::default();
        let written = &Mutex::new(Vec::new());
        let write = |offset, _: &[u8]| {
            thread::yield_now();
            written.lock().unwrap().push(offset);
            Ok(())
        };
        thread::scope(|scope| {
            for first in 0..8 {
                scope.spawn(move || {
                    for offset in (first..400).step_by(8) {
                        queue.submit(offset, &vec![0; MOST_WAITING_BYTES / 2], write).unwrap();
                    }
                });
            }
        });
        let mut written = written.lock().unwrap();
        written.sort_unstable();
        assert!(written.iter().copied().eq(0..400));
    }
}
