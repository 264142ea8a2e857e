//! The last words of a job that did not finish: why, and what is safe to do next.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::thread::{self, ThreadId};

use serde_json::json;

use super::console::Console;
use super::standing::{self, Advice};
use super::{remedy, signals, text};
use lifeband::{Error, ErrorKind};

/// Whether this thread is the one that tells how the job ended. The first to ask is, so that a
/// signal cannot add a second outcome to a result.
pub fn claim() -> bool {
    static SPEAKER: OnceLock<ThreadId> = OnceLock::new();
    let this = thread::current().id();
    *SPEAKER.get_or_init(|| this) == this
}

/// Returns only if no other thread is already ending the process.
pub fn claim_or_await_exit() {
    while !claim() {
        thread::park();
    }
}

/// Prints `error` with advice. With `as_json`, a signal or a board in use is told on standard
/// output too.
pub fn tell(error: &Error, console: &Console, as_json: bool) {
    let advice = standing::advice();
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
            Advice::Repeat => Some(same_line()),
            Advice::Continue(line) => Some(line),
            Advice::CheckFirst | Advice::Finished => None,
        };
        let json = json!({
            "reason": if error.is_cancelled() { "signal" } else { "in_use" },
            "signal": signals::name_of_first().filter(|_| error.is_cancelled()),
            "message": text::printable(message),
            "generation": standing::generation(),
            "target": standing::target(),
            "continue": line,
        });
        // The exit code matters more than a closed pipe.
        let _ = writeln!(io::stdout().lock(), "{json}");
    }
}

fn remark(error: &Error, advice: &Advice) -> Option<String> {
    let lacks_space =
        matches!(error.io_kind(), Some(io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded));
    let will_pass = lacks_space || error.kind() == ErrorKind::TryAgain;
    Some(match advice {
        Advice::Repeat if lacks_space => "then run the same command again".into(),
        Advice::Repeat if error.is_cancelled() => "run the same command again".into(),
        Advice::Continue(line) if will_pass => format!("to continue: {line}"),
        Advice::CheckFirst => "the change may have been made, so look before repeating it".into(),
        Advice::Finished if will_pass || error.kind() == ErrorKind::Io => {
            "the work itself is done, and only its report is missing".into()
        }
        _ => return None,
    })
}

fn same_line() -> String {
    std::env::args_os().map(|word| text::shell_word(&word)).collect::<Vec<_>>().join(" ")
}
