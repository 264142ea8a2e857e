//! The one error type: a kind and a cause for programs, and a message for people.
//!
//! A message names the file, the place in it and what is wrong. It never names a flag or a keyword
//! argument. The command and the Python package each add their own remedy for a [`Cause`].
//!
//! This file has [`Error`] itself, and `cause` lists the causes.

mod cause;

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

pub use cause::Cause;

/// The result of anything in lifeband that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, broadly. Each kind has its own exit code in the `lifeband` command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request makes no sense, or would replace something that it must not.
    Usage,
    /// A file is damaged, malformed or of an unsupported kind.
    Data,
    /// The operating system refused: a missing file, no space, no permission.
    Io,
    /// Nothing is wrong, but the board is in use or the work was asked to stop.
    TryAgain,
}

/// A failure, whose message names the file, the place in it and what is wrong.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    cause: Cause,
    message: String,
    io_kind: Option<io::ErrorKind>,
}

impl Error {
    /// Returns an error with the given message, and the most general cause of its kind.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        let cause = match kind {
            ErrorKind::Usage => Cause::InvalidRequest,
            ErrorKind::Data => Cause::Malformed,
            ErrorKind::Io => Cause::System,
            ErrorKind::TryAgain => Cause::InUse,
        };
        Self { kind, cause, message: message.to_string(), io_kind: None }
    }

    /// Returns an error that [is cancelled](Self::is_cancelled), for a closure that ends the work.
    pub fn cancelled(message: impl Display) -> Self {
        Self::new(ErrorKind::TryAgain, message).because(Cause::Cancelled)
    }

    /// Returns the error for an operation on `path` that the operating system refused. `action`
    /// completes the words "`path`: cannot ...".
    pub fn io(path: &Path, action: &str, refusal: io::Error) -> Self {
        // One of our own errors may have travelled through a `Read` or a `Write`. Its message is
        // the more exact one.
        let refusal = match refusal.downcast::<Self>() {
            Ok(error) => return error,
            Err(refusal) => refusal,
        };
        let message = format!("{}: cannot {action}: {refusal}", path.display());
        let error = Self::new(ErrorKind::Io, message).with_io_kind(Some(refusal.kind()));
        match refusal.kind() {
            // The message does not suggest a retry, since only the caller knows whether one is
            // safe.
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                error.because(Cause::NoSpace).noting("free some space")
            }
            io::ErrorKind::FileTooLarge => {
                error.noting("it would pass the size limit of the file system or of `ulimit -f`")
            }
            _ => error,
        }
    }

    /// Returns the broad kind of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns why the failure happened.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    /// Returns the operating system's reason, if this error began as one of its refusals.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }

    /// Returns whether the work was asked to stop, which is [`Cause::Cancelled`].
    pub fn is_cancelled(&self) -> bool {
        self.cause == Cause::Cancelled
    }

    /// Returns the error for a request that makes no sense.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// Returns the error for a request that makes no sense for the file at `path`.
    pub(crate) fn refusal(path: &Path, reason: impl Display) -> Self {
        Self::usage(format_args!("{}: {reason}", path.display()))
    }

    /// Returns the error for a fault in the contents of the file at `path`.
    pub(crate) fn data(path: &Path, fault: impl Display) -> Self {
        Self::new(ErrorKind::Data, format_args!("{}: {fault}", path.display()))
    }

    /// Returns this error with `cause` in place of its own, so that programs can tell it from
    /// others of its kind.
    pub(crate) fn because(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    /// Returns this error with `io_kind` recorded as the operating system's reason for it.
    pub(crate) fn with_io_kind(self, io_kind: Option<io::ErrorKind>) -> Self {
        Self { io_kind, ..self }
    }

    /// Adds a closing remark to the message, such as what is left of the work.
    pub(crate) fn noting(mut self, remark: impl Display) -> Self {
        self.message = format!("{}; {remark}", self.message);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Turns the operating system's errors into ones that name the file.
pub(crate) trait IoContext<T> {
    /// Turns a failed operation on `path` into an error that says "`path`: cannot `action`",
    /// followed by the system's reason.
    fn or_cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|refusal| Error::io(path, action, refusal))
    }
}
