//! Runs the library without the GIL, while still passing signals and warnings on to Python.
//!
//! The library asks whether to cancel on the calling thread, between rounds of work. So that thread
//! can run Python's signal handlers itself, and no call needs a thread to watch it.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::errors;

/// How often a call runs Python's signal handlers. Taking the GIL from a busy thread costs 5 ms, so
/// this must be much longer than that.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// What has happened during the call that this thread is in.
struct Call {
    /// When Python's signal handlers last ran.
    last_check: Instant,
    /// The exception that a signal handler has raised, which cancels the work.
    interruption: Option<PyErr>,
    /// The library's warnings, which are issued when the call ends.
    warnings: Vec<String>,
}

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// Returns options whose work sends its warnings to, and is cancelled by, the [`run`] that it is
/// part of.
pub fn options() -> lifeband::Options {
    lifeband::Options::default().cancel_when(is_interrupted).on_warning(collect_warning)
}

/// Runs `work` without the GIL, then issues its warnings and turns its error into an exception. If
/// a signal handler raised an exception meanwhile, such as `KeyboardInterrupt`, that is raised in
/// place of the work's result.
pub fn run<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> lifeband::Result<T> + Send,
) -> PyResult<T> {
    let call = Call { last_check: Instant::now(), interruption: None, warnings: Vec::new() };
    // A signal handler may make a call of its own.
    let outer = CALL.replace(Some(call));
    let result = py.detach(work);
    if let Some(Call { interruption, warnings, .. }) = CALL.replace(outer) {
        let warned = warnings.iter().try_for_each(|message| warn(py, message));
        if let Some(exception) = interruption {
            return Err(exception);
        }
        warned?;
    }
    result.map_err(|error| errors::exception(py, &error))
}

/// Runs `look` on the call that this thread is in. It returns `None` on one of the library's own
/// threads, which are in no call.
fn with_call<T>(look: impl FnOnce(&mut Call) -> T) -> Option<T> {
    CALL.with_borrow_mut(|call| call.as_mut().map(look))
}

/// Runs Python's signal handlers if that is due, and returns whether one has raised an exception
/// during this call.
fn is_interrupted() -> bool {
    let is_due = |call: &mut Call| {
        call.interruption.is_none() && call.last_check.elapsed() > SIGNAL_INTERVAL
    };
    if with_call(is_due) == Some(true) {
        let interruption = Python::try_attach(|py| py.check_signals().err()).flatten();
        with_call(|call| {
            call.interruption = interruption;
            call.last_check = Instant::now();
        });
    }
    with_call(|call| call.interruption.is_some()) == Some(true)
}

/// Keeps a warning for the end of the call, where a filter can turn it into an exception. A thread
/// that is in no call issues the warning at once.
fn collect_warning(message: &str) {
    if with_call(|call| call.warnings.push(message.into())).is_none() {
        Python::try_attach(|py| {
            warn(py, message).map_err(|error| error.write_unraisable(py, None))
        });
    }
}

/// Issues a `LifebandWarning` in Python.
fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    errors::item(py, "warn")?.call1((message,)).map(drop)
}
