//! Handles signals. While the job holds uncommitted work, the first signal asks it to commit and
//! stop. At any other time there is nothing to keep, so the process removes its unfinished files
//! and exits. A second signal always does that.
//!
//! After SIGINT the process dies of that signal in place of exiting, because a shell stops its
//! loop or script only then.

use std::ffi::c_int;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

use super::console::Console;
use super::{Exit, outcome, sys, text};
use lifeband::{Error, ErrorKind, Result, process};

/// Signals that come within this time count as one, because `timeout` and some schedulers signal
/// both a process and its group.
const SAME_SIGNAL_WITHIN: Duration = Duration::from_millis(250);
/// How long the report of the outcome may take after a signal. A full pipe would hold it up for
/// ever.
const REPORT_TIME_LIMIT: Duration = Duration::from_secs(2);

/// The first signal that asked the process to stop.
static FIRST_SIGNAL: OnceLock<c_int> = OnceLock::new();
/// Whether the first signal lets the job commit, in place of ending the process at once.
static WAIT_FOR_COMMIT: AtomicBool = AtomicBool::new(false);
/// Whether SIGINT has come. The signal's handler sets this itself: Ctrl-C also ends the other
/// commands of a pipeline, so the job may be over before the listening thread has woken.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Starts the thread that listens for signals. With `as_json`, an exit that a signal causes is
/// reported as JSON too.
pub fn install(console: Arc<Console>, as_json: bool) -> Result<()> {
    let listen = || {
        signal_hook::flag::register(SIGINT, IS_INTERRUPTED.clone())?;
        // SIGXFSZ is caught and dropped, so that the write behind it fails with a reason.
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ])?;
        // Under `nohup` the job is meant to outlive its terminal.
        if !sys::signal_is_ignored(SIGHUP) {
            signals.add_signal(SIGHUP)?;
        }
        thread::Builder::new().spawn(move || {
            let mut first_asked = None;
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                FIRST_SIGNAL.get_or_init(|| signal);
                // Linux repeats SIGXCPU every second, so a repeat is not a demand to exit at once.
                let is_second = signal != SIGXCPU
                    && first_asked.get_or_insert_with(Instant::now).elapsed() > SAME_SIGNAL_WITHIN;
                if is_second || !WAIT_FOR_COMMIT.load(SeqCst) {
                    exit_at_once(&console, as_json);
                }
            }
        })
    };
    listen()
        .map(drop)
        .map_err(|error| Error::new(ErrorKind::Io, format!("cannot catch signals: {error}")))
}

/// Removes unfinished files, reports that the work was cut short, and ends the process without
/// waiting for the job.
fn exit_at_once(console: &Console, as_json: bool) -> ! {
    let is_reporter = outcome::try_become_reporter();
    if !is_reporter {
        // The job is printing its outcome, and exits with its own code unless that is stuck.
        thread::sleep(REPORT_TIME_LIMIT);
    }
    process::remove_unfinished_files();
    // This thread ends the process even if the report below is stuck behind a full pipe.
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(REPORT_TIME_LIMIT);
        exit_as_stopped()
    });
    outcome::report_error(
        &Error::cancelled("the work was cut short"),
        console,
        as_json && is_reporter,
    );
    exit_as_stopped()
}

/// Ends the process by SIGINT if that has come, and otherwise with the exit code for "try again".
fn exit_as_stopped() -> ! {
    die_if_interrupted();
    low_level::exit(Exit::TryAgain as i32)
}

/// Ends the process if it has had a SIGINT. The caller must have finished its work and flushed all
/// output.
pub fn die_if_interrupted() {
    if IS_INTERRUPTED.load(SeqCst) {
        sys::die_of_sigint();
    }
}

/// Returns whether a signal has asked this process to stop.
pub fn received() -> bool {
    FIRST_SIGNAL.get().is_some()
}

/// Returns the name of the first signal that asked the process to stop, such as `SIGTERM`.
pub fn name_of_first() -> Option<&'static str> {
    low_level::signal_name(*FIRST_SIGNAL.get()?)
}

/// Sets whether the first signal waits for the job to commit.
pub fn wait_for_commit(wait: bool) {
    WAIT_FOR_COMMIT.store(wait, SeqCst);
}

/// Makes a bus error end the process with a message that names `path`. Only the first call's path
/// is used.
pub fn report_bus_errors_for(path: &Path) {
    let message = format!(
        "lifeband: {}: a board was truncated, or its disk failed, while it was being read\n",
        text::printable(path.display())
    );
    sys::exit_on_bus_error(message, Exit::Io as u8);
}
