//! Decompresses gzip and zstd, and words the errors of any decompressor.

use std::io::{self, BufRead, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;
use zstd::zstd_safe::zstd_sys::ZSTD_ErrorCode::ZSTD_error_frameParameter_windowTooLarge;

use crate::error::{Cause, Error};
use crate::files::{self, human_bytes};

/// Decompresses a zstd file, with all of its frames, in bounded memory.
pub struct Zstd<'a, R> {
    decoder: zstd::Decoder<'static, R>,
    /// The most bytes of earlier content to which a frame may refer, all of which must be kept.
    largest_window: u64,
    /// What messages call the file.
    name: &'a Path,
}

impl<'a, R: BufRead> Zstd<'a, R> {
    /// Starts decompressing the file whose bytes `stored` gives. `largest_window` must be a power
    /// of two that zstd supports.
    pub fn new(stored: R, largest_window: u64, name: &'a Path) -> Self {
        // Freeing the window must not teach the allocator to keep the next stage's freed buffers.
        files::unmap_freed_buffers();
        // The window is allocated later. Like any other small allocation, this one may not fail.
        let mut decoder = zstd::Decoder::with_buffer(stored).expect("a decoder can be allocated");
        decoder.window_log_max(largest_window.ilog2()).expect("zstd supports this window");
        Self { decoder, largest_window, name }
    }
}

impl<R: BufRead> Read for Zstd<'_, R> {
    /// Reads the next decompressed bytes. A window that is too large is no damage to the file, so
    /// it gets an error of its own.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            let from_zstd = error.get_ref().and_then(|inner| inner.downcast_ref::<zstd::Error>());
            if !from_zstd.is_some_and(|error| error.is(ZSTD_error_frameParameter_windowTooLarge)) {
                return error;
            }
            let reason = format_args!(
                "its zstd window is larger than the {} that the memory budget allows; compress it \
                 without --long or --ultra, or give a budget of four times the window",
                human_bytes(self.largest_window)
            );
            io::Error::other(Error::data(self.name, reason).because(Cause::MemoryBudget))
        })
    }
}

/// Decompresses a gzip file. The file may hold several gzip streams, which are read one after
/// another. The decoder is `None` once the last stream has ended.
pub struct Gzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Gzip<R> {
    /// Starts decompressing the gzip file whose bytes `stored` gives.
    pub fn new(stored: R) -> Self {
        Self(Some(GzDecoder::new(stored)))
    }
}

impl<R: BufRead> Read for Gzip<R> {
    /// Reads the next decompressed bytes, going on to the next gzip stream when one ends.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            if let Some(finished) = self.0.take()
                && has_more
            {
                self.0 = Some(GzDecoder::new(finished.into_inner()));
            }
        }
        Ok(0)
    }
}

/// Skips the zeros with which tape and `dd` pad a file, and returns whether anything else follows.
fn skip_zeros(stored: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = stored.fill_buf()?;
        match bytes.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!bytes.is_empty()),
            zeros => stored.consume(zeros),
        }
    }
}

/// Wraps a decompressor, and reports its errors as damage to the file. An error from the disk
/// underneath is passed on unchanged.
pub struct DamageReporter<'a, R> {
    pub decoder: R,
    /// What messages call the compressed data, such as `gzip stream`.
    pub kind: &'static str,
    /// What messages call the file.
    pub name: &'a Path,
}

impl<R: Read> Read for DamageReporter<'_, R> {
    /// Reads the next decompressed bytes, and rewords a failure to decompress as damage to the
    /// file.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|reason| {
            let reason = match reason.downcast::<Error>() {
                Ok(error) => return io::Error::other(error),
                Err(reason) if reason.kind() == io::ErrorKind::OutOfMemory => return reason,
                Err(reason) if reason.kind() == io::ErrorKind::UnexpectedEof => {
                    format!("truncated {}: the file is cut off", self.kind)
                }
                Err(reason) => format!("damaged {}: {reason}", self.kind),
            };
            io::Error::other(Error::data(self.name, format!("{reason}; fetch or copy it again")))
        })
    }
}
