//! The one error type: a kind for programs and a message for people.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

/// The result of anything in lifeband that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, broadly enough to decide what to do next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// A failure, whose message names the file, the place in it and the cause.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    io_kind: Option<io::ErrorKind>,
    is_cancelled: bool,
}

impl Error {
    /// An error with the given message.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), io_kind: None, is_cancelled: false }
    }

    /// The broad kind of this error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The operating system's reason, if this error began as one of its refusals.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io_kind
    }

    /// An error that [is cancelled](Self::is_cancelled), for a closure that ends the work.
    pub fn cancelled(message: impl Display) -> Self {
        Self { is_cancelled: true, ..Self::new(ErrorKind::TryAgain, message) }
    }

    /// Whether the work was [asked to stop](crate::Options::cancel_when). Any other
    /// [`ErrorKind::TryAgain`] found a file in use.
    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// Wrong usage that concerns one file.
    pub(crate) fn refusal(path: &Path, cause: impl Display) -> Self {
        Self::usage(format_args!("{}: {cause}", path.display()))
    }

    pub(crate) fn data(path: &Path, message: impl Display) -> Self {
        Self::new(ErrorKind::Data, format_args!("{}: {message}", path.display()))
    }

    /// The operating system's refusal, where `action` completes the words "`path`: cannot ...".
    pub fn io(path: &Path, action: &str, cause: io::Error) -> Self {
        // One of our own may have travelled through a `Read` or `Write`, and says it better.
        let cause = match cause.downcast::<Self>() {
            Ok(error) => return error,
            Err(cause) => cause,
        };
        let advice = match cause.kind() {
            // Only the caller knows whether it is safe to repeat the work.
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "; free some space",
            io::ErrorKind::FileTooLarge => {
                "; it would pass the size limit of the file system or of `ulimit -f`"
            }
            _ => "",
        };
        let message = format!("{}: cannot {action}: {cause}{advice}", path.display());
        Self { io_kind: Some(cause.kind()), ..Self::new(ErrorKind::Io, message) }
    }

    /// The same error, with the operating system's reason as another process has reported it.
    pub(crate) fn with_io_kind(self, io_kind: Option<io::ErrorKind>) -> Self {
        Self { io_kind, ..self }
    }

    /// Adds a closing remark, such as what is left of the work.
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
    /// `action` completes the words "cannot ...".
    fn or_cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::io(path, action, cause))
    }
}
