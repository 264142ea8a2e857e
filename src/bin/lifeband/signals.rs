//! What signals do. While the job holds uncommitted work, the first one asks it to commit and
//! stop. At any other time there is nothing to keep, so the process tidies up and exits.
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
use super::{Exit, ending, sys, text};
use lifeband::{Error, ErrorKind, Result, process};

/// `timeout` and some schedulers signal both a process and its group. So soon, that is one signal.
const ECHO: Duration = Duration::from_millis(250);
/// How long last words may take. A full pipe would hold them up for ever.
const GRACE: Duration = Duration::from_secs(2);

static FIRST: OnceLock<c_int> = OnceLock::new();
static WAIT_FOR_COMMIT: AtomicBool = AtomicBool::new(false);
/// The handler of SIGINT sets this itself. Ctrl-C also ends the other commands of a pipeline, so
/// the job may be over before the listening thread has woken.
static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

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
                FIRST.get_or_init(|| signal);
                // The kernel repeats SIGXCPU every second, which is nobody's impatience.
                let is_second = signal != SIGXCPU
                    && first_asked.get_or_insert_with(Instant::now).elapsed() > ECHO;
                if is_second || !WAIT_FOR_COMMIT.load(SeqCst) {
                    exit_at_once(&console, as_json);
                }
            }
        })
    };
    listen()
        .map(drop)
        .map_err(|cause| Error::new(ErrorKind::Io, format!("cannot catch signals: {cause}")))
}

fn exit_at_once(console: &Console, as_json: bool) -> ! {
    let has_last_word = ending::claim();
    if !has_last_word {
        // The job is printing its outcome, and exits with its own code unless that is stuck.
        thread::sleep(GRACE);
    }
    process::remove_unfinished_files();
    let _ = thread::Builder::new().spawn(|| {
        thread::sleep(GRACE);
        exit_as_stopped()
    });
    ending::tell(&Error::cancelled("the work was cut short"), console, as_json && has_last_word);
    exit_as_stopped()
}

fn exit_as_stopped() -> ! {
    die_if_interrupted();
    low_level::exit(Exit::TryAgain as i32)
}

/// Ends the process if it has had a SIGINT. All else must be done, and all output flushed.
pub fn die_if_interrupted() {
    if IS_INTERRUPTED.load(SeqCst) {
        sys::die_of_sigint();
    }
}

/// Whether a signal has asked this process to stop.
pub fn received() -> bool {
    FIRST.get().is_some()
}

/// The signal that did, such as `SIGTERM`.
pub fn name_of_first() -> Option<&'static str> {
    low_level::signal_name(*FIRST.get()?)
}

/// Sets whether the first signal waits for the job to commit.
pub fn wait_for_commit(wait: bool) {
    WAIT_FOR_COMMIT.store(wait, SeqCst);
}

/// Names the file for the message that a bus error gets. The first call counts.
pub fn blame_bus_errors_on(path: &Path) {
    let message = format!(
        "lifeband: {}: a board was truncated, or its disk failed, while it was being read\n",
        text::printable(path.display())
    );
    sys::exit_on_bus_error(message, Exit::Io as u8);
}
