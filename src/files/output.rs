//! A stream of bytes that becomes a whole file or nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use super::{Replace, Staged, Storage};
use crate::error::{Error, IoContext, Result};

/// A file or stream to which a command writes its result. It has no buffer, so write in large
/// pieces.
pub struct OutputFile {
    name: PathBuf,
    kind: OutputKind,
}

/// Where the bytes of an output go.
enum OutputKind {
    /// Standard output, a pipe or a device, none of which can be replaced.
    Stream(File),
    /// A regular file, which is written under a temporary name. `length` is the bytes written so
    /// far.
    Staged { staged: Box<Staged>, storage: Box<Storage>, length: u64 },
}

impl OutputFile {
    /// Starts a file that [`finish`](Self::finish) puts in place of `path`. The name `-` means
    /// standard output.
    pub fn create(path: &Path) -> Result<Self> {
        Self::replacing(path, Replace::IfIdle)
    }

    /// Starts a file as [`create`](Self::create) does, with `replace` saying what to do if the name
    /// is taken.
    pub fn replacing(path: &Path, replace: Replace) -> Result<Self> {
        if Self::is_stdout(path) {
            let name = PathBuf::from("standard output");
            let stream = io::stdout().as_fd().try_clone_to_owned().or_cannot("open", &name)?;
            return Ok(Self { name, kind: OutputKind::Stream(stream.into()) });
        }
        let kind = if Self::is_stream(path) {
            OutputKind::Stream(File::options().append(true).open(path).or_cannot("open", path)?)
        } else {
            let (staged, storage) = Staged::create(path, replace)?;
            OutputKind::Staged { staged: Box::new(staged), storage: Box::new(storage), length: 0 }
        };
        Ok(Self { name: path.into(), kind })
    }

    /// Returns whether `path` is a name for standard output. If so, nothing but the data may be
    /// printed there.
    pub fn is_stdout(path: &Path) -> bool {
        ["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"].map(Path::new).contains(&path)
    }

    /// Returns whether `path` can only be appended to, and never replaced or read back.
    pub fn is_stream(path: &Path) -> bool {
        // The name of a descriptor counts as a stream even if it leads to a regular file, such as
        // the job's log.
        Self::is_stdout(path)
            || ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|name| path.starts_with(name))
            || fs::metadata(path).is_ok_and(|found| !found.is_file())
    }

    /// Fails now if `bytes` will not fit where this file is going.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        match &self.kind {
            OutputKind::Stream(_) => Ok(()),
            OutputKind::Staged { storage, .. } => storage.require_space(bytes),
        }
    }

    /// Returns the output's name, for messages.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Makes the file durable and gives it its name.
    pub fn finish(self) -> Result<()> {
        match self.kind {
            OutputKind::Stream(_) => Ok(()),
            OutputKind::Staged { staged, storage, .. } => staged.publish(&storage),
        }
    }
}

/// Each I/O error that this returns wraps an [`Error`], which `or_cannot` unwraps again.
impl Write for OutputFile {
    /// Appends all of `bytes` to the output.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.kind {
            OutputKind::Stream(stream) => stream.write_all(bytes).or_cannot("write", &self.name),
            OutputKind::Staged { storage, length, .. } => {
                storage.write_at(*length, bytes).map(|()| *length += bytes.len() as u64)
            }
        };
        written.map(|()| bytes.len()).map_err(io::Error::other::<Error>)
    }

    /// Does nothing, because the output has no buffer.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
