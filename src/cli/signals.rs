//! What signals do. While the engine holds uncommitted work, the first one asks it to commit and
//! stop. At any other time there is nothing to keep, so the process tidies up and exits.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM, SIGUSR1, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::Exit;
use super::console::Console;
use crate::error::{Error, ErrorKind, Result};
use crate::files;

/// `timeout` and some schedulers signal both a process and its group. So soon, that is one signal.
const ECHO: Duration = Duration::from_millis(250);

static RECEIVED: AtomicBool = AtomicBool::new(false);
static WAIT_FOR_COMMIT: AtomicBool = AtomicBool::new(false);
static CONTINUATION: OnceLock<String> = OnceLock::new();

pub fn install(console: Arc<Console>) -> Result<()> {
    let listen = || {
        // SIGXFSZ is caught and dropped, so that the write behind it fails with a reason.
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGUSR1, SIGXFSZ])?;
        std::thread::Builder::new().spawn(move || {
            let mut first = None;
            for _ in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                RECEIVED.store(true, SeqCst);
                let is_second = first.get_or_insert_with(Instant::now).elapsed() > ECHO;
                if is_second || !WAIT_FOR_COMMIT.load(SeqCst) {
                    files::remove_unfinished_files();
                    console.error(&format!("stopped by a signal; {}", how_to_continue()));
                    signal_hook::low_level::exit(Exit::TryAgain as i32);
                }
            }
        })
    };
    listen()
        .map(drop)
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot catch signals: {cause}")))
}

/// Whether a signal has asked this process to stop.
pub fn received() -> bool {
    RECEIVED.load(SeqCst)
}

/// Sets whether the first signal waits for the engine to commit, and returns whether it did.
pub fn wait_for_commit(wait: bool) -> bool {
    WAIT_FOR_COMMIT.swap(wait, SeqCst)
}

/// Sets the command line that continues this job, where that is not simply the same one.
pub fn continue_with(line: String) {
    CONTINUATION.get_or_init(|| line);
}

/// What to tell the user after a stop.
pub fn how_to_continue() -> String {
    CONTINUATION
        .get()
        .map_or("run the same command again".into(), |line| format!("to continue: {line}"))
}

/// Names the file for the message that a bus error gets. The first call counts.
pub fn blame_bus_errors_on(path: &Path) {
    let message = format!(
        "lifeband: {}: a board was truncated, or its disk failed, while it was being read\n",
        path.display()
    );
    files::exit_on_bus_error(message, Exit::Io as u8);
}
