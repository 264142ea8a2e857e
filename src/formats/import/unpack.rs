//! Decompresses a gzip file, and words the errors of any decompressor.

use std::io::{self, BufRead, Read};
use std::path::Path;

use flate2::bufread::GzDecoder;

use crate::error::Error;

/// The greatest factor by which deflate can shrink data.
pub const BEST_RATIO: u64 = 1032;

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
                Err(reason) if reason.kind() == io::ErrorKind::UnexpectedEof => {
                    format!("truncated {}: the file is cut off", self.kind)
                }
                Err(reason) => format!("damaged {}: {reason}", self.kind),
            };
            io::Error::other(Error::data(self.name, format!("{reason}; fetch or copy it again")))
        })
    }
}
