//! Turns the library's errors into the exceptions of `_errors.py`.

use std::fmt::Display;
use std::io;
use std::str::FromStr;

use lifeband::{Cause, Error, ErrorKind};
use pyo3::prelude::*;

/// Returns the class or function called `name` in `_errors.py`.
pub fn item<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("lifeband._errors")?.getattr(name)
}

/// Builds the Python exception for `error`, with its remedy in the message and its `cause` and
/// `errno` as attributes.
pub fn exception(py: Python<'_>, error: &Error) -> PyErr {
    let name = match (error.kind(), error.io_kind()) {
        (ErrorKind::Usage, _) => "UsageError",
        (ErrorKind::Data, _) => "DataError",
        (ErrorKind::TryAgain, _) => "BusyError",
        (ErrorKind::Io, Some(io::ErrorKind::NotFound)) => "MissingFileError",
        (ErrorKind::Io, Some(io::ErrorKind::PermissionDenied)) => "FilePermissionError",
        (ErrorKind::Io, _) => "FileError",
        _ => "Error",
    };
    let message = match remedy(error.cause()) {
        Some(remedy) => format!("{error}; {remedy}"),
        None => error.to_string(),
    };
    let build = || {
        let exception = item(py, name)?.call1((message,))?;
        exception.setattr("cause", <&str>::from(error.cause()))?;
        if let Some(name) = error.io_kind().and_then(errno_name) {
            exception.setattr("errno", py.import("errno")?.getattr(name)?)?;
        }
        Ok(PyErr::from_value(exception))
    };
    build().unwrap_or_else(|failure| failure)
}

/// Returns the argument or command that helps against a cause. The library's own messages name
/// none.
fn remedy(cause: Cause) -> Option<&'static str> {
    Some(match cause {
        Cause::WouldReplace => "force=True replaces it, or remove it if the call has no force=",
        Cause::OtherChance => {
            "step with the same settings to go on, or with force=True to change them"
        }
        Cause::MemoryBudget => "memory= sets the budget",
        Cause::OutOfMemory => "lower memory=",
        Cause::ScratchDirectory => "scratch_dir= chooses another place",
        Cause::UnclearColour => r#"say which cells live with alive="black" or alive="white""#,
        Cause::StackAsBoard => "load it with numpy.load, and pass it to lifeband.step",
        Cause::UnclearArray => "load one with numpy.load, and pass it to Board.from_array",
        Cause::UnclearRule => "`lifeband convert --rule` gives the rule for its cells",
        Cause::StateBeyondRule => "for a file, `lifeband convert --rule` gives another rule",
        Cause::TooLarge => "`lifeband convert --rect` takes a part of it",
        Cause::DamagedBlock | Cause::DamagedBoard | Cause::FormatLimit => {
            "`lifeband salvage` copies what is sound"
        }
        _ => return None,
    })
}

/// Returns the name that Python's `errno` module has for a kind of failure.
fn errno_name(kind: io::ErrorKind) -> Option<&'static str> {
    Some(match kind {
        io::ErrorKind::NotFound => "ENOENT",
        io::ErrorKind::PermissionDenied => "EACCES",
        io::ErrorKind::StorageFull => "ENOSPC",
        io::ErrorKind::QuotaExceeded => "EDQUOT",
        io::ErrorKind::FileTooLarge => "EFBIG",
        io::ErrorKind::ReadOnlyFilesystem => "EROFS",
        _ => return None,
    })
}

/// Returns the error for a request that makes no sense.
pub fn usage(message: impl Display) -> Error {
    Error::new(ErrorKind::Usage, message)
}

/// Parses the argument called `name`, and names it in the exception if that fails.
pub fn parse<T: FromStr<Err = Error>>(py: Python<'_>, name: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|error| exception(py, &usage(format_args!("{name}={text:?}: {error}"))))
}
