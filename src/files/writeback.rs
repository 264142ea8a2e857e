//! Syncs a file in the background while it is being written, so that the disk works while the CPU
//! does, dirty pages stay bounded, and the sync that counts is short.

use std::fs::File;
use std::io;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use super::sys;

/// The number of written bytes after which a background sync is requested.
pub const STEP_BYTES: u64 = 8 << 20;
/// The default for how many written bytes may be waiting for the disk before a writer must wait
/// too.
const USUAL_LEAD_BYTES: u64 = 128 << 20;
/// The lowest setting for how many written bytes may be waiting for the disk. With a smaller
/// allowance, the disk would spend its time starting and ending syncs.
const LEAST_LEAD_BYTES: u64 = 32 << 20;

/// The background thread that syncs one file. It is started by the first request.
#[derive(Default)]
pub struct Writeback {
    /// The channel for requests, and the thread that serves them.
    running: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
    /// How many written bytes may be waiting for the disk, or `None` for [`USUAL_LEAD_BYTES`].
    lead_bytes: Option<u64>,
}

impl Writeback {
    /// Sets how many written bytes may be waiting for the disk before a writer must wait too. The
    /// limit applies after the next [`finish`](Self::finish), or at once if no sync has been asked
    /// for since the last one.
    pub fn set_lead(&mut self, bytes: u64) {
        self.lead_bytes = Some(bytes.max(LEAST_LEAD_BYTES));
    }

    /// Asks for a sync of all that has been written. Any error that this returns comes from an
    /// earlier sync.
    pub fn request(&mut self, file: &File) -> io::Result<()> {
        let (requests, _) = match &mut self.running {
            Some(running) => running,
            idle => {
                let file = file.try_clone()?;
                let steps_ahead = self.lead_bytes.unwrap_or(USUAL_LEAD_BYTES) / STEP_BYTES;
                let (sender, requests) = mpsc::sync_channel(steps_ahead as usize);
                let serve = move || {
                    requests.iter().try_for_each(|()| {
                        requests.try_iter().for_each(drop);
                        sys::sync_data(&file)
                    })
                };
                idle.insert((sender, thread::Builder::new().spawn(serve)?))
            }
        };
        requests.send(()).or_else(|_| self.finish())
    }

    /// Waits for every background sync that has been requested, and ends the thread. Linux
    /// reports a failed sync only once, so a later sync proves nothing unless this call succeeds
    /// too.
    pub fn finish(&mut self) -> io::Result<()> {
        let Some((requests, thread)) = self.running.take() else { return Ok(()) };
        drop(requests);
        thread.join().unwrap_or_else(|_| Err(io::Error::other("the write-back thread failed")))
    }
}

impl Drop for Writeback {
    /// Waits for the thread, which would otherwise go on syncing a file that its owner has closed.
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_background_sync_is_not_lost() {
        // A pipe cannot be synced.
        let pipe = File::from(std::os::fd::OwnedFd::from(io::pipe().unwrap().1));
        let mut writeback = Writeback::default();
        assert!(writeback.request(&pipe).and_then(|()| writeback.finish()).is_err());
    }
}
