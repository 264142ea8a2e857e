//! The library's errors as the exceptions of `_errors.py`.

use std::fmt::Display;
use std::io;
use std::str::FromStr;

use lifeband::{Error, ErrorKind};
use pyo3::prelude::*;

pub fn item<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("lifeband._errors")?.getattr(name)
}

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
    let build = || {
        let exception = item(py, name)?.call1((error.to_string(),))?;
        if let Some(name) = error.io_kind().and_then(errno_name) {
            exception.setattr("errno", py.import("errno")?.getattr(name)?)?;
        }
        Ok(PyErr::from_value(exception))
    };
    build().unwrap_or_else(|failure| failure)
}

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

pub fn usage(message: impl Display) -> Error {
    Error::new(ErrorKind::Usage, message)
}

/// Reads an argument, and names it if that fails.
pub fn parse<T: FromStr<Err = Error>>(py: Python<'_>, name: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|cause| exception(py, &usage(format_args!("{name}={text:?}: {cause}"))))
}
