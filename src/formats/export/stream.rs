//! The bytes of an output, buffered and perhaps gzipped.

use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::error::{Cause, Error, IoContext, Result};
use crate::files::{OutputFile, Replace};
use crate::formats::format::has_gzip_name;
use crate::formats::import::BEST_RATIO;

const BUFFER_BYTES: usize = 1 << 18;
/// The compression level of gzipped output. Higher levels take several times as long, and gain
/// little on cells.
const GZIP_LEVEL: u32 = 3;
/// The most by which deflate enlarges data: bytes that cannot be compressed still need framing.
pub const DEFLATE_FACTOR: f64 = 1.01;

/// An output that is being written. If it is dropped before [`finish`](Self::finish), it leaves no
/// file behind.
pub struct Stream {
    name: PathBuf,
    backend: StreamBackend,
    buffer: Vec<u8>,
}

/// Where a stream's bytes go when its buffer is full.
enum StreamBackend {
    Plain(OutputFile),
    Gzipped(Box<GzEncoder<OutputFile>>),
    /// The bytes stay in the buffer. Writing fails once there are more than this many.
    Memory(usize),
}

impl Stream {
    /// Starts to write the file at `path`, which is gzipped if its name ends in `.gz`.
    pub fn create(path: &Path, replace: Replace) -> Result<Self> {
        let file = OutputFile::replacing(path, replace)?;
        let name = file.name().to_owned();
        let backend = if has_gzip_name(path) {
            StreamBackend::Gzipped(Box::new(GzEncoder::new(file, Compression::new(GZIP_LEVEL))))
        } else {
            StreamBackend::Plain(file)
        };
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
    pub fn measure(path: &Path, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<usize> {
        let bytes = Self::gather(path, usize::MAX, write)?;
        if !has_gzip_name(path) {
            return Ok(bytes.len());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(GZIP_LEVEL));
        encoder.write_all(&bytes).or_cannot("write", path)?;
        Ok(encoder.finish().or_cannot("write", path)?.len())
    }

    /// Returns what messages call the output.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Fails now if the disk has no room for `bytes`. A gzipped output is assumed to compress as
    /// well as it possibly can.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        self.require_space_beside(bytes, 0)
    }

    /// Works like [`require_space`](Self::require_space), on a disk where other files will take
    /// `taken` more bytes.
    pub fn require_space_beside(&self, bytes: u64, taken: u64) -> Result<()> {
        let (file, stored) = match &self.backend {
            StreamBackend::Plain(file) => (file, bytes),
            StreamBackend::Gzipped(encoder) => (encoder.get_ref(), bytes / BEST_RATIO),
            StreamBackend::Memory(_) => return Ok(()),
        };
        file.require_space(stored.saturating_add(taken))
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
            StreamBackend::Plain(file) => file.write_all(&self.buffer),
            StreamBackend::Gzipped(encoder) => encoder.write_all(&self.buffer),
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
            StreamBackend::Plain(file) => file.finish(),
            StreamBackend::Gzipped(encoder) => {
                encoder.finish().or_cannot("write", &self.name)?.finish()
            }
            StreamBackend::Memory(_) => Ok(()),
        }
    }
}
