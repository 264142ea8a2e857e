//! The bytes of an output, buffered and perhaps compressed.

use std::path::{Path, PathBuf};

use super::compressor::Compressor;
use crate::context::Context;
use crate::error::{Cause, Error, IoContext, Result};
use crate::files::{OutputFile, Replace};
use crate::formats::Compression;

const BUFFER_BYTES: usize = 1 << 18;

/// An output that is being written. If it is dropped before [`finish`](Self::finish), it leaves no
/// file behind.
pub struct Stream {
    name: PathBuf,
    backend: StreamBackend,
    buffer: Vec<u8>,
}

/// Where a stream's bytes go when its buffer is full.
enum StreamBackend {
    File(Compressor<OutputFile>),
    /// The bytes stay in the buffer. Writing fails once there are more than this many.
    Memory(usize),
}

impl Stream {
    /// Starts to write the file at `path`, which is compressed if its name asks for that.
    pub fn create(path: &Path, replace: Replace, context: &Context) -> Result<Self> {
        let file = OutputFile::replacing(path, replace)?;
        let name = file.name().to_owned();
        let compressor = Compressor::new(file, Compression::of_name(path), context);
        let backend = StreamBackend::File(compressor.or_cannot("write", &name)?);
        Ok(Self { name, backend, buffer: Vec::new() })
    }

    /// Runs `write` on a stream in memory, and returns the bytes. It fails once they are much more
    /// than `most_bytes`.
    pub fn gather(
        name: &Path,
        most_bytes: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let backend = StreamBackend::Memory(most_bytes);
        let mut stream = Self { name: name.into(), backend, buffer: Vec::new() };
        write(&mut stream)?;
        Ok(stream.buffer)
    }

    /// Returns how many bytes a file called `path` would have if `write` wrote it. The bytes must
    /// fit in memory.
    pub fn measure(
        path: &Path,
        context: &Context,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<usize> {
        let bytes = Self::gather(path, usize::MAX, write)?;
        let compress = || {
            let mut compressor = Compressor::new(Vec::new(), Compression::of_name(path), context)?;
            compressor.write_all(&bytes)?;
            compressor.finish()
        };
        Ok(compress().or_cannot("write", path)?.len())
    }

    /// Returns what messages call the output.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Fails now if the disk has no room for `bytes`. A compressed output is assumed to compress as
    /// well as it possibly can.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        self.require_space_beside(bytes, 0)
    }

    /// Works like [`require_space`](Self::require_space), on a disk where other files will take
    /// `taken` more bytes.
    pub fn require_space_beside(&self, bytes: u64, taken: u64) -> Result<()> {
        let StreamBackend::File(compressor) = &self.backend else { return Ok(()) };
        let best_ratio = Compression::of_name(&self.name).map_or(1, Compression::best_ratio);
        compressor.file().require_space((bytes / best_ratio).saturating_add(taken))
    }

    /// Returns the buffer, after flushing it if it is full. The caller may append a modest number
    /// of bytes.
    #[inline]
    pub fn buffer(&mut self) -> Result<&mut Vec<u8>> {
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush()?;
        }
        Ok(&mut self.buffer)
    }

    #[inline]
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.buffer()?.extend_from_slice(bytes.as_ref());
        Ok(())
    }

    /// Writes `byte` `count` times, in bounded memory.
    pub fn repeat(&mut self, byte: u8, mut count: u64) -> Result<()> {
        while count > 0 {
            let buffer = self.buffer()?;
            let piece = count.min(BUFFER_BYTES as u64);
            buffer.resize(buffer.len() + piece as usize, byte);
            count -= piece;
        }
        Ok(())
    }

    /// Empties the buffer into the file. For a stream in memory, it only checks the limit.
    fn flush(&mut self) -> Result<()> {
        let written = match &mut self.backend {
            StreamBackend::File(compressor) => compressor.write_all(&self.buffer),
            StreamBackend::Memory(most) if self.buffer.len() <= *most => return Ok(()),
            StreamBackend::Memory(most) => {
                return Err(Error::usage(format_args!(
                    "{}: that is more than {} MiB",
                    self.name.display(),
                    *most >> 20
                ))
                .because(Cause::TooLarge));
            }
        };
        self.buffer.clear();
        written.or_cannot("write", &self.name)
    }

    /// Writes the last bytes, and publishes the file under its name.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        match self.backend {
            StreamBackend::File(compressor) => {
                compressor.finish().or_cannot("write", &self.name)?.finish()
            }
            StreamBackend::Memory(_) => Ok(()),
        }
    }
}
