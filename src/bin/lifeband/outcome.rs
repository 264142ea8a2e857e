//! Reports a job that did not finish: why it ended, and what is safe to do next.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::thread::{self, ThreadId};

use serde_json::json;

use super::console::Console;
use super::job_state::{self, Advice};
use super::{remedy, signals, text};
use lifeband::{Error, ErrorKind};

/// Tries to make this thread the one that reports the job's outcome, and returns whether it is. The
/// first thread to call this wins, so that the signal thread cannot print a second outcome after a
/// result.
pub fn try_become_reporter() -> bool {
    static REPORTER: OnceLock<ThreadId> = OnceLock::new();
    let this = thread::current().id();
    *REPORTER.get_or_init(|| this) == this
}

/// Makes this thread the one that reports the job's outcome. If another thread already is, that
/// thread is ending the process, and this call never returns.
pub fn become_reporter_or_wait() {
    while !try_become_reporter() {
        thread::park();
    }
}

/// Prints `error` with its remedy and with advice on what to do next. With `as_json`, a signal or a
/// board in use is also reported as JSON on standard output.
pub fn report_error(error: &Error, console: &Console, as_json: bool) {
    let advice = job_state::advice();
    let mut message = error.to_string();
    if error.is_cancelled() {
        // The library knows only that it was cancelled. In this program, only a signal does that.
        message = format!("stopped by a signal: {message}");
    }
    if let Some(remedy) = remedy::for_cause(error.cause()) {
        message = format!("{message}; {remedy}");
    }
    if let Some(remark) = remark(error, &advice) {
        message = format!("{message}; {remark}");
    }
    console.error(&message);
    if as_json && error.kind() == ErrorKind::TryAgain && !console.is_muted() {
        let line = match advice {
            Advice::Repeat => Some(own_command_line()),
            Advice::Continue(line) => Some(line),
            Advice::CheckFirst | Advice::Finished => None,
        };
        let signal = if error.is_cancelled() { signals::name_of_first() } else { None };
        let json = json!({
            "reason": if error.is_cancelled() { "signal" } else { "in_use" },
            "signal": signal,
            "message": text::printable(message),
            "generation": job_state::generation(),
            "target": job_state::target(),
            "continue": line,
        });
        // The exit code matters more than a closed pipe.
        let _ = writeln!(io::stdout().lock(), "{json}");
    }
}

/// Returns the words that tell the user what to do after `error`, if the advice is worth giving for
/// such an error.
fn remark(error: &Error, advice: &Advice) -> Option<String> {
    let lacks_space =
        matches!(error.io_kind(), Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded));
    let is_temporary = lacks_space || error.kind() == ErrorKind::TryAgain;
    Some(match advice {
        Advice::Repeat if lacks_space => "then run the same command again".into(),
        Advice::Repeat if error.is_cancelled() => "run the same command again".into(),
        Advice::Continue(line) if is_temporary => format!("to continue: {line}"),
        Advice::CheckFirst => "the change may have been made, so look before repeating it".into(),
        Advice::Finished if is_temporary || error.kind() == ErrorKind::Io => {
            "the work itself is done, and only its report is missing".into()
        }
        _ => return None,
    })
}

/// Returns this process's own command line, quoted for a shell.
fn own_command_line() -> String {
    std::env::args_os().map(|word| text::shell_word(&word)).collect::<Vec<_>>().join(" ")
}
