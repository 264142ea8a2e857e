//! Compresses the bytes of an output.

use std::io::{self, Write};

use flate2::write::GzEncoder;
use zstd::stream::raw::CParameter;

use crate::context::Context;
use crate::files;
use crate::formats::Compression;

/// The level of gzipped output. Higher levels take several times as long, and gain little on cells.
const GZIP_LEVEL: u32 = 3;
/// The level of zstd output, which is the `zstd` command's own default.
const ZSTD_LEVEL: i32 = 3;
/// The number of bytes that one thread compresses at a time, which is also how far zstd looks back.
/// It is the least that zstd allows, so that many threads fit in a small budget.
const ZSTD_JOB_BYTES: u32 = 512 << 10;
/// The memory that each of zstd's threads takes, for its tables and its jobs' input and output.
const ZSTD_THREAD_BYTES: u64 = 3 << 20;

/// A writer that passes its bytes on to `W`, compressed or as they are.
pub enum Compressor<W: Write> {
    Plain(W),
    Gzip(Box<GzEncoder<W>>),
    Zstd(zstd::Encoder<'static, W>),
}

impl<W: Write> Compressor<W> {
    /// Starts to write to `file` with any `compression`. Zstd takes as many of the job's threads as
    /// its share of the budget allows, and gives the same bytes for any number of them.
    pub fn new(file: W, compression: Option<Compression>, context: &Context) -> io::Result<Self> {
        Ok(match compression {
            None => Self::Plain(file),
            Some(Compression::Gzip) => {
                Self::Gzip(Box::new(GzEncoder::new(file, flate2::Compression::new(GZIP_LEVEL))))
            }
            Some(Compression::Zstd) => {
                // The compressor's threads have heaps of their own, so they could not reuse what an
                // earlier stage has freed.
                files::return_free_memory();
                let affordable = Compression::Zstd.memory_to_write(context) / ZSTD_THREAD_BYTES;
                let threads = affordable.clamp(1, context.threads() as u64);
                let mut encoder = zstd::Encoder::new(file, ZSTD_LEVEL)?;
                encoder.include_checksum(true)?;
                encoder.multithread(threads as u32)?;
                encoder.window_log(ZSTD_JOB_BYTES.ilog2())?;
                encoder.set_parameter(CParameter::JobSize(ZSTD_JOB_BYTES))?;
                Self::Zstd(encoder)
            }
        })
    }

    /// Returns the writer that gets the compressed bytes.
    pub fn file(&self) -> &W {
        match self {
            Self::Plain(file) => file,
            Self::Gzip(encoder) => encoder.get_ref(),
            Self::Zstd(encoder) => encoder.get_ref(),
        }
    }

    /// Compresses and passes on all of `bytes`.
    pub fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::Plain(file) => file.write_all(bytes),
            Self::Gzip(encoder) => encoder.write_all(bytes),
            Self::Zstd(encoder) => encoder.write_all(bytes),
        }
    }

    /// Ends the compressed stream, and gives back the writer.
    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Plain(file) => Ok(file),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Zstd(encoder) => encoder.finish(),
        }
    }
}
