//! Runs the library without the GIL, while Python still hears of signals and warnings.
//!
//! The library asks whether to cancel on the calling thread, between rounds of work. So that thread
//! can run Python's signal handlers itself, and no call needs a thread to watch it.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::errors;

/// Taking the GIL from a busy thread costs 5 ms, so this must be much longer.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(100);

/// What has happened during the call that this thread is in.
struct Call {
    last_check: Instant,
    interruption: Option<PyErr>,
    warnings: Vec<String>,
}

thread_local! {
    static CALL: RefCell<Option<Call>> = const { RefCell::new(None) };
}

/// Options whose work reports to the [`run`] that it is part of.
pub fn options() -> lifeband::Options {
    lifeband::Options::default().cancel_when(is_interrupted).on_warning(hear)
}

/// A signal handler's exception, such as `KeyboardInterrupt`, comes before the work's own result.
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
        interruption.map_or(warned, Err)?;
    }
    result.map_err(|error| errors::exception(py, &error))
}

/// `None` on one of the library's own threads.
fn with_call<T>(look: impl FnOnce(&mut Call) -> T) -> Option<T> {
    CALL.with_borrow_mut(|call| call.as_mut().map(look))
}

fn is_interrupted() -> bool {
    let is_due = |call: &mut Call| {
        call.interruption.is_none() && call.last_check.elapsed() > SIGNAL_INTERVAL
    };
    if with_call(is_due) == Some(true) {
        let interruption = Python::try_attach(|py| py.check_signals().err()).flatten();
        with_call(|call| (call.interruption, call.last_check) = (interruption, Instant::now()));
    }
    with_call(|call| call.interruption.is_some()) == Some(true)
}

/// A warning waits for the end of the call, where a filter can turn it into an exception.
fn hear(message: &str) {
    if with_call(|call| call.warnings.push(message.into())).is_none() {
        Python::try_attach(|py| {
            warn(py, message).map_err(|error| error.write_unraisable(py, None))
        });
    }
}

fn warn(py: Python<'_>, message: &str) -> PyResult<()> {
    errors::item(py, "warn")?.call1((message,)).map(drop)
}
