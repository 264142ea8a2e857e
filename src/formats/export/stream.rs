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
/// Higher levels take several times as long, and gain little on cells.
const GZIP_LEVEL: u32 = 3;
/// The most by which deflate enlarges data: bytes that cannot be compressed still need framing.
pub const DEFLATE_FACTOR: f64 = 1.01;

/// An output that is being written. Dropped unfinished, it leaves no file behind.
pub struct Stream {
    name: PathBuf,
    target: Target,
    buffer: Vec<u8>,
}

enum Target {
    Plain(OutputFile),
    Gzipped(Box<GzEncoder<OutputFile>>),
    /// The buffer keeps it all, up to this many bytes.
    Memory(usize),
}

impl Stream {
    /// Starts `path`, gzipped if its name ends in `.gz`.
    pub fn create(path: &Path, replace: Replace) -> Result<Self> {
        let file = OutputFile::replacing(path, replace)?;
        let name = file.name().to_owned();
        let target = match has_gzip_name(path) {
            true => Target::Gzipped(Box::new(GzEncoder::new(file, Compression::new(GZIP_LEVEL)))),
            false => Target::Plain(file),
        };
        Ok(Self { name, target, buffer: Vec::new() })
    }

    /// What `write` writes, unless that is much more than `most_bytes`.
    pub fn gather(
        name: &Path,
        most_bytes: usize,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<u8>> {
        let target = Target::Memory(most_bytes);
        let mut stream = Self { name: name.into(), target, buffer: Vec::new() };
        write(&mut stream).map(|()| stream.buffer)
    }

    /// How many bytes a file called `path` would have, if `write` wrote it. They must fit in memory.
    pub fn measure(path: &Path, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<usize> {
        let bytes = Self::gather(path, usize::MAX, write)?;
        if !has_gzip_name(path) {
            return Ok(bytes.len());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::new(GZIP_LEVEL));
        encoder.write_all(&bytes).or_cannot("write", path)?;
        Ok(encoder.finish().or_cannot("write", path)?.len())
    }

    /// The name for messages.
    pub fn name(&self) -> &Path {
        &self.name
    }

    /// Fails now if the disk has no room for `bytes`, as they will be stored.
    pub fn require_space(&self, bytes: u64) -> Result<()> {
        self.require_space_beside(bytes, 0)
    }

    /// The same, on a disk of which other files will take `taken` bytes more.
    pub fn require_space_beside(&self, bytes: u64, taken: u64) -> Result<()> {
        let (file, stored) = match &self.target {
            Target::Plain(file) => (file, bytes),
            Target::Gzipped(encoder) => (encoder.get_ref(), bytes / BEST_RATIO),
            Target::Memory(_) => return Ok(()),
        };
        file.require_space(stored.saturating_add(taken))
    }

    /// The buffer, to which the caller may add a modest number of bytes.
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

    /// Writes `byte` any number of times.
    pub fn repeat(&mut self, byte: u8, mut count: u64) -> Result<()> {
        while count > 0 {
            let (buffer, piece) = (self.buffer()?, count.min(BUFFER_BYTES as u64));
            buffer.resize(buffer.len() + piece as usize, byte);
            count -= piece;
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let written = match &mut self.target {
            Target::Plain(file) => file.write_all(&self.buffer),
            Target::Gzipped(encoder) => encoder.write_all(&self.buffer),
            Target::Memory(most) if self.buffer.len() <= *most => return Ok(()),
            Target::Memory(most) => {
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

    /// Gives the file its name.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        match self.target {
            Target::Plain(file) => file.finish(),
            Target::Gzipped(encoder) => encoder.finish().or_cannot("write", &self.name)?.finish(),
            Target::Memory(_) => Ok(()),
        }
    }
}
